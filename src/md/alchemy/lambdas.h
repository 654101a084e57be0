/* The lambdas of a run, for every method that depends on them, and the state that it is in.
 *
 * A method that moves among the states gives its steps HY_STEP_MOVE_LAMBDA. From HY_PHASE_JOIN of
 * such a step, after free energy's turn, its kernels may read `comparison` and set HY_NEXT_STATE in
 * the table.
 */
#ifndef HY_MD_ALCHEMY_LAMBDAS_H
#define HY_MD_ALCHEMY_LAMBDAS_H

#include "md/domain/lambda_source.h"
#include "md/domain/module.h"
#include "md/domain/sharing.h"
#include "system/perturbation.h"

extern const hy_module hy_lambdas_module;

/* How the Hamiltonian depends on lambda at one step, in kJ/mol. */
typedef struct {
    int state; /* -1 for none. */
    /* dH/dlambda. That of HY_LAMBDA_FEP includes every kind that the input does not separate. */
    double slope[HY_LAMBDA_KINDS];
    double *difference; /* For each of the input's states: H there, less H here. */
} hy_lambda_sample;

/* The name of this part. It is registered if hy_has_lambdas holds. */
#define HY_LAMBDAS "lambdas"

typedef struct {
    const hy_system *system;
    hy_atoms *atoms;
    hy_lambda_path path;
    hy_double_buffer table;  /* See system/lambda.h. */
    hy_lambda_source source; /* Those two, for the layer of forces. */
    hy_lambda_sample sample; /* Of the selected record. Free energy fills in all but the state. */

    /* The rest is absent unless the run moves. */
    /* For each state: H there less H here; and with AWH, dH/dlambda there along the states. */
    HY_BUFFER(hy_double2) comparison;
    const hy_state_info *saved;
    hy_kernel *advance;
    hy_sharing of_leader; /* The state, for other domains. */
    hy_int_buffer states; /* Of each record. */
    int32_t *fetched;     /* Pinned. */
} hy_lambdas;

#endif

/* The non-bonded model of a run input, in the form that pair loops use. On the host. */
#ifndef HY_MD_PAIR_MODEL_H
#define HY_MD_PAIR_MODEL_H

#include "base/error.h"
#include "md/forces/pairs/potential.h"
#include "system/system.h"

typedef struct hy_pair_model {
    hy_pair_potential potential;
    double ewald_beta;  /* 1/nm; 0 without Ewald */
    double self_energy; /* kJ/mol; a constant part of the Coulomb term, not in the pair loops */

    int atoms;
    float *charge; /* [atoms] */
    /* Atoms with equal parameters share a type. Type 0 has no Lennard-Jones interactions. */
    int32_t *type; /* [atoms] */
    int types;
    hy_float2 *lj;  /* [types][types] 6 c6, 12 c12 */
    float *lj_grid; /* [types][types] the c6 of LJ-PME's mesh; NULL without that */
    double lj_beta; /* 1/nm; 0 without it */

    /* Atom i excludes excluded[first_excluded[i]] up to first_excluded[i + 1]. The relation is
     * symmetric, and omits i itself. */
    int32_t *first_excluded;
    int32_t *excluded;
} hy_pair_model;

/* Of state A, and of state B. */
hy_status hy_pair_model_init(hy_pair_model *model, const hy_system *system, hy_error *err);
hy_status hy_pair_model_init_b(hy_pair_model *model, const hy_system *system, hy_error *err);
/* Takes the charge and the type from each atom that free energy perturbs; alchemy/ has its pairs.
 */
void hy_pair_model_hide_perturbed(hy_pair_model *model, const hy_system *system);
void hy_pair_model_release(hy_pair_model *model);

#endif

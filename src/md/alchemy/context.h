/* What the parts of this folder share on the host. */
#ifndef HY_MD_ALCHEMY_CONTEXT_H
#define HY_MD_ALCHEMY_CONTEXT_H

#include "md/alchemy/lambda_sums.h"
#include "md/alchemy/lambdas.h"
#include "md/domain/module.h"
#include "md/forces/pairs/model.h"
#include "system/perturbation.h"

typedef struct {
    const hy_system *system;
    hy_perturbations perturbed; /* With domains, only the number of atoms is this one's own. */
    double largest_charge;      /* In any domain, in either state. */
    hy_pair_model model[2];     /* Of states A and B. */
    hy_atoms *atoms;            /* With the force accumulators of one level of mts. */
    hy_mem *progress;
    hy_lambdas *lambdas;
    hy_long_buffer lambda_sums;
    HY_BUFFER(hy_atom_ends) ends;
    struct {
        hy_mem *group_of, *energies;
    } groups; /* Zeros without energy groups. */
    hy_registry *registry;
} hy_alchemy_context;

/* The arguments that a kernel needs to find its lambdas. */
#define HY_JOB_ARGS(context, job)                                                                  \
    HY_VAL(job), HY_BUF((context)->lambdas->table), HY_MEM((context)->progress)

static inline hy_grid hy_for_each_view(hy_grid grid, hy_alchemy_job job)
{
    grid.groups[1] = 1 + (job.energies ? (size_t)job.path.states : 0);
    return grid;
}

#endif

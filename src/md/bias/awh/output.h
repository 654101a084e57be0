/* What AWH writes every awh-nstout steps, from a copy of its state on the host. */
#ifndef HY_MD_AWH_OUTPUT_H
#define HY_MD_AWH_OUTPUT_H

#include "md/bias/awh/plan.h"
#include "md/domain/module.h"

/* For each point: this walker's weight, and that times each element of its friction tensor. The
 * sums of these over the walkers give their mean. */
static inline size_t hy_awh_friction_width(const hy_bias *bias)
{
    return 1 + (size_t)bias->tensor_elements;
}

void hy_awh_weigh_friction(const hy_awh_plan *plan, int bias, double *state, double *friction);

/* The block that `gmx awh` reads. `friction` has those sums for one bias after another. */
hy_status hy_awh_add_block(const hy_awh_plan *plan, double *state, const double *friction,
                           hy_energy_blocks *frame, hy_error *err);

/* Warns of a point that gets far fewer visits than weight, if there is one: the umbrellas cannot
 * hold the coordinate there. Returns whether it did. */
bool hy_awh_warn_of_gap(const hy_awh_plan *plan, int bias, double *state, double time, FILE *log);

#endif

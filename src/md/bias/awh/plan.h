/* An input's AWH options, restated as the biases of bias.h. */
#ifndef HY_MD_AWH_PLAN_H
#define HY_MD_AWH_PLAN_H

#include "md/bias/awh/bias.h"
#include "system/system.h"

typedef struct {
    const hy_system *system;
    int count;
    hy_bias *biases;
    hy_awh_job job; /* What all steps have in common. */
    /* The lengths of the arrays that hy_bias.first_state and the like refer to. */
    int64_t state_length, sum_count, point_count, neighbour_count, mark_count;
} hy_awh_plan;

/* Release on failure too. */
hy_status hy_awh_plan_make(const hy_system *system, hy_awh_plan *plan, hy_error *err);
void hy_awh_plan_release(hy_awh_plan *plan);

/* The size of the histogram that suits awh-error-init: the samples in one crossing, over the square
 * of that error. */
double hy_awh_first_size(const hy_awh_plan *plan, int bias);
/* The grid's units in one of the user's. */
double hy_awh_unit(const hy_system *system, const hy_awh_dimension *dimension);
size_t hy_awh_sum_count(const hy_bias *bias);

#endif

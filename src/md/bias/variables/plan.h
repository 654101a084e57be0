/* An input's pull options, restated as the tables of tables.h, in host memory. */
#ifndef HY_MD_VARIABLES_PLAN_H
#define HY_MD_VARIABLES_PLAN_H

#include "md/bias/variables/operations.h"
#include "md/bias/variables/tables.h"
#include "system/system.h"

typedef struct {
    int group_count, slice_count, member_count, use_count;
    int first_cylinder_slice;
    bool has_large_groups; /* Of several slices. */
    int operation_count;
    hy_operation *operations;
    hy_coordinate *coordinates;
    hy_group *groups;
    hy_slice *slices;
    hy_member_share *members;
    int32_t *uses;
} hy_pull_plan;

/* The one axis along which a group with cosine weighting is pulled, or -1 if there is none or more.
 */
int hy_pull_cosine_axis(const hy_pull_options *options, int group);
/* Radians in a degree if the coordinate is an angle, else 1. */
double hy_pull_unit(const hy_pull_coord *coord);
/* A coordinate's reference at a time in ps: in nm, or in radians. */
double hy_pull_reference_at(const hy_pull_coord *coord, double time);

/* Release on failure too. */
hy_status hy_pull_plan_make(const hy_system *system, hy_pull_plan *plan, hy_error *err);
void hy_pull_plan_release(hy_pull_plan *plan);

#endif

/* Launching a kernel that works in the patches of patch.h. */
#ifndef HY_BLAS_PATCH_GRID_H
#define HY_BLAS_PATCH_GRID_H

#include "blas/call.h"
#include "blas/patch.h"

typedef struct {
    hy_patch_shape shape;
    hy_grid grid;
} hy_patch_grid;

enum { HY_PATCH_GROUP = 256 }; /* The preferred size. */

/* For a matrix that is not empty. */
static inline hy_patch_grid hy_patch_grid_for(const hy_call *call, int group, int64_t rows,
                                              int64_t cols)
{
    const int64_t steps = HY_CEIL_DIV(rows, HY_PATCH_ITEMS);
    /* Short columns get more lanes than they need, so that a load fills a line of the cache. */
    const int lanes = hy_power_of_two(HY_MAX(steps / 2, HY_MIN(rows, 32)), group);
    const int runs = call->info->is_gpu ? 1 : (int)HY_MIN(steps, 2048);
    const int64_t down = HY_CEIL_DIV(steps, (int64_t)lanes * runs);

    return (hy_patch_grid){
        {lanes, runs, (int32_t)down},
        {.groups = {(size_t)(down * HY_CEIL_DIV(cols, group / lanes))}, .group_size = {group}}};
}

#endif

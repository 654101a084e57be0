/* How element-wise kernels share out a column-major matrix; for host and kernels.
 *
 * A group takes a patch of `lanes * runs * HY_PATCH_ITEMS` rows by `group size / lanes` columns.
 * `lanes` neighbouring work-items go down a column together, HY_PATCH_ITEMS loads at a time.
 */
#ifndef HY_BLAS_PATCH_H
#define HY_BLAS_PATCH_H

#include "device/dialect.h"

#define HY_PATCH_ITEMS 8

typedef struct {
    int32_t lanes, runs;
    int32_t patches_down;
} hy_patch_shape;

/* The first row of a work-item, and its column. */
HY_INLINE int64_t hy_patch_row(hy_patch_shape shape, int group, int id)
{
    return (int64_t)(group % shape.patches_down) * shape.lanes * shape.runs * HY_PATCH_ITEMS +
           (id & (shape.lanes - 1));
}

HY_INLINE int64_t hy_patch_column(hy_patch_shape shape, int group, int id, int group_size)
{
    return (int64_t)(group / shape.patches_down) * (group_size / shape.lanes) + id / shape.lanes;
}

#endif

/* y = alpha (the sum of the lines of partials) + beta y, where partials is [lines][n].
 *
 * Launch: groups of GROUP, each taking `chunk` elements.
 */
#include "blas/element.h"

HY_KERNEL HY_GROUP_SIZE(GROUP, 1, 1) void hy_blas_product_sum(
    int64_t n, int chunk, int lines, HY_GLOBAL const hy_number *HY_RESTRICT partials,
    hy_number alpha, hy_number beta, HY_GLOBAL hy_element *y, int64_t y_offset, int64_t y_inc)
{
    const int64_t begin = (int64_t)hy_group_id() * chunk;

    for (int64_t i = begin + hy_local_id(); i < begin + chunk && i < n; i += GROUP) {
        hy_number sum = num_zero();

#pragma unroll 8
        for (int line = 0; line < lines; line++)
            sum = num_add(sum, partials[line * n + i]);
        num_update(y + y_offset + i * y_inc, num_apply(alpha, sum), beta);
    }
}

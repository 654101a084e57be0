/* What the kernels of matrix-vector products share.
 *
 * A product is split into slices along its sum, one for each group in y. With `partials`, slice s
 * writes its sums to line first_line + s of that array. Without, there is one slice, which sets
 * y = alpha sum + beta y. In a mixed precision x has the wider type.
 */
#ifndef HY_BLAS_PRODUCT_PARTS_H
#define HY_BLAS_PRODUCT_PARTS_H

#include "blas/element.h"
#include "blas/level2/band.h"

#define PRODUCT_PARAMETERS                                                                         \
    hy_band band, int lanes, HY_GLOBAL const hy_element *HY_RESTRICT a,                            \
        HY_GLOBAL const hy_result *x, int64_t x_offset, int64_t x_inc, hy_number alpha,            \
        hy_number beta, HY_GLOBAL hy_element *y, int64_t y_offset, int64_t y_inc,                  \
        HY_GLOBAL hy_number *partials, int first_line

/* The value that a stored element stands for. */
HY_INLINE hy_number band_value(hy_band band, bool on_diagonal, hy_element element)
{
    const hy_number value = num_conj_if(band.conjugate, num_from_element(element));

    return band.real_diagonal && on_diagonal ? num_make(num_re(value), 0) : value;
}

/* This group's share of a range, in whole multiples of `unit`. */
HY_INLINE hy_range slice_of(hy_range range, int unit)
{
    const int slices = hy_group_count_y();

    if (slices == 1 || range.end <= range.begin)
        return range;
    const int64_t length = ((range.end - range.begin - 1) / (slices * unit) + 1) * unit;
    const int64_t begin = range.begin + hy_group_id_y() * length;
    return hy_range_within(range, begin, begin + length);
}

/* Delivers the sum for element i of `outputs`, within a kernel that takes PRODUCT_PARAMETERS. */
#define DELIVER(outputs, i, sum)                                                                   \
    deliver(outputs, i, sum, alpha, beta, y + y_offset, y_inc, partials, first_line)

HY_INLINE void deliver(hy_range outputs, int64_t i, hy_number sum, hy_number alpha, hy_number beta,
                       HY_GLOBAL hy_element *y, int64_t y_inc, HY_GLOBAL hy_number *partials,
                       int first_line)
{
    if (partials)
        partials[(first_line + hy_group_id_y()) * (outputs.end - outputs.begin) + i -
                 outputs.begin] = sum;
    else
        num_update(y + i * y_inc, num_apply(alpha, sum), beta);
}

#endif

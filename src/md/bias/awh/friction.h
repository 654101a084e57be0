/* The friction tensor at a point: the integral over time of the correlation of its umbrella's
 * forces (Lindahl, Lidmar and Hess, Phys. Rev. E 98, 023312), from the covariance of block
 * averages. The elements are those of the lower triangle, row by row. */
#ifndef HY_MD_AWH_FRICTION_H
#define HY_MD_AWH_FRICTION_H

#include "system/sampling_state.h"

HY_INLINE hy_int2 hy_axes_of_element(int element)
{
    int row = 0;

    while (element > row)
        element -= ++row;
    return hy_make_int2(row, element);
}

/* A weighted form of Welford's update. */
HY_INLINE void hy_close_block(hy_awh_block *b)
{
    const double before = b->weight_squared;
    const double from_old_mean = before > 0 ? b->x - b->weight * b->weighted_x / before : 0;

    b->weight_squared += b->weight * b->weight;
    b->square_weights += b->square_weight;
    b->weighted_x += b->weight * b->x;
    b->weighted_y += b->weight * b->y;
    if (before > 0)
        b->covariance += from_old_mean * (b->y - b->weight * b->weighted_y / b->weight_squared);
    b->weight = b->square_weight = b->x = b->y = 0;
}

/* `blocks` is one element's shortest, and the longer ones are `stride` apart. The longest spans the
 * whole run; whenever the run outgrows it, the shortest is dropped. */
HY_INLINE void hy_add_to_blocks(HY_GLOBAL hy_awh_block *blocks, int stride, double time,
                                double weight, double x, double y)
{
    const int longest = (HY_AWH_BLOCK_LENGTHS - 1) * stride;

    while (time > blocks[longest].length) {
        for (int i = 0; i < longest; i += stride)
            blocks[i] = blocks[i + stride];
        blocks[longest].length *= 2;
    }
    for (int i = 0; i <= longest; i += stride) {
        hy_awh_block b = blocks[i];
        const double index = i < longest ? floor(fmax(time, 0.0) / b.length) : -1;

        if (b.index >= 0 && index != b.index)
            hy_close_block(&b);
        b.index = index;
        b.weight += weight;
        b.square_weight += weight * weight;
        b.x += weight * x;
        b.y += weight * y;
        blocks[i] = b;
    }
}

HY_INLINE double hy_friction_of(HY_GLOBAL const hy_awh_block *shortest, double sample_time)
{
    return shortest->square_weights > 0
               ? 0.5 * sample_time * shortest->covariance / shortest->square_weights
               : 0;
}

/* The root of the determinant of `scale` times the tensor; 0 unless that is positive definite. */
HY_INLINE double hy_friction_volume(HY_GLOBAL const double *tensor, int axes, double scale)
{
    double factor[10]; /* Cholesky's, laid out as the tensor. */
    double volume = 1;

    for (int i = 0; i < axes; i++) {
        for (int j = 0; j <= i; j++) {
            const int row = i * (i + 1) / 2;
            const int column = j * (j + 1) / 2;
            double rest = scale * tensor[row + j];

            for (int k = 0; k < j; k++)
                rest -= factor[row + k] * factor[column + k];
            if (i == j && !(rest > 0))
                return 0;
            factor[row + j] = i == j ? sqrt(rest) : rest / factor[column + j];
        }
        volume *= factor[i * (i + 3) / 2];
    }
    return volume;
}

#endif

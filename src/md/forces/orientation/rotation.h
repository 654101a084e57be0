/* Rotations as unit quaternions, whose scalar part is w. */
#ifndef HY_MD_ORIENTATION_ROTATION_H
#define HY_MD_ORIENTATION_ROTATION_H

#include "md/domain/vec3.h"

/* `sense` is 1, or -1 to turn back. */
HY_INLINE hy_vec3 hy_rotated(hy_float4 q, float sense, hy_vec3 v)
{
    const hy_vec3 axis = hy_scale(sense, hy_xyz(q));
    const hy_vec3 twice = hy_scale(2, hy_cross(axis, v));

    return hy_add(hy_add_scaled(v, q.w, twice), hy_cross(axis, twice));
}

/* Squares a symmetric matrix, and scales it to a trace of 1. */
HY_INLINE void hy_square_4x4(double *m)
{
    double square[16];

    HY_UNROLL
    for (int i = 0; i < 16; i++) {
        square[i] = 0;
        HY_UNROLL
        for (int k = 0; k < 4; k++)
            square[i] += m[i / 4 * 4 + k] * m[4 * k + i % 4];
    }
    const double scale = 1 / (square[0] + square[5] + square[10] + square[15]);

    HY_UNROLL
    for (int i = 0; i < 16; i++)
        m[i] = scale * square[i];
}

/* The rotation that best lays points x on points y, given c[3 i + j], the weighted sum of x_i y_j.
 * It is the leading eigenvector of Horn's matrix (J. Opt. Soc. Am. A 4, 629). Shifted to have no
 * negative eigenvalue and squared often enough, that matrix has the vector in every row. */
HY_INLINE hy_float4 hy_best_rotation(const double *c)
{
    enum { SQUARINGS = 20 };
    double squares = 1e-60;

    HY_UNROLL
    for (int i = 0; i < 9; i++)
        squares += c[i] * c[i];

    const double shift = 2 * sqrt(squares);
    const double xy = c[1] + c[3], xz = c[2] + c[6], yz = c[5] + c[7];
    const double xw = c[5] - c[7], yw = c[6] - c[2], zw = c[1] - c[3];
    const double trace = c[0] + c[4] + c[8];
    const double xx = shift + 2 * c[0] - trace, yy = shift + 2 * c[4] - trace;
    const double zz = shift + 2 * c[8] - trace, ww = shift + trace;
    double m[16] = {xx, xy, xz, xw, xy, yy, yz, yw, xz, yz, zz, zw, xw, yw, zw, ww};
    double longest = 0;
    hy_float4 q = hy_make_float4(0, 0, 0, 1);

    HY_NO_UNROLL
    for (int i = 0; i < SQUARINGS; i++)
        hy_square_4x4(m);
    HY_UNROLL
    for (int i = 0; i < 16; i += 4) {
        const double length =
            sqrt(m[i] * m[i] + m[i + 1] * m[i + 1] + m[i + 2] * m[i + 2] + m[i + 3] * m[i + 3]);

        if (length > longest)
            q = hy_make_float4((float)(m[i] / length), (float)(m[i + 1] / length),
                               (float)(m[i + 2] / length), (float)(m[i + 3] / length));
        longest = fmax(longest, length);
    }
    return q;
}

#endif

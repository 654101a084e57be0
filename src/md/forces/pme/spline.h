/* Where an atom lies on the mesh, and the weights of the points around it. */
#ifndef HY_MD_PME_SPLINE_H
#define HY_MD_PME_SPLINE_H

#include "md/domain/box.h"
#include "md/forces/pme/real.h"

enum { HY_PME_MIN_ORDER = 3, HY_PME_MAX_ORDER = 12 };

/* The inverse box times the mesh's size. A point's mesh coordinates are
 *     x xx + y xy + z xz,   y yy + z yz,   z zz. */
typedef struct {
    float xx, xy, xz, yy, yz, zz;
} hy_mesh_frame;

HY_INLINE hy_mesh_frame hy_make_mesh_frame(hy_box box, int nx, int ny, int nz)
{
    const hy_mesh_frame frame = {(float)nx * box.inv_ax, (float)nx * box.inv_bx,
                                 (float)nx * box.inv_cx, (float)ny * box.inv_by,
                                 (float)ny * box.inv_cy, (float)nz * box.inv_cz};
    return frame;
}

/* Splits mesh coordinates into a whole number, not yet wrapped, and the rest. The rest is formed
 * anew, so that it keeps its digits in a large box; it may leave [0, 1) by a rounding error. */
HY_INLINE void hy_mesh_locate(hy_mesh_frame f, hy_real x, hy_real y, hy_real z, hy_real *whole,
                              hy_real *rest)
{
    whole[0] = hy_real_floor(x * f.xx + y * f.xy + z * f.xz);
    whole[1] = hy_real_floor(y * f.yy + z * f.yz);
    whole[2] = hy_real_floor(z * f.zz);
    rest[0] = hy_real_fma(x, hy_real_of(f.xx), -whole[0]) + y * f.xy + z * f.xz;
    rest[1] = hy_real_fma(y, hy_real_of(f.yy), -whole[1]) + z * f.yz;
    rest[2] = hy_real_fma(z, hy_real_of(f.zz), -whole[2]);
}

/* The force on a charge, from the potential's gradient in mesh coordinates. */
HY_INLINE void hy_mesh_force(hy_mesh_frame f, hy_real charge, const hy_real *g, hy_real *force)
{
    force[0] = -charge * (g[0] * f.xx);
    force[1] = -charge * (g[0] * f.xy + g[1] * f.yy);
    force[2] = -charge * (g[0] * f.xz + g[1] * f.yz + g[2] * f.zz);
}

/* One step of the B-spline recursion, from order - 1 weights to `order`. */
HY_INLINE void hy_spline_raise(int order, hy_real rest, hy_real *weight)
{
    const float scale = 1.0f / (float)(order - 1);

    weight[order - 1] = scale * rest * weight[order - 2];
    HY_UNROLL
    for (int k = 1; k < order - 1; k++) {
        const int i = order - 1 - k;
        weight[i] =
            scale * ((rest + (float)k) * weight[i - 1] + ((float)(i + 1) - rest) * weight[i]);
    }
    weight[0] = scale * (1.0f - rest) * weight[0];
}

/* The weights of points whole, whole + 1, ... along one axis, and their derivatives by `rest`. */
HY_INLINE void hy_spline(int order, hy_real rest, hy_real *weight, hy_real *slope)
{
    weight[0] = 1.0f - rest;
    weight[1] = rest;
    HY_UNROLL
    for (int lower = 3; lower < order; lower++)
        hy_spline_raise(lower, rest, weight);

    slope[0] = -weight[0];
    HY_UNROLL
    for (int i = 1; i < order - 1; i++)
        slope[i] = weight[i - 1] - weight[i];
    slope[order - 1] = weight[order - 2];
    hy_spline_raise(order, rest, weight);
}

#endif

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

/* The lower half of a window's polynomials (prolate/window.h); the upper is its mirror image. */
typedef struct {
    float powers[HY_PME_MAX_ORDER / 2][HY_PME_MAX_ORDER];
} hy_window_table;

/* The sum of every second power from `first` on, in steps of t2. With `derivative`, each is
 * multiplied by its exponent. */
HY_INLINE hy_real hy_alternate_powers(const float *powers, int order, int first, bool derivative,
                                      hy_real t2)
{
    const int last = first + (order - 1 - first) / 2 * 2;
    hy_real sum = hy_real_of(powers[last] * (derivative ? (float)last : 1.0f));

    HY_UNROLL
    for (int n = last - 2; n >= first; n -= 2)
        sum = sum * t2 + powers[n] * (derivative ? (float)n : 1.0f);
    return sum;
}

/* The weights of points whole, whole + 1, ... along one axis, and their derivatives by `rest`. */
HY_INLINE void hy_window_weights(const hy_window_table *window, int order, hy_real rest,
                                 hy_real *weight, hy_real *slope)
{
    const hy_real t = rest - 0.5f;
    const hy_real t2 = t * t;

    HY_UNROLL
    for (int i = 0; 2 * i < order; i++) {
        const hy_real even = hy_alternate_powers(window->powers[i], order, 0, false, t2);
        const hy_real odd = hy_alternate_powers(window->powers[i], order, 1, false, t2);
        const hy_real even_slope = hy_alternate_powers(window->powers[i], order, 2, true, t2);
        const hy_real odd_slope = hy_alternate_powers(window->powers[i], order, 1, true, t2);
        const int mirror = order - 1 - i;

        weight[mirror] = even - t * odd;
        slope[mirror] = t * even_slope - odd_slope;
        weight[i] = i == mirror ? even : even + t * odd;
        slope[i] = i == mirror ? t * even_slope : t * even_slope + odd_slope;
    }
}

#endif

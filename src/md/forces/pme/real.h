/* hy_real, the number that the mesh's arithmetic is written on: a float in kernels, and a vector of
 * floats in the host's loops, which include host_real.h first. */
#ifndef HY_MD_PME_REAL_H
#define HY_MD_PME_REAL_H

#include "device/dialect.h"

#ifndef HY_REAL_IS_VECTOR
typedef float hy_real;

#define hy_real_floor hy_floor
#define hy_real_fma hy_fma
#define hy_real_max hy_max

HY_INLINE hy_real hy_real_of(float x)
{
    return x;
}

HY_INLINE hy_real hy_real_rsqrt_or_zero(hy_real x)
{
    return x > 0 ? hy_fast_rsqrt(x) : 0;
}

/* Takes the table's entry at a place that is not negative, or the `last`. Returns how far past that
 * entry the place is. */
HY_INLINE hy_real hy_real_look_up(HY_GLOBAL const hy_float4 *table, int last, hy_real place,
                                  hy_real *out)
{
    const int index = place < (float)last ? (int)place : last;
    const hy_float4 entry = table[index];

    out[0] = entry.x;
    out[1] = entry.y;
    out[2] = entry.z;
    out[3] = entry.w;
    return place - (float)index;
}
#endif

#endif

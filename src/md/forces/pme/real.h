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
#define hy_real_exp hy_exp
#define hy_real_rsqrt hy_rsqrt

HY_INLINE hy_real hy_real_of(float x)
{
    return x;
}

HY_INLINE hy_real hy_real_recip_or_zero(hy_real x)
{
    return x > 0 ? hy_fast_recip(x) : 0;
}
#endif

#endif

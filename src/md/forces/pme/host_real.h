/* hy_real as a vector; see real.h. */
#ifndef HY_MD_PME_HOST_REAL_H
#define HY_MD_PME_HOST_REAL_H

#include "base/simd.h"

#define HY_REAL_IS_VECTOR
typedef hy_vf hy_real;

#define hy_real_of hy_vsplat
#define hy_real_max hy_vmax
#define hy_real_rsqrt hy_vrsqrt

HY_SIMD_INLINE hy_real hy_real_floor(hy_real x)
{
    const hy_real nearest = hy_vfloat(hy_vround(x));

    return nearest - hy_vkeep(hy_vless(x, nearest), hy_vsplat(1));
}

HY_SIMD_INLINE hy_real hy_real_fma(hy_real a, hy_real b, hy_real c)
{
    return a * b + c;
}

HY_SIMD_INLINE hy_real hy_real_recip_or_zero(hy_real x)
{
    return hy_vkeep(hy_vless(hy_vsplat(0), x), 1.0f / x);
}

/* For -87 < x < 88: 2^n exp(r), with |r| <= ln(2) / 2 and a Taylor series for exp(r). */
HY_SIMD_INLINE hy_real hy_real_exp(hy_real x)
{
    enum { DEGREE = 7, EXPONENT_BIAS = 127, MANTISSA_BITS = 23 };
    const float ln2 = 0.693147181f;
    const hy_vi n = hy_vround(x * (1 / ln2));
    const hy_real r = x - hy_vfloat(n) * ln2;
    hy_real series = hy_vsplat(1);

    for (int k = DEGREE; k > 0; k--)
        series = 1.0f + series * (r * (1.0f / (float)k));
    return series * (hy_real)((n + EXPONENT_BIAS) << MANTISSA_BITS);
}

#endif

/* hy_real as a vector; see real.h. */
#ifndef HY_MD_PME_HOST_REAL_H
#define HY_MD_PME_HOST_REAL_H

#include "base/simd.h"
#include "device/dialect.h"

#define HY_REAL_IS_VECTOR
typedef hy_vf hy_real;

#define hy_real_of hy_vsplat
#define hy_real_max hy_vmax

HY_SIMD_INLINE hy_real hy_real_floor(hy_real x)
{
    const hy_real nearest = hy_vfloat(hy_vround(x));

    return nearest - hy_vkeep(hy_vless(x, nearest), hy_vsplat(1));
}

HY_SIMD_INLINE hy_real hy_real_fma(hy_real a, hy_real b, hy_real c)
{
    return a * b + c;
}

HY_SIMD_INLINE hy_real hy_real_rsqrt_or_zero(hy_real x)
{
    return hy_vkeep(hy_vless(hy_vsplat(0), x), hy_vrsqrt(x));
}

HY_SIMD_INLINE hy_real hy_real_look_up(const hy_float4 *table, int last, hy_real place,
                                       hy_real *out)
{
    const hy_real end = hy_vsplat((float)last);
    const hy_vmask within = hy_vless(place, end);
    const hy_vi index = hy_vtruncate(hy_vkeep(within, place) + hy_vkeep((hy_vmask)~within, end));
    int32_t offsets[HY_SIMD_WIDTH];

    hy_vstore_int(offsets, index * (int)sizeof *table);
    hy_vgather4(table, offsets, out);
    return place - hy_vfloat(index);
}

#endif

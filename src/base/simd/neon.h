/* See base/simd.h. */
#ifndef HY_BASE_SIMD_NEON_H
#define HY_BASE_SIMD_NEON_H

#include "base/simd/four_lanes.h"

#include <arm_neon.h>

#define HY_SIMD_NAME(name) name##_neon

HY_SIMD_INLINE hy_vf hy_vmin(hy_vf a, hy_vf b)
{
    return vminnmq_f32(a, b);
}

HY_SIMD_INLINE hy_vf hy_vmax(hy_vf a, hy_vf b)
{
    return vmaxnmq_f32(a, b);
}

/* The estimate has 8 bits, so it takes two Newton steps. */
HY_SIMD_INLINE hy_vf hy_vrsqrt(hy_vf v)
{
    hy_vf y = vrsqrteq_f32(v);

    y *= vrsqrtsq_f32(v * y, y);
    return y * vrsqrtsq_f32(v * y, y);
}

HY_SIMD_INLINE hy_vi hy_vround(hy_vf v)
{
    return vcvtnq_s32_f32(v);
}

#endif

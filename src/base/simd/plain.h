/* See base/simd.h. For any CPU. */
#ifndef HY_BASE_SIMD_PLAIN_H
#define HY_BASE_SIMD_PLAIN_H

#include "base/simd/four_lanes.h"

#include <math.h>

#define HY_SIMD_NAME(name) name##_plain

HY_SIMD_INLINE hy_vf hy_vmin(hy_vf a, hy_vf b)
{
    const hy_vmask first = a < b;

    return (hy_vf)((first & (hy_vi)a) | (~first & (hy_vi)b));
}

HY_SIMD_INLINE hy_vf hy_vmax(hy_vf a, hy_vf b)
{
    const hy_vmask first = a > b;

    return (hy_vf)((first & (hy_vi)a) | (~first & (hy_vi)b));
}

HY_SIMD_INLINE hy_vf hy_vrsqrt(hy_vf v)
{
    return 1.0f / (hy_vf){sqrtf(v[0]), sqrtf(v[1]), sqrtf(v[2]), sqrtf(v[3])};
}

HY_SIMD_INLINE hy_vi hy_vround(hy_vf v)
{
    return (hy_vi){(int32_t)lrintf(v[0]), (int32_t)lrintf(v[1]), (int32_t)lrintf(v[2]),
                   (int32_t)lrintf(v[3])};
}

#endif

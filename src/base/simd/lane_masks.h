/* Masks, for the levels where a mask is a vector with all bits of a lane set or clear. */
#ifndef HY_BASE_SIMD_LANE_MASKS_H
#define HY_BASE_SIMD_LANE_MASKS_H

HY_SIMD_INLINE hy_vmask hy_vless(hy_vf a, hy_vf b)
{
    return a < b;
}

HY_SIMD_INLINE hy_vmask hy_vless_int(hy_vi a, hy_vi b)
{
    return a < b;
}

HY_SIMD_INLINE hy_vmask hy_vany_bit(hy_vi v, int32_t bits)
{
    return (v & bits) != 0;
}

HY_SIMD_INLINE hy_vmask hy_vno_bit(hy_vi v, int32_t bits)
{
    return (v & bits) == 0;
}

HY_SIMD_INLINE hy_vf hy_vkeep(hy_vmask mask, hy_vf v)
{
    return (hy_vf)(mask & (hy_vi)v);
}

#endif

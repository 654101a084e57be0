/* Moving data, for the levels with four lanes, in the compiler's own vector operations. */
#ifndef HY_BASE_SIMD_FOUR_LANES_H
#define HY_BASE_SIMD_FOUR_LANES_H

#define HY_SIMD_WIDTH 4

typedef float hy_vf __attribute__((vector_size(16)));
typedef int32_t hy_vi __attribute__((vector_size(16)));
typedef hy_vi hy_vmask;

#include "base/simd/lane_masks.h"

HY_SIMD_INLINE bool hy_vany(hy_vmask mask)
{
    return (mask[0] | mask[1] | mask[2] | mask[3]) != 0;
}

HY_SIMD_INLINE hy_vi hy_vload_bytes(const uint8_t *bytes)
{
    return (hy_vi){bytes[0], bytes[1], bytes[2], bytes[3]};
}

HY_SIMD_INLINE int hy_vcompress(int32_t *to, hy_vmask mask, hy_vi v)
{
    int count = 0;

#pragma GCC unroll 4
    for (int lane = 0; lane < 4; lane++) {
        to[count] = v[lane];
        count -= mask[lane];
    }
    return count;
}

HY_SIMD_INLINE void hy_vtranspose(hy_vf v[4])
{
    const hy_vf low01 = {v[0][0], v[1][0], v[0][1], v[1][1]};
    const hy_vf high01 = {v[0][2], v[1][2], v[0][3], v[1][3]};
    const hy_vf low23 = {v[2][0], v[3][0], v[2][1], v[3][1]};
    const hy_vf high23 = {v[2][2], v[3][2], v[2][3], v[3][3]};

    v[0] = (hy_vf){low01[0], low01[1], low23[0], low23[1]};
    v[1] = (hy_vf){low01[2], low01[3], low23[2], low23[3]};
    v[2] = (hy_vf){high01[0], high01[1], high23[0], high23[1]};
    v[3] = (hy_vf){high01[2], high01[3], high23[2], high23[3]};
}

HY_SIMD_INLINE void hy_vgather4(const void *base, const int32_t *offsets, hy_vf out[4])
{
#pragma GCC unroll 4
    for (int lane = 0; lane < 4; lane++)
        out[lane] = hy_quad_at(base, offsets[lane]);
    hy_vtranspose(out);
}

HY_SIMD_INLINE void hy_vscatter_add3(void *base, const int32_t *offsets, const hy_vf in[3])
{
    hy_vf v[4] = {in[0], in[1], in[2], in[2]};

    hy_vtranspose(v);
#pragma GCC unroll 4
    for (int lane = 0; lane < 4; lane++)
        hy_quad_add_at(base, offsets[lane], v[lane]);
}

HY_SIMD_INLINE void hy_vlookup2(const float *table, int count, hy_vi index, hy_vf out[2])
{
    const hy_vi at = index + index;

    (void)count;
    out[0] = (hy_vf){table[at[0]], table[at[1]], table[at[2]], table[at[3]]};
    out[1] = (hy_vf){table[at[0] + 1], table[at[1] + 1], table[at[2] + 1], table[at[3] + 1]};
}

#endif

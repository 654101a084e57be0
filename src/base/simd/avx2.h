/* See base/simd.h. */
#ifndef HY_BASE_SIMD_AVX2_H
#define HY_BASE_SIMD_AVX2_H

#include <immintrin.h>

#define HY_SIMD_WIDTH 8
#define HY_SIMD_NAME(name) name##_avx2

typedef float hy_vf __attribute__((vector_size(32)));
typedef int32_t hy_vi __attribute__((vector_size(32)));
typedef hy_vi hy_vmask;

#include "base/simd/lane_masks.h"

HY_SIMD_INLINE hy_vf hy_vmin(hy_vf a, hy_vf b)
{
    return _mm256_min_ps(a, b);
}

HY_SIMD_INLINE hy_vf hy_vmax(hy_vf a, hy_vf b)
{
    return _mm256_max_ps(a, b);
}

HY_SIMD_INLINE hy_vf hy_vrsqrt(hy_vf v)
{
    const hy_vf y = _mm256_rsqrt_ps(v);

    return (v * y * y - 3.0f) * (-0.5f * y);
}

HY_SIMD_INLINE hy_vi hy_vround(hy_vf v)
{
    return (hy_vi)_mm256_cvtps_epi32(v);
}

HY_SIMD_INLINE bool hy_vany(hy_vmask mask)
{
    return _mm256_movemask_ps((hy_vf)mask) != 0;
}

HY_SIMD_INLINE hy_vi hy_vload_bytes(const uint8_t *bytes)
{
    return (hy_vi)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i_u *)bytes));
}

/* The places of the set bits of the byte m, lowest first, four bits to each. */
#define HY_PLACE(m, bit, higher) ((higher) << 4 * ((m) >> (bit)&1) | ((m) >> (bit)&1) * (bit))
#define HY_PLACES_FROM_4(m) HY_PLACE(m, 4, HY_PLACE(m, 5, HY_PLACE(m, 6, HY_PLACE(m, 7, 0))))
#define HY_PLACES(m)                                                                               \
    HY_PLACE(m, 0, HY_PLACE(m, 1, HY_PLACE(m, 2, HY_PLACE(m, 3, HY_PLACES_FROM_4(m)))))
#define HY_PLACES_4(m) HY_PLACES(m), HY_PLACES((m) + 1), HY_PLACES((m) + 2), HY_PLACES((m) + 3)
#define HY_PLACES_16(m)                                                                            \
    HY_PLACES_4(m), HY_PLACES_4((m) + 4), HY_PLACES_4((m) + 8), HY_PLACES_4((m) + 12)
#define HY_PLACES_64(m)                                                                            \
    HY_PLACES_16(m), HY_PLACES_16((m) + 16), HY_PLACES_16((m) + 32), HY_PLACES_16((m) + 48)

HY_SIMD_INLINE int hy_vcompress(int32_t *to, hy_vmask mask, hy_vi v)
{
    static const int32_t places[256] = {HY_PLACES_64(0), HY_PLACES_64(64), HY_PLACES_64(128),
                                        HY_PLACES_64(192)};
    const unsigned bits = (unsigned)_mm256_movemask_ps((hy_vf)mask);
    const hy_vi from =
        (hy_vi)_mm256_set1_epi32(places[bits]) >> (hy_vi){0, 4, 8, 12, 16, 20, 24, 28};

    _mm256_storeu_si256((__m256i_u *)to, _mm256_permutevar8x32_epi32((__m256i)v, (__m256i)from));
    return __builtin_popcount(bits);
}

HY_SIMD_INLINE void hy_vtranspose(hy_vf v[4])
{
    const hy_vf low01 = _mm256_unpacklo_ps(v[0], v[1]);
    const hy_vf high01 = _mm256_unpackhi_ps(v[0], v[1]);
    const hy_vf low23 = _mm256_unpacklo_ps(v[2], v[3]);
    const hy_vf high23 = _mm256_unpackhi_ps(v[2], v[3]);

    v[0] = _mm256_shuffle_ps(low01, low23, 0x44);
    v[1] = _mm256_shuffle_ps(low01, low23, 0xee);
    v[2] = _mm256_shuffle_ps(high01, high23, 0x44);
    v[3] = _mm256_shuffle_ps(high01, high23, 0xee);
}

HY_SIMD_INLINE void hy_vgather4(const void *base, const int32_t *offsets, hy_vf out[4])
{
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        out[i] = _mm256_set_m128(hy_quad_at(base, offsets[i + 4]), hy_quad_at(base, offsets[i]));
    hy_vtranspose(out);
}

HY_SIMD_INLINE void hy_vscatter_add3(void *base, const int32_t *offsets, const hy_vf in[3])
{
    const hy_vf low = _mm256_unpacklo_ps(in[0], in[1]);
    const hy_vf high = _mm256_unpackhi_ps(in[0], in[1]);
    const hy_vf v[4] = {_mm256_shuffle_ps(low, in[2], 0x04), _mm256_shuffle_ps(low, in[2], 0x5e),
                        _mm256_shuffle_ps(high, in[2], 0xa4), _mm256_shuffle_ps(high, in[2], 0xfe)};

#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        hy_quad_add_at(base, offsets[i], _mm256_castps256_ps128(v[i]));
        hy_quad_add_at(base, offsets[i + 4], _mm256_extractf128_ps(v[i], 1));
    }
}

HY_SIMD_INLINE __m128 hy_avx2_two_entries(const float *table, int64_t a, int64_t b)
{
    const __m128 low = (__m128)_mm_loadl_epi64((const __m128i_u *)(table + 2 * a));

    return _mm_loadh_pi(low, (const __m64 *)(table + 2 * b));
}

/* Plain loads: the gather instruction is slower on most CPUs of this level. */
HY_SIMD_INLINE void hy_vlookup2(const float *table, int count, hy_vi index, hy_vf out[2])
{
    const hy_vf a = _mm256_set_m128(hy_avx2_two_entries(table, index[4], index[5]),
                                    hy_avx2_two_entries(table, index[0], index[1]));
    const hy_vf b = _mm256_set_m128(hy_avx2_two_entries(table, index[6], index[7]),
                                    hy_avx2_two_entries(table, index[2], index[3]));

    (void)count;
    out[0] = _mm256_shuffle_ps(a, b, 0x88);
    out[1] = _mm256_shuffle_ps(a, b, 0xdd);
}

#endif

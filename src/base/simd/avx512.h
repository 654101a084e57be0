/* See base/simd.h. */
#ifndef HY_BASE_SIMD_AVX512_H
#define HY_BASE_SIMD_AVX512_H

#include <immintrin.h>

#define HY_SIMD_WIDTH 16
#define HY_SIMD_NAME(name) name##_avx512

typedef float hy_vf __attribute__((vector_size(64)));
typedef int32_t hy_vi __attribute__((vector_size(64)));
typedef __mmask16 hy_vmask;

HY_SIMD_INLINE hy_vmask hy_vless(hy_vf a, hy_vf b)
{
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}

HY_SIMD_INLINE hy_vmask hy_vless_int(hy_vi a, hy_vi b)
{
    return _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b);
}

HY_SIMD_INLINE hy_vmask hy_vany_bit(hy_vi v, int32_t bits)
{
    return _mm512_test_epi32_mask((__m512i)v, _mm512_set1_epi32(bits));
}

HY_SIMD_INLINE hy_vmask hy_vno_bit(hy_vi v, int32_t bits)
{
    return _mm512_testn_epi32_mask((__m512i)v, _mm512_set1_epi32(bits));
}

HY_SIMD_INLINE hy_vf hy_vkeep(hy_vmask mask, hy_vf v)
{
    return _mm512_maskz_mov_ps(mask, v);
}

HY_SIMD_INLINE hy_vf hy_vmin(hy_vf a, hy_vf b)
{
    return _mm512_min_ps(a, b);
}

HY_SIMD_INLINE hy_vf hy_vmax(hy_vf a, hy_vf b)
{
    return _mm512_max_ps(a, b);
}

HY_SIMD_INLINE hy_vf hy_vrsqrt(hy_vf v)
{
    const hy_vf y = _mm512_rsqrt14_ps(v);

    return (v * y * y - 3.0f) * (-0.5f * y);
}

HY_SIMD_INLINE hy_vi hy_vround(hy_vf v)
{
    return (hy_vi)_mm512_cvtps_epi32(v);
}

HY_SIMD_INLINE bool hy_vany(hy_vmask mask)
{
    return mask != 0;
}

HY_SIMD_INLINE hy_vi hy_vload_bytes(const uint8_t *bytes)
{
    return (hy_vi)_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i_u *)bytes));
}

/* Compressing straight to memory is very slow on Zen 4. */
HY_SIMD_INLINE int hy_vcompress(int32_t *to, hy_vmask mask, hy_vi v)
{
    _mm512_storeu_si512(to, _mm512_mask_compress_epi32((__m512i)v, mask, (__m512i)v));
    return __builtin_popcount(mask);
}

HY_SIMD_INLINE void hy_vtranspose(hy_vf v[4])
{
    const hy_vf low01 = _mm512_unpacklo_ps(v[0], v[1]);
    const hy_vf high01 = _mm512_unpackhi_ps(v[0], v[1]);
    const hy_vf low23 = _mm512_unpacklo_ps(v[2], v[3]);
    const hy_vf high23 = _mm512_unpackhi_ps(v[2], v[3]);

    v[0] = _mm512_shuffle_ps(low01, low23, 0x44);
    v[1] = _mm512_shuffle_ps(low01, low23, 0xee);
    v[2] = _mm512_shuffle_ps(high01, high23, 0x44);
    v[3] = _mm512_shuffle_ps(high01, high23, 0xee);
}

HY_SIMD_INLINE void hy_vgather4(const void *base, const int32_t *offsets, hy_vf out[4])
{
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        __m512 v = _mm512_castps128_ps512(hy_quad_at(base, offsets[i]));

        v = _mm512_insertf32x4(v, hy_quad_at(base, offsets[i + 4]), 1);
        v = _mm512_insertf32x4(v, hy_quad_at(base, offsets[i + 8]), 2);
        out[i] = _mm512_insertf32x4(v, hy_quad_at(base, offsets[i + 12]), 3);
    }
    hy_vtranspose(out);
}

HY_SIMD_INLINE void hy_vscatter_add3(void *base, const int32_t *offsets, const hy_vf in[3])
{
    const hy_vf low = _mm512_unpacklo_ps(in[0], in[1]);
    const hy_vf high = _mm512_unpackhi_ps(in[0], in[1]);
    const hy_vf v[4] = {_mm512_shuffle_ps(low, in[2], 0x04), _mm512_shuffle_ps(low, in[2], 0x5e),
                        _mm512_shuffle_ps(high, in[2], 0xa4), _mm512_shuffle_ps(high, in[2], 0xfe)};

#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        hy_quad_add_at(base, offsets[i], _mm512_castps512_ps128(v[i]));
        hy_quad_add_at(base, offsets[i + 4], _mm512_extractf32x4_ps(v[i], 1));
        hy_quad_add_at(base, offsets[i + 8], _mm512_extractf32x4_ps(v[i], 2));
        hy_quad_add_at(base, offsets[i + 12], _mm512_extractf32x4_ps(v[i], 3));
    }
}

/* Entry `at` of 32 floats. */
HY_SIMD_INLINE hy_vf hy_avx512_pick(const float *table, hy_vi at)
{
    return _mm512_permutex2var_ps(_mm512_loadu_ps(table), (__m512i)at, _mm512_loadu_ps(table + 16));
}

HY_SIMD_INLINE void hy_vlookup2(const float *table, int count, hy_vi index, hy_vf out[2])
{
    const hy_vi at = index + index;

    if (count > 96) {
        out[0] = _mm512_i32gather_ps((__m512i)at, table, sizeof *table);
        out[1] = _mm512_i32gather_ps((__m512i)at, table + 1, sizeof *table);
        return;
    }
    out[0] = hy_avx512_pick(table, at);
    out[1] = hy_avx512_pick(table, at + 1);
    for (int first = 16; first < count; first += 16) {
        const hy_vmask here = _mm512_cmpge_epi32_mask((__m512i)index, _mm512_set1_epi32(first));

        table += 32;
        out[0] = _mm512_mask_mov_ps(out[0], here, hy_avx512_pick(table, at));
        out[1] = _mm512_mask_mov_ps(out[1], here, hy_avx512_pick(table, at + 1));
    }
}

#endif

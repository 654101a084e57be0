/* Vectors of floats and integers as wide as the CPU's registers.
 *
 * A file that includes this is listed in hy_simd_sources (cmake/simd.cmake), which compiles it once
 * for each level of simd_level.h. It names what it exports with HY_SIMD_NAME. C's arithmetic
 * operators work on hy_vf and hy_vi, with scalars too, and products are fused with sums.
 * No address needs to be aligned.
 *
 * Each level's header, under simd/, gives HY_SIMD_WIDTH, the types, and:
 *     hy_vless(a, b), hy_vless_int(a, b)   masks, which combine with & and |
 *     hy_vany_bit(v, bits), hy_vno_bit     the lanes where v & bits is not zero, or is
 *     hy_vkeep(mask, v)                    v, and zero in other lanes whatever they held
 *     hy_vmin(a, b), hy_vmax(a, b)         of numbers
 *     hy_vrsqrt(v)                         1 / sqrt(v), to about 2 ulp
 *     hy_vround(v)                         the nearest integers; any value when out of range
 *     hy_vany(mask)                        whether any lane is set
 *     hy_vload_bytes(bytes)                one byte to a lane
 *     hy_vcompress(to, mask, v)            stores the chosen lanes side by side and returns their
 *                                          count; may overwrite a whole vector at `to`
 *     hy_vtranspose(v)                     transposes the 4 x 4 matrix that each group of four
 *                                          lanes forms across v[0] to v[3]
 *     hy_vgather4(base, offsets, out)      out[c][lane] is float c of the four that lie
 *                                          offsets[lane] bytes after base
 *     hy_vscatter_add3(base, offsets, in)  adds to the first three of those, lane after lane, and
 *                                          leaves any number in the fourth
 *     hy_vlookup2(table, count, index, out) out[c][lane] = table[2 index[lane] + c], from a table
 *                                          of `count` entries, padded to a multiple of 16
 */
#ifndef HY_BASE_SIMD_H
#define HY_BASE_SIMD_H

#include "base/simd_level.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* With the sanitizers' checks in, forced inlining takes minutes to compile. */
#ifdef __SANITIZE_ADDRESS__
#define HY_SIMD_INLINE static inline
#else
#define HY_SIMD_INLINE static inline __attribute__((always_inline))
#endif

/* Four floats, at any level. It may point at any floats. */
typedef float hy_quad __attribute__((vector_size(16), aligned(4), may_alias));

HY_SIMD_INLINE hy_quad hy_quad_at(const void *base, int32_t offset)
{
    return *(const hy_quad *)((const char *)base + (uint32_t)offset);
}

HY_SIMD_INLINE void hy_quad_add_at(void *base, int32_t offset, hy_quad value)
{
    *(hy_quad *)((char *)base + (uint32_t)offset) += value;
}

#if defined(HY_SIMD_FOR_AVX512)
#include "base/simd/avx512.h"
#elif defined(HY_SIMD_FOR_AVX2)
#include "base/simd/avx2.h"
#elif defined(HY_SIMD_FOR_NEON)
#include "base/simd/neon.h"
#else
#include "base/simd/plain.h"
#endif

/* Subtracting zero keeps the sign of a zero, so the compiler drops it. */
HY_SIMD_INLINE hy_vf hy_vsplat(float x)
{
    return x - (hy_vf){0};
}

HY_SIMD_INLINE hy_vi hy_vsplat_int(int32_t x)
{
    return x - (hy_vi){0};
}

HY_SIMD_INLINE hy_vf hy_vload(const float *from)
{
    hy_vf v;

    memcpy(&v, from, sizeof v);
    return v;
}

HY_SIMD_INLINE hy_vi hy_vload_int(const int32_t *from)
{
    hy_vi v;

    memcpy(&v, from, sizeof v);
    return v;
}

HY_SIMD_INLINE void hy_vstore(float *to, hy_vf v)
{
    memcpy(to, &v, sizeof v);
}

HY_SIMD_INLINE void hy_vstore_int(int32_t *to, hy_vi v)
{
    memcpy(to, &v, sizeof v);
}

/* 0, 1, 2, ... */
HY_SIMD_INLINE hy_vi hy_vlanes(void)
{
    static const int32_t lanes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

    return hy_vload_int(lanes);
}

HY_SIMD_INLINE hy_vf hy_vabs(hy_vf v)
{
    return (hy_vf)((hy_vi)v & INT32_MAX);
}

/* Toward zero; the values must be in range. */
HY_SIMD_INLINE hy_vi hy_vtruncate(hy_vf v)
{
    return __builtin_convertvector(v, hy_vi);
}

HY_SIMD_INLINE hy_vf hy_vfloat(hy_vi v)
{
    return __builtin_convertvector(v, hy_vf);
}

/* The sum of a vector's groups of four lanes. */
HY_SIMD_INLINE hy_quad hy_vfold(hy_vf v)
{
    const union {
        hy_vf whole;
        hy_quad quads[HY_SIMD_WIDTH / 4];
    } parts = {v};
    hy_quad sum = parts.quads[0];

    for (int i = 1; i < HY_SIMD_WIDTH / 4; i++)
        sum += parts.quads[i];
    return sum;
}

HY_SIMD_INLINE float hy_vsum(hy_vf v)
{
    const hy_quad q = hy_vfold(v);

    return (q[0] + q[2]) + (q[1] + q[3]);
}

/* The sums of the lanes of four vectors. */
HY_SIMD_INLINE hy_quad hy_vsum4(hy_vf a, hy_vf b, hy_vf c, hy_vf d)
{
    hy_vf v[4] = {a, b, c, d};

    hy_vtranspose(v);
    return hy_vfold((v[0] + v[1]) + (v[2] + v[3]));
}

/* Keeps a product that is added twice from being fused into both additions. AMD's processors add on
 * units of their own, and it is the multipliers that are busy. */
HY_SIMD_INLINE hy_vf hy_vunfused(hy_vf product)
{
#ifdef HY_SIMD_FOR_AVX512
    __asm__("" : "+v"(product));
#endif
    return product;
}

#endif

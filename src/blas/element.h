/* Elements of any precision, for BLAS kernels. The define PRECISION is an hy_precision.
 *
 *     hy_element   what memory holds           uint16_t  float  double  hy_float2  hy_double2
 *     hy_number    what arithmetic works on    float     float  double  hy_float2  hy_double2
 *     hy_real      a real or imaginary part    float     float  double  float      double
 *
 * In a mixed precision hy_element is that of the factors, and hy_result, what memory holds of a
 * result, is hy_number; in the others it is hy_element. Integers are computed as uint32_t, whose
 * overflow is defined.
 */
#ifndef HY_BLAS_ELEMENT_H
#define HY_BLAS_ELEMENT_H

#define HY_IS_HALF (PRECISION == 16 || PRECISION == 1632)
#define HY_IS_BFLOAT16 (PRECISION == 1732)
#define HY_IS_INT8 (PRECISION == 832)
#define HY_IS_NARROW (HY_IS_HALF || HY_IS_BFLOAT16 || HY_IS_INT8)
#define HY_IS_MIXED (HY_IS_NARROW && PRECISION != 16)
#define HY_IS_DOUBLE (PRECISION == 64 || PRECISION == 6464)
#define HY_IS_COMPLEX (PRECISION == 3232 || PRECISION == 6464)

#if HY_IS_DOUBLE
typedef double hy_real;
typedef hy_double2 hy_real2;
#elif HY_IS_INT8
typedef uint32_t hy_real;
#else
typedef float hy_real;
typedef hy_float2 hy_real2;
#endif

/* Arithmetic */

#if HY_IS_COMPLEX
typedef hy_real2 hy_number;

HY_INLINE hy_number num_make(hy_real re, hy_real im)
{
    hy_number z;

    z.x = re;
    z.y = im;
    return z;
}

HY_INLINE hy_real num_re(hy_number a)
{
    return a.x;
}

HY_INLINE hy_real num_im(hy_number a)
{
    return a.y;
}

HY_INLINE hy_number num_mul(hy_number a, hy_number b)
{
    return num_make(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

/* a b + c */
HY_INLINE hy_number num_mad(hy_number a, hy_number b, hy_number c)
{
    return num_make((c.x + a.x * b.x) - a.y * b.y, (c.y + a.x * b.y) + a.y * b.x);
}

/* Smith's method: |b|^2 is never formed, so it cannot overflow. */
HY_INLINE hy_number num_div(hy_number a, hy_number b)
{
    if (fabs(b.x) >= fabs(b.y)) {
        const hy_real ratio = b.y / b.x, scale = b.x + b.y * ratio;
        return num_make((a.x + a.y * ratio) / scale, (a.y - a.x * ratio) / scale);
    }
    const hy_real ratio = b.x / b.y, scale = b.y + b.x * ratio;
    return num_make((a.x * ratio + a.y) / scale, (a.y * ratio - a.x) / scale);
}
#else
typedef hy_real hy_number;

HY_INLINE hy_number num_make(hy_real re, hy_real im)
{
    return re;
}

HY_INLINE hy_real num_re(hy_number a)
{
    return a;
}

HY_INLINE hy_real num_im(hy_number a)
{
    return 0;
}

HY_INLINE hy_number num_mul(hy_number a, hy_number b)
{
    return a * b;
}

HY_INLINE hy_number num_mad(hy_number a, hy_number b, hy_number c)
{
    return a * b + c;
}

HY_INLINE hy_number num_div(hy_number a, hy_number b)
{
    return a / b;
}
#endif

HY_INLINE hy_number num_zero(void)
{
    return num_make(0, 0);
}

HY_INLINE hy_number num_add(hy_number a, hy_number b)
{
    return num_make(num_re(a) + num_re(b), num_im(a) + num_im(b));
}

HY_INLINE hy_number num_sub(hy_number a, hy_number b)
{
    return num_make(num_re(a) - num_re(b), num_im(a) - num_im(b));
}

HY_INLINE hy_number num_scale(hy_real factor, hy_number a)
{
    return num_make(factor * num_re(a), factor * num_im(a));
}

HY_INLINE hy_number num_conj(hy_number a)
{
    return num_make(num_re(a), -num_im(a));
}

HY_INLINE hy_number num_conj_if(bool conjugate, hy_number a)
{
    return num_make(num_re(a), conjugate ? -num_im(a) : num_im(a));
}

HY_INLINE bool num_is_zero(hy_number a)
{
    return num_re(a) == 0 && num_im(a) == 0;
}

/* alpha a, where a real alpha does not mix the parts of a, of which one may be infinite. */
HY_INLINE hy_number num_apply(hy_number alpha, hy_number a)
{
    return num_im(alpha) == 0 ? num_scale(num_re(alpha), a) : num_mul(alpha, a);
}

/* Storage. Halves need no cl_khr_fp16, and round to nearest. */

#if HY_IS_HALF
typedef uint16_t hy_element;

HY_INLINE hy_number num_from_element(hy_element element)
{
#if HY_NVIDIA_ARCH
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(element));
    return value;
#else
    return vload_half(0, (const half *)&element);
#endif
}

HY_INLINE hy_element num_to_element(hy_number value)
{
    hy_element element;

#if HY_NVIDIA_ARCH
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(element) : "f"(value));
#else
    vstore_half_rte(value, 0, (half *)&element);
#endif
    return element;
}
#elif HY_IS_BFLOAT16
typedef uint16_t hy_element;

HY_INLINE hy_number num_from_element(hy_element element)
{
    return hy_bits_float((int32_t)((uint32_t)element << 16));
}

/* Only copies are stored as bfloat16, so there is nothing to round. */
HY_INLINE hy_element num_to_element(hy_number value)
{
    return (uint32_t)hy_float_bits(value) >> 16;
}
#else
#if HY_IS_INT8 && defined(INT8_IN_PAIRS) /* See gemm_warp.h. */
typedef uint16_t hy_element;
#elif HY_IS_INT8
typedef int8_t hy_element;
#else
typedef hy_number hy_element;
#endif

HY_INLINE hy_number num_from_element(hy_element element)
{
    return element;
}

HY_INLINE hy_element num_to_element(hy_number value)
{
    return value;
}
#endif

#if HY_IS_MIXED
typedef hy_number hy_result;
#define num_from_result(result) (result)
#define num_to_result(number) (number)
#else
typedef hy_element hy_result;
#define num_from_result num_from_element
#define num_to_result num_to_element
#endif

HY_INLINE hy_number num_load(HY_GLOBAL const hy_element *from)
{
    return num_from_element(*from);
}

HY_INLINE void num_store(HY_GLOBAL hy_element *to, hy_number value)
{
    *to = num_to_element(value);
}

/* *to = value + beta *to. A beta of zero does not read *to, which may hold a NaN. */
HY_INLINE void num_update(HY_GLOBAL hy_element *to, hy_number value, hy_number beta)
{
    num_store(to, num_is_zero(beta) ? value : num_add(value, num_apply(beta, num_load(to))));
}

#endif

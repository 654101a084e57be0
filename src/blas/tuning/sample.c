#include "blas/tuning/sample.h"

#include <float.h>
#include <math.h>

enum { PERIOD = 262139 };

typedef union {
    float value;
    uint32_t bits;
} float_bits;

static double half_to_double(uint16_t bits)
{
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                        : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                       : ldexp(fraction, -24);

    return bits >> 15 ? -size : size;
}

static uint16_t half_from_double(double value)
{
    const int sign = signbit(value) ? 0x8000 : 0;

    if (!(fabs(value) < 65520))
        return (uint16_t)(sign | (isnan(value) ? 0x7e00 : 0x7c00));

    /* The leading bit, and a carry from the rounding, add to the exponent's field. */
    const int exponent = fabs(value) < 0x1p-14 ? -14 : ilogb(value);

    return (uint16_t)(sign | (((exponent + 14) << 10) + lrint(ldexp(fabs(value), 10 - exponent))));
}

static double get_real(hy_precision precision, const void *reals, size_t index)
{
    if (precision == HY_INT8_TO_INT32)
        return ((const int8_t *)reals)[index];
    if (precision == HY_BFLOAT16_TO_SINGLE)
        return (float_bits){.bits = (uint32_t)((const uint16_t *)reals)[index] << 16}.value;
    if (hy_is_narrow(precision))
        return half_to_double(((const uint16_t *)reals)[index]);
    return hy_is_double(precision) ? ((const double *)reals)[index] : ((const float *)reals)[index];
}

static void set_real(hy_precision precision, void *reals, size_t index, double value)
{
    if (precision == HY_INT8_TO_INT32)
        ((int8_t *)reals)[index] = (int8_t)floor(value);
    else if (precision == HY_BFLOAT16_TO_SINGLE)
        ((uint16_t *)reals)[index] =
            (uint16_t)(((float_bits){.value = (float)value}.bits + 0x8000) >> 16);
    else if (hy_is_narrow(precision))
        ((uint16_t *)reals)[index] = half_from_double(value);
    else if (hy_is_double(precision))
        ((double *)reals)[index] = value;
    else
        ((float *)reals)[index] = (float)value;
}

double complex hy_element_get(hy_precision precision, const void *elements, size_t index)
{
    if (!hy_is_complex(precision))
        return get_real(precision, elements, index);

    /* re + I * im would spread a NaN from one part to the other. */
    const union {
        double part[2];
        double complex value;
    } z = {
        {get_real(precision, elements, 2 * index), get_real(precision, elements, 2 * index + 1)}};

    return z.value;
}

void hy_element_set(hy_precision precision, void *elements, size_t index, double complex value)
{
    if (hy_is_complex(precision)) {
        set_real(precision, elements, 2 * index, creal(value));
        set_real(precision, elements, 2 * index + 1, cimag(value));
    } else {
        set_real(precision, elements, index, creal(value));
    }
}

/* A sum of n terms errs by at most n unit roundoffs; complex arithmetic takes two multiply-adds for
 * each, and scaling a few more. Counting whole epsilons covers tensor cores, which truncate, and a
 * reference in double precision. */
double hy_product_error(hy_precision precision, int64_t terms)
{
    const double epsilon = hy_is_double(precision) ? DBL_EPSILON : FLT_EPSILON;

    return (double)(terms + 4) * (hy_is_complex(precision) ? 2 : 1) * epsilon +
           (precision == HY_HALF ? 0x1p-11 : 0);
}

hy_status hy_sample_create(hy_precision precision, uint64_t seed, hy_sample *out, hy_error *err)
{
    unsigned short state[3] = {0x330e, (unsigned short)seed, (unsigned short)(seed >> 16)};

    *out = (hy_sample){precision, hy_allocate(PERIOD, hy_element_bytes(precision), err)};
    if (!out->period)
        return HY_NO_MEMORY;
    for (size_t i = 0; i < (size_t)PERIOD * (hy_is_complex(precision) ? 2 : 1); i++)
        set_real(precision, out->period, i,
                 (2 * erand48(state) - 1) * (precision == HY_INT8_TO_INT32 ? 128 : 1));
    return HY_OK;
}

void hy_sample_destroy(hy_sample *sample)
{
    free(sample->period);
    sample->period = NULL;
}

double complex hy_sample_at(const hy_sample *sample, size_t index)
{
    return hy_element_get(sample->precision, sample->period, index % PERIOD);
}

hy_status hy_sample_upload(const hy_sample *sample, hy_device *dev, size_t count, hy_mem **mem,
                           hy_error *err)
{
    const size_t size = hy_element_bytes(sample->precision);
    hy_stream *stream;

    HY_TRY(hy_mem_alloc(dev, mem, count, size, err));
    HY_TRY(hy_mem_write(*mem, 0, sample->period, HY_MIN(count, PERIOD), size, err));
    HY_TRY(hy_stream_create(dev, false, &stream, err));
    for (size_t done = PERIOD; done < count; done *= 2)
        hy_mem_copy_async(stream, *mem, done, *mem, 0, HY_MIN(done, count - done), size);

    const hy_status status = hy_stream_wait(stream, err);

    hy_stream_destroy(stream);
    return status;
}

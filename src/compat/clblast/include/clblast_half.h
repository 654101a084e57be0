/* Conversions between float and the 16-bit numbers that CLBlast's half routines take. */
#ifndef HALYARD_CLBLAST_HALF_H
#define HALYARD_CLBLAST_HALF_H

#include <stdint.h>
#include <string.h>

typedef unsigned short half;

/* Rounds to nearest, ties to even. */
static inline half FloatToHalf(float value)
{
    uint32_t bits;

    memcpy(&bits, &value, sizeof bits);
    const uint32_t sign = bits >> 16 & 0x8000, size = bits & 0x7fffffff, exponent = size >> 23;

    if (size > 0x7f800000)
        return (half)(sign | 0x7e00);
    if (exponent > 127 + 15)
        return (half)(sign | 0x7c00);
    if (exponent < 127 - 25)
        return (half)sign;

    /* Below 2^-14 the result is subnormal, and keeps fewer digits. A carry raises the exponent. */
    const uint32_t above_least = exponent > 127 - 14 ? exponent - (127 - 14) : 0;
    const uint32_t dropped = 13 + (127 - 14) + above_least - exponent;
    const uint32_t digits = (size & 0x7fffff) | 0x800000;
    const uint32_t rounded =
        (digits + (1U << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;

    return (half)(sign | ((above_least << 10) + rounded));
}

static inline float HalfToFloat(half value)
{
    const uint32_t exponent = value >> 10 & 0x1f, fraction = value & 0x3ff;
    const uint32_t bits = (exponent == 0x1f ? 0xff : exponent + 127 - 15) << 23 | fraction << 13;
    float size = (float)fraction / 16777216.0F;

    if (exponent > 0)
        memcpy(&size, &bits, sizeof size);
    return value & 0x8000 ? -size : size;
}

#endif

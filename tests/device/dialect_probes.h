/* Shared by the dialect's tests and their kernels. */
#ifndef HY_TESTS_DIALECT_PROBES_H
#define HY_TESTS_DIALECT_PROBES_H

#include "device/dialect.h"

#include <stdint.h>

/* Close to the 1 KB that every OpenCL device takes, with padding between its fields. */
typedef struct {
    int32_t scale;
    hy_float4 vector;
    uint8_t byte;
    int64_t large;
    hy_int2 pair;
    float table[230];
} probe_options;

typedef struct {
    int32_t sum, most, least, bits, local_sum;
    uint32_t tickets;
    int64_t long_sum;
} probe_counters;

typedef struct {
    float sqrt, rsqrt, exp, log, sin, cos, acos, atan2, pow, erf, erfc, abs, min, max, floor, rint;
    float fma, fast_rsqrt, fast_recip, quotient, from_bits;
    int32_t popcount, ctz, rounded, bits, finite, imin, imax;
    uint32_t mul_hi;
    int64_t rounded_long;
} probe_maths;

typedef struct {
    int32_t lane, from_third, from_partner, int_sum, any_seventh, neighbour;
    uint32_t ballot;
    float shuffled, crossed, sum;
    double wide_shuffled, wide_crossed, wide_sum;
} probe_lane;

#endif

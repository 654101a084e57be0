#ifndef HY_CLI_DEVICE_PROBES_H
#define HY_CLI_DEVICE_PROBES_H

#include "device/dialect.h"

/* X(name, on the device, exactly, the most ulps that OpenCL allows), of x from 0.01 to 4. */
#define HY_FOR_EACH_PROBED_FUNCTION(X)                                                             \
    X("division", 3.0f / x, 3 / x, 2.5)                                                            \
    X("sqrt", hy_sqrt(x), sqrt(x), 3)                                                              \
    X("rsqrt", hy_rsqrt(x), 1 / sqrt(x), 2)                                                        \
    X("fast rsqrt", hy_fast_rsqrt(x), 1 / sqrt(x), 2.5)                                            \
    X("fast reciprocal", hy_fast_recip(x), 1 / x, 2.5)                                             \
    X("exp", hy_exp(-x), exp(-x), 3)                                                               \
    X("log", hy_log(x), log(x), 3)                                                                 \
    X("sin", hy_sin(x), sin(x), 4)                                                                 \
    X("atan2", hy_atan2(x, 1.0f), atan2(x, 1), 6)                                                  \
    X("erfc", hy_erfc(x), erfc(x), 16)

/* How many work-items saw something wrong, and how many took part. */
typedef struct {
    int32_t lanes, shuffles, ballots, sums, local_memory;
    int32_t items;
} hy_probe_faults;

#endif

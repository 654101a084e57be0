/* The driver's functions for which idle_cuda.c has nothing better than to succeed. */
#include "device/cuda/api.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define SUCCEED(name, suffix, ...)                                                                 \
    __attribute__((weak)) int cu##name##suffix(__VA_ARGS__)                                        \
    {                                                                                              \
        return 0;                                                                                  \
    }

HY_CUDA_FUNCTIONS(SUCCEED) // NOLINT(misc-unused-parameters, readability-non-const-parameter)
SUCCEED(TensorMapEncodeTiled, , void)

/* What the build writes for each portable kernel (cmake/embed-kernel.cmake) is made of these. */
#ifndef HY_DEVICE_HOST_ENTRY_H
#define HY_DEVICE_HOST_ENTRY_H

#include "device/dialect.h"
#include "device/source.h"

#define HY_HOST_FIELD(kernel, field) (((struct kernel##_arguments *)0)->field)

#define HY_HOST_PARAMETER(kernel, field)                                                           \
    {                                                                                              \
        offsetof(struct kernel##_arguments, field), sizeof HY_HOST_FIELD(kernel, field),           \
            __builtin_classify_type(HY_HOST_FIELD(kernel, field)) ==                               \
                __builtin_classify_type((void *)0)                                                 \
    }

#define HY_HOST_ENTRY(entry, kernel, ...)                                                          \
    static void entry(const void *arguments)                                                       \
    {                                                                                              \
        const struct kernel##_arguments *packed = arguments;                                       \
        _Static_assert(sizeof *packed <= HY_MAX_ARGUMENT_BYTES, "the arguments are too large");    \
        kernel(__VA_ARGS__);                                                                       \
    }

/* The kernel is inlined into its entry points, and so compiled for each instruction set: x86-64's
 * baseline has no instruction for rounding or for fused multiply-add. */
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__)
#define HY_HOST_ENTRIES(kernel, ...)                                                               \
    HY_HOST_ENTRY(kernel##_baseline, kernel, __VA_ARGS__)                                          \
    __attribute__((target("avx2,fma"))) HY_HOST_ENTRY(kernel##_avx2, kernel, __VA_ARGS__)
#define HY_HOST_AVX2(kernel) kernel##_avx2
#else
#define HY_HOST_ENTRIES(kernel, ...) HY_HOST_ENTRY(kernel##_baseline, kernel, __VA_ARGS__)
#define HY_HOST_AVX2(kernel) kernel##_baseline
#endif

#define HY_HOST_KERNEL(kernel)                                                                     \
    {                                                                                              \
        .name = #kernel, .baseline = kernel##_baseline, .avx2 = HY_HOST_AVX2(kernel),              \
        .parameters = kernel##_parameters,                                                         \
        .parameter_count = sizeof kernel##_parameters / sizeof(hy_host_parameter)                  \
    }

#endif

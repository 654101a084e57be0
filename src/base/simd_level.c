#include "base/simd_level.h"

#include <stdbool.h>
#include <stdlib.h>
#include <strings.h>

const char *hy_simd_level_name(hy_simd_level level)
{
    static const char *const names[HY_SIMD_LEVELS] = {"plain", "neon", "avx2", "avx512"};

    return names[level];
}

static bool cpu_has(hy_simd_level level)
{
#if defined(__x86_64__)
    if (level == HY_SIMD_AVX512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    if (level == HY_SIMD_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#elif defined(__aarch64__)
    if (level == HY_SIMD_NEON)
        return true;
#endif
    return level == HY_SIMD_PLAIN;
}

hy_status hy_simd_select(hy_simd_level *level, hy_error *err)
{
    const char *wanted = getenv("HALYARD_SIMD");
    const bool any = !wanted || !*wanted;

    for (int i = HY_SIMD_LEVELS - 1; i >= 0; i--) {
        *level = (hy_simd_level)i;
        if (!any && strcasecmp(wanted, hy_simd_level_name(*level)) != 0)
            continue;
        if (cpu_has(*level))
            return HY_OK;
        if (!any)
            return hy_fail(err, HY_UNSUPPORTED, "HALYARD_SIMD is %s, which this CPU lacks", wanted);
    }
    return hy_fail(err, HY_INVALID, "HALYARD_SIMD is '%s'; it takes avx512, avx2, neon or plain",
                   wanted);
}

/* Which vector instructions host code uses. See simd.h. */
#ifndef HY_BASE_SIMD_LEVEL_H
#define HY_BASE_SIMD_LEVEL_H

#include "base/error.h"

typedef enum {
    HY_SIMD_PLAIN,
    HY_SIMD_NEON,
    HY_SIMD_AVX2,
    HY_SIMD_AVX512,
    HY_SIMD_LEVELS
} hy_simd_level;

enum { HY_SIMD_WIDEST = 16 }; /* Lanes. */

/* The best level that the CPU has, or the one that the environment variable HALYARD_SIMD names. */
hy_status hy_simd_select(hy_simd_level *level, hy_error *err);
const char *hy_simd_level_name(hy_simd_level level);

/* For a function or object defined as HY_SIMD_NAME(name): HY_SIMD_DECLARE(its type, name) declares
 * every level's, and HY_SIMD_PICK(level, name) is the address of one. */
#if defined(__x86_64__)
#define HY_SIMD_DECLARE(type, name) extern type name##_plain, name##_avx2, name##_avx512
#define HY_SIMD_PICK(level, name)                                                                  \
    ((level) == HY_SIMD_AVX512 ? &name##_avx512                                                    \
     : (level) == HY_SIMD_AVX2 ? &name##_avx2                                                      \
                               : &name##_plain)
#elif defined(__aarch64__)
#define HY_SIMD_DECLARE(type, name) extern type name##_plain, name##_neon
#define HY_SIMD_PICK(level, name) ((level) == HY_SIMD_NEON ? &name##_neon : &name##_plain)
#else
#define HY_SIMD_DECLARE(type, name) extern type name##_plain
#define HY_SIMD_PICK(level, name) ((void)(level), &name##_plain)
#endif

#endif

/* The dialect (device/dialect.h) in the host's C, where a group is one work-item. */
#ifndef HY_PRELUDE_HOST_H
#define HY_PRELUDE_HOST_H

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The group that this thread is running. */
typedef struct {
    int id[3], count[3];
    void *dynamic_shared;
    bool alone; /* No other thread runs this launch, so atomics need no lock. */
} hy_host_group;

#define HY_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
extern HY_THREAD_LOCAL hy_host_group hy_this_group;
extern HY_THREAD_LOCAL bool hy_host_debug;

#define HY_ON_HOST 1
#define HY_ON_CUDA 0
#define HY_ON_OPENCL 0
#define HY_ON_GPU 0
#define HY_NVIDIA_ARCH 0
#define HY_HAS_DOUBLE 1
#define HY_DEBUG hy_host_debug
#define HY_FIXED(name, expression) (expression)

#define HY_INLINE static inline __attribute__((always_inline, unused))
#ifndef HY_KERNEL /* The build defines it to find the kernels in a file. */
#define HY_KERNEL HY_INLINE
#endif
#define HY_GROUP_SIZE(x, y, z)
#define HY_OCCUPANCY(x, min_groups)
#define HY_GLOBAL
#define HY_LOCAL
#define HY_RESTRICT restrict
#define HY_UNROLL
#define HY_NO_UNROLL
#define HY_CONSTANT static __attribute__((unused)) const
#define HY_SHARED
#define HY_DYNAMIC_SHARED_PARAM
#define HY_DYNAMIC_SHARED(type, name) type *name = (type *)hy_this_group.dynamic_shared

typedef struct {
    _Alignas(8) float x;
    float y;
} hy_float2;

typedef struct {
    _Alignas(16) float x;
    float y, z, w;
} hy_float4;

typedef struct {
    _Alignas(16) double x;
    double y;
} hy_double2;

typedef struct {
    _Alignas(8) int32_t x;
    int32_t y;
} hy_int2;

typedef struct {
    _Alignas(16) int32_t x;
    int32_t y, z, w;
} hy_int4;

#define hy_local_id() 0
#define hy_local_id_y() 0
#define hy_local_size() 1
#define hy_group_id() (+hy_this_group.id[0])
#define hy_group_id_y() (+hy_this_group.id[1])
#define hy_group_id_z() (+hy_this_group.id[2])
#define hy_group_count() (+hy_this_group.count[0])
#define hy_group_count_y() (+hy_this_group.count[1])
#define hy_group_count_z() (+hy_this_group.count[2])

/* Where a group's share of n items starts. */
HY_INLINE int hy_share_start(int group, int n)
{
    return (int)((int64_t)n * group / hy_group_count());
}

#define HY_FOR_EACH(i, n)                                                                          \
    for (int i##_count = (n), i = hy_share_start(hy_group_id(), i##_count),                        \
             i##_end = hy_share_start(hy_group_id() + 1, i##_count);                               \
         i < i##_end; i++)

#define hy_barrier() ((void)0)
#define hy_will_read(p) __builtin_prefetch(p)
#define hy_will_write(p) __builtin_prefetch(p, 1)
#define hy_await_later()
#define hy_await_previous()
#define hy_admit_next()
#define hy_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define hy_fence_with_host() hy_fence()

/* Sums wrap around, as on the other targets. */
#define HY_DEFINE_ATOMIC_ADD(name, type)                                                           \
    HY_INLINE type name(volatile type *p, type value)                                              \
    {                                                                                              \
        if (!hy_this_group.alone)                                                                  \
            return __atomic_fetch_add(p, value, __ATOMIC_RELAXED);                                 \
        const type old = *p;                                                                       \
        *p = (type)((uint64_t)old + (uint64_t)value);                                              \
        return old;                                                                                \
    }

HY_DEFINE_ATOMIC_ADD(hy_atomic_add_int, int32_t)
HY_DEFINE_ATOMIC_ADD(hy_atomic_add_uint, uint32_t)
HY_DEFINE_ATOMIC_ADD(hy_atomic_add_long, int64_t)

HY_INLINE int32_t hy_atomic_max_int(volatile int32_t *p, int32_t value)
{
    int32_t old = __atomic_load_n(p, __ATOMIC_RELAXED);

    while (old < value &&
           !__atomic_compare_exchange_n(p, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        ;
    return old;
}

HY_INLINE int32_t hy_atomic_min_int(volatile int32_t *p, int32_t value)
{
    int32_t old = __atomic_load_n(p, __ATOMIC_RELAXED);

    while (old > value &&
           !__atomic_compare_exchange_n(p, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        ;
    return old;
}

HY_INLINE int32_t hy_atomic_or_int(volatile int32_t *p, int32_t value)
{
    return __atomic_fetch_or(p, value, __ATOMIC_RELAXED);
}

HY_INLINE int32_t hy_local_atomic_add_int(int32_t *p, int32_t value)
{
    const int32_t old = *p;

    *p = (int32_t)((uint32_t)old + (uint32_t)value);
    return old;
}

HY_INLINE int32_t hy_local_atomic_or_int(int32_t *p, int32_t value)
{
    const int32_t old = *p;

    *p = old | value;
    return old;
}

#define hy_sqrt sqrtf
#define hy_rsqrt(x) (1.0f / sqrtf(x))
#define hy_exp expf
#define hy_log logf
#define hy_sin sinf
#define hy_cos cosf
#define hy_acos acosf
#define hy_atan2 atan2f
#define hy_pow powf
#define hy_erf erff
#define hy_erfc erfcf
#define hy_abs fabsf
#define hy_floor floorf
#define hy_rint rintf
#define hy_fma fmaf
#define hy_fast_rsqrt hy_rsqrt
#define hy_fast_recip(x) (1.0f / (float)(x))
#define hy_opaque(index) ((uint32_t)(index))
#define hy_popcount __builtin_popcount
#define hy_mul_hi(x, y) ((uint32_t)((uint64_t)(uint32_t)(x) * (uint32_t)(y) >> 32))
#define hy_round_to_int(x) ((int32_t)lrintf(x))
#define hy_round_to_long(x) ((int64_t) _Generic(x, float : llrintf, default : llrint)(x))

HY_INLINE float hy_min(float a, float b)
{
    return a < b ? a : b;
}

HY_INLINE float hy_max(float a, float b)
{
    return a > b ? a : b;
}

HY_INLINE int hy_ctz(uint32_t x)
{
    return x ? __builtin_ctz(x) : 32;
}

typedef union {
    float value;
    int32_t bits;
} hy_float_view;

#define hy_float_bits(x) ((hy_float_view){.value = (x)}.bits)
#define hy_bits_float(x) ((hy_float_view){.bits = (x)}.value)

#define HY_LANES 1
#define HY_NATIVE_SUBGROUPS 1
typedef int hy_subgroup;
#define HY_SUBGROUP(sg) __attribute__((unused)) const hy_subgroup sg = 0
#define hy_lane() 0
#define hy_shuffle(sg, value, lane) ((void)(sg), (void)(lane), (float)(value))
#define hy_shuffle_int(sg, value, lane) ((void)(sg), (void)(lane), (int32_t)(value))
#define hy_shuffle_double(sg, value, lane) ((void)(sg), (void)(lane), (double)(value))
#define hy_shuffle_xor hy_shuffle
#define hy_shuffle_xor_int hy_shuffle_int
#define hy_shuffle_xor_double hy_shuffle_double
#define hy_ballot(sg, predicate) ((void)(sg), (uint32_t)(bool)(predicate))
#define hy_any(sg, predicate) ((void)(sg), (bool)(predicate))
#define hy_subgroup_sum(sg, value) hy_shuffle(sg, value, 0)
#define hy_subgroup_sum_int(sg, value) hy_shuffle_int(sg, value, 0)
#define hy_subgroup_sum_double(sg, value) hy_shuffle_double(sg, value, 0)
#define hy_subgroup_barrier(sg) ((void)(sg))

#include "device/prelude/common.h"

#endif

/* The dialect (device/dialect.h) on OpenCL C 1.2. */

#define HY_ON_CUDA 0
#define HY_ON_OPENCL 1

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define HY_HAS_DOUBLE 1
typedef double2 hy_double2;
#else
#define HY_HAS_DOUBLE 0
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

/* The back end tries this define first, and builds without it unless the subgroups are 32 wide. */
#ifdef HY_KHRONOS_SUBGROUPS
#undef HY_NATIVE_SUBGROUPS
#define HY_NATIVE_SUBGROUPS 1
#endif

#if defined(HY_KHRONOS_SUBGROUPS) && defined(cl_intel_required_subgroup_size)
#define HY_KERNEL __kernel __attribute__((intel_reqd_sub_group_size(32)))
#else
#define HY_KERNEL __kernel
#endif
#if HY_RELAX_GROUP_SIZE
#define HY_GROUP_SIZE(x, y, z)
#else
#define HY_GROUP_SIZE(x, y, z) __attribute__((reqd_work_group_size(x, y, z)))
#endif
#define HY_OCCUPANCY(x, min_groups) HY_GROUP_SIZE(x, 1, 1)
#define HY_INLINE static inline __attribute__((always_inline))
#define HY_GLOBAL __global
#define HY_LOCAL __local
#define HY_RESTRICT restrict
#define HY_CONSTANT __constant
#define HY_SHARED __local
#define HY_DYNAMIC_SHARED_PARAM , __local float4 *hy_dynamic_shared
#define HY_DYNAMIC_SHARED(type, name) __local type *name = (__local type *)hy_dynamic_shared

#if HY_NVIDIA_ARCH
#define asm __asm__
#endif

typedef char int8_t;
typedef uchar uint8_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;
typedef float2 hy_float2;
typedef float4 hy_float4;
typedef int2 hy_int2;
typedef int4 hy_int4;

#include "gpu.h"

#define hy_local_id() ((int)get_local_id(0))
#define hy_local_id_y() ((int)get_local_id(1))
#define hy_local_size() ((int)get_local_size(0))
#define hy_group_id() ((int)get_group_id(0))
#define hy_group_id_y() ((int)get_group_id(1))
#define hy_group_id_z() ((int)get_group_id(2))
#define hy_group_count() ((int)get_num_groups(0))
#define hy_group_count_y() ((int)get_num_groups(1))
#define hy_group_count_z() ((int)get_num_groups(2))

#define hy_await_later()
#define hy_await_previous()
#define hy_admit_next()
#define hy_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define hy_atomic_add_int(p, value) atomic_add(p, (int32_t)(value))
#define hy_atomic_add_uint(p, value) atomic_add(p, (uint32_t)(value))
#define hy_atomic_add_long(p, value) atom_add(p, (int64_t)(value))
#define hy_atomic_max_int(p, value) atomic_max(p, (int32_t)(value))
#define hy_atomic_min_int(p, value) atomic_min(p, (int32_t)(value))
#define hy_atomic_or_int(p, value) atomic_or(p, (int32_t)(value))
#define hy_local_atomic_or_int(p, value) atomic_or(p, (int32_t)(value))
#define hy_local_atomic_add_int(p, value) atomic_add(p, (int32_t)(value))

/* The casts choose among OpenCL's overloads. */
#define hy_sqrt(x) sqrt((float)(x))
#define hy_rsqrt(x) rsqrt((float)(x))
#define hy_exp(x) exp((float)(x))
#define hy_log(x) log((float)(x))
#define hy_sin(x) sin((float)(x))
#define hy_cos(x) cos((float)(x))
#define hy_acos(x) acos((float)(x))
#define hy_atan2(y, x) atan2((float)(y), (float)(x))
#define hy_pow(x, y) pow((float)(x), (float)(y))
#define hy_erf(x) erf((float)(x))
#define hy_erfc(x) erfc((float)(x))
#define hy_abs(x) fabs((float)(x))
#define hy_min(x, y) fmin((float)(x), (float)(y))
#define hy_max(x, y) fmax((float)(x), (float)(y))
#define hy_floor(x) floor((float)(x))
#define hy_rint(x) rint((float)(x))
#define hy_fma(x, y, z) fma((float)(x), (float)(y), (float)(z))
#define hy_popcount(x) ((int)popcount((uint32_t)(x)))
#define hy_mul_hi(x, y) mul_hi((uint32_t)(x), (uint32_t)(y))
#define hy_float_bits(x) as_int((float)(x))
#define hy_bits_float(x) as_float((int32_t)(x))

HY_INLINE int hy_ctz(uint32_t x)
{
    return hy_popcount(~x & (x - 1));
}

#if HY_NVIDIA_ARCH
/* NVIDIA's conversions saturate unasked, and its mem_fence reaches the group only. */
#define hy_round_to_int(x) convert_int_rte(x)
#define hy_round_to_long(x) convert_long_rte(x)
#define hy_fence() asm volatile("membar.gl;" ::: "memory")
#else
#define hy_round_to_int(x) convert_int_sat(rint(x))
#define hy_round_to_long(x) convert_long_sat(rint(x))
#define hy_fence() mem_fence(CLK_GLOBAL_MEM_FENCE)
/* Not native_rsqrt and native_recip, whose accuracy is the vendor's choice: 12 bits on some. */
#define hy_fast_rsqrt(x) hy_rsqrt(x)
#define hy_fast_recip(x) (1.0f / (float)(x))
#endif
#define hy_fence_with_host() hy_fence()

#include "common.h"
#include "opencl_subgroup.h"
#include "subgroup.h"

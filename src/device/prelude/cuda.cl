/* The dialect (device/dialect.h) on CUDA. */

#define HY_ON_CUDA 1
#define HY_ON_OPENCL 0
#define HY_HAS_DOUBLE 1

#define HY_KERNEL extern "C" __global__
#define HY_GROUP_SIZE(x, y, z) __launch_bounds__((x) * (y) * (z))
#define HY_OCCUPANCY(x, min_groups) __launch_bounds__(x, min_groups)
#define HY_INLINE static __device__ __forceinline__
#define HY_GLOBAL
#define HY_LOCAL
#define HY_CONSTANT static __device__ const
#define HY_SHARED __shared__
#define HY_DYNAMIC_SHARED_PARAM
#define HY_DYNAMIC_SHARED(type, name) type *name = (type *)hy_dynamic_shared
extern __shared__ __align__(128) unsigned char hy_dynamic_shared[];

/* What OpenCL C has built in, and NVRTC has no headers for. */
#define __asm__ asm
#define _Static_assert static_assert
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define FLT_MAX 3.40282347e+38f
#define FLT_MIN 1.17549435e-38f
#define FLT_EPSILON 1.19209290e-7f
#define DBL_MAX 1.7976931348623157e+308
#define DBL_MIN 2.2250738585072014e-308
#define DBL_EPSILON 2.2204460492503131e-16
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#define M_PI 3.14159265358979323846

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;
typedef float2 hy_float2;
typedef float4 hy_float4;
typedef double2 hy_double2;
typedef int2 hy_int2;
typedef int4 hy_int4;

#include "gpu.h"

#define hy_local_id() ((int)threadIdx.x)
#define hy_local_id_y() ((int)threadIdx.y)
#define hy_local_size() ((int)blockDim.x)
#define hy_group_id() ((int)blockIdx.x)
#define hy_group_id_y() ((int)blockIdx.y)
#define hy_group_id_z() ((int)blockIdx.z)
#define hy_group_count() ((int)gridDim.x)
#define hy_group_count_y() ((int)gridDim.y)
#define hy_group_count_z() ((int)gridDim.z)

#define hy_barrier() __syncthreads()
#define hy_fence() __threadfence()
#define hy_fence_with_host() __threadfence_system()

#define hy_await_later()

/* The compiler could move a load through a restricted pointer ahead of the wait. */
#if HY_NVIDIA_ARCH >= 90 && HY_USES_EARLY_STARTS
#define HY_RESTRICT
#define hy_await_previous() asm volatile("griddepcontrol.wait;" ::: "memory")
#define hy_admit_next() asm volatile("griddepcontrol.launch_dependents;" ::: "memory")
#else
#define HY_RESTRICT __restrict__
#define hy_await_previous()
#define hy_admit_next()
#endif

#define hy_atomic_add_int(p, value) atomicAdd(p, (int32_t)(value))
#define hy_atomic_add_uint(p, value) atomicAdd(p, (uint32_t)(value))
#define hy_atomic_max_int(p, value) atomicMax(p, (int32_t)(value))
#define hy_atomic_min_int(p, value) atomicMin(p, (int32_t)(value))
#define hy_atomic_or_int(p, value) atomicOr(p, (int32_t)(value))
#define hy_local_atomic_or_int(p, value) atomicOr(p, (int32_t)(value))
#define hy_local_atomic_add_int(p, value) atomicAdd(p, (int32_t)(value))

HY_INLINE int64_t hy_atomic_add_long(int64_t *p, int64_t value)
{
    return (int64_t)atomicAdd((unsigned long long *)p, (unsigned long long)value);
}

#define hy_sqrt sqrtf
#define hy_rsqrt rsqrtf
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
#define hy_min fminf
#define hy_max fmaxf
#define hy_floor floorf
#define hy_rint rintf
#define hy_fma fmaf
#define hy_popcount __popc
#define hy_ctz(x) __clz(__brev(x))
#define hy_mul_hi __umulhi
#define hy_round_to_int __float2int_rn
#define hy_float_bits __float_as_int
#define hy_bits_float __int_as_float

HY_INLINE int64_t hy_round_to_long(float x)
{
    return __float2ll_rn(x);
}

HY_INLINE int64_t hy_round_to_long(double x)
{
    return __double2ll_rn(x);
}

typedef int hy_subgroup;
#define HY_SUBGROUP(sg) const hy_subgroup sg = 0
#define hy_shuffle_int(sg, value, lane) __shfl_sync(~0U, (int32_t)(value), lane)
#define hy_shuffle_xor_int(sg, value, mask) __shfl_xor_sync(~0U, (int32_t)(value), mask)
#define hy_ballot(sg, predicate) __ballot_sync(~0U, (bool)(predicate))
#define hy_subgroup_barrier(sg) __syncwarp()

#include "common.h"
#include "subgroup.h"

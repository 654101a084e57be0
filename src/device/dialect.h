/* The kernel dialect: the subset of C that CUDA, OpenCL C 1.2 and the host's compiler share, plus
 * the names below. Kernel files get them without an include. Host code that shares a header with
 * kernels includes this file.
 *
 * Qualifiers   HY_KERNEL void name(...); HY_GROUP_SIZE(x, y, z) or HY_OCCUPANCY(x, min_groups)
 *              between HY_KERNEL and void; HY_INLINE for functions; HY_GLOBAL and HY_LOCAL on
 *              pointers; HY_RESTRICT; HY_UNROLL and HY_NO_UNROLL before a loop; HY_ALIGNED(n);
 *              HY_CONSTANT for a table at file scope.
 * Local memory HY_SHARED float tile[64]; at kernel scope. Or, sized at the launch:
 *              name(int n HY_DYNAMIC_SHARED_PARAM) { HY_DYNAMIC_SHARED(float, tile); ... }
 * Target       HY_ON_HOST, HY_ON_CUDA, HY_ON_OPENCL, HY_ON_GPU (0 for PoCL too) and HY_DEBUG are 0
 *              or 1. HY_NVIDIA_ARCH is 90 and the like where inline PTX works, else 0.
 * Options      HY_FIXED(NAME, expression) is the define NAME given to hy_kernel_get, and on the
 *              host, which compiles ahead of time, the expression.
 * Types        int32_t, uint32_t, int64_t, uint64_t, uint16_t, uint8_t, bool (never in memory that
 *              the host sees), hy_float2, hy_float4, hy_double2, hy_int2, hy_int4 with fields x y z
 *              w and makers hy_make_float4(...) and so on. No operators on them.
 * Position     hy_local_id(), hy_local_size(), hy_group_id(), hy_group_count(), hy_global_id(),
 *              hy_global_size(), all int, in x; hy_local_id_y(), hy_group_id_y(), hy_group_id_z(),
 *              hy_group_count_y(), hy_group_count_z().
 *              HY_FOR_EACH(i, n) { ... } visits 0 <= i < n once over the whole grid: strided on a
 *              GPU, in one contiguous run for each thread on the host.
 * Barrier      hy_barrier() orders the group's local and global memory. hy_fence() orders this
 *              work-item's global writes for the whole device. The host runs groups of one
 *              work-item, so a kernel that is right for any group size is right there.
 *              hy_fence_with_host() orders accesses to pinned memory too, but not under OpenCL.
 * Cache        hy_will_write(p) before a scattered store saves time on the host; base/prefetch.h.
 *              hy_will_read(p) fetches global memory ahead of a load. Any address is harmless.
 * Early start  A kernel whose first statement is hy_await_previous(); may be launched before the
 *              kernels that it follows have ended, and waits for them there. With hy_admit_next();
 *              after that, the next such kernel may take its place on the device at once, rather
 *              than as this one ends. One that starts with hy_await_later(); does some work before
 *              it calls hy_await_previous(), on data that the kernels just before it do not touch.
 *              All three save only time, and do nothing before CUDA on Hopper.
 * Atomics      hy_atomic_add_int, _uint, _long, hy_atomic_max_int, hy_atomic_min_int,
 *              hy_atomic_or_int on HY_GLOBAL memory; hy_local_atomic_add_int and _or_int on
 *              HY_LOCAL memory. All return the old value.
 * Maths        On floats, to a few ulp: hy_sqrt, hy_rsqrt, hy_exp, hy_log, hy_sin, hy_cos, hy_acos,
 *              hy_atan2, hy_pow, hy_erf, hy_erfc, hy_abs, hy_min, hy_max, hy_floor, hy_rint and
 *              hy_fma. To 2.5 ulp, and as single instructions that flush denormals where those are
 *              known to be so accurate: hy_fast_rsqrt, hy_fast_recip.
 *              On doubles, the standard names: sqrt, exp, log, fabs and so on.
 *              hy_imin, hy_imax, hy_popcount, hy_ctz, hy_mul_hi (uint32_t), hy_is_finite,
 *              hy_round_to_int, hy_round_to_long (to nearest; any value when out of range, and
 *              never undefined behaviour), hy_float_bits, hy_bits_float (int32_t).
 *              hy_opaque(index) is that uint32_t. It keeps NVIDIA's compiler from working the steps
 *              that gave it into each address that uses it, in 64 bits.
 * Subgroups    HY_LANES consecutive work-items: 32, and 1 on the host. HY_SUBGROUP(sg); at kernel
 *              scope declares an hy_subgroup, which functions take by value. hy_lane();
 *              hy_shuffle(sg, value, lane) and hy_shuffle_xor(sg, value, mask) on floats, with _int
 *              and _double forms; hy_ballot(sg, predicate); hy_any(sg, predicate);
 *              hy_subgroup_sum(sg, value) with _int and _double forms, in a fixed order, to every
 *              lane; hy_subgroup_barrier(sg) orders the lanes' local and global memory. All lanes
 *              must take part. Where HY_NATIVE_SUBGROUPS is 0 these use barriers, so the whole
 *              group must take part: a kernel whose subgroups go their own ways is launched with
 *              groups of HY_LANES unless hy_device_info.native_subgroups is set.
 *
 * An `if` block that holds a barrier or a subgroup operation must end with a barrier. Otherwise
 * PoCL may send every work-item down the branches that the first one takes at the end of the block.
 * CUDA is C++: there are no compound literals, no designated initialisers, and no implicit
 * conversions from void * or to an enumeration.
 * HY_GROUP_SIZE and HY_OCCUPANCY state the exact size of a launch's groups. On the host HY_DEBUG is
 * a variable, so test it with `if`, not `#if`. hy_min and hy_max may return either argument when
 * one is not a number. hy_is_finite and hy_round_to_long take doubles too. GPUs flush denormal
 * floats to zero unless the kernel's defines include HY_KEEP_DENORMALS=1.
 */
#ifndef HY_DIALECT_H
#define HY_DIALECT_H

#include "device/prelude/host.h"

#endif

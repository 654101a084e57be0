/* The part of the dialect that CUDA and OpenCL share. */

#define HY_ON_HOST 0
#define HY_LANES 32
#define HY_FIXED(name, expression) (name)
#define HY_UNROLL _Pragma("unroll")
#define HY_NO_UNROLL _Pragma("unroll 1")
#define hy_will_write(p) ((void)0)
#define HY_FOR_EACH(i, n)                                                                          \
    for (int i = hy_global_id(), i##_end = (n); i < i##_end; i += hy_global_size())

#ifndef NULL
#define NULL 0
#endif
#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 4294967295U
#define INT64_MAX 9223372036854775807L
#define INT64_MIN (-INT64_MAX - 1)

#if HY_NVIDIA_ARCH
HY_INLINE float hy_fast_rsqrt(float x)
{
    float y;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
    return y;
}

HY_INLINE float hy_fast_recip(float x)
{
    float y;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
    return y;
}

HY_INLINE int hy_lane(void)
{
    int lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

HY_INLINE uint32_t hy_opaque(uint32_t index)
{
    asm volatile("" : "+r"(index));
    return index;
}

#define hy_will_read(p) asm volatile("prefetch.global.L2 [%0];" ::"l"(p))
#else
#define hy_will_read(p) ((void)0)
#define hy_opaque(index) ((uint32_t)(index))
#endif

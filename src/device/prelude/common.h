/* The part of the dialect that is the same text on every target. Each prelude ends with it. */
#ifndef HY_PRELUDE_COMMON_H
#define HY_PRELUDE_COMMON_H

#define HY_ALIGNED(n) __attribute__((aligned(n)))

HY_INLINE hy_float2 hy_make_float2(float x, float y)
{
    hy_float2 v = {x, y};
    return v;
}

HY_INLINE hy_float4 hy_make_float4(float x, float y, float z, float w)
{
    hy_float4 v = {x, y, z, w};
    return v;
}

HY_INLINE hy_int2 hy_make_int2(int32_t x, int32_t y)
{
    hy_int2 v = {x, y};
    return v;
}

HY_INLINE hy_int4 hy_make_int4(int32_t x, int32_t y, int32_t z, int32_t w)
{
    hy_int4 v = {x, y, z, w};
    return v;
}

#if HY_HAS_DOUBLE
HY_INLINE hy_double2 hy_make_double2(double x, double y)
{
    hy_double2 v = {x, y};
    return v;
}
#endif

HY_INLINE int hy_imin(int a, int b)
{
    return a < b ? a : b;
}

HY_INLINE int hy_imax(int a, int b)
{
    return a > b ? a : b;
}

HY_INLINE int hy_global_id(void)
{
    return hy_group_id() * hy_local_size() + hy_local_id();
}

HY_INLINE int hy_global_size(void)
{
    return hy_group_count() * hy_local_size();
}

#define hy_is_finite(x) (isfinite(x) != 0)

#endif

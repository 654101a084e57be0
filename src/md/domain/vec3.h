/* Three-vectors, for kernels and host code alike. */
#ifndef HY_MD_VEC3_H
#define HY_MD_VEC3_H

#include "device/dialect.h"

typedef struct {
    float x, y, z;
} hy_vec3;

HY_INLINE hy_vec3 hy_v3(float x, float y, float z)
{
    hy_vec3 v = {x, y, z};
    return v;
}

HY_INLINE hy_vec3 hy_xyz(hy_float4 a)
{
    return hy_v3(a.x, a.y, a.z);
}

HY_INLINE hy_float4 hy_with_w(hy_vec3 a, float w)
{
    return hy_make_float4(a.x, a.y, a.z, w);
}

HY_INLINE hy_vec3 hy_add(hy_vec3 a, hy_vec3 b)
{
    return hy_v3(a.x + b.x, a.y + b.y, a.z + b.z);
}

HY_INLINE hy_vec3 hy_sub(hy_vec3 a, hy_vec3 b)
{
    return hy_v3(a.x - b.x, a.y - b.y, a.z - b.z);
}

HY_INLINE hy_vec3 hy_scale(float s, hy_vec3 a)
{
    return hy_v3(s * a.x, s * a.y, s * a.z);
}

/* a + s b */
HY_INLINE hy_vec3 hy_add_scaled(hy_vec3 a, float s, hy_vec3 b)
{
    return hy_v3(a.x + s * b.x, a.y + s * b.y, a.z + s * b.z);
}

HY_INLINE float hy_dot(hy_vec3 a, hy_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

HY_INLINE hy_vec3 hy_cross(hy_vec3 a, hy_vec3 b)
{
    return hy_v3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

HY_INLINE float hy_norm2(hy_vec3 a)
{
    return hy_dot(a, a);
}

/* For forces, whose squares may be too large for a float. */
HY_INLINE double hy_norm2_double(hy_vec3 a)
{
    return (double)a.x * a.x + (double)a.y * a.y + (double)a.z * a.z;
}

HY_INLINE hy_vec3 hy_unit(hy_vec3 a)
{
    return hy_scale(hy_rsqrt(hy_norm2(a)), a);
}

#endif

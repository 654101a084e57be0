/* Angles and dihedrals with their derivatives. Free of branches and of library calls other than
 * square roots, so that a host compiler can run them on vector units. */
#ifndef HY_MD_BONDED_GEOMETRY_H
#define HY_MD_BONDED_GEOMETRY_H

#include "base/units.h"
#include "md/domain/box.h"

/* Added to squares before a division, so that degenerate geometry gives no force and no NaN. */
#define HY_TINY 1e-30f

/* atan2(y, x) to 3e-7, by Abramowitz and Stegun's 4.4.49 on the first octant. */
HY_INLINE float hy_polar_angle(float y, float x)
{
    const float ax = hy_abs(x);
    const float ay = hy_abs(y);
    const bool steep = ay > ax;
    const float t = (steep ? ax : ay) * hy_fast_recip((steep ? ay : ax) + HY_TINY);
    const float s = t * t;
    float p = 0.0028662257f;

    p = p * s - 0.0161657367f;
    p = p * s + 0.0429096138f;
    p = p * s - 0.0752896400f;
    p = p * s + 0.1065626393f;
    p = p * s - 0.1420889944f;
    p = p * s + 0.1999355085f;
    p = p * s - 0.3333314528f;
    float angle = t + t * s * p;
    angle = steep ? (float)(HY_PI / 2) - angle : angle;
    angle = x < 0 ? (float)HY_PI - angle : angle;
    return y < 0 ? -angle : angle;
}

/* The equivalent angle in [-pi, pi]. */
HY_INLINE float hy_principal_angle(float angle)
{
    return angle - (float)(2 * HY_PI) * hy_rint(angle * (float)(0.5 / HY_PI));
}

/* The angle between u and v. */
typedef struct {
    float cosine, sine;
    hy_vec3 d_u, d_v; /* Derivatives of the angle; zero where it is 0 or pi. */
} hy_angle;

HY_INLINE hy_angle hy_measure_angle(hy_vec3 u, hy_vec3 v)
{
    const hy_vec3 normal = hy_cross(u, v);
    const float normal2 = hy_norm2(normal);
    const float inv_u = hy_fast_rsqrt(hy_norm2(u) + HY_TINY);
    const float inv_v = hy_fast_rsqrt(hy_norm2(v) + HY_TINY);
    const float inv_normal = hy_fast_rsqrt(normal2 + HY_TINY);
    const hy_vec3 axis = hy_scale(inv_normal, normal);
    hy_angle angle;

    angle.cosine = hy_dot(u, v) * inv_u * inv_v;
    angle.sine = normal2 * inv_normal * inv_u * inv_v;
    angle.d_u = hy_scale(inv_u * inv_u, hy_cross(u, axis));
    angle.d_v = hy_scale(inv_v * inv_v, hy_cross(axis, v));
    return angle;
}

/* The dihedral of three consecutive bonds; zero is cis (IUPAC). */
typedef struct {
    float cosine, sine;
    hy_vec3 d0, d1, d2; /* Derivatives of the angle; zero where two of the bonds are in line. */
} hy_dihedral;

HY_INLINE hy_dihedral hy_measure_dihedral(hy_vec3 b0, hy_vec3 b1, hy_vec3 b2)
{
    const hy_vec3 m = hy_cross(b0, b1);
    const hy_vec3 n = hy_cross(b1, b2);
    const float m2 = hy_norm2(m);
    const float n2 = hy_norm2(n);
    const float axis2 = hy_norm2(b1);
    const float inv_m = hy_fast_rsqrt(m2 + HY_TINY);
    const float inv_n = hy_fast_rsqrt(n2 + HY_TINY);
    const float inv_axis = hy_fast_rsqrt(axis2 + HY_TINY);
    const float axis = axis2 * inv_axis;
    /* An end atom within 3.5e-4 nm of the axis defines no plane. */
    const float lever = (m2 < n2 ? m2 : n2) > 1.2e-7f * axis2 ? axis : 0;
    hy_dihedral phi;

    phi.cosine = hy_dot(m, n) * inv_m * inv_n;
    phi.sine = axis * hy_dot(b0, n) * inv_m * inv_n;
    phi.d0 = hy_scale(lever * inv_m * inv_m, m);
    phi.d2 = hy_scale(lever * inv_n * inv_n, n);
    phi.d1 = hy_add_scaled(hy_scale(-hy_dot(b0, b1) * inv_axis * inv_axis, phi.d0),
                           -hy_dot(b2, b1) * inv_axis * inv_axis, phi.d2);
    return phi;
}

#endif

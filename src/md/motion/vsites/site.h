/* The geometry of one virtual site.
 *
 * A site lies at x_i + offset(j, k, l), where j, k and l are the vectors from its first atom i to
 * the others. A force f on it acts on atom j as (d offset / d j)^T f, and so on; i takes the rest.
 */
#ifndef HY_MD_VSITES_SITE_H
#define HY_MD_VSITES_SITE_H

#include "md/domain/box.h"

typedef enum {
    HY_SITE_LINEAR,         /* a j + b k + c (j x k): types 1, 2, 3 and 3out */
    HY_SITE_FIXED_DISTANCE, /* c unit(j + a (k - j) + b (l - j)): 2fd, 3fd and 4fd */
    HY_SITE_FIXED_ANGLE,    /* a unit(j) + b unit(the part of k normal to j): 3fad */
    HY_SITE_NORMAL,         /* c unit((a k - j) x (b l - j)): 4fdn */
    HY_SITE_CENTRE          /* a weighted sum over any number of atoms: n */
} hy_site_kind;

typedef struct {
    HY_ALIGNED(16) int32_t i;
    int32_t j, k, l; /* Unused atoms repeat i. A centre's other atoms are members j to k - 1. */
    float a, b, c;
    int32_t atom;
    int32_t kind;
    int32_t alone; /* Whether no other site of its level is built from one of its atoms. */
} hy_site;

typedef struct {
    int32_t atom;
    float weight;
} hy_site_member;

typedef struct {
    hy_vec3 j, k, l;
} hy_arms;

/* On a CPU it pays to test first whether the atoms are on the same side of the box. */
HY_INLINE hy_vec3 hy_near_separation(hy_box box, hy_vec3 a, hy_vec3 b)
{
    if (HY_ON_HOST && hy_norm2(hy_sub(a, b)) < 0.96f * hy_surely_shortest2(box))
        return hy_sub(a, b);
    return hy_separation(box, a, b);
}

HY_INLINE hy_arms hy_site_arms(hy_site s, hy_box box, HY_GLOBAL const hy_float4 *x)
{
    const hy_vec3 origin = hy_xyz(x[s.i]);
    const hy_vec3 zero = hy_v3(0, 0, 0);
    hy_arms arms;

    arms.j = hy_near_separation(box, hy_xyz(x[s.j]), origin);
    arms.k = hy_near_separation(box, hy_xyz(x[s.k]), origin);
    arms.l = s.l == s.i ? zero : hy_near_separation(box, hy_xyz(x[s.l]), origin);
    return arms;
}

/* The part of v normal to the unit vector u. */
HY_INLINE hy_vec3 hy_normal_part(hy_vec3 v, hy_vec3 u)
{
    return hy_add_scaled(v, -hy_dot(v, u), u);
}

/* Takes a force on unit(v) back to v. */
HY_INLINE hy_vec3 hy_through_unit(hy_vec3 v, hy_vec3 f)
{
    const float inverse = hy_rsqrt(hy_norm2(v));

    return hy_scale(inverse, hy_normal_part(f, hy_scale(inverse, v)));
}

HY_INLINE hy_vec3 hy_site_pointer(hy_site s, hy_arms r)
{
    return hy_add_scaled(hy_add_scaled(r.j, s.a, hy_sub(r.k, r.j)), s.b, hy_sub(r.l, r.j));
}

HY_INLINE hy_vec3 hy_site_edge(float share, hy_vec3 arm, hy_vec3 j)
{
    return hy_sub(hy_scale(share, arm), j);
}

HY_INLINE hy_vec3 hy_site_offset(hy_site s, hy_arms r)
{
    if (s.kind == HY_SITE_FIXED_DISTANCE)
        return hy_scale(s.c, hy_unit(hy_site_pointer(s, r)));
    if (s.kind == HY_SITE_FIXED_ANGLE) {
        const hy_vec3 along = hy_unit(r.j);

        return hy_add_scaled(hy_scale(s.a, along), s.b, hy_unit(hy_normal_part(r.k, along)));
    }
    if (s.kind == HY_SITE_NORMAL)
        return hy_scale(
            s.c, hy_unit(hy_cross(hy_site_edge(s.a, r.k, r.j), hy_site_edge(s.b, r.l, r.j))));
    return hy_add_scaled(hy_add_scaled(hy_scale(s.a, r.j), s.b, r.k), s.c, hy_cross(r.j, r.k));
}

/* The forces on j, k and l. */
HY_INLINE hy_arms hy_site_forces(hy_site s, hy_arms r, hy_vec3 f)
{
    hy_arms on;

    on.l = hy_v3(0, 0, 0);
    if (s.kind == HY_SITE_FIXED_DISTANCE) {
        const hy_vec3 on_pointer = hy_through_unit(hy_site_pointer(s, r), hy_scale(s.c, f));

        on.j = hy_scale(1 - s.a - s.b, on_pointer);
        on.k = hy_scale(s.a, on_pointer);
        on.l = hy_scale(s.b, on_pointer);
    } else if (s.kind == HY_SITE_FIXED_ANGLE) {
        const hy_vec3 along = hy_unit(r.j);
        const hy_vec3 on_across = hy_through_unit(hy_normal_part(r.k, along), hy_scale(s.b, f));
        const hy_vec3 on_along =
            hy_add_scaled(hy_add_scaled(hy_scale(s.a, f), -hy_dot(r.k, along), on_across),
                          -hy_dot(on_across, along), r.k);

        on.j = hy_through_unit(r.j, on_along);
        on.k = hy_normal_part(on_across, along);
    } else if (s.kind == HY_SITE_NORMAL) {
        const hy_vec3 u = hy_site_edge(s.a, r.k, r.j);
        const hy_vec3 v = hy_site_edge(s.b, r.l, r.j);
        const hy_vec3 on_normal = hy_through_unit(hy_cross(u, v), hy_scale(s.c, f));
        const hy_vec3 on_u = hy_cross(v, on_normal);
        const hy_vec3 on_v = hy_cross(on_normal, u);

        on.j = hy_scale(-1, hy_add(on_u, on_v));
        on.k = hy_scale(s.a, on_u);
        on.l = hy_scale(s.b, on_v);
    } else {
        on.j = hy_add_scaled(hy_scale(s.a, f), s.c, hy_cross(r.k, f));
        on.k = hy_add_scaled(hy_scale(s.b, f), s.c, hy_cross(f, r.j));
    }
    return on;
}

#endif

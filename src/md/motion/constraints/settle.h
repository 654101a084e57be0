/* SETTLE: the exact constraints of a rigid three-site water (Miyamoto and Kollman, J. Comput. Chem.
 * 13, 952).
 *
 * Atom 0 is the oxygen. arm[k] is the vector from it to hydrogen k + 1 before the move. Only such
 * differences enter, so the result does not lose digits far from the origin.
 */
#ifndef HY_MD_SETTLE_H
#define HY_MD_SETTLE_H

#include "md/domain/vec3.h"

/* shape.x and shape.y are the distances, along the bisector, from the centre of mass to the oxygen
 * and to the hydrogens; shape.z is half the distance between the hydrogens; shape.w is a hydrogen's
 * share of the mass. Sets the corrections to the hydrogens' moves, which are not numbers if the
 * molecule turned too far. */
HY_INLINE void hy_settle(hy_float4 shape, const hy_vec3 *arm, const hy_vec3 *move, hy_vec3 *fix)
{
    /* The moved atoms, from their centre of mass. */
    const hy_vec3 to_b = hy_add(arm[0], hy_sub(move[1], move[0]));
    const hy_vec3 to_c = hy_add(arm[1], hy_sub(move[2], move[0]));
    const hy_vec3 a = hy_scale(-shape.w, hy_add(to_b, to_c));
    const hy_vec3 b = hy_add(a, to_b);
    const hy_vec3 c = hy_add(a, to_c);

    /* Constraint forces lie in the old plane: take its normal as z, with the oxygen at x = 0. */
    const hy_vec3 ez = hy_unit(hy_cross(arm[0], arm[1]));
    const hy_vec3 ex = hy_unit(hy_cross(a, ez));
    const hy_vec3 ey = hy_cross(ez, ex);
    const float xb0 = hy_dot(ex, arm[0]), yb0 = hy_dot(ey, arm[0]);
    const float xc0 = hy_dot(ex, arm[1]), yc0 = hy_dot(ey, arm[1]);
    const float xb1 = hy_dot(ex, b), yb1 = hy_dot(ey, b);
    const float xc1 = hy_dot(ex, c), yc1 = hy_dot(ey, c);

    /* Tilt the rigid molecule so that its atoms have the heights of the moved ones. */
    const float sin_phi = hy_dot(ez, a) * hy_fast_recip(shape.x);
    const float cos_phi = hy_sqrt(1.0f - sin_phi * sin_phi);
    const float sin_psi = hy_dot(ez, hy_sub(to_b, to_c)) * hy_fast_recip(2.0f * shape.z * cos_phi);
    const float xb2 = -shape.z * hy_sqrt(1.0f - sin_psi * sin_psi);
    const float yb2 = -shape.y * cos_phi - shape.z * sin_psi * sin_phi;
    const float yc2 = -shape.y * cos_phi + shape.z * sin_psi * sin_phi;

    /* Turn it about z so that the constraint forces have no torque. */
    const float alpha = xb2 * (xb0 - xc0) + yb0 * yb2 + yc0 * yc2;
    const float beta = xb2 * (yc0 - yb0) + xb0 * yb2 + xc0 * yc2;
    const float gamma = xb0 * yb1 - xb1 * yb0 + xc0 * yc1 - xc1 * yc0;
    const float size2 = alpha * alpha + beta * beta;
    const float sin_theta =
        (alpha * gamma - beta * hy_sqrt(size2 - gamma * gamma)) * hy_fast_recip(size2);
    const float cos_theta = hy_sqrt(1.0f - sin_theta * sin_theta);

    fix[0] = hy_add_scaled(hy_scale(xb2 * cos_theta - xb1 - yb2 * sin_theta, ex),
                           yb2 * cos_theta - yb1 + xb2 * sin_theta, ey);
    fix[1] = hy_add_scaled(hy_scale(-xb2 * cos_theta - xc1 - yc2 * sin_theta, ex),
                           yc2 * cos_theta - yc1 - xb2 * sin_theta, ey);
}

/* The same for an infinitely small move: it loses its parts that would change the distances. As in
 * GROMACS, the molecule is taken to have its exact shape, which shows in the virial of md-vv in the
 * step after a barostat has strained it. */
HY_INLINE void hy_settle_project(hy_float4 shape, const hy_vec3 *arm, const hy_vec3 *move,
                                 hy_vec3 *fix)
{
    const float w = shape.w / (1.0f - 2.0f * shape.w); /* Hydrogen's mass over oxygen's. */
    const float inv_length =
        hy_rsqrt((shape.x + shape.y) * (shape.x + shape.y) + shape.z * shape.z);
    const float sine = shape.z * inv_length; /* Of half the angle. */
    const hy_vec3 b = hy_scale(inv_length, arm[0]);
    const hy_vec3 c = hy_scale(inv_length, arm[1]);
    const hy_vec3 h = hy_scale(0.5f / shape.z, hy_sub(arm[1], arm[0]));
    const hy_vec3 stretch =
        hy_v3(hy_dot(b, hy_sub(move[1], move[0])), hy_dot(c, hy_sub(move[2], move[0])),
              hy_dot(h, hy_sub(move[2], move[1])));
    /* The rows of the symmetric matrix that gives the stretches from tensions along b, c and h. */
    const hy_vec3 row_b = hy_v3(1.0f + w, w * (1.0f - 2.0f * sine * sine), sine);
    const hy_vec3 row_c = hy_v3(row_b.y, 1.0f + w, sine);
    const hy_vec3 row_h = hy_v3(row_b.z, row_c.z, 2.0f);
    const float scale = -1.0f / hy_dot(row_b, hy_cross(row_c, row_h));
    const float along_h = scale * hy_dot(stretch, hy_cross(row_b, row_c));

    fix[0] =
        hy_add_scaled(hy_scale(-along_h, h), scale * hy_dot(stretch, hy_cross(row_c, row_h)), b);
    fix[1] =
        hy_add_scaled(hy_scale(along_h, h), scale * hy_dot(stretch, hy_cross(row_h, row_b)), c);
}

#endif

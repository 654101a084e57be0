/* Restraints of positions and of directions. Each comment gives V and then the parameters. */
#ifndef HY_MD_BONDED_RESTRAINTS_H
#define HY_MD_BONDED_RESTRAINTS_H

#include "md/forces/bonded/dihedrals.h"

/* A reference position is a point that moves with the box, given in fractions of its edges, plus a
 * fixed offset. They are the first six parameters. */
enum { HY_REFERENCE_ROWS = 6 };

HY_INLINE hy_vec3 hy_product(hy_vec3 a, hy_vec3 b)
{
    return hy_v3(a.x * b.x, a.y * b.y, a.z * b.z);
}

HY_INLINE hy_vec3 hy_reference_position(const hy_chain *c)
{
    const hy_vec3 fractions = hy_parameter_vector(c, 0);
    const hy_vec3 anchor = hy_lattice_vector(c->box, fractions.x, fractions.y, fractions.z);

    return hy_add(anchor, hy_parameter_vector(c, 3));
}

HY_INLINE hy_vec3 hy_displacement(const hy_chain *c)
{
    return hy_separation(c->box, c->b0, hy_reference_position(c));
}

/* As in GROMACS, the virial has only a diagonal, and its lever starts at the moving point. */
HY_INLINE hy_gradient hy_tethered(const hy_chain *c, hy_vec3 displacement, float energy,
                                  hy_vec3 gradient)
{
    hy_gradient out = hy_no_gradient();

    out.energy = energy;
    out.g0 = gradient;
    out.g1 = hy_product(hy_add(displacement, hy_parameter_vector(c, 3)), hy_scale(-1, gradient));
    return out;
}

/* sum of k_i/2 d_i^2 over the displacement d;  reference, k[3] */
HY_INLINE hy_gradient hy_position_restraint(const hy_chain *c)
{
    const hy_vec3 d = hy_displacement(c);
    const hy_vec3 gradient = hy_product(hy_parameter_vector(c, HY_REFERENCE_ROWS), d);

    return hy_tethered(c, d, 0.5f * hy_dot(gradient, d), gradient);
}

/* k/2 (r - |r0|)^2 outside r0, or inside if that is negative, with r measured along the axes whose
 * mask is 1;  reference, mask[3] r0 k */
HY_INLINE hy_gradient hy_flat_bottom_restraint(const hy_chain *c)
{
    const hy_vec3 d = hy_displacement(c);
    const hy_vec3 radial = hy_product(hy_parameter_vector(c, HY_REFERENCE_ROWS), d);
    const hy_length length = hy_measure_length(radial);
    const float r0 = hy_parameter(c, HY_REFERENCE_ROWS + 3);
    const float excess = r0 < 0 ? hy_min(length.r + r0, 0.0f) : hy_max(length.r - r0, 0.0f);
    const float tension = length.r > 0 ? hy_parameter(c, HY_REFERENCE_ROWS + 4) * excess : 0;

    return hy_tethered(c, d, 0.5f * tension * excess, hy_scale(tension * length.inverse, radial));
}

/* hy_periodic of the angle between the first bond and the third. */
HY_INLINE hy_gradient hy_angle_restraint(const hy_chain *c)
{
    const hy_angle theta = hy_measure_angle(c->b0, c->b2);
    const hy_float2 v = hy_periodic(c, theta.cosine, theta.sine);
    hy_gradient out = hy_no_gradient();

    out.energy = v.x;
    out.g0 = hy_scale(v.y, theta.d_u);
    out.g2 = hy_scale(v.y, theta.d_v);
    return out;
}

/* hy_periodic of the angle between a bond and the z axis. */
HY_INLINE hy_gradient hy_angle_z_restraint(const hy_chain *c)
{
    const hy_angle theta = hy_measure_angle(c->b0, hy_v3(0, 0, 1));
    const hy_float2 v = hy_periodic(c, theta.cosine, theta.sine);
    hy_gradient out = hy_no_gradient();

    out.energy = v.x;
    out.g0 = hy_scale(v.y, theta.d_u);
    return out;
}

#endif

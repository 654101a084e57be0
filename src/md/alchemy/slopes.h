/* dV/dlambda of the bonded potentials whose parameters can change, as bonded/ defines them. Each
 * function takes the chain, and the same with the parameters' derivatives in their place. */
#ifndef HY_MD_ALCHEMY_SLOPES_H
#define HY_MD_ALCHEMY_SLOPES_H

#include "md/forces/bonded/restraints.h"
#include "md/forces/bonded/tabulated.h"

/* X(name, function, slope, atoms) */
#define HY_FOR_EACH_PERTURBABLE(X)                                                                 \
    X(BOND, hy_harmonic_bond, hy_bond_slope, 2)                                                    \
    X(QUARTIC_BOND, hy_quartic_bond, hy_quartic_bond_slope, 2)                                     \
    X(MORSE, hy_morse_bond, hy_morse_slope, 2)                                                     \
    X(BOND_RESTRAINT, hy_bond_restraint, hy_bond_restraint_slope, 2)                               \
    X(ANGLE, hy_harmonic_angle, hy_angle_slope, 3)                                                 \
    X(COSINE_ANGLE, hy_cosine_angle, hy_cosine_angle_slope, 3)                                     \
    X(LINEAR_ANGLE, hy_linear_angle, hy_linear_angle_slope, 3)                                     \
    X(UREY_BRADLEY, hy_urey_bradley, hy_urey_bradley_slope, 3)                                     \
    X(PERIODIC, hy_periodic_dihedral, hy_periodic_dihedral_slope, 4)                               \
    X(TORSION, hy_torsion, hy_torsion_slope, 4)                                                    \
    X(IMPROPER, hy_improper, hy_improper_slope, 4)                                                 \
    X(ANGLE_RESTRAINT, hy_angle_restraint, hy_angle_restraint_slope, 4)                            \
    X(ANGLE_Z_RESTRAINT, hy_angle_z_restraint, hy_angle_z_restraint_slope, 2)                      \
    X(TABULATED_BOND, hy_tabulated_bond, hy_tabulated_bond_slope, 2)                               \
    X(TABULATED_ANGLE, hy_tabulated_angle, hy_tabulated_angle_slope, 3)                            \
    X(TABULATED_DIHEDRAL, hy_tabulated_dihedral, hy_tabulated_dihedral_slope, 4)                   \
    X(POSITION, hy_position_restraint, hy_position_slope, 1)

/* Of k/2 excess^2, where the point that the excess counts from moves at `drift`. */
HY_INLINE float hy_spring_slope(float excess, float drift, float k, float k_rate)
{
    return excess * (0.5f * k_rate * excess - k * drift);
}

/* The same for a coordinate whose reference and k are at `row` and the next. */
HY_INLINE float hy_harmonic_slope(const hy_chain *c, const hy_chain *rate, int row, float value)
{
    return hy_spring_slope(value - hy_parameter(c, row), hy_parameter(rate, row),
                           hy_parameter(c, row + 1), hy_parameter(rate, row + 1));
}

HY_INLINE float hy_bond_slope(const hy_chain *c, const hy_chain *rate)
{
    return hy_harmonic_slope(c, rate, 0, hy_measure_length(c->b0).r);
}

HY_INLINE float hy_quartic_bond_slope(const hy_chain *c, const hy_chain *rate)
{
    return 0.5f * hy_harmonic_slope(c, rate, 0, hy_norm2(c->b0));
}

HY_INLINE float hy_morse_slope(const hy_chain *c, const hy_chain *rate)
{
    const float stretch = hy_measure_length(c->b0).r - hy_parameter(c, 0);
    const float decay = hy_exp(-hy_parameter(c, 2) * stretch);
    const float exponent_rate =
        hy_parameter(rate, 2) * stretch - hy_parameter(c, 2) * hy_parameter(rate, 0);

    return (1 - decay) *
           (hy_parameter(rate, 1) * (1 - decay) + 2 * hy_parameter(c, 1) * decay * exponent_rate);
}

HY_INLINE float hy_bond_restraint_slope(const hy_chain *c, const hy_chain *rate)
{
    const float r = hy_measure_length(c->b0).r;
    const float k = hy_parameter(c, 3);
    const hy_restrained unit =
        hy_restrain_distance(r, hy_parameter(c, 0), hy_parameter(c, 1), hy_parameter(c, 2), 1);
    const float beyond = unit.excess - unit.tension; /* Past up2. */

    return hy_parameter(rate, 3) * unit.energy -
           k * unit.tension * hy_parameter(rate, unit.excess < 0 ? 0 : 1) +
           k * beyond * (hy_parameter(rate, 2) - hy_parameter(rate, 1));
}

HY_INLINE float hy_angle_slope(const hy_chain *c, const hy_chain *rate)
{
    const hy_angle theta = hy_bend(c->b0, c->b1);

    return hy_harmonic_slope(c, rate, 0, hy_polar_angle(theta.sine, theta.cosine));
}

HY_INLINE float hy_cosine_angle_slope(const hy_chain *c, const hy_chain *rate)
{
    return hy_harmonic_slope(c, rate, 0, hy_bend(c->b0, c->b1).cosine);
}

HY_INLINE float hy_linear_angle_slope(const hy_chain *c, const hy_chain *rate)
{
    const hy_vec3 span = hy_add(c->b0, c->b1);
    const hy_vec3 offset = hy_sub(hy_scale(hy_parameter(c, 1), span), c->b1);

    return 0.5f * hy_parameter(rate, 0) * hy_norm2(offset) +
           hy_parameter(c, 0) * hy_parameter(rate, 1) * hy_dot(offset, span);
}

HY_INLINE float hy_urey_bradley_slope(const hy_chain *c, const hy_chain *rate)
{
    return hy_angle_slope(c, rate) +
           hy_harmonic_slope(c, rate, 2, hy_measure_length(hy_add(c->b0, c->b1)).r);
}

/* Row 0 of the rates is that of the phase itself. */
HY_INLINE float hy_periodic_slope(const hy_chain *c, const hy_chain *rate, float cosine, float sine)
{
    const hy_float2 phase = hy_periodic_phase(c, cosine, sine);

    return hy_parameter(rate, 2) * (1 + phase.x) +
           hy_parameter(c, 2) * hy_parameter(rate, 0) * phase.y;
}

HY_INLINE float hy_periodic_dihedral_slope(const hy_chain *c, const hy_chain *rate)
{
    const hy_dihedral phi = hy_measure_dihedral(c->b0, c->b1, c->b2);

    return hy_periodic_slope(c, rate, phi.cosine, phi.sine);
}

HY_INLINE float hy_angle_restraint_slope(const hy_chain *c, const hy_chain *rate)
{
    const hy_angle theta = hy_measure_angle(c->b0, c->b2);

    return hy_periodic_slope(c, rate, theta.cosine, theta.sine);
}

HY_INLINE float hy_angle_z_restraint_slope(const hy_chain *c, const hy_chain *rate)
{
    const hy_angle theta = hy_measure_angle(c->b0, hy_v3(0, 0, 1));

    return hy_periodic_slope(c, rate, theta.cosine, theta.sine);
}

HY_INLINE float hy_torsion_slope(const hy_chain *c, const hy_chain *rate)
{
    const hy_dihedral phi = hy_measure_dihedral(c->b0, c->b1, c->b2);

    return hy_polynomial(rate, 0, HY_TORSION_DEGREE, phi.cosine).x;
}

HY_INLINE float hy_improper_slope(const hy_chain *c, const hy_chain *rate)
{
    const float excess = hy_twist_excess(c, hy_measure_dihedral(c->b0, c->b1, c->b2));
    const float drift = hy_parameter(rate, 0) + (excess < 0 ? -1.0f : 1.0f) * hy_parameter(rate, 2);

    return hy_spring_slope(excess, drift, hy_parameter(c, 1), hy_parameter(rate, 1));
}

HY_INLINE float hy_tabulated_bond_slope(const hy_chain *c, const hy_chain *rate)
{
    return hy_bond_from_table(c, hy_parameter(rate, 0)).energy;
}

HY_INLINE float hy_tabulated_angle_slope(const hy_chain *c, const hy_chain *rate)
{
    return hy_angle_from_table(c, hy_parameter(rate, 0)).energy;
}

HY_INLINE float hy_tabulated_dihedral_slope(const hy_chain *c, const hy_chain *rate)
{
    return hy_dihedral_from_table(c, hy_parameter(rate, 0)).energy;
}

HY_INLINE float hy_position_slope(const hy_chain *c, const hy_chain *rate)
{
    const hy_vec3 d = hy_displacement(c);
    const hy_vec3 drift = hy_reference_position(rate);
    const hy_vec3 k = hy_parameter_vector(c, HY_REFERENCE_ROWS);
    const hy_vec3 k_rate = hy_parameter_vector(rate, HY_REFERENCE_ROWS);

    return hy_spring_slope(d.x, drift.x, k.x, k_rate.x) +
           hy_spring_slope(d.y, drift.y, k.y, k_rate.y) +
           hy_spring_slope(d.z, drift.z, k.z, k_rate.z);
}

#endif

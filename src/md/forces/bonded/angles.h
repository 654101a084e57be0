/* Potentials of three atoms, with the angle theta at the middle one, bonds r1 and r2, and r13
 * between the ends. Each comment gives V and then the parameters; angles are in radians. */
#ifndef HY_MD_BONDED_ANGLES_H
#define HY_MD_BONDED_ANGLES_H

#include "md/forces/bonded/bonds.h"

HY_INLINE hy_angle hy_bend(hy_vec3 b0, hy_vec3 b1)
{
    hy_angle theta = hy_measure_angle(hy_scale(-1, b0), b1);

    theta.d_u = hy_scale(-1, theta.d_u);
    return theta;
}

/* torque is dV/dtheta. */
HY_INLINE hy_gradient hy_bending(hy_angle theta, float energy, float torque)
{
    hy_gradient out = hy_no_gradient();

    out.energy = energy;
    out.g0 = hy_scale(torque, theta.d_u);
    out.g1 = hy_scale(torque, theta.d_v);
    return out;
}

/* k/2 (theta - theta0)^2;  theta0 k */
HY_INLINE hy_gradient hy_harmonic_angle(const hy_chain *c)
{
    const hy_angle theta = hy_bend(c->b0, c->b1);
    const float bend = hy_polar_angle(theta.sine, theta.cosine) - hy_parameter(c, 0);
    const float torque = hy_parameter(c, 1) * bend;

    return hy_bending(theta, 0.5f * torque * bend, torque);
}

/* The same + k13/2 (r13 - r0)^2;  theta0 k r0 k13 */
HY_INLINE hy_gradient hy_urey_bradley(const hy_chain *c)
{
    const hy_vec3 span = hy_add(c->b0, c->b1);
    const hy_length length = hy_measure_length(span);
    const float stretch = length.r - hy_parameter(c, 2);
    const float tension = hy_parameter(c, 3) * stretch;
    hy_gradient out = hy_harmonic_angle(c);

    out.energy += 0.5f * tension * stretch;
    out.g0 = hy_add_scaled(out.g0, tension * length.inverse, span);
    out.g1 = hy_add_scaled(out.g1, tension * length.inverse, span);
    return out;
}

/* k/2 (cos theta - cos theta0)^2;  cos(theta0) k */
HY_INLINE hy_gradient hy_cosine_angle(const hy_chain *c)
{
    const hy_angle theta = hy_bend(c->b0, c->b1);
    const float bend = theta.cosine - hy_parameter(c, 0);
    const float slope = hy_parameter(c, 1) * bend;

    return hy_bending(theta, 0.5f * slope * bend, -slope * theta.sine);
}

/* k/2 (cos a - cos a0)^2 / sin^2 a;  cos(a0) k. Returns V and dV/da. */
HY_INLINE hy_float2 hy_restricted(const hy_chain *c, float cosine, float sine)
{
    const float cosine0 = hy_parameter(c, 0);
    const float inv_sine = 1 / sine;
    const float ratio = (cosine - cosine0) * inv_sine;
    const float slope = hy_parameter(c, 1) * ratio;

    return hy_make_float2(0.5f * slope * ratio,
                          slope * (cosine * cosine0 - 1) * inv_sine * inv_sine);
}

HY_INLINE hy_gradient hy_restricted_angle(const hy_chain *c)
{
    const hy_angle theta = hy_bend(c->b0, c->b1);
    const hy_float2 v = hy_restricted(c, theta.cosine, theta.sine);

    return hy_bending(theta, v.x, v.y);
}

/* The polynomial whose coefficients are the rows first .. first + degree, and its derivative. */
HY_INLINE hy_float2 hy_polynomial(const hy_chain *c, int first, int degree, float t)
{
    float value = hy_parameter(c, first + degree);
    float slope = 0;

    HY_UNROLL
    for (int power = degree - 1; power >= 0; power--) {
        slope = slope * t + value;
        value = value * t + hy_parameter(c, first + power);
    }
    return hy_make_float2(value, slope);
}

/* sum of c_n (theta - theta0)^n;  theta0 c0 .. c4 */
HY_INLINE hy_gradient hy_quartic_angle(const hy_chain *c)
{
    const hy_angle theta = hy_bend(c->b0, c->b1);
    const float bend = hy_polar_angle(theta.sine, theta.cosine) - hy_parameter(c, 0);
    const hy_float2 v = hy_polynomial(c, 1, 4, bend);

    return hy_bending(theta, v.x, v.y);
}

/* k/2 |x1 - a x0 - (1 - a) x2|^2;  k a */
HY_INLINE hy_gradient hy_linear_angle(const hy_chain *c)
{
    const float k = hy_parameter(c, 0);
    const float a = hy_parameter(c, 1);
    const hy_vec3 offset = hy_add_scaled(hy_scale(a, c->b0), a - 1, c->b1);
    hy_gradient out = hy_no_gradient();

    out.energy = 0.5f * k * hy_norm2(offset);
    out.g0 = hy_scale(k * a, offset);
    out.g1 = hy_scale(k * (a - 1), offset);
    return out;
}

/* k (r1 - r1e) (r2 - r2e);  r1e r2e k */
HY_INLINE hy_gradient hy_bond_bond(const hy_chain *c)
{
    const hy_length first = hy_measure_length(c->b0);
    const hy_length second = hy_measure_length(c->b1);
    const float stretch1 = first.r - hy_parameter(c, 0);
    const float stretch2 = second.r - hy_parameter(c, 1);
    const float k = hy_parameter(c, 2);
    hy_gradient out = hy_along_bond(c, k * stretch1 * stretch2, k * stretch2 * first.inverse);

    out.g1 = hy_scale(k * stretch1 * second.inverse, c->b1);
    return out;
}

/* k (r13 - r13e) (r1 - r1e + r2 - r2e);  r1e r2e r13e k */
HY_INLINE hy_gradient hy_bond_angle(const hy_chain *c)
{
    const hy_vec3 span = hy_add(c->b0, c->b1);
    const hy_length first = hy_measure_length(c->b0);
    const hy_length second = hy_measure_length(c->b1);
    const hy_length across = hy_measure_length(span);
    const float stretch = (first.r - hy_parameter(c, 0)) + (second.r - hy_parameter(c, 1));
    const float k = hy_parameter(c, 3);
    const float tension = k * (across.r - hy_parameter(c, 2));
    const hy_vec3 shared = hy_scale(k * stretch * across.inverse, span);
    hy_gradient out = hy_no_gradient();

    out.energy = tension * stretch;
    out.g0 = hy_add_scaled(shared, tension * first.inverse, c->b0);
    out.g1 = hy_add_scaled(shared, tension * second.inverse, c->b1);
    return out;
}

#endif

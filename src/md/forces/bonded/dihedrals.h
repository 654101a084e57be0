/* Potentials of the dihedral phi of four atoms, and of two in a row. Each comment gives V and then
 * the parameters; angles are in radians. */
#ifndef HY_MD_BONDED_DIHEDRALS_H
#define HY_MD_BONDED_DIHEDRALS_H

#include "md/forces/bonded/angles.h"

enum { HY_TORSION_DEGREE = 6, HY_TORSION_PAIR_ROW = HY_TORSION_DEGREE + 1 };

/* torque is dV/dphi. */
HY_INLINE hy_gradient hy_twisting(hy_dihedral phi, float energy, float torque)
{
    hy_gradient out = hy_no_gradient();

    out.energy = energy;
    out.g0 = hy_scale(torque, phi.d0);
    out.g1 = hy_scale(torque, phi.d1);
    out.g2 = hy_scale(torque, phi.d2);
    return out;
}

/* sum of c_n cos^n phi, and a listed pair between the ends;  c0 .. c6 of the sum, then the pair's.
 * Any number of periodic terms with phases of 0 or pi come to one such polynomial. */
HY_INLINE hy_gradient hy_torsion(const hy_chain *c)
{
    const hy_dihedral phi = hy_measure_dihedral(c->b0, c->b1, c->b2);
    const hy_float2 v = hy_polynomial(c, 0, HY_TORSION_DEGREE, phi.cosine);
    hy_gradient out = hy_twisting(phi, v.x, -v.y * phi.sine);
    const hy_vec3 pair =
        hy_pair_gradient(c, HY_TORSION_PAIR_ROW, hy_add(hy_add(c->b0, c->b1), c->b2), &out);

    out.g0 = hy_add(out.g0, pair);
    out.g1 = hy_add(out.g1, pair);
    out.g2 = hy_add(out.g2, pair);
    return out;
}

HY_INLINE hy_float2 hy_complex_product(hy_float2 a, hy_float2 b)
{
    return hy_make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

/* The cosine and sine of n a - a0, for hy_periodic. */
HY_INLINE hy_float2 hy_periodic_phase(const hy_chain *c, float cosine, float sine)
{
    hy_float2 turn = hy_make_float2(cosine, sine);
    hy_float2 phase = hy_make_float2(hy_parameter(c, 0), -hy_parameter(c, 1));

    for (int bits = (int)hy_parameter(c, 3); bits > 0; bits >>= 1) {
        if (bits & 1)
            phase = hy_complex_product(phase, turn);
        turn = hy_complex_product(turn, turn);
    }
    return phase;
}

/* k (1 + cos(n a - a0));  cos(a0) sin(a0) k n, with n >= 0. Returns V and dV/da. */
HY_INLINE hy_float2 hy_periodic(const hy_chain *c, float cosine, float sine)
{
    const hy_float2 phase = hy_periodic_phase(c, cosine, sine);
    const float k = hy_parameter(c, 2);

    return hy_make_float2(k * (1 + phase.x), -k * hy_parameter(c, 3) * phase.y);
}

HY_INLINE hy_gradient hy_periodic_dihedral(const hy_chain *c)
{
    const hy_dihedral phi = hy_measure_dihedral(c->b0, c->b1, c->b2);
    const hy_float2 v = hy_periodic(c, phi.cosine, phi.sine);

    return hy_twisting(phi, v.x, v.y);
}

/* How far phi lies beyond the slack of hy_improper; negative below it. */
HY_INLINE float hy_twist_excess(const hy_chain *c, hy_dihedral phi)
{
    const float twist =
        hy_principal_angle(hy_polar_angle(phi.sine, phi.cosine) - hy_parameter(c, 0));
    const float slack = hy_parameter(c, 2);
    const float below = twist < -slack ? twist + slack : 0;

    return twist > slack ? twist - slack : below;
}

/* k/2 (|phi - phi0| - slack)^2, and zero within the slack;  phi0 k slack */
HY_INLINE hy_gradient hy_improper(const hy_chain *c)
{
    const hy_dihedral phi = hy_measure_dihedral(c->b0, c->b1, c->b2);
    const float excess = hy_twist_excess(c, phi);
    const float torque = hy_parameter(c, 1) * excess;

    return hy_twisting(phi, 0.5f * torque * excess, torque);
}

HY_INLINE hy_gradient hy_restricted_dihedral(const hy_chain *c)
{
    const hy_dihedral phi = hy_measure_dihedral(c->b0, c->b1, c->b2);
    const hy_float2 v = hy_restricted(c, phi.cosine, phi.sine);

    return hy_twisting(phi, v.x, v.y);
}

/* sin^3 theta1 sin^3 theta2 sum of c_n cos^n phi;  c0 .. c4 */
HY_INLINE hy_gradient hy_bending_torsion(const hy_chain *c)
{
    const hy_dihedral phi = hy_measure_dihedral(c->b0, c->b1, c->b2);
    const hy_angle first = hy_bend(c->b0, c->b1);
    const hy_angle second = hy_bend(c->b1, c->b2);
    const hy_float2 v = hy_polynomial(c, 0, 4, phi.cosine);
    const float sines = first.sine * second.sine;
    const float damping = sines * sines * sines;
    const float slope = 3 * sines * sines * v.x;
    const float torque1 = slope * first.cosine * second.sine;
    const float torque2 = slope * first.sine * second.cosine;
    hy_gradient out = hy_twisting(phi, damping * v.x, -damping * v.y * phi.sine);

    out.g0 = hy_add_scaled(out.g0, torque1, first.d_u);
    out.g1 = hy_add_scaled(hy_add_scaled(out.g1, torque1, first.d_v), torque2, second.d_u);
    out.g2 = hy_add_scaled(out.g2, torque2, second.d_v);
    return out;
}

/* The cubic with given values and slopes at 0 and 1: its value and slope at t. */
HY_INLINE hy_float2 hy_hermite(float value0, float slope0, float value1, float slope1, float t)
{
    const float rise = value1 - value0;
    const float square = 3 * rise - 2 * slope0 - slope1;
    const float cube = slope0 + slope1 - 2 * rise;

    return hy_make_float2(value0 + t * (slope0 + t * (square + t * cube)),
                          slope0 + t * (2 * square + 3 * t * cube));
}

typedef struct {
    int low, high;
    float fraction;
} hy_cmap_cell;

HY_INLINE hy_cmap_cell hy_cmap_locate(hy_dihedral phi, int size)
{
    const float turns = hy_polar_angle(phi.sine, phi.cosine) * (float)(0.5 / HY_PI) + 0.5f;
    const float place = turns * (float)size;
    hy_cmap_cell cell;

    cell.low = place > 0 ? hy_imin((int)place, size - 1) : 0;
    cell.high = cell.low + 1 < size ? cell.low + 1 : 0;
    cell.fraction = place - (float)cell.low;
    return cell;
}

/* Bicubic interpolation in a periodic table;  the fifth atom, the table's first node and its size,
 * all as bits. Nodes are [phi][psi] from -pi: V, dV/dphi, dV/dpsi and d2V/dphi dpsi, per cell. */
HY_INLINE hy_gradient hy_cmap(const hy_chain *c)
{
    HY_GLOBAL const hy_float4 *table = c->tables + hy_float_bits(hy_parameter(c, 1));
    const int size = hy_float_bits(hy_parameter(c, 2));
    const hy_dihedral phi = hy_measure_dihedral(c->b0, c->b1, c->b2);
    const hy_dihedral psi = hy_measure_dihedral(c->b1, c->b2, c->b3);
    const hy_cmap_cell i = hy_cmap_locate(phi, size);
    const hy_cmap_cell j = hy_cmap_locate(psi, size);
    const hy_float4 n00 = table[i.low * size + j.low];
    const hy_float4 n01 = table[i.low * size + j.high];
    const hy_float4 n10 = table[i.high * size + j.low];
    const hy_float4 n11 = table[i.high * size + j.high];
    /* Along psi on the cell's two edges, for V and for dV/dphi; then along phi. */
    const hy_float2 v0 = hy_hermite(n00.x, n00.z, n01.x, n01.z, j.fraction);
    const hy_float2 s0 = hy_hermite(n00.y, n00.w, n01.y, n01.w, j.fraction);
    const hy_float2 v1 = hy_hermite(n10.x, n10.z, n11.x, n11.z, j.fraction);
    const hy_float2 s1 = hy_hermite(n10.y, n10.w, n11.y, n11.w, j.fraction);
    const hy_float2 v = hy_hermite(v0.x, s0.x, v1.x, s1.x, i.fraction);
    const float cells_per_radian = (float)size * (float)(0.5 / HY_PI);
    const float psi_torque = cells_per_radian * hy_hermite(v0.y, s0.y, v1.y, s1.y, i.fraction).x;
    hy_gradient out = hy_twisting(phi, v.x, cells_per_radian * v.y);

    out.g1 = hy_add_scaled(out.g1, psi_torque, psi.d0);
    out.g2 = hy_add_scaled(out.g2, psi_torque, psi.d1);
    out.g3 = hy_scale(psi_torque, psi.d2);
    return out;
}

#endif

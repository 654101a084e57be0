/* Potentials of the distance r between two atoms. Each comment gives V and then the parameters. */
#ifndef HY_MD_BONDED_BONDS_H
#define HY_MD_BONDED_BONDS_H

#include "md/forces/bonded/batch.h"
#include "md/forces/bonded/geometry.h"

typedef struct {
    float r, inverse;
} hy_length;

HY_INLINE hy_length hy_measure_length(hy_vec3 b)
{
    const float r2 = hy_norm2(b);
    const float rough = hy_fast_rsqrt(r2 + HY_TINY);
    const float r = r2 * rough;
    /* A Newton step: stiff bonds magnify the last bits of r. */
    const hy_length length = {r + 0.5f * rough * (r2 - r * r), rough};

    return length;
}

/* slope is (dV/dr) / r. */
HY_INLINE hy_gradient hy_along_bond(const hy_chain *c, float energy, float slope)
{
    hy_gradient out = hy_no_gradient();

    out.energy = energy;
    out.g0 = hy_scale(slope, c->b0);
    return out;
}

/* k/2 (r - r0)^2;  r0 k */
HY_INLINE hy_gradient hy_harmonic_bond(const hy_chain *c)
{
    const hy_length length = hy_measure_length(c->b0);
    const float stretch = length.r - hy_parameter(c, 0);
    const float tension = hy_parameter(c, 1) * stretch;

    return hy_along_bond(c, 0.5f * tension * stretch, tension * length.inverse);
}

/* k/4 (r^2 - r0^2)^2;  r0^2 k */
HY_INLINE hy_gradient hy_quartic_bond(const hy_chain *c)
{
    const float stretch = hy_norm2(c->b0) - hy_parameter(c, 0);
    const float slope = hy_parameter(c, 1) * stretch;

    return hy_along_bond(c, 0.25f * slope * stretch, slope);
}

/* depth (1 - exp(-beta (r - r0)))^2;  r0 depth beta */
HY_INLINE hy_gradient hy_morse_bond(const hy_chain *c)
{
    const hy_length length = hy_measure_length(c->b0);
    const float beta = hy_parameter(c, 2);
    const float decay = hy_exp(-beta * (length.r - hy_parameter(c, 0)));
    const float rise = hy_parameter(c, 1) * (1 - decay);

    return hy_along_bond(c, rise * (1 - decay), 2 * beta * decay * rise * length.inverse);
}

/* k (r - r0)^2 (1 + cubic (r - r0));  r0 k cubic */
HY_INLINE hy_gradient hy_cubic_bond(const hy_chain *c)
{
    const hy_length length = hy_measure_length(c->b0);
    const float stretch = length.r - hy_parameter(c, 0);
    const float linear = hy_parameter(c, 1) * stretch;
    const float cubic = hy_parameter(c, 2) * stretch;

    return hy_along_bond(c, linear * stretch * (1 + cubic),
                         linear * (2 + 3 * cubic) * length.inverse);
}

/* -k/2 rmax^2 log(1 - r^2 / rmax^2);  rmax k. Infinite from rmax on, which ends the run. */
HY_INLINE hy_gradient hy_fene_bond(const hy_chain *c)
{
    const float limit2 = hy_parameter(c, 0) * hy_parameter(c, 0);
    const float k = hy_parameter(c, 1);
    const float slack = hy_max(1 - hy_norm2(c->b0) / limit2, 0.0f);

    return hy_along_bond(c, -0.5f * k * limit2 * hy_log(slack), k / slack);
}

typedef struct {
    float excess; /* Beyond the flat part; negative below it. */
    float energy, tension;
} hy_restrained;

/* Harmonic below low, zero up to up1, harmonic up to up2, then linear. */
HY_INLINE hy_restrained hy_restrain_distance(float r, float low, float up1, float up2, float k)
{
    const float excess = r < low ? r - low : hy_max(r - up1, 0.0f);
    const float capped = excess > 0 && r > up2 ? up2 - up1 : excess;
    const hy_restrained v = {excess, k * capped * (excess - 0.5f * capped), k * capped};

    return v;
}

/* That potential;  low up1 up2 k */
HY_INLINE hy_gradient hy_bond_restraint(const hy_chain *c)
{
    const hy_length length = hy_measure_length(c->b0);
    const hy_restrained v = hy_restrain_distance(length.r, hy_parameter(c, 0), hy_parameter(c, 1),
                                                 hy_parameter(c, 2), hy_parameter(c, 3));

    return hy_along_bond(c, v.energy, v.tension * length.inverse);
}

/* c12 / r^12 - c6 / r^6 + qq / r;  c6 c12 qq, from `row` on. Sets the energies; returns dV/db. */
HY_INLINE hy_vec3 hy_pair_gradient(const hy_chain *c, int row, hy_vec3 b, hy_gradient *out)
{
    /* The floor keeps r^-14 finite where the ends of a torsion without a pair coincide. */
    const float r2 = hy_norm2(b);
    const float inv_r = hy_fast_rsqrt(r2 < 1e-8f ? 1e-8f : r2);
    const float inv_r2 = inv_r * inv_r;
    const float inv_r6 = inv_r2 * inv_r2 * inv_r2;
    const float dispersion = hy_parameter(c, row) * inv_r6;
    const float repulsion = hy_parameter(c, row + 1) * inv_r6 * inv_r6;

    out->lj = repulsion - dispersion;
    out->coulomb = hy_parameter(c, row + 2) * inv_r;
    return hy_scale((6 * dispersion - 12 * repulsion - out->coulomb) * inv_r2, b);
}

HY_INLINE hy_gradient hy_listed_pair(const hy_chain *c)
{
    hy_gradient out = hy_no_gradient();

    out.g0 = hy_pair_gradient(c, 0, c->b0, &out);
    return out;
}

#endif

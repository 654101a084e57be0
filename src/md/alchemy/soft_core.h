/* The potential between two atoms of which at least one is perturbed:
 *
 *     V = (1 - lambda) V_A + lambda V_B,
 *
 * with one lambda for Coulomb's law and one for Lennard-Jones. If the pair has no repulsion in one
 * of the end states, each state's potential is softened as its weight w falls from 1:
 *
 * Beutler et al., Chem. Phys. Lett. 222, 529: r^6 becomes r^6 + alpha sigma^6 (1 - w)^power.
 * Gapsys et al., J. Chem. Theory Comput. 8, 2373: inside a radius that grows as (1 - w)^(1/6), the
 * potential is the parabola that meets it there.
 *
 * The screening terms of Ewald's sum and of LJ-PME cancel part of a mesh's, so they are not
 * softened, and their cut-offs apply to the true distance. Forces are over the distance, as in
 * pairs/potential.h.
 */
#ifndef HY_MD_ALCHEMY_SOFT_CORE_H
#define HY_MD_ALCHEMY_SOFT_CORE_H

#include "md/forces/pairs/excluded.h"

typedef struct {
    int32_t gapsys, power;
    float coulomb_scale, lj_scale; /* Beutler's alpha, or the factors of Gapsys's radii. */
    float default_sigma6;          /* For a pair whose c6 or c12 is zero; nm^6 */
    float least_sigma6;
    float coulomb_cutoff,
        coulomb_cutoff2;  /* The input's, which a splitting may undercut; nm, nm^2 */
    float coulomb_factor; /* As in hy_pair_potential. */
} hy_soft_cores;

/* In states A and B. */
typedef struct {
    hy_float2 lj[2]; /* 6 c6, 12 c12 */
    float qq[2];     /* With the Coulomb factor. */
    float grid[2];   /* The c6 of LJ-PME's mesh. */
} hy_pair_ends;

typedef struct {
    float energy, force;
    float slope; /* By lambda; for a single state, by its weight. */
} hy_pair_term;

/* To rounding, by Newton's method from a guess at the exponent. */
HY_INLINE float hy_inverse_cube_root(float x)
{
    float y = hy_bits_float(0x54a21d2a - hy_float_bits(x) / 3);

    HY_UNROLL
    for (int i = 0; i < 3; i++)
        y += y * (1.0f / 3) * (1.0f - x * y * y * y);
    return y;
}

HY_INLINE float hy_sixth_root(float x)
{
    return x > 0 ? hy_rsqrt(hy_inverse_cube_root(x)) : 0.0f;
}

HY_INLINE float hy_core_sigma6(const hy_soft_cores *cores, hy_float2 lj)
{
    return lj.x > 0 && lj.y > 0 ? hy_max(0.5f * lj.y / lj.x, cores->least_sigma6)
                                : cores->default_sigma6;
}

/* `absence` is 1 - w. The force of the plain potential is most attractive at (26/7)^(1/6) sigma. */
HY_INLINE float hy_lj_parabola_start(float scale, float sigma6, float absence)
{
    return scale * hy_sixth_root((26.0f / 7) * sigma6 * absence);
}

/* Beutler's distance. A force there, times `to_force` and `to_slope`, is the real force and dV/dw.
 */
typedef struct {
    float r2, to_force, to_slope;
} hy_soft_distance;

HY_INLINE hy_soft_distance hy_soften(const hy_soft_cores *cores, float core, float absence,
                                     float r2)
{
    hy_soft_distance soft = {r2, 1, 0};

    if (cores->gapsys || core == 0)
        return soft;

    const float growth = cores->power == 2 ? 2 * core * absence : core;
    const float r6 = r2 * r2 * r2 + (cores->power == 2 ? absence : 1.0f) * core * absence;
    const float inverse = hy_inverse_cube_root(r6);

    soft.r2 = r6 * inverse * inverse;
    soft.to_force = (r2 * inverse) * (r2 * inverse);
    soft.to_slope = (1.0f / 6) * growth * inverse * inverse;
    return soft;
}

/* The parabola that meets a (start / r)^n at r = start. Its slope by weight is for a start that
 * goes as absence^(1/6). */
HY_INLINE hy_pair_term hy_parabola(float a, float n, float r, float start, float absence)
{
    const float depth = 1 - r / start;
    hy_pair_term v;

    v.energy = a * (1 + n * depth * (1 + 0.5f * (n + 1) * depth));
    v.force = a * n * (1 + (n + 1) * depth) / (r * start);
    v.slope = a * (n * (n + 1) * (n + 2) / 12) * depth * depth / absence;
    return v;
}

HY_INLINE hy_pair_term hy_scaled_term(float scale, hy_pair_result v)
{
    const hy_pair_term scaled = {scale * v.energy, scale * v.force, 0};

    return scaled;
}

HY_INLINE hy_pair_term hy_soft_coulomb(const hy_pair_potential *p, hy_screen_terms terms,
                                       const hy_soft_cores *cores, float scale, float sigma6,
                                       float absence, float qq, float r2)
{
    const bool ewald = terms.force > 1;
    const hy_soft_distance soft = hy_soften(cores, scale * sigma6, absence, r2);
    const hy_pair_result screen =
        ewald ? hy_excluded_coulomb(p, terms, r2) : hy_screening(p, terms, soft.r2);
    const float inv_r = hy_rsqrt(soft.r2);
    const float start =
        cores->gapsys ? scale * hy_sixth_root(absence) * (1 + hy_abs(qq / cores->coulomb_factor))
                      : 0.0f;
    hy_pair_term v = {qq * inv_r, qq * inv_r * inv_r * inv_r, 0};

    if (r2 < start * start && r2 < cores->coulomb_cutoff2) {
        const float capped = hy_min(start, cores->coulomb_cutoff);

        v = hy_parabola(qq / capped, 1, r2 * inv_r, capped, absence);
        v.slope = start > capped ? 0 : v.slope;
    }
    v.force += ewald ? 0 : qq * screen.force;
    v.slope += v.force * soft.to_slope;
    v.force = v.force * soft.to_force + (ewald ? qq * screen.force : 0);
    v.energy += qq * (screen.energy - p->coulomb_shift);
    if (!ewald && soft.r2 >= p->coulomb_cutoff2)
        v.energy = v.force = v.slope = 0;
    return v;
}

HY_INLINE hy_pair_term hy_soft_lennard_jones(const hy_pair_potential *p, bool mesh,
                                             const hy_soft_cores *cores, float scale, float sigma6,
                                             float absence, hy_float2 lj, float r2)
{
    const hy_soft_distance soft = hy_soften(cores, scale * sigma6, absence, r2);
    const float start = cores->gapsys ? hy_lj_parabola_start(scale, sigma6, absence) : 0.0f;
    hy_pair_term v = {0, 0, 0};

    if (r2 < start * start) {
        const float r = hy_sqrt(r2);
        const float inv_start6 = 1 / (start * start * start * start * start * start);
        const hy_pair_term v6 = hy_parabola(lj.x / 6 * inv_start6, 6, r, start, absence);
        const hy_pair_term v12 =
            hy_parabola(lj.y / 12 * inv_start6 * inv_start6, 12, r, start, absence);

        v.energy = v12.energy - v6.energy + lj.y / 12 * p->shift12 - lj.x / 6 * p->shift6;
        v.force = v12.force - v6.force;
        v.slope = v12.slope - v6.slope;
    } else if ((mesh ? r2 : soft.r2) < p->lj_cutoff2) {
        /* GROMACS's floor, which keeps a hard core's energy finite. */
        const float floored = hy_max(soft.r2, 1e-5f);
        const hy_pair_result plain =
            hy_lennard_jones(p, p->lj_modifier, lj.x, lj.y, floored, hy_rsqrt(floored));

        v.energy = plain.energy;
        v.force = plain.force * soft.to_force;
        v.slope = floored > soft.r2 ? 0 : plain.force * soft.to_slope;
    }
    return v;
}

HY_INLINE void hy_add_end_state(hy_pair_term *sum, int end, float weight, hy_pair_term v)
{
    sum->energy += weight * v.energy;
    sum->force += weight * v.force;
    sum->slope += (end ? 1.0f : -1.0f) * (v.energy + weight * v.slope);
}

typedef struct {
    hy_pair_term coulomb, lj;
} hy_blended_pair;

/* For a pair within the input's Coulomb cut-off. `lambda` is Coulomb's, then that of Lennard-Jones.
 */
HY_INLINE hy_blended_pair hy_blend_pair(const hy_pair_potential *p, hy_screen_terms terms,
                                        const hy_soft_cores *cores, hy_float2 lambda,
                                        const hy_pair_ends *ends, float r2)
{
    const bool soft = !(ends->lj[0].y > 0 && ends->lj[1].y > 0);
    hy_blended_pair sum = {{0, 0, 0}, {0, 0, 0}};

    r2 = hy_max(r2, HY_TINY_R2);
    HY_UNROLL
    for (int end = 0; end < 2; end++) {
        const hy_float2 lj = ends->lj[end];
        const float sigma6 = hy_core_sigma6(cores, lj);
        const float coulomb_weight = end ? lambda.x : 1 - lambda.x;
        const float lj_weight = end ? lambda.y : 1 - lambda.y;

        if (ends->qq[end] != 0)
            hy_add_end_state(&sum.coulomb, end, coulomb_weight,
                             hy_soft_coulomb(p, terms, cores, soft ? cores->coulomb_scale : 0,
                                             sigma6, 1 - coulomb_weight, ends->qq[end], r2));
        if (lj.x != 0 || lj.y != 0)
            hy_add_end_state(&sum.lj, end, lj_weight,
                             hy_soft_lennard_jones(p, terms.grid_force > 0, cores,
                                                   soft ? cores->lj_scale : 0, sigma6,
                                                   1 - lj_weight, lj, r2));
        if (terms.grid_force > 0 && r2 < p->lj_cutoff2)
            hy_add_end_state(&sum.lj, end, lj_weight,
                             hy_scaled_term(ends->grid[end], hy_grid_screening(p, terms, r2, 1)));
    }
    return sum;
}

#endif

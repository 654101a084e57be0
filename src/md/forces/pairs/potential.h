/* The short-ranged potential between two atoms.
 *
 * Coulomb:  V = qq (1/r - shift - screen(r^2)), where screen is the mesh's part (erf(beta r) / r
 * for Ewald's splitting, or see prolate/splitting.h), or c_rf - k_rf r^2 for a reaction field or a
 * plain cut-off. All are polynomials here. An excluded pair keeps only the screening term. LJ: V =
 * c12 / r^12 - c6 / r^6, with a shift, a force switch or a potential switch. LJ-PME:   adds c6_grid
 * (grid(r^2) - shift), where -grid is what the mesh gives a pair for each unit of c6_grid: (1 -
 * exp(-x) (1 + x + x^2 / 2)) / r^6 with x = (beta r)^2. That is a polynomial too. An excluded pair
 * keeps only this term, without the shift.
 *
 * Functions return the force over the distance, so that atom i feels it times (xi - xj). They take
 * 1/r as zero for an excluded pair, and leave the cut-offs to the caller.
 *
 * The arithmetic works on floats or on vectors of them: to use vectors, define HY_PAIR_REAL and
 * HY_PAIR_POSITIVE_PART before including this file.
 */
#ifndef HY_MD_POTENTIAL_H
#define HY_MD_POTENTIAL_H

#include "device/dialect.h"

#ifndef HY_PAIR_REAL
#define HY_PAIR_REAL float
#define HY_PAIR_POSITIVE_PART(x) hy_max(x, 0.0f)
#endif
typedef HY_PAIR_REAL hy_pair_real;

/* Atoms that are not excluded may coincide, as a virtual site does with its atom. A loop for forces
 * adds HY_TINY_R2 to r^2, which keeps r^-6 finite and changes no other distance. A loop for
 * energies takes r^2 as at least HY_SMALLEST_R2, as GROMACS does, which keeps r^-12 finite. In
 * nm^2. */
#define HY_TINY_R2 1e-12f
#define HY_SMALLEST_R2 3.82e-7f

enum { HY_LJ_SHIFT, HY_LJ_FORCE_SWITCH, HY_LJ_POTENTIAL_SWITCH };
enum { HY_SCREEN_TERMS = 24 };

typedef struct {
    float coulomb_cutoff2; /* nm^2 */
    float lj_cutoff2;
    float coulomb_factor; /* qq is this times both charges. */
    float coulomb_shift;
    /* 1/nm, for excluded.h. 0 without that mesh, and negative for a prolate splitting. */
    float ewald_beta, lj_beta;

    /* Polynomials in t = r^2 t_scale + t_offset, lowest power first, zero past their last term:
     * -screen, and its force over r. */
    float t_scale, t_offset;
    int32_t force_terms; /* 1 for a reaction field */
    int32_t energy_terms;
    float screen_force[HY_SCREEN_TERMS];
    float screen_energy[HY_SCREEN_TERMS];

    int32_t lj_modifier;
    float lj_switch;        /* Where switching starts, nm. */
    float inv_switch_width; /* 1/nm */
    float shift6, shift12;  /* Added to r^-6 and to r^-12. */
    /* With d = r - lj_switch, a force switch adds p (a d^2 + b d^3) to the force of r^-p. */
    float a6, b6, a12, b12;

    /* Polynomials as above, in r^2 grid_t_scale - 1. There are no terms without LJ-PME. */
    float grid_t_scale, grid_shift;
    int32_t grid_force_terms, grid_energy_terms;
    float grid_force[HY_SCREEN_TERMS];
    float grid_energy[HY_SCREEN_TERMS];
} hy_pair_potential;

/* `terms` must be a constant where speed matters. */
HY_INLINE hy_pair_real hy_polynomial(const float *c, int terms, hy_pair_real t)
{
    hy_pair_real sum = c[terms - 1] * t + c[terms - 2];

    HY_UNROLL
    for (int i = terms - 3; i >= 0; i--)
        sum = sum * t + c[i];
    return sum;
}

HY_INLINE hy_pair_real hy_screen_variable(const hy_pair_potential *p, hy_pair_real r2)
{
    return p->t_offset == 0 ? r2 * p->t_scale : r2 * p->t_scale + p->t_offset;
}

/* Per unit of qq. */
HY_INLINE hy_pair_real hy_coulomb_force(const hy_pair_potential *p, int terms, hy_pair_real r2,
                                        hy_pair_real inv_r)
{
    if (terms == 1)
        return inv_r * inv_r * inv_r + p->screen_force[0];
    return inv_r * inv_r * inv_r + hy_polynomial(p->screen_force, terms, hy_screen_variable(p, r2));
}

/* Per unit of qq. `included` is 1, or 0 for an excluded pair. */
HY_INLINE hy_pair_real hy_coulomb_energy(const hy_pair_potential *p, int terms, hy_pair_real r2,
                                         hy_pair_real inv_r, hy_pair_real included)
{
    return inv_r - included * p->coulomb_shift +
           hy_polynomial(p->screen_energy, terms, hy_screen_variable(p, r2));
}

typedef struct {
    hy_pair_real force, energy;
} hy_pair_result;

/* f6 is 6 c6 and f12 is 12 c12. The energy of an excluded pair is the caller's to drop. */
HY_INLINE hy_pair_result hy_lennard_jones(const hy_pair_potential *p, int modifier, hy_pair_real f6,
                                          hy_pair_real f12, hy_pair_real r2, hy_pair_real inv_r)
{
    const hy_pair_real inv_r2 = inv_r * inv_r;
    const hy_pair_real inv_r6 = inv_r2 * inv_r2 * inv_r2;
    hy_pair_real v6 = inv_r6 + p->shift6;
    hy_pair_real v12 = inv_r6 * inv_r6 + p->shift12;
    hy_pair_result lj;

    lj.force = (f12 * inv_r6 - f6) * inv_r6 * inv_r2;
    if (modifier == HY_LJ_FORCE_SWITCH) {
        const hy_pair_real d = HY_PAIR_POSITIVE_PART(r2 * inv_r - p->lj_switch);
        const hy_pair_real d2 = d * d;

        lj.force += (f12 * (p->a12 + p->b12 * d) - f6 * (p->a6 + p->b6 * d)) * (d2 * inv_r);
        v6 -= (2.0f * p->a6 + 1.5f * p->b6 * d) * (d2 * d);
        v12 -= (4.0f * p->a12 + 3.0f * p->b12 * d) * (d2 * d);
    }
    lj.energy = f12 * v12 * (1.0f / 12) - f6 * v6 * (1.0f / 6);
    if (modifier == HY_LJ_POTENTIAL_SWITCH) {
        const hy_pair_real u =
            HY_PAIR_POSITIVE_PART(r2 * inv_r - p->lj_switch) * p->inv_switch_width;
        const hy_pair_real s = 1.0f + u * u * u * (-10.0f + u * (15.0f - 6.0f * u));
        const hy_pair_real w = u * (1.0f - u);

        lj.force = lj.force * s + lj.energy * (30.0f * p->inv_switch_width) * w * w * inv_r;
        lj.energy *= s;
    }
    return lj;
}

/* These two are per unit of c6_grid. */
HY_INLINE hy_pair_real hy_grid_force(const hy_pair_potential *p, int terms, hy_pair_real r2)
{
    return hy_polynomial(p->grid_force, terms, r2 * p->grid_t_scale - 1.0f);
}

HY_INLINE hy_pair_real hy_grid_energy(const hy_pair_potential *p, int terms, hy_pair_real r2,
                                      hy_pair_real included)
{
    return hy_polynomial(p->grid_energy, terms, r2 * p->grid_t_scale - 1.0f) -
           included * p->grid_shift;
}

#endif

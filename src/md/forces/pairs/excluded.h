/* What remains of an excluded pair at any distance: the terms that cancel its part of a mesh's sum.
 * Within the cut-offs they are the polynomials of potential.h. */
#ifndef HY_MD_PAIR_EXCLUDED_H
#define HY_MD_PAIR_EXCLUDED_H

#include "base/units.h"
#include "md/forces/pairs/potential.h"

/* How many terms the screening polynomials have; constants where speed matters. */
typedef struct {
    int force, energy;
    int grid_force, grid_energy; /* Zero without LJ-PME. */
} hy_screen_terms;

/* Within the cut-off, per unit of qq. */
HY_INLINE hy_pair_result hy_screening(const hy_pair_potential *p, hy_screen_terms terms, float r2)
{
    const hy_pair_result v = {hy_coulomb_force(p, terms.force, r2, 0),
                              hy_coulomb_energy(p, terms.energy, r2, 0, 0)};

    return v;
}

/* The same for LJ-PME, per unit of c6_grid. `included` is 1, or 0 for an excluded pair. */
HY_INLINE hy_pair_result hy_grid_screening(const hy_pair_potential *p, hy_screen_terms terms,
                                           float r2, float included)
{
    const hy_pair_result v = {hy_grid_force(p, hy_imax(terms.grid_force, 2), r2),
                              hy_grid_energy(p, hy_imax(terms.grid_energy, 2), r2, included)};

    return v;
}

/* Per unit of qq. Beyond the cut-off, a reaction field has none. */
HY_INLINE hy_pair_result hy_excluded_coulomb(const hy_pair_potential *p, hy_screen_terms terms,
                                             float r2)
{
    hy_pair_result v;

    if (r2 < p->coulomb_cutoff2)
        return hy_screening(p, terms, r2);

    const float beta = p->ewald_beta;
    const float inv_r = hy_rsqrt(r2);

    if (beta < 0) {
        v.energy = -inv_r;
        v.force = -inv_r * inv_r * inv_r;
        return v;
    }
    const float gaussian = (float)(2 / sqrt(HY_PI)) * beta * hy_exp(-beta * beta * r2);

    v.energy = -hy_erf(beta * r2 * inv_r) * inv_r;
    v.force = (gaussian + v.energy) * inv_r * inv_r;
    return v;
}

/* With LJ-PME, per unit of c6_grid. */
HY_INLINE hy_pair_result hy_excluded_dispersion(const hy_pair_potential *p, hy_screen_terms terms,
                                                float r2)
{
    hy_pair_result v;

    if (r2 < p->lj_cutoff2)
        return hy_grid_screening(p, terms, r2, 0);

    const float x = p->lj_beta * p->lj_beta * r2;
    const float inv_r6 = 1 / (r2 * r2 * r2);

    v.energy = (1 - hy_exp(-x) * (1 + x + 0.5f * x * x)) * inv_r6;
    v.force = (6 * v.energy - hy_exp(-x) * x * x * x * inv_r6) / r2;
    return v;
}

#endif

/* Sets this step's masses, and the lengths that its constraints are to reach: the next step's.
 *
 * Layout: `masses` is [atoms] and `drift_masses` [groups]: the mass at first_step, and its
 * derivative by lambda. `first_bonds` are LINCS's at that step; see constraints/lincs_piece.h.
 * Launch: any grid.
 */
#include "md/alchemy/lambda_sums.h"
#include "md/motion/constraints/lincs_piece.h"
#include "md/motion/integrate/coupling_settings.h"

HY_INLINE float inverse_mass(hy_float2 mass, float lambda_change)
{
    return 1.0f / (mass.x + lambda_change * mass.y);
}

/* Those of weight zero only pad. */
HY_INLINE void reweigh(HY_GLOBAL hy_lincs_coupling *couplings, int first, int end, float inv_mass)
{
    for (int n = first; n < end; n++) {
        const float old = couplings[n].weight;

        couplings[n].weight = old < 0 ? -inv_mass : old > 0 ? inv_mass : 0.0f;
    }
}

HY_KERNEL void hy_grow(hy_alchemy_job job, HY_GLOBAL const double *lambdas,
                       HY_GLOBAL const hy_progress *progress, int64_t first_step, int count,
                       int piece_count, HY_GLOBAL const hy_float2 *masses,
                       HY_GLOBAL const int32_t *changing, HY_GLOBAL const hy_double2 *drift_masses,
                       HY_GLOBAL const hy_lincs_piece *pieces,
                       HY_GLOBAL const hy_lincs_bond *first_bonds, HY_GLOBAL hy_lincs_bond *bonds,
                       HY_GLOBAL hy_lincs_coupling *couplings, HY_GLOBAL hy_int4 *measured,
                       HY_GLOBAL hy_float4 *v, HY_GLOBAL hy_coupling_settings *s)
{
    HY_GLOBAL const double *of_masses = hy_listed_lambdas(job.path, lambdas, HY_OF_MASSES);
    HY_GLOBAL const double *of_bonds = hy_listed_lambdas(job.path, lambdas, HY_OF_BONDS);
    const int64_t step = progress->first_step + progress->elapsed + job.offset;
    const float heavier = (float)(hy_lambda_along(job.path, of_masses, step) -
                                  hy_lambda_along(job.path, of_masses, first_step));
    const float longer = (float)(hy_lambda_along(job.path, of_bonds, step + 1) -
                                 hy_lambda_along(job.path, of_bonds, first_step));

    HY_FOR_EACH(i, count) {
        v[changing[i]].w = inverse_mass(masses[changing[i]], heavier);
    }
    HY_FOR_EACH(group, s->drift_groups) {
        s->drift_mass[group] = drift_masses[group].x + heavier * drift_masses[group].y;
    }
    for (int p = hy_group_id(); p < piece_count; p += hy_group_count()) {
        const hy_lincs_piece piece = pieces[p];

        for (int b = hy_local_id(); b < piece.count; b += hy_local_size()) {
            hy_lincs_bond c = first_bonds[piece.first_bond + b];

            if (c.growth == 0 && masses[c.i].y == 0 && masses[c.j].y == 0)
                continue;
            c.length += longer * c.growth;
            c.inv_mass_i = inverse_mass(masses[c.i], heavier);
            c.inv_mass_j = inverse_mass(masses[c.j], heavier);
            c.reduced_mass = 1.0f / (c.inv_mass_i + c.inv_mass_j);
            bonds[piece.first_bond + b] = c;
            reweigh(couplings + piece.first_coupling, c.first, c.middle, c.inv_mass_i);
            reweigh(couplings + piece.first_coupling, c.middle, c.end, c.inv_mass_j);
            if (b < piece.owned)
                measured[c.index].z = hy_float_bits(c.length);
        }
    }
}

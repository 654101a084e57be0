/* The force q E(t) on every atom. As in GROMACS, it has no virial. See also energy.h.
 *
 * Layout: charges is [atoms], with state A's and its change; or absent, like lambdas. links is
 *         [state][atoms], with only state A if lambdas is absent.
 * Launch: any grid, in whole subgroups.
 */
#include "md/domain/box.h"
#include "md/domain/own_force.h"
#include "md/domain/progress.h"
#include "md/domain/sums.h"
#include "md/forces/dipole/link.h"
#include "md/forces/field/wave.h"
#include "system/lambda.h"

HY_KERNEL void hy_field_forces(hy_waves waves, hy_layout layout, int offset,
                               HY_GLOBAL const hy_progress *progress, hy_lambda_path path,
                               HY_GLOBAL const double *lambdas, HY_GLOBAL const hy_float2 *charges,
                               HY_GLOBAL const hy_float4 *x, HY_GLOBAL int64_t *wide)
{
    const int64_t step = hy_step_at(progress, offset);
    const double time = waves.first_time + waves.dt * (double)step;
    const float lambda = lambdas ? (float)hy_lambda_now(path, lambdas, HY_OF_COULOMB, step) : 0;
    const hy_vec3 field =
        hy_v3(hy_strength(waves.x, time), hy_strength(waves.y, time), hy_strength(waves.z, time));

    HY_FOR_EACH(atom, layout.atoms) {
        const float charge = lambdas ? charges[atom].x + lambda * charges[atom].y : x[atom].w;

        if (charge != 0)
            hy_add_own_wide_force(layout, wide, atom, hy_scale(charge, field));
    }
}

/* A molecule's net charge counts at the place of its first atom in the box. */
HY_KERNEL void hy_field_energy(hy_waves waves, int atoms, int term, int offset,
                               HY_GLOBAL const hy_progress *progress, hy_lambda_path path,
                               HY_GLOBAL const double *lambdas,
                               HY_GLOBAL const hy_dipole_link *links, HY_GLOBAL const hy_box *box,
                               HY_GLOBAL const hy_float4 *x, HY_GLOBAL int64_t *sums)
{
    HY_SUBGROUP(sg);
    const int64_t step = hy_step_at(progress, offset);
    const double time = waves.first_time + waves.dt * (double)step;
    const double lambda = lambdas ? hy_lambda_now(path, lambdas, HY_OF_COULOMB, step) : 0;
    const hy_vec3 field =
        hy_v3(hy_strength(waves.x, time), hy_strength(waves.y, time), hy_strength(waves.z, time));
    double of_a = 0;
    double slope = 0;

    HY_FOR_EACH(atom, atoms) {
        const hy_dipole_link link = links[atom];
        const hy_vec3 r = link.parent == atom
                              ? hy_wrap(*box, hy_xyz(x[atom]))
                              : hy_separation(*box, hy_xyz(x[atom]), hy_xyz(x[link.parent]));
        const double potential = -hy_dot(field, r);

        of_a += link.charge * potential;
        slope += (links[lambdas ? atoms + atom : atom].charge - link.charge) * potential;
    }
    hy_sum_add_lanes(sg, sums, HY_SUM_FIELD_SLOPE, slope);
    hy_sum_add_lanes(sg, sums, hy_imax(term, 0), term < 0 ? 0 : of_a + lambda * slope);
}

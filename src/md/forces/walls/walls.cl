/* Walls at z = 0 and at the top of the input's box: V = a / r^m - b / r^n for each atom.
 *
 * Layout: strengths is [atoms]: a and b for the lower wall, then for the upper.
 * Launch: any grid, in whole subgroups.
 */
#include "md/domain/box.h"
#include "md/domain/own_force.h"
#include "md/domain/sums.h"
#include "md/forces/walls/settings.h"

HY_INLINE float power_of(float base, int power)
{
    const float square = base * base;
    const float fourth = square * square;

    return (power & 1 ? base : 1) * (power & 2 ? square : 1) * (power & 4 ? fourth : 1) *
           (power & 8 ? fourth * fourth : 1);
}

/* Returns the force away from the wall. An atom behind a wall gets one that ends the run. */
HY_INLINE float wall_force(hy_wall_settings s, float distance, float a, float b, float *energy,
                           hy_partial *r_f)
{
    if (a == 0 && b == 0)
        return 0;

    const float r = hy_max(distance, s.linear_below);
    const float inverse = r > 0 ? 1 / r : INFINITY;
    const float repulsion = a * power_of(inverse, s.repulsion_power);
    const float attraction = b * power_of(inverse, s.attraction_power);
    const float force =
        ((float)s.repulsion_power * repulsion - (float)s.attraction_power * attraction) * inverse;

    *energy += repulsion - attraction + (r - distance) * force;
    *r_f += r * force;
    return force;
}

HY_KERNEL void hy_wall_forces(hy_wall_settings s, hy_layout layout, int add_sums,
                              HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_float4 *x,
                              HY_GLOBAL const hy_float4 *strengths,
                              HY_GLOBAL hy_float2 *wall_energies, HY_GLOBAL int64_t *wide,
                              HY_GLOBAL int64_t *sums)
{
    HY_SUBGROUP(sg);
    hy_partial lower = 0;
    hy_partial upper = 0;
    hy_partial r_f = 0;

    HY_FOR_EACH(atom, layout.atoms) {
        const float z = hy_unstretched_z(x[atom].z, box->cz, s.stretch);
        const hy_float4 own = strengths[atom];
        float below = 0;
        float above = 0;
        const float up = wall_force(s, z, own.x, own.y, &below, &r_f);
        const float force = up - wall_force(s, box->cz / s.stretch - z, own.z, own.w, &above, &r_f);

        lower += below;
        upper += above;
        if (add_sums)
            wall_energies[atom] = hy_make_float2(below, above);
        if (force != 0)
            hy_add_own_wide_force(layout, wide, atom, hy_v3(0, 0, force));
    }
    const double kept_lower = hy_subgroup_sum_double(sg, lower);
    const double kept_upper = hy_subgroup_sum_double(sg, upper);
    const double virial = -0.5 * hy_subgroup_sum_double(sg, r_f);

    if (hy_lane() == 0 && add_sums) {
        hy_sum_add(sums, s.lower_term, kept_lower);
        hy_sum_add(sums, s.upper_term, kept_upper);
        hy_sum_add(sums, HY_TERM_LJ, kept_lower + kept_upper);
        hy_sum_add(sums, HY_SUM_VIRIAL + 8, virial);
    }
}

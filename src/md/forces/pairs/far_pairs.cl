/* The corrections (excluded.h) of the far pairs (far_pairs.h).
 *
 * Layout:  grid_table is [types][types], and absent without LJ-PME.
 * Defines: FORCE_TERMS, ENERGY_TERMS, GRID_FORCE_TERMS and GRID_ENERGY_TERMS, as in the potential.
 * Launch:  any grid, in whole subgroups.
 */
#include "md/domain/forces.h"
#include "md/forces/pairs/excluded.h"
#include "md/forces/pairs/far_list.h"
#include "md/forces/pairs/group_accumulator.h"

/* The list has no fixed order. Multiples of the sums' unit add up exactly in any. */
HY_INLINE double in_whole_units(float value)
{
    return rint(value / HY_SUM_FINE_UNIT) * HY_SUM_FINE_UNIT;
}

/* With `group_energies`, adds the energies to those and nothing else. `summing` asks for the virial
 * and the energies. */
HY_KERNEL void hy_far_pair_forces(hy_pair_potential p, hy_layout layout, int types, int summing,
                                  HY_GLOBAL const hy_far_count *count,
                                  HY_GLOBAL const hy_int2 *list, HY_GLOBAL const hy_box *box,
                                  HY_GLOBAL const hy_float4 *x, HY_GLOBAL const int32_t *slot_of,
                                  HY_GLOBAL const int32_t *sorted_type,
                                  HY_GLOBAL const float *grid_table, HY_GLOBAL int64_t *wide,
                                  HY_GLOBAL int64_t *sums, HY_GLOBAL const int32_t *group_of,
                                  HY_GLOBAL int64_t *group_energies)
{
    hy_await_previous();

    HY_SUBGROUP(sg);
    const hy_screen_terms terms = {HY_FIXED(FORCE_TERMS, p.force_terms),
                                   HY_FIXED(ENERGY_TERMS, p.energy_terms),
                                   HY_FIXED(GRID_FORCE_TERMS, p.grid_force_terms),
                                   HY_FIXED(GRID_ENERGY_TERMS, p.grid_energy_terms)};
    double virial[9] = {0};
    double coulomb_energy = 0;
    double lj_energy = 0;

    HY_FOR_EACH(i, count->listed) {
        const hy_int2 pair = list[i];

        if (pair.x >= layout.atoms) /* Guests; their home computes it. */
            continue;

        const hy_vec3 d = hy_separation(*box, hy_xyz(x[pair.x]), hy_xyz(x[pair.y]));
        const float qq = p.coulomb_factor * x[pair.x].w * x[pair.y].w;
        const hy_pair_result coulomb = hy_excluded_coulomb(&p, terms, hy_norm2(d));
        hy_pair_result lj = {0, 0};
        hy_tensor r_f = {{0}};
        float c6 = 0;

        if (terms.grid_force > 0) {
            c6 = grid_table[sorted_type[slot_of[pair.x]] * types + sorted_type[slot_of[pair.y]]];
            lj = hy_excluded_dispersion(&p, terms, hy_norm2(d));
        }
        if (group_energies) {
            const int index =
                hy_group_energy_index(group_of[pair.x], group_of[pair.y], HY_GROUP_COULOMB);

            hy_group_energy_add(group_energies, index, qq * coulomb.energy);
            hy_group_energy_add(group_energies, index + 1, c6 * lj.energy);
            continue;
        }
        const hy_vec3 f = hy_scale(qq * coulomb.force + c6 * lj.force, d);

        hy_add_wide_force(layout, wide, pair.x, f);
        hy_add_wide_force(layout, wide, pair.y, hy_scale(-1, f));
        if (!summing)
            continue;
        hy_tensor_add_outer(&r_f, d, f);
        HY_UNROLL
        for (int k = 0; k < 9; k++)
            virial[k] += in_whole_units(-0.5f * (float)r_f.m[k]);
        coulomb_energy += in_whole_units(qq * coulomb.energy);
        lj_energy += in_whole_units(c6 * lj.energy);
    }
    /* PoCL mistranslates barriers under a condition, so there the zeros are summed as well. */
    if (summing || !HY_NATIVE_SUBGROUPS) {
        HY_UNROLL
        for (int k = 0; k < 9; k++)
            hy_sum_add_lanes(sg, sums, HY_SUM_VIRIAL + k, virial[k]);
        hy_sum_add_lanes(sg, sums, HY_TERM_COULOMB, coulomb_energy);
        hy_sum_add_lanes(sg, sums, HY_TERM_LJ, lj_energy);
    }
}

/* The group energies of listed pairs and of walls, and the record of all group energies.
 *
 * Layout: group_of and wall_energies are [atoms]; constants is [count], records [record][count].
 * Launch: any grid.
 */
#include "md/domain/progress.h"
#include "md/forces/bonded/geometry.h"
#include "md/forces/pairs/group_accumulator.h"
#include "md/forces/pairs/potential.h"

HY_KERNEL void hy_group_energies_of_listed(int count, HY_GLOBAL const hy_group_pair *pairs,
                                           HY_GLOBAL const hy_box *box,
                                           HY_GLOBAL const hy_float4 *x,
                                           HY_GLOBAL int64_t *group_energies)
{
    const hy_pair_potential unshifted = {0};
    hy_group_accumulator accumulator = {0, 0, 0};

    HY_FOR_EACH(n, count) {
        const hy_group_pair pair = pairs[n];
        const hy_vec3 d = hy_separation(*box, hy_xyz(x[pair.first]), hy_xyz(x[pair.second]));
        const float r2 = hy_max(hy_norm2(d), HY_SMALLEST_R2);
        const float inv_r = hy_rsqrt(r2);

        hy_group_accumulator_add(
            &accumulator, group_energies, pair.index, pair.qq * inv_r,
            hy_lennard_jones(&unshifted, HY_LJ_SHIFT, pair.f6, pair.f12, r2, inv_r).energy);
    }
    hy_group_accumulator_flush(&accumulator, group_energies);
}

HY_KERNEL void hy_group_energies_of_walls(int atoms, int first_wall,
                                          HY_GLOBAL const int32_t *group_of,
                                          HY_GLOBAL const hy_float2 *wall_energies,
                                          HY_GLOBAL int64_t *group_energies)
{
    hy_group_accumulator lower = {0, 0, 0};
    hy_group_accumulator upper = {0, 0, 0};

    HY_FOR_EACH(atom, atoms) {
        const int group = group_of[atom];

        hy_group_accumulator_add(&lower, group_energies,
                                 hy_group_energy_index(group, first_wall, HY_GROUP_COULOMB), 0,
                                 wall_energies[atom].x);
        hy_group_accumulator_add(&upper, group_energies,
                                 hy_group_energy_index(group, first_wall + 1, HY_GROUP_COULOMB), 0,
                                 wall_energies[atom].y);
    }
    hy_group_accumulator_flush(&lower, group_energies);
    hy_group_accumulator_flush(&upper, group_energies);
}

/* Writes the record that goes with the step's other energies, and resets the group energies. A
 * domain without `records` adds its constants to them, for the leader. */
HY_KERNEL void hy_finish_group_energies(int count, HY_GLOBAL const double *constants,
                                        HY_GLOBAL const hy_progress *progress,
                                        HY_GLOBAL int64_t *group_energies,
                                        HY_GLOBAL double *records)
{
    HY_FOR_EACH(index, count) {
        if (records)
            records[progress->records * count + index] =
                constants[index] + hy_sum_take(group_energies, index);
        else
            hy_group_energy_add(group_energies, index, constants[index]);
    }
}

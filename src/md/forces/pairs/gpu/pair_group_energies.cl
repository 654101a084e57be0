/* The energies of the pair list (list.h), by pair of energy groups.
 *
 * A work-item takes one atom through its cluster's list, so eight of them read the same entries.
 *
 * Defines: ENERGY_TERMS, LJ_MODIFIER and GRID_ENERGY_TERMS as in the potential; LANES in a
 *          subgroup of pair_forces.cl.
 * Launch:  any grid.
 */
#include "md/forces/pairs/gpu/list.h"
#include "md/forces/pairs/group_accumulator.h"
#include "md/forces/pairs/potential.h"

HY_KERNEL void
hy_pair_group_energies(hy_pair_potential p, int slots, hy_list_room room, int types,
                       HY_GLOBAL const hy_list_head *heads, HY_GLOBAL const uint32_t *entries,
                       HY_GLOBAL const uint16_t *masks, HY_GLOBAL const hy_float4 *sorted_x,
                       HY_GLOBAL const int32_t *sorted_type, HY_GLOBAL const int32_t *atom_of,
                       HY_GLOBAL const hy_float2 *lj_table, HY_GLOBAL const float *grid_table,
                       HY_GLOBAL const hy_float4 *images, HY_GLOBAL const int32_t *group_of,
                       HY_GLOBAL int64_t *group_energies)
{
    hy_group_accumulator accumulator = {0, 0, 0};

    HY_FOR_EACH(slot, slots) {
        if (atom_of[slot] < 0)
            continue;
        const int cluster = slot / HY_CLUSTER;
        const hy_list_head head = heads[cluster];
        const int rank = hy_rank_of(head.ranks, slot % HY_CLUSTER);
        const int group = group_of[atom_of[slot]];
        const int row = sorted_type[slot] * types;
        const hy_float4 own = sorted_x[slot];
        HY_GLOBAL const uint32_t *middle = entries + hy_list_middle(room, cluster);
        HY_GLOBAL const uint16_t *mask_end = masks + (int64_t)(cluster + 1) * room.masked_room;

        HY_NO_UNROLL
        for (int place = -head.masked; place < head.inner + head.outer; place++) {
            const uint32_t entry = middle[hy_entry_offset(room, head, place)];
            const int other = hy_entry_slot(entry);
            const int mask = place < 0 ? mask_end[place] >> rank : 0;
            const hy_float4 x = sorted_x[other];
            const hy_vec3 d =
                hy_sub(hy_xyz(own), hy_add(hy_xyz(x), hy_xyz(images[entry >> HY_SLOT_BITS])));
            /* As in pair_forces.cl, so that both take the same pairs at the cut-off. */
            const float r2 = hy_fma(d.x, d.x, hy_fma(d.y, d.y, hy_fma(d.z, d.z, HY_TINY_R2)));

            if (!(r2 < hy_max(p.coulomb_cutoff2, p.lj_cutoff2)) || (mask >> HY_CLUSTER & 1) ||
                atom_of[other] < 0)
                continue;
            /* The outer entries that pair_forces.cl takes with inner ones. */
            const bool with_coulomb =
                (place + head.masked) / LANES * LANES - head.masked < head.inner;
            const int pair = row + sorted_type[other];
            const float included = mask & 1 ? 0.0f : 1.0f;
            const float inv_r = included * hy_fast_rsqrt(hy_max(r2, HY_SMALLEST_R2));
            const float coulomb = own.w * p.coulomb_factor * x.w *
                                  hy_coulomb_energy(&p, ENERGY_TERMS, r2, inv_r, included);
            const hy_float2 f = lj_table[pair];
            float lj = included * hy_lennard_jones(&p, LJ_MODIFIER, f.x, f.y, r2, inv_r).energy;

#if GRID_ENERGY_TERMS > 0
            lj += grid_table[pair] * hy_grid_energy(&p, GRID_ENERGY_TERMS, r2, included);
#endif
            hy_group_accumulator_add(
                &accumulator, group_energies,
                hy_group_energy_index(group, group_of[atom_of[other]], HY_GROUP_COULOMB),
                with_coulomb && r2 < p.coulomb_cutoff2 ? coulomb : 0.0f,
                r2 < p.lj_cutoff2 ? lj : 0.0f);
        }
    }
    hy_group_accumulator_flush(&accumulator, group_energies);
}

/* Short-ranged forces (potential.h) over the pair list (list.h).
 *
 * A lane keeps its listed atom's force in registers over the cluster's eight atoms, and its share
 * of their forces over the whole list.
 *
 * Defines: SUBGROUPS in a group; MIN_GROUPS that a multiprocessor should hold; YIELD, an hy_yield;
 *          FORCE_TERMS, ENERGY_TERMS and LJ_MODIFIER as in the potential; TWO_CUTOFFS if they
 *          differ.
 * Launch:  a subgroup for each cluster.
 */
#include "md/pairs/gpu/list.h"
#include "md/pairs/potential.h"
#include "md/state/box.h"
#include "md/state/forces.h"
#include "md/state/sums.h"

#define WITH_VIRIAL (YIELD >= 1)
#define WITH_ENERGIES (YIELD >= 2)

/* The cluster's atoms, by rank. */
typedef struct {
    hy_float4 x[HY_CLUSTER];    /* w is the charge times the Coulomb factor. */
    int32_t lj_row[HY_CLUSTER]; /* Where its row of the table starts. */
    int32_t slot[HY_CLUSTER];
} tile;

typedef struct {
    hy_vec3 force[HY_CLUSTER];
    float coulomb, lj;
} totals;

/* A listed atom. Lanes past the end of the list get one that is far from everything. */
typedef struct {
    hy_float4 x;
    int slot, type;
} neighbour;

#define NO_ENTRY 0xffffffffU

HY_INLINE neighbour load_neighbour(uint32_t entry, HY_GLOBAL const hy_float4 *HY_RESTRICT sorted_x,
                                   HY_GLOBAL const int32_t *HY_RESTRICT sorted_type,
                                   HY_GLOBAL const hy_float4 *HY_RESTRICT images)
{
    neighbour j = {hy_make_float4(1e5f, 0, 0, 0), -1, 0};

    if (entry != NO_ENTRY) {
        j.slot = hy_entry_slot(entry);
        j.type = sorted_type[j.slot];
        j.x = sorted_x[j.slot];
        j.x = hy_with_w(hy_add(hy_xyz(j.x), hy_xyz(images[entry >> HY_SLOT_BITS])), j.x.w);
    }
    return j;
}

/* Returns the force on j. `masked` and `lj_atoms` are constants, so each use is its own loop. */
HY_INLINE hy_vec3 interact(const hy_pair_potential *p, HY_LOCAL const tile *t, neighbour j,
                           HY_GLOBAL const hy_float2 *HY_RESTRICT lj_table, bool masked, int mask,
                           int lj_atoms, totals *sum)
{
    hy_vec3 force_j = hy_v3(0, 0, 0);

    HY_UNROLL
    for (int k = 0; k < HY_CLUSTER; k++) {
        const hy_float4 xi = t->x[k];
        const hy_vec3 d = hy_sub(hy_xyz(xi), hy_xyz(j.x));
        const float r2 = hy_fma(d.x, d.x, hy_fma(d.y, d.y, hy_fma(d.z, d.z, HY_TINY_R2)));
        const bool excluded = masked && (mask >> k & 1);
        const bool within = r2 < p->coulomb_cutoff2 && !(masked && (mask >> (8 + k) & 1));
        const float inv_r = excluded ? 0.0f : hy_fast_rsqrt(WITH_ENERGIES ? hy_max(r2, HY_SMALLEST_R2) : r2);
        const float qq = xi.w * j.x.w;
        float force = qq * hy_coulomb_force(p, FORCE_TERMS, r2, inv_r);

        if (WITH_ENERGIES) {
            const float energy =
                hy_coulomb_energy(p, ENERGY_TERMS, r2, inv_r, excluded ? 0.0f : 1.0f);

            sum->coulomb += within ? qq * energy : 0.0f;
        }
        if (k < lj_atoms) {
            const hy_float2 f = lj_table[(uint32_t)(t->lj_row[k] + j.type)];
            const hy_lj_result lj = hy_lennard_jones(p, LJ_MODIFIER, f.x, f.y, r2, inv_r);
            const bool reaches = !TWO_CUTOFFS || r2 < p->lj_cutoff2;

            force += reaches ? lj.force : 0.0f;
            if (WITH_ENERGIES)
                sum->lj += within && reaches && !excluded ? lj.energy : 0.0f;
        }
        if (within) {
            sum->force[k] = hy_add_scaled(sum->force[k], force, d);
            force_j = hy_add_scaled(force_j, -force, d);
        }
    }
    return force_j;
}

/* Lanes with the bit keep `high` and the others `low`, each adding that of its partner. */
HY_INLINE hy_vec3 fold(hy_subgroup sg, hy_vec3 low, hy_vec3 high, int bit)
{
    const bool upper = (hy_lane() & bit) != 0;
    hy_vec3 sum;

    sum.x = (upper ? high.x : low.x) + hy_shuffle_xor(sg, upper ? low.x : high.x, bit);
    sum.y = (upper ? high.y : low.y) + hy_shuffle_xor(sg, upper ? low.y : high.y, bit);
    sum.z = (upper ? high.z : low.z) + hy_shuffle_xor(sg, upper ? low.z : high.z, bit);
    return sum;
}

/* Every lane gets the total force on the atom whose rank is its index modulo eight. */
HY_INLINE hy_vec3 reduce_forces(hy_subgroup sg, hy_vec3 *f)
{
    HY_UNROLL
    for (int k = 0; k < 4; k++)
        f[k] = fold(sg, f[k], f[k + 4], 4);
    f[0] = fold(sg, f[0], f[2], 2);
    f[1] = fold(sg, f[1], f[3], 2);
    f[0] = fold(sg, f[0], f[1], 1);
    f[0] = fold(sg, f[0], f[0], 8);
    return fold(sg, f[0], f[0], 16);
}

HY_KERNEL HY_OCCUPANCY(SUBGROUPS *HY_LANES, MIN_GROUPS) void hy_pair_forces(
    hy_pair_potential potential, hy_layout layout, hy_list_room room, int types,
    HY_GLOBAL const hy_list_head *HY_RESTRICT heads, HY_GLOBAL const uint32_t *HY_RESTRICT entries,
    HY_GLOBAL const uint16_t *HY_RESTRICT masks, HY_GLOBAL const hy_float4 *HY_RESTRICT sorted_x,
    HY_GLOBAL const int32_t *HY_RESTRICT sorted_type, HY_GLOBAL const int32_t *HY_RESTRICT atom_of,
    HY_GLOBAL const hy_float2 *HY_RESTRICT lj_table, HY_GLOBAL const hy_float4 *HY_RESTRICT images,
    HY_GLOBAL int32_t *narrow, HY_GLOBAL int64_t *wide, HY_GLOBAL int64_t *sums)
{
    HY_SUBGROUP(sg);
    HY_SHARED tile tiles[SUBGROUPS];
    HY_LOCAL tile *t = &tiles[hy_local_id() / HY_LANES];
    const int index = hy_global_id() / HY_LANES;
    const int lane = hy_lane();

    if (index * HY_CLUSTER >= layout.slots)
        return;
    const hy_list_head head = heads[index];
    const int own_slot = index * HY_CLUSTER + lane % HY_CLUSTER;
    const hy_float4 own_x = sorted_x[own_slot];
    const int own_type = sorted_type[own_slot];

    if (head.masked == 0)
        return;
    if (lane < HY_CLUSTER) {
        const int rank = hy_rank_of(head.ranks, lane);

        t->x[rank] = hy_with_w(hy_xyz(own_x), own_x.w * potential.coulomb_factor);
        t->lj_row[rank] = own_type * types;
        t->slot[rank] = own_slot;
    }
    hy_subgroup_barrier(sg);

    HY_GLOBAL const uint32_t *row =
        entries + (int64_t)index * (room.masked_room + room.plain_room) + room.masked_room;
    HY_GLOBAL const uint16_t *mask_row = masks + (int64_t)(index + 1) * room.masked_room;
    const hy_vec3 origin = hy_xyz(t->x[0]); /* Near the atoms, so the virial keeps its digits. */
    hy_tensor r_f = {{0}};
    totals sum = {{{0, 0, 0}}, 0, 0};
    int place = lane - head.masked;
    uint32_t entry = place < head.plain ? row[place] : NO_ENTRY;

    for (int base = -head.masked; base < head.plain; base += HY_LANES) {
        const neighbour j = load_neighbour(entry, sorted_x, sorted_type, images);
        const int mask = place < 0 ? mask_row[place] : 0;
        hy_vec3 force;

        place += HY_LANES;
        entry = place < head.plain ? row[place] : NO_ENTRY;
        if (base < 0)
            force = interact(&potential, t, j, lj_table, true, mask, HY_CLUSTER, &sum);
        else if (head.lj_atoms <= 3 && !WITH_VIRIAL)
            force = interact(&potential, t, j, lj_table, false, 0, 3, &sum);
        else if (head.lj_atoms <= 5 && !WITH_VIRIAL)
            force = interact(&potential, t, j, lj_table, false, 0, 5, &sum);
        else
            force = interact(&potential, t, j, lj_table, false, 0, HY_CLUSTER, &sum);
        if (force.x != 0 || force.y != 0 || force.z != 0) {
            hy_add_slot_force(layout, narrow, wide, atom_of, j.slot, force);
            if (WITH_VIRIAL)
                hy_tensor_add_outer(&r_f, hy_sub(hy_xyz(j.x), origin), force);
        }
    }

    const hy_vec3 force = reduce_forces(sg, sum.force);

    if (lane < HY_CLUSTER && (force.x != 0 || force.y != 0 || force.z != 0)) {
        hy_add_slot_force(layout, narrow, wide, atom_of, t->slot[lane], force);
        if (WITH_VIRIAL)
            hy_tensor_add_outer(&r_f, hy_sub(hy_xyz(t->x[lane]), origin), force);
    }
    if (WITH_VIRIAL)
        hy_virial_add_lanes(sg, sums, &r_f);
    if (WITH_ENERGIES) {
        hy_sum_add_lanes(sg, sums, HY_TERM_COULOMB, sum.coulomb);
        hy_sum_add_lanes(sg, sums, HY_TERM_LJ, sum.lj);
    }
}

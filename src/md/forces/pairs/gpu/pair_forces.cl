/* Short-ranged forces (potential.h) over the pair list (list.h).
 *
 * A lane keeps its listed atom's force in registers over the cluster's eight atoms, and its share
 * of their forces over the whole list.
 *
 * Defines: SUBGROUPS in a group; ONE_LANE (lanes.h); MIN_GROUPS that a multiprocessor should hold;
 * YIELD, an hy_yield; FORCE_TERMS, ENERGY_TERMS, GRID_FORCE_TERMS, GRID_ENERGY_TERMS and
 * LJ_MODIFIER as in the potential; TWO_CUTOFFS if they differ; POTENTIAL_WORDS, optionally, to make
 * the potential's numbers constants of the code.
 * Launch:  a subgroup for each cluster.
 */
#include "md/forces/pairs/gpu/lanes.h"

#include "md/domain/box.h"
#include "md/domain/forces.h"
#include "md/domain/sums.h"
#include "md/forces/pairs/gpu/list.h"
#include "md/forces/pairs/potential.h"

#define WITH_VIRIAL (YIELD >= 1)
#define WITH_ENERGIES (YIELD >= 2)

typedef union {
    int32_t words[sizeof(hy_pair_potential) / sizeof(int32_t)];
    hy_pair_potential potential;
} potential_words;

/* The cluster's atoms, by rank. */
typedef struct {
    hy_float4 x[HY_CLUSTER];    /* w is the charge times the Coulomb factor. */
    int32_t lj_row[HY_CLUSTER]; /* Where its row of the table starts. */
    int32_t slot[HY_CLUSTER];
} tile;

/* A single lane adds up a whole list, which is too much for a float. */
#if ONE_LANE
typedef double energy_sum;
#else
typedef float energy_sum;
#endif

typedef struct {
    hy_vec3 force[HY_CLUSTER];
    energy_sum coulomb, lj;
    hy_tensor r_f; /* With r from the first atom, so that the virial keeps its digits. */
} totals;

typedef struct {
    hy_float4 x;
    uint32_t slot, type;
} neighbour;

/* What the loops over a cluster's list share. */
typedef struct {
    const hy_pair_potential *potential;
    hy_layout layout;
    HY_LOCAL const tile *tile;
    HY_GLOBAL const hy_float4 *sorted_x, *images;
    HY_GLOBAL const int32_t *sorted_type, *atom_of;
    HY_GLOBAL const hy_float2 *lj_table;
    HY_GLOBAL const float *grid_table;
    HY_GLOBAL int32_t *narrow;
    HY_GLOBAL int64_t *wide;
    /* This lane's next three entries: one with its atom, one as it stands, and one by its place. */
    uint32_t first, first_type;
    hy_float4 first_x;
    uint32_t second;
    HY_GLOBAL const uint32_t *third;
} walk;

HY_INLINE void fetch_ahead(walk *w)
{
    w->first = w->second;
    w->first_type = (uint32_t)w->sorted_type[hy_entry_slot(w->first)];
    w->first_x = w->sorted_x[hy_entry_slot(w->first)];
    w->second = *w->third;
    w->third += HY_LANES;
}

HY_INLINE neighbour next_neighbour(walk *w)
{
    const hy_vec3 x = hy_add(hy_xyz(w->first_x), hy_xyz(w->images[w->first >> HY_SLOT_BITS]));
    const neighbour j = {hy_with_w(x, w->first_x.w), (uint32_t)hy_entry_slot(w->first),
                         w->first_type};

    fetch_ahead(w);
    return j;
}

HY_INLINE void add_force(const walk *w, int slot, hy_float4 x, hy_vec3 force, totals *sum)
{
    if (hy_abs(force.x) + hy_abs(force.y) + hy_abs(force.z) == 0)
        return;
    hy_add_slot_force(w->layout, w->narrow, w->wide, w->atom_of, slot, force);
    if (WITH_VIRIAL)
        hy_tensor_add_outer(&sum->r_f, hy_sub(hy_xyz(x), hy_xyz(w->tile->x[0])), force);
}

/* The next entry of each lane. `masked` and `lj_atoms` are constants, so each use is its own code.
 */
HY_INLINE void interact(walk *w, bool masked, int mask, int lj_atoms, totals *sum)
{
    const hy_pair_potential *p = w->potential;
    const neighbour j = next_neighbour(w);
    hy_vec3 force_j = hy_v3(0, 0, 0);

    HY_UNROLL
    for (int k = 0; k < HY_CLUSTER; k++) {
        const hy_float4 xi = w->tile->x[k];
        const hy_vec3 d = hy_sub(hy_xyz(xi), hy_xyz(j.x));
        const float r2 = hy_fma(d.x, d.x, hy_fma(d.y, d.y, hy_fma(d.z, d.z, HY_TINY_R2)));
        const bool excluded = masked && (mask >> k & 1);
        const bool within = r2 < p->coulomb_cutoff2 && !(masked && (mask >> (8 + k) & 1));
        const float inv_r =
            excluded ? 0.0f : hy_fast_rsqrt(WITH_ENERGIES ? hy_max(r2, HY_SMALLEST_R2) : r2);
        const float qq = xi.w * j.x.w;
        float force = qq * hy_coulomb_force(p, FORCE_TERMS, r2, inv_r);

        if (WITH_ENERGIES) {
            const float energy =
                hy_coulomb_energy(p, ENERGY_TERMS, r2, inv_r, excluded ? 0.0f : 1.0f);

            sum->coulomb += within ? qq * energy : 0.0f;
        }
        if (k < lj_atoms) {
            const hy_float2 f = w->lj_table[(uint32_t)w->tile->lj_row[k] + j.type];
            const hy_pair_result lj = hy_lennard_jones(p, LJ_MODIFIER, f.x, f.y, r2, inv_r);
            const bool reaches = !TWO_CUTOFFS || r2 < p->lj_cutoff2;

            force += reaches ? lj.force : 0.0f;
            if (WITH_ENERGIES)
                sum->lj += within && reaches && !excluded ? lj.energy : 0.0f;
#if GRID_FORCE_TERMS > 0
            const float grid = w->grid_table[(uint32_t)w->tile->lj_row[k] + j.type];

            force += reaches ? grid * hy_grid_force(p, GRID_FORCE_TERMS, r2) : 0.0f;
            if (WITH_ENERGIES) {
                const float energy =
                    hy_grid_energy(p, GRID_ENERGY_TERMS, r2, excluded ? 0.0f : 1.0f);

                sum->lj += within && reaches ? grid * energy : 0.0f;
            }
#endif
        }
        if (within) {
            sum->force[k] = hy_add_scaled(sum->force[k], force, d);
            force_j = hy_add_scaled(force_j, -force, d);
        }
    }
    add_force(w, (int)j.slot, j.x, force_j, sum);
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
    HY_GLOBAL const hy_float2 *HY_RESTRICT lj_table, HY_GLOBAL const float *HY_RESTRICT grid_table,
    HY_GLOBAL const hy_float4 *HY_RESTRICT images, HY_GLOBAL int32_t *narrow,
    HY_GLOBAL int64_t *wide, HY_GLOBAL int64_t *sums)
{
    hy_await_previous();

    HY_SUBGROUP(sg);
    HY_SHARED tile tiles[SUBGROUPS];
    HY_LOCAL tile *t = &tiles[hy_local_id() / HY_LANES];
    const int index = hy_own_cluster();
    const int lane = hy_lane();

    if (index * HY_CLUSTER >= layout.slots)
        return;
    const hy_list_head head = heads[index];

    for (int k = lane; k < HY_CLUSTER; k += HY_LANES) {
        const int slot = index * HY_CLUSTER + k;
        const int rank = head.masked > 0 ? hy_rank_of(head.ranks, k) : k;
        const hy_float4 x = sorted_x[slot];

        t->x[rank] = hy_with_w(hy_xyz(x), x.w * potential.coulomb_factor);
        t->lj_row[rank] = sorted_type[slot] * types;
        t->slot[rank] = slot;
    }
    hy_subgroup_barrier(sg);
    if (head.masked == 0)
        return;

#ifdef POTENTIAL_WORDS
    const potential_words fixed = {{POTENTIAL_WORDS}};
    const hy_pair_potential *p = &fixed.potential;
#else
    const hy_pair_potential *p = &potential;
#endif
    HY_GLOBAL const uint32_t *first = entries + hy_list_middle(room, index) - head.masked + lane;
    HY_GLOBAL const uint16_t *mask_row = masks + (int64_t)(index + 1) * room.masked_room;
    walk w = {p,       layout,   t,          sorted_x, images, sorted_type,
              atom_of, lj_table, grid_table, narrow,   wide};
    totals sum = {{{0, 0, 0}}, 0, 0, {{0}}};
    int place = -head.masked;

    w.second = *first;
    w.third = first + HY_LANES;
    fetch_ahead(&w);
    HY_NO_UNROLL
    for (; place < 0; place += HY_LANES)
        interact(&w, true, place + lane < 0 ? mask_row[place + lane] : 0, HY_CLUSTER, &sum);
    /* In water, a cluster has two to four oxygens. */
    if (!WITH_VIRIAL && head.lj_atoms <= 3) {
        HY_NO_UNROLL
        for (; place < head.plain; place += HY_LANES)
            interact(&w, false, 0, 3, &sum);
    } else if (!WITH_VIRIAL && head.lj_atoms <= 5) {
        HY_NO_UNROLL
        for (; place < head.plain; place += HY_LANES)
            interact(&w, false, 0, 5, &sum);
    } else {
        HY_NO_UNROLL
        for (; place < head.plain; place += HY_LANES)
            interact(&w, false, 0, HY_CLUSTER, &sum);
    }

    if (HY_LANES > 1)
        sum.force[0] = reduce_forces(sg, sum.force);
    for (int k = lane; k < HY_CLUSTER; k += HY_LANES)
        add_force(&w, t->slot[k], t->x[k], sum.force[HY_LANES > 1 ? 0 : k], &sum);
    if (WITH_VIRIAL)
        hy_virial_add_lanes(sg, sums, &sum.r_f);
    if (WITH_ENERGIES) {
        hy_sum_add_lanes(sg, sums, HY_TERM_COULOMB, sum.coulomb);
        hy_sum_add_lanes(sg, sums, HY_TERM_LJ, sum.lj);
    }
}

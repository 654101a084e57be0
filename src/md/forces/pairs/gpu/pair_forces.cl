/* Short-ranged forces (potential.h) over the pair list (list.h).
 *
 * A lane keeps its listed atom's force in registers over the cluster's eight atoms, and its share
 * of their forces over the whole list.
 *
 * Defines: SUBGROUPS in a group; ONE_LANE (lanes.h); MIN_GROUPS that a multiprocessor should hold;
 * SUMS, for the virial and the energies too; FORCE_TERMS, ENERGY_TERMS, GRID_FORCE_TERMS,
 * GRID_ENERGY_TERMS and LJ_MODIFIER as in the potential; LONGER_CUTOFF, 1 for Coulomb's, -1 for
 * that of Lennard-Jones and 0 for neither; POTENTIAL_WORDS, optionally, to make the potential's
 * numbers constants of the code. Most clusters have up to FEW_LJ Lennard-Jones
 * atoms, unless that is 0. LOCAL_TYPES is the number of types, or 0 if their
 * parameters do not fit in local memory. PREFETCH, optionally: the rounds of entries to ask for at
 * once.
 * Launch:  a subgroup for each cluster. It reads the list and the types before it waits.
 */
#include "md/forces/pairs/gpu/lanes.h"

#include "md/domain/box.h"
#include "md/domain/forces.h"
#include "md/domain/sums.h"
#include "md/forces/pairs/gpu/list.h"
#include "md/forces/pairs/potential.h"

typedef union {
    int32_t words[sizeof(hy_pair_potential) / sizeof(int32_t)];
    hy_pair_potential potential;
} potential_words;

/* The cluster's atoms, by rank. */
typedef struct {
    hy_float4 x[HY_CLUSTER]; /* w is the charge times the Coulomb factor. */
    /* With each type, two ranks to an element. The padding spreads types over the banks. */
    hy_float4 lj[LOCAL_TYPES > 0 ? LOCAL_TYPES : 1][HY_CLUSTER / 2 + 1];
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
    hy_list_room room;
    hy_list_head head;
    HY_LOCAL const tile *tile;
    HY_GLOBAL const uint32_t *middle;
    HY_GLOBAL const uint16_t *mask_end;
    HY_GLOBAL const hy_float4 *sorted_x, *images;
    HY_GLOBAL const int32_t *sorted_type, *atom_of;
    HY_GLOBAL const hy_float2 *lj_table;
    HY_GLOBAL const float *grid_table;
    HY_GLOBAL int32_t *narrow;
    HY_GLOBAL int64_t *wide;
    int place; /* Of this lane's next entry. */
    /* Its next two entries: one with its atom, and one as it stands. */
    uint32_t first, first_type;
    hy_float4 first_x;
    uint32_t second;
} walk;

HY_INLINE uint32_t entry_ahead(const walk *w, int rounds)
{
    return w->middle[hy_entry_offset(w->room, w->head, w->place + rounds * HY_LANES)];
}

HY_INLINE void fetch_ahead(walk *w)
{
    const uint32_t slot = hy_opaque((uint32_t)hy_entry_slot(w->second));

    w->first = w->second;
    w->first_type = (uint32_t)w->sorted_type[slot];
    w->first_x = w->sorted_x[slot];
    w->second = entry_ahead(w, 1);
}

HY_INLINE neighbour next_neighbour(walk *w)
{
    const hy_vec3 x = hy_add(hy_xyz(w->first_x), hy_xyz(w->images[w->first >> HY_SLOT_BITS]));
    const neighbour j = {hy_with_w(x, w->first_x.w), (uint32_t)hy_entry_slot(w->first),
                         w->first_type};

    w->place += HY_LANES;
    fetch_ahead(w);
    return j;
}

HY_INLINE void add_force(const walk *w, int slot, hy_float4 x, hy_vec3 force, totals *sum)
{
    const hy_vec3 fixed = hy_scale(w->layout.narrow_scale, force);

    /* hy_add_slot_force needs this same sum. */
    if (hy_abs(fixed.x) + hy_abs(fixed.y) + hy_abs(fixed.z) == 0)
        return;
    hy_add_slot_force(w->layout, w->narrow, w->wide, w->atom_of, slot, force);
    if (SUMS)
        hy_tensor_add_outer(&sum->r_f, hy_sub(hy_xyz(x), hy_xyz(w->tile->x[0])), force);
}

HY_INLINE hy_float2 lj_parameters(const walk *w, int rank, uint32_t type)
{
    if (LOCAL_TYPES == 0)
        return w->lj_table[(uint32_t)w->tile->lj_row[rank] + type];

    const hy_float4 two = w->tile->lj[type][rank / 2];

    return rank % 2 ? hy_make_float2(two.z, two.w) : hy_make_float2(two.x, two.y);
}

/* With LJ-PME's part. */
HY_INLINE hy_pair_result lennard_jones(const walk *w, int rank, uint32_t type, bool excluded,
                                       float r2, float inv_r)
{
    const hy_float2 f = lj_parameters(w, rank, type);
    hy_pair_result lj = hy_lennard_jones(w->potential, LJ_MODIFIER, f.x, f.y, r2, inv_r);

    lj.energy = excluded ? 0.0f : lj.energy;
#if GRID_FORCE_TERMS > 0
    const float c6 = w->grid_table[(uint32_t)w->tile->lj_row[rank] + type];

    lj.force += c6 * hy_grid_force(w->potential, GRID_FORCE_TERMS, r2);
    lj.energy += c6 * hy_grid_energy(w->potential, GRID_ENERGY_TERMS, r2, excluded ? 0.0f : 1.0f);
#endif
    return lj;
}

/* A listed atom, with the force on it so far. */
typedef struct {
    neighbour atom;
    int mask;
    hy_vec3 force;
} visit;

/* The terms between the atom of rank k and a listed one. The three arguments after `w` are
 * constants, so each use is its own code. */
HY_INLINE void interact(const walk *w, int k, bool with_coulomb, bool with_lj, visit *j,
                        totals *sum)
{
    const hy_pair_potential *p = w->potential;
    const hy_float4 xi = w->tile->x[k];
    const hy_vec3 d = hy_sub(hy_xyz(xi), hy_xyz(j->atom.x));
    const float r2 = hy_fma(d.x, d.x, hy_fma(d.y, d.y, hy_fma(d.z, d.z, HY_TINY_R2)));
    const bool excluded = j->mask >> k & 1;
    const bool counted = !(j->mask >> (HY_CLUSTER + k) & 1);
    const bool coulomb_acts = with_coulomb && counted && r2 < p->coulomb_cutoff2;
    const bool lj_acts = with_lj && counted && r2 < p->lj_cutoff2;
    /* The term with the longer cut-off decides whether there is a force at all. */
    const bool lj_decides = !with_coulomb || (with_lj && LONGER_CUTOFF <= 0);
    const float inv_r = excluded ? 0.0f : hy_fast_rsqrt(SUMS ? hy_max(r2, HY_SMALLEST_R2) : r2);
    const float qq = xi.w * j->atom.x.w;
    const float coulomb = hy_coulomb_force(p, FORCE_TERMS, r2, inv_r);
    const hy_pair_result none = {0, 0};
    const hy_pair_result lj =
        with_lj ? lennard_jones(w, k, j->atom.type, excluded, r2, inv_r) : none;
    float force = lj_decides ? lj.force : qq * coulomb;

    if (lj_decides && with_coulomb && (LONGER_CUTOFF == 0 || r2 < p->coulomb_cutoff2))
        force = hy_fma(qq, coulomb, force);
    if (!lj_decides && lj_acts)
        force += lj.force;
    if (lj_decides ? lj_acts : coulomb_acts) {
        sum->force[k] = hy_add_scaled(sum->force[k], force, d);
        j->force = hy_add_scaled(j->force, -force, d);
    }
    if (SUMS) {
        const float energy = hy_coulomb_energy(p, ENERGY_TERMS, r2, inv_r, excluded ? 0.0f : 1.0f);

        sum->coulomb = coulomb_acts ? sum->coulomb + qq * energy : sum->coulomb;
        sum->lj = lj_acts ? sum->lj + lj.energy : sum->lj;
    }
}

/* The next entry of each lane. */
HY_INLINE visit begin_visit(walk *w, bool masked)
{
    const int mask = masked && w->place < 0 ? w->mask_end[w->place] : 0;
    const visit j = {next_neighbour(w), mask, {0, 0, 0}};

    return j;
}

/* Coulomb terms with the whole cluster, and Lennard-Jones terms with its first `lj_atoms`, up to
 * the place `end`. Entries of the next run may fill the last round. */
HY_INLINE void walk_inner(walk *w, int end, bool masked, int lj_atoms, totals *sum)
{
    HY_NO_UNROLL
    for (end += hy_lane(); w->place < end;) {
        visit j = begin_visit(w, masked);

        HY_UNROLL
        for (int k = 0; k < HY_CLUSTER; k++)
            interact(w, k, true, k < lj_atoms, &j, sum);
        add_force(w, (int)j.atom.slot, j.atom.x, j.force, sum);
    }
}

/* Here `lj_atoms` need be no constant. */
HY_INLINE void walk_outer(walk *w, int lj_atoms, totals *sum)
{
    HY_NO_UNROLL
    for (const int end = w->head.inner + w->head.outer + hy_lane(); w->place < end;) {
        visit j = begin_visit(w, false);

        HY_UNROLL
        for (int k = 0; k < HY_CLUSTER; k++) {
            if (FEW_LJ > 0 && (k == FEW_LJ - 1 || k == FEW_LJ) && k >= lj_atoms)
                break;
            interact(w, k, false, true, &j, sum);
        }
        add_force(w, (int)j.atom.slot, j.atom.x, j.force, sum);
    }
}

/* There are only three loops, as more would overflow the cache of instructions. Where most clusters
 * have few Lennard-Jones atoms, the others take their inner entries in the masked loop. */
HY_INLINE void walk_list(walk *w, totals *sum)
{
    const int lj_atoms = hy_lj_atoms(w->head.ranks);
    const int unmasked_lj = FEW_LJ > 0 ? FEW_LJ : HY_CLUSTER;

    walk_inner(w, lj_atoms > unmasked_lj ? w->head.inner : 0, true, HY_CLUSTER, sum);
    walk_inner(w, w->head.inner, false, unmasked_lj, sum);
    walk_outer(w, lj_atoms, sum);
}

/* Every lane gets the total force on the atom whose rank is its index modulo eight. */
HY_INLINE hy_vec3 reduce_forces(hy_subgroup sg, const hy_vec3 *force)
{
    float along[3][HY_CLUSTER];

    HY_UNROLL
    for (int k = 0; k < HY_CLUSTER; k++) {
        along[0][k] = force[k].x;
        along[1][k] = force[k].y;
        along[2][k] = force[k].z;
    }
    const float x = hy_sum_eight(sg, along[0]);
    const float y = hy_sum_eight(sg, along[1]);

    return hy_v3(x, y, hy_sum_eight(sg, along[2]));
}

/* Pair forces exert no torque, so the cluster's virial is symmetric: six sums, and two energies. */
HY_INLINE void add_sums(hy_subgroup sg, HY_GLOBAL int64_t *sums, const totals *t)
{
#if ONE_LANE
    hy_virial_add_lanes(sg, sums, &t->r_f);
    hy_sum_add(sums, HY_TERM_COULOMB, t->coulomb);
    hy_sum_add(sums, HY_TERM_LJ, t->lj);
#else
    /* The element that each lane adds to, in hexadecimal digits from the right. Lanes 8 to 10 have
     * the values of lanes 0 to 2, for the elements below the diagonal. */
    const uint64_t elements = 0x76300840521;
    const int lane = hy_lane();
    const hy_tensor r_f = t->r_f;
    float value[8] = {r_f.m[1], r_f.m[2], r_f.m[5],   r_f.m[0],
                      r_f.m[4], r_f.m[8], t->coulomb, t->lj};
    const float total = hy_sum_eight(sg, value);
    const int element = HY_SUM_VIRIAL + (int)(elements >> 4 * (lane & 15) & 15);
    const int sum = lane == 6 ? HY_TERM_COULOMB : lane == 7 ? HY_TERM_LJ : element;

    if (lane < 11)
        hy_sum_add(sums, sum, lane == 6 || lane == 7 ? total : -0.5f * total);
#endif
}

HY_INLINE int rank_in(const walk *w, int k)
{
    return w->head.masked > 0 ? hy_rank_of(w->head.ranks, k) : k;
}

/* Loads that do not depend on each other are issued together, as a subgroup waits for each in turn.
 */
HY_INLINE void start_walk(hy_subgroup sg, HY_LOCAL tile *t, walk *w, int first_slot, int types)
{
    /* For the tile's Lennard-Jones parameters, a lane takes two ranks, and a type in each round. */
    enum {
        TYPES_A_ROUND = (HY_LANES + HY_CLUSTER / 2 - 1) / (HY_CLUSTER / 2),
        ROUNDS = (LOCAL_TYPES + TYPES_A_ROUND - 1) / TYPES_A_ROUND,
        OWN = (HY_CLUSTER + HY_LANES - 1) / HY_LANES
    };
    const uint32_t lane = (uint32_t)hy_lane();
    const int own = (int)(lane % HY_CLUSTER);
    const int two = (int)(lane % (HY_CLUSTER / 2)), first_type = (int)(lane / (HY_CLUSTER / 2));
    int type[OWN], rank[OWN];
    hy_float4 x[OWN];
    hy_float4 lj[ROUNDS > 0 ? ROUNDS : 1];

    for (int k = 0; k < OWN; k++) {
        type[k] = w->sorted_type[first_slot + own + k];
        rank[k] = rank_in(w, own + k);
    }
    w->second = entry_ahead(w, 0);
    for (int k = 0; k < OWN && lane < HY_CLUSTER; k++) {
        t->lj_row[rank[k]] = type[k] * types;
        t->slot[rank[k]] = first_slot + own + k;
    }
    hy_subgroup_barrier(sg);
    HY_UNROLL
    for (int round = 0; round < ROUNDS; round++) {
        HY_GLOBAL const hy_float2 *even = w->lj_table + hy_opaque(t->lj_row[2 * two] + first_type);
        HY_GLOBAL const hy_float2 *odd =
            w->lj_table + hy_opaque(t->lj_row[2 * two + 1] + first_type);
        const int ahead = round * TYPES_A_ROUND;

        if (round + 1 < ROUNDS || first_type + ahead < LOCAL_TYPES)
            lj[round] = hy_make_float4(even[ahead].x, even[ahead].y, odd[ahead].x, odd[ahead].y);
    }
    hy_await_previous();
    hy_admit_next();
    for (int k = 0; k < OWN; k++)
        x[k] = w->sorted_x[first_slot + own + k];
    fetch_ahead(w);
    HY_UNROLL
    for (int round = 0; round < ROUNDS; round++)
        if (round + 1 < ROUNDS || first_type + round * TYPES_A_ROUND < LOCAL_TYPES)
            t->lj[first_type + round * TYPES_A_ROUND][two] = lj[round];
    for (int k = 0; k < OWN && lane < HY_CLUSTER; k++)
        t->x[rank[k]] = hy_with_w(hy_xyz(x[k]), x[k].w * w->potential->coulomb_factor);
    hy_subgroup_barrier(sg);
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
    hy_await_later();

    HY_SUBGROUP(sg);
    HY_SHARED tile tiles[SUBGROUPS];
    HY_LOCAL tile *t = &tiles[(uint32_t)hy_local_id() / HY_LANES];
    const int index = hy_own_cluster();

    if (index * HY_CLUSTER >= layout.slots)
        return;
#ifdef POTENTIAL_WORDS
    const potential_words fixed = {{POTENTIAL_WORDS}};
    const hy_pair_potential *p = &fixed.potential;
#else
    const hy_pair_potential *p = &potential;
#endif
#if PREFETCH
    if (hy_lane() < PREFETCH) /* While the head is on its way. */
        hy_will_read(entries + hy_list_middle(room, index) + (hy_lane() - 1) * HY_LANES);
#endif
    const hy_list_head head = heads[index];
    walk w = {p,
              layout,
              room,
              head,
              t,
              entries + hy_list_middle(room, index),
              masks + (int64_t)(index + 1) * room.masked_room,
              sorted_x,
              images,
              sorted_type,
              atom_of,
              lj_table,
              grid_table,
              narrow,
              wide,
              hy_lane() - head.masked};
    totals sum = {{{0, 0, 0}}, 0, 0, {{0}}};

    start_walk(sg, t, &w, index * HY_CLUSTER, types);
    if (head.masked == 0)
        return;
    walk_list(&w, &sum);

    if (HY_LANES > 1)
        sum.force[0] = reduce_forces(sg, sum.force);
    HY_NO_UNROLL
    for (int first = 0; first < HY_CLUSTER; first += HY_LANES) {
        const int k = first + hy_lane();

        if (k < HY_CLUSTER)
            add_force(&w, t->slot[k], t->x[k], sum.force[first], &sum);
    }
    if (SUMS)
        add_sums(sg, sums, &sum);
}

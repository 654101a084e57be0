/* Builds the pair list (list.h) from freshly sorted atoms.
 *
 * Of two columns, the parity of their indices says which lists the other, so each cluster gets
 * about half of its neighbours; with domains, half_shell.h says so. Within a column, lower clusters
 * list higher ones.
 *
 * Defines: SUBGROUPS in a group; ONE_LANE (lanes.h); ALL_LJ if nearly every atom has Lennard-Jones
 *          interactions; DOMAINS if only the own columns list pairs.
 * Launch:  a subgroup for each cluster.
 */
#include "md/forces/pairs/gpu/lanes.h"

#include "md/domain/cells.h"
#include "md/domain/forces.h"
#include "md/domain/scan.h"
#include "md/forces/pairs/gpu/list.h"
#include "md/forces/pairs/half_shell.h"

#ifndef DOMAINS
#define DOMAINS 0
#endif

/* Candidates wait in a queue, in pieces of consecutive slots, so that short runs fill the lanes. */
enum { FILTER_WORDS = 64, PIECE = HY_LANES < 4 ? 1 : 4, QUEUE = 256 };

typedef struct {
    hy_float4 atom[HY_CLUSTER]; /* By rank; for r from the centre: -2 r, and r^2. */
    /* A bit for each slot, modulo the filter's size: set if it may need a mask. */
    int32_t filter[FILTER_WORDS];
    uint32_t queue[QUEUE + 2 * HY_LANES / PIECE]; /* The entry of each piece's first slot. */
} workspace;

typedef struct {
    int first_slot, column;
    hy_vec3 centre, half_size;
    int lj_atoms;
    float coulomb_radius2, lj_radius2; /* Negative if none of its atoms has such terms. */
    float radius;                      /* The longer of the two. */
    HY_LOCAL workspace *own;
    HY_GLOBAL const hy_float4 *sorted_x, *images;
    HY_GLOBAL const int32_t *sorted_type;
    HY_GLOBAL uint32_t *middle; /* Of the cluster's row of entries. */
    hy_list_room room;
    int queued, masked, inner, outer;
} cluster;

HY_INLINE int count_below(uint32_t ballot)
{
    return hy_popcount(ballot & ((1U << hy_lane()) - 1));
}

typedef struct {
    uint32_t entry;
    hy_vec3 r; /* From the cluster's centre. */
    bool charged, has_lj;
} candidate;

/* Lists each lane's candidate in the run that it belongs to, if any. */
HY_INLINE void consider(hy_subgroup sg, cluster *c, candidate j)
{
    const int slot = hy_entry_slot(j.entry);
    float nearest = 1e30f; /* These two are less the candidate's r^2. */
    float nearest_lj = 1e30f;

    HY_UNROLL
    for (int k = 0; k < HY_CLUSTER; k++) {
        const hy_float4 a = c->own->atom[k];

        nearest = hy_min(nearest, hy_fma(a.x, j.r.x, hy_fma(a.y, j.r.y, hy_fma(a.z, j.r.z, a.w))));
        nearest_lj = ALL_LJ || k < c->lj_atoms ? nearest : nearest_lj;
    }
    const float r2 = hy_norm2(j.r);
    const bool inside = j.charged && nearest + r2 < c->coulomb_radius2;
    const bool near = inside || (j.has_lj && nearest_lj + r2 < c->lj_radius2);
    const bool marked = c->own->filter[slot >> 5 & (FILTER_WORDS - 1)] >> (slot & 31) & 1;
    const uint32_t masked = hy_ballot(sg, near && marked);
    const uint32_t inner = hy_ballot(sg, inside && !marked);
    const uint32_t outer = hy_ballot(sg, near && !inside && !marked);
    const int rank = (marked   ? c->masked
                      : inside ? c->inner
                               : c->outer) +
                     count_below(marked   ? masked
                                 : inside ? inner
                                          : outer);
    const int room = marked   ? c->room.masked_room
                     : inside ? c->room.inner_room
                              : c->room.outer_room;

    if (near && rank < room)
        c->middle[marked ? -1 - rank : inside ? rank : c->room.inner_room + rank] = j.entry;
    c->masked += hy_popcount(masked);
    c->inner += hy_popcount(inner);
    c->outer += hy_popcount(outer);
}

/* Considers the queued pieces, as many at a time as fill the lanes, and empties the queue. */
HY_INLINE void drain(hy_subgroup sg, cluster *c)
{
    const int per_round = HY_LANES / PIECE;

    for (int i = hy_lane(); i < 2 * per_round; i += HY_LANES)
        c->own->queue[c->queued + i] = hy_distant_entry(0);
    hy_subgroup_barrier(sg);

    HY_LOCAL const uint32_t *piece = c->own->queue + hy_lane() / PIECE;
    uint32_t entry = *piece + hy_lane() % PIECE;
    hy_float4 x = c->sorted_x[hy_entry_slot(entry)];
    int type = c->sorted_type[hy_entry_slot(entry)];

    HY_NO_UNROLL
    for (int done = 0; done < c->queued; done += per_round) {
        const candidate present = {
            entry, hy_add(hy_xyz(x), hy_sub(hy_xyz(c->images[entry >> HY_SLOT_BITS]), c->centre)),
            x.w != 0, type != 0};

        piece += per_round;
        entry = *piece + hy_lane() % PIECE;
        x = c->sorted_x[hy_entry_slot(entry)];
        type = c->sorted_type[hy_entry_slot(entry)];
        consider(sg, c, present);
    }
    hy_subgroup_barrier(sg);
    c->queued = 0;
}

/* Queues each lane's run of slots, rounded out to whole pieces. */
HY_INLINE void enqueue(hy_subgroup sg, cluster *c, int begin, int end, int image)
{
    const int pieces = begin < end ? (end + PIECE - 1) / PIECE - begin / PIECE : 0;
    const uint32_t first = (uint32_t)(begin / PIECE * PIECE) | (uint32_t)image << HY_SLOT_BITS;
    const int after = hy_running_sum(sg, pieces);
    const int total = hy_shuffle_int(sg, after, HY_LANES - 1);

    for (int done = 0; done < total;) {
        const int taken = hy_imin(total - done, QUEUE - c->queued);

        HY_NO_UNROLL
        for (int i = hy_imax(after - pieces, done); i < hy_imin(after, done + taken); i++)
            c->own->queue[c->queued + i - done] = first + (uint32_t)((i - after + pieces) * PIECE);
        c->queued += taken;
        done += taken;
        if (c->queued == QUEUE)
            drain(sg, c);
    }
}

/* How far a point lies outside a cell along one axis, less `reach`; zero if that is negative. */
HY_INLINE float gap(float point, float reach, int cell, float width)
{
    return hy_max(hy_abs(((float)cell + 0.5f) * width - point) - 0.5f * width - reach, 0.0f);
}

/* Lists the neighbours in one periodic image. Each lane finds the run of slots in one column. */
HY_INLINE void list_image(hy_subgroup sg, cluster *c, hy_cells cells, hy_box box,
                          HY_GLOBAL const int32_t *cell_start, int image, hy_vec3 centre)
{
    const float radius = c->radius;
    const hy_vec3 reach = hy_add(c->half_size, hy_v3(radius, radius, 0));
    const int x0 = hy_cell_of((centre.x - reach.x) * box.inv_ax, cells.columns_x);
    const int y0 = hy_cell_of((centre.y - reach.y) * box.inv_by, cells.columns_y);
    const int nx = hy_cell_of((centre.x + reach.x) * box.inv_ax, cells.columns_x) - x0 + 1;
    const int ny = hy_cell_of((centre.y + reach.y) * box.inv_by, cells.columns_y) - y0 + 1;

    for (int base = 0; base < nx * ny; base += HY_LANES) {
        const int i = base + hy_lane();
        const int cx = x0 + i / ny;
        const int cy = y0 + i % ny;
        const int column = cx * cells.columns_y + cy;
        const float dx = gap(centre.x, c->half_size.x, cx, box.ax / (float)cells.columns_x);
        const float dy = gap(centre.y, c->half_size.y, cy, box.by / (float)cells.columns_y);
        const float dz2 = radius * radius - dx * dx - dy * dy;
        const bool ours =
            DOMAINS && column != c->column
                ? hy_lists_in_domain(cells, box, c->column, column, hy_xyz(c->images[image]))
            : ((column ^ c->column) & 1) ? column > c->column
                                         : column <= c->column;
        int begin = 0;
        int end = 0;

        if (i < nx * ny && dz2 > 0 && ours) {
            const float dz = hy_sqrt(dz2) + c->half_size.z;
            HY_GLOBAL const int32_t *start = cell_start + column * (cells.bins + 1);

            if (centre.z + dz > 0 && centre.z - dz < box.cz) {
                begin = start[hy_cell_of((centre.z - dz) * box.inv_cz, cells.bins)];
                end = start[hy_cell_of((centre.z + dz) * box.inv_cz, cells.bins) + 1];
            }
            if (column == c->column)
                begin = hy_imax(begin, c->first_slot + (image < HY_CENTRAL_IMAGE ? HY_CLUSTER : 0));
        }
        enqueue(sg, c, begin, end, image);
    }
}

HY_INLINE void list_images(hy_subgroup sg, cluster *c, hy_cells cells, hy_box box,
                           HY_GLOBAL const int32_t *cell_start)
{
    /* Each lane tries one image, and sees the cluster from within it. */
    HY_NO_UNROLL
    for (int base = 0; base < HY_IMAGES; base += HY_LANES) {
        const int image = base + hy_lane();
        const hy_vec3 centre =
            hy_sub(c->centre, hy_xyz(c->images[hy_imin(image, HY_DISTANT_IMAGE)]));
        const hy_vec3 outside = hy_v3(gap(centre.x, c->half_size.x, 0, box.ax),
                                      gap(centre.y, c->half_size.y, 0, box.by),
                                      gap(centre.z, c->half_size.z, 0, box.cz));
        const bool near = hy_norm2(outside) < c->radius * c->radius;

        for (uint32_t left = hy_ballot(sg, near); left; left &= left - 1) {
            const int lane = hy_ctz(left);
            const float x = hy_shuffle(sg, centre.x, lane);
            const float y = hy_shuffle(sg, centre.y, lane);
            const float z = hy_shuffle(sg, centre.z, lane);

            list_image(sg, c, cells, box, cell_start, base + lane, hy_v3(x, y, z));
        }
    }
}

/* Fillers stand in the place of the first atom. */
HY_INLINE void measure_cluster(cluster *c, int atoms, int ranks)
{
    HY_GLOBAL const hy_float4 *x = c->sorted_x + c->first_slot;
    hy_vec3 low = hy_xyz(x[0]);
    hy_vec3 high = low;

    HY_UNROLL
    for (int k = 1; k < HY_CLUSTER; k++) {
        const hy_float4 at = x[k < atoms ? k : 0];

        low = hy_v3(hy_min(low.x, at.x), hy_min(low.y, at.y), hy_min(low.z, at.z));
        high = hy_v3(hy_max(high.x, at.x), hy_max(high.y, at.y), hy_max(high.z, at.z));
    }
    c->half_size = hy_scale(0.5f, hy_sub(high, low));
    c->centre = hy_add(low, c->half_size);
    for (int k = hy_lane(); k < HY_CLUSTER; k += HY_LANES) {
        const hy_vec3 r = hy_sub(hy_xyz(x[k < atoms ? k : 0]), c->centre);

        c->own->atom[hy_rank_of(ranks, k)] = hy_with_w(hy_scale(-2.0f, r), hy_norm2(r));
    }
}

HY_INLINE int rank_atoms(uint32_t with_lj)
{
    int next_with = 0;
    int next_without = hy_popcount(with_lj);
    int ranks = next_without << (HY_RANK_BITS * HY_CLUSTER);

    HY_UNROLL
    for (int k = 0; k < HY_CLUSTER; k++)
        ranks |= (with_lj >> k & 1 ? next_with++ : next_without++) << (HY_RANK_BITS * k);
    return ranks;
}

HY_INLINE void mark(HY_LOCAL int32_t *filter, int slot)
{
    hy_local_atomic_or_int(filter + (slot >> 5 & (FILTER_WORDS - 1)), (int)(1U << (slot & 31)));
}

/* `needed` grows to the room that the fullest rows need. */
HY_KERNEL HY_OCCUPANCY(SUBGROUPS *HY_LANES, 32 / SUBGROUPS) void hy_pair_search(
    hy_layout layout, hy_cells cells, hy_list_room room,
    HY_GLOBAL const hy_list_radii *HY_RESTRICT list_radii,
    HY_GLOBAL const hy_box *HY_RESTRICT box_now, HY_GLOBAL const hy_float4 *HY_RESTRICT images,
    HY_GLOBAL const int32_t *HY_RESTRICT cell_start,
    HY_GLOBAL const hy_float4 *HY_RESTRICT sorted_x,
    HY_GLOBAL const int32_t *HY_RESTRICT sorted_type, HY_GLOBAL const int32_t *HY_RESTRICT atom_of,
    HY_GLOBAL const int32_t *HY_RESTRICT slot_of,
    HY_GLOBAL const int32_t *HY_RESTRICT first_excluded,
    HY_GLOBAL const int32_t *HY_RESTRICT excluded, HY_GLOBAL hy_list_head *heads,
    HY_GLOBAL uint32_t *entries, HY_GLOBAL uint16_t *masks, HY_GLOBAL hy_list_room *needed)
{
    hy_await_previous();

    HY_SUBGROUP(sg);
    HY_SHARED workspace workspaces[SUBGROUPS];
    HY_LOCAL workspace *own_space = &workspaces[hy_local_id() / HY_LANES];
    HY_LOCAL int32_t *filter = own_space->filter;
    const int index = hy_own_cluster();
    const int lane = hy_lane();
    const hy_box box = *box_now;
    const hy_list_radii radii = *list_radii;
    hy_list_head head = {0, 0, 0, 0};
    uint32_t with_lj = 0;
    bool charged = false;
    int atoms = 0;
    cluster c;

    c.first_slot = index * HY_CLUSTER;
    if (c.first_slot >= layout.slots)
        return;
    HY_UNROLL
    for (int k = 0; k < HY_CLUSTER; k++) {
        atoms += atom_of[c.first_slot + k] >= 0;
        with_lj |= (uint32_t)(sorted_type[c.first_slot + k] != 0) << k;
        charged |= sorted_x[c.first_slot + k].w != 0;
    }
    c.column = hy_column_of(cells, box, hy_xyz(sorted_x[c.first_slot]));
    if (atoms == 0 || (DOMAINS && !hy_owns_column(cells, c.column))) {
        if (lane == 0)
            heads[index] = head;
        return;
    }
    for (int word = lane; word < FILTER_WORDS; word += HY_LANES)
        filter[word] = 0;
    hy_subgroup_barrier(sg);
    for (int k = lane % HY_CLUSTER; k < atoms; k += HY_LANES) {
        const int atom = atom_of[c.first_slot + k];

        mark(filter, c.first_slot + k);
        for (int e = first_excluded[atom] + lane / HY_CLUSTER; e < first_excluded[atom + 1];
             e += (HY_LANES + HY_CLUSTER - 1) / HY_CLUSTER)
            mark(filter, slot_of[excluded[e]]);
    }

    c.own = own_space;
    c.sorted_x = sorted_x;
    c.images = images;
    c.middle = entries + hy_list_middle(room, index);
    c.room = room;
    c.sorted_type = sorted_type;
    c.queued = c.masked = c.inner = c.outer = 0;
    c.lj_atoms = hy_popcount(with_lj);
    c.coulomb_radius2 = charged ? radii.coulomb * radii.coulomb : -1.0f;
    c.lj_radius2 = with_lj ? radii.lj * radii.lj : -1.0f;
    c.radius = hy_max(charged ? radii.coulomb : 0.0f, with_lj ? radii.lj : 0.0f);
    head.ranks = rank_atoms(with_lj);
    measure_cluster(&c, atoms, head.ranks);
    list_images(sg, &c, cells, box, cell_start);
    drain(sg, &c);

    const int padding = -(c.masked + c.inner + c.outer) & (HY_LANES - 1);

    if (c.masked <= room.masked_room && c.inner <= room.inner_room &&
        c.outer + padding <= room.outer_room) {
        head.masked = c.masked;
        head.inner = c.inner;
        head.outer = c.outer;
        if (lane < padding)
            c.middle[room.inner_room + c.outer + lane] = hy_distant_entry(c.first_slot);
    } else if (lane == 0) {
        hy_atomic_max_int(&needed->masked_room, c.masked);
        hy_atomic_max_int(&needed->inner_room, c.inner);
        hy_atomic_max_int(&needed->outer_room, c.outer + padding);
    }
    if (lane == 0)
        heads[index] = head;
    hy_fence();
    hy_subgroup_barrier(sg);

    for (int place = -1 - lane; place >= -head.masked; place -= HY_LANES) {
        const uint32_t entry = c.middle[place];
        const int other = atom_of[hy_entry_slot(entry)];
        const uint32_t own = (uint32_t)(hy_entry_slot(entry) - c.first_slot);
        int mask = 0;

        if (own < HY_CLUSTER && entry >> HY_SLOT_BITS == HY_CENTRAL_IMAGE)
            mask = 0xff00 << hy_rank_of(head.ranks, (int)own);
        /* Several at a time, so that their loads overlap; the last may be taken more than once. */
        for (int e = first_excluded[other], end = first_excluded[other + 1]; e < end; e += 8) {
            HY_UNROLL
            for (int i = 0; i < 8; i++) {
                const uint32_t k =
                    (uint32_t)(slot_of[excluded[hy_imin(e + i, end - 1)]] - c.first_slot);

                mask |= k < HY_CLUSTER ? 1 << hy_rank_of(head.ranks, (int)k) : 0;
            }
        }
        masks[(int64_t)(index + 1) * room.masked_room + place] = (uint16_t)mask;
    }
}

/* Builds the lists of one part; see lists.h.
 *
 * For each cluster, three passes, none with a branch that depends on a single atom:
 * the stretch of each neighbouring column that can be in range is cut into chunks of one vector;
 * the atoms of those chunks that are in range become hits; the hits are ordered by kind.
 */
#include "base/alloc.h"
#include "base/simd.h"
#include "md/forces/pairs/host/lists.h"

#include <math.h>

enum { W = HY_SIMD_WIDTH };

/* A hit is a local atom times HIT_UNIT, plus its kind and its marks. It keeps HY_KIND_CHARGED only
 * within the Coulomb radius. */
enum { MARKS = (1 << HY_CLUSTER) - 1, HIT_UNIT = 8 << HY_CLUSTER, ATOM_BYTES = sizeof(hy_float4) };

/* A vector of neighbouring columns: their middles, and how far their image is raised. */
typedef struct {
    float x[W], y[W], z[W];
} column_vector;

typedef struct {
    hy_vec3 shift;
    int32_t to_local; /* Added to a slot. */
    int32_t end_slot;
    const int32_t *bin_start;
} column_image;

/* The search of one column. The arrays lie in the part's scratch memory. */
typedef struct {
    const hy_host_pairs *pairs;
    hy_pair_part *part;
    const hy_float4 *x;
    const int32_t *atom_of, *slot_of;

    int neighbours;
    int level_neighbours; /* Those before the images along c. */
    column_image *image;
    column_vector *vectors;
    int32_t *chunk_slot, *chunk_neighbour;
    int32_t *hits, *outer_general, *outer_common, *common, *general, *plain;
} column_search;

/* The cluster being searched. Where it has fewer than four atoms, x repeats the first. */
typedef struct {
    int count;
    int slot[HY_CLUSTER];
    hy_vec3 x[HY_CLUSTER];
    float coulomb_radius[HY_CLUSTER], lj_radius[HY_CLUSTER]; /* 0 for an atom without such terms. */
} cluster_atoms;

static hy_status lay_out_scratch(column_search *search)
{
    hy_pair_part *part = search->part;
    const hy_atoms *atoms = search->pairs->atoms;
    const int32_t *cell_start = HY_HOST(&atoms->cell_start);
    const size_t vectors = HY_CEIL_DIV(part->neighbours.count, W);
    size_t most_hits = (size_t)4 * W;

    for (size_t n = 0; n < part->neighbours.count; n++) {
        const hy_slot_range slots =
            hy_column_slots(atoms, cell_start, part->neighbours.at[n].column);

        most_hits += slots.end - slots.first + W;
    }
    if (!HY_ROOM_FOR(&part->scratch, vectors * (W * sizeof(column_image) + sizeof(column_vector)) +
                                         8 * most_hits * sizeof(int32_t)))
        return HY_NO_MEMORY;
    search->image = (column_image *)part->scratch.at;
    search->vectors = (column_vector *)(search->image + vectors * W);
    search->chunk_slot = (int32_t *)(search->vectors + vectors);
    search->chunk_neighbour = search->chunk_slot + most_hits;
    search->hits = search->chunk_neighbour + most_hits;
    search->outer_general = search->hits + most_hits;
    search->outer_common = search->outer_general + most_hits;
    search->common = search->outer_common + most_hits;
    search->general = search->common + most_hits;
    search->plain = search->general + most_hits;
    memset(search->vectors, 0, vectors * sizeof(column_vector));
    return HY_OK;
}

static hy_status begin_column(column_search *search, int column)
{
    const hy_host_pairs *pairs = search->pairs;
    const hy_cells cells = pairs->atoms->cells;
    const int32_t *cell_start = HY_HOST(&pairs->atoms->cell_start);
    const hy_float4 *images = HY_HOST(&pairs->atoms->images);
    hy_pair_part *part = search->part;

    HY_TRY(hy_find_neighbours(pairs, column, &part->neighbours));
    HY_TRY(lay_out_scratch(search));
    search->neighbours = (int)part->neighbours.count;
    for (int n = 0; n < search->neighbours; n++) {
        const hy_neighbour neighbour = part->neighbours.at[n];
        const hy_vec3 shift = hy_xyz(images[neighbour.image]);
        column_vector *vector = &search->vectors[n / W];
        hy_strip strip;

        HY_TRY(hy_find_strip(pairs, part, neighbour, &strip));
        search->image[n] = (column_image){shift, strip.first_local - strip.first_slot,
                                          strip.first_slot + strip.count,
                                          cell_start + (size_t)neighbour.column * (cells.bins + 1)};
        vector->x[n % W] = neighbour.x + 0.5f * pairs->box.ax / (float)cells.columns_x;
        vector->y[n % W] = neighbour.y + 0.5f * pairs->box.by / (float)cells.columns_y;
        vector->z[n % W] = shift.z;
        if (shift.z == 0)
            search->level_neighbours = n + 1;
    }
    return HY_OK;
}

/* Puts a cluster's atoms in the order that the pair loop wants, and describes it. */
static cluster_atoms order_atoms(const column_search *search, int first, int count, hy_cluster *out)
{
    cluster_atoms atoms = {.count = count};
    int kind[HY_CLUSTER], key[HY_CLUSTER];

    *out = (hy_cluster){.lj_atoms = 0};
    for (int i = 0; i < HY_CLUSTER; i++) {
        kind[i] = i < count ? search->pairs->kind[first + i] : 0;

        const bool lj = kind[i] & (HY_KIND_COMMON | HY_KIND_GENERAL);
        const bool lj_only = lj & !(kind[i] & HY_KIND_CHARGED);

        key[i] = (2 - lj - lj_only) * HY_CLUSTER + i;
        out->lj_atoms = (int16_t)(out->lj_atoms + lj);
        out->uncharged = (int16_t)(out->uncharged + lj_only);
    }
    for (int i = 0; i < HY_CLUSTER; i++) {
        const int place =
            (key[0] < key[i]) + (key[1] < key[i]) + (key[2] < key[i]) + (key[3] < key[i]);

        atoms.slot[place] = first + i;
        atoms.coulomb_radius[place] = kind[i] & HY_KIND_CHARGED ? search->pairs->radii.coulomb : 0;
        atoms.lj_radius[place] = place < out->lj_atoms ? search->pairs->radii.lj : 0;
        atoms.x[place] = hy_xyz(search->x[i < count ? first + i : first]);
        out->atom[place] = i < count ? first + i + search->image[0].to_local : HY_CLUSTER_PADDING;
    }
    return atoms;
}

/* Marks the slots that the cluster excludes, and lists them in the part's `marked`. */
static bool mark_exclusions(const column_search *search, const cluster_atoms *atoms)
{
    const int32_t *first = search->pairs->first_excluded;
    const int32_t *excluded = search->pairs->excluded;
    const int32_t *slot_of = search->slot_of;
    hy_pair_part *part = search->part;
    uint8_t *marks = part->marks;
    int atom[HY_CLUSTER];
    size_t count = 0;

    for (int i = 0; i < atoms->count; i++) {
        atom[i] = search->atom_of[atoms->slot[i]];
        count += first[atom[i] + 1] - first[atom[i]];
    }
    if (!HY_ROOM_FOR(&part->marked, count))
        return false;
    part->marked.count = count;
    int32_t *marked = part->marked.at;

    for (int i = 0; i < atoms->count; i++) {
        const int end = first[atom[i] + 1];

        for (int e = first[atom[i]]; e < end; e++) {
            *marked = slot_of[excluded[e]];
            marks[*marked++] |= (uint8_t)(1 << i);
        }
    }
    return true;
}

static void clear_marks(hy_pair_part *part)
{
    const int32_t *marked = part->marked.at;
    uint8_t *marks = part->marks;

    for (size_t i = part->marked.count; i > 0; i--)
        marks[marked[i - 1]] = 0;
}

/* The atoms of a cluster are scattered over the input's order, so their exclusions come from
 * memory. Asks for those of the next cluster, and for where those of the one after it are. */
static void prefetch_exclusions(const column_search *search, int slot)
{
    const hy_host_pairs *pairs = search->pairs;

    if (slot + 3 * HY_CLUSTER > pairs->atoms->layout.slots)
        return;
    for (int i = slot + HY_CLUSTER; i < slot + 2 * HY_CLUSTER; i++) {
        const int next = HY_MAX(search->atom_of[i], 0);

        __builtin_prefetch(pairs->excluded + pairs->first_excluded[next]);
        __builtin_prefetch(search->slot_of + next);
        __builtin_prefetch(pairs->first_excluded + HY_MAX(search->atom_of[i + HY_CLUSTER], 0));
    }
}

/* The first bin of each column that the cluster can reach, and the bin after the last. */
HY_SIMD_INLINE void bins_in_reach(const hy_host_pairs *pairs, const cluster_atoms *atoms,
                                  const column_vector *columns, int32_t *first, int32_t *end)
{
    const hy_cells cells = pairs->atoms->cells;
    const float slack = hy_cell_slack(pairs->box);
    const float half_x = 0.5f * pairs->box.ax / (float)cells.columns_x + slack;
    const float half_y = 0.5f * pairs->box.by / (float)cells.columns_y + slack;
    const hy_vf zero = hy_vsplat(0);
    hy_vf low = hy_vsplat(2 * pairs->box.cz);
    hy_vf high = hy_vsplat(-pairs->box.cz);
    hy_vf widest = zero;

    for (int i = 0; i < HY_CLUSTER; i++) {
        const hy_vf dx = hy_vmax(hy_vabs(hy_vload(columns->x) - atoms->x[i].x) - half_x, zero);
        const hy_vf dy = hy_vmax(hy_vabs(hy_vload(columns->y) - atoms->x[i].y) - half_y, zero);
        const float radius = hy_max(atoms->coulomb_radius[i], atoms->lj_radius[i]) + slack;
        const hy_vf dz2 = radius * radius - dx * dx - dy * dy;
        const hy_vf dz = hy_vkeep(hy_vless(zero, dz2), dz2 * hy_vrsqrt(dz2));

        low = hy_vmin(atoms->x[i].z - dz, low);
        high = hy_vmax(atoms->x[i].z + dz, high);
        widest = hy_vmax(dz, widest);
    }
    const float per_nm = (float)cells.bins * pairs->box.inv_cz;
    const hy_vf last_bin = hy_vsplat((float)(cells.bins - 1));

    low = (low - hy_vload(columns->z) - slack) * per_nm;
    high = (high - hy_vload(columns->z) + slack) * per_nm;
    const hy_vmask reached = hy_vless(zero, widest) & hy_vless(zero, high);

    hy_vstore_int(first, hy_vtruncate(hy_vmin(hy_vmax(low, zero), last_bin)));
    hy_vstore_int(end, hy_vtruncate(hy_vkeep(reached, hy_vmin(high, last_bin) + 1.0f)));
}

/* In the cluster's own column, only slots from `after` on are taken. Returns how many chunks. */
static int cut_chunks(const column_search *search, const cluster_atoms *atoms, int after)
{
    const hy_host_pairs *pairs = search->pairs;
    const float top =
        hy_max(hy_max(atoms->x[0].z, atoms->x[1].z), hy_max(atoms->x[2].z, atoms->x[3].z));
    const bool near_top = top + pairs->radius + hy_cell_slack(pairs->box) > pairs->box.cz;
    const int neighbours = near_top ? search->neighbours : search->level_neighbours;
    int32_t *chunk_slot = search->chunk_slot;
    int32_t *chunk_neighbour = search->chunk_neighbour;
    int chunks = 0;

    for (int base = 0; base < neighbours; base += W) {
        const int lanes = HY_MIN(W, neighbours - base);
        const column_image *image = search->image + base;
        int32_t first_bin[W];
        int32_t end_bin[W];

        bins_in_reach(pairs, atoms, &search->vectors[base / W], first_bin, end_bin);
        for (int lane = 0; lane < lanes; lane++) {
            const int end = image[lane].bin_start[end_bin[lane]];
            int slot = HY_MAX(image[lane].bin_start[first_bin[lane]], after);

            do {
                const int wanted = (int)((unsigned)(HY_MAX(end - slot, 0) + W - 1) / W);

                hy_vstore_int(chunk_slot + chunks, slot + W * hy_vlanes());
                hy_vstore_int(chunk_neighbour + chunks, hy_vsplat_int(base + lane));
                chunks += HY_MIN(wanted, W);
                slot += W * W;
            } while (slot < end);
            after = 0;
        }
    }
    return chunks;
}

/* With d the vector from the cluster's first atom to a candidate, and u that to another atom of the
 * cluster, the squared distance between those two is d.d + (u.u - 2 u.d). Returns how many hits. */
static int test_chunks(const column_search *search, const cluster_atoms *atoms, int chunks)
{
    const hy_host_pairs *pairs = search->pairs;
    const float *x = pairs->coordinate[0];
    const float *y = pairs->coordinate[1];
    const float *z = pairs->coordinate[2];
    const uint8_t *kind = pairs->kind;
    const uint8_t *marks = search->part->marks;
    const column_image *images = search->image;
    const int32_t *chunk_slot = search->chunk_slot;
    const int32_t *chunk_neighbour = search->chunk_neighbour;
    const hy_vec3 origin = atoms->x[0];
    int32_t *hits = search->hits;
    hy_vec3 u[HY_CLUSTER];
    float u2[HY_CLUSTER] = {0};
    float for_coulomb[HY_CLUSTER], for_lj[HY_CLUSTER]; /* u.u less the square of a radius. */
    float extent2 = 0;
    int count = 0;

    for (int i = 1; i < HY_CLUSTER; i++) {
        u[i] = hy_sub(atoms->x[i], origin);
        u2[i] = hy_norm2(u[i]);
        u[i] = hy_scale(-2.0f, u[i]);
        extent2 = hy_max(extent2, u2[i]);
    }
    /* In a gas the cluster may be far longer than the radius, and the terms above cancel. */
    for (int i = 0; i < HY_CLUSTER; i++) {
        for_coulomb[i] =
            u2[i] - atoms->coulomb_radius[i] * atoms->coulomb_radius[i] - 1e-6f * extent2;
        for_lj[i] = u2[i] - atoms->lj_radius[i] * atoms->lj_radius[i] - 1e-6f * extent2;
    }

    for (int c = 0; c < chunks; c++) {
        const column_image *image = &images[chunk_neighbour[c]];
        const size_t slot = (size_t)chunk_slot[c];
        const hy_vf dx = hy_vload(x + slot) + image->shift.x - origin.x;
        const hy_vf dy = hy_vload(y + slot) + image->shift.y - origin.y;
        const hy_vf dz = hy_vload(z + slot) + image->shift.z - origin.z;
        const hy_vi slots = chunk_slot[c] + hy_vlanes();
        const hy_vf minus_d2 = -dx * dx - dy * dy - dz * dz;
        const hy_vi kinds = hy_vload_bytes(kind + slot);
        hy_vf coulomb = hy_vsplat(for_coulomb[0]);
        hy_vf lj = hy_vsplat(for_lj[0]);

        for (int i = 1; i < HY_CLUSTER; i++) {
            const hy_vf cross = u[i].x * dx + u[i].y * dy + u[i].z * dz;

            coulomb = hy_vmin(for_coulomb[i] + cross, coulomb);
            lj = hy_vmin(for_lj[i] + cross, lj);
        }
        const hy_vmask inside = hy_vless(coulomb, minus_d2) & hy_vany_bit(kinds, HY_KIND_CHARGED);
        const hy_vmask hit =
            (inside | (hy_vless(lj, minus_d2) & hy_vany_bit(kinds, HY_KIND_CHARGED - 1))) &
            hy_vless_int(slots, hy_vsplat_int(image->end_slot));
        const hy_vi outside =
            (hy_vi)hy_vkeep((hy_vmask)~inside, (hy_vf)hy_vsplat_int(HY_KIND_CHARGED));

        count += hy_vcompress(hits + count, hit,
                              (slots + image->to_local) * HIT_UNIT | (kinds & ~outside) |
                                  hy_vload_bytes(marks + slot));
    }
    return count;
}

HY_SIMD_INLINE hy_vi offsets_of(hy_vi hits)
{
    return (hits & -HIT_UNIT) >> 3;
}

_Static_assert(HIT_UNIT >> 3 == ATOM_BYTES, "offsets_of turns hits into bytes");

/* How many hits are of each run. The general run starts with the cluster's own atoms. */
typedef struct {
    int outer_general, outer_common, common, general, plain;
} run_lengths;

HY_SIMD_INLINE run_lengths sort_hits(const column_search *search, int hits, int own)
{
    run_lengths n = {.general = own};

    /* The padding is plain, so it ends up last. */
    hy_vstore_int(search->hits + hits, hy_vlanes() * HIT_UNIT);
    for (int h = 0; h < hits; h += W) {
        const hy_vi hit = hy_vload_int(search->hits + h);
        const hy_vmask marked = hy_vany_bit(hit, MARKS);
        const hy_vmask inner = hy_vany_bit(hit, HY_KIND_CHARGED);
        const hy_vmask common = hy_vany_bit(hit, HY_KIND_COMMON) & ~marked;
        const hy_vmask general = hy_vany_bit(hit, HY_KIND_GENERAL) & ~marked;

        n.outer_general +=
            hy_vcompress(search->outer_general + n.outer_general, general & ~inner, hit);
        n.outer_common += hy_vcompress(search->outer_common + n.outer_common, common & ~inner, hit);
        n.common += hy_vcompress(search->common + n.common, common & inner, hit);
        n.general += hy_vcompress(search->general + n.general, marked | (general & inner), hit);
        n.plain += hy_vcompress(search->plain + n.plain, hy_vno_bit(hit, HY_KIND_CHARGED - 1), hit);
    }
    /* The first run is whole vectors, and gives its last few to the general one. */
    const int spare = n.outer_general % W;

    n.outer_general -= spare;
    hy_vstore_int(search->general + n.general,
                  hy_vload_int(search->outer_general + n.outer_general));
    n.general += spare;
    n.plain = hits + own - n.outer_general - n.outer_common - n.common - n.general;
    return n;
}

HY_SIMD_INLINE int32_t *append(int32_t *list, const int32_t *hits, int count)
{
    for (int i = 0; i < count; i += W)
        hy_vstore_int(list + i, offsets_of(hy_vload_int(hits + i)));
    return list + count;
}

/* Returns the first of the new details. */
static int32_t *append_types(hy_pair_part *part, const int32_t *run, int vectors)
{
    const int32_t *type = part->type.at;
    int32_t *details = part->details.at + part->details.count;

    for (int i = 0; i < vectors * W; i++)
        details[i] = type[(uint32_t)run[i] / ATOM_BYTES];
    part->details.count += (size_t)vectors * W;
    return details;
}

/* Appends the cluster's list. Kinds follow one another without padding, since the common run can
 * take outer atoms too, and the general run atoms of any kind. */
static void write_list(const column_search *search, const cluster_atoms *atoms, int hits,
                       hy_cluster *cluster)
{
    hy_pair_part *part = search->part;
    int32_t *list = part->lists.at + part->lists.count;
    const int own = atoms->count - 1;

    for (int i = 0; i < own; i++)
        search->general[i] = cluster->atom[i + 1] * HIT_UNIT | part->marks[atoms->slot[i + 1]];

    const run_lengths n = sort_hits(search, hits, own);
    const int commons = n.outer_common + n.common;
    int32_t *end = append(list, search->outer_general, n.outer_general);

    end = append(end, search->outer_common, n.outer_common);
    end = append(end, search->common, n.common);
    end = append(end, search->general, n.general);
    end = append(end, search->plain, n.plain);
    hy_vstore_int(end, hy_vlanes() * ATOM_BYTES);

    const int vectors = HY_CEIL_DIV(hits + own, W);

    cluster->outer_general = n.outer_general / W;
    cluster->outer_common = n.outer_common / W;
    cluster->common = commons / W - cluster->outer_common;
    cluster->general = HY_CEIL_DIV(commons + n.general, W) - commons / W;
    cluster->plain = vectors - cluster->outer_general - HY_CEIL_DIV(commons + n.general, W);
    part->lists.count += (size_t)vectors * W;
    append_types(part, list, cluster->outer_general);

    int32_t *marked =
        commons % W +
        append_types(part, list + n.outer_general + commons - commons % W, cluster->general);

    for (int i = 0; i < n.general; i++)
        marked[i] |= (search->general[i] & MARKS) * HY_DETAIL_EXCLUDED;
    /* Atom i + 1 of the cluster pairs only with those before it. */
    for (int i = 0; i < own; i++)
        marked[i] |= (MARKS << (i + 1) & MARKS) * (HY_DETAIL_EXCLUDED | HY_DETAIL_SKIPPED);
}

static hy_status search_cluster(const column_search *search, int first, int count)
{
    hy_pair_part *part = search->part;
    hy_cluster *cluster = &part->clusters.at[part->clusters.count++];
    const cluster_atoms atoms = order_atoms(search, first, count, cluster);

    prefetch_exclusions(search, first);
    if (!mark_exclusions(search, &atoms))
        return HY_NO_MEMORY;
    const int hits = test_chunks(search, &atoms, cut_chunks(search, &atoms, first + HY_CLUSTER));
    const size_t room = (size_t)hits + (size_t)4 * W;
    const bool fits = HY_ROOM_FOR(&part->lists, part->lists.count + room) &&
                      HY_ROOM_FOR(&part->details, part->details.count + room);

    if (fits)
        write_list(search, &atoms, hits, cluster);
    clear_marks(part);
    return fits ? HY_OK : HY_NO_MEMORY;
}

static hy_status reset(const hy_host_pairs *pairs, hy_pair_part *part)
{
    part->width = W;
    part->clusters.count = 0;
    part->lists.count = W;
    part->details.count = 0;
    part->strips.count = 0;
    memset(part->first_strip, -1, pairs->columns * sizeof *part->first_strip);
    if (!HY_ROOM_FOR(&part->clusters, (part->end_slot - part->first_slot) / HY_CLUSTER) ||
        !HY_ROOM_FOR(&part->type, HY_FIRST_LOCAL) || !HY_ROOM_FOR(&part->lists, (size_t)2 * W))
        return HY_NO_MEMORY;
    hy_vstore_int(part->lists.at, hy_vlanes() * ATOM_BYTES);
    part->type.count = HY_FIRST_LOCAL;
    memset(part->type.at, 0, HY_FIRST_LOCAL * sizeof *part->type.at);
    return HY_OK;
}

hy_status HY_SIMD_NAME(hy_search_part)(const hy_host_pairs *pairs, hy_pair_part *part)
{
    const hy_atoms *atoms = pairs->atoms;
    const int32_t *cell_start = HY_HOST(&atoms->cell_start);
    column_search search = {.pairs = pairs,
                            .part = part,
                            .x = HY_HOST(&atoms->sorted_x),
                            .atom_of = HY_HOST(&atoms->atom_of),
                            .slot_of = HY_HOST(&atoms->slot_of)};

    HY_TRY(reset(pairs, part));
    for (int column = HY_MAX(part->first_column, atoms->cells.first_own);
         column < atoms->cells.end_own; column++) {
        const hy_slot_range slots = hy_column_slots(atoms, cell_start, column);
        const int first = HY_MAX(slots.first, part->first_slot);
        const int end = HY_MIN(slots.end, part->end_slot);

        if (slots.first >= part->end_slot)
            break;
        if (first < end)
            HY_TRY(begin_column(&search, column));
        for (int slot = first; slot < end; slot += HY_CLUSTER)
            HY_TRY(search_cluster(&search, slot, HY_MIN(HY_CLUSTER, end - slot)));
    }
    hy_vstore_int(part->lists.at + part->lists.count, hy_vlanes() * ATOM_BYTES);
    if (!HY_ROOM_FOR(&part->x, part->type.count) || !HY_ROOM_FOR(&part->f, part->type.count))
        return HY_NO_MEMORY;
    return HY_OK;
}

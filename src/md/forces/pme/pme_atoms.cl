/* The mesh's first and last kernels, which go by atom.
 *
 * Layout: the potential (kJ/mol/e) is [NX][NY][NZ].
 * Defines: those of bins.h, GROUP, LEADS, and GATHER_LANES, a power of two; DOMAINS if only the own
 *          columns are spread.
 */
#include "md/domain/forces.h"
#include "md/domain/progress.h"
#include "md/forces/pme/bins.h"
#include "md/forces/pme/check.h"
#include "md/forces/pme/own_part.h"

enum { SLOTS_TOGETHER = 32 }; /* These go to the same part of their planes. */

/* Takes the next place in a bin, if `wanted`. A subgroup's atoms fall in few bins, and additions to
 * one count wait for one another, so the first lane in each bin takes the places of all. */
HY_INLINE int take_place_together(hy_subgroup sg, bool wanted, int bin, HY_GLOBAL int32_t *counts)
{
    uint32_t alike = hy_ballot(sg, wanted);
    int first = 0;

    HY_UNROLL
    for (int bit = 1; bit < BINS; bit *= 2) {
        const uint32_t with_bit = hy_ballot(sg, bin & bit);

        alike &= bin & bit ? with_bit : ~with_bit;
    }
    const int rank = hy_popcount(alike & ((1U << hy_lane()) - 1));

    if (wanted && rank == 0)
        first = hy_atomic_add_int(counts + bin * COUNT_PITCH, hy_popcount(alike));
    return rank + hy_shuffle_int(sg, first, wanted ? hy_ctz(alike) : 0);
}

HY_INLINE void store_entry(int bin, int place, hy_int4 entry, HY_GLOBAL int32_t *counts,
                           HY_GLOBAL hy_int4 *entries, HY_GLOBAL int32_t *overflow_bins)
{
    if (place >= CAPACITY) {
        place = hy_atomic_add_int(counts + BINS * COUNT_PITCH, 1);
        overflow_bins[place] = bin;
        bin = BINS;
    }
    entries[bin * CAPACITY + place] = entry;
}

/* The first slot that is spread, and the one after the last. */
HY_INLINE hy_int2 slots_to_spread(int slots, hy_own_part part, HY_GLOBAL const int32_t *cell_start)
{
    const hy_int2 own = DOMAINS ? hy_own_slots(part.cells, cell_start) : hy_make_int2(0, slots);

    return DOMAINS ? hy_make_int2(own.x, hy_imin(own.y, own.x + part.room)) : own;
}

/* `scale` turns a charge into the mesh's fixed-point units.
 * Launch: a work-item for each slot. */
HY_KERNEL HY_GROUP_SIZE(GROUP, 1, 1) void pme_bin(
    int slots, HY_GLOBAL const hy_float4 *HY_RESTRICT sorted_x,
    HY_GLOBAL const hy_box *HY_RESTRICT boxes, float scale, HY_GLOBAL int32_t *HY_RESTRICT counts,
    HY_GLOBAL hy_int4 *HY_RESTRICT entries, HY_GLOBAL int32_t *HY_RESTRICT overflow_bins,
    HY_GLOBAL int64_t *sums, hy_own_part own_part, HY_GLOBAL const int32_t *HY_RESTRICT cell_start,
    HY_GLOBAL hy_progress *progress)
{
    hy_await_later();
    if (LEADS) /* So that the spreading groups have their places before the pair kernel starts. */
        hy_admit_next();
    hy_await_previous();
    hy_admit_next();

    HY_SUBGROUP(sg);
    const hy_int2 own = slots_to_spread(slots, own_part, cell_start);
    const hy_float4 atom = sorted_x[hy_imin(own.x + hy_global_id(), slots - 1)];
    float whole[3];
    float rest[3];

    hy_mesh_locate(hy_make_mesh_frame(boxes[0], NX, NY, NZ), atom.x, atom.y, atom.z, whole, rest);
    const hy_int4 entry =
        hy_make_int4(pack_coordinate(whole[0], rest[0], NX), pack_coordinate(whole[1], rest[1], NY),
                     pack_coordinate(whole[2], rest[2], NZ), hy_float_bits(scale * atom.w));
    const int first_strip = point_of(entry.z) / STRIP;
    const int last_strip = step_from(point_of(entry.z), hy_imin(ORDER, NZ) - 1, NZ) / STRIP;
    /* The points may go all the way round, and end in the strip where they began. */
    const bool wraps = point_of(entry.z) + hy_imin(ORDER, NZ) > NZ;
    const int strips = hy_imin(last_strip - first_strip + 1 + (wraps ? STRIPS : 0), STRIPS);
    const int part = (int)((uint32_t)hy_global_id() / SLOTS_TOGETHER % PARTS);
    const int plane_bins = point_of(entry.x) * PLANE_BINS + part;
    const bool charged = own.x + hy_global_id() < own.y && atom.w != 0;
    const int place = take_place_together(sg, charged, plane_bins + first_strip, counts);

    if (HY_DEBUG)
        hy_count_if_not_finite(atom, sums);
    if (DOMAINS && hy_global_id() == 0 && hy_own_slots(own_part.cells, cell_start).y > own.y)
        hy_report_outgrown(progress, own_part.offset, HY_OUTGREW_ROOM, 0);
    if (!charged)
        return;
    if (DOMAINS && !hy_may_start_at(own_part, point_of(entry.x), NX))
        hy_report_outgrown(progress, own_part.offset, HY_OUTGREW_PLANES, 0);
    store_entry(plane_bins + first_strip, place, entry, counts, entries, overflow_bins);
    HY_NO_UNROLL
    for (int i = 1; STRIPS > 1 && i < strips; i++) {
        const int bin = plane_bins + (int)((uint32_t)(first_strip + i) % STRIPS);

        store_entry(bin, hy_atomic_add_int(counts + bin * COUNT_PITCH, 1), entry, counts, entries,
                    overflow_bins);
    }
}

/* The points around an atom: the lowest along each axis, and the weights of all. */
typedef struct {
    int x, y, z;
    float weight[3][ORDER], slope[3][ORDER];
} stencil;

HY_INLINE void find_stencil(hy_mesh_frame frame, hy_float4 atom, stencil *s)
{
    float whole[3];
    float rest[3];

    hy_mesh_locate(frame, atom.x, atom.y, atom.z, whole, rest);
    HY_UNROLL
    for (int d = 0; d < 3; d++)
        window_weights(rest[d], s->weight[d], s->slope[d]);
    s->x = wrap(hy_round_to_int(whole[0]), NX);
    s->y = wrap(hy_round_to_int(whole[1]), NY);
    s->z = wrap(hy_round_to_int(whole[2]), NZ);
}

/* One lane's share of the potential's gradient at an atom, in mesh coordinates. */
HY_INLINE void interpolate(const stencil *s, int lane, HY_GLOBAL const float *potential,
                           float *gradient)
{
#if ORDER <= 5
    HY_UNROLL
#else
    HY_NO_UNROLL
#endif
    for (int first = 0; first < ORDER; first += GATHER_LANES) {
        const int k = first + lane;
        const int column = step_from(s->z, hy_imin(k, ORDER - 1), NZ);
        float value = 0;
        float by_x = 0;
        float by_y = 0;

        HY_UNROLL
        for (int i = 0; i < ORDER; i++) {
            const uint32_t plane = step_from(s->x, i, NX) * NY * NZ + column;
            float row_value = 0;
            float row_by_y = 0;

            HY_UNROLL
            for (int j = 0; j < ORDER; j++) {
                const float point = potential[plane + (uint32_t)(step_from(s->y, j, NY) * NZ)];

                row_value += s->weight[1][j] * point;
                row_by_y += s->slope[1][j] * point;
            }
            value += s->weight[0][i] * row_value;
            by_x += s->slope[0][i] * row_value;
            by_y += s->weight[0][i] * row_by_y;
        }
        gradient[0] += pick(s->weight[2], k) * by_x;
        gradient[1] += pick(s->weight[2], k) * by_y;
        gradient[2] += pick(s->slope[2], k) * value;
    }
}

/* The slot of the `index`-th of those atoms, or the one past the own slots if it is none of them.
 */
HY_INLINE int slot_to_gather(hy_layout layout, hy_int2 own, int whose, int index,
                             HY_GLOBAL const int32_t *atom_of, HY_GLOBAL const int32_t *slot_of)
{
    const int slot = own.x + index;

    if (whose == HY_GATHER_HOME)
        return slot < own.y && atom_of[slot] < layout.atoms ? slot : own.y;
    if (whose == HY_GATHER_GUESTS)
        return index < layout.guests && slot_of[layout.atoms + index] >= own.x
                   ? slot_of[layout.atoms + index]
                   : own.y;
    return slot;
}

/* Also empties the bins.
 * Launch: GATHER_LANES work-items for each slot, or for each guest, side by side along z. */
HY_KERNEL HY_GROUP_SIZE(GROUP, 1, 1) void pme_gather(
    hy_layout layout, HY_GLOBAL const hy_float4 *HY_RESTRICT sorted_x,
    HY_GLOBAL const hy_box *HY_RESTRICT boxes, HY_GLOBAL const float *HY_RESTRICT potential,
    HY_GLOBAL const int32_t *HY_RESTRICT atom_of, HY_GLOBAL int32_t *narrow,
    HY_GLOBAL int64_t *wide, HY_GLOBAL int32_t *HY_RESTRICT counts, hy_own_part own_part,
    HY_GLOBAL const int32_t *HY_RESTRICT cell_start, int whose,
    HY_GLOBAL const int32_t *HY_RESTRICT slot_of)
{
    hy_await_later();
    if (!LEADS) /* Most groups start late anyway. */
        hy_await_previous();

    HY_SUBGROUP(sg);
    const hy_int2 own = slots_to_spread(layout.slots, own_part, cell_start);
    const int slot =
        slot_to_gather(layout, own, DOMAINS ? whose : HY_GATHER_ALL,
                       (int)((uint32_t)hy_global_id() / GATHER_LANES), atom_of, slot_of);
    const int lane = (int)((uint32_t)hy_global_id() % GATHER_LANES);
    const hy_float4 atom = sorted_x[hy_imin(slot, layout.slots - 1)];
    const hy_mesh_frame frame = hy_make_mesh_frame(boxes[0], NX, NY, NZ);
    float gradient[3] = {0, 0, 0};
    float f[3];
    stencil around;

    find_stencil(frame, atom, &around);
    if (LEADS)
        hy_await_previous();
    hy_admit_next();
    if (!DOMAINS || slot < own.y)
        interpolate(&around, lane, potential, gradient);
    HY_UNROLL
    for (int mask = 1; mask < GATHER_LANES; mask *= 2) {
        HY_UNROLL
        for (int d = 0; d < 3; d++)
            gradient[d] += hy_shuffle_xor(sg, gradient[d], mask);
    }
    hy_mesh_force(frame, atom.w, gradient, f);
    if (lane == 0 && slot < own.y && atom.w != 0)
        hy_add_slot_force(layout, narrow, wide, atom_of, slot, hy_v3(f[0], f[1], f[2]));
    HY_NO_UNROLL
    for (int bin = hy_global_id(); bin <= BINS; bin += hy_global_size())
        counts[bin * COUNT_PITCH] = 0;
}

/* Chooses the atoms that other domains need, and takes in this one's guests. See tables.h.
 *
 * Layout: counts is [ranks][chunks] and totals [ranks], of atoms (x) and exclusions (y). peer_of
 * has the domain of each HY_HALO_RUN listed atoms or guests. mail and routes as in comm/link.h.
 * Launch: in the order below; any grid, unless stated. */
#include "md/domain/progress.h"
#include "md/forces/pairs/far_list.h"
#include "md/forces/pairs/halo/tables.h"

/* The sort leaves that to this kernel, as a second time might move an atom to another column. */
HY_KERNEL void hy_wrap_home_atoms(int atoms, HY_GLOBAL const hy_box *box, HY_GLOBAL hy_float4 *x)
{
    HY_FOR_EACH(atom, atoms) {
        const hy_float4 old = x[atom];

        x[atom] = hy_with_w(hy_wrap(*box, hy_xyz(old)), old.w);
    }
}

HY_KERNEL void hy_mark_columns(hy_cells cells, int count, HY_GLOBAL const int32_t *atoms,
                               HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_float4 *x,
                               HY_GLOBAL int32_t *holds)
{
    HY_FOR_EACH(i, count) {
        hy_atomic_max_int(holds + hy_column_of(cells, *box, hy_xyz(x[atoms[i]])), 1);
    }
}

HY_KERNEL void hy_find_needs(hy_halo_shape s, HY_GLOBAL const hy_box *box,
                             HY_GLOBAL const int32_t *owner, HY_GLOBAL const int32_t *holds,
                             HY_GLOBAL uint64_t *needed)
{
    HY_FOR_EACH(i, HY_LAYERS * s.rule.cells.columns_x * s.rule.cells.columns_y) {
        needed[i] = hy_domains_near(s.rule, *box, i / HY_LAYERS, i % HY_LAYERS, owner, holds) &
                    ~((uint64_t)1 << s.rank);
    }
}

/* Runs twice. Without `lists`, it counts each chunk's atoms. With it, the counts have become the
 * places where they start, and it lists them, with where their exclusions start. */
HY_KERNEL void hy_list_needed_atoms(hy_halo_shape s, int lists, HY_GLOBAL const hy_halo_peer *peers,
                                    HY_GLOBAL const hy_box *box_now, HY_GLOBAL const hy_float4 *x,
                                    HY_GLOBAL const int32_t *first_excluded,
                                    HY_GLOBAL const uint64_t *needed,
                                    HY_GLOBAL const hy_int2 *totals, HY_GLOBAL hy_int2 *counts,
                                    HY_GLOBAL int32_t *listed, HY_GLOBAL int32_t *starts)
{
    const hy_box box = *box_now;

    HY_FOR_EACH(chunk, s.chunks) {
        const int first = chunk * HY_HALO_CHUNK;
        uint64_t of_atom[HY_HALO_CHUNK];
        uint64_t of_any = 0;

        HY_UNROLL
        for (int k = 0; k < HY_HALO_CHUNK; k++) {
            const hy_vec3 at = hy_xyz(x[hy_imin(first + k, s.atoms - 1)]);

            of_atom[k] = first + k < s.atoms ? hy_domains_needing(s.rule, box, at, needed) : 0;
            of_any |= of_atom[k];
        }
        for (int to = 0; to < s.ranks && !lists; to++)
            counts[to * s.chunks + chunk] = hy_make_int2(0, 0);
        for (; of_any; of_any &= of_any - 1) {
            const int to = hy_lowest_domain(of_any);
            hy_int2 count = counts[to * s.chunks + chunk];

            HY_UNROLL
            for (int k = 0; k < HY_HALO_CHUNK; k++) {
                if (!(of_atom[k] >> to & 1))
                    continue;
                if (lists && count.x < totals[to].x) {
                    listed[peers[to].first + count.x] = first + k;
                    starts[peers[to].first + count.x] = count.y;
                }
                count.x++;
                count.y += first_excluded[first + k + 1] - first_excluded[first + k];
            }
            counts[to * s.chunks + chunk] = count;
        }
    }
}

/* Turns the counts into starts. A list without room stays empty.
 * Launch: a group of at most HY_SCAN_GROUP for each domain. */
HY_KERNEL void hy_scan_needed_atoms(hy_halo_shape s, int offset,
                                    HY_GLOBAL const hy_halo_peer *peers, HY_GLOBAL hy_int2 *counts,
                                    HY_GLOBAL hy_int2 *totals, HY_GLOBAL hy_progress *progress)
{
    HY_SHARED hy_int2 of_item[HY_SCAN_GROUP];
    const int to = hy_group_id();
    const int share = (s.chunks + hy_local_size() - 1) / hy_local_size();
    const int begin = to * s.chunks + hy_imin(hy_local_id() * share, s.chunks);
    const int end = hy_imin(begin + share, (to + 1) * s.chunks);
    hy_int2 sum = hy_make_int2(0, 0);

    for (int i = begin; i < end; i++)
        sum = hy_make_int2(sum.x + counts[i].x, sum.y + counts[i].y);
    of_item[hy_local_id()] = sum;
    hy_barrier();
    sum = hy_make_int2(0, 0);
    for (int item = 0; item < hy_local_id(); item++)
        sum = hy_make_int2(sum.x + of_item[item].x, sum.y + of_item[item].y);
    for (int i = begin; i < end; i++) {
        const hy_int2 count = counts[i];

        counts[i] = sum;
        sum = hy_make_int2(sum.x + count.x, sum.y + count.y);
    }
    if (hy_local_id() == hy_local_size() - 1) {
        const bool fits =
            sum.x == 0 || (sum.x < peers[to].room && sum.y <= peers[to].exclusion_room);

        totals[to] = fits ? sum : hy_make_int2(0, 0);
        if (!fits)
            hy_report_outgrown(progress, offset, HY_OUTGREW_ROOM, 0);
    }
    hy_barrier();
}

/* Where `other` is among the `count` atoms of a list, or -1. It is no further from `place` than its
 * index is from that of the atom there, and mostly just so far. */
HY_INLINE int place_of(HY_GLOBAL const int32_t *list, int count, int place, int other)
{
    const int furthest = hy_imin(hy_imax(place + other - list[place], 0), count - 1);
    int low = hy_imin(place, furthest);
    int high = hy_imax(place, furthest);

    if (list[furthest] == other)
        return furthest;
    while (low < high) {
        const int middle = low + (high - low) / 2;

        if (list[middle] < other)
            low = middle + 1;
        else
            high = middle;
    }
    return list[low] == other ? low : -1;
}

/* `marks` has HY_CANDIDATE and HY_UNTETHERED for each exclusion, shifted down to a byte. */
HY_KERNEL void hy_post_atoms(hy_halo_shape s, HY_GLOBAL const hy_halo_peer *peers,
                             HY_GLOBAL const uint8_t *peer_of, HY_GLOBAL const hy_int2 *routes,
                             HY_GLOBAL const hy_int2 *totals, HY_GLOBAL int32_t *listed,
                             HY_GLOBAL const int32_t *starts, HY_GLOBAL const hy_float4 *x,
                             HY_GLOBAL const int32_t *type, HY_GLOBAL const int32_t *first_excluded,
                             HY_GLOBAL const int32_t *excluded, HY_GLOBAL const uint8_t *marks,
                             HY_GLOBAL hy_float4 *mail)
{
    HY_FOR_EACH(i, s.listed) {
        const int to = peer_of[i / HY_HALO_RUN];
        const hy_halo_peer peer = peers[to];
        const int place = i - peer.first;
        HY_GLOBAL hy_float4 *positions = mail + routes[to].x;
        HY_GLOBAL int32_t *words = (HY_GLOBAL int32_t *)(positions + peer.room);

        if (place >= totals[to].x) {
            listed[i] = -1;
            positions[place] = hy_filler();
            words[peer.room + place] = totals[to].y;
            continue;
        }

        const int atom = listed[i];
        HY_GLOBAL int32_t *exclusion = words + 2 * peer.room + starts[i];

        positions[place] = x[atom];
        words[place] = type[atom];
        words[peer.room + place] = starts[i];
        for (int e = first_excluded[atom]; e < first_excluded[atom + 1]; e++) {
            const int other = place_of(listed + peer.first, totals[to].x, place, excluded[e]);

            *exclusion++ = other < 0 ? place : other | marks[e] * HY_CANDIDATE;
        }
    }
}

/* The guests' candidates must be zeros, which are no far pairs. */
HY_KERNEL void hy_take_guests(hy_halo_shape s, HY_GLOBAL const hy_halo_peer *peers,
                              HY_GLOBAL const uint8_t *peer_of, HY_GLOBAL const hy_int2 *routes,
                              HY_GLOBAL const hy_float4 *mail, HY_GLOBAL hy_float4 *x,
                              HY_GLOBAL int32_t *slot_of, HY_GLOBAL int32_t *type,
                              HY_GLOBAL int32_t *first_excluded, HY_GLOBAL int32_t *excluded,
                              HY_GLOBAL hy_int2 *candidates)
{
    HY_FOR_EACH(i, s.guests) {
        const int from = peer_of[i / HY_HALO_RUN];
        const hy_halo_peer peer = peers[from];
        const int place = i - peer.first;
        const int atom = s.atoms + i;
        HY_GLOBAL const hy_float4 *positions = mail + routes[from].y;
        HY_GLOBAL const int32_t *words = (HY_GLOBAL const int32_t *)(positions + peer.room);
        HY_GLOBAL const int32_t *start = words + peer.room + place;

        x[atom] = positions[place];
        slot_of[atom] = -1;
        first_excluded[atom] = peer.first_exclusion + start[0];
        if (hy_is_filler(positions[place]))
            continue;
        type[atom] = words[place];
        for (int e = start[0]; e < start[1]; e++) {
            const int entry = words[2 * peer.room + e];
            const int other = atom - place + (entry & (HY_CANDIDATE - 1));

            excluded[peer.first_exclusion + e] = other;
            if (s.has_candidates && (entry & HY_CANDIDATE))
                candidates[s.to_candidate + peer.first_exclusion + e] =
                    hy_make_int2(atom | (entry & HY_UNTETHERED), other);
        }
    }
}

/* Posts a trait of the listed atoms; or, if `takes`, takes that of the guests. Traits of `before`
 * words in all precede it. */
HY_KERNEL void hy_copy_trait(hy_halo_shape s, int takes, int before, int words,
                             HY_GLOBAL const hy_halo_peer *peers, HY_GLOBAL const uint8_t *peer_of,
                             HY_GLOBAL const hy_int2 *routes, HY_GLOBAL const int32_t *listed,
                             HY_GLOBAL int32_t *table, HY_GLOBAL int32_t *mail)
{
    HY_FOR_EACH(i, takes ? s.guests : s.listed) {
        const int other = peer_of[i / HY_HALO_RUN];
        const hy_halo_peer peer = peers[other];
        const int atom = takes ? s.atoms + i : listed[i];
        HY_GLOBAL int32_t *sent = mail + 4 * (takes ? routes[other].y : routes[other].x) +
                                  (6 + before) * peer.room + peer.exclusion_room +
                                  (i - peer.first) * words;

        for (int w = 0; w < words; w++) {
            if (takes)
                table[atom * words + w] = sent[w];
            else
                sent[w] = atom < 0 ? 0 : table[atom * words + w];
        }
    }
}

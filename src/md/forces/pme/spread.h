/* A group spreads the charges on its strip of one plane; see bins.h.
 *
 * The strip is [NY + ORDER - 1][STRIP_PITCH] in local memory, in fixed point. The rows past NY are
 * periodic copies.
 */
#ifndef HY_MD_PME_SPREAD_H
#define HY_MD_PME_SPREAD_H

#include "md/forces/pme/bins.h"

#define STRIP_PITCH (STRIP | 1)
#define STRIP_POINTS ((NY + ORDER - 1) * STRIP_PITCH)

enum { RUN = 32 };

/* The entries that reach a strip are in its own bin and those of the ORDER - 1 planes below. They
 * are indexed in runs from each bin in turn, so that the first can be loaded before the counts are
 * known. If a bin is full, ORDER looks at each entry of the overflow list follow. */
typedef struct {
    int x, strip; /* Or part. */
    HY_GLOBAL const int32_t *counts;
    HY_GLOBAL const hy_int4 *entries;
    HY_GLOBAL const int32_t *overflow_bins;
} strip_sources;

typedef struct {
    hy_int4 entry;
    int planes_below;
    bool exists;
} source;

HY_INLINE int bin_below(const strip_sources *s, int planes)
{
    return (int)((uint32_t)(s->x + ORDER * NX - planes) % NX) * PLANE_BINS + s->strip;
}

HY_INLINE int fullest_count(const strip_sources *s)
{
    int most = 0;

    HY_UNROLL
    for (int i = 0; i < ORDER; i++)
        most = hy_imax(most, s->counts[bin_below(s, i) * COUNT_PITCH]);
    return most;
}

HY_INLINE source load_from_bins(const strip_sources *s, uint32_t index)
{
    const int planes_below = (int)(index / RUN % ORDER);
    const int place = (int)(index / (RUN * ORDER) * RUN + index % RUN);
    const int bin = bin_below(s, planes_below);
    const source found = {s->entries[bin * CAPACITY + hy_imin(place, CAPACITY - 1)], planes_below,
                          place < hy_imin(s->counts[bin * COUNT_PITCH], CAPACITY)};

    return found;
}

HY_INLINE source load_overflow(const strip_sources *s, int look)
{
    const source found = {s->entries[BINS * CAPACITY + look / ORDER], look % ORDER,
                          s->overflow_bins[look / ORDER] == bin_below(s, look % ORDER)};

    return found;
}

HY_INLINE void spread_source(HY_LOCAL int32_t *points, int strip, source from)
{
    float weight[3][ORDER];
    float slope[ORDER];

    window_weights(rest_of(from.entry.x), weight[0], slope);
    window_weights(rest_of(from.entry.y), weight[1], slope);
    window_weights(rest_of(from.entry.z), weight[2], slope);

    const float charge = hy_bits_float(from.entry.w) * pick(weight[0], from.planes_below);
    HY_LOCAL int32_t *row = points + point_of(from.entry.y) * STRIP_PITCH;
    HY_UNROLL
    for (int k = 0; k < ORDER; k++) {
        const int z = step_from(point_of(from.entry.z), k, NZ) - strip * STRIP;

        if (STRIPS > 1 && (uint32_t)z >= STRIP)
            continue;
        HY_UNROLL
        for (int j = 0; j < ORDER; j++)
            hy_local_atomic_add_int(row + j * STRIP_PITCH + z,
                                    hy_round_to_int(charge * weight[2][k] * weight[1][j]));
    }
}

/* Ends with a barrier. */
HY_INLINE void clear_strip(HY_LOCAL int32_t *points, int group_size)
{
    for (int i = hy_local_id(); i < STRIP_POINTS; i += group_size)
        points[i] = 0;
    hy_barrier();
}

/* So does this. */
HY_INLINE void spread_strip(HY_LOCAL int32_t *points, int group_size, strip_sources s)
{
    source next = load_from_bins(&s, hy_local_id());
    const int most = fullest_count(&s);
    const int in_bins = (hy_imin(most, CAPACITY) + RUN - 1) / RUN * RUN * ORDER;
    const int looks = most > CAPACITY ? ORDER * s.counts[BINS * COUNT_PITCH] : 0;

    HY_NO_UNROLL
    for (int index = hy_local_id(); index < in_bins + looks; index += group_size) {
        const source current = index < in_bins ? next : load_overflow(&s, index - in_bins);

        if (index + group_size < in_bins)
            next = load_from_bins(&s, index + group_size);
        if (current.exists)
            spread_source(points, STRIPS > 1 ? s.strip : 0, current);
    }
    hy_barrier();
}

/* The charge at a point, with its periodic copies'. y is at least `lowest_y`, a constant. */
HY_INLINE int32_t strip_charge(HY_LOCAL const int32_t *points, int lowest_y, int y, int z)
{
    int32_t charge = points[y * STRIP_PITCH + z];

    HY_UNROLL
    for (int shift = NY; lowest_y + shift < NY + ORDER - 1; shift += NY)
        if (y + shift < NY + ORDER - 1)
            charge += points[(y + shift) * STRIP_PITCH + z];
    return charge;
}

#endif

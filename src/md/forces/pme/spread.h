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

/* The entries that reach a strip: its own bin's, those of the bins of the ORDER - 1 planes below,
 * and, if one of them is full, ORDER looks at each entry of the overflow list. */
typedef struct {
    int x, strip; /* Or part. */
    int end[ORDER];
    int count;
    HY_GLOBAL const hy_int4 *entries;
    HY_GLOBAL const int32_t *overflow_bins;
} strip_sources;

typedef struct {
    hy_int4 entry;
    int planes_below;
} source;

HY_INLINE int bin_below(const strip_sources *s, int planes)
{
    return (int)((uint32_t)(s->x + ORDER * NX - planes) % NX) * PLANE_BINS + s->strip;
}

HY_INLINE void count_sources(strip_sources *s, HY_GLOBAL const int32_t *counts)
{
    bool overflowed = false;

    s->count = 0;
    HY_UNROLL
    for (int i = 0; i < ORDER; i++) {
        const int count = counts[bin_below(s, i) * COUNT_PITCH];

        overflowed |= count > CAPACITY;
        s->count += hy_imin(count, CAPACITY);
        s->end[i] = s->count;
    }
    if (overflowed)
        s->count += ORDER * counts[BINS * COUNT_PITCH];
}

/* One without charge, if there is none of that index. */
HY_INLINE source load_source(const strip_sources *s, int index)
{
    source found = {hy_make_int4(0, 0, 0, 0), 0};

    if (index < s->end[ORDER - 1]) {
        int first = 0;

        HY_UNROLL
        for (int i = 1; i < ORDER; i++) {
            found.planes_below = index >= s->end[i - 1] ? i : found.planes_below;
            first = index >= s->end[i - 1] ? s->end[i - 1] : first;
        }
        found.entry = s->entries[bin_below(s, found.planes_below) * CAPACITY + index - first];
    } else if (index < s->count) {
        const int look = index - s->end[ORDER - 1];

        found.planes_below = look % ORDER;
        if (s->overflow_bins[look / ORDER] == bin_below(s, found.planes_below))
            found.entry = s->entries[BINS * CAPACITY + look / ORDER];
    }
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
HY_INLINE void spread_strip(HY_LOCAL int32_t *points, int group_size, strip_sources s,
                            HY_GLOBAL const int32_t *counts)
{
    count_sources(&s, counts);
    for (int i = hy_local_id(); i < STRIP_POINTS; i += group_size)
        points[i] = 0;

    source next = load_source(&s, hy_local_id());
    hy_barrier();
    HY_NO_UNROLL
    for (int index = hy_local_id(); index < s.count; index += group_size) {
        const source current = next;

        next = load_source(&s, index + group_size);
        if (current.entry.w != 0)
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

/* Reading and writing vectors 16 bytes at a time, for kernels with groups of GROUP work-items.
 *
 * A group takes a tile of TILE elements at once, a packet for each work-item. A tile is `whole`
 * when it is full and its vectors are contiguous and aligned: a packet is then one access.
 * Otherwise a packet's elements lie GROUP apart, so that neighbouring work-items still read
 * neighbours. On a CPU nothing relies on alignment, as a buffer there may lie in memory that the
 * caller chose.
 */
#ifndef HY_BLAS_PACKET_H
#define HY_BLAS_PACKET_H

#include "blas/element.h"

#define PACKET (HY_IS_HALF ? 8 : 4 / (1 + HY_IS_DOUBLE) / (1 + HY_IS_COMPLEX))
#define TILE (GROUP * PACKET)

typedef union {
    hy_int4 bits;
    hy_element element[PACKET];
} packet;

typedef struct {
    int64_t begin; /* The index of its first element. */
    int64_t end;   /* Elements from here on are left alone. */
    bool whole;
} tile;

HY_INLINE tile make_tile(int64_t begin, int64_t end, bool whole)
{
    const tile t = {begin, end, whole};

    return t;
}

/* The index of element k of this work-item's packet. */
HY_INLINE int64_t tile_index(tile t, int k)
{
    return t.begin + (t.whole ? hy_local_id() * PACKET + k : k * GROUP + hy_local_id());
}

HY_INLINE bool tile_has(tile t, int k)
{
    return t.whole || tile_index(t, k) < t.end;
}

HY_INLINE packet empty_packet(void)
{
    packet p;

    p.bits = hy_make_int4(0, 0, 0, 0);
    return p;
}

HY_INLINE packet aligned_packet(HY_GLOBAL const hy_element *from)
{
    packet p;

#if HY_ON_GPU
    p.bits = *(HY_GLOBAL const hy_int4 *)from;
#else
    HY_UNROLL
    for (int k = 0; k < PACKET; k++)
        p.element[k] = from[k];
#endif
    return p;
}

/* Elements past the end read as zero. */
HY_INLINE packet load_packet(HY_GLOBAL const hy_element *x, int64_t inc, tile t)
{
    if (t.whole)
        return aligned_packet(x + tile_index(t, 0));
    packet p = empty_packet();
    HY_UNROLL
    for (int k = 0; k < PACKET; k++)
        if (tile_has(t, k))
            p.element[k] = x[tile_index(t, k) * inc];
    return p;
}

HY_INLINE void store_packet(HY_GLOBAL hy_element *x, int64_t inc, tile t, packet p)
{
    if (t.whole && HY_ON_GPU) {
        *(HY_GLOBAL hy_int4 *)(x + tile_index(t, 0)) = p.bits;
        return;
    }
    HY_UNROLL
    for (int k = 0; k < PACKET; k++)
        if (tile_has(t, k))
            x[tile_index(t, k) * inc] = p.element[k];
}

#endif

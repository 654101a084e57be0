/* The pair list of a GPU: for each cluster of eight slots, the single atoms near any of its own.
 *
 * A subgroup takes a cluster, and each lane one listed atom at a time. Against tiles of two
 * clusters, far fewer of the pairs computed lie beyond the cut-off. Each pair is listed once.
 *
 * A cluster's atoms are ranked with those that have Lennard-Jones interactions first. Its row of
 * `entries` has masked_room + plain_room places. Entries that need a mask end at masked_room, and
 * the others start there. An entry is a slot and, above it, a periodic image. Each masked entry has
 * a mask at the same place in a row of masked_room: bit k is set if the pair with the atom of rank
 * k is excluded, and bit 8 + k if it is not to be computed at all.
 *
 * Entries in HY_DISTANT_IMAGE fill the list up to whole subgroups, and the last row is followed by
 * two subgroups' worth of places that may be read. Every place names a slot that exists.
 */
#ifndef HY_MD_GPU_LIST_H
#define HY_MD_GPU_LIST_H

#include "md/domain/box.h"

enum { HY_CLUSTER = 8, HY_SLOT_BITS = 25, HY_RANK_BITS = 3 };

typedef struct {
    int32_t masked_room, plain_room;
} hy_list_room;

typedef struct HY_ALIGNED(16) {
    int32_t masked, plain; /* Entries; none masked only for fillers, or if the row is too short. */
    int32_t ranks;         /* Of each slot in turn. */
    int32_t lj_atoms;
} hy_list_head;

/* Where a cluster's plain entries start. */
HY_INLINE int64_t hy_list_middle(hy_list_room room, int cluster)
{
    return (int64_t)cluster * (room.masked_room + room.plain_room) + room.masked_room;
}

HY_INLINE int hy_entry_slot(uint32_t entry)
{
    return (int)(entry & ((1U << HY_SLOT_BITS) - 1));
}

HY_INLINE uint32_t hy_distant_entry(int slot)
{
    return (uint32_t)slot | (uint32_t)HY_DISTANT_IMAGE << HY_SLOT_BITS;
}

HY_INLINE int hy_rank_of(int ranks, int place)
{
    return ranks >> (HY_RANK_BITS * place) & (HY_CLUSTER - 1);
}

#endif

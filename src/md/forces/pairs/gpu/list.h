/* The pair list of a GPU: for each cluster of eight slots, the single atoms near any of its own.
 *
 * A subgroup takes a cluster, and each lane one listed atom at a time. Against tiles of two
 * clusters, far fewer of the pairs computed lie beyond the cut-off. Each pair is listed once.
 *
 * A cluster's atoms are ranked with those that have Lennard-Jones interactions first. Its list has
 * three runs of entries, each entry a slot and, above it, a periodic image:
 *     masked   atoms that may be excluded from some of the cluster's, or are among them;
 *     inner    other charged atoms, within the Coulomb radius;
 *     outer    other atoms with Lennard-Jones interactions, within that radius of a cluster's atom
 *              that has some too. They need no Coulomb term.
 * Each run has its room in the cluster's row of `entries`. The masked run ends where the inner one
 * starts, at the row's middle, and places count from there as if the outer run followed at once.
 * Each masked entry has a mask at the same place in a row of masked_room: bit k is set if the pair
 * with the atom of rank k is excluded, and bit 8 + k if it is not to be computed at all.
 *
 * Entries in HY_DISTANT_IMAGE fill the list up to whole subgroups, and the last row is followed by
 * two subgroups' worth of places that may be read. Every place names a slot that exists.
 */
#ifndef HY_MD_GPU_LIST_H
#define HY_MD_GPU_LIST_H

#include "md/domain/box.h"

enum { HY_CLUSTER = 8, HY_SLOT_BITS = 25, HY_RANK_BITS = 3 };

typedef struct {
    int32_t masked_room, inner_room, outer_room;
} hy_list_room;

typedef struct HY_ALIGNED(16) {
    /* Entries. None are masked only if the list is empty, as it is if the row is too short. */
    int32_t masked, inner, outer;
    /* The rank of each slot in turn, and above them how many have Lennard-Jones interactions. */
    int32_t ranks;
} hy_list_head;

HY_INLINE int64_t hy_list_middle(hy_list_room room, int cluster)
{
    return (int64_t)cluster * (room.masked_room + room.inner_room + room.outer_room) +
           room.masked_room;
}

/* Where the entry at a place lies, from the row's middle. */
HY_INLINE int hy_entry_offset(hy_list_room room, hy_list_head head, int place)
{
    return place + (place < head.inner ? 0 : room.inner_room - head.inner);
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

HY_INLINE int hy_lj_atoms(int ranks)
{
    return ranks >> (HY_RANK_BITS * HY_CLUSTER);
}

#endif

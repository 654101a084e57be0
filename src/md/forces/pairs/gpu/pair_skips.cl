/* Marks the far pairs (far_pairs.h) in a fresh pair list (list.h), so that they are not computed.
 *
 * Layout: mask_pairs is the list's masks, two to a word, the first in the lower half.
 * Launch: any grid.
 */
#include "md/forces/pairs/far_list.h"
#include "md/forces/pairs/gpu/list.h"

HY_KERNEL void hy_skip_far_pairs(hy_list_room room, HY_GLOBAL const hy_far_count *count,
                                 HY_GLOBAL const hy_int2 *far_list,
                                 HY_GLOBAL const int32_t *slot_of,
                                 HY_GLOBAL const hy_list_head *heads,
                                 HY_GLOBAL const uint32_t *entries, HY_GLOBAL int32_t *mask_pairs)
{
    hy_await_previous();

    /* Either atom's cluster may list the other atom, and in several images. */
    HY_FOR_EACH(i, 2 * count->listed) {
        const hy_int2 pair = far_list[i / 2];
        const int slot = slot_of[i % 2 ? pair.x : pair.y];
        const int other = slot_of[i % 2 ? pair.y : pair.x];
        const int cluster = slot / HY_CLUSTER;
        const hy_list_head head = heads[cluster];
        const uint32_t skip = 1U << (HY_CLUSTER + hy_rank_of(head.ranks, slot % HY_CLUSTER));

        for (int place = -head.masked; place < 0; place++) {
            const int64_t mask = (int64_t)(cluster + 1) * room.masked_room + place;

            if (hy_entry_slot(entries[hy_list_middle(room, cluster) + place]) == other)
                hy_atomic_or_int(mask_pairs + mask / 2, (int32_t)(skip << (mask % 2 ? 16 : 0)));
        }
    }
}

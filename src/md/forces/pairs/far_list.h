/* How a search lists the far pairs (far_pairs.h). */
#ifndef HY_MD_FAR_LIST_H
#define HY_MD_FAR_LIST_H

#include "md/domain/box.h"

/* A candidate is an excluded pair that a mesh acts on: its lower atom, and its higher atom. The
 * first has this bit too if nothing tethers the pair. */
enum { HY_UNTETHERED = 1 << 30 };

typedef struct {
    int32_t candidates;
    int32_t room;    /* In the list. */
    float distance2; /* nm^2; a tethered pair is far from here on. */
} hy_far_rule;

typedef struct {
    int32_t found;  /* By a search so far; zero between searches. */
    int32_t listed; /* By the latest search. */
    int32_t needed; /* The most that any search has found. */
} hy_far_count;

HY_INLINE void hy_list_if_far(hy_far_rule rule, hy_int2 candidate, hy_box box,
                              HY_GLOBAL const hy_float4 *x, HY_GLOBAL hy_int2 *list,
                              HY_GLOBAL hy_far_count *count)
{
    const hy_int2 pair = hy_make_int2(candidate.x & (HY_UNTETHERED - 1), candidate.y);

    if (pair.x == pair.y) /* An empty place among those of a domain's guests. */
        return;
    if (candidate.x == pair.x &&
        hy_norm2(hy_separation(box, hy_xyz(x[pair.x]), hy_xyz(x[pair.y]))) < rule.distance2)
        return;

    const int place = hy_atomic_add_int(&count->found, 1);

    if (place < rule.room)
        list[place] = pair;
}

/* For one work-item, after all candidates. */
HY_INLINE void hy_close_far_list(hy_far_rule rule, HY_GLOBAL hy_far_count *count)
{
    const int found = hy_atomic_add_int(&count->found, 0);

    hy_atomic_add_int(&count->found, -found);
    count->listed = hy_imin(found, rule.room);
    count->needed = hy_imax(count->needed, found);
}

#endif

/* Sums over the work-items of one group, in a fixed order, for kernels that give a whole group to
 * one set of atoms. The group may have any size up to HY_SUMMING_GROUP. */
#ifndef HY_MD_GROUP_SUMS_H
#define HY_MD_GROUP_SUMS_H

#include "md/domain/sums.h"

enum {
    HY_SUMMING_GROUP = 512,
    HY_GROUP_SUMS = 12, /* The most at a time. */
    HY_GROUP_PARTS = 16 /* Work-items that share in adding up one of them. */
};

/* Declare one with HY_SHARED. */
typedef struct {
    double part[HY_GROUP_SUMS * HY_GROUP_PARTS];
    double total[HY_GROUP_SUMS];
    /* The padding keeps neighbouring rows in different banks. */
    hy_partial own[HY_GROUP_SUMS][HY_ON_HOST ? 1 : HY_SUMMING_GROUP + HY_GROUP_PARTS];
} hy_group_sums;

/* Visits first <= i < end once over the group. */
#define HY_FOR_EACH_IN_GROUP(i, first, end)                                                        \
    for (int i = (first) + hy_local_id(); i < (end); i += hy_local_size())

/* Replaces `count` values by their sums over the group. All of its work-items must call it. */
HY_INLINE void hy_sum_over_group(HY_LOCAL hy_group_sums *room, hy_partial *values, int count)
{
    HY_UNROLL
    for (int k = 0; k < count; k++)
        room->own[k][hy_local_id()] = values[k];
    hy_barrier();
    HY_FOR_EACH_IN_GROUP(p, 0, count * HY_GROUP_PARTS) {
        double sum = 0;

        for (int i = p % HY_GROUP_PARTS; i < hy_local_size(); i += HY_GROUP_PARTS)
            sum += room->own[p / HY_GROUP_PARTS][i];
        room->part[p] = sum;
    }
    hy_barrier();
    HY_FOR_EACH_IN_GROUP(k, 0, count) {
        double sum = 0;

        for (int p = 0; p < HY_GROUP_PARTS; p++)
            sum += room->part[k * HY_GROUP_PARTS + p];
        room->total[k] = sum;
    }
    hy_barrier();
    HY_UNROLL
    for (int k = 0; k < count; k++)
        values[k] = (hy_partial)room->total[k];
}

/* Three consecutive values as a vector. */

HY_INLINE void hy_accumulate(hy_partial *sum, float weight, hy_vec3 v)
{
    sum[0] += weight * v.x;
    sum[1] += weight * v.y;
    sum[2] += weight * v.z;
}

HY_INLINE hy_vec3 hy_accumulated(const hy_partial *sum, hy_partial scale)
{
    return hy_v3((float)(scale * sum[0]), (float)(scale * sum[1]), (float)(scale * sum[2]));
}

#endif

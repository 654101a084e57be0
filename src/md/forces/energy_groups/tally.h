/* Adding to the shares of shares.h, which are fixed-point sums with the layout of domain/sums.h. */
#ifndef HY_MD_ENERGY_GROUPS_TALLY_H
#define HY_MD_ENERGY_GROUPS_TALLY_H

#include "md/domain/sums.h"
#include "md/forces/energy_groups/shares.h"

HY_INLINE void hy_share_add(HY_GLOBAL int64_t *shares, int index, double energy)
{
    if (energy != 0)
        hy_sum_add(shares, index, energy);
}

/* A work-item's sums, which it keeps for as long as they are for the same pair of groups. */
typedef struct {
    int index; /* Of the Coulomb share. */
    hy_partial coulomb, lj;
} hy_tally;

HY_INLINE void hy_tally_flush(hy_tally *tally, HY_GLOBAL int64_t *shares)
{
    hy_share_add(shares, tally->index, tally->coulomb);
    hy_share_add(shares, tally->index + 1, tally->lj);
    tally->coulomb = tally->lj = 0;
}

HY_INLINE void hy_tally_add(hy_tally *tally, HY_GLOBAL int64_t *shares, int index, float coulomb,
                            float lj)
{
    if (index != tally->index)
        hy_tally_flush(tally, shares);
    tally->index = index;
    tally->coulomb += coulomb;
    tally->lj += lj;
}

/* A pair from the topology's lists, with no cut-off. */
typedef struct {
    int32_t first, second;
    int32_t index;     /* Of its Coulomb share. */
    float qq, f6, f12; /* As in pairs/potential.h. */
} hy_group_pair;

#endif

/* Adding to the energies between groups, which are fixed-point sums with the layout of
 * domain/sums.h. */
#ifndef HY_MD_PAIRS_GROUP_ACCUMULATOR_H
#define HY_MD_PAIRS_GROUP_ACCUMULATOR_H

#include "md/domain/sums.h"
#include "md/forces/pairs/group_energies.h"

HY_INLINE void hy_group_energy_add(HY_GLOBAL int64_t *group_energies, int index, double energy)
{
    if (energy != 0)
        hy_sum_add(group_energies, index, energy);
}

/* A work-item's sums, which it keeps for as long as they are for the same pair of groups. */
typedef struct {
    int index; /* Of the Coulomb group energy. */
    hy_partial coulomb, lj;
} hy_group_accumulator;

HY_INLINE void hy_group_accumulator_flush(hy_group_accumulator *accumulator,
                                          HY_GLOBAL int64_t *group_energies)
{
    hy_group_energy_add(group_energies, accumulator->index, accumulator->coulomb);
    hy_group_energy_add(group_energies, accumulator->index + 1, accumulator->lj);
    accumulator->coulomb = accumulator->lj = 0;
}

HY_INLINE void hy_group_accumulator_add(hy_group_accumulator *accumulator,
                                        HY_GLOBAL int64_t *group_energies, int index, float coulomb,
                                        float lj)
{
    if (index != accumulator->index)
        hy_group_accumulator_flush(accumulator, group_energies);
    accumulator->index = index;
    accumulator->coulomb += coulomb;
    accumulator->lj += lj;
}

/* A pair from the topology's lists, with no cut-off. */
typedef struct {
    int32_t first, second;
    int32_t index;     /* Of its Coulomb group energy. */
    float qq, f6, f12; /* As in pairs/potential.h. */
} hy_group_pair;

#endif

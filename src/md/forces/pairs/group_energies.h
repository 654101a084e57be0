/* The non-bonded energies between energy groups, in kJ/mol: four kinds for each pair of groups. */
#ifndef HY_MD_PAIRS_GROUP_ENERGIES_H
#define HY_MD_PAIRS_GROUP_ENERGIES_H

#include "device/dialect.h"

/* In the order of an .edr file. Each Lennard-Jones kind follows its Coulomb kind. */
enum { HY_GROUP_COULOMB, HY_GROUP_LJ, HY_GROUP_COULOMB_14, HY_GROUP_LJ_14, HY_GROUP_ENERGY_KINDS };

/* Of atoms. Each wall is a further group, after theirs. */
enum {
    HY_MAX_ENERGY_GROUPS = 64,
    HY_MAX_GROUP_ENERGIES =
        HY_GROUP_ENERGY_KINDS * (HY_MAX_ENERGY_GROUPS + 2) * (HY_MAX_ENERGY_GROUPS + 3) / 2
};

/* Where a group energy is among all of them. The order of the two groups does not matter. */
HY_INLINE int hy_group_energy_index(int a, int b, int kind)
{
    const int high = hy_imax(a, b);

    return HY_GROUP_ENERGY_KINDS * (high * (high + 1) / 2 + hy_imin(a, b)) + kind;
}

HY_INLINE int hy_group_energy_count(int groups)
{
    return hy_group_energy_index(groups, 0, 0);
}

#endif

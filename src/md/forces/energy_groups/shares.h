/* The shares of the non-bonded energy, in kJ/mol: four kinds for each pair of energy groups. */
#ifndef HY_MD_ENERGY_GROUPS_SHARES_H
#define HY_MD_ENERGY_GROUPS_SHARES_H

#include "device/dialect.h"

/* In the order of an .edr file. Each Lennard-Jones kind follows its Coulomb kind. */
enum { HY_SHARE_COULOMB, HY_SHARE_LJ, HY_SHARE_COULOMB_14, HY_SHARE_LJ_14, HY_SHARE_KINDS };

/* Of atoms. Each wall is a further group, after theirs. */
enum {
    HY_MAX_ENERGY_GROUPS = 64,
    HY_MAX_SHARES = HY_SHARE_KINDS * (HY_MAX_ENERGY_GROUPS + 2) * (HY_MAX_ENERGY_GROUPS + 3) / 2
};

/* Where a share is among all of them. The order of the two groups does not matter. */
HY_INLINE int hy_share_index(int a, int b, int kind)
{
    const int high = hy_imax(a, b);

    return HY_SHARE_KINDS * (high * (high + 1) / 2 + hy_imin(a, b)) + kind;
}

HY_INLINE int hy_share_count(int groups)
{
    return hy_share_index(groups, 0, 0);
}

#endif

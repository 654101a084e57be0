/* Constraints on atoms that are frozen along every axis. */
#ifndef HY_MD_CONSTRAINTS_FROZEN_H
#define HY_MD_CONSTRAINTS_FROZEN_H

#include "device/dialect.h"

/* What solvers take for such an atom. A free partner then makes the whole correction, and two
 * frozen atoms can still be brought to their distance before the run. */
#define HY_FROZEN_INV_MASS 1e-20f

/* Given the sum of its inverse masses, whether a constraint has a force that means anything. */
HY_INLINE bool hy_can_move(float inv_masses)
{
    return inv_masses > 4 * HY_FROZEN_INV_MASS;
}

#endif

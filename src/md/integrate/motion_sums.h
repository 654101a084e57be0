/* What follows from the sums of hy_measure_motion. */
#ifndef HY_MD_INTEGRATE_MOTION_SUMS_H
#define HY_MD_INTEGRATE_MOTION_SUMS_H

#include "md/integrate/coupling_settings.h"
#include "md/integrate/shared.h"

/* Where element [i / 3][i % 3] of a kinetic energy tensor is among its six sums. */
HY_INLINE int hy_symmetric_index(int i)
{
    return i / 3 == i % 3 ? i / 3 : 2 + i / 3 + i % 3;
}

/* Sets the velocity of each group's centre of mass. */
HY_INLINE void hy_set_drift(HY_GLOBAL const hy_coupling_settings *s,
                            HY_LOCAL const double *momentum, HY_GLOBAL hy_coupling_factors *factors)
{
    for (int i = 0; i < 3 * s->drift_groups; i++)
        factors->drift[i / 3][i % 3] = s->drift_mass[i / 3] > 0 && i % 3 < s->drift_dimensions
                                           ? (float)(momentum[i] / s->drift_mass[i / 3])
                                           : 0.0f;
}

HY_INLINE hy_vec3 hy_drift_of(HY_GLOBAL const hy_coupling_factors *factors, hy_atom_groups groups)
{
    HY_GLOBAL const float *drift = factors->drift[HY_DRIFT_GROUP(groups)];

    return hy_unfrozen(groups, hy_v3(drift[0], drift[1], drift[2]));
}

#endif

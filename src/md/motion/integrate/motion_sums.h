/* What follows from the sums of hy_measure_motion. */
#ifndef HY_MD_INTEGRATE_MOTION_SUMS_H
#define HY_MD_INTEGRATE_MOTION_SUMS_H

#include "md/domain/sums.h"
#include "md/motion/integrate/coupling_settings.h"
#include "md/motion/integrate/shared.h"

/* Where element [i / 3][i % 3] of a kinetic energy tensor is among its six sums. */
HY_INLINE int hy_symmetric_index(int i)
{
    return i / 3 == i % 3 ? i / 3 : 2 + i / 3 + i % 3;
}

/* The whole group of work-items moves the first baths' kinetic energies from the sums to the state.
 */
HY_INLINE void hy_keep_kinetic(HY_GLOBAL int64_t *sums, int baths,
                               HY_GLOBAL hy_coupling_state *state)
{
    for (int i = hy_local_id(); i < 6 * baths; i += hy_local_size()) {
        const float value = (float)hy_sum_take(sums, HY_SUM_KINETIC + i);

        for (int k = 0; k < 9; k++)
            if (hy_symmetric_index(k) == i % 6)
                state->kinetic[i / 6][k / 3][k % 3] = value;
    }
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

/* What velocity Verlet carries from one step to the next, with the precision of a checkpoint. */
#ifndef HY_MD_VERLET_STATE_H
#define HY_MD_VERLET_STATE_H

#include "md/domain/energies.h"

/* In its buffer, the links of the chains follow it: their positions, their velocities, and working
 * memory. Each of the three is [baths + 1][chain length], where the last chain is the piston's. */
typedef struct {
    /* md-vv-avek: how much the chains have scaled the kinetic energy since it was measured. */
    double kinetic_scale[HY_MD_MAX_GROUPS];
    float strain_rate; /* MTTK: 1/ps */
    /* Each of these follows from the other. With neither, the volume is that of the present box. */
    float first_volume, piston_inv_mass; /* nm^3, 1 / (kJ/mol ps^2) */
    int32_t unused;
} hy_verlet_state;

enum { HY_LINK_POSITIONS, HY_LINK_VELOCITIES, HY_LINK_DAMPING, HY_LINK_ARRAYS };

HY_INLINE double hy_piston_kinetic(double strain_rate, double inv_mass)
{
    return strain_rate != 0 ? 0.5 * strain_rate * strain_rate / inv_mass : 0;
}

#endif

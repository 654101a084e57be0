/* What velocity Verlet carries from one step to the next, with the precision of a checkpoint. */
#ifndef HY_MD_VERLET_STATE_H
#define HY_MD_VERLET_STATE_H

#include "md/domain/energies.h"

enum { HY_LONGEST_CHAIN = 16 };

typedef struct {
    double xi[HY_LONGEST_CHAIN], velocity[HY_LONGEST_CHAIN];
} hy_chain;

/* What the velocities are at the first step. */
enum {
    HY_VERLET_AS_INPUT,   /* Whatever GROMACS takes those of the run input for. */
    HY_VERLET_CONTINUING, /* Half a step earlier, as between any two steps. */
    HY_VERLET_SYNCHRONOUS /* At the step. */
};

typedef struct {
    hy_chain chain[HY_MD_MAX_GROUPS];
    hy_chain piston_chain;
    /* md-vv-avek: how much the chains have scaled the kinetic energy since it was measured. */
    double kinetic_scale[HY_MD_MAX_GROUPS];
    float strain_rate; /* MTTK: 1/ps */
    /* Each of these follows from the other. With neither, the volume is that of the present box. */
    float first_volume, piston_inv_mass; /* nm^3, 1 / (kJ/mol ps^2) */
    int32_t start;

    /* Only saved, for GROMACS to go on from. */
    double piston_energy; /* Kinetic, plus P V. */
    double open_time;     /* How far the chains are into a coupling interval, ps. */
} hy_verlet_state;

HY_INLINE double hy_piston_kinetic(double strain_rate, double inv_mass)
{
    return strain_rate != 0 ? 0.5 * strain_rate * strain_rate / inv_mass : 0;
}

#endif

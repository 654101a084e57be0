/* Run inputs made in memory: copies of one molecule, whose atoms all exclude one another. */
#ifndef HY_TESTS_FLUID_H
#define HY_TESTS_FLUID_H

#include "md/engine/md.h"

enum { FLUID_MAX_SIZE = 40, FLUID_MAX_ATOMS = 1200, FLUID_MAX_LISTED = 40 };

#define FLUID_C6 2.5e-3
#define FLUID_C12 2.5e-6

typedef struct {
    hy_system system;
    hy_temperature_group bath;
    hy_parameters parameters[4 + FLUID_MAX_LISTED];
    int entries[HY_F_COUNT][FLUID_MAX_LISTED * (1 + HY_MAX_INTERACTION_ATOMS)];
    hy_molecule_type molecule;
    hy_molecule_block block;
    hy_residue residue;
    hy_atom atoms[FLUID_MAX_SIZE];
    int exclusion_start[FLUID_MAX_SIZE + 1];
    int exclusions[FLUID_MAX_SIZE * FLUID_MAX_SIZE];
    float x[FLUID_MAX_ATOMS][3], v[FLUID_MAX_ATOMS][3];
} fluid;

/* An ideal gas of 10 u atoms at rest at the origin of a cubic box, with a reaction field and 0.9 nm
 * cut-offs. Atoms of type 1 have the Lennard-Jones parameters above. Release it with free(). */
fluid *fluid_new(int molecules, int size, double edge);

/* Adds an interaction to the molecule, on as many of `atoms` as its kind has. */
void fluid_list(fluid *f, hy_parameters parameters, const int *atoms);

/* Positions uniform in the box, and velocities uniform up to `speed` along each axis. */
void fluid_scatter(fluid *f, uint64_t seed, double speed);

#endif

/* Estimates the time that a step spends on electrostatics, to compare ways of splitting them. */
#ifndef HY_MD_PROLATE_COST_H
#define HY_MD_PROLATE_COST_H

#include "system/hamiltonian.h"

typedef struct {
    int atoms, charges;
    double density;     /* Atoms in 1 nm^3 around the average atom. */
    double lj_fraction; /* Of the atoms, that have Lennard-Jones interactions. */
} hy_workload;

/* In nanoseconds, less a constant, for a Coulomb cut-off in nm. */
double hy_electrostatics_cost(const hy_ewald_tuning *tuning, const hy_workload *w, double cutoff,
                              int order, const int grid[3]);

#endif

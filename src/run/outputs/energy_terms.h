/* The terms of an .edr file: which ones a run has, their names, and their values at a step.
 * They are GROMACS's, in its order, so that either program can append to the other's file. */
#ifndef HY_RUN_ENERGY_TERMS_H
#define HY_RUN_ENERGY_TERMS_H

#include "formats/edr.h"
#include "md/engine/md.h"

enum {
    HY_MAX_ENERGY_TERMS = 10000
}; /* Nearly all are those between 64 energy groups and two walls. */

/* It points into itself, so it must stay where it was set up. */
typedef struct {
    int count;
    hy_edr_term term[HY_MAX_ENERGY_TERMS];
    double value[HY_MAX_ENERGY_TERMS];
    /* The log shows the first `main_count` at every step it shows. */
    int main_count;

    char name[HY_MAX_ENERGY_TERMS][128];
    const double *source[HY_MAX_ENERGY_TERMS]; /* Into what follows; or NULL, */
    int registered[HY_MAX_ENERGY_TERMS]; /* for this term of the registry, whose module may be made
                                            again. */
    hy_md_energies measured;
    double total, pressure, volume, density, pv, enthalpy, surface_tension;

    const hy_system *system;
    const hy_md_info *info;
} hy_energy_terms;

/* A rerun has only the terms that follow from the positions. */
void hy_energy_terms_choose(hy_energy_terms *terms, const hy_system *system, const hy_md_info *info,
                            bool rerun);
void hy_energy_terms_set(hy_energy_terms *terms, const hy_md_energies *energies);

#endif

/* NMR restraints that are averaged over the simulations of -multidir, as in GROMACS: orientations
 * always, and distances if GMX_DISRE_ENSEMBLE_SIZE says so. */
#ifndef HY_RUN_ENSEMBLE_RESTRAINTS_H
#define HY_RUN_ENSEMBLE_RESTRAINTS_H

#include "run/run.h"

/* Before the team meets. Counts the other simulations into the input, or refuses the run. */
hy_status hy_restraints_plan(hy_run *run, hy_error *err);
bool hy_restraints_are_shared(const hy_system *system);
/* A meeting of walkers, which gives each the reference structure of the first. */
hy_status hy_restraints_join(hy_run *run, hy_error *err);
void hy_restraints_say(hy_run *run);

#endif

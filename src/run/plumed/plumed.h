/* -plumed: PLUMED as a host force of a run. Without that flag run->plumed is NULL, and every
 * function here but the first does nothing. */
#ifndef HY_RUN_PLUMED_H
#define HY_RUN_PLUMED_H

#include "run/run.h"

/* Loads PLUMED and reads its input, and touches no file. */
hy_status hy_plumed_create(hy_run *run, hy_error *err);
/* Before the log is closed. */
void hy_plumed_destroy(hy_plumed *plumed);

/* Adds the force to run->md. As in GROMACS, its bias is in no energy term. */
hy_status hy_plumed_attach(hy_run *run, hy_error *err);
/* Once the run's files are open: PLUMED interprets its input, and opens its own. */
hy_status hy_plumed_start(hy_run *run, hy_error *err);
/* At the end of a run that did not fail. */
hy_status hy_plumed_finish(hy_run *run, hy_error *err);

/* A checkpoint of this step was written, and the step comes next. */
void hy_plumed_note_checkpoint(hy_plumed *plumed, int64_t step);
/* That of the latest evaluation, kJ/mol. */
double hy_plumed_bias(const hy_plumed *plumed);

#endif

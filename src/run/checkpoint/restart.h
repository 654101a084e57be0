/* Finding the checkpoint that -cpi means. */
#ifndef HY_RUN_RESTART_H
#define HY_RUN_RESTART_H

#include "run/run.h"

/* Sets run->restart and its path. If there is none to continue from, it stays NULL; but a run that
 * has checkpoints under other names is not started again unasked. */
hy_status hy_restart_find(hy_run *run, hy_error *err);

/* Gives the engine the state of run->restart. */
hy_status hy_restart_restore(hy_run *run, hy_error *err);

/* The latest checkpoint under the name of -cpo, whatever run it is of. NULL if none can be read. */
hy_cpt *hy_restart_read_own(const hy_run *run);

#endif

/* The three kinds of run. Each ends the log. */
#ifndef HY_RUN_KINDS_H
#define HY_RUN_KINDS_H

#include "run/run.h"

/* Opens the trajectory of -rerun, and checks its first frame. */
hy_status hy_rerun_open(hy_run *run, hy_error *err);

hy_status hy_run_dynamics(hy_run *run, hy_error *err);
hy_status hy_run_minimisation(hy_run *run, hy_error *err);
hy_status hy_run_rerun(hy_run *run, hy_error *err);

#endif

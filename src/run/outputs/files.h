/* Naming a run's files, and opening them: afresh, or where a checkpoint left them. */
#ifndef HY_RUN_FILES_H
#define HY_RUN_FILES_H

#include "run/run.h"

/* Fills in run->name and run->path. */
hy_status hy_files_name(hy_run *run, hy_error *err);
/* Decides whether to append, numbers the outputs if need be, and checks that they can be made. */
hy_status hy_files_plan(hy_run *run, hy_error *err);
/* Locks the log, opens the outputs and begins them. If it refuses, no file has changed. */
hy_status hy_files_open(hy_run *run, hy_error *err);

#endif

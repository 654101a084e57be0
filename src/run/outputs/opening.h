/* Opening a run's outputs: afresh, or where a checkpoint left them. */
#ifndef HY_RUN_OPENING_H
#define HY_RUN_OPENING_H

#include "run/run.h"

/* Decides whether to append, numbers the outputs if need be, and checks that they can be made. */
hy_status hy_files_plan(hy_run *run, hy_error *err);
/* Opens all, and begins them. If it refuses, no file has changed, nor has any of another replica.
 */
hy_status hy_files_open(hy_run *run, hy_error *err);

#endif

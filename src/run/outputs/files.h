/* Naming a run's files, and opening them: afresh, or where a checkpoint left them. */
#ifndef HY_RUN_FILES_H
#define HY_RUN_FILES_H

#include "run/run.h"

/* Fills in run->name and run->path. */
hy_status hy_files_name(hy_run *run, hy_error *err);
/* Whether this kind of run, with this input, has that output. */
bool hy_files_writes(const hy_run *run, hy_file_role role);
/* Decides whether to append, numbers the outputs if need be, and checks that they can be made. */
hy_status hy_files_plan(hy_run *run, hy_error *err);

/* Opens and locks one output, without changing it. */
hy_status hy_files_open_output(hy_run *run, hy_file_role role, bool create, hy_error *err);
/* Opens all, and begins them. If it refuses, no file has changed, nor has any of another replica.
 */
hy_status hy_files_open(hy_run *run, hy_error *err);

#endif

/* Which files a run has, and their names. */
#ifndef HY_RUN_FILES_H
#define HY_RUN_FILES_H

#include "run/run.h"

/* Fills in run->name and run->path. */
hy_status hy_files_name(hy_run *run, hy_error *err);
/* The same for one file, with a suffix before its extension. */
hy_status hy_files_name_one(hy_run *run, hy_file_role role, const char *suffix, hy_error *err);
/* The path of a name in the simulation's directory. */
hy_status hy_files_locate(const hy_run *run, const char *name, hy_path *path, hy_error *err);
/* Whether this kind of run, with this input, has that output. */
bool hy_files_writes(const hy_run *run, hy_file_role role);

/* Opens and locks one output, without changing it. */
hy_status hy_files_open_output(hy_run *run, hy_file_role role, bool create, hy_error *err);

#endif

/* pullx.xvg and pullf.xvg, with GROMACS's columns. */
#ifndef HY_RUN_PULL_TABLES_H
#define HY_RUN_PULL_TABLES_H

#include "run/run.h"

/* `role` is HY_FILE_PULL_X or HY_FILE_PULL_F. A failed write shows when the file is flushed. */
void hy_pull_table_begin(hy_run *run, hy_file_role role);
/* Its columns, after the time. */
int hy_pull_table_width(const hy_pull_options *options, hy_file_role role);

/* Adds the rows that are due at this step to the tables that are open. */
void hy_pull_tables_add(hy_run *run, int64_t step, double time, const hy_pull_sample *samples);

#endif

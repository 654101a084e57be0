/* Writes the modules' series (md/domain/series.h). Series number i has the role HY_FILE_SERIES + i.
 * The rows of one without a file wait in run->sums for the next frame of the energy file. */
#ifndef HY_RUN_SERIES_H
#define HY_RUN_SERIES_H

#include "run/run.h"

/* NULL if the role is not that of a series' file. */
const hy_series *hy_series_of_file(hy_file_role role);

/* For a new file. A failed write shows when the file is flushed. */
void hy_series_write_header(hy_run *run, hy_file_role role);
/* For a table of that size that goes on. GROMACS ends a row of -eo only as it begins the next. */
void hy_series_end_line(hy_run *run, hy_file_role role, int64_t size);
/* For one that goes on: whether its first `size` bytes have the columns of this run. */
hy_status hy_series_check_columns(const hy_run *run, hy_file_role role, int64_t size,
                                  hy_error *err);
/* Takes over the rows that wait in a checkpoint's sums. */
hy_status hy_series_restore(hy_run *run, const hy_energy_sums *saved, hy_error *err);

/* An hy_md_series_observer, whose context is the run. */
hy_status hy_series_add_row(void *context, int series, int64_t step, const double *values,
                            int count, hy_error *err);

/* Appends a frame with run->terms and the modules' blocks to run->energy_bytes. */
hy_status hy_series_encode_frame(hy_run *run, int64_t step, double time, double dt, hy_error *err);

#endif

/* The text of the log. Lines that scripts look for in GROMACS's log have its form. */
#ifndef HY_RUN_LOG_H
#define HY_RUN_LOG_H

#include "run/run.h"

void hy_log_start(hy_run *run);
/* The main values in run->terms. */
void hy_log_step(hy_run *run, int64_t step, double time);
void hy_log_averages(hy_run *run);
/* Does nothing if the log is not open. */
void hy_log_failure(hy_run *run, const hy_error *err);

void hy_log_start_timing(hy_run *run, int64_t step);
/* The profile and the times, for the steps since timing began. If they have a length, in ps, the
 * performance follows. Then comes the last line. */
void hy_log_finish(hy_run *run, int64_t steps, double step_length);

#endif

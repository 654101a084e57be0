/* Between a run and its engine. */
#ifndef HY_RUN_ENGINE_H
#define HY_RUN_ENGINE_H

#include "run/run.h"

/* Makes run->md from run->system, in place of any earlier one, and chooses run->terms. */
hy_status hy_run_create_engine(hy_run *run, hy_error *err);
/* The same, in the state that was just saved with its velocities. After a failure the earlier
 * engine stays. */
hy_status hy_run_renew_engine(hy_run *run, hy_error *err);
/* Fetches the engine's state into run->state. */
hy_status hy_run_save(hy_run *run, bool with_velocities, hy_error *err);
/* Writes the values in run->terms, with the sums since the last frame. */
hy_status hy_run_write_energies(hy_run *run, int64_t step, double time, hy_error *err);

#endif

/* A run's checkpoints. Each is of run->state, which must have been saved with its velocities. */
#ifndef HY_RUN_CHECKPOINT_H
#define HY_RUN_CHECKPOINT_H

#include "run/run.h"

/* Syncs the outputs, then replaces the checkpoint and keeps the one before as name_prev.cpt.
 * Replicas do this together: none replaces its own until all have written theirs. */
hy_status hy_checkpoint_write(hy_run *run, hy_error *err);
/* Only the replacing. */
hy_status hy_checkpoint_commit(hy_run *run, int64_t step, hy_error *err);
/* Writes name_stepN.cpt, and leaves the regular checkpoints as they are. */
hy_status hy_checkpoint_write_aside(hy_run *run, hy_path *written, hy_error *err);

/* For replicas that were killed while they replaced their checkpoints: one that is behind the
 * others takes its draft as run->restart. */
hy_status hy_checkpoint_catch_up(hy_run *run, hy_error *err);

/* "md.gro" becomes "md_step100.gro". */
hy_status hy_path_at_step(hy_path *path, const char *name, int64_t step, hy_error *err);

#endif

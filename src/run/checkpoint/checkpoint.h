/* A run's checkpoints. Each is of run->state, which must have been saved with its velocities.
 *
 * A run replaces only its own: those that it wrote, the one of the name of -cpo if it continues
 * from that, and the one before it. Any other that is in the way is backed up. */
#ifndef HY_RUN_CHECKPOINT_H
#define HY_RUN_CHECKPOINT_H

#include "run/run.h"

/* Once the outputs are open. A new run backs up the checkpoints that it finds under its names, so
 * that -cpi never takes them for its own. */
hy_status hy_checkpoint_begin(hy_run *run, hy_error *err);

/* Syncs the outputs, then replaces the checkpoint and keeps the one before as name_prev.cpt.
 * Replicas do this together: none replaces its own until all have written theirs. */
hy_status hy_checkpoint_write(hy_run *run, hy_error *err);
/* After a failure: writes name_stepN.cpt, and leaves the regular checkpoints as they are. */
hy_status hy_checkpoint_write_aside(hy_run *run, hy_path *written, hy_error *err);

/* For replicas that were killed while they replaced their checkpoints: one that is behind the
 * others takes its draft as run->restart. */
hy_status hy_checkpoint_catch_up(hy_run *run, hy_error *err);

#endif

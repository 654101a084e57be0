/* Keeps the splitting of the electrostatics (md/forces/prolate/tuning.h) as accurate as the input's
 * PME in the box that the run has come to.
 *
 * The box is looked at in steps that a continuation meets too. When it has left the range that the
 * splitting serves, the engine is made anew for that box. Replicas that exchange their states share
 * one splitting, and go over to their inputs' own together. */
#ifndef HY_RUN_TUNING_H
#define HY_RUN_TUNING_H

#include "run/run.h"

enum { HY_STEPS_BETWEEN_BOX_CHECKS = 1000 };

/* A checkpoint's array. It is zero once replicas have gone over to their inputs' own splitting. */
#define HY_TUNED_BOX "box for which electrostatics are tuned"

/* Sets the system's hy_ewald_tuning from the input and the checkpoint, but for its target. */
hy_status hy_tuning_recall(hy_run *run, hy_error *err);
/* Sets that, once the run has a device. */
void hy_tuning_aim(hy_run *run);
/* What a checkpoint of run->state must keep. It has no values if the input and the state tell all.
 */
hy_array hy_tuning_to_keep(const hy_run *run);

/* Whether the present box has outgrown the splitting. Always false between checks. */
hy_status hy_tuning_is_stale(hy_run *run, int64_t step, bool *stale, hy_error *err);
/* Tunes the next engine for the box of run->state. */
void hy_tuning_follow_box(hy_run *run);

/* Says in the log how the electrostatics are split. */
void hy_tuning_log(const hy_run *run);

#endif

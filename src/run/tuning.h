/* Keeps the splitting of the electrostatics (md/forces/prolate/tuning.h) as accurate as the input's
 * PME in the box that the run has come to.
 *
 * The engine stops at the first step whose box is out of the range that the splitting serves, and
 * is made anew for that box. Replicas that exchange their states share one splitting. The one whose
 * box leaves the range goes over to its input's own, and the others follow when they next meet. */
#ifndef HY_RUN_TUNING_H
#define HY_RUN_TUNING_H

#include "run/run.h"

/* A checkpoint's array. It is zero once a replica has gone over to its input's own splitting. */
#define HY_TUNED_BOX "box for which electrostatics are tuned"

/* Sets the system's hy_ewald_tuning from the input and the checkpoint, but for its target. */
hy_status hy_tuning_recall(hy_run *run, hy_error *err);
/* Sets that, once the run has a device. */
void hy_tuning_aim(hy_run *run);
/* What a checkpoint of run->state must keep. It has no values if the input and the state tell all.
 */
hy_array hy_tuning_to_keep(const hy_run *run);

/* Whether the replicas can no longer share a splitting, for all that this one knows. */
bool hy_tuning_is_lost(const hy_run *run);
/* Whether the engine must be made anew. `is_lost` is what the replicas have just agreed on. */
bool hy_tuning_is_stale(const hy_run *run, bool is_lost);
/* Tunes the next engine for the box of run->state. */
void hy_tuning_follow_box(hy_run *run);

/* Says in the log how the electrostatics are split. */
void hy_tuning_log(const hy_run *run);

#endif

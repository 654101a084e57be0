/* The engine's side of host forces (domain/host_force.h).
 *
 * A step with them is queued by plain launches. Positions go to the host first, the other forces
 * are queued, and then the host waits for the positions, computes, and queues its answer.
 *
 * Answers are kept since the latest snapshot, for steps that are taken again. A host force is
 * called only if no earlier step has failed. A list overflows only at a search, where the positions
 * are still right, and a batch ends after that step.
 */
#ifndef HY_MD_HOST_FORCES_H
#define HY_MD_HOST_FORCES_H

#include "md/engine/md.h"

/* Starts from zeros. */
typedef struct {
    int count;
    struct hy_host_link *link[HY_MD_MAX_HOST_FORCES];
    hy_kernel *send, *scale, *add;

    int requested;     /* Steps since the snapshot whose requests are known. */
    int age;           /* Steps from the snapshot to the one being queued. */
    bool is_step;      /* That one is a step of dynamics, */
    bool is_rehearsal; /* or only finds out whether the lists have room, and calls no host force. */
    bool device_failed, stops;
    hy_error failure; /* Of a host force, at the latest step. */
} hy_host_forces;

void hy_host_release(hy_host_forces *host, hy_device *dev);

/* After a new snapshot, or before an evaluation. */
void hy_host_forget(hy_host_forces *host);
/* Whether the next step needs a new snapshot, as there may be no room to keep its answers. */
bool hy_host_is_full(const hy_host_forces *host);
/* Whether a batch must end after the step that was just queued. */
bool hy_host_interrupts(const hy_host_forces *host);
/* Returns the failure of a host force, if there is one, and clears it. */
hy_status hy_host_take_failure(hy_host_forces *host, hy_error *err);

/* Before md->step is queued, `age` steps after the snapshot. Returns whether a host force needs its
 * potential. */
bool hy_host_prepare(hy_md *md, int age, bool is_step);

/* For the forces that need the potential, or else for the others. The first queues the copy of
 * their positions. The second waits for that, calls them, and queues their answers. */
void hy_host_send(hy_md *md, const hy_step *step, bool with_potential);
void hy_host_answer(hy_md *md, const hy_step *step, bool with_potential);

#endif

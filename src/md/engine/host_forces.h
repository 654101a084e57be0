/* The engine's side of host forces (domain/host_force.h).
 *
 * Answers are kept since the latest snapshot, for steps that are taken again. A host force is
 * called only if no earlier step has failed. A list overflows only at a search, where the positions
 * are still right, so it is enough to learn of that before the next step.
 *
 * There are two ways to take a batch, with the same results:
 *
 * Step by step, with plain launches. Positions go to the host first, the other forces are queued,
 * and then the host waits for the positions, computes, and queues its answer. A batch ends after a
 * search.
 *
 * Served. On a GPU the launches of a small system take longer than its kernels. So another thread
 * queues the whole batch, in recorded blocks, with a kernel in each step that waits for the host.
 * The two talk through pinned memory, with no call to the driver. That kernel gives up if the host
 * takes long, so nothing can hang, and the batch is then taken again.
 */
#ifndef HY_MD_HOST_FORCES_H
#define HY_MD_HOST_FORCES_H

#include "md/domain/branch.h"
#include "md/engine/tasks.h"

/* Starts from zeros. */
typedef struct {
    int count;
    struct hy_host_link *link[HY_MD_MAX_HOST_FORCES];
    hy_kernel *send, *scale, *add, *exchange;

    int64_t step;      /* That is being queued, or served. */
    int age;           /* Of that step: how many lie between it and the snapshot. */
    int requested;     /* Steps since the snapshot whose requests are known. */
    int verified;      /* And whose lists are known to have had room. */
    bool is_step;      /* It is a step of dynamics, */
    bool is_rehearsal; /* or only finds out whether the lists have room, and calls no host force. */
    bool device_failed, stops;
    hy_error failure; /* Of a host force, at the latest step. */

    int patience;    /* Looks at the host after which a kernel gives up; 0 if nothing is served. */
    bool is_serving; /* Now. */
    bool was_slow;   /* Since the snapshot, so that nothing is served until the next. */
    hy_branch branch;
    hy_int_buffer gave_up; /* [1] */
} hy_host_forces;

void hy_host_release(hy_host_forces *host, hy_device *dev);

const hy_host_force *hy_host_force_at(const hy_host_forces *host, int index);
/* Makes every domain ready for the first. */
hy_task_fn hy_task_expect_host_force;
/* Whether a force has been called for this step since the snapshot. */
bool hy_host_has_answered(const hy_host_forces *host, int64_t step);

/* Whether no force will ever ask for the potential. */
bool hy_host_is_detached(const hy_host_forces *host);
/* After a new snapshot, or before an evaluation. */
void hy_host_forget(hy_host_forces *host);
/* Whether the next step needs a new snapshot, as there may be no room to keep its answers. */
bool hy_host_is_full(const hy_host_forces *host);
/* Whether a batch must end after the step that was just queued. */
bool hy_host_interrupts(const hy_host_forces *host, bool searched);
/* Returns the failure of a host force, if there is one, and clears it. */
hy_status hy_host_take_failure(hy_host_forces *host, hy_error *err);

/* Before a step is queued, `age` steps after the snapshot. Returns whether a host force needs its
 * potential. */
bool hy_host_prepare(hy_md *md, int64_t step, int age, bool is_step);

/* For the forces that need the potential, or else for the others. The first queues the copy of
 * their positions. The second waits for that, calls them, and queues their answers. */
void hy_host_send(hy_md *md, const hy_step *step, bool with_potential);
void hy_host_answer(hy_md *md, const hy_step *step, bool with_potential);

/* After those, with the potential: the other domains scale their forces as the leader has. */
void hy_host_share_scale(hy_md *md, const hy_step *step);

/* Queues the steps up to `end`, without a call to hy_host_prepare, and counts their records. */
typedef hy_status hy_step_queuer(hy_md *md, int64_t end, int *records, hy_error *err);

bool hy_host_can_serve(const hy_md *md);
/* Serves `queue`, and waits for the device. Sets *is_void if the batch must be taken again;
 * md->step then says how far. */
hy_status hy_host_serve(hy_md *md, hy_step_queuer *queue, int64_t end, int *records, bool *is_void,
                        hy_error *err);

#endif

/* Work that every domain of a simulation does (domain/domain.h).
 *
 * The leader decides everything: which flags a step has, when to undo a batch, what to save. It
 * hands the others one task at a time, and does it too. Without domains, a task is a plain call. No
 * task starts another. */
#ifndef HY_MD_TASKS_H
#define HY_MD_TASKS_H

#include "md/engine/md.h"

typedef enum {
    /* These come where there are no parts, or take them away. */
    HY_TASK_DISMISS,
    HY_TASK_GREET,
    HY_TASK_ASSEMBLE,
    HY_TASK_DISMANTLE,

    HY_TASK_BEGIN_BATCH,
    HY_TASK_STEPS,
    HY_TASK_SEARCH,
    HY_TASK_END_BATCH,
    HY_TASK_READ_NOTICES,
    HY_TASK_SNAPSHOT,
    HY_TASK_SAVE,
    HY_TASK_RESTORE,
    HY_TASK_MOVE_VECTORS,
    HY_TASK_FULL_STEP,
    HY_TASK_CONSTRAIN,
    HY_TASK_EVALUATE,
    HY_TASK_DISPLACE,
    HY_TASK_COMBINE,
    HY_TASK_MULTIPLY,
    HY_TASK_WATCH_FORCES,
    HY_TASK_EXPECT_HOST_FORCE,
    HY_TASK_COUNT_WORK,
    HY_TASKS
} hy_task_kind;

enum { HY_LONGEST_BLOCK = 100 };

/* Tasks name by these numbers the vectors, one for each atom, that are kept from one task to the
 * next. */
enum {
    HY_KEPT_FORCES,
    HY_KEPT_VELOCITIES, /* Of velocity Verlet. */
    HY_RELAXED_POSITIONS,
    HY_TRIAL_FORCES, /* From here on, of a minimiser. */
    HY_DIRECTION,
    HY_CORRECTIONS /* Two for each of L-BFGS. */
};

/* Each function says which of the arguments it reads. */
typedef struct {
    hy_task_kind kind;
    int engine; /* Which of a crew's. */
    int64_t step;
    int offset, steps, records;
    bool choice, with_x, with_v;
    int vectors[2];
    double values[2];
    void *data; /* The leader's; it means nothing to the others. */
    int flags[HY_LONGEST_BLOCK];
} hy_task;

/* With domains, it fails on all if it fails on any. Work that a task only queues cannot fail. */
typedef hy_status hy_task_fn(hy_md *md, const hy_task *task, hy_error *err);

hy_status hy_do(hy_md *md, hy_task task, hy_error *err);

static inline void hy_queue(hy_md *md, hy_task task)
{
    (void)hy_do(md, task, NULL);
}

#endif

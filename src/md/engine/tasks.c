#include "md/engine/tasks.h"

#include "md/engine/domains/domains.h"
#include "md/engine/simulation.h"

static hy_task_fn *const functions[HY_TASKS] = {
    [HY_TASK_GREET] = hy_task_greet,
    [HY_TASK_ASSEMBLE] = hy_task_assemble,
    [HY_TASK_DISMANTLE] = hy_task_dismantle,
    [HY_TASK_BEGIN_BATCH] = hy_task_begin_batch,
    [HY_TASK_STEPS] = hy_task_steps,
    [HY_TASK_SEARCH] = hy_task_search,
    [HY_TASK_END_BATCH] = hy_task_end_batch,
    [HY_TASK_READ_NOTICES] = hy_task_read_notices,
    [HY_TASK_SNAPSHOT] = hy_task_snapshot,
    [HY_TASK_SAVE] = hy_task_save,
    [HY_TASK_RESTORE] = hy_task_restore,
    [HY_TASK_MOVE_VECTORS] = hy_task_move_vectors,
    [HY_TASK_FULL_STEP] = hy_task_full_step,
    [HY_TASK_CONSTRAIN] = hy_task_constrain,
    [HY_TASK_EVALUATE] = hy_task_evaluate,
    [HY_TASK_DISPLACE] = hy_task_displace,
    [HY_TASK_COMBINE] = hy_task_combine,
    [HY_TASK_MULTIPLY] = hy_task_multiply,
    [HY_TASK_WATCH_FORCES] = hy_task_watch_forces,
    [HY_TASK_EXPECT_HOST_FORCE] = hy_task_expect_host_force,
    [HY_TASK_COUNT_WORK] = hy_task_count_work,
};

static hy_status do_together(hy_md *md, const hy_task *task, hy_error *err)
{
    const bool has_parts = task->kind > HY_TASK_DISMANTLE;
    hy_link *link = md->domains->own.link;

    if (has_parts)
        hy_link_begin_joint_work(link, md->streams.main,
                                 task->kind == HY_TASK_STEPS && task->choice &&
                                     !md->modules.relaxes);

    const hy_status status = functions[task->kind](md, task, err);

    if (has_parts)
        hy_link_end_joint_work(link, md->streams.main);
    return hy_comm_agree(md->domains->own.comm, status, err);
}

hy_status hy_do(hy_md *md, hy_task task, hy_error *err)
{
    if (!md->domains)
        return functions[task.kind](md, &task, err);
    if (task.kind > HY_TASK_DISMANTLE && !md->domains->is_assembled)
        return hy_fail(err, HY_INVALID, "the simulation was lost when it was divided anew");
    task.engine = md->domains->engine;
    hy_comm_broadcast(md->domains->own.comm, &task, sizeof task);
    return do_together(md, &task, err);
}

void hy_crew_dismiss(hy_crew *crew)
{
    hy_task task = {.kind = HY_TASK_DISMISS};

    hy_comm_broadcast(&crew->comm, &task, sizeof task);
}

void hy_crew_serve(hy_crew *crew, hy_device *dev, const hy_error *no_device)
{
    hy_domains domains[HY_CREW_ENGINES];
    hy_md engines[HY_CREW_ENGINES];
    hy_task task;
    hy_error err;

    for (int e = 0; e < HY_CREW_ENGINES; e++) {
        domains[e] = (hy_domains){.own.comm = &crew->comm, .no_device = no_device};
        engines[e] = (hy_md){.dev = dev, .domains = &domains[e]};
    }
    for (;;) {
        hy_comm_broadcast(&crew->comm, &task, sizeof task);
        if (task.kind == HY_TASK_DISMISS)
            return;
        task.data = NULL;
        (void)do_together(&engines[task.engine], &task, &err);
    }
}

/* Turns the notices that kernels raise (domain/progress.h) into warnings. */
#include "base/alloc.h"
#include "base/units.h"
#include "md/engine/domains/domains.h"
#include "md/engine/simulation.h"

#include <math.h>
#include <stdio.h>

HY_SOURCE(per_atom);

enum { GROUP_SIZE = 256, LINES_A_STEP = 10 /* About constraints. */ };

/* From the size `value` on. */
hy_status hy_task_watch_forces(hy_md *md, const hy_task *task, hy_error *err)
{
    md->warnings.large_force = task->values[0];
    md->report_large_forces = NULL;
    if (task->values[0] < 0)
        return HY_OK;
    return hy_kernel_get(md->dev, &hy_source_per_atom, "hy_report_large_forces", NULL,
                         &md->report_large_forces, err);
}

hy_status hy_md_set_warnings(hy_md *md, hy_md_warnings warnings, hy_error *err)
{
    md->warnings = warnings;
    hy_forget_recordings(md);
    return hy_do(md, (hy_task){HY_TASK_WATCH_FORCES, .values = {warnings.large_force}}, err);
}

void hy_queue_force_notices(hy_md *md, int offset)
{
    const hy_atoms *a = &md->atoms;

    if (md->report_large_forces)
        HY_LAUNCH(md->streams.main, md->report_large_forces,
                  hy_grid_for(a->dev, a->layout.atoms, GROUP_SIZE), HY_VAL(a->layout),
                  HY_INT(offset), HY_FLOAT((float)md->warnings.large_force), HY_BUF(a->slot_of),
                  HY_BUF(a->narrow_force), HY_BUF(a->wide_force), HY_BUF(a->x),
                  HY_BUF(md->atoms.progress));
}

static int compare_notices(const void *left, const void *right)
{
    const hy_notice *a = left;
    const hy_notice *b = right;

    if (a->after != b->after)
        return a->after - b->after;
    if (a->kind != b->kind)
        return a->kind - b->kind;
    return a->atom[0] != b->atom[0] ? a->atom[0] - b->atom[0] : a->atom[1] - b->atom[1];
}

/* A large force has GROMACS's line, and the others its words, which scripts look for. */
static void describe(const hy_md *md, const hy_notice *n, long long step, char *line, size_t size)
{
    const hy_atom_info a = hy_topology_atom(&md->whole->topology, n->atom[0]);
    const hy_atom_info b = hy_topology_atom(&md->whole->topology, n->atom[1]);
    char what[80];

    if (n->kind == HY_NOTICE_LARGE_FORCE) {
        snprintf(line, size, "step %lld atom %6d  x %8.3f %8.3f %8.3f  force %12.5e", step,
                 n->atom[0] + 1, n->x.x, n->x.y, n->x.z, n->value);
        return;
    }
    if (n->kind == HY_NOTICE_ROTATION)
        snprintf(what, sizeof what, "rotated %.1f degrees, more than lincs-warnangle",
                 acosf(fmaxf(n->value, -1)) * 180 / HY_PI);
    else
        snprintf(what, sizeof what, "did not converge: it has %.3f times its length", n->value);
    snprintf(
        line, size,
        "Step %lld  LINCS WARNING: the constraint between atoms %d (%s in residue %s %d) and %d "
        "(%s) %s",
        step, n->atom[0] + 1, a.atom->name, a.residue_name, a.residue_number, n->atom[1] + 1,
        b.atom->name, what);
}

static void say(const hy_md *md, const char *line)
{
    if (md->warnings.observer)
        md->warnings.observer(md->warnings.context, line);
}

static void deliver(hy_md *md, const hy_notice *notices, int count, int64_t first, int64_t end,
                    bool of_dynamics)
{
    int64_t warned_step = INT64_MIN;
    int lines = 0;
    char line[512];

    for (const hy_notice *n = notices; n < notices + count; n++) {
        const int64_t step = md->progress[1].first_step + n->after;
        const bool of_constraint = n->kind != HY_NOTICE_LARGE_FORCE;

        /* A step may solve a constraint twice. */
        if (step < first || step >= end || (of_constraint && !of_dynamics) ||
            (n > notices && compare_notices(n - 1, n) == 0))
            continue;
        if (of_constraint && step != warned_step) {
            warned_step = step;
            md->warned_steps++;
            lines = 0;
        }
        describe(md, n, step + md->minimiser.trials, line, sizeof line);
        if (!of_constraint || lines++ < LINES_A_STEP)
            say(md, line);
    }
}

typedef struct {
    hy_notice *notices;
    int count;
} notice_list;

static hy_status read_own_notices(const hy_md *md, notice_list *list, hy_error *err)
{
    list->count = HY_MIN(md->own_notices, HY_MAX_NOTICES);
    HY_TRY(HY_NEW(&list->notices, list->count, err));
    HY_TRY(hy_mem_read(md->atoms.progress.mem, sizeof(hy_progress), list->notices,
                       list->count * sizeof *list->notices, 1, err));
    for (int i = 0; i < list->count; i++)
        for (int k = 0; k < 2; k++)
            list->notices[i].atom[k] = hy_md_id_of(md, list->notices[i].atom[k]);
    return HY_OK;
}

/* `data` is a notice_list, to release after a failure too. */
hy_status hy_task_read_notices(hy_md *md, const hy_task *task, hy_error *err)
{
    notice_list own = {0};
    notice_list *list = task->data ? task->data : &own;
    hy_status status = read_own_notices(md, list, err);

    if (md->domains)
        status = hy_comm_agree(md->domains->own.comm, status, err);
    if (md->domains && status == HY_OK)
        status = hy_gather_notices(md, &list->notices, &list->count, err);
    free(own.notices);
    return status;
}

hy_status hy_deliver_notices(hy_md *md, int64_t first, int64_t end, bool of_dynamics, hy_error *err)
{
    const int raised = md->progress[1].notices;
    notice_list list = {0};

    if (raised == 0)
        return HY_OK;

    const hy_status status = hy_do(md, (hy_task){.kind = HY_TASK_READ_NOTICES, .data = &list}, err);
    hy_notice *notices = list.notices;
    const int count = list.count;

    if (status != HY_OK) {
        free(notices);
        return status;
    }
    qsort(notices, count, sizeof *notices, compare_notices);
    deliver(md, notices, count, first, end, of_dynamics);

    /* Steps after a failure never happened. */
    const int64_t last = md->progress[1].first_step + notices[count - 1].after;

    if (raised > count && last < end && (of_dynamics || md->report_large_forces)) {
        char line[128];

        snprintf(line, sizeof line, "Steps %lld to %lld have more warnings than can be listed",
                 (long long)last, (long long)end - 1);
        say(md, line);
        /* They go on, as far as is known. */
        if (of_dynamics && notices[count - 1].kind != HY_NOTICE_LARGE_FORCE)
            md->warned_steps += end - 1 - last;
    }
    free(notices);
    return status;
}

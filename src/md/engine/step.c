/* The schedule of a step: the order of its phases, and which of them run side by side. */
#include "md/engine/domains/domains.h"
#include "md/engine/simulation.h"

#include <string.h>

static hy_quantities quantities_for(int flags)
{
    if (flags & HY_STEP_ENERGIES)
        return HY_COMPUTE_ENERGIES;
    return flags & HY_STEP_PRESSURE ? HY_COMPUTE_VIRIAL : HY_COMPUTE_FORCES;
}

hy_step hy_describe_step(const hy_md *md, int flags, int offset)
{
    return (hy_step){md->streams.main, flags, offset, quantities_for(flags), md->streams.fork};
}

hy_status hy_task_search(hy_md *md, const hy_task *task, hy_error *err)
{
    const hy_step step = hy_describe_step(md, HY_STEP_SEARCH | HY_STEP_EVALUATION, 0);

    (void)task, (void)err;
    if (md->domains)
        md->domains->own.offset = 0;
    hy_modules_queue(&md->modules, HY_PHASE_BEFORE_SEARCH, &step);
    hy_pairs_sort(md->pairs, md->streams.main);
    hy_pairs_search(md->pairs, md->streams.main);
    return HY_OK;
}

static void return_guests_forces(hy_md *md, int flags)
{
    hy_halo *halo = hy_pairs_halo(md->pairs);

    hy_halo_return_forces(halo, md->streams.main, &md->atoms, 0);
    if (md->mts && hy_mts_needs(md->mts, HY_MTS_ANY, flags))
        hy_halo_return_forces(halo, md->streams.main, hy_mts_atoms(md->mts, HY_MTS_ANY, &md->atoms),
                              1);
}

static void queue_forces_once(hy_md *md, int flags, int offset)
{
    const hy_streams *s = &md->streams;
    const hy_step step = hy_describe_step(md, flags, offset);
    const hy_quantities quantities = step.quantities;
    hy_step beside = step;
    const bool reciprocal = md->pme && hy_mts_needs(md->mts, HY_MTS_LONGRANGE_NONBONDED, flags);
    const bool branches = reciprocal || s->pairs == s->branch;

    if (md->domains)
        md->domains->own.offset = offset;
    if (flags & HY_STEP_SEARCH) {
        hy_modules_queue(&md->modules, HY_PHASE_BEFORE_SEARCH, &step);
        hy_pairs_sort(md->pairs, s->main);
    } else if (md->domains) {
        hy_halo_bring_positions(hy_pairs_halo(md->pairs), s->main);
    }
    hy_event_record(s->fork, s->main);
    if (branches)
        hy_stream_fork(s->branch, s->fork);
    if (reciprocal && !md->domains)
        hy_pme_compute(md->pme, s->mesh, quantities);

    hy_stream_fork(s->side, s->fork);
    beside.stream = s->side;
    hy_host_send(md, &beside, false);
    hy_modules_queue(&md->modules, HY_PHASE_FORCES, &beside);
    hy_bonded_compute(md->bonded, s->side, quantities);
    if (hy_mts_needs(md->mts, HY_MTS_NONBONDED, flags))
        hy_pairs_compute_far(md->pairs, s->side, quantities);
    hy_mts_compute_bonded(md->mts, s->side, flags, quantities);
    hy_coupling_before_move(&md->coupling, s->side, flags, offset);

    if (flags & HY_STEP_SEARCH)
        hy_pairs_search(md->pairs, s->pairs);
    else if (s->pause)
        HY_LAUNCH(s->pairs, s->pause, (hy_grid){.groups = {1}}, HY_INT(0));
    if (hy_mts_needs(md->mts, HY_MTS_NONBONDED, flags))
        hy_pairs_compute(md->pairs, s->pairs, quantities);

    /* Its messages may hold up the host, so all else is queued by then. */
    if (reciprocal && md->domains)
        hy_pme_compute(md->pme, s->mesh, quantities);
    if (branches) {
        hy_event_record(s->branch_done, s->branch);
        hy_stream_await(s->main, s->branch_done);
    }
    hy_host_answer(md, &beside, false);
    hy_event_record(s->side_done, s->side);
    hy_stream_await(s->main, s->side_done);
    hy_modules_queue(&md->modules, HY_PHASE_JOIN, &step);
    if (md->domains)
        return_guests_forces(md, flags);
    hy_mts_join_forces(md->mts, s->main, flags);
    if (flags & HY_STEP_TELL_POTENTIAL)
        hy_share(&md->coupling.sums_so_far, s->main);
    hy_host_send(md, &step, true);
    hy_host_answer(md, &step, true);
    if (md->domains && (flags & HY_STEP_TELL_POTENTIAL))
        hy_host_share_scale(md, &step);
    hy_vsites_spread(md->vsites, s->main, quantities);
    hy_modules_queue(&md->modules, HY_PHASE_TOTAL_FORCES, &step);
}

void hy_queue_forces(hy_md *md, int flags, int offset)
{
    for (int trial = 0, again = md->modules.relaxes; again; trial++) {
        const hy_step step =
            hy_describe_step(md, flags & (HY_STEP_SEARCH | HY_STEP_EVALUATION), offset);

        queue_forces_once(md, step.flags, offset);
        again = hy_modules_relax(&md->modules, &step, trial);
        hy_vsites_construct(md->vsites, md->streams.main);
        flags &= ~HY_STEP_SEARCH;
    }
    queue_forces_once(md, flags, offset);
}

/* Returns the flags for the coupling that follows. */
static int queue_move(hy_md *md, int flags, int offset)
{
    hy_stream *stream = md->streams.main;

    if (md->verlet) {
        const hy_step step = hy_describe_step(md, flags, offset);

        hy_verlet_first_half(md->verlet, stream, flags, offset);
        if (flags & HY_STEP_KINETIC)
            hy_modules_queue(&md->modules, HY_PHASE_FULL_STEP, &step);
        return hy_verlet_second_half(md->verlet, stream, flags, offset);
    }
    hy_mover_step(md->mover, stream,
                  hy_mts_before_move(md->mts, md->mover, md->vsites, stream, flags, offset),
                  offset);
    return flags;
}

static void queue_step(hy_md *md, int flags, int offset)
{
    hy_stream *stream = md->streams.main;
    const hy_step step = hy_describe_step(md, flags, offset);

    hy_modules_queue(&md->modules, HY_PHASE_BEGIN, &step);
    hy_queue_forces(md, flags, offset);
    hy_queue_force_notices(md, offset);
    if (flags & HY_STEP_KEEP_FORCES)
        hy_mover_copy_forces(md->mover, stream, md->kept_forces, false);
    if (flags & HY_STEP_KEEP_FORCES && md->modules.relaxes)
        HY_COPY_ASYNC(stream, &md->relaxed_x, &md->atoms.x, md->atoms.layout.atoms);
    hy_modules_queue(&md->modules, HY_PHASE_BEFORE_MOVE, &step);
    flags = queue_move(md, flags, offset);
    hy_modules_queue(&md->modules, HY_PHASE_AFTER_MOVE, &step);
    if (flags & HY_STEP_ENERGIES) {
        hy_mover_measure_constraints(md->mover, stream, offset);
        hy_modules_queue(&md->modules, HY_PHASE_RECORD, &step);
    }
    hy_coupling_after_move(&md->coupling, stream, flags, offset);
    hy_modules_queue(&md->modules, HY_PHASE_END, &step);
    hy_vsites_construct(md->vsites, stream);
}

hy_status hy_task_steps(hy_md *md, const hy_task *task, hy_error *err)
{
    (void)err;
    for (int i = 0; i < task->steps; i++)
        queue_step(md, task->flags[i], task->offset + i);
    if (task->choice)
        hy_coupling_count_steps(&md->coupling, md->streams.main, task->offset + task->steps);
    return HY_OK;
}

void hy_queue_block(void *block)
{
    const hy_step_block *b = block;
    hy_task task = {.kind = HY_TASK_STEPS, .steps = b->steps, .choice = true};

    memcpy(task.flags, b->flags, sizeof task.flags);
    hy_queue(b->md, task);
}

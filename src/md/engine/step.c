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

/* Work on `side` from here on follows that on `main` so far. */
static void fork_side(const hy_streams *s)
{
    hy_event_record(s->fork, s->main);
    hy_stream_fork(s->side, s->fork);
}

static void join_side(const hy_streams *s)
{
    hy_event_record(s->side_done, s->side);
    hy_stream_await(s->main, s->side_done);
}

/* Bonded terms need no guests, so they can fill the gap. */
static void bring_guests_positions(hy_md *md, hy_quantities quantities)
{
    const hy_streams *s = &md->streams;
    hy_halo *halo = hy_pairs_halo(md->pairs);

    hy_halo_send_positions(halo, s->main);
    if (s->fills_gaps) {
        fork_side(s);
        hy_bonded_compute(md->bonded, s->side, quantities);
    }
    hy_halo_receive_positions(halo, s->main);
}

/* This gap is filled by the mesh's forces on home atoms, if they are `left`. */
static void return_guests_forces(hy_md *md, int flags, bool left)
{
    const hy_streams *s = &md->streams;
    hy_halo *halo = hy_pairs_halo(md->pairs);

    hy_halo_send_forces(halo, s->main, &md->atoms, 0);
    if (left) {
        fork_side(s);
        hy_pme_compute_stage(md->pme, s->side, HY_PME_FINISH, quantities_for(flags));
    }
    hy_halo_receive_forces(halo, s->main, &md->atoms, 0);
    if (md->mts && hy_mts_needs(md->mts, HY_MTS_ANY, flags)) {
        const hy_atoms *slow = hy_mts_atoms(md->mts, HY_MTS_ANY, &md->atoms);

        hy_halo_send_forces(halo, s->main, slow, 1);
        hy_halo_receive_forces(halo, s->main, slow, 1);
    }
    if (left)
        join_side(s);
}

static void queue_forces_once(hy_md *md, int flags, int offset)
{
    const hy_streams *s = &md->streams;
    const hy_step step = hy_describe_step(md, flags, offset);
    const hy_quantities quantities = step.quantities;
    hy_step beside = step;
    const bool reciprocal = md->pme && hy_mts_needs(md->mts, HY_MTS_LONGRANGE_NONBONDED, flags);
    const bool nonbonded = hy_mts_needs(md->mts, HY_MTS_NONBONDED, flags);
    const bool bonded_is_queued = s->fills_gaps && !(flags & HY_STEP_SEARCH);
    const bool branches = reciprocal || s->pairs == s->branch;

    if (md->domains)
        md->domains->own.offset = offset;
    if (flags & HY_STEP_SEARCH) {
        hy_modules_queue(&md->modules, HY_PHASE_BEFORE_SEARCH, &step);
        hy_pairs_sort(md->pairs, s->main);
    } else if (md->domains) {
        bring_guests_positions(md, quantities);
    }
    hy_event_record(s->fork, s->main);
    if (branches)
        hy_stream_fork(s->branch, s->fork);
    if (reciprocal)
        hy_pme_compute_stage(md->pme, s->mesh, HY_PME_BEGIN, quantities);

    if (bonded_is_queued)
        hy_stream_await(s->side, s->fork);
    else
        hy_stream_fork(s->side, s->fork);
    beside.stream = s->side;
    hy_host_send(md, &beside, false);
    hy_modules_queue(&md->modules, HY_PHASE_FORCES, &beside);
    if (!bonded_is_queued)
        hy_bonded_compute(md->bonded, s->side, quantities);
    if (nonbonded)
        hy_pairs_compute_far(md->pairs, s->side, quantities);
    hy_mts_compute_bonded(md->mts, s->side, flags, quantities);
    hy_coupling_before_move(&md->coupling, s->side, flags, offset);

    if (flags & HY_STEP_SEARCH)
        hy_pairs_search(md->pairs, s->pairs);
    else if (s->pause)
        HY_LAUNCH(s->pairs, s->pause, (hy_grid){.groups = {1}}, HY_INT(0));
    /* Domains have some pairs to compute during each of the mesh's passes. */
    if (nonbonded && reciprocal && md->domains)
        hy_pairs_begin(md->pairs, quantities);
    if (reciprocal)
        hy_pme_compute_stage(md->pme, s->mesh, HY_PME_RESUME, quantities);
    if (nonbonded)
        hy_pairs_compute(md->pairs, s->pairs, quantities);
    if (reciprocal)
        hy_pme_compute_stage(md->pme, s->mesh, s->fills_gaps ? HY_PME_SERVE_GUESTS : HY_PME_FINISH,
                             quantities);
    if (branches) {
        hy_event_record(s->branch_done, s->branch);
        hy_stream_await(s->main, s->branch_done);
    }
    hy_host_answer(md, &beside, false);
    join_side(s);
    hy_modules_queue(&md->modules, HY_PHASE_JOIN, &step);
    if (md->domains)
        return_guests_forces(md, flags, reciprocal && s->fills_gaps);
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

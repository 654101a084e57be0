/* Single evaluations of the energy, and the steps of the minimisers. */
#include "base/alloc.h"
#include "md/engine/domains/domains.h"
#include "md/engine/simulation.h"

#include <math.h>

HY_SOURCE(per_atom);

enum { GROUP = 256, ATOMS_PER_ITEM = 8, MOST_CORRECTIONS = 1000 };

static const double growth = 1.2;    /* Of the step, after a trial that is accepted. */
static const double shrinkage = 0.5; /* And after one that is not. */

static void queue_force_norms(hy_md *md, hy_kernel *kernel, hy_float4_buffer forces)
{
    const hy_atoms *a = &md->atoms;
    const hy_grid grid = hy_grid_for(a->dev, HY_CEIL_DIV(a->layout.atoms, ATOMS_PER_ITEM), GROUP);

    for (int pass = 0; pass < 2; pass++) {
        if (pass == 1 && md->domains)
            hy_share(&md->domains->largest_force, md->streams.main);
        HY_LAUNCH(md->streams.main, kernel, grid, HY_INT(a->layout.atoms), HY_INT(pass),
                  HY_BUF(forces), HY_BUF(md->coupling.groups), HY_BUF(md->atoms.progress),
                  HY_BUF(a->sums));
    }
}

/* With flags[0]. If it is a minimiser's trial, which `choice` says, the forces are projected and
 * are not kept yet. Virtual sites are placed first if it is `with_x`. */
hy_status hy_task_evaluate(hy_md *md, const hy_task *task, hy_error *err)
{
    const int flags = task->flags[0];
    const hy_step step = hy_describe_step(md, flags, 0);
    const hy_float4_buffer forces =
        hy_kept_vectors(md, task->choice ? HY_TRIAL_FORCES : HY_KEPT_FORCES);
    hy_stream *stream = md->streams.main;
    hy_kernel *measure = NULL;
    hy_status status =
        hy_kernel_get(md->dev, &hy_source_per_atom, "hy_measure_forces", NULL, &measure, err);

    HY_TRY(md->domains ? hy_comm_agree(md->domains->own.comm, status, err) : status);
    if (task->with_x)
        hy_vsites_construct(md->vsites, stream);
    hy_queue_forces(md, flags, 0);
    hy_queue_force_notices(md, 0);
    hy_mover_copy_forces(md->mover, stream, forces, true);
    if (task->choice)
        hy_mover_project_forces(md->mover, stream, forces);
    queue_force_norms(md, measure, forces);
    hy_mover_measure_constraints(md->mover, stream, 0);
    hy_modules_queue(&md->modules, HY_PHASE_RECORD, &step);
    hy_coupling_after_move(&md->coupling, stream, flags, 0);
    return HY_OK;
}

/* Until the lists have room, or domains need a new division. */
static hy_status try_to_evaluate(hy_md *md, bool is_trial, hy_error *err)
{
    hy_task task = {
        HY_TASK_EVALUATE, .choice = is_trial, .with_x = true,
        .flags = {HY_STEP_EVALUATION | HY_STEP_SEARCH | HY_STEP_ENERGIES | HY_STEP_PRESSURE}};

    hy_host_forget(&md->host);
    if (hy_host_prepare(md, md->step, 0, false))
        task.flags[0] |= HY_STEP_TELL_POTENTIAL;
    md->host.is_rehearsal =
        (task.flags[0] & HY_STEP_TELL_POTENTIAL) || (md->domains && md->host.count > 0);
    for (bool again = true; again && !hy_is_outgrown(md->domains); task.with_x = false) {
        bool overflowed = false;

        hy_begin_batch(md);
        HY_TRY(hy_do(md, task, err));
        HY_TRY(hy_end_batch(md, 1, &overflowed, err));
        (void)hy_note_outgrown(md);
        again = overflowed || md->host.is_rehearsal;
        md->host.is_rehearsal &= overflowed;
    }
    return HY_OK;
}

/* Energies and forces are infinite where they cannot be represented. */
static hy_status evaluate(hy_md *md, bool is_trial, hy_md_energies *energies, hy_error *err)
{
    HY_TRY(try_to_evaluate(md, is_trial, err));
    while (hy_is_outgrown(md->domains)) {
        HY_TRY(hy_divide_anew(md, NULL, err));
        HY_TRY(try_to_evaluate(md, is_trial, err));
    }

    const hy_progress *progress = &md->progress[1];

    if (md->domains)
        md->domains->outgrown.times = 0;
    HY_TRY(hy_host_take_failure(&md->host, err));
    HY_TRY(hy_explain_module_failure(md, err));
    HY_TRY(hy_deliver_notices(md, md->step, md->step + 1, false, err));
    *energies = md->records[0];
    hy_modules_select(&md->modules, 0, energies);
    energies->largest_force = hy_bits_float(progress->largest_force);
    energies->largest_force_atom = HY_MAX(progress->largest_force_atom, 0);
    energies->rms_force =
        1e-3 * energies->largest_force * sqrt(energies->rms_force / md->plan.atoms);
    return HY_OK;
}

/* To a minimiser, a point that it could not leave again is infinitely high. */
static hy_status evaluate_trial(hy_md *md, hy_md_energies *energies, hy_error *err)
{
    HY_TRY(evaluate(md, true, energies, err));
    if (!isfinite(energies->largest_force) || md->progress[1].failed_after != HY_NO_FAILURE)
        energies->potential = INFINITY;
    return HY_OK;
}

static hy_status refuse_overlap(const hy_md *md, const hy_md_energies *energies, hy_error *err)
{
    const hy_atom_info info = hy_topology_atom(&md->whole->topology, energies->largest_force_atom);

    if (isfinite(energies->potential))
        return HY_OK;
    return hy_fail(err, HY_UNSTABLE,
                   "the energy or a force is not finite. The largest force is on atom %d (%s in "
                   "residue %s %d), "
                   "which probably overlaps another",
                   energies->largest_force_atom + 1, info.atom->name, info.residue_name,
                   info.residue_number);
}

hy_status hy_md_evaluate(hy_md *md, hy_md_energies *energies, hy_error *err)
{
    hy_start_here(md); /* As the search renews the lists. */
    return evaluate(md, false, energies, err);
}

const char *hy_minimiser_unsupported(const hy_system *system)
{
    const int corrections = system->protocol.minimiser.corrections;

    for (hy_interaction kind = HY_F_CONSTRAINTS; kind <= HY_F_SETTLE; kind++)
        if (system->protocol.integrator == HY_INTEGRATOR_LBFGS &&
            hy_topology_count(&system->topology, kind) > 0)
            return "integrator = l-bfgs with constraints or SETTLE";
    if (system->protocol.integrator == HY_INTEGRATOR_LBFGS &&
        (corrections < 1 || corrections > MOST_CORRECTIONS))
        return "an nbfgscorr outside 1 to 1000";
    return NULL;
}

/* By values[0] times vectors[0]. */
hy_status hy_task_displace(hy_md *md, const hy_task *task, hy_error *err)
{
    (void)err;
    hy_mover_displace(md->mover, md->streams.main, (float)task->values[0],
                      hy_kept_vectors(md, task->vectors[0]));
    return HY_OK;
}

hy_status hy_try_move(hy_md *md, double scale, int vectors, hy_md_energies *energies, hy_error *err)
{
    hy_snapshot_return(md);
    if (scale != 0)
        hy_queue(md, (hy_task){HY_TASK_DISPLACE, .vectors = {vectors}, .values = {scale}});
    return evaluate_trial(md, energies, err);
}

static bool searches_lines(const hy_system *system)
{
    return system->protocol.integrator != HY_INTEGRATOR_STEEP;
}

static hy_status begin(hy_md *md, hy_md_energies *energies, hy_error *err)
{
    const hy_system *system = md->whole;
    hy_minimiser *m = &md->minimiser;

    free(m->direction.corrections);
    *m = (hy_minimiser){.step_size = system->protocol.minimiser.first_step,
                        .lowest_potential = INFINITY,
                        .lowest_force = INFINITY};
    HY_TRY(evaluate_trial(md, energies, err));
    HY_TRY(refuse_overlap(md, energies, err));
    return searches_lines(system) ? hy_direction_begin(&m->direction, md, err) : HY_OK;
}

static hy_status descend(hy_md *md, hy_md_energies *energies, bool *lower, hy_error *err)
{
    hy_minimiser *m = &md->minimiser;

    HY_TRY(hy_try_move(md, m->largest_force > 0 ? m->step_size / m->largest_force : 0,
                       HY_KEPT_FORCES, energies, err));
    *lower = energies->potential < m->potential;
    m->step_size *= *lower ? growth : shrinkage;
    return HY_OK;
}

hy_status hy_md_minimise(hy_md *md, hy_md_energies *energies, hy_minimise_outcome *outcome,
                         hy_error *err)
{
    const hy_system *system = md->whole;
    hy_minimiser *m = &md->minimiser;
    bool accepted = true;

    if (!hy_is_minimiser(system))
        return hy_fail(err, HY_INVALID, "the input is for dynamics, not for a minimisation");
    if (m->trials == 0)
        HY_TRY(begin(md, energies, err));
    else if (searches_lines(system))
        HY_TRY(hy_search_line(md, energies, &accepted, err));
    else
        HY_TRY(descend(md, energies, &accepted, err));
    energies->step = m->trials++;
    if (accepted) {
        m->potential = energies->potential;
        m->largest_force = energies->largest_force;
        hy_combine_vectors(md, 0, HY_KEPT_FORCES, 1, HY_TRIAL_FORCES);
        hy_snapshot_take(md);
        *outcome = energies->largest_force < system->protocol.minimiser.tolerance
                       ? HY_MINIMISE_CONVERGED
                       : HY_MINIMISE_ACCEPTED;
    } else {
        hy_snapshot_return(md);
        *outcome = searches_lines(system) || m->step_size < HY_SHORTEST_TRIAL
                       ? HY_MINIMISE_STALLED
                       : HY_MINIMISE_REJECTED;
    }
    return hy_stream_status(md->streams.main, err);
}

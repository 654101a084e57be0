/* Single evaluations of the energy, and the steps of the minimisers. */
#include "base/alloc.h"
#include "md/engine/simulation.h"

#include <math.h>

HY_SOURCE(per_atom);

enum { GROUP = 256, ATOMS_PER_ITEM = 8 };

static const double growth = 1.2;    /* Of the step, after a trial that is accepted. */
static const double shrinkage = 0.5; /* And after one that is not. */

static hy_status queue_force_norms(hy_md *md, hy_float4_buffer forces, hy_error *err)
{
    const hy_atoms *a = &md->atoms;
    const hy_grid grid = hy_grid_for(a->dev, HY_CEIL_DIV(a->layout.atoms, ATOMS_PER_ITEM), GROUP);
    hy_kernel *kernel = NULL;

    HY_TRY(hy_kernel_get(a->dev, &hy_source_per_atom, "hy_measure_forces", NULL, &kernel, err));
    for (int pass = 0; pass < 2; pass++)
        HY_LAUNCH(md->streams.main, kernel, grid, HY_INT(a->layout.atoms), HY_INT(pass),
                  HY_BUF(forces), HY_BUF(md->coupling.groups), HY_BUF(md->atoms.progress),
                  HY_BUF(a->sums));
    return HY_OK;
}

/* Energies and forces are infinite where they cannot be represented. */
static hy_status evaluate(hy_md *md, hy_float4_buffer forces, bool project,
                          hy_md_energies *energies, hy_error *err)
{
    const int flags = HY_STEP_EVALUATION | HY_STEP_SEARCH | HY_STEP_ENERGIES | HY_STEP_PRESSURE;
    const hy_step step = hy_describe_step(md, flags, 0);
    const hy_progress *progress = &md->progress[1];
    hy_stream *stream = md->streams.main;

    hy_vsites_construct(md->vsites, stream);
    hy_host_forget(&md->host);
    md->host.is_rehearsal = hy_host_prepare(md, md->step, 0, false);
    for (bool again = true; again;) {
        bool overflowed = false;

        hy_begin_batch(md);
        hy_queue_forces(md, flags, 0);
        hy_queue_force_notices(md, 0);
        hy_mover_copy_forces(md->mover, stream, forces, true);
        if (project)
            hy_mover_project_forces(md->mover, stream, forces);
        HY_TRY(queue_force_norms(md, forces, err));
        hy_mover_measure_constraints(md->mover, stream, 0);
        hy_modules_queue(&md->modules, HY_PHASE_RECORD, &step);
        hy_coupling_after_move(&md->coupling, stream, flags, 0);
        HY_TRY(hy_end_batch(md, 1, &overflowed, err));
        again = overflowed || md->host.is_rehearsal;
        md->host.is_rehearsal &= overflowed;
    }
    HY_TRY(hy_host_take_failure(&md->host, err));
    HY_TRY(hy_modules_explain_failure(&md->modules, progress, err));
    HY_TRY(hy_deliver_notices(md, md->step, md->step + 1, false, err));
    *energies = md->records[0];
    hy_modules_select(&md->modules, 0, energies);
    energies->largest_force = hy_bits_float(progress->largest_force);
    energies->largest_force_atom = progress->largest_force_atom;
    energies->rms_force =
        1e-3 * energies->largest_force * sqrt(energies->rms_force / md->atoms.layout.atoms);
    return HY_OK;
}

/* To a minimiser, a point that it could not leave again is infinitely high. */
static hy_status evaluate_trial(hy_md *md, hy_md_energies *energies, hy_error *err)
{
    HY_TRY(evaluate(md, md->minimiser.trial_forces, true, energies, err));
    if (!isfinite(energies->largest_force) || md->progress[1].failed_after != HY_NO_FAILURE)
        energies->potential = INFINITY;
    return HY_OK;
}

static hy_status refuse_overlap(const hy_md *md, const hy_md_energies *energies, hy_error *err)
{
    const hy_atom_info info = hy_topology_atom(&md->system->topology, energies->largest_force_atom);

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
    return evaluate(md, md->kept_forces, false, energies, err);
}

const char *hy_minimiser_unsupported(const hy_system *system)
{
    for (hy_interaction kind = HY_F_CONSTRAINTS; kind <= HY_F_SETTLE; kind++)
        if (system->protocol.integrator == HY_INTEGRATOR_LBFGS &&
            hy_topology_count(&system->topology, kind) > 0)
            return "integrator = l-bfgs with constraints or SETTLE";
    return NULL;
}

void hy_minimiser_release(hy_minimiser *m)
{
    HY_FREE(&m->trial_forces);
    hy_direction_destroy(m->direction);
    m->direction = NULL;
}

hy_status hy_try_move(hy_md *md, double scale, hy_float4_buffer direction, hy_md_energies *energies,
                      hy_error *err)
{
    hy_snapshot_return(md);
    if (scale != 0)
        hy_mover_displace(md->mover, md->streams.main, (float)scale, direction);
    return evaluate_trial(md, energies, err);
}

static hy_status begin(hy_md *md, hy_md_energies *energies, hy_error *err)
{
    const hy_system *system = md->system;
    hy_minimiser *m = &md->minimiser;

    hy_minimiser_release(m);
    *m = (hy_minimiser){.step_size = system->protocol.minimiser.first_step,
                        .lowest_potential = INFINITY,
                        .lowest_force = INFINITY};
    HY_TRY(HY_ALLOC(md->atoms.dev, &m->trial_forces, md->atoms.layout.atoms, err));
    HY_TRY(evaluate_trial(md, energies, err));
    HY_TRY(refuse_overlap(md, energies, err));
    if (system->protocol.integrator == HY_INTEGRATOR_STEEP)
        return HY_OK;
    HY_TRY(hy_direction_create(system, &md->coupling, md->streams.main, &m->direction, err));
    hy_direction_restart(m->direction, m->trial_forces);
    return HY_OK;
}

static hy_status descend(hy_md *md, hy_md_energies *energies, bool *lower, hy_error *err)
{
    hy_minimiser *m = &md->minimiser;

    HY_TRY(hy_try_move(md, m->largest_force > 0 ? m->step_size / m->largest_force : 0,
                       md->kept_forces, energies, err));
    *lower = energies->potential < m->potential;
    m->step_size *= *lower ? growth : shrinkage;
    return HY_OK;
}

hy_status hy_md_minimise(hy_md *md, hy_md_energies *energies, hy_minimise_outcome *outcome,
                         hy_error *err)
{
    const hy_system *system = md->system;
    hy_minimiser *m = &md->minimiser;
    hy_stream *stream = md->streams.main;
    bool accepted = true;

    if (!hy_is_minimiser(system))
        return hy_fail(err, HY_INVALID, "the input is for dynamics, not for a minimisation");
    if (m->trials == 0)
        HY_TRY(begin(md, energies, err));
    else if (m->direction)
        HY_TRY(hy_search_line(md, energies, &accepted, err));
    else
        HY_TRY(descend(md, energies, &accepted, err));
    energies->step = m->trials++;
    if (accepted) {
        m->potential = energies->potential;
        m->largest_force = energies->largest_force;
        HY_COPY_ASYNC(stream, &md->kept_forces, &m->trial_forces, md->atoms.layout.atoms);
        hy_snapshot_take(md);
        *outcome = energies->largest_force < system->protocol.minimiser.tolerance
                       ? HY_MINIMISE_CONVERGED
                       : HY_MINIMISE_ACCEPTED;
    } else {
        hy_snapshot_return(md);
        *outcome = m->direction || m->step_size < HY_SHORTEST_TRIAL ? HY_MINIMISE_STALLED
                                                                    : HY_MINIMISE_REJECTED;
    }
    return hy_stream_status(stream, err);
}

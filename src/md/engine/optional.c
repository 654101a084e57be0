#include "md/engine/optional.h"

#include "base/alloc.h"
#include "md/engine/simulation.h"

static void note_terms(hy_md *md)
{
    const hy_system *system = md->system;
    bool *has = md->info.has_term;

    for (int n = 0; n < system->hamiltonian.pull.coord_count; n++)
        has[HY_TERM_PULL] |= system->hamiltonian.pull.coords[n].type != HY_PULL_CONSTRAINT;
    has[HY_TERM_LJ_RECIPROCAL] = md->model.lj_beta > 0;
    has[HY_TERM_ORIENTATION_RESTRAINTS] = has[HY_TERM_ORIENTATION_DEVIATION] =
        hy_topology_count(&md->system->topology, HY_F_ORIENTATION_RESTRAINTS) > 0;
}

static hy_status create_energy_groups(hy_md *md, hy_error *err)
{
    const hy_group_sources sources = {.model = &md->model,
                                      .atoms = &md->atoms,
                                      .pairs = md->pairs,
                                      .wall_energies = hy_slab_wall_energies(md->optional.slab),
                                      .progress = md->coupling.progress.mem,
                                      .most_records = HY_MAX_RECORDS};

    HY_TRY(hy_energy_groups_create(md->system, sources, &md->optional.energy_groups, err));
    md->info.group_energies = hy_energy_groups_table(md->optional.energy_groups);
    return HY_OK;
}

static hy_status create_alchemy(hy_md *md, hy_error *err)
{
    const hy_alchemy_sources sources = {.list_radius = md->info.list_radius,
                                        .coupling = &md->coupling,
                                        .mover = md->mover,
                                        .mts = md->mts,
                                        .groups =
                                            hy_energy_groups_shares(md->optional.energy_groups)};

    HY_TRY(hy_alchemy_create(md->system, sources, &md->optional.alchemy, err));
    md->info.lambda_sample = hy_alchemy_sample(md->optional.alchemy);
    return HY_OK;
}

hy_status hy_optional_create(hy_md *md, hy_error *err)
{
    const hy_system *system = md->system;
    hy_optional *o = &md->optional;
    hy_atoms *waves = hy_mts_atoms(md->mts, HY_MTS_LONGRANGE_NONBONDED, &md->atoms);
    hy_mem *progress = md->coupling.progress.mem;

    note_terms(md);
    HY_TRY(hy_field_init(&o->field, system, &md->atoms, progress, err));
    HY_TRY(hy_image_watch_create(system, &md->atoms, progress, &o->images, err));
    HY_TRY(hy_slab_create(system, &md->atoms, &o->slab, err));
    if (!hy_alchemy_has_lj_mesh(system))
        HY_TRY(hy_lj_pme_create(system, &md->model, waves, &o->lj_pme, err));
    HY_TRY(hy_dipole_create(system, waves, &o->dipole, err));
    HY_TRY(hy_orientation_create(system, &md->atoms, &o->orientation, err));
    o->history[HY_OF_DISTANCES] = hy_bonded_history(md->bonded);
    o->history[HY_OF_ORIENTATIONS] = hy_orientation_history(o->orientation);
    HY_TRY(create_energy_groups(md, err));
    HY_TRY(create_alchemy(md, err));
    return hy_pull_create(system, hy_mts_atoms(md->mts, HY_MTS_PULL, &md->atoms), progress,
                          HY_MAX_RECORDS, &o->pull, err);
}

void hy_optional_release(hy_optional *o)
{
    hy_pull_destroy(o->pull);
    hy_alchemy_destroy(o->alchemy);
    hy_energy_groups_destroy(o->energy_groups);
    hy_orientation_destroy(o->orientation);
    hy_dipole_destroy(o->dipole);
    hy_lj_pme_destroy(o->lj_pme);
    hy_slab_destroy(o->slab);
    hy_image_watch_destroy(o->images);
}

void hy_optional_constrain_start(hy_md *md, bool velocities)
{
    hy_pull_constrain_start(md->optional.pull, md->streams.main, velocities);
}

void hy_optional_begin_step(hy_md *md, int offset)
{
    hy_alchemy_grow(md->optional.alchemy, md->streams.main, offset);
}

void hy_optional_add_forces(hy_md *md, hy_yield yield, int flags, int offset)
{
    const hy_optional *o = &md->optional;
    hy_stream *side = md->streams.side;

    hy_alchemy_start(o->alchemy, md->streams.fork, yield, flags, offset);
    if (hy_mts_needs(md->mts, HY_MTS_PULL, flags))
        hy_pull_compute(o->pull, side, yield, offset);
    hy_image_watch_queue(o->images, side, offset);
    hy_field_compute(&o->field, side, offset);
    hy_slab_compute(o->slab, side, yield);
    hy_orientation_compute(o->orientation, side, yield);
    if (hy_mts_needs(md->mts, HY_MTS_LONGRANGE_NONBONDED, flags)) {
        hy_dipole_compute(o->dipole, side, yield);
        hy_lj_pme_compute(o->lj_pme, side, yield);
    }
}

void hy_optional_join_forces(hy_md *md, hy_yield yield, int flags)
{
    hy_alchemy_join(md->optional.alchemy, md->streams.main, yield, flags);
    if (yield == HY_YIELD_ENERGIES)
        hy_energy_groups_measure(md->optional.energy_groups, md->streams.main);
}

/* Whether the step measures how the kinetic energy changes with lambda. md-vv's is that of the full
 * step; any other is the mean of the half steps'. */
static bool weighs(const hy_md *md, int flags)
{
    return (flags & HY_STEP_ENERGIES) && hy_alchemy_changes_masses(md->optional.alchemy);
}

int hy_optional_before_move(hy_md *md, int flags)
{
    if (!weighs(md, flags))
        return flags;
    if (md->system->protocol.integrator == HY_INTEGRATOR_MD_VV)
        return flags | HY_STEP_KEEP_FORCES; /* And with them the velocities. */
    hy_alchemy_measure_motion(md->optional.alchemy, md->streams.main, md->atoms.v, 0.5F);
    return flags;
}

void hy_optional_after_move(hy_md *md, int flags, int offset)
{
    const hy_optional *o = &md->optional;
    hy_stream *stream = md->streams.main;

    for (int kind = 0; kind < HY_HISTORIES; kind++)
        hy_history_advance(o->history[kind], stream);
    hy_pull_constrain(o->pull, stream, flags & HY_STEP_PRESSURE, offset);
    if (!weighs(md, flags))
        return;
    if (md->system->protocol.integrator == HY_INTEGRATOR_MD_VV)
        hy_alchemy_measure_motion(o->alchemy, stream, hy_verlet_kept_velocities(md->verlet), 1);
    else
        hy_alchemy_measure_motion(o->alchemy, stream, md->atoms.v, 0.5F);
}

void hy_optional_record(hy_md *md)
{
    hy_alchemy_record(md->optional.alchemy, md->streams.main);
}

void hy_optional_fetch(hy_md *md, int records)
{
    hy_optional *o = &md->optional;
    hy_stream *stream = md->streams.main;
    const int steps = (int)(md->step - md->progress[0].first_step);

    o->first_group_row = hy_energy_groups_fetch(o->energy_groups, stream, records);
    hy_alchemy_fetch(o->alchemy, stream, records);
    hy_pull_fetch(o->pull, stream, HY_MAX(steps, records)); /* An evaluation takes no step. */
}

hy_status hy_optional_verify(hy_md *md, int records, bool *void_work, hy_error *err)
{
    for (int i = 0; i < records; i++)
        md->records[i].group_row = md->optional.first_group_row + i;
    return hy_alchemy_fit(md->optional.alchemy, void_work, err);
}

void hy_optional_select(hy_md *md, int record)
{
    hy_alchemy_select(md->optional.alchemy, record, &md->records[record]);
}

void hy_optional_report(hy_md *md, int64_t first)
{
    const hy_optional *o = &md->optional;

    for (int64_t step = first; o->pull_observer && step < md->step; step++)
        o->pull_observer(o->pull_context, step,
                         hy_pull_samples(o->pull, (int)(step - md->progress[1].first_step)));
}

void hy_md_watch_pull(hy_md *md, hy_md_pull_observer *observer, void *context)
{
    md->optional.pull_observer = md->optional.pull ? observer : NULL;
    md->optional.pull_context = context;
}

const hy_pull_sample *hy_md_evaluated_pull(const hy_md *md)
{
    return hy_pull_samples(md->optional.pull, 0);
}

void hy_optional_snapshot(hy_md *md, bool back)
{
    for (int kind = 0; kind < HY_HISTORIES; kind++)
        hy_history_snapshot(md->optional.history[kind], md->streams.main, back);
    hy_pull_snapshot(md->optional.pull, md->streams.main, back);
}

hy_status hy_optional_save(hy_md *md, hy_md_state *state, hy_error *err)
{
    for (int kind = 0; kind < HY_HISTORIES; kind++)
        HY_TRY(hy_history_save(md->optional.history[kind], &state->history[kind], err));
    return hy_pull_save(md->optional.pull, &state->pull, err);
}

hy_status hy_optional_restore(hy_md *md, const hy_md_state *state, hy_error *err)
{
    for (int kind = 0; kind < HY_HISTORIES; kind++)
        HY_TRY(hy_history_restore(md->optional.history[kind], state->history[kind], err));
    return hy_pull_restore(md->optional.pull, md->streams.main, &state->pull, err);
}

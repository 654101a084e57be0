/* The schedule of a step: which phases it has, their order, and which run side by side. */
#include "md/integrate/methods.h"
#include "md/simulation.h"

hy_status hy_streams_create(hy_device *dev, hy_streams *streams, hy_error *err)
{
    HY_TRY(hy_stream_create(dev, false, &streams->main, err));
    HY_TRY(hy_stream_create(dev, true, &streams->mesh, err));
    HY_TRY(hy_stream_create(dev, true, &streams->side, err));
    HY_TRY(hy_event_create(dev, false, &streams->fork, err));
    HY_TRY(hy_event_create(dev, false, &streams->mesh_done, err));
    return hy_event_create(dev, false, &streams->side_done, err);
}

void hy_streams_destroy(hy_streams *streams)
{
    hy_event_destroy(streams->fork);
    hy_event_destroy(streams->mesh_done);
    hy_event_destroy(streams->side_done);
    hy_stream_destroy(streams->main);
    hy_stream_destroy(streams->mesh);
    hy_stream_destroy(streams->side);
}

static bool every(int64_t step, int interval)
{
    return interval > 0 && step % interval == 0;
}

/* The flags that every run of this input has at this step. */
static int scheduled_flags(const hy_md *md, int64_t step)
{
    const hy_mdp *mdp = &md->tpr->mdp;
    const hy_coupling_settings *coupling = &md->coupling.settings;
    int flags = hy_mts_flags(md->mts, step);

    if (every(step, md->info.search_interval))
        flags |= HY_STEP_SEARCH;
    if (every(step, mdp->nstcalcenergy))
        flags |= HY_STEP_ENERGIES | HY_STEP_PRESSURE | HY_STEP_KINETIC;
    if (coupling->drift_groups > 0 && every(step, mdp->nstcomm))
        flags |=
            HY_STEP_STOP_DRIFT | HY_STEP_KINETIC | (hy_undoes_drift(mdp) ? HY_STEP_UNDO_DRIFT : 0);

    /* A thermostat, or the Parrinello-Rahman barostat, acts in the step after its measurement. */
    if (coupling->thermostat == HY_LANGEVIN) {
        for (int g = 0; g < coupling->baths; g++)
            flags |= coupling->bath[g].points > 0 ? HY_STEP_THERMOSTAT : 0;
    } else if (coupling->thermostat != HY_NO_THERMOSTAT) {
        flags |= every(step, mdp->nsttcouple) ? HY_STEP_KINETIC : 0;
        flags |= every(step - 1, mdp->nsttcouple) ? HY_STEP_THERMOSTAT : 0;
    }
    if (coupling->barostat != HY_NO_BAROSTAT) {
        if (every(step, mdp->nstpcouple))
            flags |= HY_STEP_PRESSURE | HY_STEP_KEEP_PRESSURE | HY_STEP_KINETIC;
        if (every(step - (coupling->barostat == HY_PARRINELLO_RAHMAN), mdp->nstpcouple))
            flags |= HY_STEP_BAROSTAT;
        if (coupling->unskews && every(step + 1, md->info.search_interval))
            flags |= HY_STEP_UNSKEW;
    }
    return flags;
}

bool hy_step_measures_kinetic(const hy_md *md, int64_t step)
{
    return (scheduled_flags(md, step) & HY_STEP_KINETIC) &&
           (step >= md->start_step || md->start_kinetic);
}

int hy_step_flags(const hy_md *md, int64_t step, unsigned wants)
{
    int flags = scheduled_flags(md, step);

    if (wants & HY_MD_WANT_ENERGIES)
        flags |= HY_STEP_ENERGIES | HY_STEP_PRESSURE | HY_STEP_KINETIC;
    if (wants & HY_MD_WANT_FORCES)
        flags |= HY_STEP_KEEP_FORCES;
    if ((flags & (HY_STEP_PRESSURE | HY_STEP_THERMOSTAT)) &&
        !hy_step_measures_kinetic(md, step - 1))
        flags |= HY_STEP_OLD_KINETIC;
    if (step == md->start_step)
        flags |= HY_STEP_SEARCH |
                 (md->coupling.settings.thermostat == HY_LANGEVIN ? HY_STEP_THERMOSTAT : 0);
    return hy_verlet_flags(md->verlet, step, flags);
}

static hy_yield yield_for(int flags)
{
    if (flags & HY_STEP_ENERGIES)
        return HY_YIELD_ENERGIES;
    return flags & HY_STEP_PRESSURE ? HY_YIELD_VIRIAL : HY_YIELD_FORCES;
}

void hy_queue_search(hy_md *md)
{
    hy_pairs_sort(md->pairs, md->streams.main);
    hy_pairs_search(md->pairs, md->streams.main);
}

void hy_queue_forces(hy_md *md, int flags, int offset)
{
    const hy_streams *s = &md->streams;
    const hy_yield yield = yield_for(flags);
    const bool waves = hy_mts_needs(md->mts, HY_MTS_LONGRANGE_NONBONDED, flags);

    if (flags & HY_STEP_SEARCH)
        hy_pairs_sort(md->pairs, s->main);
    hy_event_record(s->fork, s->main);
    if (md->pme && waves) {
        hy_stream_await(s->mesh, s->fork);
        hy_pme_compute(md->pme, s->mesh, yield);
        hy_event_record(s->mesh_done, s->mesh);
    }
    hy_alchemy_start(md->alchemy, s->fork, yield, flags, offset);
    hy_stream_await(s->side, s->fork);
    hy_bonded_compute(md->bonded, s->side, yield);
    hy_mts_compute_bonded(md->mts, s->side, flags, yield);
    hy_pull_compute(md->pull, s->side, yield, offset);
    hy_field_compute(&md->field, s->side, offset);
    hy_slab_compute(md->slab, s->side, yield);
    hy_dipole_compute(md->dipole, s->side, yield);
    hy_orientation_compute(md->orientation, s->side, yield);
    if (waves)
        hy_lj_pme_compute(md->lj_pme, s->side, yield);
    hy_coupling_before_move(&md->coupling, s->side, flags, offset);
    hy_event_record(s->side_done, s->side);

    if (flags & HY_STEP_SEARCH)
        hy_pairs_search(md->pairs, s->main);
    if (hy_mts_needs(md->mts, HY_MTS_NONBONDED, flags))
        hy_pairs_compute(md->pairs, s->main, yield);

    if (md->pme && waves)
        hy_stream_await(s->main, s->mesh_done);
    hy_stream_await(s->main, s->side_done);
    hy_alchemy_join(md->alchemy, s->main, yield, flags);
    if (yield == HY_YIELD_ENERGIES)
        hy_energy_groups_measure(md->energy_groups, s->main);
    hy_mts_join_forces(md->mts, s->main, flags);
    hy_vsites_spread(md->vsites, s->main, yield);
}

static void queue_step(hy_md *md, int flags, int offset)
{
    hy_stream *stream = md->streams.main;
    /* md-vv's kinetic energy is that of the full step; any other is the mean of the half steps'. */
    const bool weighs = (flags & HY_STEP_ENERGIES) && hy_alchemy_changes_masses(md->alchemy);
    const bool weighs_full_step = weighs && md->tpr->mdp.integrator == HY_INTEGRATOR_MD_VV;

    hy_alchemy_grow(md->alchemy, stream, offset);
    hy_queue_forces(md, flags, offset);
    if (flags & HY_STEP_KEEP_FORCES)
        hy_mover_copy_forces(md->mover, stream, md->kept_forces, false);
    if (weighs_full_step)
        flags |= HY_STEP_KEEP_FORCES; /* And with them the velocities. */
    else if (weighs)
        hy_alchemy_measure_motion(md->alchemy, stream, md->atoms.v, 0.5f);
    if (md->verlet)
        flags = hy_verlet_step(md->verlet, stream, flags, offset);
    else
        hy_mover_step(md->mover, stream,
                      hy_mts_before_move(md->mts, md->mover, md->vsites, stream, flags, offset),
                      offset);
    hy_distances_advance(hy_bonded_distances(md->bonded), stream);
    hy_pull_constrain(md->pull, stream, flags & HY_STEP_PRESSURE, offset);
    if (weighs_full_step)
        hy_alchemy_measure_motion(md->alchemy, stream, hy_verlet_kept_velocities(md->verlet), 1);
    else if (weighs)
        hy_alchemy_measure_motion(md->alchemy, stream, md->atoms.v, 0.5f);
    if (flags & HY_STEP_ENERGIES) {
        hy_mover_measure_constraints(md->mover, stream);
        hy_alchemy_record(md->alchemy, stream);
    }
    hy_coupling_after_move(&md->coupling, stream, flags, offset);
    hy_vsites_construct(md->vsites, stream);
}

void hy_queue_block(void *block)
{
    const hy_block *b = block;

    for (int offset = 0; offset < b->steps; offset++)
        queue_step(b->md, b->flags[offset], offset);
    hy_coupling_count_steps(&b->md->coupling, b->md->streams.main, b->steps);
}

/* Builds a simulation from a run input, and takes it apart. */
#include "base/alloc.h"
#include "md/alchemy/alchemy.h"
#include "md/engine/domains/domains.h"
#include "md/engine/simulation.h"
#include "md/forces/bonded/listing.h"
#include "md/forces/pairs/buffer.h"
#include "md/forces/pme/plain_ewald.h"

#include <math.h>
#include <string.h>

HY_SOURCE(pause);

static void register_core(hy_md *md)
{
    hy_registry *registry = &md->registry;
    hy_mem *const state[] = {md->atoms.x.mem, md->atoms.v.mem, md->atoms.images.mem,
                             md->atoms.box.mem, md->coupling.state.mem};

    hy_register_energy(registry, HY_F_LJ);
    hy_register_energy(registry, HY_F_COULOMB_SR);
    if (hy_uses_ewald(md->system))
        hy_register_energy(registry, HY_F_COULOMB_RECIPROCAL);
    if (md->system->hamiltonian.vdw.type == HY_VDW_PME)
        hy_register_energy(registry, HY_F_LJ_RECIPROCAL);
    if (md->system->hamiltonian.vdw.correction != HY_DISPCORR_NO)
        hy_register_energy(registry, HY_F_DISPERSION_CORRECTION);
    for (size_t i = 0; i < HY_COUNT(state); i++)
        hy_register_snapshot(registry, state[i]);
    hy_register_vectors(registry, md->atoms.x.mem);
    hy_register_vectors(registry, md->atoms.v.mem);
    hy_register_vectors(registry, md->kept_forces.mem);
}

static bool may_reorder(const hy_md *md)
{
    return !md->domains && md->system->topology.atom_count >= HY_FEWEST_ORDERED_ATOMS &&
           !md->system->protocol.keeps_input_order && !hy_is_minimiser(md->system) &&
           hy_modules_follow_ids(&md->modules);
}

/* After all of the engine's own parts. */
static hy_status create_modules(hy_md *md, hy_error *err)
{
    const hy_setup setup = {.system = md->system,
                            .whole = md->whole,
                            .perturbed = md->plan.perturbed,
                            .largest_charge = md->plan.largest_charge,
                            .dipole = &md->plan.dipole,
                            .id_of = md->domains ? md->domains->id_of : NULL,
                            .atoms = &md->atoms,
                            .registry = &md->registry,
                            .list_radius = md->info.list_radius,
                            .model = &md->model,
                            .pairs = md->pairs,
                            .coupling = &md->coupling,
                            .mover = md->mover,
                            .mts = md->mts};

    register_core(md);
    HY_TRY(hy_modules_init(&md->modules, md->plan.modules, setup, err));
    if (may_reorder(md))
        HY_TRY(hy_order_init(&md->order, &md->system->topology, &md->atoms, &md->registry, err));
    if (md->registry.err.status != HY_OK)
        return hy_fail(err, md->registry.err.status, "%s", md->registry.err.message);
    return hy_coupling_set_terms(&md->coupling, &md->registry, err);
}

/* Sets the w of each element. */
static hy_status upload_scalars(hy_float4_buffer buffer, const float *values, int count,
                                hy_error *err)
{
    hy_float4 *all = NULL;

    HY_TRY(HY_NEW(&all, count, err));
    for (int i = 0; i < count; i++)
        all[i].w = values[i];

    const hy_status status = HY_UPLOAD(&buffer, all, count, err);

    free(all);
    return status;
}

static hy_status create_pairs(hy_md *md, hy_error *err)
{
    const hy_survey_sources sources = {
        .progress = md->atoms.progress.mem,
        .barostat = md->coupling.state.mem,
        .box_velocity_word = offsetof(hy_coupling_state, box_velocity) / sizeof(float)};

    return hy_pairs_create(&md->system->topology, &md->model, &md->plan.search, sources,
                           hy_mts_atoms(md->mts, HY_MTS_NONBONDED, &md->atoms), &md->pairs, err);
}

static hy_status create_pme(hy_md *md, hy_error *err)
{
    hy_pme_settings settings = hy_coulomb_mesh_settings(&md->model, md->system);

    settings.largest_charge = md->plan.largest_plain_charge;
    if (settings.beta == 0 || settings.largest_charge == 0 ||
        hy_alchemy_has_mesh(md->system, md->plan.perturbed))
        return HY_OK;
    settings.net_charge = hy_leads(md->atoms.domain) ? md->plan.net_charge : 0;
    hy_plain_ewald_adapt(md->system, &settings);
    return hy_pme_create(&settings, hy_mts_atoms(md->mts, HY_MTS_LONGRANGE_NONBONDED, &md->atoms),
                         &md->pme, err);
}

static hy_status create_streams(hy_md *md, hy_device *dev, hy_error *err)
{
    hy_streams *streams = &md->streams;
    const bool mesh_leads = md->pme && hy_mesh_leads(hy_device_describe(dev), md->model.atoms);
    /* Urgent groups take their places early and wait there, which keeps out the work of others. */
    const bool crowded = mesh_leads && hy_device_simulations(dev) > 2;

    HY_TRY(hy_stream_create(dev, mesh_leads && !crowded, &streams->main, err));
    HY_TRY(hy_stream_create(dev, !mesh_leads, &streams->branch, err));
    HY_TRY(hy_stream_create(dev, !crowded, &streams->side, err));
    streams->mesh = mesh_leads ? streams->main : streams->branch;
    streams->pairs = mesh_leads ? streams->branch : streams->main;
    streams->fills_gaps = md->domains && hy_device_describe(dev)->backend != HY_BACKEND_HOST &&
                          hy_link_transport(md->domains->own.link) != HY_SHARED_MEMORY;
    if (mesh_leads && hy_device_interleaves(dev))
        HY_TRY(hy_kernel_get(dev, &hy_source_pause, "hy_pause", NULL, &streams->pause, err));
    HY_TRY(hy_event_create(dev, false, &streams->fork, err));
    HY_TRY(hy_event_create(dev, false, &streams->branch_done, err));
    return hy_event_create(dev, false, &streams->side_done, err);
}

static void destroy_streams(hy_streams *streams)
{
    hy_event_destroy(streams->fork);
    hy_event_destroy(streams->branch_done);
    hy_event_destroy(streams->side_done);
    hy_stream_destroy(streams->main);
    hy_stream_destroy(streams->branch);
    hy_stream_destroy(streams->side);
}

static hy_status create_parts(hy_md *md, const float *inv_mass, hy_error *err)
{
    const hy_system *system = md->system;
    const hy_plan *plan = &md->plan;
    const int atoms = system->topology.atom_count;
    hy_device *dev = md->dev;

    HY_TRY(hy_atoms_init(&md->atoms, dev, md->domains ? &md->domains->own : NULL, atoms,
                         plan->search.cells, plan->narrow_scale, err));
    HY_TRY(hy_atoms_set_box(&md->atoms, hy_first_box(system), err));
    /* So that each term has the same sum in every domain. */
    for (hy_interaction kind = 0; kind < HY_F_COUNT; kind++)
        if (plan->listed.has[kind])
            (void)hy_register_listed(&md->registry, kind);
    HY_TRY(upload_scalars(md->atoms.x, md->model.charge, atoms, err));
    HY_TRY(upload_scalars(md->atoms.v, inv_mass, atoms, err));
    HY_TRY(hy_mts_create(system, &md->atoms, &md->registry, &md->mts, err));
    HY_TRY(create_pme(md, err));
    HY_TRY(create_streams(md, dev, err));
    md->atoms.stream = md->streams.main;
    HY_TRY(hy_bonded_create(system, hy_mts_kinds(md->mts, false), &md->atoms, &md->registry,
                            &md->bonded, err));
    if (hy_mts_needs(md->mts, HY_MTS_NONBONDED, 0) && !md->streams.fills_gaps)
        hy_bonded_run_beside(md->bonded, plan->search.gpu_entries * atoms / plan->atoms);
    HY_TRY(hy_vsites_create(system, &md->atoms, &md->vsites, err));
    HY_TRY(hy_coupling_init(&md->coupling, system, &plan->coupling, &md->atoms, err));
    HY_TRY(create_pairs(md, err));
    HY_TRY(hy_mover_create(system, inv_mass, &md->atoms, &md->coupling, &md->mover, err));
    HY_TRY(hy_verlet_create(md->whole ? md->whole : system, &md->coupling, md->mover, &md->registry,
                            &md->verlet, err));
    HY_TRY(HY_ALLOC(dev, &md->kept_forces, atoms, err));
    if (hy_is_minimiser(system))
        HY_TRY(hy_minimiser_vectors_init(&md->minimiser_vectors, system, &md->atoms, err));
    HY_TRY(create_modules(md, err));
    if (md->modules.relaxes)
        HY_TRY(HY_ALLOC(dev, &md->relaxed_x, atoms, err));
    HY_TRY(HY_NEW_PINNED(dev, &md->progress, 2, err));
    if (!hy_leads(md->atoms.domain))
        return HY_OK;
    HY_TRY(HY_NEW_PINNED(dev, &md->fetched_records, HY_LENGTH(&md->coupling.records), err));
    return HY_NEW(&md->records, HY_MAX_RECORDS, err);
}

hy_status hy_create_parts(hy_md *md, hy_error *err)
{
    float *inv_mass;

    md->info = (hy_md_info){.search_interval = md->plan.search.interval,
                            .list_radius = md->plan.search.radii.perturbed,
                            .gpu_list_entries = md->plan.search.gpu_entries,
                            .total_mass = md->plan.total_mass,
                            .prolate = &md->plan.prolate,
                            .registry = &md->registry};
    md->registry.dev = md->dev;
    md->registry.atom_count = md->system->topology.atom_count;
    HY_TRY(hy_read_inv_masses(md->system, &inv_mass, err));

    const hy_status status = create_parts(md, inv_mass, err);

    free(inv_mass);
    return status;
}

int hy_md_id_of(const hy_md *md, int local)
{
    return md->domains ? md->domains->id_of[local] : hy_id_of(&md->order, local);
}

hy_status hy_task_constrain(hy_md *md, const hy_task *task, hy_error *err)
{
    hy_stream *stream = md->streams.main;

    (void)task;
    HY_CLEAR_ASYNC(stream, &md->kept_forces, 0, md->atoms.layout.atoms);
    hy_mover_displace(md->mover, stream, 0, md->kept_forces);
    hy_modules_queue(&md->modules, HY_PHASE_FIRST_POSITIONS, &(hy_step){.stream = stream});
    hy_vsites_construct(md->vsites, stream);
    if (!hy_is_minimiser(md->system)) {
        hy_mover_constrain_velocities(md->mover, stream);
        hy_modules_queue(&md->modules, HY_PHASE_FIRST_VELOCITIES, &(hy_step){.stream = stream});
        hy_coupling_after_move(&md->coupling, stream, HY_STEP_STOP_DRIFT, 0);
        hy_modules_queue(&md->modules, HY_PHASE_END,
                         &(hy_step){.stream = stream, .flags = HY_STEP_EVALUATION});
    }
    return hy_stream_wait(stream, err);
}

hy_status hy_md_constrain(hy_md *md, hy_error *err)
{
    hy_begin_batch(md);
    return hy_do(md, (hy_task){.kind = HY_TASK_CONSTRAIN}, err);
}

/* Takes the input's state, and constrains it unless it continues a run. */
static hy_status start(hy_md *md, const hy_system *system, hy_error *err)
{
    hy_md_state state = {.step = hy_is_minimiser(system) ? 0 : system->protocol.first_step,
                         .x = system->start.x,
                         .v = system->start.v};

    for (int i = 0; i < 3; i++) {
        for (int d = 0; d < 3; d++) {
            state.box[i][d] = (float)system->start.box[i][d];
            state.box_relative[i][d] = (float)system->start.box_relative[i][d];
            state.box_velocity[i][d] = (float)system->start.box_velocity[i][d];
        }
    }
    HY_TRY(hy_md_restore(md, &state, err));
    return system->protocol.continuation ? hy_stream_wait(md->streams.main, err)
                                         : hy_md_constrain(md, err);
}

static double mean_square_charge(const hy_topology *top)
{
    double sum = 0;

    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const hy_molecule_type *molecule = &top->molecule_types[b->type];

        for (int i = 0; i < molecule->atom_count; i++)
            sum += b->molecule_count * pow(molecule->atoms[i].charge, 2);
    }
    return sum / top->atom_count;
}

hy_status hy_md_set_tuning(hy_system *system, hy_tuning_target target, hy_error *err)
{
    hy_ewald_options *ewald = &system->hamiltonian.ewald;

    if (!hy_uses_pme(system))
        return HY_OK;
    ewald->tuning.target = target;
    ewald->tuning.square_charge = mean_square_charge(&system->topology);
    memcpy(ewald->tuning.grid, ewald->grid, sizeof ewald->grid);
    memcpy(ewald->tuning.box, system->start.box, sizeof ewald->tuning.box);
    return hy_local_density(system, &ewald->tuning.density, err);
}

static hy_status create_whole(hy_md *md, hy_error *err)
{
    md->system = md->whole;
    HY_TRY(hy_plan_simulation(md->dev, md->system, &md->plan, &md->model, err));
    return hy_create_parts(md, err);
}

hy_status hy_md_create_split(hy_device *dev, hy_crew *crew, const hy_system *system, hy_md **out,
                             hy_error *err)
{
    const hy_device_info *device = hy_device_describe(dev);
    const int domains = crew ? crew->comm.count : 1;
    hy_md *md = NULL;

    *out = NULL;
    HY_TRY(hy_md_check(system, (hy_refusals){""}, err));
    HY_TRY(hy_md_check_domains(system, domains, err));
    if (!device->has_double || !device->has_int64_atomics)
        return hy_fail(err, HY_UNSUPPORTED, "%s lacks double precision or 64-bit atomic operations",
                       device->name);
    HY_TRY(HY_NEW(&md, 1, err));
    md->dev = dev;
    md->whole = system;
    md->warnings =
        (hy_md_warnings){.large_force = -1, .most_warned_steps = HY_MD_MOST_WARNED_STEPS};
    md->time_of_step_0 = system->protocol.start_time;

    hy_status status = domains > 1 ? hy_domains_create(md, crew, err) : create_whole(md, err);

    if (status == HY_OK)
        status = start(md, system, err);
    if (status == HY_OK)
        *out = md;
    else
        hy_md_destroy(md);
    return status;
}

hy_status hy_md_create(hy_device *dev, const hy_system *system, hy_md **out, hy_error *err)
{
    return hy_md_create_split(dev, NULL, system, out, err);
}

void hy_release_parts(hy_md *md)
{
    if (md->streams.main)
        (void)hy_stream_wait(md->streams.main, NULL);
    hy_forget_recordings(md);
    if (md->atoms.dev) {
        hy_pinned_free(md->atoms.dev, md->progress);
        hy_pinned_free(md->atoms.dev, md->fetched_records);
    }
    free(md->records);
    HY_FREE(&md->kept_forces);
    HY_FREE(&md->relaxed_x);
    hy_minimiser_vectors_release(&md->minimiser_vectors, md->dev);
    hy_host_release(&md->host, md->atoms.dev);
    hy_modules_release(&md->modules);
    hy_order_release(&md->order);
    hy_registry_release(&md->registry);
    hy_verlet_destroy(md->verlet);
    hy_mover_destroy(md->mover);
    hy_coupling_release(&md->coupling);
    hy_vsites_destroy(md->vsites);
    hy_bonded_destroy(md->bonded);
    hy_pme_destroy(md->pme);
    hy_pairs_destroy(md->pairs);
    hy_mts_destroy(md->mts);
    destroy_streams(&md->streams);
    hy_atoms_release(&md->atoms);
    hy_pair_model_release(&md->model);
    memset((void *)&md->system, 0, sizeof *md - offsetof(hy_md, system));
}

void hy_md_destroy(hy_md *md)
{
    if (!md)
        return;
    if (md->domains)
        hy_domains_destroy(md);
    else
        hy_release_parts(md);
    free(md->minimiser.direction.corrections);
    free(md->series.values);
    free(md);
}

const hy_md_info *hy_md_describe(const hy_md *md)
{
    return &md->info;
}

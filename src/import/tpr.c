#include "import/tpr.h"

#include "base/alloc.h"
#include "base/arena.h"
#include "formats/tpr_listing.h"
#include "formats/tpr_parts.h"

#include <string.h>

static void import_hamiltonian(const hy_mdp *mdp, hy_hamiltonian *to)
{
    *to = (hy_hamiltonian){
        .pbc = mdp->pbc,
        .periodic_molecules = mdp->periodic_molecules,
        .free_energy = mdp->free_energy,
        .fep = mdp->fep,
        .pull = mdp->pulling,
        .awh = mdp->awh,
        .expanded = mdp->expanded,
        .rotation = mdp->rotation,
        .density = mdp->density,
        .coulomb = {.type = mdp->coulombtype,
                    .modifier = mdp->coulomb_modifier,
                    .cutoff = mdp->rcoulomb,
                    .epsilon_r = mdp->epsilon_r,
                    .epsilon_rf = mdp->epsilon_rf},
        .vdw = {.type = mdp->vdwtype,
                .modifier = mdp->vdw_modifier,
                .switch_start = mdp->rvdw_switch,
                .cutoff = mdp->rvdw,
                .correction = mdp->dispcorr},
        .ewald = {.order = mdp->pme_order,
                  .tolerance = mdp->ewald_rtol,
                  .lj_tolerance = mdp->ewald_rtol_lj,
                  .lj_rule = mdp->lj_pme_comb_rule,
                  .geometry = mdp->ewald_geometry,
                  .epsilon_surface = mdp->epsilon_surface},
        .references = {.scaling = mdp->refcoord_scaling,
                       .centre_count = mdp->posres_com_count,
                       .centres = mdp->posres_com,
                       .centres_b = mdp->posres_com_b},
        .walls = {.count = mdp->nwall,
                  .type = mdp->wall_type,
                  .linear_below = mdp->wall_r_linpot,
                  .ewald_stretch = mdp->wall_ewald_zfac},
        .distances = {.mode = mdp->disre,
                      .weighting = mdp->disre_weighting,
                      .mixed = mdp->disre_mixed,
                      .force_constant = mdp->disre_fc,
                      .tau = mdp->disre_tau,
                      .output_interval = mdp->nstdisreout},
        .orientations = {.force_constant = mdp->orire_fc,
                         .tau = mdp->orire_tau,
                         .output_interval = mdp->nstorireout},
    };
    memcpy(to->field, mdp->electric_field, sizeof mdp->electric_field);
    memcpy(to->ewald.grid, mdp->fourier_n, sizeof mdp->fourier_n);
    memcpy(to->walls.atom_type, mdp->wall_atomtype, sizeof mdp->wall_atomtype);
    memcpy(to->walls.density, mdp->wall_density, sizeof mdp->wall_density);
}

static void import_protocol(const hy_mdp *mdp, hy_protocol *to)
{
    *to = (hy_protocol){
        .integrator = mdp->integrator,
        .start_time = mdp->tinit,
        .dt = mdp->dt,
        .steps = mdp->nsteps,
        .first_step = mdp->init_step,
        .part = mdp->simulation_part,
        .seed = mdp->ld_seed,
        .continuation = mdp->continuation,
        .brownian_friction = mdp->bd_fric,
        .insertion_radius = mdp->integrator == HY_INTEGRATOR_TPIC ? mdp->rtpi : 0,
        .mts = {.level_count = mdp->mts_level_count, .levels = mdp->mts_levels},
        .com_removal = {.mode = mdp->comm_mode, .interval = mdp->nstcomm},
        .minimiser = {.tolerance = mdp->emtol,
                      .first_step = mdp->emstep,
                      .restart_interval = mdp->nstcgsteep,
                      .corrections = mdp->nbfgscorr,
                      .shell_iterations = mdp->niter},
        .output = {.x_interval = mdp->nstxout,
                   .v_interval = mdp->nstvout,
                   .f_interval = mdp->nstfout,
                   .log_interval = mdp->nstlog,
                   .sample_interval = mdp->nstcalcenergy,
                   .energy_interval = mdp->nstenergy,
                   .xtc_interval = mdp->nstxout_compressed,
                   .xtc_precision = mdp->compressed_x_precision,
                   .chain_variables = mdp->print_nose_hoover_chain_variables},
        .search = {.interval = mdp->nstlist,
                   .drift_tolerance = mdp->verlet_buffer_tolerance,
                   .pressure_tolerance = mdp->verlet_buffer_pressure_tolerance,
                   .radius = mdp->rlist},
        .thermostat = {.type = mdp->tcoupl,
                       .interval = mdp->nsttcouple,
                       .chain_length = mdp->nh_chain_length,
                       .group_count = mdp->tc_group_count,
                       .groups = mdp->tc_groups,
                       .ensemble_mode = mdp->ensemble_temperature_setting,
                       .ensemble_temperature = mdp->ensemble_temperature},
        .barostat = {.type = mdp->pcoupl,
                     .geometry = mdp->pcoupltype,
                     .interval = mdp->nstpcouple,
                     .tau = mdp->tau_p},
        .constraints = {.algorithm = mdp->constraint_algorithm,
                        .shake_tolerance = mdp->shake_tol,
                        .warning_angle = mdp->lincs_warnangle,
                        .lincs_order = mdp->lincs_order,
                        .lincs_iterations = mdp->lincs_iter},
        .accelerated = {.group_count = mdp->acceleration_group_count, .by = mdp->accelerate},
        .frozen = {.group_count = mdp->freeze_group_count, .axes = mdp->freezedim},
        .swap = mdp->swap,
    };
    memcpy(to->barostat.compressibility, mdp->compressibility, sizeof mdp->compressibility);
    memcpy(to->barostat.pressure, mdp->ref_p, sizeof mdp->ref_p);
}

static void import_flow(const hy_tpr *tpr, hy_system *to)
{
    enum { WITH_FLOW = 130 }; /* The first format of GROMACS 2024. */
    hy_flow_options *flow = &to->protocol.flow;

    if (hy_is_minimiser(to) || hy_inserts(to))
        return;
    flow->cosine_acceleration = tpr->mdp.cos_acceleration;
    memcpy(flow->box_rate, tpr->mdp.deform, sizeof flow->box_rate);
    flow->peculiar_velocities = hy_deforms(to) && tpr->version < WITH_FLOW;
}

hy_system hy_system_of_tpr(const hy_tpr *tpr)
{
    hy_system system = {.topology = tpr->topology,
                        .start = {.x = tpr->x, .v = tpr->v},
                        .origin = {.program = tpr->written_by, .tpr_version = tpr->version}};

    import_hamiltonian(&tpr->mdp, &system.hamiltonian);
    import_protocol(&tpr->mdp, &system.protocol);
    import_flow(tpr, &system);
    /* Checkpoints for GROMACS 2019 and earlier have no room for another order. */
    system.protocol.keeps_input_order = tpr->version < HY_TPR_PACKED_BODY;
    memcpy(system.start.box, tpr->box, sizeof tpr->box);
    memcpy(system.start.box_relative, tpr->box_rel, sizeof tpr->box_rel);
    memcpy(system.start.box_velocity, tpr->box_v, sizeof tpr->box_v);
    return system;
}

static void refuse_the_rest(const hy_tpr *tpr, hy_refusals *r)
{
    const hy_mdp *mdp = &tpr->mdp;
    bool group_flags = false;

    for (int i = 0; i < mdp->energy_group_count * mdp->energy_group_count; i++)
        group_flags |= mdp->energy_group_flags[i] != 0;
    hy_refuse_if(r, mdp->cutoff_scheme != HY_SCHEME_VERLET, "cutoff-scheme",
                 hy_cutoff_scheme_name(mdp->cutoff_scheme));
    hy_refuse_if(r, group_flags, "energygrp-excl or energygrp-table", NULL);
    for (int i = 0; i < mdp->other_method_count; i++)
        hy_refuse_if(r, true, mdp->other_methods[i], NULL);
}

static hy_status list_parameters(hy_tpr *tpr, const char **text, hy_error *err)
{
    hy_bytes lines = {0};
    hy_status status = hy_tpr_list_parameters(tpr, &lines, err);
    char *copy = status == HY_OK ? hy_arena_allocate(&tpr->arena, lines.size + 1, 1, err) : NULL;

    if (copy)
        *text = memcpy(copy, lines.data, lines.size);
    else if (status == HY_OK)
        status = HY_NO_MEMORY;
    free(lines.data);
    return status;
}

/* Releases `tpr`, whose memory the system takes over. */
static hy_status convert(hy_tpr *tpr, hy_system **out, hy_error *err)
{
    hy_system system = hy_system_of_tpr(tpr);
    hy_status status = list_parameters(tpr, &system.origin.parameters, err);

    if (status == HY_OK)
        status = HY_NEW(out, 1, err);
    if (status == HY_OK) {
        system.arena = tpr->arena;
        tpr->arena = NULL;
        **out = system;
    }
    hy_tpr_free(tpr);
    return status;
}

hy_status hy_import_tpr(const char *path, hy_system **out, hy_refusals *refusals, hy_error *err)
{
    hy_tpr *tpr = NULL;

    *out = NULL;
    HY_TRY(hy_tpr_read(path, &tpr, err));
    refuse_the_rest(tpr, refusals);
    const hy_status status = convert(tpr, out, err);

    if (status != HY_OK)
        hy_error_prefix(err, "%s", path);
    return status;
}

hy_status hy_import_tpr_bytes(const void *bytes, size_t size, hy_system **out, hy_error *err)
{
    hy_tpr *tpr = NULL;

    *out = NULL;
    HY_TRY(hy_tpr_decode(bytes, size, &tpr, err));
    return convert(tpr, out, err);
}

bool hy_is_tpr(const char *path)
{
    hy_tpr *tpr = NULL;
    const bool readable = hy_tpr_read(path, &tpr, NULL) == HY_OK;

    hy_tpr_free(tpr);
    return readable;
}

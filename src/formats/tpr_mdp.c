/* The run parameters of a .tpr, in the order that it holds them. */
#include "formats/tpr_parts.h"

#include <string.h>

int hy_tpr_get_choice(hy_decoder *in, const char *(*name)(int), const char *option)
{
    const int value = hy_get_int(in);

    if (name(value))
        return value;
    hy_damaged(in, "%s has the unknown value %d", option, value);
    return 0;
}

static void get_mts(hy_decoder *in, hy_mdp *mdp)
{
    mdp->mts_level_count = hy_get_count(in, 8);
    if (!HY_MAKE(in, &mdp->mts_levels, (size_t)mdp->mts_level_count))
        return;
    for (int i = 0; i < mdp->mts_level_count; i++) {
        mdp->mts_levels[i].forces = hy_get_int(in);
        mdp->mts_levels[i].factor = hy_get_int(in);
        if (mdp->mts_levels[i].factor < 1)
            hy_damaged(in, "an mts factor is %d", mdp->mts_levels[i].factor);
    }
}

static void get_run_control(hy_decoder *in, int version, hy_mdp *mdp)
{
    mdp->pbc = hy_tpr_get_choice(in, hy_pbc_name, "pbc");
    mdp->periodic_molecules = hy_get_bool(in);
    mdp->integrator = hy_tpr_get_choice(in, hy_integrator_name, "integrator");
    mdp->nsteps = hy_get_int64(in);
    mdp->init_step = hy_get_int64(in);
    mdp->simulation_part = hy_get_int(in);
    if (version >= HY_TPR_MTS && hy_get_bool(in))
        get_mts(in, mdp);
    mdp->mass_repartition_factor = version >= HY_TPR_MASS_REPARTITIONING ? hy_get_real(in) : 1;
    if (version >= HY_TPR_ENSEMBLE_TEMPERATURE) {
        mdp->ensemble_temperature_setting = hy_tpr_get_choice(in, hy_ensemble_temperature_mode_name,
                                                              "ensemble-temperature-setting");
        mdp->ensemble_temperature = hy_get_real(in);
    }
    mdp->nstcalcenergy = hy_get_int(in);
    mdp->cutoff_scheme = hy_tpr_get_choice(in, hy_cutoff_scheme_name, "cutoff-scheme");
    if (version < HY_TPR_VERLET_FIRST)
        mdp->cutoff_scheme =
            mdp->cutoff_scheme == HY_SCHEME_GROUP ? HY_SCHEME_VERLET : HY_SCHEME_GROUP;
    hy_skip(in, 1, 4); /* ns-type */
    mdp->nstlist = hy_get_int(in);
    hy_skip(in, 1, 4); /* ndelta */
    mdp->rtpi = hy_get_real(in);
    mdp->nstcomm = hy_get_int(in);
    mdp->comm_mode = hy_tpr_get_choice(in, hy_comm_mode_name, "comm-mode");
    hy_skip(in, version < HY_TPR_NO_OPTIMIZE_FFT, 4); /* nstcheckpoint */
    mdp->nstcgsteep = hy_get_int(in);
    mdp->nbfgscorr = hy_get_int(in);
    mdp->nstlog = hy_get_int(in);
    mdp->nstxout = hy_get_int(in);
    mdp->nstvout = hy_get_int(in);
    mdp->nstfout = hy_get_int(in);
    mdp->nstenergy = hy_get_int(in);
    mdp->nstxout_compressed = hy_get_int(in);
    mdp->tinit = hy_get_double(in);
    mdp->dt = hy_get_double(in);
    mdp->compressed_x_precision = hy_get_real(in);
}

static void get_cutoffs(hy_decoder *in, int version, hy_mdp *mdp)
{
    mdp->verlet_buffer_tolerance = hy_get_real(in);
    mdp->verlet_buffer_pressure_tolerance =
        version >= HY_TPR_PRESSURE_TOLERANCE ? hy_get_real(in) : -1;
    mdp->rlist = hy_get_real(in);
    if (version < HY_TPR_NO_TWIN_RANGE) {
        const double rlistlong = hy_get_real(in); /* 0 is infinite. */

        if (mdp->rlist > 0 && (rlistlong == 0 || rlistlong > mdp->rlist))
            hy_tpr_note_method(in, mdp, "rlistlong");
    }
    if (version != HY_TPR_OLDEST && version != HY_TPR_FLAT_BOTTOM)
        hy_skip(in, 1, 4); /* nstcalclr */
    mdp->coulombtype = hy_tpr_get_choice(in, hy_coulomb_type_name, "coulombtype");
    mdp->coulomb_modifier = hy_tpr_get_choice(in, hy_modifier_name, "coulomb-modifier");
    mdp->rcoulomb_switch = hy_get_real(in);
    mdp->rcoulomb = hy_get_real(in);
    mdp->vdwtype = hy_tpr_get_choice(in, hy_vdw_type_name, "vdwtype");
    mdp->vdw_modifier = hy_tpr_get_choice(in, hy_modifier_name, "vdw-modifier");
    mdp->rvdw_switch = hy_get_real(in);
    mdp->rvdw = hy_get_real(in);
    mdp->dispcorr = hy_tpr_get_choice(in, hy_dispcorr_name, "DispCorr");
    mdp->epsilon_r = hy_get_real(in);
    mdp->epsilon_rf = hy_get_real(in);
    mdp->table_extension = hy_get_real(in);
    if (version < HY_TPR_NO_IMPLICIT_SOLVENT) {
        hy_skip(in, 1, 8 + 2 * hy_real_size(in));
        if (hy_get_int(in) > 0)
            hy_tpr_note_method(in, mdp, "implicit-solvent");
        hy_skip(in, 1, 4 + 6 * hy_real_size(in));
    }
}

static void get_ewald(hy_decoder *in, int version, hy_mdp *mdp)
{
    mdp->fourierspacing = hy_get_real(in);
    for (int d = 0; d < 3; d++)
        mdp->fourier_n[d] = hy_get_int(in);
    mdp->pme_order = hy_get_int(in);
    mdp->ewald_rtol = hy_get_real(in);
    mdp->ewald_rtol_lj = version >= HY_TPR_LJ_PME ? hy_get_real(in) : mdp->ewald_rtol;
    mdp->ewald_geometry = hy_tpr_get_choice(in, hy_ewald_geometry_name, "ewald-geometry");
    mdp->epsilon_surface = hy_get_real(in);
    hy_skip(in, version < HY_TPR_NO_OPTIMIZE_FFT, hy_byte_size(in));
    if (version >= HY_TPR_LJ_PME)
        mdp->lj_pme_comb_rule = hy_tpr_get_choice(in, hy_lj_pme_rule_name, "lj-pme-comb-rule");
}

static void get_triples(hy_decoder *in, double (**triples)[3], int count)
{
    if (HY_MAKE(in, triples, (size_t)count))
        for (int i = 0; i < count; i++)
            hy_get_reals(in, (*triples)[i], 3);
}

static void get_coupling(hy_decoder *in, int version, hy_mdp *mdp)
{
    mdp->tcoupl = hy_tpr_get_choice(in, hy_tcoupl_name, "tcoupl");
    mdp->print_nose_hoover_chain_variables = hy_get_bool(in);
    mdp->nsttcouple = hy_get_int(in);
    mdp->pcoupl = hy_tpr_get_choice(in, hy_pcoupl_name, "pcoupl");
    mdp->pcoupltype = hy_tpr_get_choice(in, hy_pcoupltype_name, "pcoupltype");
    mdp->nstpcouple = hy_get_int(in);
    mdp->tau_p = hy_get_real(in);
    hy_get_matrix(in, mdp->ref_p);
    hy_get_matrix(in, mdp->compressibility);
    mdp->refcoord_scaling = hy_tpr_get_choice(in, hy_refcoord_scaling_name, "refcoord-scaling");
    const int centres = version >= HY_TPR_MANY_RESTRAINT_CENTRES ? hy_get_count(in, 24) : 1;

    get_triples(in, &mdp->posres_com, centres);
    get_triples(in, &mdp->posres_com_b, centres);
    mdp->posres_com_count = mdp->refcoord_scaling == HY_REFCOORD_COM ? centres : 0;
}

static void get_nmr_restraints(hy_decoder *in, hy_mdp *mdp)
{
    mdp->disre = hy_tpr_get_choice(in, hy_disre_mode_name, "disre");
    mdp->disre_weighting = hy_tpr_get_choice(in, hy_disre_weighting_name, "disre-weighting");
    mdp->disre_mixed = hy_get_bool(in);
    mdp->disre_fc = hy_get_real(in);
    mdp->disre_tau = hy_get_real(in);
    mdp->nstdisreout = hy_get_int(in);
    mdp->orire_fc = hy_get_real(in);
    mdp->orire_tau = hy_get_real(in);
    mdp->nstorireout = hy_get_int(in);
}

static void get_solvers(hy_decoder *in, int version, hy_mdp *mdp)
{
    mdp->emstep = hy_get_real(in);
    mdp->emtol = hy_get_real(in);
    mdp->shake_sor = hy_get_bool(in);
    mdp->niter = hy_get_int(in);
    mdp->fcstep = hy_get_real(in);
    mdp->constraint_algorithm =
        hy_tpr_get_choice(in, hy_constraint_algorithm_name, "constraint-algorithm");
    mdp->lincs_order = hy_get_int(in);
    mdp->lincs_warnangle = hy_get_real(in);
    mdp->lincs_iter = hy_get_int(in);
    mdp->bd_fric = hy_get_real(in);
    mdp->ld_seed = version >= HY_TPR_LONG_SEED ? hy_get_int64(in) : hy_get_int(in);
    hy_get_matrix(in, mdp->deform);
    mdp->cos_acceleration = hy_get_real(in);
    for (int i = 0; i < 4; i++)
        mdp->userint[i] = hy_get_int(in);
    hy_get_reals(in, mdp->userreal, 4);
}

static void get_steering(hy_decoder *in, hy_tpr *tpr)
{
    hy_mdp *mdp = &tpr->mdp;

    if (tpr->version < HY_TPR_NO_ADRESS && hy_get_bool(in)) {
        hy_tpr_note_method(in, mdp, "adress");
        hy_tpr_skip_adress(in);
    }
    hy_tpr_get_pull(in, tpr);
    if (tpr->version >= HY_TPR_AWH && hy_get_bool(in))
        hy_tpr_get_awh(in, tpr->version, mdp);
    if (hy_get_bool(in))
        hy_tpr_get_rotation(in, &mdp->rotation);
    if (tpr->version >= HY_TPR_IMD && hy_get_bool(in)) {
        hy_tpr_note_method(in, mdp, "IMD-group");
        hy_skip(in, (size_t)hy_get_count(in, 4), 4);
    }
}

static void get_annealing(hy_decoder *in, hy_temperature_group *groups, int count)
{
    for (int i = 0; i < count; i++)
        groups[i].annealing = hy_tpr_get_choice(in, hy_annealing_mode_name, "annealing");
    for (int i = 0; i < count; i++)
        groups[i].annealing_npoints = hy_get_count(in, 8);
    for (int i = 0; i < count; i++) {
        groups[i].annealing_time = hy_get_new_reals(in, (size_t)groups[i].annealing_npoints);
        groups[i].annealing_temp = hy_get_new_reals(in, (size_t)groups[i].annealing_npoints);
    }
}

static void get_groups(hy_decoder *in, int version, hy_mdp *mdp)
{
    const bool accelerates =
        version < HY_TPR_NO_ACCELERATION || version >= HY_TPR_ACCELERATION_AGAIN;
    const int count = mdp->tc_group_count = hy_get_count(in, 20);

    mdp->nh_chain_length = hy_get_int(in);
    mdp->acceleration_group_count = accelerates ? hy_get_count(in, 12) : 0;
    mdp->freeze_group_count = hy_get_count(in, 12);
    mdp->energy_group_count = hy_get_count(in, 4);
    if (!HY_MAKE(in, &mdp->tc_groups, (size_t)count) ||
        !HY_MAKE(in, &mdp->freezedim, (size_t)mdp->freeze_group_count))
        return;
    for (int i = 0; i < count; i++)
        mdp->tc_groups[i].degrees_of_freedom = hy_get_real(in);
    for (int i = 0; i < count; i++)
        mdp->tc_groups[i].ref_t = hy_get_real(in);
    for (int i = 0; i < count; i++)
        mdp->tc_groups[i].tau_t = hy_get_real(in);
    for (int i = 0; i < mdp->freeze_group_count; i++)
        for (int d = 0; d < 3; d++)
            mdp->freezedim[i][d] = hy_get_int(in) != 0;
    get_triples(in, &mdp->accelerate, mdp->acceleration_group_count);
    if (!accelerates && HY_MAKE(in, &mdp->accelerate, 1))
        mdp->acceleration_group_count = 1;
    mdp->energy_group_flags = hy_get_new_indices(
        in, (size_t)mdp->energy_group_count * (size_t)mdp->energy_group_count,
        (HY_ENERGYGRP_EXCLUDED | HY_ENERGYGRP_TABLE) + 1, "an energy-group flag");
    get_annealing(in, mdp->tc_groups, count);
}

static void get_walls(hy_decoder *in, hy_mdp *mdp)
{
    mdp->nwall = hy_get_index(in, 3, "nwall");
    mdp->wall_type = hy_tpr_get_choice(in, hy_wall_type_name, "wall-type");
    mdp->wall_r_linpot = hy_get_real(in);
    for (int i = 0; i < 2; i++)
        mdp->wall_atomtype[i] = hy_get_int(in);
    hy_get_reals(in, mdp->wall_density, 2);
    mdp->wall_ewald_zfac = hy_get_real(in);
}

/* The QM/MM interface that GROMACS had until 2020. */
static void skip_old_qmmm(hy_decoder *in, hy_mdp *mdp)
{
    const bool active = hy_get_bool(in);

    hy_skip(in, 1, 4 + hy_real_size(in));
    const int groups = hy_get_int(in);

    if (active) {
        hy_tpr_note_method(in, mdp, "QMMM");
        hy_skip(in, (size_t)groups, 36 + hy_byte_size(in) + 2 * hy_real_size(in));
    }
}

/* Files from before GROMACS 2023 do not state it. */
static void infer_ensemble_temperature(hy_mdp *mdp)
{
    bool varies = mdp->expanded.temperatures != NULL;

    for (int i = 0; i < mdp->tc_group_count; i++)
        varies = varies || mdp->tc_groups[i].annealing != HY_ANNEALING_NO;
    const bool heat_bath = mdp->tcoupl != HY_TCOUPL_NO || mdp->integrator == HY_INTEGRATOR_SD ||
                           mdp->integrator == HY_INTEGRATOR_BD ||
                           mdp->integrator == HY_INTEGRATOR_TPI ||
                           mdp->integrator == HY_INTEGRATOR_TPIC;

    mdp->ensemble_temperature = -1;
    if (varies) {
        mdp->ensemble_temperature_setting = HY_ENSEMBLE_TEMPERATURE_VARIABLE;
    } else if (heat_bath && mdp->tc_group_count > 0) {
        mdp->ensemble_temperature_setting = HY_ENSEMBLE_TEMPERATURE_CONSTANT;
        mdp->ensemble_temperature = mdp->tc_groups[0].ref_t;
    }
}

void hy_tpr_get_mdp(hy_decoder *in, hy_tpr *tpr)
{
    hy_mdp *mdp = &tpr->mdp;
    const int version = tpr->version;

    in->part = "the run parameters";
    get_run_control(in, version, mdp);
    get_cutoffs(in, version, mdp);
    get_ewald(in, version, mdp);
    mdp->continuation = hy_get_bool(in);
    get_coupling(in, version, mdp);
    mdp->shake_tol = hy_get_real(in);
    hy_tpr_get_free_energy(in, version, mdp);
    get_nmr_restraints(in, mdp);
    get_solvers(in, version, mdp);
    get_steering(in, tpr);
    get_groups(in, version, mdp);
    get_walls(in, mdp);
    if (version < HY_TPR_MODULE_TREE)
        hy_tpr_get_old_electric_field(in, mdp);
    if (version >= HY_TPR_SWAP)
        hy_tpr_get_swap(in, version, mdp);
    skip_old_qmmm(in, mdp);
    if (version >= HY_TPR_MODULE_TREE)
        hy_tpr_get_modules(in, tpr);
    if (version < HY_TPR_ENSEMBLE_TEMPERATURE && hy_decoding(in))
        infer_ensemble_temperature(mdp);
}

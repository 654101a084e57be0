#include "formats/tpr_listing.h"

#include "base/alloc.h"
#include "formats/encoder.h"

#include <inttypes.h>
#include <string.h>

enum { INDENT = 3, NAME_WIDTH = 30 };

static void put_word(hy_encoder *out, const char *name, const char *value)
{
    hy_put_printed(out, "   %-*s = %s\n", NAME_WIDTH, name, value);
}

static void put_switch(hy_encoder *out, const char *name, bool value)
{
    put_word(out, name, value ? "true" : "false");
}

static void put_integer(hy_encoder *out, const char *name, int64_t value)
{
    hy_put_printed(out, "   %-*s = %" PRId64 "\n", NAME_WIDTH, name, value);
}

static void put_real(hy_encoder *out, const char *name, double value)
{
    hy_put_printed(out, "   %-*s = %g\n", NAME_WIDTH, name, value);
}

static void put_permittivity(hy_encoder *out, const char *name, double value)
{
    if (value == 0)
        put_word(out, name, "inf");
    else
        put_real(out, name, value);
}

static void put_rows(hy_encoder *out, const char *name, const double (*rows)[3], int count)
{
    hy_put_printed(out, "   %s (%dx3):\n", name, count);
    for (int i = 0; i < count; i++)
        hy_put_printed(out, "      %s[%5d]={%12.5e, %12.5e, %12.5e}\n", name, i, rows[i][0],
                       rows[i][1], rows[i][2]);
}

static void put_list_title(hy_encoder *out, int indent, const char *name, int count)
{
    if (count == 0)
        hy_put_printed(out, "%*s%s: not available\n", indent, "", name);
    else
        hy_put_printed(out, "%*s%s (%d):\n", indent, "", name, count);
}

static void put_reals(hy_encoder *out, int indent, const char *name, const double *list, int count)
{
    put_list_title(out, indent, name, count);
    for (int i = 0; i < count; i++)
        hy_put_printed(out, "%*s%s[%d]=%12.5e\n", indent + INDENT, "", name, i, list[i]);
}

static bool uses(const hy_mdp *mdp, const char *method)
{
    for (int i = 0; i < mdp->other_method_count; i++)
        if (strcmp(mdp->other_methods[i], method) == 0)
            return true;
    return false;
}

static void put_mts(hy_encoder *out, const hy_mdp *mdp)
{
    static const char *const groups[] = {
        "longrange-nonbonded", "nonbonded", "pair", "dihedral", "angle", "pull", "awh"};
    char name[40];

    put_switch(out, "mts", mdp->mts_level_count > 0);
    for (int level = 1; level < mdp->mts_level_count; level++) {
        (void)snprintf(name, sizeof name, "mts-level%d-forces", level + 1);
        hy_put_printed(out, "   %-*s =", NAME_WIDTH, name);
        for (size_t bit = 0; bit < HY_COUNT(groups); bit++)
            if (mdp->mts_levels[level].forces >> bit & 1)
                hy_put_printed(out, " %s", groups[bit]);
        hy_put_printed(out, "\n");
        (void)snprintf(name, sizeof name, "mts-level%d-factor", level + 1);
        put_integer(out, name, mdp->mts_levels[level].factor);
    }
}

static void put_run_control(hy_encoder *out, const hy_mdp *mdp)
{
    put_word(out, "integrator", hy_integrator_name(mdp->integrator));
    put_real(out, "tinit", mdp->tinit);
    put_real(out, "dt", mdp->dt);
    put_integer(out, "nsteps", mdp->nsteps);
    put_integer(out, "init-step", mdp->init_step);
    put_integer(out, "simulation-part", mdp->simulation_part);
    put_mts(out, mdp);
    put_real(out, "mass-repartition-factor", mdp->mass_repartition_factor);
    put_word(out, "comm-mode", hy_comm_mode_name(mdp->comm_mode));
    put_integer(out, "nstcomm", mdp->nstcomm);
    put_real(out, "bd-fric", mdp->bd_fric);
    put_integer(out, "ld-seed", mdp->ld_seed);
    put_real(out, "emtol", mdp->emtol);
    put_real(out, "emstep", mdp->emstep);
    put_integer(out, "niter", mdp->niter);
    put_real(out, "fcstep", mdp->fcstep);
    put_integer(out, "nstcgsteep", mdp->nstcgsteep);
    put_integer(out, "nbfgscorr", mdp->nbfgscorr);
    put_real(out, "rtpi", mdp->rtpi);
    put_integer(out, "nstxout", mdp->nstxout);
    put_integer(out, "nstvout", mdp->nstvout);
    put_integer(out, "nstfout", mdp->nstfout);
    put_integer(out, "nstlog", mdp->nstlog);
    put_integer(out, "nstcalcenergy", mdp->nstcalcenergy);
    put_integer(out, "nstenergy", mdp->nstenergy);
    put_integer(out, "nstxout-compressed", mdp->nstxout_compressed);
    put_real(out, "compressed-x-precision", mdp->compressed_x_precision);
}

static void put_nonbonded(hy_encoder *out, const hy_mdp *mdp)
{
    put_word(out, "cutoff-scheme", hy_cutoff_scheme_name(mdp->cutoff_scheme));
    put_integer(out, "nstlist", mdp->nstlist);
    put_word(out, "pbc", hy_pbc_name(mdp->pbc));
    put_switch(out, "periodic-molecules", mdp->periodic_molecules);
    put_real(out, "verlet-buffer-tolerance", mdp->verlet_buffer_tolerance);
    put_real(out, "verlet-buffer-pressure-tolerance", mdp->verlet_buffer_pressure_tolerance);
    put_real(out, "rlist", mdp->rlist);
    put_word(out, "coulombtype", hy_coulomb_type_name(mdp->coulombtype));
    put_word(out, "coulomb-modifier", hy_modifier_name(mdp->coulomb_modifier));
    put_real(out, "rcoulomb-switch", mdp->rcoulomb_switch);
    put_real(out, "rcoulomb", mdp->rcoulomb);
    put_permittivity(out, "epsilon-r", mdp->epsilon_r);
    put_permittivity(out, "epsilon-rf", mdp->epsilon_rf);
    put_word(out, "vdw-type", hy_vdw_type_name(mdp->vdwtype));
    put_word(out, "vdw-modifier", hy_modifier_name(mdp->vdw_modifier));
    put_real(out, "rvdw-switch", mdp->rvdw_switch);
    put_real(out, "rvdw", mdp->rvdw);
    put_word(out, "DispCorr", hy_dispcorr_name(mdp->dispcorr));
    put_real(out, "table-extension", mdp->table_extension);
    put_real(out, "fourierspacing", mdp->fourierspacing);
    put_integer(out, "fourier-nx", mdp->fourier_n[0]);
    put_integer(out, "fourier-ny", mdp->fourier_n[1]);
    put_integer(out, "fourier-nz", mdp->fourier_n[2]);
    put_integer(out, "pme-order", mdp->pme_order);
    put_real(out, "ewald-rtol", mdp->ewald_rtol);
    put_real(out, "ewald-rtol-lj", mdp->ewald_rtol_lj);
    put_word(out, "lj-pme-comb-rule", hy_lj_pme_rule_name(mdp->lj_pme_comb_rule));
    put_word(out, "ewald-geometry", hy_ewald_geometry_name(mdp->ewald_geometry));
    put_real(out, "epsilon-surface", mdp->epsilon_surface);
}

static void put_coupling(hy_encoder *out, const hy_tpr *tpr)
{
    const hy_mdp *mdp = &tpr->mdp;
    const hy_ensemble_temperature_mode mode = mdp->ensemble_temperature_setting;
    const int centres = hy_topology_restrains_positions(&tpr->topology) ? mdp->posres_com_count : 0;

    put_word(out, "ensemble-temperature-setting",
             mode == HY_ENSEMBLE_TEMPERATURE_NOT_AVAILABLE
                 ? "not available"
                 : hy_ensemble_temperature_mode_name(mode));
    if (mode == HY_ENSEMBLE_TEMPERATURE_CONSTANT)
        put_real(out, "ensemble-temperature", mdp->ensemble_temperature);
    put_word(out, "tcoupl", hy_tcoupl_name(mdp->tcoupl));
    put_integer(out, "nsttcouple", mdp->nsttcouple);
    put_integer(out, "nh-chain-length", mdp->nh_chain_length);
    put_switch(out, "print-nose-hoover-chain-variables", mdp->print_nose_hoover_chain_variables);
    put_word(out, "pcoupl", hy_pcoupl_name(mdp->pcoupl));
    if (mdp->pcoupl != HY_PCOUPL_NO) {
        put_word(out, "pcoupltype", hy_pcoupltype_name(mdp->pcoupltype));
        put_integer(out, "nstpcouple", mdp->nstpcouple);
        put_real(out, "tau-p", mdp->tau_p);
        put_rows(out, "compressibility", mdp->compressibility, 3);
        put_rows(out, "ref-p", mdp->ref_p, 3);
    }
    put_word(out, "refcoord-scaling", hy_refcoord_scaling_name(mdp->refcoord_scaling));
    put_rows(out, "posres-com", (const double(*)[3])mdp->posres_com, centres);
    put_rows(out, "posres-comB", (const double(*)[3])mdp->posres_com_b, centres);
}

static void put_constraints_and_walls(hy_encoder *out, const hy_mdp *mdp)
{
    put_word(out, "constraint-algorithm",
             mdp->constraint_algorithm == HY_CONSTRAINT_LINCS ? "Lincs" : "Shake");
    put_switch(out, "continuation", mdp->continuation);
    put_switch(out, "Shake-SOR", mdp->shake_sor);
    put_real(out, "shake-tol", mdp->shake_tol);
    put_integer(out, "lincs-order", mdp->lincs_order);
    put_integer(out, "lincs-iter", mdp->lincs_iter);
    put_real(out, "lincs-warnangle", mdp->lincs_warnangle);
    put_integer(out, "nwall", mdp->nwall);
    put_word(out, "wall-type", hy_wall_type_name(mdp->wall_type));
    put_real(out, "wall-r-linpot", mdp->wall_r_linpot);
    put_integer(out, "wall-atomtype[0]", mdp->wall_atomtype[0]);
    put_integer(out, "wall-atomtype[1]", mdp->wall_atomtype[1]);
    put_real(out, "wall-density[0]", mdp->wall_density[0]);
    put_real(out, "wall-density[1]", mdp->wall_density[1]);
    put_real(out, "wall-ewald-zfac", mdp->wall_ewald_zfac);
}

/* Three or more atoms in a row take one line. */
static void put_pull_group(hy_encoder *out, int index, const hy_pull_group *group)
{
    const int *atoms = group->atoms;

    hy_put_printed(out, "   pull-group %d:\n", index);
    put_list_title(out, INDENT + 2, "atom", group->atom_count);
    for (int first = 0, last = 0; first < group->atom_count; first = ++last) {
        while (last + 1 < group->atom_count && atoms[last + 1] == atoms[last] + 1)
            last++;
        if (last - first >= 2)
            hy_put_printed(out, "        atom[%d,...,%d] = {%d,...,%d}\n", first, last,
                           atoms[first], atoms[last]);
        else
            for (int i = first; i <= last; i++)
                hy_put_printed(out, "        atom[%d]=%d\n", i, atoms[i]);
    }
    put_reals(out, INDENT + 2, "weight", group->weights, group->weights ? group->atom_count : 0);
    hy_put_printed(out, "  ");
    put_integer(out, "pbcatom", group->pbcatom);
}

static void put_pull_coord(hy_encoder *out, int index, const hy_pull_coord *coord)
{
    hy_put_printed(out, "   pull-coord %d:\n", index);
    put_word(out, "type", hy_pull_type_name(coord->type));
    if (coord->type == HY_PULL_EXTERNAL_POTENTIAL)
        put_word(out, "potential-provider", coord->potential_provider);
    put_word(out, "geometry", hy_pull_geometry_name(coord->geometry));
    for (int i = 0; i < coord->group_count; i++) {
        char name[24];

        (void)snprintf(name, sizeof name, "group[%d]", i);
        put_integer(out, name, coord->groups[i]);
    }
    put_list_title(out, INDENT, "dim", 3);
    for (int d = 0; d < 3; d++)
        hy_put_printed(out, "      dim[%d]=%d\n", d, coord->dim[d]);
    put_reals(out, INDENT, "origin", coord->origin, 3);
    put_reals(out, INDENT, "vec", coord->vec, 3);
    put_switch(out, "start", coord->start);
    put_real(out, "init", coord->init);
    put_real(out, "rate", coord->rate);
    put_real(out, "k", coord->k);
    put_real(out, "kB", coord->k_b);
}

static void put_pull(hy_encoder *out, const hy_pull_options *pull)
{
    put_real(out, "pull-cylinder-r", pull->cylinder_r);
    put_real(out, "pull-constr-tol", pull->constr_tol);
    put_switch(out, "pull-print-COM", pull->print_com);
    put_switch(out, "pull-print-ref-value", pull->print_ref_value);
    put_switch(out, "pull-print-components", pull->print_components);
    put_integer(out, "pull-nstxout", pull->nstxout);
    put_integer(out, "pull-nstfout", pull->nstfout);
    put_switch(out, "pull-pbc-ref-prev-step-com", pull->pbc_ref_prev_step_com);
    put_switch(out, "pull-xout-average", pull->xout_average);
    put_switch(out, "pull-fout-average", pull->fout_average);
    put_integer(out, "pull-ngroups", pull->group_count);
    for (int i = 0; i < pull->group_count; i++)
        put_pull_group(out, i, &pull->groups[i]);
    put_integer(out, "pull-ncoords", pull->coord_count);
    for (int i = 0; i < pull->coord_count; i++)
        put_pull_coord(out, i, &pull->coords[i]);
}

static void put_rotation(hy_encoder *out, const hy_rotation_options *rotation)
{
    put_integer(out, "rot-nstrout", rotation->interval);
    put_integer(out, "rot-nstsout", rotation->slab_interval);
    put_integer(out, "rot-ngroups", rotation->group_count);
    for (int i = 0; i < rotation->group_count; i++) {
        const hy_rotation_group *group = &rotation->groups[i];

        hy_put_printed(out, "   rot-group %d:\n", i);
        put_word(out, "  rot-type", hy_rotation_type_name(group->type));
        put_switch(out, "  rot-massw", group->mass_weighted);
        put_integer(out, "  atoms", group->atom_count);
        put_reals(out, 5, "rot-vec", group->axis, 3);
        put_reals(out, 5, "rot-pivot", group->pivot, 3);
        put_real(out, "  rot-rate", group->rate);
        put_real(out, "  rot-k", group->k);
        put_real(out, "  rot-slab-dist", group->slab_distance);
        put_real(out, "  rot-min-gauss", group->least_gaussian);
        put_real(out, "  rot-eps", group->epsilon);
        put_word(out, "  rot-fit-method", hy_rotation_fit_name(group->fit));
        put_integer(out, "  rot-potfit-nstep", group->scan_count);
        put_real(out, "  rot-potfit-step", group->scan_step);
    }
}

static void put_swap(hy_encoder *out, const hy_swap_options *swap)
{
    static const char *const names[2][5] = {
        {"massw_split0", "cyl0-r", "cyl0-up", "cyl0-down", "bulk-offsetA"},
        {"massw_split1", "cyl1-r", "cyl1-up", "cyl1-down", "bulk-offsetB"}};

    put_integer(out, "swap-frequency", swap->interval);
    put_integer(out, "coupl-steps", swap->averaged);
    put_real(out, "threshold", swap->threshold);
    for (int c = 0; c < 2; c++) {
        put_switch(out, names[c][0], swap->mass_weighted[c]);
        put_real(out, names[c][1], swap->channels[c].radius);
        put_real(out, names[c][2], swap->channels[c].up);
        put_real(out, names[c][3], swap->channels[c].down);
        put_real(out, names[c][4], swap->bulk_offset[c]);
    }
    for (int i = HY_SWAP_FIRST_ION; i < swap->group_count; i++) {
        hy_put_printed(out, "   iontype %d:\n", i - HY_SWAP_FIRST_ION);
        put_integer(out, "  in-A", swap->groups[i].requested[0]);
        put_integer(out, "  in-B", swap->groups[i].requested[1]);
    }
}

static void put_nmr_restraints(hy_encoder *out, const hy_mdp *mdp)
{
    put_word(out, "disre", hy_disre_mode_name(mdp->disre));
    put_word(out, "disre-weighting", hy_disre_weighting_name(mdp->disre_weighting));
    put_switch(out, "disre-mixed", mdp->disre_mixed);
    put_real(out, "dr-fc", mdp->disre_fc);
    put_real(out, "dr-tau", mdp->disre_tau);
    put_integer(out, "nstdisreout", mdp->nstdisreout);
    put_real(out, "orire-fc", mdp->orire_fc);
    put_real(out, "orire-tau", mdp->orire_tau);
    put_integer(out, "nstorireout", mdp->nstorireout);
}

static void put_lambda_states(hy_encoder *out, const hy_fep_options *fep)
{
    hy_put_printed(out, "   separate-dvdl:\n");
    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++)
        hy_put_printed(out, "%18s =   %s\n", hy_lambda_kind_name(kind),
                       fep->separate_dvdl[kind] ? "TRUE" : "FALSE");
    hy_put_printed(out, "all-lambdas:\n");
    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++) {
        hy_put_printed(out, "%18s = ", hy_lambda_kind_name(kind));
        for (int state = 0; state < fep->lambda_count; state++)
            hy_put_printed(out, "  %10g", fep->lambdas[kind][state]);
        hy_put_printed(out, "\n");
    }
}

static void put_free_energy(hy_encoder *out, const hy_fep_options *fep)
{
    put_real(out, "init-lambda", fep->init_lambda);
    put_integer(out, "init-lambda-state", fep->init_lambda_state);
    put_real(out, "delta-lambda", fep->delta_lambda);
    put_integer(out, "nstdhdl", fep->nstdhdl);
    put_integer(out, "n-lambdas", fep->lambda_count);
    if (fep->lambda_count > 0)
        put_lambda_states(out, fep);
    put_integer(out, "calc-lambda-neighbors", fep->calc_lambda_neighbors);
    put_word(out, "dhdl-print-energy", hy_dhdl_energy_name(fep->dhdl_print_energy));
    put_real(out, "sc-alpha", fep->sc_alpha);
    put_integer(out, "sc-power", fep->sc_power);
    put_real(out, "sc-r-power", fep->sc_r_power);
    put_real(out, "sc-sigma", fep->sc_sigma);
    put_real(out, "sc-sigma-min", fep->sc_sigma);
    put_switch(out, "sc-coul", fep->sc_coul);
    put_integer(out, "dh-hist-size", fep->dh_hist_size);
    put_real(out, "dh-hist-spacing", fep->dh_hist_spacing);
    put_word(out, "separate-dhdl-file", fep->separate_dhdl_file ? "yes" : "no");
    put_word(out, "dhdl-derivatives", fep->dhdl_derivatives ? "yes" : "no");
    put_word(out, "sc-function", hy_soft_core_name(fep->sc_function));
    put_real(out, "sc-gapsys-scale-linpoint-lj", fep->sc_gapsys_scale_linpoint_lj);
    put_real(out, "sc-gapsys-scale-linpoint-q", fep->sc_gapsys_scale_linpoint_q);
    put_real(out, "sc-gapsys-sigma-lj", fep->sc_gapsys_sigma_lj);
}

static void put_expanded(hy_encoder *out, const hy_expanded_options *e, int states)
{
    put_integer(out, "nstexpanded", e->interval);
    put_word(out, "lmc-stats", hy_weight_scheme_name(e->scheme));
    put_word(out, "lmc-move", hy_lambda_move_name(e->move));
    put_word(out, "lmc-weights-equil", hy_weights_end_name(e->end));
    put_integer(out, "lmc-seed", e->seed);
    put_real(out, "mc-temperature", e->temperature);
    put_integer(out, "lmc-repeats", e->repeats);
    put_integer(out, "lmc-gibbsdelta", e->gibbs_range);
    put_integer(out, "lmc-forced-nstart", e->forced_samples);
    put_real(out, "wl-scale", e->wl_scale);
    put_real(out, "wl-ratio", e->wl_ratio);
    put_real(out, "init-wl-delta", e->wl_delta);
    put_switch(out, "wl-oneovert", e->wl_one_over_t);
    put_reals(out, INDENT, "init-lambda-weights", e->weights, states);
}

static void put_awh_bias(hy_encoder *out, const hy_awh_bias *b)
{
    put_real(out, "error-init", b->first_error);
    put_word(out, "growth", hy_awh_growth_name(b->growth));
    put_word(out, "target", hy_awh_target_name(b->target));
    put_switch(out, "user-data", b->has_user_data);
    put_integer(out, "share-group", b->share_group);
    for (const hy_awh_dimension *d = b->dimensions; d < b->dimensions + b->dimension_count; d++) {
        put_word(out, "coord-provider", hy_awh_provider_name(d->provider));
        put_integer(out, "coord-index", d->coordinate + 1);
        put_real(out, "start", d->start);
        put_real(out, "end", d->end);
        put_real(out, "force-constant", d->force_constant);
        put_real(out, "diffusion", d->diffusion);
    }
}

static void put_awh(hy_encoder *out, const hy_awh_options *awh)
{
    put_word(out, "awh-potential", hy_awh_potential_name(awh->potential));
    put_integer(out, "awh-seed", awh->seed);
    put_integer(out, "awh-nstout", awh->output_interval);
    put_integer(out, "awh-nstsample", awh->sample_interval);
    put_integer(out, "awh-nsamples-update", awh->samples_per_update);
    put_switch(out, "awh-share-multisim", awh->share);
    put_integer(out, "awh-nbias", awh->bias_count);
    for (int b = 0; b < awh->bias_count; b++) {
        hy_put_printed(out, "awh%d:\n", b + 1);
        put_awh_bias(out, &awh->biases[b]);
    }
}

static void put_methods(hy_encoder *out, const hy_mdp *mdp)
{
    put_switch(out, "pull", mdp->pull);
    if (mdp->pull)
        put_pull(out, &mdp->pulling);
    put_switch(out, "awh", mdp->awh.bias_count > 0);
    if (mdp->awh.bias_count > 0)
        put_awh(out, &mdp->awh);
    put_switch(out, "rotation", mdp->rotation.group_count > 0);
    if (mdp->rotation.group_count > 0)
        put_rotation(out, &mdp->rotation);
    put_switch(out, "interactiveMD", uses(mdp, "IMD-group"));
    put_nmr_restraints(out, mdp);
    put_word(out, "free-energy", hy_free_energy_mode_name(mdp->free_energy));
    if (mdp->free_energy != HY_FREE_ENERGY_NO || mdp->expanded.active)
        put_free_energy(out, &mdp->fep);
    if (mdp->expanded.active)
        put_expanded(out, &mdp->expanded, mdp->fep.lambda_count);
    put_real(out, "cos-acceleration", mdp->cos_acceleration);
    put_rows(out, "deform", mdp->deform, 3);
    put_switch(out, "simulated-tempering", mdp->expanded.temperatures != NULL);
    if (mdp->expanded.temperatures)
        put_reals(out, INDENT, "simulated tempering temperatures", mdp->expanded.temperatures,
                  mdp->fep.lambda_count);
    put_word(out, "swapcoords", hy_swapcoords_name(mdp->swap.axis));
    if (mdp->swap.axis != HY_SWAP_NO)
        put_swap(out, &mdp->swap);
    for (int i = 0; i < 4; i++)
        hy_put_printed(out, "   userint%-*d = %d\n", NAME_WIDTH - 7, i + 1, mdp->userint[i]);
    for (int i = 0; i < 4; i++)
        hy_put_printed(out, "   userreal%-*d = %g\n", NAME_WIDTH - 8, i + 1, mdp->userreal[i]);
}

/* Each level of the path gets a line where it first differs from the path of the setting before. */
static void put_module_setting(hy_encoder *out, const hy_tree_leaf *leaf,
                               const hy_tree_leaf *before)
{
    const int last = leaf->depth - 1;
    int level = 0;

    while (level < HY_MIN(last, before->depth - 1) &&
           strcmp(leaf->path[level], before->path[level]) == 0)
        level++;
    for (; level < last; level++)
        hy_put_printed(out, "%*s%s:\n", INDENT + 2 * level, "", leaf->path[level]);
    hy_put_printed(out, "%*s%-*s = ", INDENT + 2 * last, "", NAME_WIDTH - 2 * last,
                   leaf->path[last]);
    if (leaf->type == HY_LEAF_TEXT)
        hy_put_printed(out, "%s\n", leaf->text);
    else if (leaf->type == HY_LEAF_BOOL)
        hy_put_printed(out, "%s\n", leaf->number != 0 ? "true" : "false");
    else
        hy_put_printed(out, leaf->type == HY_LEAF_REAL ? "%g\n" : "%.0f\n", leaf->number);
}

static void put_modules(hy_encoder *out, const hy_tpr *tpr)
{
    static const char *const axes[] = {"x", "y", "z"};
    static const char *const names[] = {"E0", "omega", "t0", "sigma"};
    hy_tree_leaf before = {.depth = 1};

    for (const hy_module_setting *s = tpr->module_settings; s; s = s->next) {
        put_module_setting(out, &s->leaf, &before);
        before = s->leaf;
    }
    /* A file from before the modules has the electric field all the same. */
    for (int i = 0; i < 12 && !tpr->module_settings; i++) {
        const hy_electric_field *field = &tpr->mdp.electric_field[i / 4];
        const double values[] = {field->e0, field->omega, field->t0, field->sigma};
        const hy_tree_leaf leaf = {
            .depth = 4,
            .path = {"applied-forces", "electric-field", axes[i / 4], names[i % 4]},
            .number = values[i % 4],
            .type = HY_LEAF_REAL};

        put_module_setting(out, &leaf, &before);
        before = leaf;
    }
}

static void put_temperature_groups(hy_encoder *out, const hy_temperature_group *groups, int count)
{
    hy_put_printed(out, "   nrdf:");
    for (int i = 0; i < count; i++)
        hy_put_printed(out, "  %10g", groups[i].degrees_of_freedom);
    hy_put_printed(out, "\n   ref-t:");
    for (int i = 0; i < count; i++)
        hy_put_printed(out, "  %10g", groups[i].ref_t);
    hy_put_printed(out, "\n   tau-t:");
    for (int i = 0; i < count; i++)
        hy_put_printed(out, "  %10g", groups[i].tau_t);
    hy_put_printed(out, "\nannealing:");
    for (int i = 0; i < count; i++)
        hy_put_printed(out, "  %10s", hy_annealing_mode_name(groups[i].annealing));
    hy_put_printed(out, "\nannealing-npoints:");
    for (int i = 0; i < count; i++)
        hy_put_printed(out, "  %10d", groups[i].annealing_npoints);
    for (int i = 0; i < count; i++) {
        if (groups[i].annealing_npoints == 0)
            continue;
        hy_put_printed(out, "\nannealing-time [%d]:\t", i);
        for (int point = 0; point < groups[i].annealing_npoints; point++)
            hy_put_printed(out, "  %10.1f", groups[i].annealing_time[point]);
        hy_put_printed(out, "\nannealing-temp [%d]:\t", i);
        for (int point = 0; point < groups[i].annealing_npoints; point++)
            hy_put_printed(out, "  %10.1f", groups[i].annealing_temp[point]);
    }
}

static void put_groups(hy_encoder *out, const hy_mdp *mdp)
{
    const int *flags = mdp->energy_group_flags;

    hy_put_printed(out, "grpopts:\n");
    put_temperature_groups(out, mdp->tc_groups, mdp->tc_group_count);
    hy_put_printed(out, "\n   acc:\t");
    for (int i = 0; i < 3 * mdp->acceleration_group_count; i++)
        hy_put_printed(out, "  %10g", mdp->accelerate[i / 3][i % 3]);
    hy_put_printed(out, "\n   nfreeze:");
    for (int i = 0; i < 3 * mdp->freeze_group_count; i++)
        hy_put_printed(out, "  %10s", mdp->freezedim[i / 3][i % 3] ? "Y" : "N");
    for (int row = 0; row < mdp->energy_group_count; row++) {
        hy_put_printed(out, "\n   energygrp-flags[%3d]:", row);
        for (int column = 0; column < mdp->energy_group_count; column++)
            hy_put_printed(out, " %d", *flags++);
    }
    hy_put_printed(out, "\n");
}

hy_status hy_tpr_list_parameters(const hy_tpr *tpr, hy_bytes *out, hy_error *err)
{
    const hy_mdp *mdp = &tpr->mdp;
    hy_encoder text = hy_encoder_begin(out, err);

    hy_put_printed(&text, "Input Parameters:\n");
    put_run_control(&text, mdp);
    put_nonbonded(&text, mdp);
    put_coupling(&text, tpr);
    put_switch(&text, "QMMM", uses(mdp, "QMMM"));
    hy_put_printed(&text, "qm-opts:\n");
    put_integer(&text, "ngQM", 0);
    put_constraints_and_walls(&text, mdp);
    put_methods(&text, mdp);
    put_modules(&text, tpr);
    put_groups(&text, mdp);
    return hy_encoder_end(&text);
}

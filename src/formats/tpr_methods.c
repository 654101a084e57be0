/* The settings of special methods among a .tpr's run parameters. The file has no tags to skip by,
 * so even those that we do not keep are walked through. */
#include "formats/tpr_parts.h"

void hy_tpr_note_method(hy_decoder *in, hy_mdp *mdp, const char *option)
{
    if (mdp->other_method_count < HY_MAX_OTHER_METHODS)
        mdp->other_methods[mdp->other_method_count++] = option;
    else
        hy_damaged(in, "more than %d special methods are in use", HY_MAX_OTHER_METHODS);
}

static void get_lambdas(hy_decoder *in, hy_fep_options *fep)
{
    fep->init_lambda_state = hy_get_int(in);
    fep->init_lambda = hy_get_double(in);
    fep->delta_lambda = hy_get_double(in);
    fep->lambda_count = hy_get_count(in, 8 * (size_t)HY_LAMBDA_KINDS);
    if (fep->lambda_count == 0) {
        fep->separate_dvdl[HY_LAMBDA_FEP] = fep->init_lambda >= 0;
        return;
    }
    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++) {
        if (!HY_MAKE(in, &fep->lambdas[kind], (size_t)fep->lambda_count))
            return;
        for (int i = 0; i < fep->lambda_count; i++)
            fep->lambdas[kind][i] = hy_get_double(in);
        /* The file repeats all the flags after each kind. */
        for (int i = 0; i < HY_LAMBDA_KINDS; i++)
            fep->separate_dvdl[i] = hy_get_bool(in);
    }
}

static void get_fep_options(hy_decoder *in, int version, hy_fep_options *fep)
{
    get_lambdas(in, fep);
    fep->sc_alpha = hy_get_real(in);
    fep->sc_power = hy_get_int(in);
    fep->sc_r_power = hy_get_real(in);
    fep->sc_sigma = hy_get_real(in);
    fep->sc_coul = hy_get_bool(in);
    fep->nstdhdl = hy_get_int(in);
    fep->separate_dhdl_file = hy_get_int(in) == 0; /* Here and below, 0 is yes. */
    fep->dhdl_derivatives = hy_get_int(in) == 0;
    fep->dh_hist_size = hy_get_int(in);
    fep->dh_hist_spacing = hy_get_double(in);
    fep->dhdl_print_energy = hy_tpr_get_choice(in, hy_dhdl_energy_name, "dhdl-print-energy");
    if (version >= HY_TPR_GAPSYS) {
        fep->sc_function = hy_tpr_get_choice(in, hy_soft_core_name, "sc-function");
        fep->sc_gapsys_scale_linpoint_lj = hy_get_real(in);
        fep->sc_gapsys_scale_linpoint_q = hy_get_real(in);
        fep->sc_gapsys_sigma_lj = hy_get_real(in);
    }
    fep->calc_lambda_neighbors = hy_get_int(in);
}

static void skip_expanded_ensemble(hy_decoder *in, int version, size_t lambda_count)
{
    enum { INTS = 14, REALS = 6, BOOLS = 2 };

    hy_skip(in, lambda_count, (version >= HY_TPR_LAMBDA_COUNTS ? 3 : 1) * hy_real_size(in));
    if (lambda_count > 0 && version < HY_TPR_LAMBDA_COUNTS)
        hy_skip(in, 1, hy_byte_size(in));
    hy_skip(in, INTS, 4);
    hy_skip(in, REALS, hy_real_size(in));
    hy_skip(in, BOOLS, hy_byte_size(in));
}

void hy_tpr_get_free_energy(hy_decoder *in, int version, hy_mdp *mdp)
{
    mdp->free_energy = hy_tpr_get_choice(in, hy_free_energy_mode_name, "free-energy");
    get_fep_options(in, version, &mdp->fep);
    const size_t lambda_count = (size_t)mdp->fep.lambda_count;

    if (hy_get_bool(in)) {
        hy_tpr_note_method(in, mdp, "simulated-tempering");
        hy_skip(in, 1, 4);
        hy_skip(in, 2 + lambda_count, hy_real_size(in));
    }
    if (hy_get_bool(in)) {
        hy_tpr_note_method(in, mdp, "free-energy = expanded");
        skip_expanded_ensemble(in, version, lambda_count);
    }
}

static void get_pull_group(hy_decoder *in, int atom_count, hy_pull_group *group)
{
    group->atom_count = hy_get_count(in, 4);
    group->atoms = hy_get_new_indices(in, (size_t)group->atom_count, atom_count, "a pulled atom");
    const int weight_count = hy_get_count(in, 4);

    if (weight_count != 0 && weight_count != group->atom_count)
        hy_damaged(in, "%d pulled atoms have %d weights", group->atom_count, weight_count);
    if (weight_count != 0)
        group->weights = hy_get_new_reals(in, (size_t)weight_count);
    group->pbcatom = hy_get_int(in);
    if (group->pbcatom < -1 || group->pbcatom >= atom_count)
        hy_damaged(in, "a pull group's pbcatom is %d", group->pbcatom);
}

static int groups_in_geometry(hy_pull_geometry geometry)
{
    switch (geometry) {
    case HY_PULL_TRANSFORMATION:
        return 0;
    case HY_PULL_DIRECTION_RELATIVE:
    case HY_PULL_ANGLE:
        return 4;
    case HY_PULL_DIHEDRAL:
        return 6;
    default:
        return 2;
    }
}

static void get_pull_coord(hy_decoder *in, int version, int group_count, hy_pull_coord *coord)
{
    coord->type = hy_tpr_get_choice(in, hy_pull_type_name, "pull-coord-type");
    coord->potential_provider =
        coord->type == HY_PULL_EXTERNAL_POTENTIAL ? hy_get_long_string(in) : "";
    coord->geometry = hy_tpr_get_choice(in, hy_pull_geometry_name, "pull-coord-geometry");
    coord->group_count = hy_get_index(in, HY_PULL_MAX_GROUPS + 1, "a count of pull groups");
    if (coord->group_count < groups_in_geometry(coord->geometry))
        hy_damaged(in, "pull geometry %s has %d groups", hy_pull_geometry_name(coord->geometry),
                   coord->group_count);
    for (int i = 0; i < coord->group_count; i++)
        coord->groups[i] = hy_get_index(in, group_count, "a pull group");
    for (int d = 0; d < 3; d++)
        coord->dim[d] = hy_get_int(in) != 0;
    coord->expression = version >= HY_TPR_PULL_EXPRESSION ? hy_get_long_string(in) : "";
    hy_get_reals(in, coord->origin, 3);
    hy_get_reals(in, coord->vec, 3);
    coord->start = hy_get_bool(in);
    coord->init = hy_get_real(in);
    coord->rate = hy_get_real(in);
    coord->k = hy_get_real(in);
    coord->k_b = hy_get_real(in);
}

void hy_tpr_get_pull(hy_decoder *in, int version, int atom_count, hy_pull_options *pull)
{
    pull->group_count = hy_get_count(in, 12);
    pull->coord_count = hy_get_count(in, 64);
    pull->cylinder_r = hy_get_real(in);
    pull->constr_tol = hy_get_real(in);
    pull->print_com = hy_get_bool(in);
    pull->print_ref_value = hy_get_bool(in);
    pull->print_components = hy_get_bool(in);
    pull->nstxout = hy_get_int(in);
    pull->nstfout = hy_get_int(in);
    pull->pbc_ref_prev_step_com = version >= HY_TPR_PULL_PREVIOUS_COM && hy_get_bool(in);
    if (!HY_MAKE(in, &pull->groups, (size_t)pull->group_count) ||
        !HY_MAKE(in, &pull->coords, (size_t)pull->coord_count))
        return;
    for (int i = 0; i < pull->group_count; i++)
        get_pull_group(in, atom_count, &pull->groups[i]);
    for (int i = 0; i < pull->coord_count; i++)
        get_pull_coord(in, version, pull->group_count, &pull->coords[i]);
    if (version >= HY_TPR_PULL_AVERAGES) {
        pull->xout_average = hy_get_bool(in);
        pull->fout_average = hy_get_bool(in);
    }
}

static void skip_awh_bias(hy_decoder *in, int version)
{
    enum { DIMENSION_BYTES = 2 * 4 + 7 * 8 };

    hy_skip(in, 1, 3 * 4 + 3 * 8); /* Target, growth, user data and initial error */
    if (version >= HY_TPR_AWH_GROWTH_FACTOR)
        hy_skip(in, 1, 8);
    if (version >= HY_TPR_AWH_METRIC_SCALING)
        hy_skip(in, 1, hy_byte_size(in) + 8);
    const int dimensions = hy_get_count(in, DIMENSION_BYTES);

    hy_skip(in, 1, 4 + hy_byte_size(in)); /* Sharing and equilibration */
    if (version >= HY_TPR_AWH_HISTOGRAM_TOLERANCE)
        hy_skip(in, 1, 8);
    hy_skip(in, (size_t)dimensions, DIMENSION_BYTES);
}

void hy_tpr_skip_awh(hy_decoder *in, int version)
{
    const int biases = hy_get_count(in, 4);

    hy_skip(in, 1, 4 * 4 + 8 + hy_byte_size(in));
    for (int i = 0; i < biases; i++)
        skip_awh_bias(in, version);
}

void hy_tpr_skip_rotation(hy_decoder *in)
{
    const int groups = hy_get_count(in, 4);

    hy_skip(in, 2, 4); /* Output intervals */
    for (int i = 0; i < groups; i++) {
        hy_skip(in, 2, 4); /* Potential and mass weighting */
        hy_skip(in, (size_t)hy_get_count(in, 4), 4 + 3 * hy_real_size(in));
        hy_skip(in, 1, 8 + 12 * hy_real_size(in));
    }
}

void hy_tpr_skip_swap(hy_decoder *in)
{
    const int groups = hy_get_count(in, 4);

    for (int i = 0; i < groups; i++) {
        hy_get_long_string(in);
        hy_skip(in, (size_t)hy_get_count(in, 4) + 2, 4); /* Atoms, and two requested counts */
    }
    hy_skip(in, 1, 2 * hy_byte_size(in) + 8 + 9 * hy_real_size(in));
}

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
    /* The defaults of the .mdp, for a file from before these options. */
    fep->sc_gapsys_scale_linpoint_lj = 0.85;
    fep->sc_gapsys_scale_linpoint_q = fep->sc_gapsys_sigma_lj = 0.3;
    if (version >= HY_TPR_GAPSYS) {
        fep->sc_function = hy_tpr_get_choice(in, hy_soft_core_name, "sc-function");
        fep->sc_gapsys_scale_linpoint_lj = hy_get_real(in);
        fep->sc_gapsys_scale_linpoint_q = hy_get_real(in);
        fep->sc_gapsys_sigma_lj = hy_get_real(in);
    }
    const bool has_neighbours =
        version >= HY_TPR_LAMBDA_NEIGHBOURS_AGAIN ||
        (version >= HY_TPR_LAMBDA_NEIGHBOURS && version < HY_TPR_FLAT_BOTTOM);

    fep->calc_lambda_neighbors = has_neighbours ? hy_get_int(in) : -1;
}

void hy_tpr_get_free_energy(hy_decoder *in, int version, hy_mdp *mdp)
{
    mdp->free_energy = hy_tpr_get_choice(in, hy_free_energy_mode_name, "free-energy");
    get_fep_options(in, version, &mdp->fep);
    hy_tpr_get_expanded(in, version, mdp);
}

void hy_tpr_skip_adress(hy_decoder *in)
{
    hy_skip(in, 1, 12 + 6 * hy_real_size(in));
    const size_t force_groups = (size_t)hy_get_count(in, 4);

    hy_skip(in, 1, hy_real_size(in));
    const size_t energy_groups = (size_t)hy_get_count(in, 4);

    hy_skip(in, 1 + force_groups + energy_groups, 4);
}

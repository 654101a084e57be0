/* The settings of expanded ensembles and of AWH in a .tpr. */
#include "base/units.h"
#include "formats/tpr_parts.h"

static void get_moves(hy_decoder *in, hy_expanded_options *e)
{
    e->interval = hy_get_int(in);
    e->move = hy_tpr_get_choice(in, hy_lambda_move_name, "lmc-move");
    e->scheme = hy_tpr_get_choice(in, hy_weight_scheme_name, "lmc-stats");
    e->repeats = hy_get_int(in);
    e->gibbs_range = hy_get_int(in);
    e->forced_samples = hy_get_int(in);
    e->seed = hy_get_int(in);
    e->temperature = hy_get_real(in);
    e->symmetric_matrix = hy_get_bool(in);
    e->matrix_interval = hy_get_int(in);
    e->minvar_samples = hy_get_int(in);
    e->c_range = hy_get_int(in);
    e->wl_scale = hy_get_real(in);
    e->wl_ratio = hy_get_real(in);
    e->wl_delta = hy_get_real(in);
    e->wl_one_over_t = hy_get_bool(in);
    e->end = hy_tpr_get_choice(in, hy_weights_end_name, "lmc-weights-equil");
    e->end_steps = hy_get_int(in);
    e->end_samples = hy_get_int(in);
    e->end_visits = hy_get_int(in);
    e->end_delta = hy_get_real(in);
    e->end_ratio = hy_get_real(in);
}

void hy_tpr_get_expanded(hy_decoder *in, int version, hy_mdp *mdp)
{
    const size_t states = (size_t)mdp->fep.lambda_count;
    hy_expanded_options *e = &mdp->expanded;

    if (hy_get_bool(in)) {
        hy_skip(in, 1, 4 + 2 * hy_real_size(in)); /* What grompp made the temperatures from */
        e->temperatures = hy_get_new_reals(in, states);
    }
    e->active = hy_get_bool(in);
    if (!e->active)
        return;
    e->weights = hy_get_new_reals(in, states);
    if (states > 0 && version < HY_TPR_LAMBDA_COUNTS)
        hy_skip(in, 1, hy_byte_size(in));
    get_moves(in, e);
    if (version >= HY_TPR_LAMBDA_COUNTS) {
        e->counts = hy_get_new_reals(in, states);
        e->histogram = hy_get_new_reals(in, states);
    }
}

enum { DIMENSION_BYTES = 2 * 4 + 7 * 8 };

static void get_dimension(hy_decoder *in, int version, const hy_pull_options *pull,
                          hy_awh_dimension *d)
{
    d->provider = hy_tpr_get_choice(in, hy_awh_provider_name, "awh-dim-coord-provider");
    d->coordinate = d->provider == HY_AWH_PULL
                        ? hy_get_index(in, pull->coord_count, "awh-dim-coord-index")
                        : hy_get_int(in);
    d->start = hy_get_double(in);
    d->end = hy_get_double(in);
    d->period = hy_get_double(in);
    d->force_constant = hy_get_double(in);
    d->diffusion = hy_get_double(in);
    d->first_value = hy_get_double(in);
    d->cover_diameter = hy_get_double(in);
    if (version < HY_TPR_AWH_COVER_IN_DEGREES && hy_decoding(in) && d->provider == HY_AWH_PULL &&
        hy_pull_is_angle(pull->coords[d->coordinate].geometry))
        d->cover_diameter *= 180 / HY_PI;
}

/* Older files lack some options, and then had the values given here. */
static void get_bias(hy_decoder *in, int version, const hy_pull_options *pull, hy_awh_bias *b)
{
    b->target = hy_tpr_get_choice(in, hy_awh_target_name, "awh-target");
    b->beta_scaling = hy_get_double(in);
    b->cutoff = hy_get_double(in);
    b->growth = hy_tpr_get_choice(in, hy_awh_growth_name, "awh-growth");
    b->growth_factor = version >= HY_TPR_AWH_GROWTH_FACTOR ? hy_get_double(in) : 3;
    b->has_user_data = hy_get_int(in) != 0;
    b->scale_by_metric = version >= HY_TPR_AWH_METRIC_SCALING && hy_get_bool(in);
    b->metric_limit = version >= HY_TPR_AWH_METRIC_SCALING ? hy_get_double(in) : 10;
    b->first_error = hy_get_double(in);
    b->dimension_count = hy_get_count(in, DIMENSION_BYTES);
    b->share_group = hy_get_int(in);
    b->equilibrate_histogram = hy_get_bool(in);
    b->histogram_tolerance = version >= HY_TPR_AWH_HISTOGRAM_TOLERANCE ? hy_get_double(in) : 0.2;
    if (HY_MAKE(in, &b->dimensions, (size_t)b->dimension_count))
        for (int d = 0; d < b->dimension_count; d++)
            get_dimension(in, version, pull, &b->dimensions[d]);
}

void hy_tpr_get_awh(hy_decoder *in, int version, hy_mdp *mdp)
{
    hy_awh_options *awh = &mdp->awh;

    awh->bias_count = hy_get_count(in, DIMENSION_BYTES);
    awh->output_interval = hy_get_int(in);
    awh->seed = hy_get_int64(in);
    awh->sample_interval = hy_get_int(in);
    awh->samples_per_update = hy_get_int(in);
    awh->potential = hy_tpr_get_choice(in, hy_awh_potential_name, "awh-potential");
    awh->share = hy_get_bool(in);
    if (HY_MAKE(in, &awh->biases, (size_t)awh->bias_count))
        for (int b = 0; b < awh->bias_count; b++)
            get_bias(in, version, &mdp->pulling, &awh->biases[b]);
}

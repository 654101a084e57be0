#include "md/bias/awh/plan.h"

#include "base/alloc.h"
#include "base/units.h"
#include "md/bias/variables/plan.h"
#include "system/perturbation.h"

_Static_assert(HY_TO_LOCAL_BOLTZMANN == (int)HY_AWH_LOCAL_BOLTZMANN &&
                   HY_AWH_AXES == (int)HY_AWH_MAX_DIMENSIONS,
               "the kernels agree with the input");

/* 2 GiB of doubles. */
static const double longest_state = 1 << 28;

double hy_awh_unit(const hy_system *system, const hy_awh_dimension *dimension)
{
    return dimension->provider == HY_AWH_PULL
               ? hy_pull_unit(&system->hamiltonian.pull.coords[dimension->coordinate])
               : 1;
}

static double length_of(const hy_system *system, const hy_awh_dimension *in)
{
    const double unit = hy_awh_unit(system, in);
    const double length = unit * in->end - unit * in->start;

    return length < 0 ? length + unit * in->period : length;
}

static int at_most_a_billion(double count)
{
    return (int)fmin(count, 1e9);
}

/* The points and their neighbours are GROMACS's, as checkpoints and users' tables depend on them.
 */
static hy_awh_axis pull_axis(const hy_system *system, const hy_awh_dimension *in, double kt)
{
    const double unit = hy_awh_unit(system, in);
    const double length = length_of(system, in);
    hy_awh_axis axis = {.origin = unit * in->start,
                        .period = unit * in->period,
                        .stiffness = in->force_constant / kt,
                        .coordinate = in->coordinate};
    const int intervals = at_most_a_billion(ceil(length * sqrt(axis.stiffness)));

    axis.points = intervals + 1;
    axis.spacing = intervals > 0 ? length / intervals : 1 / sqrt(axis.stiffness);
    if (axis.period > 0) {
        axis.points_in_period =
            intervals > 0 ? at_most_a_billion(ceil(axis.period / length * intervals)) : 1;
        axis.spacing = axis.period / axis.points_in_period;
        axis.points =
            HY_MIN(at_most_a_billion(round(length / axis.spacing)) + 1, axis.points_in_period);
    }
    axis.neighbours = HY_MIN(2 * HY_AWH_REACH + 1, axis.points);
    return axis;
}

static hy_status make_grid(const hy_awh_plan *plan, const hy_awh_bias *in, hy_awh_grid *grid,
                           hy_error *err)
{
    const hy_system *system = plan->system;
    const int states = system->hamiltonian.fep.lambda_count;
    const int elements = in->dimension_count * (in->dimension_count + 1) / 2;

    *grid = (hy_awh_grid){.axes = in->dimension_count,
                          .points = 1,
                          .neighbours = 1,
                          .lambda_axis = hy_awh_lambda_dimension(in)};
    for (int d = grid->axes - 1; d >= 0; d--) {
        const hy_awh_dimension *dimension = &in->dimensions[d];
        hy_awh_axis axis = d == grid->lambda_axis ? (hy_awh_axis){.spacing = 1,
                                                                  .coordinate = -1,
                                                                  .points = states,
                                                                  .neighbours = states}
                                                  : pull_axis(system, dimension, plan->job.kt);
        const double radius = 0.5 * hy_awh_unit(system, dimension) * dimension->cover_diameter;

        if ((double)plan->state_length +
                (double)hy_awh_bias_length(grid->points, elements) * axis.points >
            longest_state)
            return hy_fail(err, HY_UNSUPPORTED,
                           "the grids of AWH would take more than 2 GiB. Lower "
                           "awh-dim-force-constant, or sample a smaller region");
        axis.cover_radius = (int)fmin(round(radius / axis.spacing), axis.points);
        axis.stride = grid->points;
        grid->points *= axis.points;
        grid->neighbours *= axis.neighbours;
        grid->axis[d] = axis;
    }
    return HY_OK;
}

/* Covering is tested about once in the fewest samples that could cover the longest axis. */
static void plan_covering(const hy_system *system, const hy_awh_bias *in, hy_bias *b)
{
    const hy_awh_options *options = &system->hamiltonian.awh;
    int samples = 0;

    b->visit_weight = 1;
    for (int d = 0; d < b->grid.axes; d++) {
        const hy_awh_axis *axis = &b->grid.axis[d];
        const double per_length = sqrt(axis->stiffness);

        if (d == b->grid.lambda_axis) {
            samples = HY_MAX(samples, axis->points);
            continue;
        }
        samples =
            HY_MAX(samples, (int)ceil(length_of(system, &in->dimensions[d]) * per_length) + 1);
        b->visit_weight *= axis->spacing * per_length / sqrt(2 * HY_PI); /* Of one sample on it. */
    }
    b->covering_interval = (int64_t)HY_MAX(samples / options->samples_per_update, 1) *
                           options->samples_per_update * options->sample_interval;
}

size_t hy_awh_sum_count(const hy_bias *b)
{
    return (size_t)b->grid.points * hy_awh_sums_per_point(b) +
           hy_awh_axis_points(&b->grid, b->grid.axes);
}

static hy_status add_bias(hy_awh_plan *plan, const hy_awh_bias *in, hy_bias *b, hy_error *err)
{
    const int walkers = 1 + in->other_walkers;

    *b = (hy_bias){.first_state = plan->state_length,
                   .first_sum = plan->sum_count,
                   .first_point = plan->point_count,
                   .first_neighbour = plan->neighbour_count,
                   .first_mark = plan->mark_count,
                   .update_weight =
                       (double)plan->system->hamiltonian.awh.samples_per_update * walkers,
                   .local_scaling = in->target == HY_AWH_LOCAL_BOLTZMANN ? in->beta_scaling : 1,
                   .cutoff = in->cutoff / plan->job.kt,
                   .beta_scaling = in->beta_scaling,
                   .metric_limit = in->metric_limit,
                   .growth_factor = in->growth_factor,
                   .histogram_tolerance = in->histogram_tolerance,
                   .target = in->target,
                   .scale_by_metric = in->scale_by_metric,
                   .walkers = walkers,
                   .tensor_elements = in->dimension_count * (in->dimension_count + 1) / 2};
    HY_TRY(make_grid(plan, in, &b->grid, err));
    plan_covering(plan->system, in, b);
    plan->state_length += (int64_t)hy_awh_bias_length(b->grid.points, b->tensor_elements);
    plan->sum_count += (int64_t)hy_awh_sum_count(b);
    plan->point_count += b->grid.points;
    plan->neighbour_count += b->grid.neighbours;
    plan->mark_count += hy_awh_axis_points(&b->grid, b->grid.axes);
    return HY_OK;
}

hy_status hy_awh_plan_make(const hy_system *system, hy_awh_plan *plan, hy_error *err)
{
    const hy_awh_options *options = &system->hamiltonian.awh;

    *plan =
        (hy_awh_plan){.system = system,
                      .count = options->bias_count,
                      .job = {.seed = options->seed,
                              .kt = HY_BOLTZMANN * system->protocol.thermostat.ensemble_temperature,
                              .start_time = system->protocol.start_time,
                              .dt = system->protocol.dt,
                              .sample_time = options->sample_interval * system->protocol.dt,
                              .biases = options->bias_count,
                              .coordinates = system->hamiltonian.pull.coord_count,
                              .term = -1,
                              .convolved = options->potential == HY_AWH_CONVOLVED},
                      .state_length = HY_AWH_FIRST_BIAS};
    HY_TRY(HY_NEW(&plan->biases, plan->count, err));
    for (int b = 0; b < plan->count; b++)
        HY_TRY(add_bias(plan, &options->biases[b], &plan->biases[b], err));
    return HY_OK;
}

void hy_awh_plan_release(hy_awh_plan *plan)
{
    free(plan->biases);
}

double hy_awh_first_size(const hy_awh_plan *plan, int bias)
{
    const hy_awh_bias *in = &plan->system->hamiltonian.awh.biases[bias];
    const double error = in->first_error / plan->job.kt;
    double crossing_time = 0;

    for (const hy_awh_dimension *d = in->dimensions; d < in->dimensions + in->dimension_count;
         d++) {
        const double length = d->provider == HY_AWH_LAMBDA ? 1 : length_of(plan->system, d);

        crossing_time = fmax(crossing_time, length * length / (2 * d->diffusion));
    }
    return crossing_time / (plan->job.sample_time * error * error);
}

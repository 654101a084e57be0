#include "md/bias/awh/start.h"

#include "base/alloc.h"

#include <string.h>

/* The rows of a user's table are the points of a grid of their own. */
static hy_status find_user_grid(const hy_system *system, const hy_awh_bias *in,
                                const hy_awh_grid *own, hy_awh_grid *grid, hy_error *err)
{
    const size_t width = (size_t)in->dimension_count + 2;

    *grid = (hy_awh_grid){.axes = own->axes, .points = 1};
    for (int d = own->axes - 1; d >= 0; d--) {
        const double *column = in->user_data + d;
        const double unit = hy_awh_unit(system, &in->dimensions[d]);
        hy_awh_axis axis = {.origin = unit * column[0],
                            .period = own->axis[d].period,
                            .points = 1,
                            .stride = grid->points};

        while (axis.points * axis.stride < in->user_rows &&
               fabs(column[width * axis.points * axis.stride] - column[0]) > 1e-7 * fabs(column[0]))
            axis.points++;
        grid->points *= axis.points;

        const double length = unit * column[width * (in->user_rows - 1)] - axis.origin;

        axis.spacing = axis.points > 1
                           ? (length + (length < 0 ? axis.period : 0)) / (axis.points - 1)
                           : own->axis[d].spacing;
        if (!(axis.spacing > 1e-9 * axis.period) || grid->points > in->user_rows)
            break;
        axis.points_in_period =
            axis.period > 0 ? (int)fmax(round(axis.period / axis.spacing), 1) : 0;
        grid->axis[d] = axis;
    }

    bool regular = grid->points == in->user_rows && grid->axis[0].points > 0;

    for (int i = 0; regular && i < in->user_rows * own->axes; i++) {
        const int row = i / own->axes, d = i % own->axes;
        const double value =
            hy_awh_unit(system, &in->dimensions[d]) * in->user_data[width * row + d];

        regular = fabs(hy_awh_deviation(&grid->axis[d], row, value)) < 0.5 * grid->axis[d].spacing;
    }
    if (regular)
        return HY_OK;
    return hy_fail(
        err, HY_INVALID,
        "its rows are not evenly spaced, rising, with the last coordinate varying fastest");
}

/* Each point takes the nearest row. Its free energy is then the PMF under its umbrella. */
static hy_status take_user_data(const hy_system *system, const hy_awh_bias *in, const hy_bias *b,
                                hy_awh_point *points, double *user_weights, hy_error *err)
{
    hy_awh_grid grid;

    if (in->user_rows < 1)
        return hy_fail(err, HY_INVALID, "it has not been given");
    HY_TRY(find_user_grid(system, in, &b->grid, &grid, err));
    for (int i = 0; i < b->grid.points; i++) {
        hy_awh_place place = hy_awh_place_of(&b->grid, i);

        hy_awh_locate(&grid, &place);

        const double *row = in->user_data + (size_t)place.nearest * (grid.axes + 2) + grid.axes;

        if (!place.inside)
            return hy_fail(err, HY_INVALID, "it does not span the whole region to sample");
        if (!(fabs(row[0]) <= HY_AWH_LARGEST_ENERGY) || !(row[1] >= 0))
            return hy_fail(err, HY_INVALID, "row %d has a PMF beyond 700 kT, or a negative weight",
                           place.nearest + 1);
        points[i].log_pmf_sum = points[i].bias = -row[0];
        user_weights[i] *= row[1];
    }
    for (int i = 0; i < b->grid.points; i++) {
        const hy_awh_place place = hy_awh_place_of(&b->grid, i);

        points[i].free_energy = -log(hy_awh_convolved_odds(&b->grid, points, &place, 0, 1));
    }
    return HY_OK;
}

/* The PMF's sums start as if they held the histogram's samples. */
static hy_status set_first_target(const hy_bias *b, double size, const double *user_weights,
                                  hy_awh_point *points, hy_error *err)
{
    hy_awh_point *const end = points + b->grid.points;
    double least = INFINITY, total = 0, odds = 0, pmf_sum = 0;

    for (const hy_awh_point *p = points; p < end; p++)
        least = fmin(least, p->free_energy);
    for (hy_awh_point *p = points; p < end; p++) {
        p->reference_weight = 1;
        p->target = user_weights[p - points] * hy_awh_target_weight(b, p, least);
        total += p->target;
        odds += p->target > 0 ? exp(-p->free_energy) : 0;
        pmf_sum += p->target > 0 ? exp(p->log_pmf_sum) : 0;
    }
    if (!(total > 0))
        return hy_fail(err, HY_INVALID, "no point has a weight in the target");
    for (hy_awh_point *p = points; p < end; p++) {
        p->target /= total;
        p->reference_weight = size * p->target;
        p->log_pmf_sum += log(size / b->walkers * (odds / pmf_sum));
        hy_awh_set_bias(p);
    }
    return HY_OK;
}

static hy_status start_bias(const hy_awh_plan *plan, int n, double *state, double *user_weights,
                            hy_error *err)
{
    const hy_awh_bias *in = &plan->system->hamiltonian.awh.biases[n];
    const hy_bias *b = &plan->biases[n];
    const hy_awh_dimension *lambda =
        b->grid.lambda_axis < 0 ? NULL : &in->dimensions[b->grid.lambda_axis];
    const double size = hy_awh_first_size(plan, n);
    hy_awh_point *points = hy_awh_points_of(b, state);
    hy_awh_place first;

    if (!(size > 0 && isfinite(size)))
        return hy_fail(err, HY_INVALID, "its region to sample has no length");
    for (int d = 0; d < b->grid.axes; d++)
        first.value[d] =
            hy_awh_unit(plan->system, &in->dimensions[d]) * in->dimensions[d].first_value;
    hy_awh_locate(&b->grid, &first);
    *hy_awh_summary_of(b, state) =
        (hy_awh_summary){.points = b->grid.points,
                         .tensor_elements = b->tensor_elements,
                         .in_initial_stage = in->growth == HY_AWH_EXP_LINEAR,
                         .awaits_flat_histogram = in->equilibrate_histogram,
                         .histogram_size = size,
                         .umbrella = first.nearest};
    for (int i = 0; i < b->grid.points; i++) {
        const int lambda_state = hy_awh_state_of(&b->grid, i);

        user_weights[i] = !lambda || (lambda_state >= lambda->start && lambda_state <= lambda->end);
        for (int k = 0; k < HY_AWH_BLOCK_LENGTHS * b->tensor_elements; k++)
            hy_awh_blocks_of(b, state, i)[k] = (hy_awh_block){
                .length = ldexp(plan->job.sample_time, k / b->tensor_elements), .index = -1};
    }
    if (in->has_user_data &&
        take_user_data(plan->system, in, b, points, user_weights, err) != HY_OK) {
        hy_error_prefix(err, "the table of -awh");
        return HY_INVALID;
    }
    return set_first_target(b, size, user_weights, points, err);
}

hy_status hy_awh_first_state(const hy_awh_plan *plan, double *state, double *user_weights,
                             hy_error *err)
{
    memset(state, 0, plan->state_length * sizeof *state);
    state[HY_AWH_BIAS_COUNT] = plan->count;
    for (int n = 0; n < plan->count; n++) {
        if (start_bias(plan, n, state, user_weights + plan->biases[n].first_point, err) != HY_OK) {
            hy_error_prefix(err, "awh%d", n + 1);
            return HY_INVALID;
        }
    }
    return HY_OK;
}

/* GROMACS updates a point only when it is next needed. It has had no weight in the meantime, and
 * the histogram has kept its size or grown by the samples. */
static void catch_up(const hy_bias *b, const hy_awh_summary *s, hy_awh_point *p)
{
    const hy_awh_scaling scaling = s->in_initial_stage != 0
                                       ? hy_awh_scaling_of(b, s->histogram_size, s->histogram_size)
                                       : (hy_awh_scaling){1, 0};

    if (p->target > 0 && p->updates < s->updates) {
        for (int64_t missed = (int64_t)(s->updates - p->updates); missed > 0; missed--)
            hy_awh_update_point(b, p, 0, scaling);
        hy_awh_set_bias(p);
    }
    p->updates = s->updates;
}

static hy_status resume_bias(const hy_bias *b, double *state, hy_error *err)
{
    const hy_awh_summary *s = hy_awh_summary_of(b, state);
    hy_awh_point *points = hy_awh_points_of(b, state);
    double samples = 0;
    bool sound = s->umbrella >= 0 && s->umbrella < s->points && s->histogram_size > 0;

    if (s->points != b->grid.points || s->tensor_elements != b->tensor_elements)
        return hy_fail(err, HY_INVALID, "its grid has %.0f points, and the input's %d", s->points,
                       b->grid.points);
    for (int i = 0; i < b->grid.points; i++) {
        samples += points[i].total_weight;
        sound = sound && points[i].updates >= 0;
        for (int k = 0; k < HY_AWH_BLOCK_LENGTHS * b->tensor_elements; k++)
            sound = sound && hy_awh_blocks_of(b, state, i)[k].length > 0;
    }
    if (!sound)
        return hy_fail(err, HY_INVALID, "it is damaged");
    /* A run that starts between two updates has fewer samples in its first. */
    if (!(fabs(samples / b->update_weight - s->updates) < 1 + 1e-6 * s->updates))
        return hy_fail(
            err, HY_INVALID,
            "it has had %.0f samples in %.0f updates, but the input has %.0f in each. Its "
            "run had another awh-nsamples-update, or another number of walkers",
            samples, s->updates, b->update_weight);
    for (int i = 0; i < b->grid.points; i++)
        catch_up(b, s, &points[i]);
    return HY_OK;
}

hy_status hy_awh_resume_state(const hy_awh_plan *plan, double *state, hy_error *err)
{
    for (int n = 0; n < plan->count; n++) {
        if (resume_bias(&plan->biases[n], state, err) != HY_OK) {
            hy_error_prefix(err, "the saved state of awh%d", n + 1);
            return HY_INVALID;
        }
    }
    return HY_OK;
}

#include "md/bias/awh/output.h"

#include "base/alloc.h"
#include "md/bias/awh/friction.h"

/* A bias has a short array of its own, one of coordinates for each axis, these, and the elements of
 * the friction tensor. */
enum { PMF, BIAS, VISITS, WEIGHTS, TARGET, FRICTION_VOLUME, PROFILES };
enum { ARRAY_COUNT, EXPECTED_ERROR, LOG_SAMPLE_WEIGHT, HEADER_LENGTH };

void hy_awh_weigh_friction(const hy_awh_plan *plan, int bias, double *state, double *friction)
{
    const hy_bias *b = &plan->biases[bias];

    for (int i = 0; i < b->grid.points; i++, friction += hy_awh_friction_width(b)) {
        friction[0] = hy_awh_points_of(b, state)[i].own_weight;
        for (int k = 0; k < b->tensor_elements; k++)
            friction[1 + k] = friction[0] * hy_friction_of(hy_awh_blocks_of(b, state, i) + k,
                                                           plan->job.sample_time);
    }
}

static int array_count(const hy_bias *b)
{
    return 1 + b->grid.axes + PROFILES + b->tensor_elements;
}

static double profile_at(const hy_bias *b, const hy_awh_point *points, const double *friction,
                         int profile, int i)
{
    const hy_awh_place place = hy_awh_place_of(&b->grid, i);

    friction += i * hy_awh_friction_width(b);
    if (!(points[i].target > 0))
        return 0;
    switch (profile) {
    case PMF:
        return -points[i].log_pmf_sum;
    case BIAS:
        return log(hy_awh_convolved_odds(&b->grid, points, &place, 0, 1));
    case VISITS:
        return points[i].total_visits;
    case WEIGHTS:
        return points[i].total_weight;
    case TARGET:
        return points[i].target;
    case FRICTION_VOLUME:
        return friction[0] > 0 ? hy_friction_volume(friction + 1, b->grid.axes, 1 / friction[0])
                               : 0;
    default:
        return friction[0] > 0 ? friction[1 + profile - PROFILES] / friction[0] : 0;
    }
}

/* Free energies have a least value of 0, and distributions a mean of 1. */
static void normalise(int profile, const hy_awh_point *points, int count, double *values)
{
    double least = INFINITY, total = 0;

    for (int i = 0; i < count; i++) {
        least = points[i].target > 0 ? fmin(least, values[i]) : least;
        total += values[i];
    }
    for (int i = 0; i < count && profile < PROFILES; i++) {
        if (profile <= BIAS)
            values[i] -= points[i].target > 0 ? least : 0;
        else
            values[i] *= total > 0 ? count / total : 0;
    }
}

static hy_status fill_arrays(const hy_awh_plan *plan, int bias, double *state,
                             const double *friction, hy_arena **arena, hy_edr_values *arrays,
                             hy_error *err)
{
    const hy_awh_bias *in = &plan->system->hamiltonian.awh.biases[bias];
    const hy_bias *b = &plan->biases[bias];
    const hy_awh_summary *summary = hy_awh_summary_of(b, state);
    const hy_awh_point *points = hy_awh_points_of(b, state);
    const int count = b->grid.points;
    double *values = hy_arena_allocate(arena, count, sizeof *values, err);
    float *to =
        hy_arena_allocate(arena, HEADER_LENGTH + (size_t)array_count(b) * count, sizeof *to, err);

    if (!values || !to)
        return HY_NO_MEMORY;
    to[ARRAY_COUNT] = (float)array_count(b);
    to[EXPECTED_ERROR] = (float)(in->first_error / plan->job.kt *
                                 sqrt(hy_awh_first_size(plan, bias) / summary->histogram_size));
    to[LOG_SAMPLE_WEIGHT] = (float)summary->log_sample_weight;
    *arrays++ = (hy_edr_values){HY_EDR_FLOATS, HEADER_LENGTH, to};
    to += HEADER_LENGTH;
    for (int d = 0; d < b->grid.axes; d++, to += count) {
        const hy_awh_axis *axis = &b->grid.axis[d];
        const double unit = hy_awh_unit(plan->system, &in->dimensions[d]);

        for (int i = 0; i < count; i++)
            to[i] = (float)(hy_awh_wrapped(axis, hy_awh_value_at(axis, i)) / unit);
        *arrays++ = (hy_edr_values){HY_EDR_FLOATS, count, to};
    }
    for (int profile = 0; profile < PROFILES + b->tensor_elements; profile++, to += count) {
        for (int i = 0; i < count; i++)
            values[i] = profile_at(b, points, friction, profile, i);
        normalise(profile, points, count, values);
        for (int i = 0; i < count; i++)
            to[i] = (float)values[i];
        *arrays++ = (hy_edr_values){HY_EDR_FLOATS, count, to};
    }
    return HY_OK;
}

hy_status hy_awh_add_block(const hy_awh_plan *plan, double *state, const double *friction,
                           hy_energy_blocks *frame, hy_error *err)
{
    int count = 0;

    for (int n = 0; n < plan->count; n++)
        count += array_count(&plan->biases[n]);

    hy_edr_block *block = hy_more_energy_blocks(frame, 1, err);
    hy_edr_values *arrays = hy_arena_allocate(&frame->arena, count, sizeof *arrays, err);

    if (!block || !arrays)
        return HY_NO_MEMORY;
    *block = (hy_edr_block){.id = HY_EDR_AWH, .array_count = count, .long_list = arrays};
    for (int n = 0; n < plan->count; n++) {
        const hy_bias *b = &plan->biases[n];

        HY_TRY(fill_arrays(plan, n, state, friction, &frame->arena, arrays, err));
        arrays += array_count(b);
        friction += b->grid.points * hy_awh_friction_width(b);
    }
    return HY_OK;
}

/* Near an edge of the target, weights and visits differ anyway. */
static bool is_interior(const hy_awh_grid *grid, const hy_awh_point *points, int point)
{
    for (int n = 0; n < grid->neighbours; n++) {
        const int neighbour = hy_awh_neighbour(grid, point, n);

        if (neighbour < 0 || !(points[neighbour].target > 0))
            return false;
    }
    return true;
}

bool hy_awh_warn_of_gap(const hy_awh_plan *plan, int bias, double *state, double time, FILE *log)
{
    const double enough_weight = 100; /* For half of it to be no accident. */
    const hy_awh_dimension *dimensions = plan->system->hamiltonian.awh.biases[bias].dimensions;
    const hy_bias *b = &plan->biases[bias];
    const hy_awh_point *points = hy_awh_points_of(b, state);

    for (int i = 0; i < b->grid.points && hy_awh_summary_of(b, state)->in_initial_stage == 0; i++) {
        if (points[i].total_weight < enough_weight ||
            points[i].total_visits >= 0.5 * points[i].total_weight ||
            !is_interior(&b->grid, points, i))
            continue;
        fprintf(log, "\nawh%d warning: at t = %g ps the point at", bias + 1, time);
        for (int d = 0; d < b->grid.axes; d++)
            fprintf(log, " %g",
                    hy_awh_value_at(&b->grid.axis[d], i) /
                        hy_awh_unit(plan->system, &dimensions[d]));
        fputs(" has had less than half of the visits that its weight calls for. A larger "
              "awh-dim-force-constant would hold the coordinate there.\n",
              log);
        return true;
    }
    return false;
}

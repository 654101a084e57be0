/* The forces of AWH's biases in a step, and its samples.
 *
 * The odds of a neighbour are exp(g - umbrella - H / kT), with H that of its lambda state. The
 * convolved potential is -kT times the logarithm of their sum. The umbrella potential is that of
 * one point, which is drawn by those odds at each sample.
 *
 * Layout: bias.h. `comparison` and `lambdas` are those of hy_lambdas, and `samples` those of
 *         hy_variables; each is absent if no bias needs it.
 */
#include "md/bias/awh/bias.h"
#include "md/bias/awh/friction.h"
#include "md/bias/variables/sample.h"
#include "md/domain/progress.h"
#include "md/domain/sums.h"
#include "md/motion/integrate/random.h"
#include "system/lambda.h"

/* In standard deviations of an umbrella. Further off the grid, the run cannot be sound. */
#define FURTHEST_OFF_GRID 10.0
/* A smaller weight adds nothing to the friction. */
#define LEAST_WEIGHT 1e-6

/* An axis along which the place is too far off the grid, or -1. */
HY_INLINE int lost_axis(HY_GLOBAL const hy_awh_grid *grid, const hy_awh_place *place)
{
    for (int d = 0; d < grid->axes; d++) {
        HY_GLOBAL const hy_awh_axis *axis = grid->axis + d;
        const double off = place->value[d] - hy_awh_value_at(axis, place->nearest);

        if (axis->period == 0 &&
            !(off * off * axis->stiffness <= FURTHEST_OFF_GRID * FURTHEST_OFF_GRID))
            return d;
    }
    return -1;
}

HY_INLINE double state_energy(hy_awh_job job, HY_GLOBAL const hy_awh_grid *grid,
                              HY_GLOBAL const hy_double2 *comparison, int point)
{
    return grid->lambda_axis < 0 ? 0 : comparison[hy_awh_state_of(grid, point)].x / job.kt;
}

HY_INLINE double least_state_energy(hy_awh_job job, HY_GLOBAL const hy_awh_grid *grid,
                                    HY_GLOBAL const hy_double2 *comparison)
{
    double least = 0;

    for (int i = 0; job.draws && grid->lambda_axis >= 0 && i < grid->axis[grid->lambda_axis].points;
         i++)
        least = fmin(least, comparison[i].x / job.kt);
    return least;
}

HY_INLINE int draw_neighbour(HY_GLOBAL const hy_awh_grid *grid, int point,
                             HY_GLOBAL const double *odds, double share)
{
    int chosen = 0;

    for (int n = 0; n < grid->neighbours && share >= 0; n++) {
        chosen = odds[n] > 0 ? n : chosen;
        share -= odds[n];
    }
    return hy_awh_neighbour(grid, point, chosen);
}

/* Stores the odds of this lane's neighbours, and adds them and their forces to the totals. */
HY_INLINE void weigh_neighbours(hy_awh_job job, HY_GLOBAL const hy_awh_grid *grid,
                                HY_GLOBAL const hy_awh_point *points,
                                HY_GLOBAL const hy_double2 *comparison, HY_GLOBAL double *odds,
                                hy_awh_latest *now, double *force)
{
    for (int n = hy_lane(); n < grid->neighbours; n += HY_LANES) {
        const int point = hy_awh_neighbour(grid, now->place.nearest, n);

        odds[n] = 0;
        if (point < 0)
            continue;

        const double own =
            exp(points[point].bias - hy_awh_umbrella_energy(grid, point, &now->place) -
                (state_energy(job, grid, comparison, point) - now->least_energy));

        odds[n] = own;
        now->total_odds += own;
        for (int d = 0; d < grid->axes; d++)
            force[d] += own * hy_awh_umbrella_force(grid, point, &now->place, d);
    }
}

/* Returns the umbrella's energy before it moves, in kJ/mol, and sets its force. */
HY_INLINE double use_umbrella(hy_awh_job job, int64_t step, int bias, HY_GLOBAL const hy_bias *b,
                              const hy_awh_latest *now, HY_GLOBAL const double *odds,
                              HY_GLOBAL double *state, HY_GLOBAL double *lambdas, double *force)
{
    HY_GLOBAL const hy_awh_grid *grid = &b->grid;
    HY_GLOBAL hy_awh_summary *summary = hy_awh_summary_of(b, state);
    const int from = (int)summary->umbrella;
    const double energy = job.kt * hy_awh_umbrella_energy(grid, from, &now->place);
    int to = from;

    if (job.draws) {
        const double draw = hy_choice_draw(job.seed, step, 1 + bias, 0);

        to = draw_neighbour(grid, now->place.nearest, odds, draw * now->total_odds);
        summary->umbrella = to;
        state[HY_AWH_ENERGY_OFFSET] -=
            job.kt * hy_awh_umbrella_energy(grid, to, &now->place) - energy;
        if (grid->lambda_axis >= 0)
            lambdas[HY_NEXT_STATE] = hy_awh_state_of(grid, to);
    }
    /* Half of the step's kick belongs to the time before the umbrella moves. */
    for (int d = 0; d < grid->axes; d++)
        force[d] = 0.5 * (hy_awh_umbrella_force(grid, from, &now->place, d) +
                          hy_awh_umbrella_force(grid, to, &now->place, d));
    return energy;
}

/* Or -1. */
HY_INLINE int fault_of(HY_GLOBAL const hy_awh_grid *grid, const hy_awh_latest *now, bool weighed)
{
    const int lost = lost_axis(grid, &now->place);

    return lost < 0 && weighed && !(now->total_odds > 0 && hy_is_finite(now->total_odds))
               ? HY_AWH_OFF_TARGET
               : lost;
}

/* `first` is the first sample of this step. */
HY_INLINE hy_awh_place place_of_step(HY_GLOBAL const hy_awh_grid *grid,
                                     HY_GLOBAL const double *lambdas,
                                     HY_GLOBAL const hy_pull_sample *samples, int first)
{
    hy_awh_place place = {{0}, 0, 0};

    for (int d = 0; d < grid->axes; d++)
        place.value[d] = d == grid->lambda_axis ? lambdas[HY_THIS_STATE]
                                                : samples[first + grid->axis[d].coordinate].value;
    hy_awh_locate(grid, &place);
    return place;
}

HY_INLINE void add_to_samples(hy_awh_job job, HY_GLOBAL const hy_awh_grid *grid,
                              const double *force, HY_GLOBAL hy_pull_sample *samples, int first)
{
    for (int d = 0; d < grid->axes; d++)
        if (d != grid->lambda_axis)
            samples[first + grid->axis[d].coordinate].force += (float)(job.kt * force[d]);
}

/* Launch: one group of HY_LANES. */
HY_KERNEL void hy_awh_forces(hy_awh_job job, HY_GLOBAL const hy_bias *biases,
                             HY_GLOBAL hy_progress *progress,
                             HY_GLOBAL const hy_double2 *comparison, HY_GLOBAL double *state,
                             HY_GLOBAL double *all_odds, HY_GLOBAL hy_awh_latest *latest,
                             HY_GLOBAL double *lambdas, HY_GLOBAL hy_pull_sample *samples,
                             HY_GLOBAL int64_t *sums)
{
    hy_await_previous();
    hy_admit_next();

    HY_SUBGROUP(sg);
    const int first_sample = (progress->elapsed + job.offset) * job.coordinates;
    const bool weighs = job.convolved || job.draws;
    double energy = state[HY_AWH_ENERGY_OFFSET];

    for (int b = 0; b < job.biases; b++) {
        HY_GLOBAL const hy_awh_grid *grid = &biases[b].grid;
        HY_GLOBAL const hy_awh_point *points = hy_awh_points_of(biases + b, state);
        HY_GLOBAL double *odds = all_odds + biases[b].first_neighbour;
        hy_awh_latest now = {place_of_step(grid, lambdas, samples, first_sample), 0,
                             least_state_energy(job, grid, comparison)};
        double force[HY_AWH_AXES] = {0};

        if (weighs)
            weigh_neighbours(job, grid, points, comparison, odds, &now, force);
        now.total_odds = hy_subgroup_sum_double(sg, now.total_odds);
        for (int d = 0; d < grid->axes; d++)
            force[d] = hy_subgroup_sum_double(sg, force[d]) / now.total_odds;
        hy_subgroup_barrier(sg);

        const int fault = fault_of(grid, &now, weighs);

        if (hy_lane() == 0 && fault >= 0) {
            hy_report_failure(progress, job.offset, job.module, b * HY_AWH_FAULTS + fault);
        } else if (hy_lane() == 0) {
            if (!job.convolved)
                energy += use_umbrella(job, hy_step_at(progress, job.offset), b, biases + b, &now,
                                       odds, state, lambdas, force);
            else if (job.term >= 0)
                energy -= job.kt * log(now.total_odds);
            add_to_samples(job, grid, force, samples, first_sample);
        }
        if (hy_lane() == 0)
            latest[b] = now;
        hy_subgroup_barrier(sg);
    }
    if (hy_lane() == 0 && job.term >= 0)
        hy_sum_add(sums, job.term, energy);
}

HY_INLINE double log_of_sum(double log_a, double log_b)
{
    return fmax(log_a, log_b) + log1p(exp(-fabs(log_a - log_b)));
}

/* kJ/mol for each unit of the axis. */
HY_INLINE double force_on_axis(hy_awh_job job, HY_GLOBAL const hy_awh_grid *grid,
                               HY_GLOBAL const hy_double2 *comparison, int point,
                               const hy_awh_place *place, int d)
{
    return d == grid->lambda_axis ? comparison[hy_awh_state_of(grid, point)].y
                                  : job.kt * hy_awh_umbrella_force(grid, point, place, d);
}

/* The PMF takes the sample without its bias: at the nearest point, and at the points that differ
 * from that in lambda alone.
 * Launch: any grid. */
HY_KERNEL void hy_awh_sample(hy_awh_job job, HY_GLOBAL const hy_bias *biases,
                             HY_GLOBAL const hy_progress *progress,
                             HY_GLOBAL const hy_double2 *comparison, HY_GLOBAL double *state,
                             HY_GLOBAL const double *all_odds,
                             HY_GLOBAL const hy_awh_latest *latest)
{
    const int64_t step = hy_step_at(progress, job.offset);
    const double time = job.start_time + (double)step * job.dt;

    for (int b = 0; b < job.biases && step > 0; b++) {
        HY_GLOBAL const hy_awh_grid *grid = &biases[b].grid;
        const hy_awh_latest now = latest[b];
        const int elements = biases[b].tensor_elements;
        const int nearest = now.place.nearest;
        const int state_stride = grid->lambda_axis < 0 ? 0 : grid->axis[grid->lambda_axis].stride;

        HY_FOR_EACH(item, grid->neighbours * elements) {
            const int point = hy_awh_neighbour(grid, nearest, item / elements);

            if (point < 0)
                continue;

            HY_GLOBAL hy_awh_point *p = hy_awh_points_of(biases + b, state) + point;
            const double weight =
                all_odds[biases[b].first_neighbour + item / elements] / now.total_odds;
            const hy_int2 axes = hy_axes_of_element(item % elements);
            const int states_apart = hy_awh_state_of(grid, point) - hy_awh_state_of(grid, nearest);

            if (weight >= LEAST_WEIGHT)
                hy_add_to_blocks(hy_awh_blocks_of(biases + b, state, point) + item % elements,
                                 elements, time, weight,
                                 force_on_axis(job, grid, comparison, point, &now.place, axes.x),
                                 force_on_axis(job, grid, comparison, point, &now.place, axes.y));
            if (item % elements != 0 || !(p->target > 0))
                continue;
            p->new_weight += weight;
            if (now.place.inside && point == nearest + states_apart * state_stride) {
                const double energy = state_energy(job, grid, comparison, point) - now.least_energy;

                p->log_pmf_sum = log_of_sum(p->log_pmf_sum, -energy - log(now.total_odds));
                p->new_visits += point == nearest;
            }
        }
    }
}

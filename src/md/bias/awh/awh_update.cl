/* An update of AWH's biases, in two kernels. Between them, walkers add up their `all_sums`.
 *
 * In the initial stage the histogram keeps its size, so old samples fade, and it grows by a factor
 * whenever the grid has been covered. That stage ends when such growth would leave new samples
 * with less weight than they had at the covering before. From then on each sample adds to the size.
 *
 * Layout: bias.h. `user_weights` scale the target. `all_marks` has two for each point of each axis.
 * Launch: one group, of a power of two up to LARGEST_GROUP.
 */
#include "md/bias/awh/bias.h"
#include "md/bias/awh/friction.h"
#include "md/domain/progress.h"

enum { LARGEST_GROUP = 256 };

/* The histogram is flat once this share of the target is sampled as it should be. Points below a
 * part of the mean target do not count. */
#define FLAT_SHARE 0.8
#define LEAST_COUNTED_TARGET 0.05

/* Each work-item has the same points in every such loop. */
#define FOR_EACH_IN_GROUP(i, count) for (int i = hy_local_id(); i < (count); i += hy_local_size())

/* The sums of x and y over the group, or else their least values. */
HY_INLINE hy_double2 reduce(HY_LOCAL hy_double2 *room, bool sums, double x, double y)
{
    const int own = hy_local_id();
    hy_double2 both = {x, y};

    room[own] = both;
    for (int apart = hy_local_size() / 2; apart > 0; apart /= 2) {
        hy_barrier();
        if (own < apart) {
            both.x = sums ? both.x + room[own + apart].x : fmin(both.x, room[own + apart].x);
            both.y = sums ? both.y + room[own + apart].y : fmin(both.y, room[own + apart].y);
            room[own] = both;
        }
    }
    hy_barrier();
    both = room[0];
    hy_barrier();
    return both;
}

/* The least and the largest free energy in the target. */
HY_INLINE hy_double2 range_of(HY_LOCAL hy_double2 *room, HY_GLOBAL const hy_awh_point *points,
                              int count)
{
    hy_double2 range = {INFINITY, INFINITY};

    FOR_EACH_IN_GROUP(i, count)
    {
        if (points[i].target > 0) {
            range.x = fmin(range.x, points[i].free_energy);
            range.y = fmin(range.y, -points[i].free_energy);
        }
    }
    range = reduce(room, false, range.x, range.y);
    range.y = -range.y;
    return range;
}

enum { MUST_BE_VISITED, VISITED, MARKS };

/* Whether no point within the cover radius still lacks a visit. */
HY_INLINE bool is_covered(HY_GLOBAL const hy_awh_axis *axis, HY_GLOBAL const int32_t *marks, int i)
{
    bool covered = true;

    for (int j = i - axis->cover_radius; j <= i + axis->cover_radius; j++) {
        const int k = axis->period > 0 ? (j + axis->points_in_period) % axis->points_in_period : j;

        if (k >= 0 && k < axis->points && marks[MARKS * k + MUST_BE_VISITED])
            covered = covered && marks[MARKS * k + VISITED];
    }
    return covered;
}

HY_KERNEL void hy_awh_collect(hy_awh_job job, HY_GLOBAL const hy_bias *biases,
                              HY_GLOBAL double *state, HY_GLOBAL int32_t *all_marks,
                              HY_GLOBAL double *all_sums)
{
    HY_SHARED hy_double2 room[LARGEST_GROUP];

    for (HY_GLOBAL const hy_bias *b = biases; b < biases + job.biases; b++) {
        HY_GLOBAL const hy_awh_grid *grid = &b->grid;
        HY_GLOBAL hy_awh_point *points = hy_awh_points_of(b, state);
        HY_GLOBAL int32_t *marks = all_marks + MARKS * b->first_mark;
        const int width = hy_awh_sums_per_point(b);
        HY_GLOBAL double *covered = all_sums + b->first_sum + (size_t)grid->points * width;

        FOR_EACH_IN_GROUP(i, MARKS * hy_awh_axis_points(grid, grid->axes))
        {
            marks[i] = 0;
        }
        const double least = range_of(room, points, grid->points).x;

        FOR_EACH_IN_GROUP(i, grid->points)
        {
            HY_GLOBAL hy_awh_point *p = points + i;
            HY_GLOBAL double *sums = all_sums + b->first_sum + (size_t)i * width;
            const bool cut_off = b->target == HY_TO_CUTOFF && p->free_energy >= least + b->cutoff;

            p->covering_weight += p->new_weight;
            p->own_weight += p->new_weight;
            sums[HY_NEW_WEIGHT] = p->new_weight;
            sums[HY_NEW_VISITS] = p->new_visits;
            sums[HY_PMF_SUM] = b->walkers > 1 && p->target > 0 ? exp(p->log_pmf_sum) : 0;
            sums[HY_OWN_WEIGHT] = p->own_weight;
            for (int k = 0; k < width - HY_FRICTION; k++)
                sums[HY_FRICTION + k] =
                    p->own_weight *
                    hy_friction_of(hy_awh_blocks_of(b, state, i) + k, job.sample_time);
            for (int d = 0; d < grid->axes; d++) {
                const int mark =
                    MARKS * (hy_awh_axis_points(grid, d) + hy_awh_index(grid->axis + d, i));

                if (p->target > 0 && !cut_off)
                    hy_atomic_or_int(marks + mark + MUST_BE_VISITED, 1);
                if (p->covering_weight > b->visit_weight)
                    hy_atomic_or_int(marks + mark + VISITED, 1);
            }
        }
        hy_barrier();
        for (int d = 0; d < grid->axes; d++) {
            const int first = hy_awh_axis_points(grid, d);

            FOR_EACH_IN_GROUP(i, grid->axis[d].points)
            {
                covered[first + i] = is_covered(grid->axis + d, marks + MARKS * first, i);
            }
        }
        hy_barrier();
    }
}

/* Adds the walkers' samples to the totals, and returns whether those follow the target. */
HY_INLINE bool take_samples(HY_LOCAL hy_double2 *room, HY_GLOBAL const hy_bias *b,
                            HY_GLOBAL hy_awh_point *points, HY_GLOBAL const double *sums)
{
    hy_double2 total = {0, 0};  /* Weight, and points in the target. */
    hy_double2 target = {0, 0}; /* That is sampled as it should be, and all that counts. */

    FOR_EACH_IN_GROUP(i, b->grid.points)
    {
        HY_GLOBAL hy_awh_point *p = points + i;
        HY_GLOBAL const double *own = sums + (size_t)i * hy_awh_sums_per_point(b);

        if (!(p->target > 0))
            continue;
        p->new_weight = own[HY_NEW_WEIGHT];
        p->total_weight += own[HY_NEW_WEIGHT];
        p->total_visits += own[HY_NEW_VISITS];
        if (b->walkers > 1)
            p->log_pmf_sum = log(own[HY_PMF_SUM] / b->walkers);
        total.x += p->total_weight;
        total.y += 1;
    }
    total = reduce(room, true, total.x, total.y);
    FOR_EACH_IN_GROUP(i, b->grid.points)
    {
        const double share = points[i].target;

        if (share < LEAST_COUNTED_TARGET / total.y)
            continue;
        target.x += fabs(points[i].total_weight / total.x / share - 1) <= b->histogram_tolerance
                        ? share
                        : 0;
        target.y += share;
    }
    target = reduce(room, true, target.x, target.y);
    return target.x > FLAT_SHARE * target.y;
}

HY_INLINE bool grid_is_covered(HY_LOCAL hy_double2 *room, HY_GLOBAL const hy_bias *b,
                               HY_GLOBAL const double *sums)
{
    HY_GLOBAL const double *covered = sums + (size_t)b->grid.points * hy_awh_sums_per_point(b);
    double least = 1;

    FOR_EACH_IN_GROUP(i, hy_awh_axis_points(&b->grid, b->grid.axes))
    {
        least = fmin(least, covered[i]);
    }
    return reduce(room, false, least, 0).x > 0;
}

/* Sets the histogram's new size, and returns a bit for each event. */
HY_INLINE int grow_histogram(HY_GLOBAL const hy_bias *b, hy_awh_summary *s, bool covered, bool flat)
{
    const double added = b->update_weight * b->local_scaling;
    int events = 0;

    if (s->in_initial_stage == 0) {
        s->histogram_size += added;
        return 0;
    }
    if (covered && s->awaits_flat_histogram != 0 && flat) {
        s->awaits_flat_histogram = 0;
        events = 1 << HY_AWH_EQUILIBRATED;
    }
    if (!covered || s->awaits_flat_histogram != 0 ||
        s->log_sample_weight < s->log_weight_at_covering)
        return events;

    const double loss = log(b->growth_factor / (1 + added / s->histogram_size));
    const bool settles = s->log_sample_weight - loss <= s->log_weight_at_covering;

    s->log_weight_at_covering = s->log_sample_weight;
    s->in_initial_stage = !settles;
    s->histogram_size *= settles ? 1 : b->growth_factor;
    return events | 1 << HY_AWH_COVERED | settles << HY_AWH_SETTLED;
}

HY_INLINE double friction_volume(HY_GLOBAL const hy_bias *b, HY_GLOBAL const double *sums,
                                 int point)
{
    HY_GLOBAL const double *own = sums + (size_t)point * hy_awh_sums_per_point(b);

    return own[HY_OWN_WEIGHT] > 0
               ? hy_friction_volume(own + HY_FRICTION, b->grid.axes, 1 / own[HY_OWN_WEIGHT])
               : 0;
}

/* With `by_metric`, the target grows with the friction (Lundborg, Lidmar and Hess, Protein J. 42,
 * 477). A point with few samples may not lose much of it. */
HY_INLINE void set_target(HY_LOCAL hy_double2 *room, HY_GLOBAL const hy_bias *b,
                          HY_GLOBAL hy_awh_point *points, HY_GLOBAL const double *user_weights,
                          HY_GLOBAL const double *sums, double least_free_energy, bool by_metric)
{
    const int changing = b->target != HY_TO_CONSTANT || by_metric ? b->grid.points : 0;
    hy_double2 volumes = {0, 0}; /* Their sum and their count. */
    double total = 0;

    FOR_EACH_IN_GROUP(i, by_metric ? changing : 0)
    {
        const double volume = friction_volume(b, sums, i);

        volumes.x += volume;
        volumes.y += volume > 0;
    }
    volumes = reduce(room, true, volumes.x, volumes.y);
    FOR_EACH_IN_GROUP(i, changing)
    {
        HY_GLOBAL hy_awh_point *p = points + i;
        const double volume = by_metric ? friction_volume(b, sums, i) : 0;
        const double least = 1 / fmin(b->metric_limit, fmax(p->total_weight, 1.0));

        p->target = user_weights[i] > 0
                        ? user_weights[i] * hy_awh_target_weight(b, p, least_free_energy)
                        : 0;
        if (volume > 0)
            p->target *= fmin(fmax(volume * volumes.y / volumes.x, least), b->metric_limit);
        total += p->target;
    }
    total = reduce(room, true, total, 0).x;
    FOR_EACH_IN_GROUP(i, changing)
    {
        points[i].target /= total;
    }
}

HY_KERNEL void hy_awh_update(hy_awh_job job, HY_GLOBAL const hy_bias *biases,
                             HY_GLOBAL const hy_progress *progress,
                             HY_GLOBAL const double *user_weights, HY_GLOBAL const double *all_sums,
                             HY_GLOBAL const hy_awh_latest *latest, HY_GLOBAL double *state,
                             HY_GLOBAL int64_t *event_steps)
{
    HY_SHARED hy_double2 room[LARGEST_GROUP];
    const int64_t step = hy_step_at(progress, job.offset);

    for (int n = 0; n < job.biases; n++) {
        HY_GLOBAL const hy_bias *b = biases + n;
        HY_GLOBAL hy_awh_point *points = hy_awh_points_of(b, state);
        HY_GLOBAL const double *sums = all_sums + b->first_sum;
        const hy_awh_latest now = latest[n];
        hy_awh_summary s = *hy_awh_summary_of(b, state);
        const double size = s.histogram_size;
        const bool flat = take_samples(room, b, points, sums);
        const bool covered = grid_is_covered(room, b, sums) && step % b->covering_interval == 0;
        int events = grow_histogram(b, &s, covered, flat);
        const hy_awh_scaling scaling = hy_awh_scaling_of(b, size, s.histogram_size);

        s.log_sample_weight -= log(scaling.reference);
        s.updates += 1;
        FOR_EACH_IN_GROUP(i, b->grid.points)
        {
            HY_GLOBAL hy_awh_point *p = points + i;

            if (p->target > 0)
                hy_awh_update_point(b, p, p->new_weight, scaling);
            p->updates = s.updates;
            p->new_weight = p->new_visits = 0;
            p->covering_weight = events >> HY_AWH_COVERED & 1 ? 0 : p->covering_weight;
        }

        /* Only differences count, but the exponentials must stay in range. */
        const hy_double2 range = range_of(room, points, b->grid.points);
        const double shift = fmax(-range.x, range.y) > 0.5 * HY_AWH_LARGEST_ENERGY ? range.x : 0;

        events |= !(range.y - range.x <= HY_AWH_LARGEST_ENERGY) << HY_AWH_OVERFLOWED;
        set_target(room, b, points, user_weights + b->first_point, sums, range.x,
                   b->scale_by_metric && s.in_initial_stage == 0);
        FOR_EACH_IN_GROUP(i, b->grid.points)
        {
            points[i].free_energy -= shift;
            points[i].log_pmf_sum += shift;
            hy_awh_set_bias(points + i);
        }
        hy_barrier();

        const double own_odds = job.convolved
                                    ? hy_awh_convolved_odds(&b->grid, points, &now.place,
                                                            hy_local_id(), hy_local_size())
                                    : 0;
        const double odds = reduce(room, true, own_odds, 0).x;

        if (hy_local_id() == 0) {
            *hy_awh_summary_of(b, state) = s;
            state[HY_AWH_ENERGY_OFFSET] +=
                job.convolved ? job.kt * (log(odds) - log(now.total_odds)) : 0;
            for (int event = 0; event < HY_AWH_EVENTS; event++)
                if (events >> event & 1)
                    event_steps[n * HY_AWH_EVENTS + event] = step;
        }
        hy_barrier();
    }
}

/* The profiles of the accelerated weight histogram method, from the data blocks of an energy file.
 *
 * Each bias has these arrays, all but the first with a value for each point of its grid: a header
 * that starts with the count of arrays; the coordinate along each dimension; the profile and the
 * bias, in kT; the visits, weights and target; the friction's volume, and the triangle of its
 * tensor. */
#include "base/alloc.h"
#include "base/units.h"
#include "report/campaign.h"

#include <math.h>

enum {
    PROFILE,
    VISITS = 2,
    TARGET = 4,
    PLAIN_ARRAYS = 6,
    MOST_DIMENSIONS = 4,
    MOST_POINTS = 1000 /* Of an axis. */
};

typedef struct {
    hy_section *section;
    hy_pool *pool;
    const hy_awh_data *data;
    const char *name; /* Empty for a run's only bias. */
    int dimensions, points;
    size_t first; /* Where its first coordinate is in a row. */
    double energy_unit;
    const char *unit, *x_label;
} bias;

/* A bias with several dimensions is shown along each, summed over the others. */
typedef struct {
    int count;
    double *x;
    int *place; /* Of each point of the grid. */
} axis;

/* From a row of the history, or with -1 from the latest frame. */
static double value_of(const bias *b, int row, int array, int point)
{
    const size_t at =
        b->first + (size_t)(b->dimensions + array) * (size_t)b->points + (size_t)point;

    return row < 0 ? b->data->latest[at] : hy_samples_row(&b->data->history, row)[at];
}

static bool make_axis(const bias *b, int dimension, axis *a)
{
    *a = (axis){0};
    if (!HY_TAKE(b->pool, &a->x, b->points) || !HY_TAKE(b->pool, &a->place, b->points))
        return false;
    for (int point = 0; point < b->points; point++) {
        const double x = value_of(b, -1, dimension - b->dimensions, point);
        int place = b->dimensions == 1 ? a->count : 0;

        while (place < a->count && a->x[place] != x)
            place++;
        if (!isfinite(x) || (b->dimensions > 1 && place == MOST_POINTS))
            return false;
        a->x[place] = x;
        a->count = HY_MAX(a->count, place + 1);
        a->place[point] = place;
    }
    return true;
}

/* With its minimum at zero. Points outside the target have no profile. */
static double *profile_at(const bias *b, const axis *a, int row)
{
    double *y, lowest = INFINITY;

    if (!HY_TAKE(b->pool, &y, a->count))
        return NULL;
    for (int i = 0; i < a->count; i++)
        y[i] = NAN;
    for (int point = 0; point < b->points; point++) {
        const double own = value_of(b, row, PROFILE, point);
        double *sum = &y[a->place[point]];

        if (value_of(b, row, TARGET, point) > 0 && isfinite(own))
            *sum = isnan(*sum) ? own : fmin(*sum, own) - log1p(exp(-fabs(*sum - own)));
    }
    for (int i = 0; i < a->count; i++)
        lowest = fmin(lowest, y[i]);
    for (int i = 0; i < a->count; i++)
        y[i] = b->energy_unit * (y[i] - lowest);
    return y;
}

/* Half the range of the difference, as profiles are only known up to a constant. */
static void state_change(const bias *b, const axis *a, const double *before, const double *now,
                         const char *where)
{
    double lowest = INFINITY, highest = -INFINITY;

    for (int i = 0; i < a->count; i++) {
        lowest = fmin(lowest, now[i] - before[i]);
        highest = fmax(highest, now[i] - before[i]);
    }
    const double change = (highest - lowest) / 2;

    if (!isfinite(change))
        return;
    hy_add_fact(b->section,
                (hy_fact){.name = hy_print(b->pool, "Change over the second half%s", where),
                          .unit = b->unit,
                          .value = change,
                          .error = NAN,
                          .text = hy_print(b->pool, "up to %.1f %s", change, b->unit)});
    if (change > b->energy_unit)
        hy_add_problem(b->section, HY_PROBLEM_NOT_CONVERGED,
                       hy_print(b->pool,
                                "The profile%s changed by up to %.1f %s in the second half of the "
                                "run, which is more than kT.",
                                where, change, b->unit));
}

static void plot_profile(const bias *b, const axis *a, const char *where)
{
    const int rows = b->data->history.rows;
    const double *now = profile_at(b, a, -1);
    hy_figure *figure = hy_add_figure(
        b->section,
        (hy_figure){.title = hy_print(b->pool, "AWH profile%s", where),
                    .unit = b->unit,
                    .x_label = b->x_label,
                    .note = b->dimensions > 1 ? "Summed over the other dimensions." : NULL});

    for (int quarters = 1; quarters <= 2 && rows >= 4 && now; quarters++) {
        const int row = (rows - 1) * quarters / 4;
        const double *before = profile_at(b, a, row);

        if (!before)
            return;
        hy_add_curve(
            b->section, figure,
            (hy_curve){.name = hy_print_time(b->pool, hy_samples_row(&b->data->history, row)[0]),
                       .colour = 1,
                       .fading = quarters == 1 ? 0.6 : 0,
                       .in_legend = true,
                       .count = a->count,
                       .x = a->x,
                       .y = before});
        if (quarters == 2)
            state_change(b, a, before, now, where);
    }
    if (now)
        hy_add_curve(b->section, figure,
                     (hy_curve){.name = hy_print(b->pool, "%s, the latest",
                                                 hy_print_time(b->pool, b->data->latest[0])),
                                .in_legend = true,
                                .count = a->count,
                                .x = a->x,
                                .y = now});
}

static void plot_sampling(const bias *b, const axis *a, const char *where)
{
    hy_figure *figure =
        hy_add_figure(b->section, (hy_figure){.title = hy_print(b->pool, "Sampling%s", where),
                                              .unit = "1 is even",
                                              .x_label = b->x_label,
                                              .from_zero = true});

    for (int is_target = 0; is_target < 2; is_target++) {
        double *y;

        if (!HY_TAKE(b->pool, &y, a->count))
            return;
        for (int point = 0; point < b->points; point++)
            y[a->place[point]] +=
                value_of(b, -1, is_target ? TARGET : VISITS, point) * a->count / b->points;
        hy_add_curve(b->section, figure,
                     (hy_curve){.name = is_target ? "target" : "visits",
                                .style = is_target ? HY_CURVE_LINE : HY_CURVE_AREA,
                                .colour = is_target,
                                .in_legend = true,
                                .count = a->count,
                                .x = a->x,
                                .y = y});
    }
}

static void describe_bias(const bias *b)
{
    const int weights = TARGET - 1; /* Unlike the visits, they are smooth over a fine grid. */
    int targeted = 0, unvisited = 0;

    for (int point = 0; point < b->points; point++)
        if (value_of(b, -1, TARGET, point) > 0) {
            targeted++;
            unvisited += value_of(b, -1, weights, point) < 0.01 * value_of(b, -1, TARGET, point);
        }
    if (unvisited > 0)
        hy_add_problem(b->section, HY_PROBLEM_NOT_CONVERGED,
                       hy_print(b->pool,
                                "AWH%s has hardly sampled %d of the %d points in its target.",
                                b->name, unvisited, targeted));
    for (int d = 0; d < b->dimensions; d++) {
        const char *where =
            b->dimensions > 1 ? hy_print(b->pool, "%s, dimension %d", b->name, d + 1) : b->name;

        axis a;

        if (!make_axis(b, d, &a))
            continue;
        plot_profile(b, &a, where);
        plot_sampling(b, &a, where);
    }
}

/* The bias whose header is that array; returns how many arrays it has, or 0 if they are not as
 * above. */
static int lay_out(bias *b, int header, size_t at)
{
    const hy_awh_data *data = b->data;
    const double arrays = data->lengths[header] > 0 ? data->latest[at] : 0;

    for (int d = 1; d <= MOST_DIMENSIONS; d++) {
        const int count = 1 + d + PLAIN_ARRAYS + d * (d + 1) / 2;

        if (arrays != count || header + count > data->array_count)
            continue;
        b->dimensions = d;
        b->points = data->lengths[header + 1];
        b->first = at + (size_t)data->lengths[header];
        for (int i = 1; i < count; i++)
            if (data->lengths[header + i] != b->points)
                return 0;
        return b->points > 0 ? count : 0;
    }
    return 0;
}

/* The data does not say what its coordinates are. */
static const char *label_of(hy_pool *pool, const hy_outline *input)
{
    if (!input || input->coordinate_count != 1 || input->alchemy.active)
        return "Coordinate (nm, degrees or lambda state)";
    return hy_print(pool, "Pull coordinate 1, %s (%s)", input->coordinates->geometry,
                    input->coordinates->angular ? "degrees" : "nm");
}

static void analyse(hy_run_set *set)
{
    const hy_report_run *run = set->runs[0];
    const double temperature = run->input ? run->input->temperature : NAN;
    bias b = {.section = &set->section,
              .pool = &set->section.pool,
              .data = &run->awh,
              .energy_unit = isnan(temperature) ? 1 : HY_BOLTZMANN * temperature,
              .unit = isnan(temperature) ? "kT" : "kJ/mol"};
    size_t at = 1;

    b.x_label = label_of(b.pool, run->input);
    set->section.title = "Accelerated weight histogram";
    set->section.methods = "The free-energy profile is that of the accelerated weight histogram "
                           "method (AWH) at the last frame.";
    for (int header = 0, number = 1; header < run->awh.array_count; number++) {
        const int count = lay_out(&b, header, at);

        if (count == 0) {
            hy_add_problem(b.section, HY_PROBLEM_UNREADABLE,
                           "The energy file has AWH data in a form that is not known.");
            return;
        }
        b.name = count == run->awh.array_count ? "" : hy_print(b.pool, " of bias %d", number);
        describe_bias(&b);
        header += count;
        at = b.first + (size_t)(count - 1) * (size_t)b.points;
    }
}

void hy_find_awh_sets(hy_report *report)
{
    for (hy_report_run *run = report->runs; run < report->runs + report->run_count; run++)
        if (run->awh.latest)
            hy_add_set(report, &run, 1, analyse);
}

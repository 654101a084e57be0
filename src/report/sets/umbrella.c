/* Finds the sets of umbrella windows, and reports the profile (wham.h) of each. */
#include "base/alloc.h"
#include "base/units.h"
#include "report/sets/wham.h"

#include <math.h>
#include <string.h>

enum { NEAR_BINS = 4 };

typedef struct {
    hy_section *section;
    hy_pool *pool;
    hy_wham wham;
    const hy_outline_coordinate *shape; /* Of the first window. */
    const char *unit, *x_label;
} umbrellas;

static const char *family_of(hy_pool *pool, const hy_report_run *run)
{
    const hy_outline *input = run->input;
    bool has_window = false;

    for (int i = 0; i < input->coordinate_count; i++)
        has_window |= input->coordinates[i].is_window;
    if (!has_window || input->is_driven || (!input->writes_positions && !input->writes_forces))
        return NULL;
    return hy_print(pool, "%s %d %s", input->ensemble, input->alchemy.state,
                    input->pull_definition);
}

static double distance_between(const hy_report_run *a, const hy_report_run *b)
{
    const double nearly_the_same = 4; /* Spreads */
    double distance = 0;

    for (int i = 0; i < a->input->coordinate_count; i++)
        if (a->input->coordinates[i].is_window)
            distance = fmax(
                distance, fabs(a->input->coordinates[i].centre - b->input->coordinates[i].centre) /
                              (nearly_the_same * hy_umbrella_spread(a->input, i)));
    return distance;
}

static const hy_samples *positions_of(const hy_report_run *run)
{
    return &run->positions;
}

/* Two umbrellas at one centre are two states if one is stiffer. */
static int compare_umbrellas(const hy_report_run *a, const hy_report_run *b, int coordinate)
{
    const hy_outline_coordinate *p = &a->input->coordinates[coordinate],
                                *q = &b->input->coordinates[coordinate];

    return p->centre != q->centre ? (p->centre > q->centre) - (p->centre < q->centre)
                                  : (p->stiffness > q->stiffness) - (p->stiffness < q->stiffness);
}

/* The one coordinate in which the windows differ, or -1. */
static int varied_coordinate(const hy_run_set *set)
{
    int varied = -1;

    for (int c = 0; c < set->runs[0]->input->coordinate_count; c++)
        for (int i = 1; i < set->count && varied != c; i++)
            if (compare_umbrellas(set->runs[0], set->runs[i], c) != 0) {
                if (varied >= 0)
                    return -1;
                varied = c;
            }
    return varied;
}

/* Past the outer windows the profile is mostly noise. */
static bool is_inside(const umbrellas *u, int bin)
{
    const hy_wham *w = &u->wham;
    const bool between =
        w->x[bin] >= w->mean[0] && w->x[bin] <= w->mean[w->windows.state_count - 1];

    return !isnan(w->energy[bin]) && (between || u->shape->periodic);
}

/* The mean over the bins about this one, so that the noise of single bins does not count. */
static double difference_of_halves(const umbrellas *u, int bin)
{
    const hy_wham *w = &u->wham;
    double sum = 0, count = 0;

    for (int near = HY_MAX(bin - NEAR_BINS, 0); near <= HY_MIN(bin + NEAR_BINS, w->bins - 1);
         near++) {
        const double difference =
            w->profile[near].of[HY_FIRST_HALF] - w->profile[near].of[HY_SECOND_HALF];

        if (is_inside(u, near) && !isnan(difference)) {
            sum += difference;
            count++;
        }
    }
    return fabs(sum / count);
}

static const char *print_place(const umbrellas *u, double x)
{
    return hy_print(u->pool, "%s %s", hy_print_number(u->pool, x, 10 * u->wham.width), u->unit);
}

/* Returns whether the windows form one chain. */
static bool note_gaps(const umbrellas *u)
{
    const hy_wham *w = &u->wham;
    bool joined = true;

    for (int k = 0; k + 1 < w->windows.state_count; k++) {
        joined &= w->overlap[k] > 0;
        if (w->overlap[k] < HY_LEAST_OVERLAP)
            hy_add_problem(u->section, HY_PROBLEM_GAP,
                           hy_print(u->pool, "The histograms of %s and %s %s, near %s.",
                                    w->windows.first_run[k]->section.name,
                                    w->windows.first_run[k + 1]->section.name,
                                    w->overlap[k] > 0
                                        ? hy_print(u->pool, "share only %.2g%% of their area",
                                                   100 * w->overlap[k])
                                        : "do not touch",
                                    print_place(u, (w->mean[k] + w->mean[k + 1]) / 2)));
    }
    return joined;
}

static double error_of_difference(const umbrellas *u, int bin, int other)
{
    const hy_wham *w = &u->wham;
    hy_estimates difference;

    for (int subset = 0; subset < HY_SUBSETS; subset++)
        difference.of[subset] = w->profile[bin].of[subset] - w->profile[other].of[subset];
    return hy_jackknife_error(&difference);
}

static void state_results(const umbrellas *u)
{
    const hy_wham *w = &u->wham;
    int lowest = -1, highest = -1, least_settled = -1;
    double change = 0;

    for (int bin = 0; bin < w->bins; bin++) {
        const double halves = difference_of_halves(u, bin);

        lowest = fabs(w->energy[bin]) < 1e-9 ? bin : lowest;
        if (!is_inside(u, bin))
            continue;
        highest = highest < 0 || w->energy[bin] > w->energy[highest] ? bin : highest;
        least_settled = halves > change ? bin : least_settled;
        change = fmax(change, halves);
    }
    if (lowest >= 0)
        hy_add_fact(u->section, (hy_fact){.name = "Minimum at",
                                          .unit = u->unit,
                                          .value = w->x[lowest],
                                          .error = NAN,
                                          .text = print_place(u, w->x[lowest])});
    if (lowest >= 0 && highest >= 0)
        hy_add_fact(u->section,
                    (hy_fact){.name = u->shape->periodic
                                          ? "Highest point"
                                          : "Highest point between the outer windows",
                              .unit = "kJ/mol",
                              .value = w->energy[highest],
                              .error = error_of_difference(u, highest, lowest),
                              .remark = hy_print(u->pool, "at %s", print_place(u, w->x[highest]))});
    if (least_settled < 0)
        return;
    hy_add_fact(u->section, (hy_fact){.name = "First and second half differ by up to",
                                      .unit = "kJ/mol",
                                      .value = change,
                                      .error = NAN,
                                      .text = hy_print(u->pool, "%.1f kJ/mol", change),
                                      .remark = hy_print(u->pool, "kT is %.2f kJ/mol",
                                                         w->windows.thermal_energy)});
    if (change > w->windows.thermal_energy)
        hy_add_problem(u->section, HY_PROBLEM_NOT_CONVERGED,
                       hy_print(u->pool,
                                "The profiles from the first and the second half of the runs "
                                "differ by %.1f kJ/mol at %s, which is more than kT.",
                                change, print_place(u, w->x[least_settled])));
}

static hy_figure *add_plot(const umbrellas *u, const char *title, const char *unit, bool wide,
                           const char *note)
{
    const hy_wham *w = &u->wham;
    hy_figure *figure = hy_add_figure(u->section, (hy_figure){.title = title,
                                                              .unit = unit,
                                                              .x_label = u->x_label,
                                                              .note = note,
                                                              .wide = wide,
                                                              .x_from = w->x[w->first_shown],
                                                              .x_to = w->x[w->last_shown]});

    for (int k = 0; k + 1 < w->windows.state_count; k++) {
        const double middle = (w->mean[k] + w->mean[k + 1]) / 2,
                     reach = fabs(w->mean[k + 1] - w->mean[k]) / 4;

        if (w->overlap[k] < HY_LEAST_OVERLAP)
            hy_add_span(
                u->section, figure,
                (hy_span){.from = middle - reach, .to = middle + reach, .is_problem = true});
    }
    return figure;
}

static void plot_profile(const umbrellas *u, bool joined)
{
    const hy_wham *w = &u->wham;
    const bool radial = strcmp(u->shape->geometry, "distance") == 0;
    hy_figure *figure = add_plot(
        u, "Free-energy profile", "kJ/mol", true,
        hy_print(u->pool, "The band is one standard error.%s%s",
                 radial ? " As in gmx wham, the profile includes the entropy of the growing shell."
                        : "",
                 joined ? ""
                        : " Where the histograms do not touch, the step between the pieces means "
                          "nothing."));

    hy_add_curve(u->section, figure,
                 (hy_curve){.count = w->bins, .x = w->x, .y = w->energy, .error = w->error});
}

static void plot_histograms(const umbrellas *u)
{
    const hy_wham *w = &u->wham;
    hy_figure *figure = add_plot(u, "Histograms of the windows", "share of samples", true, NULL);

    for (int k = 0; k < w->windows.state_count; k++) {
        const double *density = w->density + (ptrdiff_t)k * w->bins;
        int first = w->first_shown, last = w->last_shown;

        while (first < last && density[first] == 0 && density[first + 1] == 0)
            first++;
        while (last > first && density[last] == 0 && density[last - 1] == 0)
            last--;
        hy_add_curve(u->section, figure,
                     (hy_curve){.name = w->windows.first_run[k]->section.name,
                                .style = HY_CURVE_AREA,
                                .colour = k,
                                .count = last - first + 1,
                                .x = w->x + first,
                                .y = density + first});
    }
    if (figure)
        figure->from_zero = true;
}

static void plot_convergence(const umbrellas *u)
{
    const hy_wham *w = &u->wham;
    static const struct {
        const char *name;
        int subset, colour;
        double fading;
    } parts[] = {{"first 20%", HY_FIRST_BLOCKS + HY_BLOCKS / 5 - 1, 1, 0.6},
                 {"first half", HY_FIRST_HALF, 1, 0},
                 {"second half", HY_SECOND_HALF, 2, 0},
                 {"all", HY_ALL_BLOCKS, 0, 0}};
    hy_figure *figure =
        add_plot(u, "Convergence", "kJ/mol", false, "The profile from parts of each run.");

    for (size_t i = 0; i < HY_COUNT(parts); i++) {
        double *y;

        if (!HY_TAKE(u->pool, &y, w->bins))
            return;
        for (int bin = 0; bin < w->bins; bin++)
            y[bin] = isnan(w->energy[bin]) ? NAN : w->profile[bin].of[parts[i].subset];
        hy_add_curve(u->section, figure,
                     (hy_curve){.name = parts[i].name,
                                .colour = parts[i].colour,
                                .fading = parts[i].fading,
                                .in_legend = true,
                                .count = w->bins,
                                .x = w->x,
                                .y = y});
    }
}

static void list_windows(const umbrellas *u)
{
    const hy_wham *w = &u->wham;
    const int pairs = w->windows.state_count - 1;
    hy_pool *pool = u->pool;
    double *x, *percent;

    if (!HY_TAKE(pool, &x, pairs) || !HY_TAKE(pool, &percent, pairs))
        return;
    for (int k = 0; k < pairs; k++) {
        x[k] = (hy_umbrella_of(w, k)->centre + hy_umbrella_of(w, k + 1)->centre) / 2;
        percent[k] = 100 * w->overlap[k];
    }
    hy_plot_overlaps(u->section, pairs, x, percent, u->x_label, false,
                     "The area that two histograms share. Below the dashed line is a gap.");
    u->section->table_title = "The windows";
    hy_add_row(u->section,
               (hy_row){.cells = {"Run", hy_print(pool, "Centre (%s)", u->unit),
                                  hy_print(pool, "Mean (%s)", u->unit),
                                  u->shape->angular ? "k (kJ/mol/rad^2)" : "k (kJ/mol/nm^2)",
                                  "Samples", "Overlap with the next"}});
    for (int r = 0; r < w->windows.run_count; r++) {
        const int k = w->windows.state_of_run[r];
        const double per_unit = u->shape->angular ? (180 / HY_PI) * (180 / HY_PI) : 1;

        hy_add_row(
            u->section,
            (hy_row){.cells = {w->windows.runs[r]->section.name,
                               hy_print(pool, "%g", hy_umbrella_of(w, k)->centre),
                               hy_print_number(pool, w->mean[k], 10 * w->width),
                               hy_print(pool, "%g", per_unit * hy_umbrella_of(w, k)->stiffness),
                               hy_print(pool, "%d", w->windows.runs[r]->positions.rows),
                               k < pairs ? hy_print(pool, "%.1f%%", percent[k]) : "–"},
                     .link = &w->windows.runs[r]->section,
                     .is_problem = k < pairs && w->overlap[k] < HY_LEAST_OVERLAP});
    }
}

static void analyse(hy_run_set *set)
{
    umbrellas u = {.section = &set->section, .pool = &set->section.pool};
    hy_wham *w = &u.wham;

    *w = (hy_wham){.pool = u.pool, .coordinate = varied_coordinate(set)};
    set->section.title = "Umbrella sampling";
    if (w->coordinate < 0) {
        set->section.summary =
            "No profile is given: the windows differ in more than one pull coordinate.";
        return;
    }
    if (!hy_arrange_windows(set, positions_of, compare_umbrellas, w->coordinate, &w->windows))
        return;
    u.shape = hy_umbrella_of(w, 0);
    u.unit = u.shape->angular ? "degrees" : "nm";
    u.x_label = hy_print(u.pool, "Pull coordinate %d, %s (%s)", w->coordinate + 1,
                         u.shape->geometry, u.unit);
    set->section.summary =
        hy_print(u.pool, "%d windows from %g to %g %s, at %g K.", w->windows.state_count,
                 u.shape->centre, hy_umbrella_of(w, w->windows.state_count - 1)->centre, u.unit,
                 set->runs[0]->input->temperature);
    if (!hy_wham_estimate(w))
        return;
    set->section.methods =
        hy_print(u.pool,
                 "The free-energy profile was computed from %d harmonic umbrella windows, centred "
                 "from %g to %g %s, by the "
                 "weighted histogram analysis method (WHAM) with %d bins, and its error by a "
                 "jackknife over %d blocks of time.",
                 w->windows.state_count, u.shape->centre,
                 hy_umbrella_of(w, w->windows.state_count - 1)->centre, u.unit, w->bins, HY_BLOCKS);

    const bool joined = note_gaps(&u);

    if (joined)
        state_results(&u);
    plot_profile(&u, joined);
    plot_histograms(&u);
    if (joined)
        plot_convergence(&u);
    list_windows(&u);
}

void hy_find_umbrella_sets(hy_report *report)
{
    hy_find_window_sets(report, &(hy_window_kind){family_of, distance_between, analyse});
}

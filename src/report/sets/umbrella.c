/* The free-energy profile of a set of umbrella windows, by the weighted histogram analysis method.
 * As in gmx wham, an umbrella's energy is taken at the middle of each bin. */
#include "base/alloc.h"
#include "base/units.h"
#include "report/sets/mbar.h"
#include "report/sets/windows.h"

#include <math.h>
#include <string.h>

enum {
    USUAL_BINS = 200, /* As gmx wham has. */
    MOST_BINS = 4000,
    BINS_PER_WIDTH = 4, /* Of the narrowest umbrella; the slope is then right to 0.5%. */
    NEAR_WINDOWS = 4,   /* On each side, among which overlap is looked for. */
    FEWEST_BLOCKS = 3,  /* That have samples in a bin, for its error to mean something. */
    NEAR_BINS = 4
};

typedef struct {
    hy_section *section;
    hy_pool *pool;
    hy_windows w;
    int coordinate;
    const hy_outline_coordinate *shape; /* Of the first window. */
    const char *unit, *x_label;
    int bins;
    double from, width;
    double *x;                   /* [bins] */
    double (*counts)[HY_BLOCKS]; /* [states][bins] */
    double *density;             /* [states][bins], with a sum of 1 for each state. */
    double *mean;                /* [states] */
    double *overlap;             /* [states - 1], from 0 to 1. */
    hy_mbar_result solution;
    hy_estimates *profile;       /* [bins], in kJ/mol. */
    double *energy, *error;      /* [bins], where the error is known. */
    int first_shown, last_shown; /* Bins; those outside have only stray samples. */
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

/* The thermal spread of the coordinate in an umbrella on a flat profile. */
static double spread_of(const hy_outline *input, int coordinate)
{
    return sqrt(HY_BOLTZMANN * input->temperature / input->coordinates[coordinate].stiffness);
}

static double distance_between(const hy_report_run *a, const hy_report_run *b)
{
    const double nearly_the_same = 4; /* Spreads */
    double distance = 0;

    for (int i = 0; i < a->input->coordinate_count; i++)
        if (a->input->coordinates[i].is_window)
            distance = fmax(
                distance, fabs(a->input->coordinates[i].centre - b->input->coordinates[i].centre) /
                              (nearly_the_same * spread_of(a->input, i)));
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

static const hy_outline_coordinate *umbrella_of(const umbrellas *u, int state)
{
    return &u->w.first_run[state]->input->coordinates[u->coordinate];
}

static double offset_from(const umbrellas *u, double centre, double x)
{
    return u->shape->periodic ? remainder(x - centre, 360) : x - centre;
}

/* In kT. */
static double bias_of(const umbrellas *u, int state, double x)
{
    const double offset = offset_from(u, umbrella_of(u, state)->centre, x);

    return umbrella_of(u, state)->stiffness * offset * offset / 2 / u->w.thermal_energy;
}

static bool choose_bins(umbrellas *u)
{
    double lowest = INFINITY, highest = -INFINITY, spread = INFINITY;

    for (int r = 0; r < u->w.run_count; r++) {
        const hy_report_run *run = u->w.runs[r];

        spread = fmin(spread, spread_of(run->input, u->coordinate));
        for (int row = 0; row < run->positions.rows; row++) {
            const double x = hy_samples_row(&run->positions, row)[u->coordinate];

            lowest = isfinite(x) ? HY_MIN(lowest, x) : lowest;
            highest = isfinite(x) ? HY_MAX(highest, x) : highest;
        }
    }
    u->bins =
        (int)fmax(USUAL_BINS, fmin(ceil(BINS_PER_WIDTH * (highest - lowest) / spread), MOST_BINS));
    u->from = lowest;
    u->width = (highest - lowest) / u->bins;
    return u->width > 0;
}

static bool fill_histograms(umbrellas *u)
{
    const size_t bins = (size_t)u->bins, states = (size_t)u->w.state_count;

    if (!HY_TAKE(u->pool, &u->x, bins) || !HY_TAKE(u->pool, &u->counts, states * bins) ||
        !HY_TAKE(u->pool, &u->density, states * bins) || !HY_TAKE(u->pool, &u->mean, states))
        return false;
    for (int bin = 0; bin < u->bins; bin++)
        u->x[bin] = u->from + (bin + 0.5) * u->width;
    for (int r = 0; r < u->w.run_count; r++) {
        const hy_samples *samples = &u->w.runs[r]->positions;

        for (int block = 0, row = 0; block < HY_BLOCKS; block++)
            for (; row < hy_first_row_of_block(samples->rows, block + 1); row++) {
                const double x = hy_samples_row(samples, row)[u->coordinate];

                if (isfinite(x))
                    u->counts[(size_t)u->w.state_of_run[r] * bins +
                              HY_MIN((size_t)((x - u->from) / u->width), bins - 1)][block]++;
            }
    }
    for (size_t k = 0; k < states; k++) {
        double *density = u->density + k * bins, total = 0;

        for (size_t i = 0; i < bins * HY_BLOCKS; i++) {
            density[i / HY_BLOCKS] += u->counts[k * bins + i / HY_BLOCKS][i % HY_BLOCKS];
            total += u->counts[k * bins + i / HY_BLOCKS][i % HY_BLOCKS];
        }
        u->mean[k] = umbrella_of(u, (int)k)->centre;
        for (size_t bin = 0; bin < bins; bin++) {
            density[bin] /= fmax(total, 1);
            u->mean[k] += density[bin] * offset_from(u, umbrella_of(u, (int)k)->centre, u->x[bin]);
        }
    }
    return true;
}

/* After each state: the most area that a histogram up to it shares with one past it. */
static void measure_overlaps(umbrellas *u)
{
    const int states = u->w.state_count;

    for (int i = 0; i < states; i++)
        for (int j = i + 1; j < HY_MIN(i + 1 + NEAR_WINDOWS, states); j++) {
            double shared = 0;

            for (int bin = 0; bin < u->bins; bin++)
                shared += fmin(u->density[i * u->bins + bin], u->density[j * u->bins + bin]);
            for (int k = i; k < j; k++)
                u->overlap[k] = fmax(u->overlap[k], shared);
        }
}

/* A block's rows are its occupied bins, whose middles are its source. */
static void energies_of_bin(const void *context, const hy_mbar_block *block, int row,
                            double *of_state)
{
    const umbrellas *u = context;

    for (int k = 0; k < u->w.state_count; k++)
        of_state[k] = bias_of(u, k, ((const double *)block->source)[row]);
}

static bool solve(umbrellas *u)
{
    hy_mbar_problem problem = {u->w.state_count, u->w.state_count * HY_BLOCKS, NULL,
                               energies_of_bin, u};
    hy_mbar_block *blocks;

    if (!HY_TAKE(u->pool, &blocks, problem.block_count))
        return false;
    for (int i = 0; i < problem.block_count; i++) {
        double(*counts)[HY_BLOCKS] = u->counts + (ptrdiff_t)(i / HY_BLOCKS) * u->bins;
        double *weights, *middles;
        int rows = 0;

        for (int bin = 0; bin < u->bins; bin++)
            rows += counts[bin][i % HY_BLOCKS] > 0;
        if (!HY_TAKE(u->pool, &weights, rows) || !HY_TAKE(u->pool, &middles, rows))
            return false;
        blocks[i] = (hy_mbar_block){i / HY_BLOCKS, i % HY_BLOCKS, rows, weights, middles};
        for (int bin = 0; bin < u->bins; bin++)
            if (counts[bin][i % HY_BLOCKS] > 0) {
                *weights++ = counts[bin][i % HY_BLOCKS];
                *middles++ = u->x[bin];
            }
    }
    problem.blocks = blocks;
    return hy_mbar_solve(u->pool, &problem, &u->solution);
}

static double samples_in(const umbrellas *u, int bin, int subset)
{
    double samples = 0;

    for (int block = 0; block < HY_BLOCKS; block++)
        for (int k = 0; k < u->w.state_count && hy_subset_has(subset, block); k++)
            samples += u->counts[k * u->bins + bin][block];
    return samples;
}

/* -ln of the bin's unbiased weight, or NaN if it is empty. */
static double unbiased(const umbrellas *u, int bin, int subset)
{
    const double samples = samples_in(u, bin, subset);
    double highest = -INFINITY, sum = 0;

    for (int k = 0; k < u->w.state_count && samples > 0; k++) {
        const double exponent = u->solution.free_energy[k].of[subset] - bias_of(u, k, u->x[bin]);

        if (exponent > highest) {
            sum *= exp(highest - exponent);
            highest = exponent;
        }
        sum += u->solution.samples[k].of[subset] * exp(exponent - highest);
    }
    return samples > 0 ? highest + log(sum / samples) : NAN;
}

static int blocks_with_samples(const umbrellas *u, int bin)
{
    int count = 0;

    for (int block = 0; block < HY_BLOCKS; block++) {
        int state = 0;

        while (state < u->w.state_count && u->counts[state * u->bins + bin][block] == 0)
            state++;
        count += state < u->w.state_count;
    }
    return count;
}

/* A profile is known up to a constant. One bin would be too noisy a reference, and a stray sample
 * far from its umbrella has a huge weight. So each subset gives a probability of 1 to the anchors
 * together: the bins that are sampled in the most blocks. Then all move, to put the lowest anchor
 * at zero. */
static bool make_profile(umbrellas *u)
{
    double zero = INFINITY;
    int *blocks, most_blocks = 0;

    if (!HY_TAKE(u->pool, &u->profile, u->bins) || !HY_TAKE(u->pool, &u->energy, u->bins) ||
        !HY_TAKE(u->pool, &u->error, u->bins) || !HY_TAKE(u->pool, &blocks, u->bins))
        return false;
    for (int bin = 0; bin < u->bins; bin++) {
        blocks[bin] = blocks_with_samples(u, bin);
        most_blocks = HY_MAX(most_blocks, blocks[bin]);
    }
    for (int subset = 0; subset < HY_SUBSETS; subset++) {
        double lowest = INFINITY, total = 0;

        for (int bin = 0; bin < u->bins; bin++) {
            u->profile[bin].of[subset] = unbiased(u, bin, subset);
            lowest = blocks[bin] == most_blocks ? fmin(lowest, u->profile[bin].of[subset]) : lowest;
        }
        for (int bin = 0; bin < u->bins; bin++)
            total +=
                blocks[bin] == most_blocks ? fmax(exp(lowest - u->profile[bin].of[subset]), 0) : 0;
        for (int bin = 0; bin < u->bins; bin++)
            u->profile[bin].of[subset] =
                u->w.thermal_energy * (u->profile[bin].of[subset] - lowest + log(total));
        if (subset == HY_ALL_BLOCKS)
            zero = u->w.thermal_energy * log(total);
    }
    u->first_shown = u->bins - 1;
    for (int bin = 0; bin < u->bins; bin++) {
        for (int subset = 0; subset < HY_SUBSETS; subset++)
            u->profile[bin].of[subset] -= zero;
        u->error[bin] = hy_jackknife_error(&u->profile[bin]);
        u->energy[bin] = blocks[bin] >= FEWEST_BLOCKS ? u->profile[bin].of[HY_ALL_BLOCKS] : NAN;
        if (blocks[bin] >= HY_MIN(FEWEST_BLOCKS, most_blocks)) {
            u->first_shown = HY_MIN(u->first_shown, bin);
            u->last_shown = bin;
        }
    }
    return true;
}

/* Past the outer windows the profile is mostly noise. */
static bool is_inside(const umbrellas *u, int bin)
{
    const bool between = u->x[bin] >= u->mean[0] && u->x[bin] <= u->mean[u->w.state_count - 1];

    return !isnan(u->energy[bin]) && (between || u->shape->periodic);
}

/* The mean over the bins about this one, so that the noise of single bins does not count. */
static double difference_of_halves(const umbrellas *u, int bin)
{
    double sum = 0, count = 0;

    for (int near = HY_MAX(bin - NEAR_BINS, 0); near <= HY_MIN(bin + NEAR_BINS, u->bins - 1);
         near++) {
        const double difference =
            u->profile[near].of[HY_FIRST_HALF] - u->profile[near].of[HY_SECOND_HALF];

        if (is_inside(u, near) && !isnan(difference)) {
            sum += difference;
            count++;
        }
    }
    return fabs(sum / count);
}

static const char *print_place(const umbrellas *u, double x)
{
    return hy_print(u->pool, "%s %s", hy_print_number(u->pool, x, 10 * u->width), u->unit);
}

/* Returns whether the windows form one chain. */
static bool note_gaps(const umbrellas *u)
{
    bool joined = true;

    for (int k = 0; k + 1 < u->w.state_count; k++) {
        joined &= u->overlap[k] > 0;
        if (u->overlap[k] < HY_LEAST_OVERLAP)
            hy_add_problem(
                u->section, HY_PROBLEM_GAP,
                hy_print(u->pool, "The histograms of %s and %s %s, near %s.",
                         u->w.first_run[k]->section.name, u->w.first_run[k + 1]->section.name,
                         u->overlap[k] > 0 ? hy_print(u->pool, "share only %.2g%% of their area",
                                                      100 * u->overlap[k])
                                           : "do not touch",
                         print_place(u, (u->mean[k] + u->mean[k + 1]) / 2)));
    }
    return joined;
}

static double error_of_difference(const umbrellas *u, int bin, int other)
{
    hy_estimates difference;

    for (int subset = 0; subset < HY_SUBSETS; subset++)
        difference.of[subset] = u->profile[bin].of[subset] - u->profile[other].of[subset];
    return hy_jackknife_error(&difference);
}

static void state_results(const umbrellas *u)
{
    int lowest = -1, highest = -1, least_settled = -1;
    double change = 0;

    for (int bin = 0; bin < u->bins; bin++) {
        const double halves = difference_of_halves(u, bin);

        lowest = fabs(u->energy[bin]) < 1e-9 ? bin : lowest;
        if (!is_inside(u, bin))
            continue;
        highest = highest < 0 || u->energy[bin] > u->energy[highest] ? bin : highest;
        least_settled = halves > change ? bin : least_settled;
        change = fmax(change, halves);
    }
    if (lowest >= 0)
        hy_add_fact(u->section, (hy_fact){.name = "Minimum at",
                                          .unit = u->unit,
                                          .value = u->x[lowest],
                                          .error = NAN,
                                          .text = print_place(u, u->x[lowest])});
    if (lowest >= 0 && highest >= 0)
        hy_add_fact(u->section,
                    (hy_fact){.name = u->shape->periodic
                                          ? "Highest point"
                                          : "Highest point between the outer windows",
                              .unit = "kJ/mol",
                              .value = u->energy[highest],
                              .error = error_of_difference(u, highest, lowest),
                              .remark = hy_print(u->pool, "at %s", print_place(u, u->x[highest]))});
    if (least_settled < 0)
        return;
    hy_add_fact(u->section,
                (hy_fact){.name = "First and second half differ by up to",
                          .unit = "kJ/mol",
                          .value = change,
                          .error = NAN,
                          .text = hy_print(u->pool, "%.1f kJ/mol", change),
                          .remark = hy_print(u->pool, "kT is %.2f kJ/mol", u->w.thermal_energy)});
    if (change > u->w.thermal_energy)
        hy_add_problem(u->section, HY_PROBLEM_NOT_CONVERGED,
                       hy_print(u->pool,
                                "The profiles from the first and the second half of the runs "
                                "differ by %.1f kJ/mol at %s, which is more than kT.",
                                change, print_place(u, u->x[least_settled])));
}

static hy_figure *add_plot(const umbrellas *u, const char *title, const char *unit, bool wide,
                           const char *note)
{
    hy_figure *figure = hy_add_figure(u->section, (hy_figure){.title = title,
                                                              .unit = unit,
                                                              .x_label = u->x_label,
                                                              .note = note,
                                                              .wide = wide,
                                                              .x_from = u->x[u->first_shown],
                                                              .x_to = u->x[u->last_shown]});

    for (int k = 0; k + 1 < u->w.state_count; k++) {
        const double middle = (u->mean[k] + u->mean[k + 1]) / 2,
                     reach = fabs(u->mean[k + 1] - u->mean[k]) / 4;

        if (u->overlap[k] < HY_LEAST_OVERLAP)
            hy_add_span(
                u->section, figure,
                (hy_span){.from = middle - reach, .to = middle + reach, .is_problem = true});
    }
    return figure;
}

static void plot_profile(const umbrellas *u, bool joined)
{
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
                 (hy_curve){.count = u->bins, .x = u->x, .y = u->energy, .error = u->error});
}

static void plot_histograms(const umbrellas *u)
{
    hy_figure *figure = add_plot(u, "Histograms of the windows", "share of samples", true, NULL);

    for (int k = 0; k < u->w.state_count; k++) {
        const double *density = u->density + (ptrdiff_t)k * u->bins;
        int first = u->first_shown, last = u->last_shown;

        while (first < last && density[first] == 0 && density[first + 1] == 0)
            first++;
        while (last > first && density[last] == 0 && density[last - 1] == 0)
            last--;
        hy_add_curve(u->section, figure,
                     (hy_curve){.name = u->w.first_run[k]->section.name,
                                .style = HY_CURVE_AREA,
                                .colour = k,
                                .count = last - first + 1,
                                .x = u->x + first,
                                .y = density + first});
    }
    if (figure)
        figure->from_zero = true;
}

static void plot_convergence(const umbrellas *u)
{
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

        if (!HY_TAKE(u->pool, &y, u->bins))
            return;
        for (int bin = 0; bin < u->bins; bin++)
            y[bin] = isnan(u->energy[bin]) ? NAN : u->profile[bin].of[parts[i].subset];
        hy_add_curve(u->section, figure,
                     (hy_curve){.name = parts[i].name,
                                .colour = parts[i].colour,
                                .fading = parts[i].fading,
                                .in_legend = true,
                                .count = u->bins,
                                .x = u->x,
                                .y = y});
    }
}

static void list_windows(const umbrellas *u)
{
    const int pairs = u->w.state_count - 1;
    hy_pool *pool = u->pool;
    double *x, *percent;

    if (!HY_TAKE(pool, &x, pairs) || !HY_TAKE(pool, &percent, pairs))
        return;
    for (int k = 0; k < pairs; k++) {
        x[k] = (umbrella_of(u, k)->centre + umbrella_of(u, k + 1)->centre) / 2;
        percent[k] = 100 * u->overlap[k];
    }
    hy_plot_overlaps(u->section, pairs, x, percent, u->x_label, false,
                     "The area that two histograms share. Below the dashed line is a gap.");
    u->section->table_title = "The windows";
    hy_add_row(u->section,
               (hy_row){.cells = {"Run", hy_print(pool, "Centre (%s)", u->unit),
                                  hy_print(pool, "Mean (%s)", u->unit),
                                  u->shape->angular ? "k (kJ/mol/rad^2)" : "k (kJ/mol/nm^2)",
                                  "Samples", "Overlap with the next"}});
    for (int r = 0; r < u->w.run_count; r++) {
        const int k = u->w.state_of_run[r];
        const double per_unit = u->shape->angular ? (180 / HY_PI) * (180 / HY_PI) : 1;

        hy_add_row(u->section,
                   (hy_row){.cells = {u->w.runs[r]->section.name,
                                      hy_print(pool, "%g", umbrella_of(u, k)->centre),
                                      hy_print_number(pool, u->mean[k], 10 * u->width),
                                      hy_print(pool, "%g", per_unit * umbrella_of(u, k)->stiffness),
                                      hy_print(pool, "%d", u->w.runs[r]->positions.rows),
                                      k < pairs ? hy_print(pool, "%.1f%%", percent[k]) : "–"},
                            .link = &u->w.runs[r]->section,
                            .is_problem = k < pairs && u->overlap[k] < HY_LEAST_OVERLAP});
    }
}

static void analyse(hy_run_set *set)
{
    umbrellas u = {
        .section = &set->section, .pool = &set->section.pool, .coordinate = varied_coordinate(set)};

    set->section.title = "Umbrella sampling";
    if (u.coordinate < 0) {
        set->section.summary =
            "No profile is given: the windows differ in more than one pull coordinate.";
        return;
    }
    if (!hy_arrange_windows(set, positions_of, compare_umbrellas, u.coordinate, &u.w))
        return;
    u.shape = umbrella_of(&u, 0);
    u.unit = u.shape->angular ? "degrees" : "nm";
    u.x_label = hy_print(u.pool, "Pull coordinate %d, %s (%s)", u.coordinate + 1, u.shape->geometry,
                         u.unit);
    set->section.summary = hy_print(
        u.pool, "%d windows from %g to %g %s, at %g K.", u.w.state_count, u.shape->centre,
        umbrella_of(&u, u.w.state_count - 1)->centre, u.unit, set->runs[0]->input->temperature);
    if (!choose_bins(&u) || !fill_histograms(&u) || !HY_TAKE(u.pool, &u.overlap, u.w.state_count) ||
        !solve(&u) || !make_profile(&u))
        return;
    set->section.methods =
        hy_print(u.pool,
                 "The free-energy profile was computed from %d harmonic umbrella windows, centred "
                 "from %g to %g %s, by the "
                 "weighted histogram analysis method (WHAM) with %d bins, and its error by a "
                 "jackknife over %d blocks of time.",
                 u.w.state_count, u.shape->centre, umbrella_of(&u, u.w.state_count - 1)->centre,
                 u.unit, u.bins, HY_BLOCKS);
    measure_overlaps(&u);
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

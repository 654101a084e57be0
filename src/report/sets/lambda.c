/* The free energy along a path of lambda states: by MBAR if each run has its energies in all
 * states, by BAR if it has them in its neighbours', and otherwise by integrating dH/dlambda. */
#include "base/alloc.h"
#include "report/sets/mbar.h"
#include "report/sets/windows.h"

#include <math.h>
#include <string.h>

typedef struct {
    hy_section *section;
    hy_pool *pool;
    hy_windows w;
    int *columns; /* [runs][states]: where a run's samples have the difference to that state, or -1.
                   */
    const char *method;
    double *index; /* [states]: 0, 1, 2... or as the input numbers them. */
    hy_estimates
        *free_energy;       /* [states], in kJ/mol. NaN past a step that the samples do not span. */
    hy_estimates *slopes;   /* [slope][states]: the means of dH/dlambda. */
    hy_estimates *integral; /* [states], or NULL without slopes. */
    double *overlap;        /* [states - 1], or NULL without differences. */
    const double *matrix;   /* MBAR's, or NULL. */
} path;

/* The states from `first` on, as one problem. */
typedef struct {
    const path *path;
    int first, count;
} stretch;

/* The rows of one block of one run. */
typedef struct {
    const hy_samples *samples;
    const int *columns;
    int first_row;
} source;

static const char *family_of(hy_pool *pool, const hy_report_run *run)
{
    const hy_outline *input = run->input;

    if (!input->alchemy.active || !input->alchemy.is_window || input->is_driven ||
        run->alchemy.columns == 0)
        return NULL;
    return hy_print(pool, "%s %s %s", input->ensemble, input->alchemy.definition,
                    input->pull_definition);
}

static double place_of(const hy_report_run *run)
{
    const hy_outline_alchemy *alchemy = &run->input->alchemy;
    double place = alchemy->state;

    for (int kind = 0; kind < HY_LAMBDA_KINDS && alchemy->state < 0; kind++)
        place = fmax(place, alchemy->own.of[kind]);
    return place;
}

static int compare_states(const hy_report_run *a, const hy_report_run *b, int unused)
{
    (void)unused;
    return (place_of(a) > place_of(b)) - (place_of(a) < place_of(b));
}

static double distance_between(const hy_report_run *a, const hy_report_run *b)
{
    return compare_states(a, b, 0) == 0 ? 0 : INFINITY;
}

static const hy_samples *alchemy_of(const hy_report_run *run)
{
    return &run->alchemy;
}

static const hy_outline_alchemy *state_of(const path *p, int state)
{
    return &p->w.first_run[state]->input->alchemy;
}

static int column_for(const hy_outline_alchemy *run, const hy_lambdas *wanted)
{
    for (int i = 0; i < run->difference_count; i++) {
        bool same = true;

        for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++)
            same &= fabs(run->foreign[i].of[kind] - wanted->of[kind]) < 1e-7; /* As floats. */
        if (same)
            return run->slope_count + i;
    }
    return -1;
}

/* Whether each run has its energies in all other states that are within that reach. */
static bool has_differences(const path *p, int reach)
{
    for (int r = 0; r < p->w.run_count; r++)
        for (int k = 0; k < p->w.state_count; k++)
            if (k != p->w.state_of_run[r] && abs(k - p->w.state_of_run[r]) <= reach &&
                p->columns[r * p->w.state_count + k] < 0)
                return false;
    return true;
}

static void energies_of_row(const void *context, const hy_mbar_block *block, int row,
                            double *of_state)
{
    const stretch *s = context;
    const source *from = block->source;
    const float *values = hy_samples_row(from->samples, from->first_row + row);
    const double beta = 1 / s->path->w.thermal_energy;

    for (int k = 0; k < s->count; k++)
        of_state[k] = from->columns[k] < 0 ? 0 : beta * values[from->columns[k]];
}

/* Continues the free energies from the stretch's first state, and fills in its overlaps. */
static bool solve_stretch(path *p, stretch s)
{
    hy_mbar_problem problem = {.state_count = s.count, .energies = energies_of_row, .context = &s};
    hy_mbar_result result;
    hy_mbar_block *blocks;
    source *sources;
    int runs = 0;

    for (int r = 0; r < p->w.run_count; r++)
        runs += p->w.state_of_run[r] >= s.first && p->w.state_of_run[r] < s.first + s.count;
    if (!HY_TAKE(p->pool, &blocks, runs * HY_BLOCKS) ||
        !HY_TAKE(p->pool, &sources, runs * HY_BLOCKS))
        return false;
    for (int i = 0; i < p->w.run_count * HY_BLOCKS; i++) {
        const int r = i / HY_BLOCKS, block = i % HY_BLOCKS, state = p->w.state_of_run[r] - s.first;
        const hy_samples *samples = &p->w.runs[r]->alchemy;
        const int first_row = hy_first_row_of_block(samples->rows, block);

        if (state < 0 || state >= s.count)
            continue;
        *sources = (source){samples, &p->columns[r * p->w.state_count + s.first], first_row};
        blocks[problem.block_count++] = (hy_mbar_block){
            state, block, hy_first_row_of_block(samples->rows, block + 1) - first_row, NULL,
            sources++};
    }
    problem.blocks = blocks;
    if (!hy_mbar_solve(p->pool, &problem, &result))
        return false;
    bool spanned = true;

    for (int k = 1; k < s.count; k++) {
        double crossing = 0, shared_samples = 0;

        for (int i = 0; i < k; i++)
            for (int j = k; j < s.count; j++) {
                crossing += result.overlap[i * s.count + j];
                shared_samples +=
                    result.overlap[i * s.count + j] * result.samples[i].of[HY_ALL_BLOCKS];
            }
        p->overlap[s.first + k - 1] = fmax(fmin(crossing, 1), 0);
        spanned &= shared_samples >= 1;
        for (int subset = 0; subset < HY_SUBSETS; subset++)
            p->free_energy[s.first + k].of[subset] =
                spanned ? p->free_energy[s.first].of[subset] +
                              p->w.thermal_energy * result.free_energy[k].of[subset]
                        : NAN;
    }
    p->matrix = s.count > 2 ? result.overlap : NULL;
    return true;
}

static hy_estimates mean_slope(const path *p, int state, int column)
{
    double sums[HY_BLOCKS] = {0}, counts[HY_BLOCKS] = {0};
    hy_estimates mean;

    for (int r = 0; r < p->w.run_count; r++) {
        const hy_samples *samples = &p->w.runs[r]->alchemy;

        for (int block = 0, row = 0; block < HY_BLOCKS && p->w.state_of_run[r] == state; block++)
            for (; row < hy_first_row_of_block(samples->rows, block + 1); row++) {
                const double slope = hy_samples_row(samples, row)[column];

                sums[block] += isfinite(slope) ? slope : 0;
                counts[block] += isfinite(slope) != 0;
            }
    }
    for (int subset = 0; subset < HY_SUBSETS; subset++) {
        double sum = 0, count = 0;

        for (int block = 0; block < HY_BLOCKS; block++) {
            sum += hy_subset_has(subset, block) ? sums[block] : 0;
            count += hy_subset_has(subset, block) ? counts[block] : 0;
        }
        mean.of[subset] = sum / count;
    }
    return mean;
}

/* By the trapezium rule. */
static void integrate(path *p)
{
    const int states = p->w.state_count, kinds = state_of(p, 0)->slope_count;

    if (kinds == 0 || !HY_TAKE(p->pool, &p->slopes, kinds * states) ||
        !HY_TAKE(p->pool, &p->integral, states))
        return;
    for (int i = 0; i < kinds * states; i++)
        p->slopes[i] = mean_slope(p, i % states, i / states);
    for (int k = 1; k < states; k++) {
        p->integral[k] = p->integral[k - 1];
        for (int i = 0; i < kinds; i++) {
            const hy_lambda_kind kind = state_of(p, 0)->slope_kind[i];
            const double step = state_of(p, k)->own.of[kind] - state_of(p, k - 1)->own.of[kind];
            const hy_estimates *slope = &p->slopes[i * states + k];

            for (int subset = 0; subset < HY_SUBSETS; subset++)
                p->integral[k].of[subset] +=
                    step * (slope[-1].of[subset] + slope[0].of[subset]) / 2;
        }
    }
}

/* Returns false if the runs hold nothing to compute it from. */
static bool estimate(path *p)
{
    const int states = p->w.state_count;

    if (!HY_TAKE(p->pool, &p->columns, p->w.run_count * states) ||
        !HY_TAKE(p->pool, &p->index, states) || !HY_TAKE(p->pool, &p->free_energy, states) ||
        !HY_TAKE(p->pool, &p->overlap, states))
        return false;
    for (int k = 0; k < states; k++)
        p->index[k] = state_of(p, k)->state >= 0 ? state_of(p, k)->state : k;
    for (int i = 0; i < p->w.run_count * states; i++)
        p->columns[i] =
            column_for(&p->w.runs[i / states]->input->alchemy, &state_of(p, i % states)->own);
    integrate(p);
    if (states > 2 && has_differences(p, states)) {
        p->method = "MBAR";
        return solve_stretch(p, (stretch){p, 0, states});
    }
    if (has_differences(p, 1)) {
        p->method = "BAR";
        for (int k = 0; k + 1 < states; k++)
            if (!solve_stretch(p, (stretch){p, k, 2}))
                return false;
        return true;
    }
    p->method = "thermodynamic integration";
    p->free_energy = p->integral;
    p->overlap = NULL;
    return p->integral != NULL;
}

static void note_missing_states(const path *p)
{
    const char *missing = "";
    int count = 0;

    for (int state = 0, k = 0; state_of(p, 0)->state >= 0 && state < state_of(p, 0)->state_count;
         state++)
        if (k < p->w.state_count && state_of(p, k)->state == state)
            k++;
        else if (count++ < 20)
            missing = hy_print(p->pool, "%s%s%d", missing, *missing ? ", " : "", state);
    if (count > 0)
        hy_add_problem(
            p->section, HY_PROBLEM_MISSING_STATES,
            hy_print(p->pool, "Of the %d states in the input, there are no samples of %s%s.",
                     state_of(p, 0)->state_count, missing, count > 20 ? " and more" : ""));
}

static void note_gaps(const path *p)
{
    for (int k = 0; p->overlap && k + 1 < p->w.state_count; k++)
        if (p->overlap[k] < HY_LEAST_OVERLAP)
            hy_add_problem(p->section, HY_PROBLEM_GAP,
                           hy_print(p->pool, "The overlap of %s and %s is %.2g%%.",
                                    p->w.first_run[k]->section.name,
                                    p->w.first_run[k + 1]->section.name, 100 * p->overlap[k]));
}

static void state_results(const path *p)
{
    const double kilojoules_per_kilocalorie = 4.184;
    const int last = p->w.state_count - 1;
    const hy_estimates *total = &p->free_energy[last];
    const double value = total->of[HY_ALL_BLOCKS], error = hy_jackknife_error(total);
    const double halves = fabs(total->of[HY_FIRST_HALF] - total->of[HY_SECOND_HALF]);

    hy_add_fact(p->section,
                (hy_fact){.name = hy_print(p->pool, "Free energy by %s", p->method),
                          .unit = "kJ/mol",
                          .value = value,
                          .error = error,
                          .text = isnan(value) ? "not determined" : NULL,
                          .remark = isnan(value)
                                        ? "no samples span a gap"
                                        : hy_print(p->pool, "%s kcal/mol, from state %g to %g",
                                                   hy_print_estimate(
                                                       p->pool, value / kilojoules_per_kilocalorie,
                                                       error / kilojoules_per_kilocalorie),
                                                   p->index[0], p->index[last])});
    if (p->integral && p->integral != p->free_energy && !isnan(value))
        hy_add_fact(p->section, (hy_fact){.name = "By thermodynamic integration",
                                          .unit = "kJ/mol",
                                          .value = p->integral[last].of[HY_ALL_BLOCKS],
                                          .error = hy_jackknife_error(&p->integral[last]),
                                          .remark = "the trapezium rule has an error of its own"});
    if (isnan(halves))
        return;
    hy_add_fact(p->section,
                (hy_fact){.name = "First and second half differ by",
                          .unit = "kJ/mol",
                          .value = halves,
                          .error = NAN,
                          .text = hy_print(p->pool, "%.2f kJ/mol", halves),
                          .remark = hy_print(p->pool, "kT is %.2f kJ/mol", p->w.thermal_energy)});
    if (halves > p->w.thermal_energy)
        hy_add_problem(p->section, HY_PROBLEM_NOT_CONVERGED,
                       hy_print(p->pool,
                                "The first half of the runs gives %.1f kJ/mol and the second %.1f, "
                                "which differ by more than kT.",
                                total->of[HY_FIRST_HALF], total->of[HY_SECOND_HALF]));
}

static hy_curve curve_over_states(const path *p, const hy_estimates *of_state)
{
    double *y, *error;

    if (!HY_TAKE(p->pool, &y, p->w.state_count) || !HY_TAKE(p->pool, &error, p->w.state_count))
        return (hy_curve){0};
    for (int k = 0; k < p->w.state_count; k++) {
        y[k] = of_state[k].of[HY_ALL_BLOCKS];
        error[k] = hy_jackknife_error(&of_state[k]);
    }
    return (hy_curve){
        .style = HY_CURVE_POINTS, .count = p->w.state_count, .x = p->index, .y = y, .error = error};
}

static void plot_convergence(const path *p)
{
    const hy_estimates *total = &p->free_energy[p->w.state_count - 1];
    double *percent, *final, *error;

    if (isnan(total->of[HY_ALL_BLOCKS]) || !HY_TAKE(p->pool, &percent, HY_BLOCKS) ||
        !HY_TAKE(p->pool, &final, HY_BLOCKS) || !HY_TAKE(p->pool, &error, HY_BLOCKS))
        return;
    hy_figure *figure = hy_add_figure(
        p->section,
        (hy_figure){.title = "Convergence in time",
                    .unit = "kJ/mol",
                    .x_label = "Part of each run (%)",
                    .note = "The band is the error that so much of the runs should have."});

    for (int b = 0; b < HY_BLOCKS; b++) {
        percent[b] = 100.0 * (b + 1) / HY_BLOCKS;
        final[b] = total->of[HY_ALL_BLOCKS];
        error[b] = hy_jackknife_error(total) * sqrt(100 / percent[b]);
    }
    hy_add_curve(p->section, figure,
                 (hy_curve){.name = "all",
                            .in_legend = true,
                            .count = HY_BLOCKS,
                            .x = percent,
                            .y = final,
                            .error = error});
    for (int side = 0; side < 2; side++)
        hy_add_curve(p->section, figure,
                     (hy_curve){.name = side ? "from the end" : "from the start",
                                .style = HY_CURVE_POINTS,
                                .colour = 1 + side,
                                .in_legend = true,
                                .count = HY_BLOCKS,
                                .x = percent,
                                .y = total->of + (side ? HY_LAST_BLOCKS : HY_FIRST_BLOCKS)});
}

static void plot_path(const path *p)
{
    const int states = p->w.state_count;
    hy_figure *figure =
        hy_add_figure(p->section, (hy_figure){.title = "Free energy along the path",
                                              .unit = "kJ/mol",
                                              .x_label = "State",
                                              .whole_x = true,
                                              .note = "The band is one standard error."});
    double *between, *percent;

    hy_add_curve(p->section, figure, curve_over_states(p, p->free_energy));
    plot_convergence(p);
    if (p->overlap && HY_TAKE(p->pool, &between, states) && HY_TAKE(p->pool, &percent, states)) {
        for (int k = 0; k + 1 < states; k++) {
            between[k] = (p->index[k] + p->index[k + 1]) / 2;
            percent[k] = 100 * p->overlap[k];
        }
        hy_plot_overlaps(
            p->section, states - 1, between, percent, "State", true,
            "The overlap matrix, summed across each step. Below the dashed line is a gap.");
    }
    if (p->matrix)
        hy_add_figure(p->section, (hy_figure){.title = "Overlap matrix",
                                              .x_label = "Window in which a sample counts",
                                              .y_label = "Window that it came from",
                                              .matrix = p->matrix,
                                              .size = states});
    if (!p->integral)
        return;
    figure = hy_add_figure(
        p->section,
        (hy_figure){.title = "Mean dH/dλ", .unit = "kJ/mol", .x_label = "State", .whole_x = true});
    for (int i = 0; i < state_of(p, 0)->slope_count; i++) {
        hy_curve curve = curve_over_states(p, p->slopes + (ptrdiff_t)i * states);

        curve.name = hy_lambda_kind_name(state_of(p, 0)->slope_kind[i]);
        curve.colour = i;
        curve.in_legend = true;
        hy_add_curve(p->section, figure, curve);
    }
}

static const char *print_lambdas(const path *p, int state)
{
    const char *text = "";

    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++) {
        const char *name = hy_lambda_kind_name(kind);
        bool used = false;

        for (int k = 0; k < p->w.state_count; k++)
            used |= state_of(p, k)->own.of[kind] != 0;
        if (used)
            text = hy_print(p->pool, "%s%s%.*s %g", text, *text ? ", " : "",
                            (int)strcspn(name, "-"), name, state_of(p, state)->own.of[kind]);
    }
    return text;
}

static void list_states(const path *p)
{
    p->section->table_title = "The states";
    hy_add_row(p->section,
               (hy_row){.cells = {"Run", "State", "λ", "Samples", "Step to the next (kJ/mol)",
                                  "Overlap with the next"}});
    for (int r = 0; r < p->w.run_count; r++) {
        const int k = p->w.state_of_run[r];
        const bool has_next = k + 1 < p->w.state_count, has_overlap = has_next && p->overlap;
        hy_estimates step;

        for (int subset = 0; subset < HY_SUBSETS; subset++)
            step.of[subset] =
                has_next ? p->free_energy[k + 1].of[subset] - p->free_energy[k].of[subset] : NAN;
        hy_add_row(
            p->section,
            (hy_row){
                .cells = {p->w.runs[r]->section.name, hy_print(p->pool, "%g", p->index[k]),
                          print_lambdas(p, k), hy_print(p->pool, "%d", p->w.runs[r]->alchemy.rows),
                          hy_print_estimate(p->pool, step.of[HY_ALL_BLOCKS],
                                            hy_jackknife_error(&step)),
                          has_overlap ? hy_print(p->pool, "%.1f%%", 100 * p->overlap[k]) : "–"},
                .link = &p->w.runs[r]->section,
                .is_problem = has_overlap && p->overlap[k] < HY_LEAST_OVERLAP});
    }
}

static void analyse(hy_run_set *set)
{
    path p = {.section = &set->section, .pool = &set->section.pool};

    set->section.title = "Alchemical free energy";
    if (!hy_arrange_windows(set, alchemy_of, compare_states, 0, &p.w))
        return;
    note_missing_states(&p);
    if (!estimate(&p)) {
        set->section.summary = "No free energy is given: the runs have neither dH/dλ nor their "
                               "energies in the neighbouring windows.";
        return;
    }
    set->section.summary = hy_print(p.pool, "%d lambda states, at %g K.", p.w.state_count,
                                    set->runs[0]->input->temperature);
    set->section.methods = hy_print(p.pool,
                                    "The free energy was computed from %d lambda states by %s, and "
                                    "its error by a jackknife over %d blocks of time.",
                                    p.w.state_count, p.method, HY_BLOCKS);
    note_gaps(&p);
    state_results(&p);
    plot_path(&p);
    list_states(&p);
}

void hy_find_lambda_sets(hy_report *report)
{
    hy_find_window_sets(report, &(hy_window_kind){family_of, distance_between, analyse});
}

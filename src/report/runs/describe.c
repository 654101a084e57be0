/* One run's facts, plots and table of terms. */
#include "base/alloc.h"
#include "base/units.h"
#include "report/runs/run.h"

#include <math.h>
#include <string.h>

enum {
    DETAILED_POINTS = 256, /* In a curve. */
    BRIEF_POINTS = 100,
    BRIEF_TERMS = 80, /* In the table. */
    MOST_PLOTTED_COORDINATES = 4
};

typedef struct {
    hy_report_run *run;
    hy_section *section;
    hy_pool *pool;
    const hy_run_series *series;
    int points;
    double time_unit; /* In ps. */
    double ends[2];   /* Of the run, in that unit. */
    const char *time_label;
} sheet;

static hy_curve curve_of(const sheet *s, const hy_summary *summary, int term, bool with_band)
{
    const int merged = HY_CEIL_DIV(summary->bin_count, s->points);
    const int count = HY_CEIL_DIV(summary->bin_count, merged);
    double *x, *y, *low, *high;

    if (!HY_TAKE(s->pool, &x, count) || !HY_TAKE(s->pool, &y, count) ||
        !HY_TAKE(s->pool, &low, count) || !HY_TAKE(s->pool, &high, count))
        return (hy_curve){0};
    for (int i = 0; i < count; i++) {
        hy_bin bin = {0};

        for (int b = i * merged; b < HY_MIN((i + 1) * merged, summary->bin_count); b++)
            bin = hy_merge_bins(bin, summary->bins[b][term]);
        x[i] = bin.time_sum / bin.frames / s->time_unit;
        y[i] = bin.value_sum / bin.frames;
        low[i] = bin.lowest;
        high[i] = bin.highest;
    }
    with_band &= merged * summary->frames_per_bin > 1;
    return (hy_curve){.count = count, .x = x, .y = y, .low = with_band ? low : NULL, .high = high};
}

static hy_figure *add_time_plot(const sheet *s, const char *title, const char *unit,
                                const char *result)
{
    const hy_report_run *run = s->run;
    hy_figure *figure = hy_add_figure(s->section, (hy_figure){.title = title,
                                                              .unit = unit,
                                                              .result = result,
                                                              .x_label = s->time_label,
                                                              .whole_x = run->is_minimisation,
                                                              .x_from = s->ends[0],
                                                              .x_to = s->ends[1]});

    if (isfinite(run->settled) && run->settled > run->earliest)
        hy_add_span(s->section, figure,
                    (hy_span){.from = s->ends[0], .to = run->settled / s->time_unit});
    return figure;
}

static const char *print_mean(hy_pool *pool, hy_statistics statistics)
{
    return hy_print_estimate(pool, statistics.mean, statistics.error);
}

/* With a dashed line at `target`, unless that is NaN. */
static void plot_series(const sheet *s, const hy_summary *summary, int term, const char *title,
                        const char *unit, double target)
{
    hy_figure *figure =
        add_time_plot(s, title, unit, print_mean(s->pool, hy_summary_statistics(summary, term)));

    hy_add_curve(s->section, figure, curve_of(s, summary, term, true));
    if (!isnan(target))
        hy_add_guide(s->section, figure, 1, s->ends, (double[]){target, target});
}

static void plot_term(const sheet *s, const char *name, double target)
{
    const int term = hy_run_term(s->run, name);

    if (term >= 0)
        plot_series(s, &s->series->energies, term, name, s->run->terms[term].unit, target);
}

static void plot_temperatures(const sheet *s)
{
    const hy_outline *input = s->run->input;

    if (!input || input->group_count == 1 || hy_group_term(s->run, 0) < 0) {
        plot_term(s, "Temperature", input ? input->groups[0].target : NAN);
        return;
    }
    hy_figure *figure = add_time_plot(s, "Temperatures", "K", NULL);

    for (int g = 0; g < HY_MIN(input->group_count, HY_COLOURS); g++) {
        const double target = input->groups[g].target;

        if (hy_group_term(s->run, g) < 0)
            continue;
        hy_curve curve = curve_of(s, &s->series->energies, hy_group_term(s->run, g), false);

        curve.name = input->groups[g].name;
        curve.colour = g;
        curve.in_legend = true;
        hy_add_curve(s->section, figure, curve);
        if (!isnan(target))
            hy_add_guide(s->section, figure, g, s->ends, (double[]){target, target});
    }
}

static int side_term(const hy_report_run *run, int axis)
{
    static const char *const names[][2] = {
        {"Box-X", "Box-XX"}, {"Box-Y", "Box-YY"}, {"Box-Z", "Box-ZZ"}};

    return HY_MAX(hy_run_term(run, names[axis][0]), hy_run_term(run, names[axis][1]));
}

/* A side that only scales with the first gets no plot of its own. */
static void plot_box(const sheet *s)
{
    const hy_term_result *terms = s->run->terms;
    const int first = side_term(s->run, 0);

    for (int axis = 0; axis < 3 && first >= 0; axis++) {
        const int term = side_term(s->run, axis);

        if (term < 0)
            continue;
        const double ratio = terms[term].statistics.mean / terms[first].statistics.mean;
        const double deviation = terms[term].statistics.deviation;

        if (axis == 0 ||
            fabs(deviation - ratio * terms[first].statistics.deviation) > 0.01 * deviation ||
            fabs(terms[term].last - ratio * terms[first].last) > 0.01 * deviation)
            plot_term(s, terms[term].name, NAN);
    }
    plot_term(s, "Area", NAN);
}

static void plot_conserved_energy(const sheet *s)
{
    const int term = hy_conserved_term(s->run);

    if (term < 0)
        return;
    const hy_term_result *energy = &s->run->terms[term];
    const double slope = energy->statistics.slope, start = energy->statistics.start;
    hy_figure *figure = add_time_plot(
        s, energy->name, energy->unit,
        hy_print(s->pool, "drift %s per ps", hy_print_number(s->pool, slope, slope / 10)));

    hy_add_curve(s->section, figure, curve_of(s, &s->series->energies, term, true));
    hy_add_guide(s->section, figure, 1, s->ends,
                 (double[]){start, start + slope * (s->run->latest - s->run->earliest)});
}

static void describe_table_column(const sheet *s, const hy_summary *summary, int column,
                                  const char *title, const char *unit, double target)
{
    const hy_statistics statistics = hy_summary_statistics(summary, column);

    hy_add_fact(
        s->section,
        (hy_fact){.name = title,
                  .unit = unit,
                  .value = statistics.mean,
                  .error = statistics.error,
                  .remark = isnan(target) ? NULL : hy_print(s->pool, "umbrella at %g", target)});
    if (column < MOST_PLOTTED_COORDINATES)
        plot_series(s, summary, column, title, unit, target);
}

static void describe_tables(const sheet *s)
{
    const hy_outline *input = s->run->input;

    for (int i = 0;
         s->series->positions.frames > 0 && i < HY_MIN(input->coordinate_count, BRIEF_TERMS); i++) {
        const hy_outline_coordinate *c = &input->coordinates[i];

        describe_table_column(s, &s->series->positions, i,
                              hy_print(s->pool, "Pull coordinate %d, %s", i + 1, c->geometry),
                              c->angular ? "degrees" : "nm", c->is_window ? c->centre : NAN);
    }
    for (int i = 0; s->series->slopes.frames > 0 && i < input->alchemy.slope_count; i++)
        describe_table_column(
            s, &s->series->slopes, i,
            hy_print(s->pool, "dH/dλ, %s", hy_lambda_kind_name(input->alchemy.slope_kind[i])),
            "kJ/mol", NAN);
}

static void add_text(const sheet *s, const char *name, const char *text, const char *remark)
{
    hy_add_fact(
        s->section,
        (hy_fact){.name = name, .value = NAN, .error = NAN, .text = text, .remark = remark});
}

static void add_mean(const sheet *s, const char *name, int term, const char *remark)
{
    if (term >= 0)
        hy_add_fact(s->section, (hy_fact){.name = name,
                                          .unit = s->run->terms[term].unit,
                                          .value = s->run->terms[term].statistics.mean,
                                          .error = s->run->terms[term].statistics.error,
                                          .remark = remark});
}

static void state_box(const sheet *s)
{
    const hy_report_run *run = s->run;
    const int area = hy_run_term(run, "Area");
    double side[3];

    for (int axis = 0; axis < 3; axis++) {
        const int term = side_term(run, axis);

        side[axis] = term >= 0    ? run->terms[term].statistics.mean
                     : run->input ? run->input->box[axis]
                                  : NAN;
    }
    if (isnan(side[0] + side[1] + side[2]))
        return;
    add_text(s, "Box", hy_print(s->pool, "%.4g × %.4g × %.4g nm", side[0], side[1], side[2]),
             area >= 0 ? "mean" : "fixed");
    if (area >= 0)
        add_mean(s, "Area in xy", area, NULL);
    else
        hy_add_fact(s->section, (hy_fact){.name = "Area in xy",
                                          .unit = "nm^2",
                                          .value = side[0] * side[1],
                                          .error = NAN});
}

static const char *print_settling(hy_pool *pool, const hy_report_run *run)
{
    return isnan(run->settled)             ? "–"
           : isinf(run->settled)           ? "not reached"
           : run->settled == run->earliest ? "the start"
                                           : hy_print_time(pool, run->settled);
}

static void state_drift(const sheet *s)
{
    const hy_report_run *run = s->run;
    const int term = hy_conserved_term(run);
    const int kinetic = hy_run_term(run, "Kinetic En."),
              temperature = hy_run_term(run, "Temperature");
    const double slope = term >= 0 ? run->terms[term].statistics.slope : NAN;
    const char *remark = NULL;

    if (isnan(slope))
        return;
    if (run->log.replica_count > 0) {
        remark = "with the jumps of exchanges";
    } else if (run->input) {
        remark = hy_print(s->pool, "%.2g per atom", run->drift);
    } else if (kinetic >= 0 && temperature >= 0 && run->terms[kinetic].statistics.mean > 0) {
        /* An energy file lacks the count of atoms, but its temperature is defined by this. */
        const double freedom = 2 * run->terms[kinetic].statistics.mean /
                               (HY_BOLTZMANN * run->terms[temperature].statistics.mean);

        remark =
            hy_print(s->pool, "%.3g for each of %.0f degrees of freedom", slope / freedom, freedom);
    }
    hy_add_fact(s->section,
                (hy_fact){.name = hy_print(s->pool, "Drift of %s", run->terms[term].name),
                          .unit = "kJ/mol/ps",
                          .value = slope,
                          .error = NAN,
                          .text = hy_print(s->pool, "%.3g kJ/mol/ps", slope),
                          .remark = remark});
}

static void describe_dynamics(const sheet *s)
{
    const hy_report_run *run = s->run;
    const hy_outline *input = run->input;
    const double pressure = input ? input->pressure : NAN;

    if (!isnan(run->settled))
        hy_add_fact(s->section, (hy_fact){.name = "Equilibrated from",
                                          .unit = "ps",
                                          .value = run->settled,
                                          .error = NAN,
                                          .text = print_settling(s->pool, run)});
    if (input)
        describe_tables(s);
    if (!input || hy_group_term(run, 0) < 0)
        add_mean(s, "Temperature", hy_run_term(run, "Temperature"), NULL);
    for (int g = 0; input && g < input->group_count; g++)
        add_mean(s,
                 input->group_count == 1
                     ? "Temperature"
                     : hy_print(s->pool, "Temperature of %s", input->groups[g].name),
                 hy_group_term(run, g),
                 isnan(input->groups[g].target)
                     ? NULL
                     : hy_print(s->pool, "target %g K", input->groups[g].target));
    add_mean(s, "Pressure", hy_run_term(run, "Pressure"),
             isnan(pressure) ? NULL : hy_print(s->pool, "target %g bar", pressure));
    add_mean(s, "Density", hy_run_term(run, "Density"), NULL);
    state_box(s);
    state_drift(s);
    if (run->log.ns_per_day > 0)
        hy_add_fact(s->section,
                    (hy_fact){.name = "Speed",
                              .unit = "ns/day",
                              .value = run->log.ns_per_day,
                              .error = NAN,
                              .text = hy_print(s->pool, "%.4g ns/day", run->log.ns_per_day)});
    plot_temperatures(s);
    plot_term(s, "Potential", NAN);
    plot_conserved_energy(s);
    plot_term(s, "Pressure", pressure);
    plot_term(s, "Density", NAN);
    plot_box(s);
    if (s->points < DETAILED_POINTS)
        return;
    plot_term(s, "Kinetic En.", NAN);
    if (hy_conserved_term(run) != hy_run_term(run, "Total Energy"))
        plot_term(s, "Total Energy", NAN);
}

static void describe_minimisation(const sheet *s)
{
    const hy_report_run *run = s->run;
    const int term = hy_run_term(run, "Potential");

    if (term < 0)
        return;
    hy_add_fact(s->section, (hy_fact){.name = "Final potential energy",
                                      .unit = run->terms[term].unit,
                                      .value = run->terms[term].last,
                                      .error = NAN});
    if (run->log.has_largest_force)
        hy_add_fact(s->section,
                    (hy_fact){.name = "Final largest force",
                              .unit = "kJ/mol/nm",
                              .value = run->log.largest_force,
                              .error = NAN,
                              .text = hy_print(s->pool, "%.4g kJ/mol/nm", run->log.largest_force),
                              .remark = run->input ? hy_print(s->pool, "emtol %g",
                                                              run->input->force_tolerance)
                                                   : NULL});
    state_box(s);
    const hy_curve curve = curve_of(s, &s->series->energies, term, false);
    hy_figure *figure = add_time_plot(s, "Potential", run->terms[term].unit, NULL);

    hy_add_curve(s->section, figure, curve);
    /* The first steps can be orders of magnitude above the rest. */
    if (figure && curve.count >= 20)
        figure->top = &curve.y[curve.count / 20];
}

static void list_terms(const sheet *s, int count)
{
    const hy_report_run *run = s->run;
    hy_pool *pool = s->pool;

    s->section->table_title =
        count < run->term_count ? hy_print(pool, "The first %d terms; the CSV file has all", count)
                                : "All terms";
    hy_add_row(s->section,
               run->is_minimisation
                   ? (hy_row){.cells = {"Term", "Final value", "Unit"}}
                   : (hy_row){.cells = {"Term", "Mean", "Error", "Std. dev.", "Drift", "Unit"}});
    for (const hy_term_result *term = run->terms; term < run->terms + count; term++) {
        const hy_statistics *t = &term->statistics;
        const double drift = t->slope * (run->latest - run->earliest);

        if (run->is_minimisation)
            hy_add_row(
                s->section,
                (hy_row){.cells = {term->name, hy_print_number(pool, term->last, 1e-4 * term->last),
                                   term->unit}});
        else
            hy_add_row(s->section,
                       (hy_row){.cells = {term->name,
                                          hy_print_number(pool, t->mean,
                                                          t->error > 0 ? t->error : 1e-4 * t->mean),
                                          hy_print_number(pool, t->error, t->error),
                                          hy_print_number(pool, t->deviation, t->deviation / 10),
                                          hy_print_number(pool, drift, drift / 10), term->unit}});
    }
}

static const char *kind_of(hy_pool *pool, const hy_report_run *run)
{
    const hy_outline *input = run->input;

    if (run->is_minimisation)
        return "minimisation";
    if (run->frames > 0 && hy_run_term(run, "Kinetic En.") < 0)
        return "rerun";
    if (run->awh.latest)
        return "AWH";
    if (input && input->alchemy.active && input->alchemy.is_window)
        return input->alchemy.state >= 0
                   ? hy_print(pool, "λ state %d", input->alchemy.state)
                   : hy_print(pool, "λ = %g", input->alchemy.own.of[HY_LAMBDA_FEP]);
    if (input && input->coordinate_count > 0)
        return input->coordinates[0].is_window
                   ? hy_print(pool, "umbrella at %g", input->coordinates[0].centre)
                   : "pulling";
    return run->log.replica_count > 0 ? "replica" : "dynamics";
}

void hy_describe_run(hy_report_run *run, const hy_run_series *series, bool in_detail)
{
    const bool in_ns = !run->is_minimisation && run->latest - run->earliest >= 2000;
    const double unit = in_ns ? 1000 : 1;
    hy_pool *pool = &run->section.pool;
    const sheet s = {run,
                     &run->section,
                     pool,
                     series,
                     in_detail ? DETAILED_POINTS : BRIEF_POINTS,
                     unit,
                     {run->earliest / unit, run->latest / unit},
                     run->is_minimisation ? "Step"
                     : in_ns              ? "Time (ns)"
                                          : "Time (ps)"};

    run->section.title = kind_of(pool, run);
    if (run->frames == 0) {
        run->section.summary = hy_print(pool, "%s.", run->failure);
        return;
    }
    run->section.summary = hy_print(
        pool, "%s, steps %lld to %lld%s.%s%s", hy_print_count(pool, (double)run->frames, "frame"),
        (long long)series->energies.first_step, (long long)series->energies.last_step,
        run->is_minimisation
            ? ""
            : hy_print(pool, ", %.10g to %.10g %s", s.ends[0], s.ends[1], in_ns ? "ns" : "ps"),
        run->input
            ? hy_print(pool, " %s: %s.", hy_print_count(pool, run->input->atom_count, "atom"),
                       run->input->composition)
            : "",
        *run->log.program ? hy_print(pool, " Run by %s.", run->log.program) : "");
    if (run->is_minimisation)
        describe_minimisation(&s);
    else
        describe_dynamics(&s);
    list_terms(&s, in_detail ? run->term_count : HY_MIN(run->term_count, BRIEF_TERMS));
}

const hy_row hy_run_headings = {.cells = {"Run", "Kind", "State", "Length", "Equilibrated from",
                                          "Temperature (K)", "Pressure (bar)", "Density (kg/m^3)",
                                          "Drift (kJ/mol/ps/atom)"}};

static const char *print_term(hy_pool *pool, const hy_report_run *run, const char *name)
{
    const int term = run->frames > 0 && !run->is_minimisation ? hy_run_term(run, name) : -1;

    return term >= 0 ? print_mean(pool, run->terms[term].statistics) : "–";
}

hy_row hy_row_of_run(hy_pool *pool, const hy_report_run *run)
{
    const char *length = !run->has_frames ? "–"
                         : run->is_minimisation
                             ? hy_print_count(pool, (double)run->end_step, "step")
                             : hy_print_time(pool, run->end_time - run->start_time);

    return (hy_row){.cells = {run->section.name, run->section.title, run->ending, length,
                              print_settling(pool, run), print_term(pool, run, "Temperature"),
                              print_term(pool, run, "Pressure"), print_term(pool, run, "Density"),
                              isnan(run->drift) ? "–" : hy_print(pool, "%.1e", run->drift)},
                    .link = &run->section,
                    .is_problem = hy_has_serious_problem(&run->section)};
}

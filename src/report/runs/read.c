/* Reads a run's energy file and tables, part by part. */
#include "base/alloc.h"
#include "formats/xvg.h"
#include "report/runs/run.h"

#include <math.h>
#include <string.h>

enum {
    MOST_VALUES = 1 << 23, /* Of one table, 32 MB. Past that its rows are thinned. */
    MOST_AWH_FRAMES = 32
};

/* A table that is being read: pull coordinates, or free-energy samples. */
typedef struct {
    hy_summary *summary; /* Of its first columns. */
    hy_samples *samples;
    double *row;
    /* A part begins at a checkpoint, which the part before may have run past. */
    double last_time, repeated_until;
} table;

typedef struct {
    hy_report_run *run;
    hy_time_span span;
    hy_run_series series;
    table positions, alchemy;
    bool from_forces;   /* The positions are worked out from the umbrellas' forces. */
    int sides[2];       /* The terms whose product is the area; -1 if the box is fixed. */
    hy_edr_frame frame; /* A copy, with room for the area. */
    bool time_is_step;
} reader;

bool hy_span_holds(hy_time_span span, double time)
{
    const double slack = 1e-12 * fabs(time);

    return time + slack >= span.begin && time - slack <= span.end;
}

int hy_run_term(const hy_report_run *run, const char *name)
{
    for (int term = 0; term < run->term_count; term++)
        if (strcmp(run->terms[term].name, name) == 0)
            return term;
    return -1;
}

int hy_group_term(const hy_report_run *run, int group)
{
    char name[256];

    (void)snprintf(name, sizeof name, "T-%s", run->input->groups[group].name);
    return hy_run_term(run, run->input->group_count == 1 ? "Temperature" : name);
}

int hy_conserved_term(const hy_report_run *run)
{
    const int separate = hy_run_term(run, "Conserved En.");
    const bool may_be_total = !run->input || !isnan(run->input->drift_tolerance);

    return separate >= 0 || !may_be_total ? separate : hy_run_term(run, "Total Energy");
}

static table open_table(reader *r, hy_summary *summary, int summarised, hy_samples *samples,
                        int columns)
{
    summary->term_count = summarised;
    *samples = (hy_samples){.columns = columns,
                            .most_rows = 2 * HY_MAX(MOST_VALUES / 2 / HY_MAX(columns, 1), 1)};
    return (table){summary, samples,
                   hy_pool_take(&r->run->section.pool, (size_t)columns, sizeof(double)), -INFINITY,
                   -INFINITY};
}

static hy_status add_row(const reader *r, table *t, double time, hy_error *err)
{
    if (!t->row || !isfinite(time) || time <= t->repeated_until)
        return HY_OK;
    t->last_time = time;
    if (!hy_span_holds(r->span, time))
        return HY_OK;
    HY_TRY(hy_summary_add_values(t->summary, time, t->row, err));
    return hy_samples_add(t->samples, t->row, err);
}

static hy_status visit_positions(void *context, const double *row, hy_error *err)
{
    reader *r = context;
    const hy_outline *input = r->run->input;

    for (int i = 0; i < input->coordinate_count && r->positions.row; i++) {
        const hy_outline_coordinate *c = &input->coordinates[i];

        r->positions.row[i] =
            r->from_forces ? c->centre - row[1 + i] / c->stiffness : row[c->column];
    }
    return add_row(r, &r->positions, row[0], err);
}

static hy_status visit_alchemy(void *context, const double *row, hy_error *err)
{
    reader *r = context;

    if (r->alchemy.row)
        memcpy(r->alchemy.row, row + 1 + r->run->input->alchemy.leading,
               (size_t)r->run->alchemy.columns * sizeof *row);
    return add_row(r, &r->alchemy, row[0], err);
}

/* A table that cannot be read in full is not used at all. */
static void read_table(reader *r, table *t, const char *name, const char *what, int least, int most,
                       hy_xvg_visitor *visit)
{
    hy_section *section = &r->run->section;
    hy_error err;
    hy_status status = name ? HY_OK : hy_fail(&err, HY_IO, "The table of %s was not found", what);

    for (const hy_run_part *part = r->run->parts; part && status == HY_OK; part = part->next) {
        t->repeated_until = t->last_time;
        status = hy_xvg_read(hy_print(&section->pool, "%s%s.xvg", name, part->suffix), least, most,
                             visit, r, &err);
    }
    if (status == HY_OK)
        return;
    hy_add_problem(section, HY_PROBLEM_UNREADABLE, hy_print(&section->pool, "%s.", err.message));
    t->samples->rows = 0;
    t->summary->frames = 0;
}

static void read_pull_table(reader *r)
{
    const hy_outline *input = r->run->input;
    const char *name = input->writes_positions ? hy_find_table(r->run, "-px", "pullx") : NULL;

    r->from_forces = !name && input->writes_forces;
    for (int i = 0; i < input->coordinate_count; i++)
        r->from_forces &= input->coordinates[i].is_window && !input->coordinates[i].angular;
    const int columns = r->from_forces ? 1 + input->coordinate_count : input->position_columns;

    if (r->from_forces)
        name = hy_find_table(r->run, "-pf", "pullf");
    if (input->writes_positions || r->from_forces)
        read_table(r, &r->positions, name, "pull coordinates", columns, columns, visit_positions);
}

static void read_tables(reader *r)
{
    const hy_outline_alchemy *alchemy = &r->run->input->alchemy;
    const int columns = 1 + alchemy->leading + r->run->alchemy.columns;

    if (r->run->input->coordinate_count > 0)
        read_pull_table(r);
    if (alchemy->active && !alchemy->in_edr && r->run->alchemy.columns > 0)
        read_table(r, &r->alchemy, hy_find_table(r->run, "-dhdl", "dhdl"), "dH/dλ", columns,
                   columns + 1, visit_alchemy);
}

/* A header block has the first sample's time and the interval. Each block after it is one column of
 * dhdl.xvg, as three arrays: what it holds, its lambdas, and the samples. */
static hy_status take_lambda_blocks(reader *r, const hy_edr_frame *frame, hy_error *err)
{
    enum { DIFFERENCE, SLOPE };
    const hy_edr_array *header = NULL, *first = NULL;
    const int columns = r->run->alchemy.columns;
    int found = 0;

    for (const hy_edr_array *a = frame->arrays; a < frame->arrays + frame->array_count; a++) {
        if (a->block == HY_EDR_LAMBDA_HEADER && a->place == 0 && a->length >= 3)
            header = a;
        if (a->block != HY_EDR_LAMBDA_SAMPLES || a->place != 2 || a[-2].length == 0 ||
            hy_edr_array_value(a - 2, 0) > SLOPE)
            continue;
        first = first ? first : a;
        found += a == first + 3 * (ptrdiff_t)found && a->length == first->length;
    }
    for (int i = 0; header && first && found == columns && r->alchemy.row && i < first->length;
         i++) {
        for (int column = 0; column < columns; column++)
            r->alchemy.row[column] = hy_edr_array_value(first + 3 * (ptrdiff_t)column, i);
        HY_TRY(add_row(r, &r->alchemy,
                       hy_edr_array_value(header, 1) + i * hy_edr_array_value(header, 2), err));
    }
    return HY_OK;
}

static hy_status take_awh_block(reader *r, const hy_edr_frame *frame, hy_error *err)
{
    hy_awh_data *awh = &r->run->awh;
    hy_pool *pool = &r->run->section.pool;
    const hy_edr_array *first = frame->arrays, *end = first + frame->array_count;
    int64_t values = 1;
    int count = 0;

    while (first < end && first->block != HY_EDR_AWH)
        first++;
    for (; first + count < end && first[count].block == HY_EDR_AWH; count++)
        values += first[count].length;
    if (count == 0 || values > MOST_VALUES)
        return HY_OK;
    if (!awh->latest && HY_TAKE(pool, &awh->lengths, count) &&
        HY_TAKE(pool, &awh->latest, values)) {
        awh->array_count = count;
        awh->history = (hy_samples){.columns = (int)values, .most_rows = MOST_AWH_FRAMES};
        for (int a = 0; a < count; a++)
            awh->lengths[a] = first[a].length;
    }
    if (!awh->latest || count != awh->array_count || values != awh->history.columns)
        return HY_OK;
    double *to = awh->latest;

    *to++ = frame->time;
    for (int a = 0; a < count; a++)
        for (int i = 0; i < first[a].length; i++)
            *to++ = hy_edr_array_value(&first[a], i);
    return hy_samples_add(&awh->history, awh->latest, err);
}

static int either_term(const hy_report_run *run, const char *name, const char *other)
{
    return hy_run_term(run, name) >= 0 ? hy_run_term(run, name) : hy_run_term(run, other);
}

/* Takes the first part's terms, and adds the area. */
static hy_status take_terms(reader *r, const hy_edr_term *terms, int count, bool alone,
                            hy_error *err)
{
    hy_report_run *run = r->run;
    hy_pool *pool = &run->section.pool;

    if (!HY_TAKE(pool, &run->terms, count + 1) || !HY_TAKE(pool, &r->frame.values, count + 1) ||
        !HY_TAKE(pool, &r->frame.sum, count + 1) ||
        !HY_TAKE(pool, &r->frame.squared_deviation, count + 1))
        return hy_fail(err, HY_NO_MEMORY, "out of host memory for the report");
    for (int i = 0; i < count; i++)
        run->terms[run->term_count++] =
            (hy_term_result){.name = hy_print(pool, "%s", terms[i].name),
                             .unit = hy_print(pool, "%s", terms[i].unit)};
    r->sides[0] = either_term(run, "Box-X", "Box-XX");
    r->sides[1] = either_term(run, "Box-Y", "Box-YY");
    if (r->sides[0] >= 0 && r->sides[1] >= 0)
        run->terms[run->term_count++] = (hy_term_result){.name = "Area", .unit = "nm^2"};
    r->series.energies.term_count = run->term_count;
    r->time_is_step = hy_run_term(run, "Kinetic En.") < 0;
    if (!alone && (run->input ? run->input->is_minimisation : r->time_is_step))
        r->span = (hy_time_span){-INFINITY, INFINITY};
    return HY_OK;
}

static hy_status take_frame(reader *r, const hy_edr_frame *frame, int count, hy_error *err)
{
    hy_report_run *run = r->run;
    hy_edr_frame *copy = &r->frame;

    run->start_time = r->run->has_frames ? run->start_time : frame->time;
    run->end_time = frame->time;
    run->end_step = frame->step;
    r->run->has_frames = true;
    r->time_is_step &= frame->time == (double)frame->step;
    if (frame->array_count > 0 && run->input && run->input->alchemy.in_edr)
        HY_TRY(take_lambda_blocks(r, frame, err));
    if (!hy_span_holds(r->span, frame->time))
        return HY_OK;
    if (frame->array_count > 0)
        HY_TRY(take_awh_block(r, frame, err));
    if (count == run->term_count)
        return hy_summary_add(&r->series.energies, frame, err);
    memcpy(copy->values, frame->values, (size_t)count * sizeof(double));
    memcpy(copy->sum, frame->sum, (size_t)count * sizeof(double));
    memcpy(copy->squared_deviation, frame->squared_deviation, (size_t)count * sizeof(double));
    copy->values[count] = frame->values[r->sides[0]] * frame->values[r->sides[1]];
    copy->step = frame->step;
    copy->time = frame->time;
    copy->samples = frame->samples;
    return hy_summary_add(&r->series.energies, copy, err);
}

static bool has_terms_of_run(const reader *r, const hy_edr_term *terms, int count)
{
    if (count != r->run->term_count - (r->sides[0] >= 0 && r->sides[1] >= 0))
        return false;
    for (int i = 0; i < count; i++)
        if (strcmp(terms[i].name, r->run->terms[i].name) != 0)
            return false;
    return true;
}

static hy_status read_part(reader *r, const hy_run_part *part, hy_edr *file, bool alone,
                           hy_error *err)
{
    const double repeated_until = r->run->has_frames ? r->run->end_time : -INFINITY;
    const hy_edr_frame *frame;
    int count;
    const hy_edr_term *terms = hy_edr_terms(file, &count);

    if (!r->run->terms)
        HY_TRY(take_terms(r, terms, count, alone, err));
    if (!has_terms_of_run(r, terms, count))
        return hy_fail(err, HY_INVALID, "%s has other terms than the part before it",
                       part->energy_file);
    r->alchemy.repeated_until = r->alchemy.last_time;
    for (;;) {
        HY_TRY(hy_edr_next(file, &frame, err));
        if (!frame)
            break;
        if (frame->time > repeated_until)
            HY_TRY(take_frame(r, frame, count, err));
    }
    r->run->is_cut_off = hy_edr_is_cut_off(file);
    return HY_OK;
}

/* Frames that come before damage in a file count. */
static hy_status read_energies(reader *r, bool alone, hy_error *err)
{
    const char *path = r->run->parts->energy_file;

    for (const hy_run_part *part = r->run->parts; part; part = part->next) {
        hy_edr *file;

        HY_TRY(hy_edr_open(part->energy_file, &file, err));
        const hy_status status = read_part(r, part, file, alone, err);

        hy_edr_close(file);
        HY_TRY(status);
    }
    return r->run->has_frames
               ? HY_OK
               : hy_fail(err, HY_INVALID, "%s: the file has no whole frame yet", path);
}

static void take_results(reader *r)
{
    hy_report_run *run = r->run;
    const hy_summary *energies = &r->series.energies;

    run->frames = energies->frames;
    run->earliest = energies->earliest;
    run->latest = energies->latest;
    run->is_minimisation = r->time_is_step && (!run->input || run->input->is_minimisation);
    for (int term = 0; term < run->term_count; term++) {
        run->terms[term].statistics = hy_summary_statistics(energies, term);
        run->terms[term].last =
            energies->moments[term].frames > 0 ? energies->moments[term].last : NAN;
    }
}

void hy_read_run(hy_report_run *run, hy_time_span span, bool alone, bool in_detail)
{
    hy_pool *pool = &run->section.pool;
    reader r = {.run = run, .span = span};
    hy_error err;

    run->settled = run->drift = NAN;
    hy_read_log_and_input(run);
    if (run->input) {
        const hy_outline_alchemy *a = &run->input->alchemy;
        const int coordinates = run->input->coordinate_count;

        r.positions =
            open_table(&r, &r.series.positions, coordinates, &run->positions, coordinates);
        r.alchemy = open_table(&r, &r.series.slopes, a->slope_count, &run->alchemy,
                               a->slope_count + a->difference_count);
    }
    if (read_energies(&r, alone, &err) != HY_OK) {
        run->failure = hy_print(pool, "%s", err.message);
        hy_add_problem(&run->section, HY_PROBLEM_UNREADABLE, hy_print(pool, "%s.", err.message));
    } else if (r.series.energies.frames == 0) {
        run->failure =
            hy_print(pool, "%s: no frame lies in the chosen span of time", run->parts->energy_file);
    }
    if (r.series.energies.frames > 0) {
        take_results(&r);
        if (run->input && !run->is_minimisation)
            read_tables(&r);
    }
    hy_check_run(run, &r.series);
    hy_describe_run(run, &r.series, in_detail);
    hy_summary_release(&r.series.energies);
    hy_summary_release(&r.series.positions);
    hy_summary_release(&r.series.slopes);
}

void hy_release_run(hy_report_run *run)
{
    free(run->positions.values);
    free(run->alchemy.values);
    free(run->awh.history.values);
    free(run->log.command_line);
    hy_outline_free(run->input);
    hy_arena_free(run->section.pool.arena);
}

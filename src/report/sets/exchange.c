/* Replica exchange, from the attempts that every replica's log lists. A walker is a configuration,
 * followed from replica to replica. */
#include "base/alloc.h"
#include "report/campaign.h"

#include <math.h>
#include <string.h>

enum { TRACE_POINTS = 600, TRACED_WALKERS = 2 };

static const double slow_rate = 0.05; /* People aim for 20 to 40%. */

typedef struct {
    hy_run_set *set;
    hy_pool *pool;
    int count;
    hy_time_span span;
    hy_report_run **run_of; /* Each replica's, or NULL. */
    int64_t last_step;
    double attempts, round_trips;
    double *tried, *crossed; /* Between replica i and i + 1. */
    double *visits;          /* [walker][replica] */
    int walker_in[HY_MOST_REPLICAS];
    enum { ON_ITS_WAY, FROM_THE_BOTTOM, FROM_THE_TOP } journey[HY_MOST_REPLICAS];
    hy_samples trace; /* The time, and the replicas of the walkers that began at the two ends. */
} exchanges;

/* Which of the -multidir folders the run is in, or -1. *root is what comes before it in the run's.
 */
static int place_in_ensemble(hy_pool *pool, const hy_report_run *run, const char **root)
{
    const char *slash = strrchr(run->section.name, '/');
    const size_t length = slash ? (size_t)(slash - run->section.name) : 0;
    const char *folder = hy_print(pool, "/%.*s", (int)length, run->section.name);
    size_t longest = 0;
    int place = -1;

    *root = hy_print(pool, "%.*s", (int)(strrchr(folder, '/') - folder), folder);
    for (int i = 0; i < run->log.replica_count; i++) {
        hy_pool scratch = {0};
        const char *word = hy_command_word(&scratch, run->log.command_line, "-multidir", i + 1);
        const char *named = hy_print(&scratch, "/%s", word ? word : "");
        size_t end = strlen(named), same = 0, matched = 0;

        while (end > 0 && named[end - 1] == '/')
            end--;
        /* As many whole folders from the end as agree. */
        while (same < HY_MIN(end, length + 1) && named[end - 1 - same] == folder[length - same])
            if (folder[length - same++] == '/')
                matched = same;
        if (matched > longest) {
            longest = matched;
            place = i;
            *root = hy_print(pool, "%.*s", (int)(length + 1 - matched), folder);
        }
        pool->failed |= scratch.failed;
        hy_arena_free(scratch.arena);
    }
    return place;
}

static void follow_walkers(exchanges *e, double time)
{
    double row[1 + TRACED_WALKERS] = {time};
    const int bottom = e->walker_in[0], top = e->walker_in[e->count - 1];

    e->round_trips += e->journey[bottom] == FROM_THE_TOP;
    e->journey[bottom] = FROM_THE_BOTTOM;
    if (e->journey[top] == FROM_THE_BOTTOM)
        e->journey[top] = FROM_THE_TOP;
    for (int replica = 0; replica < e->count; replica++) {
        const int walker = e->walker_in[replica];

        e->visits[walker * e->count + replica]++;
        if (walker == 0 || walker == e->count - 1)
            row[1 + (walker > 0)] = replica;
    }
    e->pool->failed |= hy_samples_add(&e->trace, row, NULL) != HY_OK;
}

static void take_attempt(void *context, const hy_exchange_attempt *attempt)
{
    exchanges *e = context;
    int before[HY_MOST_REPLICAS], highest_source = 0;

    /* A part may repeat the end of the part before. */
    if (attempt->count != e->count || attempt->step <= e->last_step ||
        !hy_span_holds(e->span, attempt->time))
        return;
    e->last_step = attempt->step;
    if (e->attempts++ == 0)
        e->journey[0] = FROM_THE_BOTTOM;
    memcpy(before, e->walker_in, (size_t)e->count * sizeof *before);
    for (int i = 0; i < e->count; i++) {
        e->walker_in[i] = before[attempt->source[i]];
        highest_source = HY_MAX(highest_source, attempt->source[i]);
        e->tried[i] += i + 1 < e->count && attempt->tried[i + 1];
        e->crossed[i] += highest_source > i;
    }
    follow_walkers(e, attempt->time);
}

/* The log that reaches furthest has them all. */
static void read_attempts(exchanges *e)
{
    hy_report_run *longest = e->set->runs[0];
    hy_mdrun_log log = {.on_exchange = take_attempt, .context = e};
    hy_error err;

    for (int i = 0; i < e->set->count; i++)
        longest = e->set->runs[i]->end_step > longest->end_step ? e->set->runs[i] : longest;
    for (int i = 0; i < e->count; i++)
        e->walker_in[i] = i;
    if (hy_read_logs(longest, e->pool, &log, &err) != HY_OK)
        hy_add_problem(&e->set->section, HY_PROBLEM_UNREADABLE,
                       hy_print(e->pool, "%s.", err.message));
    free(log.command_line);
}

static const char *name_of(const exchanges *e, int replica)
{
    return e->run_of[replica] ? e->run_of[replica]->section.name
                              : hy_print(e->pool, "replica %d", replica);
}

static void list_pairs(const exchanges *e, const double *percent)
{
    hy_section *section = &e->set->section;
    hy_pool *pool = e->pool;

    section->table_title = "The replicas";
    hy_add_row(section, (hy_row){.cells = {"Run", "Replica", "Temperature (K)",
                                           "Attempts with the next", "Exchanges", "Rate"}});
    for (int i = 0; i < e->count; i++) {
        const hy_report_run *run = e->run_of[i];
        const bool has_next = i + 1 < e->count && e->tried[i] > 0;

        hy_add_row(
            section,
            (hy_row){
                .cells = {name_of(e, i), hy_print(pool, "%d", i),
                          run && run->input ? hy_print(pool, "%g", run->input->temperature) : "–",
                          has_next ? hy_print(pool, "%.0f", e->tried[i]) : "–",
                          has_next ? hy_print(pool, "%.0f", e->crossed[i]) : "–",
                          has_next ? hy_print(pool, "%.1f%%", percent[i]) : "–"},
                .link = run ? &run->section : NULL,
                .is_problem = has_next && e->crossed[i] == 0});
        if (has_next && e->crossed[i] == 0)
            hy_add_problem(section, HY_PROBLEM_NO_EXCHANGE,
                           hy_print(pool, "%s and %s never exchanged, in %s.", name_of(e, i),
                                    name_of(e, i + 1),
                                    hy_print_count(pool, e->tried[i], "attempt")));
        else if (has_next && percent[i] < 100 * slow_rate)
            hy_add_problem(section, HY_PROBLEM_SLOW_EXCHANGE,
                           hy_print(pool, "%s and %s exchanged in only %.2g%% of the attempts.",
                                    name_of(e, i), name_of(e, i + 1), percent[i]));
    }
}

static void plot_walkers(exchanges *e)
{
    hy_section *section = &e->set->section;
    const int points = e->trace.rows;
    double *columns;

    for (int i = 0; i < e->count * e->count; i++)
        e->visits[i] /= e->attempts;
    hy_add_figure(section,
                  (hy_figure){.title = "Where each configuration spent its time",
                              .x_label = "Replica",
                              .y_label = "Replica that it began in",
                              .matrix = e->visits,
                              .size = e->count,
                              .note = "An even shade means that the replicas have mixed."});
    if (!HY_TAKE(e->pool, &columns, (1 + TRACED_WALKERS) * points))
        return;
    for (int i = 0; i < (1 + TRACED_WALKERS) * points; i++)
        columns[i] = hy_samples_row(&e->trace, i % points)[i / points];
    hy_figure *figure =
        hy_add_figure(section, (hy_figure){.title = "The path of two configurations",
                                           .unit = "replica",
                                           .x_label = "Time (ps)",
                                           .wide = true,
                                           .whole_y = true});

    for (int walker = 0; walker < TRACED_WALKERS; walker++)
        hy_add_curve(section, figure,
                     (hy_curve){.name = walker ? "from the last replica" : "from the first replica",
                                .colour = walker,
                                .in_legend = true,
                                .count = points,
                                .x = columns,
                                .y = columns + (ptrdiff_t)(1 + walker) * points});
}

static void describe(exchanges *e)
{
    hy_section *section = &e->set->section;
    double *between, *percent, lowest = INFINITY, highest = 0;

    if (!HY_TAKE(e->pool, &between, e->count) || !HY_TAKE(e->pool, &percent, e->count))
        return;
    for (int i = 0; i + 1 < e->count; i++) {
        between[i] = i + 0.5;
        percent[i] = 100 * e->crossed[i] / e->tried[i];
        lowest = fmin(lowest, percent[i]);
        highest = fmax(highest, percent[i]);
    }
    section->methods =
        hy_print(e->pool,
                 "The %d replicas exchanged with their neighbours in %.0f to %.0f%% of the "
                 "attempts, and made %s.",
                 e->count, lowest, highest, hy_print_count(e->pool, e->round_trips, "round trip"));
    hy_add_fact(section, (hy_fact){.name = "Lowest exchange rate",
                                   .unit = "%",
                                   .value = lowest,
                                   .error = NAN,
                                   .text = hy_print(e->pool, "%.1f%%", lowest),
                                   .remark = hy_print(e->pool, "the highest is %.1f%%", highest)});
    hy_add_fact(section, (hy_fact){.name = "Round trips",
                                   .unit = "",
                                   .value = e->round_trips,
                                   .error = NAN,
                                   .text = hy_print(e->pool, "%.0f", e->round_trips),
                                   .remark = "from the first replica to the last and back"});
    hy_figure *figure = hy_add_figure(section, (hy_figure){.title = "Exchange rate of neighbours",
                                                           .unit = "%",
                                                           .x_label = "Replica",
                                                           .from_zero = true,
                                                           .whole_x = true,
                                                           .x_to = e->count - 1});

    hy_add_curve(
        section, figure,
        (hy_curve){.style = HY_CURVE_BARS, .count = e->count - 1, .x = between, .y = percent});
    plot_walkers(e);
    list_pairs(e, percent);
    if (e->round_trips == 0 && lowest > 0)
        hy_add_problem(section, HY_PROBLEM_SLOW_EXCHANGE,
                       "No configuration went from the first replica to the last and back.");
}

static void analyse(hy_run_set *set)
{
    exchanges e = {.set = set,
                   .pool = &set->section.pool,
                   .count = set->runs[0]->log.replica_count,
                   .span = set->span,
                   .last_step = INT64_MIN,
                   .trace = {.columns = 1 + TRACED_WALKERS, .most_rows = TRACE_POINTS}};

    set->section.title = "Replica exchange";
    if (!HY_TAKE(e.pool, &e.run_of, e.count) || !HY_TAKE(e.pool, &e.tried, e.count) ||
        !HY_TAKE(e.pool, &e.crossed, e.count) || !HY_TAKE(e.pool, &e.visits, e.count * e.count))
        return;
    for (int i = 0; i < set->count; i++) {
        const char *root;
        const int place = place_in_ensemble(e.pool, set->runs[i], &root);

        if (place >= 0)
            e.run_of[place] = set->runs[i];
    }
    read_attempts(&e);
    set->section.summary = hy_print(e.pool, "%d replicas, and %s at exchange.", e.count,
                                    hy_print_count(e.pool, e.attempts, "attempt"));
    if (e.attempts > 0 && !e.pool->failed)
        describe(&e);
    free(e.trace.values);
}

void hy_find_exchange_sets(hy_report *report)
{
    hy_pool *pool = &report->whole.pool;
    const char **ensembles;
    hy_report_run **members;

    if (!HY_TAKE(pool, &ensembles, report->run_count) ||
        !HY_TAKE(pool, &members, report->run_count))
        return;
    for (int i = 0; i < report->run_count; i++) {
        const hy_report_run *run = &report->runs[i];
        const char *root;

        if (run->log.replica_count == 0)
            continue;
        place_in_ensemble(pool, run, &root);
        ensembles[i] = hy_print(pool, "%s/%s %s", root, run->stem,
                                run->log.command_line ? run->log.command_line : "");
    }
    for (int first = 0; first < report->run_count; first++) {
        const char *ensemble = ensembles[first];
        int count = 0;

        for (int i = first; ensemble && i < report->run_count; i++)
            if (ensembles[i] && strcmp(ensembles[i], ensemble) == 0 &&
                report->runs[i].log.replica_count == report->runs[first].log.replica_count) {
                members[count++] = &report->runs[i];
                ensembles[i] = NULL;
            }
        if (count > 0)
            hy_add_set(report, members, count, analyse);
    }
}

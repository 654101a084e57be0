#include "base/alloc.h"
#include "report/campaign.h"
#include "report/output/output.h"

#include <math.h>
#include <string.h>

enum { FEW_RUNS = 10 }; /* Past this, each run is shown in less detail, to keep the page small. */

void hy_visit_sections(const hy_report *report, hy_section_visitor *visit, void *context)
{
    visit(context, &report->whole);
    for (const hy_run_set *set = report->sets; set; set = set->next)
        visit(context, &set->section);
    for (int i = 0; i < report->run_count; i++)
        visit(context, &report->runs[i].section);
}

/* What the names have in common, with a star for the rest. */
static const char *pattern_of(hy_pool *pool, hy_report_run *const *runs, int count)
{
    const char *first = runs[0]->section.name;
    const size_t length = strlen(first);
    size_t head = length, tail = length, shortest = length;

    for (int i = 1; i < count; i++) {
        const char *name = runs[i]->section.name;
        const size_t size = strlen(name);
        size_t same = 0;

        shortest = HY_MIN(shortest, size);
        while (same < head && name[same] == first[same])
            same++;
        head = same;
        for (same = 0;
             same < HY_MIN(tail, size) && name[size - 1 - same] == first[length - 1 - same];)
            same++;
        tail = same;
    }
    if (count == 1)
        return first;
    const char *end = first + length - HY_MIN(tail, shortest - head);

    while (head > 0 && strchr("0123456789.", first[head - 1]))
        head--;
    return hy_print(pool, "%.*s*%s", (int)head, first, end + strspn(end, "0123456789"));
}

void hy_add_set(hy_report *report, hy_report_run *const *runs, int count,
                void (*analyse)(hy_run_set *))
{
    hy_pool *pool = &report->whole.pool;
    hy_run_set **end = &report->sets;
    int number = report->run_count + 1;
    hy_report_run **copy;

    for (; *end; end = &(*end)->next)
        number++;
    if (!HY_TAKE(pool, &copy, count) || !HY_TAKE(pool, end, 1))
        return;
    memcpy(copy, runs, (size_t)count * sizeof *runs);
    **end = (hy_run_set){.section = {.number = number, .name = pattern_of(pool, runs, count)},
                         .analyse = analyse,
                         .span = report->span,
                         .count = count,
                         .runs = copy};
}

static hy_status read_runs(hy_report *report, hy_error *err)
{
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < report->run_count; i++)
        hy_read_run(&report->runs[i], report->span, report->run_count == 1,
                    report->run_count <= FEW_RUNS);
    for (int i = 0; i < report->run_count; i++)
        if (report->runs[i].frames > 0)
            return HY_OK;
    return hy_fail(err, HY_INVALID, "%s", report->runs[0].failure);
}

static void analyse_sets(hy_report *report)
{
    hy_find_umbrella_sets(report);
    hy_find_lambda_sets(report);
    hy_find_awh_sets(report);
    hy_find_exchange_sets(report);
#pragma omp parallel
#pragma omp single
    for (hy_run_set *set = report->sets; set; set = set->next) {
#pragma omp task firstprivate(set)
        set->analyse(set);
    }
}

static void summarise(hy_report *report)
{
    hy_section *whole = &report->whole;
    hy_pool *pool = &whole->pool;
    const hy_time_span span = report->span;
    double time = 0;

    hy_add_row(whole, hy_run_headings);
    for (int i = 0; i < report->run_count; i++) {
        const hy_report_run *run = &report->runs[i];

        hy_add_row(whole, hy_row_of_run(pool, run));
        if (run->frames > 0 && !run->is_minimisation)
            time += run->latest - run->earliest;
    }
    whole->summary = hy_print(
        pool, "%s%s%s%s.%s%s", hy_print_count(pool, report->run_count, "run"),
        time > 0 ? ", with " : "", time > 0 ? hy_print_time(pool, time) : "",
        time > 0 ? " of dynamics" : "",
        isfinite(span.begin) ? hy_print(pool, " Frames before %g ps are left out.", span.begin)
                             : "",
        isfinite(span.end) ? hy_print(pool, " Frames after %g ps are left out.", span.end) : "");
}

static void note_failure(void *failed, const hy_section *section)
{
    *(bool *)failed |= section->pool.failed;
}

static hy_status compose(hy_report *report, const hy_report_request *request, hy_error *err)
{
    bool failed = false;

    report->span = (hy_time_span){request->begin, request->end};
    HY_TRY(hy_find_runs(report, request, err));
    HY_TRY(read_runs(report, err));
    hy_note_unused_inputs(report);
    analyse_sets(report);
    summarise(report);
    hy_visit_sections(report, note_failure, &failed);
    return failed ? hy_fail(err, HY_NO_MEMORY, "out of host memory for the report") : HY_OK;
}

hy_status hy_report_create(const hy_report_request *request, hy_report **out, hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    const hy_status status = compose(*out, request, err);

    if (status != HY_OK) {
        hy_report_free(*out);
        *out = NULL;
    }
    return status;
}

void hy_report_free(hy_report *report)
{
    if (!report)
        return;
    for (int i = 0; i < report->run_count; i++)
        hy_release_run(&report->runs[i]);
    for (hy_run_set *set = report->sets; set; set = set->next)
        hy_arena_free(set->section.pool.arena);
    hy_arena_free(report->whole.pool.arena);
    free(report);
}

hy_status hy_report_write(const hy_report *report, hy_report_format format, hy_bytes *out,
                          hy_error *err)
{
    char *text = NULL;
    hy_pool pool = {0};
    FILE *file = open_memstream(&text, &out->size);

    if (!file)
        return hy_fail(err, HY_NO_MEMORY, "out of host memory for the report");
    if (format == HY_REPORT_HTML)
        hy_write_page(file, &pool, report);
    else if (format == HY_REPORT_CSV)
        hy_write_csv(file, report);
    else
        hy_write_brief(file, report);
    const bool failed = ferror(file) || pool.failed;
    const bool closed = fclose(file) == 0;

    hy_arena_free(pool.arena);
    out->data = (unsigned char *)text;
    out->capacity = out->size;
    return closed && !failed ? HY_OK
                             : hy_fail(err, HY_NO_MEMORY, "out of host memory for the report");
}

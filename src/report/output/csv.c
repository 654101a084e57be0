/* A report's problems, results and curves as one table, with a row for each number. */
#include "base/alloc.h"
#include "report/output/output.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *kind, *source, *quantity, *series;
    double at, value, error;
    const char *unit, *note;
} record;

/* A spreadsheet takes a text for a formula by its first sign, unless an apostrophe comes before. */
static void put_text(FILE *table, const char *text)
{
    if (!text || !*text)
        return;
    const char first = text[strspn(text, " ")];

    fputs(first && strchr("=+-@", first) ? "\"'" : "\"", table);
    while (*text) {
        const int length = hy_character_length(text);

        if (length == 0)
            fputs("\xef\xbf\xbd", table); /* The replacement character */
        else if (*text == '"')
            fputs("\"\"", table);
        else
            fwrite(text, 1, (size_t)length, table);
        text += HY_MAX(length, 1);
    }
    fputc('"', table);
}

static void put_record(FILE *table, record r)
{
    const char *const labels[] = {r.kind, r.source, r.quantity, r.series};
    const double numbers[] = {r.at, r.value, r.error};

    for (size_t i = 0; i < HY_COUNT(labels); i++) {
        put_text(table, labels[i]);
        fputc(',', table);
    }
    for (size_t i = 0; i < HY_COUNT(numbers); i++)
        fprintf(table, isfinite(numbers[i]) ? "%.9g," : ",", numbers[i]);
    put_text(table, r.unit);
    fputc(',', table);
    put_text(table, r.note);
    fputs("\r\n", table);
}

static void put_problems(void *table, const hy_section *section)
{
    for (const hy_problem *p = section->problems; p; p = p->next)
        put_record(table,
                   (record){p->kind < HY_FIRST_CAUTION ? "problem" : "caution", section->name,
                            hy_problem_kinds[p->kind].title, NULL, NAN, NAN, NAN, NULL, p->text});
}

static void put_facts(FILE *table, const hy_section *section)
{
    for (const hy_fact *f = section->facts; f; f = f->next)
        put_record(table, (record){"result", section->name, f->name, NULL, NAN, f->value, f->error,
                                   f->unit, isfinite(f->value) ? f->remark : f->text});
}

static void put_figure(FILE *table, const char *source, const hy_figure *figure)
{
    record r = {"curve",
                source,
                figure->title,
                .error = NAN,
                .unit = figure->unit,
                .note = figure->x_label};
    char row[16];

    for (const hy_curve *curve = figure->curves; curve; curve = curve->next)
        for (int i = 0; i < curve->count && curve->style != HY_CURVE_GUIDE; i++) {
            r.series = curve->name;
            r.at = curve->x[i];
            r.value = curve->y[i];
            r.error = curve->error ? curve->error[i] : NAN;
            if (isfinite(r.value))
                put_record(table, r);
        }
    for (int i = 0; i < figure->size * figure->size; i++) {
        (void)snprintf(row, sizeof row, "%d", i / figure->size);
        r.series = row;
        r.at = i % figure->size;
        r.value = figure->matrix[i];
        put_record(table, r);
    }
}

static void put_terms(FILE *table, const hy_report_run *run)
{
    for (const hy_term_result *t = run->terms; run->frames > 0 && t < run->terms + run->term_count;
         t++) {
        const struct {
            const char *name;
            double value, error;
        } rows[] = {{"final", t->last, NAN},
                    {"mean", t->statistics.mean, t->statistics.error},
                    {"standard deviation", t->statistics.deviation, NAN},
                    {"drift", t->statistics.slope * (run->latest - run->earliest), NAN}};

        for (size_t i = run->is_minimisation ? 0 : 1;
             i < (run->is_minimisation ? 1 : HY_COUNT(rows)); i++)
            put_record(table, (record){"term", run->section.name, t->name, rows[i].name, NAN,
                                       rows[i].value, rows[i].error, t->unit, NULL});
    }
}

void hy_write_csv(FILE *table, const hy_report *report)
{
    fputs("kind,source,quantity,series,at,value,error,unit,note\r\n", table);
    hy_visit_sections(report, put_problems, table);
    for (const hy_run_set *set = report->sets; set; set = set->next) {
        put_facts(table, &set->section);
        for (const hy_figure *figure = set->section.figures; figure; figure = figure->next)
            put_figure(table, set->section.name, figure);
    }
    for (const hy_report_run *run = report->runs; run < report->runs + report->run_count; run++) {
        put_facts(table, &run->section);
        put_terms(table, run);
    }
}

/* A paragraph for a paper on each kind of run, from the inputs that were run. */
#include "base/alloc.h"
#include "report/output/output.h"

#include <math.h>
#include <string.h>

typedef struct {
    double least, most;
} range;

static void widen(range *r, double value)
{
    *r = (range){fmin(r->least, value), fmax(r->most, value)};
}

static bool is_described(const hy_report_run *run)
{
    return run->input && run->has_frames;
}

static bool are_alike(const hy_report_run *a, const hy_report_run *b)
{
    return is_described(b) && strcmp(a->input->methods, b->input->methods) == 0 &&
           strcmp(a->log.program, b->log.program) == 0;
}

static const char *print_lengths(hy_pool *pool, range lengths)
{
    const char *least = hy_print_time(pool, lengths.least),
               *most = hy_print_time(pool, lengths.most);

    return strcmp(least, most) == 0 ? most : hy_print(pool, "%s to %s", least, most);
}

/* What was run, by what, and on which system. */
static const char *first_sentences(hy_pool *pool, const hy_report *report,
                                   const hy_report_run *first)
{
    range lengths = {NAN, NAN}, temperatures = {NAN, NAN}, atoms = {NAN, NAN};
    const char *by = *first->log.program ? hy_print(pool, " with %s", first->log.program) : "";
    bool one_system = true;
    int count = 0;

    for (const hy_report_run *run = first; run < report->runs + report->run_count; run++) {
        if (!are_alike(first, run))
            continue;
        count++;
        widen(&lengths, run->end_time - run->start_time);
        widen(&atoms, run->input->atom_count);
        for (int g = 0; g < run->input->group_count; g++)
            widen(&temperatures, run->input->groups[g].target);
        one_system &= strcmp(run->input->composition, first->input->composition) == 0;
    }
    const char *system =
        one_system ? hy_print(pool, "The system had %s (%s).",
                              hy_print_count(pool, atoms.most, "atom"), first->input->composition)
                   : hy_print(pool, "The systems had %.0f to %.0f atoms.", atoms.least, atoms.most);
    const char *at = isnan(temperatures.most) ? ""
                     : temperatures.least == temperatures.most
                         ? hy_print(pool, " at %g K", temperatures.most)
                         : hy_print(pool, " at %g to %g K", temperatures.least, temperatures.most);

    if (first->input->is_minimisation)
        return hy_print(pool, "The energy was minimised%s. %s", by, system);
    return hy_print(pool, "%s of %s %s run%s%s. %s",
                    count == 1 ? "One simulation" : hy_print(pool, "%d simulations", count),
                    print_lengths(pool, lengths), count == 1 ? "was" : "were", at, by, system);
}

static void put_paragraph(FILE *page, hy_pool *pool, const hy_report *report,
                          const hy_report_run *first)
{
    const char *analysis = "";

    for (const hy_run_set *set = report->sets; set; set = set->next)
        if (set->section.methods && are_alike(first, set->runs[0]) &&
            !strstr(analysis, set->section.methods))
            analysis = hy_print(pool, "%s %s", analysis, set->section.methods);
    if (*analysis && isfinite(report->span.begin))
        analysis = hy_print(pool, "%s Frames before %s were left out.", analysis,
                            hy_print_time(pool, report->span.begin));
    hy_put_element(page, "<p class=\"methods\">",
                   hy_print(pool, "%s%s%s", first_sentences(pool, report, first),
                            first->input->methods, analysis),
                   "</p>\n");
}

void hy_put_methods(FILE *page, hy_pool *pool, const hy_report *report)
{
    bool any = false;

    fputs("<h2 id=\"methods\">Methods</h2>\n", page);
    for (int minimisations = 1; minimisations >= 0; minimisations--)
        for (const hy_report_run *run = report->runs; run < report->runs + report->run_count;
             run++) {
            const hy_report_run *first = report->runs;

            if (!is_described(run) || run->input->is_minimisation != minimisations)
                continue;
            while (!are_alike(run, first))
                first++;
            if (first == run)
                put_paragraph(page, pool, report, run);
            any = true;
        }
    fprintf(page, "<p class=\"note\">%s</p>\n",
            any ? "A run input does not name its force field or water model: add those."
                : "The settings are in the run inputs (.tpr), and none was found.");
    fputs("<p><b>To cite Halyard:</b> The Halyard project, <i>Halyard: molecular dynamics and BLAS "
          "on CUDA, "
          "OpenCL and the CPU</i>, version " HY_VERSION
          " (computer software). Its CITATION.cff has this for "
          "reference managers. Cite GROMACS too, whose tools prepared the input.</p>\n",
          page);
}

/* The report as one HTML page: problems, sets, a table of the runs, methods, and each run. */
#include "base/alloc.h"
#include "report/output/output.h"

#include <math.h>
#include <string.h>

enum { LISTED_PROBLEMS = 5 /* Of one kind; the rest are folded away. */ };

static const char *const style[] = {
    ":root{color-scheme:light "
    "dark;--ink:#1c2430;--soft:#5b6675;--rule:#dde2e8;--paper:#fff;--tile:#f4f6f9;"
    "--bad:#c0271d;--mind:#b06a00;--good:#1d7a46;--c0:#1f6fb2;--c1:#d1600f;--c2:#1d9368;--c3:#"
    "a64fb0;--c4:#b8960c;--c5:#5f6b7a}",
    "@media screen and "
    "(prefers-color-scheme:dark){:root{--ink:#e4e8ee;--soft:#9aa5b4;--rule:#333b47;--paper:#15191f;"
    "--tile:#1e242d;"
    "--bad:#ff8a80;--mind:#f0b95a;--good:#6fd39b;--c0:#6cb2ee;--c1:#f2a063;--c2:#5fd0a5;--c3:#"
    "d696de;--c4:#e3cc5e;--c5:#a3aebd}}",
    "body{font:15px/1.5 "
    "system-ui,sans-serif;color:var(--ink);background:var(--paper);max-width:1120px;margin:0 "
    "auto;padding:1.5rem;overflow-wrap:anywhere}",
    "h1{font-size:1.7rem;margin:0}h2{font-size:1.25rem;margin:2rem 0 .3rem}h2 "
    "small{font-weight:400}",
    "h3{font-size:1rem;margin:0}p{margin:.3rem 0}small,.note{color:var(--soft)}a{color:var(--c0)}",
    "nav{display:flex;flex-wrap:wrap;gap:0 1.2rem}summary{cursor:pointer}",
    ".problem{border-left:4px solid var(--mind);background:var(--tile);padding:.5rem "
    ".9rem;margin:.5rem 0}",
    ".serious{border-color:var(--bad)}.clear{border-color:var(--good)}.problem ul{margin:.1rem "
    "0;padding-left:1.2rem}",
    "dl{display:flex;flex-wrap:wrap;gap:.5rem;margin:.7rem 0}dl "
    "div{background:var(--tile);padding:.4rem .9rem;border-radius:6px}",
    "dt{color:var(--soft);font-size:.85rem}dd{margin:0;font-size:1.1rem}dd "
    "small{display:block;font-size:.8rem}",
    ".plots{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(100%,440px),1fr));gap:"
    "1rem 2.5rem;margin:1rem 0}",
    "figure{margin:0;break-inside:avoid}figure "
    "p{font-size:.85rem;margin:0}.wide{grid-column:1/-1;overflow-x:auto}.wide svg{min-width:760px}",
    "figcaption{display:flex;flex-wrap:wrap;justify-content:space-between;gap:0 1rem}",
    ".key{font-size:.85rem;margin-left:.8rem;border-left:14px solid;padding-left:.3rem}",
    "svg{display:block}text{font-size:24px;fill:var(--soft)}.grid{fill:none;stroke:var(--rule);"
    "stroke-width:2}",
    ".c0{color:var(--c0)}.c1{color:var(--c1)}.c2{color:var(--c2)}.c3{color:var(--c3)}.c4{color:var("
    "--c4)}.c5{color:var(--c5)}",
    ".line,.guide,.dots{fill:none;stroke:currentColor;stroke-width:3;stroke-linejoin:round;stroke-"
    "linecap:round}",
    ".guide{stroke-dasharray:12 "
    "10}.dots{stroke-width:13}.band{fill:currentColor;opacity:.22}.bar{fill:currentColor}",
    ".early{fill:var(--soft);opacity:.18}.gap{fill:var(--bad);opacity:.2}",
    ".table{overflow-x:auto;margin:.4rem "
    "0}table{border-collapse:collapse;font-variant-numeric:tabular-nums;font-size:.9rem}",
    "th,td{padding:.2rem .6rem;border-bottom:1px solid "
    "var(--rule);text-align:right}td{white-space:nowrap}",
    "th{vertical-align:bottom;overflow-wrap:normal}th:first-child,td:first-child{text-align:left}."
    "bad td{color:var(--bad)}",
    ".run{border-top:1px solid var(--rule);padding:.35rem "
    "0}.run>div{margin-bottom:1.5rem;scroll-margin-top:3rem}.methods{max-width:54rem;margin:.7rem "
    "0}"};

typedef struct {
    FILE *page;
    hy_problem_kind kind;
    int count;
} problem_list;

static void put_link(FILE *page, const hy_section *section, const char *text)
{
    fprintf(page, "<a href=\"#s%d\">", section->number);
    hy_put_html(page, text);
    fputs("</a>", page);
}

/* Without a page, it only counts. */
static void list_problems(void *context, const hy_section *section)
{
    problem_list *list = context;

    for (const hy_problem *problem = section->problems; problem; problem = problem->next) {
        list->count += problem->kind == list->kind;
        if (problem->kind != list->kind || !list->page)
            continue;
        fputs(list->count == LISTED_PROBLEMS + 1
                  ? "</ul><details><summary>The others</summary><ul><li>"
                  : "<li>",
              list->page);
        if (section->number > 0) {
            put_link(list->page, section, section->name);
            fputs(*problem->text ? ": " : "", list->page);
        }
        hy_put_element(list->page, "", problem->text, "</li>\n");
    }
}

static int count_problems(const hy_report *report, hy_problem_kind kind)
{
    problem_list list = {.kind = kind};

    hy_visit_sections(report, list_problems, &list);
    return list.count;
}

void hy_write_brief(FILE *to, const hy_report *report)
{
    for (hy_problem_kind kind = 0; kind < HY_PROBLEM_KINDS; kind++) {
        const int count = count_problems(report, kind);

        if (count > 0)
            fprintf(to, count > 1 ? "%s: %s (%d times)\n" : "%s: %s\n",
                    kind < HY_FIRST_CAUTION ? "Problem" : "Note", hy_problem_kinds[kind].title,
                    count);
    }
}

static void put_problems(FILE *page, const hy_report *report)
{
    bool any = false;

    fputs("<h2 id=\"problems\">Problems</h2>\n", page);
    for (hy_problem_kind kind = 0; kind < HY_PROBLEM_KINDS; kind++) {
        const int count = count_problems(report, kind);
        problem_list list = {page, kind, 0};

        if (count == 0)
            continue;
        any = true;
        fprintf(page, "<div class=\"problem%s\"><h3>", kind < HY_FIRST_CAUTION ? " serious" : "");
        hy_put_html(page, hy_problem_kinds[kind].title);
        fprintf(page, count > 1 ? " <small>%d times</small></h3><ul>" : "</h3><ul>", count);
        hy_visit_sections(report, list_problems, &list);
        fputs(count > LISTED_PROBLEMS ? "</ul></details>" : "</ul>", page);
        hy_put_element(page, "<p class=\"note\">", hy_problem_kinds[kind].advice, "</p>");
        fputs("</div>\n", page);
    }
    if (!any)
        fputs("<p class=\"problem clear\">None found.</p>\n", page);
}

/* GROMACS's units have powers such as ^3. */
static const char *raised(hy_pool *pool, const char *unit)
{
    const char *caret = unit ? strchr(unit, '^') : NULL;

    if (!caret || (caret[1] != '2' && caret[1] != '3'))
        return unit;
    return hy_print(pool, "%.*s%s%s", (int)(caret - unit), unit, caret[1] == '2' ? "²" : "³",
                    caret + 2);
}

static void put_facts(FILE *page, hy_pool *pool, const hy_fact *facts)
{
    fputs("<dl>", page);
    for (const hy_fact *fact = facts; fact; fact = fact->next) {
        hy_put_element(page, "<div><dt>", fact->name, "</dt><dd>");
        hy_put_html(page, fact->text ? fact->text
                                     : hy_print(pool, "%s %s",
                                                hy_print_estimate(pool, fact->value, fact->error),
                                                raised(pool, fact->unit)));
        hy_put_element(page, "<small>", fact->remark, "</small>");
        fputs("</dd></div>\n", page);
    }
    fputs("</dl>", page);
}

static void put_figure(FILE *page, hy_pool *pool, const hy_figure *figure)
{
    fputs(figure->wide ? "<figure class=\"wide\">" : "<figure>", page);
    hy_put_element(page, "<figcaption><span><b>", figure->title, "</b>");
    hy_put_element(page, " <small>", raised(pool, figure->unit), "</small>");
    fputs("</span><span>", page);
    hy_put_element(page, "", figure->result, "");
    for (const hy_curve *curve = figure->curves; curve; curve = curve->next)
        if (curve->in_legend) {
            fprintf(page, "<span class=\"key c%d\" style=\"opacity:%.2g\">",
                    curve->colour % HY_COLOURS, 1 - curve->fading * 2 / 3);
            hy_put_element(page, "", curve->name, "</span>");
        }
    fputs("</span></figcaption>", page);
    hy_put_plot(page, figure);
    hy_put_element(page, "<p class=\"note\">", figure->note, "</p>");
    fputs("</figure>\n", page);
}

static void put_table(FILE *page, hy_pool *pool, const hy_row *rows)
{
    fputs("<div class=\"table\"><table>\n", page);
    for (const hy_row *row = rows; row; row = row->next) {
        fputs(row->is_problem ? "<tr class=\"bad\">" : "<tr>", page);
        for (int i = 0; i < HY_MOST_COLUMNS && row->cells[i]; i++) {
            fputs(row == rows ? "<th>" : "<td>", page);
            if (i == 0 && row->link)
                put_link(page, row->link, row->cells[i]);
            else
                hy_put_html(page, i > 0 ? raised(pool, row->cells[i]) : row->cells[i]);
        }
        fputc('\n', page);
    }
    fputs("</table></div>", page);
}

static void put_contents(FILE *page, hy_pool *pool, const hy_section *section, bool open_table)
{
    hy_put_element(page, "<p class=\"note\">", section->summary, "</p>\n");
    put_facts(page, pool, section->facts);
    fputs("<div class=\"plots\">\n", page);
    for (const hy_figure *figure = section->figures; figure; figure = figure->next)
        put_figure(page, pool, figure);
    fputs("</div>\n", page);
    if (!section->rows)
        return;
    hy_put_element(page, open_table ? "<details open><summary>" : "<details><summary>",
                   section->table_title, "</summary>");
    put_table(page, pool, section->rows);
    hy_put_element(page, "<p class=\"note\">", section->table_note, "</p>");
    fputs("</details>\n", page);
}

static void put_heading(FILE *page, const hy_report *report)
{
    hy_put_element(page,
                   "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" "
                   "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n<title>",
                   report->whole.title, "</title>\n<style>\n");
    for (size_t i = 0; i < HY_COUNT(style); i++)
        fprintf(page, "%s\n", style[i]);
    hy_put_element(page, "</style>\n</head>\n<body>\n<h1>", report->whole.title, "</h1>\n");
    hy_put_element(page, "<p class=\"note\">", report->whole.summary, "</p>\n");
    if (report->run_count == 1)
        return;
    fputs("<nav><a href=\"#problems\">Problems</a>", page);
    for (const hy_run_set *set = report->sets; set; set = set->next) {
        fprintf(page, "<a href=\"#s%d\">", set->section.number);
        hy_put_html(page, set->section.title);
        hy_put_element(page, " ", report->sets->next ? set->section.name : NULL, "");
        fputs("</a>", page);
    }
    fputs("<a href=\"#runs\">Runs</a><a href=\"#methods\">Methods</a><a href=\"#each\">Each "
          "run</a></nav>\n",
          page);
}

static void put_run_notes(FILE *page)
{
    fprintf(page,
            "<p class=\"note\">In a plot, a band is the range of the frames that make one point, a "
            "dashed line is a "
            "target or a fit, and grey marks the time before equilibration. Means cover every step "
            "at which energies "
            "were computed. Their errors come from %d blocks, and are too small if a block is "
            "shorter than the slowest "
            "fluctuation. In a table, the drift is the change of a fitted line over the run.</p>\n",
            HY_SUMMARY_BLOCKS);
}

/* A browser opens a closed <details> when a link leads into it. */
static void put_runs(FILE *page, hy_pool *pool, const hy_report *report)
{
    fputs("<h2 id=\"each\">Each run</h2>\n", page);
    put_run_notes(page);
    for (const hy_report_run *run = report->runs; run < report->runs + report->run_count; run++) {
        hy_put_element(page, "<details class=\"run\"><summary><b>", run->section.name, "</b>");
        hy_put_element(page, " <small>", run->section.title, "</small></summary>");
        fprintf(page, "<div id=\"s%d\">", run->section.number);
        put_contents(page, pool, &run->section, false);
        fputs("</div></details>\n", page);
    }
}

void hy_write_page(FILE *page, hy_pool *pool, const hy_report *report)
{
    put_heading(page, report);
    put_problems(page, report);
    for (const hy_run_set *set = report->sets; set; set = set->next) {
        fprintf(page, "<section id=\"s%d\">", set->section.number);
        hy_put_element(page, "<h2>", set->section.title, "");
        hy_put_element(page, " <small>", set->section.name, "</small></h2>\n");
        put_contents(page, pool, &set->section, false);
        fputs("</section>\n", page);
    }
    if (report->run_count == 1) {
        fputs("<h2 id=\"s1\">The run</h2>\n", page);
        put_contents(page, pool, &report->runs[0].section, true);
        if (!report->runs[0].is_minimisation)
            put_run_notes(page);
        hy_put_methods(page, pool, report);
    } else {
        fputs("<h2 id=\"runs\">Runs</h2>\n", page);
        put_table(page, pool, report->whole.rows);
        hy_put_methods(page, pool, report);
        put_runs(page, pool, report);
    }
    fputs("<p class=\"note\">Made by Halyard " HY_VERSION ".</p>\n</body>\n</html>\n", page);
}

#include "report/report.h"

#include "base/alloc.h"
#include "report/plot.h"

#include <math.h>
#include <string.h>

static const char conserved[] = "Conserved En.";

static const char *const plotted[] = {"Temperature", "Pressure",     "Density", "Potential",
                                      "Kinetic En.", "Total Energy", conserved};

static const char style[] =
    ":root{color-scheme:light dark;--ink:#1c2430;--soft:#5b6675;--rule:#dde2e8;--paper:#fff;"
    "--data:#1f6fb2;--mark:#c2500f}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e4e8ee;--soft:#9aa5b4;--rule:#333b47;"
    "--paper:#15191f;--data:#6cb2ee;--mark:#f2a063}}\n"
    "body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
    "max-width:1160px;margin:0 auto;padding:1.5rem;overflow-wrap:anywhere}\n"
    "h1{font-size:1.6rem;margin:0}h2{font-size:1.15rem;margin:2rem 0 .5rem}\n"
    "p{margin:.4rem 0;max-width:52rem}small,.note{color:var(--soft)}\n"
    ".warning{border-left:4px solid var(--mark);padding:.2rem .8rem}\n"
    ".plots{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(100%,440px),1fr));"
    "gap:1.2rem 2rem;margin:1.5rem 0 .5rem}\n"
    "figure{margin:0;break-inside:avoid}\n"
    "figcaption{display:flex;flex-wrap:wrap;justify-content:space-between;gap:0 1rem}\n"
    "text{font-size:12px;fill:var(--soft)}.grid{stroke:var(--rule)}\n"
    ".band{fill:var(--data);opacity:.25}\n"
    ".line{fill:none;stroke:var(--data);stroke-width:1.4;stroke-linejoin:round;"
    "stroke-linecap:round}\n"
    ".guide{stroke:var(--mark);stroke-width:1.4;stroke-dasharray:6 4}\n"
    ".table{overflow-x:auto}table{border-collapse:collapse;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:.2rem .9rem;border-bottom:1px solid var(--rule);text-align:right;"
    "white-space:nowrap}\n"
    "th:first-child,td:first-child,th:last-child,td:last-child{text-align:left}\n";

/* The bytes of the printable UTF-8 character that starts the text, or 0 if none does. */
static int character_length(const unsigned char *text)
{
    static const unsigned least[] = {0, 0, 0xa0, 0x800, 0x10000};
    const int length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
    unsigned code = text[0] & (0xffU >> length);

    if (text[0] < 0xc0)
        return text[0] >= ' ' && text[0] < 0x7f;
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    return code >= least[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length
                                                                                         : 0;
}

/* Everything that comes from the file or its name goes through here. */
static void put_text(FILE *page, const char *text)
{
    while (*text) {
        const int length = character_length((const unsigned char *)text);

        if (length == 0)
            fputs("&#xfffd;", page);
        else if (strchr("<>&\"'", *text))
            fprintf(page, "&#%d;", *text);
        else
            fwrite(text, 1, (size_t)length, page);
        text += HY_MAX(length, 1);
    }
}

/* In plain digits where that is short, down to the second digit of `scale`. */
static void put_number(FILE *page, double value, double scale)
{
    const double finest = fmax(fabs(scale), 1e-6 * fabs(value));

    if (!isfinite(value))
        fputs("&ndash;", page);
    else if (value == 0)
        fputs("0", page);
    else if (fabs(value) < 1e9 && finest >= 1e-5)
        fprintf(page, "%.*f", (int)fmax(1 - floor(log10(finest)), 0), value);
    else
        fprintf(page, "%.*e", (int)fmax(floor(log10(fabs(value))) - floor(log10(finest)) + 1, 1),
                value);
}

static void put_mean(FILE *page, const hy_statistics *statistics)
{
    put_number(page, statistics->mean,
               statistics->error > 0 ? statistics->error : 1e-4 * statistics->mean);
}

static void put_heading(FILE *page, const char *name)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n<title>",
          page);
    put_text(page, name);
    fprintf(page, "</title>\n<style>\n%s</style>\n</head>\n<body>\n<h1>", style);
    put_text(page, name);
    fputs("</h1>\n", page);
}

static void put_span(FILE *page, const hy_summary *summary)
{
    const hy_time_unit unit = hy_plot_time_unit(summary);

    fprintf(page, "<p class=\"note\">%lld frame%s, steps %lld to %lld", (long long)summary->frames,
            summary->frames == 1 ? "" : "s", (long long)summary->first_step,
            (long long)summary->last_step);
    if (!summary->time_is_step)
        fprintf(page, ", %.10g to %.10g %s", summary->earliest / unit.size,
                summary->latest / unit.size, unit.name);
    fputs(".</p>\n", page);
    if (hy_edr_is_cut_off(summary->file))
        fputs("<p class=\"warning\">The file ends in an incomplete frame, which is left out: the "
              "run is still going, or was stopped while it wrote.</p>\n",
              page);
    if (summary->bad_frames > 0)
        fprintf(page,
                "<p class=\"warning\">Values that are not finite are left out. The first is at "
                "step %lld; frames with such values: %lld.</p>\n",
                (long long)summary->first_bad_step, (long long)summary->bad_frames);
    if (summary->time_goes_back)
        fputs("<p class=\"warning\">Time goes back in this file, as when runs are joined. Every "
              "frame counts, and drifts mean little.</p>\n",
              page);
}

static void put_figure(FILE *page, const hy_summary *summary, int term)
{
    const hy_statistics statistics = hy_summary_statistics(summary, term);
    const bool is_conserved = strcmp(summary->terms[term].name, conserved) == 0;

    fprintf(page, "<figure>\n<figcaption><span id=\"term%d\"><b>", term);
    put_text(page, summary->terms[term].name);
    fputs("</b> <small>", page);
    put_text(page, summary->terms[term].unit);
    fputs("</small></span><span>", page);
    if (is_conserved) {
        fputs("drift ", page);
        put_number(page, statistics.slope, statistics.slope / 10);
        fputs(" per ps", page);
    } else if (!summary->time_is_step) {
        put_mean(page, &statistics);
        if (isfinite(statistics.error)) {
            fputs(" &plusmn; ", page);
            put_number(page, statistics.error, statistics.error);
        }
    }
    fputs("</span></figcaption>\n", page);
    hy_plot(page, summary, term, is_conserved);
    fputs("</figure>\n", page);
}

static void put_plots(FILE *page, const hy_summary *summary)
{
    fputs("<div class=\"plots\">\n", page);
    for (size_t i = 0; i < HY_COUNT(plotted); i++) {
        const int term = hy_summary_find(summary, plotted[i]);

        if (term >= 0 && summary->moments[term].frames > 0)
            put_figure(page, summary, term);
    }
    fputs("</div>\n<p class=\"note\">", page);
    if (summary->frames_per_bin > 1)
        fprintf(page, "Each point is the mean of %lld frames, and the band their range. ",
                (long long)summary->frames_per_bin);
    if (!summary->time_is_step)
        fputs("A dashed line is the mean, or for the conserved energy a straight-line fit.", page);
    fputs("</p>\n", page);
}

/* The file does not state it, but the temperature is defined by it. NaN if either term is missing.
 */
static double degrees_of_freedom(const hy_summary *summary)
{
    const double gas_constant = 8.314462618e-3; /* kJ/mol/K */
    const int kinetic = hy_summary_find(summary, "Kinetic En.");
    const int temperature = hy_summary_find(summary, "Temperature");

    if (kinetic < 0 || temperature < 0)
        return NAN;
    return 2 * summary->moments[kinetic].mean / (gas_constant * summary->moments[temperature].mean);
}

static void put_drift(FILE *page, const hy_summary *summary)
{
    /* Without a thermostat or a barostat there is no separate term. */
    const int separate = hy_summary_find(summary, conserved);
    const int term = separate >= 0 ? separate : hy_summary_find(summary, "Total Energy");
    const double slope = term >= 0 ? hy_summary_statistics(summary, term).slope : NAN;
    const double freedom = degrees_of_freedom(summary);

    if (!isfinite(slope))
        return;
    fprintf(page, "<h2>Energy drift</h2>\n<p>The %s energy drifts by <b>%.3g kJ/mol/ps</b>",
            separate >= 0 ? "conserved" : "total", slope);
    if (isfinite(freedom) && freedom >= 1)
        fprintf(page, ", or %.3g kJ/mol/ps for each of the %.0f degrees of freedom",
                slope / freedom, freedom);
    fputs(separate >= 0 ? ".</p>\n"
                        : ". The file has no conserved energy; the total stands for it only in a "
                          "run without a heat bath or a barostat.</p>\n",
          page);
}

static void put_table(FILE *page, const hy_summary *summary)
{
    fprintf(page,
            "<h2>All terms</h2>\n<p class=\"note\">Means and standard deviations cover every step "
            "at which energies were computed. The error is that of the mean, from %d blocks; it is "
            "too small if a block is shorter than the term's slowest fluctuation. The drift is the "
            "change of a fitted line from the first frame to the last.</p>\n"
            "<div class=\"table\"><table>\n<tr><th>Term</th><th>Mean</th><th>Error</th>"
            "<th>Std. dev.</th><th>Drift</th><th>Unit</th></tr>\n",
            HY_SUMMARY_BLOCKS);
    for (int term = 0; term < summary->term_count; term++) {
        const hy_statistics statistics = hy_summary_statistics(summary, term);
        const double drift = statistics.slope * (summary->latest - summary->earliest);

        fputs("<tr><td>", page);
        put_text(page, summary->terms[term].name);
        fputs("</td><td>", page);
        put_mean(page, &statistics);
        fputs("</td><td>", page);
        put_number(page, statistics.error, statistics.error);
        fputs("</td><td>", page);
        put_number(page, statistics.deviation, statistics.deviation / 10);
        fputs("</td><td>", page);
        put_number(page, drift, drift / 10);
        fputs("</td><td>", page);
        put_text(page, summary->terms[term].unit);
        fputs("</td></tr>\n", page);
    }
    fputs("</table></div>\n", page);
}

static hy_status write_page(const hy_summary *summary, const char *name, hy_bytes *out,
                            hy_error *err)
{
    char *text = NULL;
    FILE *page = open_memstream(&text, &out->size);

    if (!page)
        return hy_fail(err, HY_NO_MEMORY, "out of host memory for the report");
    put_heading(page, name);
    put_span(page, summary);
    put_plots(page, summary);
    put_drift(page, summary);
    put_table(page, summary);
    fputs("<p class=\"note\">Made by Halyard " HY_VERSION ".</p>\n</body>\n</html>\n", page);
    const bool failed = ferror(page);
    const bool closed = fclose(page) == 0;

    out->data = (unsigned char *)text;
    out->capacity = out->size;
    return closed && !failed ? HY_OK
                             : hy_fail(err, HY_NO_MEMORY, "out of host memory for the report");
}

hy_status hy_report(const char *edr_path, double begin, double end, hy_bytes *page, hy_error *err)
{
    const char *slash = strrchr(edr_path, '/');
    hy_summary summary;
    hy_status status = hy_summary_read(edr_path, begin, end, &summary, err);

    if (status == HY_OK)
        status = write_page(&summary, slash ? slash + 1 : edr_path, page, err);
    hy_summary_release(&summary);
    return status;
}

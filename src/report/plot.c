#include "report/plot.h"

#include <math.h>

/* In SVG's pixels. */
enum { WIDTH = 560, HEIGHT = 260, LEFT = 78, RIGHT = WIDTH - 22, TOP = 10, BOTTOM = HEIGHT - 42 };

typedef struct axis {
    double low, high; /* Values */
    double from, to;  /* Pixels */
    double tick;      /* The distance between two labels. */
} axis;

hy_time_unit hy_plot_time_unit(const hy_summary *summary)
{
    if (summary->time_is_step)
        return (hy_time_unit){"steps", 1};
    return summary->latest - summary->earliest >= 2000 ? (hy_time_unit){"ns", 1000}
                                                       : (hy_time_unit){"ps", 1};
}

/* Widens the range by `margin` of itself at each end, and further if it is next to nothing. */
static axis make_axis(double low, double high, double margin, double from, double to)
{
    const double size = fmax(fabs(low), fabs(high));
    const double least = size > 1e-30 ? 1e-7 * size : 1;
    const double pad = high - low < least ? 10 * least : margin * (high - low);
    axis a = {low - pad, high + pad, from, to, 0};
    const double rough = (a.high - a.low) / 6;
    const double power = pow(10, floor(log10(rough)));

    a.tick = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
    return a;
}

static double pixel(const axis *a, double value)
{
    return a->from + (value - a->low) / (a->high - a->low) * (a->to - a->from);
}

/* With just enough digits to tell it from its neighbours. */
static void put_label(FILE *page, const axis *a, double value)
{
    const double size = fmax(fabs(a->low), fabs(a->high));
    const int last_place = (int)floor(log10(a->tick) + 1e-9);

    if (value == 0)
        fputs("0", page);
    else if (size < 1e9 && last_place > -7)
        fprintf(page, "%.*f", last_place < 0 ? -last_place : 0, value);
    else
        fprintf(page, "%.*g", (int)floor(log10(size)) - last_place + 1, value);
    fputs("</text>\n", page);
}

static void put_axes(FILE *page, const axis *x, const axis *y)
{
    for (int64_t i = (int64_t)ceil(y->low / y->tick); (double)i * y->tick <= y->high; i++) {
        const double at = pixel(y, (double)i * y->tick);

        fprintf(page, "<path class=\"grid\" d=\"M%d %.1fH%d\"/>", LEFT, at, RIGHT);
        fprintf(page, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">", LEFT - 8, at + 4);
        put_label(page, y, (double)i * y->tick);
    }
    for (int64_t i = (int64_t)ceil(x->low / x->tick); (double)i <= x->high / x->tick + 1e-6; i++) {
        const double at = pixel(x, (double)i * x->tick);

        fprintf(page, "<path class=\"grid\" d=\"M%.1f %dV%d\"/>", at, TOP, BOTTOM);
        fprintf(page, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">", at, BOTTOM + 17);
        put_label(page, x, (double)i * x->tick);
    }
}

typedef enum { LOWEST, MEAN, HIGHEST } trace;

/* The lowest values run backwards, so that they close a band with the highest. */
static void put_points(FILE *page, const hy_summary *summary, int term, trace which, const axis *x,
                       const axis *y)
{
    const double unit = hy_plot_time_unit(summary).size;

    for (int i = 0; i < summary->bin_count; i++) {
        const hy_bin *bin = &summary->bins[which == LOWEST ? summary->bin_count - 1 - i : i][term];
        const double values[] = {bin->lowest, bin->value_sum / bin->frames, bin->highest};

        /* A lone point is given twice: only then does a line draw it. */
        for (int n = summary->moments[term].frames == 1 ? 2 : 1; n > 0 && bin->frames > 0; n--)
            fprintf(page, "%.1f,%.1f ", pixel(x, bin->time_sum / bin->frames / unit),
                    pixel(y, values[which]));
    }
}

static void put_guide(FILE *page, const hy_summary *summary, int term, bool show_fit, const axis *y)
{
    const hy_statistics statistics = hy_summary_statistics(summary, term);
    const hy_moments *m = &summary->moments[term];
    const double times[] = {summary->earliest, summary->latest};
    double ends[2];

    for (int i = 0; i < 2; i++)
        ends[i] = pixel(y, show_fit ? m->mean_value + statistics.slope * (times[i] - m->mean_time)
                                    : statistics.mean);
    /* The inner svg clips it to the axes. */
    if (isfinite(ends[0]) && isfinite(ends[1]))
        fprintf(
            page,
            "<svg y=\"%d\" height=\"%d\"><path class=\"guide\" d=\"M%d %.1fL%d %.1f\"/></svg>\n",
            TOP, BOTTOM - TOP, LEFT, ends[0] - TOP, RIGHT, ends[1] - TOP);
}

void hy_plot(FILE *page, const hy_summary *summary, int term, bool show_fit)
{
    const hy_time_unit unit = hy_plot_time_unit(summary);
    double lowest = INFINITY;
    double highest = -INFINITY;

    for (int b = 0; b < summary->bin_count; b++) {
        if (summary->bins[b][term].frames > 0) {
            lowest = fmin(lowest, summary->bins[b][term].lowest);
            highest = fmax(highest, summary->bins[b][term].highest);
        }
    }
    const axis x =
        make_axis(summary->earliest / unit.size, summary->latest / unit.size, 0, LEFT, RIGHT);
    const axis y = make_axis(lowest, highest, 0.06, BOTTOM, TOP);

    fprintf(page, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-labelledby=\"term%d\">\n", WIDTH,
            HEIGHT, term);
    put_axes(page, &x, &y);
    fprintf(page, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">", (LEFT + RIGHT) / 2,
            HEIGHT - 6);
    if (summary->time_is_step)
        fputs("Step</text>\n", page);
    else
        fprintf(page, "Time (%s)</text>\n", unit.name);
    if (summary->frames_per_bin > 1) {
        fputs("<polygon class=\"band\" points=\"", page);
        put_points(page, summary, term, HIGHEST, &x, &y);
        put_points(page, summary, term, LOWEST, &x, &y);
        fputs("\"/>\n", page);
    }
    fputs("<polyline class=\"line\" points=\"", page);
    put_points(page, summary, term, MEAN, &x, &y);
    fputs("\"/>\n", page);
    if (!summary->time_is_step)
        put_guide(page, summary, term, show_fit, &y);
    fputs("</svg>\n", page);
}

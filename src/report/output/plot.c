/* Draws a figure as SVG. Its units are half a pixel, so that whole numbers are fine enough, and
 * paths are relative: both keep a page of a thousand plots small. */
#include "base/alloc.h"
#include "report/output/output.h"

#include <math.h>

enum {
    WIDTH = 1080,
    WIDE = 2240,
    HEIGHT = 480,
    WIDE_HEIGHT = 560,
    LEFT = 150,
    RIGHT_MARGIN = 40,
    TOP = 16,
    BOTTOM_MARGIN = 84
};
enum { MOST_CELLS = 64 /* Along a matrix. */, SHADES = 12 };

typedef struct axis {
    double low, high; /* Values */
    double from, to;  /* Units of the drawing */
    double tick;      /* The distance between two labels. */
} axis;

typedef struct {
    FILE *page;
    axis x, y;
    long at[2]; /* Where the pen is. */
} canvas;

/* Widens the range if it is next to nothing. */
static axis make_axis(double low, double high, double from, double to, int labels, bool whole)
{
    if (!(fabs(low) < 1e100 && fabs(high) < 1e100))
        low = high = 0;
    const double size = fmax(fabs(low), fabs(high));
    const double least = size > 1e-30 ? 1e-7 * size : 0.1;
    const double pad = high - low < least ? 10 * least : 0;
    axis a = {low - pad, high + pad, from, to, 0};
    const double rough = fmax((a.high - a.low) / labels, whole);
    const double power = pow(10, floor(log10(rough)));

    a.tick = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
    return a;
}

/* A value off the axis is put just past its end. */
static long place(const axis *a, double value)
{
    return lround(a->from + fmax(-0.02, fmin((value - a->low) / (a->high - a->low), 1.02)) *
                                (a->to - a->from));
}

/* With just enough digits to tell it from its neighbours. */
static void put_label(FILE *page, const axis *a, double value, long x, long y)
{
    const double size = fmax(fabs(a->low), fabs(a->high));
    const int last_place = (int)floor(log10(a->tick) + 1e-9);

    fprintf(page, "<text x=\"%ld\" y=\"%ld\">", x, y);
    if (value == 0)
        fputs("0", page);
    else if (size < 1e8 && last_place > -7)
        fprintf(page, "%.*f", last_place < 0 ? -last_place : 0, value);
    else
        fprintf(page, "%.*g", (int)floor(log10(size)) - last_place + 1, value);
    fputs("</text>", page);
}

static int64_t first_tick(const axis *a)
{
    return (int64_t)ceil(a->low / a->tick - 1e-6);
}

static bool has_tick(const axis *a, int64_t i)
{
    return (double)i <= a->high / a->tick + 1e-6;
}

static void put_axes(const canvas *c, const char *x_label, bool with_grid)
{
    const axis *x = &c->x, *y = &c->y;

    fputs("<path class=\"grid\" d=\"", c->page);
    for (int64_t i = first_tick(y); with_grid && has_tick(y, i); i++)
        fprintf(c->page, "M%.0f %ldH%.0f", x->from, place(y, (double)i * y->tick), x->to);
    for (int64_t i = first_tick(x); with_grid && has_tick(x, i); i++)
        fprintf(c->page, "M%ld %dV%.0f", place(x, (double)i * x->tick), TOP, y->from);
    fputs("\"/><g text-anchor=\"end\">", c->page);
    for (int64_t i = first_tick(y); has_tick(y, i); i++)
        put_label(c->page, y, (double)i * y->tick, lround(x->from) - 14,
                  place(y, (double)i * y->tick) + 8);
    fputs("</g><g text-anchor=\"middle\">", c->page);
    for (int64_t i = first_tick(x); has_tick(x, i); i++)
        put_label(c->page, x, (double)i * x->tick, place(x, (double)i * x->tick),
                  lround(y->from) + 34);
    fprintf(c->page, "<text x=\"%.0f\" y=\"%.0f\">", (x->from + x->to) / 2, y->from + 72);
    hy_put_html(c->page, x_label);
    fputs("</text></g>\n", c->page);
}

static void pen_to(canvas *c, double x, double y, bool starts)
{
    const long to[2] = {place(&c->x, x), place(&c->y, y)};

    if (starts)
        fprintf(c->page, "M%ld %ldl0 0", to[0], to[1]);
    else
        for (int d = 0; d < 2; d++)
            fprintf(c->page, to[d] < c->at[d] ? "%ld" : " %ld", to[d] - c->at[d]);
    c->at[0] = to[0];
    c->at[1] = to[1];
}

static bool has_point(const hy_curve *curve, int i)
{
    return isfinite(curve->x[i] + curve->y[i]);
}

/* Of the band about a point: side -1 is its lower edge, 1 its upper, and 0 the point. */
static double edge_of(const hy_curve *curve, int i, int side)
{
    if (side == 0)
        return curve->y[i];
    if (curve->style == HY_CURVE_AREA)
        return side < 0 ? 0 : curve->y[i];
    if (curve->low)
        return side < 0 ? curve->low[i] : curve->high[i];
    return curve->error && isfinite(curve->error[i]) ? curve->y[i] + side * curve->error[i]
                                                     : curve->y[i];
}

static void put_band(canvas *c, const hy_curve *curve)
{
    fputs("<path class=\"band\" d=\"", c->page);
    for (int first = 0, end; first < curve->count; first = end + 1) {
        for (end = first; end < curve->count && has_point(curve, end); end++)
            pen_to(c, curve->x[end], edge_of(curve, end, 1), end == first);
        for (int i = end - 1; i >= first; i--)
            if (curve->style != HY_CURVE_AREA || i == end - 1 || i == first)
                pen_to(c, curve->x[i], edge_of(curve, i, -1), false);
    }
    fputs("\"/>", c->page);
}

static void put_line(canvas *c, const hy_curve *curve, const char *class, bool as_dots)
{
    fprintf(c->page, "<path class=\"%s\" d=\"", class);
    for (int i = 0; i < curve->count; i++)
        if (has_point(curve, i))
            pen_to(c, curve->x[i], curve->y[i], as_dots || i == 0 || !has_point(curve, i - 1));
    fputs("\"/>", c->page);
}

static void put_bars(const canvas *c, const hy_curve *curve)
{
    const long ground = place(&c->y, 0);
    long width = lround((c->x.to - c->x.from) / 8);

    for (int i = 1; i < curve->count; i++)
        width = HY_MIN(width, labs(place(&c->x, curve->x[i]) - place(&c->x, curve->x[i - 1])));
    width = HY_MAX(width * 3 / 4, 3);
    fputs("<path class=\"bar\" d=\"", c->page);
    for (int i = 0; i < curve->count; i++)
        if (has_point(curve, i))
            fprintf(c->page, "M%ld %ldV%ldh%ldV%ld", place(&c->x, curve->x[i]) - width / 2, ground,
                    place(&c->y, curve->y[i]), width, ground);
    fputs("\"/>", c->page);
}

static void put_curve(canvas *c, const hy_curve *curve)
{
    fprintf(c->page, "<g class=\"c%d\"", curve->colour % HY_COLOURS);
    fprintf(c->page, curve->fading > 0 ? " opacity=\"%.2g\">" : ">", 1 - curve->fading);
    hy_put_element(c->page, "<title>", curve->name, "</title>");
    if (curve->low || curve->error || curve->style == HY_CURVE_AREA)
        put_band(c, curve);
    if (curve->style == HY_CURVE_BARS)
        put_bars(c, curve);
    else
        put_line(c, curve, curve->style == HY_CURVE_GUIDE ? "guide" : "line", false);
    if (curve->style == HY_CURVE_POINTS || curve->count == 1)
        put_line(c, curve, "dots", true);
    fputs("</g>\n", c->page);
}

static void choose_axes(canvas *c, const hy_figure *figure, int width, int height)
{
    double x[2] = {INFINITY, -INFINITY}, y[2] = {INFINITY, -INFINITY};
    /* Before equilibration, a band can be so wide that the rest would be a line. */
    const double early =
        figure->spans && !figure->spans->is_problem ? figure->spans->to : -INFINITY;

    for (const hy_curve *curve = figure->curves; curve; curve = curve->next)
        for (int i = 0; i < curve->count; i++)
            if (has_point(curve, i)) {
                x[0] = fmin(x[0], curve->x[i]);
                x[1] = fmax(x[1], curve->x[i]);
                y[0] = fmin(y[0], edge_of(curve, i, -(curve->x[i] > early)));
                y[1] = fmax(y[1], edge_of(curve, i, curve->x[i] > early));
            }
    if (figure->x_from < figure->x_to) {
        x[0] = figure->x_from;
        x[1] = figure->x_to;
    }
    if (figure->top && *figure->top > y[0])
        y[1] = fmin(y[1], *figure->top);
    y[0] = figure->from_zero ? 0 : y[0];
    const double margin = 0.06 * (y[1] - y[0]);

    c->x =
        make_axis(x[0], x[1], LEFT, width - RIGHT_MARGIN, figure->wide ? 14 : 7, figure->whole_x);
    c->y = make_axis(figure->from_zero ? 0 : y[0] - margin, y[1] + margin, height - BOTTOM_MARGIN,
                     TOP, 6, figure->whole_y);
}

/* Of a square of the matrix, where the matrix has more rows than are drawn. */
static double cell_of(const hy_figure *figure, int merged, int row, int column)
{
    double sum = 0, count = 0;

    for (int i = row * merged; i < HY_MIN((row + 1) * merged, figure->size); i++)
        for (int j = column * merged; j < HY_MIN((column + 1) * merged, figure->size); j++) {
            sum += figure->matrix[i * figure->size + j];
            count++;
        }
    return sum / count;
}

static void put_matrix(canvas *c, const hy_figure *figure)
{
    const int side = HEIGHT - BOTTOM_MARGIN - TOP, left = (WIDTH - side) / 2;
    const int merged = HY_CEIL_DIV(figure->size, MOST_CELLS),
              cells = HY_CEIL_DIV(figure->size, merged);
    double highest = 0;

    c->x = make_axis(-0.5, cells * merged - 0.5, left, left + side, 6, true);
    c->y = make_axis(-0.5, cells * merged - 0.5, TOP + side, TOP, 6, true);
    put_axes(c, figure->x_label, false);
    for (int i = 0; i < cells * cells; i++)
        highest = fmax(highest, cell_of(figure, merged, i / cells, i % cells));
    fprintf(c->page, "<g class=\"c0\" transform=\"translate(%d %d) scale(%g %g)\">", left,
            TOP + side, (double)side / cells, -(double)side / cells);
    for (int shade = 1; shade <= SHADES; shade++) {
        fprintf(c->page, "<path class=\"bar\" opacity=\"%.2f\" d=\"", (double)shade / SHADES);
        for (int i = 0; i < cells * cells; i++)
            if (round(SHADES * cell_of(figure, merged, i / cells, i % cells) / highest) == shade)
                fprintf(c->page, "M%d %dh1v1h-1", i % cells, i / cells);
        fputs("\"/>", c->page);
    }
    fprintf(c->page, "</g><path class=\"grid\" d=\"M%d %dh%dv%dh-%dz\"/>", left, TOP, side, side,
            side);
    for (int i = 1; i <= 2; i++)
        fprintf(c->page,
                "<path class=\"bar c0\" opacity=\"%g\" d=\"M%d %dh30v30h-30\"/><text x=\"%d\" "
                "y=\"%d\">%.2g</text>",
                1.0 / i, left + side + 40, TOP + 44 * (i - 1), left + side + 82, TOP + 44 * i - 20,
                highest / i);
    fprintf(c->page, "<text text-anchor=\"middle\" transform=\"translate(%d %d) rotate(-90)\">",
            left - 80, TOP + side / 2);
    hy_put_html(c->page, figure->y_label);
    fputs("</text>", c->page);
}

void hy_put_plot(FILE *page, const hy_figure *figure)
{
    const int width = figure->wide ? WIDE : WIDTH, height = figure->wide ? WIDE_HEIGHT : HEIGHT;
    canvas c = {.page = page};

    fprintf(page, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"", width, height);
    hy_put_html(page, figure->title);
    fputs("\">", page);
    if (figure->matrix) {
        put_matrix(&c, figure);
    } else {
        choose_axes(&c, figure, width, height);
        for (const hy_span *span = figure->spans; span; span = span->next)
            fprintf(page, "<path class=\"%s\" d=\"M%ld %dH%ldV%.0fH%ld\"/>",
                    span->is_problem ? "gap" : "early", place(&c.x, span->from), TOP,
                    place(&c.x, span->to), c.y.from, place(&c.x, span->from));
        put_axes(&c, figure->x_label, true);
        for (const hy_curve *curve = figure->curves; curve; curve = curve->next)
            put_curve(&c, curve);
    }
    fputs("</svg>", page);
}

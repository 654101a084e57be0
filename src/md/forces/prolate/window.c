#include "md/forces/prolate/window.h"

#include "base/units.h"
#include "md/forces/prolate/legendre.h"

#include <math.h>
#include <string.h>

enum { MOST_ORDER = 12 };

/* A term is one Legendre polynomial in one cell of the core, counted from its lower end. */
typedef struct {
    int cell, degree;
} term;

/* A cell in the middle is its own mirror image, and so has only even terms. */
static term term_at(int order, int index)
{
    const int cells = order - 1;
    const int paired = cells / 2 * cells;

    if (index < paired)
        return (term){index / cells, index % cells};
    return (term){cells / 2, 2 * (index - paired)};
}

int hy_window_term_count(int order)
{
    return ((order - 1) * (order - 1) + 1) / 2;
}

void hy_window_term_transforms(int order, double phase, double *out)
{
    double bessel[HY_MOST_LEGENDRE];

    hy_spherical_bessels(phase / 2, order - 1, bessel);
    for (int i = 0; i < hy_window_term_count(order); i++) {
        const term t = term_at(order, i);
        const double middle = t.cell - 0.5 * (order - 2);

        out[i] = bessel[0] * bessel[t.degree] * cos(phase * middle + t.degree * HY_PI / 2);
    }
}

double hy_window_transform(const hy_window *w, double phase)
{
    double of_term[HY_MOST_WINDOW_TERMS] = {0};
    double sum = 0;

    if (phase == 0)
        return 1;
    if (w->terms == 0)
        return pow(sin(phase / 2) / (phase / 2), w->order);
    hy_window_term_transforms(w->order, fabs(phase), of_term);
    for (int i = 0; i < w->terms; i++)
        sum += w->weight[i] * of_term[i];
    return sum;
}

/* Convolves `cells` polynomials in t, [cell][power], with the box. That adds a cell and a power. */
static void convolve_with_box(int cells, double piece[][MOST_ORDER])
{
    double carried[MOST_ORDER] = {0}; /* The integral of the cell below, from t to its end. */

    for (int cell = 0; cell <= cells; cell++) {
        double integral[MOST_ORDER] = {0}; /* From the cell's start to t. */
        double whole = 0;

        for (int n = 0; n < cells && cell < cells; n++) {
            integral[n + 1] = piece[cell][n] / (n + 1);
            integral[0] -= integral[n + 1] * pow(-0.5, n + 1);
            whole += integral[n + 1] * (pow(0.5, n + 1) - pow(-0.5, n + 1));
        }
        for (int n = 0; n <= cells; n++) {
            piece[cell][n] = integral[n] + carried[n];
            carried[n] = (n == 0 ? whole : 0) - integral[n];
        }
    }
}

static void write_core(const hy_window *w, double piece[][MOST_ORDER])
{
    const int cells = w->order - 1;
    double series[MOST_ORDER][MOST_ORDER] = {{0}};

    for (int i = 0; i < w->terms; i++) {
        const term t = term_at(w->order, i);

        series[t.cell][t.degree] += w->weight[i] / 2;
        series[cells - 1 - t.cell][t.degree] += (t.degree % 2 ? -1 : 1) * w->weight[i] / 2;
    }
    for (int cell = 0; cell < cells; cell++) {
        hy_legendre_to_powers(series[cell], cells, piece[cell]);
        for (int n = 0; n < cells; n++)
            piece[cell][n] *= pow(2, n);
    }
}

void hy_window_polynomials(const hy_window *w, double *powers)
{
    double piece[MOST_ORDER][MOST_ORDER] = {{1}};

    if (w->terms > 0)
        write_core(w, piece);
    for (int cells = w->terms > 0 ? w->order - 1 : 1; cells < w->order; cells++)
        convolve_with_box(cells, piece);
    /* The atom lies furthest above its lowest point, so that has the window's last piece. */
    for (int i = 0; i < w->order; i++)
        memcpy(powers + (size_t)i * w->order, piece[w->order - 1 - i], w->order * sizeof *powers);
}

double hy_window_modulus(const hy_window *w, double phase)
{
    double powers[MOST_ORDER * MOST_ORDER];
    double sum = 0;

    if (w->terms > 0)
        return hy_window_transform(w, phase);
    hy_window_polynomials(w, powers);
    for (int i = 0; i < w->order; i++) {
        double weight = 0; /* For an atom on a point. */

        for (int n = w->order - 1; n >= 0; n--)
            weight = -0.5 * weight + powers[i * w->order + n];
        sum += weight * cos(phase * (i + 1 - 0.5 * w->order));
    }
    return sum;
}

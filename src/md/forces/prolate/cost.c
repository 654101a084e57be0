#include "md/forces/prolate/cost.h"

#include "base/units.h"

#include <math.h>

/* Times in ns, fitted to runs of solvated proteins on one core of an AMD EPYC with AVX-512, and on
 * an H100. */
typedef struct {
    double reach;      /* Of a list beyond the cut-off, by its buffer and its clusters' size; nm. */
    double pair;       /* For each pair within that. */
    double lj_share;   /* The part of it that Lennard-Jones takes anyway, if all atoms have that. */
    double charge;     /* To spread and gather a charge with a window of order 4. */
    double steepness;  /* The power of the order by which that grows. */
    double mesh_point; /* For the transforms and the solver. */
    double in_plane;   /* The part of that which transforms planes. */
    double message;    /* To send a point to another domain, and back. */
} rates;

static const rates cpu = {0.15, 0.7, 0.6, 33, 2.9, 8, 5.5, 6};
static const rates gpu = {0.27, 1.3e-3, 0.6, 0.12, 2.5, 0.025, 0.012, 0.004};

/* Each domain transforms and sends every plane that its atoms touch (pme/share.h). On a GPU they
 * are those of its slab, which in a skewed box touch many more than its share. */
static double cost_of_point(const rates *r, const hy_ewald_tuning *tuning, int order, int planes)
{
    const double margins = 1; /* nm, for atoms that stray and for a boundary within a row. */
    const double(*b)[3] = tuning->box;
    const double skew = fabs(b[1][0]) + fabs(b[1][0] * b[2][1] / b[1][1] - b[2][0]);

    if (tuning->domains <= 1)
        return r->mesh_point;

    const double beyond = r == &gpu ? (skew + margins) / b[0][0] : 0;
    const double touched = 1.0 / tuning->domains + beyond + (double)order / planes;
    const double holders = tuning->domains * fmin(touched, 1); /* Of a plane. */

    return r->mesh_point + (holders - 1) * r->in_plane + holders * r->message;
}

double hy_electrostatics_cost(const hy_ewald_tuning *tuning, const hy_workload *w, double cutoff,
                              int order, const int grid[3])
{
    const rates *r = tuning->target == HY_TUNED_FOR_CPU ? &cpu : &gpu;
    const double pairs = w->charges * w->density * 2 * HY_PI / 3 * pow(cutoff + r->reach, 3);

    return pairs * r->pair * (1 - r->lj_share * w->lj_fraction * w->lj_fraction) +
           w->charges * r->charge * pow(order / 4.0, r->steepness) +
           cost_of_point(r, tuning, order, grid[0]) * grid[0] * grid[1] * grid[2];
}

#include "md/forces/prolate/tuning.h"

#include "base/alloc.h"
#include "md/domain/stretch.h"
#include "md/forces/prolate/errors.h"

#include <math.h>
#include <string.h>

enum { LEAST_ORDER = 4, LARGEST_SIDE = 1024, MOST_POINTS = 1 << 28 };

/* The error estimates hold from here on, and excluded pairs lie well within it; nm. */
static const double shortest_cutoff = 0.6;
/* With pressure coupling, a splitting serves while the edges change by less than this factor. */
static const double coupled_box_range = 1.06;

/* The resolution of a mesh is the cut-off over its spacing. No usual PME is matched with less than
 * these, by order. */
static const double least_resolution[HY_MOST_FITTED_ORDER + 1] = {[4] = 3.5, 2.9, 2.7, 2.6, 2.6};
static const double greatest_resolution = 12;

typedef struct {
    const hy_ewald_tuning *tuning;
    const hy_workload *workload;
    hy_input_pme input;
    double resolution[HY_MOST_FITTED_ORDER + 1]; /* The least that has not failed yet. */
} search;

typedef struct {
    double cost, cutoff, spacing;
    int order; /* 0 for the input's own PME. */
    int grid[3];
} candidate;

static bool transforms_fast(int n)
{
    if (n % 2 != 0 && n > 16)
        return false;
    for (int factor = 2; factor <= 7; factor++)
        while (n % factor == 0)
            n /= factor;
    return n == 1;
}

/* The coarsest grid with at most this spacing, and the shortest cut-off that may go with it. */
static candidate candidate_for(const search *s, int order, double spacing)
{
    candidate c = {.cost = INFINITY, .order = order};

    for (int d = 0; d < 3; d++) {
        const double length = hy_edge_length(s->input.box[d]);

        c.grid[d] = (int)fmin(fmax(ceil(length / spacing), 2 * order), 2 * LARGEST_SIDE);
        while (!transforms_fast(c.grid[d]))
            c.grid[d]++;
        if (c.grid[d] > LARGEST_SIDE)
            return c;
        c.spacing = fmax(c.spacing, length / c.grid[d]);
    }
    c.cutoff = fmax(s->resolution[order] * c.spacing, fmin(shortest_cutoff, s->input.cutoff));
    if (c.cutoff <= s->input.cutoff && (double)c.grid[0] * c.grid[1] * c.grid[2] <= MOST_POINTS)
        c.cost = hy_electrostatics_cost(s->tuning, s->workload, c.cutoff, order, c.grid);
    return c;
}

static candidate cheapest_candidate(const search *s)
{
    const double finer = 1.02;
    candidate best = {.cost = hy_electrostatics_cost(s->tuning, s->workload, s->input.cutoff,
                                                     s->input.order, s->input.grid)};

    for (int order = LEAST_ORDER; order <= HY_MOST_FITTED_ORDER; order++) {
        if (s->resolution[order] > greatest_resolution)
            continue;
        /* From a little beyond the input's cut-off, as grids are rounded up, to the shortest. */
        const double widest = 1.2 * s->input.cutoff;
        const int steps = (int)(log(1.2 * widest / fmin(shortest_cutoff, widest)) / log(finer));

        for (int i = 0; i <= steps; i++) {
            const candidate c =
                candidate_for(s, order, widest / s->resolution[order] / pow(finer, i));

            best = c.cost < best.cost ? c : best;
        }
    }
    return best;
}

/* Tries the cheapest candidate, and after each failure asks more of its order. Errors fall with the
 * tenth power of the resolution at most, so no step goes far past what is needed. */
static hy_prolate search_splittings(search *s, hy_prolate_fitter *fitter)
{
    const double least_step = 1.015, greatest_step = 1.3;

    memcpy(s->resolution, least_resolution, sizeof s->resolution);
    for (;;) {
        const candidate c = cheapest_candidate(s);

        if (c.order == 0)
            return (hy_prolate){0};

        const hy_prolate fit = hy_fit_prolate(fitter, c.cutoff, c.order, c.grid);

        if (fit.excess <= 1)
            return fit;
        s->resolution[c.order] =
            c.cutoff / c.spacing * fmin(least_step * pow(fit.excess, 0.1), greatest_step);
    }
}

const char *hy_reason_not_to_tune(const hy_system *system)
{
    const hy_integrator integrator = system->protocol.integrator;

    if (integrator != HY_INTEGRATOR_MD && integrator != HY_INTEGRATOR_SD &&
        integrator != HY_INTEGRATOR_BD && !hy_is_verlet(system))
        return "only dynamics is tuned";
    if (system->topology.groups[HY_GROUPS_ENERGY].count > 1 + system->hamiltonian.walls.count)
        return "energygrps divides the short-ranged part alone";
    if (system->protocol.mts.level_count > 1)
        return "mts treats the two parts differently";
    if (hy_deforms(system))
        return "deform would soon take the box out of any other's range";
    return NULL;
}

static double box_range(const hy_system *system)
{
    return system->protocol.barostat.type == HY_PCOUPL_NO ? 1 : coupled_box_range;
}

static hy_input_pme input_pme_of(const hy_system *system, double beta, int charges)
{
    const double densest_liquid = 100; /* Charges in 1 nm^3. */
    const hy_ewald_options *ewald = &system->hamiltonian.ewald;
    hy_input_pme input = {.box_range = box_range(system),
                          .square_charge_density =
                              ewald->tuning.square_charge * ewald->tuning.density,
                          .cutoff = system->hamiltonian.coulomb.cutoff,
                          .beta = beta,
                          .order = ewald->order};

    memcpy(input.grid, ewald->tuning.grid, sizeof input.grid);
    memcpy(input.box, ewald->tuning.box, sizeof input.box);
    input.box[2][2] *= hy_box_stretch(system);
    input.filled_volume =
        fmin(input.box[0][0] * input.box[1][1] * input.box[2][2], (charges + 1) / densest_liquid);
    return input;
}

hy_status hy_tune_electrostatics(const hy_system *system, double beta, const hy_workload *workload,
                                 hy_prolate *out, hy_error *err)
{
    const hy_hamiltonian *h = &system->hamiltonian;
    hy_prolate_fitter *fitter = NULL;

    *out = (hy_prolate){0};
    if (h->ewald.tuning.target == HY_UNTUNED || !hy_uses_pme(system) ||
        hy_reason_not_to_tune(system))
        return HY_OK;

    search s = {&h->ewald.tuning, workload, input_pme_of(system, beta, workload->charges), {0}};

    HY_TRY(hy_prolate_fitter_create(&s.input, &fitter, err));
    *out = search_splittings(&s, fitter);
    free(fitter);
    return HY_OK;
}

hy_box_range hy_tuning_range(const hy_system *system, const double tuned[3][3])
{
    const double rounding = 1e-4, strain = 1 + rounding - 1 / box_range(system);
    const hy_box c =
        hy_stretched(hy_make_box((float)tuned[0][0], (float)tuned[1][0], (float)tuned[1][1],
                                 (float)tuned[2][0], (float)tuned[2][1], (float)tuned[2][2]),
                     hy_box_stretch(system));
    const double edges[3][3] = {{c.ax}, {c.bx, c.by}, {c.cx, c.cy, c.cz}};
    hy_box_range range = {.centre = c};

    for (int d = 0; d < 3; d++)
        range.reach2[d] = pow(strain * hy_edge_length(edges[d]), 2);
    return range;
}

bool hy_tuning_covers(const hy_system *system, const double tuned[3][3], const float box[3][3])
{
    const hy_box real =
        hy_make_box(box[0][0], box[1][0], box[1][1], box[2][0], box[2][1], box[2][2]);

    return hy_range_holds(hy_tuning_range(system, tuned),
                          hy_stretched(real, hy_box_stretch(system)));
}

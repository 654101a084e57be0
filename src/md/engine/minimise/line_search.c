/* Finds a point along a direction at which the slope has fallen enough (Wolfe's strong condition).
 * Near a minimum the slope is known far better than the energy, so it guides the search, and the
 * energy must only not rise by more than its rounding error (Hager and Zhang, SIAM J. Optim. 16,
 * 170). */
#include "md/engine/simulation.h"

#include <math.h>

enum { MOST_TRIALS = 12, MOST_IDLE_STEPS = 50 };

static const double energy_error = 2e-7; /* Relative. */
static const double longest_move = 0.03; /* nm, unless emstep is longer. */

typedef struct {
    double step, potential, slope;
} point;

static double root_of_slope(point a, point b)
{
    return a.step + (b.step - a.step) * a.slope / (a.slope - b.slope);
}

/* The minimum is beyond `low`; and before `high`, unless that has a step of zero. */
static double next_step(point start, point low, point high)
{
    const double width = high.step - low.step;

    if (high.step == 0)
        return low.slope > start.slope ? fmin(root_of_slope(start, low), 4 * low.step)
                                       : 4 * low.step;
    if (!(high.slope > 0 && isfinite(high.potential)))
        return low.step + 0.3 * width;
    return fmin(fmax(root_of_slope(low, high), low.step + 0.05 * width), high.step - 0.05 * width);
}

static hy_status try_point(hy_md *md, point *p, hy_md_energies *energies, hy_error *err)
{
    double longest;

    HY_TRY(hy_try_move(md, p->step, HY_DIRECTION, energies, err));
    p->potential = energies->potential;
    return hy_direction_slope(md, HY_TRIAL_FORCES, &p->slope, &longest, err);
}

/* *step is zero if it finds nothing. */
static hy_status search(hy_md *md, hy_md_energies *energies, double *step, hy_error *err)
{
    const hy_system *system = md->whole;
    hy_minimiser *m = &md->minimiser;
    point start = {.potential = m->potential};
    double length;

    *step = 0;
    HY_TRY(hy_direction_slope(md, HY_KEPT_FORCES, &start.slope, &length, err));
    if (!(start.slope < 0))
        return HY_OK;

    /* Conjugate directions need a close approach to each minimum; L-BFGS does not. */
    const double flat =
        (system->protocol.integrator == HY_INTEGRATOR_CG ? 0.2 : 0.9) * -start.slope;
    const double ceiling = start.potential + energy_error * fabs(start.potential);
    const double furthest = fmax(system->protocol.minimiser.first_step, longest_move) / length;
    point low = start, high = {0}, p = {.step = system->protocol.minimiser.first_step / length};

    if (hy_direction_is_newtonian(&m->direction))
        p.step = 1;
    else if (m->expected_drop < 0)
        p.step = fmax(m->expected_drop / start.slope, HY_SHORTEST_TRIAL / length);
    for (int trial = 0; trial < MOST_TRIALS && *step == 0; trial++) {
        p.step = fmin(p.step, furthest);
        HY_TRY(try_point(md, &p, energies, err));

        const bool descends = p.potential <= ceiling && p.slope < 0;

        if ((p.potential <= ceiling && fabs(p.slope) <= flat) || (descends && p.step == furthest))
            *step = p.step;
        *(descends ? &low : &high) = p;
        if (high.step > 0 && (high.step - low.step) * length < HY_SHORTEST_TRIAL)
            break;
        p.step = next_step(start, low, high);
    }
    if (*step == 0 && low.potential < start.potential) {
        HY_TRY(try_point(md, &low, energies, err));
        *step = low.step;
    }
    m->expected_drop = *step * start.slope;
    return HY_OK;
}

hy_status hy_search_line(hy_md *md, hy_md_energies *energies, bool *found, hy_error *err)
{
    hy_minimiser *m = &md->minimiser;
    double step = 0;

    *found = false;
    m->idle_steps++;
    if (m->potential < m->lowest_potential || m->largest_force < m->lowest_force)
        m->idle_steps = 0;
    m->lowest_potential = fmin(m->lowest_potential, m->potential);
    m->lowest_force = fmin(m->lowest_force, m->largest_force);
    if (m->idle_steps < MOST_IDLE_STEPS)
        HY_TRY(search(md, energies, &step, err));
    if (step == 0 && m->idle_steps < MOST_IDLE_STEPS && !hy_direction_is_steepest(&m->direction)) {
        hy_direction_restart(&m->direction, HY_KEPT_FORCES);
        HY_TRY(search(md, energies, &step, err));
    }
    if (step == 0)
        return hy_try_move(md, 0, HY_KEPT_FORCES, energies, err);
    *found = true;
    return hy_direction_turn(&m->direction, step, err);
}

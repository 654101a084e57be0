/* Minimises a simulation's energy on a second engine, whose system differs only in its protocol. */
#include "base/alloc.h"
#include "base/clock.h"
#include "run/library/simulation.h"
#include "system/perturbation.h"

#include <math.h>
#include <string.h>

/* Steepest descent is the safer among clashes, and conjugate gradients are the faster once no force
 * is above this, in kJ/mol/nm. */
static const double clash_force = 1000;

typedef struct {
    hy_simulation *simulation;
    int64_t most_steps;
    hy_news news;
} descent;

/* It starts from simulation->state. */
static hy_system system_for(const hy_simulation *simulation, hy_integrator method, double tolerance)
{
    hy_system system = *simulation->system;
    hy_protocol *p = &system.protocol;

    if (!hy_is_minimiser(&system)) {
        p->minimiser = (hy_minimiser_options){.first_step = 0.01, .restart_interval = 1000};
        p->start_time = hy_simulation_time(simulation);
        p->dt = 0;
        p->first_step = 0;
        p->mts = (hy_mts_options){0};
        p->constraints.algorithm = HY_CONSTRAINT_LINCS;
        p->constraints.lincs_order = HY_MAX(p->constraints.lincs_order, 8);
        p->constraints.lincs_iterations = HY_MAX(p->constraints.lincs_iterations, 2);
        p->continuation = false;
    }
    p->integrator = method;
    p->minimiser.tolerance = tolerance;
    system.start.x = simulation->state.x;
    for (int i = 0; i < 9; i++)
        system.start.box[i / 3][i % 3] = simulation->state.box[i / 3][i % 3];
    return system;
}

static hy_status descend(descent *d, hy_md *md, hy_error *err)
{
    hy_simulation *simulation = d->simulation;
    hy_minimise_outcome outcome = HY_MINIMISE_ACCEPTED;
    hy_md_state lowest = {.x = simulation->state.x};
    double told = hy_seconds();

    HY_TRY(hy_attach_outside_forces(simulation, md, err));
    for (bool first = true; outcome != HY_MINIMISE_CONVERGED && outcome != HY_MINIMISE_STALLED &&
                            (first || (d->news.steps < d->most_steps && !simulation->stop_asked));
         first = false) {
        hy_md_energies energies;

        HY_TRY(hy_md_minimise(md, &energies, &outcome, err));
        d->news.steps += !first;
        if (outcome == HY_MINIMISE_ACCEPTED || outcome == HY_MINIMISE_CONVERGED)
            d->news.largest_force = energies.largest_force;
        if (hy_seconds() - told >= HY_SECONDS_BETWEEN_NEWS) {
            hy_simulation_tell(simulation, d->news);
            told = hy_seconds();
        }
    }
    HY_TRY(hy_md_save(md, &lowest, err));
    return hy_simulation_follow(simulation, &simulation->state, err);
}

static hy_status run_stage(descent *d, hy_integrator method, double tolerance, hy_error *err)
{
    const hy_system system = system_for(d->simulation, method, tolerance);
    hy_md *md;

    HY_TRY(hy_md_create(d->simulation->dev, &system, &md, err));
    const hy_status status = descend(d, md, err);

    hy_md_destroy(md);
    return status;
}

static hy_status run_stages(descent *d, double tolerance, hy_error *err)
{
    const hy_system *system = d->simulation->system;

    if (hy_is_minimiser(system))
        return run_stage(d, system->protocol.integrator, tolerance, err);
    if (hy_has_free_energy(system) && system->hamiltonian.fep.delta_lambda != 0)
        return hy_fail(err, HY_UNSUPPORTED, "not implemented: minimising with delta-lambda");
    HY_TRY(run_stage(d, HY_INTEGRATOR_STEEP, fmax(tolerance, clash_force), err));
    if (d->news.largest_force < tolerance || d->news.steps >= d->most_steps ||
        d->simulation->stop_asked)
        return HY_OK;
    return run_stage(d, HY_INTEGRATOR_CG, tolerance, err);
}

hy_status hy_simulation_minimise(hy_simulation *simulation, double tolerance, int64_t steps,
                                 double *largest_force, hy_error *err)
{
    descent d = {.simulation = simulation, .most_steps = steps};
    float(*lowest)[3];

    if (!(tolerance >= 0) || steps < 0)
        return hy_fail(err, HY_INVALID, "cannot minimise to a force of %g in %lld steps", tolerance,
                       (long long)steps);
    simulation->stop_asked = false;
    HY_TRY(hy_md_save(simulation->md, &simulation->state, err));
    HY_TRY(hy_simulation_follow(simulation, &simulation->state, err));
    HY_TRY(run_stages(&d, tolerance, err));
    if (largest_force)
        *largest_force = d.news.largest_force;

    /* Setting the state uses the working space. */
    HY_TRY(HY_NEW(&lowest, hy_simulation_atoms(simulation), err));
    memcpy(lowest, simulation->state.x, hy_simulation_atoms(simulation) * sizeof *lowest);
    const hy_status status = hy_simulation_set_state(simulation, *lowest, NULL, NULL, err);

    free(lowest);
    return status;
}

/* Takes a simulation's steps, in strides between which files are written and the watcher is told.
 * The length of a stride follows from the clock, and changes no result. */
#include "base/alloc.h"
#include "base/clock.h"
#include "run/library/simulation.h"

static hy_status observe(void *context, const hy_md_energies *energies, hy_error *err)
{
    hy_simulation *simulation = context;

    hy_energy_terms_set(&simulation->of_run, energies);
    return hy_record_energies(simulation, err);
}

/* The engine is fastest from one search to another. */
static int64_t next_stride(const hy_simulation *simulation, int64_t end)
{
    const int64_t step = hy_simulation_step(simulation);
    const int interval = hy_md_describe(simulation->md)->search_interval;
    const int64_t past_search = ((step + simulation->stride) % interval + interval) % interval;
    const int64_t stride =
        simulation->stride > past_search ? simulation->stride - past_search : simulation->stride;

    return HY_MIN(HY_MIN(stride, end - step), hy_steps_to_next_record(simulation));
}

static hy_status take_stride(hy_simulation *simulation, int64_t steps, hy_error *err)
{
    const unsigned wants = hy_energies_are_due(simulation) ? HY_MD_WANT_ENERGIES : 0;
    const double started = hy_seconds();

    hy_simulation_forget_results(simulation);
    HY_TRY(hy_md_advance(simulation->md, steps, wants, observe, simulation, err));

    const double seconds_a_step = HY_MAX((hy_seconds() - started) / (double)steps, 1e-7);

    simulation->stride = (int64_t)HY_MAX(
        1, HY_MIN(HY_SECONDS_BETWEEN_NEWS / seconds_a_step, 4 * (double)simulation->stride));
    return hy_record_state(simulation, err);
}

hy_status hy_simulation_advance(hy_simulation *simulation, int64_t steps, hy_error *err)
{
    const int64_t first = hy_simulation_step(simulation);
    double told = hy_seconds();
    int64_t end;

    HY_TRY(hy_simulation_check_dynamics(simulation, err));
    if (steps < 0 || __builtin_add_overflow(first, steps, &end))
        return hy_fail(err, HY_INVALID, "cannot take %lld steps", (long long)steps);
    simulation->stop_asked = false;
    HY_TRY(hy_record_state(simulation, err));
    while (hy_simulation_step(simulation) < end && !simulation->stop_asked) {
        HY_TRY(hy_splitting_update(simulation, err));
        HY_TRY(take_stride(simulation, next_stride(simulation, end), err));
        if (hy_seconds() - told >= HY_SECONDS_BETWEEN_NEWS / 2) {
            hy_simulation_tell(simulation,
                               (hy_news){.steps = hy_simulation_step(simulation) - first});
            told = hy_seconds();
        }
    }
    if (!hy_energies_are_due(simulation))
        return HY_OK;
    HY_TRY(hy_splitting_update(simulation, err));
    HY_TRY(hy_simulation_try_step(simulation, simulation->md, &simulation->of_run, err));
    return hy_record_energies(simulation, err);
}

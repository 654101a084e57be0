/* Gives a simulation's dynamics the faster splitting of the electrostatics that halyard mdrun has
 * (run/tuning.h), on an engine of its own. The first engine stays as the reader. */
#include "base/alloc.h"
#include "md/forces/prolate/tuning.h"
#include "run/library/simulation.h"
#include "run/tuning.h"
#include "run/verify/first_use.h"

#include <string.h>

hy_status hy_simulation_tune(hy_simulation *simulation, hy_error *err)
{
    const bool on_host = hy_device_describe(simulation->dev)->backend == HY_BACKEND_HOST;
    hy_system system = *simulation->system;

    if (simulation->tuning.target != HY_UNTUNED || hy_reason_not_to_tune(&system))
        return HY_OK;
    HY_TRY(hy_md_set_tuning(&system, on_host ? HY_TUNED_FOR_CPU : HY_TUNED_FOR_GPU, err));
    simulation->tuning = system.hamiltonian.ewald.tuning;
    simulation->box_was_set = true;
    return HY_OK;
}

hy_array hy_splitting_to_keep(hy_simulation *simulation)
{
    if (simulation->tuning.target == HY_UNTUNED)
        return (hy_array){0};
    return (hy_array){HY_TUNED_BOX, HY_DOUBLES, 9, simulation->tuning.box};
}

void hy_splitting_recall(hy_simulation *simulation, const hy_array *arrays, int count)
{
    const hy_array box = hy_splitting_to_keep(simulation);
    const hy_array *kept = hy_find_array(arrays, count, HY_TUNED_BOX);
    double(*tuned)[3] = simulation->tuning.box;

    if (!box.values)
        return;
    if (kept && kept->count == box.count)
        hy_copy_array(&box, kept);
    simulation->box_was_set =
        !kept || kept->count != box.count || !(tuned[0][0] * tuned[1][1] * tuned[2][2] > 0);
    if (simulation->box_was_set)
        memcpy(tuned, simulation->system->start.box, sizeof simulation->tuning.box);
}

hy_status hy_splitting_follow_box(hy_simulation *simulation, hy_error *err)
{
    hy_md_state state = {0};

    if (simulation->tuning.target == HY_UNTUNED ||
        !(simulation->box_was_set || hy_md_box_has_strayed(simulation->md)))
        return HY_OK;
    HY_TRY(hy_md_save(simulation->md, &state, err));
    simulation->box_was_set = false;
    if (!hy_tuning_covers(simulation->system, simulation->tuning.box, state.box))
        for (int i = 0; i < 9; i++)
            simulation->tuning.box[i / 3][i % 3] = state.box[i / 3][i % 3];
    return HY_OK;
}

static hy_status start_engine(hy_simulation *simulation, const hy_system *system, hy_md **md,
                              hy_error *err)
{
    HY_TRY(hy_md_create_verified(simulation->dev, NULL, system, md, err));
    HY_TRY(hy_simulation_hear_warnings(simulation, *md, err));
    HY_TRY(hy_attach_outside_forces(simulation, *md, err));
    HY_TRY(hy_md_save(simulation->md, &simulation->state, err));
    return hy_md_restore(*md, &simulation->state, err);
}

void hy_splitting_release(hy_simulation *simulation)
{
    if (simulation->md != simulation->reader)
        hy_md_destroy(simulation->md);
    free(simulation->tuned_system);
}

hy_status hy_splitting_drop_engine(hy_simulation *simulation, hy_error *err)
{
    if (simulation->md == simulation->reader)
        return HY_OK;
    HY_TRY(hy_md_save(simulation->md, &simulation->state, err));
    HY_TRY(hy_md_restore(simulation->reader, &simulation->state, err));
    hy_splitting_release(simulation);
    simulation->md = simulation->reader;
    simulation->tuned_system = NULL;
    hy_simulation_choose_terms(simulation);
    return HY_OK;
}

static hy_status renew_engine(hy_simulation *simulation, hy_error *err)
{
    hy_system *system;
    hy_md *md = NULL;

    HY_TRY(HY_NEW(&system, 1, err));
    *system = *simulation->system;
    system->hamiltonian.ewald.tuning = simulation->tuning;

    const hy_status status = start_engine(simulation, system, &md, err);

    if (status != HY_OK) {
        hy_md_destroy(md);
        free(system);
        return status;
    }
    hy_splitting_release(simulation);
    simulation->md = md;
    simulation->tuned_system = system;
    hy_simulation_choose_terms(simulation);
    return HY_OK;
}

static bool engine_is_current(const hy_simulation *simulation)
{
    const hy_system *in_use = simulation->tuned_system;
    bool is_current = in_use != NULL;

    for (int i = 0; i < 9 && is_current; i++)
        is_current = in_use->hamiltonian.ewald.tuning.box[i / 3][i % 3] ==
                     simulation->tuning.box[i / 3][i % 3];
    return is_current;
}

/* A checkpoint of halyard mdrun may hold a box that has just left the range of the one it keeps. */
hy_status hy_splitting_update(hy_simulation *simulation, hy_error *err)
{
    if (simulation->tuning.target == HY_UNTUNED)
        return HY_OK;
    do {
        HY_TRY(hy_splitting_follow_box(simulation, err));
        if (!engine_is_current(simulation))
            HY_TRY(renew_engine(simulation, err));
    } while (hy_md_box_has_strayed(simulation->md));
    return HY_OK;
}

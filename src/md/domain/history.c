#include "md/domain/history.h"

#include "formats/cpt_arrays.h"

#include <math.h>

hy_status hy_history_init(hy_history *h, const hy_setup *setup, hy_history_kind kind, hy_error *err)
{
    const hy_system *system = setup->system;
    const bool of_distances = kind == HY_OF_DISTANCES;
    const double tau =
        of_distances ? system->hamiltonian.distances.tau : system->hamiltonian.orientations.tau;
    const int averages = hy_averaged_values(system, kind);
    const hy_array state = {of_distances ? HY_STATE_DISTANCE_HISTORY : HY_STATE_ORIENTATION_HISTORY,
                            HY_FLOATS, 1 + (size_t)averages, NULL};

    *h = (hy_history){.averages = averages,
                      .memory = averages > 0 ? (float)exp(-system->protocol.dt / tau) : 0};
    if (!(h->memory < 1))
        return hy_fail(err, HY_INVALID, "%s is negative, or too long for single precision",
                       of_distances ? "disre-tau" : "orire-tau");
    HY_TRY(HY_ALLOC(setup->atoms->dev, &h->past, state.count, err));
    HY_TRY(HY_ALLOC(setup->atoms->dev, &h->next, state.count, err));
    if (averages > 0)
        h->state = hy_register_state(setup->registry, state, h->past.mem, 0);
    return HY_OK;
}

void hy_history_release(hy_history *h)
{
    HY_FREE(&h->past);
    HY_FREE(&h->next);
}

void hy_history_advance(hy_history *h, hy_stream *stream)
{
    if (h->averages > 0)
        HY_COPY_ASYNC(stream, &h->past, &h->next, 1 + (size_t)h->averages);
}

hy_status hy_history_restore(hy_history *h, hy_error *err)
{
    const float all_before_the_run = 1;

    if (h->averages == 0 || h->state->known)
        return HY_OK;
    return HY_UPLOAD(&h->past, &all_before_the_run, 1, err);
}

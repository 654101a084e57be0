#include "md/bonded/distances.h"

#include "base/alloc.h"
#include "md/bonded/distance_restraint.h"

#include <math.h>
#include <string.h>

HY_SOURCE(distances);

enum { GROUP_SIZE = 64, NEVER_AVERAGED = 2 /* A restraint's type. */ };

struct hy_distances {
    hy_atoms *atoms;
    int count;
    HY_BUFFER(hy_distance_restraint) restraints;
    HY_BUFFER(hy_int2) pairs;
    hy_kernel *kernel;

    hy_distance_averaging time;
    size_t history_size;
    hy_float_buffer history, next, snapshot;
    float *saved;
};

/* Consecutive pairs of one molecule with the same label make one restraint. */
static int group_pairs(const hy_tpr *tpr, const hy_interaction_list *list, hy_int2 *pairs,
                       hy_distance_restraint *restraints)
{
    const hy_parameters *parameters = tpr->topology.force_field.parameters;
    int count = 0;
    int last_molecule = -1;

    for (int n = 0; n < list->count; n++) {
        const int *entry = list->entries + (size_t)3 * n;
        const double *p = parameters[entry[0]].p;
        const int molecule = hy_topology_atom(&tpr->topology, entry[1]).molecule_first_atom;

        if (molecule != last_molecule || p[0] != parameters[entry[-3]].p[0])
            restraints[count++] = (hy_distance_restraint){.first = n,
                                                          .low = (float)p[2],
                                                          .up1 = (float)p[3],
                                                          .up2 = (float)p[4],
                                                          .k = (float)(p[5] * tpr->mdp.disre_fc),
                                                          .averaged = p[1] != NEVER_AVERAGED &&
                                                                      hy_averages_distances(tpr)};
        else
            restraints[count - 1].conservative =
                p[1] == NEVER_AVERAGED || tpr->mdp.disre_weighting == HY_DISRE_CONSERVATIVE;
        restraints[count - 1].end = n + 1;
        pairs[n] = hy_make_int2(entry[1], entry[2]);
        last_molecule = molecule;
    }
    return count;
}

static hy_status set_up_history(hy_distances *d, const hy_tpr *tpr, hy_error *err)
{
    hy_device *dev = d->atoms->dev;

    d->history_size = 1;
    if (hy_averages_distances(tpr)) {
        d->time = (hy_distance_averaging){(float)exp(-tpr->mdp.dt / tpr->mdp.disre_tau), true,
                                          tpr->mdp.disre_mixed};
        d->history_size += hy_topology_count(&tpr->topology, HY_F_DISTANCE_RESTRAINTS);
    }
    if (!(d->time.memory < 1))
        return hy_fail(err, HY_INVALID, "disre-tau is negative, or too long for single precision");
    HY_TRY(HY_ALLOC(dev, &d->history, d->history_size, err));
    HY_TRY(HY_ALLOC(dev, &d->next, d->history_size, err));
    HY_TRY(HY_ALLOC(dev, &d->snapshot, d->history_size, err));
    HY_TRY(HY_NEW(&d->saved, d->history_size, err));
    return hy_distances_restore(d, NULL, err);
}

static hy_status set_up(hy_distances *d, const hy_tpr *tpr, hy_error *err)
{
    hy_device *dev = d->atoms->dev;
    hy_interaction_list list;
    hy_int2 *pairs = NULL;
    hy_distance_restraint *restraints = NULL;

    HY_TRY(set_up_history(d, tpr, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_distances, "hy_distance_forces", NULL, &d->kernel, err));
    HY_TRY(hy_topology_flatten(&tpr->topology, HY_F_DISTANCE_RESTRAINTS, &list, err));
    hy_status status = HY_NEW(&pairs, list.count, err);

    if (status == HY_OK)
        status = HY_NEW(&restraints, list.count, err);
    if (status == HY_OK) {
        d->count = group_pairs(tpr, &list, pairs, restraints);
        status = HY_ALLOC_FROM(dev, &d->pairs, pairs, list.count, err);
    }
    if (status == HY_OK)
        status = HY_ALLOC_FROM(dev, &d->restraints, restraints, d->count, err);
    free(list.entries);
    free(pairs);
    free(restraints);
    return status;
}

hy_status hy_distances_create(const hy_tpr *tpr, hy_atoms *atoms, hy_distances **out, hy_error *err)
{
    *out = NULL;
    if (hy_topology_count(&tpr->topology, HY_F_DISTANCE_RESTRAINTS) == 0)
        return HY_OK;
    HY_TRY(HY_NEW(out, 1, err));
    (*out)->atoms = atoms;

    const hy_status status = set_up(*out, tpr, err);
    if (status != HY_OK) {
        hy_distances_destroy(*out);
        *out = NULL;
    }
    return status;
}

void hy_distances_destroy(hy_distances *d)
{
    if (!d)
        return;
    HY_FREE(&d->restraints);
    HY_FREE(&d->pairs);
    HY_FREE(&d->history);
    HY_FREE(&d->next);
    HY_FREE(&d->snapshot);
    free(d->saved);
    free(d);
}

void hy_distances_compute(hy_distances *d, hy_stream *stream, hy_yield yield)
{
    if (d)
        HY_LAUNCH(stream, d->kernel, hy_grid_for(d->atoms->dev, d->count, GROUP_SIZE),
                  HY_INT(d->count), HY_INT(yield != HY_YIELD_FORCES), HY_VAL(d->atoms->layout),
                  HY_VAL(d->time), HY_BUF(d->restraints), HY_BUF(d->pairs), HY_BUF(d->history),
                  HY_BUF(d->next), HY_BUF(d->atoms->box), HY_BUF(d->atoms->x),
                  HY_BUF(d->atoms->wide_force), HY_BUF(d->atoms->sums));
}

void hy_distances_advance(hy_distances *d, hy_stream *stream)
{
    if (d && d->time.averaging)
        HY_COPY_ASYNC(stream, &d->history, &d->next, d->history_size);
}

void hy_distances_snapshot(hy_distances *d, hy_stream *stream, bool back)
{
    if (d && d->time.averaging)
        HY_COPY_ASYNC(stream, back ? &d->history : &d->snapshot, back ? &d->snapshot : &d->history,
                      d->history_size);
}

hy_status hy_distances_save(hy_distances *d, const float **history, hy_error *err)
{
    *history = d && d->time.averaging ? d->saved : NULL;
    return *history ? HY_DOWNLOAD(&d->history, d->saved, d->history_size, err) : HY_OK;
}

hy_status hy_distances_restore(hy_distances *d, const float *history, hy_error *err)
{
    if (!d || !d->time.averaging)
        return HY_OK;
    if (!history) {
        memset(d->saved, 0, d->history_size * sizeof *d->saved);
        d->saved[0] = 1;
        history = d->saved;
    }
    return HY_UPLOAD(&d->history, history, d->history_size, err);
}

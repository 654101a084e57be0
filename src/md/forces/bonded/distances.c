#include "md/forces/bonded/distances.h"

#include "base/alloc.h"
#include "md/forces/bonded/distance_restraint.h"

HY_SOURCE(distances);

enum { GROUP_SIZE = 64, NEVER_AVERAGED = 2 /* A restraint's type. */ };

struct hy_distances {
    hy_atoms *atoms;
    int count;
    HY_BUFFER(hy_distance_restraint) restraints;
    HY_BUFFER(hy_int2) pairs;
    hy_kernel *kernel;

    hy_distance_averaging time;
    hy_history history;
};

/* Consecutive pairs of one molecule with the same label make one restraint. */
static int group_pairs(const hy_system *system, const hy_interaction_list *list, hy_int2 *pairs,
                       hy_distance_restraint *restraints)
{
    const hy_parameters *parameters = system->topology.force_field.parameters;
    const bool averaging = hy_averaged_values(system, HY_OF_DISTANCES) > 0;
    int count = 0;
    int last_molecule = -1;

    for (int n = 0; n < list->count; n++) {
        const int *entry = list->entries + (size_t)3 * n;
        const double *p = parameters[entry[0]].p;
        const int molecule = hy_topology_atom(&system->topology, entry[1]).molecule_first_atom;

        if (molecule != last_molecule || p[0] != parameters[entry[-3]].p[0])
            restraints[count++] = (hy_distance_restraint){
                .first = n,
                .low = (float)p[2],
                .up1 = (float)p[3],
                .up2 = (float)p[4],
                .k = (float)(p[5] * system->hamiltonian.distances.force_constant),
                .averaged = p[1] != NEVER_AVERAGED && averaging};
        else
            restraints[count - 1].conservative =
                p[1] == NEVER_AVERAGED ||
                system->hamiltonian.distances.weighting == HY_DISRE_CONSERVATIVE;
        restraints[count - 1].end = n + 1;
        pairs[n] = hy_make_int2(entry[1], entry[2]);
        last_molecule = molecule;
    }
    return count;
}

static hy_status set_up(hy_distances *d, const hy_system *system, hy_error *err)
{
    hy_device *dev = d->atoms->dev;
    hy_interaction_list list;
    hy_int2 *pairs = NULL;
    hy_distance_restraint *restraints = NULL;

    HY_TRY(hy_history_init(&d->history, dev, hy_averaged_values(system, HY_OF_DISTANCES),
                           system->protocol.dt, system->hamiltonian.distances.tau, "disre-tau",
                           err));
    d->time = (hy_distance_averaging){d->history.memory, d->history.averages > 0,
                                      system->hamiltonian.distances.mixed};
    HY_TRY(hy_kernel_get(dev, &hy_source_distances, "hy_distance_forces", NULL, &d->kernel, err));
    HY_TRY(hy_topology_flatten(&system->topology, HY_F_DISTANCE_RESTRAINTS, &list, err));
    hy_status status = HY_NEW(&pairs, list.count, err);

    if (status == HY_OK)
        status = HY_NEW(&restraints, list.count, err);
    if (status == HY_OK) {
        d->count = group_pairs(system, &list, pairs, restraints);
        status = HY_ALLOC_FROM(dev, &d->pairs, pairs, list.count, err);
    }
    if (status == HY_OK)
        status = HY_ALLOC_FROM(dev, &d->restraints, restraints, d->count, err);
    free(list.entries);
    free(pairs);
    free(restraints);
    return status;
}

hy_status hy_distances_create(const hy_system *system, hy_atoms *atoms, hy_distances **out,
                              hy_error *err)
{
    *out = NULL;
    if (hy_topology_count(&system->topology, HY_F_DISTANCE_RESTRAINTS) == 0)
        return HY_OK;
    HY_TRY(HY_NEW(out, 1, err));
    (*out)->atoms = atoms;

    const hy_status status = set_up(*out, system, err);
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
    hy_history_release(&d->history);
    free(d);
}

void hy_distances_compute(hy_distances *d, hy_stream *stream, hy_yield yield)
{
    if (d)
        HY_LAUNCH(stream, d->kernel, hy_grid_for(d->atoms->dev, d->count, GROUP_SIZE),
                  HY_INT(d->count), HY_INT(yield != HY_YIELD_FORCES), HY_VAL(d->atoms->layout),
                  HY_VAL(d->time), HY_BUF(d->restraints), HY_BUF(d->pairs), HY_BUF(d->history.past),
                  HY_BUF(d->history.next), HY_BUF(d->atoms->box), HY_BUF(d->atoms->x),
                  HY_BUF(d->atoms->wide_force), HY_BUF(d->atoms->sums));
}

hy_history *hy_distances_history(hy_distances *d)
{
    return d ? &d->history : NULL;
}

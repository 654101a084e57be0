#include "run/ensemble/restraints.h"

#include "base/alloc.h"
#include "run/checkpoint/state.h"

#include <string.h>

static hy_status plan_distances(hy_run *run, hy_error *err)
{
    const char *size = run->options->distance_ensemble;
    const int count = run->options->directory_count;
    char *end;

    if (!size || hy_topology_count(&run->system->topology, HY_F_DISTANCE_RESTRAINTS) == 0)
        return HY_OK;
    const long asked = strtol(size, &end, 10);

    if (*end || (asked != 1 && asked != count))
        return hy_fail(
            err, HY_INVALID,
            "GMX_DISRE_ENSEMBLE_SIZE must be 1 or the %d simulations of -multidir, not '%s'", count,
            size);
    run->system->hamiltonian.distances.other_simulations = (int)asked - 1;
    return HY_OK;
}

hy_status hy_restraints_plan(hy_run *run, hy_error *err)
{
    const int count = run->options->directory_count;

    if (count < 2)
        return HY_OK;
    HY_TRY(plan_distances(run, err));
    if (hy_topology_count(&run->system->topology, HY_F_ORIENTATION_RESTRAINTS) > 0)
        run->system->hamiltonian.orientations.other_simulations = count - 1;
    if (hy_restraints_are_shared(run->system) &&
        (!hy_run_is_dynamics(run) || run->options->exchange_interval > 0))
        return hy_fail(
            err, HY_UNSUPPORTED,
            "not implemented: restraints that are averaged over -multidir, with -replex, "
            "-rerun or a minimiser");
    return HY_OK;
}

bool hy_restraints_are_shared(const hy_system *system)
{
    return system->hamiltonian.distances.other_simulations > 0 ||
           system->hamiltonian.orientations.other_simulations > 0;
}

/* `sums` is zeroed working memory, for each coordinate. */
static hy_status share_reference(hy_run *run, float (*x)[3], double *sums, hy_error *err)
{
    const hy_system *system = run->system;
    const size_t count = 3 * (size_t)system->topology.atom_count;
    float box[3][3];

    for (int i = 0; i < 9; i++)
        box[i / 3][i % 3] = (float)system->start.box[i / 3][i % 3];
    memcpy(x, system->start.x, count * sizeof **x);
    HY_TRY(hy_state_make_whole(system, box, x, err));
    for (size_t i = 0; i < count && run->member.index == 0; i++)
        sums[i] = x[i / 3][i % 3];
    HY_TRY(hy_team_sum(run->member.team, run->member.index, 1, sums, count, err));
    for (size_t i = 0; i < count; i++)
        x[i / 3][i % 3] = (float)sums[i];
    return HY_OK;
}

hy_status hy_restraints_join(hy_run *run, hy_error *err)
{
    hy_orientation_options *options = &run->system->hamiltonian.orientations;
    const size_t atoms = (size_t)run->system->topology.atom_count;
    double *sums = NULL;

    if (options->other_simulations == 0)
        return HY_OK;
    options->reference =
        hy_arena_allocate(&run->system->arena, atoms, sizeof *options->reference, err);
    if (!options->reference || HY_NEW(&sums, 3 * atoms, err) != HY_OK)
        return HY_NO_MEMORY;
    const hy_status status = share_reference(run, options->reference, sums, err);

    free(sums);
    return status;
}

void hy_restraints_say(hy_run *run)
{
    const hy_hamiltonian *h = &run->system->hamiltonian;

    if (h->distances.other_simulations > 0)
        hy_run_say(run, HY_SAY_NEWS, "The distance restraints are averaged over %d simulations",
                   h->distances.other_simulations + 1);
    if (h->orientations.other_simulations > 0)
        hy_run_say(run, HY_SAY_NEWS, "The orientation restraints are averaged over %d simulations",
                   h->orientations.other_simulations + 1);
}

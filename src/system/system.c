#include "system/system.h"

#include "base/arena.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Any stretch will do that keeps the pair list from reaching across the vacuum. */
enum { STRETCH_WITHOUT_MESH = 4 };

void hy_system_free(hy_system *system)
{
    if (system)
        hy_arena_free(system->arena);
    free(system);
}

double hy_cutoff(const hy_system *system)
{
    return fmax(system->hamiltonian.coulomb.cutoff, system->hamiltonian.vdw.cutoff);
}

float hy_box_stretch(const hy_system *system)
{
    const hy_wall_options *walls = &system->hamiltonian.walls;

    if (walls->count == 0)
        return 1;
    return hy_uses_ewald(system) || system->hamiltonian.vdw.type == HY_VDW_PME
               ? (float)walls->ewald_stretch
               : STRETCH_WITHOUT_MESH;
}

hy_edges hy_first_edges(const hy_system *system)
{
    hy_edges first;

    memcpy(first.edge, system->start.box, sizeof first.edge);
    first.edge[2][2] *= hy_box_stretch(system);
    return first;
}

int hy_averaged_values(const hy_system *system, hy_history_kind kind)
{
    const hy_hamiltonian *h = &system->hamiltonian;

    if (kind == HY_OF_DISTANCES && h->distances.tau != 0 && !hy_is_minimiser(system))
        return (int)hy_topology_count(&system->topology, HY_F_DISTANCE_RESTRAINTS);
    if (kind == HY_OF_ORIENTATIONS && h->orientations.tau != 0)
        return (int)(5 * hy_topology_count(&system->topology, HY_F_ORIENTATION_RESTRAINTS));
    return 0;
}

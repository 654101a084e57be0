#include "md/motion/integrate/methods.h"

#include <math.h>

static int axes_of_group(const hy_system *system, int group)
{
    const bool *frozen = system->protocol.frozen.axes[group];

    return frozen[0] | frozen[1] << 1 | frozen[2] << 2;
}

int hy_frozen_axes(const hy_system *system, int atom)
{
    const int group = hy_atom_group(&system->topology, HY_GROUPS_FREEZE, atom);

    return group < system->protocol.frozen.group_count ? axes_of_group(system, group) : 0;
}

bool hy_freezes(const hy_system *system)
{
    for (int g = 0; g < system->protocol.frozen.group_count; g++)
        if (axes_of_group(system, g) != 0)
            return true;
    return false;
}

bool hy_accelerates(const hy_system *system)
{
    if (hy_is_minimiser(system))
        return false;
    for (int i = 0; i < 3 * system->protocol.accelerated.group_count; i++)
        if (system->protocol.accelerated.by[i / 3][i % 3] != 0)
            return true;
    return false;
}

bool hy_box_shears(const hy_system *system)
{
    const double(*c)[3] = system->protocol.barostat.compressibility;

    return system->protocol.barostat.type != HY_PCOUPL_NO &&
           (c[1][0] != 0 || c[2][0] != 0 || c[2][1] != 0);
}

bool hy_has_collisions(const hy_system *system)
{
    return !hy_is_minimiser(system) &&
           (system->protocol.thermostat.type == HY_TCOUPL_ANDERSEN ||
            system->protocol.thermostat.type == HY_TCOUPL_ANDERSEN_MASSIVE);
}

bool hy_undoes_drift(const hy_system *system)
{
    return system->protocol.com_removal.mode == HY_COMM_LINEAR_ACCELERATION_CORRECTION &&
           system->protocol.com_removal.interval > 0;
}

bool hy_uses_shake(const hy_system *system)
{
    return system->protocol.constraints.algorithm == HY_CONSTRAINT_SHAKE &&
           (hy_topology_count(&system->topology, HY_F_CONSTRAINTS) > 0 ||
            hy_topology_count(&system->topology, HY_F_CONSTRAINTS_NC) > 0);
}

bool hy_needs_stages(const hy_system *system)
{
    return system->protocol.integrator == HY_INTEGRATOR_BD || hy_freezes(system) ||
           hy_accelerates(system) || hy_uses_shake(system) ||
           (system->protocol.barostat.type == HY_PCOUPL_PARRINELLO_RAHMAN && hy_box_shears(system));
}

/* A minimiser moves every atom alike. In Brownian dynamics a mass of friction dt / 2 weighs the
 * constraints by the friction, and gives the moves of a step the bath's temperature. */
float hy_inertial_inv_mass(const hy_system *system, int atom, double mass)
{
    if (hy_is_minimiser(system))
        return 1;
    if (system->protocol.integrator != HY_INTEGRATOR_BD)
        return (float)(1 / mass);

    const int bath = hy_atom_group(&system->topology, HY_GROUPS_TEMPERATURE, atom);
    const double friction = system->protocol.brownian_friction > 0
                                ? system->protocol.brownian_friction
                                : mass / system->protocol.thermostat.groups[bath].tau_t;

    return (float)(2 / (friction * system->protocol.dt));
}

static bool has_pull_constraints(const hy_system *system)
{
    for (int n = 0; n < system->hamiltonian.pull.coord_count; n++)
        if (system->hamiltonian.pull.coords[n].type == HY_PULL_CONSTRAINT)
            return true;
    return false;
}

static const char *unsupported_in_brownian(const hy_system *system)
{
    for (int g = 0; g < system->protocol.thermostat.group_count; g++)
        if (!(system->protocol.brownian_friction > 0 ||
              (system->protocol.brownian_friction == 0 &&
               system->protocol.thermostat.groups[g].tau_t > 0)))
            return "integrator = bd without a positive bd-fric or tau-t";
    return NULL;
}

/* Nose-Hoover's mass is proportional to a temperature, so such a group would have no thermostat. */
static bool has_bath_at_zero(const hy_system *system)
{
    for (const hy_temperature_group *g = system->protocol.thermostat.groups;
         g < system->protocol.thermostat.groups + system->protocol.thermostat.group_count; g++) {
        const bool anneals = g->annealing != HY_ANNEALING_NO && g->annealing_npoints > 0;
        double highest = anneals ? 0 : g->ref_t;

        for (int i = 0; anneals && i < g->annealing_npoints; i++)
            highest = fmax(highest, g->annealing_temp[i]);
        if (g->tau_t > 0 && g->degrees_of_freedom > 0 && !(highest > 0))
            return true;
    }
    return false;
}

const char *hy_moves_unsupported(const hy_system *system)
{
    if (hy_is_minimiser(system) && hy_uses_shake(system))
        return "constraint-algorithm = shake in a minimisation";
    if (hy_is_minimiser(system))
        return NULL;
    if (system->protocol.thermostat.type == HY_TCOUPL_NOSE_HOOVER && has_bath_at_zero(system))
        return "tcoupl = nose-hoover for a group that is always at 0 K";
    if (has_pull_constraints(system) && system->protocol.mts.level_count > 0)
        return "pull-coord-type = constraint with mts";
    if (system->protocol.com_removal.mode == HY_COMM_ANGULAR &&
        system->protocol.com_removal.interval > 0 && system->hamiltonian.walls.count > 0)
        return "comm-mode = angular with walls";
    if (hy_box_shears(system) && (system->protocol.barostat.geometry != HY_PCOUPLTYPE_ANISOTROPIC ||
                                  system->hamiltonian.walls.count > 0))
        return "compressibility off the diagonal with walls, or without pcoupltype = anisotropic";
    return system->protocol.integrator == HY_INTEGRATOR_BD ? unsupported_in_brownian(system) : NULL;
}

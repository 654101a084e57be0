#include "md/motion/integrate/methods.h"

#include <math.h>

static int axes_of_group(const hy_mdp *mdp, int group)
{
    const bool *frozen = mdp->freezedim[group];

    return frozen[0] | frozen[1] << 1 | frozen[2] << 2;
}

int hy_frozen_axes(const hy_tpr *tpr, int atom)
{
    const int group = hy_atom_group(&tpr->topology, HY_GROUPS_FREEZE, atom);

    return group < tpr->mdp.freeze_group_count ? axes_of_group(&tpr->mdp, group) : 0;
}

bool hy_freezes(const hy_mdp *mdp)
{
    for (int g = 0; g < mdp->freeze_group_count; g++)
        if (axes_of_group(mdp, g) != 0)
            return true;
    return false;
}

bool hy_accelerates(const hy_mdp *mdp)
{
    for (int i = 0; i < 3 * mdp->acceleration_group_count; i++)
        if (mdp->accelerate[i / 3][i % 3] != 0)
            return true;
    return false;
}

bool hy_box_shears(const hy_mdp *mdp)
{
    const double(*c)[3] = mdp->compressibility;

    return mdp->pcoupl != HY_PCOUPL_NO && (c[1][0] != 0 || c[2][0] != 0 || c[2][1] != 0);
}

bool hy_has_collisions(const hy_mdp *mdp)
{
    return !hy_is_minimiser(mdp) &&
           (mdp->tcoupl == HY_TCOUPL_ANDERSEN || mdp->tcoupl == HY_TCOUPL_ANDERSEN_MASSIVE);
}

bool hy_undoes_drift(const hy_mdp *mdp)
{
    return mdp->comm_mode == HY_COMM_LINEAR_ACCELERATION_CORRECTION && mdp->nstcomm > 0;
}

bool hy_uses_shake(const hy_tpr *tpr)
{
    return tpr->mdp.constraint_algorithm == HY_CONSTRAINT_SHAKE &&
           (hy_topology_count(&tpr->topology, HY_F_CONSTRAINTS) > 0 ||
            hy_topology_count(&tpr->topology, HY_F_CONSTRAINTS_NC) > 0);
}

bool hy_needs_stages(const hy_tpr *tpr)
{
    const hy_mdp *mdp = &tpr->mdp;

    return mdp->integrator == HY_INTEGRATOR_BD || hy_freezes(mdp) || hy_accelerates(mdp) ||
           hy_uses_shake(tpr) || (mdp->pcoupl == HY_PCOUPL_PARRINELLO_RAHMAN && hy_box_shears(mdp));
}

/* A minimiser moves every atom alike. In Brownian dynamics a mass of friction dt / 2 weighs the
 * constraints by the friction, and gives the moves of a step the bath's temperature. */
float hy_inertial_inv_mass(const hy_tpr *tpr, int atom, double mass)
{
    const hy_mdp *mdp = &tpr->mdp;

    if (hy_is_minimiser(mdp))
        return 1;
    if (mdp->integrator != HY_INTEGRATOR_BD)
        return (float)(1 / mass);

    const int bath = hy_atom_group(&tpr->topology, HY_GROUPS_TEMPERATURE, atom);
    const double friction = mdp->bd_fric > 0 ? mdp->bd_fric : mass / mdp->tc_groups[bath].tau_t;

    return (float)(2 / (friction * mdp->dt));
}

static bool has_pull_constraints(const hy_mdp *mdp)
{
    for (int n = 0; mdp->pull && n < mdp->pulling.coord_count; n++)
        if (mdp->pulling.coords[n].type == HY_PULL_CONSTRAINT)
            return true;
    return false;
}

static const char *unsupported_in_brownian(const hy_mdp *mdp)
{
    for (int g = 0; g < mdp->tc_group_count; g++)
        if (!(mdp->bd_fric > 0 || (mdp->bd_fric == 0 && mdp->tc_groups[g].tau_t > 0)))
            return "integrator = bd without a positive bd-fric or tau-t";
    return hy_accelerates(mdp) ? "acc-grps with integrator = bd" : NULL;
}

/* Nose-Hoover's mass is proportional to a temperature, so such a group would have no thermostat. */
static bool has_bath_at_zero(const hy_mdp *mdp)
{
    for (const hy_temperature_group *g = mdp->tc_groups; g < mdp->tc_groups + mdp->tc_group_count;
         g++) {
        const bool anneals = g->annealing != HY_ANNEALING_NO && g->annealing_npoints > 0;
        double highest = anneals ? 0 : g->ref_t;

        for (int i = 0; anneals && i < g->annealing_npoints; i++)
            highest = fmax(highest, g->annealing_temp[i]);
        if (g->tau_t > 0 && g->degrees_of_freedom > 0 && !(highest > 0))
            return true;
    }
    return false;
}

const char *hy_moves_unsupported(const hy_tpr *tpr)
{
    const hy_mdp *mdp = &tpr->mdp;

    if (hy_is_minimiser(mdp) && hy_uses_shake(tpr))
        return "constraint-algorithm = shake in a minimisation";
    if (hy_is_minimiser(mdp))
        return hy_accelerates(mdp) ? "acc-grps in a minimisation" : NULL;
    if (mdp->tcoupl == HY_TCOUPL_NOSE_HOOVER && has_bath_at_zero(mdp))
        return "tcoupl = nose-hoover for a group that is always at 0 K";
    if (has_pull_constraints(mdp) && (hy_freezes(mdp) || mdp->mts_level_count > 0))
        return "pull-coord-type = constraint with freezegrps or mts";
    if (mdp->comm_mode == HY_COMM_ANGULAR && mdp->nstcomm > 0 &&
        (hy_freezes(mdp) || mdp->nwall > 0))
        return "comm-mode = angular with freezegrps or walls";
    if (hy_undoes_drift(mdp) && hy_freezes(mdp))
        return "comm-mode = linear-acceleration-correction with freezegrps";
    if (hy_box_shears(mdp) && (mdp->pcoupltype != HY_PCOUPLTYPE_ANISOTROPIC || mdp->nwall > 0))
        return "compressibility off the diagonal with walls, or without pcoupltype = anisotropic";
    return mdp->integrator == HY_INTEGRATOR_BD ? unsupported_in_brownian(mdp) : NULL;
}

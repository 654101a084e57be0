#include "md/alchemy/unsupported.h"

#include "md/alchemy/histogram.h"
#include "md/alchemy/pair_model.h"
#include "md/motion/integrate/methods.h"
#include "system/perturbation.h"

enum { HIGHEST_LAMBDA = 1000 };

static bool lambdas_leave_range(const hy_system *system)
{
    const hy_fep_options *fep = &system->hamiltonian.fep;

    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++) {
        for (int i = 0; i < fep->lambda_count; i++)
            if (!(fep->lambdas[kind][i] >= 0))
                return true;
        if (!(hy_lambda_bound(system, kind) <= HIGHEST_LAMBDA))
            return true;
    }
    return false;
}

/* Beyond an end state, a soft core would have a negative volume. */
static bool soft_cores_leave_range(const hy_system *system)
{
    const hy_fep_options *fep = &system->hamiltonian.fep;

    return (fep->sc_alpha != 0 || fep->sc_function != HY_SOFT_CORE_BEUTLER) &&
           (hy_lambda_bound(system, HY_LAMBDA_COULOMB) > 1 ||
            hy_lambda_bound(system, HY_LAMBDA_VDW) > 1);
}

static const char *unsupported_option(const hy_system *system)
{
    const hy_fep_options *fep = &system->hamiltonian.fep;

    if (fep->dh_hist_size > HY_MOST_HISTOGRAM_BINS)
        return "dh-hist-size above 1000000";
    if (lambdas_leave_range(system))
        return "lambdas outside 0 to 1000, listed or reached through delta-lambda";
    if (soft_cores_leave_range(system))
        return "lambdas above 1 with soft cores";
    if (fep->sc_function == HY_SOFT_CORE_BEUTLER && fep->sc_alpha != 0 &&
        (fep->sc_alpha < 0 || fep->sc_r_power != 6 || fep->sc_power < 1 || fep->sc_power > 2))
        return "a negative sc-alpha, sc-r-power other than 6, or sc-power other than 1 or 2";
    return NULL;
}

/* Gapsys's parabola continues the plain potential, so it must begin before any switch does. */
static bool parabola_meets_switch(const hy_system *system)
{
    const hy_force_field *ff = &system->topology.force_field;
    const hy_soft_cores cores = hy_soft_cores_of(system);

    if (!cores.gapsys || (system->hamiltonian.vdw.modifier != HY_MODIFIER_FORCE_SWITCH &&
                          system->hamiltonian.vdw.modifier != HY_MODIFIER_POTENTIAL_SWITCH))
        return false;
    for (int i = 0; i < ff->type_count * ff->type_count; i++) {
        const hy_float2 lj = hy_force_coefficients(ff->parameters[i].p);

        if ((lj.x != 0 || lj.y != 0) &&
            hy_lj_parabola_start(cores.lj_scale, hy_core_sigma6(&cores, lj), 1) >
                system->hamiltonian.vdw.switch_start)
            return true;
    }
    return false;
}

static bool loses_mass(const hy_topology *top, double lambda)
{
    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const hy_molecule_type *molecule = &top->molecule_types[b->type];

        for (const hy_atom *a = molecule->atoms; a < molecule->atoms + molecule->atom_count; a++)
            if (a->particle <= HY_PARTICLE_NUCLEUS &&
                !(a->mass + lambda * (a->mass_b - a->mass) > 0))
                return true;
    }
    return false;
}

static bool settled_mass_changes(const hy_topology *top)
{
    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const hy_molecule_type *molecule = &top->molecule_types[b->type];
        const hy_interaction_list waters = molecule->lists[HY_F_SETTLE];

        for (int i = 0; i < 4 * waters.count; i++) {
            const hy_atom *a = i % 4 == 0 ? NULL : &molecule->atoms[waters.entries[i]];

            if (a && a->mass != a->mass_b)
                return true;
        }
    }
    return false;
}

static bool pulled_mass_changes(const hy_system *system)
{
    const hy_pull_options *pulling = &system->hamiltonian.pull;

    for (int g = 0; g < pulling->group_count; g++) {
        for (int i = 0; i < pulling->groups[g].atom_count; i++) {
            const hy_atom *a =
                hy_topology_atom(&system->topology, pulling->groups[g].atoms[i]).atom;

            if (a->mass != a->mass_b)
                return true;
        }
    }
    return false;
}

/* These keep tables of masses or lengths that growth.c does not rewrite. */
static const char *unsupported_with_growth(const hy_system *system)
{
    if (settled_mass_changes(&system->topology) || pulled_mass_changes(system))
        return "delta-lambda with perturbed masses in a SETTLE or a pull group";
    if (hy_freezes(system) || hy_uses_shake(system) ||
        (system->protocol.integrator == HY_INTEGRATOR_BD && hy_find_perturbations(system).masses))
        return "delta-lambda and perturbed masses or constraints, with freezegrps, "
               "constraint-algorithm = shake or integrator = bd";
    return NULL;
}

const char *hy_alchemy_unsupported(const hy_system *system)
{
    const hy_topology *top = &system->topology;
    const hy_perturbations found = hy_find_perturbations(system);

    if (!hy_has_free_energy(system))
        return NULL;
    if (unsupported_option(system))
        return unsupported_option(system);
    if (hy_kind_is_perturbed(top, HY_F_RESTRICTED_ANGLES) ||
        hy_kind_is_perturbed(top, HY_F_RESTRICTED_DIHEDRALS) ||
        hy_kind_is_perturbed(top, HY_F_CBT_DIHEDRALS))
        return "perturbed restricted angles, restricted dihedrals or bending-torsion terms";
    if (loses_mass(top, hy_lambda_bound(system, HY_LAMBDA_MASS)))
        return "atoms without mass in state B, or at a lambda above 1, that are not virtual sites";
    if (hy_has_growth(system) && unsupported_with_growth(system))
        return unsupported_with_growth(system);
    if (found.atoms > 0 && parabola_meets_switch(system))
        return "sc-function = gapsys with soft cores that reach past rvdw-switch";
    return NULL;
}

#include "md/forces/alchemy/input.h"

#include "base/alloc.h"
#include "md/forces/alchemy/pair_model.h"
#include "md/motion/integrate/methods.h"

#include <math.h>
#include <string.h>

_Static_assert(HY_OF_MASSES == (int)HY_LAMBDA_MASS && HY_OF_COULOMB == (int)HY_LAMBDA_COULOMB &&
                   HY_OF_VDW == (int)HY_LAMBDA_VDW && HY_OF_BONDS == (int)HY_LAMBDA_BONDED &&
                   HY_OF_RESTRAINTS == (int)HY_LAMBDA_RESTRAINT,
               "kernels number the kinds of lambda as the input does");

/* How many parameters state A has, if state B's follow them; else 0. */
static int parameters_per_state(hy_interaction kind)
{
    static const bool has_state_b[HY_F_COUNT] = {
        [HY_F_BONDS] = true,
        [HY_F_G96_BONDS] = true,
        [HY_F_MORSE] = true,
        [HY_F_HARMONIC] = true,
        [HY_F_RESTRAINT_BONDS] = true,
        [HY_F_ANGLES] = true,
        [HY_F_G96_ANGLES] = true,
        [HY_F_RESTRICTED_ANGLES] = true,
        [HY_F_LINEAR_ANGLES] = true,
        [HY_F_UREY_BRADLEY] = true,
        [HY_F_PROPER_DIHEDRALS] = true,
        [HY_F_RB_DIHEDRALS] = true,
        [HY_F_RESTRICTED_DIHEDRALS] = true,
        [HY_F_CBT_DIHEDRALS] = true,
        [HY_F_FOURIER_DIHEDRALS] = true,
        [HY_F_IMPROPERS] = true,
        [HY_F_PERIODIC_IMPROPERS] = true,
        [HY_F_LJ14] = true,
        [HY_F_POSITION_RESTRAINTS] = true,
        [HY_F_ANGLE_RESTRAINTS] = true,
        [HY_F_ANGLE_RESTRAINTS_Z] = true,
        [HY_F_DIHEDRAL_RESTRAINTS] = true,
        [HY_F_CONSTRAINTS] = true,
        [HY_F_CONSTRAINTS_NC] = true,
    };

    return has_state_b[kind] ? hy_interactions[kind].parameters / 2 : 0;
}

bool hy_parameters_differ(const hy_parameters *parameters)
{
    const int count = parameters_per_state(parameters->kind);

    for (int i = 0; i < count; i++)
        if (parameters->p[i] != parameters->p[count + i])
            return true;
    return false;
}

hy_parameters hy_parameters_of_b(const hy_parameters *parameters)
{
    const int count = parameters_per_state(parameters->kind);
    hy_parameters b = *parameters;

    memcpy(b.p, parameters->p + count, (size_t)count * sizeof *b.p);
    return b;
}

static bool list_changes(const hy_force_field *ff, hy_interaction kind, hy_interaction_list list)
{
    const size_t width = 1 + (size_t)hy_interactions[kind].atoms;

    for (int i = 0; i < list.count; i++)
        if (hy_parameters_differ(&ff->parameters[list.entries[i * width]]))
            return true;
    return false;
}

static bool kind_changes(const hy_topology *top, hy_interaction kind)
{
    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++)
        if (list_changes(&top->force_field, kind, top->molecule_types[b->type].lists[kind]))
            return true;
    return list_changes(&top->force_field, kind, top->intermolecular[kind]);
}

hy_perturbations hy_find_perturbations(const hy_tpr *tpr)
{
    const hy_topology *top = &tpr->topology;
    hy_perturbations found = {0};

    if (!hy_has_free_energy(&tpr->mdp))
        return found;
    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const hy_molecule_type *molecule = &top->molecule_types[b->type];

        for (const hy_atom *a = molecule->atoms; a < molecule->atoms + molecule->atom_count; a++) {
            if (!hy_is_perturbed(&tpr->mdp, a) || b->molecule_count == 0)
                continue;
            found.atoms += b->molecule_count;
            found.charged |= a->charge != 0 || a->charge_b != 0;
            found.charges |= a->charge != a->charge_b;
            found.types |= a->type != a->type_b;
            found.masses |= a->mass != a->mass_b;
        }
    }
    found.constraints =
        kind_changes(top, HY_F_CONSTRAINTS) || kind_changes(top, HY_F_CONSTRAINTS_NC);
    return found;
}

bool hy_has_growth(const hy_tpr *tpr)
{
    const hy_perturbations found = hy_find_perturbations(tpr);

    return tpr->mdp.fep.delta_lambda != 0 && !hy_is_minimiser(&tpr->mdp) &&
           (found.masses || found.constraints);
}

hy_lambda_path hy_lambda_path_of(const hy_fep_options *fep)
{
    hy_lambda_path path = {fep->init_lambda, fep->delta_lambda, fep->lambda_count, -1};

    if (fep->init_lambda < 0) {
        path.state = fep->init_lambda_state;
        path.start = (double)path.state / HY_MAX(path.states - 1, 1);
    }
    return path;
}

double hy_lambda_at(const hy_mdp *mdp, hy_lambda_kind kind, int64_t step)
{
    if (!hy_has_free_energy(mdp))
        return 0;
    return hy_lambda_along(hy_lambda_path_of(&mdp->fep), mdp->fep.lambdas[kind], step);
}

static bool lambdas_leave_range(const hy_mdp *mdp)
{
    const hy_fep_options *fep = &mdp->fep;
    const double steps =
        (double)mdp->init_step + (double)(mdp->nsteps < 0 ? INT64_MAX : mdp->nsteps);
    const double slack = 1e-4; /* delta-lambda is 1 / nsteps, to a few digits. */

    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++)
        for (int i = 0; i < fep->lambda_count; i++)
            if (!(fep->lambdas[kind][i] >= 0 && fep->lambdas[kind][i] <= 1))
                return true;
    return fep->init_lambda > 1 ||
           (fep->lambda_count == 0 && fep->init_lambda + steps * fep->delta_lambda > 1 + slack);
}

static const char *unsupported_option(const hy_mdp *mdp)
{
    const hy_fep_options *fep = &mdp->fep;
    const bool dynamics = !hy_is_minimiser(mdp);

    if (dynamics && !fep->separate_dhdl_file && fep->dh_hist_size > 0)
        return "dh-hist-size with separate-dhdl-file = no";
    if (dynamics && fep->nstdhdl > 0 &&
        (mdp->nstcalcenergy <= 0 || fep->nstdhdl % mdp->nstcalcenergy != 0))
        return "an nstdhdl that is no multiple of nstcalcenergy";
    if (fep->lambda_count > HY_MOST_LAMBDA_STATES)
        return "more than 1000 lambda states";
    if (lambdas_leave_range(mdp))
        return "lambdas above 1, listed or reached through delta-lambda";
    if (fep->sc_function == HY_SOFT_CORE_BEUTLER && fep->sc_alpha != 0 &&
        (fep->sc_alpha < 0 || fep->sc_r_power != 6 || fep->sc_power < 1 || fep->sc_power > 2))
        return "a negative sc-alpha, sc-r-power other than 6, or sc-power other than 1 or 2";
    return NULL;
}

/* Gapsys's parabola continues the plain potential, so it must begin before any switch does. */
static bool parabola_meets_switch(const hy_tpr *tpr)
{
    const hy_force_field *ff = &tpr->topology.force_field;
    const hy_mdp *mdp = &tpr->mdp;
    const hy_soft_cores cores = hy_soft_cores_of(mdp);

    if (!cores.gapsys || (mdp->vdw_modifier != HY_MODIFIER_FORCE_SWITCH &&
                          mdp->vdw_modifier != HY_MODIFIER_POTENTIAL_SWITCH))
        return false;
    for (int i = 0; i < ff->type_count * ff->type_count; i++) {
        const hy_float2 lj = hy_force_coefficients(ff->parameters[i].p);

        if ((lj.x != 0 || lj.y != 0) &&
            hy_lj_parabola_start(cores.lj_scale, hy_core_sigma6(&cores, lj), 1) > mdp->rvdw_switch)
            return true;
    }
    return false;
}

/* These methods read the charges or types that the pair loops see. */
static const char *unsupported_with_atoms(const hy_tpr *tpr, hy_perturbations found)
{
    const hy_mdp *mdp = &tpr->mdp;
    const hy_electric_field *field = mdp->electric_field;

    if (found.masses && mdp->integrator == HY_INTEGRATOR_BD)
        return "perturbed masses with integrator = bd";
    if (mdp->nwall > 0)
        return "perturbed atoms with walls";
    if (found.charged && hy_uses_ewald(mdp) &&
        (mdp->ewald_geometry != HY_EWALD_3D || mdp->epsilon_surface != 0))
        return "charged, perturbed atoms with ewald-geometry = 3dc or epsilon-surface";
    if (found.charged && (field[0].e0 != 0 || field[1].e0 != 0 || field[2].e0 != 0))
        return "charged, perturbed atoms with an electric field";
    if (parabola_meets_switch(tpr))
        return "sc-function = gapsys with soft cores that reach past rvdw-switch";
    return NULL;
}

static bool loses_mass(const hy_topology *top)
{
    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const hy_molecule_type *molecule = &top->molecule_types[b->type];

        for (const hy_atom *a = molecule->atoms; a < molecule->atoms + molecule->atom_count; a++)
            if (a->particle == HY_PARTICLE_ATOM && !(a->mass_b > 0))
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

static bool pulled_mass_changes(const hy_tpr *tpr)
{
    const hy_pull_options *pulling = &tpr->mdp.pulling;

    for (int g = 0; tpr->mdp.pull && g < pulling->group_count; g++) {
        for (int i = 0; i < pulling->groups[g].atom_count; i++) {
            const hy_atom *a = hy_topology_atom(&tpr->topology, pulling->groups[g].atoms[i]).atom;

            if (a->mass != a->mass_b)
                return true;
        }
    }
    return false;
}

/* These keep tables of masses or lengths that growth.c does not rewrite. */
static const char *unsupported_with_growth(const hy_tpr *tpr)
{
    if (settled_mass_changes(&tpr->topology) || pulled_mass_changes(tpr))
        return "delta-lambda with perturbed masses in a SETTLE or a pull group";
    if (hy_freezes(&tpr->mdp) || hy_uses_shake(tpr))
        return "delta-lambda and perturbed masses or constraints, with freezegrps or "
               "constraint-algorithm = shake";
    return NULL;
}

const char *hy_alchemy_unsupported(const hy_tpr *tpr)
{
    const hy_topology *top = &tpr->topology;
    const hy_mdp *mdp = &tpr->mdp;
    const hy_perturbations found = hy_find_perturbations(tpr);

    if (!hy_has_free_energy(mdp))
        return NULL;
    if (unsupported_option(mdp))
        return unsupported_option(mdp);
    if (kind_changes(top, HY_F_RESTRICTED_ANGLES) || kind_changes(top, HY_F_RESTRICTED_DIHEDRALS) ||
        kind_changes(top, HY_F_CBT_DIHEDRALS))
        return "perturbed restricted angles, restricted dihedrals or bending-torsion terms";
    if (loses_mass(top))
        return "atoms without mass in state B that are not virtual sites";
    if (hy_has_growth(tpr) && unsupported_with_growth(tpr))
        return unsupported_with_growth(tpr);
    return found.atoms > 0 ? unsupported_with_atoms(tpr, found) : NULL;
}

static void blend(double *a, double *b, double lambda)
{
    const double change = lambda * (*b - *a);

    *a += change;
    *b += change;
}

static hy_status blend_masses(hy_topology *top, const hy_molecule_type *types, double lambda,
                              hy_error *err)
{
    HY_TRY(HY_NEW(&top->molecule_types, top->molecule_type_count, err));
    for (int t = 0; t < top->molecule_type_count; t++) {
        hy_molecule_type *molecule = &top->molecule_types[t];

        *molecule = types[t];
        HY_TRY(HY_NEW(&molecule->atoms, molecule->atom_count, err));
        for (int a = 0; a < molecule->atom_count; a++) {
            molecule->atoms[a] = types[t].atoms[a];
            blend(&molecule->atoms[a].mass, &molecule->atoms[a].mass_b, lambda);
        }
    }
    return HY_OK;
}

static hy_status blend_lengths(hy_force_field *ff, const hy_parameters *from, double lambda,
                               hy_error *err)
{
    HY_TRY(HY_NEW(&ff->parameters, ff->parameter_count, err));
    for (int i = 0; i < ff->parameter_count; i++) {
        ff->parameters[i] = from[i];
        if (from[i].kind == HY_F_CONSTRAINTS || from[i].kind == HY_F_CONSTRAINTS_NC)
            blend(&ff->parameters[i].p[0], &ff->parameters[i].p[1], lambda);
    }
    return HY_OK;
}

hy_status hy_alchemy_blend_input(hy_tpr *copy, hy_error *err)
{
    const hy_mdp *mdp = &copy->mdp;
    hy_topology *top = &copy->topology;
    const hy_molecule_type *types = top->molecule_types;
    const hy_parameters *parameters = top->force_field.parameters;

    if (!hy_has_free_energy(mdp))
        return HY_OK;
    top->molecule_types = NULL;
    top->force_field.parameters = NULL;
    HY_TRY(blend_masses(top, types, hy_lambda_at(mdp, HY_LAMBDA_MASS, mdp->init_step), err));
    return blend_lengths(&top->force_field, parameters,
                         hy_lambda_at(mdp, HY_LAMBDA_BONDED, mdp->init_step), err);
}

void hy_alchemy_release_input(hy_tpr *copy)
{
    hy_topology *top = &copy->topology;

    if (!hy_has_free_energy(&copy->mdp))
        return;
    for (int t = 0; top->molecule_types && t < top->molecule_type_count; t++)
        free(top->molecule_types[t].atoms);
    free(top->molecule_types);
    free(top->force_field.parameters);
}

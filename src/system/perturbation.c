#include "system/perturbation.h"

#include "base/alloc.h"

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

    if (hy_is_tabulated(parameters->kind))
        return parameters->p[0] != parameters->p[2];
    for (int i = 0; i < count; i++)
        if (parameters->p[i] != parameters->p[count + i])
            return true;
    return false;
}

hy_parameters hy_parameters_of_b(const hy_parameters *parameters)
{
    const int count = parameters_per_state(parameters->kind);
    hy_parameters b = *parameters;

    if (hy_is_tabulated(parameters->kind))
        b.p[0] = parameters->p[2];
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

bool hy_kind_is_perturbed(const hy_topology *top, hy_interaction kind)
{
    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++)
        if (list_changes(&top->force_field, kind, top->molecule_types[b->type].lists[kind]))
            return true;
    return list_changes(&top->force_field, kind, top->intermolecular[kind]);
}

hy_perturbations hy_find_perturbations(const hy_system *system)
{
    const hy_topology *top = &system->topology;
    hy_perturbations found = {0};

    if (!hy_has_free_energy(system))
        return found;
    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const hy_molecule_type *molecule = &top->molecule_types[b->type];

        for (const hy_atom *a = molecule->atoms; a < molecule->atoms + molecule->atom_count; a++) {
            if (!hy_is_perturbed(system, a) || b->molecule_count == 0)
                continue;
            found.atoms += b->molecule_count;
            found.charged |= a->charge != 0 || a->charge_b != 0;
            found.charges |= a->charge != a->charge_b;
            found.types |= a->type != a->type_b;
            found.masses |= a->mass != a->mass_b;
        }
    }
    found.constraints = hy_kind_is_perturbed(top, HY_F_CONSTRAINTS) ||
                        hy_kind_is_perturbed(top, HY_F_CONSTRAINTS_NC);
    return found;
}

bool hy_has_growth(const hy_system *system)
{
    const hy_perturbations found = hy_find_perturbations(system);

    return system->hamiltonian.fep.delta_lambda != 0 && !hy_is_minimiser(system) &&
           (found.masses || found.constraints);
}

hy_lambda_path hy_lambda_path_of(const hy_system *system)
{
    const hy_fep_options *fep = &system->hamiltonian.fep;
    const double steps = (double)system->protocol.first_step +
                         (double)(system->protocol.steps < 0 ? INT64_MAX : system->protocol.steps);
    const double highest = fep->init_lambda + fmax(steps * fep->delta_lambda, 0);
    const double slack = 1e-4; /* delta-lambda is 1 / nsteps, to a few digits. */
    const double end = fep->lambda_count == 0 && highest > 1 + slack ? highest : 1;
    hy_lambda_path path = {fep->init_lambda, fep->delta_lambda, end, fep->lambda_count, -1};

    if (fep->init_lambda < 0) {
        path.state = fep->init_lambda_state;
        path.start = (double)path.state / HY_MAX(path.states - 1, 1);
    }
    return path;
}

double hy_lambda_bound(const hy_system *system, hy_lambda_kind kind)
{
    const hy_fep_options *fep = &system->hamiltonian.fep;

    if (!hy_has_free_energy(system))
        return 1;
    double bound =
        fmax(hy_lambda_path_of(system).end, fep->delta_lambda == 0 ? fep->init_lambda : 0);

    for (int state = 0; state < fep->lambda_count; state++)
        bound = fmax(bound, fep->lambdas[kind][state]);
    return bound;
}

double hy_lambda_at(const hy_system *system, hy_lambda_kind kind, int64_t step)
{
    if (!hy_has_lambdas(system))
        return 0;
    return hy_lambda_along(hy_lambda_path_of(system), system->hamiltonian.fep.lambdas[kind], step);
}

double hy_lambda_in(const hy_system *system, hy_lambda_kind kind, int64_t step, int state)
{
    return hy_lambda_moves(system) ? system->hamiltonian.fep.lambdas[kind][state]
                                   : hy_lambda_at(system, kind, step);
}

int hy_awh_lambda_dimension(const hy_awh_bias *bias)
{
    for (int d = 0; d < bias->dimension_count; d++)
        if (bias->dimensions[d].provider == HY_AWH_LAMBDA)
            return d;
    return -1;
}

bool hy_awh_moves_lambda(const hy_system *system)
{
    for (int b = 0; b < system->hamiltonian.awh.bias_count; b++)
        if (hy_awh_lambda_dimension(&system->hamiltonian.awh.biases[b]) >= 0)
            return true;
    return false;
}

static double at_first_step(const hy_system *system, hy_lambda_kind kind, double a, double b)
{
    return a == b ? a : a + hy_lambda_at(system, kind, system->protocol.first_step) * (b - a);
}

double hy_first_mass(const hy_system *system, const hy_atom *atom)
{
    return at_first_step(system, HY_LAMBDA_MASS, atom->mass, atom->mass_b);
}

double hy_first_length(const hy_system *system, const hy_parameters *constraint)
{
    return at_first_step(system, HY_LAMBDA_BONDED, constraint->p[0], constraint->p[1]);
}

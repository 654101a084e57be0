/* What a system says about free energy: what differs between states A and B, and the lambdas. */
#ifndef HY_SYSTEM_PERTURBATION_H
#define HY_SYSTEM_PERTURBATION_H

#include "system/lambda.h"
#include "system/system.h"

enum { HY_MOST_LAMBDA_STATES = 1000 };

static inline bool hy_has_free_energy(const hy_system *system)
{
    return system->hamiltonian.free_energy != HY_FREE_ENERGY_NO;
}

static inline bool hy_is_tempered(const hy_system *system)
{
    return system->hamiltonian.expanded.active && system->hamiltonian.expanded.temperatures;
}

/* Simulated tempering has lambda states even without free energy. */
static inline bool hy_has_lambdas(const hy_system *system)
{
    return hy_has_free_energy(system) || hy_is_tempered(system);
}

/* The dimension of a bias that is the lambda state, or -1. */
int hy_awh_lambda_dimension(const hy_awh_bias *bias);
bool hy_awh_moves_lambda(const hy_system *system);

/* Whether the run goes from state to state: by AWH, or as an expanded ensemble. */
static inline bool hy_lambda_moves(const hy_system *system)
{
    return system->hamiltonian.expanded.active || hy_awh_moves_lambda(system);
}

/* As in GROMACS, a change of mass alone gives an atom's pairs soft cores too. */
static inline bool hy_is_perturbed(const hy_system *system, const hy_atom *a)
{
    return hy_has_free_energy(system) &&
           (a->charge != a->charge_b || a->type != a->type_b || a->mass != a->mass_b);
}

/* Whether an interaction's parameters differ between states A and B. */
bool hy_parameters_differ(const hy_parameters *parameters);
/* Whether a pair of kind HY_F_LJ14 or the like is alchemy/'s to compute. */
static inline bool hy_is_perturbed_pair(const hy_system *system, const hy_parameters *parameters,
                                        const hy_atom *a, const hy_atom *b)
{
    return hy_has_free_energy(system) && parameters->kind == HY_F_LJ14 &&
           (hy_is_perturbed(system, a) || hy_is_perturbed(system, b) ||
            hy_parameters_differ(parameters));
}

bool hy_kind_is_perturbed(const hy_topology *top, hy_interaction kind);

/* State B's, in the place of state A's. */
hy_parameters hy_parameters_of_b(const hy_parameters *parameters);

typedef struct {
    int atoms; /* For which hy_is_perturbed holds. */
    bool charged, charges, types, masses, constraints;
} hy_perturbations;

/* `charged` is whether any of those atoms ever has a charge. The rest is whether any changes. */
hy_perturbations hy_find_perturbations(const hy_system *system);

/* Whether masses or constraint lengths change in the course of the run. */
bool hy_has_growth(const hy_system *system);

hy_lambda_path hy_lambda_path_of(const hy_system *system);
/* The highest lambda of that kind in any step or state, or 1 if that is more. */
double hy_lambda_bound(const hy_system *system, hy_lambda_kind kind);
/* Zero without lambdas. If the run moves, it is that of the state in which the input starts. */
double hy_lambda_at(const hy_system *system, hy_lambda_kind kind, int64_t step);
/* The same, but if the run moves it is that of `state`. */
double hy_lambda_in(const hy_system *system, hy_lambda_kind kind, int64_t step, int state);

/* An atom's mass and a constraint's length, at the lambdas of the first step. */
double hy_first_mass(const hy_system *system, const hy_atom *atom);
double hy_first_length(const hy_system *system, const hy_parameters *constraint);

#endif

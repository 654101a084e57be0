/* What a run input says about free energy. */
#ifndef HY_MD_ALCHEMY_INPUT_H
#define HY_MD_ALCHEMY_INPUT_H

#include "formats/tpr.h"
#include "md/forces/alchemy/lambda.h"

enum { HY_MOST_LAMBDA_STATES = 1000 };

static inline bool hy_has_free_energy(const hy_mdp *mdp)
{
    return mdp->free_energy != HY_FREE_ENERGY_NO;
}

/* As in GROMACS, a change of mass alone gives an atom's pairs soft cores too. */
static inline bool hy_is_perturbed(const hy_mdp *mdp, const hy_atom *a)
{
    return hy_has_free_energy(mdp) &&
           (a->charge != a->charge_b || a->type != a->type_b || a->mass != a->mass_b);
}

/* Whether an interaction's parameters differ between states A and B. */
bool hy_parameters_differ(const hy_parameters *parameters);
/* Whether a pair of kind HY_F_LJ14 or the like is alchemy/'s to compute. */
static inline bool hy_is_perturbed_pair(const hy_mdp *mdp, const hy_parameters *parameters,
                                        const hy_atom *a, const hy_atom *b)
{
    return hy_has_free_energy(mdp) && parameters->kind == HY_F_LJ14 &&
           (hy_is_perturbed(mdp, a) || hy_is_perturbed(mdp, b) || hy_parameters_differ(parameters));
}

/* State B's, in the place of state A's. */
hy_parameters hy_parameters_of_b(const hy_parameters *parameters);

typedef struct {
    int atoms; /* For which hy_is_perturbed holds. */
    bool charged, charges, types, masses, constraints;
} hy_perturbations;

/* `charged` is whether any of those atoms ever has a charge. The rest is whether any changes. */
hy_perturbations hy_find_perturbations(const hy_tpr *tpr);

/* Whether masses or constraint lengths change in the course of the run. */
bool hy_has_growth(const hy_tpr *tpr);

hy_lambda_path hy_lambda_path_of(const hy_fep_options *fep);
/* Zero without free energy. */
double hy_lambda_at(const hy_mdp *mdp, hy_lambda_kind kind, int64_t step);

/* The first thing that the input asks of free energy and that is not implemented, or NULL. */
const char *hy_alchemy_unsupported(const hy_tpr *tpr);

/* Makes a shallow copy of an input into what the integrator is to see: state A's masses and
 * constraint lengths become those of the first step, and state B's move by as much, so that B less
 * A is still the derivative. Release it, after a failure too, with hy_alchemy_release_input. */
hy_status hy_alchemy_blend_input(hy_tpr *copy, hy_error *err);
void hy_alchemy_release_input(hy_tpr *copy);

#endif

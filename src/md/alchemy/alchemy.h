/* Free energy: the forces that depend on lambda, dH/dlambda, and the energy in other states.
 *
 * The rest of the engine leaves out what is perturbed: the pair loops see such atoms as inert
 * (hy_pair_model_hide_perturbed), and bonded/ skips such interactions. The integrator takes the
 * masses and constraint lengths of hy_first_mass and hy_first_length.
 */
#ifndef HY_MD_ALCHEMY_H
#define HY_MD_ALCHEMY_H

#include "md/domain/module.h"

extern const hy_module hy_alchemy_module;

/* Whether it computes all of the mesh's forces, so that the simulation needs no PME of its own. */
bool hy_alchemy_has_mesh(const hy_system *system, hy_perturbations perturbed);

#endif

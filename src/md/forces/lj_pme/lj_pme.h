/* Particle-mesh Ewald for the r^-6 term.
 *
 * The mesh gives every pair a long-ranged attraction, with a c6 from a combination rule. Within the
 * cut-off the pair loops take that away again (pairs/potential.h), and apply the pair's own c6.
 */
#ifndef HY_MD_LJ_PME_H
#define HY_MD_LJ_PME_H

#include "md/domain/module.h"
#include "md/forces/pairs/lj_grid.h"
#include "md/forces/pme/pme.h"

/* With perturbed atoms, free energy runs the meshes in its place. */
extern const hy_module hy_lj_pme_module;

/* For free energy, which runs meshes of its own: the weight of one of the model's types on each
 * mesh, for a `length` that all share; and the settings but for the largest weight. */
enum { HY_LJ_MESHES = 7 };
double hy_lj_pme_length(const hy_pair_model *model, const hy_system *system);
float hy_lj_pme_weight(const hy_pair_model *model, const hy_system *system, int mesh, double length,
                       int type);
hy_pme_settings hy_lj_pme_settings(const hy_pair_model *model, const hy_system *system, int mesh);

#endif

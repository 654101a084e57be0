/* Particle-mesh Ewald for the r^-6 term.
 *
 * The mesh gives every pair a long-ranged attraction, with a c6 from a combination rule. Within the
 * cut-off the pair loops take that away again (pairs/potential.h), and apply the pair's own c6.
 */
#ifndef HY_MD_LJ_PME_H
#define HY_MD_LJ_PME_H

#include "md/domain/module.h"
#include "md/forces/pairs/model.h"
#include "md/forces/pme/pme.h"

/* With perturbed atoms, free energy runs the meshes in its place. */
extern const hy_module hy_lj_pme_module;

/* If the input asks for the method, adds its part to a model that is otherwise complete. */
hy_status hy_lj_pme_extend_model(hy_pair_model *model, const hy_system *system, hy_error *err);

/* What undoes the mesh's attraction of an atom to itself, in kJ/mol; 0 without the method. */
double hy_lj_pme_self_energy(const hy_pair_model *model, int atom);

/* For free energy, which runs meshes of its own: the mesh's c6 between two of the input's types; an
 * atom's weight on each mesh, for a `length` that all share; and the settings but for the largest
 * weight. */
enum { HY_LJ_MESHES = 7 };
float hy_lj_pme_c6(const hy_system *system, int type_a, int type_b);
double hy_lj_pme_length(const hy_pair_model *model, const hy_system *system);
float hy_lj_pme_weight(const hy_pair_model *model, const hy_system *system, int mesh, double length,
                       int atom);
hy_pme_settings hy_lj_pme_settings(const hy_pair_model *model, const hy_system *system, int mesh);

#endif

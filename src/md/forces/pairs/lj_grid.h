/* The c6 that LJ-PME's mesh gives a pair, which the pair loops take away again within the cut-off.
 */
#ifndef HY_MD_PAIRS_LJ_GRID_H
#define HY_MD_PAIRS_LJ_GRID_H

#include "md/forces/pairs/model.h"

/* What the combination rules know of a type. */
typedef struct {
    double root_c6, sigma; /* Sigma is 1 for every type under the geometric rule. */
} hy_lj_grid_type;

/* `type` is one of the model's. */
hy_lj_grid_type hy_lj_grid_type_of(const hy_pair_model *model, const hy_system *system, int type);

/* Between two of the input's types. */
float hy_lj_pme_c6(const hy_system *system, int type_a, int type_b);

/* If the input asks for LJ-PME, adds its part to a model that is otherwise complete. */
hy_status hy_lj_pme_extend_model(hy_pair_model *model, const hy_system *system, hy_error *err);

/* What undoes the mesh's attraction of an atom to itself, in kJ/mol; 0 without LJ-PME. */
double hy_lj_pme_self_energy(const hy_pair_model *model, int atom);

#endif

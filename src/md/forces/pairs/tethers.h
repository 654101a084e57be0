/* Which atoms of a molecule cannot part far, because stiff bonds or constraints join them. */
#ifndef HY_MD_PAIR_TETHERS_H
#define HY_MD_PAIR_TETHERS_H

#include "system/topology.h"

/* Sets tethered[e] for each entry e of the molecule's exclusions: whether a chain of stiff links
 * joins its two atoms, and is shorter than `reach` (nm) when it is pulled straight. */
hy_status hy_find_tethered(const hy_molecule_type *molecule, const hy_force_field *ff, double reach,
                           bool *tethered, hy_error *err);

#endif

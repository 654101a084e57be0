/* The forces of one part of the Hamiltonian alone, to tell which part a device gets wrong. */
#ifndef HY_MD_PARTS_H
#define HY_MD_PARTS_H

#include "md/engine/md.h"

typedef enum { HY_PART_PAIRS, HY_PART_MESH, HY_PART_BONDED, HY_PARTS } hy_force_part;

/* After hy_md_evaluate: the forces, in kJ/mol/nm, from the kernels that steps without energies use.
 * Virtual sites keep theirs, and a slow part under multiple time stepping gives none. From then on
 * the simulation serves only to be restored and evaluated. */
hy_status hy_md_part_forces(hy_md *md, hy_force_part part, float (*f)[3], hy_error *err);

#endif

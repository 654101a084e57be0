/* The dipole of the whole molecules, and the term that it adds to an Ewald sum: for a medium of
 * finite permittivity around the periodic images (epsilon-surface), or for a slab between its
 * images (ewald-geometry = 3dc; Yeh and Berkowitz, J. Chem. Phys. 111, 3155). */
#ifndef HY_MD_DIPOLE_H
#define HY_MD_DIPOLE_H

#include "md/domain/atoms.h"
#include "system/system.h"

typedef struct hy_dipole hy_dipole;

/* The first option of this method that is not implemented, or NULL. */
const char *hy_dipole_unsupported(const hy_system *system);

/* Whether a run has the terms HY_TERM_DIPOLE_X, Y and Z. */
bool hy_has_dipole(const hy_system *system);

/* If it has not, *out is NULL, which the functions below accept. */
hy_status hy_dipole_create(const hy_system *system, hy_atoms *atoms, hy_dipole **out,
                           hy_error *err);
void hy_dipole_destroy(hy_dipole *dipole);

/* Reads x and the box; adds to the wide forces, those terms and HY_TERM_COULOMB_RECIPROCAL. */
void hy_dipole_compute(hy_dipole *dipole, hy_stream *stream, hy_yield yield);

#endif

/* The dipole of the whole molecules, and the term that it adds to an Ewald sum: for a medium of
 * finite permittivity around the periodic images (epsilon-surface), or for a slab between its
 * images (ewald-geometry = 3dc; Yeh and Berkowitz, J. Chem. Phys. 111, 3155). */
#ifndef HY_MD_DIPOLE_H
#define HY_MD_DIPOLE_H

#include "md/domain/module.h"

extern const hy_module hy_dipole_module;

#endif

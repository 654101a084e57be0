/* The dipole of the whole molecules, and the term that it adds to an Ewald sum: for a medium of
 * finite permittivity around the periodic images (epsilon-surface), or for a slab between its
 * images (ewald-geometry = 3dc; Yeh and Berkowitz, J. Chem. Phys. 111, 3155). */
#ifndef HY_MD_DIPOLE_H
#define HY_MD_DIPOLE_H

#include "md/domain/module.h"

/* What every domain must know of the whole system. */
typedef struct hy_dipole_plan {
    float top, net_charge[2]; /* As in link.h. */
} hy_dipole_plan;

extern const hy_module hy_dipole_module;

hy_dipole_plan hy_plan_dipole(const hy_system *whole);

#endif

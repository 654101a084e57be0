/* Essential dynamics: constraints on the projections of a group of atoms on collective coordinates
 * (Amadei et al., J. Biomol. Struct. Dyn. 13, 615), and flooding potentials on them (Lange,
 * Schaefer and Grubmueller, J. Comput. Chem. 27, 1693). */
#ifndef HY_MD_ESSENTIAL_H
#define HY_MD_ESSENTIAL_H

#include "md/domain/module.h"

extern const hy_module hy_essential_module;

#endif

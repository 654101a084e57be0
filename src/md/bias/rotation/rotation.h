/* Enforced rotation: potentials that tie groups of atoms to references which turn at a steady rate
 * (Kutzner, Czub and Grubmueller, J. Chem. Theory Comput. 7, 1381). */
#ifndef HY_MD_ROTATION_H
#define HY_MD_ROTATION_H

#include "md/domain/module.h"

extern const hy_module hy_rotation_module;

#endif

/* NMR distance restraints. */
#ifndef HY_MD_DISTANCES_H
#define HY_MD_DISTANCES_H

#include "md/domain/module.h"

extern const hy_module hy_distances_module;

#endif

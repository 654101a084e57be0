/* NMR orientation restraints, without ensemble averaging. */
#ifndef HY_MD_ORIENTATION_H
#define HY_MD_ORIENTATION_H

#include "md/domain/module.h"

extern const hy_module hy_orientation_module;

#endif

/* An acceleration along x that varies as cos(2 pi z / height), from whose velocity profile the
 * viscosity follows (Hess, J. Chem. Phys. 116, 209). The profile is no part of the kinetic energy,
 * and thermostats leave it as it is. */
#ifndef HY_MD_COSINE_H
#define HY_MD_COSINE_H

#include "md/domain/module.h"

extern const hy_module hy_cosine_module;

#endif

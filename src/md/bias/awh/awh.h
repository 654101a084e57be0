/* The accelerated weight histogram method (Lindahl, Lidmar and Hess, J. Chem. Phys. 141, 044110):
 * biases on pull coordinates and on the lambda state, which adapt until sampling follows a target.
 */
#ifndef HY_MD_AWH_H
#define HY_MD_AWH_H

#include "md/domain/module.h"

extern const hy_module hy_awh_module;

/* Walkers search for pairs at multiples of this, so all can continue from there bit for bit. */
enum { HY_STEPS_BETWEEN_WALKERS_STOPS = 1000 };

#endif

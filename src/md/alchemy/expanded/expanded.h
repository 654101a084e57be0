/* Expanded ensembles: Monte Carlo moves among the lambda states, with weights that may adapt. In
 * simulated tempering the states have temperatures of their own. */
#ifndef HY_MD_EXPANDED_H
#define HY_MD_EXPANDED_H

#include "md/domain/module.h"

extern const hy_module hy_expanded_module;

#endif

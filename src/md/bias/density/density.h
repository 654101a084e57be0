/* Density-guided simulation: forces that make the density of a group of atoms resemble a map
 * (Blau, Yvonnesdotter and Lindahl, PLoS Comput. Biol. 19, e1011255). */
#ifndef HY_MD_DENSITY_H
#define HY_MD_DENSITY_H

#include "md/domain/module.h"

extern const hy_module hy_density_module;

#endif

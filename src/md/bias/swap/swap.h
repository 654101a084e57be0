/* Computational electrophysiology: two membranes split the box into compartments, and ions trade
 * places with solvent molecules to keep their numbers in each. The ions that pass each channel are
 * counted (Kutzner, Grubmueller, de Groot and Zachariae, Biophys. J. 101, 809). */
#ifndef HY_MD_SWAP_H
#define HY_MD_SWAP_H

#include "md/domain/module.h"

extern const hy_module hy_swap_module;

#endif

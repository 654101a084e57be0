/* The non-bonded energies between groups of atoms (energygrps).
 *
 * They take a pass of their own over the pair list, in steps that compute energies. It changes no
 * force and no total.
 */
#ifndef HY_MD_ENERGY_GROUPS_H
#define HY_MD_ENERGY_GROUPS_H

#include "md/domain/module.h"

extern const hy_module hy_energy_groups_module;

/* Buffers for a method that adds group energies itself (pairs/group_accumulator.h): an int32_t for
 * each atom and guest, and the sums. */
#define HY_GROUP_OF_ATOM "energy group of each atom"
#define HY_GROUP_ENERGIES "energies between groups"

#endif

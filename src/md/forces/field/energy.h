/* The energy -E . M of the dipole M of whole molecules in an applied field.
 *
 * As in GROMACS it is in no term of the energy file. It is part of dH/dlambda and of the
 * differences between lambda states, and it counts in moves between temperatures.
 */
#ifndef HY_MD_FIELD_ENERGY_H
#define HY_MD_FIELD_ENERGY_H

#include "md/domain/module.h"

extern const hy_module hy_field_energy_module;

/* The name of an unlisted term, which is there unless hy_field_drives holds or there is no field.
 */
#define HY_FIELD_ENERGY "energy in the electric field"

/* Whether the field changes, or acts on ions, so that the system has no equilibrium. */
bool hy_field_drives(const hy_system *system);

#endif

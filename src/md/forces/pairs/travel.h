/* How far the atoms of a run input travel while a pair list lasts. */
#ifndef HY_MD_PAIR_TRAVEL_H
#define HY_MD_PAIR_TRAVEL_H

#include "system/system.h"

/* The highest temperature that a thermostat sets, in K; 0 without one. */
double hy_thermostat_temperature(const hy_system *system);
/* That of the input's velocities. */
double hy_starting_temperature(const hy_system *system);
double hy_degrees_of_freedom(const hy_system *system);

/* Sets the variance of each atom's travel along one axis, in nm^2, over `time` (ps) at
 * `temperature` (K). Atoms fly freely at thermal speeds or turn about those that hold them, which
 * overstates their travel; Brownian atoms diffuse. */
void hy_travel_variances(const hy_system *system, const hy_molecule_type *molecule,
                         double temperature, double time, double *variance);

#endif

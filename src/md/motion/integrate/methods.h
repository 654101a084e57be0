/* Which ways of moving the atoms an input asks for. */
#ifndef HY_MD_INTEGRATE_METHODS_H
#define HY_MD_INTEGRATE_METHODS_H

#include "system/system.h"

enum { HY_ALL_AXES = 7 };

/* A bit for each axis along which the atom is frozen. */
int hy_frozen_axes(const hy_system *system, int atom);
bool hy_freezes(const hy_system *system);
bool hy_accelerates(const hy_system *system);
bool hy_box_shears(const hy_system *system);
bool hy_has_collisions(const hy_system *system); /* Of Andersen's thermostat. */
bool hy_undoes_drift(const hy_system *system);   /* comm-mode = linear-acceleration-correction */
bool hy_uses_shake(const hy_system *system);

/* Whether its steps have something that the one-kernel update leaves out. */
bool hy_needs_stages(const hy_system *system);

/* The inverse of the mass that the integrator and the constraints give an atom, in 1/u. */
float hy_inertial_inv_mass(const hy_system *system, int atom, double mass);

/* The first combination of these methods in the input that is not implemented, or NULL. */
const char *hy_moves_unsupported(const hy_system *system);

#endif

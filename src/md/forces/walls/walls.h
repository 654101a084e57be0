/* Walls at the bottom and the top of a system that is not periodic in z.
 *
 * The rest of the engine knows only periodic boxes. Between walls it gets one that is stretched in
 * z, with vacuum above the system's box. That is also the box that the mesh needs
 * (wall-ewald-zfac).
 */
#ifndef HY_MD_WALLS_H
#define HY_MD_WALLS_H

#include "md/domain/module.h"

extern const hy_module hy_walls_module;

/* It registers each wall's energy, which is also part of HY_TERM_LJ, as an unlisted term. */
#define HY_LOWER_WALL_TERM "Lower wall"
#define HY_UPPER_WALL_TERM "Upper wall"
/* A buffer of hy_float2: each atom's energy with the two, at the latest step with energies. */
#define HY_WALL_ENERGIES "wall energies"

#endif

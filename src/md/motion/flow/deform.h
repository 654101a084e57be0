/* A box whose elements change at given rates (deform), and the linear flow that goes with that.
 *
 * An atom's images then differ in velocity. Between steps the velocities include the flow, as
 * GROMACS's files have them. Within a step they are peculiar: they leave it out, and so are the
 * same in every image. The search, the constraints, the thermostats and the kinetic energy
 * therefore need to know nothing of the flow.
 */
#ifndef HY_MD_DEFORM_H
#define HY_MD_DEFORM_H

#include "md/domain/module.h"

extern const hy_module hy_deform_module;

/* Gives atoms that were moved from `before` to their images at `x` the velocities of those. */
void hy_deform_follow_images(const hy_system *system, int64_t step, const float box[3][3],
                             float (*before)[3], float (*x)[3], float (*v)[3]);

#endif

/* Which periodic images of its atoms make up a rotation group, where no earlier step tells. */
#ifndef HY_MD_ROTATION_GATHER_H
#define HY_MD_ROTATION_GATHER_H

#include "md/bias/rotation/plan.h"
#include "md/domain/box.h"

/* `x` has the positions of all the plan's members, in whole molecules. Those of the group are
 * replaced by their images. */
hy_status hy_rotation_gather(const hy_system *system, const hy_rotation_plan *plan, int group,
                             hy_box box, double time, hy_vec3 *x, hy_error *err);

#endif

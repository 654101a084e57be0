/* Chooses the fastest splitting, cut-off, grid and window that are as accurate as an input's PME.
 * The choice follows from the input and the kind of device, never from a clock. */
#ifndef HY_MD_PROLATE_TUNING_H
#define HY_MD_PROLATE_TUNING_H

#include "md/domain/box_range.h"
#include "md/forces/prolate/cost.h"
#include "md/forces/prolate/fit.h"
#include "system/system.h"

/* Why a system with PME keeps its own splitting whatever its target, in words for the log; or NULL.
 */
const char *hy_reason_not_to_tune(const hy_system *system);

/* `beta` is that of the input's PME. Leaves the splitting without terms where that PME stands. */
hy_status hy_tune_electrostatics(const hy_system *system, double beta, const hy_workload *workload,
                                 hy_prolate *out, hy_error *err);

/* Of a splitting that was tuned for this system in this box; stretched as the engine's box is. */
hy_box_range hy_tuning_range(const hy_system *system, const double tuned[3][3]);
/* Whether that range holds the box of a state. */
bool hy_tuning_covers(const hy_system *system, const double tuned[3][3], const float box[3][3]);

#endif

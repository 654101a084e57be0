/* The simulations of -multidir as walkers that share the biases of AWH, or restraints. */
#ifndef HY_RUN_WALKERS_H
#define HY_RUN_WALKERS_H

#include "run/run.h"

/* The first meeting of a team without replica exchange, once the input is read. If any member
 * shares a bias, it checks that all can, counts each bias's walkers into the input, and sets
 * run->is_walker. */
hy_status hy_walkers_find(hy_run *run, hy_error *err);
/* From the introductions. */
hy_status hy_walkers_check_steps(const hy_run *run, const hy_team_report *all, hy_error *err);

/* For the engine. */
hy_walkers hy_walkers_of(hy_run *run);

void hy_walkers_say(hy_run *run);

#endif

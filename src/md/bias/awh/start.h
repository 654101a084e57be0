/* The state that AWH starts from, on the host: a new one, or a checkpoint's. */
#ifndef HY_MD_AWH_START_H
#define HY_MD_AWH_START_H

#include "md/bias/awh/plan.h"

/* Fills in the whole of `state`, and for each point the user's weight in the target. */
hy_status hy_awh_first_state(const hy_awh_plan *plan, double *state, double *user_weights,
                             hy_error *err);

/* Checks that a saved state suits the plan, and does the updates that GROMACS has put off. */
hy_status hy_awh_resume_state(const hy_awh_plan *plan, double *state, hy_error *err);

#endif

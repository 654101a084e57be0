/* Which inputs can exchange configurations. Each configuration must be one that every replica could
 * have, and they must move in the same way. What gives it its energy may differ. */
#ifndef HY_RUN_REPLICAS_H
#define HY_RUN_REPLICAS_H

#include "run/run.h"

/* Checks this input by itself, and fills in the part of the introduction that is for exchange. */
hy_status hy_replica_describe(const hy_run *run, hy_introduction *mine, hy_error *err);

/* Checks the introductions against each other. */
hy_status hy_replicas_check(const hy_run *run, const hy_team_report *all, hy_error *err);

bool hy_replicas_differ_in_lambda(const hy_team_report *all, int count);
/* Whether a swap must be judged by evaluating each configuration in the other's system. */
bool hy_replicas_differ_in_hamiltonian(const hy_run *run, const hy_team_report *all);

#endif

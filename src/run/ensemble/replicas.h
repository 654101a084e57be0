/* Which inputs can exchange configurations. A swap is judged by the energy that each replica
 * computes for itself, so they must agree in everything but what that judgement takes into account.
 */
#ifndef HY_RUN_REPLICAS_H
#define HY_RUN_REPLICAS_H

#include "run/run.h"

/* Checks this input by itself, and fills in the part of the introduction that is for exchange. */
hy_status hy_replica_describe(const hy_run *run, hy_introduction *mine, hy_error *err);

/* Checks the introductions against each other. */
hy_status hy_replicas_check(const hy_run *run, const hy_team_report *all, hy_error *err);

bool hy_replicas_differ_in_lambda(const hy_team_report *all, int count);

#endif

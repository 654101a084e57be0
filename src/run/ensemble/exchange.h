/* One replica's part in replica exchange. Each directory keeps its temperature and its
 * Hamiltonian, and the configurations move. */
#ifndef HY_RUN_EXCHANGE_H
#define HY_RUN_EXCHANGE_H

#include "run/run.h"

/* Replicas meet at multiples of this and of the exchange interval. Only there can they stop. */
enum { HY_STEPS_BETWEEN_MEETINGS = 1000 };

/* From the replicas' introductions. It may change the input's ld-seed, so make the engine after it.
 */
hy_status hy_exchange_create(hy_run *run, const hy_team_report *all, hy_exchange **out,
                             hy_error *err);
void hy_exchange_destroy(hy_exchange *exchange);

bool hy_exchange_meets(const hy_exchange *exchange, int64_t step);
/* At a meeting, with run->state saved: attempts an exchange if one is due. Afterwards run->state is
 * what the engine goes on from. */
hy_status hy_exchange_step(hy_exchange *exchange, hy_error *err);

void hy_exchange_log_start(hy_exchange *exchange);
void hy_exchange_log_statistics(const hy_exchange *exchange);

#endif

/* Solute tempering (system/tempering.h) from one input. The first replica is the input's system.
 * The solute's temperature rises from there by one ratio, to options->solute_temperature in the
 * last. */
#ifndef HY_RUN_LADDER_H
#define HY_RUN_LADDER_H

#include "run/run.h"

/* Turns run->system into this replica's. */
hy_status hy_ladder_temper(hy_run *run, hy_error *err);
/* Once the log is open. */
void hy_ladder_say(hy_run *run);

#endif

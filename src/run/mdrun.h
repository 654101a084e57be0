/* The entry to the run layer: one simulation, or many side by side. */
#ifndef HY_RUN_MDRUN_H
#define HY_RUN_MDRUN_H

#include "base/error.h"
#include "run/options.h"

/* Runs every simulation that falls to this process. With several, each failure goes to the listener
 * as it happens, and err only counts them. With several and PLUMED, it changes the working
 * directory. */
hy_status hy_run_ensemble(const hy_run_options *options, hy_error *err);

#endif

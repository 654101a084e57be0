/* How many threads the simulations of a process get, and whether its cores suffice for them. */
#ifndef HY_RUN_THREADS_H
#define HY_RUN_THREADS_H

#include "comm/ranks.h"
#include "run/options.h"

/* For each domain on the CPU, in a process that may use `cores`. 0 leaves it to the device
 * layer. */
int hy_threads_for_each(const hy_run_options *options, const hy_ranks *ranks, int cores);

/* Fails, with a warning for the user, if an MPI launcher has bound the process to fewer cores than
 * it has work for. `threads` is what each domain runs. */
hy_status hy_check_binding(const hy_run_options *options, const hy_ranks *ranks, int cores,
                           int threads, bool on_cpu, hy_error *err);

#endif

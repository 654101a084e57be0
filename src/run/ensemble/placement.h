/* Which device and which cores each simulation of this process gets, or each of its domains. */
#ifndef HY_RUN_PLACEMENT_H
#define HY_RUN_PLACEMENT_H

#include "comm/ranks.h"
#include "device/device.h"
#include "run/options.h"

typedef struct hy_placement hy_placement;

hy_status hy_placement_create(const hy_run_options *options, const hy_ranks *ranks,
                              hy_placement **out, hy_error *err);
/* Closes the devices. Accepts NULL. */
void hy_placement_destroy(hy_placement *placement);

/* Call it once, from the simulation's own thread, or that of another of its domains in this
 * process, which it may pin. The domains of a machine take the GPUs in turn, and those on one GPU
 * share a handle. */
hy_status hy_placement_device(hy_placement *placement, int simulation, int thread, hy_device **dev,
                              hy_error *err);
/* After that: whether a simulation has more threads than there are devices for it. */
bool hy_placement_shares_gpus(const hy_placement *placement);

/* Why a GPU was passed over, or "". */
const char *hy_placement_notes(const hy_placement *placement, const hy_device *dev);

#endif

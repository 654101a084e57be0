/* No device and driver are trusted with a set of kernels until they have once matched the CPU. */
#ifndef HY_RUN_FIRST_USE_H
#define HY_RUN_FIRST_USE_H

#include "md/engine/md.h"

/* As hy_md_create, and the simulation is the same whether or not there was a comparison. */
hy_status hy_md_create_verified(hy_device *dev, hy_crew *crew, const hy_system *system, hy_md **out,
                                hy_error *err);

#endif

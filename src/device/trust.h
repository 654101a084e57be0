/* A record, in the disk cache, of the sets of kernels that have been seen to give right results. */
#ifndef HY_DEVICE_TRUST_H
#define HY_DEVICE_TRUST_H

#include "device/cache.h"
#include "device/device.h"

/* Stands for the device, its driver, its compiler and all the programs that it has been asked for.
 */
hy_cache_key hy_kernel_set_of(hy_device *dev);

bool hy_kernel_set_is_trusted(const hy_cache_key *set);
void hy_kernel_set_trust(const hy_cache_key *set);

#endif

#include "blas/handle.h"

#include "base/alloc.h"

void hy_blas_device_init(hy_blas_device *device, hy_device *dev)
{
    *device = (hy_blas_device){.dev = dev, .info = *hy_device_describe(dev)};
    pthread_mutex_init(&device->lock, NULL);
}

void hy_blas_device_release(hy_blas_device *device)
{
    pthread_mutex_destroy(&device->lock);
    free(device->tuning);
}

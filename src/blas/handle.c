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

/* Takes over dev, which the caller has tried to open with the given status. */
static hy_status create(hy_status status, hy_device *dev, void *queue, hy_blas **out, hy_error *err)
{
    struct {
        hy_blas blas;
        hy_blas_device device;
    } *both = NULL;

    *out = NULL;
    if (status == HY_OK)
        status = HY_NEW(&both, 1, err);
    if (status != HY_OK) {
        hy_device_close(dev);
        return status;
    }
    hy_blas_device_init(&both->device, dev);
    both->blas = (hy_blas){.device = &both->device, .is_public = true, .queue = queue};
    *out = &both->blas;
    return HY_OK;
}

hy_status hy_blas_create_opencl(void *queue, hy_blas **out, hy_error *err)
{
    hy_device *dev = NULL;
    const hy_status status = hy_device_adopt_opencl_queue(queue, &dev, err);

    return create(status, dev, queue, out, err);
}

hy_status hy_blas_create_cuda(void *stream, hy_blas **out, hy_error *err)
{
    hy_device *dev = NULL;
    const hy_status status = hy_device_adopt_cuda(NULL, &dev, err);

    return create(status, dev, stream, out, err);
}

hy_status hy_blas_set_queue(hy_blas *blas, void *queue, hy_error *err)
{
    hy_stream *trial = NULL;

    if (!blas)
        return hy_fail(err, HY_INVALID, "the handle is NULL");
    HY_TRY(hy_stream_adopt(blas->device->dev, queue, &trial, err));
    hy_stream_destroy(trial);
    hy_stream_destroy(blas->stream);
    blas->stream = NULL;
    blas->queue = queue;
    return HY_OK;
}

void hy_blas_destroy(hy_blas *blas)
{
    if (!blas)
        return;
    hy_stream_destroy(blas->stream);
    hy_blas_device_release(blas->device);
    hy_device_close(blas->device->dev);
    free(blas);
}

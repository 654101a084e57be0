/* The CUDA back end's own declarations. */
#ifndef HY_DEVICE_CUDA_H
#define HY_DEVICE_CUDA_H

#include "device/backend.h"
#include "device/cuda/api.h"
#include "device/cuda/compiler.h"

typedef struct {
    hy_cuda_api api;
    hy_nvrtc nvrtc;
    int device;
    void *context;
    bool retained; /* The context is the device's primary one, and we hold a reference. */
    void *pool;    /* NULL if the device has no memory pools. */
} hy_cuda;

static inline hy_cuda *hy_cuda_of(const hy_device *dev)
{
    return dev->state;
}

/* Pops the context and passes `status` on. */
hy_status hy_cuda_leave(const hy_cuda *cuda, hy_status status);

static inline bool hy_cuda_is_current(const hy_cuda *cuda)
{
    void *current = NULL;

    return cuda->api.CtxGetCurrent(&current) == 0 && current == cuda->context;
}

/* Calls a function in the device's context, and leaves the thread's own context as it was. */
#define HY_CUDA(cuda, err, name, ...)                                                              \
    (hy_cuda_is_current(cuda) ? HY_CUDA_CALL(&(cuda)->api, err, name, __VA_ARGS__)                 \
     : HY_CUDA_CALL(&(cuda)->api, err, CtxPushCurrent, (cuda)->context) == HY_OK                   \
         ? hy_cuda_leave(cuda, HY_CUDA_CALL(&(cuda)->api, err, name, __VA_ARGS__))                 \
         : HY_DEVICE)

hy_status hy_cuda_launch(hy_stream *stream, hy_kernel *kernel, const hy_grid *grid,
                         const hy_arg *args, int count, hy_error *err);

/* Each fills in its part of the table. */
void hy_cuda_stream_ops(hy_backend_ops *ops);
void hy_cuda_memory_ops(hy_backend_ops *ops);
void hy_cuda_kernel_ops(hy_backend_ops *ops);

#endif

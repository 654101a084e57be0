/* A device that describes itself as a GPU, keeps account of memory, and runs no kernel. It is the
 * host's back end, less the launches. */
#include "device/backend.h"

#include <stdint.h>

static hy_status kernel_create(hy_kernel *kernel, hy_error *err)
{
    (void)kernel, (void)err;
    return HY_OK;
}

static hy_status launch(hy_stream *stream, hy_kernel *kernel, const hy_grid *grid,
                        const hy_arg *args, int count, hy_error *err)
{
    (void)stream, (void)kernel, (void)grid, (void)args, (void)count, (void)err;
    return HY_OK;
}

hy_status hy_dry_open(hy_device *dev, hy_error *err)
{
    HY_TRY(hy_host_open(dev, 1, err));
    dev->ops.kernel_create = kernel_create;
    dev->ops.launch = launch;
    /* The limits are those of NVIDIA's H100, with memory for anything. */
    dev->info = (hy_device_info){.backend = HY_BACKEND_CUDA,
                                 .spec = "dry",
                                 .name = "a GPU",
                                 .is_gpu = true,
                                 .has_double = true,
                                 .has_int64_atomics = true,
                                 .native_subgroups = true,
                                 .early_starts = true,
                                 .nvidia_arch = 90,
                                 .compute_units = 132,
                                 .max_group_size = 1024,
                                 .local_bytes = 48 << 10,
                                 .dynamic_local_bytes = 227 << 10,
                                 .global_bytes = PTRDIFF_MAX};
    return HY_OK;
}

/* Finding CUDA devices, and their contexts. A device works only if there is an NVRTC for it. */
#include "base/alloc.h"
#include "device/cuda/cuda.h"

#include <stdio.h>
#include <unistd.h>

/* Temporary memory that the pool keeps when the device is idle. */
enum { POOL_KEEPS_BYTES = 256 << 20 };

hy_status hy_cuda_leave(const hy_cuda *cuda, hy_status status)
{
    void *popped = NULL;

    cuda->api.CtxPopCurrent(&popped);
    return status;
}

static int attribute(const hy_cuda *cuda, int which)
{
    int value = 0;

    cuda->api.DeviceGetAttribute(&value, which, cuda->device);
    return value;
}

static hy_status find_device(hy_cuda *cuda, int index, hy_error *err)
{
    int count = 0;

    HY_TRY(hy_cuda_load(&cuda->api, err));
    HY_TRY(HY_CUDA_CALL(&cuda->api, err, DeviceGetCount, &count));
    if (index >= count)
        return hy_fail(err, HY_DEVICE, "CUDA finds %d device%s", count, count == 1 ? "" : "s");
    return HY_CUDA_CALL(&cuda->api, err, DeviceGet, &cuda->device, index);
}

static hy_status describe(hy_cuda *cuda, hy_device_info *info, hy_error *err)
{
    const hy_cuda_api *api = &cuda->api;

    *info = (hy_device_info){
        .backend = HY_BACKEND_CUDA,
        .vendor = "NVIDIA Corporation",
        .is_gpu = true,
        .has_double = true,
        .has_int64_atomics = true,
        .native_subgroups = true,
        .nvidia_arch = 10 * attribute(cuda, HY_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                       attribute(cuda, HY_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
        .compute_units = attribute(cuda, HY_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .max_group_size = attribute(cuda, HY_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        .local_bytes = (size_t)attribute(cuda, HY_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
        .dynamic_local_bytes =
            (size_t)attribute(cuda, HY_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
    };
    info->dynamic_local_bytes = HY_MAX(info->dynamic_local_bytes, info->local_bytes);
    snprintf(info->spec, sizeof info->spec, "cuda:%d", cuda->device);
    snprintf(info->driver, sizeof info->driver, "CUDA %d.%d", api->version / 1000,
             api->version % 1000 / 10);
    HY_TRY(HY_CUDA_CALL(api, err, DeviceGetName, info->name, sizeof info->name, cuda->device));
    /* Graphs keep such launches from CUDA 12.3 on. */
    info->early_starts = info->nvidia_arch >= 90 && api->version >= 12030;
    HY_TRY(HY_CUDA_CALL(api, err, DeviceTotalMem, &info->global_bytes, cuda->device));

    const hy_status status =
        hy_nvrtc_find(api->version / 1000, info->nvidia_arch, &cuda->nvrtc, err);
    if (status != HY_OK)
        hy_error_prefix(err, "%s", info->name);
    snprintf(info->compiler, sizeof info->compiler, "NVRTC %d.%d", cuda->nvrtc.major,
             cuda->nvrtc.minor);
    info->has_wgmma = hy_nvrtc_has_wgmma(&cuda->nvrtc, info->nvidia_arch);
    return status;
}

int hy_cuda_count(hy_error *why)
{
    const bool has_card = access("/dev/nvidiactl", F_OK) == 0;
    hy_cuda_api api;
    int count = 0;

    if (hy_cuda_load(&api, has_card ? why : NULL) == HY_OK)
        HY_CUDA_CALL(&api, why, DeviceGetCount, &count);
    return count;
}

hy_status hy_cuda_describe(int index, hy_device_info *info, hy_error *err)
{
    hy_cuda cuda = {0};

    HY_TRY(find_device(&cuda, index, err));
    return describe(&cuda, info, err);
}

static void close_device(hy_device *dev)
{
    const hy_cuda *cuda = hy_cuda_of(dev);

    if (cuda->pool)
        HY_CUDA(cuda, NULL, MemPoolDestroy, cuda->pool);
    if (cuda->retained)
        cuda->api.DevicePrimaryCtxRelease(cuda->device);
}

static hy_status start(hy_device *dev, hy_error *err)
{
    dev->state = hy_allocate(1, sizeof(hy_cuda), err);
    if (!dev->state)
        return HY_NO_MEMORY;
    dev->ops.close = close_device;
    hy_cuda_stream_ops(&dev->ops);
    hy_cuda_memory_ops(&dev->ops);
    hy_cuda_kernel_ops(&dev->ops);
    return HY_OK;
}

/* A pool of our own, so that its settings do not touch the rest of the process. */
static hy_status create_pool(hy_cuda *cuda, hy_error *err)
{
    const hy_cuda_pool_properties properties = {.allocation_type = HY_CU_MEM_ALLOCATION_TYPE_PINNED,
                                                .location_type = HY_CU_MEM_LOCATION_TYPE_DEVICE,
                                                .location_id = cuda->device};
    uint64_t keep = POOL_KEEPS_BYTES;

    if (!attribute(cuda, HY_CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED))
        return HY_OK;
    HY_TRY(HY_CUDA(cuda, err, MemPoolCreate, &cuda->pool, &properties));
    return HY_CUDA(cuda, err, MemPoolSetAttribute, cuda->pool, HY_CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
                   &keep);
}

static hy_status finish(hy_device *dev, hy_error *err)
{
    hy_cuda *cuda = hy_cuda_of(dev);

    HY_TRY(describe(cuda, &dev->info, err));
    dev->caches_binaries = true;
    snprintf(dev->compiler, sizeof dev->compiler, "%s",
             hy_cache_key_of((const char *[]){cuda->nvrtc.path, dev->info.compiler, NULL}).hex);
    return create_pool(cuda, err);
}

hy_status hy_cuda_open(hy_device *dev, int index, hy_error *err)
{
    HY_TRY(start(dev, err));
    hy_cuda *cuda = hy_cuda_of(dev);
    HY_TRY(find_device(cuda, index, err));
    HY_TRY(HY_CUDA_CALL(&cuda->api, err, DevicePrimaryCtxRetain, &cuda->context, cuda->device));
    cuda->retained = true;
    return finish(dev, err);
}

hy_status hy_cuda_adopt(hy_device *dev, void *context, hy_error *err)
{
    HY_TRY(start(dev, err));
    hy_cuda *cuda = hy_cuda_of(dev);
    HY_TRY(hy_cuda_load(&cuda->api, err));
    if (!context)
        HY_TRY(HY_CUDA_CALL(&cuda->api, err, CtxGetCurrent, &context));
    if (!context)
        return hy_fail(err, HY_INVALID, "this thread has no current CUDA context");
    cuda->context = context;
    HY_TRY(HY_CUDA(cuda, err, CtxGetDevice, &cuda->device));
    return finish(dev, err);
}

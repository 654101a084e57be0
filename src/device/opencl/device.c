/* Finding OpenCL devices, and what each can do. They are numbered across platforms, GPUs first. */
#include "base/alloc.h"
#include "device/opencl/opencl.h"

#include <stdio.h>
#include <string.h>

enum { MAX_DEVICES = 64, MAX_GROUP_SIZE = 1024 };

static bool is_listed(cl_device_id device, const cl_device_id *devices, int count)
{
    for (int i = 0; i < count; i++)
        if (devices[i] == device)
            return true;
    return false;
}

/* A device may be of several types, and a loader may list a platform twice. */
static int list_devices(const hy_opencl_api *api, cl_device_id devices[MAX_DEVICES])
{
    static const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR,
                                           CL_DEVICE_TYPE_CPU};
    cl_platform_id platforms[16];
    cl_uint platform_count = 0;
    int count = 0;

    if (api->GetPlatformIDs(HY_COUNT(platforms), platforms, &platform_count) != CL_SUCCESS)
        return 0;
    for (size_t t = 0; t < HY_COUNT(types); t++) {
        for (size_t p = 0; p < HY_MIN(platform_count, HY_COUNT(platforms)); p++) {
            cl_device_id found[MAX_DEVICES];
            cl_uint found_count = 0;

            if (api->GetDeviceIDs(platforms[p], types[t], MAX_DEVICES, found, &found_count) !=
                CL_SUCCESS)
                continue;
            for (cl_uint i = 0; i < HY_MIN(found_count, MAX_DEVICES) && count < MAX_DEVICES; i++)
                if (!is_listed(found[i], devices, count))
                    devices[count++] = found[i];
        }
    }
    return count;
}

static hy_status find_device(hy_opencl_api *api, int index, cl_device_id *device, hy_error *err)
{
    cl_device_id devices[MAX_DEVICES];

    HY_TRY(hy_opencl_load(api, err));
    const int count = list_devices(api, devices);
    if (index >= count)
        return hy_fail(err, HY_DEVICE, "OpenCL finds %d device%s", count, count == 1 ? "" : "s");
    *device = devices[index];
    return HY_OK;
}

static size_t subgroup_bytes(const hy_device_info *info)
{
    return info->native_subgroups ? 0 : sizeof(uint64_t) * (size_t)info->max_group_size;
}

static hy_status describe(const hy_opencl_api *api, cl_device_id device, int index,
                          hy_device_info *info, hy_error *err)
{
    cl_device_type type = 0;

    HY_TRY(hy_opencl_check(api->GetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL),
                           "clGetDeviceInfo", err));
    *info = (hy_device_info){
        .backend = HY_BACKEND_OPENCL,
        .is_gpu = type & CL_DEVICE_TYPE_GPU,
        .has_double = hy_opencl_has_extension(api, device, "cl_khr_fp64"),
        .has_int64_atomics = hy_opencl_has_extension(api, device, "cl_khr_int64_base_atomics"),
        .compute_units = (int)hy_opencl_number(api, device, CL_DEVICE_MAX_COMPUTE_UNITS),
        .max_group_size = (int)HY_MIN(hy_opencl_number(api, device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                                      MAX_GROUP_SIZE),
        .global_bytes = hy_opencl_number(api, device, CL_DEVICE_GLOBAL_MEM_SIZE),
    };
    snprintf(info->spec, sizeof info->spec, index < 0 ? "opencl" : "opencl:%d", index);
    hy_opencl_text(api, device, CL_DEVICE_NAME, info->name, sizeof info->name);
    hy_opencl_text(api, device, CL_DEVICE_VENDOR, info->vendor, sizeof info->vendor);
    hy_opencl_text(api, device, CL_DRIVER_VERSION, info->driver, sizeof info->driver);
    hy_opencl_text(api, device, CL_DEVICE_OPENCL_C_VERSION, info->compiler, sizeof info->compiler);
    if (!hy_opencl_number(api, device, CL_DEVICE_AVAILABLE) ||
        !hy_opencl_number(api, device, CL_DEVICE_COMPILER_AVAILABLE))
        return hy_fail(err, HY_DEVICE, "%s is not available, or has no compiler", info->name);

    if (hy_opencl_has_extension(api, device, "cl_nv_device_attribute_query"))
        info->nvidia_arch =
            (int)(10 * hy_opencl_number(api, device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                  hy_opencl_number(api, device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
    info->native_subgroups = info->nvidia_arch > 0;
    info->relax_group_size = strstr(info->name, "Adreno");

    const size_t local_bytes = hy_opencl_number(api, device, CL_DEVICE_LOCAL_MEM_SIZE);
    info->local_bytes = local_bytes - HY_MIN(subgroup_bytes(info), local_bytes);
    info->dynamic_local_bytes = info->local_bytes;
    return HY_OK;
}

int hy_opencl_count(hy_error *why)
{
    hy_opencl_api api;
    cl_device_id devices[MAX_DEVICES];

    (void)why; /* Without OpenCL's loader or a platform there is no sign of a GPU. */
    return hy_opencl_load(&api, NULL) == HY_OK ? list_devices(&api, devices) : 0;
}

hy_status hy_opencl_describe(int index, hy_device_info *info, hy_error *err)
{
    hy_opencl_api api;
    cl_device_id device = NULL;

    HY_TRY(find_device(&api, index, &device, err));
    return describe(&api, device, index, info, err);
}

static void close_device(hy_device *dev)
{
    hy_opencl *cl = hy_opencl_of(dev);

    hy_opencl_release_spares(cl);
    if (cl->context)
        cl->api.ReleaseContext(cl->context);
    if (cl->device)
        cl->api.ReleaseDevice(cl->device);
}

static hy_status start(hy_device *dev, hy_error *err)
{
    dev->state = hy_allocate(1, sizeof(hy_opencl), err);
    if (!dev->state)
        return HY_NO_MEMORY;
    dev->ops.close = close_device;
    hy_opencl_stream_ops(&dev->ops);
    hy_opencl_memory_ops(&dev->ops);
    hy_opencl_kernel_ops(&dev->ops);
    return HY_OK;
}

static hy_status take_device(hy_device *dev, cl_device_id device, int index, hy_error *err)
{
    hy_opencl *cl = hy_opencl_of(dev);

    HY_TRY(hy_opencl_check(cl->api.RetainDevice(device), "clRetainDevice", err));
    cl->device = device;
    HY_TRY(describe(&cl->api, device, index, &dev->info, err));
    cl->exact_division = hy_opencl_number(&cl->api, device, CL_DEVICE_SINGLE_FP_CONFIG) &
                         CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    if (!dev->info.native_subgroups)
        cl->subgroup_language = hy_opencl_subgroup_language(&cl->api, device);
    dev->info.bonus_local_bytes = hy_opencl_bonus_local_bytes(cl, &dev->info);
    dev->subgroup_bytes = subgroup_bytes(&dev->info);
    /* There the slots are only a reserve, which a kernel without subgroups may have. */
    if (cl->subgroup_language)
        dev->info.bonus_local_bytes = dev->subgroup_bytes;
    hy_opencl_text(&cl->api, device, CL_DEVICE_VERSION, dev->compiler, sizeof dev->compiler);

    /* PoCL has a disk cache of its own, and to hand out a binary it compiles every kernel an extra
     * time. It gets ours only when the user names one. */
    const char *folder = getenv("HALYARD_CACHE_DIR");

    cl->is_pocl = strcasestr(dev->compiler, "pocl");
    dev->caches_binaries = !cl->is_pocl || (folder && *folder);
    return HY_OK;
}

cl_context hy_opencl_create_context(const hy_opencl *cl, cl_int *code)
{
    const cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM,
        (cl_context_properties)hy_opencl_number(&cl->api, cl->device, CL_DEVICE_PLATFORM), 0};

    return cl->api.CreateContext(properties, 1, &cl->device, NULL, NULL, code);
}

hy_status hy_opencl_open(hy_device *dev, int index, hy_error *err)
{
    cl_device_id device = NULL;
    cl_int code = CL_SUCCESS;

    HY_TRY(start(dev, err));
    hy_opencl *cl = hy_opencl_of(dev);
    HY_TRY(find_device(&cl->api, index, &device, err));
    HY_TRY(take_device(dev, device, index, err));
    cl->context = hy_opencl_create_context(cl, &code);
    return hy_opencl_check(code, "clCreateContext", err);
}

hy_status hy_opencl_adopt(hy_device *dev, void *context, void *device, hy_error *err)
{
    HY_TRY(start(dev, err));
    hy_opencl *cl = hy_opencl_of(dev);
    HY_TRY(hy_opencl_load(&cl->api, err));
    HY_TRY(hy_opencl_check(cl->api.RetainContext(context), "clRetainContext", err));
    cl->context = context;
    return take_device(dev, device, -1, err);
}

hy_status hy_opencl_adopt_queue(hy_device *dev, void *queue, hy_error *err)
{
    hy_opencl_api api;
    void *context = NULL, *device = NULL;

    HY_TRY(hy_opencl_load(&api, err));
    if (!queue ||
        api.GetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL) !=
            CL_SUCCESS ||
        api.GetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL) != CL_SUCCESS)
        return hy_fail(err, HY_INVALID, "the OpenCL command queue is not valid");
    return hy_opencl_adopt(dev, context, device, err);
}

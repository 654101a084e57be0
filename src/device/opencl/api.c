/* Opening the OpenCL loader, asking it about a device, and naming its errors. */
#include "base/alloc.h"
#include "device/library.h"
#include "device/opencl/opencl.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define SYMBOL(name) {"cl" #name, offsetof(hy_opencl_api, name)},

hy_status hy_opencl_load(hy_opencl_api *api, hy_error *err)
{
    static const hy_symbol symbols[] = {HY_OPENCL_FUNCTIONS(SYMBOL)};
    void *library = hy_library_load("libOpenCL.so.1", symbols, HY_COUNT(symbols), api, err);

    if (!library)
        return HY_DEVICE;
    *(void **)&api->GetKernelSubGroupInfo = dlsym(library, "clGetKernelSubGroupInfo");
    return HY_OK;
}

/* For properties of 4 or 8 bytes. */
uint64_t hy_opencl_number(const hy_opencl_api *api, cl_device_id device, cl_device_info property)
{
    union {
        uint32_t narrow;
        uint64_t wide;
    } value = {0};
    size_t bytes = 0;

    if (api->GetDeviceInfo(device, property, sizeof value, &value, &bytes) != CL_SUCCESS)
        return 0;
    return bytes == sizeof value.wide ? value.wide : value.narrow;
}

void hy_opencl_text(const hy_opencl_api *api, cl_device_id device, cl_device_info property,
                    char *text, int capacity)
{
    char whole[1024] = "";

    api->GetDeviceInfo(device, property, sizeof whole - 1, whole, NULL);
    snprintf(text, (size_t)capacity, "%.*s", capacity - 1, whole);
}

bool hy_opencl_has_extension(const hy_opencl_api *api, cl_device_id device, const char *name)
{
    size_t bytes = 0;
    bool found = false;

    api->GetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 0, NULL, &bytes);
    char *names = calloc(bytes + 1, 1), *rest = names;
    if (names && api->GetDeviceInfo(device, CL_DEVICE_EXTENSIONS, bytes, names, NULL) == CL_SUCCESS)
        while (rest && !found)
            found = strcmp(strsep(&rest, " "), name) == 0;
    free(names);
    return found;
}

#define NAME(code) [-(code)] = #code

static const char *error_name(cl_int code)
{
    static const char *const names[] = {
        NAME(CL_DEVICE_NOT_FOUND),
        NAME(CL_DEVICE_NOT_AVAILABLE),
        NAME(CL_COMPILER_NOT_AVAILABLE),
        NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAME(CL_OUT_OF_RESOURCES),
        NAME(CL_OUT_OF_HOST_MEMORY),
        NAME(CL_PROFILING_INFO_NOT_AVAILABLE),
        NAME(CL_BUILD_PROGRAM_FAILURE),
        NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAME(CL_INVALID_VALUE),
        NAME(CL_INVALID_DEVICE),
        NAME(CL_INVALID_CONTEXT),
        NAME(CL_INVALID_COMMAND_QUEUE),
        NAME(CL_INVALID_MEM_OBJECT),
        NAME(CL_INVALID_BINARY),
        NAME(CL_INVALID_BUILD_OPTIONS),
        NAME(CL_INVALID_KERNEL_NAME),
        NAME(CL_INVALID_ARG_VALUE),
        NAME(CL_INVALID_ARG_SIZE),
        NAME(CL_INVALID_KERNEL_ARGS),
        NAME(CL_INVALID_WORK_GROUP_SIZE),
        NAME(CL_INVALID_WORK_ITEM_SIZE),
        NAME(CL_INVALID_EVENT),
        NAME(CL_INVALID_OPERATION),
        NAME(CL_INVALID_BUFFER_SIZE),
        NAME(CL_INVALID_GLOBAL_WORK_SIZE),
    };

    return code < 0 && code > -(cl_int)HY_COUNT(names) && names[-code] ? names[-code] : "an error";
}

hy_status hy_opencl_check(cl_int code, const char *operation, hy_error *err)
{
    if (code == CL_SUCCESS)
        return HY_OK;

    const bool no_memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                           code == CL_OUT_OF_HOST_MEMORY || code == CL_INVALID_BUFFER_SIZE;
    return hy_fail(err, no_memory ? HY_NO_MEMORY : HY_DEVICE, "%s failed with %s (%d)", operation,
                   error_name(code), code);
}

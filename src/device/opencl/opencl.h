/* The OpenCL back end's own declarations. It needs OpenCL 1.2 and no more. */
#ifndef HY_DEVICE_OPENCL_H
#define HY_DEVICE_OPENCL_H

#include "device/backend.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

/* clang-format off */
#define HY_OPENCL_FUNCTIONS(X)                                                                     \
    X(GetPlatformIDs) X(GetPlatformInfo) X(GetDeviceIDs) X(GetDeviceInfo)                          \
    X(CreateContext) X(RetainContext) X(ReleaseContext) X(RetainDevice) X(ReleaseDevice)           \
    X(CreateCommandQueue) X(GetCommandQueueInfo) X(ReleaseCommandQueue) X(Flush) X(Finish)         \
    X(EnqueueMarkerWithWaitList) X(EnqueueBarrierWithWaitList) X(WaitForEvents)                    \
    X(GetEventInfo) X(GetEventProfilingInfo) X(SetEventCallback) X(RetainEvent) X(ReleaseEvent)    \
    X(CreateBuffer) X(GetMemObjectInfo) X(ReleaseMemObject)                                        \
    X(EnqueueWriteBuffer) X(EnqueueReadBuffer) X(EnqueueCopyBuffer) X(EnqueueFillBuffer)           \
    X(EnqueueMapBuffer) X(EnqueueUnmapMemObject)                                                   \
    X(CreateProgramWithSource) X(CreateProgramWithBinary) X(BuildProgram) X(GetProgramBuildInfo)   \
    X(GetProgramInfo) X(ReleaseProgram)                                                            \
    X(CreateKernel) X(GetKernelInfo) X(GetKernelWorkGroupInfo) X(ReleaseKernel) X(SetKernelArg)    \
    X(CreateKernelsInProgram) X(EnqueueNDRangeKernel)
/* clang-format on */

typedef struct {
#define HY_DECLARE(name) __typeof__(cl##name) *(name);
    HY_OPENCL_FUNCTIONS(HY_DECLARE)
#undef HY_DECLARE
    /* From OpenCL 2.1; NULL if the loader is older. */
    cl_int (*GetKernelSubGroupInfo)(cl_kernel kernel, cl_device_id device, cl_uint property,
                                    size_t input_bytes, const void *input, size_t bytes,
                                    void *value, size_t *bytes_written);
} hy_opencl_api;

/* A buffer given back on a stream. OpenCL has no allocator that is ordered on queues. */
typedef struct {
    cl_mem mem;
    size_t bytes;
    cl_command_queue queue; /* Only compared: work there may use the buffer again at once. */
    cl_event idle;          /* Other queues may once this is complete. */
} hy_opencl_spare;

typedef struct {
    hy_opencl_api api;
    cl_device_id device;
    cl_context context;
    bool exact_division, is_pocl;
    const char *subgroup_language; /* As hy_opencl_subgroup_language returns. */
    hy_opencl_spare spares[32];    /* Under the device's lock. */
} hy_opencl;

static inline hy_opencl *hy_opencl_of(const hy_device *dev)
{
    return dev->state;
}

hy_status hy_opencl_load(hy_opencl_api *api, hy_error *err);
hy_status hy_opencl_check(cl_int code, const char *operation, hy_error *err);

/* Every command on a stream passes hy_opencl_event_slot as its event, then its result to
 * hy_opencl_queued. */
cl_event *hy_opencl_event_slot(hy_stream *stream);
hy_status hy_opencl_queued(hy_stream *stream, cl_int code, const char *operation, hy_error *err);

/* Properties of a device. Each is 0, "" or false if the device does not have it. */
uint64_t hy_opencl_number(const hy_opencl_api *api, cl_device_id device, cl_device_info property);
void hy_opencl_text(const hy_opencl_api *api, cl_device_id device, cl_device_info property,
                    char *text, int capacity);
bool hy_opencl_has_extension(const hy_opencl_api *api, cl_device_id device, const char *name);

cl_context hy_opencl_create_context(const hy_opencl *cl, cl_int *code);
/* For hy_device_info. The first time, it runs a kernel to find out. */
size_t hy_opencl_bonus_local_bytes(const hy_opencl *cl, const hy_device_info *info);

/* The version of OpenCL C, such as "CL3.0", in which to try the Khronos extensions for subgroups.
 * NULL if there is no prospect of subgroups of 32. */
const char *hy_opencl_subgroup_language(const hy_opencl_api *api, cl_device_id device);
/* Whether the driver says that every kernel of the program has subgroups of 32. */
bool hy_opencl_has_subgroups_of_32(const hy_opencl *cl, cl_program program);

void hy_opencl_release_spares(hy_opencl *cl);

/* Each fills in its part of the table. */
void hy_opencl_stream_ops(hy_backend_ops *ops);
void hy_opencl_memory_ops(hy_backend_ops *ops);
void hy_opencl_kernel_ops(hy_backend_ops *ops);

#endif

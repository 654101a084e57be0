/* An OpenCL context and queue, as a user of CLBlast makes them; for C and C++ tests. */
#ifndef HY_TESTS_COMPAT_OPENCL_H
#define HY_TESTS_COMPAT_OPENCL_H

#include <CL/cl.h>

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} opencl;

static inline void require_opencl(cl_int status)
{
    if (status != CL_SUCCESS) {
        (void)fprintf(stderr, "OpenCL failed with %d\n", status);
        abort();
    }
}

/* On the first GPU, or else the first device. */
static inline opencl open_opencl(cl_command_queue_properties properties)
{
    const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
    cl_platform_id platforms[8];
    cl_uint count = 0;
    cl_int status = CL_DEVICE_NOT_FOUND;
    opencl cl = {NULL, NULL, NULL};

    require_opencl(clGetPlatformIDs(8, platforms, &count));
    for (int t = 0; t < 2; t++)
        for (cl_uint p = 0; p < count && p < 8 && status != CL_SUCCESS; p++)
            status = clGetDeviceIDs(platforms[p], types[t], 1, &cl.device, NULL);
    require_opencl(status);
    cl.context = clCreateContext(NULL, 1, &cl.device, NULL, NULL, &status);
    require_opencl(status);
    cl.queue = clCreateCommandQueue(cl.context, cl.device, properties, &status);
    require_opencl(status);
    return cl;
}

static inline void close_opencl(const opencl *cl)
{
    require_opencl(clFinish(cl->queue));
    require_opencl(clReleaseCommandQueue(cl->queue));
    require_opencl(clReleaseContext(cl->context));
}

static inline cl_mem to_device(const opencl *cl, const void *host, size_t bytes)
{
    cl_int status;
    cl_mem mem = clCreateBuffer(cl->context, CL_MEM_COPY_HOST_PTR, bytes, (void *)host, &status);

    require_opencl(status);
    return mem;
}

/* Waits for the queue, reads the buffer and releases it. */
static inline void from_device(const opencl *cl, cl_mem mem, void *host, size_t bytes)
{
    require_opencl(clFinish(cl->queue));
    require_opencl(clEnqueueReadBuffer(cl->queue, mem, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
    require_opencl(clReleaseMemObject(mem));
}

#endif

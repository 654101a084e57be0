/* NVIDIA's OpenCL reports 48 KB of local memory, but on Hopper lets a kernel declare as much as
 * CUDA can give it. That is not documented, so each device and driver must prove it once. */
#include "base/alloc.h"
#include "device/opencl/opencl.h"

#include <stdio.h>
#include <string.h>

HY_SOURCE(local_memory_proof);

enum {
    HOPPER = 90,
    FIRST_DRIVER = 580, /* The oldest that it has been seen to work with. */
    DRIVER_BYTES = 128, /* The driver keeps the first few for itself. */
    GROUP = 256,
    GROUPS_A_UNIT = 4, /* So that groups would overlap, if the driver gave each too little. */
};

/* An object that fails to be made is NULL, which the calls after it refuse. */
static bool run_proof(const hy_opencl_api *api, cl_context context, cl_device_id device,
                      size_t groups, size_t words)
{
    const char *text = hy_source_local_memory_proof.text;
    const size_t group = GROUP, items = groups * group;
    cl_uint right = 0;
    char options[32];
    cl_command_queue queue = api->CreateCommandQueue(context, device, 0, NULL);
    cl_mem count = api->CreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof right, &right, NULL);
    cl_program program = api->CreateProgramWithSource(context, 1, &text, NULL, NULL);

    snprintf(options, sizeof options, "-D WORDS=%zu", words);
    api->BuildProgram(program, 1, &device, options, NULL, NULL);
    cl_kernel kernel = api->CreateKernel(program, "prove_local_memory", NULL);
    const bool ran = api->SetKernelArg(kernel, 0, sizeof(cl_mem), &count) == CL_SUCCESS &&
                     api->EnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL,
                                               NULL) == CL_SUCCESS &&
                     api->EnqueueReadBuffer(queue, count, CL_TRUE, 0, sizeof right, &right, 0, NULL,
                                            NULL) == CL_SUCCESS;

    api->ReleaseKernel(kernel);
    api->ReleaseProgram(program);
    api->ReleaseMemObject(count);
    api->ReleaseCommandQueue(queue);
    return ran && right == groups * words;
}

/* The most kilobytes that pass; 0 if none do, and -1 if the proof cannot be started. */
static int prove(const hy_opencl *cl, size_t groups)
{
    /* All that CUDA gives a group, and enough for the default GEMM kernels. */
    static const int kilobytes[] = {227, 192};

    for (size_t i = 0; i < HY_COUNT(kilobytes); i++) {
        const size_t words = (((size_t)kilobytes[i] << 10) - DRIVER_BYTES) / sizeof(cl_uint);
        /* A context of its own, because a fault ruins the one that it happens in. */
        cl_context context = hy_opencl_create_context(cl, NULL);

        if (!context)
            return -1;
        const bool proved = run_proof(&cl->api, context, cl->device, groups, words);
        cl->api.ReleaseContext(context);
        if (proved)
            return kilobytes[i];
    }
    return 0;
}

size_t hy_opencl_bonus_local_bytes(const hy_opencl *cl, const hy_device_info *info)
{
    if (info->nvidia_arch != HOPPER || strtol(info->driver, NULL, 10) < FIRST_DRIVER)
        return 0;

    const hy_cache_key key = hy_cache_key_of(
        (const char *[]){hy_source_local_memory_proof.text, info->name, info->driver, NULL});
    hy_blob verdict;
    int kilobytes = 0;

    if (hy_cache_read(&key, &verdict)) {
        memcpy(&kilobytes, verdict.data, HY_MIN(verdict.bytes, sizeof kilobytes));
        free(verdict.data);
    } else {
        kilobytes = prove(cl, GROUPS_A_UNIT * (size_t)info->compute_units);
        if (kilobytes < 0)
            return 0;
        hy_cache_write(&key, (hy_blob){&kilobytes, sizeof kilobytes});
    }
    return HY_MAX((size_t)kilobytes << 10, info->local_bytes) - info->local_bytes;
}

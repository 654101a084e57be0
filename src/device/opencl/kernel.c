/* Building OpenCL programs and launching their kernels. */
#include "base/alloc.h"
#include "device/opencl/opencl.h"

#include <stdio.h>
#include <string.h>

static void program_destroy(hy_program *program)
{
    hy_opencl_of(program->dev)->api.ReleaseProgram(program->native);
    program->native = NULL;
}

static void report_build_log(const hy_opencl *cl, cl_program program, hy_error *err)
{
    size_t bytes = 0;

    cl->api.GetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log && bytes > 1 &&
        cl->api.GetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, bytes, log, NULL) ==
            CL_SUCCESS)
        hy_error_set(err, HY_DEVICE, "OpenCL cannot compile it:\n%s", hy_first_error(log));
    free(log);
}

/* Builds program->native, and releases it on failure. With a `subgroup_language`, the kernels use
 * the Khronos extensions. */
static hy_status finish_program(hy_program *program, const char *subgroup_language, hy_error *err)
{
    const hy_opencl *cl = hy_opencl_of(program->dev);
    const bool flush = program->dev->info.is_gpu && !hy_source_keeps_denormals(program->defines);
    char options[160];

    snprintf(options, sizeof options, "-w -cl-std=%s%s%s%s",
             subgroup_language ? subgroup_language : "CL1.2",
             subgroup_language ? " -D HY_KHRONOS_SUBGROUPS" : "",
             flush ? " -cl-denorms-are-zero" : "",
             cl->exact_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
    const hy_status status =
        hy_opencl_check(cl->api.BuildProgram(program->native, 1, &cl->device, options, NULL, NULL),
                        "clBuildProgram", err);
    if (status == HY_DEVICE)
        report_build_log(cl, program->native, err);
    if (status != HY_OK)
        program_destroy(program);
    return status;
}

/* Leaves `binary` empty if it cannot. A caller's context may hold several devices; the program was
 * built for one, so only that one has a binary. */
static void fetch_binary(const hy_opencl *cl, cl_program program, hy_blob *binary)
{
    enum { MAX_DEVICES = 64 };
    size_t sizes[MAX_DEVICES] = {0};
    void *binaries[MAX_DEVICES] = {0};
    size_t bytes = 0, mine = 0;

    if (cl->api.GetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &bytes) !=
        CL_SUCCESS)
        return;
    while (mine < MAX_DEVICES && sizes[mine] == 0)
        mine++;
    if (mine == MAX_DEVICES)
        return;
    binaries[mine] = malloc(sizes[mine]);
    if (binaries[mine] &&
        cl->api.GetProgramInfo(program, CL_PROGRAM_BINARIES, bytes, binaries, NULL) == CL_SUCCESS)
        *binary = (hy_blob){binaries[mine], sizes[mine]};
    else
        free(binaries[mine]);
}

static hy_status compile(hy_program *program, const char *text, const char *subgroup_language,
                         hy_error *err)
{
    const hy_opencl *cl = hy_opencl_of(program->dev);
    cl_int code = CL_SUCCESS;

    program->native = cl->api.CreateProgramWithSource(cl->context, 1, &text, NULL, &code);
    HY_TRY(hy_opencl_check(code, "clCreateProgramWithSource", err));
    return finish_program(program, subgroup_language, err);
}

/* Leaves program->native NULL unless the program's kernels get subgroups of 32. */
static void try_khronos_subgroups(hy_program *program, const char *text)
{
    const hy_opencl *cl = hy_opencl_of(program->dev);

    if (cl->subgroup_language && strstr(program->source->text, "HY_SUBGROUP(") &&
        compile(program, text, cl->subgroup_language, NULL) == HY_OK &&
        !hy_opencl_has_subgroups_of_32(cl, program->native))
        program_destroy(program);
}

static hy_status program_build(hy_program *program, const char *text, hy_blob *binary,
                               hy_error *err)
{
    try_khronos_subgroups(program, text);
    if (!program->native)
        HY_TRY(compile(program, text, NULL, err));
    if (binary)
        fetch_binary(hy_opencl_of(program->dev), program->native, binary);
    return HY_OK;
}

static hy_status program_load(hy_program *program, hy_blob binary, hy_error *err)
{
    const hy_opencl *cl = hy_opencl_of(program->dev);
    const unsigned char *data = binary.data;
    cl_int code = CL_SUCCESS;

    program->native = cl->api.CreateProgramWithBinary(cl->context, 1, &cl->device, &binary.bytes,
                                                      &data, NULL, &code);
    HY_TRY(hy_opencl_check(code, "clCreateProgramWithBinary", err));
    return finish_program(program, NULL, err);
}

static hy_status kernel_create(hy_kernel *kernel, hy_error *err)
{
    const hy_opencl *cl = hy_opencl_of(kernel->program->dev);
    cl_int code = CL_SUCCESS;
    cl_uint parameters = 0;
    cl_ulong local_bytes = 0;
    size_t group_size = 0;

    kernel->native = cl->api.CreateKernel(kernel->program->native, kernel->name, &code);
    HY_TRY(hy_opencl_check(code, "clCreateKernel", err));
    code = cl->api.GetKernelInfo(kernel->native, CL_KERNEL_NUM_ARGS, sizeof parameters, &parameters,
                                 NULL);
    HY_TRY(hy_opencl_check(code, "clGetKernelInfo", err));
    code = cl->api.GetKernelWorkGroupInfo(kernel->native, cl->device, CL_KERNEL_LOCAL_MEM_SIZE,
                                          sizeof local_bytes, &local_bytes, NULL);
    HY_TRY(hy_opencl_check(code, "clGetKernelWorkGroupInfo", err));
    code = cl->api.GetKernelWorkGroupInfo(kernel->native, cl->device, CL_KERNEL_WORK_GROUP_SIZE,
                                          sizeof group_size, &group_size, NULL);
    HY_TRY(hy_opencl_check(code, "clGetKernelWorkGroupInfo", err));
    /* NVIDIA's answer is too cautious: it runs any group whose registers fit, as CUDA does. */
    if (!kernel->program->dev->info.nvidia_arch)
        kernel->max_group_size = (int)HY_MIN(group_size, (size_t)kernel->max_group_size);
    kernel->parameter_count = (int)parameters;
    kernel->may_take_local = strstr(kernel->program->source->text, "HY_DYNAMIC_SHARED_PARAM");
    /* NVIDIA counts a few bytes of its own. */
    kernel->local_bytes = local_bytes / 32 * 32;
    return HY_OK;
}

static void kernel_destroy(hy_kernel *kernel)
{
    const hy_opencl *cl = hy_opencl_of(kernel->program->dev);

    if (kernel->latest_run)
        cl->api.ReleaseEvent(kernel->latest_run);
    cl->api.ReleaseKernel(kernel->native);
}

static hy_status set_arguments(const hy_opencl *cl, hy_kernel *kernel, size_t local_bytes,
                               const hy_arg *args, int count, hy_error *err)
{
    if (count != kernel->parameter_count &&
        (count + 1 != kernel->parameter_count || !kernel->may_take_local ||
         cl->api.SetKernelArg(kernel->native, (cl_uint)count, HY_MAX(local_bytes, 16), NULL) !=
             CL_SUCCESS))
        return hy_fail(err, HY_INVALID, "%d arguments for %d parameters", count,
                       kernel->parameter_count);
    for (int i = 0; i < count; i++) {
        cl_mem mem = hy_mem_native(args[i].mem);
        const cl_int code =
            args[i].value
                ? cl->api.SetKernelArg(kernel->native, (cl_uint)i, args[i].size, args[i].value)
                : cl->api.SetKernelArg(kernel->native, (cl_uint)i, sizeof(cl_mem), &mem);
        const hy_status status = hy_opencl_check(code, "clSetKernelArg", err);

        if (status != HY_OK) {
            hy_error_prefix(err, "argument %d", i);
            return status;
        }
    }
    return HY_OK;
}

/* PoCL 3.1 may abort when two queues run one kernel at once, on grids of unlike sizes. So on our
 * own queues, each run follows the one before. */
static cl_int enqueue(hy_stream *stream, hy_kernel *kernel, const size_t *global,
                      const size_t *local)
{
    const hy_opencl *cl = hy_opencl_of(stream->dev);
    const bool takes_turns = cl->is_pocl && !stream->adopted && !stream->keeps_events;
    cl_event before = takes_turns ? kernel->latest_run : NULL, run = NULL;
    const cl_int code = cl->api.EnqueueNDRangeKernel(
        stream->native, kernel->native, 3, NULL, global, local, before ? 1 : 0,
        before ? &before : NULL, takes_turns ? &run : hy_opencl_event_slot(stream));

    if (run && before)
        cl->api.ReleaseEvent(before);
    if (run)
        kernel->latest_run = run;
    return code;
}

static hy_status launch(hy_stream *stream, hy_kernel *kernel, const hy_grid *grid,
                        const hy_arg *args, int count, hy_error *err)
{
    const hy_opencl *cl = hy_opencl_of(stream->dev);
    size_t local[3], global[3];

    for (int d = 0; d < 3; d++) {
        local[d] = (size_t)grid->group_size[d];
        global[d] = grid->groups[d] * local[d];
    }
    pthread_mutex_lock(&kernel->lock);
    hy_status status = set_arguments(cl, kernel, grid->local_bytes, args, count, err);
    if (status == HY_OK)
        status = hy_opencl_queued(stream, enqueue(stream, kernel, global, local),
                                  "clEnqueueNDRangeKernel", err);
    pthread_mutex_unlock(&kernel->lock);
    return status;
}

void hy_opencl_kernel_ops(hy_backend_ops *ops)
{
    ops->program_build = program_build;
    ops->program_load = program_load;
    ops->program_destroy = program_destroy;
    ops->kernel_create = kernel_create;
    ops->kernel_destroy = kernel_destroy;
    ops->launch = launch;
}

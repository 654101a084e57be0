/* Loading CUDA modules and launching their kernels. */
#include "base/alloc.h"
#include "device/cuda/cuda.h"

/* A kernel has to ask for more local memory than this. */
enum { DEFAULT_LOCAL_BYTES = 48 << 10 };

static hy_status program_load(hy_program *program, hy_blob binary, hy_error *err)
{
    void *module = NULL;

    HY_TRY(HY_CUDA(hy_cuda_of(program->dev), err, ModuleLoadData, &module, binary.data));
    program->native = module;
    return HY_OK;
}

static hy_status program_build(hy_program *program, const char *text, hy_blob *binary,
                               hy_error *err)
{
    const hy_nvrtc_options options = {.arch = program->dev->info.nvidia_arch,
                                      .keep_denormals =
                                          hy_source_keeps_denormals(program->defines)};
    hy_nvrtc_output output;
    hy_status status =
        hy_nvrtc_compile(&hy_cuda_of(program->dev)->nvrtc, text, options, &output, err);

    if (status == HY_OK)
        status = program_load(program, output.cubin, err);
    if (status == HY_OK && binary) {
        *binary = output.cubin;
        output.cubin.data = NULL;
    }
    hy_nvrtc_output_free(&output);
    return status;
}

static void program_destroy(hy_program *program)
{
    HY_CUDA(hy_cuda_of(program->dev), NULL, ModuleUnload, program->native);
}

/* The driver tells the count only by failing past the end, which debuggers report as a fault; so
 * parameters are looked up only for the debug switch. */
static void list_parameters(const hy_cuda *cuda, hy_kernel *kernel)
{
    size_t offset = 0;
    int count = 0;

    while (count < HY_MAX_ARGUMENTS &&
           HY_CUDA(cuda, NULL, FuncGetParamInfo, kernel->native, (size_t)count, &offset,
                   &kernel->parameter_bytes[count]) == HY_OK)
        count++;
    kernel->parameter_count = count;
}

static hy_status kernel_create(hy_kernel *kernel, hy_error *err)
{
    const hy_device *dev = kernel->program->dev;
    const hy_cuda *cuda = hy_cuda_of(dev);
    int local_bytes = 0;

    HY_TRY(HY_CUDA(cuda, err, ModuleGetFunction, &kernel->native, kernel->program->native,
                   kernel->name));
    HY_TRY(HY_CUDA(cuda, err, FuncGetAttribute, &local_bytes,
                   HY_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel->native));
    kernel->local_bytes = (size_t)local_bytes;
    kernel->parameter_count = -1;
    if (dev->info.debug && cuda->api.FuncGetParamInfo)
        list_parameters(cuda, kernel);
    return HY_OK;
}

static hy_status check_arguments(const hy_kernel *kernel, const hy_arg *args, int count,
                                 hy_error *err)
{
    if (count != kernel->parameter_count)
        return hy_fail(err, HY_INVALID, "%d arguments for %d parameters", count,
                       kernel->parameter_count);
    for (int i = 0; i < count; i++) {
        const size_t bytes = args[i].value ? args[i].size : sizeof(void *);

        if (bytes != kernel->parameter_bytes[i])
            return hy_fail(err, HY_INVALID, "argument %d has %zu bytes, not %zu", i, bytes,
                           kernel->parameter_bytes[i]);
    }
    return HY_OK;
}

static hy_status launch(hy_stream *stream, hy_kernel *kernel, const hy_grid *grid,
                        const hy_arg *args, int count, hy_error *err)
{
    const hy_cuda *cuda = hy_cuda_of(stream->dev);
    void *addresses[HY_MAX_ARGUMENTS], *arguments[HY_MAX_ARGUMENTS];

    if (kernel->parameter_count >= 0)
        HY_TRY(check_arguments(kernel, args, count, err));
    for (int i = 0; i < count; i++) {
        addresses[i] = hy_mem_native(args[i].mem);
        arguments[i] = args[i].value ? (void *)args[i].value : &addresses[i];
    }
    if (kernel->local_bytes + grid->local_bytes > DEFAULT_LOCAL_BYTES &&
        !kernel->allowed_large_local) {
        HY_TRY(HY_CUDA(cuda, err, FuncSetAttribute, kernel->native,
                       HY_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                       (int)(stream->dev->info.dynamic_local_bytes - kernel->local_bytes)));
        kernel->allowed_large_local = true;
    }
    return HY_CUDA(cuda, err, LaunchKernel, kernel->native, (unsigned)grid->groups[0],
                   (unsigned)grid->groups[1], (unsigned)grid->groups[2],
                   (unsigned)grid->group_size[0], (unsigned)grid->group_size[1],
                   (unsigned)grid->group_size[2], (unsigned)grid->local_bytes, stream->native,
                   arguments, NULL);
}

void hy_cuda_kernel_ops(hy_backend_ops *ops)
{
    ops->program_build = program_build;
    ops->program_load = program_load;
    ops->program_destroy = program_destroy;
    ops->kernel_create = kernel_create;
    ops->launch = launch;
}

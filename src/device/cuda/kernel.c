/* Loading CUDA modules and finding their kernels. */
#include "base/alloc.h"
#include "device/cuda/cuda.h"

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
    int local_bytes = 0, group_size = kernel->max_group_size;

    HY_TRY(HY_CUDA(cuda, err, ModuleGetFunction, &kernel->native, kernel->program->native,
                   kernel->name));
    HY_TRY(HY_CUDA(cuda, err, FuncGetAttribute, &local_bytes,
                   HY_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel->native));
    HY_TRY(HY_CUDA(cuda, err, FuncGetAttribute, &group_size,
                   HY_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel->native));
    kernel->max_group_size = HY_MIN(kernel->max_group_size, group_size);
    kernel->local_bytes = (size_t)local_bytes;
    kernel->starts_early = dev->info.early_starts &&
                           hy_source_awaits_previous(kernel->program->source->text, kernel->name);
    kernel->parameter_count = -1;
    if (dev->info.debug && cuda->api.FuncGetParamInfo)
        list_parameters(cuda, kernel);
    return HY_OK;
}

void hy_cuda_kernel_ops(hy_backend_ops *ops)
{
    ops->program_build = program_build;
    ops->program_load = program_load;
    ops->program_destroy = program_destroy;
    ops->kernel_create = kernel_create;
    ops->launch = hy_cuda_launch;
}

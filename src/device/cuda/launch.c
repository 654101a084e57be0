/* Launching CUDA kernels, some of them before the previous kernel has ended. */
#include "device/cuda/cuda.h"

enum {
    DEFAULT_LOCAL_BYTES = 48 << 10, /* A kernel has to ask for more than this. */
    COMMON_LOCAL_PERCENT = 44,
};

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

static hy_status allow_large_local(hy_kernel *kernel, const hy_grid *grid, hy_error *err)
{
    const hy_device *dev = kernel->program->dev;

    if (kernel->local_bytes + grid->local_bytes <= DEFAULT_LOCAL_BYTES ||
        kernel->allowed_large_local)
        return HY_OK;
    HY_TRY(HY_CUDA(hy_cuda_of(dev), err, FuncSetAttribute, kernel->native,
                   HY_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                   (int)(dev->info.dynamic_local_bytes - kernel->local_bytes)));
    kernel->allowed_large_local = true;
    return HY_OK;
}

/* Kernels overlap better if they all split a multiprocessor's memory alike between cache and local
 * memory. The driver departs from this split for a kernel whose group would not fit. */
static hy_status take_common_split(hy_kernel *kernel, hy_error *err)
{
    const hy_device *dev = kernel->program->dev;

    if (kernel->has_common_split)
        return HY_OK;
    kernel->has_common_split = true;
    return HY_CUDA(hy_cuda_of(dev), err, FuncSetAttribute, kernel->native,
                   HY_CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, COMMON_LOCAL_PERCENT);
}

hy_status hy_cuda_launch(hy_stream *stream, hy_kernel *kernel, const hy_grid *grid,
                         const hy_arg *args, int count, hy_error *err)
{
    static const hy_cuda_launch_attribute early = {
        .id = HY_CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, .value = {1}};
    const hy_cuda *cuda = hy_cuda_of(stream->dev);
    const hy_cuda_launch_config c = {
        {(unsigned)grid->groups[0], (unsigned)grid->groups[1], (unsigned)grid->groups[2]},
        {grid->group_size[0], grid->group_size[1], grid->group_size[2]},
        (unsigned)grid->local_bytes,
        stream->native,
        &early,
        1};
    void *addresses[HY_MAX_ARGUMENTS], *arguments[HY_MAX_ARGUMENTS];

    if (kernel->parameter_count >= 0)
        HY_TRY(check_arguments(kernel, args, count, err));
    for (int i = 0; i < count; i++) {
        addresses[i] = hy_mem_native(args[i].mem);
        arguments[i] = args[i].value ? (void *)args[i].value : &addresses[i];
    }
    HY_TRY(allow_large_local(kernel, grid, err));
    if (kernel->starts_early)
        HY_TRY(take_common_split(kernel, err));
    if (!kernel->starts_early || grid->starts_late)
        return HY_CUDA(cuda, err, LaunchKernel, kernel->native, c.groups[0], c.groups[1],
                       c.groups[2], c.size[0], c.size[1], c.size[2], c.shared_bytes, c.stream,
                       arguments, NULL);
    return HY_CUDA(cuda, err, LaunchKernelEx, &c, kernel->native, arguments, NULL);
}

/* Compiling kernels, keeping them, and checking their launches. */
#include "base/alloc.h"
#include "device/backend.h"

#include <limits.h>
#include <string.h>

static hy_status copy_string(const char *text, char **out, hy_error *err)
{
    *out = strdup(text);
    return *out ? HY_OK : hy_fail(err, HY_NO_MEMORY, "out of host memory");
}

/* Under the device's lock. Adds the program, not yet compiled, if it is new. */
static hy_status find_program(hy_device *dev, const hy_source *source, const char *defines,
                              hy_program **out, hy_error *err)
{
    hy_program *program = dev->programs;

    while (program && (program->source != source || strcmp(program->defines, defines) != 0))
        program = program->next;
    if (!program) {
        HY_TRY(HY_NEW(&program, 1, err));
        *program = (hy_program){.next = dev->programs, .dev = dev, .source = source};
        if (copy_string(defines, &program->defines, err) != HY_OK) {
            free(program);
            return HY_NO_MEMORY;
        }
        pthread_mutex_init(&program->lock, NULL);
        dev->programs = program;
    }
    *out = program;
    return HY_OK;
}

static hy_status build_through_cache(hy_program *program, const char *text, hy_error *err)
{
    const hy_device *dev = program->dev;
    const hy_cache_key key = hy_cache_key_of(
        (const char *[]){HY_VERSION, dev->info.name, dev->info.driver, dev->compiler, text, NULL});
    hy_blob binary;
    hy_status status = HY_DEVICE;

    if (hy_cache_read(&key, &binary)) {
        status = dev->ops.program_load(program, binary, NULL);
        free(binary.data);
    }
    if (status == HY_OK)
        return HY_OK;

    binary = (hy_blob){0};
    status = dev->ops.program_build(program, text, &binary, err);
    if (status == HY_OK && binary.data)
        hy_cache_write(&key, binary);
    free(binary.data);
    return status;
}

static hy_status build(hy_program *program, hy_error *err)
{
    const hy_device *dev = program->dev;
    char *text = NULL;

    HY_TRY(hy_source_assemble(&dev->info, program->source, program->defines, &text, err));
    const hy_status status = dev->caches_binaries
                                 ? build_through_cache(program, text, err)
                                 : dev->ops.program_build(program, text, NULL, err);
    free(text);
    return status;
}

static void destroy_kernel(hy_kernel *kernel)
{
    const hy_backend_ops *ops = &kernel->program->dev->ops;

    if (kernel->native && ops->kernel_destroy)
        ops->kernel_destroy(kernel);
    pthread_mutex_destroy(&kernel->lock);
    free(kernel->name);
    free(kernel);
}

/* Under the program's lock. */
static hy_status find_kernel(hy_program *program, const char *name, hy_kernel **out, hy_error *err)
{
    const hy_backend_ops *ops = &program->dev->ops;
    hy_kernel *kernel = program->kernels;

    while (kernel && strcmp(kernel->name, name) != 0)
        kernel = kernel->next;
    if (!kernel) {
        if (!program->native && ops->program_build)
            HY_TRY(build(program, err));
        HY_TRY(HY_NEW(&kernel, 1, err));
        kernel->next = program->kernels;
        kernel->program = program;
        kernel->max_group_size = program->dev->info.max_group_size;
        pthread_mutex_init(&kernel->lock, NULL);

        hy_status status = copy_string(name, &kernel->name, err);
        if (status == HY_OK)
            status = ops->kernel_create(kernel, err);
        if (status != HY_OK) {
            destroy_kernel(kernel);
            return status;
        }
        program->kernels = kernel;
    }
    *out = kernel;
    return HY_OK;
}

hy_status hy_kernel_get(hy_device *dev, const hy_source *source, const char *name,
                        const char *defines, hy_kernel **out, hy_error *err)
{
    hy_program *program = NULL;

    *out = NULL;
    if (!defines || !dev->ops.program_build)
        defines = "";
    pthread_mutex_lock(&dev->lock);
    hy_status status = find_program(dev, source, defines, &program, err);
    pthread_mutex_unlock(&dev->lock);
    if (status != HY_OK)
        return status;

    pthread_mutex_lock(&program->lock);
    status = find_kernel(program, name, out, err);
    pthread_mutex_unlock(&program->lock);
    if (status != HY_OK)
        hy_error_prefix(err, "kernel %s of %s", name, source->name);
    return status;
}

int hy_kernel_max_group_size(const hy_kernel *kernel)
{
    return kernel->max_group_size;
}

void hy_programs_destroy(hy_device *dev)
{
    while (dev->programs) {
        hy_program *program = dev->programs;

        while (program->kernels) {
            hy_kernel *kernel = program->kernels;

            program->kernels = kernel->next;
            destroy_kernel(kernel);
        }
        if (program->native)
            dev->ops.program_destroy(program);
        dev->programs = program->next;
        pthread_mutex_destroy(&program->lock);
        free(program->defines);
        free(program);
    }
}

hy_grid hy_grid_for(const hy_device *dev, size_t items, int group_size)
{
    /* HY_FOR_EACH's index must not overflow when it takes a stride past the end. */
    enum { MAX_GLOBAL_SIZE = 1 << 28 };
    const bool host = dev->info.backend == HY_BACKEND_HOST;
    const int size = HY_MAX(host ? group_size : HY_MIN(group_size, dev->info.max_group_size), 1);
    const size_t most = (size_t)(host ? dev->info.compute_units : MAX_GLOBAL_SIZE / size);

    return (hy_grid){.groups = {HY_MIN(HY_CEIL_DIV(items, (size_t)size), most)},
                     .group_size = {size},
                     .may_shrink = true};
}

static int power_of_two_within(int limit)
{
    int power = 1;

    while (2 * power <= limit)
        power *= 2;
    return power;
}

/* Replaces the zeros that mean 1, and checks the grid against the limits of the kernel and the
 * device. */
static hy_status complete_grid(const hy_device *dev, const hy_kernel *kernel, hy_grid *grid,
                               hy_error *err)
{
    const hy_device_info *info = &dev->info;
    double items = 1;

    if (grid->may_shrink && grid->group_size[0] > kernel->max_group_size)
        grid->group_size[0] = power_of_two_within(kernel->max_group_size);
    for (int d = 0; d < 3; d++) {
        grid->groups[d] = HY_MAX(grid->groups[d], 1);
        grid->group_size[d] = info->backend == HY_BACKEND_HOST ? 1 : HY_MAX(grid->group_size[d], 1);
        items *= grid->group_size[d];
        if (grid->groups[d] > INT_MAX)
            return hy_fail(err, HY_UNSUPPORTED, "%zu groups are too many", grid->groups[d]);
    }
    if (items > info->max_group_size)
        return hy_fail(err, HY_UNSUPPORTED, "a group of %.0f is past the device's limit of %d",
                       items, info->max_group_size);
    if (items > kernel->max_group_size)
        return hy_fail(err, HY_UNSUPPORTED,
                       "a group of %.0f is past the driver's limit of %d for this kernel; "
                       "HALYARD_MAX_GROUP_SIZE=%d may help",
                       items, kernel->max_group_size, kernel->max_group_size);

    const size_t limit =
        grid->local_bytes ? info->dynamic_local_bytes : info->local_bytes + info->bonus_local_bytes;
    if (grid->local_bytes > limit ||
        kernel->local_bytes + grid->local_bytes > limit + dev->subgroup_bytes)
        return hy_fail(err, HY_UNSUPPORTED,
                       "%zu bytes of local memory are past the device's limit of %zu",
                       kernel->local_bytes + grid->local_bytes, limit);
    return HY_OK;
}

static hy_status launch(hy_stream *stream, hy_kernel *kernel, hy_grid *grid, const hy_arg *args,
                        int count, hy_error *err)
{
    const hy_device *dev = stream->dev;

    if (kernel->program->dev != dev)
        return hy_fail(err, HY_INVALID, "the kernel belongs to another device");
    if (count > HY_MAX_ARGUMENTS)
        return hy_fail(err, HY_UNSUPPORTED, "more than %d arguments", HY_MAX_ARGUMENTS);
    HY_TRY(complete_grid(dev, kernel, grid, err));
    if (dev->profiling && !(dev->ops.is_recording && dev->ops.is_recording(stream)))
        return hy_profile_launch(stream, kernel, grid, args, count, err);
    return dev->ops.launch(stream, kernel, grid, args, count, err);
}

void hy_launch(hy_stream *stream, hy_kernel *kernel, hy_grid grid, const hy_arg *args, int count)
{
    if (stream->error.status != HY_OK || grid.groups[0] == 0)
        return;
    if (!kernel)
        hy_error_set(&stream->error, HY_INVALID, "launch of a null kernel");
    else if (launch(stream, kernel, &grid, args, count, &stream->error) != HY_OK)
        hy_error_prefix(&stream->error, "launch of %s", kernel->name);
}

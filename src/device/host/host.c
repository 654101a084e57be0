/* The host back end. Work runs when it is queued; a launch is an OpenMP loop over its groups. */
#include "base/alloc.h"
#include "base/cores.h"
#include "device/backend.h"
#include "device/dialect.h"

#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_THREADS = 4096, LOCAL_BYTES = 256 << 10 };

HY_THREAD_LOCAL hy_host_group hy_this_group;
HY_THREAD_LOCAL bool hy_host_debug;

static hy_status stream_create(hy_stream *stream, bool urgent, hy_error *err)
{
    (void)stream, (void)urgent, (void)err;
    return HY_OK;
}

static void stream_destroy(hy_stream *stream)
{
    (void)stream;
}

static hy_status stream_wait(hy_stream *stream, hy_error *err)
{
    (void)stream, (void)err;
    return HY_OK;
}

static hy_status stream_await(hy_stream *stream, hy_event *event, hy_error *err)
{
    (void)stream, (void)event, (void)err;
    return HY_OK;
}

static hy_status event_record(hy_event *event, hy_stream *stream, hy_error *err)
{
    (void)stream, (void)err;
    if (event->timed)
        event->time = omp_get_wtime();
    return HY_OK;
}

static hy_status event_wait(hy_event *event, hy_error *err)
{
    (void)event, (void)err;
    return HY_OK;
}

static hy_status event_seconds(hy_event *start, hy_event *end, double *seconds, hy_error *err)
{
    (void)err;
    *seconds = end->time - start->time;
    return HY_OK;
}

static hy_status mem_alloc(hy_mem *mem, size_t bytes, hy_stream *stream, hy_error *err)
{
    (void)stream, (void)err;
    return posix_memalign(&mem->native, 64, bytes) == 0 ? HY_OK : HY_NO_MEMORY;
}

static void mem_free(hy_mem *mem, hy_stream *stream)
{
    (void)stream;
    free(mem->native);
}

static hy_status write_mem(hy_stream *stream, hy_mem *mem, size_t offset, const void *host,
                           size_t bytes, hy_error *err)
{
    (void)stream, (void)err;
    memcpy((char *)mem->native + offset, host, bytes);
    return HY_OK;
}

static hy_status read_mem(hy_stream *stream, const hy_mem *mem, size_t offset, void *host,
                          size_t bytes, hy_error *err)
{
    (void)stream, (void)err;
    memcpy(host, (const char *)mem->native + offset, bytes);
    return HY_OK;
}

static hy_status copy_mem(hy_stream *stream, hy_mem *to, size_t to_offset, const hy_mem *from,
                          size_t from_offset, size_t bytes, hy_error *err)
{
    return read_mem(stream, from, from_offset, (char *)to->native + to_offset, bytes, err);
}

static hy_status clear_mem(hy_stream *stream, hy_mem *mem, size_t offset, size_t bytes,
                           hy_error *err)
{
    (void)stream, (void)err;
    memset((char *)mem->native + offset, 0, bytes);
    return HY_OK;
}

static hy_status pinned_alloc(hy_device *dev, hy_pinned *pinned, hy_error *err)
{
    (void)dev;
    pinned->host = hy_allocate(pinned->bytes, 1, err);
    return pinned->host ? HY_OK : HY_NO_MEMORY;
}

static void pinned_free(hy_device *dev, hy_pinned *pinned)
{
    (void)dev;
    free(pinned->host);
}

static hy_status kernel_create(hy_kernel *kernel, hy_error *err)
{
    const hy_host_kernel *entry = kernel->program->source->host_kernels;

    if (!entry)
        return hy_fail(err, HY_UNSUPPORTED, "the file is not built for the CPU");
    while (entry->name && strcmp(entry->name, kernel->name) != 0)
        entry++;
    if (!entry->name)
        return hy_fail(err, HY_INVALID, "the file has no such kernel");
    kernel->native = (void *)entry;
    return HY_OK;
}

static hy_status pack_arguments(const hy_host_kernel *kernel, const hy_arg *args, int count,
                                char *packed, hy_error *err)
{
    if (count != kernel->parameter_count)
        return hy_fail(err, HY_INVALID, "%d arguments for %d parameters", count,
                       kernel->parameter_count);
    for (int i = 0; i < count; i++) {
        const hy_host_parameter *parameter = &kernel->parameters[i];
        const void *pointer = hy_mem_native(args[i].mem);

        if (parameter->is_pointer != !args[i].value)
            return hy_fail(err, HY_INVALID, "argument %d must be a %s", i,
                           parameter->is_pointer ? "buffer" : "value");
        if (args[i].value && args[i].size != parameter->size)
            return hy_fail(err, HY_INVALID, "argument %d has %zu bytes, not %zu", i, args[i].size,
                           parameter->size);
        memcpy(packed + parameter->offset, args[i].value ? args[i].value : &pointer,
               parameter->size);
    }
    return HY_OK;
}

static hy_host_entry *best_entry(const hy_host_kernel *kernel)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return kernel->avx2;
#endif
    return kernel->baseline;
}

typedef struct {
    hy_host_entry *entry;
    const void *arguments;
    const size_t *groups;
    char *shared;
    size_t shared_stride;
    bool alone, debug;
} launch_plan;

static void run_group(const launch_plan *plan, size_t index, int thread)
{
    const size_t *groups = plan->groups;
    const size_t row = index / groups[0];

    hy_this_group = (hy_host_group){
        .id = {(int)(index % groups[0]), (int)(row % groups[1]), (int)(row / groups[1])},
        .count = {(int)groups[0], (int)groups[1], (int)groups[2]},
        .dynamic_shared = plan->shared ? plan->shared + (size_t)thread * plan->shared_stride : NULL,
        .alone = plan->alone};
    hy_host_debug = plan->debug;
    plan->entry(plan->arguments);
    hy_this_group.alone = false; /* Host code outside kernels uses the atomics too. */
}

/* The team is always whole: OpenMP run-times end and restart threads when its size changes. */
static void run_groups(const launch_plan *plan, size_t total, int threads)
{
    if (plan->alone) {
        for (size_t i = 0; i < total; i++)
            run_group(plan, i, 0);
    } else if (total <= (size_t)threads) {
        /* A thread gets the same group each time, and finds its data in its cache. */
#pragma omp parallel for num_threads(threads) schedule(static, 1)
        for (size_t i = 0; i < total; i++)
            run_group(plan, i, omp_get_thread_num());
    } else {
#pragma omp parallel for num_threads(threads) schedule(dynamic, 1 + total / 16 / (size_t)threads)
        for (size_t i = 0; i < total; i++)
            run_group(plan, i, omp_get_thread_num());
    }
}

static hy_status launch(hy_stream *stream, hy_kernel *kernel, const hy_grid *grid,
                        const hy_arg *args, int count, hy_error *err)
{
    _Alignas(64) char packed[HY_MAX_ARGUMENT_BYTES];
    const size_t total = grid->groups[0] * grid->groups[1] * grid->groups[2];
    const int threads = total == 1 ? 1 : stream->dev->info.compute_units;
    launch_plan plan = {.entry = best_entry(kernel->native),
                        .arguments = packed,
                        .groups = grid->groups,
                        .shared_stride = HY_ROUND_UP(grid->local_bytes, 64),
                        .alone = threads == 1,
                        .debug = stream->dev->info.debug};

    HY_TRY(pack_arguments(kernel->native, args, count, packed, err));
    if (grid->local_bytes > 0)
        HY_TRY(HY_NEW(&plan.shared, (size_t)threads * plan.shared_stride, err));
    run_groups(&plan, total, threads);
    free(plan.shared);
    return HY_OK;
}

static const hy_backend_ops host_ops = {
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .stream_wait = stream_wait,
    .stream_await = stream_await,
    .event_record = event_record,
    .event_wait = event_wait,
    .event_seconds = event_seconds,
    .mem_alloc = mem_alloc,
    .mem_free = mem_free,
    .write = write_mem,
    .read = read_mem,
    .copy = copy_mem,
    .clear = clear_mem,
    .pinned_alloc = pinned_alloc,
    .pinned_free = pinned_free,
    .kernel_create = kernel_create,
    .launch = launch,
};

/* Leaves `value` alone if the processor does not have the field. */
static void read_cpu_field(const char *field, char *value, int capacity)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    char line[256];

    if (!file)
        return;
    while (fgets(line, sizeof line, file)) {
        const char *colon = strstr(line, ": ");

        if (colon && strncmp(line, field, strlen(field)) == 0) {
            snprintf(value, (size_t)capacity, "%.*s", (int)strcspn(colon + 2, "\n"), colon + 2);
            break;
        }
    }
    fclose(file);
}

void hy_host_describe(int threads, hy_device_info *info)
{
    *info = (hy_device_info){
        .backend = HY_BACKEND_HOST,
        .spec = "cpu",
        .name = "CPU",
        .driver = "OpenMP",
        .compiler = "that of the build",
        .has_double = true,
        .has_int64_atomics = true,
        .native_subgroups = true,
        .compute_units = threads > 0 ? threads : hy_default_threads(omp_get_max_threads(), 1),
        .max_group_size = 1,
        .local_bytes = LOCAL_BYTES,
        .dynamic_local_bytes = LOCAL_BYTES,
        .global_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE),
    };
    read_cpu_field("model name", info->name, sizeof info->name);
    read_cpu_field("vendor_id", info->vendor, sizeof info->vendor);
}

hy_status hy_host_open(hy_device *dev, int threads, hy_error *err)
{
    dev->ops = host_ops;
    hy_host_describe(threads, &dev->info);
    if (threads < 0 || dev->info.compute_units > MAX_THREADS)
        return hy_fail(err, HY_INVALID, "the number of threads must be from 1 to %d", MAX_THREADS);
    return HY_OK;
}

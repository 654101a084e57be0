/* Finding, choosing, opening and closing devices. */
#include "base/alloc.h"
#include "device/backend.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* In order of preference. */
static const struct gpu_api {
    const char *name;
    int (*count)(hy_error *why);
    hy_status (*describe)(int index, hy_device_info *info, hy_error *err);
    hy_status (*open)(hy_device *dev, int index, hy_error *err);
} apis[] = {
    {"cuda", hy_cuda_count, hy_cuda_describe, hy_cuda_open},
    {"opencl", hy_opencl_count, hy_opencl_describe, hy_opencl_open},
};

enum { NOTES_BYTES = sizeof((hy_device_list *)0)->notes };

static void add_note(char notes[NOTES_BYTES], const char *api, const hy_error *why)
{
    hy_error note;

    hy_error_set(&note, why->status, "%s%s%s: %s", notes, *notes ? "; " : "", api, why->message);
    snprintf(notes, NOTES_BYTES, "%.*s", NOTES_BYTES - 1, note.message);
}

static int count_devices(const struct gpu_api *api, char notes[NOTES_BYTES])
{
    hy_error why = {0};
    const int count = api->count(&why);

    if (why.status != HY_OK)
        add_note(notes, api->name, &why);
    return count;
}

/* Leaves *value alone if the variable is not set. */
static hy_status read_setting(const char *name, long least, long most, long *value, hy_error *err)
{
    const char *text = getenv(name);
    char *end = NULL;

    if (!text || !*text)
        return HY_OK;
    *value = strtol(text, &end, 10);
    if (*end || *value < least || *value > most)
        return hy_fail(err, HY_INVALID, "%s is '%s', not a whole number from %ld to %ld", name,
                       text, least, most);
    return HY_OK;
}

static hy_status apply_environment(hy_device_info *info, hy_error *err)
{
    long debug = 0, relax = info->relax_group_size, group = INT_MAX, local = INT_MAX;

    HY_TRY(read_setting("HALYARD_DEBUG", 0, 1, &debug, err));
    HY_TRY(read_setting("HALYARD_RELAX_GROUP_SIZE", 0, 1, &relax, err));
    HY_TRY(read_setting("HALYARD_MAX_GROUP_SIZE", 1, INT_MAX, &group, err));
    HY_TRY(read_setting("HALYARD_MAX_LOCAL_BYTES", 0, INT_MAX, &local, err));
    HY_TRY(read_setting("HALYARD_CACHE_MEGABYTES", 0, INT_MAX, &(long){0}, err));
    HY_TRY(read_setting("HALYARD_CHECK_FORCES", 0, 1, &(long){0}, err));
    info->debug = debug;
    info->relax_group_size = relax;
    info->max_group_size = HY_MIN(info->max_group_size, (int)group);
    info->local_bytes = HY_MIN(info->local_bytes, (size_t)local);
    info->dynamic_local_bytes = HY_MIN(info->dynamic_local_bytes, (size_t)local);
    info->bonus_local_bytes = HY_MIN(info->bonus_local_bytes, (size_t)local - info->local_bytes);
    return HY_OK;
}

void hy_device_enumerate(hy_device_list *list)
{
    *list = (hy_device_list){0};
    for (size_t a = 0; a < HY_COUNT(apis); a++) {
        const int count = count_devices(&apis[a], list->notes);

        for (int i = 0; i < count && list->count + 1 < (int)HY_COUNT(list->device); i++) {
            hy_error why;
            hy_device_info *info = &list->device[list->count];
            const bool works = apis[a].describe(i, info, &why) == HY_OK;

            list->count += works;
            if (!works || (info->is_gpu && hy_device_check_for_dynamics(info, &why) != HY_OK))
                add_note(list->notes, apis[a].name, &why);
        }
    }

    /* Our own CPU code comes before OpenCL's on the same CPU. */
    int gpus = 0;
    while (gpus < list->count && list->device[gpus].is_gpu)
        gpus++;
    memmove(&list->device[gpus + 1], &list->device[gpus],
            (size_t)(list->count++ - gpus) * sizeof *list->device);
    hy_host_describe(0, &list->device[gpus]);
    for (int i = 0; i < list->count; i++)
        apply_environment(&list->device[i], NULL); /* Opening reports a bad setting. */
}

static hy_status new_device(hy_device **out, hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    pthread_mutex_init(&(*out)->lock, NULL);
    return HY_OK;
}

/* Completes *dev, or closes it if `status`, the back end's, is a failure. */
static hy_status finish_device(hy_status status, hy_device **dev, hy_error *err)
{
    if (status == HY_OK)
        status = apply_environment(&(*dev)->info, err);
    if (status == HY_OK)
        status = hy_stream_create(*dev, false, &(*dev)->transfers, err);
    if (status != HY_OK) {
        hy_device_close(*dev);
        *dev = NULL;
    }
    return status;
}

static hy_status open_host(int threads, hy_device **out, hy_error *err)
{
    HY_TRY(new_device(out, err));
    return finish_device(hy_host_open(*out, threads, err), out, err);
}

static hy_status open_gpu(const struct gpu_api *api, int index, hy_device **out, hy_error *err)
{
    HY_TRY(new_device(out, err));
    return finish_device(api->open(*out, index, err), out, err);
}

hy_status hy_device_check_for_dynamics(const hy_device_info *info, hy_error *err)
{
    if (!info->has_double || !info->has_int64_atomics)
        return hy_fail(err, HY_UNSUPPORTED, "%s lacks %s, which simulations need", info->name,
                       info->has_double ? "64-bit atomic operations" : "double precision");
    return HY_OK;
}

static hy_status open_best(int host_threads, hy_device **out, hy_error *err)
{
    char notes[NOTES_BYTES] = "";

    for (size_t a = 0; a < HY_COUNT(apis) && !*out; a++) {
        const int count = count_devices(&apis[a], notes);

        for (int i = 0; i < count && !*out; i++) {
            hy_device_info info;
            hy_error why;

            if (apis[a].describe(i, &info, &why) != HY_OK ||
                (info.is_gpu && (hy_device_check_for_dynamics(&info, &why) != HY_OK ||
                                 open_gpu(&apis[a], i, out, &why) != HY_OK)))
                add_note(notes, apis[a].name, &why);
        }
    }
    if (!*out)
        HY_TRY(open_host(host_threads, out, err));
    memcpy((*out)->notes, notes, sizeof notes);
    return HY_OK;
}

/* The N of "name:N", 0 for "name", and -1 for anything else. */
static int parse_index(const char *spec, const char *name)
{
    const size_t length = strlen(name);
    char *end = NULL;

    if (strncasecmp(spec, name, length) != 0)
        return -1;
    if (!spec[length])
        return 0;
    if (spec[length] != ':' || !isdigit((unsigned char)spec[length + 1]))
        return -1;
    const long index = strtol(spec + length + 1, &end, 10);
    return *end || index > INT_MAX ? -1 : (int)index;
}

hy_status hy_device_open(const char *spec, int host_threads, hy_device **out, hy_error *err)
{
    *out = NULL;
    if (!spec)
        return open_best(host_threads, out, err);
    if (strcasecmp(spec, "cpu") == 0)
        return open_host(host_threads, out, err);

    for (size_t a = 0; a < HY_COUNT(apis); a++) {
        const int index = parse_index(spec, apis[a].name);

        if (index < 0)
            continue;
        const hy_status status = open_gpu(&apis[a], index, out, err);
        if (status != HY_OK)
            hy_error_prefix(err, "cannot use the device %s", spec);
        return status;
    }
    return hy_fail(err, HY_INVALID, "unknown device '%s': use cpu, cuda[:N] or opencl[:N]", spec);
}

hy_status hy_device_open_dry(hy_device **out, hy_error *err)
{
    HY_TRY(new_device(out, err));
    return finish_device(hy_dry_open(*out, err), out, err);
}

hy_status hy_device_adopt_opencl(void *context, void *device, hy_device **out, hy_error *err)
{
    HY_TRY(new_device(out, err));
    return finish_device(hy_opencl_adopt(*out, context, device, err), out, err);
}

hy_status hy_device_adopt_opencl_queue(void *queue, hy_device **out, hy_error *err)
{
    HY_TRY(new_device(out, err));
    return finish_device(hy_opencl_adopt_queue(*out, queue, err), out, err);
}

hy_status hy_device_adopt_cuda(void *context, hy_device **out, hy_error *err)
{
    HY_TRY(new_device(out, err));
    return finish_device(hy_cuda_adopt(*out, context, err), out, err);
}

void hy_device_close(hy_device *dev)
{
    if (!dev)
        return;
    hy_programs_destroy(dev);
    while (dev->pinned)
        hy_pinned_free(dev, dev->pinned->host);
    hy_stream_destroy(dev->transfers);
    if (dev->ops.close)
        dev->ops.close(dev);
    free(dev->state);
    pthread_mutex_destroy(&dev->lock);
    free(dev);
}

const hy_device_info *hy_device_describe(const hy_device *dev)
{
    return &dev->info;
}

bool hy_device_interleaves(const hy_device *dev)
{
    return dev->info.early_starts && !dev->profiling;
}

int hy_device_simulations(const hy_device *dev)
{
    return HY_MAX(dev->simulations, 1);
}

void hy_device_set_simulations(hy_device *dev, int count)
{
    dev->simulations = count;
}

const char *hy_device_notes(const hy_device *dev)
{
    return dev->notes;
}

void hy_device_reach_peer(hy_device *dev, hy_device *peer)
{
    if (dev->ops.reach_peer)
        dev->ops.reach_peer(dev, peer);
}

void hy_device_make_current(hy_device *dev)
{
    if (dev->ops.make_current)
        dev->ops.make_current(dev);
}

size_t hy_device_bytes_in_use(const hy_device *dev)
{
    return dev->bytes_in_use;
}

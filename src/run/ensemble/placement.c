#include "run/ensemble/placement.h"

#include "base/alloc.h"
#include "run/ensemble/threads.h"

#include <ctype.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_DEVICES = HY_COUNT((hy_device_list){0}.device) };

struct hy_placement {
    const hy_run_options *options;
    const hy_ranks *ranks;
    cpu_set_t cores; /* That the process may use. */

    pthread_mutex_t mutex; /* For all that follows. */
    hy_device_list present;
    const char *spec[MAX_DEVICES]; /* Of the devices to use, as for hy_device_open. */
    int spec_count;                /* 0 until they are chosen. */
    /* Domains on the CPU have a handle each, with its own threads; others, one for each spec.
     */
    hy_device *opened[HY_MAX_SIMULATIONS];
};

hy_status hy_placement_create(const hy_run_options *options, const hy_ranks *ranks,
                              hy_placement **out, hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    (*out)->options = options;
    (*out)->ranks = ranks;
    pthread_mutex_init(&(*out)->mutex, NULL);
    sched_getaffinity(0, sizeof(cpu_set_t), &(*out)->cores);
    return HY_OK;
}

void hy_placement_destroy(hy_placement *placement)
{
    if (!placement)
        return;
    for (size_t i = 0; i < HY_COUNT(placement->opened); i++)
        hy_device_close(placement->opened[i]);
    pthread_mutex_destroy(&placement->mutex);
    free(placement);
}

static bool is_cpu(const char *spec)
{
    return spec && strcasecmp(spec, "cpu") == 0;
}

/* The GPUs of one back end, as a card may show under both: that of `spec`, or else the best. */
static int list_gpus(const hy_device_list *present, const char *spec, const char **gpus)
{
    const hy_device_info *first = NULL;
    int count = 0;

    for (const hy_device_info *info = present->device; info < present->device + present->count;
         info++) {
        const size_t backend_length = strcspn(info->spec, ":");

        if (!info->is_gpu || hy_device_check_for_dynamics(info, NULL) != HY_OK ||
            (first && info->backend != first->backend) ||
            (spec && (strlen(spec) != backend_length ||
                      strncasecmp(info->spec, spec, backend_length) != 0)))
            continue;
        first = first ? first : info;
        gpus[count++] = info->spec;
    }
    return count;
}

/* Without a comma, each digit is an index, as in GROMACS. */
static hy_status pick_gpus(hy_placement *placement, const char *const *gpus, int gpu_count,
                           hy_error *err)
{
    const char *ids = placement->options->gpu_ids;
    const bool has_commas = strchr(ids, ',') != NULL;
    int count = 0;

    for (const char *next = ids; *(next += strspn(next, ", "));) {
        char *end = NULL;

        if (!isdigit((unsigned char)*next) || count == MAX_DEVICES)
            return hy_fail(err, HY_INVALID, "-gpu_id takes a list such as 0,2, not '%s'", ids);
        const long id = has_commas ? strtol(next, &end, 10) : *next - '0';

        if (id >= gpu_count)
            return hy_fail(err, HY_INVALID, "-gpu_id asks for GPU %ld, but %d can be used. %s", id,
                           gpu_count, placement->present.notes);
        placement->spec[count++] = gpus[id];
        next = end ? end : next + 1;
    }
    if (count == 0)
        return hy_fail(err, HY_INVALID, "-gpu_id takes a list such as 0,2, not '%s'", ids);
    placement->spec_count = count;
    return HY_OK;
}

static hy_status choose_devices(hy_placement *placement, hy_error *err)
{
    const hy_run_options *options = placement->options;
    const bool only_cpu = options->device_kind == HY_ONLY_CPU;
    const char *spec = !options->device && only_cpu ? "cpu" : options->device;
    const bool names_one = spec && (is_cpu(spec) || strchr(spec, ':'));
    const char *gpus[MAX_DEVICES];

    if (names_one && options->gpu_ids)
        return hy_fail(err, HY_INVALID, "-gpu_id contradicts %s %s",
                       options->device ? "-device" : "-nb", spec);
    placement->spec[0] = spec;
    if (names_one || (placement->ranks->total == 1 && hy_ranks_domains(placement->ranks) == 1 &&
                      !options->gpu_ids)) {
        placement->spec_count = 1;
        return HY_OK;
    }
    hy_device_enumerate(&placement->present);
    const int gpu_count = list_gpus(&placement->present, spec, gpus);

    if (options->gpu_ids)
        return pick_gpus(placement, gpus, gpu_count, err);
    placement->spec[0] = spec ? spec : "cpu";
    memcpy(placement->spec, gpus, (size_t)gpu_count * sizeof *gpus);
    placement->spec_count = HY_MAX(gpu_count, 1);
    return HY_OK;
}

/* Keeps this thread, and those that it starts, to the domain's share of the allowed cores. */
static hy_status pin(const hy_placement *placement, int local, int threads, hy_error *err)
{
    const hy_run_options *options = placement->options;
    const int allowed = CPU_COUNT(&placement->cores);
    /* A launcher that binds its ranks has already given each one cores of its own. */
    const bool bound = allowed < sysconf(_SC_NPROCESSORS_ONLN);
    const int turn = local + (bound ? 0 : placement->ranks->before_on_machine);
    const long first = options->pin_offset + (long)turn * threads * options->pin_stride;
    cpu_set_t chosen;

    CPU_ZERO(&chosen);
    for (long core = 0, place = 0; core < CPU_SETSIZE; core++) {
        if (!CPU_ISSET(core, &placement->cores))
            continue;
        if (place >= first && (place - first) % options->pin_stride == 0 &&
            (threads == 0 || CPU_COUNT(&chosen) < threads))
            CPU_SET(core, &chosen);
        place++;
    }
    if (CPU_COUNT(&chosen) < HY_MAX(threads, 1) ||
        sched_setaffinity(0, sizeof chosen, &chosen) != 0)
        return hy_fail(err, HY_INVALID,
                       "not pinning: the %d cores that may be used are too few for the threads, "
                       "-pinoffset and -pinstride",
                       allowed);
    return HY_OK;
}

static hy_status open_device(hy_placement *placement, int local, int threads, hy_device **dev,
                             hy_error *err)
{
    if (placement->spec_count == 0)
        HY_TRY(choose_devices(placement, err));
    const int turn = (placement->ranks->before_on_machine + local) % placement->spec_count;
    hy_device **handle = &placement->opened[is_cpu(placement->spec[turn]) ? local : turn];

    if (!*handle) {
        HY_TRY(hy_device_open(placement->spec[turn], threads, handle, err));
        hy_device_set_simulations(*handle, placement->ranks->count / placement->spec_count);
    }
    *dev = *handle;
    return HY_OK;
}

hy_status hy_placement_device(hy_placement *placement, int simulation, int thread, hy_device **dev,
                              hy_error *err)
{
    const hy_run_options *options = placement->options;
    const int local = (simulation - placement->ranks->first) * placement->ranks->threads + thread;
    const int cores = CPU_COUNT(&placement->cores);
    const int threads = hy_threads_for_each(options, placement->ranks, cores);
    hy_error unpinned, bound;

    if (options->pin && pin(placement, local, threads, &unpinned) != HY_OK)
        options->listener.say(options->listener.context, simulation, HY_SAY_WARNING,
                              unpinned.message);
    pthread_mutex_lock(&placement->mutex);
    const hy_status status = open_device(placement, local, threads, dev, err);

    pthread_mutex_unlock(&placement->mutex);
    HY_TRY(status);
    const hy_device_info *info = hy_device_describe(*dev);
    const bool on_cpu = info->backend == HY_BACKEND_HOST;

    if (local == 0 && placement->ranks->split.rank == 0 &&
        hy_check_binding(options, placement->ranks, cores, on_cpu ? info->compute_units : 1, on_cpu,
                         &bound) != HY_OK)
        options->listener.say(options->listener.context, simulation, HY_SAY_WARNING, bound.message);
    if (options->device_kind == (info->is_gpu ? HY_ONLY_CPU : HY_ONLY_GPU))
        return hy_fail(err, HY_INVALID, "-nb asks for a %s, but the device is %s (%s). %s",
                       info->is_gpu ? "CPU" : "GPU", info->spec, info->name,
                       hy_placement_notes(placement, *dev));
    return HY_OK;
}

bool hy_placement_shares_gpus(const hy_placement *placement)
{
    return placement->spec_count < placement->ranks->threads;
}

const char *hy_placement_notes(const hy_placement *placement, const hy_device *dev)
{
    const bool chose_here = !placement->options->device && placement->present.count > 0;

    return chose_here ? placement->present.notes : hy_device_notes(dev);
}

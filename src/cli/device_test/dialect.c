/* The device's arithmetic, subgroups, local memory and atomic additions. */
#include "base/alloc.h"
#include "cli/device_test/checks.h"
#include "cli/device_test/device_probes.h"

#include <stdio.h>

HY_SOURCE(device_probes);

#define DESCRIBE(name, on_device, exactly, ulps) {name, ulps},
#define EXACT(name, on_device, exactly, ulps) exactly,

static const struct {
    const char *name;
    double ulps;
} functions[] = {HY_FOR_EACH_PROBED_FUNCTION(DESCRIBE)};

enum { ARGUMENTS = 1024, FUNCTIONS = HY_COUNT(functions), GROUP = 128, GROUPS_A_UNIT = 4 };

static hy_status evaluate(hy_stream *stream, hy_float_buffer *in, hy_float_buffer *out,
                          const float *arguments, float *values, hy_error *err)
{
    hy_device *dev = hy_stream_device(stream);
    hy_kernel *kernel = NULL;

    HY_TRY(hy_kernel_get(dev, &hy_source_device_probes, "hy_probe_functions", NULL, &kernel, err));
    HY_TRY(HY_ALLOC_FROM(dev, in, arguments, ARGUMENTS, err));
    HY_TRY(HY_ALLOC(dev, out, (size_t)FUNCTIONS * ARGUMENTS, err));
    HY_LAUNCH(stream, kernel, hy_grid_for(dev, ARGUMENTS, GROUP), HY_INT(ARGUMENTS), HY_BUF(*in),
              HY_BUF(*out));
    HY_TRY(hy_stream_wait(stream, err));
    return HY_DOWNLOAD(out, values, HY_LENGTH(out), err);
}

hy_status hy_check_arithmetic(hy_stream *stream, hy_finding *finding, hy_error *err)
{
    float arguments[ARGUMENTS], values[FUNCTIONS][ARGUMENTS];
    hy_float_buffer in = {0}, out = {0};
    double worst = 0;

    for (int i = 0; i < ARGUMENTS; i++)
        arguments[i] = 0.01f + 3.99f * (float)i / ARGUMENTS;
    const hy_status status = evaluate(stream, &in, &out, arguments, &values[0][0], err);

    HY_FREE(&in);
    HY_FREE(&out);
    HY_TRY(status);
    for (int i = 0; i < ARGUMENTS; i++) {
        const double x = arguments[i], exact[] = {HY_FOR_EACH_PROBED_FUNCTION(EXACT)};

        for (int f = 0; f < FUNCTIONS; f++) {
            const double ulps = fabs(values[f][i] - exact[f]) / ldexp(FLT_EPSILON, ilogb(exact[f]));

            if (!(ulps <= functions[f].ulps))
                return hy_fail(err, HY_DEVICE, "%s is off by %.3g ulp at %.9g", functions[f].name,
                               ulps, x);
            worst = fmax(worst, ulps);
        }
    }
    snprintf(finding->text, sizeof finding->text, "%d functions, within %.1f ulp", FUNCTIONS,
             worst);
    return HY_OK;
}

static hy_status probe_groups(hy_stream *stream, hy_grid grid, hy_mem *mem, hy_probe_faults *faults,
                              hy_error *err)
{
    hy_kernel *kernel = NULL;

    HY_TRY(hy_kernel_get(hy_stream_device(stream), &hy_source_device_probes, "hy_probe_groups",
                         NULL, &kernel, err));
    HY_LAUNCH(stream, kernel, grid, HY_INT((int32_t)(grid.local_bytes / sizeof(int32_t))),
              HY_MEM(mem));
    HY_TRY(hy_stream_wait(stream, err));
    return hy_mem_read(mem, 0, faults, 1, sizeof *faults, err);
}

hy_status hy_check_groups(hy_stream *stream, hy_finding *finding, hy_error *err)
{
    enum { SPARE_BYTES = 256, LEAST_GROUP = 64 };
    hy_device *dev = hy_stream_device(stream);
    const hy_device_info *info = hy_device_describe(dev);
    const int groups = GROUPS_A_UNIT * info->compute_units;
    const int size = HY_MIN(LEAST_GROUP, info->max_group_size);
    /* Drivers take a little of what they report for themselves. */
    const size_t bytes = HY_MAX(info->dynamic_local_bytes, SPARE_BYTES) - SPARE_BYTES;
    const hy_grid grid = {.groups = {(size_t)groups}, .group_size = {size}, .local_bytes = bytes};
    hy_probe_faults f = {0};
    hy_mem *mem = NULL;

    HY_TRY(hy_mem_alloc(dev, &mem, 1, sizeof f, err));
    const hy_status status = probe_groups(stream, grid, mem, &f, err);

    hy_mem_free(mem);
    HY_TRY(status);
    if (f.items != groups * size || f.lanes || f.shuffles || f.ballots || f.sums || f.local_memory)
        return hy_fail(err, HY_DEVICE,
                       "%d of %d work-items were counted; wrong were %d lanes, %d shuffles, %d "
                       "ballots, %d sums and %d reads of local memory",
                       f.items, groups * size, f.lanes, f.shuffles, f.ballots, f.sums,
                       f.local_memory);
    snprintf(finding->text, sizeof finding->text,
             "subgroups, atomic additions and %zu bytes of local memory", bytes);
    return HY_OK;
}

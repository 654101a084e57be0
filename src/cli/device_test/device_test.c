#include "base/alloc.h"
#include "base/clock.h"
#include "cli/device_test/checks.h"
#include "cli/flags.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* No check starts after this, so that a slow compiler leaves the test under a minute. */
enum { LAST_START_SECONDS = 40 };

static const char *no_blas(const hy_device_info *info)
{
    return info->backend == HY_BACKEND_HOST ? "the BLAS runs on CUDA and OpenCL" : NULL;
}

static const char *no_dynamics(const hy_device_info *info)
{
    return hy_device_check_for_dynamics(info, NULL) == HY_OK ? NULL
                                                             : "the device cannot run simulations";
}

static const struct {
    const char *name;
    hy_device_check *run;
    const char *(*obstacle)(const hy_device_info *info);
} checks[] = {
    {"Arithmetic", hy_check_arithmetic, NULL}, {"Groups", hy_check_groups, NULL},
    {"Forces", hy_check_forces, no_dynamics},  {"Steps", hy_check_steps, no_dynamics},
    {"BLAS", hy_check_blas, no_blas},          {"Wide mesh", hy_check_wide_mesh, no_dynamics},
};

static void describe(const hy_device_info *info)
{
    struct utsname system;

    uname(&system);
    printf("\nHalyard " HY_VERSION " on %s %s, %s\n", system.sysname, system.release,
           system.machine);
    printf("Device      %s, %s, by %s\n", info->spec, info->name, info->vendor);
    printf("Driver      %s\n", info->driver);
    printf("Compiler    %s\n", info->compiler);
    printf("Limits      groups of %d; %zu bytes of local memory, %zu at most\n",
           info->max_group_size, info->local_bytes,
           info->dynamic_local_bytes + info->bonus_local_bytes);
    printf("Features    double precision %s, 64-bit atomics %s\n", info->has_double ? "yes" : "no",
           info->has_int64_atomics ? "yes" : "no");
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "HALYARD_", strlen("HALYARD_")) == 0)
            printf("Setting     %s\n", *variable);
    putchar('\n');
}

/* Each check has a stream of its own, because a failure stays with the stream. */
static bool passes(hy_device *dev, hy_device_check *check)
{
    const double start = hy_seconds();
    hy_stream *stream = NULL;
    hy_finding finding = {""};
    hy_error err;
    const bool passed = hy_stream_create(dev, false, &stream, &err) == HY_OK &&
                        check(stream, &finding, &err) == HY_OK;

    hy_stream_destroy(stream);
    printf("%-7s %5.1f s  %s\n", passed ? "passed" : "FAILED", hy_seconds() - start,
           passed ? finding.text : err.message);
    return passed;
}

int hy_test_device(const char *spec)
{
    const double start = hy_seconds();
    hy_device *dev = NULL;
    hy_error err;
    int failed = 0, late = 0;

    if (hy_device_open(spec, 0, &dev, &err) != HY_OK)
        return hy_cli_fail("%s", err.message);
    const hy_device_info *info = hy_device_describe(dev);

    describe(info);
    for (size_t i = 0; i < HY_COUNT(checks); i++) {
        const char *obstacle = checks[i].obstacle ? checks[i].obstacle(info) : NULL;

        if (!obstacle && hy_seconds() - start > LAST_START_SECONDS) {
            obstacle = "out of time; a second test finds the kernels so far compiled";
            late++;
        }
        printf("%-11s ", checks[i].name);
        fflush(stdout); /* A driver may crash. */
        if (obstacle)
            printf("skipped          %s\n", obstacle);
        else
            failed += !passes(dev, checks[i].run);
    }
    if (failed)
        printf("\n%s failed %d check%s. Do not use it; please report this output.\n", info->spec,
               failed, failed == 1 ? "" : "s");
    else
        printf("\n%s passed%s.\n", info->spec, late ? " the checks that there was time for" : "");
    hy_device_close(dev);
    return failed > 0;
}

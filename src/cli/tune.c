#include "blas/tuning/file.h"
#include "blas/tuning/search.h"
#include "cli/commands.h"
#include "cli/flags.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

static atomic_bool interrupted;

static void note_interruption(int number)
{
    (void)number;
    interrupted = true;
}

/* A search that is killed takes the candidates of its last turn for the cause, and leaves them out.
 * So the first signal only ends the budget. */
static void catch_interruptions(void)
{
    const struct sigaction action = {.sa_handler = note_interruption,
                                     .sa_flags = SA_RESETHAND | SA_RESTART};

    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static void show(const hy_search_report *report, void *context)
{
    const bool *verbose = context;
    const hy_variant_text variant = hy_variant_to_text(report->variant);

    if (report->event == HY_SEARCH_TIMED && !*verbose)
        return;
    printf("%5.0f s  %2d/%d done  %-14s %-6s %-30s ", report->seconds, report->finished,
           report->entries, hy_precision_name(report->precision_index),
           hy_shape_name(report->shape), variant.text);
    if (report->event == HY_SEARCH_REJECTED)
        printf("rejected: %.*s\n", (int)strcspn(report->reason, "\n"), report->reason);
    else if (report->event == HY_SEARCH_TIMED)
        printf("%9.1f GFLOP/s\n", report->gflops);
    else if (report->gflops > report->gflops_before)
        printf("%9.1f GFLOP/s, the best so far, up from %.1f\n", report->gflops,
               report->gflops_before);
    else
        printf("%9.1f GFLOP/s, still the best\n", report->gflops);
    fflush(stdout);
}

static hy_status tune(hy_device *dev, hy_search_options options, hy_error *err)
{
    const hy_device_info *info = hy_device_describe(dev);
    char path[PATH_MAX];
    int unfinished;

    if (info->backend == HY_BACKEND_HOST)
        return hy_fail(err, HY_UNSUPPORTED,
                       "the BLAS runs on CUDA and OpenCL devices; 'halyard devices' lists them");
    if (!hy_tuning_path(info, path))
        return hy_fail(err, HY_IO, "set HALYARD_TUNING_DIR to a folder for the tuning file");
    options.path = path;
    options.stop = &interrupted;
    catch_interruptions();
    printf("Tuning GEMM on %s (%s) for up to %g s\n", info->spec, info->name, options.seconds);
    fflush(stdout);
    HY_TRY(hy_tuning_search(dev, &options, &unfinished, err));
    printf("The results are in %s\n", path);
    if (unfinished > 0)
        printf("Searches still unfinished: %d. Run the command again to go on.\n", unfinished);
    else
        puts("The search is finished; -restart begins it anew.");
    return HY_OK;
}

/* As hy_device_open, but any GPU will do, and a CPU is reached through OpenCL. */
static hy_status open_device(const char *spec, hy_device **dev, hy_error *err)
{
    HY_TRY(hy_device_open(spec, 1, dev, err));
    if (spec || hy_device_describe(*dev)->backend == HY_BACKEND_CUDA)
        return HY_OK;
    hy_device_close(*dev);
    *dev = NULL;
    return hy_device_open("opencl", 1, dev, err);
}

int hy_cli_tune(int argc, char **argv)
{
    const char *spec = NULL;
    bool verbose = false;
    int precision = 0, shape = 0;
    hy_search_options options = {.seconds = 300, .report = show, .context = &verbose};
    hy_flag flags[] = {
        {"device", HY_FLAG_TEXT, &spec, "cuda[:N]|opencl[:N]",
         .help = "The device; tune opencl for libclblast"},
        {"time", HY_FLAG_REAL, &options.seconds, "SECONDS", .help = "The budget (300)"},
        {"precision", HY_FLAG_CHOICE, &precision, "all|single|double|half|complex|double-complex",
         .help = "Tune only this precision"},
        {"shape", HY_FLAG_CHOICE, &shape, "all|large|medium|small|deep|tall|wide|tiny",
         .help = "Tune only this shape of product"},
        {"restart", HY_FLAG_SWITCH, &options.restart, .help = "Discard all earlier results"},
        {"v", HY_FLAG_SWITCH, &verbose, .help = "Show every candidate"},
    };
    const hy_command_line line = {
        .usage = "tune [OPTION...]\n\n"
                 "Searches for the fastest GEMM kernels on a device, and writes them to a file\n"
                 "that the BLAS then uses. It can be stopped at any time, and goes on from there.",
        .flags = flags,
        .flag_count = HY_COUNT(flags)};
    hy_device *dev = NULL;
    hy_error err;
    int status;

    if (!hy_parse_command_line(&line, argc, argv, &status))
        return status;
    if (!(options.seconds > 0))
        return hy_cli_fail("-time must be positive");
    options.precision_index = precision - 1;
    options.shape = shape - 1;
    status = open_device(spec, &dev, &err) == HY_OK && tune(dev, options, &err) == HY_OK
                 ? 0
                 : hy_cli_fail("%s", err.message);
    hy_device_close(dev);
    return status;
}

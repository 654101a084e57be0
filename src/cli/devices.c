#include "base/alloc.h"
#include "cli/commands.h"
#include "cli/device_test/checks.h"
#include "cli/flags.h"
#include "device/device.h"

#include <stdio.h>

int hy_cli_devices(int argc, char **argv)
{
    const char *tested = NULL, *spec = NULL;
    hy_flag flags[] = {
        {"test", HY_FLAG_OPTIONAL_TEXT, &tested, "[DEVICE]",
         .help = "Check a device, by default the first, and print a report"},
        {"device", HY_FLAG_TEXT, &spec, "DEVICE", .help = "Another way to name the device to test"},
    };
    const hy_command_line line = {
        .usage = "devices [--test [DEVICE]]\n\n"
                 "Lists the devices that work, best first, by the names that -device takes, and\n"
                 "says why a GPU that is present cannot be used.",
        .flags = flags,
        .flag_count = HY_COUNT(flags)};
    hy_device_list list;
    int status;

    if (!hy_parse_command_line(&line, argc, argv, &status))
        return status;
    if (spec && (!tested || *tested))
        return hy_cli_fail("-device goes with a --test that names no device");
    hy_device_enumerate(&list);
    printf("%-10s %-4s %6s %11s  %s\n", "Device", "Kind", "Units", "Memory", "Name");
    for (const hy_device_info *info = list.device; info < list.device + list.count; info++) {
        printf("%-10s %-4s %6d %7.1f GiB  %s", info->spec, info->is_gpu ? "GPU" : "CPU",
               info->compute_units, (double)info->global_bytes / (1 << 30), info->name);
        if (info->driver[0])
            printf(" (%s)", info->driver);
        putchar('\n');
    }
    if (list.notes[0])
        printf("\n%s\n", list.notes);
    if (!tested)
        return 0;
    return hy_test_device(*tested ? tested : spec ? spec : list.device[0].spec);
}

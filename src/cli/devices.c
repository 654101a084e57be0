#include "cli/commands.h"
#include "cli/flags.h"
#include "device/device.h"

#include <stdio.h>

int hy_cli_devices(int argc, char **argv)
{
    const hy_command_line line = {
        .usage = "devices\n\n"
                 "Lists the devices that work, best first, by the names that -device takes, and\n"
                 "says why a GPU that is present cannot be used."};
    hy_device_list list;
    int status;

    if (!hy_parse_command_line(&line, argc, argv, &status))
        return status;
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
    return 0;
}

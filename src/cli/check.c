#include "base/alloc.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "run/checkpoint/state.h"

#include <math.h>
#include <stdio.h>

/* Upwards, to two digits. */
static double megabytes(size_t bytes)
{
    const double exact = 1e-6 * (double)bytes;
    const double unit = pow(10, fmax(floor(log10(exact)) - 1, 0));

    return unit * ceil(exact / unit);
}

/* Returns whether the input runs. */
static bool check(const char *path, hy_input_files files)
{
    hy_system *system = NULL;
    hy_error err;
    size_t bytes;
    bool runs = hy_read_input_in_place(path, files, &system, &err) == HY_OK;

    if (runs && (hy_md_set_tuning(system, HY_TUNED_FOR_GPU, &err) != HY_OK ||
                 hy_md_device_bytes(system, &bytes, &err) != HY_OK)) {
        hy_error_prefix(&err, "%s", path);
        runs = false;
    }
    if (runs)
        printf("%s: runs; %d atoms, about %.0f MB of device memory\n", path,
               system->topology.atom_count, megabytes(bytes));
    else
        puts(err.message);
    fflush(stdout);
    hy_system_free(system);
    return runs;
}

int hy_cli_check(int argc, char **argv)
{
    hy_words inputs = {0}, tables = {0};
    hy_input_files files = {0};
    hy_flag flags[] = {
        {.kind = HY_FLAG_HEADING,
         .help = "Files as for mdrun, relative to each input's directory:"},
        {"ei", HY_FLAG_TEXT, &files.essential, "FILE", .help = "Essential dynamics or flooding"},
        {"tableb", HY_FLAG_WORDS, &tables, "FILE...",
         .help = "Tabulated bonded terms (table_b0.xvg)"},
        {"table", HY_FLAG_TEXT, &files.table, "FILE", .help = "Tabulated walls (table.xvg)"},
        {"awh", HY_FLAG_TEXT, &files.awh, "FILE", .help = "Of awh-user-data (awhinit.xvg)"},
    };
    const hy_command_line line = {
        .usage =
            "check FILE.tpr... [OPTION...]\n\n"
            "Says for each run input whether it runs, what is refused, and the device memory that\n"
            "it needs. That takes no GPU. The exit status is 1 unless all of them run.",
        .flags = flags,
        .flag_count = HY_COUNT(flags),
        .operands = &inputs};
    int status, refused = 0;

    if (!hy_parse_command_line(&line, argc, argv, &status))
        return status;
    if (inputs.count == 0)
        return hy_cli_fail("name the run inputs: halyard check *.tpr");
    files.bonded_tables = tables.words;
    files.bonded_table_count = tables.count;
    for (int i = 0; i < inputs.count; i++)
        refused += !check(inputs.words[i], files);
    if (refused > 0 && inputs.count > 1)
        return hy_cli_fail("%d of the %d inputs will not run", refused, inputs.count);
    return refused > 0;
}

#include "report/report.h"

#include "base/alloc.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "run/outputs/disk.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { MAX_BACKUPS = 99 };

/* For a pipe, a device or a link, which a new file must not replace. */
static hy_status write_in_place(const char *path, const hy_bytes *page, hy_error *err)
{
    FILE *file = fopen(path, "wbe");

    if (!file)
        return hy_fail_io(err, path, "write");
    const bool written = fwrite(page->data, 1, page->size, file) == page->size;

    return fclose(file) == 0 && written ? HY_OK : hy_fail_io(err, path, "write");
}

/* A page replaces an earlier one, but a file of another kind is kept as a backup. */
static hy_status save(const char *path, const hy_bytes *page, hy_error *err)
{
    const bool is_page = strcasecmp(hy_path_extension(path), ".html") == 0;
    struct stat existing;
    hy_path backup;

    if (lstat(path, &existing) == 0 && !S_ISREG(existing.st_mode))
        return write_in_place(path, page, err);
    HY_TRY(hy_disk_backup_name(path, is_page ? 0 : MAX_BACKUPS, &backup, err));
    HY_TRY(hy_disk_write_draft(path, page, err));
    return hy_disk_commit_draft(path, path, backup.text, err);
}

static hy_status report(const char *input, const char *output, double begin, double end,
                        hy_error *err)
{
    hy_bytes page = {0};
    hy_path beside;

    if (!output) {
        HY_TRY(hy_path_format(&beside, err, "%.*s.html",
                              (int)(strlen(input) - strlen(hy_path_extension(input))), input));
        output = beside.text;
    }
    if (hy_disk_same_file(input, output))
        return hy_fail(err, HY_INVALID, "%s is the energy file; give -o another name", output);
    hy_status status = hy_report(input, begin, end, &page, err);

    if (status == HY_OK)
        status = save(output, &page, err);
    if (status == HY_OK)
        fprintf(stderr, "Wrote %s\n", output);
    free(page.data);
    return status;
}

int hy_cli_report(int argc, char **argv)
{
    const char *output = NULL;
    double begin = -INFINITY;
    double end = INFINITY;
    hy_words inputs = {0};
    hy_flag flags[] = {
        {.name = "o",
         .kind = HY_FLAG_TEXT,
         .value = &output,
         .argument = "FILE",
         .help = "The page to write (default: beside the energy file, as .html)"},
        {.name = "b",
         .kind = HY_FLAG_REAL,
         .value = &begin,
         .argument = "PS",
         .help = "Leave out frames before this time"},
        {.name = "e",
         .kind = HY_FLAG_REAL,
         .value = &end,
         .argument = "PS",
         .help = "Leave out frames after this time"},
    };
    const hy_command_line line = {
        .usage =
            "report FILE.edr [-o FILE.html] [-b PS] [-e PS]\n\n"
            "Writes one self-contained page with plots of temperature, pressure, density and\n"
            "energies, means with their errors, and the drift of the conserved energy. The file\n"
            "may be from Halyard or GROMACS, and from a run that is still going.\n",
        .flags = flags,
        .flag_count = HY_COUNT(flags),
        .operands = &inputs};
    hy_error err;
    int status;

    if (!hy_parse_command_line(&line, argc, argv, &status))
        return status;
    if (inputs.count != 1)
        return hy_cli_fail("name one energy file: halyard report FILE.edr [-o FILE.html]");
    if (report(inputs.words[0], output, begin, end, &err) != HY_OK)
        return hy_cli_fail("%s", err.message);
    return 0;
}

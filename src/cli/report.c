#include "report/report.h"

#include "base/alloc.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "run/disk/disk.h"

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

/* Every page starts alike, down to its security policy. */
static bool holds_earlier_page(const char *path, const hy_bytes *page)
{
    unsigned char start[200];
    FILE *file = fopen(path, "rbe");
    const bool same = file && fread(start, sizeof start, 1, file) == 1 &&
                      memcmp(start, page->data, sizeof start) == 0;

    if (file)
        fclose(file);
    return same;
}

/* A page replaces an earlier one, but any other file is kept as a backup. */
static hy_status save(const char *path, hy_report_format format, const hy_bytes *bytes,
                      hy_error *err)
{
    struct stat existing;
    hy_path backup;

    if (lstat(path, &existing) == 0 && !S_ISREG(existing.st_mode))
        return write_in_place(path, bytes, err);
    const bool replace = format == HY_REPORT_HTML && holds_earlier_page(path, bytes);

    HY_TRY(hy_disk_backup_name(path, replace ? 0 : MAX_BACKUPS, &backup, err));
    HY_TRY(hy_disk_write_draft(path, bytes, err));
    return hy_disk_commit_draft(path, path, backup.text, err);
}

static hy_status name_page(const hy_report_request *request, hy_path *page, hy_error *err)
{
    const char *input = request->paths[0];
    struct stat file;

    if (request->path_count > 1)
        return hy_path_format(page, err, "report.html");
    if (stat(input, &file) == 0 && S_ISDIR(file.st_mode))
        return hy_path_format(page, err, "%s%sreport.html", input, *hy_path_base(input) ? "/" : "");
    return hy_path_format(page, err, "%.*s.html",
                          (int)(strlen(input) - strlen(hy_path_extension(input))), input);
}

static hy_status report(const hy_report_request *request, const char *output, hy_error *err)
{
    hy_bytes bytes = {0}, brief = {0};
    hy_report *made;
    hy_path usual;

    if (!output) {
        HY_TRY(name_page(request, &usual, err));
        output = usual.text;
    }
    for (int i = 0; i < request->path_count; i++)
        if (hy_disk_same_file(request->paths[i], output))
            return hy_fail(err, HY_INVALID, "%s is the energy file; give -o another name", output);
    HY_TRY(hy_report_create(request, &made, err));
    const hy_report_format format =
        strcasecmp(hy_path_extension(output), ".csv") == 0 ? HY_REPORT_CSV : HY_REPORT_HTML;
    hy_status status = hy_report_write(made, format, &bytes, err);

    if (status == HY_OK)
        status = hy_report_write(made, HY_REPORT_BRIEF, &brief, err);
    if (status == HY_OK)
        status = save(output, format, &bytes, err);
    if (status == HY_OK)
        fprintf(stderr, "%.*sWrote %s\n", (int)brief.size, (const char *)brief.data, output);
    hy_report_free(made);
    free(bytes.data);
    free(brief.data);
    return status;
}

int hy_cli_report(int argc, char **argv)
{
    const char *output = NULL;
    hy_report_request request = {.begin = -INFINITY, .end = INFINITY};
    hy_words inputs = {0};
    hy_flag flags[] = {
        {.name = "o",
         .kind = HY_FLAG_TEXT,
         .value = &output,
         .argument = "FILE",
         .help = "The page, or with .csv a table (report.html in the folder, or NAME.html)"},
        {.name = "b",
         .kind = HY_FLAG_REAL,
         .value = &request.begin,
         .argument = "PS",
         .help = "Leave out frames before this time"},
        {.name = "e",
         .kind = HY_FLAG_REAL,
         .value = &request.end,
         .argument = "PS",
         .help = "Leave out frames after this time"},
    };
    const hy_command_line line = {.usage =
                                      "report FOLDER|NAME.edr... [-o FILE] [-b PS] [-e PS]\n\n"
                                      "Writes one self-contained page on all the runs in these "
                                      "folders: their problems, free\n"
                                      "energies, overlaps and exchanges, a methods paragraph, and "
                                      "plots of each run. The runs\n"
                                      "may be Halyard's or GROMACS's, and may still be going.\n",
                                  .flags = flags,
                                  .flag_count = HY_COUNT(flags),
                                  .operands = &inputs};
    hy_error err;
    int status;

    if (!hy_parse_command_line(&line, argc, argv, &status))
        return status;
    if (inputs.count == 0)
        return hy_cli_fail("name a folder or an energy file: halyard report . [-o FILE.html]");
    request.paths = inputs.words;
    request.path_count = inputs.count;
    if (report(&request, output, &err) != HY_OK)
        return hy_cli_fail("%s", err.message);
    return 0;
}

#include "run/outputs/clashes.h"

#include "run/disk/disk.h"
#include "run/outputs/files.h"
#include "run/outputs/series.h"

static const char *const descriptions[HY_FILES] = {
    [HY_FILE_LOG] = "the log (-g)",
    [HY_FILE_EDR] = "the energy file (-e)",
    [HY_FILE_TRR] = "the trajectory (-o)",
    [HY_FILE_XTC] = "the compressed trajectory (-x)",
    [HY_FILE_FINAL] = "the last configuration (-c)",
    [HY_FILE_CHECKPOINT] = "the checkpoint (-cpo)",
    [HY_FILE_TPR] = "the run input (-s)",
    [HY_FILE_RESTART] = "the input of -cpi",
    [HY_FILE_RERUN] = "the input of -rerun",
    [HY_FILE_EDI] = "the input of -ei",
    [HY_FILE_PLUMED] = "the input of -plumed",
    [HY_FILE_INDEX] = "the index file (-n)",
};

typedef struct {
    char text[128];
} description;

static description describe(hy_file_role role)
{
    const hy_series *series = hy_series_of_file(role);
    description d;

    if (series)
        snprintf(d.text, sizeof d.text, "the table of %s (-%s)", series->contents, series->flag);
    else
        snprintf(d.text, sizeof d.text, "%s", descriptions[role]);
    return d;
}

static bool is_output(hy_file_role role)
{
    return role <= HY_FILE_CHECKPOINT;
}

static bool is_used(const hy_run *run, hy_file_role role)
{
    if (role == HY_FILE_RESTART)
        return run->continued;
    return is_output(role) ? hy_files_writes(run, role) : run->options->file[role] != NULL;
}

void hy_clashes_list_places(const hy_run *run, uint64_t places[HY_FILES])
{
    for (hy_file_role role = 0; role < HY_FILES; role++) {
        /* These two take the place of a link, and are never written through it. */
        const bool follow = role != HY_FILE_FINAL && role != HY_FILE_CHECKPOINT;

        places[role] = is_used(run, role) ? hy_disk_place(run->path[role].text, follow) : 0;
    }
}

hy_status hy_clashes_check_own(const hy_run *run, hy_error *err)
{
    uint64_t places[HY_FILES];

    hy_clashes_list_places(run, places);
    for (hy_file_role a = 0; is_output(a); a++) {
        for (hy_file_role b = a + 1; b < HY_FILES; b++) {
            const char *first = run->path[a].text, *second = run->path[b].text;

            if (!places[a] || !places[b] || (a == HY_FILE_CHECKPOINT && b == HY_FILE_RESTART))
                continue;
            if (places[a] == places[b] || hy_disk_same_file(first, second))
                return hy_fail(err, HY_INVALID,
                               "%s is both %s and an output, %s; name the outputs otherwise, with "
                               "their own options or with -deffnm",
                               second, describe(b).text, describe(a).text);
        }
    }
    return HY_OK;
}

hy_status hy_clashes_check_other(const hy_run *run, const uint64_t own[HY_FILES],
                                 const uint64_t other[HY_FILES], const char *directory,
                                 hy_error *err)
{
    for (hy_file_role a = 0; is_output(a); a++)
        for (hy_file_role b = 0; b < HY_FILES; b++)
            if (own[a] && own[a] == other[b])
                return hy_fail(err, HY_INVALID,
                               "%s is both an output of this simulation and %s of the one in %s",
                               run->path[a].text, describe(b).text, directory);
    return HY_OK;
}

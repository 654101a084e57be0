/* Finds the energy files and the inputs under the paths that the user named. */
#include "base/alloc.h"
#include "report/campaign.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static bool has_extension(const char *name, const char *extension)
{
    const char *dot = strrchr(name, '.');

    return dot && strcasecmp(dot, extension) == 0;
}

static bool same_file(const char *a, const char *b)
{
    struct stat first, second;

    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

typedef struct {
    hy_report *report;
    struct identity {
        dev_t device;
        ino_t inode;
    } * seen; /* Of each energy file, as a link may lead to one twice. */
    int seen_count;
} search;

/* A list's room is the next power of two. Returns the list, moved if one more needs that, or NULL.
 */
static void *with_room(hy_pool *pool, void *list, int count, size_t size)
{
    if (count & (count - 1))
        return list;
    void *larger = hy_pool_take(pool, (size_t)HY_MAX(2 * count, 1), size);

    return larger && count > 0 ? memcpy(larger, list, (size_t)count * size) : larger;
}

static bool is_new(search *s, const struct stat *file)
{
    for (int i = 0; i < s->seen_count; i++)
        if (s->seen[i].device == file->st_dev && s->seen[i].inode == file->st_ino)
            return false;
    struct identity *seen = with_room(&s->report->whole.pool, s->seen, s->seen_count, sizeof *seen);

    if (!seen)
        return false;
    s->seen = seen;
    s->seen[s->seen_count++] = (struct identity){file->st_dev, file->st_ino};
    return true;
}

/* Where ".part0002" starts in a name of that length, or else that length. */
static size_t part_start(const char *name, size_t length)
{
    size_t digits = length;

    while (digits > 0 && strchr("0123456789", name[digits - 1]))
        digits--;
    return length - digits >= 4 && digits > 5 && strncmp(name + digits - 5, ".part", 5) == 0
               ? digits - 5
               : length;
}

static hy_status add_energy_file(search *s, const FTSENT *file, hy_error *err)
{
    hy_report *report = s->report;
    hy_pool *pool = &report->whole.pool;
    const char *slash = strrchr(file->fts_path, '/');
    const char *name = slash ? slash + 1 : file->fts_path;
    const size_t length = strlen(name) - (has_extension(name, ".edr") ? strlen(".edr") : 0);
    const char *folder = hy_print(pool, "%.*s", (int)(name - file->fts_path), file->fts_path);
    const char *stem = hy_print(pool, "%.*s", (int)part_start(name, length), name);
    int index = 0;

    while (index < report->run_count && (strcmp(report->runs[index].stem, stem) != 0 ||
                                         strcmp(report->runs[index].folder, folder) != 0))
        index++;
    if (index == HY_MOST_RUNS)
        return hy_fail(err, HY_UNSUPPORTED, "a report takes at most %d runs; name fewer folders",
                       HY_MOST_RUNS);
    if (!is_new(s, file->fts_statp))
        return HY_OK;
    if (index == report->run_count) {
        hy_report_run *runs = with_room(pool, report->runs, index, sizeof *runs);

        if (!runs)
            return HY_OK;
        report->runs = runs;
        runs[index] =
            (hy_report_run){.section.number = ++report->run_count, .folder = folder, .stem = stem};
    }
    const char *suffix = hy_print(pool, "%.*s", (int)(length - strlen(stem)), name + strlen(stem));
    hy_run_part **place = &report->runs[index].parts, *part;

    while (*place && strverscmp((*place)->suffix, suffix) < 0)
        place = &(*place)->next;
    if (HY_TAKE(pool, &part, 1)) {
        *part = (hy_run_part){hy_print(pool, "%s", file->fts_path), suffix, *place};
        *place = part;
    }
    return HY_OK;
}

static void add_input(hy_report *report, const char *path)
{
    hy_pool *pool = &report->whole.pool;
    const char **inputs = with_room(pool, report->inputs, report->input_count, sizeof *inputs);

    if (!inputs)
        return;
    report->inputs = inputs;
    inputs[report->input_count++] = hy_print(pool, "%s", path);
}

static hy_status visit(search *s, FTS *tree, FTSENT *entry, hy_error *err)
{
    hy_report *report = s->report;
    hy_pool *pool = &report->whole.pool;
    const bool named = entry->fts_level == FTS_ROOTLEVEL;
    const int cause = entry->fts_info == FTS_SLNONE ? ENOENT : entry->fts_errno;

    if (!named && entry->fts_name[0] == '.') {
        fts_set(tree, entry, FTS_SKIP);
    } else if (cause != 0 && named) {
        return hy_fail(err, HY_IO, "%s: cannot open: %s", entry->fts_path, strerror(cause));
    } else if (entry->fts_info == FTS_DNR ||
               (cause != 0 && has_extension(entry->fts_name, ".edr"))) {
        hy_add_problem(&report->whole, HY_PROBLEM_UNREADABLE,
                       hy_print(pool, "%s: cannot open: %s.", entry->fts_path, strerror(cause)));
    } else if (entry->fts_info == FTS_F || (named && entry->fts_info == FTS_DEFAULT)) {
        if (named || has_extension(entry->fts_name, ".edr"))
            return add_energy_file(s, entry, err);
        if (has_extension(entry->fts_name, ".tpr"))
            add_input(report, entry->fts_path);
    }
    return HY_OK;
}

static int in_natural_order(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static hy_status search_path(search *s, const char *path, hy_error *err)
{
    FTS *tree =
        fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, in_natural_order);
    hy_status status = HY_OK;

    if (!tree)
        return hy_fail(err, HY_IO, "%s: cannot open: %s", path, strerror(errno));
    for (FTSENT *entry; status == HY_OK && (entry = fts_read(tree));)
        status = visit(s, tree, entry, err);
    fts_close(tree);
    return status;
}

/* A run's name is its path from the folder that holds all runs and inputs. That folder's is the
 * title. */
static void name_runs(hy_report *report)
{
    hy_pool *pool = &report->whole.pool;
    const char *first = report->runs[0].folder;
    size_t length = strlen(first);

    for (int i = 0; i < report->run_count + report->input_count; i++) {
        const char *path =
            i < report->run_count ? report->runs[i].folder : report->inputs[i - report->run_count];

        while (length > 0 && (strncmp(first, path, length) != 0 || first[length - 1] != '/'))
            length--;
    }
    report->common_length = length;
    for (hy_report_run *run = report->runs; run < report->runs + report->run_count; run++)
        run->section.name = hy_print(pool, "%s%s", run->folder + length, run->stem);
    char *whole_path = realpath(hy_print(pool, "%.*s.", (int)length, first), NULL);

    report->whole.name = "";
    report->whole.title = report->run_count == 1 ? report->runs[0].section.name
                          : whole_path && whole_path[1]
                              ? hy_print(pool, "%s", strrchr(whole_path, '/') + 1)
                              : "Runs";
    free(whole_path);
}

hy_status hy_find_runs(hy_report *report, const hy_report_request *request, hy_error *err)
{
    hy_pool *pool = &report->whole.pool;
    search s = {.report = report};

    for (int i = 0; i < request->path_count; i++)
        HY_TRY(search_path(&s, request->paths[i], err));
    if (pool->failed)
        return hy_fail(err, HY_NO_MEMORY, "out of host memory for the report");
    if (report->run_count == 0)
        return hy_fail(err, HY_INVALID, "there is no energy file (.edr) under %s%s",
                       request->paths[0], request->path_count > 1 ? " or the other folders" : "");
    name_runs(report);
    return HY_OK;
}

/* A like input beside a run is taken for the one that the run began with, or will be extended by.
 */
static bool stands_for(const hy_report_run *run, const char *path, const hy_outline *input)
{
    const size_t length = strlen(run->folder);
    const bool beside = strncmp(path, run->folder, length) == 0 && !strchr(path + length, '/');

    return run->input && beside &&
           memcmp(run->input->fingerprint, input->fingerprint, sizeof input->fingerprint) == 0;
}

void hy_note_unused_inputs(hy_report *report)
{
    const hy_report_run *end = report->runs + report->run_count;

    for (int i = 0; i < report->input_count; i++) {
        const char *path = report->inputs[i];
        const hy_report_run *run = report->runs;
        hy_outline *input;

        while (run < end && !(run->input_path && strcmp(run->input_path, path) == 0))
            run++;
        /* Minimisations are left out, as inputs for gmx genion are such. */
        if (run < end || hy_outline_read(path, &input, NULL) != HY_OK)
            continue;
        for (run = report->runs; run < end; run++)
            if (stands_for(run, path, input) ||
                (run->input_path && same_file(run->input_path, path)))
                break;
        if (run == end && !input->is_minimisation)
            hy_add_problem(&report->whole, HY_PROBLEM_NEVER_RAN,
                           hy_print(&report->whole.pool, "%s", path + report->common_length));
        hy_outline_free(input);
    }
}

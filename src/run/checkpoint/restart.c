#include "run/checkpoint/restart.h"

#include "base/alloc.h"
#include "run/checkpoint/names.h"
#include "run/checkpoint/state.h"
#include "run/disk/disk.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The latest that -cpnum wrote, of the steps from `first` to before `end`. Its name is empty if
 * there is none. The state kept after a blow-up has such a name too, and is passed over. */
static hy_path find_numbered(const hy_run *run, int64_t first, int64_t end)
{
    const char *own = run->path[HY_FILE_CHECKPOINT].text;
    hy_numbered_files list;
    hy_path found = {""};

    (void)hy_list_numbered_files(own, &list, NULL);
    for (size_t i = 0; i < list.count && list.steps[i] >= first && !*found.text; i++) {
        hy_cpt *cpt = NULL;

        if (list.steps[i] >= end)
            continue;
        if (hy_path_at_step(&found, own, list.steps[i], NULL) != HY_OK ||
            (hy_cpt_read(found.text, &cpt, NULL) == HY_OK && hy_state_is_before_failure(cpt)))
            found.text[0] = '\0';
        hy_cpt_free(cpt);
    }
    free(list.steps);
    return found;
}

/* The name of the checkpoint that the same run wrote before this one. */
static hy_path find_previous(const hy_run *run, const char *path)
{
    const char *own = run->path[HY_FILE_CHECKPOINT].text;
    hy_numbered_files list;
    hy_path name, previous = {""};

    (void)hy_path_of_previous(&previous, path, NULL);
    (void)hy_list_numbered_files(own, &list, NULL);
    for (size_t i = 0; i < list.count; i++) {
        if (hy_path_at_step(&name, own, list.steps[i], NULL) != HY_OK ||
            !hy_disk_same_file(name.text, path))
            continue;
        previous = find_numbered(run, INT64_MIN, list.steps[i]);
        if (!*previous.text)
            previous = run->path[HY_FILE_CHECKPOINT];
    }
    free(list.steps);
    return previous;
}

/* Adds to the message about a checkpoint that cannot be used, if the one before can. */
static void point_to_previous(const hy_run *run, const char *path, hy_error *err)
{
    const hy_path previous = find_previous(run, path);
    const hy_error cause = *err;
    hy_cpt *cpt;

    if (hy_state_read_cpt(previous.text, run->system, &cpt, NULL) == HY_OK)
        hy_error_set(err, cause.status,
                     "%.600s. The checkpoint before it, %s, is of step %" PRId64
                     ": name that after -cpi",
                     cause.message, previous.text, cpt->step);
    hy_cpt_free(cpt);
}

static hy_status read_checkpoint(const hy_run *run, const char *path, hy_cpt **out, hy_error *err)
{
    const hy_status status = hy_state_read_cpt(path, run->system, out, err);

    if (status != HY_OK)
        point_to_previous(run, path, err);
    return status;
}

static hy_status take(hy_run *run, hy_path path, hy_error *err)
{
    run->path[HY_FILE_RESTART] = path;
    return read_checkpoint(run, path.text, &run->restart, err);
}

/* A numbered checkpoint of a later step is the newer, unless a later part went back before it. */
static hy_status take_later_numbered(hy_run *run, hy_error *err)
{
    const hy_path path =
        find_numbered(run, run->restart ? run->restart->step + 1 : INT64_MIN, INT64_MAX);
    hy_cpt *numbered;

    if (!*path.text)
        return HY_OK;
    HY_TRY(read_checkpoint(run, path.text, &numbered, err));
    if (run->restart && run->restart->simulation_part > numbered->simulation_part) {
        hy_cpt_free(numbered);
        return HY_OK;
    }
    hy_cpt_free(run->restart);
    run->restart = numbered;
    run->path[HY_FILE_RESTART] = path;
    return HY_OK;
}

static hy_status check_none_is_overlooked(const hy_run *run, hy_error *err)
{
    const hy_path *asked = &run->path[HY_FILE_RESTART], *own = &run->path[HY_FILE_CHECKPOINT];
    hy_path others[] = {*own, find_numbered(run, INT64_MIN, INT64_MAX), {""}, {""}};

    HY_TRY(hy_path_of_previous(&others[2], asked->text, err));
    HY_TRY(hy_path_of_previous(&others[3], own->text, err));
    for (size_t i = 0; i < HY_COUNT(others); i++)
        if (*others[i].text && hy_disk_exists(others[i].text))
            return hy_fail(err, HY_INVALID,
                           "%s does not exist, but %s does. Name that after -cpi to continue, or "
                           "leave out -cpi to start again",
                           asked->text, others[i].text);
    return HY_OK;
}

hy_status hy_restart_find(hy_run *run, hy_error *err)
{
    const hy_run_options *options = run->options;
    const hy_path asked = run->path[HY_FILE_RESTART], own = run->path[HY_FILE_CHECKPOINT];
    const bool means_own = !options->restart_is_named ||
                           hy_disk_place(asked.text, false) == hy_disk_place(own.text, false);

    if (means_own && hy_disk_exists(own.text))
        HY_TRY(take(run, own, err));
    if (means_own && (!run->restart || !options->restart_is_named || options->number_checkpoints))
        HY_TRY(take_later_numbered(run, err));
    if (run->restart)
        return HY_OK;
    return hy_disk_exists(asked.text) ? take(run, asked, err) : check_none_is_overlooked(run, err);
}

hy_status hy_restart_restore(hy_run *run, hy_error *err)
{
    const char *path = run->path[HY_FILE_RESTART].text;
    const hy_status status = hy_state_restore_cpt(run->md, run->restart, err);

    if (status == HY_INVALID) {
        hy_error_prefix(err, "%s", path);
        point_to_previous(run, path, err);
    }
    return status;
}

hy_cpt *hy_restart_read_own(const hy_run *run)
{
    hy_path usual = {""}; /* Insertions give their own checkpoint another name. */
    hy_cpt *cpt;

    (void)hy_path_join(&usual, hy_run_directory(run), run->options->file[HY_FILE_CHECKPOINT], NULL);
    if (hy_cpt_read(usual.text, &cpt, NULL) != HY_OK)
        (void)hy_cpt_read(find_numbered(run, INT64_MIN, INT64_MAX).text, &cpt, NULL);
    return cpt;
}

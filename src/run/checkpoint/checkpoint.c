#include "run/checkpoint/checkpoint.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "run/checkpoint/names.h"
#include "run/checkpoint/state.h"
#include "run/disk/disk.h"
#include "run/tuning.h"

#include <inttypes.h>

static hy_status write_draft(hy_run *run, const char *path, bool before_failure, hy_error *err)
{
    const int64_t step = run->state.step;
    hy_cpt_file files[HY_GROWING_FILES] = {0};
    hy_cpt_history history = {.part = run->part,
                              .files = files,
                              .tuning = hy_tuning_to_keep(run),
                              .before_failure = before_failure};

    if (run->sums.next_step <= step) /* Not so after the engine went back to a good state. */
        history.sums = &run->sums;
    fprintf(run->output[HY_FILE_LOG].stream, "Writing checkpoint, step %" PRId64 " at %s\n\n", step,
            hy_date_now().text);
    for (int role = 0; role < HY_GROWING_FILES; role++) {
        if (!run->output[role].stream)
            continue;
        hy_cpt_file *file = &files[history.file_count++];

        file->name = run->name[role].text;
        HY_TRY(hy_output_record(&run->output[role], step, file, err));
    }
    return hy_state_write_draft(&run->state, run->system, &history, path, err);
}

static hy_status back_up(hy_run *run, const char *path, hy_error *err)
{
    hy_path backup;

    HY_TRY(hy_disk_backup_name(path, HY_ANY_NUMBER_OF_BACKUPS, &backup, err));
    if (!*backup.text)
        return HY_OK;
    if (rename(path, backup.text) != 0)
        return hy_fail_io(err, path, "back up");
    hy_run_say(run, HY_SAY_NEWS, "Backed up %s to %s", path, backup.text);
    return HY_OK;
}

/* For a name that is about to be taken from a file that is not the run's own. Even -nobackup does
 * not give up the input. */
static hy_status make_way(hy_run *run, const char *path, hy_error *err)
{
    const bool keeps = run->options->max_backups > 0 || hy_disk_is(path, run->checkpoints.input);

    return keeps ? back_up(run, path, err) : HY_OK;
}

static hy_status commit_numbered(hy_run *run, const char *draft_of, const char *path, hy_error *err)
{
    HY_TRY(make_way(run, path, err));
    return hy_disk_commit_draft(draft_of, path, NULL, err);
}

static hy_status commit(hy_run *run, int64_t step, hy_error *err)
{
    const char *path = run->path[HY_FILE_CHECKPOINT].text;
    hy_checkpoint_files *own = &run->checkpoints;
    hy_path previous;

    if (run->options->number_checkpoints) {
        HY_TRY(hy_path_at_step(&own->latest_name, path, step, err));
        return commit_numbered(run, path, own->latest_name.text, err);
    }
    HY_TRY(hy_path_of_previous(&previous, path, err));
    const bool rotates = hy_disk_is(path, own->latest);

    if (!rotates)
        HY_TRY(make_way(run, path, err));
    else if (!hy_disk_is(previous.text, own->previous))
        HY_TRY(make_way(run, previous.text, err));
    HY_TRY(hy_disk_commit_draft(path, path, rotates ? previous.text : NULL, err));
    own->previous = rotates ? own->latest : (hy_file_id){0};
    own->latest = hy_disk_identify(path);
    own->latest_name = run->path[HY_FILE_CHECKPOINT];
    return HY_OK;
}

static hy_status back_up_numbered(hy_run *run, hy_error *err)
{
    const char *path = run->path[HY_FILE_CHECKPOINT].text;
    hy_numbered_files list;
    hy_status status = hy_list_numbered_files(path, &list, err);

    for (size_t i = 0; i < list.count && status == HY_OK; i++) {
        hy_path numbered;

        status = hy_path_at_step(&numbered, path, list.steps[i], err);
        if (status == HY_OK)
            status = back_up(run, numbered.text, err);
    }
    free(list.steps);
    return status;
}

hy_status hy_checkpoint_begin(hy_run *run, hy_error *err)
{
    const char *path = run->path[HY_FILE_CHECKPOINT].text;
    hy_checkpoint_files *own = &run->checkpoints;
    hy_path previous;

    HY_TRY(hy_path_of_previous(&previous, path, err));
    if (run->continued) {
        own->latest_name = run->path[HY_FILE_RESTART];
        own->input = hy_disk_identify(own->latest_name.text);
        if (hy_disk_is(path, own->input)) {
            own->latest = own->input;
            own->previous = hy_disk_identify(previous.text);
            own->input = (hy_file_id){0};
        }
        return run->restart_is_draft ? commit(run, run->first_step, err) : HY_OK;
    }
    /* -nobackup gives up only what the run will replace. */
    if (run->options->max_backups > 0 || run->options->number_checkpoints) {
        HY_TRY(back_up(run, path, err));
        HY_TRY(back_up(run, previous.text, err));
    }
    return back_up_numbered(run, err);
}

hy_status hy_checkpoint_write(hy_run *run, hy_error *err)
{
    HY_TRY(write_draft(run, run->path[HY_FILE_CHECKPOINT].text, false, err));
    HY_TRY(hy_run_await_replicas(run, err));
    return commit(run, run->state.step, err);
}

hy_status hy_checkpoint_write_aside(hy_run *run, hy_path *written, hy_error *err)
{
    HY_TRY(hy_path_at_step(written, run->path[HY_FILE_CHECKPOINT].text, run->state.step, err));
    HY_TRY(write_draft(run, written->text, true, err));
    return commit_numbered(run, written->text, written->text, err);
}

hy_status hy_checkpoint_catch_up(hy_run *run, hy_error *err)
{
    const hy_team_report mine = {.step = run->restart ? run->restart->step : INT64_MIN};
    const hy_team_report *all;
    int ahead = 0;
    hy_path draft;
    hy_cpt *cpt = NULL;

    HY_TRY(hy_team_meet(run->member.team, run->member.index, &mine, &all, err));
    for (int i = 0; i < run->options->directory_count; i++)
        if (all[i].step > all[ahead].step)
            ahead = i;
    if (mine.step == all[ahead].step)
        return HY_OK;
    HY_TRY(hy_disk_draft_name(run->path[HY_FILE_CHECKPOINT].text, &draft, err));
    if (hy_state_read_cpt(draft.text, run->system, &cpt, NULL) != HY_OK ||
        cpt->step != all[ahead].step) {
        hy_cpt_free(cpt);
        return hy_fail(err, HY_INVALID,
                       "replicas continue from one step, and the checkpoint in %s is at step "
                       "%" PRId64 ", but %s is %s",
                       run->options->directories[ahead], all[ahead].step,
                       run->path[HY_FILE_RESTART].text, run->restart ? "older" : "missing");
    }
    hy_cpt_free(run->restart);
    run->restart = cpt;
    run->restart_is_draft = true;
    return HY_OK;
}

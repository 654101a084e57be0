#include "run/checkpoint/checkpoint.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "run/checkpoint/state.h"
#include "run/outputs/disk.h"

#include <inttypes.h>

hy_status hy_path_at_step(hy_path *path, const char *name, int64_t step, hy_error *err)
{
    char suffix[32];

    snprintf(suffix, sizeof suffix, "_step%" PRId64, step);
    return hy_path_with_suffix(path, name, suffix, err);
}

static hy_status write_draft(hy_run *run, const char *path, hy_error *err)
{
    const int64_t step = run->state.step;
    hy_cpt_file files[HY_GROWING_FILES] = {0};
    hy_cpt_history history = {.part = run->part, .files = files};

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
    return hy_state_write_draft(&run->state, run->tpr, &history, path, err);
}

hy_status hy_checkpoint_commit(hy_run *run, int64_t step, hy_error *err)
{
    const char *path = run->path[HY_FILE_CHECKPOINT].text;
    hy_path other;

    if (run->options->number_checkpoints) {
        HY_TRY(hy_path_at_step(&other, path, step, err));
        return hy_disk_commit_draft(path, other.text, NULL, err);
    }
    HY_TRY(hy_path_with_suffix(&other, path, "_prev", err));
    return hy_disk_commit_draft(path, path, other.text, err);
}

hy_status hy_checkpoint_write(hy_run *run, hy_error *err)
{
    const hy_team_report *all;

    HY_TRY(write_draft(run, run->path[HY_FILE_CHECKPOINT].text, err));
    if (run->member.team)
        HY_TRY(hy_team_meet(run->member.team, run->member.index, &(hy_team_report){0}, &all, err));
    return hy_checkpoint_commit(run, run->state.step, err);
}

hy_status hy_checkpoint_write_aside(hy_run *run, hy_path *written, hy_error *err)
{
    HY_TRY(hy_path_at_step(written, run->path[HY_FILE_CHECKPOINT].text, run->state.step, err));
    HY_TRY(write_draft(run, written->text, err));
    return hy_disk_commit_draft(written->text, written->text, NULL, err);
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
    if (hy_state_read_cpt(draft.text, run->tpr, &cpt, NULL) != HY_OK ||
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

#include "run/outputs/opening.h"

#include "base/alloc.h"
#include "run/checkpoint/restart.h"
#include "run/disk/disk.h"
#include "run/outputs/appending.h"
#include "run/outputs/clashes.h"
#include "run/outputs/files.h"
#include "run/outputs/fingerprints.h"
#include "run/outputs/log.h"
#include "run/outputs/series.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* Whether the name is like md.part0002.log. */
static bool is_numbered_part(const char *name)
{
    const char *end = hy_path_extension(name), *digits = end;

    while (digits > name && isdigit((unsigned char)digits[-1]))
        digits--;
    return end - digits >= 4 && digits - name >= 5 && strncmp(digits - 5, ".part", 5) == 0;
}

static hy_status choose_appending(hy_run *run, hy_error *err)
{
    const hy_cpt *restart = run->restart;
    const char *path = run->path[HY_FILE_RESTART].text, *obstacle = NULL;

    if (!restart)
        obstacle = "it does not exist";
    else if (restart->file_count == 0)
        obstacle = "it lists no output files";
    else if (restart->double_precision)
        obstacle = "its run wrote in double precision";
    else if (is_numbered_part(restart->files[0].name) &&
             !is_numbered_part(run->name[HY_FILE_LOG].text))
        obstacle = "its run used -noappend";
    if (obstacle && *path && run->options->append == HY_APPEND_ALWAYS)
        return hy_fail(err, HY_INVALID, "%s: cannot append to this checkpoint's run, as %s", path,
                       obstacle);
    run->appending = !obstacle && run->options->append != HY_APPEND_NEVER;
    return HY_OK;
}

hy_status hy_files_plan(hy_run *run, hy_error *err)
{
    char suffix[32] = "";

    run->part = HY_MAX(run->system->protocol.part, 1);
    if (run->restart && run->restart->simulation_part > 0 &&
        run->restart->simulation_part < INT_MAX)
        run->part = run->restart->simulation_part + 1;
    HY_TRY(choose_appending(run, err));
    if (run->restart ? !run->appending : run->options->append == HY_APPEND_NEVER)
        snprintf(suffix, sizeof suffix, ".part%04d", run->restart ? run->part : 1);
    for (hy_file_role role = 0; role <= HY_FILE_CHECKPOINT; role++) {
        if (!run->options->file[role])
            continue;
        if (role != HY_FILE_CHECKPOINT)
            HY_TRY(hy_files_name_one(run, role, suffix, err));
        if (hy_files_writes(run, role))
            HY_TRY(hy_disk_check_writable(run->path[role].text, err));
    }
    return hy_clashes_check_own(run, err);
}

/* What is to become of each file. */
typedef struct {
    const hy_cpt_file *recorded[HY_GROWING_FILES]; /* For those that go on. */
    hy_path backup[HY_GROWING_FILES]; /* For those that are moved aside, or cut far back. */
} fates;

/* A run under other names would still replace the checkpoints of one that goes on. */
static hy_status check_run_ended(hy_run *run, const hy_cpt *checkpoint, hy_error *err)
{
    hy_output log;
    hy_path path;

    if (checkpoint->file_count == 0 ||
        hy_files_locate(run, checkpoint->files[0].name, &path, NULL) != HY_OK ||
        hy_output_open(&log, path.text, false, NULL) != HY_OK)
        return HY_OK;
    const hy_status status = hy_lock_file(fileno(log.stream), path.text, &run->leases, err);

    hy_output_close(&log, NULL);
    return status;
}

static bool is_output_of(const hy_output *output, const hy_cpt *checkpoint)
{
    for (int i = 0; output->stream && i < checkpoint->file_count; i++)
        if (checkpoint->files[i].checksum_size > 0 &&
            hy_output_verify(output, &checkpoint->files[i], NULL) == HY_OK)
            return true;
    return false;
}

/* `earlier` is the checkpoint that lies under this run's name for one, or NULL. */
static hy_status plan_replacement(hy_run *run, hy_file_role role, const hy_cpt *earlier,
                                  hy_path *backup, hy_error *err)
{
    const char *path = run->path[role].text;
    hy_output *output = &run->output[role];
    int max_backups = run->options->max_backups;

    /* A file that may not be written is in no run's use, and can still be backed up. */
    if (!output->stream && hy_disk_exists(path) && (max_backups == 0 || access(path, W_OK) == 0))
        HY_TRY(hy_files_open_output(run, role, false, err));
    /* -nobackup lets a run replace one of its kind. A rerun cannot stand in for dynamics. */
    if (max_backups == 0 && !hy_run_is_dynamics(run) && earlier && is_output_of(output, earlier))
        max_backups = HY_ANY_NUMBER_OF_BACKUPS;
    return hy_disk_backup_name(path, max_backups, backup, err);
}

static hy_status prepare(hy_run *run, const hy_cpt *earlier, fates *fate, hy_error *err)
{
    hy_path final_backup;
    hy_error cause;

    if (earlier && hy_run_is_dynamics(run))
        HY_TRY(check_run_ended(run, earlier, err));
    if (run->appending && hy_disk_exists(run->path[HY_FILE_LOG].text))
        HY_TRY(hy_files_open_output(run, HY_FILE_LOG, false, err));
    if (run->appending && hy_appending_check(run, fate->recorded, &cause) != HY_OK)
        return hy_fail(err, cause.status,
                       "cannot append from %s: %s. No file was changed; -noappend continues in new "
                       "files",
                       run->path[HY_FILE_RESTART].text, cause.message);
    for (hy_file_role role = 0; role < HY_GROWING_FILES; role++)
        if (hy_files_writes(run, role) && !fate->recorded[role])
            HY_TRY(plan_replacement(run, role, earlier, &fate->backup[role], err));
    if (hy_files_writes(run, HY_FILE_FINAL))
        HY_TRY(hy_disk_backup_name(run->path[HY_FILE_FINAL].text, run->options->max_backups,
                                   &final_backup, err));
    return HY_OK;
}

static hy_status open_afresh(hy_run *run, hy_file_role role, const char *backup, hy_error *err)
{
    const char *path = run->path[role].text;
    hy_output *output = &run->output[role];

    /* Overwriting a link would destroy the file under its other name too. */
    if (*backup || hy_disk_is_shared(path)) {
        if ((*backup ? rename(path, backup) : unlink(path)) != 0)
            return hy_fail_io(err, path, *backup ? "back up" : "replace");
        hy_output_close(output, NULL);
    }
    if (!output->stream)
        HY_TRY(hy_files_open_output(run, role, true, err));
    return hy_output_cut(output, 0, err);
}

/* What follows the newest checkpoint is only a crash's remains, but an older one cuts off results.
 * A trajectory is large, and its last frames can be read by themselves. */
static hy_status keep_later_results(hy_run *run, fates *fate, hy_error *err)
{
    const hy_cpt_file *log = fate->recorded[HY_FILE_LOG];

    if (run->options->max_backups == 0 || !log || !hy_appending_goes_back(run, log->size))
        return HY_OK;
    for (hy_file_role role = 0; role < HY_GROWING_FILES; role++) {
        const hy_cpt_file *recorded = fate->recorded[role];
        const bool is_trajectory = role == HY_FILE_TRR || role == HY_FILE_XTC;

        if (recorded && hy_output_size(&run->output[role]) > recorded->size)
            HY_TRY(hy_disk_back_up_from(run->path[role].text, is_trajectory ? recorded->size : 0,
                                        &fate->backup[role], err));
    }
    return HY_OK;
}

/* Appending through a hard link would change the file under its other name too. */
static hy_status cut_back(hy_run *run, hy_file_role role, int64_t size, hy_error *err)
{
    bool replaced;

    HY_TRY(hy_disk_unshare(run->path[role].text, &replaced, err));
    if (replaced) {
        hy_output_close(&run->output[role], NULL);
        HY_TRY(hy_files_open_output(run, role, false, err));
    }
    return hy_output_cut(&run->output[role], size, err);
}

static hy_status carry_out(hy_run *run, fates *fate, hy_error *err)
{
    HY_TRY(keep_later_results(run, fate, err));
    for (hy_file_role role = 0; role < HY_GROWING_FILES; role++) {
        if (fate->recorded[role])
            HY_TRY(cut_back(run, role, fate->recorded[role]->size, err));
        else if (hy_files_writes(run, role))
            HY_TRY(open_afresh(run, role, fate->backup[role].text, err));
    }
    return HY_OK;
}

static hy_status begin_outputs(hy_run *run, const fates *fate, hy_error *err)
{
    hy_log_start(run);
    if (hy_run_is_dynamics(run))
        hy_fingerprints_log(run);
    for (hy_file_role role = 0; role < HY_GROWING_FILES; role++)
        if (*fate->backup[role].text)
            hy_run_say(run, HY_SAY_NEWS, "Backed up %s%s to %s",
                       fate->recorded[role] ? "the later results in " : "", run->path[role].text,
                       fate->backup[role].text);
    for (hy_file_role role = HY_FILE_SERIES; role < HY_GROWING_FILES; role++)
        if (fate->recorded[role])
            hy_series_end_line(run, role, fate->recorded[role]->size);
        else if (run->output[role].stream)
            hy_series_write_header(run, role);
    if (fate->recorded[HY_FILE_EDR] || !hy_files_writes(run, HY_FILE_EDR))
        return HY_OK;
    HY_TRY(hy_edr_encode_header(run->terms.term, run->terms.count, &run->energy_bytes, err));
    return hy_output_write(&run->output[HY_FILE_EDR], INT64_MIN, &run->energy_bytes, err);
}

hy_status hy_files_open(hy_run *run, hy_error *err)
{
    hy_cpt *earlier = run->appending ? NULL : hy_restart_read_own(run);
    fates fate = {0};
    hy_status status = prepare(run, earlier, &fate, err);

    hy_cpt_free(earlier);
    if (status == HY_OK)
        status = hy_run_await_replicas(run, err);
    if (status == HY_OK)
        status = carry_out(run, &fate, err);
    if (status == HY_OK)
        return begin_outputs(run, &fate, err);
    /* The log is not ours to write the failure to. */
    hy_output_close(&run->output[HY_FILE_LOG], NULL);
    return status;
}

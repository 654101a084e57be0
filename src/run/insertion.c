/* Test-particle insertion into the frames of a trajectory. The frames lack the molecule that is
 * inserted; for tpic they end with the atoms that mark the cavity.
 *
 * A checkpoint has the number of frames that are done as its step, and the last of them as its
 * positions. */
#include "base/alloc.h"
#include "base/clock.h"
#include "formats/lines.h"
#include "md/domain/box.h"
#include "run/checkpoint/checkpoint.h"
#include "run/checkpoint/restart.h"
#include "run/checkpoint/state.h"
#include "run/kinds.h"
#include "run/outputs/files.h"
#include "run/outputs/log.h"
#include "run/outputs/series.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_MARKERS = 1000 };

/* The atoms whose centre of mass is the cavity's. */
typedef struct {
    int count;
    float mass[MOST_MARKERS];
    double total;
} markers;

static hy_status read_markers(const hy_run *run, markers *m, hy_error *err)
{
    const char *masses = run->options->cavity_masses ? run->options->cavity_masses : "1";

    *m = (markers){0};
    if (run->system->protocol.integrator != HY_INTEGRATOR_TPIC)
        return HY_OK;
    m->count = hy_parse_numbers(masses, m->mass, MOST_MARKERS);
    for (int i = 0; i < m->count; i++)
        m->total += m->mass[i];
    if (!(m->total > 0))
        return hy_fail(err, HY_INVALID, "GMX_TPIC_MASSES must be up to %d masses, not '%s'",
                       MOST_MARKERS, masses);
    return HY_OK;
}

static int count_surroundings(const hy_system *system)
{
    return system->topology.atom_count - hy_test_molecule(system)->atom_count;
}

hy_status hy_insertion_check_frame(hy_run *run, hy_error *err)
{
    const hy_frame *frame = &run->rerun.frame;
    const int others = count_surroundings(run->system);
    markers m;

    HY_TRY(read_markers(run, &m, err));
    if (frame->atom_count != others + m.count)
        return hy_fail(err, HY_INVALID,
                       "it has %d atoms, and needs the %d that %s has before its last molecule%s",
                       frame->atom_count, others, run->path[HY_FILE_TPR].text,
                       m.count > 0 ? ", and then one for each of GMX_TPIC_MASSES, or else one"
                                   : "");
    return hy_state_set_box(&run->state, run->system, frame->box, err);
}

static void find_cavity(const hy_frame *frame, const markers *m, float cavity[3])
{
    const float(*b)[3] = frame->box;
    const hy_box box = hy_make_box(b[0][0], b[1][0], b[1][1], b[2][0], b[2][1], b[2][2]);
    const float *last = frame->x[frame->atom_count - 1];
    const hy_vec3 anchor = hy_v3(last[0], last[1], last[2]);
    hy_vec3 centre = anchor;

    for (int i = 0; i < m->count; i++) {
        const float *x = frame->x[frame->atom_count - m->count + i];

        centre = hy_add_scaled(centre, (float)(m->mass[i] / m->total),
                               hy_separation(box, hy_v3(x[0], x[1], x[2]), anchor));
    }
    memcpy(cavity, &centre, sizeof centre);
}

static hy_file_role role_of(const hy_series *series)
{
    hy_file_role role = HY_FILE_SERIES;

    while (hy_series_of_file(role) != series)
        role++;
    return role;
}

/* After the table of -tpi, so that it is not that of the run which wrote the frames. */
static hy_status name_checkpoints(hy_run *run, hy_error *err)
{
    const hy_run_options *options = run->options;

    if (options->checkpoint_is_named)
        return HY_OK;
    HY_TRY(hy_path_format(&run->name[HY_FILE_CHECKPOINT], err, "%s.cpt",
                          run->name[role_of(&hy_insertion_series)].text));
    HY_TRY(hy_files_locate(run, run->name[HY_FILE_CHECKPOINT].text, &run->path[HY_FILE_CHECKPOINT],
                           err));
    if (options->file[HY_FILE_RESTART] && !options->restart_is_named)
        run->path[HY_FILE_RESTART] = run->path[HY_FILE_CHECKPOINT];
    return HY_OK;
}

/* The frame's step, or else one more than the number of the frame before. */
static int64_t frame_number(const hy_rerun *rerun)
{
    return HY_MAX(rerun->frame.step, rerun->latest_number + (rerun->latest_number < INT64_MAX));
}

static hy_status next_frame(hy_rerun *rerun, hy_error *err)
{
    rerun->latest_number = frame_number(rerun);
    rerun->done++;
    return hy_rerun_read_frame(rerun, err);
}

static hy_status pass_over_done_frames(hy_run *run, hy_error *err)
{
    const size_t bytes = count_surroundings(run->system) * sizeof *run->restart->x;
    hy_rerun *rerun = &run->rerun;
    bool found = false;

    while (!rerun->ended && rerun->done < run->restart->step) {
        HY_TRY(hy_rerun_blame_frame(run, hy_insertion_check_frame(run, err), err));
        found = rerun->done + 1 == run->restart->step &&
                memcmp(rerun->frame.x, run->restart->x, bytes) == 0;
        HY_TRY(next_frame(rerun, err));
    }
    if (found)
        return HY_OK;
    return hy_fail(err, HY_INVALID,
                   "%s is of another trajectory: its %" PRId64 " frames are not the first of %s",
                   run->path[HY_FILE_RESTART].text, run->restart->step,
                   run->path[HY_FILE_RERUN].text);
}

hy_status hy_insertion_open(hy_run *run, hy_error *err)
{
    if (!hy_run_is_rerun(run))
        return hy_fail(err, HY_INVALID, "%s is for test-particle insertion, which needs -rerun",
                       run->path[HY_FILE_TPR].text);
    if (run->options->file[HY_FILE_PLUMED])
        return hy_fail(err, HY_UNSUPPORTED,
                       "not implemented: test-particle insertion with -plumed");
    run->rerun.latest_number = -1;
    HY_TRY(name_checkpoints(run, err));
    HY_TRY(hy_rerun_open(run, err));
    if (run->options->file[HY_FILE_RESTART])
        HY_TRY(hy_restart_find(run, err));
    return run->restart ? pass_over_done_frames(run, err) : HY_OK;
}

static hy_status insert_into_frame(hy_run *run, hy_error *err)
{
    const hy_frame *frame = &run->rerun.frame;
    float cavity[3];
    markers m;

    HY_TRY(hy_insertion_check_frame(run, err));
    HY_TRY(read_markers(run, &m, err));
    find_cavity(frame, &m, cavity);
    if (!(fabsf(cavity[0]) + fabsf(cavity[1]) + fabsf(cavity[2]) < 1e4F))
        return hy_fail(err, HY_INVALID, "the cavity is not within 10,000 nm of the origin");
    memcpy(run->state.x, frame->x, count_surroundings(run->system) * sizeof *frame->x);
    HY_TRY(
        hy_md_load_frame(run->md, &run->state, frame->time, run->options->rerun_places_sites, err));
    return hy_md_insert(run->md, (int32_t)(frame_number(&run->rerun) & INT32_MAX), cavity, err);
}

static hy_status write_row(hy_run *run, const hy_insertion_results *results, hy_error *err)
{
    double values[2 * HY_MOST_INSERTION_GROUPS + 8];
    hy_columns columns = {.values = values};
    FILE *to = run->output[role_of(&hy_insertion_series)].stream;

    hy_insertion_series.list_columns(run->system, results, NULL, &columns);
    fprintf(to, "%10.3f", run->rerun.frame.time);
    for (int i = 0; i < columns.count; i++)
        fprintf(to, hy_insertion_series.format, values[i]);
    fputc('\n', to);
    hy_run_report(run, &(hy_run_progress){.kind = HY_PROGRESS_RERUN,
                                          .step = run->rerun.frame.step,
                                          .potential = hy_chemical_potential(results)});
    return hy_run_flush(run, err);
}

static void summarise(hy_run *run, const hy_insertion_results *r)
{
    hy_write_insertion_histogram(r, !run->options->bare_tables,
                                 run->output[role_of(&hy_insertion_histogram_series)].stream);
    hy_rerun_say_omissions(run);
    hy_run_say(run, HY_SAY_NEWS,
               "Inserted %s %" PRId64 " times into each of %" PRId64 " frames of %s, at %.3f K",
               hy_test_molecule(run->system)->name, run->system->protocol.steps, r->frames,
               run->path[HY_FILE_RERUN].text, r->kt / HY_BOLTZMANN);
    hy_run_say(run, HY_SAY_NEWS, "  <V>  = %12.5e nm^3", r->total_volume / (double)r->frames);
    hy_run_say(run, HY_SAY_NEWS, "  <mu> = %12.5e kJ/mol", hy_chemical_potential(r));
    if (!isfinite(hy_chemical_potential(r)))
        hy_run_say(run, HY_SAY_WARNING, "%s",
                   r->weighted_volume == 0
                       ? "Every insertion overlapped other atoms. Take more, or more frames."
                       : "The weights overflowed, as when a bare charge lands on another.");
}

/* run->state keeps the frame as it was read. */
static hy_status write_checkpoint(hy_run *run, hy_error *err)
{
    hy_md_state saved = {0};

    HY_TRY(hy_md_save(run->md, &saved, err));
    run->state.step = run->rerun.done;
    run->state.methods = saved.methods;
    run->state.method_count = saved.method_count;
    const hy_status status = hy_checkpoint_write(run, err);

    run->state.method_count = 0;
    return status;
}

hy_status hy_run_insertion(hy_run *run, hy_error *err)
{
    const hy_insertion_results *results =
        hy_find_part(hy_md_describe(run->md)->registry, HY_INSERTION_RESULTS);
    const double minutes = run->options->checkpoint_minutes;
    hy_rerun *rerun = &run->rerun;
    const int64_t first = rerun->done;
    const char *stop_reason = NULL;
    double checkpoint_time = hy_seconds();

    hy_profile_enable(run->dev, run->options->profile);
    hy_log_start_timing(run, 0);
    while (!rerun->ended && !stop_reason) {
        HY_TRY(hy_rerun_blame_frame(run, insert_into_frame(run, err), err));
        HY_TRY(write_row(run, results, err));
        HY_TRY(next_frame(rerun, err));
        stop_reason = rerun->ended ? NULL : hy_run_reason_to_stop(run);
        if (stop_reason ||
            (minutes >= 0 && (rerun->ended || hy_seconds() - checkpoint_time >= 60 * minutes))) {
            HY_TRY(write_checkpoint(run, err));
            checkpoint_time = hy_seconds();
        }
    }
    summarise(run, results);
    if (stop_reason)
        hy_run_say(run, HY_SAY_WARNING,
                   "Stopped before %g ps, as %s. Its checkpoint is %s; -cpi continues from there.",
                   rerun->frame.time, stop_reason, run->checkpoints.latest_name.text);
    hy_log_finish(run, rerun->done - first, 0);
    return HY_OK;
}

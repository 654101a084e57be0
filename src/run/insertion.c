/* Test-particle insertion into the frames of a trajectory. The frames lack the molecule that is
 * inserted; for tpic they end with the atoms that mark the cavity. */
#include "base/alloc.h"
#include "formats/lines.h"
#include "md/domain/box.h"
#include "run/checkpoint/state.h"
#include "run/kinds.h"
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

static FILE *stream_of(const hy_run *run, const hy_series *series)
{
    hy_file_role role = HY_FILE_SERIES;

    while (hy_series_of_file(role) != series)
        role++;
    return run->output[role].stream;
}

/* `number` is the frame's step, or else one more than that of the frame before. */
static hy_status insert_into_frame(hy_run *run, int64_t number,
                                   const hy_insertion_results **results, hy_error *err)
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
    return hy_md_insert(run->md, (int32_t)(number & INT32_MAX), cavity, results, err);
}

static hy_status write_row(hy_run *run, const hy_insertion_results *results, hy_error *err)
{
    double values[2 * HY_MOST_INSERTION_GROUPS + 8];
    hy_columns columns = {.values = values};
    FILE *to = stream_of(run, &hy_insertion_series);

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
                                 stream_of(run, &hy_insertion_histogram_series));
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

hy_status hy_run_insertion(hy_run *run, hy_error *err)
{
    const hy_insertion_results *results = NULL;
    hy_rerun *rerun = &run->rerun;
    const char *stop_reason = NULL;
    int64_t number = -1;

    hy_profile_enable(run->dev, run->options->profile);
    hy_log_start_timing(run, 0);
    while (!rerun->ended && !(stop_reason = hy_run_reason_to_stop(run))) {
        number = HY_MAX(rerun->frame.step, number + (number < INT64_MAX));
        HY_TRY(hy_rerun_blame_frame(run, insert_into_frame(run, number, &results, err), err));
        HY_TRY(write_row(run, results, err));
        rerun->done++;
        HY_TRY(hy_rerun_read_frame(rerun, err));
    }
    if (results)
        summarise(run, results);
    hy_log_finish(run, rerun->done, 0);
    return hy_rerun_check_finished(run, stop_reason, err);
}

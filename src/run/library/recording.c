/* The files that a simulation writes: structures at once, and the others as it advances. */
#include "base/alloc.h"
#include "formats/frame.h"
#include "run/checkpoint/state.h"
#include "run/disk/disk.h"
#include "run/library/simulation.h"
#include "run/outputs/output.h"
#include "system/perturbation.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef enum { XTC, TRR, EDR, CPT, FORMATS } file_format;

static const char *const extensions[FORMATS] = {".xtc", ".trr", ".edr", ".cpt"};
static const double default_precision = 1000; /* 1/nm */

struct hy_recording {
    hy_recording *next;
    hy_path path; /* Absolute, as the program may change its directory. */
    file_format format;
    int64_t interval;
    int64_t latest_step; /* That it has dealt with, or INT64_MIN. */
    bool has_saved;      /* A checkpoint of its own. */
    hy_output output;
    hy_bytes bytes;
    hy_energy_sums sums;
};

/* Its molecules are whole, and each has its first atom in the box or near it. */
static hy_status take_frame(hy_simulation *simulation, bool with_velocities, hy_frame *frame,
                            hy_error *err)
{
    const hy_system *system = simulation->system;
    hy_md_state state = {.x = simulation->state.x,
                         .v = with_velocities ? simulation->state.v : NULL};

    HY_TRY(hy_md_save(simulation->md, &state, err));
    *frame = (hy_frame){.atom_count = system->topology.atom_count,
                        .step = state.step,
                        .time = hy_time_of_step(system, state.step),
                        .lambda = hy_lambda_at(system, HY_LAMBDA_FEP, state.step),
                        .x = state.x,
                        .v = state.v};
    memcpy(frame->box, state.box, sizeof frame->box);
    return hy_state_make_whole(system, state.box, state.x, err);
}

static hy_status write_structure(hy_simulation *simulation, const char *path, hy_bytes *bytes,
                                 hy_error *err)
{
    hy_frame frame;
    hy_path backup;

    HY_TRY(hy_disk_check_writable(path, err));
    HY_TRY(take_frame(simulation, !hy_is_minimiser(simulation->system), &frame, err));
    const hy_status status =
        hy_structure_encode(path, &frame, &simulation->system->topology, bytes, err);

    if (status != HY_OK) {
        hy_error_prefix(err, "%s", path);
        return status;
    }
    HY_TRY(hy_disk_backup_name(path, HY_ANY_NUMBER_OF_BACKUPS, &backup, err));
    HY_TRY(hy_disk_write_draft(path, bytes, err));
    return hy_disk_commit_draft(path, path, backup.text, err);
}

hy_status hy_simulation_write(hy_simulation *simulation, const char *path, hy_error *err)
{
    hy_bytes bytes = {0};
    const hy_status status = write_structure(simulation, path, &bytes, err);

    free(bytes.data);
    return status;
}

/* Opening and closing */

static hy_status close_recording(hy_recording *r, hy_error *err)
{
    const hy_status status = hy_output_close(&r->output, err);

    hy_energy_sums_release(&r->sums);
    free(r->bytes.data);
    free(r);
    return status;
}

void hy_close_recordings(hy_simulation *simulation)
{
    while (simulation->recordings) {
        hy_recording *r = simulation->recordings;

        simulation->recordings = r->next;
        (void)close_recording(r, NULL);
    }
}

static hy_status absolute_path(hy_path *out, const char *path, hy_error *err)
{
    hy_path directory;

    HY_TRY(hy_path_directory(&directory, path, err));
    char *resolved = realpath(directory.text, NULL);

    if (!resolved)
        return hy_fail_io(err, path, "find its directory");
    const hy_status status = hy_path_join(out, resolved, hy_path_base(path), err);

    free(resolved);
    return status;
}

static hy_status back_up(const char *path, hy_error *err)
{
    hy_path backup;

    HY_TRY(hy_disk_backup_name(path, HY_ANY_NUMBER_OF_BACKUPS, &backup, err));
    if (*backup.text && rename(path, backup.text) != 0)
        return hy_fail_io(err, path, "back up");
    return HY_OK;
}

static hy_status open_recording(hy_recording *r, hy_error *err)
{
    const char *path = r->path.text;

    while (strcasecmp(hy_path_extension(path), extensions[r->format]) != 0)
        if (++r->format == FORMATS)
            return hy_fail(err, HY_UNSUPPORTED,
                           "%s: only .xtc, .trr, .edr and .cpt files are recorded", path);
    HY_TRY(hy_disk_check_writable(path, err));
    if (r->format == CPT) /* One that is there keeps its name until there is a newer one. */
        return HY_OK;
    HY_TRY(back_up(path, err));
    return hy_output_open(&r->output, path, true, err);
}

hy_status hy_simulation_record(hy_simulation *simulation, const char *path, int64_t interval,
                               hy_error *err)
{
    hy_recording **place = &simulation->recordings;
    hy_path absolute;

    HY_TRY(hy_simulation_check_dynamics(simulation, err));
    if (interval < 0)
        return hy_fail(err, HY_INVALID, "%s: cannot write every %lld steps", path,
                       (long long)interval);
    HY_TRY(absolute_path(&absolute, path, err));
    while (*place && strcmp((*place)->path.text, absolute.text) != 0)
        place = &(*place)->next;

    hy_recording *r = *place;

    if ((r != NULL) != (interval == 0))
        return hy_fail(err, HY_INVALID, "%s is %s being recorded", path, r ? "already" : "not");
    if (r) {
        *place = r->next;
        return close_recording(r, err);
    }
    HY_TRY(HY_NEW(&r, 1, err));
    *r = (hy_recording){.path = absolute, .interval = interval, .latest_step = INT64_MIN};
    const hy_status status = open_recording(r, err);

    /* A checkpoint of the present step could only replace one that has come further. */
    if (r->format == CPT)
        r->latest_step = hy_simulation_step(simulation);
    if (status == HY_OK)
        *place = r;
    else
        (void)close_recording(r, NULL);
    return status;
}

/* Writing */

static bool is_due(const hy_recording *r, int64_t step)
{
    return step % r->interval == 0 && step != r->latest_step;
}

/* `encoded` is the status of making r->bytes. */
static hy_status append(hy_recording *r, hy_status encoded, int64_t step, hy_error *err)
{
    if (encoded != HY_OK) {
        hy_error_prefix(err, "%s", r->path.text);
        return encoded;
    }
    HY_TRY(hy_output_write(&r->output, step, &r->bytes, err));
    return hy_output_flush(&r->output, err);
}

static hy_status append_frame(hy_simulation *simulation, hy_recording *r, hy_error *err)
{
    const double precision = simulation->system->protocol.output.xtc_precision;
    hy_frame frame;

    HY_TRY(take_frame(simulation, r->format == TRR, &frame, err));
    r->bytes.size = 0;
    const hy_status encoded =
        r->format == TRR
            ? hy_trr_encode(&frame, &r->bytes, err)
            : hy_xtc_encode(&frame, precision > 0 ? precision : default_precision, &r->bytes, err);

    return append(r, encoded, frame.step, err);
}

static hy_status save_checkpoint(hy_simulation *simulation, hy_recording *r, hy_error *err)
{
    if (!r->has_saved)
        HY_TRY(back_up(r->path.text, err));
    r->has_saved = true;
    return hy_simulation_save(simulation, r->path.text, err);
}

hy_status hy_record_state(hy_simulation *simulation, hy_error *err)
{
    const int64_t step = hy_simulation_step(simulation);

    for (hy_recording *r = simulation->recordings; r; r = r->next) {
        if (r->format == EDR || !is_due(r, step))
            continue;
        HY_TRY(r->format == CPT ? save_checkpoint(simulation, r, err)
                                : append_frame(simulation, r, err));
        r->latest_step = step;
    }
    return HY_OK;
}

bool hy_energies_are_due(const hy_simulation *simulation)
{
    for (const hy_recording *r = simulation->recordings; r; r = r->next)
        if (r->format == EDR && is_due(r, hy_simulation_step(simulation)))
            return true;
    return false;
}

bool hy_has_recorded_energies(const hy_simulation *simulation)
{
    for (const hy_recording *r = simulation->recordings; r; r = r->next)
        if (r->sums.sum)
            return true;
    return false;
}

static bool is_sampled(const hy_simulation *simulation, int64_t step)
{
    const int interval = simulation->system->protocol.output.sample_interval;

    return interval > 0 && step % interval == 0;
}

static hy_status add_energies(const hy_simulation *simulation, hy_recording *r, hy_error *err)
{
    const hy_system *system = simulation->system;
    const hy_energy_terms *terms = &simulation->of_run;
    const int64_t step = terms->measured.step;

    /* The sums begin anew where the simulation has gone back. */
    if (!r->sums.sum || step < r->latest_step) {
        hy_energy_sums_release(&r->sums);
        HY_TRY(hy_energy_sums_init(&r->sums, terms->count, step, err));
    }
    r->latest_step = step;
    if (is_sampled(simulation, step))
        hy_energy_sums_add(&r->sums, step, terms->value);
    if (step % r->interval != 0)
        return HY_OK;
    r->bytes.size = 0;
    if (r->output.frame_step == INT64_MIN)
        HY_TRY(hy_edr_encode_header(terms->term, terms->count, &r->bytes, err));
    const hy_status encoded =
        hy_edr_encode_frame(&r->sums, step, hy_time_of_step(system, step), system->protocol.dt,
                            terms->value, &r->bytes, err);

    return append(r, encoded, step, err);
}

hy_status hy_record_energies(hy_simulation *simulation, hy_error *err)
{
    for (hy_recording *r = simulation->recordings; r; r = r->next)
        if (r->format == EDR && r->latest_step != simulation->of_run.measured.step)
            HY_TRY(add_energies(simulation, r, err));
    return HY_OK;
}

int64_t hy_steps_to_next_record(const hy_simulation *simulation)
{
    const int64_t step = hy_simulation_step(simulation);
    int64_t steps = INT64_MAX;

    for (const hy_recording *r = simulation->recordings; r; r = r->next) {
        /* Energies that the engine samples anyway reach hy_record_energies without a stop. */
        if (r->format != EDR || !is_sampled(simulation, r->interval))
            steps = HY_MIN(steps, hy_steps_to_multiple(step, r->interval));
    }
    return steps;
}

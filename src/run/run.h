/* One simulation with its files. Only the run layer includes this. */
#ifndef HY_RUN_RUN_H
#define HY_RUN_RUN_H

#include "formats/trajectory.h"
#include "run/ensemble/placement.h"
#include "run/ensemble/team.h"
#include "run/options.h"
#include "run/outputs/energy_terms.h"
#include "run/outputs/output.h"

typedef struct hy_exchange hy_exchange;
typedef struct hy_frame_writer hy_frame_writer;

/* What a run is given by its ensemble. */
typedef struct {
    const hy_run_options *options;
    int index;         /* Among all simulations. */
    double start_time; /* Of the program, by hy_seconds. */
    hy_placement *placement;
    hy_team *team; /* NULL without replica exchange. */
} hy_member;

/* Where timing last began. */
typedef struct {
    int64_t step;
    double wall, cpu; /* Seconds */
} hy_stopwatch;

typedef struct {
    hy_member member;
    const hy_run_options *options;
    hy_path name[HY_FILES]; /* Within the simulation's directory, as a checkpoint records them. */
    hy_path path[HY_FILES];

    hy_tpr *tpr;
    hy_cpt *restart; /* Until the run has started; NULL for a new one. */
    bool restart_is_draft;
    hy_trajectory *rerun;
    bool continued, appending;
    int part; /* Counts the restarts, from 1. */
    int64_t first_step, last_step;

    hy_device *dev;
    hy_md *md;
    hy_md_state state; /* As last saved. */
    float (*forces)[3];
    hy_exchange *exchange;

    hy_output output[HY_GROWING_FILES];
    hy_frame_writer *frames;
    hy_energy_terms terms;
    hy_energy_sums sums;
    hy_bytes energy_bytes;
    hy_stopwatch stopwatch;
} hy_run;

/* The whole life of one simulation. */
hy_status hy_run_member(const hy_member *member, hy_error *err);

/* To the listener, and to the log once that is open. */
void hy_run_say(hy_run *run, hy_importance importance, const char *format, ...) HY_PRINTF(3);
void hy_run_report(const hy_run *run, const hy_run_progress *progress);
/* Why the run should stop early, or NULL. */
const char *hy_run_reason_to_stop(const hy_run *run);

/* Fetches the engine's state into run->state. */
hy_status hy_run_save(hy_run *run, bool with_velocities, hy_error *err);
/* Writes the values in run->terms, with the sums since the last frame. */
hy_status hy_run_write_energies(hy_run *run, int64_t step, double time, hy_error *err);
hy_status hy_run_flush(hy_run *run, hy_error *err);

static inline bool hy_is_multiple(int64_t step, int64_t interval)
{
    return interval > 0 && step % interval == 0;
}

/* The three kinds of run. Each ends the log. */
hy_status hy_run_dynamics(hy_run *run, hy_error *err);
hy_status hy_run_minimisation(hy_run *run, hy_error *err);
hy_status hy_run_rerun(hy_run *run, hy_error *err);

#endif

/* One simulation with its files. Only the run layer includes this. */
#ifndef HY_RUN_RUN_H
#define HY_RUN_RUN_H

#include "formats/trajectory.h"
#include "run/disk/disk.h"
#include "run/disk/lease.h"
#include "run/ensemble/crew.h"
#include "run/ensemble/team.h"
#include "run/options.h"
#include "run/outputs/energy_terms.h"
#include "run/outputs/output.h"
#include "system/digest.h"

#include <pthread.h>

typedef struct hy_exchange hy_exchange;
typedef struct hy_plumed hy_plumed;
typedef struct hy_frame_writer hy_frame_writer;

/* What a run is given by its ensemble. */
typedef struct {
    const hy_run_options *options;
    int index;         /* Among all simulations. */
    double start_time; /* Of the program, by hy_seconds. */
    const hy_ranks *ranks;
    hy_placement *placement;
    hy_crew *crew;                   /* NULL with one domain. */
    hy_team *team;                   /* NULL without -multidir. */
    pthread_mutex_t *directory_lock; /* For changing the working directory, as PLUMED needs. */
} hy_member;

/* Where timing last began. */
typedef struct {
    int64_t step;
    double wall, cpu; /* Seconds */
} hy_stopwatch;

/* The checkpoints on the disk that a run knows. */
typedef struct {
    hy_file_id latest, previous; /* Its own, as name.cpt and name_prev.cpt. */
    hy_file_id input;            /* Any other that it continues from. */
    hy_path latest_name;         /* Of the one to continue from. */
} hy_checkpoint_files;

/* How far a rerun has come. */
typedef struct {
    hy_trajectory *trajectory; /* NULL in other runs. */
    hy_frame frame;            /* The next to evaluate, with a step and a time. */
    bool ended;                /* There is no such frame. */
    bool took_lambda;          /* A frame's lambda has replaced the input's. */
    int64_t next_step;         /* For a frame that has none. */
    int64_t latest_number;     /* For the random numbers of insertions: of the frame before. */
    int64_t done, passed_over; /* Frames with positions, and without. */
} hy_rerun;

typedef struct {
    hy_member member;
    const hy_run_options *options;
    hy_path name[HY_FILES]; /* Within the simulation's directory, as a checkpoint records them. */
    hy_path path[HY_FILES];

    hy_system *system;
    hy_digest digest; /* Of the input, as it was read. */
    hy_cpt *restart;  /* Until the run has started; NULL for a new one. */
    bool restart_is_draft;
    hy_rerun rerun;
    hy_checkpoint_files checkpoints;
    bool continued, appending;
    bool interactions_changed; /* Since the part that it appends to. */
    int part;                  /* Counts the restarts, from 1. */
    int64_t first_step, last_step;

    hy_device *dev;
    hy_md *md;
    hy_md_state state; /* As last saved. */
    float (*forces)[3];
    hy_exchange *exchange;
    bool is_walker; /* It shares a bias with the rest of its team. */
    struct {
        int atoms;
        double charge; /* e, in the input */
    } solute;          /* Of solute tempering. */
    hy_plumed *plumed;
    bool plumed_stops; /* An action such as COMMITTOR has asked for the run to end. */
    const char
        *twin; /* The directory of an earlier simulation with the same trajectory, or NULL. */

    hy_output output[HY_GROWING_FILES];
    hy_leases *leases;
    hy_frame_writer *frames;
    hy_energy_terms terms;
    hy_energy_sums sums;
    hy_bytes energy_bytes;
    hy_stopwatch stopwatch;
} hy_run;

/* To the listener, and to the log once that is open. */
void hy_run_say(hy_run *run, hy_importance importance, const char *format, ...) HY_PRINTF(3);
void hy_run_report(const hy_run *run, const hy_run_progress *progress);
/* Why the run should stop early, or NULL. */
const char *hy_run_reason_to_stop(const hy_run *run);

/* If the run is in step: returns when all have come this far, and fails if any has failed. */
hy_status hy_run_await_replicas(const hy_run *run, hy_error *err);

hy_status hy_run_flush(hy_run *run, hy_error *err);

static inline bool hy_is_multiple(int64_t step, int64_t interval)
{
    return interval > 0 && step % interval == 0;
}

/* NULL without -multidir. */
static inline const char *hy_run_directory(const hy_run *run)
{
    return run->options->directory_count ? run->options->directories[run->member.index] : NULL;
}

static inline bool hy_run_is_rerun(const hy_run *run)
{
    return run->options->file[HY_FILE_RERUN] != NULL;
}

/* Whether it must stop and write checkpoints at the same steps as the rest of its team. */
static inline bool hy_run_is_in_step(const hy_run *run)
{
    return run->options->exchange_interval > 0 || run->is_walker;
}

static inline bool hy_run_is_dynamics(const hy_run *run)
{
    return !hy_run_is_rerun(run) && !hy_is_minimiser(run->system);
}

#endif

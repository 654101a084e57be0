/* What `halyard mdrun` is asked to do, and how a run talks back. */
#ifndef HY_RUN_OPTIONS_H
#define HY_RUN_OPTIONS_H

#include "import/files.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { HY_SERIES_FILES = 16 };

typedef enum {
    /* The files before HY_FILE_FINAL grow during a run, and a checkpoint records their lengths. */
    HY_FILE_LOG,
    HY_FILE_EDR,
    HY_FILE_TRR,
    HY_FILE_XTC,
    HY_FILE_SERIES,                                   /* The first; see outputs/series.h. */
    HY_FILE_FINAL = HY_FILE_SERIES + HY_SERIES_FILES, /* The last configuration. */
    HY_FILE_CHECKPOINT,
    HY_FILE_TPR,
    HY_FILE_RESTART,
    HY_FILE_RERUN,
    HY_FILE_EDI,
    HY_FILE_PLUMED,
    HY_FILE_INDEX,
    HY_FILES
} hy_file_role;

#define HY_GROWING_FILES HY_FILE_FINAL

typedef enum { HY_APPEND_IF_POSSIBLE, HY_APPEND_ALWAYS, HY_APPEND_NEVER } hy_append;
typedef enum { HY_ANY_DEVICE, HY_ONLY_CPU, HY_ONLY_GPU } hy_device_kind;

enum { HY_STEPS_OF_INPUT = -2, HY_MAX_SIMULATIONS = 1024 };
/* The most replicas that can differ in their lambda states or their Hamiltonians. */
enum { HY_MAX_UNLIKE_REPLICAS = 128 };

typedef struct {
    int64_t step;
    int64_t last_step; /* INT64_MAX if there is none. */
    double potential;  /* kJ/mol */
    enum { HY_PROGRESS_DYNAMICS, HY_PROGRESS_MINIMISATION, HY_PROGRESS_RERUN } kind;
    double ns_per_day, temperature;
    double seconds_left; /* Negative if unknown. */
    double largest_force;
} hy_run_progress;

typedef enum {
    HY_SAY_DETAIL,
    HY_SAY_NEWS,
    HY_SAY_WARNING,
    HY_SAY_TROUBLE /* The engine's warnings. */,
    HY_SAY_ERROR
} hy_importance;

/* Called from each simulation's thread. `simulation` indexes the directories; without them it is 0.
 */
typedef struct {
    void *context;
    void (*say)(void *context, int simulation, hy_importance importance, const char *text);
    void (*progress)(void *context, int simulation, const hy_run_progress *progress);
} hy_listener;

typedef struct {
    /* With their extensions, relative to the simulation's directory. NULL for a role without a
     * file. */
    const char *file[HY_FILES];
    hy_input_files inputs; /* Without a directory. */
    bool restart_is_named; /* Or -cpi came without a name. */
    bool checkpoint_is_named;
    hy_append append;
    int max_backups; /* Of each file; with 0, files are overwritten. */
    bool write_final;
    bool bare_tables;              /* .xvg files get no headers. */
    bool rerun_places_sites;       /* Or virtual sites are where the frames have them. */
    bool wants_field_table;        /* -field */
    const char *cavity_masses;     /* GMX_TPIC_MASSES, or NULL. */
    const char *distance_ensemble; /* GMX_DISRE_ENSEMBLE_SIZE, or NULL. */
    bool tune_pme;
    bool number_checkpoints;
    double checkpoint_minutes; /* Negative for none. */

    int64_t steps;    /* -1 for no end, or HY_STEPS_OF_INPUT. */
    double max_hours; /* Not positive for no limit. */
    /* Raise it to stop: at 1, at the next pair search; from 2, at once. */
    const atomic_int *stop_requests;

    bool reset_halfway;
    int64_t reset_step; /* Steps after which timing starts again, or -1. */
    bool profile;
    double large_force;     /* Forces from this on are reported, in kJ/mol/nm; negative for none. */
    int most_warned_steps;  /* See hy_md_warnings. */
    int64_t progress_steps; /* Progress is also reported at multiples of this, if it is not 0. */

    const char *device; /* As for hy_device_open. */
    hy_device_kind device_kind;
    const char *gpu_ids; /* "0,2" or "02", or NULL. */
    int domains;         /* Of each simulation, as threads of this process; or 0. */
    int threads;         /* Shared by the domains of this process; 0 for all there are. */
    int threads_each;    /* For each domain, or 0. */
    bool pin;
    int pin_offset, pin_stride;

    const char *const *directories; /* One for each simulation. */
    int directory_count;            /* 0 for one simulation, in the working directory. */
    int64_t exchange_interval;      /* Steps; 0 for no replica exchange. */
    int random_exchanges;           /* Trials at each interval; below 2, neighbours alternate. */
    int64_t exchange_seed;          /* -1 takes it from the first input. */
    bool hamiltonian_exchange;      /* Even between inputs that are the same. */

    /* Solute tempering; see ensemble/ladder.h. */
    const char *const *solute; /* Names and ranges of atoms; NULL for none. */
    int solute_count;
    double solute_temperature; /* In the last replica, K. */
    bool shares_inputs; /* The inputs are in the working directory, and the directories are made. */

    const char *command_line, *notes; /* For the log. */
    hy_listener listener;
} hy_run_options;

#endif

/* Checkpoints (.cpt), in GROMACS's own format. */
#ifndef HY_FORMATS_CPT_H
#define HY_FORMATS_CPT_H

#include "base/array.h"
#include "formats/edr.h"
#include "system/system.h"

/* What a state can hold, numbered as in the file. GROMACS goes on only from a checkpoint with
 * exactly the entries that the run input calls for. */
typedef enum hy_cpt_entry {
    HY_CPT_LAMBDA = 0,
    HY_CPT_BOX = 1,
    HY_CPT_BOX_REL = 2,
    HY_CPT_BOX_V = 3,
    HY_CPT_PREVIOUS_PRESSURE = 4,
    HY_CPT_NOSE_HOOVER_XI = 5,
    HY_CPT_THERMOSTAT_INTEGRAL = 6,
    HY_CPT_X = 7,
    HY_CPT_V = 8,
    HY_CPT_DISTANCE_WEIGHT = 13,
    HY_CPT_DISTANCE_AVERAGES = 14,
    HY_CPT_ORIENTATION_WEIGHT = 15,
    HY_CPT_ORIENTATION_AVERAGES = 16,
    HY_CPT_CONSTRAINT_VIRIAL = 17,
    HY_CPT_NOSE_HOOVER_V = 18,
    HY_CPT_MTTK_VETA = 19,
    HY_CPT_MTTK_VOLUME = 20,
    HY_CPT_MTTK_XI = 21,
    HY_CPT_MTTK_V = 22,
    HY_CPT_FORCE_VIRIAL = 23,
    HY_CPT_LAMBDA_STATE = 24,
    HY_CPT_BAROSTAT_INTEGRAL = 27,
    HY_CPT_PULL_PREVIOUS_COM = 28,
    HY_CPT_ENTRIES
} hy_cpt_entry;

/* Arrays have one element for each temperature group. */
typedef struct hy_cpt_kinetic {
    bool present;             /* If not, whoever goes on measures it from the velocities. */
    float (*half_step)[3][3]; /* Tensors, kJ/mol; this one at the time of the velocities. */
    float (*full_step)[3][3]; /* This and the three scale factors serve velocity Verlet. */
    double *full_step_scale, *half_step_scale, *velocity_scale;
    float dekin_dlambda, cosine_momentum;
} hy_cpt_kinetic;

enum { HY_CPT_PULL_COORD_SUMS = 15, HY_CPT_PULL_GROUP_SUMS = 3 };

/* Sums for pull-xout-average and pull-fout-average; absent while both counts are zero. */
typedef struct hy_cpt_pull_sums {
    int x_samples, f_samples;
    /* For each coordinate: reference, value, dr01[3], dr23[3], dr45[3], force and the cylinder's
     * centre[3]. Then for each group its centre[3]. */
    double *values;
} hy_cpt_pull_sums;

/* The positions of each group's reference atoms and then of its average's, in one piece. */
typedef struct {
    int group_count;
    int (*sizes)[2];
    size_t position_count;
    float (*x)[3];
} hy_cpt_essential;

/* Ion swapping. md/bias/swap/tables.h describes the counts and the paths. */
typedef struct {
    hy_swapcoords axis;
    int averaged, kinds;
    int *ions; /* [kinds] */
    int split_sizes[2];
    size_t count_count, path_count, position_count;
    int *counts, *paths;
    float (*x)[3]; /* The split groups, in one piece each. */
} hy_cpt_swap;

/* How far an output file had come. */
typedef struct hy_cpt_file {
    const char *name; /* At most HY_CPT_MAX_NAME bytes. */
    int64_t size;
    int checksum_size; /* The checksum is of that many bytes before `size`; -1 if there is none. */
    unsigned char checksum[16]; /* MD5 */
} hy_cpt_file;

enum { HY_CPT_MAX_NAME = 1023, HY_CPT_MAX_OWN_ARRAYS = 64 };

/* When the velocities of velocity Verlet are, at the step where it starts. */
typedef enum {
    HY_VELOCITIES_AS_INPUT, /* Whenever GROMACS takes those of the run input to be. */
    HY_VELOCITIES_BEHIND,   /* Half a step earlier, as between any two steps. */
    HY_VELOCITIES_AT_STEP
} hy_velocity_timing;

/* The state before the forces of `step`. Outputs of that step are not yet in the files. */
typedef struct hy_cpt {
    int version; /* Of the format. */
    const char *program_version, *program, *date;
    bool double_precision; /* Of the program that wrote it; we write single. */
    hy_integrator integrator;
    int simulation_part;
    int64_t step;
    double time;

    int atom_count, tc_group_count, nh_chain_length, mttk_chain_count;
    int pull_group_count, pull_coord_count, averaged_values[HY_HISTORIES];
    unsigned entries; /* Bit e is set for each hy_cpt_entry e that it holds. */
    /* Whatever it does not hold is zero. Every array is there regardless. */
    float (*x)[3], (*v)[3];
    float box[3][3], box_rel[3][3], box_v[3][3];
    float previous_pressure[3][3], constraint_virial[3][3], force_virial[3][3];
    float lambda[HY_LAMBDA_KINDS];
    int lambda_state;
    double *thermostat_integral;            /* [tc_group_count] */
    double *nose_hoover_xi, *nose_hoover_v; /* [tc_group_count][nh_chain_length] */
    double barostat_integral;
    float mttk_veta, mttk_volume;
    double *mttk_xi, *mttk_v;  /* [mttk_chain_count][nh_chain_length] */
    double *pull_previous_com; /* [pull_group_count][3] */
    /* For disre-tau and orire-tau: the weight of the time before the run, then the averages. */
    float *history[HY_HISTORIES]; /* Each [1 + averaged_values] */

    /* Whether it is in the form of GROMACS's modular simulator. Velocity Verlet's velocities are
     * then half a step before the positions, and otherwise at the step. Only that form has the
     * rest. */
    bool modular;
    bool c_rescale;      /* Or Berendsen's barostat, which has the same entries. */
    double chain_time;   /* ps: between multiples of the coupling interval if a half of it is due */
    float mttk_inv_mass; /* In place of mttk_volume. */
    double mttk_energy;
    int32_t velocity_timing; /* Not in the file; see cpt_arrays.c. */

    int density_interval;     /* 0 without a density-guided simulation; 1 in one that was read. */
    float density_scaling[3]; /* See cpt_arrays.h. */

    /* State that the format has no place for. To write, they may point to the caller's memory. */
    int own_count;
    hy_array own[HY_CPT_MAX_OWN_ARRAYS];

    hy_cpt_kinetic kinetic;
    hy_energy_sums energy; /* To write, assign the run's own; they are only read. */
    hy_cpt_pull_sums pull_sums;
    hy_cpt_essential essential;
    hy_cpt_swap swap;
    /* Doubles, as in system/sampling_state.h. Without values they are absent. */
    hy_array awh, expanded;
    int expanded_states;
    int tpr_version; /* To write: the layout of an expanded ensemble changed with the program's. */
    int file_count;  /* To write, point files at the caller's array, with the log first. */
    hy_cpt_file *files;
    struct hy_arena *arena; /* Owns whatever hy_cpt_create or hy_cpt_read allocated. */
} hy_cpt;

static inline bool hy_cpt_has(const hy_cpt *cpt, hy_cpt_entry entry)
{
    return cpt->entries >> entry & 1;
}

/* A checkpoint to fill in and encode, as often as needed. It has the entries and counts that the
 * input calls for, its boxes and lambdas, and a format version that the GROMACS which made the
 * input reads. Scale factors are 1, and all else is zero or empty. */
hy_status hy_cpt_create(const hy_system *system, hy_cpt **out, hy_error *err);

/* Appends the whole file to `out`; on failure leaves that as it was. It fails if a number of the
 * state is not finite, so that such a checkpoint never replaces a good one. */
hy_status hy_cpt_encode(const hy_cpt *cpt, hy_bytes *out, hy_error *err);

/* Reads a checkpoint of GROMACS 2018 to 2026, in either precision. Every number of the state is
 * finite. One with state that hy_cpt has no place for is refused, by the name of the method. On
 * failure *out is NULL, and err names the file and the cause. */
hy_status hy_cpt_read(const char *path, hy_cpt **out, hy_error *err);
hy_status hy_cpt_decode(const void *data, size_t size, hy_cpt **out, hy_error *err);

/* Whether a run of this input can go on from the checkpoint; if not, err says what differs. */
hy_status hy_cpt_check_match(const hy_cpt *cpt, const hy_system *system, hy_error *err);

/* Sets file->checksum and checksum_size from the open file, given file->size and file->name. It
 * reads the last MiB before that size, and leaves the file position alone. */
hy_status hy_cpt_checksum_file(int descriptor, hy_cpt_file *file, hy_error *err);

/* Accepts NULL. */
void hy_cpt_free(hy_cpt *cpt);

#endif

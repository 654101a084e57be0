/* The inside of an hy_md, for the files of this folder. */
#ifndef HY_MD_SIMULATION_H
#define HY_MD_SIMULATION_H

#include "md/domain/order.h"
#include "md/engine/host_forces.h"
#include "md/engine/md.h"
#include "md/engine/minimise/minimiser.h"
#include "md/engine/plan.h"
#include "md/engine/tasks.h"
#include "md/forces/bonded/bonded.h"
#include "md/forces/pairs/pairs.h"
#include "md/forces/pme/pme.h"
#include "md/motion/integrate/mover.h"
#include "md/motion/mts/mts.h"
#include "md/motion/verlet/verlet.h"
#include "md/motion/vsites/vsites.h"

/* Pair, mesh and bonded forces run side by side. The update runs on `main`, and must wait for all
 * three. Waiting for another stream takes time, so whichever of pairs and mesh ends later runs on
 * `main` too, and the other on `branch`; `pairs` and `mesh` name those two streams by their work.
 * Bonded terms and modules run on `side`. */
typedef struct {
    hy_stream *main, *branch, *side;
    hy_stream *pairs, *mesh;
    hy_event *fork, *branch_done, *side_done;
    /* Or NULL. It keeps pairs that would start early from taking the place of a mesh that leads. */
    hy_kernel *pause;
    /* Whether this is a domain's GPU that would idle while the halo's messages travel. */
    bool fills_gaps;
} hy_streams;

enum { HY_RECORDED_BLOCKS = 20 };

/* Consecutive steps, of which only the first may search for pairs. A block whose flags recur is
 * recorded once, and then replayed. */
typedef struct {
    hy_md *md;
    int steps;
    int flags[HY_LONGEST_BLOCK];
    hy_sequence *sequence; /* The recorded launches, or NULL. */
} hy_step_block;

struct hy_md {
    hy_device *dev;
    const hy_system *whole;     /* NULL in a domain that does not lead. */
    struct hy_domains *domains; /* NULL unless it is split. */
    hy_plan plan;
    hy_md_info info;
    double time_of_step_0; /* ps */
    bool is_rerun, keeps_sites;
    hy_minimiser minimiser;
    FILE *log; /* Or NULL. */
    hy_walkers walkers;
    struct {
        hy_md_series_observer *observer;
        void *context;
        double *values; /* Room for the widest row. */
    } series;
    hy_md_warnings warnings;
    int64_t warned_steps;

    /* From here on are its parts, which domains make again for each division. */
    const hy_system *system; /* The whole, or a domain's home atoms. */
    hy_streams streams;
    hy_atoms atoms;
    hy_order order;
    hy_pair_model model;
    hy_pairs *pairs;
    hy_pme *pme; /* NULL without a mesh, or if free energy runs the meshes. */
    hy_bonded *bonded;
    hy_vsites *vsites;
    hy_registry registry;
    hy_modules modules;
    hy_host_forces host;
    hy_coupling coupling;
    hy_mover *mover;
    hy_verlet *verlet; /* NULL for other integrators. */
    hy_mts *mts;       /* NULL without multiple time stepping. */
    hy_float4_buffer kept_forces;
    hy_float4_buffer relaxed_x; /* The positions of those forces, if a module relaxes them. */
    hy_minimiser_vectors minimiser_vectors;

    int64_t step;
    int64_t start_step;            /* The step at which the state was last set. */
    bool start_kinetic;            /* Whether that state had the kinetic energy. */
    bool box_has_strayed;          /* See hy_md_box_has_strayed. */
    bool list_has_room;            /* Whether a trial search has sized the pair lists. */
    int64_t snapshot_step;         /* The step of the snapshot. */
    uint8_t wants[HY_MAX_RECORDS]; /* HY_MD_WANT_ bits of each step since the snapshot. */
    hy_step_block recorded[HY_RECORDED_BLOCKS];
    hy_progress *progress; /* Pinned: [2], one to send and one received. */
    char *fetched_records; /* Pinned; as on the device. Only the leader has records. */
    hy_md_energies *records;

    int own_notices;                /* Raised in this domain, in the latest batch. */
    hy_kernel *report_large_forces; /* NULL unless they are wanted. */
};

/* md.c: making the parts. */

/* From the system, the plan and the model. Release them after a failure too. */
hy_status hy_create_parts(hy_md *md, hy_error *err);
void hy_release_parts(hy_md *md);
/* An atom's number in the input. */
int hy_md_id_of(const hy_md *md, int local);
hy_task_fn hy_task_constrain;

/* flags.c: which phases a step has. */

/* The bits of step_flags.h. They depend only on the system, the step, `wants` and start_step. */
int hy_step_flags(const hy_md *md, int64_t step, unsigned wants);
/* Whether every run of this input measures the kinetic energy in this step. */
bool hy_step_measures_kinetic(const hy_md *md, int64_t step);

/* step.c: the order of the phases. */

hy_task_fn hy_task_search;
/* For the modules: a step with these flags, on the main stream. */
hy_step hy_describe_step(const hy_md *md, int flags, int offset);
/* Ends with the total force on each real atom in the accumulators. */
void hy_queue_forces(hy_md *md, int flags, int offset);
/* `steps` of them, with their `flags`, from `offset` on. With `choice`, all up to there are
 * then counted. */
hy_task_fn hy_task_steps;
void hy_queue_block(void *block);

/* state.c: setting and copying the state. */

/* A snapshot is a copy of all state on the device. The engine returns to it after a pair list
 * overflowed, a run blew up, or a minimiser rejected a trial. */
void hy_snapshot_take(hy_md *md);
void hy_snapshot_return(hy_md *md);
/* The dynamics go on from the present step as from a restart: with a search and a snapshot. */
void hy_start_here(hy_md *md);
/* hy_md_restore, of a state that needs no checks. */
hy_status hy_set_state(hy_md *md, const hy_md_state *state, hy_error *err);
/* By their numbers in tasks.h. Those that the simulation lacks have no memory. */
int hy_kept_vector_count(const hy_md *md);
hy_float4_buffer hy_kept_vectors(const hy_md *md, int which);
/* Copies those of all atoms to `host`, by id; or from there. */
hy_status hy_move_vectors(hy_md *md, int which, float (*host)[3], bool to_device, hy_error *err);
hy_task_fn hy_task_snapshot, hy_task_save, hy_task_restore, hy_task_move_vectors, hy_task_full_step;

/* advance.c: running steps. */

/* Sets the device's step count, and clears its failures and records. */
void hy_begin_batch(hy_md *md);
/* Waits for the device, and fetches its progress and up to `records` records. See hy_pairs_verify.
 */
hy_status hy_end_batch(hy_md *md, int records, bool *overflowed, hy_error *err);
void hy_forget_recordings(hy_md *md);
hy_task_fn hy_task_begin_batch, hy_task_end_batch;

/* series.c */

/* Passes on the rows that are due at a step of the latest batch. `energies` may be NULL. */
hy_status hy_deliver_rows(hy_md *md, int64_t step, const hy_md_energies *energies, hy_error *err);

/* notices.c: warnings. */

/* Looks for large forces. The accumulators must hold the total forces. */
void hy_queue_force_notices(hy_md *md, int offset);
/* Passes on the latest batch's notices of steps from `first` to before `end`. Notices about
 * constraints are dropped unless the steps are `of_dynamics`. */
hy_status hy_deliver_notices(hy_md *md, int64_t first, int64_t end, bool of_dynamics,
                             hy_error *err);

hy_task_fn hy_task_watch_forces, hy_task_read_notices;

/* failure.c */

/* HY_OK unless a module of any domain has reported the latest batch's failure. */
hy_status hy_explain_module_failure(const hy_md *md, hy_error *err);

/* The error for a failure that the device reported at `step`. */
hy_status hy_explain_failure(const hy_md *md, const hy_progress *progress, int64_t step,
                             hy_error *err);

#endif

/* The inside of an hy_md, for the files of this folder. */
#ifndef HY_MD_SIMULATION_H
#define HY_MD_SIMULATION_H

#include "md/domain/order.h"
#include "md/engine/host_forces.h"
#include "md/engine/md.h"
#include "md/engine/minimise/minimiser.h"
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
} hy_streams;

enum { HY_LONGEST_BLOCK = 100, HY_RECORDED_BLOCKS = 12 };

/* Consecutive steps, of which only the first may search for pairs. A block whose flags recur is
 * recorded once, and then replayed. */
typedef struct {
    hy_md *md;
    int steps;
    int flags[HY_LONGEST_BLOCK];
    hy_sequence *sequence; /* The recorded launches, or NULL. */
} hy_step_block;

struct hy_md {
    const hy_system *system;
    hy_md_info info;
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
    FILE *log; /* Or NULL. */
    hy_walkers walkers;
    hy_coupling coupling;
    hy_mover *mover;
    hy_verlet *verlet; /* NULL for other integrators. */
    hy_mts *mts;       /* NULL without multiple time stepping. */
    hy_float4_buffer kept_forces;
    hy_float4_buffer relaxed_x; /* The positions of those forces, if a module relaxes them. */

    int64_t step;
    double time_of_step_0; /* ps */
    bool is_rerun;
    int64_t start_step;            /* The step at which the state was last set. */
    bool start_kinetic;            /* Whether that state had the kinetic energy. */
    bool list_has_room;            /* Whether a trial search has sized the pair lists. */
    int64_t snapshot_step;         /* The step of the snapshot. */
    uint8_t wants[HY_MAX_RECORDS]; /* HY_MD_WANT_ bits of each step since the snapshot. */
    hy_step_block recorded[HY_RECORDED_BLOCKS];
    hy_progress *progress;   /* Pinned: [2], one to send and one received. */
    hy_md_energies *records; /* Pinned. */

    hy_minimiser minimiser;

    struct {
        hy_md_series_observer *observer;
        void *context;
        double *values; /* Room for the widest row. */
    } series;

    hy_md_warnings warnings;
    hy_kernel *report_large_forces; /* NULL unless they are wanted. */
    int64_t warned_steps;
};

/* flags.c: which phases a step has. */

/* The bits of step_flags.h. They depend only on the system, the step, `wants` and start_step. */
int hy_step_flags(const hy_md *md, int64_t step, unsigned wants);
/* Whether every run of this input measures the kinetic energy in this step. */
bool hy_step_measures_kinetic(const hy_md *md, int64_t step);

/* step.c: the order of the phases. */

void hy_queue_search(hy_md *md);
/* For the modules: a step with these flags, on the main stream. */
hy_step hy_describe_step(const hy_md *md, int flags, int offset);
/* Ends with the total force on each real atom in the accumulators. */
void hy_queue_forces(hy_md *md, int flags, int offset);
void hy_queue_step(hy_md *md, int flags, int offset);
void hy_queue_block(void *block);

/* state.c: setting and copying the state. */

/* A snapshot is a copy of all state on the device. The engine returns to it after a pair list
 * overflowed, a run blew up, or a minimiser rejected a trial. */
void hy_snapshot_take(hy_md *md);
void hy_snapshot_return(hy_md *md);
/* The dynamics go on from the present step as from a restart: with a search and a snapshot. */
void hy_start_here(hy_md *md);

/* advance.c: running steps. */

/* Sets the device's step count, and clears its failures and records. */
void hy_begin_batch(hy_md *md);
/* Waits for the device, and fetches its progress and up to `records` records. See hy_pairs_verify.
 */
hy_status hy_end_batch(hy_md *md, int records, bool *overflowed, hy_error *err);
void hy_forget_recordings(hy_md *md);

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

/* failure.c */

/* The error for a failure that the device reported at `step`. */
hy_status hy_explain_failure(const hy_md *md, const hy_progress *progress, int64_t step,
                             hy_error *err);

#endif

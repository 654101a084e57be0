/* A module: a method that only some systems use, with all that the engine needs to know of it.
 *
 * Adding one takes a folder, its part of hy_system, and a line in engine/modules.c; see
 * docs/adding-a-method.md. Every function of the table but is_used and init may be NULL.
 *
 * Steps are queued many at a time, in batches. A batch may be undone and queued again, and the
 * launches of one step may be recorded once and replayed for others. So `queue` only launches
 * kernels, with arguments that follow from its hy_step; a kernel finds its step with hy_step_at.
 */
#ifndef HY_MD_MODULE_H
#define HY_MD_MODULE_H

#include "base/arena.h"
#include "formats/edr.h"
#include "md/domain/atoms.h"
#include "md/domain/registry.h"
#include "md/domain/series.h"
#include "md/domain/step_flags.h"
#include "system/perturbation.h"

/* What a module is made from. All that it points to outlives the module. */
typedef struct {
    const hy_system *system;             /* With domains (domain.h), that of the home atoms. */
    const hy_system *whole;              /* Of all atoms; NULL in a domain that does not lead. */
    hy_perturbations perturbed;          /* In the whole, */
    double largest_charge;               /* as is this, of any atom in either state, */
    const struct hy_dipole_plan *dipole; /* and this. */
    const int32_t *id_of; /* With domains, each home atom's number in the whole; otherwise NULL. */
    hy_atoms *atoms;      /* With the force accumulators of the module's mts_group. */
    hy_registry *registry;
    int index;          /* Of the module, for hy_report_failure. */
    double list_radius; /* Of the pair list as planned, nm. */

    /* The engine's own parts, for the few methods that reach into them. */
    const struct hy_pair_model *model;
    struct hy_pairs *pairs;
    struct hy_coupling *coupling;
    struct hy_mover *mover;
    struct hy_mts *mts; /* NULL without multiple time stepping. */
} hy_setup;

/* An atom of `system`, as messages number it. */
static inline int hy_atom_number(const int32_t *id_of, int atom)
{
    return (id_of ? id_of[atom] : atom) + 1;
}

/* The points at which a module may queue work, in their order. All but HY_PHASE_FORCES are on the
 * main stream, where nothing runs beside them. */
typedef enum {
    /* Once, unless the run continues another: after the first positions, and then the first
     * velocities, were made to obey the constraints. */
    HY_PHASE_FIRST_POSITIONS,
    HY_PHASE_FIRST_VELOCITIES,

    /* Before anything else in a step of dynamics. */
    HY_PHASE_BEGIN,
    /* In a step or an evaluation that searches, before atoms are put back in the box. */
    HY_PHASE_BEFORE_SEARCH,
    /* Beside the pairs and the mesh: reads positions and the box, and adds to forces and sums.
     * Streams of its own start at hy_step.fork. */
    HY_PHASE_FORCES,
    /* After the kernels of that phase and of the engine's forces. It joins its own streams here. */
    HY_PHASE_JOIN,
    /* The accumulators have the total force on each real atom. */
    HY_PHASE_TOTAL_FORCES,
    /* The same, in a step of dynamics. */
    HY_PHASE_BEFORE_MOVE,
    /* Velocity Verlet, in a step that measures the kinetic energy: the velocities are those of the
     * full step, and hy_coupling_factors.keep is about to scale them. */
    HY_PHASE_FULL_STEP,
    /* Atoms have moved and are constrained; coupling and virtual sites follow. Whoever moves an
     * atom writes both x and sorted_x. */
    HY_PHASE_AFTER_MOVE,
    /* In a step with energies, which become record number hy_progress.records of the batch. */
    HY_PHASE_RECORD,
    /* After coupling, in a step of dynamics; only virtual sites follow. Also once after the first
     * velocities, when their centres of mass have been stopped, with HY_STEP_EVALUATION. */
    HY_PHASE_END,
    HY_PHASES
} hy_phase;

typedef struct {
    hy_stream *stream;
    int flags;  /* See step_flags.h. */
    int offset; /* See hy_progress. */
    hy_quantities quantities;
    hy_event *fork; /* Positions are ready, and sorted if the step searches. */
} hy_step;

/* A state that has just been set. */
typedef struct {
    hy_stream *stream; /* It is idle, but for placing virtual sites. */
    int64_t step;
    double time_of_step_0; /* ps; in a rerun it changes from frame to frame. */
    hy_box box;
    bool is_frame; /* Of a rerun. */
    /* For the leader of several domains: those of all atoms, by id. NULL unless they were set. */
    float (*x)[3], (*v)[3];
} hy_restored;

/* Simulations that share a bias or restraints. */
typedef struct {
    /* Replaces the values with their sums over the simulations that name the same group. All the
     * simulations make the same calls; group 0 shares nothing. NULL if there are no others. */
    hy_status (*sum)(void *context, int group, double *values, size_t count, hy_error *err);
    void *context;
} hy_walkers;

/* Steps that will not be undone. The device is idle. */
typedef struct {
    int64_t first, end;
    int first_age; /* Steps from the start of the batch to `first`. */
    hy_stream *stream;
    FILE *log; /* Or NULL. */
    hy_walkers walkers;
} hy_commit;

/* Uses of a simulation that replace its configuration. */
typedef enum { HY_WITH_RERUN, HY_WITH_EXCHANGE } hy_special_use;

/* The data blocks of a frame of the energy file. */
typedef struct {
    int64_t step;
    const hy_waiting_samples *rows; /* Of the series without a file, since the frame before. */
    hy_arena *arena;                /* For what the blocks point to. */
    int count;
    hy_edr_block *blocks;
} hy_energy_blocks;

/* Appends `count` zeroed blocks, and returns the first; NULL on failure. */
hy_edr_block *hy_more_energy_blocks(hy_energy_blocks *frame, int count, hy_error *err);

/* The first multiple of `interval` from `step` on; INT64_MAX unless the interval is positive. */
static inline int64_t hy_next_multiple(int64_t step, int64_t interval)
{
    return interval > 0 ? step + (interval - step % interval) % interval : INT64_MAX;
}

/* Where a module runs in a simulation that is split into domains. */
typedef enum {
    HY_ONE_DOMAIN_ONLY,
    /* That domain is home to the molecules whose atoms the method names (hy_visit_named_atoms), and
     * to those that have its interactions. */
    HY_ON_LEADER,
    /* Each takes its own atoms. Only the leader's registered state is saved and restored. Every
     * domain must give a term the same sum, so a module that registers terms comes before those
     * that do so only on the leader. */
    HY_ON_EACH_DOMAIN
} hy_module_place;

enum { HY_MODULE_SERIES = 4 };

typedef struct {
    const char *name;
    size_t size; /* Of the struct that is `self` below. */
    /* The bit of hy_mts_level.forces that makes its forces slow ones; 0 if they never are. */
    int mts_group;
    /* Whether like molecules may trade places (order.h). If so, it registers the atoms that it
     * names, and draws random numbers by id. If not, every atom's local index is its id. */
    bool follows_ids;
    hy_module_place with_domains;
    bool suits_insertion;            /* Whether test particles may be inserted with it in use. */
    hy_interaction_set interactions; /* The kinds in a topology that it computes. */
    const hy_series *series[HY_MODULE_SERIES];

    /* The first thing that the system asks of the method and that is not implemented, or NULL. It
     * is asked of every system. */
    const char *(*unsupported)(const hy_system *system);
    /* The same for a special use, asked only if the method is in use. */
    const char *(*unsupported_with)(const hy_system *system, hy_special_use use);
    /* The same for domains. Without it, a module for one domain only is refused by its name. */
    const char *(*unsupported_with_domains)(const hy_system *system);
    /* It is asked of the whole system, and the answer holds for every domain. */
    bool (*is_used)(const hy_system *system);
    /* `self` starts as zeros, and is released after a failure too. */
    hy_status (*init)(void *self, const hy_setup *setup, hy_error *err);
    void (*release)(void *self);

    /* Returns the flags of a step, with any that the method adds. */
    int (*add_flags)(const void *self, int64_t step, int flags);
    void (*queue[HY_PHASES])(void *self, const hy_step *step);
    /* Before the forces of a step count, they are tried until this returns false. It may move
     * atoms, must clear the forces, and may wait for the device and the other domains, as such
     * steps are never recorded. All domains must give the same answer. */
    bool (*relax)(void *self, const hy_step *step, int trial);

    /* The first step from `step` on that must be the last of its batch, or INT64_MAX. If `commit`
     * then changes state on the device, add_flags must make the next step search. */
    int64_t (*next_pause)(const void *self, int64_t step);
    /* Before the steps of a batch of dynamics are first queued. It may wait for the device, and
     * meet the other simulations. */
    hy_status (*share)(void *self, const hy_commit *next, hy_error *err);

    /* The end of a batch, in this order. */

    /* Queues copies of its results to the host. An evaluation counts as one step. */
    void (*fetch)(void *self, hy_stream *stream, int steps, int records);
    /* The device is idle. If a list was too short, makes room and sets *overflowed, and the batch
     * is run again. */
    hy_status (*make_room)(void *self, bool *overflowed, hy_error *err);
    /* Says why one of its kernels called hy_report_failure with `item`, `age` steps into the batch.
     * Returns HY_UNSTABLE. */
    hy_status (*explain_failure)(const void *self, int item, int age, hy_error *err);
    /* In dynamics, once for each step, before its rows and energies are passed on. */
    hy_status (*commit)(void *self, const hy_commit *steps, hy_error *err);
    /* Sets the values of its terms for a record, before that is observed. */
    void (*select)(void *self, int record, const hy_md_energies *energies);
    /* What the log has above the energies of the selected record. */
    void (*write_log)(const void *self, int64_t step, FILE *to);
    hy_status (*add_energy_blocks)(const void *self, hy_energy_blocks *frame, hy_error *err);

    /* Before state that lives on the host is saved. The device is idle. */
    hy_status (*save)(void *self, hy_error *err);
    /* Whether new positions can be used, before anything is set. */
    hy_status (*check)(const void *self, hy_box box, float (*x)[3], hy_error *err);
    /* After positions, velocities, the box and all registered state were set. */
    hy_status (*restore)(void *self, const hy_restored *state, hy_error *err);
} hy_module;

#endif

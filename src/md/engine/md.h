/* A molecular-dynamics simulation, on one device or split over several. It knows nothing of output
 * files. */
#ifndef HY_MD_H
#define HY_MD_H

#include "comm/link.h"
#include "md/domain/host_force.h"
#include "md/engine/modules.h"
#include "md/forces/prolate/fit.h"
#include "md/motion/insertion/results.h"
#include "system/refusals.h"
#include "system/system.h"

enum {
    HY_MD_MAX_ATOMS = 250000000,
    HY_MD_MAX_DOMAIN_ATOMS = 25000000, /* With the halo, if there are several. */
    HY_MD_MAX_HOST_FORCES = 8
};

typedef struct hy_md hy_md;

/* Everything that a continuation needs. Before the forces of `step`: positions are at that step,
 * velocities half a step earlier. */
typedef struct {
    int64_t step;
    float (*x)[3]; /* [atoms] nm; the caller's memory, as is v */
    float (*v)[3]; /* [atoms] nm/ps */
    float box[3][3];
    float box_relative[3][3];      /* The shape that pressure coupling preserves. */
    float box_velocity[3][3];      /* Parrinello-Rahman */
    float previous_pressure[3][3]; /* Parrinello-Rahman, bar */
    double barostat_integral;      /* kJ/mol */
    double thermostat_integral[HY_MD_MAX_GROUPS];
    double nose_hoover_xi[HY_MD_MAX_GROUPS];
    double nose_hoover_velocity[HY_MD_MAX_GROUPS];
    /* The kinetic energy tensor of each temperature group at the latest half step where it was
     * measured. Without it, hy_md_restore measures it from v. */
    bool has_kinetic;
    float half_step_kinetic[HY_MD_MAX_GROUPS][3][3];
    /* The state of the methods in use (domain/registry.h). hy_md_save points it at the engine's own
     * copy, which lasts until the next save or restore. Whatever a restore lacks starts afresh. */
    const hy_array *methods;
    int method_count;
    bool new_positions; /* Set it with a new x, to drop state that tracks the old positions. */
} hy_md_state;

/* Of a state that was saved. Zero without lambdas. */
double hy_md_state_lambda(const hy_md_state *state, const hy_system *system, hy_lambda_kind kind);

/* Receives every step for which energies were computed, in order. A failure stops the run. */
typedef hy_status hy_md_observer(void *context, const hy_md_energies *energies, hy_error *err);

/* Validates a system, and refuses by name whatever it asks for that is not implemented, together
 * with what its reader has already refused. Needs no device. */
hy_status hy_md_check(const hy_system *system, hy_refusals of_reader, hy_error *err);

/* The same for what a system that has passed cannot be used with. */
hy_status hy_md_check_use(const hy_system *system, hy_special_use use, hy_error *err);

/* And for that number of domains. */
hy_status hy_md_check_domains(const hy_system *system, int domains, hy_error *err);

/* Sets the system's hy_ewald_tuning, to match its own PME in its first box. */
hy_status hy_md_set_tuning(hy_system *system, hy_tuning_target target, hy_error *err);

/* The simulation starts at the input's first step, constrained if the input asks for that.
 * `dev` and `system` must outlive it. Simulations may share a device, each on its own thread. */
hy_status hy_md_create(hy_device *dev, const hy_system *system, hy_md **out, hy_error *err);
void hy_md_destroy(hy_md *md);

/* Ranks that each take a domain (domain/domain.h) of their leader's simulations. Starts from zeros
 * but for `comm`. */
enum { HY_CREW_ENGINES = 2 };

typedef struct {
    hy_comm comm;
    bool is_busy[HY_CREW_ENGINES];
} hy_crew;

/* As hy_md_create, for the leader. Only it has the whole system, and makes the calls of this
 * header. A simulation that is split takes one host force, and none that works on the device. */
hy_status hy_md_create_split(hy_device *dev, hy_crew *crew, const hy_system *system, hy_md **out,
                             hy_error *err);
/* Each other rank does the leader's tasks, until that dismisses them. `dev` is NULL if `no_device`
 * says why, and the leader then gets that error. */
void hy_crew_serve(hy_crew *crew, hy_device *dev, const hy_error *no_device);
void hy_crew_dismiss(hy_crew *crew);

typedef struct {
    hy_transport transport;
    double reach;                /* Of the halo, nm. */
    int most_atoms, most_guests; /* At home in any domain, and room for those of its halo. */
    int divisions;               /* So far, the first included. */
    /* Since the latest report: */
    double imbalance; /* The most counted work of any domain, over the mean, less 1. */
    double waited;    /* Seconds; the mean over the domains. */
} hy_domain_report;

hy_status hy_md_report_domains(hy_md *md, hy_domain_report *report, hy_error *err);

/* A little more than the memory that the simulation holds on a GPU in its first steps. Needs no
 * device, and fails as hy_md_create would. */
hy_status hy_md_device_bytes(const hy_system *system, size_t *bytes, hy_error *err);

typedef struct {
    int search_interval;       /* Steps. A state saved at a multiple of it continues bit for bit. */
    double list_radius;        /* nm; longer while the system is warmer or denser than planned. */
    double gpu_list_entries;   /* About how many a GPU's list has. */
    double total_mass;         /* u */
    const hy_prolate *prolate; /* Its splitting has no terms where the input's own is used. */
    /* It lists the energy terms. A term that the host computes has the value of the step whose
     * energies were last observed or returned. */
    const hy_registry *registry;
} hy_md_info;

const hy_md_info *hy_md_describe(const hy_md *md);

enum { HY_MD_WANT_ENERGIES = 1, HY_MD_WANT_FORCES = 2 };

/* Takes `steps` steps, and returns when they are done. Energies are computed every nstcalcenergy
 * steps; `wants` adds to that for the first of these steps. Each call costs a round trip to the
 * device, so ask for many steps at once.
 * After HY_UNSTABLE the message has the step and the cause, and the state is the last good one. */
hy_status hy_md_advance(hy_md *md, int64_t steps, unsigned wants, hy_md_observer *observer,
                        void *context, hy_error *err);
int64_t hy_md_step(const hy_md *md);
/* Whether the box is one that a tuned splitting of the electrostatics does not serve. hy_md_advance
 * returns early at such a box, and takes no step from it: that needs an engine that is tuned anew.
 */
bool hy_md_box_has_strayed(const hy_md *md);

/* The force acts from the present step on, in evaluations and minimisations too. Its context must
 * outlive the simulation. */
hy_status hy_md_add_host_force(hy_md *md, const hy_host_force *force, hy_error *err);
/* Whether a host force ended the latest hy_md_advance, which may then have taken fewer steps. */
bool hy_md_host_stopped(const hy_md *md);

/* Warnings, for the user to read: of constraints that turn past lincs-warnangle or are not met, and
 * of large forces. */
typedef struct {
    void (*observer)(void *context, const char *line);
    void *context;
    double large_force; /* kJ/mol/nm; negative for none. */
    /* After more steps than this with a constraint's warning, the run fails; negative for never. */
    int most_warned_steps;
} hy_md_warnings;

/* The default of most_warned_steps, as in GROMACS. */
enum { HY_MD_MOST_WARNED_STEPS = 999 };

hy_status hy_md_set_warnings(hy_md *md, hy_md_warnings warnings, hy_error *err);

/* Receives each row of the series hy_series_at(series), before the energies of the same step. A
 * failure stops the run. */
typedef hy_status hy_md_series_observer(void *context, int series, int64_t step,
                                        const double *values, int count, hy_error *err);
hy_status hy_md_watch_series(hy_md *md, hy_md_series_observer *observer, void *context,
                             hy_error *err);

/* Where the modules note events as they happen. Without a log they say nothing. */
void hy_md_set_log(hy_md *md, FILE *log);
/* Writes the modules' lines for a step to that log. Call it from an hy_md_observer. */
void hy_md_log_step(const hy_md *md, int64_t step);
void hy_md_set_walkers(hy_md *md, hy_walkers walkers);

/* The data blocks that the modules add to a frame of the energy file. */
hy_status hy_md_add_energy_blocks(const hy_md *md, hy_energy_blocks *frame, hy_error *err);

/* Fills in the state. x and v may be NULL; virtual sites get velocities only if neither is. */
hy_status hy_md_save(hy_md *md, hy_md_state *state, hy_error *err);
hy_status hy_md_restore(hy_md *md, const hy_md_state *state, hy_error *err);
/* Right after that: makes the state obey the constraints, and stops the centres of mass. */
hy_status hy_md_constrain(hy_md *md, hy_error *err);
/* Restores a trajectory's frame. Pull references and fields follow its `time`, in ps, whatever its
 * step, and virtual sites keep its positions unless `place_sites`. From then on the simulation
 * serves hy_md_evaluate only. */
hy_status hy_md_load_frame(hy_md *md, const hy_md_state *frame, double time, bool place_sites,
                           hy_error *err);

/* The latest forces that were kept, in kJ/mol/nm. They are kept by a step with HY_MD_WANT_FORCES,
 * by hy_md_evaluate and by hy_md_minimise. */
hy_status hy_md_forces(hy_md *md, float (*f)[3], hy_error *err);

/* Copies the positions, or those forces, to [atoms][3] floats on the device. That follows the work
 * on hy_md_stream, and has ended on return. */
hy_status hy_md_copy_on_device(hy_md *md, bool forces, hy_mem *to, hy_error *err);
hy_stream *hy_md_stream(const hy_md *md);

/* For md-vv and md-vv-avek. `state` was saved just before the latest step with HY_MD_WANT_FORCES.
 * Replaces its half-step velocities with those at that step. */
hy_status hy_md_full_step_velocities(hy_md *md, hy_md_state *state, hy_error *err);
/* Whether there are shell particles. They find their places as a step computes its forces, so after
 * a step with HY_MD_WANT_FORCES the next function mends the state that was saved before it. */
bool hy_md_relaxes(const hy_md *md);
hy_status hy_md_relaxed_positions(hy_md *md, hy_md_state *state, hy_error *err);

/* Forces and potential energies of the present positions, which stay as they are but for virtual
 * sites and periodic images. */
hy_status hy_md_evaluate(hy_md *md, hy_md_energies *energies, hy_error *err);
/* After hy_md_evaluate: gives the series' observer the rows for that frame of a rerun. */
hy_status hy_md_report_frame(hy_md *md, hy_error *err);
/* For integrator = tpi and tpic: makes the input's number of insertions into the frame that was
 * loaded last. Its number decides the random numbers. See HY_INSERTION_RESULTS for the results. */
hy_status hy_md_insert(hy_md *md, int32_t frame, const float cavity[3], hy_error *err);

typedef enum {
    HY_MINIMISE_ACCEPTED,  /* The state moved to the trial positions. */
    HY_MINIMISE_REJECTED,  /* The state stayed as it was. */
    HY_MINIMISE_CONVERGED, /* Accepted, and the largest force is below emtol. */
    HY_MINIMISE_STALLED    /* Rejected, and no smaller step can be taken in single precision. */
} hy_minimise_outcome;

/* One trial of steepest descent, or one line search of the other minimisers; the first call only
 * evaluates the start. `energies` are those of the last trial. */
hy_status hy_md_minimise(hy_md *md, hy_md_energies *energies, hy_minimise_outcome *outcome,
                         hy_error *err);

#endif

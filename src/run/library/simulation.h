/* The inside of the hy_simulation of halyard/md.h, for the files of this folder. */
#ifndef HY_RUN_LIBRARY_SIMULATION_H
#define HY_RUN_LIBRARY_SIMULATION_H

#include <halyard/md.h>

#include "run/outputs/energy_terms.h"

typedef struct hy_outside_force hy_outside_force;
typedef struct hy_recording hy_recording;

struct hy_simulation {
    hy_system *system;
    hy_device *dev;
    hy_md *md; /* It has the state, and takes the steps. */
    /* It has the input's own splitting, and computes the forces and energies that are asked for. It
     * is `md` itself until that is tuned. */
    hy_md *reader;
    hy_ewald_tuning tuning;  /* That the next steps need. */
    hy_system *tuned_system; /* Of `md`, or NULL. It shares what `system` points to. */
    bool box_was_set;        /* Since the tuning was checked. */
    hy_md_state state;       /* Working space. */
    /* The engine keeps atoms in the box. These are the positions that the caller last gave or got,
     * and they choose the periodic images that it gets next. */
    float (*images)[3];

    hy_energy_terms of_run; /* From `md`, for the recordings. */
    /* From the reader. Some terms follow from the positions. The others take a step, which is then
     * undone. */
    hy_energy_terms of_positions, of_step;
    struct {
        bool state, forces, of_positions, of_step;
    } known; /* What the reader has of the present state. */
    bool trying_step;

    hy_outside_force *forces; /* A list, */
    hy_recording *recordings; /* and another. */

    hy_watcher *watcher;
    void *watcher_context;
    bool stop_asked; /* By the watcher, during the present call. */
    int64_t stride;  /* The most steps for one call of the engine. */
};

/* The watcher hears of progress this often. */
#define HY_SECONDS_BETWEEN_NEWS 0.2

static inline int64_t hy_steps_to_multiple(int64_t step, int64_t interval)
{
    const int64_t past = step % interval;

    return past < 0 ? -past : interval - past;
}

/* simulation.c */

/* After the engine has gained terms, or is new. */
void hy_simulation_choose_terms(hy_simulation *simulation);
/* Passes an engine's warnings to the watcher. */
hy_status hy_simulation_hear_warnings(hy_simulation *simulation, hy_md *md, hy_error *err);
void hy_simulation_tell(hy_simulation *simulation, hy_news news);
hy_status hy_simulation_check_dynamics(const hy_simulation *simulation, hy_error *err);

/* state.c */

void hy_simulation_forget_results(hy_simulation *simulation);
/* Brings simulation->images up to the present positions, with whole molecules. */
hy_status hy_simulation_renew_images(hy_simulation *simulation, hy_error *err);
/* The same for the positions of another state, which become those images. */
hy_status hy_simulation_follow(hy_simulation *simulation, hy_md_state *state, hy_error *err);

/* outside.c */

hy_status hy_attach_outside_forces(hy_simulation *simulation, hy_md *md, hy_error *err);
/* Between simulation->images and the copies that forces keep on the device. */
hy_status hy_send_images(hy_simulation *simulation, hy_error *err);
hy_status hy_fetch_images(hy_simulation *simulation, hy_error *err);
void hy_release_outside_forces(hy_simulation *simulation);

/* observables.c: sets the terms, which must be that engine's, by a step that it then undoes. */
hy_status hy_simulation_try_step(hy_simulation *simulation, hy_md *md, hy_energy_terms *terms,
                                 hy_error *err);

/* splitting.c */

/* Before each stride: makes `md` an engine that is tuned for the present box, if that is wanted. */
hy_status hy_splitting_update(hy_simulation *simulation, hy_error *err);
/* Brings `tuning` up to the present box, if that has left its range. */
hy_status hy_splitting_follow_box(hy_simulation *simulation, hy_error *err);
/* What a checkpoint keeps of `tuning`; it has no values without one. */
hy_array hy_splitting_to_keep(hy_simulation *simulation);
void hy_splitting_recall(hy_simulation *simulation, const hy_array *arrays, int count);
/* Makes the reader `md` again, until the next update. */
hy_status hy_splitting_drop_engine(hy_simulation *simulation, hy_error *err);
void hy_splitting_release(hy_simulation *simulation);

/* recording.c */

/* Writes the positions and checkpoints that are due at the present step, unless it has already. */
hy_status hy_record_state(hy_simulation *simulation, hy_error *err);
/* Whether energies are still to be written for the present step. */
bool hy_energies_are_due(const hy_simulation *simulation);
bool hy_has_recorded_energies(const hy_simulation *simulation);
/* Takes those in of_run. */
hy_status hy_record_energies(hy_simulation *simulation, hy_error *err);
/* The most steps that the engine may take at once. */
int64_t hy_steps_to_next_record(const hy_simulation *simulation);
void hy_close_recordings(hy_simulation *simulation);

#endif

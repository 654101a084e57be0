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
    hy_md *md;
    hy_md_state state; /* Working space. */
    /* The engine keeps atoms in the box. These are the positions that the caller last gave or got,
     * and they choose the periodic images that it gets next. */
    float (*images)[3];

    /* Some terms follow from the positions. The others take a step, which is then undone. */
    hy_energy_terms of_positions, of_step;
    struct {
        bool forces, of_positions, of_step;
    } known; /* For the present state. */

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

/* observables.c: brings of_step up to date, by a step that is undone if need be. */
hy_status hy_simulation_measure_step(hy_simulation *simulation, hy_error *err);

/* recording.c */

/* Writes the positions and checkpoints that are due at the present step, unless it has already. */
hy_status hy_record_state(hy_simulation *simulation, hy_error *err);
/* Whether energies are still to be written for the present step. */
bool hy_energies_are_due(const hy_simulation *simulation);
bool hy_has_recorded_energies(const hy_simulation *simulation);
/* Takes those in of_step. */
hy_status hy_record_energies(hy_simulation *simulation, hy_error *err);
/* The most steps that the engine may take at once. */
int64_t hy_steps_to_next_record(const hy_simulation *simulation);
void hy_close_recordings(hy_simulation *simulation);

#endif

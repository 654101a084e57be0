/* What the files of this folder share. The accepted state is in the snapshot, and its forces are
 * HY_KEPT_FORCES. */
#ifndef HY_MD_MINIMISER_H
#define HY_MD_MINIMISER_H

#include "md/engine/minimise/direction.h"
#include "md/engine/minimise/vectors.h"

#define HY_SHORTEST_TRIAL 1e-6 /* nm; a shorter move is lost in single precision. */

typedef struct {
    int64_t trials;   /* Calls of hy_md_minimise since the state was set. */
    double step_size; /* nm */
    double potential, largest_force;

    /* Steepest descent uses none of the rest. */
    hy_direction direction;
    double expected_drop; /* The latest step times its slope, kJ/mol. */
    double lowest_potential, lowest_force;
    int idle_steps; /* Since either of those fell. */
} hy_minimiser;

/* The first option of the input that its minimiser does not implement, or NULL. */
const char *hy_minimiser_unsupported(const hy_system *system);

/* Evaluates the accepted positions plus `scale` times some kept vectors, constrained. */
hy_status hy_try_move(hy_md *md, double scale, int vectors, hy_md_energies *energies,
                      hy_error *err);

hy_task_fn hy_task_evaluate, hy_task_displace;

/* One step of conjugate gradients or L-BFGS. If it finds a lower point, that was the last trial. */
hy_status hy_search_line(hy_md *md, hy_md_energies *energies, bool *found, hy_error *err);

#endif

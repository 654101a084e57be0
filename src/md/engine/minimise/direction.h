/* The directions in which conjugate gradients and L-BFGS search. The present one is HY_DIRECTION.
 * Forces are named by their numbers in tasks.h too. */
#ifndef HY_MD_MINIMISE_DIRECTION_H
#define HY_MD_MINIMISE_DIRECTION_H

#include "md/engine/md.h"

/* What L-BFGS remembers of a step. */
typedef struct {
    int move, gradient_change; /* Kept vectors. */
    double curvature;          /* Their scalar product. */
    double weight;             /* Working space. */
} hy_bfgs_correction;

typedef struct {
    hy_md *md;
    int turns; /* Since the restart. */
    int capacity;
    hy_bfgs_correction *corrections; /* Turn t has the element t % capacity. Release with free(). */
} hy_direction;

/* Along HY_TRIAL_FORCES. */
hy_status hy_direction_begin(hy_direction *direction, hy_md *md, hy_error *err);

/* Whether it is that of the forces, with nothing remembered. */
bool hy_direction_is_steepest(const hy_direction *direction);
/* Whether its length is an estimate of the distance to the minimum. */
bool hy_direction_is_newtonian(const hy_direction *direction);

/* The energy's derivative along it, given the forces; and the longest of its atoms' vectors. */
hy_status hy_direction_slope(hy_md *md, int forces, double *slope, double *longest, hy_error *err);

void hy_direction_restart(hy_direction *direction, int forces);
/* Chooses the next, after a move of `step` times this one led from HY_KEPT_FORCES to
 * HY_TRIAL_FORCES. */
hy_status hy_direction_turn(hy_direction *direction, double step, hy_error *err);

#endif

/* What acts on pull coordinates, as the kernels read it. */
#ifndef HY_MD_PULL_TABLES_H
#define HY_MD_PULL_TABLES_H

#include "md/domain/vec3.h"

/* V = slope value + k/2 (value - reference)^2, where the last is left out on a side that is flat.
 */
typedef struct {
    float slope, k;               /* In state A. */
    float slope_change, k_change; /* From there to state B. */
    int32_t flat_below, flat_above;
} hy_pull_potential;

typedef struct {
    hy_vec3 inv_mass; /* Of a group's centre, along each axis. Frozen atoms add nothing. */
    /* In which its atoms are moved, from 1; 0 if it has no constraint. The groups of a pass have no
     * atoms in common. */
    int32_t pass;
} hy_mobility;

/* Groups with atoms in common: an impulse on either moves the other's centre too. */
typedef struct {
    hy_vec3 inv_mass;
    int32_t group[2];
} hy_overlap;

/* A constraint, and its state while it is solved. */
typedef struct {
    int32_t coordinate;
    hy_vec3 line;       /* Of its force. */
    hy_vec3 separation; /* Before any correction. */
    float reference, impulse;
} hy_tie;

typedef struct {
    int32_t count, ties, groups, overlaps, pass, offset, module;
    /* 1 in a step. At the start, 0 corrects the positions; -1 corrects the velocities, so that the
     * positions one step earlier obey the constraints. */
    int32_t steps_ahead;
    int32_t before_friction; /* With sd, the job for the move that the kick alone would make, */
    int32_t after_friction;  /* and the one that follows it. */
    int32_t virial;
    float inv_dt, tolerance;
    float velocity_per_move; /* 1/ps */
    float force_scale;       /* Brownian dynamics' masses answer half a kick. */
} hy_pull_job;

#endif

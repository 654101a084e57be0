/* Pull groups and coordinates, as the kernels read them. */
#ifndef HY_MD_PULL_TABLES_H
#define HY_MD_PULL_TABLES_H

#include "md/bias/pull/sample.h"

typedef enum {
    HY_MEASURE_DISTANCE,
    HY_MEASURE_DIRECTION,
    HY_MEASURE_PERIODIC,
    HY_MEASURE_RELATIVE,
    HY_MEASURE_CYLINDER,
    HY_MEASURE_ANGLE,
    HY_MEASURE_AXIS_ANGLE,
    HY_MEASURE_DIHEDRAL
} hy_pull_measure;

/* V = slope value + k/2 (value - reference)^2, where the last is left out on a side that is flat.
 */
typedef struct {
    double start, rate;           /* The reference at step 0, and its change in a step. */
    float slope, k;               /* In state A. */
    float slope_change, k_change; /* From there to state B. */
    int32_t flat_below, flat_above;
    int32_t constrained; /* It is held at the reference, and has no potential. */
    int32_t measure;
    int32_t pairs;
    int32_t group[2 * HY_PULL_PAIRS]; /* Group 0 has no atoms. */
    hy_vec3 mask;                     /* 1 in the dimensions that count, else 0. */
    hy_vec3 axis;
    hy_vec3 origin; /* Stands for a first group that is 0. */
} hy_coordinate;

/* The input's groups come first. A cylinder's reference is a further group, whose weights change.
 */
typedef struct {
    int32_t anchor;     /* Atoms count at their image nearest to this one, or to the last centre. */
    int32_t coordinate; /* That of a cylinder; else -1. */
    float inv_mass;     /* Of its centre, if a constraint moves it; else 0. */
    int32_t first_slice, end_slice;
    int32_t first_use, end_use; /* Its entries in `uses`, which index the forces of coordinates. */
} hy_group;

typedef struct {
    int32_t atom;
    float share; /* Of the group's weighted mass. */
} hy_member_share;

/* The members that one work-group handles. */
typedef struct {
    int32_t group, first, end;
} hy_slice;

/* A slice's sums: over an ordinary group, of share * displacement; over a cylinder, see pull.cl. */
enum { HY_SLICE_SUMS = 8 };

typedef struct {
    hy_vec3 apex; /* On the axis, at the reference distance from the pulled group. */
    float weight, height;
    hy_vec3 drag; /* Minus the derivative of `height` as the axis moves sideways. */
} hy_cylinder;

/* A constraint while it is solved. */
typedef struct {
    hy_vec3 line;       /* Of its force. */
    hy_vec3 separation; /* Before any correction. */
    float reference, impulse;
} hy_tie;

typedef struct {
    int32_t count, groups, offset, module;
    /* 1 in a step. At the start, 0 corrects the positions; -1 corrects the velocities, so that the
     * positions one step earlier obey the constraints. */
    int32_t steps_ahead;
    int32_t virial;
    float inv_dt, tolerance;
} hy_pull_job;

#endif

/* Pull groups and coordinates, as the kernels read them. */
#ifndef HY_MD_VARIABLES_TABLES_H
#define HY_MD_VARIABLES_TABLES_H

#include "md/bias/variables/sample.h"

typedef enum {
    HY_MEASURE_DISTANCE,
    HY_MEASURE_DIRECTION,
    HY_MEASURE_PERIODIC,
    HY_MEASURE_RELATIVE,
    HY_MEASURE_CYLINDER,
    HY_MEASURE_ANGLE,
    HY_MEASURE_AXIS_ANGLE,
    HY_MEASURE_DIHEDRAL,
    HY_MEASURE_EXPRESSION /* Of earlier coordinates. */
} hy_pull_measure;

typedef struct {
    double start, rate;                     /* The reference at step 0, and its change in a step. */
    int32_t has_reference;                  /* Not so with an external potential. */
    int32_t first_operation, end_operation; /* Of its expression; see operations.h. */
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
    int32_t cosine_axis; /* With cosine weighting; else -1. */
    int32_t first_slice, end_slice;
    int32_t first_use, end_use; /* Its entries in `uses`, which index the gradients. */
} hy_group;

typedef struct {
    int32_t atom;
    float share; /* Of the group's weighted mass. */
} hy_member_share;

/* The members that one work-group handles. */
typedef struct {
    int32_t group, first, end;
} hy_slice;

/* A slice's sums: over an ordinary group, of share * displacement; else see variables.cl. */
enum { HY_SLICE_SUMS = 8 };

typedef struct {
    hy_vec3 apex; /* On the axis, at the reference distance from the pulled group. */
    float weight, height;
    hy_vec3 drag; /* Minus the derivative of `height` as the axis moves sideways. */
} hy_cylinder;

/* How the centres of groups are to be found. */
typedef struct {
    int32_t follow; /* Whether atoms are gathered around the last centre, or else the anchor. */
    int32_t offset; /* See hy_progress. */
    float radius;   /* Of cylinders. */
    float ahead;    /* Atoms count where their velocity would take them in this time, ps. */
} hy_centre_job;

#endif

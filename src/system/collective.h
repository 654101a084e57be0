/* The methods that steer a group of atoms as a whole: enforced rotation, essential dynamics and ion
 * swapping. Units are nm, ps, degrees and kJ/mol. Atoms count from 0. */
#ifndef HY_SYSTEM_COLLECTIVE_H
#define HY_SYSTEM_COLLECTIVE_H

#include "system/choices.h"

/* Enforced rotation */

typedef struct {
    hy_rotation_type type;
    bool mass_weighted;
    int atom_count;
    int *atoms;
    float (*reference)[3]; /* Their positions at time zero. */
    double axis[3], pivot[3];
    double rate, k;
    double slab_distance, least_gaussian; /* For the flexible types. */
    double epsilon;                       /* For rm2 and flex2, nm^2. */
    hy_rotation_fit fit;                  /* How the angle that is reported is found. */
    int scan_count;                       /* With HY_ROTATION_FIT_POTENTIAL: the angles tried. */
    double scan_step;
} hy_rotation_group;

typedef struct {
    int group_count;
    hy_rotation_group *groups;
    int interval, slab_interval; /* Of the output. */
} hy_rotation_options;

/* Essential dynamics */

/* What is done with the projection on an eigenvector, in the order of an .edi file. */
typedef enum {
    HY_ESSENTIAL_MONITOR,
    HY_ESSENTIAL_LINFIX, /* It changes by a fixed amount in each step. */
    HY_ESSENTIAL_LINACC, /* It may change in one direction only. */
    HY_ESSENTIAL_RADFIX, /* The distance from an origin grows by a fixed amount in each step, */
    HY_ESSENTIAL_RADACC, /* or may only grow. */
    HY_ESSENTIAL_RADCON, /* The distance from a target may only shrink. */
    HY_ESSENTIAL_FLOOD,
    HY_ESSENTIAL_USES
} hy_essential_use;

typedef struct {
    int count;
    int *atoms;
    float (*x)[3];
} hy_structure;

typedef struct {
    hy_essential_use use;
    int number; /* Among those of the covariance analysis, for legends. */
    /* The amount for each step, or the direction by its sign. For flooding: the inverse of the
     * eigenvalue, or the constant force. */
    double size;
    double centre, centre_step; /* Of a harmonic restraint, at step 0 and for each step. */
} hy_eigenvector;

typedef struct {
    double strength, width_squared, kt;
    bool harmonic, constant_force;
    /* Unless tau is 0, the strength adapts until the mean potential, `depth` at first, is that. */
    double tau, depth, wanted_depth;
} hy_flooding_options;

typedef struct {
    hy_structure reference; /* The atoms are fitted on this, */
    hy_structure average;   /* and their displacements from this are projected. */
    /* Either may be empty. They have the reference's atoms, and then the average's if others. */
    hy_structure target, origin;
    bool mass_weighted_fit, mass_weighted_analysis;
    int vector_count;
    hy_eigenvector *vectors; /* In the order of their uses. */
    float (*components)[3];  /* [vector_count][average.count] */
    int free_steps;          /* Before this step, no constraint acts. */
    int cycle_steps;         /* If not 0, the origin moves to the atoms so often. */
    double least_growth;     /* And when RADACC gains less than this in 500 steps. */
    hy_flooding_options flooding;
} hy_essential_group;

typedef struct {
    int group_count;
    hy_essential_group *groups;
    int interval; /* Of the output. */
} hy_essential_options;

/* Ion swapping */

enum { HY_SWAP_SPLIT_GROUPS = 2, HY_SWAP_SOLVENT = 2, HY_SWAP_FIRST_ION = 3 };

typedef struct {
    const char *name;
    int atom_count;
    int *atoms;
    int requested[2]; /* Ions in compartments A and B; negative for as many as at the start. */
} hy_swap_group;

/* A cylinder around the centre of a split group, through which ions are counted. */
typedef struct {
    double radius, up, down;
} hy_swap_channel;

typedef struct {
    hy_swapcoords axis;
    int interval;
    int averaged; /* How many counts the mean is of. */
    double threshold;
    double bulk_offset[2];
    bool mass_weighted[HY_SWAP_SPLIT_GROUPS];
    hy_swap_channel channels[HY_SWAP_SPLIT_GROUPS];
    int group_count;
    hy_swap_group *groups; /* The split groups, the solvent, and then each kind of ion. */
} hy_swap_options;

#endif

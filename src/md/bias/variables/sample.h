/* What a pull coordinate measured at one step, as kernels write it. */
#ifndef HY_MD_VARIABLES_SAMPLE_H
#define HY_MD_VARIABLES_SAMPLE_H

#include "md/domain/vec3.h"

enum { HY_PULL_PAIRS = 3 }; /* A coordinate has up to three pairs of groups. */

typedef enum {
    HY_PULL_SOUND,
    HY_PULL_TOO_FAR,      /* Two groups are nearly half a box apart. */
    HY_PULL_OUT_OF_RANGE, /* The reference is a negative distance, or an angle outside 0 to pi. */
    HY_PULL_EMPTY_CYLINDER,
    HY_PULL_UNMET,    /* A constraint has no solution. */
    HY_PULL_UNDEFINED /* An expression or its derivative is not finite. */
} hy_pull_fault;

typedef struct {
    float value, reference; /* nm or rad */
    float force;            /* -dV/dvalue */
    int32_t fault;
    hy_vec3 separation[HY_PULL_PAIRS]; /* From the first of a pair to the second, in pull-dim. */
    hy_vec3 centre[2 * HY_PULL_PAIRS];
} hy_pull_sample;

#endif

/* A launch of test-particle insertions, as the kernel reads it. */
#ifndef HY_MD_INSERTION_TRIALS_H
#define HY_MD_INSERTION_TRIALS_H

#include "md/domain/cells.h"

typedef struct {
    int32_t order; /* Of its B-splines; 0 if the molecule feels no mesh. */
    int32_t nx, ny, nz;
} hy_trial_mesh;

typedef struct {
    int64_t seed;
    int64_t first; /* Its first insertion, among those of the frame. */
    int32_t count, frame;
    int32_t atoms; /* Of the test molecule. */
    int32_t types, groups;
    int32_t in_cavity;
    hy_vec3 cavity;
    float radius; /* Of the cavity, nm. */
    hy_trial_mesh mesh;
} hy_trials;

#endif

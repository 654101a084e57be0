/* A fit to a density map, as the kernels read it. Places in the map are counted in voxels. */
#ifndef HY_MD_DENSITY_FIT_H
#define HY_MD_DENSITY_FIT_H

#include "md/domain/vec3.h"

enum {
    HY_FIT_REACH = 64, /* The most voxels that an atom is spread over, to either side. */
    HY_FIT_PARTS = 2048,
    HY_FIT_SUMS = 3
};

/* As hy_density_measure. */
enum { HY_FIT_INNER_PRODUCT, HY_FIT_RELATIVE_ENTROPY, HY_FIT_CROSS_CORRELATION };

typedef struct {
    int32_t size, reach;
    float width;        /* Of the Gaussian. */
    hy_vec3 per_nm;     /* The gradient of an atom's place along this axis. */
    float centre_place; /* That of hy_fit.centre. */
} hy_fit_axis;

typedef struct {
    hy_fit_axis axis[3];
    hy_vec3 centre; /* Each atom counts in its image nearest to this point. */
    int32_t measure, interval;
    float fixed_scale; /* Of the model's sums; a power of two. */
    float adaptation;  /* The interval over the time constant; 0 for a constant force constant. */
    double force_constant;
    double mean, spread; /* Of the map; the second is the root of the sum of squared deviations. */
} hy_fit;

typedef struct {
    int32_t atom;
    float weight;
} hy_fitted_atom;

/* Adaptive force scaling. The last two give a moving average of the similarity. */
typedef struct {
    float scale, weighted_sum, weighted_count;
} hy_fit_scaling;

/* Minus the derivative of the energy by a voxel of the model is linear in the map and in what
 * hy_density_compare leaves there. */
typedef struct {
    float of_map, of_model, of_one;
} hy_fit_slope;

#endif

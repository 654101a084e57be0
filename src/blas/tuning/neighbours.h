/* The pruned space that the tuner searches: the variants one or two small changes away. */
#ifndef HY_BLAS_NEIGHBOURS_H
#define HY_BLAS_NEIGHBOURS_H

#include "blas/tuning/trial.h"

typedef struct {
    hy_gemm_variant variant[64];
    int count;
} hy_neighbours;

/* Those that the device can run, and that suit a product of this size. The order is fixed, because
 * tuning files count how many have been tried. */
hy_neighbours hy_neighbours_of(const hy_gemm_variant *centre, hy_precision precision,
                               const hy_device_info *info, hy_trial_size size);

#endif

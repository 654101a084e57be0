/* Numbers that a method sums over the simulations of an ensemble before each step.
 *
 * In hy_module.share, its kernel fills `own`, and hy_ensemble_sums_share gives the device the sums
 * of all the other simulations. Those of a whole batch are kept, as its steps may be taken again.
 */
#ifndef HY_MD_ENSEMBLE_SUMS_H
#define HY_MD_ENSEMBLE_SUMS_H

#include "md/domain/module.h"

/* Starts from zeros, and stays so without other simulations. */
typedef struct {
    size_t count;
    hy_float_buffer own;    /* [count] */
    hy_float_buffer others; /* [hy_place_in_batch][count] */
    float *values;
    double *totals;
} hy_ensemble_sums;

hy_status hy_ensemble_sums_init(hy_ensemble_sums *sums, hy_device *dev, size_t count,
                                hy_error *err);
void hy_ensemble_sums_release(hy_ensemble_sums *sums);
hy_status hy_ensemble_sums_share(hy_ensemble_sums *sums, const hy_commit *next, hy_error *err);

#endif

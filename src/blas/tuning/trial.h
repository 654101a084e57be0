/* One GEMM on random data, on which the tuner checks and times its candidates. */
#ifndef HY_BLAS_TRIAL_H
#define HY_BLAS_TRIAL_H

#include "blas/tuning/sample.h"
#include "blas/tuning/variant.h"

typedef struct {
    int64_t m, n, k, batches;
} hy_trial_size;

/* C = A B, column-major, with leading dimensions rounded up to a multiple of 8. */
typedef struct {
    hy_device *dev;
    hy_trial_size size;
    const hy_sample *a_values, *b_values;
    hy_mem *a, *b, *c;
} hy_trial;

/* The samples must outlive the trial. Destroy it after a failure too. */
hy_status hy_trial_create(hy_device *dev, hy_trial_size size, const hy_sample *a_values,
                          const hy_sample *b_values, hy_trial *out, hy_error *err);
void hy_trial_destroy(hy_trial *trial);

/* Fails if the variant does not build or run, or gives a wrong result. Then, unless `gflops` is
 * NULL, times it. */
hy_status hy_trial_run(const hy_trial *trial, const hy_gemm_variant *variant, double *gflops,
                       hy_error *err);

#endif

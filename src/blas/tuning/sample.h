/* Elements of any precision on the host, and random data to time and check kernels on. */
#ifndef HY_BLAS_SAMPLE_H
#define HY_BLAS_SAMPLE_H

#include "blas/call.h"

#include <complex.h>

/* In a mixed precision, these are the factors' elements. */
double complex hy_element_get(hy_precision precision, const void *elements, size_t index);
/* Rounds to nearest. A real precision drops the imaginary part. */
void hy_element_set(hy_precision precision, void *elements, size_t index, double complex value);

/* A bound on the error of an element of a product, relative to the sum of the sizes of its `terms`
 * terms. */
double hy_product_error(hy_precision precision, int64_t terms);

/* An endless sequence, uniform in (-1, 1) in each part, or over all of int8. Its period is a prime.
 */
typedef struct {
    hy_precision precision;
    void *period;
} hy_sample;

hy_status hy_sample_create(hy_precision precision, uint64_t seed, hy_sample *out, hy_error *err);
void hy_sample_destroy(hy_sample *sample);
double complex hy_sample_at(const hy_sample *sample, size_t index);
/* Allocates device memory that holds the first `count` elements. */
hy_status hy_sample_upload(const hy_sample *sample, hy_device *dev, size_t count, hy_mem **mem,
                           hy_error *err);

#endif

/* A batch of matrices for a test, on the host and on the device, with guards all round. */
#ifndef HY_TESTS_BLAS3_OPERAND_H
#define HY_TESTS_BLAS3_OPERAND_H

#include "blas/tuning/sample.h"

typedef struct {
    hy_precision precision;
    hy_layout layout;
    int rows, cols, batches;
    int offset, ld, stride;
    size_t count; /* Elements in the buffer. */

    void *stored;          /* What the device is given. */
    bool *used;            /* Which elements the routine may read or write. */
    double complex *value; /* For the oracle: as stored, with zeros for NaNs. */
    double complex *size;  /* |re| + |im| of each. */
    hy_mem *mem;
} operand;

/* All NaN and unused. If `aligned`, every row or column starts at a multiple of 16 bytes; if not,
 * the leading dimension is odd. */
operand operand_create(hy_precision precision, hy_layout layout, int rows, int cols, int batches,
                       bool aligned, uint64_t *seed);
void operand_destroy(operand *x);

size_t operand_index(const operand *x, int batch, int i, int j);
/* Marks the element as used. */
void operand_set(operand *x, size_t index, double complex value);
/* Sets the elements with lowest <= i - j <= highest to random values of about `scale`, which may be
 * NaN. */
void operand_fill(operand *x, int lowest, int highest, double scale, uint64_t *seed);

hy_matrix operand_upload(operand *x, hy_device *dev);
/* The device's elements, to free(). Fails the test if an unused one has changed. */
double complex *operand_download(const operand *x, const char *label);

#endif

/* A matrix in any of the BLAS's storage schemes, beside the dense matrix that it stands for. */
#ifndef HY_TESTS_BLAS_MATRIX_H
#define HY_TESTS_BLAS_MATRIX_H

#include "harness.h"

typedef enum { FULL, BANDED, PACKED } storage;
typedef enum { GENERAL, SYMMETRIC, HERMITIAN, TRIANGULAR, UNIT_TRIANGULAR } structure;

typedef struct {
    /* Chosen by the test. Only elements within kl and ku of the diagonal are stored. */
    storage form;
    structure kind;
    hy_layout layout;
    int m, n, kl, ku;
    bool plain;    /* Aligned, with no gaps. */
    bool dominant; /* Diagonally so, to be well conditioned. */
    bool poisoned; /* The device gets NaN in place of the values. */

    int ld;
    number *dense; /* Column-major, m by n. */
    buffer buffer;
    hy_matrix argument;
} matrix;

/* Makes random values, and uploads them. */
void fill_matrix(fixture *f, role use, matrix *a);
/* Does nothing for an element that is not stored. */
void expect_entry(matrix *a, int i, int j, number value, double tolerance);
void verify_matrix(fixture *f, matrix *a);

static inline number *entry(const matrix *a, int i, int j)
{
    return &a->dense[i + (size_t)j * (size_t)a->m];
}

static inline number entry_of_op(const matrix *a, hy_transpose trans, int i, int j)
{
    if (trans == HY_NO_TRANS)
        return *entry(a, i, j);
    return trans == HY_TRANS ? *entry(a, j, i) : conj(*entry(a, j, i));
}

#endif

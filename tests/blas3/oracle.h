/* Makes one level-3 call on random data, and compares it with OpenBLAS in double precision. */
#ifndef HY_TESTS_BLAS3_ORACLE_H
#define HY_TESTS_BLAS3_ORACLE_H

#include "blas3/operand.h"

typedef enum { GEMM, STRIDED, LISTED, SYMM, HEMM, SYRK, HERK, SYR2K, HER2K, TRMM, TRSM } routine;
enum { ROUTINES = TRSM + 1 };

/* A routine ignores the fields it has no argument for. */
typedef struct {
    routine routine;
    hy_precision precision;
    hy_layout layout;
    hy_transpose trans_a, trans_b;
    hy_side side;
    hy_triangle triangle;
    hy_diagonal diagonal;
    int m, n, k, batches;
    double complex alpha, beta; /* Where one is zero, what it multiplies is NaN. */
    bool aligned;
} level3_case;

/* Random flags and scalars, and sizes from 1 to `most`. */
level3_case random_case(routine which, hy_precision precision, int most, uint64_t *seed);
void check_case(hy_blas *blas, level3_case c, uint64_t *seed);

/* The same for a random convolution, against a plain loop. */
void check_convolution(hy_blas *blas, hy_precision precision, uint64_t *seed);

int random_in(uint64_t *seed, int least, int most);

#endif

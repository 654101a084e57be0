/* The core of every level-3 routine: C = alpha A B^T + beta C, as gemm_args.h spells it out.
 *
 * gemm.c cuts a product down to what one launch can take; choose.c picks a kernel variant for its
 * shape; pack.c copies the factors that need it; launch.c starts that kernel.
 */
#ifndef HY_BLAS_GEMM_H
#define HY_BLAS_GEMM_H

#include "blas/call.h"
#include "blas/level3/gemm_args.h"

typedef struct {
    hy_mem *mem;
    hy_gemm_factor at;
    int64_t listed_bits; /* The bitwise or of its offsets in the list, to tell their alignment. */
} hy_factor;

typedef struct {
    int64_t m, n, k, batches;
    hy_scalar alpha, beta;
    hy_factor a, b;
    hy_gemm_window window; /* For a factor of patches. */

    hy_view c;
    hy_layout layout; /* Of C. */
    int64_t c_batch_stride, c_listed_bits;
    hy_mask mask;     /* Which of C is touched. */
    bool hermitian;   /* C's diagonal is real. */
    int64_t diagonal; /* i - j on that diagonal; not 0 in a part of a product. */

    /* NULL, or an hy_gemm_entry for each batch, which replaces alpha and beta. With a row-major C,
     * a_offset and b_offset change places. */
    hy_mem *list;
    int64_t first_entry;
} hy_product;

/* op(M) as the factor A, whose lines are its rows, or as B, whose lines are its columns. */
hy_factor hy_factor_by_rows(hy_view matrix, hy_layout layout, hy_transpose trans);
hy_factor hy_factor_by_cols(hy_view matrix, hy_layout layout, hy_transpose trans);
/* The part that starts at (line, l). */
hy_factor hy_factor_from(hy_factor factor, int64_t line, int64_t l);

void hy_gemm(hy_call *call, hy_product product);
/* The same, with alpha A B^T of a second product added, which is alike in all else. Halves are
 * rounded only once. */
void hy_gemm_of_two(hy_call *call, hy_product first, hy_scalar alpha, hy_factor a, hy_factor b);

/* For routines that keep a result of halves in single precision while they work on it. */

/* A copy of a general factor of halves as floats, in the same order. The caller gives its memory
 * back. */
hy_factor hy_factor_widened(hy_call *call, hy_factor factor, int64_t lines, int64_t k);
/* C = alpha S + beta C for a column-major product, whose factors are not used. The sums S are
 * numbers, [batches][n][sums.step]. */
void hy_gemm_finish(hy_call *call, const hy_product *product, hy_view sums);

#endif

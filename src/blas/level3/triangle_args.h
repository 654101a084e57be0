/* What the two kernels for the diagonal blocks of TRMM and TRSM share with the host.
 *
 * They set x = alpha T x, or with SOLVE x = alpha T^-1 x by substitution, for a lower triangle T of
 * at most BLOCK rows and `count` vectors x. Nothing above T's diagonal is read.
 */
#ifndef HY_BLAS_TRIANGLE_ARGS_H
#define HY_BLAS_TRIANGLE_ARGS_H

/* Steps may be negative. */
typedef struct {
    int64_t t_offset, t_row_step, t_col_step;
    int64_t x_offset, x_step, x_vector_step;
    int32_t size, count;
    int32_t conjugate; /* T is conjugated as it is read. */
    int32_t unit;      /* Its diagonal counts as ones, and is not read. */
} hy_triangle_args;

#define TRIANGLE_PARAMETERS                                                                        \
    const hy_triangle_args args, const hy_number alpha,                                            \
        HY_GLOBAL const hy_element *HY_RESTRICT triangle, HY_GLOBAL hy_result *HY_RESTRICT vectors

#endif

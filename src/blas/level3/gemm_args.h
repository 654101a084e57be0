/* What the host tells every GEMM kernel.
 *
 *     C(i, j) = alpha sum_l A(i, l) B(j, l) + beta C(i, j),    i < m, j < n, l < k
 *
 * C is column-major. Both factors are seen alike, as "lines" (i or j) of k elements each.
 */
#ifndef HY_BLAS_GEMM_ARGS_H
#define HY_BLAS_GEMM_ARGS_H

/* How a factor's elements follow from memory. */
enum {
    HY_FORM_GENERAL,
    HY_FORM_SYMMETRIC, /* Stored where line >= l; the rest mirrors that. */
    HY_FORM_HERMITIAN, /* The same, mirrored with conjugation and with a real diagonal. */
    HY_FORM_PATCHES    /* Line i is the patch of an image under output position i. */
};

/* No m, n or k that reaches a kernel is larger, so sums of two indices fit in an int. */
enum { HY_GEMM_MAX_SIZE = 1 << 29 };

typedef struct {
    int64_t offset, ld, batch_stride;
    int64_t first_line, first_l; /* Where a part of a factor that is not general starts. */
    int32_t form;
    int32_t along_k; /* 1: (line, l) lies at line * ld + l. 0: at line + l * ld. */
    int32_t conjugate;
    int32_t aligned; /* Every stored row or column starts at a multiple of 16 bytes. */
} hy_gemm_factor;

/* One axis of a convolution. */
typedef struct {
    int64_t size, taps, pad, stride, dilation, outputs;
} hy_gemm_axis;

typedef struct {
    hy_gemm_axis y, x;
    int64_t flipped;
} hy_gemm_window;

typedef struct {
    hy_gemm_factor a, b;
    int64_t c_offset, ldc, c_batch_stride;
    int64_t c_slice_stride; /* When k is split, each slice has a C of its own. */
    int32_t m, n, k;
    int32_t slice_depth;
    int32_t lowest, highest; /* C is touched only where lowest <= i - j <= highest. */
    int32_t real_diagonal;   /* C is real where i - j has this value. */
    int32_t c_aligned;
    int32_t first_entry; /* In the list, if there is one. */
    int32_t batches;
} hy_gemm_args;

/* One product of a batch that is given as a list. */
typedef struct {
    int32_t alpha[4], beta[4]; /* Each starts with an hy_number. */
    int64_t a_offset, b_offset, c_offset, padding;
} hy_gemm_entry;

#endif

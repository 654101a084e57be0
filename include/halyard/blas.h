/* Halyard's BLAS, on a caller's OpenCL queue or CUDA stream. See docs/blas.md.
 *
 * Each routine takes a precision and has the meaning of the standard routine of its name. Calls
 * queue work and return. A bad argument gives HY_INVALID and queues nothing; a size of zero is not
 * an error. Sizes, offsets, increments and strides count elements.
 */
#ifndef HALYARD_BLAS_H
#define HALYARD_BLAS_H

#include <halyard/error.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hy_precision {
    HY_HALF = 16, /* Stored in 16 bits, computed in single precision. */
    HY_SINGLE = 32,
    HY_DOUBLE = 64,
    HY_COMPLEX_SINGLE = 3232,
    HY_COMPLEX_DOUBLE = 6464,
    /* Mixed precisions, which only gemm, gemm_batched and gemm_strided take. A and B have the first
     * type; C, the scalars and the sums have the second. Integers wrap around modulo 2^32. */
    HY_HALF_TO_SINGLE = 1632,
    HY_BFLOAT16_TO_SINGLE = 1732,
    HY_INT8_TO_INT32 = 832
} hy_precision;

/* These have CBLAS's values. */
typedef enum hy_layout { HY_ROW_MAJOR = 101, HY_COL_MAJOR = 102 } hy_layout;
typedef enum hy_transpose { HY_NO_TRANS = 111, HY_TRANS = 112, HY_CONJ_TRANS = 113 } hy_transpose;
typedef enum hy_triangle { HY_UPPER = 121, HY_LOWER = 122 } hy_triangle;
typedef enum hy_diagonal { HY_NON_UNIT = 131, HY_UNIT = 132 } hy_diagonal;
typedef enum hy_side { HY_LEFT = 141, HY_RIGHT = 142 } hy_side;

/* Rounded to the precision that a routine computes in. Real precisions ignore `im`. For
 * HY_INT8_TO_INT32, `re` must be a whole number that int32_t holds. */
typedef struct hy_scalar {
    double re, im;
} hy_scalar;

/* In the next three, `memory` is a cl_mem or a CUDA device pointer. */

/* Element i lies at offset + i * inc; with a negative inc, at offset + (n - 1 - i) * -inc. */
typedef struct hy_vector {
    void *memory;
    int64_t offset, inc;
} hy_vector;

/* Rows or columns, as the layout says, lie `ld` apart. */
typedef struct hy_matrix {
    void *memory;
    int64_t offset, ld;
} hy_matrix;

/* Contiguous elements: a result, a packed triangle or an image. */
typedef struct hy_array {
    void *memory;
    int64_t offset;
} hy_array;

/* Handles. One thread uses a handle at a time. */

typedef struct hy_blas hy_blas;

/* `queue` is a cl_command_queue. */
HY_API hy_status hy_blas_create_opencl(void *queue, hy_blas **out, hy_error *err);
/* `stream` is a CUstream or cudaStream_t of the current context; NULL is its default stream. */
HY_API hy_status hy_blas_create_cuda(void *stream, hy_blas **out, hy_error *err);
/* Sends later calls to another queue or stream of the same context and device. */
HY_API hy_status hy_blas_set_queue(hy_blas *blas, void *queue, hy_error *err);
/* Accepts NULL. Call it after the handle's work is done, and before a CUDA context is destroyed. */
HY_API void hy_blas_destroy(hy_blas *blas);

/* Level 1 */

HY_API hy_status hy_blas_swap(hy_blas *blas, hy_precision precision, int64_t n, hy_vector x,
                              hy_vector y, hy_error *err);
HY_API hy_status hy_blas_scal(hy_blas *blas, hy_precision precision, int64_t n, hy_scalar alpha,
                              hy_vector x, hy_error *err);
HY_API hy_status hy_blas_copy(hy_blas *blas, hy_precision precision, int64_t n, hy_vector x,
                              hy_vector y, hy_error *err);
HY_API hy_status hy_blas_axpy(hy_blas *blas, hy_precision precision, int64_t n, hy_scalar alpha,
                              hy_vector x, hy_vector y, hy_error *err);

/* Reductions write one element; nrm2 and asum write only its real part. dotc conjugates x. */
HY_API hy_status hy_blas_dot(hy_blas *blas, hy_precision precision, int64_t n, hy_vector x,
                             hy_vector y, hy_array result, hy_error *err);
HY_API hy_status hy_blas_dotc(hy_blas *blas, hy_precision precision, int64_t n, hy_vector x,
                              hy_vector y, hy_array result, hy_error *err);
HY_API hy_status hy_blas_nrm2(hy_blas *blas, hy_precision precision, int64_t n, hy_vector x,
                              hy_array result, hy_error *err);
HY_API hy_status hy_blas_asum(hy_blas *blas, hy_precision precision, int64_t n, hy_vector x,
                              hy_array result, hy_error *err);
HY_API hy_status hy_blas_sum(hy_blas *blas, hy_precision precision, int64_t n, hy_vector x,
                             hy_array result, hy_error *err);

typedef enum hy_extreme {
    HY_ABS_MAX = 0,
    HY_ABS_MIN = 1,
    HY_MAX_VALUE = 2,
    HY_MIN_VALUE = 3
} hy_extreme;

/* AMAX and its kin: writes the zero-based index of the first extreme element as an int64_t, the
 * unit of result.offset too. Complex numbers rank by |re| + |im|. */
HY_API hy_status hy_blas_find(hy_blas *blas, hy_precision precision, hy_extreme extreme, int64_t n,
                              hy_vector x, hy_array result, hy_error *err);

/* Plane rotations. rotmg and rotm take real precisions only; `param` has five elements. */
HY_API hy_status hy_blas_rotg(hy_blas *blas, hy_precision precision, hy_array a, hy_array b,
                              hy_array c, hy_array s, hy_error *err);
HY_API hy_status hy_blas_rotmg(hy_blas *blas, hy_precision precision, hy_array d1, hy_array d2,
                               hy_array x1, hy_array y1, hy_array param, hy_error *err);
HY_API hy_status hy_blas_rot(hy_blas *blas, hy_precision precision, int64_t n, hy_vector x,
                             hy_vector y, double c, double s, hy_error *err);
HY_API hy_status hy_blas_rotm(hy_blas *blas, hy_precision precision, int64_t n, hy_vector x,
                              hy_vector y, hy_array param, hy_error *err);

/* Level 2. In a real precision, a Hermitian routine is the symmetric one. */

HY_API hy_status hy_blas_gemv(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_transpose trans, int64_t m, int64_t n, hy_scalar alpha,
                              hy_matrix a, hy_vector x, hy_scalar beta, hy_vector y, hy_error *err);
HY_API hy_status hy_blas_gbmv(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_transpose trans, int64_t m, int64_t n, int64_t kl, int64_t ku,
                              hy_scalar alpha, hy_matrix a, hy_vector x, hy_scalar beta,
                              hy_vector y, hy_error *err);
HY_API hy_status hy_blas_symv(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_triangle triangle, int64_t n, hy_scalar alpha, hy_matrix a,
                              hy_vector x, hy_scalar beta, hy_vector y, hy_error *err);
HY_API hy_status hy_blas_sbmv(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_triangle triangle, int64_t n, int64_t k, hy_scalar alpha,
                              hy_matrix a, hy_vector x, hy_scalar beta, hy_vector y, hy_error *err);
HY_API hy_status hy_blas_spmv(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_triangle triangle, int64_t n, hy_scalar alpha, hy_array ap,
                              hy_vector x, hy_scalar beta, hy_vector y, hy_error *err);
HY_API hy_status hy_blas_hemv(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_triangle triangle, int64_t n, hy_scalar alpha, hy_matrix a,
                              hy_vector x, hy_scalar beta, hy_vector y, hy_error *err);
HY_API hy_status hy_blas_hbmv(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_triangle triangle, int64_t n, int64_t k, hy_scalar alpha,
                              hy_matrix a, hy_vector x, hy_scalar beta, hy_vector y, hy_error *err);
HY_API hy_status hy_blas_hpmv(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_triangle triangle, int64_t n, hy_scalar alpha, hy_array ap,
                              hy_vector x, hy_scalar beta, hy_vector y, hy_error *err);

HY_API hy_status hy_blas_trmv(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_triangle triangle, hy_transpose trans, hy_diagonal diagonal,
                              int64_t n, hy_matrix a, hy_vector x, hy_error *err);
HY_API hy_status hy_blas_tbmv(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_triangle triangle, hy_transpose trans, hy_diagonal diagonal,
                              int64_t n, int64_t k, hy_matrix a, hy_vector x, hy_error *err);
HY_API hy_status hy_blas_tpmv(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_triangle triangle, hy_transpose trans, hy_diagonal diagonal,
                              int64_t n, hy_array ap, hy_vector x, hy_error *err);
HY_API hy_status hy_blas_trsv(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_triangle triangle, hy_transpose trans, hy_diagonal diagonal,
                              int64_t n, hy_matrix a, hy_vector x, hy_error *err);
HY_API hy_status hy_blas_tbsv(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_triangle triangle, hy_transpose trans, hy_diagonal diagonal,
                              int64_t n, int64_t k, hy_matrix a, hy_vector x, hy_error *err);
HY_API hy_status hy_blas_tpsv(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_triangle triangle, hy_transpose trans, hy_diagonal diagonal,
                              int64_t n, hy_array ap, hy_vector x, hy_error *err);

/* gerc conjugates y. */
HY_API hy_status hy_blas_ger(hy_blas *blas, hy_precision precision, hy_layout layout, int64_t m,
                             int64_t n, hy_scalar alpha, hy_vector x, hy_vector y, hy_matrix a,
                             hy_error *err);
HY_API hy_status hy_blas_gerc(hy_blas *blas, hy_precision precision, hy_layout layout, int64_t m,
                              int64_t n, hy_scalar alpha, hy_vector x, hy_vector y, hy_matrix a,
                              hy_error *err);
HY_API hy_status hy_blas_syr(hy_blas *blas, hy_precision precision, hy_layout layout,
                             hy_triangle triangle, int64_t n, hy_scalar alpha, hy_vector x,
                             hy_matrix a, hy_error *err);
HY_API hy_status hy_blas_spr(hy_blas *blas, hy_precision precision, hy_layout layout,
                             hy_triangle triangle, int64_t n, hy_scalar alpha, hy_vector x,
                             hy_array ap, hy_error *err);
HY_API hy_status hy_blas_her(hy_blas *blas, hy_precision precision, hy_layout layout,
                             hy_triangle triangle, int64_t n, double alpha, hy_vector x,
                             hy_matrix a, hy_error *err);
HY_API hy_status hy_blas_hpr(hy_blas *blas, hy_precision precision, hy_layout layout,
                             hy_triangle triangle, int64_t n, double alpha, hy_vector x,
                             hy_array ap, hy_error *err);
HY_API hy_status hy_blas_syr2(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_triangle triangle, int64_t n, hy_scalar alpha, hy_vector x,
                              hy_vector y, hy_matrix a, hy_error *err);
HY_API hy_status hy_blas_spr2(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_triangle triangle, int64_t n, hy_scalar alpha, hy_vector x,
                              hy_vector y, hy_array ap, hy_error *err);
HY_API hy_status hy_blas_her2(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_triangle triangle, int64_t n, hy_scalar alpha, hy_vector x,
                              hy_vector y, hy_matrix a, hy_error *err);
HY_API hy_status hy_blas_hpr2(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_triangle triangle, int64_t n, hy_scalar alpha, hy_vector x,
                              hy_vector y, hy_array ap, hy_error *err);

/* Level 3 */

HY_API hy_status hy_blas_gemm(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_transpose trans_a, hy_transpose trans_b, int64_t m, int64_t n,
                              int64_t k, hy_scalar alpha, hy_matrix a, hy_matrix b, hy_scalar beta,
                              hy_matrix c, hy_error *err);
HY_API hy_status hy_blas_symm(hy_blas *blas, hy_precision precision, hy_layout layout, hy_side side,
                              hy_triangle triangle, int64_t m, int64_t n, hy_scalar alpha,
                              hy_matrix a, hy_matrix b, hy_scalar beta, hy_matrix c, hy_error *err);
HY_API hy_status hy_blas_hemm(hy_blas *blas, hy_precision precision, hy_layout layout, hy_side side,
                              hy_triangle triangle, int64_t m, int64_t n, hy_scalar alpha,
                              hy_matrix a, hy_matrix b, hy_scalar beta, hy_matrix c, hy_error *err);
HY_API hy_status hy_blas_syrk(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_triangle triangle, hy_transpose trans, int64_t n, int64_t k,
                              hy_scalar alpha, hy_matrix a, hy_scalar beta, hy_matrix c,
                              hy_error *err);
HY_API hy_status hy_blas_herk(hy_blas *blas, hy_precision precision, hy_layout layout,
                              hy_triangle triangle, hy_transpose trans, int64_t n, int64_t k,
                              double alpha, hy_matrix a, double beta, hy_matrix c, hy_error *err);
HY_API hy_status hy_blas_syr2k(hy_blas *blas, hy_precision precision, hy_layout layout,
                               hy_triangle triangle, hy_transpose trans, int64_t n, int64_t k,
                               hy_scalar alpha, hy_matrix a, hy_matrix b, hy_scalar beta,
                               hy_matrix c, hy_error *err);
HY_API hy_status hy_blas_her2k(hy_blas *blas, hy_precision precision, hy_layout layout,
                               hy_triangle triangle, hy_transpose trans, int64_t n, int64_t k,
                               hy_scalar alpha, hy_matrix a, hy_matrix b, double beta, hy_matrix c,
                               hy_error *err);
HY_API hy_status hy_blas_trmm(hy_blas *blas, hy_precision precision, hy_layout layout, hy_side side,
                              hy_triangle triangle, hy_transpose trans, hy_diagonal diagonal,
                              int64_t m, int64_t n, hy_scalar alpha, hy_matrix a, hy_matrix b,
                              hy_error *err);
HY_API hy_status hy_blas_trsm(hy_blas *blas, hy_precision precision, hy_layout layout, hy_side side,
                              hy_triangle triangle, hy_transpose trans, hy_diagonal diagonal,
                              int64_t m, int64_t n, hy_scalar alpha, hy_matrix a, hy_matrix b,
                              hy_error *err);

/* Batches. The arrays are on the host, have `count` entries, and are read before the call returns.
 * Their offsets add to the operand's own. The outputs of a batch must not overlap. */

HY_API hy_status hy_blas_axpy_batched(hy_blas *blas, hy_precision precision, int64_t n,
                                      const hy_scalar *alphas, hy_vector x,
                                      const int64_t *x_offsets, hy_vector y,
                                      const int64_t *y_offsets, int64_t count, hy_error *err);
HY_API hy_status hy_blas_gemm_batched(hy_blas *blas, hy_precision precision, hy_layout layout,
                                      hy_transpose trans_a, hy_transpose trans_b, int64_t m,
                                      int64_t n, int64_t k, const hy_scalar *alphas, hy_matrix a,
                                      const int64_t *a_offsets, hy_matrix b,
                                      const int64_t *b_offsets, const hy_scalar *betas, hy_matrix c,
                                      const int64_t *c_offsets, int64_t count, hy_error *err);
HY_API hy_status hy_blas_gemm_strided(hy_blas *blas, hy_precision precision, hy_layout layout,
                                      hy_transpose trans_a, hy_transpose trans_b, int64_t m,
                                      int64_t n, int64_t k, hy_scalar alpha, hy_matrix a,
                                      int64_t a_stride, hy_matrix b, int64_t b_stride,
                                      hy_scalar beta, hy_matrix c, int64_t c_stride, int64_t count,
                                      hy_error *err);

/* Element-wise products and copies */

/* z = alpha x y + beta z, element by element. */
HY_API hy_status hy_blas_had(hy_blas *blas, hy_precision precision, int64_t n, hy_scalar alpha,
                             hy_vector x, hy_vector y, hy_scalar beta, hy_vector z, hy_error *err);
/* B = alpha op(A), where A is m by n. */
HY_API hy_status hy_blas_omatcopy(hy_blas *blas, hy_precision precision, hy_layout layout,
                                  hy_transpose trans, int64_t m, int64_t n, hy_scalar alpha,
                                  hy_matrix a, hy_matrix b, hy_error *err);

typedef enum hy_mask { HY_KEEP_ALL = 0, HY_KEEP_UPPER = 121, HY_KEEP_LOWER = 122 } hy_mask;

/* As omatcopy, into the top left of a B of b_rows by b_cols. The rest of B is zeroed, and so is
 * what lies outside the triangle of B that `mask` keeps; those elements of A are not read. */
HY_API hy_status hy_blas_padcopy(hy_blas *blas, hy_precision precision, hy_layout layout,
                                 hy_transpose trans, hy_mask mask, int64_t m, int64_t n,
                                 hy_scalar alpha, hy_matrix a, int64_t b_rows, int64_t b_cols,
                                 hy_matrix b, hy_error *err);

/* Convolution */

typedef enum hy_kernel_mode { HY_CROSS_CORRELATION = 151, HY_CONVOLUTION = 152 } hy_kernel_mode;

/* An image is [channels][height][width]. Along each axis the output has
 * (size + 2 pad - dilation (kernel - 1) - 1) / stride + 1 positions, and at least one. */
typedef struct hy_convolution {
    hy_kernel_mode mode; /* HY_CONVOLUTION flips the kernel. */
    int64_t channels, height, width;
    int64_t kernel_h, kernel_w;
    int64_t pad_h, pad_w;
    int64_t stride_h, stride_w;
    int64_t dilation_h, dilation_w;
} hy_convolution;

/* `columns` is [channels][kernel_h][kernel_w][output_h][output_w]. col2im adds to `image`. */
HY_API hy_status hy_blas_im2col(hy_blas *blas, hy_precision precision, const hy_convolution *shape,
                                hy_array image, hy_array columns, hy_error *err);
HY_API hy_status hy_blas_col2im(hy_blas *blas, hy_precision precision, const hy_convolution *shape,
                                hy_array columns, hy_array image, hy_error *err);
/* `count` images and [kernel_count][channels][kernel_h][kernel_w] weights give a result of
 * [count][kernel_count][output_h][output_w]. */
HY_API hy_status hy_blas_convgemm(hy_blas *blas, hy_precision precision,
                                  const hy_convolution *shape, int64_t kernel_count, int64_t count,
                                  hy_array images, hy_array kernels, hy_array result,
                                  hy_error *err);

#ifdef __cplusplus
}
#endif

#endif

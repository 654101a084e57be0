/* CLBlast's C routines: each translates its arguments and calls one function of halyard/blas.h. */
#include "blas/level1/reduce.h"
#include "compat/clblast/session.h"

/* No memory holds INT64_MAX elements, so what is cut short here is refused later. */
static int64_t size_of(size_t size)
{
    return size > INT64_MAX ? INT64_MAX : (int64_t)size;
}

/* CLBlast does not tell the two transpositions apart where only one makes sense. */
static hy_transpose transpose_as(CLBlastTranspose trans, hy_transpose meant)
{
    return trans == CLBlastTransposeYes || trans == CLBlastTransposeConjugate ? meant
                                                                              : (hy_transpose)trans;
}

#define SCALAR(x) hy_clblast_scalar(precision, &(x), 0)
#define SCALARS(x) hy_clblast_scalars(&session, precision, x, batch_count)
#define ARRAY(x) ((hy_array){x##_buffer, size_of(x##_offset)})
/* An increment such as (size_t)-1 steps backwards from the offset. */
#define VECTOR(x) ((hy_vector){x##_buffer, size_of(x##_offset), (int64_t)x##_inc})
#define MATRIX(a) ((hy_matrix){a##_buffer, size_of(a##_offset), size_of(a##_ld)})
/* Offsets past INT64_MAX turn negative, and are refused. */
#define BATCH_VECTOR(x) (hy_vector){x##_buffer, 0, (int64_t)x##_inc}, (const int64_t *)x##_offsets
#define BATCH_MATRIX(a) (hy_matrix){a##_buffer, 0, size_of(a##_ld)}, (const int64_t *)a##_offsets
#define CONVOLUTION                                                                                \
    (&(hy_convolution){(hy_kernel_mode)kernel_mode, size_of(channels), size_of(height),            \
                       size_of(width), size_of(kernel_h), size_of(kernel_w), size_of(pad_h),       \
                       size_of(pad_w), size_of(stride_h), size_of(stride_w), size_of(dilation_h),  \
                       size_of(dilation_w)})

/* Unlike halyard/blas.h, CLBlast refuses empty problems. */
#define NEEDS(sizes) ((sizes) ? CLBlastSuccess : CLBlastInvalidDimension)
#define BATCH_NEEDS(sizes) (batch_count ? NEEDS(sizes) : CLBlastInvalidBatchCount)

#define ROUTINE(prefix, Precision, T, R, stem, LIST, refusal, function, ...)                       \
    CLBlastStatusCode CLBlast##prefix##stem(LIST(CLBLAST_C_PARAMETER, T, R),                       \
                                            cl_command_queue *queue, cl_event *event)              \
    {                                                                                              \
        const hy_precision precision = (hy_precision)CLBlastPrecision##Precision;                  \
        hy_clblast_session session;                                                                \
                                                                                                   \
        if (hy_clblast_begin(&session, queue, event, precision, refusal))                          \
            session.result = function(&session.blas, precision, __VA_ARGS__, &session.error);      \
        return hy_clblast_end(&session);                                                           \
    }

/* Level 1 */

CLBLAST_SD(ROUTINE, rotg, CLBLAST_ROTG, CLBlastSuccess, hy_blas_rotg, ARRAY(sa), ARRAY(sb),
           ARRAY(sc), ARRAY(ss))
CLBLAST_SD(ROUTINE, rotmg, CLBLAST_ROTMG, CLBlastSuccess, hy_blas_rotmg, ARRAY(sd1), ARRAY(sd2),
           ARRAY(sx1), ARRAY(sy1), ARRAY(sparam))
CLBLAST_SD(ROUTINE, rot, CLBLAST_ROT, NEEDS(n), hy_blas_rot, size_of(n), VECTOR(x), VECTOR(y), cos,
           sin)
CLBLAST_SD(ROUTINE, rotm, CLBLAST_ROTM, NEEDS(n), hy_blas_rotm, size_of(n), VECTOR(x), VECTOR(y),
           ARRAY(sparam))
CLBLAST_SDCZH(ROUTINE, swap, CLBLAST_COPY, NEEDS(n), hy_blas_swap, size_of(n), VECTOR(x), VECTOR(y))
CLBLAST_SDCZH(ROUTINE, scal, CLBLAST_SCAL, NEEDS(n), hy_blas_scal, size_of(n), SCALAR(alpha),
              VECTOR(x))
CLBLAST_SDCZH(ROUTINE, copy, CLBLAST_COPY, NEEDS(n), hy_blas_copy, size_of(n), VECTOR(x), VECTOR(y))
CLBLAST_SDCZH(ROUTINE, axpy, CLBLAST_AXPY, NEEDS(n), hy_blas_axpy, size_of(n), SCALAR(alpha),
              VECTOR(x), VECTOR(y))
CLBLAST_SDH(ROUTINE, dot, CLBLAST_DOT, NEEDS(n), hy_blas_dot, size_of(n), VECTOR(x), VECTOR(y),
            ARRAY(result))
CLBLAST_CZ(ROUTINE, dotu, CLBLAST_DOT, NEEDS(n), hy_blas_dot, size_of(n), VECTOR(x), VECTOR(y),
           ARRAY(result))
CLBLAST_CZ(ROUTINE, dotc, CLBLAST_DOT, NEEDS(n), hy_blas_dotc, size_of(n), VECTOR(x), VECTOR(y),
           ARRAY(result))
CLBLAST_NORM(ROUTINE, nrm2, CLBLAST_REDUCE, NEEDS(n), hy_blas_nrm2, size_of(n), VECTOR(x),
             ARRAY(result))
CLBLAST_NORM(ROUTINE, asum, CLBLAST_REDUCE, NEEDS(n), hy_blas_asum, size_of(n), VECTOR(x),
             ARRAY(result))
CLBLAST_NORM(ROUTINE, sum, CLBLAST_REDUCE, NEEDS(n), hy_blas_sum, size_of(n), VECTOR(x),
             ARRAY(result))
CLBLAST_INDEX(ROUTINE, amax, CLBLAST_REDUCE, NEEDS(n), hy_blas_find32, HY_ABS_MAX, size_of(n),
              VECTOR(x), ARRAY(result))
CLBLAST_INDEX(ROUTINE, amin, CLBLAST_REDUCE, NEEDS(n), hy_blas_find32, HY_ABS_MIN, size_of(n),
              VECTOR(x), ARRAY(result))
CLBLAST_INDEX(ROUTINE, max, CLBLAST_REDUCE, NEEDS(n), hy_blas_find32, HY_MAX_VALUE, size_of(n),
              VECTOR(x), ARRAY(result))
CLBLAST_INDEX(ROUTINE, min, CLBLAST_REDUCE, NEEDS(n), hy_blas_find32, HY_MIN_VALUE, size_of(n),
              VECTOR(x), ARRAY(result))

/* Level 2 */

CLBLAST_SDCZH(ROUTINE, gemv, CLBLAST_GEMV, NEEDS(m &&n), hy_blas_gemv, (hy_layout)layout,
              (hy_transpose)a_transpose, size_of(m), size_of(n), SCALAR(alpha), MATRIX(a),
              VECTOR(x), SCALAR(beta), VECTOR(y))
CLBLAST_SDCZH(ROUTINE, gbmv, CLBLAST_GBMV, NEEDS(m &&n), hy_blas_gbmv, (hy_layout)layout,
              (hy_transpose)a_transpose, size_of(m), size_of(n), size_of(kl), size_of(ku),
              SCALAR(alpha), MATRIX(a), VECTOR(x), SCALAR(beta), VECTOR(y))
CLBLAST_SDH(ROUTINE, symv, CLBLAST_SYMV, NEEDS(n), hy_blas_symv, (hy_layout)layout,
            (hy_triangle)triangle, size_of(n), SCALAR(alpha), MATRIX(a), VECTOR(x), SCALAR(beta),
            VECTOR(y))
CLBLAST_SDH(ROUTINE, sbmv, CLBLAST_SBMV, NEEDS(n), hy_blas_sbmv, (hy_layout)layout,
            (hy_triangle)triangle, size_of(n), size_of(k), SCALAR(alpha), MATRIX(a), VECTOR(x),
            SCALAR(beta), VECTOR(y))
CLBLAST_SDH(ROUTINE, spmv, CLBLAST_SPMV, NEEDS(n), hy_blas_spmv, (hy_layout)layout,
            (hy_triangle)triangle, size_of(n), SCALAR(alpha), ARRAY(ap), VECTOR(x), SCALAR(beta),
            VECTOR(y))
CLBLAST_CZ(ROUTINE, hemv, CLBLAST_SYMV, NEEDS(n), hy_blas_hemv, (hy_layout)layout,
           (hy_triangle)triangle, size_of(n), SCALAR(alpha), MATRIX(a), VECTOR(x), SCALAR(beta),
           VECTOR(y))
CLBLAST_CZ(ROUTINE, hbmv, CLBLAST_SBMV, NEEDS(n), hy_blas_hbmv, (hy_layout)layout,
           (hy_triangle)triangle, size_of(n), size_of(k), SCALAR(alpha), MATRIX(a), VECTOR(x),
           SCALAR(beta), VECTOR(y))
CLBLAST_CZ(ROUTINE, hpmv, CLBLAST_SPMV, NEEDS(n), hy_blas_hpmv, (hy_layout)layout,
           (hy_triangle)triangle, size_of(n), SCALAR(alpha), ARRAY(ap), VECTOR(x), SCALAR(beta),
           VECTOR(y))
CLBLAST_SDCZH(ROUTINE, trmv, CLBLAST_TRMV, NEEDS(n), hy_blas_trmv, (hy_layout)layout,
              (hy_triangle)triangle, (hy_transpose)a_transpose, (hy_diagonal)diagonal, size_of(n),
              MATRIX(a), VECTOR(x))
CLBLAST_SDCZH(ROUTINE, tbmv, CLBLAST_TBMV, NEEDS(n), hy_blas_tbmv, (hy_layout)layout,
              (hy_triangle)triangle, (hy_transpose)a_transpose, (hy_diagonal)diagonal, size_of(n),
              size_of(k), MATRIX(a), VECTOR(x))
CLBLAST_SDCZH(ROUTINE, tpmv, CLBLAST_TPMV, NEEDS(n), hy_blas_tpmv, (hy_layout)layout,
              (hy_triangle)triangle, (hy_transpose)a_transpose, (hy_diagonal)diagonal, size_of(n),
              ARRAY(ap), VECTOR(x))
CLBLAST_SDCZ(ROUTINE, trsv, CLBLAST_TRMV, NEEDS(n), hy_blas_trsv, (hy_layout)layout,
             (hy_triangle)triangle, (hy_transpose)a_transpose, (hy_diagonal)diagonal, size_of(n),
             MATRIX(a), VECTOR(x))
CLBLAST_SDCZ(ROUTINE, tbsv, CLBLAST_TBMV, NEEDS(n), hy_blas_tbsv, (hy_layout)layout,
             (hy_triangle)triangle, (hy_transpose)a_transpose, (hy_diagonal)diagonal, size_of(n),
             size_of(k), MATRIX(a), VECTOR(x))
CLBLAST_SDCZ(ROUTINE, tpsv, CLBLAST_TPMV, NEEDS(n), hy_blas_tpsv, (hy_layout)layout,
             (hy_triangle)triangle, (hy_transpose)a_transpose, (hy_diagonal)diagonal, size_of(n),
             ARRAY(ap), VECTOR(x))
CLBLAST_SDH(ROUTINE, ger, CLBLAST_GER, NEEDS(m &&n), hy_blas_ger, (hy_layout)layout, size_of(m),
            size_of(n), SCALAR(alpha), VECTOR(x), VECTOR(y), MATRIX(a))
CLBLAST_CZ(ROUTINE, geru, CLBLAST_GER, NEEDS(m &&n), hy_blas_ger, (hy_layout)layout, size_of(m),
           size_of(n), SCALAR(alpha), VECTOR(x), VECTOR(y), MATRIX(a))
CLBLAST_CZ(ROUTINE, gerc, CLBLAST_GER, NEEDS(m &&n), hy_blas_gerc, (hy_layout)layout, size_of(m),
           size_of(n), SCALAR(alpha), VECTOR(x), VECTOR(y), MATRIX(a))
CLBLAST_SDH(ROUTINE, syr, CLBLAST_SYR, NEEDS(n), hy_blas_syr, (hy_layout)layout,
            (hy_triangle)triangle, size_of(n), SCALAR(alpha), VECTOR(x), MATRIX(a))
CLBLAST_SDH(ROUTINE, spr, CLBLAST_SPR, NEEDS(n), hy_blas_spr, (hy_layout)layout,
            (hy_triangle)triangle, size_of(n), SCALAR(alpha), VECTOR(x), ARRAY(ap))
CLBLAST_CZ(ROUTINE, her, CLBLAST_SYR, NEEDS(n), hy_blas_her, (hy_layout)layout,
           (hy_triangle)triangle, size_of(n), alpha, VECTOR(x), MATRIX(a))
CLBLAST_CZ(ROUTINE, hpr, CLBLAST_SPR, NEEDS(n), hy_blas_hpr, (hy_layout)layout,
           (hy_triangle)triangle, size_of(n), alpha, VECTOR(x), ARRAY(ap))
CLBLAST_SDH(ROUTINE, syr2, CLBLAST_SYR2, NEEDS(n), hy_blas_syr2, (hy_layout)layout,
            (hy_triangle)triangle, size_of(n), SCALAR(alpha), VECTOR(x), VECTOR(y), MATRIX(a))
CLBLAST_SDH(ROUTINE, spr2, CLBLAST_SPR2, NEEDS(n), hy_blas_spr2, (hy_layout)layout,
            (hy_triangle)triangle, size_of(n), SCALAR(alpha), VECTOR(x), VECTOR(y), ARRAY(ap))
CLBLAST_CZ(ROUTINE, her2, CLBLAST_SYR2, NEEDS(n), hy_blas_her2, (hy_layout)layout,
           (hy_triangle)triangle, size_of(n), SCALAR(alpha), VECTOR(x), VECTOR(y), MATRIX(a))
CLBLAST_CZ(ROUTINE, hpr2, CLBLAST_SPR2, NEEDS(n), hy_blas_hpr2, (hy_layout)layout,
           (hy_triangle)triangle, size_of(n), SCALAR(alpha), VECTOR(x), VECTOR(y), ARRAY(ap))

/* Level 3 */

CLBLAST_SDCZH(ROUTINE, gemm, CLBLAST_GEMM, NEEDS(m &&n &&k), hy_blas_gemm, (hy_layout)layout,
              (hy_transpose)a_transpose, (hy_transpose)b_transpose, size_of(m), size_of(n),
              size_of(k), SCALAR(alpha), MATRIX(a), MATRIX(b), SCALAR(beta), MATRIX(c))
CLBLAST_SDCZH(ROUTINE, symm, CLBLAST_SYMM, NEEDS(m &&n), hy_blas_symm, (hy_layout)layout,
              (hy_side)side, (hy_triangle)triangle, size_of(m), size_of(n), SCALAR(alpha),
              MATRIX(a), MATRIX(b), SCALAR(beta), MATRIX(c))
CLBLAST_CZ(ROUTINE, hemm, CLBLAST_SYMM, NEEDS(m &&n), hy_blas_hemm, (hy_layout)layout,
           (hy_side)side, (hy_triangle)triangle, size_of(m), size_of(n), SCALAR(alpha), MATRIX(a),
           MATRIX(b), SCALAR(beta), MATRIX(c))
CLBLAST_SDCZH(ROUTINE, syrk, CLBLAST_SYRK, NEEDS(n &&k), hy_blas_syrk, (hy_layout)layout,
              (hy_triangle)triangle, transpose_as(a_transpose, HY_TRANS), size_of(n), size_of(k),
              SCALAR(alpha), MATRIX(a), SCALAR(beta), MATRIX(c))
CLBLAST_CZ(ROUTINE, herk, CLBLAST_HERK, NEEDS(n &&k), hy_blas_herk, (hy_layout)layout,
           (hy_triangle)triangle, transpose_as(a_transpose, HY_CONJ_TRANS), size_of(n), size_of(k),
           alpha, MATRIX(a), beta, MATRIX(c))
CLBLAST_SDCZH(ROUTINE, syr2k, CLBLAST_SYR2K, NEEDS(n &&k), hy_blas_syr2k, (hy_layout)layout,
              (hy_triangle)triangle, transpose_as(ab_transpose, HY_TRANS), size_of(n), size_of(k),
              SCALAR(alpha), MATRIX(a), MATRIX(b), SCALAR(beta), MATRIX(c))
CLBLAST_CZ(ROUTINE, her2k, CLBLAST_HER2K, NEEDS(n &&k), hy_blas_her2k, (hy_layout)layout,
           (hy_triangle)triangle, transpose_as(ab_transpose, HY_CONJ_TRANS), size_of(n), size_of(k),
           SCALAR(alpha), MATRIX(a), MATRIX(b), beta, MATRIX(c))
CLBLAST_SDCZH(ROUTINE, trmm, CLBLAST_TRMM, NEEDS(m &&n), hy_blas_trmm, (hy_layout)layout,
              (hy_side)side, (hy_triangle)triangle, (hy_transpose)a_transpose,
              (hy_diagonal)diagonal, size_of(m), size_of(n), SCALAR(alpha), MATRIX(a), MATRIX(b))
CLBLAST_SDCZ(ROUTINE, trsm, CLBLAST_TRMM, NEEDS(m &&n), hy_blas_trsm, (hy_layout)layout,
             (hy_side)side, (hy_triangle)triangle, (hy_transpose)a_transpose, (hy_diagonal)diagonal,
             size_of(m), size_of(n), SCALAR(alpha), MATRIX(a), MATRIX(b))

/* Extras */

CLBLAST_SDCZH(ROUTINE, had, CLBLAST_HAD, NEEDS(n), hy_blas_had, size_of(n), SCALAR(alpha),
              VECTOR(x), VECTOR(y), SCALAR(beta), VECTOR(z))
CLBLAST_SDCZH(ROUTINE, omatcopy, CLBLAST_OMATCOPY, NEEDS(m &&n), hy_blas_omatcopy,
              (hy_layout)layout, (hy_transpose)a_transpose, size_of(m), size_of(n), SCALAR(alpha),
              MATRIX(a), MATRIX(b))
CLBLAST_SDCZH(ROUTINE, im2col, CLBLAST_IM2COL, NEEDS(channels), hy_blas_im2col, CONVOLUTION,
              ARRAY(from), ARRAY(to))
CLBLAST_SDCZH(ROUTINE, col2im, CLBLAST_IM2COL, NEEDS(channels), hy_blas_col2im, CONVOLUTION,
              ARRAY(from), ARRAY(to))
CLBLAST_SDH(ROUTINE, convgemm, CLBLAST_CONVGEMM, BATCH_NEEDS(channels &&num_kernels),
            hy_blas_convgemm, CONVOLUTION, size_of(num_kernels), size_of(batch_count), ARRAY(im),
            ARRAY(kernel), ARRAY(result))
CLBLAST_SDCZH(ROUTINE, axpyBatched, CLBLAST_AXPY_BATCHED, BATCH_NEEDS(n), hy_blas_axpy_batched,
              size_of(n), SCALARS(alphas), BATCH_VECTOR(x), BATCH_VECTOR(y), size_of(batch_count))
CLBLAST_SDCZH(ROUTINE, gemmBatched, CLBLAST_GEMM_BATCHED, BATCH_NEEDS(m &&n &&k),
              hy_blas_gemm_batched, (hy_layout)layout, (hy_transpose)a_transpose,
              (hy_transpose)b_transpose, size_of(m), size_of(n), size_of(k), SCALARS(alphas),
              BATCH_MATRIX(a), BATCH_MATRIX(b), SCALARS(betas), BATCH_MATRIX(c),
              size_of(batch_count))
CLBLAST_SDCZH(ROUTINE, gemmStridedBatched, CLBLAST_GEMM_STRIDED, BATCH_NEEDS(m &&n &&k &&c_stride),
              hy_blas_gemm_strided, (hy_layout)layout, (hy_transpose)a_transpose,
              (hy_transpose)b_transpose, size_of(m), size_of(n), size_of(k), SCALAR(alpha),
              MATRIX(a), size_of(a_stride), MATRIX(b), size_of(b_stride), SCALAR(beta), MATRIX(c),
              size_of(c_stride), size_of(batch_count))

/* A caller's workspace */

#define NAME(type, name) name
#define NAME_FLAG(type, name) name

#define WITH_WORKSPACE(prefix, Precision, T, R, stem)                                              \
    CLBlastStatusCode CLBlast##prefix##stem(CLBLAST_GEMM(CLBLAST_C_PARAMETER, T, R),               \
                                            cl_command_queue *queue, cl_event *event,              \
                                            cl_mem temp_buffer)                                    \
    {                                                                                              \
        (void)temp_buffer;                                                                         \
        return CLBlast##prefix##gemm(CLBLAST_GEMM(NAME, T, R), queue, event);                      \
    }

/* None is needed, but a caller may go on to make a buffer of this size, which cannot be empty. */
static CLBlastStatusCode workspace_size(cl_command_queue *queue, hy_precision precision,
                                        size_t *size)
{
    hy_clblast_session session;

    if (hy_clblast_begin(&session, queue, NULL, precision,
                         size ? CLBlastSuccess : CLBlastInvalidValue) &&
        size)
        *size = sizeof(cl_double2);
    return hy_clblast_end(&session);
}

#define UNUSED(type, name) type name __attribute__((unused))
#define UNUSED_FLAG(type, name) UNUSED(CLBlast##type, name)

#define WORKSPACE_SIZE(prefix, Precision, T, R, stem)                                              \
    CLBlastStatusCode CLBlast##prefix##stem(CLBLAST_GEMM_SIZES(UNUSED, T, R),                      \
                                            cl_command_queue *queue, size_t *temp_buffer_size)     \
    {                                                                                              \
        return workspace_size(queue, (hy_precision)CLBlastPrecision##Precision, temp_buffer_size); \
    }

CLBLAST_SDCZH(WITH_WORKSPACE, gemmWithTempBuffer)
CLBLAST_SDCZH(WORKSPACE_SIZE, GemmTempBufferSize)

/* The matrix-vector products of level 2. */
#include "blas/level2/product.h"

/* General matrices */

static hy_status general(hy_call *call, hy_stored a, hy_transpose trans, int64_t m, int64_t n,
                         hy_scalar alpha, hy_vector x, hy_scalar beta, hy_vector y)
{
    const hy_stored op = hy_stored_op(call, a, trans);
    const hy_view xv = hy_take_vector(call, HY_OPERAND_X, x, trans == HY_NO_TRANS ? n : m);
    const hy_view yv = hy_take_vector(call, HY_OPERAND_Y, y, trans == HY_NO_TRANS ? m : n);

    if (!hy_scalar_is(call->precision, alpha, 0))
        hy_check_output_beside(call, &a, HY_OPERAND_Y);
    hy_product(call, &op, 1, xv, alpha, beta, yv, false);
    return hy_call_end(call);
}

hy_status hy_blas_gemv(hy_blas *blas, hy_precision precision, hy_layout layout, hy_transpose trans,
                       int64_t m, int64_t n, hy_scalar alpha, hy_matrix a, hy_vector x,
                       hy_scalar beta, hy_vector y, hy_error *err)
{
    hy_call call = hy_call_begin(blas, "gemv", precision, err);

    return general(&call, hy_take_general(&call, layout, m, n, a), trans, m, n, alpha, x, beta, y);
}

hy_status hy_blas_gbmv(hy_blas *blas, hy_precision precision, hy_layout layout, hy_transpose trans,
                       int64_t m, int64_t n, int64_t kl, int64_t ku, hy_scalar alpha, hy_matrix a,
                       hy_vector x, hy_scalar beta, hy_vector y, hy_error *err)
{
    hy_call call = hy_call_begin(blas, "gbmv", precision, err);

    return general(&call, hy_take_banded(&call, layout, m, n, kl, ku, a), trans, m, n, alpha, x,
                   beta, y);
}

/* Symmetric and Hermitian matrices: the stored triangle, plus its mirror image. `mirror` is
 * HY_TRANS or HY_CONJ_TRANS. */

static hy_status mirrored(hy_call call, hy_triangle_storage storage, hy_transpose mirror,
                          hy_scalar alpha, hy_vector x, hy_scalar beta, hy_vector y)
{
    hy_stored terms[2] = {hy_take_triangle(&call, storage)};
    const hy_view xv = hy_take_vector(&call, HY_OPERAND_X, x, storage.n);
    const hy_view yv = hy_take_vector(&call, HY_OPERAND_Y, y, storage.n);

    terms[0].band.real_diagonal = mirror == HY_CONJ_TRANS;
    terms[1] = hy_stored_without_diagonal(hy_stored_op(&call, terms[0], mirror));
    if (!hy_scalar_is(call.precision, alpha, 0))
        hy_check_output_beside(&call, &terms[0], HY_OPERAND_Y);
    hy_product(&call, terms, 2, xv, alpha, beta, yv, false);
    return hy_call_end(&call);
}

hy_status hy_blas_symv(hy_blas *blas, hy_precision precision, hy_layout layout,
                       hy_triangle triangle, int64_t n, hy_scalar alpha, hy_matrix a, hy_vector x,
                       hy_scalar beta, hy_vector y, hy_error *err)
{
    return mirrored(hy_call_begin(blas, "symv", precision, err),
                    hy_full_triangle(layout, triangle, n, a), HY_TRANS, alpha, x, beta, y);
}

hy_status hy_blas_sbmv(hy_blas *blas, hy_precision precision, hy_layout layout,
                       hy_triangle triangle, int64_t n, int64_t k, hy_scalar alpha, hy_matrix a,
                       hy_vector x, hy_scalar beta, hy_vector y, hy_error *err)
{
    return mirrored(hy_call_begin(blas, "sbmv", precision, err),
                    hy_banded_triangle(layout, triangle, n, k, a), HY_TRANS, alpha, x, beta, y);
}

hy_status hy_blas_spmv(hy_blas *blas, hy_precision precision, hy_layout layout,
                       hy_triangle triangle, int64_t n, hy_scalar alpha, hy_array ap, hy_vector x,
                       hy_scalar beta, hy_vector y, hy_error *err)
{
    return mirrored(hy_call_begin(blas, "spmv", precision, err),
                    hy_packed_triangle(layout, triangle, n, ap), HY_TRANS, alpha, x, beta, y);
}

hy_status hy_blas_hemv(hy_blas *blas, hy_precision precision, hy_layout layout,
                       hy_triangle triangle, int64_t n, hy_scalar alpha, hy_matrix a, hy_vector x,
                       hy_scalar beta, hy_vector y, hy_error *err)
{
    return mirrored(hy_call_begin(blas, "hemv", precision, err),
                    hy_full_triangle(layout, triangle, n, a), HY_CONJ_TRANS, alpha, x, beta, y);
}

hy_status hy_blas_hbmv(hy_blas *blas, hy_precision precision, hy_layout layout,
                       hy_triangle triangle, int64_t n, int64_t k, hy_scalar alpha, hy_matrix a,
                       hy_vector x, hy_scalar beta, hy_vector y, hy_error *err)
{
    return mirrored(hy_call_begin(blas, "hbmv", precision, err),
                    hy_banded_triangle(layout, triangle, n, k, a), HY_CONJ_TRANS, alpha, x, beta,
                    y);
}

hy_status hy_blas_hpmv(hy_blas *blas, hy_precision precision, hy_layout layout,
                       hy_triangle triangle, int64_t n, hy_scalar alpha, hy_array ap, hy_vector x,
                       hy_scalar beta, hy_vector y, hy_error *err)
{
    return mirrored(hy_call_begin(blas, "hpmv", precision, err),
                    hy_packed_triangle(layout, triangle, n, ap), HY_CONJ_TRANS, alpha, x, beta, y);
}

/* Triangular matrices */

static hy_status triangular(hy_call call, hy_triangle_storage storage, hy_transpose trans,
                            hy_diagonal diagonal, hy_vector x)
{
    const bool unit = diagonal == HY_UNIT;

    hy_check_diagonal(&call, diagonal);
    const hy_stored a = hy_stored_op(&call, hy_take_triangle(&call, storage), trans);
    const hy_stored term = unit ? hy_stored_without_diagonal(a) : a;
    const hy_view xv = hy_take_vector(&call, HY_OPERAND_X, x, storage.n);

    hy_check_output_beside(&call, &term, HY_OPERAND_X);
    hy_product(&call, &term, 1, xv, (hy_scalar){1, 0}, (hy_scalar){unit ? 1 : 0, 0}, xv, true);
    return hy_call_end(&call);
}

hy_status hy_blas_trmv(hy_blas *blas, hy_precision precision, hy_layout layout,
                       hy_triangle triangle, hy_transpose trans, hy_diagonal diagonal, int64_t n,
                       hy_matrix a, hy_vector x, hy_error *err)
{
    return triangular(hy_call_begin(blas, "trmv", precision, err),
                      hy_full_triangle(layout, triangle, n, a), trans, diagonal, x);
}

hy_status hy_blas_tbmv(hy_blas *blas, hy_precision precision, hy_layout layout,
                       hy_triangle triangle, hy_transpose trans, hy_diagonal diagonal, int64_t n,
                       int64_t k, hy_matrix a, hy_vector x, hy_error *err)
{
    return triangular(hy_call_begin(blas, "tbmv", precision, err),
                      hy_banded_triangle(layout, triangle, n, k, a), trans, diagonal, x);
}

hy_status hy_blas_tpmv(hy_blas *blas, hy_precision precision, hy_layout layout,
                       hy_triangle triangle, hy_transpose trans, hy_diagonal diagonal, int64_t n,
                       hy_array ap, hy_vector x, hy_error *err)
{
    return triangular(hy_call_begin(blas, "tpmv", precision, err),
                      hy_packed_triangle(layout, triangle, n, ap), trans, diagonal, x);
}

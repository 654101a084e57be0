/* Products with a symmetric or Hermitian factor, and products that update one triangle of C. */
#include "blas/level3/gemm.h"

/* SYMM and HEMM */

static hy_status multiply(hy_call call, int form, hy_layout layout, hy_side side,
                          hy_triangle triangle, int64_t m, int64_t n, hy_scalar alpha, hy_matrix a,
                          hy_matrix b, hy_scalar beta, hy_matrix c)
{
    const bool left = side == HY_LEFT;
    const int64_t k = left ? m : n;

    hy_check_layout(&call, layout);
    hy_check_side(&call, side);
    hy_check_triangle(&call, triangle);
    hy_check_size(&call, "m", m);
    hy_check_size(&call, "n", n);

    const hy_view av = hy_take_matrix(&call, HY_OPERAND_A, a, layout, k, k);
    const hy_view bv = hy_take_matrix(&call, HY_OPERAND_B, b, layout, m, n);
    const hy_view cv = hy_take_matrix(&call, HY_OPERAND_C, c, layout, m, n);

    /* The core wants the stored triangle at line >= l, so an upper one is read as its mirror image.
     * On the right, lines are columns, which mirrors it once more. */
    hy_factor square = hy_factor_by_rows(av, layout, triangle == HY_LOWER ? HY_NO_TRANS : HY_TRANS);

    hy_narrow_to_triangle(&call, HY_OPERAND_A, layout, triangle, HY_NON_UNIT);
    if (!hy_scalar_is(call.precision, alpha, 0))
        hy_check_output(&call, HY_OPERAND_C);
    square.at.form = form;
    square.at.conjugate = form == HY_FORM_HERMITIAN && left == (triangle == HY_UPPER);
    hy_gemm(&call, (hy_product){.m = m,
                                .n = n,
                                .k = k,
                                .batches = 1,
                                .alpha = alpha,
                                .beta = beta,
                                .a = left ? square : hy_factor_by_rows(bv, layout, HY_NO_TRANS),
                                .b = left ? hy_factor_by_cols(bv, layout, HY_NO_TRANS) : square,
                                .c = cv,
                                .layout = layout});
    return hy_call_end(&call);
}

hy_status hy_blas_symm(hy_blas *blas, hy_precision precision, hy_layout layout, hy_side side,
                       hy_triangle triangle, int64_t m, int64_t n, hy_scalar alpha, hy_matrix a,
                       hy_matrix b, hy_scalar beta, hy_matrix c, hy_error *err)
{
    return multiply(hy_call_begin(blas, "symm", precision, err), HY_FORM_SYMMETRIC, layout, side,
                    triangle, m, n, alpha, a, b, beta, c);
}

hy_status hy_blas_hemm(hy_blas *blas, hy_precision precision, hy_layout layout, hy_side side,
                       hy_triangle triangle, int64_t m, int64_t n, hy_scalar alpha, hy_matrix a,
                       hy_matrix b, hy_scalar beta, hy_matrix c, hy_error *err)
{
    return multiply(hy_call_begin(blas, "hemm", precision, err), HY_FORM_HERMITIAN, layout, side,
                    triangle, m, n, alpha, a, b, beta, c);
}

/* SYRK, HERK, SYR2K and HER2K */

typedef struct {
    bool hermitian;
    hy_layout layout;
    hy_triangle triangle;
    hy_transpose trans;
    int64_t n, k;
} update_shape;

static void check_update(hy_call *call, update_shape shape)
{
    const hy_transpose other = shape.hermitian ? HY_TRANS : HY_CONJ_TRANS;

    hy_check_layout(call, shape.layout);
    hy_check_triangle(call, shape.triangle);
    hy_check_transpose(call, shape.trans);
    if (hy_is_complex(call->precision) && shape.trans == other)
        hy_call_reject(call, HY_FAULT_FLAG, "with complex numbers, its transpose must be %s",
                       shape.hermitian ? "HY_CONJ_TRANS" : "HY_TRANS");
    hy_check_size(call, "n", shape.n);
    hy_check_size(call, "k", shape.k);
}

static hy_factor take_factor(hy_call *call, hy_operand operand, hy_matrix matrix,
                             update_shape shape)
{
    const bool plain = shape.trans == HY_NO_TRANS;
    const hy_view view = hy_take_matrix(call, operand, matrix, shape.layout,
                                        plain ? shape.n : shape.k, plain ? shape.k : shape.n);

    return hy_factor_by_rows(view, shape.layout, shape.trans);
}

static hy_view take_result(hy_call *call, update_shape shape, hy_scalar alpha, hy_matrix c)
{
    const hy_view view = hy_take_matrix(call, HY_OPERAND_C, c, shape.layout, shape.n, shape.n);

    hy_narrow_to_triangle(call, HY_OPERAND_C, shape.layout, shape.triangle, HY_NON_UNIT);
    if (!hy_scalar_is(call->precision, alpha, 0))
        hy_check_output(call, HY_OPERAND_C);
    return view;
}

/* C = alpha X Y^T + beta C in one triangle; with Y^H if it is Hermitian. */
static hy_product update(update_shape shape, hy_scalar alpha, hy_factor x, hy_factor y,
                         hy_scalar beta, hy_view c)
{
    y.at.conjugate ^= shape.hermitian;
    return (hy_product){.m = shape.n,
                        .n = shape.n,
                        .k = shape.k,
                        .batches = 1,
                        .alpha = alpha,
                        .beta = beta,
                        .a = x,
                        .b = y,
                        .c = c,
                        .layout = shape.layout,
                        .mask = shape.triangle == HY_UPPER ? HY_KEEP_UPPER : HY_KEEP_LOWER,
                        .hermitian = shape.hermitian};
}

static hy_status rank_k(hy_call call, update_shape shape, hy_scalar alpha, hy_matrix a,
                        hy_scalar beta, hy_matrix c)
{
    check_update(&call, shape);

    const hy_factor x = take_factor(&call, HY_OPERAND_A, a, shape);
    const hy_view cv = take_result(&call, shape, alpha, c);

    hy_gemm(&call, update(shape, alpha, x, x, beta, cv));
    return hy_call_end(&call);
}

static hy_status rank_2k(hy_call call, update_shape shape, hy_scalar alpha, hy_matrix a,
                         hy_matrix b, hy_scalar beta, hy_matrix c)
{
    check_update(&call, shape);

    const hy_factor x = take_factor(&call, HY_OPERAND_A, a, shape);
    const hy_factor y = take_factor(&call, HY_OPERAND_B, b, shape);
    const hy_view cv = take_result(&call, shape, alpha, c);
    const hy_scalar second_alpha = {alpha.re, shape.hermitian ? -alpha.im : alpha.im};
    const hy_product second = update(shape, second_alpha, y, x, beta, cv);

    hy_gemm_of_two(&call, update(shape, alpha, x, y, beta, cv), second.alpha, second.a, second.b);
    return hy_call_end(&call);
}

hy_status hy_blas_syrk(hy_blas *blas, hy_precision precision, hy_layout layout,
                       hy_triangle triangle, hy_transpose trans, int64_t n, int64_t k,
                       hy_scalar alpha, hy_matrix a, hy_scalar beta, hy_matrix c, hy_error *err)
{
    return rank_k(hy_call_begin(blas, "syrk", precision, err),
                  (update_shape){false, layout, triangle, trans, n, k}, alpha, a, beta, c);
}

hy_status hy_blas_herk(hy_blas *blas, hy_precision precision, hy_layout layout,
                       hy_triangle triangle, hy_transpose trans, int64_t n, int64_t k, double alpha,
                       hy_matrix a, double beta, hy_matrix c, hy_error *err)
{
    return rank_k(hy_call_begin(blas, "herk", precision, err),
                  (update_shape){true, layout, triangle, trans, n, k}, (hy_scalar){alpha, 0}, a,
                  (hy_scalar){beta, 0}, c);
}

hy_status hy_blas_syr2k(hy_blas *blas, hy_precision precision, hy_layout layout,
                        hy_triangle triangle, hy_transpose trans, int64_t n, int64_t k,
                        hy_scalar alpha, hy_matrix a, hy_matrix b, hy_scalar beta, hy_matrix c,
                        hy_error *err)
{
    return rank_2k(hy_call_begin(blas, "syr2k", precision, err),
                   (update_shape){false, layout, triangle, trans, n, k}, alpha, a, b, beta, c);
}

hy_status hy_blas_her2k(hy_blas *blas, hy_precision precision, hy_layout layout,
                        hy_triangle triangle, hy_transpose trans, int64_t n, int64_t k,
                        hy_scalar alpha, hy_matrix a, hy_matrix b, double beta, hy_matrix c,
                        hy_error *err)
{
    return rank_2k(hy_call_begin(blas, "her2k", precision, err),
                   (update_shape){true, layout, triangle, trans, n, k}, alpha, a, b,
                   (hy_scalar){beta, 0}, c);
}

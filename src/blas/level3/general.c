/* GEMM, alone and in batches. */
#include "blas/level3/gemm.h"

#include <string.h>

/* The shape of a call, as the caller gave it. */
typedef struct {
    hy_layout layout;
    hy_transpose trans_a, trans_b;
    int64_t m, n, k, count;
} gemm_shape;

typedef struct {
    hy_reach a, b, c;
} gemm_reach;

static void check_shape(hy_call *call, gemm_shape shape)
{
    hy_check_layout(call, shape.layout);
    hy_check_transpose(call, shape.trans_a);
    hy_check_transpose(call, shape.trans_b);
    hy_check_size(call, "m", shape.m);
    hy_check_size(call, "n", shape.n);
    hy_check_size(call, "k", shape.k);
    hy_check_size(call, "count", shape.count);
}

static void check_scalars(hy_call *call, hy_scalar alpha, hy_scalar beta)
{
    if (call->precision == HY_INT8_TO_INT32 &&
        !(hy_scalar_is_int32(alpha) && hy_scalar_is_int32(beta)))
        hy_call_reject(call, HY_FAULT_FLAG,
                       "alpha is %g and beta %g, but both must be whole numbers that int32_t holds",
                       alpha.re, beta.re);
}

/* Takes a matrix whose op() is rows by cols. An empty batch needs no memory. */
static hy_view take(hy_call *call, hy_operand operand, hy_matrix matrix, gemm_shape shape,
                    hy_transpose trans, int64_t rows, int64_t cols, hy_reach reach)
{
    if (shape.count == 0)
        return (hy_view){0};
    return hy_take_matrices(call, operand, matrix, shape.layout, trans == HY_NO_TRANS ? rows : cols,
                            trans == HY_NO_TRANS ? cols : rows, reach);
}

static hy_product take_product(hy_call *call, gemm_shape shape, hy_matrix a, hy_matrix b,
                               hy_matrix c, gemm_reach reach)
{
    const int64_t m = shape.m, n = shape.n, k = shape.k;
    const hy_view av = take(call, HY_OPERAND_A, a, shape, shape.trans_a, m, k, reach.a);
    const hy_view bv = take(call, HY_OPERAND_B, b, shape, shape.trans_b, k, n, reach.b);
    const hy_view cv = take(call, HY_OPERAND_C, c, shape, HY_NO_TRANS, m, n, reach.c);

    return (hy_product){.m = m,
                        .n = n,
                        .k = k,
                        .batches = shape.count,
                        .a = hy_factor_by_rows(av, shape.layout, shape.trans_a),
                        .b = hy_factor_by_cols(bv, shape.layout, shape.trans_b),
                        .c = cv,
                        .layout = shape.layout};
}

hy_status hy_blas_gemm(hy_blas *blas, hy_precision precision, hy_layout layout,
                       hy_transpose trans_a, hy_transpose trans_b, int64_t m, int64_t n, int64_t k,
                       hy_scalar alpha, hy_matrix a, hy_matrix b, hy_scalar beta, hy_matrix c,
                       hy_error *err)
{
    hy_call call = hy_call_begin_mixed(blas, "gemm", precision, err);
    const gemm_shape shape = {layout, trans_a, trans_b, m, n, k, 1};

    check_shape(&call, shape);
    check_scalars(&call, alpha, beta);

    hy_product product = take_product(&call, shape, a, b, c, (gemm_reach){.a = {0}});

    if (!hy_scalar_is(precision, alpha, 0))
        hy_check_output(&call, HY_OPERAND_C);
    product.alpha = alpha;
    product.beta = beta;
    hy_gemm(&call, product);
    return hy_call_end(&call);
}

hy_status hy_blas_gemm_strided(hy_blas *blas, hy_precision precision, hy_layout layout,
                               hy_transpose trans_a, hy_transpose trans_b, int64_t m, int64_t n,
                               int64_t k, hy_scalar alpha, hy_matrix a, int64_t a_stride,
                               hy_matrix b, int64_t b_stride, hy_scalar beta, hy_matrix c,
                               int64_t c_stride, int64_t count, hy_error *err)
{
    hy_call call = hy_call_begin_mixed(blas, "gemm_strided", precision, err);
    const gemm_shape shape = {layout, trans_a, trans_b, m, n, k, count};
    const int64_t last = HY_MAX(count, 1) - 1;

    check_shape(&call, shape);
    check_scalars(&call, alpha, beta);
    hy_check_size(&call, "the stride of A", a_stride);
    hy_check_size(&call, "the stride of B", b_stride);
    hy_check_size(&call, "the stride of C", c_stride);
    if (c_stride == 0 && count > 1 && m > 0 && n > 0)
        hy_call_reject(&call, HY_FAULT_DIMENSION, "the stride of C is zero");

    const gemm_reach reach = {{.most = hy_size_product(last, a_stride)},
                              {.most = hy_size_product(last, b_stride)},
                              {.most = hy_size_product(last, c_stride)}};
    hy_product product = take_product(&call, shape, a, b, c, reach);

    if (!hy_scalar_is(precision, alpha, 0))
        hy_check_output(&call, HY_OPERAND_C);
    product.alpha = alpha;
    product.beta = beta;
    if (count > 1) {
        hy_check_output_stride(&call, HY_OPERAND_C, c_stride);
        product.a.at.batch_stride = a_stride;
        product.b.at.batch_stride = b_stride;
        product.c_batch_stride = c_stride;
    }
    hy_gemm(&call, product);
    return hy_call_end(&call);
}

typedef struct {
    const hy_scalar *alphas, *betas;
    const int64_t *a_offsets, *b_offsets, *c_offsets;
} batch_list;

static void put_scalar(const hy_call *call, int32_t to[4], hy_scalar value)
{
    const hy_packed_scalar packed = hy_pack_scalar(call->precision, value);

    memcpy(to, &packed, hy_number_bytes(call->precision));
}

static void upload_list(hy_call *call, batch_list list, hy_product *product)
{
    const bool turned = product->layout == HY_ROW_MAJOR;
    hy_gemm_entry *entries = NULL;

    if (!hy_call_ok(call) || product->batches == 0 || !list.alphas || !list.betas)
        return;
    call->status = HY_NEW(&entries, (size_t)product->batches, call->err);
    for (int64_t i = 0; entries && i < product->batches; i++) {
        put_scalar(call, entries[i].alpha, product->k > 0 ? list.alphas[i] : (hy_scalar){0, 0});
        put_scalar(call, entries[i].beta, list.betas[i]);
        entries[i].a_offset = turned ? list.b_offsets[i] : list.a_offsets[i];
        entries[i].b_offset = turned ? list.a_offsets[i] : list.b_offsets[i];
        entries[i].c_offset = list.c_offsets[i];
        product->a.listed_bits |= list.a_offsets[i];
        product->b.listed_bits |= list.b_offsets[i];
        product->c_listed_bits |= list.c_offsets[i];
    }
    product->list = hy_call_upload(call, entries, (size_t)product->batches * sizeof *entries);
    free(entries);
}

/* A list's beta would be applied to each part of a k that is cut, so such products go one by one.
 */
static void multiply_list(hy_call *call, batch_list list, hy_product product)
{
    if (product.k <= HY_GEMM_MAX_SIZE) {
        upload_list(call, list, &product);
        hy_gemm(call, product);
        return;
    }
    for (int64_t i = 0; i < product.batches && hy_call_ok(call) && list.alphas && list.betas; i++) {
        hy_product one = product;

        one.batches = 1;
        one.alpha = list.alphas[i];
        one.beta = list.betas[i];
        one.a.at.offset += list.a_offsets[i];
        one.b.at.offset += list.b_offsets[i];
        one.c.offset += list.c_offsets[i];
        hy_gemm(call, one);
    }
}

hy_status hy_blas_gemm_batched(hy_blas *blas, hy_precision precision, hy_layout layout,
                               hy_transpose trans_a, hy_transpose trans_b, int64_t m, int64_t n,
                               int64_t k, const hy_scalar *alphas, hy_matrix a,
                               const int64_t *a_offsets, hy_matrix b, const int64_t *b_offsets,
                               const hy_scalar *betas, hy_matrix c, const int64_t *c_offsets,
                               int64_t count, hy_error *err)
{
    hy_call call = hy_call_begin_mixed(blas, "gemm_batched", precision, err);
    const gemm_shape shape = {layout, trans_a, trans_b, m, n, k, count};
    gemm_reach reach;

    check_shape(&call, shape);
    if (count > INT32_MAX)
        hy_call_reject(&call, HY_FAULT_DIMENSION, "count must be below 2^31");
    if (count > 0 && (!alphas || !betas))
        hy_call_reject(&call, HY_FAULT_FLAG, "the alphas or the betas are NULL");
    for (int64_t i = 0; alphas && betas && i < count && hy_call_ok(&call); i++)
        check_scalars(&call, alphas[i], betas[i]);
    reach.a = hy_check_offsets(&call, HY_OPERAND_A, a_offsets, count);
    reach.b = hy_check_offsets(&call, HY_OPERAND_B, b_offsets, count);
    reach.c = hy_check_offsets(&call, HY_OPERAND_C, c_offsets, count);

    hy_product product = take_product(&call, shape, a, b, c, reach);

    if (count > 0 && alphas && !hy_scalar_is(precision, alphas[0], 0))
        hy_check_output(&call, HY_OPERAND_C);
    multiply_list(&call, (batch_list){alphas, betas, a_offsets, b_offsets, c_offsets}, product);
    return hy_call_end(&call);
}

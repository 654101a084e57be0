/* Cuts a product into parts that one launch, and a bounded amount of scratch memory, can take. */
#include "blas/level3/plan.h"

enum { MAX_BATCHES = 65535, MAX_GROUPS = 1 << 20 };

hy_factor hy_factor_by_rows(hy_view matrix, hy_layout layout, hy_transpose trans)
{
    return (hy_factor){.mem = matrix.mem,
                       .at = {.offset = matrix.offset,
                              .ld = matrix.step,
                              .along_k = (layout == HY_ROW_MAJOR) == (trans == HY_NO_TRANS),
                              .conjugate = trans == HY_CONJ_TRANS}};
}

hy_factor hy_factor_by_cols(hy_view matrix, hy_layout layout, hy_transpose trans)
{
    hy_factor factor = hy_factor_by_rows(matrix, layout, trans);

    factor.at.along_k = !factor.at.along_k;
    return factor;
}

hy_factor hy_factor_from(hy_factor factor, int64_t line, int64_t l)
{
    if (factor.at.form == HY_FORM_GENERAL) {
        factor.at.offset += factor.at.along_k ? line * factor.at.ld + l : line + l * factor.at.ld;
    } else {
        factor.at.first_line += line;
        factor.at.first_l += l;
    }
    return factor;
}

typedef enum { NO_CUT, CUT_BATCHES, CUT_M, CUT_N, CUT_K } cut;

/* A multiple of 256 where there is room, which keeps tiles whole and both parts aligned. */
static int64_t first_part(int64_t size)
{
    return size > 256 ? HY_ROUND_UP(size / 2, 256) : size / 2;
}

static void halve(cut where, hy_product *first, hy_product *second)
{
    if (where == CUT_BATCHES) {
        first->batches /= 2;
        second->batches -= first->batches;
        second->first_entry += first->batches;
        second->a.at.offset += first->batches * first->a.at.batch_stride;
        second->b.at.offset += first->batches * first->b.at.batch_stride;
        second->c.offset += first->batches * first->c_batch_stride;
    } else if (where == CUT_M) {
        first->m = first_part(first->m);
        second->m -= first->m;
        second->a = hy_factor_from(first->a, first->m, 0);
        second->c.offset += first->m;
        second->diagonal -= first->m;
    } else if (where == CUT_N) {
        first->n = first_part(first->n);
        second->n -= first->n;
        second->b = hy_factor_from(first->b, first->n, 0);
        second->c.offset += first->n * first->c.step;
        second->diagonal += first->n;
    } else {
        first->k = first_part(first->k);
        second->k -= first->k;
        second->a = hy_factor_from(first->a, 0, first->k);
        second->b = hy_factor_from(first->b, 0, first->k);
        second->beta = (hy_scalar){1, 0};
    }
}

static cut cut_for_indices(const hy_product *product)
{
    if (product->batches > MAX_BATCHES)
        return CUT_BATCHES;
    if (product->m > HY_GEMM_MAX_SIZE)
        return CUT_M;
    if (product->n > HY_GEMM_MAX_SIZE)
        return CUT_N;
    return product->k > HY_GEMM_MAX_SIZE ? CUT_K : NO_CUT;
}

/* k is cut last, because C is rounded between its parts. */
static cut cut_for_packing(const hy_call *call, const hy_tuning *tuning, const hy_gemm_plan *plan,
                           const hy_product *product, cut along_lines)
{
    const hy_gemm_factor *factor = along_lines == CUT_M ? &product->a.at : &product->b.at;
    const int64_t lines = along_lines == CUT_M ? product->m : product->n;

    if (!hy_gemm_needs_packing(call, &plan->variant, product, factor) ||
        hy_gemm_packed_bytes(call, product, factor, lines) <= tuning->packing_limit)
        return NO_CUT;
    if (product->batches > 1 && factor->batch_stride != 0)
        return CUT_BATCHES;
    return lines > 32 ? along_lines : CUT_K;
}

/* A long k is cut first: parts of C each pack their factors anew, and parts of k do not. Neither
 * half is then too short for pieces. Fewer than 64 lines take no less memory. */
static cut cut_for_pieces(const hy_product *product)
{
    const int64_t side = HY_MAX(product->m, product->n);

    if (product->k > 4096 || (side <= 64 && product->batches == 1))
        return CUT_K;
    if (product->batches > 1)
        return CUT_BATCHES;
    return side == product->m ? CUT_M : CUT_N;
}

static cut cut_for_plan(const hy_call *call, const hy_tuning *tuning, const hy_gemm_plan *plan,
                        const hy_product *product)
{
    if (plan->tries_pieces && hy_pieces_bytes(call, product) > tuning->packing_limit)
        return cut_for_pieces(product);
    if (plan->tiles > MAX_GROUPS)
        return product->m > product->n ? CUT_M : CUT_N;
    if (plan->tiles * product->batches > MAX_GROUPS)
        return CUT_BATCHES;

    const cut for_a = cut_for_packing(call, tuning, plan, product, CUT_M);

    return for_a != NO_CUT ? for_a : cut_for_packing(call, tuning, plan, product, CUT_N);
}

static void settle_factor(const hy_call *call, hy_factor *factor)
{
    const hy_view view = {factor->mem, factor->at.offset, factor->at.ld};

    factor->at.aligned =
        hy_gemm_is_aligned(call, view, factor->at.batch_stride | factor->listed_bits,
                           hy_element_bytes(call->precision));
    factor->at.conjugate = factor->at.conjugate && hy_is_complex(call->precision);
}

static void multiply(hy_call *call, const hy_tuning *tuning, hy_product product);

static cut cut_for_sums(const hy_tuning *tuning, const hy_product *product)
{
    const int64_t count =
        hy_size_product(hy_size_product(HY_ROUND_UP(product->m, 8), product->n), product->batches);

    if (product->batches <= MAX_BATCHES && count <= tuning->packing_limit / (int64_t)sizeof(float))
        return NO_CUT;
    if (product->batches > 1)
        return CUT_BATCHES;
    return product->m > product->n ? CUT_M : CUT_N;
}

/* Adds up one or two products of halves that share a C in scratch memory, and then rounds them.
 * NOLINTNEXTLINE(misc-no-recursion): each level halves a size. */
static void multiply_in_single(hy_call *call, const hy_tuning *tuning, const hy_product *terms,
                               int count)
{
    if (!hy_call_ok(call))
        return;

    const cut where = cut_for_sums(tuning, terms);

    if (where != NO_CUT) {
        hy_product first[2], second[2];

        for (int t = 0; t < count; t++) {
            first[t] = second[t] = terms[t];
            halve(where, &first[t], &second[t]);
        }
        multiply_in_single(call, tuning, first, count);
        multiply_in_single(call, tuning, second, count);
        return;
    }
    const int64_t ld = HY_ROUND_UP(terms->m, 8), size = ld * terms->n;
    const hy_view sums = {hy_call_borrow(call, size * terms->batches * (int64_t)sizeof(float)), 0,
                          ld};
    hy_product whole = terms[0];

    call->precision = HY_HALF_TO_SINGLE;
    for (int t = 0; t < count; t++) {
        hy_product term = terms[t];

        term.beta = (hy_scalar){t > 0, 0};
        term.c = sums;
        term.c_batch_stride = size;
        multiply(call, tuning, term);
    }
    call->precision = HY_HALF;
    whole.alpha = (hy_scalar){1, 0};
    hy_gemm_finish(call, &whole, sums);
    hy_call_give_back(call, sums.mem);
}

/* NOLINTNEXTLINE(misc-no-recursion): each level halves a size. */
static void multiply(hy_call *call, const hy_tuning *tuning, hy_product product)
{
    cut where = cut_for_indices(&product);

    if (!hy_call_ok(call))
        return;
    if (where == NO_CUT) {
        settle_factor(call, &product.a);
        settle_factor(call, &product.b);

        hy_gemm_plan plan = hy_gemm_choose(call, tuning, &product);

        plan.tries_pieces =
            plan.variant.family == HY_GEMM_TILE && hy_pieces_apply(call, tuning, &product);
        where = cut_for_plan(call, tuning, &plan, &product);
        if (where == NO_CUT) {
            hy_gemm_launch(call, &plan, product);
            return;
        }
    }
    if (where == CUT_K && call->precision == HY_HALF) {
        multiply_in_single(call, tuning, &product, 1);
        return;
    }
    hy_product second = product;

    halve(where, &product, &second);
    multiply(call, tuning, product);
    multiply(call, tuning, second);
}

/* A row-major C is the column-major C^T = B A^T. */
static hy_product in_column_major(hy_product product)
{
    hy_product turned = product;

    if (product.layout == HY_COL_MAJOR)
        return product;
    turned.layout = HY_COL_MAJOR;
    turned.m = product.n;
    turned.n = product.m;
    turned.a = product.b;
    turned.b = product.a;
    if (product.mask != HY_KEEP_ALL)
        turned.mask = product.mask == HY_KEEP_UPPER ? HY_KEEP_LOWER : HY_KEEP_UPPER;
    return turned;
}

void hy_gemm(hy_call *call, hy_product product)
{
    if (!hy_call_ok(call) || product.m == 0 || product.n == 0 || product.batches == 0)
        return;
    if (product.k == 0 || (!product.list && hy_scalar_is(call->precision, product.alpha, 0))) {
        if (!product.list && hy_scalar_is(call->precision, product.beta, 1))
            return;
        product.k = 0;
        product.alpha = (hy_scalar){0, 0};
        product.a = product.b = (hy_factor){0};
    }
    const hy_tuning *tuning = hy_tuning_of(call);

    multiply(call, tuning, in_column_major(product));
}

void hy_gemm_of_two(hy_call *call, hy_product first, hy_scalar alpha, hy_factor a, hy_factor b)
{
    hy_product second = first;

    second.alpha = alpha;
    second.a = a;
    second.b = b;
    second.beta = (hy_scalar){1, 0};
    if (call->precision != HY_HALF || first.k == 0 || hy_scalar_is(HY_HALF, alpha, 0)) {
        hy_gemm(call, first);
        hy_gemm(call, second);
    } else if (hy_call_ok(call) && first.m > 0 && first.n > 0) {
        multiply_in_single(call, hy_tuning_of(call),
                           (const hy_product[]){in_column_major(first), in_column_major(second)},
                           2);
    }
}

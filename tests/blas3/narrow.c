/* Elements that are narrower than their sums: the mixed precisions, and halves, whose routines must
 * round only their results. The data are whole numbers, so every expected value is exact. */
#include "blas3/fixture.h"
#include "blas3/oracle.h"

static const hy_precision mixed[] = {HY_HALF_TO_SINGLE, HY_BFLOAT16_TO_SINGLE, HY_INT8_TO_INT32};

/* A batch of matrices of whole numbers, with more of those all round. */
typedef struct {
    hy_layout layout;
    int64_t offset, ld, stride;
    size_t count;
    int64_t *values;
    hy_mem *mem;
} whole_matrix;

static whole_matrix make_matrix(fixture *f, const level3_case *c, bool transposed, int rows,
                                int cols, int least, int most)
{
    const hy_layout layout =
        (c->layout == HY_COL_MAJOR) != transposed ? HY_COL_MAJOR : HY_ROW_MAJOR;
    const int length = layout == HY_COL_MAJOR ? rows : cols, lines = rows + cols - length;
    whole_matrix x = {.layout = layout, .offset = c->aligned ? 16 : 3};

    x.ld = c->aligned ? HY_ROUND_UP(length + 1, 16) : length | 1;
    x.stride = x.ld * lines + 16;
    x.count = (size_t)(x.offset + x.stride * c->batches);
    HY_EXPECT_OK(HY_NEW(&x.values, x.count, &err));
    for (size_t i = 0; i < x.count; i++)
        x.values[i] = random_in(&f->seed, least, most);
    return x;
}

static int64_t *at(const whole_matrix *x, int batch, int i, int j)
{
    return x->values + x->offset + batch * x->stride +
           (x->layout == HY_COL_MAJOR ? i + j * x->ld : i * x->ld + j);
}

static hy_matrix upload(fixture *f, whole_matrix *x, hy_precision precision, bool is_result,
                        double scale)
{
    const size_t bytes = (is_result ? hy_result_bytes : hy_element_bytes)(precision);
    void *stored = hy_allocate(x->count, bytes, NULL);

    for (size_t i = 0; i < x->count; i++) {
        if (is_result && precision == HY_INT8_TO_INT32)
            ((int32_t *)stored)[i] = (int32_t)x->values[i];
        else
            hy_element_set(is_result && hy_is_mixed(precision) ? HY_SINGLE : precision, stored, i,
                           scale * (double)x->values[i]);
    }
    HY_EXPECT_OK(hy_mem_from(f->device.dev, &x->mem, stored, x->count, bytes, &err));
    free(stored);
    return (hy_matrix){hy_mem_native(x->mem), x->offset, x->ld};
}

static void release(whole_matrix *x)
{
    hy_mem_free(x->mem);
    free(x->values);
}

/* Compares all of a result's memory with its values, and releases it. */
static void verify(fixture *f, whole_matrix *x, const level3_case *c)
{
    const size_t bytes = hy_result_bytes(c->precision);
    void *stored = hy_allocate(x->count, bytes, NULL);

    HY_EXPECT_OK(hy_stream_wait(f->blas.stream, &err));
    HY_EXPECT_OK(hy_mem_read(x->mem, 0, stored, x->count, bytes, &err));
    for (size_t i = 0; i < x->count; i++) {
        const bool integer = c->precision == HY_INT8_TO_INT32;
        const double expected = integer ? (int32_t)(uint32_t)x->values[i] : (double)x->values[i];
        const double got =
            integer
                ? ((int32_t *)stored)[i]
                : creal(hy_element_get(c->precision == HY_HALF ? HY_HALF : HY_SINGLE, stored, i));

        if (got != expected)
            HY_TEST_FAIL(
                "routine %d, %dx%dx%d, flags %d %d %d, aligned %d: element %zu is %.10g, not %.10g",
                c->routine, c->m, c->n, c->k, c->layout, c->trans_a, c->trans_b, c->aligned, i, got,
                expected);
    }
    free(stored);
    release(x);
}

static hy_status call_gemm(fixture *f, const level3_case *c, const hy_matrix x[3],
                           const int64_t strides[3], hy_scalar alpha, hy_scalar beta, hy_error *err)
{
    const hy_scalar alphas[] = {alpha, alpha, alpha, alpha}, betas[] = {beta, beta, beta, beta};
    int64_t offsets[3][4];

    for (int i = 0; i < 12; i++)
        offsets[i / 4][i % 4] = (c->batches - 1 - i % 4) * strides[i / 4];
    if (c->routine == LISTED)
        return hy_blas_gemm_batched(&f->blas, c->precision, c->layout, c->trans_a, c->trans_b, c->m,
                                    c->n, c->k, alphas, x[0], offsets[0], x[1], offsets[1], betas,
                                    x[2], offsets[2], c->batches, err);
    if (c->routine == STRIDED)
        return hy_blas_gemm_strided(&f->blas, c->precision, c->layout, c->trans_a, c->trans_b, c->m,
                                    c->n, c->k, alpha, x[0], strides[0], x[1], strides[1], beta,
                                    x[2], strides[2], c->batches, err);
    return hy_blas_gemm(&f->blas, c->precision, c->layout, c->trans_a, c->trans_b, c->m, c->n, c->k,
                        alpha, x[0], x[1], beta, x[2], err);
}

/* Sums of floats pass the range of halves, and stay below 2^24. Those of integers wrap around, and
 * bfloat16 is scaled to where halves do not reach. */
static void check_mixed(fixture *f, level3_case c)
{
    const bool integer = c.precision == HY_INT8_TO_INT32;
    const int most = integer ? 127 : (int)HY_MIN(200, sqrt(0x1p22 / HY_MAX(c.k, 1)));
    const int64_t alpha = integer ? 16777217 : -3, beta = random_in(&f->seed, -1, 2);
    const double scale = c.precision == HY_BFLOAT16_TO_SINGLE ? 0x1p70 : 1;
    whole_matrix a = make_matrix(f, &c, c.trans_a != HY_NO_TRANS, c.m, c.k, -most - integer, most);
    whole_matrix b = make_matrix(f, &c, c.trans_b != HY_NO_TRANS, c.k, c.n, -most - integer, most);
    whole_matrix out = make_matrix(f, &c, false, c.m, c.n, -100000, 100000);
    const hy_matrix x[] = {upload(f, &a, c.precision, false, scale),
                           upload(f, &b, c.precision, false, 1 / scale),
                           upload(f, &out, c.precision, true, 1)};

    HY_EXPECT_OK(call_gemm(f, &c, x, (int64_t[]){a.stride, b.stride, out.stride},
                           (hy_scalar){(double)alpha, 0}, (hy_scalar){(double)beta, 0}, &err));
    for (int e = 0; e < c.batches * c.m * c.n; e++) {
        const int batch = e / c.m / c.n, i = e % c.m, j = e / c.m % c.n;
        int64_t sum = 0;

        for (int l = 0; l < c.k; l++)
            sum += *at(&a, batch, i, l) * *at(&b, batch, l, j);
        *at(&out, batch, i, j) = alpha * sum + beta * *at(&out, batch, i, j);
    }
    verify(f, &out, &c);
    release(&a);
    release(&b);
}

static void test_mixed(void **state)
{
    fixture *f = *state;

    for (int i = 0; i < (f->device.info.is_gpu ? 6 : 24); i++) {
        level3_case c = random_case((routine)(i % 3), mixed[f->index], i % 2 ? 100 : 30, &f->seed);

        c.k = i == 0 ? 0 : c.k;
        check_mixed(f, c);
    }
}

/* The GPU's kernels for large and for small products: whole tiles and ragged ones, an odd k, a
 * split k, and factors that are packed. */
static void test_mixed_variant(void **state)
{
    static const int sizes[][3] = {{300, 270, 530}, {256, 256, 256}, {70, 33, 129}, {9, 7, 5000}};
    fixture *f = *state;
    const hy_precision precision = mixed[f->index % 3];
    const int flags = f->index / 3 % 2, shape = f->index / 6 ? HY_SHAPE_LARGE : HY_SHAPE_SMALL;

    if (!is_thorough(f) && f->index != 2 && f->index != 4)
        skip();
    pose_as_gpu(f);

    const hy_gemm_variant variant = tuning_of(f)->gemm[hy_precision_index(precision)][shape];

    HY_EXPECT_OK(hy_tuning_impose(&f->device, precision, &variant, &err));
    for (size_t i = 0; i < 2 * HY_COUNT(sizes); i++) {
        level3_case c = random_case(i % 2 ? STRIDED : GEMM, precision, 1, &f->seed);

        c.layout = HY_COL_MAJOR;
        c.trans_a = flags ? HY_TRANS : HY_NO_TRANS;
        c.trans_b = flags ? HY_NO_TRANS : HY_TRANS;
        c.m = sizes[i / 2][0];
        c.n = sizes[i / 2][1];
        c.k = sizes[i / 2][2];
        c.aligned = i % 2 == i / 2 % 2;
        check_mixed(f, c);
    }
}

static void test_mixed_refusals(void **state)
{
    fixture *f = *state;
    const hy_layout col = HY_COL_MAJOR;
    const hy_transpose no = HY_NO_TRANS;
    const hy_scalar one = {1, 0};
    hy_mem *mem = NULL;

    HY_EXPECT_OK(hy_mem_alloc(f->device.dev, &mem, 32, 1, &err));

    const hy_matrix a = {hy_mem_native(mem), 0, 2}, c = {a.memory, 4, 2};

    HY_EXPECT_ERROR(
        hy_blas_syrk(&f->blas, HY_HALF_TO_SINGLE, col, HY_UPPER, no, 2, 2, one, a, one, c, &err),
        "only gemm");
    HY_EXPECT_ERROR(hy_blas_gemm(&f->blas, HY_INT8_TO_INT32, col, no, no, 2, 2, 2,
                                 (hy_scalar){0.5, 0}, a, a, one, c, &err),
                    "whole numbers");
    HY_EXPECT_ERROR(hy_blas_gemm(&f->blas, HY_INT8_TO_INT32, col, no, no, 2, 2, 2, one, a, a,
                                 (hy_scalar){0x1p31, 0}, c, &err),
                    "whole numbers");
    /* Offsets count each operand's own elements. */
    HY_EXPECT_ERROR(hy_blas_gemm(&f->blas, HY_INT8_TO_INT32, col, no, no, 2, 2, 2, one, a, a, one,
                                 (hy_matrix){a.memory, 5, 2}, &err),
                    "its memory holds 8");
    HY_EXPECT_ERROR(hy_blas_gemm(&f->blas, HY_INT8_TO_INT32, col, no, no, 2, 2, 2, one, a,
                                 (hy_matrix){a.memory, 13, 2}, one, c, &err),
                    "overlaps B");
    hy_mem_free(mem);
}

/* In the tests of halves, the second repeat has too little scratch memory for all of a result. */
static level3_case half_case(fixture *f, routine which)
{
    tuning_of(f)->packing_limit = f->index ? 16384 : tuning_of(f)->packing_limit;
    return random_case(which, HY_HALF, 1, &f->seed);
}

/* T is the identity but for its last row, (-300, 0, ..., 0, 1, 300); x is (300, ..., v, 300). The
 * product's last element is 90000 - 90000 + v. */
static void test_half_trmm(void **state)
{
    enum { N = 600, VECTORS = 19 };
    fixture *f = *state;
    const level3_case c = half_case(f, TRMM);
    whole_matrix t = make_matrix(f, &c, false, N, N, 0, 0),
                 x = make_matrix(f, &c, false, N, VECTORS, -99, 99);

    for (int i = 0; i < N; i++)
        *at(&t, 0, i, i) = 1;
    *at(&t, 0, N - 1, 0) = -300;
    *at(&t, 0, N - 1, N - 2) = 1;
    *at(&t, 0, N - 1, N - 1) = 300;
    for (int v = 0; v < VECTORS; v++)
        *at(&x, 0, 0, v) = *at(&x, 0, N - 1, v) = 300;
    HY_EXPECT_OK(hy_blas_trmm(&f->blas, HY_HALF, c.layout, HY_LEFT, HY_LOWER, HY_NO_TRANS,
                              HY_NON_UNIT, N, VECTORS, (hy_scalar){1, 0},
                              upload(f, &t, HY_HALF, false, 1), upload(f, &x, HY_HALF, true, 1),
                              &err));
    for (int v = 0; v < VECTORS; v++)
        *at(&x, 0, N - 1, v) = *at(&x, 0, N - 2, v);
    verify(f, &x, &c);
    release(&t);
}

/* Unknown 1 is 2049, which is stored as 2048, and the last needs it whole:
 *     x[1] - x[0] = 1,    x[last] + 300 x[1] - 300 x[last - 1] = 0,    x[0] = x[last - 1] = 2048 */
static void test_half_solve(void **state)
{
    enum { N = 600, VECTORS = 19 };
    fixture *f = *state;
    const level3_case c = half_case(f, TRSM);
    whole_matrix t = make_matrix(f, &c, false, N, N, 0, 0),
                 x = make_matrix(f, &c, false, N, VECTORS, -99, 99);

    *at(&t, 0, 1, 0) = -1;
    *at(&t, 0, N - 1, 1) = 300;
    *at(&t, 0, N - 1, N - 2) = -300;
    for (int v = 0; v < VECTORS; v++) {
        *at(&x, 0, 0, v) = *at(&x, 0, N - 2, v) = 2048;
        *at(&x, 0, 1, v) = 1;
        *at(&x, 0, N - 1, v) = 0;
    }
    const hy_matrix a = upload(f, &t, HY_HALF, false, 1), b = upload(f, &x, HY_HALF, true, 1);
    const hy_vector last = {b.memory, at(&x, 0, 0, VECTORS - 1) - x.values,
                            c.layout == HY_COL_MAJOR ? 1 : b.ld};

    HY_EXPECT_OK(hy_blas_trsm(&f->blas, HY_HALF, c.layout, HY_LEFT, HY_LOWER, HY_NO_TRANS, HY_UNIT,
                              N, VECTORS - 1, (hy_scalar){1, 0}, a, b, &err));
    HY_EXPECT_OK(hy_blas_trsv(&f->blas, HY_HALF, c.layout, HY_LOWER, HY_NO_TRANS, HY_UNIT, N, a,
                              last, &err));
    for (int v = 0; v < VECTORS; v++) {
        *at(&x, 0, 1, v) = 2048;
        *at(&x, 0, N - 1, v) = -300;
    }
    verify(f, &x, &c);
    release(&t);
}

/* Where i - j is odd, the first two columns put 90000 in one of A B^T and B A^T, and -90000 in the
 * other. */
static void test_half_syr2k(void **state)
{
    enum { N = 90 };
    fixture *f = *state;
    const level3_case c = half_case(f, SYR2K);
    whole_matrix a = make_matrix(f, &c, false, N, 3, -9, 9),
                 b = make_matrix(f, &c, false, N, 3, -9, 9);
    whole_matrix out = make_matrix(f, &c, false, N, N, -99, 99);

    for (int i = 0; i < N; i++) {
        *at(&a, 0, i, 0) = *at(&a, 0, i, 1) = 0;
        *at(&b, 0, i, 0) = *at(&b, 0, i, 1) = 0;
        *at(&a, 0, i, i % 2) = i % 2 ? -300 : 300;
        *at(&b, 0, i, 1 - i % 2) = 300;
    }
    HY_EXPECT_OK(hy_blas_syr2k(&f->blas, HY_HALF, c.layout, HY_LOWER, HY_NO_TRANS, N, 3,
                               (hy_scalar){1, 0}, upload(f, &a, HY_HALF, false, 1),
                               upload(f, &b, HY_HALF, false, 1), (hy_scalar){2, 0},
                               upload(f, &out, HY_HALF, true, 1), &err));
    for (int j = 0; j < N; j++) {
        for (int i = j; i < N; i++)
            *at(&out, 0, i, j) = 2 * *at(&out, 0, i, j) + *at(&a, 0, i, 2) * *at(&b, 0, j, 2) +
                                 *at(&b, 0, i, 2) * *at(&a, 0, j, 2);
    }
    verify(f, &out, &c);
    release(&a);
    release(&b);
}

/* A factor that is packed in parts along k, the first of which sums to 90000. */
static void test_half_cut_k(void **state)
{
    enum { N = 300 };
    fixture *f = *state;

    pose_as_gpu(f);
    tuning_of(f)->packing_limit = 4096;

    const level3_case c = random_case(SYMM, HY_HALF, 1, &f->seed);
    whole_matrix a = make_matrix(f, &c, false, N, N, 300, 300),
                 b = make_matrix(f, &c, false, N, 1, 0, 0);
    whole_matrix out = make_matrix(f, &c, false, N, 1, -99, 99);

    *at(&b, 0, 0, 0) = 300;
    *at(&b, 0, N - 1, 0) = -299;
    HY_EXPECT_OK(hy_blas_symm(&f->blas, HY_HALF, c.layout, HY_LEFT, HY_LOWER, N, 1,
                              (hy_scalar){1, 0}, upload(f, &a, HY_HALF, false, 1),
                              upload(f, &b, HY_HALF, false, 1), (hy_scalar){1, 0},
                              upload(f, &out, HY_HALF, true, 1), &err));
    for (int i = 0; i < N; i++)
        *at(&out, 0, i, 0) += 300;
    verify(f, &out, &c);
    release(&a);
    release(&b);
}

int main(int argc, char **argv)
{
    const level3_test tests[] = {
        {"mixed", test_mixed, HY_COUNT(mixed)},
        {"mixed_variant", test_mixed_variant, 4 * HY_COUNT(mixed)},
        {"mixed_refusals", test_mixed_refusals, 1},
        {"half_trmm", test_half_trmm, 2},
        {"half_solve", test_half_solve, 2},
        {"half_syr2k", test_half_syr2k, 2},
        {"half_cut_k", test_half_cut_k, 1},
    };

    return run_level3_tests(tests, HY_COUNT(tests), argc, argv);
}

/* Every level-3 routine against OpenBLAS, with the kernels that the device picks for itself. */
#include "blas3/fixture.h"
#include "blas3/oracle.h"

/* On a GPU, each combination of flags and shape is a kernel to compile. */
static int rounds(const fixture *f)
{
    return f->device.info.is_gpu ? 6 : hy_test_full() ? 400 : 40;
}

static void test_routine(void **state)
{
    fixture *f = *state;
    const routine which = (routine)(f->index % ROUTINES);
    const hy_precision precision = hy_precision_at(f->index / ROUTINES);

    for (int i = 0; i < rounds(f); i++) {
        const int most = i % 20 == 1 ? 400 : i % 2 ? 140 : 40;

        check_case(&f->blas, random_case(which, precision, most, &f->seed), &f->seed);
    }
}

static void test_convolution(void **state)
{
    fixture *f = *state;

    for (int i = 0; i < rounds(f); i++)
        check_convolution(&f->blas, hy_precision_at(f->index), &f->seed);
}

/* With k = 0, C is only scaled; with m = 0 or n = 0, nothing happens. */
static void test_empty(void **state)
{
    fixture *f = *state;

    for (int i = 0; i < 3 * ROUTINES; i++) {
        level3_case c = random_case((routine)(i / 3), HY_SINGLE, 20, &f->seed);

        *(i % 3 == 0 ? &c.m : i % 3 == 1 ? &c.n : &c.k) = 0;
        check_case(&f->blas, c, &f->seed);
    }
}

/* More batches than one launch takes. */
static void test_many_batches(void **state)
{
    fixture *f = *state;
    level3_case c = random_case(STRIDED, HY_SINGLE, 3, &f->seed);

    c.batches = 70001;
    c.alpha = 1.5;
    c.aligned = false;
    check_case(&f->blas, c, &f->seed);
}

/* An infinity in B reaches only the rows that the triangle connects to it. */
static void test_triangle_has_no_zeros(void **state)
{
    enum { SIZE = 100 };
    fixture *f = *state;
    operand a = operand_create(HY_SINGLE, HY_COL_MAJOR, SIZE, SIZE, 1, true, &f->seed);
    operand b = operand_create(HY_SINGLE, HY_COL_MAJOR, SIZE, 1, 1, true, &f->seed);

    operand_fill(&a, 1, SIZE, 0.1, &f->seed);
    operand_fill(&b, 0, SIZE, 1, &f->seed);
    operand_set(&b, operand_index(&b, 0, SIZE - 1, 0), INFINITY);
    HY_EXPECT_OK((f->index ? hy_blas_trsm : hy_blas_trmm)(
        &f->blas, HY_SINGLE, HY_COL_MAJOR, HY_LEFT, HY_LOWER, HY_NO_TRANS, HY_UNIT, SIZE, 1,
        (hy_scalar){1, 0}, operand_upload(&a, f->device.dev), operand_upload(&b, f->device.dev),
        &err));
    HY_EXPECT_OK(hy_stream_wait(f->blas.stream, &err));

    double complex *got = operand_download(&b, "the vector");

    for (int i = 0; i < SIZE; i++)
        assert_int_equal(!!isfinite(creal(got[b.offset + i])), i < SIZE - 1);
    free(got);
    operand_destroy(&a);
    operand_destroy(&b);
}

/* Columns 2^30 elements apart, in a buffer of which only a few pages are ever touched. Each column
 * holds A's and C's. A is all ones, so A A is all threes. */
static void test_far_elements(void **state)
{
    enum { SIDE = 3, ONE = 0x3c00, THREE = 0x4200 };
    fixture *f = *state;
    const int64_t ld = (1 << 30) + 8 + f->index;
    const uint16_t column[SIDE] = {ONE, ONE, ONE};
    hy_mem *mem = NULL;

    if (f->device.info.global_bytes < 6 * (size_t)ld ||
        hy_mem_alloc_async(f->blas.stream, &mem, 2 * (2 * (size_t)ld + 32), NULL) != HY_OK)
        skip();
    HY_EXPECT_OK(hy_stream_wait(f->blas.stream, &err));
    for (int j = 0; j < SIDE; j++)
        HY_EXPECT_OK(hy_mem_write(mem, (size_t)(j * ld), column, SIDE, sizeof *column, &err));

    const hy_matrix a = {hy_mem_native(mem), 0, ld}, c = {hy_mem_native(mem), 16, ld};

    HY_EXPECT_OK(hy_blas_gemm(&f->blas, HY_HALF, HY_COL_MAJOR, HY_NO_TRANS, HY_NO_TRANS, SIDE, SIDE,
                              SIDE, (hy_scalar){1, 0}, a, a, (hy_scalar){0, 0}, c, &err));
    /* Solving with the lower triangle of ones leaves the differences: 3, 0, 0. */
    HY_EXPECT_OK(hy_blas_trsm(&f->blas, HY_HALF, HY_COL_MAJOR, HY_LEFT, HY_LOWER, HY_NO_TRANS,
                              HY_NON_UNIT, SIDE, SIDE, (hy_scalar){1, 0}, a, c, &err));
    HY_EXPECT_OK(hy_stream_wait(f->blas.stream, &err));
    for (int j = 0; j < SIDE; j++) {
        uint16_t got[SIDE];

        HY_EXPECT_OK(hy_mem_read(mem, (size_t)(16 + j * ld), got, SIDE, sizeof *got, &err));
        assert_memory_equal(got, ((const uint16_t[]){THREE, 0, 0}), sizeof got);
    }
    hy_mem_free_async(f->blas.stream, mem);
}

static void test_bad_arguments(void **state)
{
    fixture *f = *state;
    hy_blas *blas = &f->blas;
    operand x = operand_create(HY_COMPLEX_SINGLE, HY_COL_MAJOR, 8, 8, 1, true, &f->seed);
    const hy_matrix good = operand_upload(&x, f->device.dev);
    const hy_matrix narrow = {good.memory, 0, 7}, far = {good.memory, (int64_t)x.count - 63, 8};
    const hy_precision p = x.precision;
    const hy_layout col = HY_COL_MAJOR;
    const hy_transpose no = HY_NO_TRANS;
    const hy_scalar one = {1, 0};

    HY_EXPECT_ERROR(hy_blas_gemm(blas, p, col, no, no, 8, 8, -1, one, good, good, one, good, &err),
                    "k is negative");
    HY_EXPECT_ERROR(hy_blas_gemm(blas, p, col, no, no, 8, 8, 8, one, good, narrow, one, far, &err),
                    "leading dimension of B");
    HY_EXPECT_ERROR(hy_blas_gemm(blas, p, col, no, no, 8, 8, 8, one, good, good, one, far, &err),
                    "C spans 64");
    HY_EXPECT_ERROR(hy_blas_gemm_strided(blas, p, col, no, no, 8, 8, 8, one, good, 0, good, 0, one,
                                         good, 0, 2, &err),
                    "stride of C is zero");
    HY_EXPECT_ERROR(hy_blas_gemm_strided(blas, p, col, no, no, 8, 8, 8, one, good, INT64_MAX, good,
                                         0, one, good, 1, 3, &err),
                    "A spans");
    HY_EXPECT_ERROR(hy_blas_gemm_batched(blas, p, col, no, no, 8, 8, 8, &one, good, (int64_t[]){0},
                                         good, (int64_t[]){0}, &one, good, (int64_t[]){1000}, 1,
                                         &err),
                    "C spans");
    HY_EXPECT_ERROR(hy_blas_herk(blas, p, col, HY_UPPER, HY_TRANS, 8, 8, 1, good, 1, good, &err),
                    "must be HY_CONJ_TRANS");
    HY_EXPECT_ERROR(
        hy_blas_symm(blas, p, col, HY_RIGHT, HY_LOWER, 2, 8, one, narrow, good, one, good, &err),
        "leading dimension of A");
    HY_EXPECT_ERROR(
        hy_blas_trsm(blas, p, col, HY_LEFT, HY_LOWER, no, HY_UNIT, 8, 8, one, good, far, &err),
        "B spans");
    HY_EXPECT_OK(hy_stream_wait(blas->stream, &err));
    free(operand_download(&x, "after refused calls"));
    operand_destroy(&x);
}

int main(int argc, char **argv)
{
    const level3_test tests[] = {
        {"routine", test_routine, ROUTINES * HY_PRECISIONS},
        {"convolution", test_convolution, HY_PRECISIONS},
        {"empty", test_empty, 1},
        {"many_batches", test_many_batches, 1},
        {"triangle_has_no_zeros", test_triangle_has_no_zeros, 2},
        {"far_elements", test_far_elements, 2},
        {"bad_arguments", test_bad_arguments, 1},
    };

    return run_level3_tests(tests, HY_COUNT(tests), argc, argv);
}

/* Bad arguments, empty problems, and indices past 32 bits. */
#include "harness.h"

#include <dlfcn.h>

#define REFUSED(f, words, routine, ...)                                                            \
    HY_EXPECT_ERROR(routine((f)->blas, (f)->precision, __VA_ARGS__, &err), words)

static const hy_scalar one = {1, 0}, zero = {0, 0};

static void test_bad_arguments_change_nothing(void **state)
{
    fixture *f = *state;
    vector v = new_vector(f, OUTPUT, 64, true);
    void *memory = v.argument.memory;
    const hy_vector x = v.argument, far = {memory, INT64_MAX, 1}, wide = {memory, 0, INT64_MIN};
    const hy_matrix a = {memory, 0, 4};
    const hy_array array = {memory, 0};
    const hy_convolution no_stride = {HY_CONVOLUTION, 1, 4, 4, 1, 1, 0, 0, 0, 1, 1, 1};

    DESCRIBE(f, "after refusals");
    HY_EXPECT_ERROR(hy_blas_scal(NULL, f->precision, 4, zero, x, &err), "handle is NULL");
    HY_EXPECT_ERROR(hy_blas_scal(f->blas, (hy_precision)8, 4, zero, x, &err), "not a precision");
    REFUSED(f, "scal: n is negative", hy_blas_scal, -1, zero, x);
    REFUSED(f, "increment of y is zero", hy_blas_copy, 4, x, (hy_vector){memory, 0, 0});
    REFUSED(f, "y is not in the device's memory", hy_blas_swap, 4, x, (hy_vector){NULL, 0, 1});
    REFUSED(f, "x spans", hy_blas_scal, 4, zero, (hy_vector){memory, -1, 1});
    REFUSED(f, "x spans", hy_blas_scal, 4, zero, far);
    REFUSED(f, "x spans", hy_blas_scal, 4, zero, wide);
    REFUSED(f, "x spans", hy_blas_scal, INT64_MAX, zero, x);
    REFUSED(f, "hy_layout", hy_blas_gemv, (hy_layout)0, HY_NO_TRANS, 4, 4, one, a, x, zero, x);
    REFUSED(f, "hy_transpose", hy_blas_gemv, HY_COL_MAJOR, (hy_transpose)0, 4, 4, one, a, x, zero,
            x);
    REFUSED(f, "leading dimension of A", hy_blas_gemv, HY_ROW_MAJOR, HY_NO_TRANS, 4, 5, one, a, x,
            zero, x);
    REFUSED(f, "leading dimension of A", hy_blas_gbmv, HY_COL_MAJOR, HY_TRANS, 4, 4, INT64_MAX,
            INT64_MAX, one, a, x, zero, x);
    REFUSED(f, "width is negative", hy_blas_tbsv, HY_COL_MAJOR, HY_UPPER, HY_TRANS, HY_UNIT, 4, -1,
            a, x);
    REFUSED(f, "hy_triangle", hy_blas_syr, HY_COL_MAJOR, (hy_triangle)0, 4, one, x, a);
    REFUSED(f, "hy_diagonal", hy_blas_trmv, HY_COL_MAJOR, HY_UPPER, HY_TRANS, (hy_diagonal)0, 4, a,
            x);
    REFUSED(f, "A spans", hy_blas_spr, HY_COL_MAJOR, HY_UPPER, INT64_MAX, one, x, array);
    REFUSED(f, "B is smaller", hy_blas_padcopy, HY_COL_MAJOR, HY_TRANS, HY_KEEP_ALL, 2, 4, one, a,
            2, 4, a);
    REFUSED(f, "along the height", hy_blas_im2col, &no_stride, array, array);
    REFUSED(f, "offset 1 of y is negative", hy_blas_axpy_batched, 4, (const hy_scalar[]){one, one},
            x, (const int64_t[]){0, 0}, x, (const int64_t[]){4, -4}, 2);
    verify_vector(f, &v);
}

/* With ld = 8, the memory is an 8 by 8 matrix. */
static void test_overlapping_outputs_are_refused(void **state)
{
    fixture *f = *state;
    vector v = new_vector(f, OUTPUT, 64, true);
    void *memory = v.argument.memory;
    const int64_t o = v.argument.offset;
    const hy_vector x = {memory, o, 1}, next = {memory, o + 1, 1}, last = {memory, o + 56, 1};
    const hy_matrix a = {memory, o, 8}, inner = {memory, o + 27, 8}, right = {memory, o + 32, 8};
    const hy_array array = {memory, o + 2};
    const hy_convolution shape = {HY_CONVOLUTION, 1, 4, 4, 1, 1, 0, 0, 1, 1, 1, 1};
    const hy_layout col = HY_COL_MAJOR;
    const hy_transpose no = HY_NO_TRANS;

    DESCRIBE(f, "after overlaps");
    REFUSED(f, "y is written, and overlaps x", hy_blas_copy, 4, x, next);
    REFUSED(f, "overlaps x", hy_blas_axpy, 4, one, x, (hy_vector){memory, o, -1});
    REFUSED(f, "overlaps x", hy_blas_swap, 4, (hy_vector){memory, o, 3},
            (hy_vector){memory, o + 1, 4});
    REFUSED(f, "z is written", hy_blas_had, 4, one, last, x, one, next);
    REFUSED(f, "overlaps y", hy_blas_dot, 4, last, x, array);
    REFUSED(f, "overlaps x", hy_blas_gemv, col, no, 4, 4, one, a, last, zero, last);
    REFUSED(f, "overlaps A", hy_blas_symv, col, HY_LOWER, 4, one, a, last, zero, next);
    REFUSED(f, "overlaps A", hy_blas_tpmv, col, HY_LOWER, no, HY_UNIT, 4, array, next);
    REFUSED(f, "overlaps A", hy_blas_tbsv, col, HY_LOWER, no, HY_UNIT, 4, 1, a, next);
    REFUSED(f, "A is written, and overlaps y", hy_blas_ger, col, 4, 4, one, last, x, a);
    REFUSED(f, "overlaps A", hy_blas_omatcopy, col, HY_TRANS, 4, 4, one, a, a);
    REFUSED(f, "overlaps A", hy_blas_im2col, &shape, array, array);
    REFUSED(f, "C is written, and overlaps B", hy_blas_gemm, col, no, no, 4, 4, 4, one, right, a,
            zero, (hy_matrix){memory, o + 3, 8});
    REFUSED(f, "the next in its batch", hy_blas_gemm_strided, col, no, no, 2, 2, 2, one, right, 0,
            right, 0, zero, a, 9, 2);
    REFUSED(f, "overlaps A", hy_blas_syrk, col, HY_UPPER, no, 4, 4, one, inner, zero, a);
    REFUSED(f, "overlaps B", hy_blas_symm, col, HY_LEFT, HY_UPPER, 4, 4, one, right, a, zero, a);
    REFUSED(f, "overlaps A", hy_blas_trsm, col, HY_LEFT, HY_UPPER, no, HY_UNIT, 4, 4, one, a, a);
    verify_vector(f, &v);
}

/* Operands whose spans cross without a shared element, as in LAPACK, and work in place. */
static void test_interleaved_operands_pass(void **state)
{
    fixture *f = *state;
    const number values[] = {2, 3, 5, 7, 11, 13, 17, 19, 23};
    vector v = vector_from(f, values, 9, 1);
    void *memory = v.argument.memory;
    const int64_t o = v.argument.offset;
    const hy_vector top = {memory, o, 3}, middle = {memory, o + 1, 3};

    DESCRIBE(f, "interleaved");
    /* The matrix is (2 7 17; 3 11 19; 5 13 23), column by column. Its second row gains the first.
     */
    RUN(f, hy_blas_axpy, 3, one, top, middle);
    RUN(f, hy_blas_axpy, 3, one, top, top);
    /* Now (4 14 34; 5 18 36; 5 13 23). Its last column, times the unit lower triangle. */
    RUN(f, hy_blas_trmv, HY_COL_MAJOR, HY_LOWER, HY_NO_TRANS, HY_UNIT, 3, (hy_matrix){memory, o, 3},
        (hy_vector){memory, o + 6, 1});
    for (int i = 0; i < 9; i++)
        expect_element(&v, i, (const double[]){4, 5, 5, 14, 18, 13, 34, 206, 661}[i], 0);
    verify_vector(f, &v);
}

static void test_empty_problems(void **state)
{
    fixture *f = *state;
    const hy_vector none = {NULL, 0, 1};
    const hy_matrix no_matrix = {NULL, 0, 2};
    vector y = new_vector(f, OUTPUT, 2, true), padded = new_vector(f, OUTPUT, 4, true);

    DESCRIBE(f, "empty");
    RUN(f, hy_blas_axpy, 0, one, none, none);
    RUN(f, hy_blas_axpy_batched, 4, NULL, none, NULL, none, NULL, 0);
    RUN(f, hy_blas_gemv, HY_COL_MAJOR, HY_NO_TRANS, 2, 0, one, no_matrix, none, zero, y.argument);
    RUN(f, hy_blas_tpsv, HY_COL_MAJOR, HY_UPPER, HY_TRANS, HY_UNIT, 0, (hy_array){0}, none);
    RUN(f, hy_blas_ger, HY_COL_MAJOR, 2, 0, one, y.argument, none, no_matrix);
    RUN(f, hy_blas_dot, 0, none, none, array_of(&y.buffer));
    RUN(f, hy_blas_padcopy, HY_COL_MAJOR, HY_NO_TRANS, HY_KEEP_ALL, 0, 2, one, no_matrix, 2, 2,
        (hy_matrix){padded.argument.memory, padded.argument.offset, 2});
    expect_element(&y, 0, 0, 0);
    for (int i = 0; i < 4; i++)
        expect_element(&padded, i, 0, 0);
    verify_vector(f, &y);
    verify_vector(f, &padded);
}

/* The kernels' indexing is the same in every precision, and halves need the least memory: 8.6 GB.
 */
static void test_indices_past_32_bits(void **state)
{
    const int64_t n = ((int64_t)1 << 32) + 24, step = n / 2;
    const size_t bytes = (size_t)n * sizeof(uint16_t);
    fixture *f = *state;
    hy_device *dev = f->blas->device->dev;
    hy_mem *big = NULL, *index = NULL;
    int64_t found = 0;

    if (f->precision != HY_HALF || !(hy_test_full() || hy_device_describe(dev)->is_gpu) ||
        f->blas->device->info.global_bytes < 4 * bytes)
        skip();
    HY_EXPECT_OK(hy_mem_alloc_async(f->blas->stream, &big, bytes, &err));
    HY_EXPECT_OK(hy_mem_alloc(dev, &index, 1, sizeof found, &err));
    void *memory = hy_mem_native(big);
    const hy_vector all = {memory, 0, 1}, spread = {memory, step - 1, step};
    const hy_matrix a = {memory, step - 2, step};
    vector x = vector_from(f, (const number[]){1, 2}, 2, 1), out = new_vector(f, OUTPUT, 9, true);
    const hy_array at = array_of(&out.buffer);

    /* The last element of each half of the memory becomes 2 and 4. So A is (0, 0; 2, 4). */
    DESCRIBE(f, "large");
    RUN(f, hy_blas_scal, n, zero, all);
    RUN(f, hy_blas_copy, 2, x.argument, spread);
    RUN(f, hy_blas_scal, n, (hy_scalar){2, 0}, all);
    RUN(f, hy_blas_find, HY_ABS_MAX, n, all, (hy_array){hy_mem_native(index), 0});
    RUN(f, hy_blas_dot, n, all, all, at);
    RUN(f, hy_blas_gemv, HY_COL_MAJOR, HY_NO_TRANS, 2, 2, one, a, x.argument, zero,
        (hy_vector){at.memory, at.offset + 1, 1});
    RUN(f, hy_blas_gemv, HY_COL_MAJOR, HY_TRANS, step, 2, one, (hy_matrix){memory, 0, step}, all,
        zero, (hy_vector){at.memory, at.offset + 3, 1});
    /* Adding x x^T gives (1, 2; 4, 8). */
    RUN(f, hy_blas_ger, HY_COL_MAJOR, 2, 2, one, x.argument, x.argument, a);
    RUN(f, hy_blas_omatcopy, HY_COL_MAJOR, HY_TRANS, 2, 2, one, a,
        (hy_matrix){at.memory, at.offset + 5, 2});
    for (int i = 0; i < 9; i++)
        expect_element(&out, i, (const double[]){20, 0, 10, 4, 8, 1, 2, 4, 8}[i], 0);
    verify_vector(f, &out);
    verify_vector(f, &x);
    HY_EXPECT_OK(hy_mem_read(index, 0, &found, 1, sizeof found, &err));
    assert_int_equal(found, n - 1);
    hy_mem_free(big);
    hy_mem_free(index);
}

static void refuse_other_cuda_context(void *driver, hy_blas *blas)
{
    int (*create_context)(void **context, unsigned flags, int device) = NULL;
    int (*create_stream)(void **stream, unsigned flags) = NULL;
    int (*destroy_context)(void *context) = NULL;
    void *context = NULL, *stream = NULL;

    *(void **)&create_context = dlsym(driver, "cuCtxCreate_v2");
    *(void **)&create_stream = dlsym(driver, "cuStreamCreate");
    *(void **)&destroy_context = dlsym(driver, "cuCtxDestroy_v2");
    assert_int_equal(create_context(&context, 0, 0), 0);
    assert_int_equal(create_stream(&stream, 0), 0);
    HY_EXPECT_ERROR(hy_blas_set_queue(blas, stream, &err), "another CUDA context");
    HY_EXPECT_OK(hy_blas_set_queue(blas, NULL, &err));
    destroy_context(context);
}

/* With the stream's context current for the moment, as it is in a CUDA program. */
static hy_blas *create_on_cuda(void *stream)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY), *context = NULL;
    int (*context_of)(void *stream, void **context) = NULL;
    int (*set_current)(void *context) = NULL;
    hy_blas *blas = NULL;

    *(void **)&context_of = dlsym(driver, "cuStreamGetCtx");
    *(void **)&set_current = dlsym(driver, "cuCtxSetCurrent");
    assert_int_equal(context_of(stream, &context), 0);
    set_current(context);
    HY_EXPECT_OK(hy_blas_create_cuda(stream, &blas, &err));
    refuse_other_cuda_context(driver, blas);
    set_current(NULL);
    dlclose(driver);
    return blas;
}

/* Each OpenCL device that is opened has a context of its own. */
static void refuse_other_context(fixture *f, hy_blas *blas, hy_vector own)
{
    hy_device *other = NULL;
    hy_stream *stream = NULL;
    hy_mem *mem = NULL;

    if (f->blas->device->info.backend != HY_BACKEND_OPENCL)
        return;
    HY_EXPECT_OK(hy_device_open(f->blas->device->info.spec, 0, &other, &err));
    HY_EXPECT_OK(hy_stream_create(other, false, &stream, &err));
    HY_EXPECT_OK(hy_mem_alloc(other, &mem, 2, sizeof(number), &err));
    HY_EXPECT_ERROR(hy_blas_set_queue(blas, hy_stream_native(stream), &err),
                    "another OpenCL context");
    HY_EXPECT_ERROR(
        hy_blas_copy(blas, f->precision, 2, (hy_vector){hy_mem_native(mem), 0, 1}, own, &err),
        "another context");
    hy_mem_free(mem);
    hy_stream_destroy(stream);
    hy_device_close(other);
}

static void test_public_handle(void **state)
{
    fixture *f = *state;
    void *queue = hy_stream_native(f->blas->stream);
    vector x = vector_from(f, (const number[]){1, 2}, 2, 1);
    hy_blas *blas = NULL;

    HY_EXPECT_ERROR(hy_blas_create_opencl(NULL, &blas, &err), "queue");
    assert_null(blas);
    if (f->blas->device->info.backend == HY_BACKEND_CUDA) {
        blas = create_on_cuda(queue);
    } else {
        HY_EXPECT_OK(hy_blas_create_opencl(queue, &blas, &err));
        HY_EXPECT_ERROR(hy_blas_set_queue(blas, NULL, &err), "");
    }
    refuse_other_context(f, blas, x.argument);
    HY_EXPECT_OK(hy_blas_set_queue(blas, queue, &err));
    HY_EXPECT_ERROR(hy_blas_scal(blas, f->precision, 999, zero, x.argument, &err), "x spans");
    HY_EXPECT_OK(hy_blas_scal(blas, f->precision, 2, (hy_scalar){3, 0}, x.argument, &err));
    expect_element(&x, 0, 3, 0);
    expect_element(&x, 1, 6, 0);
    verify_vector(f, &x);
    hy_blas_destroy(blas);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(test_bad_arguments_change_nothing),
    cmocka_unit_test(test_overlapping_outputs_are_refused),
    cmocka_unit_test(test_interleaved_operands_pass),
    cmocka_unit_test(test_empty_problems),
    cmocka_unit_test(test_indices_past_32_bits),
    cmocka_unit_test(test_public_handle),
};

const suite edges_suite = {tests, HY_COUNT(tests)};

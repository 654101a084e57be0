/* Each GEMM kernel and each way of cutting a product, at its edges. A CPU device poses as a GPU
 * here, so that the portable GPU kernels are tested on any machine. */

#include "blas3/fixture.h"
#include "blas3/oracle.h"

#include <stdio.h>

static void impose(fixture *f, hy_precision precision, hy_gemm_variant variant)
{
    HY_EXPECT_OK(hy_tuning_impose(&f->device, precision, &variant, &err));
}

/* The flags that pick a kernel. */
typedef struct {
    hy_transpose trans_a, trans_b;
    bool aligned;
} kernel_flags;

static level3_case case_with(fixture *f, routine which, hy_precision precision, kernel_flags flags)
{
    level3_case c = random_case(which, precision, 100, &f->seed);

    c.layout = HY_COL_MAJOR;
    c.trans_a = flags.trans_a;
    c.trans_b = flags.trans_b;
    c.aligned = flags.aligned;
    c.alpha = c.alpha == 0 ? 1 : c.alpha;
    return c;
}

/* Whole tiles, one element more and one less, a ring of stages gone round twice, and a split k. */
static void check_edges(fixture *f, hy_precision precision, hy_gemm_variant v, kernel_flags flags)
{
    const int ring = 2 * v.stages * v.tile_k;
    const int sizes[][3] = {{1, 1, 1},
                            {v.tile_m, v.tile_n, v.tile_k},
                            {2 * v.tile_m + 1, v.tile_n + 1, ring + 1},
                            {v.tile_m - 1, 2 * v.tile_n - 1, ring - 1},
                            {v.tile_m + 3, 17 * v.tile_n + 2, 3},
                            {v.tile_m + 3, v.tile_n, 700},
                            {9, 7, 5000}};

    for (size_t i = 0; i < HY_COUNT(sizes); i++) {
        level3_case c = case_with(f, i % 2 ? STRIDED : GEMM, precision, flags);

        c.m = sizes[i][0];
        c.n = sizes[i][1];
        c.k = sizes[i][2];
        check_case(&f->blas, c, &f->seed);
    }
    /* A triangle with whole tiles on either side of its edge. */
    if ((flags.trans_a == HY_NO_TRANS) != (flags.trans_b == HY_NO_TRANS)) {
        const bool hermitian = flags.trans_a == HY_CONJ_TRANS || flags.trans_b == HY_CONJ_TRANS;
        level3_case c = case_with(f, hermitian ? HERK : SYRK, precision, flags);

        c.n = 3 * HY_MAX(v.tile_m, v.tile_n) + 1;
        c.k = c.n < 300 ? 600 : c.k;
        check_case(&f->blas, c, &f->seed);
    }
}

/* On PoCL each costs a compile, so one set of flags goes with each. */
static const struct {
    hy_precision precision;
    hy_gemm_variant variant;
    kernel_flags flags;
} portable[] = {
    {HY_SINGLE, {HY_GEMM_TILE, 128, 64, 8, 8, 8, 2, 2}, {HY_NO_TRANS, HY_NO_TRANS, true}},
    {HY_SINGLE, {HY_GEMM_TILE, 16, 32, 2, 2, 1, 3, 2}, {HY_TRANS, HY_TRANS, false}},
    {HY_DOUBLE, {HY_GEMM_TILE, 32, 16, 4, 4, 2, 4, 2}, {HY_NO_TRANS, HY_TRANS, true}},
    {HY_HALF, {HY_GEMM_TILE, 32, 32, 4, 4, 4, 2, 2}, {HY_TRANS, HY_NO_TRANS, true}},
    {HY_COMPLEX_SINGLE, {HY_GEMM_TILE, 8, 16, 4, 2, 2, 2, 2}, {HY_CONJ_TRANS, HY_NO_TRANS, true}},
    {HY_COMPLEX_DOUBLE, {HY_GEMM_TILE, 16, 8, 2, 2, 2, 2, 2}, {HY_NO_TRANS, HY_CONJ_TRANS, false}},
};

static void test_portable_variant(void **state)
{
    fixture *f = *state;

    pose_as_gpu(f);
    impose(f, portable[f->index].precision, portable[f->index].variant);
    check_edges(f, portable[f->index].precision, portable[f->index].variant,
                portable[f->index].flags);
}

static void test_shipped_variant(void **state)
{
    static const kernel_flags flags[] = {{HY_NO_TRANS, HY_NO_TRANS, true},
                                         {HY_NO_TRANS, HY_CONJ_TRANS, true},
                                         {HY_CONJ_TRANS, HY_NO_TRANS, true},
                                         {HY_TRANS, HY_TRANS, false}};
    fixture *f = *state;
    const int index = f->index / HY_SHAPES, shape = f->index % HY_SHAPES;
    hy_tuning shipped;

    if (!is_thorough(f))
        skip();
    pose_as_gpu(f);
    hy_tuning_defaults(&f->device.info, &shipped);
    impose(f, hy_precision_at(index), shipped.gemm[index][shape]);
    for (size_t i = 0; i < HY_COUNT(flags); i++)
        check_edges(f, hy_precision_at(index), shipped.gemm[index][shape], flags[i]);
}

/* The narrow vectors of other processors, with tiles and stages small enough to need many. */
static void test_cpu_variant(void **state)
{
    fixture *f = *state;
    const hy_precision precision = f->index ? HY_COMPLEX_DOUBLE : HY_SINGLE;
    const hy_gemm_variant variant = {HY_GEMM_CPU, 48, 30, 16, f->index ? 4 : 16, 3, 1, 1};

    if (f->device.info.is_gpu)
        skip();
    impose(f, precision, variant);
    for (int i = 0; i < 4 * ROUTINES; i++)
        check_case(&f->blas, random_case((routine)(i / 4), precision, 100, &f->seed), &f->seed);
}

/* Every routine on the GPU's path, within limits on groups and local memory. */
static void test_limits(void **state)
{
    static const struct {
        int group_size;
        size_t local_bytes;
    } limits[] = {{16, 2048}, {1, 1024}, {64, 16384}, {1024, 32768}};
    fixture *f = *state;
    hy_device_info *info = &f->device.info;
    const hy_precision precision = hy_precision_at(is_thorough(f) ? f->index % HY_PRECISIONS : 0);
    hy_device *limited;
    hy_blas blas = {.device = &f->device};
    char number[24];

    if (f->index > 0 && !is_thorough(f))
        skip();
    /* The device then refuses any launch that passes them. */
    snprintf(number, sizeof number, "%d", limits[f->index % HY_COUNT(limits)].group_size);
    setenv("HALYARD_MAX_GROUP_SIZE", number, 1);
    snprintf(number, sizeof number, "%zu", limits[f->index % HY_COUNT(limits)].local_bytes);
    setenv("HALYARD_MAX_LOCAL_BYTES", number, 1);
    HY_EXPECT_OK(hy_device_open(info->spec, 0, &limited, &err));
    unsetenv("HALYARD_MAX_GROUP_SIZE");
    unsetenv("HALYARD_MAX_LOCAL_BYTES");
    f->device.dev = limited;
    *info = *hy_device_describe(limited);
    pose_as_gpu(f);
    HY_EXPECT_OK(hy_stream_create(limited, false, &blas.stream, &err));
    for (int i = 0; i < 3 * ROUTINES; i++) {
        level3_case c = random_case((routine)(i / 3), precision, 70, &f->seed);

        c.k = i == 0 ? 600 : c.k;
        check_case(&blas, c, &f->seed);
    }
    check_convolution(&blas, precision, &f->seed);
    hy_stream_destroy(blas.stream);
    hy_device_close(limited);
}

/* A factor that is too large to pack at once is cut by batches, by lines and at last along k. */
static void test_packing_limit(void **state)
{
    fixture *f = *state;
    const hy_precision precision = HY_COMPLEX_SINGLE;

    pose_as_gpu(f);
    impose(f, precision, portable[4].variant);
    tuning_of(f)->packing_limit = 8192;
    for (int i = 0; i < 12; i++) {
        level3_case c = random_case(i % 2 ? HEMM : SYMM, precision, 150, &f->seed);

        c.alpha = 1 + I;
        check_case(&f->blas, c, &f->seed);
        check_convolution(&f->blas, precision, &f->seed);
    }
}

/* Triangles of several blocks, in the GPU's kernel. */
static void test_triangles(void **state)
{
    fixture *f = *state;

    if (f->index > 0 && !is_thorough(f))
        skip();
    pose_as_gpu(f);
    for (int i = 0; i < 8; i++) {
        level3_case c = random_case(i % 2 ? TRSM : TRMM, hy_precision_at(f->index), 40, &f->seed);

        *(c.side == HY_LEFT ? &c.m : &c.n) = i < 6 ? random_in(&f->seed, 200, 256) : 300;
        check_case(&f->blas, c, &f->seed);
    }
}

/* The slices of a split k are added in a fixed order. */
static void test_split_repeats(void **state)
{
    enum { SIDE = 40, K = 20000 };
    fixture *f = *state;
    hy_sample values;
    hy_mem *a = NULL, *c = NULL;
    float result[2][SIDE * SIDE];

    pose_as_gpu(f);
    impose(f, HY_SINGLE, portable[0].variant);
    HY_EXPECT_OK(hy_sample_create(HY_SINGLE, 1, &values, &err));
    HY_EXPECT_OK(hy_sample_upload(&values, f->device.dev, (size_t)SIDE * K, &a, &err));
    HY_EXPECT_OK(hy_mem_alloc(f->device.dev, &c, HY_COUNT(result[0]), sizeof(float), &err));
    for (int i = 0; i < 10; i++) {
        HY_EXPECT_OK(hy_blas_gemm(&f->blas, HY_SINGLE, HY_COL_MAJOR, HY_NO_TRANS, HY_NO_TRANS, SIDE,
                                  SIDE, K, (hy_scalar){1, 0},
                                  (hy_matrix){hy_mem_native(a), 0, SIDE},
                                  (hy_matrix){hy_mem_native(a), 0, K}, (hy_scalar){0, 0},
                                  (hy_matrix){hy_mem_native(c), 0, SIDE}, &err));
        HY_EXPECT_OK(hy_stream_wait(f->blas.stream, &err));
        HY_EXPECT_OK(hy_mem_read(c, 0, result[i > 0], HY_COUNT(result[0]), sizeof(float), &err));
        assert_memory_equal(result[0], result[i > 0], sizeof result[0]);
    }
    hy_mem_free(a);
    hy_mem_free(c);
    hy_sample_destroy(&values);
}

int main(int argc, char **argv)
{
    const level3_test tests[] = {
        {"portable", test_portable_variant, HY_COUNT(portable)},
        {"shipped", test_shipped_variant, HY_PRECISIONS * HY_SHAPES},
        {"cpu", test_cpu_variant, 2},
        {"limits", test_limits, 2 * HY_PRECISIONS},
        {"packing_limit", test_packing_limit, 1},
        {"triangles", test_triangles, HY_PRECISIONS},
        {"split_repeats", test_split_repeats, 1},
    };

    return run_level3_tests(tests, HY_COUNT(tests), argc, argv);
}

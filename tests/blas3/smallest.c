/* The smallest problems that reach each path of the portable level-3 kernels. They are for
 * tests/portability, whose simulator of a GPU cannot finish the other tests. */
#include "blas/level3/plan.h"
#include "blas3/fixture.h"
#include "blas3/oracle.h"

static const hy_gemm_variant small_tiles = {HY_GEMM_TILE, 16, 8, 4, 4, 2, 2, 2};

static void impose(fixture *f, hy_precision precision, hy_gemm_variant variant)
{
    HY_EXPECT_OK(hy_tuning_impose(&f->device, precision, &variant, &err));
}

/* With random flags, and an alpha that leaves work to do. */
static void check_shape(fixture *f, routine which, hy_precision precision, int m, int n, int k)
{
    level3_case c = random_case(which, precision, 1, &f->seed);

    c.m = m;
    c.n = n;
    c.k = k;
    c.batches = HY_MIN(c.batches, 2);
    c.alpha = c.alpha == 0 ? 1 : c.alpha;
    c.layout = which == GEMM ? HY_COL_MAJOR : c.layout;
    c.side = which == TRMM || which == TRSM ? (m > n ? HY_LEFT : HY_RIGHT) : c.side;
    check_case(&f->blas, c, &f->seed);
}

/* Whole and ragged tiles, and several stages. */
static void test_routines(void **state)
{
    fixture *f = *state;
    const hy_precision precision = hy_precision_at(f->index);
    const hy_gemm_variant small_for_cpu = {HY_GEMM_CPU, 16, 6, 16, 8, 3, 1, 1};

    impose(f, precision, f->device.info.is_gpu ? small_tiles : small_for_cpu);
    for (int which = 0; which < ROUTINES; which++)
        check_shape(f, (routine)which, precision, 19, 17, 18);
    check_convolution(&f->blas, precision, &f->seed);
}

/* The device's own variants, for narrow and for wide numbers, twice round their ring of stages. */
static void test_shipped_variant(void **state)
{
    fixture *f = *state;
    const hy_precision precision = f->index < HY_SHAPES ? HY_SINGLE : HY_COMPLEX_DOUBLE;
    const int shape = f->index % HY_SHAPES;

    if (!f->device.info.is_gpu && shape != HY_SHAPE_LARGE)
        skip();

    const hy_gemm_variant v = tuning_of(f)->gemm[hy_precision_index(precision)][shape];

    impose(f, precision, v);
    if (v.family == HY_GEMM_CPU)
        check_shape(f, GEMM, precision, v.item_m + 1, v.item_n + 1, v.tile_k + 1);
    else
        check_shape(f, GEMM, precision, v.tile_m + 1, v.tile_n, 2 * v.stages * v.tile_k - 1);
}

/* A few slices of k, and so many that work-items share them. */
static void test_split(void **state)
{
    fixture *f = *state;
    const hy_precision precision = f->index ? HY_HALF : HY_SINGLE;

    pose_as_gpu(f);
    impose(f, precision, small_tiles);
    check_shape(f, STRIDED, precision, 9, 7, 900);
    check_shape(f, GEMM, precision, 3, 2, 2500);
}

/* More rows than the largest block; then more vectors than a group takes. */
static void test_triangles(void **state)
{
    fixture *f = *state;
    const routine which = f->index % 2 ? TRSM : TRMM;
    const hy_precision precision = hy_precision_at(f->index / 2);

    check_shape(f, which, precision, precision == HY_SINGLE ? 259 : 131, 2, 1);
    check_shape(f, which, precision, 35, 36, 1);
}

/* Only NVIDIA's tensor cores need int8 packed, but any device can pack it. */
static void test_int8_packing(void **state)
{
    enum { LINES = 134, K = 35, LD = 144, PACKED_LD = 48 };
    fixture *f = *state;
    hy_call call = hy_call_begin_mixed(&f->blas, "pack", HY_INT8_TO_INT32, NULL);
    hy_factor factor = {.at = {.ld = LD, .aligned = true}};
    uint8_t stored[K][LD], packed[LINES][PACKED_LD];
    hy_mem *mem = NULL;

    for (int e = 0; e < K * LD; e++)
        stored[e / LD][e % LD] = (uint8_t)hy_test_random(&f->seed);
    HY_EXPECT_OK(hy_mem_from(f->device.dev, &mem, stored, sizeof stored, 1, &err));
    factor.mem = mem;
    assert_non_null(hy_gemm_pack(&call, &(hy_gemm_variant){.family = HY_GEMM_MMA},
                                 &(hy_product){.k = K, .batches = 1}, &factor, LINES));
    HY_EXPECT_OK(hy_stream_wait(f->blas.stream, &err));
    HY_EXPECT_OK(hy_mem_read(factor.mem, 0, packed, sizeof packed, 1, &err));
    for (int line = 0; line < LINES; line++)
        for (int l = 0; l < PACKED_LD; l++)
            assert_int_equal(packed[line][l], l < K ? stored[l][line] : 0);
    hy_call_give_back(&call, factor.mem);
    assert_int_equal(hy_call_end(&call), HY_OK);
    hy_mem_free(mem);
}

/* One tile from bfloat16 pieces, on a CPU that has as much local memory as Hopper. */
static void test_pieces(void **state)
{
    fixture *f = *state;

    if (f->device.info.is_gpu || !hy_pieces_can_run(&f->device.info))
        skip();
    pose_as_gpu(f);
    impose(f, HY_SINGLE, small_tiles);
    tuning_of(f)->pieces = HY_PIECES_ALWAYS;
    check_shape(f, GEMM, HY_SINGLE, 19, 17, 40);
}

int main(int argc, char **argv)
{
    const level3_test tests[] = {
        {"routines", test_routines, HY_PRECISIONS},
        {"shipped", test_shipped_variant, 2 * HY_SHAPES},
        {"split", test_split, 2},
        {"triangles", test_triangles, 2 * HY_PRECISIONS},
        {"int8_packing", test_int8_packing, 1},
        {"pieces", test_pieces, 1},
    };

    return run_level3_tests(tests, HY_COUNT(tests), argc, argv);
}

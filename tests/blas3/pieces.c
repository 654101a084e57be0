/* Single-precision products from bfloat16 pieces, against the kernel of plain multiply-adds.
 *
 * On a Hopper GPU the products are large, and the library chooses the pieces itself. A CPU is made
 * to use them for one tile, and emulates the tensor cores' truncation. */
#include "blas/level3/plan.h"
#include "blas3/fixture.h"
#include "blas3/oracle.h"

#include <float.h>

/* A factor repeats so many lines, which keeps the exact product cheap. */
enum { LINES = 31, RESULTS = LINES * LINES };

static bool is_real_gpu(const fixture *f)
{
    return hy_device_describe(f->device.dev)->is_gpu;
}

/* With one compute unit, k is not split, as it is not in a large product. */
static void prepare(fixture *f, hy_precision precision)
{
    const hy_device_info *info = &f->device.info;

    if (!hy_pieces_can_run(info) || (info->is_gpu ? info->nvidia_arch != 90 : !info->has_double))
        skip();
    if (!is_real_gpu(f)) {
        pose_as_gpu(f);
        f->device.info.compute_units = 1;
        HY_EXPECT_OK(hy_tuning_impose(
            &f->device, precision, &(hy_gemm_variant){HY_GEMM_TILE, 32, 32, 4, 4, 4, 2, 1}, &err));
    }
}

/* Both factors lie along k. Sizes count floats, of which a complex element has two. */
typedef struct {
    hy_precision precision;
    int parts, k, side;
    size_t length; /* Of a line. */
    float *a, *b;  /* [LINES][length] */
} problem;

static problem make_problem(fixture *f, hy_precision precision, int real_depth)
{
    const int parts = hy_is_complex(precision) ? 2 : 1;

    prepare(f, precision);

    problem p = {.precision = precision,
                 .parts = parts,
                 .k = real_depth / parts,
                 .side = is_real_gpu(f) ? 2048 : LINES,
                 .length = (size_t)real_depth};

    HY_EXPECT_OK(HY_NEW(&p.a, LINES * p.length, &err));
    HY_EXPECT_OK(HY_NEW(&p.b, LINES * p.length, &err));
    for (size_t i = 0; i < LINES * p.length; i++) {
        p.a[i] = (float)hy_test_uniform(&f->seed, -1, 1);
        p.b[i] = (float)hy_test_uniform(&f->seed, -1, 1);
    }
    return p;
}

static void destroy_problem(problem *p)
{
    free(p->a);
    free(p->b);
}

static hy_mem *upload_repeated(fixture *f, const problem *p, const float *lines)
{
    const size_t count = (size_t)p->side * p->length;
    hy_mem *mem = NULL;

    HY_EXPECT_OK(hy_mem_alloc(f->device.dev, &mem, count, sizeof(float), &err));
    HY_EXPECT_OK(hy_mem_write(mem, 0, lines, LINES * p->length, sizeof(float), &err));
    for (size_t done = LINES * p->length; done < count; done *= 2)
        hy_mem_copy_async(f->blas.stream, mem, done, mem, 0, HY_MIN(done, count - done),
                          sizeof(float));
    return mem;
}

/* Gives the first LINES by LINES results. Their repeats in the rest of C must have the same bits.
 */
static void multiply(fixture *f, const problem *p, bool with_pieces, float result[2 * RESULTS])
{
    const size_t side = (size_t)p->side, parts = (size_t)p->parts;
    hy_mem *a = upload_repeated(f, p, p->a), *b = upload_repeated(f, p, p->b), *c = NULL;
    float *all = NULL;

    tuning_of(f)->pieces = !with_pieces     ? HY_PIECES_NEVER
                           : is_real_gpu(f) ? HY_PIECES_WHERE_FASTER
                                            : HY_PIECES_ALWAYS;
    HY_EXPECT_OK(HY_NEW(&all, side * side * parts, &err));
    HY_EXPECT_OK(hy_mem_alloc(f->device.dev, &c, side * side * parts, sizeof(float), &err));
    HY_EXPECT_OK(hy_blas_gemm(&f->blas, p->precision, HY_COL_MAJOR, HY_TRANS, HY_NO_TRANS, p->side,
                              p->side, p->k, (hy_scalar){1, 0},
                              (hy_matrix){hy_mem_native(a), 0, p->k},
                              (hy_matrix){hy_mem_native(b), 0, p->k}, (hy_scalar){0, 0},
                              (hy_matrix){hy_mem_native(c), 0, p->side}, &err));
    HY_EXPECT_OK(hy_stream_wait(f->blas.stream, &err));
    HY_EXPECT_OK(hy_mem_read(c, 0, all, side * side * parts, sizeof(float), &err));
    for (size_t j = 0; j < LINES; j++)
        memcpy(result + j * LINES * parts, all + j * side * parts, LINES * parts * sizeof(float));
    for (size_t j = 0; j < side; j++) {
        for (size_t i = 0; i < side; i += LINES)
            assert_memory_equal(all + (j * side + i) * parts, result + j % LINES * LINES * parts,
                                HY_MIN(LINES, side - i) * parts * sizeof(float));
    }
    free(all);
    hy_mem_free(a);
    hy_mem_free(b);
    hy_mem_free(c);
}

/* Float e of the result in double precision, and the sum of the sizes of its terms. */
static double exact(const problem *p, int e, double *size)
{
    const int element = e / p->parts, imaginary = e % p->parts;
    const float *a = p->a + (size_t)(element % LINES) * p->length,
                *b = p->b + (size_t)(element / LINES) * p->length;
    double sum = 0, sizes = 0;

    for (size_t l = 0; l < p->length; l++) {
        const double term = (double)a[l ^ (size_t)imaginary] * b[l];

        sum += p->parts == 2 && !imaginary && l % 2 ? -term : term;
        sizes += fabs(term);
    }
    *size = sizes;
    return sum;
}

typedef enum {
    RANDOM,
    POSITIVE,
    CANCELLING,
    BADLY_SCALED,
    POSITIVE_SCALED,
    GRADED,
    NEIGHBOURS_CANCEL,
    TINY,
    VAST,
    KINDS
} kind;

/* Sizes from 2^-range to 2^range. */
static float scattered(fixture *f, float sign, double range)
{
    return copysignf((float)exp2(hy_test_uniform(&f->seed, -range, range)), sign);
}

static void shape_data(fixture *f, problem *p, kind which)
{
    const size_t back = which == CANCELLING ? p->length / 2 : (size_t)p->parts;

    for (size_t i = 0; i < LINES * p->length; i++) {
        float *a = p->a + i, *b = p->b + i;
        const size_t l = i % p->length;

        if (which == POSITIVE) {
            *a = fabsf(*a);
            *b = fabsf(*b);
        } else if ((which == CANCELLING || which == NEIGHBOURS_CANCEL) && l / back % 2) {
            *a = *(a - back);
            *b = -*(b - back) * (1 + 1e-4F * *b);
        } else if (which == BADLY_SCALED || which == POSITIVE_SCALED) {
            *a = scattered(f, which == BADLY_SCALED ? *a : 1, 20);
            *b = scattered(f, which == BADLY_SCALED ? *b : 1, 20);
        } else if (which == GRADED) { /* The last terms dominate, which favours multiply-adds. */
            *a = fabsf(*a) * (float)exp2(60.0 * (double)l / (double)p->length - 10);
            *b = fabsf(*b);
        } else if (which == TINY || which == VAST) { /* The ends of the range that pieces take. */
            *a = scattered(f, *a, 1) * (which == TINY ? 0x1p-54F : 0x1p47F);
            *b = scattered(f, *b, 1) * (which == TINY ? 0x1p-46F : 0x1p55F);
        }
    }
}

/* Errors are relative to the sum of the sizes of an element's terms, as in the usual bound. */
static void test_accuracy(void **state)
{
    static const int depths[] = {1024, 4096, 262144};
    fixture *f = *state;
    const kind which = (kind)(f->index % KINDS);
    const hy_precision precision = f->index / KINDS % 2 ? HY_COMPLEX_SINGLE : HY_SINGLE;
    const int depth = depths[f->index / KINDS / 2];
    float result[2][2 * RESULTS];
    double mean[2] = {0, 0}, worst[2] = {0, 0}, size;

    if (depth == depths[2] ? !is_real_gpu(f) || which > BADLY_SCALED
                           : !is_thorough(f) && f->index > KINDS)
        skip();

    problem p = make_problem(f, precision, depth);

    shape_data(f, &p, which);
    multiply(f, &p, false, result[0]);
    multiply(f, &p, true, result[1]);
    for (int e = 0; e < RESULTS * p.parts; e++) {
        const double expected = exact(&p, e, &size);

        for (int pieces = 0; pieces < 2; pieces++) {
            const double error = fabs(result[pieces][e] - expected) / size / (FLT_EPSILON / 2);

            mean[pieces] += error / (RESULTS * p.parts);
            worst[pieces] = HY_MAX(worst[pieces], error);
        }
    }
    print_message(
        "kind %d, precision %d, depth %d: mean %.3g for %.3g, worst %.3g for %.3g unit roundoffs\n",
        which, precision, depth, mean[1], mean[0], worst[1], worst[0]);
    destroy_problem(&p);
    assert_true(mean[1] < mean[0]);
    assert_true(worst[1] <= worst[0]);
}

/* First whole numbers of 12 bits times others of 4. Then a permutation in B's even lines, whose odd
 * lines keep B from counting as sparse. */
static void test_exact_products(void **state)
{
    fixture *f = *state;
    problem p = make_problem(f, HY_SINGLE, 1024);
    float result[2 * RESULTS];
    double size;

    for (size_t i = 0; i < LINES * p.length; i++) {
        const size_t line = i / p.length;

        if (f->index == 0) {
            p.a[i] = rintf(4095 * p.a[i]);
            p.b[i] = rintf(8 * p.b[i]);
        } else if (line % 2 == 0) {
            p.b[i] = (float)(i % p.length == line * 33);
        }
    }
    multiply(f, &p, true, result);
    for (int e = 0; e < RESULTS; e++) {
        if (f->index == 0 || e / LINES % 2 == 0)
            HY_EXPECT_NEAR("an element", result[e], exact(&p, e, &size), 0);
    }
    destroy_problem(&p);
}

/* Values that pieces cannot take, and a sparse factor, give the bits of the plain kernel. */
static void test_fallback(void **state)
{
    static const float unusual[][2] = {{INFINITY, 1},        {1, NAN},
                                       {0x1p-140F, 1},       {FLT_MAX, 0},
                                       {0x1p-60F, 0x1p-60F}, {0x1p64F, 0x1p64F}};
    fixture *f = *state;
    problem p = make_problem(f, f->index == 1 ? HY_COMPLEX_SINGLE : HY_SINGLE, 1024);
    float result[2][2 * RESULTS];

    if (f->index < (int)HY_COUNT(unusual)) {
        p.a[5 * p.length + 700] = unusual[f->index][0];
        p.b[9 * p.length + 700] = unusual[f->index][1];
    } else {
        for (size_t i = 0; i < LINES * p.length; i++)
            p.a[i] *= (float)(i % 19 == 0);
    }
    multiply(f, &p, false, result[0]);
    multiply(f, &p, true, result[1]);
    assert_memory_equal(result[0], result[1], (size_t)p.parts * RESULTS * sizeof(float));
    destroy_problem(&p);
}

/* Every routine, with ragged tiles. The last rounds have so little scratch memory that products are
 * cut. */
static void test_routines(void **state)
{
    fixture *f = *state;
    const routine which = (routine)(f->index % ROUTINES);
    const hy_precision precision = f->index / ROUTINES ? HY_COMPLEX_SINGLE : HY_SINGLE;
    const int rounds = is_real_gpu(f) ? 6 : 2;

    if (!is_thorough(f) && which != STRIDED && which != HERK)
        skip();
    prepare(f, precision);
    tuning_of(f)->pieces = HY_PIECES_ALWAYS;
    if (which == STRIDED)
        check_convolution(&f->blas, precision, &f->seed);
    for (int i = 0; i < rounds; i++) {
        level3_case c = random_case(which, precision, is_real_gpu(f) ? 520 : 150, &f->seed);

        c.alpha = c.alpha == 0 ? 1 : c.alpha;
        if (i == rounds - 1)
            tuning_of(f)->packing_limit = is_real_gpu(f) ? 1 << 18 : 1 << 16;
        check_case(&f->blas, c, &f->seed);
    }
}

int main(int argc, char **argv)
{
    const level3_test tests[] = {
        {"accuracy", test_accuracy, 6 * KINDS},
        {"exact", test_exact_products, 2},
        {"fallback", test_fallback, 7},
        {"routines", test_routines, 2 * ROUTINES},
    };

    return run_level3_tests(tests, HY_COUNT(tests), argc, argv);
}

#include "blas3/oracle.h"

#include "testing.h"

#include <cblas.h>
#include <stdio.h>

enum { FAR = 1 << 29 };

int random_in(uint64_t *seed, int least, int most)
{
    return least + (int)(hy_test_random(seed) % (uint64_t)(most - least + 1));
}

/* Often at, or next to, a multiple of a tile's size. */
static int random_size(uint64_t *seed, int most)
{
    const int size = random_in(seed, 1, most), unit = 4 << random_in(seed, 0, 6);

    if (size < unit || random_in(seed, 0, 1))
        return size;
    return size / unit * unit + random_in(seed, -1, 1);
}

/* Exact in every precision. */
static double complex random_scalar(uint64_t *seed, hy_precision precision)
{
    const int kind = random_in(seed, 0, 7), re = random_in(seed, 1, 24), im = random_in(seed, 1, 9);

    return kind < 2 ? kind : (re - 12.5) / 8 + (hy_is_complex(precision) ? im / 8.0 * I : 0);
}

level3_case random_case(routine which, hy_precision precision, int most, uint64_t *seed)
{
    level3_case c = {.routine = which, .precision = precision, .batches = 1};

    c.layout = (hy_layout)random_in(seed, HY_ROW_MAJOR, HY_COL_MAJOR);
    c.trans_a = (hy_transpose)random_in(seed, HY_NO_TRANS, HY_CONJ_TRANS);
    c.trans_b = (hy_transpose)random_in(seed, HY_NO_TRANS, HY_CONJ_TRANS);
    c.side = (hy_side)random_in(seed, HY_LEFT, HY_RIGHT);
    c.triangle = (hy_triangle)random_in(seed, HY_UPPER, HY_LOWER);
    c.diagonal = (hy_diagonal)random_in(seed, HY_NON_UNIT, HY_UNIT);
    c.m = random_size(seed, most);
    c.n = random_size(seed, most);
    c.k = random_size(seed, most);
    c.alpha = random_scalar(seed, precision);
    c.beta = random_in(seed, 0, 3) ? random_scalar(seed, precision) : 0;
    c.aligned = random_in(seed, 0, 1);
    if (which == STRIDED || which == LISTED)
        c.batches = random_in(seed, 1, 4);
    return c;
}

static bool is_update(routine which)
{
    return which >= SYRK && which <= HER2K;
}

static bool is_triangular(routine which)
{
    return which == TRMM || which == TRSM;
}

/* Brings the fields in line with what the routine takes. */
static level3_case settled(level3_case c)
{
    const bool hermitian = c.routine == HERK || c.routine == HER2K;

    if (is_update(c.routine)) {
        c.m = c.n;
        if (c.trans_a != HY_NO_TRANS)
            c.trans_a = hermitian ? HY_CONJ_TRANS : HY_TRANS;
        c.alpha = c.routine == HERK ? creal(c.alpha) : c.alpha;
        c.beta = hermitian ? creal(c.beta) : c.beta;
    } else if (c.routine >= SYMM) {
        c.k = c.side == HY_LEFT ? c.m : c.n;
    }
    return c;
}

/* A list goes through the batches backwards, and gives the second an alpha of zero and the third a
 * beta of zero. */

static double complex alpha_of(const level3_case *c, int batch)
{
    return c->routine == LISTED ? c->alpha * (1 - batch) : c->alpha;
}

static double complex beta_of(const level3_case *c, int batch)
{
    return c->routine == LISTED ? c->beta * (2 - batch) : c->beta;
}

/* The triangular routines' B is `c` here, as it is their output. */
typedef struct {
    operand a, b, c;
} operands;

static operand make(const level3_case *c, hy_transpose trans, int rows, int cols, uint64_t *seed)
{
    return operand_create(c->precision, c->layout, trans == HY_NO_TRANS ? rows : cols,
                          trans == HY_NO_TRANS ? cols : rows, c->batches, c->aligned, seed);
}

/* `gap` is 1 to leave out the diagonal. */
static void fill_triangle(operand *x, hy_triangle triangle, int gap, double scale, uint64_t *seed)
{
    operand_fill(x, triangle == HY_LOWER ? gap : -FAR, triangle == HY_LOWER ? FAR : -gap, scale,
                 seed);
}

static void fill_square(const level3_case *c, operand *a, double scale, uint64_t *seed)
{
    if (!is_triangular(c->routine)) {
        fill_triangle(a, c->triangle, 0, scale, seed);
        return;
    }
    /* A dominant diagonal keeps solutions within the range of halves. */
    fill_triangle(a, c->triangle, 1, c->routine == TRSM ? scale / sqrt(c->k) : scale, seed);
    for (int i = 0; i < c->k && c->diagonal == HY_NON_UNIT; i++)
        operand_set(a, operand_index(a, 0, i, i),
                    scale * ((i % 2 ? 1.5 : -1.25) + (i % 5) * I / 2));
}

static operands make_operands(const level3_case *c, uint64_t *seed)
{
    const double factor = c->alpha == 0 ? NAN : 1, old = c->beta == 0 ? NAN : 1;
    operands x = {.c = make(c, HY_NO_TRANS, c->m, c->n, seed)};

    if (c->routine <= LISTED || is_update(c->routine)) {
        x.a = make(c, c->trans_a, c->m, c->k, seed);
        x.b = is_update(c->routine) ? make(c, c->trans_a, c->m, c->k, seed)
                                    : make(c, c->trans_b, c->k, c->n, seed);
        operand_fill(&x.a, -FAR, FAR, factor, seed);
    } else {
        x.a = make(c, HY_NO_TRANS, c->k, c->k, seed);
        x.b = make(c, HY_NO_TRANS, c->m, c->n, seed);
        fill_square(c, &x.a, factor, seed);
    }
    operand_fill(&x.b, -FAR, FAR, factor, seed);
    if (is_update(c->routine))
        fill_triangle(&x.c, c->triangle, 0, old, seed);
    else
        operand_fill(&x.c, -FAR, FAR, is_triangular(c->routine) ? factor : old, seed);
    return x;
}

static hy_scalar scalar(double complex z)
{
    return (hy_scalar){creal(z), cimag(z)};
}

static hy_status call_listed(hy_blas *blas, const level3_case *c, const operands *x, hy_matrix a,
                             hy_matrix b, hy_matrix out, hy_error *err)
{
    hy_scalar alphas[8], betas[8];
    int64_t offsets[3][8];

    assert_true(c->batches <= 8);
    for (int i = 0; i < c->batches; i++) {
        const int64_t batch = c->batches - 1 - i;

        alphas[i] = scalar(alpha_of(c, (int)batch));
        betas[i] = scalar(beta_of(c, (int)batch));
        offsets[0][i] = batch * x->a.stride;
        offsets[1][i] = batch * x->b.stride;
        offsets[2][i] = batch * x->c.stride;
    }
    return hy_blas_gemm_batched(blas, c->precision, c->layout, c->trans_a, c->trans_b, c->m, c->n,
                                c->k, alphas, a, offsets[0], b, offsets[1], betas, out, offsets[2],
                                c->batches, err);
}

static hy_status call_halyard(hy_blas *blas, const level3_case *c, operands *x, hy_error *err)
{
    hy_device *dev = blas->device->dev;
    const hy_matrix a = operand_upload(&x->a, dev), b = operand_upload(&x->b, dev);
    const hy_matrix out = operand_upload(&x->c, dev);
    const hy_scalar alpha = scalar(c->alpha), beta = scalar(c->beta);
    const hy_precision p = c->precision;

    switch (c->routine) {
    case GEMM:
        return hy_blas_gemm(blas, p, c->layout, c->trans_a, c->trans_b, c->m, c->n, c->k, alpha, a,
                            b, beta, out, err);
    case STRIDED:
        return hy_blas_gemm_strided(blas, p, c->layout, c->trans_a, c->trans_b, c->m, c->n, c->k,
                                    alpha, a, x->a.stride, b, x->b.stride, beta, out, x->c.stride,
                                    c->batches, err);
    case LISTED:
        return call_listed(blas, c, x, a, b, out, err);
    case SYMM:
    case HEMM:
        return (c->routine == SYMM ? hy_blas_symm : hy_blas_hemm)(
            blas, p, c->layout, c->side, c->triangle, c->m, c->n, alpha, a, b, beta, out, err);
    case SYRK:
        return hy_blas_syrk(blas, p, c->layout, c->triangle, c->trans_a, c->n, c->k, alpha, a, beta,
                            out, err);
    case HERK:
        return hy_blas_herk(blas, p, c->layout, c->triangle, c->trans_a, c->n, c->k, alpha.re, a,
                            beta.re, out, err);
    case SYR2K:
        return hy_blas_syr2k(blas, p, c->layout, c->triangle, c->trans_a, c->n, c->k, alpha, a, b,
                             beta, out, err);
    case HER2K:
        return hy_blas_her2k(blas, p, c->layout, c->triangle, c->trans_a, c->n, c->k, alpha, a, b,
                             beta.re, out, err);
    default:
        return (c->routine == TRMM ? hy_blas_trmm : hy_blas_trsm)(
            blas, p, c->layout, c->side, c->triangle, c->trans_a, c->diagonal, c->m, c->n, alpha, a,
            out, err);
    }
}

/* One batch of the operands' values, or of their sizes. */
typedef struct {
    double complex alpha, beta;
    const double complex *a, *b;
    double complex *c;
} oracle_data;

/* Halyard's flags have CBLAS's values. TRSM is checked by multiplying back. */
static void call_openblas(const level3_case *c, const operands *x, oracle_data d)
{
    const CBLAS_ORDER order = (CBLAS_ORDER)c->layout;
    const CBLAS_TRANSPOSE trans = (CBLAS_TRANSPOSE)c->trans_a;
    const CBLAS_SIDE side = (CBLAS_SIDE)c->side;
    const CBLAS_UPLO uplo = (CBLAS_UPLO)c->triangle;
    const int lda = x->a.ld, ldb = x->b.ld, ldc = x->c.ld;

    if (c->routine <= LISTED)
        cblas_zgemm(order, trans, (CBLAS_TRANSPOSE)c->trans_b, c->m, c->n, c->k, &d.alpha, d.a, lda,
                    d.b, ldb, &d.beta, d.c, ldc);
    else if (c->routine <= HEMM)
        (c->routine == SYMM ? cblas_zsymm : cblas_zhemm)(order, side, uplo, c->m, c->n, &d.alpha,
                                                         d.a, lda, d.b, ldb, &d.beta, d.c, ldc);
    else if (c->routine == SYRK)
        cblas_zsyrk(order, uplo, trans, c->n, c->k, &d.alpha, d.a, lda, &d.beta, d.c, ldc);
    else if (c->routine == HERK)
        cblas_zherk(order, uplo, trans, c->n, c->k, creal(d.alpha), d.a, lda, creal(d.beta), d.c,
                    ldc);
    else if (c->routine == SYR2K)
        cblas_zsyr2k(order, uplo, trans, c->n, c->k, &d.alpha, d.a, lda, d.b, ldb, &d.beta, d.c,
                     ldc);
    else if (c->routine == HER2K)
        cblas_zher2k(order, uplo, trans, c->n, c->k, &d.alpha, d.a, lda, d.b, ldb, creal(d.beta),
                     d.c, ldc);
    else
        cblas_ztrmm(order, side, uplo, trans, (CBLAS_DIAG)c->diagonal, c->m, c->n, &d.alpha, d.a,
                    lda, d.c, ldc);
}

static double size_of(double complex z)
{
    return fabs(creal(z)) + fabs(cimag(z));
}

/* Turns x->c.value into the right result, and x->c.size into the sum of the sizes of its terms. */
static void expect_product(const level3_case *c, operands *x)
{
    for (int batch = 0; batch < c->batches; batch++) {
        const size_t a = operand_index(&x->a, batch, 0, 0), b = operand_index(&x->b, batch, 0, 0);
        const size_t out = operand_index(&x->c, batch, 0, 0);
        const double complex alpha = alpha_of(c, batch), beta = beta_of(c, batch);

        call_openblas(c, x,
                      (oracle_data){alpha, beta, x->a.value + a, x->b.value + b, x->c.value + out});
        call_openblas(c, x,
                      (oracle_data){size_of(alpha), size_of(beta), x->a.size + a, x->b.size + b,
                                    x->c.size + out});
    }
}

/* Turns the solution X into A X, x->c.value into alpha B, and x->c.size into |A| |X| + |alpha B|.
 */
static void expect_residual(const level3_case *c, operands *x, double complex *solution)
{
    const size_t a = (size_t)x->a.offset, out = (size_t)x->c.offset;

    for (size_t i = 0; i < x->c.count; i++)
        x->c.size[i] = size_of(solution[i]);
    if (c->alpha != 0) {
        call_openblas(c, x, (oracle_data){1, 0, x->a.value + a, NULL, solution + out});
        call_openblas(c, x, (oracle_data){1, 0, x->a.size + a, NULL, x->c.size + out});
    }
    for (size_t i = 0; i < x->c.count; i++) {
        x->c.value[i] *= c->alpha;
        x->c.size[i] += size_of(x->c.value[i]);
    }
}

static double relative_tolerance(const level3_case *c)
{
    const int products = c->routine == SYR2K || c->routine == HER2K ? 2 : 1;
    /* A triangle is halved down to blocks, and each level adds to the sums of the one before. */
    const int levels = is_triangular(c->routine) ? ilogb(c->k) : 0;

    return hy_product_error(c->precision, (int64_t)products * c->k + 4L * levels);
}

/* Halves below 2^-14 have an absolute error. */
static void expect_within(const char *label, hy_precision precision, size_t index,
                          double complex got, double complex expected, double tolerance)
{
    tolerance += precision == HY_HALF ? 0x1p-22 : 0;
    if (!(cabs(got - expected) <= tolerance))
        HY_TEST_FAIL("%s: element %zu is %.10g%+.10gi, not %.10g%+.10gi within %.3g", label, index,
                     creal(got), cimag(got), creal(expected), cimag(expected), tolerance);
}

void check_case(hy_blas *blas, level3_case c, uint64_t *seed)
{
    static const char *const names[ROUTINES] = {"gemm", "strided", "listed", "symm", "hemm", "syrk",
                                                "herk", "syr2k",   "her2k",  "trmm", "trsm"};
    char label[256];

    c = settled(c);
    snprintf(label, sizeof label,
             "%s %d, %dx%dx%d, %d batches, flags %d %d %d %d %d %d, alpha %g, beta %g, aligned %d",
             names[c.routine], c.precision, c.m, c.n, c.k, c.batches, c.layout, c.trans_a,
             c.trans_b, c.side, c.triangle, c.diagonal, creal(c.alpha), creal(c.beta), c.aligned);

    operands x = make_operands(&c, seed);
    hy_error error;

    if (call_halyard(blas, &c, &x, &error) != HY_OK ||
        hy_stream_wait(blas->stream, &error) != HY_OK)
        HY_TEST_FAIL("%s: %s", label, error.message);

    double complex *got = operand_download(&x.c, label);
    const double tolerance = relative_tolerance(&c);

    if (c.routine == TRSM)
        expect_residual(&c, &x, got);
    else
        expect_product(&c, &x);
    for (size_t i = 0; i < x.c.count; i++) {
        if (x.c.used[i])
            expect_within(label, c.precision, i, got[i], x.c.value[i],
                          tolerance * creal(x.c.size[i]));
    }
    free(got);
    operand_destroy(&x.a);
    operand_destroy(&x.b);
    operand_destroy(&x.c);
}

/* Convolution */

static int outputs_along(int64_t size, int64_t kernel, int64_t pad, int64_t stride,
                         int64_t dilation)
{
    return (int)HY_MAX(1, (size + 2 * pad - dilation * (kernel - 1) - 1) / stride + 1);
}

/* Returns the element of the result at (y, x), and adds the sizes of its terms to *size. */
static double complex convolve(const hy_convolution *s, const double complex *image,
                               const double complex *kernel, int64_t y, int64_t x, double *size)
{
    const int64_t taps = s->kernel_h * s->kernel_w;
    double complex sum = 0;

    for (int64_t channel = 0; channel < s->channels; channel++) {
        for (int64_t tap = 0; tap < taps; tap++) {
            const int64_t row = y * s->stride_h - s->pad_h + tap / s->kernel_w * s->dilation_h;
            const int64_t col = x * s->stride_w - s->pad_w + tap % s->kernel_w * s->dilation_w;

            if (row < 0 || row >= s->height || col < 0 || col >= s->width)
                continue;

            const double complex term =
                image[(channel * s->height + row) * s->width + col] *
                kernel[channel * taps + (s->mode == HY_CONVOLUTION ? taps - 1 - tap : tap)];

            sum += term;
            *size += size_of(term);
        }
    }
    return sum;
}

static operand make_array(hy_precision precision, int count, double scale, uint64_t *seed)
{
    operand x = operand_create(precision, HY_COL_MAJOR, count, 1, 1, false, seed);

    operand_fill(&x, -FAR, FAR, scale, seed);
    return x;
}

static hy_array upload_array(operand *x, hy_blas *blas)
{
    return (hy_array){operand_upload(x, blas->device->dev).memory, x->offset};
}

void check_convolution(hy_blas *blas, hy_precision precision, uint64_t *seed)
{
    hy_convolution s = {.mode = (hy_kernel_mode)random_in(seed, 151, 152)};
    const struct {
        int64_t *field;
        int least, most;
    } ranges[] = {{&s.channels, 1, 5},   {&s.height, 1, 20},   {&s.width, 1, 20},
                  {&s.kernel_h, 1, 4},   {&s.kernel_w, 1, 4},  {&s.pad_h, 0, 2},
                  {&s.pad_w, 0, 2},      {&s.stride_h, 1, 3},  {&s.stride_w, 1, 3},
                  {&s.dilation_h, 1, 2}, {&s.dilation_w, 1, 2}};

    for (size_t i = 0; i < HY_COUNT(ranges); i++)
        *ranges[i].field = random_in(seed, ranges[i].least, ranges[i].most);

    const int kernel_count = random_in(seed, 1, 40), count = random_in(seed, 1, 3);
    const int width = outputs_along(s.width, s.kernel_w, s.pad_w, s.stride_w, s.dilation_w);
    const int area = width * outputs_along(s.height, s.kernel_h, s.pad_h, s.stride_h, s.dilation_h);
    const int64_t patch = s.channels * s.kernel_h * s.kernel_w;
    const int64_t image_size = s.channels * s.height * s.width;
    operand images = make_array(precision, count * (int)image_size, 1, seed);
    operand kernels = make_array(precision, kernel_count * (int)patch, 1, seed);
    operand result = make_array(precision, count * kernel_count * area, NAN, seed);

    HY_EXPECT_OK(hy_blas_convgemm(blas, precision, &s, kernel_count, count,
                                  upload_array(&images, blas), upload_array(&kernels, blas),
                                  upload_array(&result, blas), &err));
    HY_EXPECT_OK(hy_stream_wait(blas->stream, &err));

    double complex *got = operand_download(&result, "convgemm");

    for (int i = 0; i < result.rows; i++) {
        double size = 0;
        const double complex expected =
            convolve(&s, images.value + images.offset + i / area / kernel_count * image_size,
                     kernels.value + kernels.offset + i / area % kernel_count * patch,
                     i % area / width, i % width, &size);

        expect_within("convgemm", precision, (size_t)i, got[result.offset + i], expected,
                      hy_product_error(precision, patch) * size);
    }
    free(got);
    operand_destroy(&images);
    operand_destroy(&kernels);
    operand_destroy(&result);
}

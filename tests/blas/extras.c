/* The extra routines against plain loops. */
#include "matrix.h"

static void test_had(void **state)
{
    static const int sizes[] = {1, 9, 1024, 5003, 40000};
    fixture *f = *state;

    for (int t = 0; t < 20; t++) {
        const int n = sizes[t % 5] / (f->small && t % 5 > 2 ? 20 : 1);
        const number alpha = t == 3 ? 0 : random_scalar(f),
                     beta = t % 3 == 0 ? 0 : random_scalar(f);
        vector x = new_vector(f, INPUT, n, t % 2), y = new_vector(f, INPUT, n, t % 2);
        vector z = new_vector(f, OUTPUT, n, t % 4 == 1);

        DESCRIBE(f, "trial %d", t);
        if (alpha == 0)
            poison_vector(f, &x);
        if (beta == 0)
            poison_vector(f, &z);
        RUN(f, hy_blas_had, n, scalar(alpha), x.argument, y.argument, scalar(beta), z.argument);
        for (int i = 0; i < n; i++) {
            const number product = alpha * x.x[i] * y.x[i], want = product + beta * z.x[i];

            expect_element(&z, i, want,
                           allowed_error(f, want, 2, cabs(product) + cabs(beta * z.x[i])));
        }
        verify_vector(f, &x);
        verify_vector(f, &y);
        verify_vector(f, &z);
    }
}

/* The entries are pieces of two long vectors, taken in opposite orders, with gaps between them. */
static void test_axpy_batched(void **state)
{
    enum { MOST = 9 };
    fixture *f = *state;

    for (int t = 0; t < 8; t++) {
        const int64_t n = t < 4 ? pick(f, 1, 50) : pick(f, 2000, f->small ? 2100 : 20000);
        const int64_t count = pick(f, 1, f->small ? 2 : MOST);
        const int64_t pitch = t % 2 ? HY_ROUND_UP(n, 8) : n + 1, inc = t % 4 == 2 ? 2 : 1;
        vector x = new_vector(f, INPUT, count * pitch * inc, true),
               y = new_vector(f, OUTPUT, count * pitch, true);
        int64_t x_offsets[MOST], y_offsets[MOST];
        hy_scalar alphas[MOST];

        DESCRIBE(f, "trial %d", t);
        for (int64_t b = 0; b < count; b++) {
            const number alpha = random_scalar(f);

            alphas[b] = scalar(alpha);
            x_offsets[b] = (count - 1 - b) * pitch * inc;
            y_offsets[b] = b * pitch;
            for (int64_t i = 0; i < n; i++) {
                const number term = alpha * x.x[x_offsets[b] + i * inc],
                             old = y.x[y_offsets[b] + i];

                expect_element(&y, y_offsets[b] + i, term + old,
                               allowed_error(f, term + old, 2, cabs(term) + cabs(old)));
            }
        }
        x.argument.inc = inc;
        RUN(f, hy_blas_axpy_batched, n, alphas, x.argument, x_offsets, y.argument, y_offsets,
            count);
        verify_vector(f, &x);
        verify_vector(f, &y);
    }
}

static void check_copy(fixture *f, hy_layout layout, hy_transpose trans, hy_mask mask, int padding,
                       int largest, int widest)
{
    const int rows = (int)pick(f, 1, largest), cols = (int)pick(f, 1, widest);
    const number alpha = random_scalar(f);
    matrix a = {.layout = layout,
                .m = trans == HY_NO_TRANS ? rows : cols,
                .n = trans == HY_NO_TRANS ? cols : rows,
                .kl = 9999,
                .ku = 9999,
                .poisoned = alpha == 0};
    matrix b = {.layout = layout,
                .m = rows + (int)pick(f, 0, padding),
                .n = cols + (int)pick(f, 0, padding),
                .kl = 9999,
                .ku = 9999,
                .poisoned = true};

    DESCRIBE(f, "layout %d, trans %d, mask %d, %d by %d in %d by %d", layout, trans, mask, rows,
             cols, b.m, b.n);
    fill_matrix(f, INPUT, &a);
    fill_matrix(f, OUTPUT, &b);
    for (int j = 0; j < b.n; j++) {
        for (int i = 0; i < b.m; i++) {
            const bool inside = i < rows && j < cols;
            const bool masked = mask == HY_KEEP_UPPER ? i > j : mask == HY_KEEP_LOWER && i < j;
            const number want = inside && !masked ? alpha * entry_of_op(&a, trans, i, j) : 0;

            expect_entry(&b, i, j, want, allowed_error(f, want, 1, cabs(want)));
            if (inside && masked)
                expect_entry(&a, trans == HY_NO_TRANS ? i : j, trans == HY_NO_TRANS ? j : i, NAN,
                             0);
        }
    }
    upload(f, &a.buffer);
    if (padding == 0 && mask == HY_KEEP_ALL)
        RUN(f, hy_blas_omatcopy, layout, trans, a.m, a.n, scalar(alpha), a.argument, b.argument);
    else
        RUN(f, hy_blas_padcopy, layout, trans, mask, a.m, a.n, scalar(alpha), a.argument, b.m, b.n,
            b.argument);
    verify_matrix(f, &a);
    verify_matrix(f, &b);
}

static void test_matrix_copies(void **state)
{
    static const hy_mask masks[] = {HY_KEEP_ALL, HY_KEEP_UPPER, HY_KEEP_LOWER};
    fixture *f = *state;
    const int tall = f->small ? 75 : 300;

    for (int t = 0; t < 72; t++)
        check_copy(f, HY_ROW_MAJOR + t % 2, HY_NO_TRANS + t / 2 % 3, masks[t / 6 % 3],
                   t / 18 % 2 * 70, t < 36 ? 20 : (t % 18 < 2 ? 10 : 1) * tall,
                   f->small ? 70 : 200);
}

static int64_t output_size(int64_t size, int64_t kernel, int64_t pad, int64_t stride,
                           int64_t dilation)
{
    int64_t count = 1;

    while (count * stride + dilation * (kernel - 1) < size + 2 * pad)
        count++;
    return count;
}

/* For each element of the columns, its pixel or -1. Returns their number through `count`. */
static int64_t *pixels_of(const hy_convolution *s, int64_t *count)
{
    const int64_t out_h = output_size(s->height, s->kernel_h, s->pad_h, s->stride_h, s->dilation_h);
    const int64_t out_w = output_size(s->width, s->kernel_w, s->pad_w, s->stride_w, s->dilation_w);
    const int64_t taps = s->kernel_h * s->kernel_w, outputs = out_h * out_w;
    int64_t *pixels = NULL;

    *count = s->channels * taps * outputs;
    HY_EXPECT_OK(HY_NEW(&pixels, (size_t)*count, &err));
    for (int64_t e = 0; e < *count; e++) {
        const int64_t channel = e / outputs / taps, stored_tap = e / outputs % taps;
        const int64_t tap = s->mode == HY_CONVOLUTION ? taps - 1 - stored_tap : stored_tap;
        const int64_t h =
            e % outputs / out_w * s->stride_h + tap / s->kernel_w * s->dilation_h - s->pad_h;
        const int64_t w = e % out_w * s->stride_w + tap % s->kernel_w * s->dilation_w - s->pad_w;

        pixels[e] = h >= 0 && h < s->height && w >= 0 && w < s->width
                        ? (channel * s->height + h) * s->width + w
                        : -1;
    }
    return pixels;
}

static hy_convolution random_convolution(fixture *f)
{
    hy_convolution s = {.mode = pick(f, 0, 1) ? HY_CONVOLUTION : HY_CROSS_CORRELATION};
    const struct {
        int64_t *field, low, high;
    } fields[] = {{&s.channels, 1, 4},   {&s.height, 1, 40},   {&s.width, 1, 40},
                  {&s.kernel_h, 1, 4},   {&s.kernel_w, 1, 4},  {&s.pad_h, 0, 3},
                  {&s.pad_w, 0, 3},      {&s.stride_h, 1, 3},  {&s.stride_w, 1, 3},
                  {&s.dilation_h, 1, 3}, {&s.dilation_w, 1, 3}};

    for (size_t i = 0; i < HY_COUNT(fields); i++)
        *fields[i].field = pick(f, fields[i].low, fields[i].high);
    return s;
}

static void test_im2col_and_col2im(void **state)
{
    fixture *f = *state;

    for (int t = 0; t < (f->small ? 6 : 40); t++) {
        const hy_convolution s = random_convolution(f);
        const int64_t size = s.channels * s.height * s.width, taps = s.kernel_h * s.kernel_w;
        int64_t count;
        int64_t *pixels = pixels_of(&s, &count);
        vector image = new_vector(f, INPUT, size, true),
               columns = new_vector(f, OUTPUT, count, true);
        vector terms = new_vector(f, INPUT, count, true), sums = new_vector(f, OUTPUT, size, true);

        DESCRIBE(f, "trial %d", t);
        RUN(f, hy_blas_im2col, &s, array_of(&image.buffer), array_of(&columns.buffer));
        RUN(f, hy_blas_col2im, &s, array_of(&terms.buffer), array_of(&sums.buffer));
        for (int64_t e = 0; e < count; e++) {
            expect_element(&columns, e, pixels[e] < 0 ? 0 : image.x[pixels[e]], 0);
            if (pixels[e] >= 0)
                sums.x[pixels[e]] += terms.x[e];
        }
        for (int64_t p = 0; p < size; p++)
            expect_element(&sums, p, sums.x[p],
                           allowed_error(f, sums.x[p], taps, (double)taps + 1));
        verify_vector(f, &image);
        verify_vector(f, &columns);
        verify_vector(f, &terms);
        verify_vector(f, &sums);
        free(pixels);
    }
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(test_had),
    cmocka_unit_test(test_axpy_batched),
    cmocka_unit_test(test_matrix_copies),
    cmocka_unit_test(test_im2col_and_col2im),
};

const suite extras_suite = {tests, HY_COUNT(tests)};

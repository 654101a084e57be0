/* Level 1 against OpenBLAS. Its complex double routines are the oracle for every precision. */
#include "harness.h"

#include <cblas.h>

/* Each is run contiguous and strided. They reach one group, several, and ragged ends of tiles. */
static const int sizes[] = {1, 7, 64, 1027, 4096, 9001, 70003};

static int case_count(const fixture *f)
{
    return 2 * ((int)HY_COUNT(sizes) - (f->small ? 2 : 0));
}

#define EACH_CASE(n, plain)                                                                        \
    for (int index = 0, n = 0, plain = 0;                                                          \
         index < case_count(f) && (n = sizes[index / 2], plain = index % 2, true); index++)

static number *copy_of(const vector *v)
{
    return memcpy(new_numbers(v->n), v->x, (size_t)v->n * sizeof *v->x);
}

static void test_swap_and_copy(void **state)
{
    fixture *f = *state;

    EACH_CASE(n, plain)
    {
        vector x = new_vector(f, OUTPUT, n, plain), y = new_vector(f, OUTPUT, n, plain);
        vector z = new_vector(f, OUTPUT, n, plain);

        DESCRIBE(f, "n %d", n);
        RUN(f, hy_blas_swap, n, x.argument, y.argument);
        RUN(f, hy_blas_copy, n, y.argument, z.argument);
        for (int i = 0; i < n; i++) {
            expect_element(&x, i, y.x[i], 0);
            expect_element(&y, i, x.x[i], 0);
            expect_element(&z, i, x.x[i], 0);
        }
        verify_vector(f, &x);
        verify_vector(f, &y);
        verify_vector(f, &z);
    }
}

static void test_scal(void **state)
{
    fixture *f = *state;

    EACH_CASE(n, plain)
    {
        const number alpha = index == 4 ? 0 : random_scalar(f);
        vector x = new_vector(f, OUTPUT, n, plain);

        DESCRIBE(f, "n %d", n);
        if (alpha == 0)
            poison_vector(f, &x);
        RUN(f, hy_blas_scal, n, scalar(alpha), x.argument);
        cblas_zscal(n, &alpha, x.x, 1);
        for (int i = 0; i < n; i++)
            expect_element(&x, i, x.x[i], allowed_error(f, x.x[i], 1, cabs(x.x[i])));
        verify_vector(f, &x);
    }
}

static void test_axpy(void **state)
{
    fixture *f = *state;

    EACH_CASE(n, plain)
    {
        const number alpha = index == 4 ? 0 : random_scalar(f);
        vector x = new_vector(f, INPUT, n, plain), y = new_vector(f, OUTPUT, n, plain);
        number *want = copy_of(&y);

        DESCRIBE(f, "n %d", n);
        if (alpha == 0)
            poison_vector(f, &x);
        RUN(f, hy_blas_axpy, n, scalar(alpha), x.argument, y.argument);
        cblas_zaxpy(n, &alpha, x.x, 1, want, 1);
        for (int i = 0; i < n; i++)
            expect_element(&y, i, want[i],
                           allowed_error(f, want[i], 2, cabs(alpha * x.x[i]) + cabs(y.x[i])));
        verify_vector(f, &x);
        verify_vector(f, &y);
        free(want);
    }
}

static void test_sums(void **state)
{
    fixture *f = *state;

    EACH_CASE(n, plain)
    {
        vector x = new_vector(f, INPUT, n, plain), y = new_vector(f, INPUT, n, plain);
        buffer out = new_buffer(f, OUTPUT, 5, false);
        hy_array at = array_of(&out);
        /* The imaginary parts of the last two must be left alone. */
        const number kept = round_to_storage(f, 3 * I);
        number want[5] = {0};
        double size[5] = {0};

        DESCRIBE(f, "n %d", n);
        put(&out, 3, kept, 0);
        put(&out, 4, kept, 0);
        upload(f, &out);
        RUN(f, hy_blas_dot, n, x.argument, y.argument, at);
        RUN(f, hy_blas_dotc, n, x.argument, y.argument, (hy_array){at.memory, at.offset + 1});
        RUN(f, hy_blas_sum, n, x.argument, (hy_array){at.memory, at.offset + 2});
        RUN(f, hy_blas_asum, n, x.argument, (hy_array){at.memory, at.offset + 3});
        RUN(f, hy_blas_nrm2, n, x.argument, (hy_array){at.memory, at.offset + 4});
        cblas_zdotu_sub(n, x.x, 1, y.x, 1, &want[0]);
        cblas_zdotc_sub(n, x.x, 1, y.x, 1, &want[1]);
        size[2] = size[3] = cblas_dzasum(n, x.x, 1);
        size[4] = cblas_dznrm2(n, x.x, 1);
        size[0] = size[1] = size[4] * cblas_dznrm2(n, y.x, 1);
        for (int i = 0; i < n; i++)
            want[2] += x.x[i];
        want[3] = size[3] + kept;
        want[4] = size[4] + kept;
        /* Partial sums of random signs stay near the root of n, far below the sum of magnitudes. */
        for (int r = 0; r < 5; r++)
            put(&out, r, want[r], allowed_error(f, want[r], r < 3 ? 1 : n, size[r]));
        verify(f, &out);
        verify_vector(f, &x);
        verify_vector(f, &y);
    }
}

static int64_t find(fixture *f, hy_extreme extreme, const vector *x)
{
    int64_t out[3] = {-7, -7, -7};
    hy_mem *mem = NULL;

    HY_EXPECT_OK(hy_mem_from(f->blas->device->dev, &mem, out, 3, sizeof *out, &err));
    RUN(f, hy_blas_find, extreme, x->n, x->argument, (hy_array){hy_mem_native(mem), 1});
    HY_EXPECT_OK(hy_stream_wait(f->blas->stream, &err));
    HY_EXPECT_OK(hy_mem_read(mem, 0, out, 3, sizeof *out, &err));
    hy_mem_free(mem);
    assert_true(out[0] == -7 && out[2] == -7);
    return out[1];
}

static int64_t scan(const fixture *f, hy_extreme extreme, const vector *x)
{
    const bool absolute =
        extreme == HY_ABS_MAX || extreme == HY_ABS_MIN || hy_is_complex(f->precision);
    const double sign = extreme == HY_ABS_MIN || extreme == HY_MIN_VALUE ? -1 : 1;
    int64_t best = 0;
    double best_rank = 0;

    for (int64_t i = 0; i < x->n; i++) {
        const double rank =
            sign * (absolute ? fabs(creal(x->x[i])) + fabs(cimag(x->x[i])) : creal(x->x[i]));

        if (i == 0 || rank > best_rank) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

/* Small integers add exactly, and make many ties. */
static void test_find(void **state)
{
    fixture *f = *state;

    EACH_CASE(n, plain)
    {
        number *values = new_numbers(n);

        for (int i = 0; i < n; i++)
            values[i] = (double)pick(f, -1000, 1000) + (double)pick(f, -3, 3) * I;
        vector x = vector_from(f, values, n, plain ? 1 : -2);

        assert_int_equal(find(f, HY_ABS_MAX, &x), cblas_izamax(n, x.x, 1));
        for (hy_extreme extreme = HY_ABS_MAX; extreme <= HY_MIN_VALUE; extreme++)
            assert_int_equal(find(f, extreme, &x), scan(f, extreme, &x));
        verify_vector(f, &x);
        free(values);
    }
}

static void test_find_special_values(void **state)
{
    static const struct {
        int n, inc, index;
        number x[14];
    } cases[] = {
        {4, 1, 1, {1, 5, 5, 1}},       {14, 2, 13, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14}},
        {3, 1, 0, {0, 0, 0}},          {4, 1, 2, {1, NAN, -3, 2}},
        {3, 1, 0, {NAN, INFINITY, 2}}, {3, 1, 1, {1, -INFINITY, INFINITY}},
    };
    fixture *f = *state;

    for (size_t i = 0; i < HY_COUNT(cases); i++) {
        vector x = vector_from(f, cases[i].x, cases[i].n, cases[i].inc);

        assert_int_equal(find(f, HY_ABS_MAX, &x), cases[i].index);
        verify_vector(f, &x);
    }
}

/* (3, 4) s has the norm 5 s at any scale, and ones beside it do not count. */
static void test_nrm2_at_extreme_scales(void **state)
{
    fixture *f = *state;
    const int top = f->precision == HY_HALF ? 13 : hy_is_double(f->precision) ? 1020 : 124;
    const int bottom = f->precision == HY_HALF ? -24 : hy_is_double(f->precision) ? -1074 : -149;
    const int stride = (hy_is_double(f->precision) ? 3 : 1) * (f->small ? 20 : 1);

    for (int exponent = bottom; exponent <= top; exponent += stride) {
        const double s = ldexp(1, exponent);
        vector x = vector_from(f, (const number[]){3 * s, 0, -4 * s}, 3, 1);
        buffer out = new_buffer(f, OUTPUT, 1, true);

        DESCRIBE(f, "scale 2^%d", exponent);
        upload(f, &out);
        RUN(f, hy_blas_nrm2, 3, x.argument, array_of(&out));
        put(&out, 0, 5 * s, allowed_error(f, 5 * s, 2, 5 * s));
        verify(f, &out);
        verify_vector(f, &x);
    }
}

/* h is {h11, h21, h12, h22}. */
static void verify_rotated(fixture *f, vector *x, vector *y, const double *h)
{
    for (int64_t i = 0; i < x->n; i++) {
        const number new_x = h[0] * x->x[i] + h[2] * y->x[i],
                     new_y = h[1] * x->x[i] + h[3] * y->x[i];
        const double size = cabs(x->x[i]) + cabs(y->x[i]);

        expect_element(x, i, new_x, allowed_error(f, new_x, 2, size));
        expect_element(y, i, new_y, allowed_error(f, new_y, 2, size));
    }
    verify_vector(f, x);
    verify_vector(f, y);
}

static void test_rot(void **state)
{
    fixture *f = *state;

    EACH_CASE(n, plain)
    {
        const double c = creal(random_number(f)), s = creal(random_number(f));
        vector x = new_vector(f, OUTPUT, n, plain), y = new_vector(f, OUTPUT, n, plain);

        DESCRIBE(f, "n %d", n);
        RUN(f, hy_blas_rot, n, x.argument, y.argument, c, s);
        verify_rotated(f, &x, &y, (const double[]){c, -s, s, c});
    }
}

static void test_rotm(void **state)
{
    fixture *f = *state;

    if (hy_is_complex(f->precision)) {
        HY_EXPECT_ERROR(hy_blas_rotm(f->blas, f->precision, 0, (hy_vector){0}, (hy_vector){0},
                                     (hy_array){0}, &err),
                        "must be real");
        return;
    }
    EACH_CASE(n, plain)
    {
        const double param[5] = {index % 4 - 2, 0.5, -0.25, 0.75, 0.125};
        vector x = new_vector(f, OUTPUT, n, plain), y = new_vector(f, OUTPUT, n, plain);
        vector p = vector_from(
            f, (const number[]){param[0], param[1], param[2], param[3], param[4]}, 5, 1);
        double h[4] = {1, 0, 0, 1};

        DESCRIBE(f, "n %d, flag %g", n, param[0]);
        cblas_drotm(2, h, 2, h + 1, 2, param);
        RUN(f, hy_blas_rotm, n, x.argument, y.argument, array_of(&p.buffer));
        verify_rotated(f, &x, &y, h);
        verify_vector(f, &p);
    }
}

static hy_array element(const vector *v, int i)
{
    return (hy_array){v->argument.memory, v->argument.offset + i};
}

static void test_rotg(void **state)
{
    fixture *f = *state;

    for (int trial = 0; trial < 40; trial++) {
        const number a = trial & 1 || trial > 3 ? random_number(f) : 0;
        const number b = trial & 2 || trial > 3 ? random_number(f) : 0;
        vector v = vector_from(f, (const number[]){a, b, 9, 9}, 4, 1);
        number want[4] = {a, b, 1, 0};

        DESCRIBE(f, "trial %d", trial);
        RUN(f, hy_blas_rotg, element(&v, 0), element(&v, 1), element(&v, 2), element(&v, 3));
        if (!hy_is_complex(f->precision)) {
            cblas_drotg((double *)&want[0], (double *)&want[1], (double *)&want[2],
                        (double *)&want[3]);
        } else if (b != 0) {
            const double norm = hypot(cabs(a), cabs(b));
            const number phase = a == 0 ? 1 : a / cabs(a);

            want[0] = phase * norm;
            want[2] = cabs(a) / norm;
            want[3] = phase * conj(b) / norm;
        }
        for (int i = 0; i < 4; i++)
            expect_element(&v, i, want[i], allowed_error(f, want[i], 4, cabs(want[i])));
        verify_vector(f, &v);
    }
}

/* `v` is d1, d2, x1, y1 and the five parameters. Libraries differ where both weights must be
 * rescaled (netlib's 3.11 is wrong there), so they are first brought into range by `gamma`^2. That
 * is exact, and divides x1 and H by `gamma`. */
static void reference_rotmg(double v[9], double gamma)
{
    double *h = &v[5];

    v[0] *= gamma * gamma;
    v[1] *= gamma * gamma;
    cblas_drotmg(&v[0], &v[1], &v[2], v[3], &v[4]);
    if (gamma == 1)
        return;
    if (v[4] == 0) {
        h[0] = h[3] = 1;
    } else {
        h[1] = -1;
        h[2] = 1;
    }
    v[4] = -1;
    v[2] /= gamma;
    for (int i = 0; i < 4; i++)
        h[i] /= gamma;
}

static void test_rotmg(void **state)
{
    /* d1, d2, x1, y1, gamma: each flag, a negative weight, and weights that must be rescaled. */
    static const double cases[][5] = {{2, 1, 3, 0.5, 1},
                                      {1, 2, 0.5, 3, 1},
                                      {1, 1, 2, 0, 1},
                                      {-1, 1, 2, 3, 1},
                                      {2, -0.5, 3, 1, 1},
                                      {1, -2, 1, 3, 1},
                                      {0x1p-30, 0x1p-31, 3, 1, 0x1p12},
                                      {0x1p30, 0x1p29, 3, 1, 0x1p-12},
                                      {0x1p29, 0x1p30, 1, 3, 0x1p-12}};
    fixture *f = *state;
    const size_t count = hy_is_complex(f->precision) ? 0
                         : f->precision == HY_HALF   ? 6
                                                     : HY_COUNT(cases);

    for (size_t c = 0; c < count; c++) {
        double want[9] = {cases[c][0], cases[c][1], cases[c][2], cases[c][3], 9, 9, 9, 9, 9};
        vector v = vector_from(
            f, (const number[]){want[0], want[1], want[2], want[3], 9, 9, 9, 9, 9}, 9, 1);

        DESCRIBE(f, "case %zu", c);
        RUN(f, hy_blas_rotmg, element(&v, 0), element(&v, 1), element(&v, 2), element(&v, 3),
            element(&v, 4));
        reference_rotmg(want, cases[c][4]);
        for (int i = 0; i < 9; i++)
            expect_element(&v, i, want[i], allowed_error(f, want[i], 4, fabs(want[i])));
        verify_vector(f, &v);
    }
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(test_swap_and_copy),
    cmocka_unit_test(test_scal),
    cmocka_unit_test(test_axpy),
    cmocka_unit_test(test_sums),
    cmocka_unit_test(test_find),
    cmocka_unit_test(test_find_special_values),
    cmocka_unit_test(test_nrm2_at_extreme_scales),
    cmocka_unit_test(test_rot),
    cmocka_unit_test(test_rotm),
    cmocka_unit_test(test_rotg),
    cmocka_unit_test(test_rotmg),
};

const suite level1_suite = {tests, HY_COUNT(tests)};

/* Level 2 against OpenBLAS's ZGEMV and ZGERU on the dense form of each matrix. */
#include "matrix.h"

#include <cblas.h>
#include <limits.h>

typedef struct {
    int trial;
    hy_layout layout;
    hy_transpose trans;
    hy_triangle triangle;
    storage form;
    bool variant; /* Hermitian, or with a unit diagonal. */
} flags;

static void for_all_flags(fixture *f, void (*test)(fixture *, flags))
{
    enum { COMBINATIONS = 2 * 3 * 2 * 3 * 2 };

    for (int t = 0; t < COMBINATIONS * (hy_test_full() ? 8 : 1); t++) {
        const flags c = {t,
                         HY_ROW_MAJOR + t % 2,
                         HY_NO_TRANS + t / 2 % 3,
                         HY_UPPER + t / 6 % 2,
                         t / 12 % 3,
                         t / 36 % 2};

        test(f, c);
    }
}

static void describe(fixture *f, flags c, const matrix *a)
{
    DESCRIBE(f, "trial %d: layout %d, trans %d, form %d, kind %d, %d by %d, kl %d, ku %d, ld %d",
             c.trial, c.layout, c.trans, a->form, a->kind, a->m, a->n, a->kl, a->ku, a->ld);
}

static int random_size(fixture *f)
{
    const int64_t kind = pick(f, 0, 5);

    if (f->small)
        return (int)(kind < 5 ? pick(f, 1, 40) : pick(f, 129, 134));
    return (int)(kind == 0 ? pick(f, 1, 4) : kind < 4 ? pick(f, 5, 130) : pick(f, 129, 400));
}

static matrix triangle_for(fixture *f, flags c, structure kind)
{
    const int n = random_size(f);
    const int k = c.form != BANDED ? n : (int)pick(f, 0, pick(f, 0, 1) ? 5 : n + 2);

    return (matrix){.form = c.form,
                    .kind = kind,
                    .layout = c.layout,
                    .m = n,
                    .n = n,
                    .kl = c.triangle == HY_LOWER ? k : 0,
                    .ku = c.triangle == HY_UPPER ? k : 0,
                    .plain = pick(f, 0, 1)};
}

static double magnitude(number value)
{
    return fabs(creal(value)) + fabs(cimag(value));
}

/* The sum of the magnitudes of the terms of element i of op(A) x. */
static double row_magnitude(const matrix *a, hy_transpose trans, const number *x, int i)
{
    double sum = 0;

    for (int j = 0; j < (trans == HY_NO_TRANS ? a->n : a->m); j++)
        sum += magnitude(entry_of_op(a, trans, i, j)) * magnitude(x[j]);
    return sum;
}

static void expect_product(fixture *f, const matrix *a, hy_transpose trans, number alpha,
                           const vector *x, number beta, vector *y)
{
    number *want = memcpy(new_numbers(y->n), y->x, (size_t)y->n * sizeof *want);

    cblas_zgemv(CblasColMajor, (enum CBLAS_TRANSPOSE)trans, a->m, a->n, &alpha, a->dense, a->m,
                x->x, 1, &beta, want, 1);
    for (int i = 0; i < y->n; i++) {
        const double size = cabs(alpha) * row_magnitude(a, trans, x->x, i) + cabs(beta * y->x[i]);

        expect_element(y, i, want[i], allowed_error(f, want[i], x->n, size));
    }
    free(want);
}

static hy_status multiply(fixture *f, flags c, const matrix *a, hy_scalar alpha, hy_vector x,
                          hy_scalar beta, hy_vector y, hy_error *err)
{
    const bool hermitian = a->kind == HERMITIAN;

    if (a->kind == GENERAL && a->form == FULL)
        return hy_blas_gemv(f->blas, f->precision, c.layout, c.trans, a->m, a->n, alpha,
                            a->argument, x, beta, y, err);
    if (a->kind == GENERAL)
        return hy_blas_gbmv(f->blas, f->precision, c.layout, c.trans, a->m, a->n, a->kl, a->ku,
                            alpha, a->argument, x, beta, y, err);
    if (a->form == FULL)
        return (hermitian ? hy_blas_hemv : hy_blas_symv)(
            f->blas, f->precision, c.layout, c.triangle, a->n, alpha, a->argument, x, beta, y, err);
    if (a->form == BANDED)
        return (hermitian ? hy_blas_hbmv : hy_blas_sbmv)(f->blas, f->precision, c.layout,
                                                         c.triangle, a->n, a->kl + a->ku, alpha,
                                                         a->argument, x, beta, y, err);
    return (hermitian ? hy_blas_hpmv : hy_blas_spmv)(f->blas, f->precision, c.layout, c.triangle,
                                                     a->n, alpha, array_of(&a->buffer), x, beta, y,
                                                     err);
}

/* What a zero scalar multiplies is NaN on the device. */
static void check_product(fixture *f, flags c, matrix a, number alpha, number beta)
{
    vector x = new_vector(f, INPUT, c.trans == HY_NO_TRANS ? a.n : a.m, a.plain);
    vector y = new_vector(f, OUTPUT, c.trans == HY_NO_TRANS ? a.m : a.n, a.plain);

    a.poisoned = alpha == 0;
    fill_matrix(f, INPUT, &a);
    describe(f, c, &a);
    if (alpha == 0)
        poison_vector(f, &x);
    if (beta == 0)
        poison_vector(f, &y);
    HY_EXPECT_OK(multiply(f, c, &a, scalar(alpha), x.argument, scalar(beta), y.argument, &err));
    expect_product(f, &a, c.trans, alpha, &x, beta, &y);
    verify_vector(f, &y);
    verify_vector(f, &x);
    verify_matrix(f, &a);
}

static void general_case(fixture *f, flags c)
{
    matrix a = {.form = c.form == BANDED ? BANDED : FULL, .layout = c.layout, .plain = c.variant};

    a.m = random_size(f);
    a.n = random_size(f);
    if (c.form == PACKED) { /* No general matrix is; these get sizes that allow whole packets. */
        a.m = HY_ROUND_UP(a.m, 8);
        a.n = HY_ROUND_UP(a.n, 8);
    }
    a.kl = a.form == FULL ? a.m : (int)pick(f, 0, 40);
    a.ku = a.form == FULL ? a.n : (int)pick(f, 0, 40);
    const number alpha = random_scalar(f);
    check_product(f, c, a, alpha, random_scalar(f));
}

static void test_gemv_and_gbmv(void **state)
{
    for_all_flags(*state, general_case);
}

/* Few outputs with long sums, which are sliced; and many with short ones. */
static void test_gemv_of_long_matrices(void **state)
{
    static const int shapes[][2] = {{8, 20000}, {20000, 8}, {1, 140001}, {140001, 1}};
    fixture *f = *state;

    for (int t = 0; t < 2 * (f->small ? 2 : (int)HY_COUNT(shapes)); t++) {
        const int longest = f->small ? 4200 : INT_MAX;
        const int m = HY_MIN(shapes[t / 2][0], longest), n = HY_MIN(shapes[t / 2][1], longest);
        const flags c = {
            .trial = t, .layout = HY_COL_MAJOR, .trans = t % 2 ? HY_CONJ_TRANS : HY_NO_TRANS};

        check_product(f, c,
                      (matrix){.layout = c.layout, .m = m, .n = n, .kl = m, .ku = n, .plain = true},
                      0.5, t % 3);
    }
}

static void symmetric_case(fixture *f, flags c)
{
    const matrix a = triangle_for(f, c, c.variant ? HERMITIAN : SYMMETRIC);
    const number alpha = random_scalar(f);

    c.trans = HY_NO_TRANS;
    check_product(f, c, a, alpha, random_scalar(f));
}

static void test_symmetric_products(void **state)
{
    for_all_flags(*state, symmetric_case);
}

static void run_triangular(fixture *f, flags c, bool solve, const matrix *a, hy_vector x)
{
    const hy_diagonal diagonal = a->kind == UNIT_TRIANGULAR ? HY_UNIT : HY_NON_UNIT;

    describe(f, c, a);
    if (a->form == FULL)
        RUN(f, (solve ? hy_blas_trsv : hy_blas_trmv), c.layout, c.triangle, c.trans, diagonal, a->n,
            a->argument, x);
    else if (a->form == BANDED)
        RUN(f, (solve ? hy_blas_tbsv : hy_blas_tbmv), c.layout, c.triangle, c.trans, diagonal, a->n,
            a->kl + a->ku, a->argument, x);
    else
        RUN(f, (solve ? hy_blas_tpsv : hy_blas_tpmv), c.layout, c.triangle, c.trans, diagonal, a->n,
            array_of(&a->buffer), x);
}

static void triangular_case(fixture *f, flags c)
{
    matrix a = triangle_for(f, c, c.variant ? UNIT_TRIANGULAR : TRIANGULAR);
    vector x = new_vector(f, OUTPUT, a.n, a.plain);

    fill_matrix(f, INPUT, &a);
    run_triangular(f, c, false, &a, x.argument);
    expect_product(f, &a, c.trans, 1, &x, 0, &x);
    verify_vector(f, &x);
    verify_matrix(f, &a);
}

static void test_triangular_products(void **state)
{
    for_all_flags(*state, triangular_case);
}

/* Halves are solved in single precision and rounded once. The dominant diagonal keeps the error of
 * one unknown from growing in the next. */
static void expect_rounded_solution(fixture *f, flags c, matrix *a, vector *x)
{
    number *exact = new_numbers(a->n);

    memcpy(exact, x->x, (size_t)a->n * sizeof *exact);
    cblas_ztrsv(CblasColMajor, (enum CBLAS_UPLO)c.triangle, (enum CBLAS_TRANSPOSE)c.trans,
                CblasNonUnit, a->n, a->dense, a->n, exact, 1);
    for (int i = 0; i < a->n; i++)
        expect_element(x, i, exact[i],
                       allowed_error(f, exact[i], a->n,
                                     row_magnitude(a, c.trans, exact, i) / cabs(*entry(a, i, i))));
    free(exact);
}

/* Substitution is backward stable, so the residual is bounded as a product's error is. */
static void expect_small_residual(fixture *f, flags c, matrix *a, vector *x)
{
    number *solution = new_numbers(a->n), *product = new_numbers(a->n);
    number *stored = download(f, &x->buffer);

    for (int i = 0; i < a->n; i++) {
        solution[i] = stored[vector_place(x, i)];
        expect_element(x, i, solution[i], 0);
    }
    cblas_zgemv(CblasColMajor, (enum CBLAS_TRANSPOSE)c.trans, a->n, a->n, &(number){1}, a->dense,
                a->n, solution, 1, &(number){0}, product, 1);
    for (int i = 0; i < a->n; i++) {
        const double diagonal = cabs(*entry(a, i, i));
        const double size = row_magnitude(a, c.trans, solution, i);

        HY_EXPECT_NEAR(f->label, cabs(product[i] - x->x[i]), 0,
                       diagonal * allowed_error(f, solution[i], a->n, size / diagonal));
    }
    free(stored);
    free(solution);
    free(product);
}

static void solve_case(fixture *f, flags c)
{
    matrix a = triangle_for(f, c, c.variant ? UNIT_TRIANGULAR : TRIANGULAR);
    vector x = new_vector(f, OUTPUT, a.n, a.plain);

    a.dominant = true;
    fill_matrix(f, INPUT, &a);
    run_triangular(f, c, true, &a, x.argument);
    (f->precision == HY_HALF ? expect_rounded_solution : expect_small_residual)(f, c, &a, &x);
    verify_vector(f, &x);
    verify_matrix(f, &a);
}

static void test_triangular_solves(void **state)
{
    for_all_flags(*state, solve_case);
}

/* With 1 on the diagonal and 1 below it, b = (1, 0, 0, ...) gives x = (1, -1, 1, ...) exactly. */
static void test_solve_of_a_long_band(void **state)
{
    enum { N = 20001 };
    fixture *f = *state;

    if (f->small)
        skip();
    number *values = new_numbers(2 * (int64_t)N);

    for (int i = 0; i < 2 * N; i++)
        values[i] = 1;
    vector a = vector_from(f, values, 2 * (int64_t)N, 1);
    const hy_matrix band = {a.argument.memory, a.argument.offset, 2};

    for (int backward = 0; backward <= 1; backward++) {
        for (int i = 0; i < N; i++)
            values[i] = i == (backward ? N - 1 : 0);
        vector x = vector_from(f, values, N, 1);

        DESCRIBE(f, "backward %d", backward);
        RUN(f, hy_blas_tbsv, HY_COL_MAJOR, HY_LOWER, backward ? HY_TRANS : HY_NO_TRANS, HY_NON_UNIT,
            N, 1, band, x.argument);
        for (int i = 0; i < N; i++)
            expect_element(&x, i, i % 2 ? -1 : 1, 0);
        verify_vector(f, &x);
    }
    verify_vector(f, &a);
    free(values);
}

static void run_update(fixture *f, flags c, bool two, const matrix *a, hy_scalar alpha, hy_vector x,
                       hy_vector y)
{
    const hy_array ap = array_of(&a->buffer);
    const bool packed = a->form == PACKED;

    if (a->kind == GENERAL)
        RUN(f, (c.variant ? hy_blas_gerc : hy_blas_ger), c.layout, a->m, a->n, alpha, x, y,
            a->argument);
    else if (two && packed)
        RUN(f, (c.variant ? hy_blas_hpr2 : hy_blas_spr2), c.layout, c.triangle, a->n, alpha, x, y,
            ap);
    else if (two)
        RUN(f, (c.variant ? hy_blas_her2 : hy_blas_syr2), c.layout, c.triangle, a->n, alpha, x, y,
            a->argument);
    else if (c.variant && packed)
        RUN(f, hy_blas_hpr, c.layout, c.triangle, a->n, alpha.re, x, ap);
    else if (c.variant)
        RUN(f, hy_blas_her, c.layout, c.triangle, a->n, alpha.re, x, a->argument);
    else if (packed)
        RUN(f, hy_blas_spr, c.layout, c.triangle, a->n, alpha, x, ap);
    else
        RUN(f, hy_blas_syr, c.layout, c.triangle, a->n, alpha, x, a->argument);
}

/* The flags that updates lack choose the routine: BANDED is GER, and a transposition rank two. */
static void update_case(fixture *f, flags c)
{
    matrix a = triangle_for(f, c, c.variant ? HERMITIAN : SYMMETRIC);
    number alpha = random_scalar(f);

    if (c.form == BANDED)
        a = (matrix){.layout = c.layout, .m = random_size(f), .n = a.n, .kl = 999, .ku = 999};
    const bool two = a.kind != GENERAL && c.trans != HY_NO_TRANS, one = a.kind != GENERAL && !two;
    vector x = new_vector(f, INPUT, a.m, a.plain), y = new_vector(f, INPUT, a.n, a.plain);
    const number *right = one ? x.x : y.x;

    if (one && c.variant)
        alpha = creal(alpha);
    if (alpha == 0)
        poison_vector(f, &x);
    fill_matrix(f, OUTPUT, &a);
    describe(f, c, &a);
    run_update(f, c, two, &a, scalar(alpha), x.argument, y.argument);
    (c.variant ? cblas_zgerc : cblas_zgeru)(CblasColMajor, a.m, a.n, &alpha, x.x, 1, right, 1,
                                            a.dense, a.m);
    if (two)
        (c.variant ? cblas_zgerc : cblas_zgeru)(CblasColMajor, a.m, a.n,
                                                &(number){c.variant ? conj(alpha) : alpha}, y.x, 1,
                                                x.x, 1, a.dense, a.m);
    for (int j = 0; j < a.n && alpha != 0; j++)
        for (int i = 0; i < a.m; i++)
            expect_entry(&a, i, j, *entry(&a, i, j),
                         allowed_error(f, *entry(&a, i, j), 3, 2 + 4 * cabs(alpha)));
    verify_matrix(f, &a);
    verify_vector(f, &x);
    verify_vector(f, &y);
}

static void test_rank_updates(void **state)
{
    for_all_flags(*state, update_case);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(test_gemv_and_gbmv),      cmocka_unit_test(test_gemv_of_long_matrices),
    cmocka_unit_test(test_symmetric_products), cmocka_unit_test(test_triangular_products),
    cmocka_unit_test(test_triangular_solves),  cmocka_unit_test(test_solve_of_a_long_band),
    cmocka_unit_test(test_rank_updates),
};

const suite level2_suite = {tests, HY_COUNT(tests)};

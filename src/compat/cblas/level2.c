/* CBLAS, level 2. The Hermitian routines of halyard/blas.h serve as the real symmetric ones too. */
#include "compat/cblas/staging.h"

#define IN(x, n) hy_stage_vector(c, HY_IN, x, n, inc##x)
#define IN_OUT(x, n) hy_stage_vector(c, HY_IN_OUT, x, n, inc##x)

/* A triangle as the caller stores it. */
typedef struct {
    enum { FULL, BANDED, PACKED } form;
    hy_layout layout;
    hy_triangle triangle;
    int n, k;
    const void *a;
    int ld;
} triangle_argument;

/* Checks n at `position`, and k after it. Returns the next position. */
static int require_shape(hy_cblas *c, const triangle_argument *t, int position)
{
    hy_cblas_require(c, position++, t->n >= 0);
    if (t->form == BANDED)
        hy_cblas_require(c, position++, t->k >= 0);
    return position;
}

/* The matrix stands at `position`. Returns the position after it and its leading dimension. */
static int require_storage(hy_cblas *c, const triangle_argument *t, int position)
{
    if (t->form == PACKED)
        return position + 1;
    hy_cblas_require(c, position + 1, t->form == FULL ? t->ld >= HY_MAX(t->n, 1) : t->ld > t->k);
    return position + 2;
}

static void require_flags(hy_cblas *c, const triangle_argument *t)
{
    hy_cblas_require_flag(c, 1, (int)t->layout, HY_ROW_MAJOR, HY_COL_MAJOR);
    hy_cblas_require_flag(c, 2, (int)t->triangle, HY_UPPER, HY_LOWER);
}

static hy_matrix stage_lines(hy_cblas *c, const triangle_argument *t)
{
    return hy_stage_matrix(c, HY_IN, t->a, HY_COL_MAJOR, t->form == FULL ? t->n : t->k + 1, t->n,
                           t->ld);
}

static hy_array stage_packed(hy_cblas *c, hy_access access, const triangle_argument *t)
{
    return hy_stage_array(c, access, t->a, t->n * ((int64_t)t->n + 1) / 2);
}

/* `band` is NULL, or kl and ku. */
static void general_product(hy_cblas *c, hy_layout layout, hy_transpose trans, int m, int n,
                            const int *band, hy_scalar alpha, const void *a, int lda, const void *x,
                            int incx, hy_scalar beta, void *y, int incy)
{
    const int x_length = trans == HY_NO_TRANS ? n : m, y_length = trans == HY_NO_TRANS ? m : n;
    const int shift = band ? 2 : 0;

    hy_cblas_require_flag(c, 1, (int)layout, HY_ROW_MAJOR, HY_COL_MAJOR);
    hy_cblas_require_flag(c, 2, (int)trans, HY_NO_TRANS, HY_CONJ_TRANS);
    hy_cblas_require(c, 3, m >= 0);
    hy_cblas_require(c, 4, n >= 0);
    if (band) {
        hy_cblas_require(c, 5, band[0] >= 0);
        hy_cblas_require(c, 6, band[1] >= 0);
        hy_cblas_require(c, 9, lda > (int64_t)band[0] + band[1]);
    } else {
        hy_cblas_require_ld(c, 7, lda, layout, m, n);
    }
    hy_cblas_require(c, 9 + shift, incx != 0);
    hy_cblas_require(c, 12 + shift, incy != 0);
    if (!hy_cblas_start(c, m > 0 && n > 0))
        return;
    if (band)
        HY_CBLAS_RUN(c, hy_blas_gbmv, layout, trans, m, n, band[0], band[1], alpha,
                     hy_stage_matrix(c, HY_IN, a, HY_COL_MAJOR, band[0] + band[1] + 1,
                                     layout == HY_COL_MAJOR ? n : m, lda),
                     IN(x, x_length), beta, IN_OUT(y, y_length));
    else
        HY_CBLAS_RUN(c, hy_blas_gemv, layout, trans, m, n, alpha,
                     hy_stage_matrix(c, HY_IN, a, layout, m, n, lda), IN(x, x_length), beta,
                     IN_OUT(y, y_length));
}

static void hermitian_product(hy_cblas *c, triangle_argument t, hy_scalar alpha, const void *x,
                              int incx, hy_scalar beta, void *y, int incy)
{
    require_flags(c, &t);
    const int x_position = require_storage(c, &t, require_shape(c, &t, 3) + 1);
    hy_cblas_require(c, x_position + 1, incx != 0);
    hy_cblas_require(c, x_position + 4, incy != 0);
    if (!hy_cblas_start(c, t.n > 0))
        return;
    const hy_vector xv = IN(x, t.n), yv = IN_OUT(y, t.n);

    if (t.form == FULL)
        HY_CBLAS_RUN(c, hy_blas_hemv, t.layout, t.triangle, t.n, alpha, stage_lines(c, &t), xv,
                     beta, yv);
    else if (t.form == BANDED)
        HY_CBLAS_RUN(c, hy_blas_hbmv, t.layout, t.triangle, t.n, t.k, alpha, stage_lines(c, &t), xv,
                     beta, yv);
    else
        HY_CBLAS_RUN(c, hy_blas_hpmv, t.layout, t.triangle, t.n, alpha, stage_packed(c, HY_IN, &t),
                     xv, beta, yv);
}

static void triangular(hy_cblas *c, bool solve, triangle_argument t, hy_transpose trans,
                       hy_diagonal diagonal, void *x, int incx)
{
    require_flags(c, &t);
    hy_cblas_require_flag(c, 3, (int)trans, HY_NO_TRANS, HY_CONJ_TRANS);
    hy_cblas_require_flag(c, 4, (int)diagonal, HY_NON_UNIT, HY_UNIT);
    hy_cblas_require(c, require_storage(c, &t, require_shape(c, &t, 5)) + 1, incx != 0);
    if (!hy_cblas_start(c, t.n > 0))
        return;
    const hy_vector xv = IN_OUT(x, t.n);

    if (t.form == FULL)
        HY_CBLAS_RUN(c, (solve ? hy_blas_trsv : hy_blas_trmv), t.layout, t.triangle, trans,
                     diagonal, t.n, stage_lines(c, &t), xv);
    else if (t.form == BANDED)
        HY_CBLAS_RUN(c, (solve ? hy_blas_tbsv : hy_blas_tbmv), t.layout, t.triangle, trans,
                     diagonal, t.n, t.k, stage_lines(c, &t), xv);
    else
        HY_CBLAS_RUN(c, (solve ? hy_blas_tpsv : hy_blas_tpmv), t.layout, t.triangle, trans,
                     diagonal, t.n, stage_packed(c, HY_IN, &t), xv);
}

static void general_update(hy_cblas *c, __typeof__(hy_blas_ger) *routine, hy_layout layout, int m,
                           int n, hy_scalar alpha, const void *x, int incx, const void *y, int incy,
                           void *a, int lda)
{
    hy_cblas_require_flag(c, 1, (int)layout, HY_ROW_MAJOR, HY_COL_MAJOR);
    hy_cblas_require(c, 2, m >= 0);
    hy_cblas_require(c, 3, n >= 0);
    hy_cblas_require(c, 6, incx != 0);
    hy_cblas_require(c, 8, incy != 0);
    hy_cblas_require_ld(c, 10, lda, layout, m, n);
    if (hy_cblas_start(c, m > 0 && n > 0))
        HY_CBLAS_RUN(c, routine, layout, m, n, alpha, IN(x, m), IN(y, n),
                     hy_stage_matrix(c, HY_IN_OUT, a, layout, m, n, lda));
}

static void hermitian_update(hy_cblas *c, int rank, triangle_argument t, hy_scalar alpha,
                             const void *x, int incx, const void *y, int incy)
{
    require_flags(c, &t);
    require_shape(c, &t, 3);
    hy_cblas_require(c, 6, incx != 0);
    hy_cblas_require(c, 8, incy != 0);
    require_storage(c, &t, 5 + 2 * rank);
    if (!hy_cblas_start(c, t.n > 0))
        return;
    const hy_vector xv = IN(x, t.n), yv = rank == 2 ? IN(y, t.n) : xv;

    if (t.form == PACKED) {
        const hy_array ap = stage_packed(c, HY_IN_OUT, &t);

        if (rank == 1)
            HY_CBLAS_RUN(c, hy_blas_hpr, t.layout, t.triangle, t.n, alpha.re, xv, ap);
        else
            HY_CBLAS_RUN(c, hy_blas_hpr2, t.layout, t.triangle, t.n, alpha, xv, yv, ap);
        return;
    }
    const hy_matrix a = hy_stage_triangle(c, (void *)t.a, t.layout, t.triangle, t.n, t.ld);

    if (rank == 1)
        HY_CBLAS_RUN(c, hy_blas_her, t.layout, t.triangle, t.n, alpha.re, xv, a);
    else
        HY_CBLAS_RUN(c, hy_blas_her2, t.layout, t.triangle, t.n, alpha, xv, yv, a);
}

/* Entry points */

/* For each form: its parameters for sizes and for the matrix, their names, and the argument they
 * make. */
#define FULL_SIZES int n
#define BANDED_SIZES int n, int k
#define PACKED_SIZES int n
#define FULL_SIZE_NAMES n
#define BANDED_SIZE_NAMES n, k
#define PACKED_SIZE_NAMES n
#define FULL_MATRIX void *a, int lda
#define BANDED_MATRIX void *a, int lda
#define PACKED_MATRIX void *a
#define FULL_MATRIX_NAMES a, lda
#define BANDED_MATRIX_NAMES a, lda
#define PACKED_MATRIX_NAMES a
#define FULL_ARGUMENT ((triangle_argument){FULL, layout, triangle, n, 0, a, lda})
#define BANDED_ARGUMENT ((triangle_argument){BANDED, layout, triangle, n, k, a, lda})
#define PACKED_ARGUMENT ((triangle_argument){PACKED, layout, triangle, n, 0, a, 0})

#define GEMV(p, T, R, scalar, stem)                                                                \
    HY_API void cblas_##p##stem(hy_layout layout, hy_transpose trans, int m, int n, T alpha,       \
                                const void *a, int lda, const void *x, int incx, T beta, void *y,  \
                                int incy)                                                          \
    {                                                                                              \
        HY_ENTRY(p, stem,                                                                          \
                 general_product(&call, layout, trans, m, n, NULL, scalar(alpha), a, lda, x, incx, \
                                 scalar(beta), y, incy),                                           \
                 layout, trans, m, n, alpha, a, lda, x, incx, beta, y, incy);                      \
    }

#define GBMV(p, T, R, scalar, stem)                                                                \
    HY_API void cblas_##p##stem(hy_layout layout, hy_transpose trans, int m, int n, int kl,        \
                                int ku, T alpha, const void *a, int lda, const void *x, int incx,  \
                                T beta, void *y, int incy)                                         \
    {                                                                                              \
        HY_ENTRY(p, stem,                                                                          \
                 general_product(&call, layout, trans, m, n, (int[]){kl, ku}, scalar(alpha), a,    \
                                 lda, x, incx, scalar(beta), y, incy),                             \
                 layout, trans, m, n, kl, ku, alpha, a, lda, x, incx, beta, y, incy);              \
    }

#define HEMV(p, T, R, scalar, stem, form)                                                          \
    HY_API void cblas_##p##stem(hy_layout layout, hy_triangle triangle, form##_SIZES, T alpha,     \
                                const form##_MATRIX, const void *x, int incx, T beta, void *y,     \
                                int incy)                                                          \
    {                                                                                              \
        HY_ENTRY(p, stem,                                                                          \
                 hermitian_product(&call, form##_ARGUMENT, scalar(alpha), x, incx, scalar(beta),   \
                                   y, incy),                                                       \
                 layout, triangle, form##_SIZE_NAMES, alpha, form##_MATRIX_NAMES, x, incx, beta,   \
                 y, incy);                                                                         \
    }

#define TRIANGULAR(p, T, R, scalar, stem, form, solve)                                             \
    HY_API void cblas_##p##stem(hy_layout layout, hy_triangle triangle, hy_transpose trans,        \
                                hy_diagonal diagonal, form##_SIZES, const form##_MATRIX, void *x,  \
                                int incx)                                                          \
    {                                                                                              \
        HY_ENTRY(p, stem, triangular(&call, solve, form##_ARGUMENT, trans, diagonal, x, incx),     \
                 layout, triangle, trans, diagonal, form##_SIZE_NAMES, form##_MATRIX_NAMES, x,     \
                 incx);                                                                            \
    }

#define GER(p, T, R, scalar, stem, routine)                                                        \
    HY_API void cblas_##p##stem(hy_layout layout, int m, int n, T alpha, const void *x, int incx,  \
                                const void *y, int incy, void *a, int lda)                         \
    {                                                                                              \
        HY_ENTRY(                                                                                  \
            p, stem,                                                                               \
            general_update(&call, routine, layout, m, n, scalar(alpha), x, incx, y, incy, a, lda), \
            layout, m, n, alpha, x, incx, y, incy, a, lda);                                        \
    }

#define HER(p, T, R, scalar, stem, form)                                                           \
    HY_API void cblas_##p##stem(hy_layout layout, hy_triangle triangle, int n, R alpha,            \
                                const void *x, int incx, form##_MATRIX)                            \
    {                                                                                              \
        HY_ENTRY(                                                                                  \
            p, stem,                                                                               \
            hermitian_update(&call, 1, form##_ARGUMENT, hy_real_scalar(alpha), x, incx, x, incx),  \
            layout, triangle, n, alpha, x, incx, form##_MATRIX_NAMES);                             \
    }

#define HER2(p, T, R, scalar, stem, form)                                                          \
    HY_API void cblas_##p##stem(hy_layout layout, hy_triangle triangle, int n, T alpha,            \
                                const void *x, int incx, const void *y, int incy, form##_MATRIX)   \
    {                                                                                              \
        HY_ENTRY(p, stem,                                                                          \
                 hermitian_update(&call, 2, form##_ARGUMENT, scalar(alpha), x, incx, y, incy),     \
                 layout, triangle, n, alpha, x, incx, y, incy, form##_MATRIX_NAMES);               \
    }

HY_FOR_ALL(GEMV, gemv)
HY_FOR_ALL(GBMV, gbmv)
HY_FOR_REAL(HEMV, symv, FULL)
HY_FOR_REAL(HEMV, sbmv, BANDED)
HY_FOR_REAL(HEMV, spmv, PACKED)
HY_FOR_COMPLEX(HEMV, hemv, FULL)
HY_FOR_COMPLEX(HEMV, hbmv, BANDED)
HY_FOR_COMPLEX(HEMV, hpmv, PACKED)
HY_FOR_ALL(TRIANGULAR, trmv, FULL, false)
HY_FOR_ALL(TRIANGULAR, tbmv, BANDED, false)
HY_FOR_ALL(TRIANGULAR, tpmv, PACKED, false)
HY_FOR_ALL(TRIANGULAR, trsv, FULL, true)
HY_FOR_ALL(TRIANGULAR, tbsv, BANDED, true)
HY_FOR_ALL(TRIANGULAR, tpsv, PACKED, true)
HY_FOR_REAL(GER, ger, hy_blas_ger)
HY_FOR_COMPLEX(GER, geru, hy_blas_ger)
HY_FOR_COMPLEX(GER, gerc, hy_blas_gerc)
HY_FOR_REAL(HER, syr, FULL)
HY_FOR_REAL(HER, spr, PACKED)
HY_FOR_COMPLEX(HER, her, FULL)
HY_FOR_COMPLEX(HER, hpr, PACKED)
HY_FOR_REAL(HER2, syr2, FULL)
HY_FOR_REAL(HER2, spr2, PACKED)
HY_FOR_COMPLEX(HER2, her2, FULL)
HY_FOR_COMPLEX(HER2, hpr2, PACKED)

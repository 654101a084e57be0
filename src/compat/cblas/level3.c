/* CBLAS, level 3. */
#include "compat/cblas/staging.h"

/* A matrix X such that op(X) is rows by cols. */
typedef struct {
    const void *data;
    int rows, cols, ld;
} operand;

static operand op(const void *data, int ld, hy_transpose trans, int rows, int cols)
{
    return trans == HY_NO_TRANS ? (operand){data, rows, cols, ld} : (operand){data, cols, rows, ld};
}

static void require_ld(hy_cblas *c, int position, hy_layout layout, operand x)
{
    hy_cblas_require_ld(c, position, x.ld, layout, x.rows, x.cols);
}

static hy_matrix stage(hy_cblas *c, hy_access access, hy_layout layout, operand x)
{
    return hy_stage_matrix(c, access, x.data, layout, x.rows, x.cols, x.ld);
}

/* An output that beta multiplies need not go to the device when beta is zero. */
static hy_access access_for(const hy_cblas *c, hy_scalar beta)
{
    return hy_scalar_is(c->precision, beta, 0) ? HY_OUT : HY_IN_OUT;
}

static void gemm(hy_cblas *c, hy_layout layout, hy_transpose trans_a, hy_transpose trans_b, int m,
                 int n, int k, hy_scalar alpha, operand a, operand b, hy_scalar beta, operand out)
{
    hy_cblas_require_flag(c, 1, (int)layout, HY_ROW_MAJOR, HY_COL_MAJOR);
    hy_cblas_require_flag(c, 2, (int)trans_a, HY_NO_TRANS, HY_CONJ_TRANS);
    hy_cblas_require_flag(c, 3, (int)trans_b, HY_NO_TRANS, HY_CONJ_TRANS);
    hy_cblas_require(c, 4, m >= 0);
    hy_cblas_require(c, 5, n >= 0);
    hy_cblas_require(c, 6, k >= 0);
    require_ld(c, 9, layout, a);
    require_ld(c, 11, layout, b);
    require_ld(c, 14, layout, out);
    if (hy_cblas_start_product(c, m, n, k))
        HY_CBLAS_RUN(c, hy_blas_gemm, layout, trans_a, trans_b, m, n, k, alpha,
                     stage(c, HY_IN, layout, a), stage(c, HY_IN, layout, b), beta,
                     stage(c, access_for(c, beta), layout, out));
}

static operand square(const void *data, int ld, hy_side side, int m, int n)
{
    return side == HY_LEFT ? (operand){data, m, m, ld} : (operand){data, n, n, ld};
}

static void require_sided(hy_cblas *c, hy_layout layout, hy_side side, hy_triangle triangle)
{
    hy_cblas_require_flag(c, 1, (int)layout, HY_ROW_MAJOR, HY_COL_MAJOR);
    hy_cblas_require_flag(c, 2, (int)side, HY_LEFT, HY_RIGHT);
    hy_cblas_require_flag(c, 3, (int)triangle, HY_UPPER, HY_LOWER);
}

static void symm(hy_cblas *c, __typeof__(hy_blas_symm) *routine, hy_layout layout, hy_side side,
                 hy_triangle triangle, hy_scalar alpha, operand a, operand b, hy_scalar beta,
                 operand out)
{
    require_sided(c, layout, side, triangle);
    hy_cblas_require(c, 4, b.rows >= 0);
    hy_cblas_require(c, 5, b.cols >= 0);
    require_ld(c, 8, layout, a);
    require_ld(c, 10, layout, b);
    require_ld(c, 13, layout, out);
    if (hy_cblas_start_product(c, b.rows, b.cols, a.rows))
        HY_CBLAS_RUN(c, routine, layout, side, triangle, b.rows, b.cols, alpha,
                     stage(c, HY_IN, layout, a), stage(c, HY_IN, layout, b), beta,
                     stage(c, access_for(c, beta), layout, out));
}

static void trmm(hy_cblas *c, __typeof__(hy_blas_trmm) *routine, hy_layout layout, hy_side side,
                 hy_triangle triangle, hy_transpose trans, hy_diagonal diagonal, hy_scalar alpha,
                 operand a, operand b)
{
    require_sided(c, layout, side, triangle);
    hy_cblas_require_flag(c, 4, (int)trans, HY_NO_TRANS, HY_CONJ_TRANS);
    hy_cblas_require_flag(c, 5, (int)diagonal, HY_NON_UNIT, HY_UNIT);
    hy_cblas_require(c, 6, b.rows >= 0);
    hy_cblas_require(c, 7, b.cols >= 0);
    require_ld(c, 10, layout, a);
    require_ld(c, 12, layout, b);
    if (hy_cblas_start_product(c, b.rows, b.cols, a.rows))
        HY_CBLAS_RUN(c, routine, layout, side, triangle, trans, diagonal, b.rows, b.cols, alpha,
                     stage(c, HY_IN, layout, a), stage(c, HY_IN_OUT, layout, b));
}

/* SYRK, HERK, and with `b`, SYR2K and HER2K. */
static void rank_k(hy_cblas *c, bool hermitian, hy_layout layout, hy_triangle triangle,
                   hy_transpose trans, int n, int k, hy_scalar alpha, operand a, const operand *b,
                   hy_scalar beta, void *out, int ld)
{
    const hy_transpose mirror = hermitian ? HY_CONJ_TRANS : HY_TRANS;

    if (!hy_is_complex(c->precision) && trans == HY_CONJ_TRANS)
        trans = HY_TRANS;
    hy_cblas_require_flag(c, 1, (int)layout, HY_ROW_MAJOR, HY_COL_MAJOR);
    hy_cblas_require_flag(c, 2, (int)triangle, HY_UPPER, HY_LOWER);
    hy_cblas_require(c, 3, trans == HY_NO_TRANS || trans == mirror);
    hy_cblas_require(c, 4, n >= 0);
    hy_cblas_require(c, 5, k >= 0);
    require_ld(c, 8, layout, a);
    if (b)
        require_ld(c, 10, layout, *b);
    hy_cblas_require_ld(c, b ? 13 : 11, ld, layout, n, n);
    if (!hy_cblas_start_product(c, n, n, k))
        return;
    const hy_matrix am = stage(c, HY_IN, layout, a), bm = b ? stage(c, HY_IN, layout, *b) : am;
    const hy_matrix cm = hy_stage_triangle(c, out, layout, triangle, n, ld);

    if (b && hermitian)
        HY_CBLAS_RUN(c, hy_blas_her2k, layout, triangle, trans, n, k, alpha, am, bm, beta.re, cm);
    else if (b)
        HY_CBLAS_RUN(c, hy_blas_syr2k, layout, triangle, trans, n, k, alpha, am, bm, beta, cm);
    else if (hermitian)
        HY_CBLAS_RUN(c, hy_blas_herk, layout, triangle, trans, n, k, alpha.re, am, beta.re, cm);
    else
        HY_CBLAS_RUN(c, hy_blas_syrk, layout, triangle, trans, n, k, alpha, am, beta, cm);
}

/* Entry points */

#define GEMM(p, T, R, scalar, stem)                                                                \
    HY_API void cblas_##p##stem(hy_layout layout, hy_transpose trans_a, hy_transpose trans_b,      \
                                int m, int n, int k, T alpha, const void *a, int lda,              \
                                const void *b, int ldb, T beta, void *c, int ldc)                  \
    {                                                                                              \
        HY_ENTRY(p, stem,                                                                          \
                 gemm(&call, layout, trans_a, trans_b, m, n, k, scalar(alpha),                     \
                      op(a, lda, trans_a, m, k), op(b, ldb, trans_b, k, n), scalar(beta),          \
                      (operand){c, m, n, ldc}),                                                    \
                 layout, trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);          \
    }

#define SYMM(p, T, R, scalar, stem)                                                                \
    HY_API void cblas_##p##stem(hy_layout layout, hy_side side, hy_triangle triangle, int m,       \
                                int n, T alpha, const void *a, int lda, const void *b, int ldb,    \
                                T beta, void *c, int ldc)                                          \
    {                                                                                              \
        HY_ENTRY(p, stem,                                                                          \
                 symm(&call, hy_blas_##stem, layout, side, triangle, scalar(alpha),                \
                      square(a, lda, side, m, n), (operand){b, m, n, ldb}, scalar(beta),           \
                      (operand){c, m, n, ldc}),                                                    \
                 layout, side, triangle, m, n, alpha, a, lda, b, ldb, beta, c, ldc);               \
    }

#define TRMM(p, T, R, scalar, stem)                                                                \
    HY_API void cblas_##p##stem(hy_layout layout, hy_side side, hy_triangle triangle,              \
                                hy_transpose trans, hy_diagonal diagonal, int m, int n, T alpha,   \
                                const void *a, int lda, void *b, int ldb)                          \
    {                                                                                              \
        HY_ENTRY(p, stem,                                                                          \
                 trmm(&call, hy_blas_##stem, layout, side, triangle, trans, diagonal,              \
                      scalar(alpha), square(a, lda, side, m, n), (operand){b, m, n, ldb}),         \
                 layout, side, triangle, trans, diagonal, m, n, alpha, a, lda, b, ldb);            \
    }

#define RANK_K(p, stem, hermitian, T, scalar)                                                      \
    HY_API void cblas_##p##stem(hy_layout layout, hy_triangle triangle, hy_transpose trans, int n, \
                                int k, T alpha, const void *a, int lda, T beta, void *c, int ldc)  \
    {                                                                                              \
        HY_ENTRY(p, stem,                                                                          \
                 rank_k(&call, hermitian, layout, triangle, trans, n, k, scalar(alpha),            \
                        op(a, lda, trans, n, k), NULL, scalar(beta), c, ldc),                      \
                 layout, triangle, trans, n, k, alpha, a, lda, beta, c, ldc);                      \
    }

#define RANK_2K(p, stem, hermitian, T, scalar, Beta, beta_scalar)                                  \
    HY_API void cblas_##p##stem(hy_layout layout, hy_triangle triangle, hy_transpose trans, int n, \
                                int k, T alpha, const void *a, int lda, const void *b, int ldb,    \
                                Beta beta, void *c, int ldc)                                       \
    {                                                                                              \
        const operand second = op(b, ldb, trans, n, k);                                            \
        HY_ENTRY(p, stem,                                                                          \
                 rank_k(&call, hermitian, layout, triangle, trans, n, k, scalar(alpha),            \
                        op(a, lda, trans, n, k), &second, beta_scalar(beta), c, ldc),              \
                 layout, triangle, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc);              \
    }

#define SYRK(p, T, R, scalar, stem) RANK_K(p, stem, false, T, scalar)
#define HERK(p, T, R, scalar, stem) RANK_K(p, stem, true, R, hy_real_scalar)
#define SYR2K(p, T, R, scalar, stem) RANK_2K(p, stem, false, T, scalar, T, scalar)
#define HER2K(p, T, R, scalar, stem) RANK_2K(p, stem, true, T, scalar, R, hy_real_scalar)

HY_FOR_ALL(GEMM, gemm)
HY_FOR_ALL(SYMM, symm)
HY_FOR_COMPLEX(SYMM, hemm)
HY_FOR_ALL(TRMM, trmm)
HY_FOR_ALL(TRMM, trsm)
HY_FOR_ALL(SYRK, syrk)
HY_FOR_COMPLEX(HERK, herk)
HY_FOR_ALL(SYR2K, syr2k)
HY_FOR_COMPLEX(HER2K, her2k)

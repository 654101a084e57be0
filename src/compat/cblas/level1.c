/* CBLAS, level 1. An increment of zero repeats an input, and is refused for an output. */
#include "compat/cblas/staging.h"

#include <string.h>

/* Two vectors, of which y and perhaps x are written. `x_position` is that of x's increment. */
static bool start_pair(hy_cblas *c, int n, bool writes_x, int incx, int incy, int x_position)
{
    hy_cblas_require(c, x_position, !writes_x || incx != 0 || n <= 1);
    hy_cblas_require(c, x_position + 2, incy != 0 || n <= 1);
    return hy_cblas_start(c, n > 0);
}

#define IN(x) hy_stage_vector(c, HY_IN, x, n, inc##x)
#define IN_OUT(x) hy_stage_vector(c, HY_IN_OUT, x, n, inc##x)
#define ONE(access, x) hy_stage_array(c, access, x, 1)

static void swap(hy_cblas *c, int n, void *x, int incx, void *y, int incy)
{
    if (start_pair(c, n, true, incx, incy, 3))
        HY_CBLAS_RUN(c, hy_blas_swap, n, IN_OUT(x), IN_OUT(y));
}

static void copy(hy_cblas *c, int n, const void *x, int incx, void *y, int incy)
{
    if (start_pair(c, n, false, incx, incy, 3))
        HY_CBLAS_RUN(c, hy_blas_copy, n, IN(x), hy_stage_vector(c, HY_OUT, y, n, incy));
}

static void axpy(hy_cblas *c, int n, hy_scalar alpha, const void *x, int incx, void *y, int incy)
{
    if (start_pair(c, n, false, incx, incy, 4))
        HY_CBLAS_RUN(c, hy_blas_axpy, n, alpha, IN(x), IN_OUT(y));
}

static void scal(hy_cblas *c, int n, hy_scalar alpha, void *x, int incx)
{
    if (hy_cblas_start(c, n > 0 && incx > 0))
        HY_CBLAS_RUN(c, hy_blas_scal, n, alpha, IN_OUT(x));
}

static void dot(hy_cblas *c, __typeof__(hy_blas_dot) *routine, int n, const void *x, int incx,
                const void *y, int incy, void *result)
{
    memset(result, 0, hy_element_bytes(c->precision));
    if (hy_cblas_start(c, n > 0))
        HY_CBLAS_RUN(c, routine, n, IN(x), IN(y), ONE(HY_OUT, result));
}

static double norm(hy_cblas *c, __typeof__(hy_blas_nrm2) *routine, int n, const void *x, int incx)
{
    hy_packed_scalar result = {.d = {0, 0}};

    if (hy_cblas_start(c, n > 0))
        HY_CBLAS_RUN(c, routine, n, IN(x), ONE(HY_OUT, &result));
    return hy_is_double(c->precision) ? result.d[0] : result.f[0];
}

static size_t amax(hy_cblas *c, int n, const void *x, int incx)
{
    int64_t index[4] = {0}; /* Room for two elements of any precision, which hold an int64_t. */

    if (hy_cblas_start(c, n > 0 && incx > 0))
        HY_CBLAS_RUN(c, hy_blas_find, HY_ABS_MAX, n, IN(x), hy_stage_array(c, HY_OUT, index, 2));
    return (size_t)index[0];
}

static void rot(hy_cblas *c, int n, void *x, int incx, void *y, int incy, double cosine,
                double sine)
{
    if (start_pair(c, n, true, incx, incy, 3))
        HY_CBLAS_RUN(c, hy_blas_rot, n, IN_OUT(x), IN_OUT(y), cosine, sine);
}

static void rotm(hy_cblas *c, int n, void *x, int incx, void *y, int incy, const void *param)
{
    if (start_pair(c, n, true, incx, incy, 3))
        HY_CBLAS_RUN(c, hy_blas_rotm, n, IN_OUT(x), IN_OUT(y), hy_stage_array(c, HY_IN, param, 5));
}

/* The cosine is real in every precision. */
static void rotg(hy_cblas *c, void *a, void *b, void *cosine, void *sine)
{
    const hy_access b_access = hy_is_complex(c->precision) ? HY_IN : HY_IN_OUT;
    hy_packed_scalar result = {.d = {0, 0}};

    if (hy_cblas_start(c, true))
        HY_CBLAS_RUN(c, hy_blas_rotg, ONE(HY_IN_OUT, a), ONE(b_access, b), ONE(HY_OUT, &result),
                     ONE(HY_OUT, sine));
    if (!c->passed_to)
        memcpy(cosine, &result, hy_is_double(c->precision) ? sizeof(double) : sizeof(float));
}

static void rotmg(hy_cblas *c, void *d1, void *d2, void *x1, const void *y1, void *param)
{
    if (hy_cblas_start(c, true))
        HY_CBLAS_RUN(c, hy_blas_rotmg, ONE(HY_IN_OUT, d1), ONE(HY_IN_OUT, d2), ONE(HY_IN_OUT, x1),
                     ONE(HY_IN, y1), hy_stage_array(c, HY_IN_OUT, param, 5));
}

/* A dot product of floats, summed in double precision. */
static double wide_dot(hy_cblas *c, int n, const float *x, int incx, const float *y, int incy)
{
    double *wide = NULL, result = 0;

    if (!hy_cblas_start(c, n > 0))
        return 0;
    c->status = HY_NEW(&wide, 2 * (size_t)n, &c->error);
    if (!wide) {
        hy_cblas_finish(c, c->status);
        return 0;
    }
    for (int64_t i = 0; i < n; i++) {
        wide[i] = x[(incx < 0 ? i + 1 - n : i) * incx];
        wide[n + i] = y[(incy < 0 ? i + 1 - n : i) * incy];
    }
    HY_CBLAS_RUN(c, hy_blas_dot, n, hy_stage_vector(c, HY_IN, wide, n, 1),
                 hy_stage_vector(c, HY_IN, wide + n, n, 1), ONE(HY_OUT, &result));
    free(wide);
    return result;
}

/* Entry points */

#define ANY_PRECISION(p, T, R, scalar, unused)                                                     \
    HY_API void cblas_##p##swap(int n, void *x, int incx, void *y, int incy)                       \
    {                                                                                              \
        HY_ENTRY(p, swap, swap(&call, n, x, incx, y, incy), n, x, incx, y, incy);                  \
    }                                                                                              \
    HY_API void cblas_##p##copy(int n, const void *x, int incx, void *y, int incy)                 \
    {                                                                                              \
        HY_ENTRY(p, copy, copy(&call, n, x, incx, y, incy), n, x, incx, y, incy);                  \
    }                                                                                              \
    HY_API void cblas_##p##axpy(int n, T alpha, const void *x, int incx, void *y, int incy)        \
    {                                                                                              \
        HY_ENTRY(p, axpy, axpy(&call, n, scalar(alpha), x, incx, y, incy), n, alpha, x, incx, y,   \
                 incy);                                                                            \
    }                                                                                              \
    HY_API void cblas_##p##scal(int n, T alpha, void *x, int incx)                                 \
    {                                                                                              \
        HY_ENTRY(p, scal, scal(&call, n, scalar(alpha), x, incx), n, alpha, x, incx);              \
    }                                                                                              \
    HY_API void cblas_##p##rotg(void *a, void *b, void *c, void *s)                                \
    {                                                                                              \
        HY_ENTRY(p, rotg, rotg(&call, a, b, c, s), a, b, c, s);                                    \
    }                                                                                              \
    HY_API size_t cblas_i##p##amax(int n, const void *x, int incx)                                 \
    {                                                                                              \
        HY_ENTER(cblas_i##p##amax, HY_PRECISION_##p);                                              \
        const size_t index = amax(&call, n, x, incx);                                              \
        return call.passed_to ? HY_SYSTEM(cblas_i##p##amax)(n, x, incx) : index;                   \
    }

#define REAL_ONLY(p, T, R, scalar, unused)                                                         \
    HY_API R cblas_##p##dot(int n, const void *x, int incx, const void *y, int incy)               \
    {                                                                                              \
        HY_ENTER(cblas_##p##dot, HY_PRECISION_##p);                                                \
        R result;                                                                                  \
        dot(&call, hy_blas_dot, n, x, incx, y, incy, &result);                                     \
        return call.passed_to ? HY_SYSTEM(cblas_##p##dot)(n, x, incx, y, incy) : result;           \
    }                                                                                              \
    HY_API void cblas_##p##rotm(int n, void *x, int incx, void *y, int incy, const void *param)    \
    {                                                                                              \
        HY_ENTRY(p, rotm, rotm(&call, n, x, incx, y, incy, param), n, x, incx, y, incy, param);    \
    }                                                                                              \
    HY_API void cblas_##p##rotmg(void *d1, void *d2, void *x1, R y1, void *param)                  \
    {                                                                                              \
        HY_ENTRY(p, rotmg, rotmg(&call, d1, d2, x1, &y1, param), d1, d2, x1, y1, param);           \
    }

#define COMPLEX_DOT(p, T, R, scalar, stem, routine)                                                \
    HY_API void cblas_##p##stem(int n, const void *x, int incx, const void *y, int incy,           \
                                void *result)                                                      \
    {                                                                                              \
        HY_ENTRY(p, stem, dot(&call, routine, n, x, incx, y, incy, result), n, x, incx, y, incy,   \
                 result);                                                                          \
    }

/* In complex precisions, these names have a letter for the real type too. */
#define NORMS(prefix, R, its_precision)                                                            \
    HY_API R cblas_##prefix##nrm2(int n, const void *x, int incx)                                  \
    {                                                                                              \
        HY_ENTER(cblas_##prefix##nrm2, its_precision);                                             \
        const R result = (R)norm(&call, hy_blas_nrm2, n, x, incx);                                 \
        return call.passed_to ? HY_SYSTEM(cblas_##prefix##nrm2)(n, x, incx) : result;              \
    }                                                                                              \
    HY_API R cblas_##prefix##asum(int n, const void *x, int incx)                                  \
    {                                                                                              \
        HY_ENTER(cblas_##prefix##asum, its_precision);                                             \
        const R result = (R)norm(&call, hy_blas_asum, incx > 0 ? n : 0, x, incx);                  \
        return call.passed_to ? HY_SYSTEM(cblas_##prefix##asum)(n, x, incx) : result;              \
    }

#define ROT(prefix, R, precision)                                                                  \
    HY_API void cblas_##prefix##rot(int n, void *x, int incx, void *y, int incy, R c, R s)         \
    {                                                                                              \
        HY_SERVE(cblas_##prefix##rot, precision, rot(&call, n, x, incx, y, incy, c, s), n, x,      \
                 incx, y, incy, c, s);                                                             \
    }

HY_FOR_ALL(ANY_PRECISION, )
HY_FOR_REAL(REAL_ONLY, )
HY_FOR_COMPLEX(COMPLEX_DOT, dotu_sub, hy_blas_dot)
HY_FOR_COMPLEX(COMPLEX_DOT, dotc_sub, hy_blas_dotc)
NORMS(s, float, HY_SINGLE)
NORMS(d, double, HY_DOUBLE)
NORMS(sc, float, HY_COMPLEX_SINGLE)
NORMS(dz, double, HY_COMPLEX_DOUBLE)
ROT(s, float, HY_SINGLE)
ROT(d, double, HY_DOUBLE)
ROT(cs, float, HY_COMPLEX_SINGLE)
ROT(zd, double, HY_COMPLEX_DOUBLE)

HY_API void cblas_csscal(int n, float alpha, void *x, int incx)
{
    HY_ENTRY(c, sscal, scal(&call, n, hy_real_scalar(alpha), x, incx), n, alpha, x, incx);
}

HY_API void cblas_zdscal(int n, double alpha, void *x, int incx)
{
    HY_ENTRY(z, dscal, scal(&call, n, hy_real_scalar(alpha), x, incx), n, alpha, x, incx);
}

/* netlib's CBLAS tester calls this one routine by its Fortran name. So may the system's
 * cblas_cscal, which is why this must not call that. */
HY_API void cscal_(const int *n, const void *alpha, void *x, const int *incx)
{
    HY_SERVE(cscal_, HY_COMPLEX_SINGLE, scal(&call, *n, hy_float_pair(alpha), x, *incx), n, alpha,
             x, incx);
}

HY_API double cblas_dsdot(int n, const float *x, int incx, const float *y, int incy)
{
    HY_ENTER(cblas_dsdot, HY_DOUBLE);
    const double result = wide_dot(&call, n, x, incx, y, incy);

    return call.passed_to ? HY_SYSTEM(cblas_dsdot)(n, x, incx, y, incy) : result;
}

HY_API float cblas_sdsdot(int n, float alpha, const float *x, int incx, const float *y, int incy)
{
    HY_ENTER(cblas_sdsdot, HY_DOUBLE);
    const float result = (float)(alpha + wide_dot(&call, n, x, incx, y, incy));

    return call.passed_to ? HY_SYSTEM(cblas_sdsdot)(n, alpha, x, incx, y, incy) : result;
}

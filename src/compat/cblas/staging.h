/* One CBLAS call: reporting bad arguments, and moving operands to the device and back.
 *
 * Operands are packed tightly on the device. Only the elements that a routine may change are
 * written back, so other threads may work on the rest of the same array.
 */
#ifndef HY_CBLAS_STAGING_H
#define HY_CBLAS_STAGING_H

#include "blas/call.h"

typedef enum { HY_IN = 1, HY_OUT = 2, HY_IN_OUT = 3 } hy_access;

/* `lines` runs of `length` elements, `step` apart. */
typedef struct {
    char *host;
    int64_t lines, length, step;
    hy_access access;
    hy_mask mask; /* Lines count as columns. */
} hy_staged;

enum { HY_CBLAS_MAX_OPERANDS = 5 };

typedef struct {
    const char *name;
    hy_precision precision;
    int bad_argument; /* The first one's position, from 1; or 0. */
    hy_blas *blas;
    hy_status status;
    hy_error error; /* Of staging. */
    hy_error routine_error;
    int count;
    hy_staged operands[HY_CBLAS_MAX_OPERANDS];
} hy_cblas;

/* What an entry point passes to the function that does its work. */
#define HY_CBLAS(routine, routine_precision)                                                       \
    (&(hy_cblas){.name = "cblas_" #routine, .precision = (routine_precision)})

/* Argument `position` is bad unless the condition holds. */
void hy_cblas_require(hy_cblas *c, int position, bool condition);
/* The same, for a flag whose values run from `first` to `last`. */
void hy_cblas_require_flag(hy_cblas *c, int position, int flag, int first, int last);
/* The same, for the leading dimension of a matrix. */
void hy_cblas_require_ld(hy_cblas *c, int position, int ld, hy_layout layout, int rows, int cols);

/* Reports a bad argument. Otherwise, if there is work, takes the device and returns true; then
 * hy_cblas_finish must follow. */
bool hy_cblas_start(hy_cblas *c, bool has_work);
/* Takes the routine's status, brings the results back, and reports any failure. */
void hy_cblas_finish(hy_cblas *c, hy_status status);

/* After a failure these give operands without memory, which the routine then refuses. */
hy_vector hy_stage_vector(hy_cblas *c, hy_access access, const void *x, int n, int inc);
hy_array hy_stage_array(hy_cblas *c, hy_access access, const void *x, int64_t n);
hy_matrix hy_stage_matrix(hy_cblas *c, hy_access access, const void *a, hy_layout layout, int rows,
                          int cols, int ld);
/* A square matrix of which one triangle is read and written. */
hy_matrix hy_stage_triangle(hy_cblas *c, void *a, hy_layout layout, hy_triangle triangle, int n,
                            int ld);

/* Calls a routine of halyard/blas.h and finishes. */
#define HY_CBLAS_RUN(c, routine, ...)                                                              \
    hy_cblas_finish(c, routine((c)->blas, (c)->precision, __VA_ARGS__, &(c)->routine_error))

/* Entry points. Complex scalars come by address. */

#define HY_PRECISION_s HY_SINGLE
#define HY_PRECISION_d HY_DOUBLE
#define HY_PRECISION_c HY_COMPLEX_SINGLE
#define HY_PRECISION_z HY_COMPLEX_DOUBLE
#define HY_ENTRY(p, stem) HY_CBLAS(p##stem, HY_PRECISION_##p)

/* X(prefix, type of a scalar, type of its real part, its conversion to hy_scalar, ...) */
#define HY_FOR_REAL(X, ...)                                                                        \
    X(s, float, float, hy_real_scalar, __VA_ARGS__)                                                \
    X(d, double, double, hy_real_scalar, __VA_ARGS__)
#define HY_FOR_COMPLEX(X, ...)                                                                     \
    X(c, const void *, float, hy_float_pair, __VA_ARGS__)                                          \
    X(z, const void *, double, hy_double_pair, __VA_ARGS__)
#define HY_FOR_ALL(X, ...) HY_FOR_REAL(X, __VA_ARGS__) HY_FOR_COMPLEX(X, __VA_ARGS__)

static inline hy_scalar hy_real_scalar(double value)
{
    return (hy_scalar){value, 0};
}

static inline hy_scalar hy_float_pair(const float *parts)
{
    return (hy_scalar){parts[0], parts[1]};
}

static inline hy_scalar hy_double_pair(const double *parts)
{
    return (hy_scalar){parts[0], parts[1]};
}

#endif

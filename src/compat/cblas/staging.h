/* One CBLAS call: reporting bad arguments, choosing between the device and the system's BLAS, and
 * moving operands to the device and back.
 *
 * Operands are packed tightly on the device. Only the elements that a routine may change are
 * written back, so other threads may work on the rest of the same array.
 */
#ifndef HY_CBLAS_STAGING_H
#define HY_CBLAS_STAGING_H

#include "blas/call.h"
#include "compat/cblas/system_blas.h"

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
    hy_system_routine *routine;
    hy_precision precision;
    int bad_argument; /* The first one's position, from 1; or 0. */
    void *passed_to;  /* The system's routine, if the entry point must call it. */

    /* The rest is set once the call has the device. */
    hy_blas *blas;
    hy_status status;
    hy_error error; /* Of staging. */
    hy_error routine_error;
    int count;
    hy_staged operands[HY_CBLAS_MAX_OPERANDS];
} hy_cblas;

/* Starts an entry point by declaring `call`. Clearing all of that would take longer than a short
 * dot product does. */
#define HY_ENTER(function, its_precision)                                                          \
    static hy_system_routine system_routine = {.name = #function};                                 \
    hy_cblas call;                                                                                 \
    call.routine = &system_routine;                                                                \
    call.precision = (its_precision);                                                              \
    call.bad_argument = 0;                                                                         \
    call.passed_to = NULL

/* The system's namesake of an entry point whose call has been passed on. */
#define HY_SYSTEM(function) ((__typeof__(function) *)call.passed_to)

/* The body of an entry point without a result: `work`, which uses `call`, and then the arguments
 * for the system's routine. */
#define HY_SERVE(function, its_precision, work, ...)                                               \
    HY_ENTER(function, its_precision);                                                             \
    work;                                                                                          \
    if (call.passed_to)                                                                            \
    HY_SYSTEM(function)(__VA_ARGS__)

/* Argument `position` is bad unless the condition holds. */
static inline void hy_cblas_require(hy_cblas *c, int position, bool condition)
{
    if (!condition && c->bad_argument == 0)
        c->bad_argument = position;
}

/* The same, for a flag whose values run from `first` to `last`. */
static inline void hy_cblas_require_flag(hy_cblas *c, int position, int flag, int first, int last)
{
    hy_cblas_require(c, position, flag >= first && flag <= last);
}

/* The same, for the leading dimension of a matrix. */
static inline void hy_cblas_require_ld(hy_cblas *c, int position, int ld, hy_layout layout,
                                       int rows, int cols)
{
    hy_cblas_require(c, position, ld >= 1 && ld >= (layout == HY_COL_MAJOR ? rows : cols));
}

/* Reports a bad argument. Otherwise, if there is work, either sets c->passed_to, or takes the
 * device and returns true; then hy_cblas_finish must follow. For levels 1 and 2, whose arithmetic
 * never pays for the copies. */
bool hy_cblas_start(hy_cblas *c, bool has_work);
/* The same for level 3: an m by n result, whose elements have k terms. */
bool hy_cblas_start_product(hy_cblas *c, int m, int n, int k);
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
#define HY_ENTRY(p, stem, ...) HY_SERVE(cblas_##p##stem, HY_PRECISION_##p, __VA_ARGS__)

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

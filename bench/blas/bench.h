/* The BLAS benchmark: what a row of its table is, and what each library must provide. */
#ifndef HY_BENCH_BLAS_H
#define HY_BENCH_BLAS_H

#include "blas/call.h"

/* All column-major, with tight leading dimensions, alpha = 1 and beta = 0. Only GEMM comes in other
 * precisions than single. */
typedef enum {
    GEMM,      /* C = op(A) op(B) */
    BATCHED,   /* The same for `batches` matrices that follow each other. */
    SYRK,      /* The lower triangle of C = A A^T */
    SYMM,      /* C = A B, from A's lower triangle. */
    TRMM,      /* C = A C, likewise. */
    TRSM,      /* C = A^-1 C, likewise. */
    GEMV,      /* c = op(A) b, where A is m by m. */
    AXPY,      /* c += a, with m elements. */
    DOT,       /* c[0] = a . b */
    TRANSPOSE, /* C = A^T */
    HAD,       /* c = a b, element by element. */
    PADCOPY,   /* The m by m C = the (m - 1) by (m - 1) A, padded with zeros. */
    COPY       /* c = a: the bandwidth that HAD and PADCOPY are held against. */
} bench_routine;

typedef struct {
    const char *name;
    bench_routine routine;
    hy_precision precision;
    int m, n, k;
    int batches; /* 0 means 1. */
    bool trans_a, trans_b;
} bench_row;

/* As the library takes them: cl_mem handles, device pointers or host pointers. */
typedef struct {
    void *a, *b, *c;
} bench_buffers;

typedef struct contender contender;

struct contender {
    const char *name;
    hy_stream *stream; /* Where its work is queued; its device holds the buffers. */
    void *library;     /* From dlopen. */
    void *handle;
    /* Queues one call. False if the library refuses it or does not have it. */
    bool (*call)(contender *self, const bench_row *row, bench_buffers x);
    void (*close)(contender *self); /* May be NULL. */
};

/* Each sets up a contender whose stream is set. False, with err set, if it cannot. */
bool open_halyard(contender *self, hy_error *err);
/* Any library with CLBlast's C interface. */
bool open_clblast(contender *self, const char *path, hy_error *err);
bool open_cublas(contender *self, hy_error *err);
bool open_openblas(contender *self, hy_error *err);

#endif

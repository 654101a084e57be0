/* The tuner. For each precision and shape it climbs from the variant in use to its fastest
 * neighbour, until none is faster. The entries take turns, so a short budget still reaches the most
 * important of them, and the file is kept up to date, so a later search goes on from there. */
#ifndef HY_BLAS_SEARCH_H
#define HY_BLAS_SEARCH_H

#include "blas/tuning/tuning.h"

#include <stdatomic.h>

typedef enum {
    HY_SEARCH_TIMED,    /* A candidate ran. */
    HY_SEARCH_REJECTED, /* A candidate did not build or run, or was wrong. */
    HY_SEARCH_TURN      /* An entry's turn has ended; `variant` is its best. */
} hy_search_event;

typedef struct {
    hy_search_event event;
    int precision_index;
    hy_gemm_shape shape;
    const hy_gemm_variant *variant;
    double gflops;
    const char *reason;   /* For a rejection. */
    double gflops_before; /* For a turn: of the variant that it started with. */
    int finished, entries;
    double seconds; /* Since the search began. */
} hy_search_report;

typedef struct {
    const char *path;
    double seconds;          /* No candidate is started after this. */
    int precision_index;     /* -1 for all. */
    int shape;               /* -1 for all. */
    bool restart;            /* Ignores what the file holds. */
    const atomic_bool *stop; /* Once it is true, the time is up. May be NULL. */
    void (*report)(const hy_search_report *report, void *context);
    void *context;
} hy_search_options;

/* *unfinished is the number of entries that a further search could improve. */
hy_status hy_tuning_search(hy_device *dev, const hy_search_options *options, int *unfinished,
                           hy_error *err);

#endif

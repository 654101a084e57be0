/* What the log of Halyard's or GROMACS's mdrun says of its run. Lines of other kinds are passed
 * over, so any file can be read. */
#ifndef HY_FORMATS_MDRUN_LOG_H
#define HY_FORMATS_MDRUN_LOG_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HY_FINGERPRINT_KEYS = 6, HY_MOST_REPLICAS = 1024 };

/* One attempt at replica exchange. */
typedef struct hy_exchange_attempt {
    int64_t step;
    double time;
    int count;
    int source[HY_MOST_REPLICAS]; /* Replica i now has the configuration that source[i] had. */
    bool tried[HY_MOST_REPLICAS]; /* Whether i - 1 and i could have swapped. */
} hy_exchange_attempt;

/* Start from {0}. Each file that is read continues the one before, as the parts of a run do. Where
 * a run was restarted, the fields are those of its last start. */
typedef struct hy_mdrun_log {
    char program[64];   /* "Halyard 0.1.0" or "GROMACS 2026.3"; empty if it is no such log. */
    char *command_line; /* NULL, or to be released with free(). */
    /* Hashes of the settings by which a campaign's inputs differ; 0 for one that is not listed. */
    uint64_t fingerprint[HY_FINGERPRINT_KEYS];
    bool finished, stopped; /* It ended in order; it did so on a signal or for -maxh. */
    char failure[400];      /* The message of a fatal error. */
    int64_t constraint_warnings;
    bool has_largest_force;
    double largest_force; /* At the end of a minimisation. */
    double ns_per_day;    /* 0 if unknown. */
    int replica_count;

    /* The caller's, and optional. */
    void (*on_exchange)(void *context, const hy_exchange_attempt *attempt);
    void *context;
} hy_mdrun_log;

/* With `header_only`, it stops at the command line, or at a point by which that would have come. */
hy_status hy_mdrun_log_read(const char *path, bool header_only, hy_mdrun_log *log, hy_error *err);

/* The fingerprint that a log with this "Input Parameters" section has. */
void hy_fingerprint_of_listing(const char *listing, size_t size,
                               uint64_t fingerprint[HY_FINGERPRINT_KEYS]);

#endif

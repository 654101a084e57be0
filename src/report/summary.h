/* The statistics of an energy file, gathered in one pass and in memory that does not grow with the
 * length of the run. */
#ifndef HY_REPORT_SUMMARY_H
#define HY_REPORT_SUMMARY_H

#include "formats/edr.h"

enum {
    HY_SUMMARY_BINS = 512, /* When all are full, neighbours merge. */
    HY_SUMMARY_BLOCKS = 5  /* For error estimates; as many as `gmx energy` takes. */
};

/* One term over consecutive frames. A frame has one value, but may stand for many samples. */
typedef struct hy_bin {
    double frames, time_sum, value_sum, lowest, highest;
    double samples, sample_sum;
} hy_bin;

/* Means, and sums of products of deviations from them. */
typedef struct hy_moments {
    double samples, mean, squares;
    double frames, mean_time, mean_value, time_squares, products;
} hy_moments;

typedef struct hy_summary {
    hy_edr *file; /* Owns the terms. */
    const hy_edr_term *terms;
    int term_count;
    hy_moments *moments;           /* [term_count] */
    hy_bin *bins[HY_SUMMARY_BINS]; /* Each [term_count], or NULL if not yet needed. */
    int bin_count;
    int64_t frames, frames_per_bin;
    int64_t first_step, last_step;
    double earliest, latest; /* ps */
    bool time_is_step;       /* As in a minimisation. */
    bool time_goes_back;
    int64_t bad_frames; /* With a value that is not finite; such values are left out. */
    int64_t first_bad_step;
} hy_summary;

/* Takes in the frames with times from `begin` to `end`, and fails if there are none. Release the
 * summary even then. */
hy_status hy_summary_read(const char *path, double begin, double end, hy_summary *summary,
                          hy_error *err);
void hy_summary_release(hy_summary *summary);

/* The index of a term, or -1. */
int hy_summary_find(const hy_summary *summary, const char *name);

/* Each is NaN if there are too few frames for it. */
typedef struct hy_statistics {
    double mean, deviation; /* Over all samples. */
    double error;           /* Of the mean, from the scatter of block means. */
    double slope;           /* Per ps, of a straight line fitted to the frames' values. */
} hy_statistics;

hy_statistics hy_summary_statistics(const hy_summary *summary, int term);

#endif

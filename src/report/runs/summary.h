/* The statistics of series in time, gathered in one pass and in memory that does not grow with the
 * length of the run. */
#ifndef HY_REPORT_RUNS_SUMMARY_H
#define HY_REPORT_RUNS_SUMMARY_H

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

hy_bin hy_merge_bins(hy_bin a, hy_bin b);

/* Sums of deviations from the first frame: those of the values themselves would cancel for a large,
 * steady energy. */
typedef struct hy_moments {
    double origin, last;
    double samples, sample_sum, squares;
    double frames, time_sum, value_sum, time_squares, products;
} hy_moments;

/* Set term_count, and the rest to zero. */
typedef struct hy_summary {
    int term_count;
    hy_moments *moments;           /* [term_count] */
    hy_bin *bins[HY_SUMMARY_BINS]; /* Each [term_count], or NULL if not yet needed. */
    int bin_count;
    int64_t frames, frames_per_bin;
    int64_t first_step, last_step;
    double first_time, earliest, latest; /* ps */
    bool time_goes_back;
    int64_t bad_frames; /* With a value that is not finite; such values are left out. */
    double first_bad_time;
} hy_summary;

hy_status hy_summary_add(hy_summary *summary, const hy_edr_frame *frame, hy_error *err);
/* For a frame of one sample. */
hy_status hy_summary_add_values(hy_summary *summary, double time, const double *values,
                                hy_error *err);
void hy_summary_release(hy_summary *summary);

/* Each is NaN if there are too few frames for it. */
typedef struct hy_statistics {
    double mean, deviation; /* Over all samples. */
    double error;           /* Of the mean, from the scatter of block means. */
    double slope;           /* Per ps, of a straight line fitted to the frames' values, */
    double start;           /* and that line's value at the earliest time. */
} hy_statistics;

hy_statistics hy_summary_statistics(const hy_summary *summary, int term);

/* The mean from that bin on, and its error. */
double hy_summary_mean_from(const hy_summary *summary, int term, int first_bin, double *error);

/* settling.c: the time from which a term only fluctuates. It is infinite if the term is still on
 * its way in the second half, and NaN if there are too few frames to tell. */
double hy_settling_time(const hy_summary *summary, int term);

#endif

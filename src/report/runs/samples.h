/* The rows of a table that free energies are computed from. */
#ifndef HY_REPORT_RUNS_SAMPLES_H
#define HY_REPORT_RUNS_SAMPLES_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* Set the first two fields, and the rest to zero. Release `values` with free(). */
typedef struct hy_samples {
    int columns;
    int most_rows; /* Even. When that many are held, every other one is dropped. */
    int rows, room;
    int64_t offered, stride;
    float *values; /* [rows][columns] */
} hy_samples;

hy_status hy_samples_add(hy_samples *samples, const double *row, hy_error *err);

static inline const float *hy_samples_row(const hy_samples *samples, int row)
{
    return samples->values + (size_t)row * (size_t)samples->columns;
}

#endif

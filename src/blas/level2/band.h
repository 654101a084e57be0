/* One description of full, triangular, banded and packed matrices; shared by host and kernels.
 * Matrices are column-major here: a row-major one is its transpose. */
#ifndef HY_BLAS_BAND_H
#define HY_BLAS_BAND_H

#include "device/dialect.h"

typedef struct {
    int64_t begin, end;
} hy_range;

typedef struct {
    /* Element (i, j) lies at offset + i + j ld + curve j (j + 1) / 2. */
    int64_t offset, ld, curve;
    /* It takes part if -above <= i - j <= below, and it lies within these rows and columns. */
    int64_t below, above;
    hy_range rows, cols;
    int32_t conjugate;     /* Elements are conjugated as they are read. */
    int32_t real_diagonal; /* The diagonal's imaginary parts count as zero. */
} hy_band;

HY_INLINE hy_range hy_range_within(hy_range range, int64_t begin, int64_t end)
{
    const hy_range result = {begin > range.begin ? begin : range.begin,
                             end < range.end ? end : range.end};

    return result;
}

/* The rows that take part in columns begin to end; the range may be reversed when there are none.
 */
HY_INLINE hy_range hy_band_rows(hy_band band, int64_t begin, int64_t end)
{
    return hy_range_within(band.rows, begin - band.above, end + band.below);
}

HY_INLINE hy_range hy_band_cols(hy_band band, int64_t begin, int64_t end)
{
    return hy_range_within(band.cols, begin - band.below, end + band.above);
}

HY_INLINE bool hy_band_holds(hy_band band, int64_t i, int64_t j)
{
    return i - j <= band.below && j - i <= band.above;
}

/* Where row 0 of column j would lie. */
HY_INLINE int64_t hy_band_column(hy_band band, int64_t j)
{
    return band.offset + j * band.ld + (band.curve == 0 ? 0 : band.curve * (j * (j + 1) >> 1));
}

#endif

/* A x, or with TRANSPOSED A^T x, on a CPU. See product_parts.h.
 *
 * Launch: groups of one work-item, each making `lanes` outputs, at most STRIP. The inner loops run
 *         down a column, where the compiler can vectorise them.
 */
#include "blas/level2/product_parts.h"

/* Floats and doubles go 64 bytes at a time. */
#define IN_LANES (!HY_IS_COMPLEX && !HY_IS_NARROW)
#if HY_IS_DOUBLE
#define WIDTH 8
#else
#define WIDTH 16
#endif
#include "blas/lanes.h"
#define LOAD_LANES(from) JOIN(vload, WIDTH)(0, from)

/* Columns that are read side by side: enough to keep the memory busy, and to make the traffic to
 * the sums a small part of the work. */
#define COLUMNS 8

#if !TRANSPOSED
/* Adds `count` columns from j on to the sums of rows that they all hold. */
HY_INLINE void add_columns(hy_band band, HY_GLOBAL const hy_element *HY_RESTRICT a,
                           HY_GLOBAL const hy_result *x, int64_t x_inc, int64_t j, int count,
                           hy_range rows, hy_number *HY_RESTRICT sum)
{
    HY_GLOBAL const hy_element *column[COLUMNS];
    hy_number factor[COLUMNS];
    int64_t i = 0;

    HY_UNROLL
    for (int c = 0; c < COLUMNS; c++) {
        if (c < count) {
            column[c] = a + hy_band_column(band, j + c) + rows.begin;
            factor[c] = num_from_result(x[(j + c) * x_inc]);
        }
    }
#if IN_LANES
    for (; i + WIDTH <= rows.end - rows.begin; i += WIDTH) {
        lanes total = LOAD_LANES(sum + i);

        HY_UNROLL
        for (int c = 0; c < COLUMNS; c++) {
            if (c < count)
                total += LOAD_LANES(column[c] + i) * factor[c];
        }
        JOIN(vstore, WIDTH)(total, 0, sum + i);
    }
#endif
    for (; i < rows.end - rows.begin; i++) {
        hy_number total = sum[i];

        HY_UNROLL
        for (int c = 0; c < COLUMNS; c++) {
            if (c < count)
                total = num_mad(band_value(band, rows.begin + i == j + c, column[c][i]), factor[c],
                                total);
        }
        sum[i] = total;
    }
}

WHOLE_REGISTERS HY_KERNEL HY_GROUP_SIZE(1, 1, 1) void hy_blas_product(PRODUCT_PARAMETERS)
{
    const int64_t top = band.rows.begin + (int64_t)hy_group_id() * lanes;
    const hy_range strip = hy_range_within(band.rows, top, top + lanes);
    const hy_range cols = slice_of(hy_band_cols(band, strip.begin, strip.end), 1);
    hy_number sum[STRIP];

    for (int k = 0; k < lanes; k++)
        sum[k] = num_zero();
    x += x_offset;
    for (int64_t j = cols.begin; j < cols.end;) {
        const hy_range rows = hy_range_within(strip, j - band.above, j + 1 + band.below);

        if (j + COLUMNS <= cols.end && hy_band_holds(band, strip.end - 1, j) &&
            hy_band_holds(band, top, j + COLUMNS - 1)) {
            add_columns(band, a, x, x_inc, j, COLUMNS, strip, sum);
            j += COLUMNS;
        } else {
            add_columns(band, a, x, x_inc, j++, 1, rows, sum + (rows.begin - top));
        }
    }
    for (int64_t i = strip.begin; i < strip.end; i++)
        DELIVER(band.rows, i, sum[i - top]);
}
#else
/* Independent sums: two vector registers' worth. */
#define WAYS (16 / (1 + HY_IS_DOUBLE) / (1 + HY_IS_COMPLEX) / (1 + 3 * HY_IS_HALF))

#if IN_LANES
/* COLUMNS columns from j on, which all hold these rows, times a contiguous x. */
HY_INLINE void sum_full_columns(hy_band band, HY_GLOBAL const hy_real *a,
                                HY_GLOBAL const hy_real *x, int64_t j, hy_range rows,
                                hy_real totals[COLUMNS])
{
    HY_GLOBAL const hy_real *column[COLUMNS];
    lanes sums[COLUMNS];
    int64_t i = rows.begin;

    HY_UNROLL
    for (int c = 0; c < COLUMNS; c++) {
        column[c] = a + hy_band_column(band, j + c);
        sums[c] = 0;
    }
    for (; i + WIDTH <= rows.end; i += WIDTH) {
        HY_UNROLL
        for (int c = 0; c < COLUMNS; c++)
            sums[c] += LOAD_LANES(column[c] + i) * LOAD_LANES(x + i);
    }
    HY_UNROLL
    for (int c = 0; c < COLUMNS; c++) {
        hy_real parts[WIDTH];

        JOIN(vstore, WIDTH)(sums[c], 0, parts);
        totals[c] = 0;
        for (int k = 0; k < WIDTH; k++)
            totals[c] += parts[k];
        for (int64_t rest = i; rest < rows.end; rest++)
            totals[c] += column[c][rest] * x[rest];
    }
}
#endif

WHOLE_REGISTERS HY_KERNEL HY_GROUP_SIZE(1, 1, 1) void hy_blas_product(PRODUCT_PARAMETERS)
{
    const int64_t left = band.cols.begin + (int64_t)hy_group_id() * lanes;
    const hy_range strip = hy_range_within(band.cols, left, left + lanes);

    x += x_offset;
    int64_t j = strip.begin;

#if IN_LANES
    for (; x_inc == 1 && j + COLUMNS <= strip.end && hy_band_holds(band, band.rows.end - 1, j) &&
           hy_band_holds(band, band.rows.begin, j + COLUMNS - 1);
         j += COLUMNS) {
        hy_number totals[COLUMNS];

        sum_full_columns(band, a, x, j, slice_of(band.rows, 1), totals);
        for (int c = 0; c < COLUMNS; c++)
            DELIVER(band.cols, j + c, totals[c]);
    }
#endif
    for (; j < strip.end; j++) {
        const hy_range rows = slice_of(hy_band_rows(band, j, j + 1), 1);
        const int64_t column = hy_band_column(band, j);
        hy_number sum[WAYS], total = num_zero();
        int64_t i = rows.begin;

        HY_UNROLL
        for (int k = 0; k < WAYS; k++)
            sum[k] = num_zero();
        for (; x_inc == 1 && i + WAYS <= rows.end; i += WAYS) {
            HY_UNROLL
            for (int k = 0; k < WAYS; k++)
                sum[k] = num_mad(band_value(band, i + k == j, a[column + i + k]),
                                 num_from_result(x[i + k]), sum[k]);
        }
        for (; i < rows.end; i++)
            total = num_mad(band_value(band, i == j, a[column + i]), num_from_result(x[i * x_inc]),
                            total);
        for (int k = 0; k < WAYS; k++)
            total = num_add(total, sum[k]);
        DELIVER(band.cols, j, total);
    }
}
#endif

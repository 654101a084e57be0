/* A x, or with TRANSPOSED A^T x, on a CPU. See product_parts.h.
 *
 * Launch: groups of one work-item, each making `lanes` outputs, at most STRIP. The inner loops run
 *         down a column, where the compiler can vectorise them.
 */
#include "blas/level2/product_parts.h"

#if !TRANSPOSED
HY_KERNEL HY_GROUP_SIZE(1, 1, 1) void hy_blas_product(PRODUCT_PARAMETERS)
{
    const int64_t top = band.rows.begin + (int64_t)hy_group_id() * lanes;
    const hy_range strip = hy_range_within(band.rows, top, top + lanes);
    const hy_range cols = slice_of(hy_band_cols(band, strip.begin, strip.end), 1);
    hy_number sum[STRIP];

    for (int k = 0; k < lanes; k++)
        sum[k] = num_zero();
    for (int64_t j = cols.begin; j < cols.end; j++) {
        const hy_range rows = hy_range_within(strip, j - band.above, j + 1 + band.below);
        const int64_t column = hy_band_column(band, j);
        const hy_number xj = num_load(x + x_offset + j * x_inc);

        for (int64_t i = rows.begin; i < rows.end; i++)
            sum[i - top] = num_mad(band_value(band, i == j, a[column + i]), xj, sum[i - top]);
    }
    for (int64_t i = strip.begin; i < strip.end; i++)
        DELIVER(band.rows, i, sum[i - top]);
}
#else
/* Independent sums: two vector registers' worth. */
#define WAYS (16 / (1 + HY_IS_DOUBLE) / (1 + HY_IS_COMPLEX) / (1 + 3 * HY_IS_HALF))

HY_KERNEL HY_GROUP_SIZE(1, 1, 1) void hy_blas_product(PRODUCT_PARAMETERS)
{
    const int64_t left = band.cols.begin + (int64_t)hy_group_id() * lanes;
    const hy_range strip = hy_range_within(band.cols, left, left + lanes);

    x += x_offset;
    for (int64_t j = strip.begin; j < strip.end; j++) {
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
                                 num_load(x + i + k), sum[k]);
        }
        for (; i < rows.end; i++)
            total =
                num_mad(band_value(band, i == j, a[column + i]), num_load(x + i * x_inc), total);
        for (int k = 0; k < WAYS; k++)
            total = num_add(total, sum[k]);
        DELIVER(band.cols, j, total);
    }
}
#endif

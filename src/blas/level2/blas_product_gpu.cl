/* A x, or with TRANSPOSED A^T x, on a GPU. See product_parts.h.
 *
 * A group of GROUP work-items forms teams of `lanes`, a power of two; a team reads neighbouring
 * elements of one column. With DENSE, the matrix is full, it and a transposed product's x are
 * aligned to packets, and work-items read whole packets.
 */
#include "blas/level2/product_parts.h"
#include "blas/packet.h"

#define WIDTH (DENSE ? PACKET : 1)
/* Loads that a work-item issues before it uses the first. */
#define DEPTH (DENSE || HY_IS_DOUBLE ? 4 : 8)

/* WIDTH elements, or zeros. */
HY_INLINE packet load_if(bool wanted, HY_GLOBAL const hy_element *from)
{
    packet p = empty_packet();

    if (wanted && DENSE)
        p = aligned_packet(from);
    else if (wanted)
        p.element[0] = *from;
    return p;
}

#if HY_IS_MIXED
typedef struct {
    hy_result element[WIDTH];
} x_packet;

HY_INLINE x_packet load_x_if(bool wanted, HY_GLOBAL const hy_result *from)
{
    x_packet p;

    HY_UNROLL
    for (int k = 0; k < WIDTH; k++)
        p.element[k] = wanted ? from[k] : 0;
    return p;
}
#else
typedef packet x_packet;
#define load_x_if load_if
#endif

/* Within each run of `span` work-items, adds up those that lie `spacing` apart, into the first
 * ones. Each work-item has `count` sums, GROUP apart. */
HY_INLINE void fold(HY_LOCAL hy_number *sums, int count, int span, int spacing)
{
    const int id = hy_local_id();

    for (int distance = span / 2; distance >= spacing; distance /= 2) {
        hy_barrier();
        if ((id & (span - 1)) < distance)
            for (int k = 0; k < count; k++)
                sums[k * GROUP + id] =
                    num_add(sums[k * GROUP + id], sums[k * GROUP + id + distance]);
    }
}

/* A distance, as far as one round of loads can tell. */
HY_INLINE int clamped(int64_t distance)
{
    return distance < 0                       ? 0
           : distance > DEPTH * WIDTH * GROUP ? DEPTH * WIDTH * GROUP
                                              : (int)distance;
}

#if !TRANSPOSED
/* Launch: a group for each lanes * WIDTH rows. Its teams take turns at the columns. */
HY_KERNEL HY_GROUP_SIZE(GROUP, 1, 1) void hy_blas_product(PRODUCT_PARAMETERS)
{
    HY_SHARED hy_number sums[WIDTH * GROUP];
    const int id = hy_local_id(), team = id / lanes, teams = GROUP / lanes;
    const int64_t top = band.rows.begin + (int64_t)hy_group_id() * lanes * WIDTH;
    const int64_t i = top + (id & (lanes - 1)) * WIDTH;
    const hy_range cols = slice_of(hy_band_cols(band, top, top + lanes * WIDTH), 1);
    /* A team keeps in step along its columns, though a band gives its rows different ones. */
    const hy_range held = DENSE ? cols : hy_range_within(cols, i - band.below, i + band.above + 1);
    int64_t j = cols.begin + team;
    int64_t stride = hy_band_column(band, j + teams) - hy_band_column(band, j);
    const int bend = DENSE ? 0 : (int)band.curve * teams * teams;
    hy_number sum[WIDTH];

    a += hy_band_column(band, j) + i;
    x += x_offset + j * x_inc;
    HY_UNROLL
    for (int k = 0; k < WIDTH; k++)
        sum[k] = num_zero();
    HY_NO_UNROLL
    for (; i < band.rows.end && j < held.end; j += DEPTH * teams) {
        const int from = DENSE ? 0 : clamped(held.begin - j), to = clamped(held.end - j);
        packet ap[DEPTH];
        hy_number xj[DEPTH];

        HY_UNROLL
        for (int d = 0; d < DEPTH; d++) {
            const bool wanted = d * teams >= from && d * teams < to;

            ap[d] = load_if(wanted, a);
            xj[d] = wanted ? num_from_result(*x) : num_zero();
            a += stride;
            stride += bend;
            x += teams * x_inc;
        }
        HY_UNROLL
        for (int d = 0; d < DEPTH; d++) {
            const bool on_diagonal = !DENSE && i - j == d * teams;

            HY_UNROLL
            for (int k = 0; k < WIDTH; k++)
                sum[k] = num_mad(band_value(band, on_diagonal, ap[d].element[k]), xj[d], sum[k]);
        }
    }

    HY_UNROLL
    for (int k = 0; k < WIDTH; k++)
        sums[k * GROUP + id] = sum[k];
    fold(sums, WIDTH, GROUP, lanes);
    if (team == 0 && i < band.rows.end)
        for (int k = 0; k < WIDTH; k++)
            DELIVER(band.rows, i + k, sums[k * GROUP + id]);
}
#else
/* Launch: a team for each column. */
HY_KERNEL HY_GROUP_SIZE(GROUP, 1, 1) void hy_blas_product(PRODUCT_PARAMETERS)
{
    HY_SHARED hy_number sums[GROUP];
    const int id = hy_local_id(), lane = id & (lanes - 1), step = lanes * WIDTH;
    const int64_t j = band.cols.begin + (int64_t)hy_group_id() * (GROUP / lanes) + id / lanes;
    const hy_range rows = slice_of(hy_band_rows(band, j, j + 1), WIDTH);
    const int64_t inc = DENSE ? 1 : x_inc;
    int64_t i = rows.begin + lane * WIDTH;
    hy_number sum = num_zero();

    a += hy_band_column(band, j) + i;
    x += x_offset + i * inc;
    HY_NO_UNROLL
    for (; j < band.cols.end && i < rows.end; i += DEPTH * step) {
        const int left = clamped(rows.end - i);
        packet ap[DEPTH];
        x_packet xp[DEPTH];

        HY_UNROLL
        for (int d = 0; d < DEPTH; d++) {
            ap[d] = load_if(d * step < left, a);
            xp[d] = load_x_if(d * step < left, x);
            a += step;
            x += step * inc;
        }
        HY_UNROLL
        for (int d = 0; d < DEPTH; d++) {
            const bool on_diagonal = !DENSE && j - i == d * step;

            HY_UNROLL
            for (int k = 0; k < WIDTH; k++)
                sum = num_mad(band_value(band, on_diagonal, ap[d].element[k]),
                              num_from_result(xp[d].element[k]), sum);
        }
    }

    sums[id] = sum;
    fold(sums, 1, lanes, 1);
    if (lane == 0 && j < band.cols.end)
        DELIVER(band.cols, j, sums[id]);
}
#endif

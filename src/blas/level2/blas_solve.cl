/* Solves op(A) x = b - (the sum of the lines of partials) in place, for the panel of unknowns that
 * band.rows and band.cols both name, by substitution in blocks of BLOCK.
 *
 * Unknowns are numbered in the order they are found, so the matrix is lower triangular here.
 * Halves are solved in their mixed precision: `wide` keeps the unknowns unrounded, for later ones.
 * Launch: one group of GROUP.
 */
#include "blas/level2/product_parts.h"

typedef struct {
    hy_band band;
    bool transposed, forward;
} triangle;

HY_INLINE int64_t position(triangle t, int unknown)
{
    return t.forward ? t.band.rows.begin + unknown : t.band.rows.end - 1 - unknown;
}

HY_INLINE hy_number entry(triangle t, HY_GLOBAL const hy_element *a, int row, int col)
{
    const int64_t i = position(t, t.transposed ? col : row),
                  j = position(t, t.transposed ? row : col);

    return band_value(t.band, false, a[hy_band_column(t.band, j) + i]);
}

HY_KERNEL HY_GROUP_SIZE(GROUP, 1,
                        1) void hy_blas_solve(hy_band band, int transposed, int forward, int unit,
                                              HY_GLOBAL const hy_element *HY_RESTRICT a,
                                              HY_GLOBAL hy_element *x, int64_t x_offset,
                                              int64_t x_inc, HY_GLOBAL hy_number *wide,
                                              HY_GLOBAL const hy_number *partials, int lines)
{
    HY_SHARED hy_number block[BLOCK][BLOCK + 1], rest[BLOCK], found[BLOCK];
    const triangle t = {band, transposed != 0, forward != 0};
    const int id = hy_local_id(), n = (int)(band.rows.end - band.rows.begin);
    const int width = band.below + band.above < n ? (int)(band.below + band.above) : n;

    x += x_offset;
    for (int first = 0; first < n; first += BLOCK) {
        const int size = hy_imin(BLOCK, n - first);

        /* The diagonal block, read along the stored columns. */
#pragma unroll 8
        for (int step = 0; step < (BLOCK * BLOCK + GROUP - 1) / GROUP; step++) {
            const int along = (step * GROUP + id) % BLOCK, across = (step * GROUP + id) / BLOCK;
            const int r = transposed ? across : along, c = transposed ? along : across;
            const bool held = r < size && r - c >= unit && r - c <= width;
            const hy_number value = held ? entry(t, a, first + r, first + c) : num_zero();

            if (across < BLOCK)
                block[c][r] = value;
        }
        for (int r = id; r < size; r += GROUP) {
            const int64_t i = position(t, first + r);
            hy_number sum = num_zero();

#pragma unroll 8
            for (int line = 0; line < lines; line++)
                sum = num_add(sum, partials[line * n + i - band.rows.begin]);
#pragma unroll 8
            for (int c = hy_imax(first + r - width, 0); c < first; c++)
                sum = num_mad(
                    entry(t, a, first + r, c),
                    HY_IS_MIXED ? wide[position(t, c)] : num_load(x + position(t, c) * x_inc), sum);
            rest[r] = num_sub(num_load(x + i * x_inc), sum);
        }
        hy_barrier();

        for (int c = 0; c < size; c++) {
            const hy_number value = unit ? rest[c] : num_div(rest[c], block[c][c]);

            if (id == 0)
                found[c] = value;
            for (int r = c + 1 + id; r < size && r - c <= width; r += GROUP)
                rest[r] = num_sub(rest[r], num_mul(block[c][r], value));
            hy_barrier();
        }
        for (int r = id; r < size; r += GROUP) {
            num_store(x + position(t, first + r) * x_inc, found[r]);
            if (HY_IS_MIXED)
                wide[position(t, first + r)] = found[r];
        }
        hy_barrier();
    }
}

/* B = alpha op(A) where `kept` holds, and zero elsewhere. `kept` counts in B's rows and columns,
 * and has A's offset and leading dimension. Both are column-major.
 *
 * Launch: groups of GROUP. With SIDE = 0, op does not transpose, and groups take patches. Otherwise
 *         it does, and they take squares of SIDE by SIDE, shape.patches_down to a column of
 * squares.
 */
#include "blas/element.h"
#include "blas/level2/band.h"
#include "blas/patch.h"

#define COPY_PARAMETERS                                                                            \
    hy_patch_shape shape, hy_band kept, hy_number alpha, HY_GLOBAL const hy_element *a,            \
        int64_t b_rows, int64_t b_cols, HY_GLOBAL hy_element *b, int64_t b_offset, int64_t b_ld

HY_INLINE hy_element scaled(hy_band kept, hy_number alpha, hy_element element)
{
    return num_to_element(num_apply(alpha, num_conj_if(kept.conjugate, num_from_element(element))));
}

HY_INLINE hy_element zero(void)
{
    return num_to_element(num_zero());
}

#if SIDE == 0
HY_KERNEL HY_GROUP_SIZE(GROUP, 1, 1) void hy_blas_matrix_copy(COPY_PARAMETERS)
{
    const int64_t j = hy_patch_column(shape, hy_group_id(), hy_local_id(), GROUP);
    const int lanes = GROUP == 1 ? 1 : shape.lanes;
    int64_t first = hy_patch_row(shape, hy_group_id(), hy_local_id());
    hy_range rows = hy_band_rows(kept, j, j + 1);

    if (j >= b_cols)
        return;
    if (j >= kept.cols.end)
        rows.end = 0;
    a += kept.offset + j * kept.ld;
    b += b_offset + j * b_ld;
    for (int run = 0; run < shape.runs; run++, first += HY_PATCH_ITEMS * lanes) {
        if (first >= rows.begin && first + (HY_PATCH_ITEMS - 1) * lanes < rows.end) {
            hy_element value[HY_PATCH_ITEMS];

            HY_UNROLL
            for (int k = 0; k < HY_PATCH_ITEMS; k++)
                value[k] = a[first + k * lanes];
            HY_UNROLL
            for (int k = 0; k < HY_PATCH_ITEMS; k++)
                b[first + k * lanes] = scaled(kept, alpha, value[k]);
            continue;
        }
        for (int64_t i = first; i < first + HY_PATCH_ITEMS * lanes && i < b_rows; i += lanes)
            b[i] = i >= rows.begin && i < rows.end ? scaled(kept, alpha, a[i]) : zero();
    }
}
#else
/* The group covers LINES lines of the square at a time, ALONG elements of each. */
#define ALONG (GROUP < SIDE ? GROUP : SIDE)
#define LINES (GROUP / ALONG)
#if GROUP >= SIDE
#define EACH_LINE HY_UNROLL
#else
#define EACH_LINE
#endif

HY_KERNEL HY_GROUP_SIZE(GROUP, 1, 1) void hy_blas_matrix_copy(COPY_PARAMETERS)
{
    /* [i][j] of B. The extra column spreads a column over the banks of local memory. */
    HY_SHARED hy_element square[SIDE][SIDE + 1];
    const uint32_t id = GROUP == 1 ? 0 : hy_local_id();
    const int own_line = id / ALONG, own_place = id % ALONG;
    const int64_t top = (int64_t)(hy_group_id() % shape.patches_down) * SIDE;
    const int64_t left = (int64_t)(hy_group_id() / shape.patches_down) * SIDE;
    const bool whole = top + SIDE <= kept.rows.end && left + SIDE <= kept.cols.end &&
                       hy_band_holds(kept, top + SIDE - 1, left) &&
                       hy_band_holds(kept, top, left + SIDE - 1);

    a += kept.offset + left + top * kept.ld;
    b += b_offset + top + left * b_ld;
    if (whole) {
        EACH_LINE
        for (int line = 0; line < SIDE; line += LINES) {
            for (int place = 0; place < SIDE; place += ALONG) {
                const int i = line + own_line, j = place + own_place;

                square[i][j] = scaled(kept, alpha, a[j + i * kept.ld]);
            }
        }
    } else {
        for (int step = 0; step < SIDE * SIDE / GROUP; step++) {
            const int i = (step * GROUP + id) / SIDE, j = (step * GROUP + id) % SIDE;
            const bool held = top + i < kept.rows.end && left + j < kept.cols.end &&
                              hy_band_holds(kept, top + i, left + j);

            square[i][j] = held ? scaled(kept, alpha, a[j + i * kept.ld]) : zero();
        }
    }
    hy_barrier();

    const int height = b_rows - top < SIDE ? (int)(b_rows - top) : SIDE;
    const int width = b_cols - left < SIDE ? (int)(b_cols - left) : SIDE;
    EACH_LINE
    for (int line = 0; line < SIDE; line += LINES) {
        for (int place = 0; place < SIDE; place += ALONG) {
            const int j = line + own_line, i = place + own_place;

            if (i < height && j < width)
                b[i + j * b_ld] = square[i][j];
        }
    }
}
#endif

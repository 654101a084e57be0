/* x = alpha T x, or x = alpha T^-1 x by substitution, for a lower triangle T of at most BLOCK rows
 * and `count` vectors x. Nothing above T's diagonal is read.
 *
 * The whole group moves T and WIDTH vectors in and out of local memory. In between, a work-item has
 * ITEM_WIDTH vectors to itself: one on a GPU, a register's worth on a CPU. It goes through them
 * ROWS rows at a time.
 *
 * Layout: T(i, j) lies at t_offset + i * t_row_step + j * t_col_step, and element i of vector v at
 *         x_offset + i * x_step + v * x_vector_step. Steps may be negative.
 * Launch: groups of GROUP_SIZE, one for every WIDTH vectors.
 */
#include "blas/element.h"

#define ROWS (ITEM_WIDTH == 1 && BLOCK >= 8 ? 8 : 4)
#define X_PITCH (ITEM_WIDTH == 1 ? WIDTH + 1 : WIDTH)
#define T_AT(i, j) t[(j)*BLOCK + (i)]

typedef struct {
    hy_number at[ITEM_WIDTH];
} item_row;

#define X_ROW(i) (*(HY_LOCAL item_row *)(x + (i)*X_PITCH))

HY_INLINE void add_multiple(item_row *sum, hy_number factor, item_row row)
{
    HY_UNROLL
    for (int v = 0; v < ITEM_WIDTH; v++)
        sum->at[v] = num_mad(factor, row.at[v], sum->at[v]);
}

/* sums[r] = the sum over j < first of T(first + r, j) x(j) */
HY_INLINE void sum_earlier(HY_LOCAL const hy_number *t, HY_LOCAL hy_number *x, int first,
                           item_row sums[ROWS])
{
    HY_UNROLL
    for (int r = 0; r < ROWS; r++) {
        HY_UNROLL
        for (int v = 0; v < ITEM_WIDTH; v++)
            sums[r].at[v] = num_zero();
    }
    for (int start = 0; start < first; start += ROWS) {
        HY_UNROLL
        for (int j = 0; j < ROWS; j++) {
            const item_row row = X_ROW(start + j);

            HY_UNROLL
            for (int r = 0; r < ROWS; r++)
                add_multiple(&sums[r], T_AT(first + r, start + j), row);
        }
    }
}

HY_INLINE void solve_rows(HY_LOCAL const hy_number *t, HY_LOCAL hy_number *x, int first, bool unit,
                          item_row sums[ROWS])
{
    HY_UNROLL
    for (int j = 0; j < ROWS; j++) {
        item_row row = X_ROW(first + j);

        HY_UNROLL
        for (int v = 0; v < ITEM_WIDTH; v++)
            row.at[v] = num_sub(row.at[v], sums[j].at[v]);
        if (!unit) {
            HY_UNROLL
            for (int v = 0; v < ITEM_WIDTH; v++)
                row.at[v] = num_div(row.at[v], T_AT(first + j, first + j));
        }
        X_ROW(first + j) = row;
        HY_UNROLL
        for (int r = j + 1; r < ROWS; r++)
            add_multiple(&sums[r], T_AT(first + r, first + j), row);
    }
}

HY_INLINE void multiply_rows(HY_LOCAL const hy_number *t, HY_LOCAL hy_number *x, int first,
                             item_row sums[ROWS])
{
    HY_UNROLL
    for (int j = 0; j < ROWS; j++) {
        const item_row row = X_ROW(first + j);

        HY_UNROLL
        for (int r = j; r < ROWS; r++)
            add_multiple(&sums[r], T_AT(first + r, first + j), row);
        X_ROW(first + j) = sums[j];
    }
}

/* Place `e` of a block, in the order that walks memory with the smaller step first. */
HY_INLINE hy_int2 place_in_block(uint32_t e, int rows, int cols, int64_t row_step)
{
    return row_step == 1 || row_step == -1 ? hy_make_int2(e % rows, e / rows)
                                           : hy_make_int2(e / cols, e % cols);
}

HY_KERNEL HY_GROUP_SIZE(GROUP_SIZE, 1, 1) void triangle_block(
    const int solve, const int size, const int count, const hy_number alpha,
    HY_GLOBAL const hy_element *triangle, const int64_t t_offset, const int64_t t_row_step,
    const int64_t t_col_step, const int conjugate, const int unit, HY_GLOBAL hy_element *vectors,
    const int64_t x_offset, const int64_t x_step, const int64_t x_vector_step)
{
    HY_SHARED hy_number t[BLOCK * BLOCK] HY_ALIGNED(16);
    HY_SHARED hy_number x[BLOCK * X_PITCH] HY_ALIGNED(16);
    const int width = hy_imin(WIDTH, count - hy_group_id() * WIDTH);
    const int chunks = (size + ROWS - 1) / ROWS;

    triangle += t_offset;
    vectors += x_offset + (int64_t)hy_group_id() * WIDTH * x_vector_step;

    /* Past `size`, T goes on as the identity and x as zeros. */
    for (int e = 0; e < BLOCK * BLOCK; e += GROUP_SIZE) {
        const hy_int2 at = place_in_block(e + hy_local_id(), BLOCK, BLOCK, t_row_step);
        hy_number value = num_make(at.x == at.y, 0);

        if (at.x < size && at.y <= at.x - unit)
            value = num_load(triangle + at.x * t_row_step + at.y * t_col_step);
        if (e + hy_local_id() < BLOCK * BLOCK)
            T_AT(at.x, at.y) = num_conj_if(conjugate, value);
    }
    for (int e = 0; e < BLOCK * WIDTH; e += GROUP_SIZE) {
        const hy_int2 at = place_in_block(e + hy_local_id(), BLOCK, WIDTH, x_step);
        hy_number value = num_zero();

        if (at.x < size && at.y < width)
            value = num_load(vectors + at.x * x_step + at.y * x_vector_step);
        if (e + hy_local_id() < BLOCK * WIDTH)
            x[at.x * X_PITCH + at.y] = num_mul(alpha, value);
    }
    hy_barrier();
    if (hy_local_id() < WIDTH / ITEM_WIDTH) {
        HY_LOCAL hy_number *own = x + hy_local_id() * ITEM_WIDTH;

        /* A product goes upwards, to use each row before it is overwritten. */
        HY_NO_UNROLL
        for (int chunk = 0; chunk < chunks; chunk++) {
            const int first = ROWS * (solve ? chunk : chunks - 1 - chunk);
            item_row sums[ROWS];

            sum_earlier(t, own, first, sums);
            if (solve)
                solve_rows(t, own, first, unit, sums);
            else
                multiply_rows(t, own, first, sums);
        }
    }
    hy_barrier();
    for (int e = 0; e < BLOCK * WIDTH; e += GROUP_SIZE) {
        const hy_int2 at = place_in_block(e + hy_local_id(), BLOCK, WIDTH, x_step);

        if (at.x < size && at.y < width)
            num_store(vectors + at.x * x_step + at.y * x_vector_step, x[at.x * X_PITCH + at.y]);
    }
}

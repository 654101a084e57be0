/* A diagonal block of TRMM or TRSM on a GPU. See triangle_args.h.
 *
 * A group has WIDTH vectors in local memory. Work-item i sums row i of T times each of them, WIDTH
 * columns at a time. In a solve, each such step begins with one work-item for each vector finding
 * the step's unknowns.
 *
 * Launch: groups of BLOCK, one for every WIDTH vectors. WIDTH divides BLOCK.
 */
#include "blas/element.h"
#include "blas/level3/triangle_args.h"

typedef struct HY_ALIGNED(WIDTH * sizeof(hy_number) < 16 ? sizeof(hy_number) : 16) {
    hy_number at[WIDTH];
} number_row;

/* The padding spreads a column over the banks. */
typedef struct {
    number_row row;
    hy_number padding;
} padded_row;

/* WIDTH elements of row i, from column `first`. Past `size`, T goes on as the identity. */
HY_INLINE number_row read_row(const hy_triangle_args *args, HY_GLOBAL const hy_element *triangle,
                              int i, int first)
{
    number_row t;

    triangle += args->t_offset + i * args->t_row_step + first * args->t_col_step;
    HY_UNROLL
    for (int j = 0; j < WIDTH; j++) {
        t.at[j] = num_make(i == first + j, 0);
        if (i < args->size && first + j <= i - args->unit)
            t.at[j] = num_conj_if(args->conjugate, num_load(triangle + j * args->t_col_step));
    }
    return t;
}

/* The zeros past the diagonal are not multiplied, since x may hold an infinity. */
HY_INLINE void add_columns(number_row t, int columns, HY_LOCAL const padded_row *x,
                           number_row *sums)
{
    HY_UNROLL
    for (int j = 0; j < WIDTH; j++) {
        if (j < columns) {
            const number_row row = x[j].row;

            HY_UNROLL
            for (int v = 0; v < WIDTH; v++)
                sums->at[v] = num_mad(t.at[j], row.at[v], sums->at[v]);
        }
    }
}

/* `t` is the step's own triangle, row by row. */
HY_INLINE void solve_step(HY_LOCAL const padded_row *t, bool unit, HY_LOCAL padded_row *x,
                          int vector)
{
    hy_number found[WIDTH];

    HY_UNROLL
    for (int i = 0; i < WIDTH; i++) {
        const number_row row = t[i].row;
        hy_number sum = num_zero();

        HY_UNROLL
        for (int j = 0; j < i; j++)
            sum = num_mad(row.at[j], found[j], sum);
        found[i] = num_sub(x[i].row.at[vector], sum);
        if (!unit)
            found[i] = num_div(found[i], row.at[i]);
    }
    HY_UNROLL
    for (int i = 0; i < WIDTH; i++)
        x[i].row.at[vector] = found[i];
}

/* The element and the vector of a work-item's copy, in the order that walks memory with the smaller
 * step first. */
HY_INLINE hy_int2 place_of_copy(const hy_triangle_args *args, int copy)
{
    const uint32_t e = copy * BLOCK + hy_local_id();

    return args->x_step == 1 || args->x_step == -1 ? hy_make_int2(hy_local_id(), copy)
                                                   : hy_make_int2(e / WIDTH, e % WIDTH);
}

HY_KERNEL HY_OCCUPANCY(BLOCK, 2) void triangle_gpu(TRIANGLE_PARAMETERS)
{
    HY_SHARED padded_row x[BLOCK], diagonal[SOLVE ? BLOCK : 1];
    const int i = hy_local_id(), own_step = i / WIDTH * WIDTH;
    const int width = hy_imin(WIDTH, args.count - hy_group_id() * WIDTH);
    number_row sums;

    vectors += args.x_offset + (int64_t)hy_group_id() * WIDTH * args.x_vector_step;
    HY_UNROLL
    for (int copy = 0; copy < WIDTH; copy++) {
        const hy_int2 at = place_of_copy(&args, copy);

        sums.at[copy] = num_zero();
        if (at.x < args.size && at.y < width)
            sums.at[copy] =
                num_from_result(vectors[at.x * args.x_step + at.y * args.x_vector_step]);
    }
    const number_row on_diagonal = read_row(&args, triangle, i, own_step);

    HY_UNROLL
    for (int copy = 0; copy < WIDTH; copy++) {
        const hy_int2 at = place_of_copy(&args, copy);

        x[at.x].row.at[at.y] = num_mul(alpha, sums.at[copy]);
        sums.at[copy] = num_zero();
    }
    if (SOLVE)
        diagonal[i].row = on_diagonal;
    hy_barrier();

    HY_NO_UNROLL
    for (int first = 0; first < args.size; first += WIDTH) {
        number_row t;

        if (own_step > first)
            t = read_row(&args, triangle, i, first);
#if SOLVE
        if (own_step == first) {
            HY_UNROLL
            for (int v = 0; v < WIDTH; v++)
                x[i].row.at[v] = num_sub(x[i].row.at[v], sums.at[v]);
        }
        hy_barrier();
        if (i < WIDTH)
            solve_step(diagonal + first, args.unit, x + first, i);
        hy_barrier();
#endif
        if (own_step > first)
            add_columns(t, WIDTH, x + first, &sums);
    }
#if !SOLVE
    add_columns(on_diagonal, i - own_step + 1, x + own_step, &sums);
    hy_barrier();
    x[i].row = sums;
#endif
    hy_barrier();
    HY_UNROLL
    for (int copy = 0; copy < WIDTH; copy++) {
        const hy_int2 at = place_of_copy(&args, copy);

        if (at.x < args.size && at.y < width)
            vectors[at.x * args.x_step + at.y * args.x_vector_step] =
                num_to_result(x[at.x].row.at[at.y]);
    }
}

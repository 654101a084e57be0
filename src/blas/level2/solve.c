/* Triangular solves, a panel of unknowns at a time: the whole device multiplies the panel's rows by
 * the unknowns already found, and then one group solves for the panel's own. */
#include "blas/level2/product.h"

HY_SOURCE(blas_solve);

enum { GROUP = 256, MAX_BLOCK = 64, PANEL = 128, MAX_LINES = 32 };

typedef struct {
    hy_stored a;
    hy_view x;
    hy_mem *wide; /* For halves: the unknowns as floats, which later panels use. */
    bool unit;
    bool forward; /* op(A) is lower triangular. */
    int group;
    hy_kernel *kernel;
    hy_mem *partials;
} solver;

static hy_kernel *solve_kernel(hy_call *call, int *group)
{
    const size_t room = call->info->local_bytes / hy_number_bytes(call->precision);
    size_t block = MAX_BLOCK;

    while (block > 1 && block * (block + 3) > room)
        block /= 2;
    return hy_call_group_kernel(call, group, &hy_source_blas_solve, "hy_blas_solve", "BLOCK=%zu",
                                block);
}

static void solve_panel(hy_call *call, const solver *s, hy_range panel)
{
    const int64_t n = s->a.band.rows.end;
    const hy_range solved = s->forward ? (hy_range){0, panel.begin} : (hy_range){panel.end, n};
    const hy_grid grid = {.groups = {1}, .group_size = {s->group}};
    hy_stored part = s->a;
    int lines = 0;

    if (solved.begin < solved.end) {
        part.band.rows = part.transposed ? solved : panel;
        part.band.cols = part.transposed ? panel : solved;
        lines = hy_product_partials(call, &part, s->wide ? (hy_view){s->wide, 0, 1} : s->x,
                                    s->partials, MAX_LINES);
    }
    part.band.rows = part.band.cols = panel;
    HY_CALL_LAUNCH(call, s->kernel, grid, HY_VAL(part.band), HY_INT(part.transposed),
                   HY_INT(s->forward), HY_INT(s->unit), HY_MEM(part.mem), HY_VIEW(s->x),
                   HY_MEM(s->wide), HY_MEM(s->partials), HY_INT(lines));
}

static hy_status solve(hy_call call, hy_triangle_storage storage, hy_transpose trans,
                       hy_diagonal diagonal, hy_vector x)
{
    const int64_t n = storage.n;
    solver s = {.unit = diagonal == HY_UNIT};

    hy_check_diagonal(&call, diagonal);
    s.a = hy_stored_op(&call, hy_take_triangle(&call, storage), trans);
    s.x = hy_take_vector(&call, HY_OPERAND_X, x, n);

    const hy_stored read = s.unit ? hy_stored_without_diagonal(s.a) : s.a;

    hy_check_output_beside(&call, &read, HY_OPERAND_X);
    if (!hy_call_ok(&call) || n == 0)
        return hy_call_end(&call);
    if (call.precision == HY_HALF) {
        call.precision = HY_HALF_TO_SINGLE;
        s.wide = hy_call_scratch(&call, (size_t)n * sizeof(float));
    }
    s.forward = s.a.upper == s.a.transposed;
    s.group = hy_call_group_size(&call, GROUP, 0);
    s.kernel = solve_kernel(&call, &s.group);

    /* A narrow band has too little work to share out, so it makes long panels. */
    const bool narrow = s.a.band.below + s.a.band.above <= PANEL;
    const int64_t width = narrow ? 64 * PANEL : PANEL;
    if (n > width)
        s.partials =
            hy_call_scratch(&call, MAX_LINES * (size_t)width * hy_number_bytes(call.precision));
    for (int64_t done = 0; done < n && hy_call_ok(&call); done += width) {
        const int64_t begin = s.forward ? done : n - done - width;

        solve_panel(&call, &s, hy_range_within(s.a.band.rows, begin, begin + width));
    }
    return hy_call_end(&call);
}

hy_status hy_blas_trsv(hy_blas *blas, hy_precision precision, hy_layout layout,
                       hy_triangle triangle, hy_transpose trans, hy_diagonal diagonal, int64_t n,
                       hy_matrix a, hy_vector x, hy_error *err)
{
    return solve(hy_call_begin(blas, "trsv", precision, err),
                 hy_full_triangle(layout, triangle, n, a), trans, diagonal, x);
}

hy_status hy_blas_tbsv(hy_blas *blas, hy_precision precision, hy_layout layout,
                       hy_triangle triangle, hy_transpose trans, hy_diagonal diagonal, int64_t n,
                       int64_t k, hy_matrix a, hy_vector x, hy_error *err)
{
    return solve(hy_call_begin(blas, "tbsv", precision, err),
                 hy_banded_triangle(layout, triangle, n, k, a), trans, diagonal, x);
}

hy_status hy_blas_tpsv(hy_blas *blas, hy_precision precision, hy_layout layout,
                       hy_triangle triangle, hy_transpose trans, hy_diagonal diagonal, int64_t n,
                       hy_array ap, hy_vector x, hy_error *err)
{
    return solve(hy_call_begin(blas, "tpsv", precision, err),
                 hy_packed_triangle(layout, triangle, n, ap), trans, diagonal, x);
}

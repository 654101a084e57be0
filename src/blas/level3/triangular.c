/* TRMM and TRSM, in place and without scratch memory.
 *
 * Both sides come down to a triangle T that acts on vectors x: B's columns on the left, its rows on
 * the right. T is halved until it fits the kernel in triangle_block.cl, and GEMM does the
 * rectangle between the halves. For a lower triangle,
 *
 *     multiply:  x2 = T22 x2;     x2 += T21 x1;  x1 = T11 x1
 *     solve:     x1 = T11 \ x1;   x2 -= T21 x1;  x2 = T22 \ x2
 *
 * In an upper one the halves change places.
 */
#include "blas/level3/gemm.h"

HY_SOURCE(triangle_block);

typedef struct {
    hy_call *call;
    bool solve, lower, unit;
    hy_factor t;
    hy_view b;
    hy_layout layout; /* Of B seen as [element of x][vector]. */
    int64_t vectors;

    hy_kernel *kernel;
    int block, width, group_size; /* The kernel's BLOCK, WIDTH and GROUP_SIZE. */
} triangle_job;

static int64_t element_step(const triangle_job *job)
{
    return job->layout == HY_COL_MAJOR ? 1 : job->b.step;
}

static int64_t vector_step(const triangle_job *job)
{
    return job->layout == HY_COL_MAJOR ? job->b.step : 1;
}

/* The vectors from their element `first` on. */
static hy_view vectors_from(const triangle_job *job, int64_t first)
{
    return (hy_view){job->b.mem, job->b.offset + first * element_step(job), job->b.step};
}

static size_t block_bytes(const triangle_job *job)
{
    return (size_t)(job->block * (job->block + job->width + 1)) *
           hy_number_bytes(job->call->precision);
}

static void get_kernel(triangle_job *job, int group_size)
{
    const hy_device_info *info = job->call->info;
    const int number_bytes = (int)hy_number_bytes(job->call->precision);

    job->group_size = group_size;
    job->width = info->is_gpu ? HY_MIN(32, job->group_size) : 64 / number_bytes;
    job->block = info->is_gpu ? 64 : 32;
    while (block_bytes(job) > info->local_bytes && job->block > 4) {
        if (job->width > job->block)
            job->width /= 2;
        else
            job->block /= 2;
    }
    job->kernel = hy_call_kernel(job->call, &hy_source_triangle_block, "triangle_block",
                                 "BLOCK=%d WIDTH=%d GROUP_SIZE=%d ITEM_WIDTH=%d", job->block,
                                 job->width, job->group_size, info->is_gpu ? 1 : job->width);
}

static void prepare_kernel(triangle_job *job)
{
    get_kernel(job, hy_call_group_size(job->call, 256, 0));
    while (hy_group_too_large(job->kernel, job->group_size))
        get_kernel(job, job->group_size / 2);
}

/* The kernel knows only lower triangles; an upper one is walked backwards from its last corner. */
static void apply_block(const triangle_job *job, int64_t first, int64_t size, hy_scalar alpha)
{
    const int64_t corner = job->lower ? first : first + size - 1, way = job->lower ? 1 : -1;
    const hy_gemm_factor t = hy_factor_from(job->t, corner, corner).at;
    const int64_t most_vectors = (int64_t)job->width << 20;

    for (int64_t done = 0; done < job->vectors; done += most_vectors) {
        const int32_t count = (int32_t)HY_MIN(most_vectors, job->vectors - done);
        const hy_grid grid = {.groups = {(size_t)HY_CEIL_DIV(count, job->width)},
                              .group_size = {job->group_size}};

        HY_CALL_LAUNCH(job->call, job->kernel, grid, HY_INT(job->solve), HY_INT((int32_t)size),
                       HY_INT(count), HY_SCALAR(job->call, alpha), HY_MEM(job->t.mem),
                       HY_LONG(t.offset), HY_LONG(way * (t.along_k ? t.ld : 1)),
                       HY_LONG(way * (t.along_k ? 1 : t.ld)), HY_INT(t.conjugate),
                       HY_INT(job->unit), HY_MEM(job->b.mem),
                       HY_LONG(vectors_from(job, corner).offset + done * vector_step(job)),
                       HY_LONG(way * element_step(job)), HY_LONG(vector_step(job)));
    }
}

typedef struct {
    int64_t first, size;
} span;

/* x[to] = alpha T[to, from] x[from] + beta x[to] */
static void apply_rectangle(const triangle_job *job, span to, span from, hy_scalar alpha,
                            hy_scalar beta)
{
    hy_gemm(job->call, (hy_product){.m = to.size,
                                    .n = job->vectors,
                                    .k = from.size,
                                    .batches = 1,
                                    .alpha = alpha,
                                    .beta = beta,
                                    .a = hy_factor_from(job->t, to.first, from.first),
                                    .b = hy_factor_by_cols(vectors_from(job, from.first),
                                                           job->layout, HY_NO_TRANS),
                                    .c = vectors_from(job, to.first),
                                    .layout = job->layout});
}

/* NOLINTNEXTLINE(misc-no-recursion): each level halves the triangle. */
static void apply_triangle(const triangle_job *job, span whole, hy_scalar alpha)
{
    const hy_scalar one = {1, 0}, minus_one = {-1, 0};

    if (!hy_call_ok(job->call))
        return;
    if (whole.size <= job->block) {
        apply_block(job, whole.first, whole.size, alpha);
        return;
    }
    const span top = {whole.first, HY_ROUND_UP(whole.size / 2, job->block)};
    const span bottom = {top.first + top.size, whole.size - top.size};
    const span x1 = job->lower ? top : bottom, x2 = job->lower ? bottom : top;

    if (job->solve) {
        apply_triangle(job, x1, alpha);
        apply_rectangle(job, x2, x1, minus_one, alpha);
        apply_triangle(job, x2, one);
    } else {
        apply_triangle(job, x2, alpha);
        apply_rectangle(job, x2, x1, alpha, one);
        apply_triangle(job, x1, alpha);
    }
}

static hy_status apply(hy_call call, bool solve, hy_layout layout, hy_side side,
                       hy_triangle triangle, hy_transpose trans, hy_diagonal diagonal, int64_t m,
                       int64_t n, hy_scalar alpha, hy_matrix a, hy_matrix b)
{
    const bool left = side == HY_LEFT;
    const span whole = {0, left ? m : n};

    hy_check_layout(&call, layout);
    hy_check_side(&call, side);
    hy_check_triangle(&call, triangle);
    hy_check_transpose(&call, trans);
    hy_check_diagonal(&call, diagonal);
    hy_check_size(&call, "m", m);
    hy_check_size(&call, "n", n);

    const hy_view av = hy_take_matrix(&call, HY_OPERAND_A, a, layout, whole.size, whole.size);
    const hy_view bv = hy_take_matrix(&call, HY_OPERAND_B, b, layout, m, n);
    triangle_job job = {.call = &call,
                        .solve = solve,
                        .lower = ((triangle == HY_LOWER) == (trans == HY_NO_TRANS)) == left,
                        .unit = diagonal == HY_UNIT,
                        .t = left ? hy_factor_by_rows(av, layout, trans)
                                  : hy_factor_by_cols(av, layout, trans),
                        .b = bv,
                        .layout = (layout == HY_COL_MAJOR) == left ? HY_COL_MAJOR : HY_ROW_MAJOR,
                        .vectors = left ? n : m};

    if (!hy_call_ok(&call) || m == 0 || n == 0)
        return hy_call_end(&call);
    if (hy_scalar_is(call.precision, alpha, 0)) {
        apply_rectangle(&job, whole, (span){0, 0}, alpha, alpha);
    } else {
        hy_narrow_to_triangle(&call, HY_OPERAND_A, layout, triangle, diagonal);
        hy_check_output(&call, HY_OPERAND_B);
        prepare_kernel(&job);
        apply_triangle(&job, whole, alpha);
    }
    return hy_call_end(&call);
}

hy_status hy_blas_trmm(hy_blas *blas, hy_precision precision, hy_layout layout, hy_side side,
                       hy_triangle triangle, hy_transpose trans, hy_diagonal diagonal, int64_t m,
                       int64_t n, hy_scalar alpha, hy_matrix a, hy_matrix b, hy_error *err)
{
    return apply(hy_call_begin(blas, "trmm", precision, err), false, layout, side, triangle, trans,
                 diagonal, m, n, alpha, a, b);
}

hy_status hy_blas_trsm(hy_blas *blas, hy_precision precision, hy_layout layout, hy_side side,
                       hy_triangle triangle, hy_transpose trans, hy_diagonal diagonal, int64_t m,
                       int64_t n, hy_scalar alpha, hy_matrix a, hy_matrix b, hy_error *err)
{
    return apply(hy_call_begin(blas, "trsm", precision, err), true, layout, side, triangle, trans,
                 diagonal, m, n, alpha, a, b);
}

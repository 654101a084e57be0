/* TRMM and TRSM, in place.
 *
 * Both sides come down to a triangle T that acts on vectors x: B's columns on the left, its rows on
 * the right. T is halved until it fits the kernel of triangle_args.h, and GEMM does the
 * rectangle between the halves. For a lower triangle,
 *
 *     multiply:  x2 = T22 x2;     x2 += T21 x1;  x1 = T11 x1
 *     solve:     x1 = T11 \ x1;   x2 -= T21 x1;  x2 = T22 \ x2
 *
 * In an upper one the halves change places. Vectors of halves are copied to floats meanwhile.
 */
#include "blas/level3/gemm.h"
#include "blas/level3/triangle_args.h"
#include "blas/tuning/tuning.h"

HY_SOURCE(triangle_cpu);
HY_SOURCE(triangle_gpu);

enum { MAX_BLOCK = 256, MAX_VECTORS = 1 << 24 /* Of one launch. */ };

typedef struct {
    hy_call *call;
    const hy_tuning *tuning;
    bool solve, lower, unit;
    hy_factor t;
    hy_view b;
    hy_view halves;   /* If `b` is a copy in floats, its original. */
    hy_layout layout; /* Of B seen as [element of x][vector]. */
    int64_t vectors;

    hy_kernel *kernel;
    int block; /* The most rows that the kernel takes. */
    int width; /* Vectors that a group takes at a time. */
    int group_size, most_groups;
} triangle_job;

static int64_t element_step(const triangle_job *job, hy_view b)
{
    return job->layout == HY_COL_MAJOR ? 1 : b.step;
}

static int64_t vector_step(const triangle_job *job, hy_view b)
{
    return job->layout == HY_COL_MAJOR ? b.step : 1;
}

/* The vectors from their element `first` on. */
static hy_view vectors_from(const triangle_job *job, hy_view b, int64_t first)
{
    return (hy_view){b.mem, b.offset + first * element_step(job, b), b.step};
}

/* The kernel's block of sums is that of the device's GEMM variant, but at most 8 rows, which divide
 * its blocks evenly. False if nothing fits. */
static bool prepare_for_cpu(triangle_job *job, const hy_gemm_variant *v)
{
    hy_call *call = job->call;
    const size_t number_bytes = hy_number_bytes(call->precision),
                 rows = (size_t)HY_MIN(v->item_n, 8);

    job->width = v->item_m;
    job->group_size = 1;
    job->most_groups = call->info->compute_units;
    for (job->block = number_bytes == sizeof(float) ? MAX_BLOCK : MAX_BLOCK / 2; job->block >= 16;
         job->block /= 2) {
        const size_t padded = HY_ROUND_UP((size_t)job->block, rows);

        if (padded * ((size_t)job->width + (padded + rows) / 2) * number_bytes <=
            call->info->local_bytes) {
            job->kernel = hy_call_kernel(call, &hy_source_triangle_cpu, "triangle_cpu",
                                         "SOLVE=%d BLOCK=%d WIDTH=%d ROWS=%d", job->solve,
                                         job->block, job->width / 2, (int)rows);
            return true;
        }
    }
    return false;
}

static void prepare_for_gpu(triangle_job *job)
{
    hy_call *call = job->call;
    const size_t number_bytes = hy_number_bytes(call->precision);
    const int width = number_bytes == sizeof(float) ? 16 : 8;

    job->most_groups = MAX_VECTORS;
    /* A work-item has up to two padded rows in local memory. */
    for (job->block = hy_call_group_size(call, MAX_BLOCK, 2 * ((size_t)width * number_bytes + 16));;
         job->block /= 2) {
        job->group_size = job->block;
        job->width = HY_MIN(width, job->block);
        job->kernel =
            hy_call_kernel(call, &hy_source_triangle_gpu, "triangle_gpu",
                           "SOLVE=%d BLOCK=%d WIDTH=%d", job->solve, job->block, job->width);
        if (!hy_group_too_large(job->kernel, job->block))
            return;
    }
}

static void prepare_kernel(triangle_job *job)
{
    const hy_gemm_variant *v =
        &job->tuning->gemm[hy_precision_index(job->call->precision)][HY_SHAPE_LARGE];

    if (v->family != HY_GEMM_CPU || !prepare_for_cpu(job, v))
        prepare_for_gpu(job);
}

/* The kernel knows only lower triangles; an upper one is walked backwards from its last corner. */
static void apply_block(const triangle_job *job, int64_t first, int64_t size, hy_scalar alpha)
{
    const int64_t corner = job->lower ? first : first + size - 1, way = job->lower ? 1 : -1;
    const hy_gemm_factor t = hy_factor_from(job->t, corner, corner).at;

    for (int64_t done = 0; done < job->vectors; done += MAX_VECTORS) {
        const hy_triangle_args args = {.t_offset = t.offset,
                                       .t_row_step = way * (t.along_k ? t.ld : 1),
                                       .t_col_step = way * (t.along_k ? 1 : t.ld),
                                       .x_offset = vectors_from(job, job->b, corner).offset +
                                                   done * vector_step(job, job->b),
                                       .x_step = way * element_step(job, job->b),
                                       .x_vector_step = vector_step(job, job->b),
                                       .size = (int32_t)size,
                                       .count = (int32_t)HY_MIN(MAX_VECTORS, job->vectors - done),
                                       .conjugate = t.conjugate,
                                       .unit = job->unit};
        const hy_grid grid = {
            .groups = {(size_t)HY_MIN(HY_CEIL_DIV(args.count, job->width), job->most_groups)},
            .group_size = {job->group_size}};

        HY_CALL_LAUNCH(job->call, job->kernel, grid, HY_VAL(args), HY_SCALAR(job->call, alpha),
                       HY_MEM(job->t.mem), HY_MEM(job->b.mem));
    }
}

typedef struct {
    int64_t first, size;
} span;

/* x[to] = alpha T[to, from] x[from] + beta x[to]. A product uses x[from] before it changes, so that
 * is still in the halves, if there are any. */
static hy_product rectangle(const triangle_job *job, span to, span from, hy_scalar alpha,
                            hy_scalar beta)
{
    const hy_view x = job->halves.mem && !job->solve ? job->halves : job->b;

    return (hy_product){
        .m = to.size,
        .n = job->vectors,
        .k = from.size,
        .batches = 1,
        .alpha = alpha,
        .beta = beta,
        .a = hy_factor_from(job->t, to.first, from.first),
        .b = hy_factor_by_cols(vectors_from(job, x, from.first), job->layout, HY_NO_TRANS),
        .c = vectors_from(job, job->b, to.first),
        .layout = job->layout};
}

/* How many lines of floats fit in the scratch memory that one copy may take; a multiple of 256
 * where there is room. */
static int64_t lines_that_fit(const triangle_job *job, int64_t length)
{
    const int64_t lines =
        job->tuning->packing_limit / (int64_t)sizeof(float) / HY_ROUND_UP(length, 8);

    return lines > 256 ? lines / 256 * 256 : HY_MAX(lines, 1);
}

/* x[to] = beta x[to] - T[to, from] x[from]. Unknowns that are floats need T's halves as floats too.
 */
static void subtract_solved(const triangle_job *job, span to, span from, hy_scalar beta)
{
    hy_call *call = job->call;
    const hy_scalar minus_one = {-1, 0};

    if (!job->halves.mem) {
        hy_gemm(call, rectangle(job, to, from, minus_one, beta));
        return;
    }
    for (int64_t done = 0, most = lines_that_fit(job, from.size); done < to.size; done += most) {
        hy_product product = rectangle(job, (span){to.first + done, HY_MIN(most, to.size - done)},
                                       from, minus_one, beta);

        product.a = hy_factor_widened(call, product.a, product.m, product.k);
        call->precision = HY_SINGLE;
        hy_gemm(call, product);
        call->precision = HY_HALF_TO_SINGLE;
        hy_call_give_back(call, product.a.mem);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): each level halves the triangle. */
static void apply_triangle(const triangle_job *job, span whole, hy_scalar alpha)
{
    const hy_scalar one = {1, 0};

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
        subtract_solved(job, x2, x1, alpha);
        apply_triangle(job, x2, one);
    } else {
        apply_triangle(job, x2, alpha);
        hy_gemm(job->call, rectangle(job, x2, x1, alpha, one));
        apply_triangle(job, x1, alpha);
    }
}

static void apply_in_single(triangle_job job, span whole, hy_scalar alpha)
{
    hy_call *call = job.call;
    const int64_t count = job.vectors, most = lines_that_fit(&job, whole.size);
    const bool by_columns = job.layout == HY_COL_MAJOR;

    job.halves = job.b;
    for (int64_t done = 0; done < count && hy_call_ok(call); done += most) {
        job.vectors = HY_MIN(most, count - done);
        call->precision = HY_HALF_TO_SINGLE;

        const hy_factor floats = hy_factor_widened(
            call, hy_factor_by_cols(job.halves, job.layout, HY_NO_TRANS), job.vectors, whole.size);

        job.b = (hy_view){floats.mem, 0, floats.at.ld};
        prepare_kernel(&job);
        apply_triangle(&job, whole, alpha);
        call->precision = HY_HALF;
        hy_gemm_finish(call,
                       &(hy_product){.m = by_columns ? whole.size : job.vectors,
                                     .n = by_columns ? job.vectors : whole.size,
                                     .batches = 1,
                                     .alpha = {1, 0},
                                     .c = job.halves},
                       job.b);
        hy_call_give_back(call, floats.mem);
        job.halves.offset += job.vectors * vector_step(&job, job.halves);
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
        hy_gemm(&call, rectangle(&job, whole, (span){0, 0}, alpha, alpha));
        return hy_call_end(&call);
    }
    job.tuning = hy_tuning_of(&call);
    hy_narrow_to_triangle(&call, HY_OPERAND_A, layout, triangle, diagonal);
    hy_check_output(&call, HY_OPERAND_B);
    if (hy_call_ok(&call) && call.precision == HY_HALF) {
        apply_in_single(job, whole, alpha);
    } else if (hy_call_ok(&call)) {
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

/* Choosing and launching the kernels of a matrix-vector product. */
#include "blas/level2/product.h"

#include "blas/level1/map.h"

HY_SOURCE(blas_product_cpu);
HY_SOURCE(blas_product_gpu);
HY_SOURCE(blas_product_sum);

enum {
    GROUP = 256,
    MAX_SLICES = 256,
    GPU_ITEMS_PER_UNIT = 1024, /* Fewer leave the memory idle, so the sum is sliced. */
    GPU_LEAST_STEPS = 32,      /* For a work-item of a sliced product. */
    CPU_STRIP = 4096,
    CPU_LEAST_WORK = 1 << 16 /* Elements, for a group. */
};

typedef struct {
    hy_kernel *kernel;
    hy_grid grid; /* groups[1] counts the slices. */
    int lanes;
} plan;

static int64_t length(hy_range range)
{
    return range.end - range.begin;
}

static int64_t output_count(const hy_stored *a)
{
    return length(a->transposed ? a->band.cols : a->band.rows);
}

/* The most terms in the sum for one output. */
static int64_t depth(const hy_stored *a)
{
    return HY_MIN(length(a->transposed ? a->band.rows : a->band.cols),
                  a->band.below + a->band.above + 1);
}

static size_t slice_count(int64_t groups, int64_t wanted_groups, int64_t most)
{
    return (size_t)HY_MAX(HY_MIN(wanted_groups / groups, most), 1);
}

static plan plan_cpu(hy_call *call, const hy_stored *a, int max_slices)
{
    const int64_t outputs = output_count(a), terms = HY_MAX(depth(a), 1);
    const int64_t share = a->transposed ? CPU_LEAST_WORK / terms : outputs;
    plan p = {.lanes = hy_power_of_two(share, CPU_STRIP)};
    const int64_t groups = HY_CEIL_DIV(outputs, p.lanes);
    const int64_t most = HY_MIN(HY_MIN(outputs, p.lanes) * terms / CPU_LEAST_WORK, max_slices);

    p.grid =
        (hy_grid){.groups = {(size_t)groups, slice_count(groups, call->info->compute_units, most)},
                  .group_size = {1}};
    p.kernel = hy_call_kernel(call, &hy_source_blas_product_cpu, "hy_blas_product",
                              "STRIP=%d TRANSPOSED=%d", CPU_STRIP, a->transposed);
    return p;
}

static bool is_full(const hy_band *band)
{
    return hy_band_holds(*band, band->rows.end - 1, band->cols.begin) &&
           hy_band_holds(*band, band->rows.begin, band->cols.end - 1);
}

static bool is_dense(const hy_call *call, const hy_stored *a, hy_view x, int packet)
{
    const hy_band *band = &a->band;
    const hy_view first = {a->mem, band->offset + band->rows.begin, 1};

    x.offset += band->rows.begin;
    return is_full(band) && band->curve == 0 && !band->real_diagonal && band->ld % packet == 0 &&
           length(band->rows) % packet == 0 && hy_vector_has_packets(call, first) &&
           (!a->transposed || hy_vector_has_packets(call, x));
}

static plan plan_gpu(hy_call *call, const hy_stored *a, hy_view x, int max_slices)
{
    const int packet = (int)(HY_PACKET_BYTES / hy_element_bytes(call->precision));
    const bool dense = is_dense(call, a, x, packet);
    const int width = dense ? packet : 1;
    int group = hy_call_group_size(call, dense && !a->transposed ? hy_large_group(call) : GROUP,
                                   (size_t)width * hy_number_bytes(call->precision));
    plan p = {.kernel =
                  hy_call_group_kernel(call, &group, &hy_source_blas_product_gpu, "hy_blas_product",
                                       "DENSE=%d TRANSPOSED=%d", dense, a->transposed)};
    const int64_t outputs = output_count(a), terms = HY_MAX(depth(a), 1);
    const int64_t wanted = (int64_t)GPU_ITEMS_PER_UNIT * call->info->compute_units / group;
    int64_t groups, steps;

    if (a->transposed) {
        /* A team as wide as keeps its work-items busy, or wider while the device has room. */
        const int64_t loads = HY_CEIL_DIV(terms, width);
        const int64_t busy = HY_MAX(loads / (dense ? 16 : 64), HY_MIN(loads, dense ? 8 : 32));

        p.lanes = hy_power_of_two(HY_MAX(busy, HY_MIN(loads, wanted * group / outputs)), group);
        groups = HY_CEIL_DIV(outputs, group / p.lanes);
        steps = loads / p.lanes;
    } else {
        /* Narrow teams make more groups; few columns leave work for few teams. */
        const int64_t loads = HY_CEIL_DIV(outputs, width);
        const int64_t wide = HY_MAX(HY_MAX(loads / wanted, dense ? 4 : 32), group / terms);

        p.lanes = hy_power_of_two(HY_MIN(HY_MIN(wide, HY_MAX(terms, 32)), loads), group);
        groups = HY_CEIL_DIV(loads, p.lanes);
        steps = terms / (group / p.lanes);
    }
    /* The groups of a triangle have unequal work, which evens out when there are more of them. */
    const size_t slices = slice_count(groups, is_full(&a->band) ? wanted : 4 * wanted,
                                      HY_MIN(steps / GPU_LEAST_STEPS, max_slices));

    p.grid = (hy_grid){.groups = {(size_t)groups, slices}, .group_size = {group}};
    return p;
}

static plan make_plan(hy_call *call, const hy_stored *a, hy_view x, int max_slices)
{
    return call->info->is_gpu ? plan_gpu(call, a, x, max_slices) : plan_cpu(call, a, max_slices);
}

/* Where a product goes: to `partials` if there are any, else to y. */
typedef struct {
    hy_scalar alpha, beta;
    hy_view y;
    hy_mem *partials;
    int lines; /* Of partials, written so far. */
} target;

static void launch(hy_call *call, const plan *p, const hy_stored *a, hy_view x, target *to)
{
    const hy_view y = to->partials ? (hy_view){0} : to->y;

    HY_CALL_LAUNCH(call, p->kernel, p->grid, HY_VAL(a->band), HY_INT(p->lanes), HY_MEM(a->mem),
                   HY_VIEW(x), HY_SCALAR(call, to->alpha), HY_SCALAR(call, to->beta), HY_VIEW(y),
                   HY_MEM(to->partials), HY_INT(to->lines));
    to->lines += (int)p->grid.groups[1];
}

int hy_product_partials(hy_call *call, const hy_stored *a, hy_view x, hy_mem *partials,
                        int max_lines)
{
    const plan p = make_plan(call, a, x, max_lines);
    target to = {.partials = partials};

    launch(call, &p, a, x, &to);
    return to.lines;
}

void hy_product(hy_call *call, const hy_stored *terms, int count, hy_view x, hy_scalar alpha,
                hy_scalar beta, hy_view y, bool in_place)
{
    if (!hy_call_ok(call) || !terms[0].mem)
        return;
    const int64_t n = output_count(&terms[0]);

    if (hy_scalar_is(call->precision, alpha, 0)) {
        hy_map_run(call, &(hy_map){.op = HY_MAP_SCAL, .n = n, .beta = beta, .x = y});
        return;
    }
    plan plans[2];
    size_t lines = 0;
    for (int t = 0; t < count; t++) {
        plans[t] = make_plan(call, &terms[t], x, MAX_SLICES);
        lines += plans[t].grid.groups[1];
    }
    target to = {alpha, beta, y, NULL, 0};
    if (lines == 1 && !in_place) {
        launch(call, &plans[0], &terms[0], x, &to);
        return;
    }

    int group = hy_call_group_size(call, 64, 0);
    hy_kernel *sum = hy_call_group_kernel(call, &group, &hy_source_blas_product_sum,
                                          "hy_blas_product_sum", NULL);
    const int chunk = call->info->is_gpu ? group : CPU_LEAST_WORK;
    const hy_grid grid = {.groups = {(size_t)HY_CEIL_DIV(n, chunk)}, .group_size = {group}};

    to.partials = hy_call_scratch(call, lines * (size_t)n * hy_number_bytes(call->precision));
    for (int t = 0; t < count; t++)
        launch(call, &plans[t], &terms[t], x, &to);
    HY_CALL_LAUNCH(call, sum, grid, HY_LONG(n), HY_INT(chunk), HY_INT(to.lines),
                   HY_MEM(to.partials), HY_SCALAR(call, alpha), HY_SCALAR(call, beta), HY_VIEW(y));
}

/* Starts the kernels of one planned product. */
#include "blas/level3/plan.h"
#include "device/tensor_map.h"

HY_SOURCE(gemm_tile);
HY_SOURCE(gemm_mma);
HY_SOURCE(gemm_wgmma);
HY_SOURCE(gemm_cpu);
HY_SOURCE(gemm_reduce);

hy_gemm_args hy_gemm_args_of(const hy_call *call, const hy_product *product)
{
    const int64_t far = 2 * (int64_t)HY_GEMM_MAX_SIZE; /* No i - j comes near it. */
    const int32_t diagonal = (int32_t)HY_MAX(-far, HY_MIN(far, product->diagonal));

    return (hy_gemm_args){.a = product->a.at,
                          .b = product->b.at,
                          .c_offset = product->c.offset,
                          .ldc = product->c.step,
                          .c_batch_stride = product->c_batch_stride,
                          .m = (int32_t)product->m,
                          .n = (int32_t)product->n,
                          .k = (int32_t)product->k,
                          .slice_depth = (int32_t)product->k,
                          .lowest = product->mask == HY_KEEP_LOWER ? diagonal : (int32_t)-far,
                          .highest = product->mask == HY_KEEP_UPPER ? diagonal : (int32_t)far,
                          .real_diagonal = product->hermitian ? diagonal : (int32_t)far,
                          .c_aligned = hy_gemm_is_aligned(
                              call, product->c, product->c_batch_stride | product->c_listed_bits,
                              hy_result_bytes(call->precision)),
                          .first_entry = (int32_t)product->first_entry,
                          .batches = (int32_t)product->batches};
}

static void launch_cpu(hy_call *call, const hy_gemm_plan *plan, const hy_product *product)
{
    const hy_gemm_variant *v = &plan->variant;
    const hy_gemm_args args = hy_gemm_args_of(call, product);
    const hy_grid grid = {.groups = {(size_t)plan->tiles, 1, (size_t)product->batches},
                          .local_bytes = hy_gemm_cpu_local_bytes(
                              v, call->precision, v->tile_m, v->tile_n, product->k > v->tile_k)};
    hy_kernel *kernel = hy_call_kernel(call, &hy_source_gemm_cpu, "gemm_cpu",
                                       "TILE_K=%d ITEM_M=%d ITEM_N=%d WIDTH=%d", v->tile_k,
                                       v->item_m, v->item_n, v->item_m / 2);

    HY_CALL_LAUNCH(call, kernel, grid, HY_GEMM_ARGUMENTS(call, args, product),
                   HY_MEM(product->a.mem), HY_MEM(product->b.mem), HY_VAL(product->window),
                   HY_INT(v->tile_m), HY_INT(v->tile_n));
}

/* Alignment that the kernel makes no use of is left out, so that it costs no second compile. */
static bool copies_runs(const hy_call *call, const hy_gemm_variant *variant,
                        const hy_gemm_factor *factor)
{
    if (variant->family == HY_GEMM_TILE &&
        (factor->along_k || hy_is_narrow(call->precision) || call->info->nvidia_arch < 80))
        return false;
    return factor->aligned;
}

static hy_kernel *gpu_kernel(hy_call *call, const hy_gemm_plan *plan, const hy_gemm_args *args)
{
    static const hy_source *const sources[] = {&hy_source_gemm_tile, &hy_source_gemm_mma,
                                               &hy_source_gemm_wgmma};
    static const char *const names[] = {"gemm_tile", "gemm_mma", "gemm_wgmma"};
    const hy_gemm_variant *v = &plan->variant;

    return hy_call_kernel(
        call, sources[v->family], names[v->family],
        "TILE_M=%d TILE_N=%d TILE_K=%d ITEM_M=%d ITEM_N=%d STAGES=%d "
        "OCCUPANCY=%d "
        "A_ALONG_K=%d A_ALIGNED=%d A_CONJUGATE=%d B_ALONG_K=%d B_ALIGNED=%d B_CONJUGATE=%d",
        v->tile_m, v->tile_n, v->tile_k, v->item_m, v->item_n, v->stages, v->occupancy,
        args->a.along_k, copies_runs(call, v, &args->a), args->a.conjugate, args->b.along_k,
        copies_runs(call, v, &args->b), args->b.conjugate);
}

static hy_tensor_map tensor_map_of(hy_call *call, const hy_gemm_args *args, const hy_mem *mem,
                                   const hy_gemm_factor *at, int lines)
{
    const uint64_t extent[3] = {(uint64_t)(at->along_k ? args->k : lines),
                                (uint64_t)(at->along_k ? lines : args->k),
                                (uint64_t)(at->batch_stride ? args->batches : 1)};
    const uint64_t strides[2] = {2 * (uint64_t)at->ld,
                                 2 * (uint64_t)(at->batch_stride ? at->batch_stride : at->ld)};
    const uint32_t box[3] = {64, 64, 1};
    hy_tensor_map map = {0};

    if (hy_call_ok(call))
        call->status =
            hy_tensor_map_half(mem, 2 * (size_t)at->offset, extent, strides, box, &map, call->err);
    return map;
}

/* Where the driver allows the plan's kernel only smaller groups, a plain variant takes over. */
static hy_kernel *allowed_kernel(hy_call *call, hy_gemm_plan *plan, const hy_gemm_args *args)
{
    hy_gemm_variant *v = &plan->variant;
    hy_kernel *kernel = gpu_kernel(call, plan, args);

    while (hy_group_too_large(kernel, hy_gemm_group_size(v))) {
        hy_device_info limits = *call->info;

        limits.max_group_size = hy_kernel_max_group_size(kernel);
        *v = hy_gemm_plain_variant(call->precision, &limits);
        plan->tiles = (int64_t)HY_CEIL_DIV(args->m, v->tile_m) * HY_CEIL_DIV(args->n, v->tile_n);
        kernel = gpu_kernel(call, plan, args);
    }
    return kernel;
}

static hy_gemm_factor in_pairs(hy_gemm_factor factor)
{
    factor.offset /= 2;
    factor.ld /= 2;
    factor.batch_stride /= 2;
    return factor;
}

/* The factors are aligned and lie along k, and packing has put a zero after an odd k. */
static void count_in_pairs(hy_gemm_args *args)
{
    args->k = HY_CEIL_DIV(args->k, 2);
    args->slice_depth = HY_CEIL_DIV(args->slice_depth, 2);
    args->a = in_pairs(args->a);
    args->b = in_pairs(args->b);
}

static void launch_gpu(hy_call *call, const hy_gemm_plan *chosen, const hy_product *product,
                       hy_gemm_args args, const hy_mem *done)
{
    hy_gemm_plan allowed = *chosen;
    hy_kernel *kernel = allowed_kernel(call, &allowed, &args);
    const hy_gemm_plan *plan = &allowed;
    const hy_gemm_variant *v = &plan->variant;
    hy_grid grid = {.groups = {(size_t)plan->tiles, (size_t)plan->slices, (size_t)product->batches},
                    .group_size = {hy_gemm_group_size(v)},
                    .local_bytes = call->info->backend == HY_BACKEND_CUDA
                                       ? hy_gemm_local_bytes(v, call->precision)
                                       : 0};

    if (hy_gemm_takes_pairs(call, v))
        count_in_pairs(&args);
    if (v->family == HY_GEMM_TILE) {
        HY_CALL_LAUNCH(call, kernel, grid, HY_GEMM_ARGUMENTS(call, args, product),
                       HY_MEM(product->a.mem), HY_MEM(product->b.mem), HY_MEM(done));
        return;
    }
    if (v->family == HY_GEMM_MMA) {
        HY_CALL_LAUNCH(call, kernel, grid, HY_GEMM_ARGUMENTS(call, args, product),
                       HY_MEM(product->a.mem), HY_MEM(product->b.mem));
        return;
    }
    const hy_tensor_map a = tensor_map_of(call, &args, product->a.mem, &args.a, args.m);
    const hy_tensor_map b = tensor_map_of(call, &args, product->b.mem, &args.b, args.n);
    const size_t cluster = (size_t)(v->tile_n / v->item_n);
    const size_t tasks = grid.groups[0] * grid.groups[1] * grid.groups[2];

    grid.groups[0] = HY_MIN(tasks, (size_t)call->info->compute_units / cluster) * cluster;
    grid.groups[1] = grid.groups[2] = 1;
    HY_CALL_LAUNCH(call, kernel, grid, HY_GEMM_ARGUMENTS(call, args, product), HY_VAL(a), HY_VAL(b),
                   HY_INT(plan->slices));
}

static void launch_reduce(hy_call *call, const hy_product *product, hy_view sums, int slices,
                          const hy_mem *done)
{
    const hy_gemm_args args = hy_gemm_args_of(call, product);
    const size_t fit = call->info->local_bytes / hy_number_bytes(call->precision);
    int group_size = 256, lanes;
    hy_kernel *kernel;

    while (group_size > call->info->max_group_size || (size_t)group_size > fit)
        group_size /= 2;
    for (;; group_size /= 2) {
        const int shares = slices > 32 ? HY_MIN(group_size, 16) : 1;

        lanes = group_size / shares;
        kernel = hy_call_kernel(call, &hy_source_gemm_reduce, "gemm_reduce", "LANES=%d SHARES=%d",
                                lanes, shares);
        if (!hy_group_too_large(kernel, group_size))
            break;
    }
    const hy_grid grid = {
        .groups = {(size_t)HY_CEIL_DIV(sums.step * product->n, lanes), (size_t)product->batches},
        .group_size = {group_size}};

    HY_CALL_LAUNCH(call, kernel, grid, HY_GEMM_ARGUMENTS(call, args, product), HY_MEM(sums.mem),
                   HY_INT(slices), HY_INT((int32_t)sums.step), HY_MEM(done));
}

void hy_gemm_finish(hy_call *call, const hy_product *product, hy_view sums)
{
    launch_reduce(call, product, sums, 1, NULL);
}

/* Each slice of k is summed into scratch memory; a second kernel adds them up. */
static void launch_split(hy_call *call, const hy_gemm_plan *plan, const hy_product *product,
                         const hy_mem *done)
{
    const hy_precision precision = call->precision;
    const int64_t ld = HY_ROUND_UP(product->m, 8), slice_size = ld * product->n;
    hy_product partial = *product;

    partial.alpha = (hy_scalar){1, 0};
    partial.beta = (hy_scalar){0, 0};
    partial.c_batch_stride = slice_size * plan->slices;
    partial.c = (hy_view){.step = ld};
    partial.c.mem = hy_call_borrow(call, partial.c_batch_stride * product->batches *
                                             (int64_t)hy_number_bytes(precision));
    call->precision = precision == HY_HALF ? HY_HALF_TO_SINGLE : precision;

    hy_gemm_args args = hy_gemm_args_of(call, &partial);

    args.slice_depth = plan->slice_depth;
    args.c_slice_stride = slice_size;
    launch_gpu(call, plan, &partial, args, done);
    call->precision = precision;
    launch_reduce(call, product, partial.c, plan->slices, done);
    hy_call_give_back(call, partial.c.mem);
}

void hy_gemm_launch(hy_call *call, const hy_gemm_plan *plan, hy_product product)
{
    hy_mem *packed_a = hy_gemm_pack(call, &plan->variant, &product, &product.a, product.m);
    hy_mem *packed_b = hy_gemm_pack(call, &plan->variant, &product, &product.b, product.n);
    /* Only the device learns whether the pieces served, so the plan's kernels are queued anyway. */
    hy_mem *done = plan->tries_pieces ? hy_pieces_multiply(call, &product) : NULL;

    if (plan->variant.family == HY_GEMM_CPU)
        launch_cpu(call, plan, &product);
    else if (plan->slices > 1)
        launch_split(call, plan, &product, done);
    else
        launch_gpu(call, plan, &product, hy_gemm_args_of(call, &product), done);
    hy_call_give_back(call, done);
    hy_call_give_back(call, packed_a);
    hy_call_give_back(call, packed_b);
}

/* Picks the kernel variant for a product's shape, and how far to split its k. */
#include "blas/level3/plan.h"

#include <math.h>

enum {
    SKINNY = 32,     /* A side of C up to this has variants of its own. */
    DEEP_SIDE = 128, /* So has a C up to this on both sides, */
    DEEP_K = 2048,   /* from this k on. */
    MIN_SLICE_DEPTH = 64
};

/* The tuned variant, or a plain one if that cannot take this product. */
static hy_gemm_variant variant_for(const hy_call *call, const hy_tuning *tuning,
                                   hy_gemm_shape shape, const hy_product *product)
{
    const hy_gemm_variant *tuned = &tuning->gemm[hy_precision_index(call->precision)][shape];
    const bool packs = hy_gemm_needs_packing(call, tuned, product, &product->a.at) ||
                       hy_gemm_needs_packing(call, tuned, product, &product->b.at);

    if (hy_gemm_variant_fault(tuned, call->precision, call->info) ||
        (product->k == 0 && tuned->family != HY_GEMM_CPU) ||
        (product->list &&
         (packs || tuned->family == HY_GEMM_WGMMA || hy_gemm_takes_pairs(call, tuned))))
        return hy_gemm_plain_variant(call->precision, call->info);
    return *tuned;
}

static int64_t count_tiles(const hy_gemm_variant *variant, const hy_product *product)
{
    return HY_CEIL_DIV(product->m, variant->tile_m) * HY_CEIL_DIV(product->n, variant->tile_n);
}

/* CPUs */

/* The size of equal parts, each at most `most` and a multiple of `unit`. */
static int even_part(int64_t size, int most, int unit)
{
    const int64_t units = HY_CEIL_DIV(size, unit);
    const int64_t parts = HY_CEIL_DIV(units, HY_MAX(1, most / unit));

    return (int)(HY_CEIL_DIV(units, parts) * unit);
}

/* Shrinks the tile until it fits in local memory and, if the product is worth sharing, until the
 * cores get nearly equal shares. */
static hy_gemm_plan plan_for_cpu(const hy_call *call, hy_gemm_variant v, const hy_product *product)
{
    const int64_t cores = call->info->compute_units;
    const double least_work = 1 << 19;

    v.tile_m = even_part(product->m, v.tile_m, v.item_m);
    v.tile_n = even_part(product->n, v.tile_n, v.item_n);
    while (v.tile_m > v.item_m || v.tile_n > v.item_n) {
        const int64_t groups = hy_size_product(count_tiles(&v, product), product->batches);
        const bool balanced = groups >= 6 * cores ||
                              (product->mask == HY_KEEP_ALL && groups % cores == 0) ||
                              (double)v.tile_m * v.tile_n * (double)product->k < least_work;

        if (balanced &&
            hy_gemm_cpu_local_bytes(&v, call->precision, v.tile_m, v.tile_n,
                                    product->k > v.tile_k) <= call->info->dynamic_local_bytes)
            break;
        if (v.tile_n == v.item_n || (v.tile_m > v.tile_n && v.tile_m > v.item_m))
            v.tile_m = even_part(product->m, v.tile_m - v.item_m, v.item_m);
        else
            v.tile_n = even_part(product->n, v.tile_n - v.item_n, v.item_n);
    }
    return (hy_gemm_plan){.variant = v,
                          .tiles = count_tiles(&v, product),
                          .slices = 1,
                          .slice_depth = (int)product->k};
}

/* GPUs */

/* Tiles with work in them, over all batches: of a triangle, half, and half of those on its edge. */
static double busy_tiles(const hy_gemm_variant *variant, const hy_product *product)
{
    const double tiles = (double)count_tiles(variant, product);
    const int64_t edge = HY_CEIL_DIV(product->m, HY_MIN(variant->tile_m, variant->tile_n));

    return (double)product->batches *
           (product->mask == HY_KEEP_ALL ? tiles : HY_MIN(tiles, (tiles + (double)edge) / 2));
}

static int tile_places(const hy_call *call, const hy_gemm_variant *variant)
{
    const int cluster = variant->family == HY_GEMM_WGMMA ? variant->tile_n / variant->item_n : 1;

    return HY_MAX(1, call->info->compute_units / cluster);
}

/* The time of the busiest compute unit, in multiply-adds. A step of a tile costs its area, and
 * `load` for each element that it reads; starting and ending a tile costs as much as `load` steps.
 * The constants are fitted to Hopper. */
static double estimate(const hy_call *call, const hy_gemm_plan *plan, const hy_product *product)
{
    const hy_gemm_variant *v = &plan->variant;
    const bool half_tensor = hy_is_narrow(call->precision) && call->info->nvidia_arch >= 80;
    const double load = half_tensor ? 128 : 24, microsecond = half_tensor ? 9e6 : 2.4e5;
    const double units = call->info->compute_units, places = tile_places(call, v);
    const double rounds = ceil(busy_tiles(v, product) * plan->slices / places);
    const double step = (double)v->tile_m * v->tile_n + load * (v->tile_m + v->tile_n);
    /* With fewer groups than it is meant for, a variant waits for memory. */
    const double waiting = 1 + 0.3 * HY_MAX(0, 1 - rounds / v->occupancy);
    const double sums = (double)product->m * (double)product->n * (double)product->batches;
    const double adding_slices = microsecond * (4 + sums * plan->slices / (2400 * units));

    return rounds * step * places / units * (plan->slice_depth + load) * waiting +
           (plan->slices > 1 ? adding_slices : 0);
}

/* Splits k if the tiles alone would leave half of the device idle, and if that pays. */
static hy_gemm_plan plan_for_gpu(const hy_call *call, hy_gemm_variant variant,
                                 const hy_product *product)
{
    const int k = (int)product->k;
    const int room =
        (int)(tile_places(call, &variant) * variant.occupancy / busy_tiles(&variant, product));
    const int slices = HY_MIN(room, k / MIN_SLICE_DEPTH);
    const hy_gemm_plan whole = {
        .variant = variant, .tiles = count_tiles(&variant, product), .slices = 1, .slice_depth = k};
    const int stage_depth = variant.tile_k * (hy_gemm_takes_pairs(call, &variant) ? 2 : 1);
    hy_gemm_plan split = whole;

    if (slices < 2 || product->list)
        return whole;
    split.slice_depth = HY_ROUND_UP(HY_CEIL_DIV(k, slices), stage_depth);
    split.slices = HY_CEIL_DIV(k, split.slice_depth);
    return estimate(call, &split, product) < estimate(call, &whole, product) ? split : whole;
}

static hy_gemm_shape special_shape(const hy_product *product)
{
    if (product->m <= SKINNY && product->n <= SKINNY)
        return HY_SHAPE_TINY;
    if (product->n <= SKINNY)
        return HY_SHAPE_TALL;
    if (product->m <= SKINNY)
        return HY_SHAPE_WIDE;
    if (product->m <= DEEP_SIDE && product->n <= DEEP_SIDE && product->k >= DEEP_K)
        return HY_SHAPE_DEEP;
    return HY_SHAPE_LARGE;
}

hy_gemm_plan hy_gemm_choose(const hy_call *call, const hy_tuning *tuning, const hy_product *product)
{
    const hy_gemm_shape shape = call->info->is_gpu ? special_shape(product) : HY_SHAPE_LARGE;
    const hy_gemm_variant variant = variant_for(call, tuning, shape, product);

    if (variant.family == HY_GEMM_CPU)
        return plan_for_cpu(call, variant, product);

    hy_gemm_plan best = plan_for_gpu(call, variant, product);

    if (shape != HY_SHAPE_LARGE || !call->info->is_gpu)
        return best;
    for (hy_gemm_shape other = HY_SHAPE_MEDIUM; other <= HY_SHAPE_SMALL; other++) {
        const hy_gemm_plan plan =
            plan_for_gpu(call, variant_for(call, tuning, other, product), product);

        if (estimate(call, &plan, product) < estimate(call, &best, product))
            best = plan;
    }
    return best;
}

#include "blas/tuning/variant.h"

const char *hy_gemm_family_name(hy_gemm_family family)
{
    static const char *const names[HY_GEMM_FAMILIES] = {"tile", "mma", "wgmma", "cpu"};

    return names[family];
}

int hy_gemm_group_size(const hy_gemm_variant *variant)
{
    const int items = variant->tile_m / variant->item_m * (variant->tile_n / variant->item_n);

    switch (variant->family) {
    case HY_GEMM_TILE:
        return items;
    case HY_GEMM_MMA:
        return 32 * items;
    case HY_GEMM_WGMMA:
        return 384;
    default:
        return 1;
    }
}

/* These follow the layouts at the top of the kernel files. */
size_t hy_gemm_local_bytes(const hy_gemm_variant *variant, hy_precision precision)
{
    const size_t lines = (size_t)variant->tile_m + (size_t)variant->tile_n;
    const size_t depth = (size_t)variant->tile_k, stages = (size_t)variant->stages;
    const size_t element = hy_element_bytes(hy_tuned_precision(precision));

    if (variant->family == HY_GEMM_TILE)
        return stages * depth * (lines * hy_number_bytes(precision) + 32);
    if (variant->family == HY_GEMM_WGMMA) {
        const size_t own_lines = (size_t)variant->item_m + (size_t)variant->item_n;

        return stages * (own_lines * depth * element + 16) + 1024;
    }
    const size_t padded = (size_t)HY_MAX(variant->tile_m, variant->tile_k) +
                          (size_t)HY_MAX(variant->tile_n, variant->tile_k);

    return stages * element * (lines * depth + (hy_is_narrow(precision) ? 0 : 4 * padded));
}

size_t hy_gemm_cpu_local_bytes(const hy_gemm_variant *variant, hy_precision precision, int tile_m,
                               int tile_n, bool deep)
{
    const int panels = tile_m * variant->tile_k + variant->item_n * (variant->tile_k + 16);
    const int sums = variant->item_m * variant->item_n + (deep ? tile_m * tile_n : 0);

    return (size_t)(panels + sums) * hy_number_bytes(precision);
}

size_t hy_gemm_local_room(const hy_device_info *info)
{
    const size_t room = info->dynamic_local_bytes + info->bonus_local_bytes;
    /* See DECLARE_LOCAL in gemm_task.h. */
    const size_t skipped = info->backend == HY_BACKEND_OPENCL && info->nvidia_arch ? 128 : 0;

    return room - HY_MIN(skipped, room);
}

static bool in_range(int value, int least, int most)
{
    return value >= least && value <= most;
}

static bool is_power_of_two_in(int value, int least, int most)
{
    return in_range(value, least, most) && (value & (value - 1)) == 0;
}

/* A tile must be whole items, and an item's sums must fit in registers. */
static bool divides_into_items(const hy_gemm_variant *v, int least_item, int most_sums)
{
    return is_power_of_two_in(v->tile_m, 1, 512) && is_power_of_two_in(v->tile_n, 1, 512) &&
           is_power_of_two_in(v->item_m, least_item, v->tile_m) &&
           is_power_of_two_in(v->item_n, least_item, v->tile_n) &&
           v->item_m * v->item_n <= most_sums && in_range(v->stages, 2, 8) &&
           in_range(v->occupancy, 1, 32);
}

static bool has_valid_sizes(const hy_gemm_variant *v, hy_precision precision)
{
    const int most_sums = 512 / (int)hy_number_bytes(precision);

    switch (v->family) {
    case HY_GEMM_TILE:
        return divides_into_items(v, 1, most_sums) && HY_MIN(v->tile_m, v->tile_n) >= 4 &&
               is_power_of_two_in(v->tile_k, 2, 64);
    case HY_GEMM_MMA:
        return divides_into_items(v, 16, 32 * most_sums) &&
               (hy_is_narrow(precision)
                    ? HY_MIN(v->tile_m, v->tile_n) >= 32 && is_power_of_two_in(v->tile_k, 32, 128)
                    : is_power_of_two_in(v->tile_k, 8, 64));
    case HY_GEMM_WGMMA:
        return is_power_of_two_in(v->tile_m, 128, 256) && is_power_of_two_in(v->tile_n, 128, 256) &&
               v->tile_k == 64 && v->item_m == v->tile_m && v->item_n == 128 &&
               in_range(v->stages, 2, 8) && v->occupancy == 1;
    default:
        return is_power_of_two_in(v->item_m, 4, hy_is_double(precision) ? 16 : 32) &&
               in_range(v->item_n, 1, 16) && in_range(v->tile_m, v->item_m, 4096) &&
               in_range(v->tile_n, v->item_n, 4096) && in_range(v->tile_k, 16, 1024) &&
               v->tile_k % 16 == 0 && v->stages == 1 && v->occupancy == 1;
    }
}

static bool has_family(hy_gemm_family family, hy_precision precision, const hy_device_info *info)
{
    switch (family) {
    case HY_GEMM_TILE:
        return true;
    case HY_GEMM_MMA:
        return (hy_is_narrow(precision) && info->nvidia_arch >= 80) ||
               (hy_is_double(precision) && info->nvidia_arch >= 90);
    case HY_GEMM_WGMMA:
        return hy_is_narrow(precision) && info->has_wgmma;
    default:
        return !info->is_gpu;
    }
}

const char *hy_gemm_variant_fault(const hy_gemm_variant *variant, hy_precision precision,
                                  const hy_device_info *info)
{
    if (!has_family(variant->family, precision, info))
        return "the device has no such kernel in this precision";
    if (!has_valid_sizes(variant, precision))
        return "the kernel does not take these sizes";
    if (hy_gemm_group_size(variant) > HY_MIN(info->max_group_size, 1024))
        return "its groups are too large for the device";

    const size_t local_bytes =
        variant->family == HY_GEMM_CPU
            ? hy_gemm_cpu_local_bytes(variant, precision, variant->item_m, variant->item_n, true)
            : hy_gemm_local_bytes(variant, precision);

    return local_bytes > hy_gemm_local_room(info) ? "it needs too much local memory" : NULL;
}

hy_gemm_variant hy_gemm_plain_variant(hy_precision precision, const hy_device_info *info)
{
    static const hy_gemm_variant variants[] = {
        {HY_GEMM_TILE, 64, 64, 8, 4, 4, 2, 1}, {HY_GEMM_TILE, 32, 32, 8, 4, 4, 2, 2},
        {HY_GEMM_TILE, 16, 16, 4, 4, 4, 2, 2}, {HY_GEMM_TILE, 8, 8, 2, 4, 4, 2, 2},
        {HY_GEMM_TILE, 4, 4, 2, 4, 4, 2, 2},
    };
    size_t i = 0;

    while (i + 1 < HY_COUNT(variants) && hy_gemm_variant_fault(&variants[i], precision, info))
        i++;
    return variants[i];
}

#include "blas/tuning/neighbours.h"

#include <string.h>

/* 1 to grow a parameter, -1 to shrink it. Each move is also made backwards. */
typedef struct {
    int tile_m, tile_n, tile_k, item_m, item_n, stages, occupancy;
} move;

static const move moves[] = {
    {.tile_k = 1},
    {.occupancy = 1},
    {.tile_m = 1, .item_m = 1},
    {.tile_n = 1, .item_n = 1},
    {.item_m = 1},
    {.item_n = 1},
    {.tile_m = 1},
    {.tile_n = 1},
    {.stages = 1},
    {.item_m = 1, .item_n = -1},
    {.tile_m = 1, .tile_n = -1},
    {.tile_m = 1, .item_m = 1, .tile_n = -1, .item_n = -1},
    {.tile_k = 1, .stages = -1},
    {.tile_m = 1, .occupancy = -1},
    {.tile_n = 1, .occupancy = -1},
    {.tile_m = 1, .item_m = 1, .occupancy = -1},
};

static int by_two(int value, int way)
{
    return way > 0 ? 2 * value : way < 0 ? value / 2 : value;
}

/* By about a third. */
static int by_steps(int value, int way, int unit)
{
    return value + way * HY_MAX(1, value / 3 / unit) * unit;
}

static hy_gemm_variant moved(hy_gemm_variant v, move by, int way)
{
    v.item_m = by_two(v.item_m, way * by.item_m);
    v.stages += way * by.stages;
    v.occupancy = by_steps(v.occupancy, way * by.occupancy, 1);
    if (v.family == HY_GEMM_CPU) {
        v.tile_m = by_steps(v.tile_m, way * by.tile_m, 32);
        v.tile_n = by_steps(v.tile_n, way * by.tile_n, 12);
        v.tile_k = by_steps(v.tile_k, way * by.tile_k, 16);
        v.item_n = by_steps(v.item_n, way * by.item_n, 1);
    } else {
        v.tile_m = by_two(v.tile_m, way * by.tile_m);
        v.tile_n = by_two(v.tile_n, way * by.tile_n);
        v.tile_k = by_two(v.tile_k, way * by.tile_k);
        v.item_n = by_two(v.item_n, way * by.item_n);
    }
    return v;
}

/* How many groups an NVIDIA multiprocessor has room for. Asking for more makes the compiler spill.
 */
static int most_groups(const hy_gemm_variant *v, hy_precision precision, const hy_device_info *info)
{
    const int lanes = v->family == HY_GEMM_MMA ? 32 : 1;
    const int sum_registers = v->item_m * v->item_n / lanes * (int)hy_number_bytes(precision) / 4;
    const int registers = 40 + sum_registers * 5 / 4;
    const size_t local_bytes = hy_gemm_local_bytes(v, precision) + 1024;

    return HY_MIN(65536 / (registers * hy_gemm_group_size(v)),
                  (int)((hy_gemm_local_room(info) + 1024) / local_bytes));
}

/* Lowers the occupancy to what is possible. */
static bool is_promising(hy_gemm_variant *v, hy_precision precision, const hy_device_info *info,
                         hy_trial_size size)
{
    if (hy_gemm_variant_fault(v, precision, info))
        return false;
    if (v->family == HY_GEMM_CPU || v->family == HY_GEMM_WGMMA)
        return true;
    if (info->nvidia_arch)
        v->occupancy = HY_MIN(v->occupancy, most_groups(v, precision, info));

    const int group_size = hy_gemm_group_size(v);
    const bool copies_in_background = info->nvidia_arch >= 80;

    return v->occupancy > 0 && v->tile_m <= size.m && v->tile_n <= size.n && v->tile_k <= size.k &&
           group_size >= HY_MIN(32, info->max_group_size) && group_size <= 512 &&
           (v->stages == 2 || copies_in_background);
}

static bool is_listed(const hy_neighbours *list, const hy_gemm_variant *variant)
{
    for (int i = 0; i < list->count; i++) {
        if (memcmp(&list->variant[i], variant, sizeof *variant) == 0)
            return true;
    }
    return false;
}

/* A start in each other family, in case that suits the device or the shape better. */
static const hy_gemm_variant other_families[] = {
    {HY_GEMM_TILE, 64, 64, 8, 4, 4, 2, 2},
    {HY_GEMM_MMA, 64, 64, 32, 32, 32, 3, 2},
    {HY_GEMM_WGMMA, 128, 128, 64, 128, 128, 5, 1},
};

hy_neighbours hy_neighbours_of(const hy_gemm_variant *centre, hy_precision precision,
                               const hy_device_info *info, hy_trial_size size)
{
    hy_neighbours list = {0};

    for (size_t i = 0; i < 2 * HY_COUNT(moves) + HY_COUNT(other_families); i++) {
        const bool is_move = i < 2 * HY_COUNT(moves);
        hy_gemm_variant v = is_move ? moved(*centre, moves[i / 2], i % 2 ? -1 : 1)
                                    : other_families[i - 2 * HY_COUNT(moves)];

        if (!is_move && (v.family == centre->family || !info->is_gpu))
            continue;
        if (is_promising(&v, precision, info, size) && memcmp(&v, centre, sizeof v) != 0 &&
            !is_listed(&list, &v))
            list.variant[list.count++] = v;
    }
    return list;
}

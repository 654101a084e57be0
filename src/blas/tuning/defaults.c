/* The variants that ship with Halyard. NVIDIA's were chosen by timing on Hopper, and those for
 * AVX-512 on PoCL; the others follow from register counts and sizes of local memory. */
#include "blas/tuning/tuning.h"

#include <string.h>

#define TILE(...)                                                                                  \
    {                                                                                              \
        HY_GEMM_TILE, __VA_ARGS__                                                                  \
    }
#define MMA(...)                                                                                   \
    {                                                                                              \
        HY_GEMM_MMA, __VA_ARGS__                                                                   \
    }
#define WGMMA(...)                                                                                 \
    {                                                                                              \
        HY_GEMM_WGMMA, __VA_ARGS__                                                                 \
    }
#define CPU(...)                                                                                   \
    {                                                                                              \
        HY_GEMM_CPU, __VA_ARGS__, 1, 1                                                             \
    }

/* A variant for each shape: tile m, n and k; item m and n; stages; occupancy. */
typedef hy_gemm_variant variant_row[HY_SHAPES];

/* clang-format off */
static const variant_row nvidia_single = {
    TILE(128, 64, 16, 8, 8, 3, 4), TILE(128, 64, 16, 8, 4, 3, 1), TILE(32, 32, 16, 4, 4, 4, 2),
    TILE(64, 64, 16, 8, 4, 3, 4), TILE(128, 32, 16, 8, 4, 3, 4), TILE(32, 128, 16, 4, 8, 3, 4),
    TILE(32, 32, 16, 4, 4, 3, 12)};
static const variant_row nvidia_complex = {
    TILE(64, 64, 8, 8, 4, 3, 4), TILE(64, 64, 8, 8, 4, 3, 2), TILE(32, 16, 16, 2, 2, 3, 2),
    TILE(64, 64, 8, 4, 4, 3, 2), TILE(64, 32, 8, 4, 4, 3, 4), TILE(32, 64, 8, 4, 4, 3, 4),
    TILE(32, 32, 8, 4, 4, 3, 8)};

/* These take up to 48 KB of local memory. */
static const variant_row nvidia_half = {
    MMA(128, 128, 32, 64, 64, 3, 2), MMA(128, 64, 32, 64, 32, 4, 1), MMA(64, 32, 64, 32, 16, 4, 1),
    MMA(64, 64, 64, 32, 32, 3, 2), MMA(64, 32, 64, 32, 16, 4, 3), MMA(32, 64, 64, 16, 32, 4, 3),
    MMA(32, 32, 32, 16, 32, 2, 12)};
static const variant_row hopper_double = {
    MMA(64, 64, 16, 32, 32, 2, 4), MMA(64, 64, 16, 32, 32, 2, 2), MMA(32, 32, 16, 16, 16, 4, 2),
    MMA(64, 64, 16, 32, 32, 2, 3), MMA(64, 32, 16, 32, 16, 3, 3), MMA(32, 64, 16, 16, 32, 3, 3),
    MMA(32, 32, 16, 16, 16, 2, 8)};
static const variant_row hopper_double_complex = {
    MMA(64, 64, 8, 32, 32, 2, 2), MMA(64, 32, 8, 32, 32, 2, 3), MMA(32, 32, 8, 16, 16, 4, 2),
    MMA(64, 64, 8, 32, 32, 2, 2), MMA(64, 32, 8, 32, 16, 2, 3), MMA(32, 64, 8, 16, 32, 2, 3),
    MMA(32, 32, 8, 16, 16, 2, 4)};

/* These need more, and cover only the first shapes. */
static const variant_row wgmma_half = {WGMMA(256, 256, 64, 256, 128, 4, 1)};
static const variant_row ample_half = {
    MMA(256, 128, 64, 64, 64, 3, 1), MMA(128, 64, 64, 64, 32, 3, 1)};
static const variant_row ample_double = {
    MMA(128, 128, 16, 64, 32, 4, 1), MMA(128, 64, 16, 32, 32, 4, 1)};
static const variant_row ample_double_complex = {MMA(64, 64, 8, 32, 32, 3, 2)};

/* These stand in where OpenCL leaves a little under 48 KB. */
static const variant_row compact_half = {
    MMA(128, 128, 32, 64, 64, 2, 2), MMA(128, 128, 32, 64, 64, 2, 2),
    MMA(32, 32, 32, 16, 32, 2, 12), MMA(32, 32, 32, 16, 32, 2, 12), MMA(32, 32, 32, 16, 32, 2, 12),
    MMA(32, 32, 32, 16, 32, 2, 12)};
static const variant_row compact_double_complex = {
    MMA(64, 32, 8, 32, 16, 2, 3), MMA(64, 32, 8, 32, 16, 2, 3), MMA(64, 32, 8, 32, 16, 2, 3),
    MMA(64, 32, 8, 32, 16, 2, 3)};

/* For GPUs with 128 registers or more for each work-item: NVIDIA's and AMD's. */
static const variant_row roomy_narrow = {
    TILE(128, 128, 8, 8, 8, 2, 2), TILE(64, 64, 16, 4, 4, 2, 3), TILE(32, 32, 16, 4, 2, 2, 2),
    TILE(64, 64, 16, 4, 4, 2, 3), TILE(128, 32, 16, 4, 4, 2, 3), TILE(32, 128, 16, 4, 4, 2, 3),
    TILE(32, 32, 16, 4, 4, 2, 8)};
static const variant_row roomy_wide = {
    TILE(64, 64, 8, 4, 4, 2, 2), TILE(64, 64, 8, 4, 4, 2, 2), TILE(32, 32, 8, 2, 2, 2, 2),
    TILE(64, 64, 8, 4, 4, 2, 2), TILE(64, 32, 8, 4, 2, 2, 2), TILE(32, 64, 8, 2, 4, 2, 2),
    TILE(32, 32, 8, 2, 2, 2, 2)};

/* For Intel's, Apple's and mobile GPUs. */
static const variant_row lean_narrow = {
    TILE(64, 64, 8, 4, 4, 2, 2), TILE(64, 32, 8, 4, 4, 2, 2), TILE(32, 32, 8, 4, 4, 2, 2),
    TILE(32, 32, 8, 4, 4, 2, 4), TILE(64, 32, 8, 4, 4, 2, 2), TILE(32, 64, 8, 4, 4, 2, 2),
    TILE(32, 32, 8, 4, 4, 2, 4)};
static const variant_row lean_wide = {
    TILE(32, 32, 8, 4, 2, 2, 2), TILE(32, 32, 8, 4, 2, 2, 2), TILE(16, 16, 8, 2, 2, 2, 2),
    TILE(32, 32, 8, 4, 2, 2, 2), TILE(32, 16, 8, 2, 2, 2, 2), TILE(16, 32, 8, 2, 2, 2, 2),
    TILE(16, 16, 8, 2, 2, 2, 4)};

/* A variant for each precision: single, double, half, complex, double complex. */
#ifdef __x86_64__
static const hy_gemm_variant avx512[HY_PRECISIONS] = {
    CPU(384, 360, 256, 32, 12), CPU(256, 264, 192, 16, 12), CPU(384, 360, 256, 32, 12),
    CPU(256, 264, 192, 32, 6), CPU(176, 180, 128, 16, 6)};
#endif
static const hy_gemm_variant other_cpu[HY_PRECISIONS] = {
    CPU(256, 258, 256, 16, 6), CPU(128, 258, 256, 8, 6), CPU(256, 258, 256, 16, 6),
    CPU(128, 256, 256, 16, 2), CPU(96, 192, 128, 8, 2)};
/* clang-format on */

/* Best first. A variant is taken from the first row that has one the device can run. */
typedef struct {
    const hy_gemm_variant *row[6];
    int count;
} preferences;

static void prefer(preferences *list, bool applies, const variant_row row)
{
    if (applies)
        list->row[list->count++] = row;
}

static preferences gpu_preferences(const hy_device_info *info, hy_precision precision)
{
    const bool roomy = info->nvidia_arch > 0 || strstr(info->vendor, "Advanced Micro") ||
                       strstr(info->vendor, "AMD");
    const bool narrow = hy_number_bytes(precision) == sizeof(float);
    preferences list = {0};

    if (info->nvidia_arch >= 80) {
        /* Other recent GPUs have double-precision tensor cores that are no faster than the rest. */
        const bool data_centre = info->nvidia_arch == 90 || info->nvidia_arch == 100;

        prefer(&list, precision == HY_SINGLE, nvidia_single);
        prefer(&list, precision == HY_COMPLEX_SINGLE, nvidia_complex);
        prefer(&list, precision == HY_HALF, wgmma_half);
        prefer(&list, precision == HY_HALF, ample_half);
        prefer(&list, precision == HY_HALF, nvidia_half);
        prefer(&list, precision == HY_HALF, compact_half);
        prefer(&list, precision == HY_DOUBLE && data_centre, ample_double);
        prefer(&list, precision == HY_DOUBLE && data_centre, hopper_double);
        prefer(&list, precision == HY_COMPLEX_DOUBLE && data_centre, ample_double_complex);
        prefer(&list, precision == HY_COMPLEX_DOUBLE && data_centre, hopper_double_complex);
        prefer(&list, precision == HY_COMPLEX_DOUBLE && data_centre, compact_double_complex);
    }
    prefer(&list, roomy, narrow ? roomy_narrow : roomy_wide);
    prefer(&list, true, narrow ? lean_narrow : lean_wide);
    return list;
}

/* An OpenCL CPU device is the processor that this runs on. */
static const hy_gemm_variant *cpu_variants(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return avx512;
#endif
    return other_cpu;
}

static hy_gemm_variant default_variant(const hy_device_info *info, int index, hy_gemm_shape shape)
{
    const hy_precision precision = hy_precision_at(index);

    if (info->is_gpu) {
        const preferences list = gpu_preferences(info, precision);

        for (int i = 0; i < list.count; i++) {
            if (!hy_gemm_variant_fault(&list.row[i][shape], precision, info))
                return list.row[i][shape];
        }
    } else {
        for (hy_gemm_variant v = cpu_variants()[index]; v.tile_k > 0; v.tile_k -= 16) {
            if (!hy_gemm_variant_fault(&v, precision, info))
                return v;
        }
    }
    return hy_gemm_plain_variant(precision, info);
}

void hy_tuning_defaults(const hy_device_info *info, hy_tuning *tuning)
{
    *tuning =
        (hy_tuning){.packing_limit = 128 << 20,
                    .pieces = info->nvidia_arch == 90 ? HY_PIECES_WHERE_FASTER : HY_PIECES_NEVER};
    for (int index = 0; index < HY_PRECISIONS; index++) {
        for (int shape = 0; shape < HY_SHAPES; shape++)
            tuning->gemm[index][shape] = default_variant(info, index, (hy_gemm_shape)shape);
    }
}

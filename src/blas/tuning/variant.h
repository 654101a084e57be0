/* A variant of the GEMM kernel: its family and its sizes. */
#ifndef HY_BLAS_VARIANT_H
#define HY_BLAS_VARIANT_H

#include "blas/call.h"

/* Family x is the kernel gemm_x.cl. */
typedef enum { HY_GEMM_TILE, HY_GEMM_MMA, HY_GEMM_WGMMA, HY_GEMM_CPU } hy_gemm_family;
enum { HY_GEMM_FAMILIES = HY_GEMM_CPU + 1 };

typedef struct {
    hy_gemm_family family;
    int tile_m, tile_n; /* A group's part of C; for the CPU, the most it takes. */
    int tile_k;         /* Steps of k in a stage. */
    int item_m, item_n; /* The part of a work-item; for mma, of a warp; for wgmma, of a group. */
    int stages;
    int occupancy; /* Groups that a compute unit should run at once. */
} hy_gemm_variant;

/* The mixed precisions use the variants of half precision. */
static inline hy_precision hy_tuned_precision(hy_precision precision)
{
    return hy_is_narrow(precision) ? HY_HALF : precision;
}

const char *hy_gemm_family_name(hy_gemm_family family);

/* Why the device cannot run the variant, or NULL. A variant that passes gives right results. */
const char *hy_gemm_variant_fault(const hy_gemm_variant *variant, hy_precision precision,
                                  const hy_device_info *info);

/* The largest of a few plain variants that the device can run; the smallest needs one work-item
 * and 640 bytes of local memory. They take any general factors. */
hy_gemm_variant hy_gemm_plain_variant(hy_precision precision, const hy_device_info *info);

int hy_gemm_group_size(const hy_gemm_variant *variant);
/* The most local memory that a variant may use. */
size_t hy_gemm_local_room(const hy_device_info *info);
/* Not for the CPU, where it depends on the tile. */
size_t hy_gemm_local_bytes(const hy_gemm_variant *variant, hy_precision precision);
/* `deep` says that k exceeds tile_k. */
size_t hy_gemm_cpu_local_bytes(const hy_gemm_variant *variant, hy_precision precision, int tile_m,
                               int tile_n, bool deep);

#endif

/* Inside the GEMM core. Products are column-major here. */
#ifndef HY_BLAS_PLAN_H
#define HY_BLAS_PLAN_H

#include "blas/level3/gemm.h"
#include "blas/tuning/tuning.h"

typedef struct {
    hy_gemm_variant variant; /* For the CPU, with the tile that this product uses. */
    int64_t tiles;           /* In one batch. */
    int slices;              /* Of k, each summed by groups of its own. */
    int slice_depth;
} hy_gemm_plan;

/* choose.c. The product's sizes are at most HY_GEMM_MAX_SIZE, and its factors' `aligned` is set. */
hy_gemm_plan hy_gemm_choose(const hy_call *call, const hy_tuning *tuning,
                            const hy_product *product);
/* Whether the variant cannot read the factor as it is. */
bool hy_gemm_needs_packing(const hy_gemm_variant *variant, hy_precision precision,
                           const hy_gemm_factor *factor);

/* launch.c */

/* Whether every stored row or column of every batch starts at a multiple of 16 bytes. */
bool hy_gemm_is_aligned(const hy_call *call, hy_view view, int64_t other_offsets);
int64_t hy_gemm_packed_bytes(const hy_call *call, const hy_product *product,
                             const hy_gemm_factor *factor, int64_t lines);
/* Packs the factors that need it, and computes the product. */
void hy_gemm_launch(hy_call *call, const hy_gemm_plan *plan, hy_product product);

#endif

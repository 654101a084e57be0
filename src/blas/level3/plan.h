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
    bool tries_pieces; /* The variant then computes only what the pieces cannot. */
} hy_gemm_plan;

/* choose.c. The product's sizes are at most HY_GEMM_MAX_SIZE, and its factors' `aligned` is set. */
hy_gemm_plan hy_gemm_choose(const hy_call *call, const hy_tuning *tuning,
                            const hy_product *product);

/* Whether the variant takes int8 two at a time; see gemm_warp.h. */
static inline bool hy_gemm_takes_pairs(const hy_call *call, const hy_gemm_variant *variant)
{
    return call->precision == HY_INT8_TO_INT32 &&
           (variant->family == HY_GEMM_MMA || variant->family == HY_GEMM_WGMMA);
}

/* pack.c */

/* Whether every stored row or column of every batch starts at a multiple of 16 bytes. */
bool hy_gemm_is_aligned(const hy_call *call, hy_view view, int64_t other_offsets,
                        size_t element_bytes);
/* Whether the variant cannot read the factor as it is. */
bool hy_gemm_needs_packing(const hy_call *call, const hy_gemm_variant *variant,
                           const hy_product *product, const hy_gemm_factor *factor);
int64_t hy_gemm_packed_bytes(const hy_call *call, const hy_product *product,
                             const hy_gemm_factor *factor, int64_t lines);
/* Packs the factor if the variant needs that, and returns the memory to give back, or NULL. */
hy_mem *hy_gemm_pack(hy_call *call, const hy_gemm_variant *variant, const hy_product *product,
                     hy_factor *factor, int64_t lines);

/* launch.c */

/* The kernels' GEMM_PARAMETERS. */
#define HY_GEMM_ARGUMENTS(call, args, product)                                                     \
    HY_VAL(args), HY_SCALAR(call, (product)->alpha), HY_SCALAR(call, (product)->beta),             \
        HY_MEM((product)->list), HY_MEM((product)->c.mem)

hy_gemm_args hy_gemm_args_of(const hy_call *call, const hy_product *product);
/* Packs the factors that need it, and computes the product. */
void hy_gemm_launch(hy_call *call, const hy_gemm_plan *plan, hy_product product);

/* bf16x3/bf16x3.c */

/* Whether the kernels fit the device, and its compiler. */
bool hy_pieces_can_run(const hy_device_info *info);
/* Whether to make the product from bfloat16 pieces, if its factors' values allow that. */
bool hy_pieces_apply(const hy_call *call, const hy_tuning *tuning, const hy_product *product);
/* The scratch memory of the larger factor. */
int64_t hy_pieces_bytes(const hy_call *call, const hy_product *product);
/* The factors are general. Returns memory to give back, which starts with the `done` of
 * gemm_tile.cl; or NULL, and the product is still to do. */
hy_mem *hy_pieces_multiply(hy_call *call, const hy_product *product);

#endif

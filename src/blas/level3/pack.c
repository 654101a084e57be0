/* Copies factors into a form that the GEMM kernels can read. */
#include "blas/level3/plan.h"

HY_SOURCE(gemm_pack);
HY_SOURCE(gemm_pack_int8);

enum { PACK_WIDTH = 32, PACK_HEIGHT = 32, INT8_SIDE = 128 };

bool hy_gemm_is_aligned(const hy_call *call, hy_view view, int64_t other_offsets,
                        size_t element_bytes)
{
    const int64_t unit = 16 / (int64_t)element_bytes;

    /* A CPU's buffer may be the caller's own memory, wherever that starts. */
    return call->info->is_gpu && (view.step | other_offsets) % unit == 0 &&
           hy_view_aligned(call, view, element_bytes);
}

bool hy_gemm_needs_packing(const hy_call *call, const hy_gemm_variant *variant,
                           const hy_product *product, const hy_gemm_factor *factor)
{
    if (variant->family == HY_GEMM_CPU)
        return false;
    if (hy_gemm_takes_pairs(call, variant) && (!factor->along_k || product->k % 2))
        return true;
    return factor->form != HY_FORM_GENERAL ||
           (hy_is_narrow(call->precision) && variant->family != HY_GEMM_TILE && !factor->aligned);
}

typedef struct {
    bool along_k;
    int64_t inner, outer, ld, batches;
} packing;

static packing packing_of(const hy_call *call, const hy_product *product,
                          const hy_gemm_factor *factor, int64_t lines)
{
    const bool int8 = call->precision == HY_INT8_TO_INT32;
    packing to = {.along_k = int8 || (factor->form == HY_FORM_GENERAL && factor->along_k),
                  .batches = factor->batch_stride ? product->batches : 1};

    to.inner = to.along_k ? product->k : lines;
    to.outer = to.along_k ? lines : product->k;
    to.ld = HY_ROUND_UP(to.inner, int8 ? 16 : 8);
    return to;
}

static int64_t bytes_of(packing to, size_t element_bytes)
{
    return hy_size_product(to.ld * to.outer, to.batches * (int64_t)element_bytes);
}

int64_t hy_gemm_packed_bytes(const hy_call *call, const hy_product *product,
                             const hy_gemm_factor *factor, int64_t lines)
{
    return bytes_of(packing_of(call, product, factor, lines), hy_element_bytes(call->precision));
}

static void launch_pack(hy_call *call, const hy_product *product, const hy_factor *factor,
                        packing to, bool widen, hy_mem *packed)
{
    const int64_t blocks = HY_CEIL_DIV(to.inner, PACK_WIDTH) * HY_CEIL_DIV(to.outer, PACK_HEIGHT);
    const hy_grid grid = {
        .groups = {(size_t)blocks, (size_t)to.batches}, .group_size = {256}, .may_shrink = true};
    hy_kernel *kernel =
        hy_call_kernel(call, &hy_source_gemm_pack, "gemm_pack",
                       "PACK_WIDTH=%d PACK_HEIGHT=%d WIDEN=%d", PACK_WIDTH, PACK_HEIGHT, widen);

    HY_CALL_LAUNCH(call, kernel, grid, HY_VAL(factor->at), HY_VAL(product->window),
                   HY_MEM(factor->mem), HY_MEM(packed), HY_INT(to.along_k),
                   HY_INT((int32_t)to.inner), HY_INT((int32_t)to.outer), HY_INT((int32_t)to.ld));
}

static void launch_pack_int8(hy_call *call, const hy_factor *factor, packing to, hy_mem *packed)
{
    const int64_t blocks = HY_CEIL_DIV(to.inner, INT8_SIDE) * HY_CEIL_DIV(to.outer, INT8_SIDE);
    const hy_grid grid = {
        .groups = {(size_t)blocks, (size_t)to.batches}, .group_size = {256}, .may_shrink = true};
    hy_kernel *kernel =
        hy_call_kernel(call, &hy_source_gemm_pack_int8, "gemm_pack_int8", "SIDE=%d", INT8_SIDE);

    HY_CALL_LAUNCH(call, kernel, grid, HY_VAL(factor->at), HY_MEM(factor->mem), HY_MEM(packed),
                   HY_INT((int32_t)to.outer), HY_INT((int32_t)to.inner), HY_INT((int32_t)to.ld));
}

static hy_factor pack(hy_call *call, const hy_product *product, const hy_factor *factor,
                      int64_t lines, bool widen)
{
    const packing to = packing_of(call, product, &factor->at, lines);
    hy_mem *packed = hy_call_borrow(
        call, bytes_of(to, (widen ? hy_number_bytes : hy_element_bytes)(call->precision)));

    if (call->precision == HY_INT8_TO_INT32)
        launch_pack_int8(call, factor, to, packed);
    else
        launch_pack(call, product, factor, to, widen, packed);
    return (hy_factor){.mem = packed,
                       .at = {.ld = to.ld,
                              .batch_stride = to.batches > 1 ? to.ld * to.outer : 0,
                              .along_k = to.along_k,
                              .aligned = true}};
}

hy_mem *hy_gemm_pack(hy_call *call, const hy_gemm_variant *variant, const hy_product *product,
                     hy_factor *factor, int64_t lines)
{
    if (!hy_gemm_needs_packing(call, variant, product, &factor->at))
        return NULL;
    *factor = pack(call, product, factor, lines, false);
    return factor->mem;
}

hy_factor hy_factor_widened(hy_call *call, hy_factor factor, int64_t lines, int64_t k)
{
    return pack(call, &(hy_product){.k = k, .batches = 1}, &factor, lines, true);
}

/* Chooses and starts the kernels that make a single-precision product from bfloat16 pieces. */
#include "blas/level3/bf16x3/pieces.h"
#include "blas/level3/plan.h"

#include <math.h>

HY_SOURCE(bf16x3_pack);
HY_SOURCE(bf16x3_mma);
HY_SOURCE(bf16x3_wgmma);

enum {
    GROUP = 256,
    WGMMA_GROUP = 384,
    STAGES = 4,
    STAGES_BYTES = STAGES * 2 * HY_PANEL_STAGE_BYTES,
    RING_BYTES = STAGES_BYTES + 16 * STAGES + 1024, /* See gemm_hopper.h. */
    HEADER_BYTES = 1024,
    /* In shorter sums, multiply-adds may round so few times that they are the more accurate. */
    LEAST_DEPTH = 1024,
    /* The same holds for a factor in which fewer than one element in so many is nonzero. */
    MOST_SPARSE = 16
};

/* The real product. */
typedef struct {
    bool wgmma;
    int parts; /* 2 if the product is complex. */
    int64_t a_panels, b_panels, stages;
} pieces_plan;

static pieces_plan plan_of(const hy_call *call, const hy_product *product)
{
    pieces_plan p = {.wgmma = call->info->has_wgmma,
                     .parts = hy_is_complex(call->precision) ? 2 : 1};

    p.a_panels = HY_CEIL_DIV(p.parts * product->m, HY_PANEL_LINES);
    p.b_panels = HY_CEIL_DIV(product->n, HY_PANEL_LINES);
    p.stages = HY_CEIL_DIV(p.parts * product->k, HY_STAGE_DEPTH);
    return p;
}

static int64_t batches_of(const hy_product *product, const hy_factor *factor)
{
    return factor->at.batch_stride ? product->batches : 1;
}

static int64_t bytes_of(const pieces_plan *p, int64_t panels, int64_t batches)
{
    return hy_size_product(panels * p->stages, batches * HY_PANEL_STAGE_BYTES);
}

int64_t hy_pieces_bytes(const hy_call *call, const hy_product *product)
{
    const pieces_plan p = plan_of(call, product);

    return HY_MAX(bytes_of(&p, p.a_panels, batches_of(product, &product->a)),
                  bytes_of(&p, p.b_panels, batches_of(product, &product->b)));
}

/* Times are in microseconds, and were measured on Hopper. gemm_tile is taken at its best. */
static bool is_faster(const hy_call *call, const hy_product *product)
{
    const pieces_plan p = plan_of(call, product);
    const double stage_time = p.wgmma ? 1.0 : 1.6, tile_time = 6, launches_time = 15;
    const double packing_time = 0.016,
                 plain_terms_in_unit_time = 1.9e5; /* For a panel's stage; for a compute unit. */
    const double units = call->info->compute_units, share = product->mask == HY_KEEP_ALL ? 1 : 0.5;
    const double tiles = share * (double)(p.a_panels * p.b_panels) * (double)product->batches;
    const double panels = (double)(p.a_panels * batches_of(product, &product->a) +
                                   p.b_panels * batches_of(product, &product->b));
    const double terms = share * p.parts * p.parts * (double)(product->m * product->n) *
                         (double)(product->k * product->batches);

    return ceil(tiles / units) * ((double)p.stages * stage_time + tile_time) +
               panels * (double)p.stages * packing_time + launches_time <
           terms / units / plain_terms_in_unit_time;
}

/* Both product kernels fill their stages by bulk copies, which came to NVRTC with wgmma. */
bool hy_pieces_can_run(const hy_device_info *info)
{
    return (info->backend != HY_BACKEND_CUDA || info->has_wgmma) &&
           info->max_group_size >= WGMMA_GROUP && hy_gemm_local_room(info) >= RING_BYTES;
}

bool hy_pieces_apply(const hy_call *call, const hy_tuning *tuning, const hy_product *product)
{
    const int parts = hy_is_complex(call->precision) ? 2 : 1;

    if (tuning->pieces == HY_PIECES_NEVER ||
        (call->precision != HY_SINGLE && call->precision != HY_COMPLEX_SINGLE) || product->list ||
        product->k == 0 || !hy_pieces_can_run(call->info))
        return false;
    return tuning->pieces == HY_PIECES_ALWAYS ||
           (parts * product->k >= LEAST_DEPTH && is_faster(call, product));
}

static hy_kernel *product_kernel(hy_call *call, const pieces_plan *p)
{
    if (p->wgmma)
        return hy_call_kernel(call, &hy_source_bf16x3_wgmma, "bf16x3_wgmma", "STAGES=%d", STAGES);
    return hy_call_kernel(call, &hy_source_bf16x3_mma, "bf16x3_mma", "STAGES=%d", STAGES);
}

/* As in SYRK. A complex A is packed otherwise than B. */
static bool has_one_factor(const pieces_plan *p, const hy_product *product)
{
    const hy_gemm_factor *a = &product->a.at, *b = &product->b.at;

    return p->parts == 1 && product->m == product->n &&
           hy_mem_native(product->a.mem) == hy_mem_native(product->b.mem) &&
           a->offset == b->offset && a->ld == b->ld && a->batch_stride == b->batch_stride &&
           a->along_k == b->along_k;
}

/* Places A (0) or B (1) at *end, and moves that on. */
static hy_packed_factor place(const pieces_plan *p, const hy_product *product, int which,
                              int64_t *end)
{
    const int64_t batches = batches_of(product, which ? &product->b : &product->a);
    const int64_t bytes = bytes_of(p, which ? p->b_panels : p->a_panels, 1);
    const int64_t elements =
        (which ? product->n : p->parts * product->m) * p->parts * product->k * batches;
    const hy_packed_factor packed = {.offset = *end,
                                     .batch_stride = batches > 1 ? bytes : 0,
                                     .census = which,
                                     .least_nonzeros = (int32_t)HY_CEIL_DIV(elements, MOST_SPARSE)};

    *end += bytes * batches;
    return packed;
}

static void pack(hy_call *call, const pieces_plan *p, const hy_product *product,
                 hy_packed_factor packed, hy_mem *scratch)
{
    const bool is_a = packed.census == 0;
    const hy_factor *factor = is_a ? &product->a : &product->b;
    int group = GROUP;
    hy_kernel *kernel =
        hy_call_group_kernel(call, &group, &hy_source_bf16x3_pack, "bf16x3_pack", NULL);
    const hy_grid grid = {.groups = {(size_t)((is_a ? p->a_panels : p->b_panels) * p->stages),
                                     (size_t)batches_of(product, factor)},
                          .group_size = {group}};

    HY_CALL_LAUNCH(call, kernel, grid, HY_VAL(factor->at), HY_MEM(factor->mem),
                   HY_INT((int32_t)(is_a ? product->m : product->n)), HY_INT((int32_t)product->k),
                   HY_INT(is_a), HY_INT((int32_t)p->stages), HY_VAL(packed), HY_MEM(scratch));
}

hy_mem *hy_pieces_multiply(hy_call *call, const hy_product *product)
{
    const pieces_plan p = plan_of(call, product);
    const bool one_factor = has_one_factor(&p, product);
    int64_t bytes = HEADER_BYTES;
    const hy_packed_factor a = place(&p, product, 0, &bytes);
    const hy_packed_factor b = one_factor ? a : place(&p, product, 1, &bytes);
    const hy_gemm_args args = hy_gemm_args_of(call, product);
    const hy_grid grid = {
        .groups = {(size_t)(p.a_panels * p.b_panels), 1, (size_t)product->batches},
        .group_size = {p.wgmma ? WGMMA_GROUP : GROUP},
        .local_bytes = call->info->backend == HY_BACKEND_CUDA ? RING_BYTES : 0};
    hy_kernel *kernel = product_kernel(call, &p);
    hy_mem *scratch = NULL;

    /* On a device that is nearly full, gemm_tile needs no memory. */
    if (!hy_call_ok(call) || hy_group_too_large(kernel, grid.group_size[0]) ||
        hy_mem_alloc_async(call->blas->stream, &scratch, (size_t)bytes, NULL) != HY_OK)
        return NULL;
    hy_mem_clear_async(call->blas->stream, scratch, 0, 1, sizeof(hy_pieces_header));
    pack(call, &p, product, a, scratch);
    if (!one_factor)
        pack(call, &p, product, b, scratch);
    HY_CALL_LAUNCH(call, kernel, grid, HY_GEMM_ARGUMENTS(call, args, product), HY_MEM(scratch),
                   HY_VAL(a), HY_VAL(b), HY_INT((int32_t)p.stages));
    return scratch;
}

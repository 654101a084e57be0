/* The reductions of level 1. */
#include "blas/level1/reduce.h"

#include "blas/level1/map.h"
#include "blas/level1/reduce_op.h"

HY_SOURCE(blas_reduce);

enum {
    GROUP = 256,
    MAX_GROUPS = 4096,
    LEAST_TILES = 4,         /* For each of several groups. */
    SINGLE_GROUP_TILES = 16, /* Up to here, a second launch costs more than it saves. */
    CPU_CHUNK = 8192
};

typedef struct {
    int op, options;
    int64_t n;
    hy_view x, y, result;
} reduction;

static void reduce(hy_call *call, const reduction *r)
{
    if (!hy_call_ok(call))
        return;
    int group = hy_call_group_size(call, GROUP, HY_REDUCE_STATE_BYTES);
    hy_kernel *kernel = hy_call_group_kernel(call, &group, &hy_source_blas_reduce, "hy_blas_reduce",
                                             "OP=%d", r->op);
    const int64_t tile = group * (int64_t)(HY_PACKET_BYTES / hy_element_bytes(call->precision));
    const int64_t gpu_chunk = r->n <= SINGLE_GROUP_TILES * tile ? r->n : 0;
    const int64_t least = HY_MAX(call->info->is_gpu ? gpu_chunk : CPU_CHUNK, r->n / MAX_GROUPS);
    const int64_t chunk = HY_ROUND_UP(HY_MAX(least, 1), LEAST_TILES * tile);
    const int groups = (int)HY_MAX(HY_CEIL_DIV(r->n, chunk), 1);
    const bool aligned = hy_vector_has_packets(call, r->x) && hy_vector_has_packets(call, r->y);
    hy_mem *partials =
        groups > 1 ? hy_call_scratch(call, (size_t)groups * HY_REDUCE_STATE_BYTES) : NULL;

    for (int pass = 0; pass < (groups > 1 ? 2 : 1); pass++) {
        const hy_grid grid = {.groups = {pass == 0 ? (size_t)groups : 1}, .group_size = {group}};

        HY_CALL_LAUNCH(call, kernel, grid, HY_LONG(pass == 0 ? r->n : 0), HY_LONG(chunk),
                       HY_INT(aligned), HY_INT(r->options), HY_VIEW(r->x), HY_VIEW(r->y),
                       HY_MEM(partials), HY_INT(pass == 0 ? 0 : groups), HY_MEM(r->result.mem),
                       HY_LONG(r->result.offset));
    }
}

/* y is NULL for a reduction of one vector. */
static hy_status reduce_call(hy_call call, reduction r, hy_vector x, const hy_vector *y,
                             hy_array result)
{
    hy_check_size(&call, "n", r.n);
    r.x = hy_take_vector(&call, HY_OPERAND_X, x, r.n);
    if (y)
        r.y = hy_take_vector(&call, HY_OPERAND_Y, *y, r.n);
    if (r.op == HY_REDUCE_FIND)
        r.result = hy_take_index(
            &call, result, r.options & HY_REDUCE_INDEX32 ? sizeof(uint32_t) : sizeof(int64_t));
    else
        r.result = hy_take_array(&call, HY_OPERAND_SCALAR, result, 1);
    hy_check_output(&call, HY_OPERAND_SCALAR);
    reduce(&call, &r);
    return hy_call_end(&call);
}

hy_status hy_blas_dot(hy_blas *blas, hy_precision precision, int64_t n, hy_vector x, hy_vector y,
                      hy_array result, hy_error *err)
{
    const reduction r = {.op = HY_REDUCE_DOT, .n = n};

    return reduce_call(hy_call_begin(blas, "dot", precision, err), r, x, &y, result);
}

hy_status hy_blas_dotc(hy_blas *blas, hy_precision precision, int64_t n, hy_vector x, hy_vector y,
                       hy_array result, hy_error *err)
{
    const reduction r = {.op = HY_REDUCE_DOT, .options = HY_REDUCE_CONJUGATE, .n = n};

    return reduce_call(hy_call_begin(blas, "dotc", precision, err), r, x, &y, result);
}

hy_status hy_blas_nrm2(hy_blas *blas, hy_precision precision, int64_t n, hy_vector x,
                       hy_array result, hy_error *err)
{
    const reduction r = {.op = HY_REDUCE_NRM2, .n = n};

    return reduce_call(hy_call_begin(blas, "nrm2", precision, err), r, x, NULL, result);
}

hy_status hy_blas_asum(hy_blas *blas, hy_precision precision, int64_t n, hy_vector x,
                       hy_array result, hy_error *err)
{
    const reduction r = {.op = HY_REDUCE_SUM, .options = HY_REDUCE_ABSOLUTE, .n = n};

    return reduce_call(hy_call_begin(blas, "asum", precision, err), r, x, NULL, result);
}

hy_status hy_blas_sum(hy_blas *blas, hy_precision precision, int64_t n, hy_vector x,
                      hy_array result, hy_error *err)
{
    const reduction r = {.op = HY_REDUCE_SUM, .n = n};

    return reduce_call(hy_call_begin(blas, "sum", precision, err), r, x, NULL, result);
}

static reduction search_for(hy_call *call, hy_extreme extreme, int64_t n)
{
    reduction r = {.op = HY_REDUCE_FIND, .n = n};

    hy_check_flag(call, "hy_extreme", (int)extreme, HY_ABS_MAX, HY_MIN_VALUE);
    if (extreme == HY_ABS_MAX || extreme == HY_ABS_MIN)
        r.options |= HY_REDUCE_ABSOLUTE;
    if (extreme == HY_ABS_MIN || extreme == HY_MIN_VALUE)
        r.options |= HY_REDUCE_LEAST;
    return r;
}

hy_status hy_blas_find(hy_blas *blas, hy_precision precision, hy_extreme extreme, int64_t n,
                       hy_vector x, hy_array result, hy_error *err)
{
    hy_call call = hy_call_begin(blas, "find", precision, err);
    const reduction r = search_for(&call, extreme, n);

    return reduce_call(call, r, x, NULL, result);
}

hy_status hy_blas_find32(hy_blas *blas, hy_precision precision, hy_extreme extreme, int64_t n,
                         hy_vector x, hy_array result, hy_error *err)
{
    hy_call call = hy_call_begin(blas, "find", precision, err);
    reduction r = search_for(&call, extreme, n);

    r.options |= HY_REDUCE_INDEX32;
    if (n > (int64_t)UINT32_MAX + 1)
        hy_call_reject(&call, HY_FAULT_DIMENSION, "n is too large for a 32-bit index");
    return reduce_call(call, r, x, NULL, result);
}

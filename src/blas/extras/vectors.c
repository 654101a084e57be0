/* Element-wise routines beyond the standard ones. */
#include "blas/level1/map.h"

#include <string.h>

hy_status hy_blas_had(hy_blas *blas, hy_precision precision, int64_t n, hy_scalar alpha,
                      hy_vector x, hy_vector y, hy_scalar beta, hy_vector z, hy_error *err)
{
    hy_call call = hy_call_begin(blas, "had", precision, err);
    hy_map map = {.op = HY_MAP_HAD, .n = n, .alpha = alpha, .beta = beta};

    hy_check_size(&call, "n", n);
    map.x = hy_take_vector(&call, HY_OPERAND_X, x, n);
    map.y = hy_take_vector(&call, HY_OPERAND_Y, y, n);
    map.z = hy_take_vector(&call, HY_OPERAND_Z, z, n);
    hy_check_elementwise_output(&call, HY_OPERAND_Z);
    if (hy_scalar_is(precision, alpha, 0))
        map = (hy_map){.op = HY_MAP_SCAL, .n = n, .beta = beta, .x = map.z};
    hy_map_run(&call, &map);
    return hy_call_end(&call);
}

static void run_batch(hy_call *call, hy_map *map, const hy_scalar *alphas, const int64_t *x_offsets,
                      const int64_t *y_offsets)
{
    const int64_t packet = (int64_t)(HY_PACKET_BYTES / hy_element_bytes(call->precision));
    const size_t count = (size_t)map->batch_count;
    hy_axpy_entry *entries = NULL;

    call->status = HY_NEW(&entries, count, call->err);
    if (!hy_call_ok(call))
        return;
    for (size_t i = 0; i < count; i++) {
        const hy_packed_scalar alpha = hy_pack_scalar(call->precision, alphas[i]);

        entries[i].x_offset = x_offsets[i];
        entries[i].y_offset = y_offsets[i];
        memcpy(entries[i].alpha, &alpha, hy_number_bytes(call->precision));
        map->batch_unaligned |= x_offsets[i] % packet != 0 || y_offsets[i] % packet != 0;
    }
    map->z.mem = hy_call_upload(call, entries, count * sizeof *entries);
    free(entries);
    hy_map_run(call, map);
}

hy_status hy_blas_axpy_batched(hy_blas *blas, hy_precision precision, int64_t n,
                               const hy_scalar *alphas, hy_vector x, const int64_t *x_offsets,
                               hy_vector y, const int64_t *y_offsets, int64_t count, hy_error *err)
{
    hy_call call = hy_call_begin(blas, "axpy_batched", precision, err);
    hy_map map = {.op = HY_MAP_AXPY_BATCH, .n = count == 0 ? 0 : n, .batch_count = count};

    hy_check_size(&call, "n", n);
    hy_check_size(&call, "count", count);
    if (count > 0 && !alphas)
        hy_call_reject(&call, HY_FAULT_FLAG, "the alphas are NULL");
    map.x = hy_take_vectors(&call, HY_OPERAND_X, x, map.n,
                            hy_check_offsets(&call, HY_OPERAND_X, x_offsets, count));
    map.y = hy_take_vectors(&call, HY_OPERAND_Y, y, map.n,
                            hy_check_offsets(&call, HY_OPERAND_Y, y_offsets, count));
    hy_check_elementwise_output(&call, HY_OPERAND_Y);
    if (hy_call_ok(&call) && alphas && map.n > 0)
        run_batch(&call, &map, alphas, x_offsets, y_offsets);
    return hy_call_end(&call);
}

/* The element-wise routines of level 1. */
#include "blas/level1/map.h"

HY_SOURCE(blas_map);

enum { GROUP = 256, CPU_CHUNK = 16384, MAX_GROUPS = 1 << 22 };

bool hy_vector_has_packets(const hy_call *call, hy_view vector)
{
    return !vector.mem ||
           (vector.step == 1 && hy_view_aligned(call, vector, hy_element_bytes(call->precision)));
}

static void find_kernel(hy_call *call, int op)
{
    hy_blas *blas = call->blas;

    if (blas->map.kernel && blas->map.precision == call->precision && blas->map.op == op)
        return;
    blas->map.precision = call->precision;
    blas->map.op = op;
    blas->map.group = hy_call_group_size(call, GROUP, 0);
    blas->map.kernel = hy_call_group_kernel(call, &blas->map.group, &hy_source_blas_map,
                                            "hy_blas_map", "OP=%d", op);
}

void hy_map_run(hy_call *call, const hy_map *map)
{
    if (!hy_call_ok(call) || map->n == 0)
        return;
    find_kernel(call, map->op);

    const int group = call->blas->map.group;
    const int64_t tile = group * (int64_t)(HY_PACKET_BYTES / hy_element_bytes(call->precision));
    const int64_t count = HY_MAX(map->batch_count, 1);
    const int64_t least = HY_CEIL_DIV(map->n, HY_CEIL_DIV(MAX_GROUPS, count));
    const int64_t chunk = HY_ROUND_UP(HY_MAX(least, call->info->is_gpu ? 1 : CPU_CHUNK), tile);
    const hy_grid grid = {.groups = {(size_t)(count * HY_CEIL_DIV(map->n, chunk))},
                          .group_size = {group}};
    const bool aligned =
        hy_vector_has_packets(call, map->x) && hy_vector_has_packets(call, map->y) &&
        (map->op != HY_MAP_HAD || hy_vector_has_packets(call, map->z)) && !map->batch_unaligned;

    HY_CALL_LAUNCH(call, call->blas->map.kernel, grid, HY_LONG(map->n), HY_LONG(chunk),
                   HY_INT(aligned), HY_SCALAR(call, map->alpha), HY_SCALAR(call, map->beta),
                   HY_VIEW(map->x), HY_VIEW(map->y), HY_VIEW(map->z));
}

static hy_map take_pair(hy_call *call, int op, int64_t n, hy_vector x, hy_vector y)
{
    hy_map map = {.op = op, .n = n};

    hy_check_size(call, "n", n);
    map.x = hy_take_vector(call, HY_OPERAND_X, x, n);
    map.y = hy_take_vector(call, HY_OPERAND_Y, y, n);
    hy_check_elementwise_output(call, HY_OPERAND_Y);
    return map;
}

hy_status hy_blas_swap(hy_blas *blas, hy_precision precision, int64_t n, hy_vector x, hy_vector y,
                       hy_error *err)
{
    hy_call call = hy_call_begin(blas, "swap", precision, err);
    const hy_map map = take_pair(&call, HY_MAP_SWAP, n, x, y);

    hy_map_run(&call, &map);
    return hy_call_end(&call);
}

hy_status hy_blas_copy(hy_blas *blas, hy_precision precision, int64_t n, hy_vector x, hy_vector y,
                       hy_error *err)
{
    hy_call call = hy_call_begin(blas, "copy", precision, err);
    const hy_map map = take_pair(&call, HY_MAP_COPY, n, x, y);

    hy_map_run(&call, &map);
    return hy_call_end(&call);
}

hy_status hy_blas_scal(hy_blas *blas, hy_precision precision, int64_t n, hy_scalar alpha,
                       hy_vector x, hy_error *err)
{
    hy_call call = hy_call_begin(blas, "scal", precision, err);
    hy_map map = {.op = HY_MAP_SCAL, .n = n, .beta = alpha};

    hy_check_size(&call, "n", n);
    map.x = hy_take_vector(&call, HY_OPERAND_X, x, n);
    hy_map_run(&call, &map);
    return hy_call_end(&call);
}

hy_status hy_blas_axpy(hy_blas *blas, hy_precision precision, int64_t n, hy_scalar alpha,
                       hy_vector x, hy_vector y, hy_error *err)
{
    hy_call call = hy_call_begin(blas, "axpy", precision, err);
    hy_map map = take_pair(&call, HY_MAP_AXPY, n, x, y);

    map.alpha = alpha;
    if (!hy_scalar_is(precision, alpha, 0))
        hy_map_run(&call, &map);
    return hy_call_end(&call);
}

hy_status hy_blas_rot(hy_blas *blas, hy_precision precision, int64_t n, hy_vector x, hy_vector y,
                      double c, double s, hy_error *err)
{
    hy_call call = hy_call_begin(blas, "rot", precision, err);
    hy_map map = take_pair(&call, HY_MAP_ROT, n, x, y);

    map.alpha.re = c;
    map.beta.re = s;
    hy_map_run(&call, &map);
    return hy_call_end(&call);
}

hy_status hy_blas_rotm(hy_blas *blas, hy_precision precision, int64_t n, hy_vector x, hy_vector y,
                       hy_array param, hy_error *err)
{
    hy_call call = hy_call_begin(blas, "rotm", precision, err);

    hy_check_real(&call);
    hy_map map = take_pair(&call, HY_MAP_ROTM, n, x, y);
    map.z = hy_take_array(&call, HY_OPERAND_SCALAR, param, 5);
    hy_check_elementwise_output(&call, HY_OPERAND_X);
    hy_check_elementwise_output(&call, HY_OPERAND_Y);
    hy_map_run(&call, &map);
    return hy_call_end(&call);
}

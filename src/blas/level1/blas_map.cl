/* Element-wise operations on up to three vectors; the define OP is one of map_op.h.
 *
 * Launch: groups of GROUP, each taking `chunk` elements, a multiple of TILE. For a batch, that many
 *         groups for each entry. `aligned` says that all vectors allow whole tiles.
 */
#include "blas/level1/map_op.h"
#include "blas/packet.h"

#define ROTATES (OP == HY_MAP_ROT || OP == HY_MAP_ROTM)
#define ADDS (OP == HY_MAP_AXPY || OP == HY_MAP_AXPY_BATCH)

typedef struct {
    hy_number alpha, beta;
    hy_real h11, h12, h21, h22;
} coefficients;

HY_INLINE void map_element(coefficients c, hy_element *x, hy_element *y, hy_element *z)
{
    const hy_number xn = num_from_element(*x), yn = num_from_element(*y);
    const hy_element old_x = *x;

    if (OP == HY_MAP_SWAP || OP == HY_MAP_COPY) {
        *x = *y;
        *y = old_x;
    } else if (OP == HY_MAP_SCAL) {
        *x = num_to_element(num_apply(c.beta, xn));
    } else if (ADDS) {
        *y = num_to_element(num_add(num_apply(c.alpha, xn), yn));
    } else if (OP == HY_MAP_HAD) {
        *z = num_to_element(
            num_add(num_apply(c.alpha, num_mul(xn, yn)), num_apply(c.beta, num_from_element(*z))));
    } else {
        *x = num_to_element(num_add(num_scale(c.h11, xn), num_scale(c.h12, yn)));
        *y = num_to_element(num_add(num_scale(c.h21, xn), num_scale(c.h22, yn)));
    }
}

/* What a beta of zero multiplies is not read: it may hold a NaN. */
HY_INLINE void map_tile(tile t, coefficients c, HY_GLOBAL hy_element *x, int64_t x_inc,
                        HY_GLOBAL hy_element *y, int64_t y_inc, HY_GLOBAL hy_element *z,
                        int64_t z_inc)
{
    packet xp = empty_packet(), yp = empty_packet(), zp = empty_packet();

    if (OP != HY_MAP_SCAL || !num_is_zero(c.beta))
        xp = load_packet(x, x_inc, t);
    if (OP != HY_MAP_SCAL && OP != HY_MAP_COPY)
        yp = load_packet(y, y_inc, t);
    if (OP == HY_MAP_HAD && !num_is_zero(c.beta))
        zp = load_packet(z, z_inc, t);
    HY_UNROLL
    for (int k = 0; k < PACKET; k++)
        map_element(c, &xp.element[k], &yp.element[k], &zp.element[k]);
    if (OP == HY_MAP_SWAP || OP == HY_MAP_SCAL || ROTATES)
        store_packet(x, x_inc, t, xp);
    if (OP == HY_MAP_HAD)
        store_packet(z, z_inc, t, zp);
    else if (OP != HY_MAP_SCAL)
        store_packet(y, y_inc, t, yp);
}

HY_KERNEL HY_GROUP_SIZE(GROUP, 1, 1) void hy_blas_map(
    int64_t n, int64_t chunk, int aligned, hy_number alpha, hy_number beta, HY_GLOBAL hy_element *x,
    int64_t x_offset, int64_t x_inc, HY_GLOBAL hy_element *y, int64_t y_offset, int64_t y_inc,
    HY_GLOBAL hy_element *z, int64_t z_offset, int64_t z_inc)
{
    hy_await_previous();
    coefficients c = {alpha, beta, num_re(alpha), num_re(beta), -num_re(beta), num_re(alpha)};
    int group = hy_group_id();

#if OP == HY_MAP_ROTM
    /* The flag says which entries of H are stored; the others are 1 or -1. */
    HY_GLOBAL const hy_element *param = z + z_offset;
    const hy_real flag = num_load(param);

    if (flag == -2)
        return;
    c.h11 = flag == 0 ? 1 : num_load(param + 1);
    c.h21 = flag > 0 ? -1 : num_load(param + 2);
    c.h12 = flag > 0 ? 1 : num_load(param + 3);
    c.h22 = flag == 0 ? 1 : num_load(param + 4);
#elif OP == HY_MAP_AXPY_BATCH
    const int groups_each = (int)((n + chunk - 1) / chunk);
    HY_GLOBAL const hy_axpy_entry *entry = (HY_GLOBAL const hy_axpy_entry *)z + group / groups_each;

    group %= groups_each;
    x_offset += entry->x_offset;
    y_offset += entry->y_offset;
    c.alpha = *(HY_GLOBAL const hy_number *)entry->alpha;
    if (num_is_zero(c.alpha))
        return;
#endif
    int64_t i = group * chunk;
    const int64_t end = i + chunk < n ? i + chunk : n;

    x += x_offset;
    y += y_offset;
    z += z_offset;
    HY_NO_UNROLL
    for (; aligned && i + TILE <= end; i += TILE)
        map_tile(make_tile(i, end, true), c, x, 1, y, 1, z, 1);
    HY_NO_UNROLL
    for (; i < end; i += TILE)
        map_tile(make_tile(i, end, false), c, x, x_inc, y, y_inc, z, z_inc);
}

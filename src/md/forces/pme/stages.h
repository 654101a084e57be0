/* A group's stages of butterflies on lines in local memory. See axis.h.
 *
 * Defines: SLOW_RADIX, the largest radix if that is above HY_MAX_FAST_RADIX, and else 0.
 */
#ifndef HY_MD_PME_STAGES_H
#define HY_MD_PME_STAGES_H

#if SLOW_RADIX
#define HY_UNROLL_POINTS
#endif

#include "md/forces/pme/butterfly.h"

#define MAX_RADIX (SLOW_RADIX ? SLOW_RADIX : HY_MAX_FAST_RADIX)

/* Lines in local memory. Neighbouring work-items take neighbouring lines. */
typedef struct {
    HY_LOCAL hy_float2 *start;
    int count, line_stride, point_stride;
    int group_size;
} tile;

HY_INLINE tile make_tile(HY_LOCAL hy_float2 *start, int count, int line_stride, int point_stride,
                         int group_size)
{
    const tile lines = {start, count, line_stride, point_stride, group_size};
    return lines;
}

/* Visits every butterfly of every line. */
#define HY_FOR_ITEMS(item, lines, butterflies)                                                     \
    HY_NO_UNROLL                                                                                   \
    for (int item = hy_local_id(); item < (lines).count * (butterflies); item += (lines).group_size)

HY_INLINE int line_of(tile lines, int item)
{
    return (int)((uint32_t)item % (uint32_t)lines.count);
}

HY_INLINE int butterfly_of(tile lines, int item)
{
    return (int)((uint32_t)item / (uint32_t)lines.count);
}

HY_INLINE HY_LOCAL hy_float2 *first_point(tile lines, hy_stage stage, int item)
{
    return lines.start + line_of(lines, item) * lines.line_stride +
           hy_stage_start(stage, butterfly_of(lines, item)) * lines.point_stride;
}

HY_INLINE void load_local(tile lines, hy_stage stage, int item, int count, hy_complex *v)
{
    HY_LOCAL const hy_float2 *from = first_point(lines, stage, item);

    HY_UNROLL_POINTS
    for (int k = 0; k < count; k++) {
        const hy_float2 point = from[k * stage.span * lines.point_stride];

        v[k] = hy_make_complex(point.x, point.y);
    }
}

HY_INLINE void store_local(tile lines, hy_stage stage, int item, int count, const hy_complex *v)
{
    HY_LOCAL hy_float2 *to = first_point(lines, stage, item);

    HY_UNROLL_POINTS
    for (int k = 0; k < count; k++)
        to[k * stage.span * lines.point_stride] = hy_make_float2(v[k].re, v[k].im);
}

HY_INLINE void load_global(HY_GLOBAL const hy_float2 *from, int stride, int count, hy_complex *v)
{
    HY_UNROLL_POINTS
    for (int k = 0; k < count; k++) {
        const hy_float2 point = from[k * stride];

        v[k] = hy_make_complex(point.x, point.y);
    }
}

HY_INLINE void store_global(HY_GLOBAL hy_float2 *to, int stride, int count, const hy_complex *v)
{
    HY_UNROLL_POINTS
    for (int k = 0; k < count; k++)
        to[k * stride] = hy_make_float2(v[k].re, v[k].im);
}

/* Copies `count` roots of unity to local memory, where they can be read after a barrier. A stage
 * would otherwise begin with a wait for the cache. */
HY_INLINE void copy_roots(HY_LOCAL hy_float2 *to, HY_GLOBAL const hy_float2 *from, int count,
                          int group_size)
{
    HY_NO_UNROLL
    for (int i = hy_local_id(); i < count; i += group_size)
        to[i] = from[i];
}

/* One butterfly with its rotations. `waves` is the radix, or less in a real stage. */
HY_INLINE void butterfly(hy_direction direction, hy_axis axis, hy_stage stage, int index, int waves,
                         HY_LOCAL const hy_float2 *roots, hy_complex *v)
{
    const int step = hy_stage_root_step(stage, axis.n, index);

    if (direction == HY_BACKWARD && stage.span > 1)
        hy_rotate_waves(waves, direction, roots, step, v);
    if (direction == HY_BACKWARD)
        hy_clear_waves(waves, stage.radix, v);
    if (stage.radix > HY_MAX_FAST_RADIX) {
        hy_complex spare[MAX_RADIX];

        hy_slow_butterfly(stage.radix, direction, axis.n, roots, v, spare);
    } else {
        hy_fast_butterfly(stage.radix, direction, v);
    }
    if (direction == HY_FORWARD && stage.span > 1)
        hy_rotate_waves(waves, direction, roots, step, v);
}

/* A stage within local memory, and the barrier after it. */
HY_INLINE void local_stage(hy_direction direction, hy_axis axis, hy_stage stage, tile lines,
                           HY_LOCAL const hy_float2 *roots)
{
    if (stage.radix == 1)
        return;
    HY_FOR_ITEMS(item, lines, axis.kept / stage.radix) {
        hy_complex v[MAX_RADIX];

        load_local(lines, stage, item, stage.radix, v);
        butterfly(direction, axis, stage, butterfly_of(lines, item), stage.radix, roots, v);
        store_local(lines, stage, item, stage.radix, v);
    }
    hy_barrier();
}

/* A stage between local memory and the spectrum, in which the butterfly's points lie `stride` apart
 * from `start`. */
HY_INLINE void butterfly_in(hy_direction direction, hy_axis axis, hy_stage stage, tile lines,
                            int item, HY_LOCAL const hy_float2 *roots,
                            HY_GLOBAL const hy_float2 *start, int stride)
{
    hy_complex v[MAX_RADIX];

    load_global(start, stride, stage.radix, v);
    butterfly(direction, axis, stage, butterfly_of(lines, item), stage.radix, roots, v);
    store_local(lines, stage, item, stage.radix, v);
}

HY_INLINE void butterfly_out(hy_direction direction, hy_axis axis, hy_stage stage, tile lines,
                             int item, HY_LOCAL const hy_float2 *roots, HY_GLOBAL hy_float2 *start,
                             int stride)
{
    hy_complex v[MAX_RADIX];

    load_local(lines, stage, item, stage.radix, v);
    butterfly(direction, axis, stage, butterfly_of(lines, item), stage.radix, roots, v);
    store_global(start, stride, stage.radix, v);
}

#endif

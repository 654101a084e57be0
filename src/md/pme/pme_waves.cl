/* The mesh's Fourier transforms, and the solver between them. See axis.h.
 *
 * Layout: charges and potential are [NX][NY][NZ]. The spectrum is [NX][KEPT_Y * NZ]. Within each
 * run of ROWS positions along y, it holds [last z radix][z butterfly][row], which is the order in
 * which work-items produce it; the table of wave lines follows that order.
 *
 * With WHOLE_PLANES, a group transforms all of one x in local memory, and there are three kernels.
 * Otherwise y and z have kernels of their own, and the spectrum is [NX][KEPT_Y][NZ] between them.
 *
 * Defines: NX, FIRST_X, LAST_X and so on; the groups' sizes; how many lines each group takes.
 */
#if SLOW_RADIX
#define HY_UNROLL_POINTS
#endif

#include "md/pme/influence.h"

#define AXIS_X hy_make_axis(NX, FIRST_X, LAST_X, false)
#define AXIS_Y hy_make_axis(NY, FIRST_Y, LAST_Y, true)
#define AXIS_Z hy_make_axis(NZ, FIRST_Z, LAST_Z, false)
#define WAVES_Y (FIRST_Y / 2 + 1)
#define KEPT_Y (WAVES_Y * (NY / FIRST_Y))
#define PLANE_WAVES (KEPT_Y * NZ)
#define ROOTS_Y(roots) ((roots) + NX)
#define ROOTS_Z(roots) ((roots) + NX + NY)
#define ROW_PITCH (NZ | 1) /* Odd, so that work-items on different rows use different banks. */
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

/* One butterfly with its rotations. `waves` is the radix, or less in a real stage. */
HY_INLINE void butterfly(hy_direction direction, hy_axis axis, hy_stage stage, int index, int waves,
                         HY_GLOBAL const hy_float2 *roots, hy_complex *v)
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
                           HY_GLOBAL const hy_float2 *roots)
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
                            int item, HY_GLOBAL const hy_float2 *roots,
                            HY_GLOBAL const hy_float2 *start, int stride)
{
    hy_complex v[MAX_RADIX];

    load_global(start, stride, stage.radix, v);
    butterfly(direction, axis, stage, butterfly_of(lines, item), stage.radix, roots, v);
    store_local(lines, stage, item, stage.radix, v);
}

HY_INLINE void butterfly_out(hy_direction direction, hy_axis axis, hy_stage stage, tile lines,
                             int item, HY_GLOBAL const hy_float2 *roots, HY_GLOBAL hy_float2 *start,
                             int stride)
{
    hy_complex v[MAX_RADIX];

    load_local(lines, stage, item, stage.radix, v);
    butterfly(direction, axis, stage, butterfly_of(lines, item), stage.radix, roots, v);
    store_global(start, stride, stage.radix, v);
}

/* Along y. The lines of the mesh are numbered x * NZ + z, and the tile's start at `first_line`. */

HY_INLINE int y_offset(int line, int length, int position)
{
    return (line / NZ * length + position) * NZ + line % NZ;
}

/* All but the last stage. Leaves the charges zero, for the next step to spread on. */
HY_INLINE void start_y(tile lines, int first_line, HY_GLOBAL int32_t *charges, float charge_unit,
                       HY_GLOBAL const hy_float2 *roots)
{
    const hy_stage stage = hy_first_stage(AXIS_Y);

    HY_FOR_ITEMS(item, lines, stage.span) {
        const int line = first_line + line_of(lines, item);
        HY_GLOBAL int32_t *from = charges + y_offset(line, NY, butterfly_of(lines, item));
        hy_complex v[MAX_RADIX];

        if (line >= NX * NZ)
            continue;
        HY_UNROLL_POINTS
        for (int k = 0; k < stage.radix; k++)
            v[k] = hy_make_complex(charge_unit * (float)from[k * stage.span * NZ], 0);
        butterfly(HY_FORWARD, AXIS_Y, stage, butterfly_of(lines, item), WAVES_Y, roots, v);
        store_local(lines, stage, item, WAVES_Y, v);
        HY_UNROLL_POINTS
        for (int k = 0; k < stage.radix; k++)
            from[k * stage.span * NZ] = 0;
    }
    hy_barrier();
    local_stage(HY_FORWARD, AXIS_Y, hy_middle_stage(AXIS_Y), lines, roots);
}

/* The reverse. */
HY_INLINE void finish_y(tile lines, int first_line, HY_GLOBAL float *potential,
                        HY_GLOBAL const hy_float2 *roots)
{
    const hy_stage stage = hy_first_stage(AXIS_Y);

    local_stage(HY_BACKWARD, AXIS_Y, hy_middle_stage(AXIS_Y), lines, roots);
    HY_FOR_ITEMS(item, lines, stage.span) {
        const int line = first_line + line_of(lines, item);
        HY_GLOBAL float *to = potential + y_offset(line, NY, butterfly_of(lines, item));
        hy_complex v[MAX_RADIX];

        if (line >= NX * NZ)
            continue;
        load_local(lines, stage, item, WAVES_Y, v);
        butterfly(HY_BACKWARD, AXIS_Y, stage, butterfly_of(lines, item), WAVES_Y, roots, v);
        HY_UNROLL_POINTS
        for (int k = 0; k < stage.radix; k++)
            to[k * stage.span * NZ] = v[k].re;
    }
}

/* Along z. The first `used` rows of the tile go to `waves`. */
HY_INLINE void forward_z(tile rows, int used, HY_GLOBAL hy_float2 *waves,
                         HY_GLOBAL const hy_float2 *roots)
{
    local_stage(HY_FORWARD, AXIS_Z, hy_first_stage(AXIS_Z), rows, roots);
    local_stage(HY_FORWARD, AXIS_Z, hy_middle_stage(AXIS_Z), rows, roots);
    HY_FOR_ITEMS(item, rows, NZ / LAST_Z) {
        if (line_of(rows, item) < used)
            butterfly_out(HY_FORWARD, AXIS_Z, hy_last_stage(AXIS_Z), rows, item, roots,
                          waves + butterfly_of(rows, item) * used + line_of(rows, item),
                          NZ / LAST_Z * used);
    }
}

HY_INLINE void backward_z(tile rows, int used, HY_GLOBAL const hy_float2 *waves,
                          HY_GLOBAL const hy_float2 *roots)
{
    HY_FOR_ITEMS(item, rows, NZ / LAST_Z) {
        if (line_of(rows, item) < used)
            butterfly_in(HY_BACKWARD, AXIS_Z, hy_last_stage(AXIS_Z), rows, item, roots,
                         waves + butterfly_of(rows, item) * used + line_of(rows, item),
                         NZ / LAST_Z * used);
    }
    hy_barrier();
    local_stage(HY_BACKWARD, AXIS_Z, hy_middle_stage(AXIS_Z), rows, roots);
    local_stage(HY_BACKWARD, AXIS_Z, hy_first_stage(AXIS_Z), rows, roots);
}

#if WHOLE_PLANES

/* Launch: a group for each x. */
HY_KERNEL HY_GROUP_SIZE(GROUP_Z, 1,
                        1) void pme_forward_yz(HY_GLOBAL const hy_float2 *HY_RESTRICT roots,
                                               HY_GLOBAL hy_float2 *HY_RESTRICT spectrum,
                                               HY_GLOBAL int32_t *HY_RESTRICT charges,
                                               float charge_unit)
{
    HY_SHARED hy_float2 plane[KEPT_Y * ROW_PITCH];
    const tile lines = make_tile(plane, NZ, 1, ROW_PITCH, GROUP_Z);
    const int x = hy_group_id();

    start_y(lines, 0, charges + x * NY * NZ, charge_unit, ROOTS_Y(roots));
    local_stage(HY_FORWARD, AXIS_Y, hy_last_stage(AXIS_Y), lines, ROOTS_Y(roots));
    forward_z(make_tile(plane, KEPT_Y, ROW_PITCH, 1, GROUP_Z), KEPT_Y, spectrum + x * PLANE_WAVES,
              ROOTS_Z(roots));
}

HY_KERNEL HY_GROUP_SIZE(GROUP_Z, 1,
                        1) void pme_backward_yz(HY_GLOBAL const hy_float2 *HY_RESTRICT roots,
                                                HY_GLOBAL const hy_float2 *HY_RESTRICT spectrum,
                                                HY_GLOBAL float *HY_RESTRICT potential)
{
    HY_SHARED hy_float2 plane[KEPT_Y * ROW_PITCH];
    const tile lines = make_tile(plane, NZ, 1, ROW_PITCH, GROUP_Z);
    const int x = hy_group_id();

    backward_z(make_tile(plane, KEPT_Y, ROW_PITCH, 1, GROUP_Z), KEPT_Y, spectrum + x * PLANE_WAVES,
               ROOTS_Z(roots));
    local_stage(HY_BACKWARD, AXIS_Y, hy_last_stage(AXIS_Y), lines, ROOTS_Y(roots));
    finish_y(lines, 0, potential + x * NY * NZ, ROOTS_Y(roots));
}

#else

/* Launch: a group for each LINES_Y lines. */
HY_KERNEL HY_GROUP_SIZE(GROUP_Y, 1,
                        1) void pme_forward_y(HY_GLOBAL const hy_float2 *HY_RESTRICT roots,
                                              HY_GLOBAL hy_float2 *HY_RESTRICT spectrum,
                                              HY_GLOBAL int32_t *HY_RESTRICT charges,
                                              float charge_unit)
{
    HY_SHARED hy_float2 points[KEPT_Y * LINES_Y];
    const tile lines = make_tile(points, LINES_Y, 1, LINES_Y, GROUP_Y);
    const int first_line = hy_group_id() * LINES_Y;

    start_y(lines, first_line, charges, charge_unit, ROOTS_Y(roots));
    HY_FOR_ITEMS(item, lines, KEPT_Y / LAST_Y) {
        const int line = first_line + line_of(lines, item);

        if (line < NX * NZ)
            butterfly_out(HY_FORWARD, AXIS_Y, hy_last_stage(AXIS_Y), lines, item, ROOTS_Y(roots),
                          spectrum + y_offset(line, KEPT_Y, butterfly_of(lines, item) * LAST_Y),
                          NZ);
    }
}

HY_KERNEL HY_GROUP_SIZE(GROUP_Y, 1,
                        1) void pme_backward_y(HY_GLOBAL const hy_float2 *HY_RESTRICT roots,
                                               HY_GLOBAL const hy_float2 *HY_RESTRICT spectrum,
                                               HY_GLOBAL float *HY_RESTRICT potential)
{
    HY_SHARED hy_float2 points[KEPT_Y * LINES_Y];
    const tile lines = make_tile(points, LINES_Y, 1, LINES_Y, GROUP_Y);
    const int first_line = hy_group_id() * LINES_Y;

    HY_FOR_ITEMS(item, lines, KEPT_Y / LAST_Y) {
        const int line = first_line + line_of(lines, item);

        if (line < NX * NZ)
            butterfly_in(HY_BACKWARD, AXIS_Y, hy_last_stage(AXIS_Y), lines, item, ROOTS_Y(roots),
                         spectrum + y_offset(line, KEPT_Y, butterfly_of(lines, item) * LAST_Y), NZ);
    }
    hy_barrier();
    finish_y(lines, first_line, potential, ROOTS_Y(roots));
}

/* Launch: a group for each ROWS rows of a plane, by one for each x. */
HY_KERNEL HY_GROUP_SIZE(GROUP_Z, 1,
                        1) void pme_forward_z(HY_GLOBAL const hy_float2 *HY_RESTRICT roots,
                                              HY_GLOBAL hy_float2 *HY_RESTRICT spectrum)
{
    HY_SHARED hy_float2 points[ROWS * ROW_PITCH];
    const int used = hy_imin(ROWS, KEPT_Y - hy_group_id() * ROWS);
    HY_GLOBAL hy_float2 *waves =
        spectrum + hy_group_id_y() * PLANE_WAVES + hy_group_id() * ROWS * NZ;

    HY_UNROLL_POINTS
    for (int first = 0; first < ROWS * NZ; first += GROUP_Z) {
        const int i = first + hy_local_id();

        if (i < used * NZ)
            points[i + i / NZ * (ROW_PITCH - NZ)] = waves[i];
    }
    hy_barrier();
    forward_z(make_tile(points, ROWS, ROW_PITCH, 1, GROUP_Z), used, waves, ROOTS_Z(roots));
}

HY_KERNEL HY_GROUP_SIZE(GROUP_Z, 1,
                        1) void pme_backward_z(HY_GLOBAL const hy_float2 *HY_RESTRICT roots,
                                               HY_GLOBAL hy_float2 *HY_RESTRICT spectrum)
{
    HY_SHARED hy_float2 points[ROWS * ROW_PITCH];
    const int used = hy_imin(ROWS, KEPT_Y - hy_group_id() * ROWS);
    HY_GLOBAL hy_float2 *waves =
        spectrum + hy_group_id_y() * PLANE_WAVES + hy_group_id() * ROWS * NZ;

    backward_z(make_tile(points, ROWS, ROW_PITCH, 1, GROUP_Z), used, waves, ROOTS_Z(roots));
    for (int i = hy_local_id(); i < used * NZ; i += GROUP_Z)
        waves[i] = points[i + i / NZ * (ROW_PITCH - NZ)];
}

#endif

/* Adds every work-item's results to the sums, in a fixed order. */
HY_INLINE void add_group_results(HY_LOCAL float *scratch, const float *results,
                                 HY_GLOBAL int64_t *sums)
{
    const int id = hy_local_id();

    HY_UNROLL
    for (int i = 0; i < HY_WAVE_RESULTS; i++)
        scratch[i * (GROUP_X + 1) + id] = results[i];
    hy_barrier();
    for (int i = id; i < HY_WAVE_RESULTS; i += GROUP_X) {
        double sum = 0;

        for (int j = 0; j < GROUP_X; j++)
            sum += scratch[i * (GROUP_X + 1) + j];
        hy_sum_add(sums, hy_wave_result_sum(i), sum);
    }
}

/* Forwards along x, the influence function, and backwards along x.
 * Launch: a group for each LINES_X lines; GROUP_X is a multiple of that. */
HY_KERNEL HY_GROUP_SIZE(GROUP_X, 1,
                        1) void pme_solve(HY_GLOBAL const hy_float2 *HY_RESTRICT roots,
                                          HY_GLOBAL hy_float2 *HY_RESTRICT spectrum,
                                          HY_GLOBAL const hy_float4 *HY_RESTRICT wave_lines,
                                          HY_GLOBAL const hy_wave_x *HY_RESTRICT waves_x,
                                          HY_GLOBAL const hy_box *HY_RESTRICT boxes, hy_ewald ewald,
                                          int summing, HY_GLOBAL int64_t *HY_RESTRICT sums)
{
    HY_SHARED hy_float2 points[NX * LINES_X];
    HY_SHARED float scratch[HY_WAVE_RESULTS * (GROUP_X + 1)];
    const tile lines = make_tile(points, LINES_X, 1, LINES_X, GROUP_X);
    const hy_stage first = hy_first_stage(AXIS_X);
    const hy_stage last = hy_last_stage(AXIS_X);
    const int line = hy_group_id() * LINES_X + line_of(lines, hy_local_id());
    const bool used = line < PLANE_WAVES;
    const hy_float4 fields = wave_lines[hy_imin(line, PLANE_WAVES - 1)];
    const hy_wave_line shared = {fields.x, fields.y, fields.z, fields.w};
    const hy_box box = boxes[0];
    hy_wave_sums wave_sums = hy_no_wave_sums();

    HY_FOR_ITEMS(item, lines, used ? first.span : 0)
        butterfly_in(HY_FORWARD, AXIS_X, first, lines, item, roots,
                     spectrum + butterfly_of(lines, item) * PLANE_WAVES + line,
                     first.span * PLANE_WAVES);
    hy_barrier();
    local_stage(HY_FORWARD, AXIS_X, hy_middle_stage(AXIS_X), lines, roots);

    HY_FOR_ITEMS(item, lines, used ? NX / LAST_X : 0) {
        const int index = butterfly_of(lines, item);
        hy_complex v[MAX_RADIX];

        load_local(lines, last, item, LAST_X, v);
        butterfly(HY_FORWARD, AXIS_X, last, index, LAST_X, roots, v);
        HY_UNROLL_POINTS
        for (int k = 0; k < LAST_X; k++)
            v[k] = hy_solve_wave(ewald, box, shared, waves_x[index * LAST_X + k], v[k], summing,
                                 &wave_sums);
        butterfly(HY_BACKWARD, AXIS_X, last, index, LAST_X, roots, v);
        store_local(lines, last, item, LAST_X, v);
    }
    hy_barrier();

    local_stage(HY_BACKWARD, AXIS_X, hy_middle_stage(AXIS_X), lines, roots);
    HY_FOR_ITEMS(item, lines, used ? first.span : 0)
        butterfly_out(HY_BACKWARD, AXIS_X, first, lines, item, roots,
                      spectrum + butterfly_of(lines, item) * PLANE_WAVES + line,
                      first.span * PLANE_WAVES);

    if (summing) {
        float results[HY_WAVE_RESULTS];

        hy_wave_results(wave_sums, results);
        add_group_results(scratch, results, sums);
        if (hy_global_id() == 0)
            hy_add_background(ewald, box, sums);
    }
}

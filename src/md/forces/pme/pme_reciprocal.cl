/* From the binned charges to the potential: spreading, the Fourier transforms (axis.h), and the
 * solver between them.
 *
 * Layout: the potential is [NX][NY][NZ], and the spectrum [PARTS][NX][KEPT_Y * NZ]. Within each run
 * of ROWS positions along y, that holds [last z radix][z butterfly][row], which is the order in
 * which work-items produce it; the table of wave lines follows that order.
 *
 * If one strip (bins.h) is the whole plane, its group transforms it along y and z at once.
 * Otherwise z has kernels of its own, and between the two the spectrum is [NX][KEPT_Y][NZ].
 *
 * Defines: those of bins.h and stages.h; FIRST_X, LAST_X, GROUP_X and so on; LINES_X and ROWS;
 * DISPERSION, TWINS, LEADS and DOMAINS, 0 or 1.
 */
#include "md/forces/pme/stages.h"

#include "md/forces/pme/influence.h"
#include "md/forces/pme/own_part.h"
#include "md/forces/pme/spread.h"

#define AXIS_X hy_make_axis(NX, FIRST_X, LAST_X, false)
#define AXIS_Y hy_make_axis(NY, FIRST_Y, LAST_Y, true)
#define AXIS_Z hy_make_axis(NZ, FIRST_Z, LAST_Z, false)
#define WAVES_Y (FIRST_Y / 2 + 1)
#define SPAN_Y (NY / FIRST_Y)
#define KEPT_Y (WAVES_Y * SPAN_Y)
#define PLANE_WAVES (KEPT_Y * NZ)
#define STRIP_ROOTS (STRIPS == 1 ? NY + NZ : NY) /* all_roots has those of x, y and z in turn. */
#define ROW_PITCH (NZ | 1) /* Odd, so that work-items on different rows use different banks. */
#define SUM_SCRATCH (HY_WAVE_RESULTS * (GROUP_X + 1)) /* Floats. */
#define STRIP_WAVES (KEPT_Y * STRIP_PITCH)

/* The real stage along y, from the strip's charges to its waves in the same memory. */
HY_INLINE void forward_real_stage(tile lines, float charge_unit, HY_LOCAL const hy_float2 *roots)
{
    enum { ITEMS = STRIP * SPAN_Y, ROUNDS = (ITEMS + GROUP_Y - 1) / GROUP_Y };
    const hy_stage stage = hy_first_stage(AXIS_Y);
    int32_t charges[ROUNDS][FIRST_Y];

    HY_UNROLL_POINTS
    for (int round = 0; round < ROUNDS; round++) {
        const int item = hy_imin(round * GROUP_Y + hy_local_id(), ITEMS - 1);

        HY_UNROLL_POINTS
        for (int k = 0; k < FIRST_Y; k++)
            charges[round][k] =
                strip_charge((HY_LOCAL const int32_t *)lines.start, k * SPAN_Y,
                             k * SPAN_Y + butterfly_of(lines, item), line_of(lines, item));
    }
    hy_barrier();
    HY_UNROLL_POINTS
    for (int round = 0; round < ROUNDS; round++) {
        const int item = round * GROUP_Y + hy_local_id();
        hy_complex v[MAX_RADIX];

        if (item < ITEMS) {
            HY_UNROLL_POINTS
            for (int k = 0; k < FIRST_Y; k++)
                v[k] = hy_make_complex(charge_unit * (float)charges[round][k], 0);
            butterfly(HY_FORWARD, AXIS_Y, stage, butterfly_of(lines, item), WAVES_Y, roots, v);
            store_local(lines, stage, item, WAVES_Y, v);
        }
    }
    hy_barrier();
}

/* To the first `used` lines of the potential's strip. */
HY_INLINE void backward_real_stage(tile lines, int used, HY_GLOBAL float *potential,
                                   HY_LOCAL const hy_float2 *roots)
{
    const hy_stage stage = hy_first_stage(AXIS_Y);

    HY_FOR_ITEMS(item, lines, SPAN_Y) {
        HY_GLOBAL float *to = potential + butterfly_of(lines, item) * NZ + line_of(lines, item);
        hy_complex v[MAX_RADIX];

        if (line_of(lines, item) >= used)
            continue;
        load_local(lines, stage, item, WAVES_Y, v);
        butterfly(HY_BACKWARD, AXIS_Y, stage, butterfly_of(lines, item), WAVES_Y, roots, v);
        HY_UNROLL_POINTS
        for (int k = 0; k < FIRST_Y; k++)
            to[k * SPAN_Y * NZ] = v[k].re;
    }
}

/* Along z. The first `used` rows of the tile go to `waves`. */
HY_INLINE void forward_z(tile rows, int used, HY_GLOBAL hy_float2 *waves,
                         HY_LOCAL const hy_float2 *roots)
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
                          HY_LOCAL const hy_float2 *roots)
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

/* Launch: a group for each strip or part of a plane, by one for each plane of the slab from
 * first_x. */
HY_KERNEL HY_GROUP_SIZE(GROUP_Y, 1, 1) void pme_spread(
    HY_GLOBAL const hy_float2 *HY_RESTRICT all_roots, HY_GLOBAL hy_float2 *HY_RESTRICT spectrum,
    HY_GLOBAL const int32_t *HY_RESTRICT counts, HY_GLOBAL const hy_int4 *HY_RESTRICT entries,
    HY_GLOBAL const int32_t *HY_RESTRICT overflow_bins, float charge_unit, int first_x)
{
    hy_await_later();

    HY_SHARED hy_float2 roots[STRIP_ROOTS];
    HY_SHARED hy_float2 points[2 * STRIP_WAVES > STRIP_POINTS ? STRIP_WAVES : STRIP_POINTS / 2 + 1];
    const tile lines = make_tile(points, STRIP, 1, STRIP_PITCH, GROUP_Y);
    const int x = first_x + hy_group_id_y();
    const strip_sources sources = {x, hy_group_id(), counts, entries, overflow_bins};
    HY_GLOBAL hy_float2 *waves =
        spectrum + x * PLANE_WAVES + hy_group_id() * (PARTS > 1 ? NX * PLANE_WAVES : STRIP);

    copy_roots(roots, all_roots + NX, STRIP_ROOTS, GROUP_Y);
    clear_strip((HY_LOCAL int32_t *)points, GROUP_Y);
    hy_await_previous();
    /* Groups that wait for a slab would take the place of the pair kernel's. */
    if (hy_group_count_y() == NX)
        hy_admit_next();
    spread_strip((HY_LOCAL int32_t *)points, GROUP_Y, sources);
    forward_real_stage(lines, charge_unit, roots);
    local_stage(HY_FORWARD, AXIS_Y, hy_middle_stage(AXIS_Y), lines, roots);
#if STRIPS == 1
    local_stage(HY_FORWARD, AXIS_Y, hy_last_stage(AXIS_Y), lines, roots);
    forward_z(make_tile(points, KEPT_Y, ROW_PITCH, 1, GROUP_Y), KEPT_Y, waves, roots + NY);
#else
    HY_FOR_ITEMS(item, lines, KEPT_Y / LAST_Y) {
        if (hy_group_id() * STRIP + line_of(lines, item) < NZ)
            butterfly_out(HY_FORWARD, AXIS_Y, hy_last_stage(AXIS_Y), lines, item, roots,
                          waves + butterfly_of(lines, item) * LAST_Y * NZ + line_of(lines, item),
                          NZ);
    }
#endif
}

/* Launch: the same, without parts. */
HY_KERNEL HY_GROUP_SIZE(GROUP_Y, 1,
                        1) void pme_backward(HY_GLOBAL const hy_float2 *HY_RESTRICT all_roots,
                                             HY_GLOBAL const hy_float2 *HY_RESTRICT spectrum,
                                             HY_GLOBAL float *HY_RESTRICT potential, int first_x)
{
    hy_await_later();

    HY_SHARED hy_float2 roots[STRIP_ROOTS];
    HY_SHARED hy_float2 points[STRIP_WAVES];
    const tile lines = make_tile(points, STRIP, 1, STRIP_PITCH, GROUP_Y);
    const int x = first_x + hy_group_id_y();
    const int first_z = hy_group_id() * STRIP;
    HY_GLOBAL const hy_float2 *waves = spectrum + x * PLANE_WAVES + first_z;

    copy_roots(roots, all_roots + NX, STRIP_ROOTS, GROUP_Y);
    if (SLOW_RADIX) /* A fast first stage needs none, and ends with a barrier. */
        hy_barrier();
    hy_await_previous();
    if (LEADS)
        hy_admit_next();
#if STRIPS == 1
    backward_z(make_tile(points, KEPT_Y, ROW_PITCH, 1, GROUP_Y), KEPT_Y, waves, roots + NY);
    local_stage(HY_BACKWARD, AXIS_Y, hy_last_stage(AXIS_Y), lines, roots);
#else
    HY_FOR_ITEMS(item, lines, KEPT_Y / LAST_Y) {
        if (first_z + line_of(lines, item) < NZ)
            butterfly_in(HY_BACKWARD, AXIS_Y, hy_last_stage(AXIS_Y), lines, item, roots,
                         waves + butterfly_of(lines, item) * LAST_Y * NZ + line_of(lines, item),
                         NZ);
    }
    hy_barrier();
#endif
    local_stage(HY_BACKWARD, AXIS_Y, hy_middle_stage(AXIS_Y), lines, roots);
    backward_real_stage(lines, NZ - first_z, potential + x * NY * NZ + first_z, roots);
}

#if STRIPS > 1

/* Launch: a group for each ROWS rows of a plane, by one for each plane of the slab. */
HY_KERNEL HY_GROUP_SIZE(GROUP_Z, 1,
                        1) void pme_forward_z(HY_GLOBAL const hy_float2 *HY_RESTRICT all_roots,
                                              HY_GLOBAL hy_float2 *HY_RESTRICT spectrum,
                                              int first_x)
{
    hy_await_later();

    HY_SHARED hy_float2 roots[NZ];
    HY_SHARED hy_float2 points[ROWS * ROW_PITCH];
    const int x = first_x + hy_group_id_y();
    const int used = hy_imin(ROWS, KEPT_Y - hy_group_id() * ROWS);
    HY_GLOBAL hy_float2 *waves = spectrum + x * PLANE_WAVES + hy_group_id() * ROWS * NZ;

    copy_roots(roots, all_roots + NX + NY, NZ, GROUP_Z);
    hy_await_previous();
    HY_UNROLL_POINTS
    for (int first = 0; first < ROWS * NZ; first += GROUP_Z) {
        const int i = first + hy_local_id();

        if (i < used * NZ)
            points[i + i / NZ * (ROW_PITCH - NZ)] = waves[i];
    }
    hy_barrier();
    forward_z(make_tile(points, ROWS, ROW_PITCH, 1, GROUP_Z), used, waves, roots);
}

HY_KERNEL HY_GROUP_SIZE(GROUP_Z, 1,
                        1) void pme_backward_z(HY_GLOBAL const hy_float2 *HY_RESTRICT all_roots,
                                               HY_GLOBAL hy_float2 *HY_RESTRICT spectrum,
                                               int first_x)
{
    hy_await_later();

    HY_SHARED hy_float2 roots[NZ];
    HY_SHARED hy_float2 points[ROWS * ROW_PITCH];
    const int x = first_x + hy_group_id_y();
    const int used = hy_imin(ROWS, KEPT_Y - hy_group_id() * ROWS);
    HY_GLOBAL hy_float2 *waves = spectrum + x * PLANE_WAVES + hy_group_id() * ROWS * NZ;

    copy_roots(roots, all_roots + NX + NY, NZ, GROUP_Z);
    if (SLOW_RADIX)
        hy_barrier();
    hy_await_previous();
    backward_z(make_tile(points, ROWS, ROW_PITCH, 1, GROUP_Z), used, waves, roots);
    for (int i = hy_local_id(); i < used * NZ; i += GROUP_Z)
        waves[i] = points[i + i / NZ * (ROW_PITCH - NZ)];
}

#endif

/* Adds every work-item's results to the sums, in a fixed order. */
HY_INLINE void add_group_results(HY_LOCAL float *scratch, const float *results,
                                 HY_GLOBAL int64_t *sums)
{
    enum { SHARES = 6 }; /* Work-items for each result. */
    const int id = hy_local_id();

    HY_UNROLL
    for (int i = 0; i < HY_WAVE_RESULTS; i++)
        scratch[i * (GROUP_X + 1) + id] = results[i];
    hy_barrier();
    for (int share = id; share < SHARES * HY_WAVE_RESULTS; share += GROUP_X) {
        const int i = share % HY_WAVE_RESULTS;
        double sum = 0;

        for (int j = share / HY_WAVE_RESULTS; j < GROUP_X; j += SHARES)
            sum += scratch[i * (GROUP_X + 1) + j];
        hy_sum_add(sums, hy_wave_result_sum(DISPERSION, i), sum);
    }
}

/* Where one line along x lies. A domain has it only in its own planes, and in the other domains'
 * messages; see hy_solver_share. */
typedef struct {
    HY_GLOBAL hy_float2 *spectrum;
    hy_solver_share share;
    HY_GLOBAL const hy_int2 *places;
    HY_GLOBAL const hy_float2 *received;
    HY_GLOBAL hy_float2 *returned;
} line_x;

HY_INLINE bool is_own_plane(const line_x *line, int plane)
{
    return !DOMAINS || (plane - line->share.first_plane + NX) % NX < line->share.planes;
}

/* From the sum of the line's parts into local memory. */
HY_INLINE void first_butterfly_x(tile lines, int item, HY_LOCAL const hy_float2 *roots,
                                 const line_x *line)
{
    const hy_stage stage = hy_first_stage(AXIS_X);
    const int first = butterfly_of(lines, item);
    HY_GLOBAL const hy_float2 *start = line->spectrum + first * PLANE_WAVES;
    const hy_float2 none = hy_make_float2(0, 0);
    hy_complex v[MAX_RADIX];

    HY_UNROLL_POINTS
    for (int k = 0; k < FIRST_X; k++) {
        const hy_float2 own =
            is_own_plane(line, first + k * stage.span) ? start[k * stage.span * PLANE_WAVES] : none;

        v[k] = hy_make_complex(own.x, own.y);
    }
    HY_UNROLL_POINTS
    for (int part = 1; part < PARTS; part++) {
        HY_UNROLL_POINTS
        for (int k = 0; k < FIRST_X; k++) {
            const hy_float2 more = start[(part * NX + k * stage.span) * PLANE_WAVES];

            v[k] = hy_make_complex(v[k].re + more.x, v[k].im + more.y);
        }
    }
    for (int layer = 0; DOMAINS && layer < line->share.layers; layer++) {
        HY_UNROLL_POINTS
        for (int k = 0; k < FIRST_X; k++) {
            const int place = line->places[layer * NX + first + k * stage.span].x;
            const hy_float2 more = place >= 0 ? line->received[place] : none;

            v[k] = hy_make_complex(v[k].re + more.x, v[k].im + more.y);
        }
    }
    butterfly(HY_FORWARD, AXIS_X, stage, first, FIRST_X, roots, v);
    store_local(lines, stage, item, FIRST_X, v);
}

/* From local memory to all who need it. */
HY_INLINE void last_butterfly_x(tile lines, int item, HY_LOCAL const hy_float2 *roots,
                                const line_x *line)
{
    const hy_stage stage = hy_first_stage(AXIS_X);
    const int first = butterfly_of(lines, item);
    HY_GLOBAL hy_float2 *start = line->spectrum + first * PLANE_WAVES;
    hy_complex v[MAX_RADIX];

    load_local(lines, stage, item, FIRST_X, v);
    butterfly(HY_BACKWARD, AXIS_X, stage, first, FIRST_X, roots, v);
    HY_UNROLL_POINTS
    for (int k = 0; k < FIRST_X; k++)
        if (is_own_plane(line, first + k * stage.span))
            start[k * stage.span * PLANE_WAVES] = hy_make_float2(v[k].re, v[k].im);
    for (int layer = 0; DOMAINS && layer < line->share.layers; layer++) {
        HY_UNROLL_POINTS
        for (int k = 0; k < FIRST_X; k++) {
            const int place = line->places[layer * NX + first + k * stage.span].y;

            if (place >= 0)
                line->returned[place] = hy_make_float2(v[k].re, v[k].im);
        }
    }
}

/* What the influence function of one line along x depends on. */
typedef struct {
    hy_ewald ewald;
    hy_box box;
    hy_wave_line line;
    HY_GLOBAL const hy_float4 *splitting;
    HY_GLOBAL const hy_wave_x *waves_x;
} solver;

HY_INLINE hy_complex solve_wave(const solver *s, int position, hy_complex wave, bool summing,
                                hy_wave_sums *sums)
{
    if (TWINS)
        return hy_solve_twin_waves(DISPERSION, s->ewald, s->splitting, s->box, s->line,
                                   hy_is_twin(s->line, NZ), s->waves_x[position], wave, summing,
                                   sums);
    return hy_solve_wave(DISPERSION, s->ewald, s->splitting, s->box, s->line, s->waves_x[position],
                         wave, summing, sums);
}

/* For the waves of one butterfly of the last stage. */
HY_INLINE void find_influence(const solver *s, int index, float *influence)
{
    hy_wave_sums unused = hy_no_wave_sums();

    HY_UNROLL_POINTS
    for (int k = 0; k < LAST_X; k++)
        influence[k] = solve_wave(s, index * LAST_X + k, hy_make_complex(1, 0), false, &unused).re;
}

/* Forwards along x, the influence function, and backwards along x.
 * Launch: a group for each LINES_X lines from share.first_line on; GROUP_X is a multiple of that.
 */
HY_KERNEL HY_GROUP_SIZE(GROUP_X, 1, 1) void pme_solve(
    HY_GLOBAL const hy_float2 *HY_RESTRICT all_roots, HY_GLOBAL hy_float2 *HY_RESTRICT spectrum,
    HY_GLOBAL const hy_float4 *HY_RESTRICT wave_lines,
    HY_GLOBAL const hy_wave_x *HY_RESTRICT waves_x,
    HY_GLOBAL const hy_float4 *HY_RESTRICT splitting, HY_GLOBAL const hy_box *HY_RESTRICT boxes,
    hy_ewald ewald, int summing, HY_GLOBAL int64_t *HY_RESTRICT sums, hy_solver_share share,
    HY_GLOBAL const hy_int2 *HY_RESTRICT places, HY_GLOBAL const hy_float2 *HY_RESTRICT received,
    HY_GLOBAL hy_float2 *HY_RESTRICT returned)
{
    hy_await_later();

    HY_SHARED hy_float2 roots[NX];
    HY_SHARED hy_float2 points[2 * NX * LINES_X > SUM_SCRATCH ? NX * LINES_X : SUM_SCRATCH / 2 + 1];
    const tile lines = make_tile(points, LINES_X, 1, LINES_X, GROUP_X);
    const hy_stage first = hy_first_stage(AXIS_X);
    const hy_stage last = hy_last_stage(AXIS_X);
    const int own_line = hy_group_id() * LINES_X + line_of(lines, hy_local_id());
    const int line = share.first_line + own_line;
    const line_x waves = {spectrum + line, share, places, received + own_line, returned + own_line};
    const bool used = line < PLANE_WAVES;
    const hy_float4 fields = wave_lines[hy_imin(line, PLANE_WAVES - 1)];
    const solver s = {
        ewald, boxes[0], {fields.x, fields.y, fields.z, fields.w}, splitting, waves_x};
    hy_wave_sums wave_sums = hy_no_wave_sums();
    float influence[LAST_X];

    copy_roots(roots, all_roots, NX, GROUP_X);
    find_influence(&s, hy_imin(butterfly_of(lines, hy_local_id()), NX / LAST_X - 1), influence);
    hy_barrier();
    hy_await_previous();
    hy_admit_next();
    HY_FOR_ITEMS(item, lines, used ? first.span : 0)
        first_butterfly_x(lines, item, roots, &waves);
    hy_barrier();
    local_stage(HY_FORWARD, AXIS_X, hy_middle_stage(AXIS_X), lines, roots);

    HY_FOR_ITEMS(item, lines, used ? NX / LAST_X : 0) {
        const int index = butterfly_of(lines, item);
        hy_complex v[MAX_RADIX];

        load_local(lines, last, item, LAST_X, v);
        butterfly(HY_FORWARD, AXIS_X, last, index, LAST_X, roots, v);
        if (summing) {
            HY_UNROLL_POINTS
            for (int k = 0; k < LAST_X; k++)
                solve_wave(&s, index * LAST_X + k, v[k], true, &wave_sums);
        }
        if (LINES_X * (NX / LAST_X) > GROUP_X && item >= GROUP_X)
            find_influence(&s, index, influence);
        HY_UNROLL_POINTS
        for (int k = 0; k < LAST_X; k++)
            v[k] = hy_make_complex(influence[k] * v[k].re, influence[k] * v[k].im);
        butterfly(HY_BACKWARD, AXIS_X, last, index, LAST_X, roots, v);
        store_local(lines, last, item, LAST_X, v);
    }
    hy_barrier();

    local_stage(HY_BACKWARD, AXIS_X, hy_middle_stage(AXIS_X), lines, roots);
    HY_FOR_ITEMS(item, lines, used ? first.span : 0)
        last_butterfly_x(lines, item, roots, &waves);

    if (summing) {
        float results[HY_WAVE_RESULTS];

        hy_wave_results(wave_sums, results);
        hy_barrier(); /* The points are free now. */
        add_group_results((HY_LOCAL float *)points, results, sums);
        if (hy_global_id() == 0)
            hy_add_background(ewald, s.box, sums);
        hy_barrier(); /* Without it, PoCL may add the background for every work-item. */
    }
}

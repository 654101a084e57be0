/* The energy -k S of a model density, a sum of a Gaussian for each atom, whose similarity to the
 * map is S. With m for the map, d for the model and n voxels, S is one of: inner product      sum
 * of m d / n relative entropy   sum of m log(d / m), where both are positive cross-correlation
 * Pearson's, of m and d The passes spread the atoms, compare the voxels, add up, and gather the
 * forces. As in GROMACS, an atom's force is its weight times minus the gradient of that energy, and
 * there is no virial.
 *
 * Layout: the map, `fixed` and `model` are [z][y][x]; `fixed` is zero between steps.
 *         parts is [groups of hy_density_compare][HY_FIT_SUMS].
 * Launch: spread and gather with a group of whole subgroups for each atom; compare with groups of
 *         HY_LANES, and add_up with one.
 */
#include "base/units.h"
#include "md/bias/density/fit.h"
#include "md/domain/box.h"
#include "md/domain/forces.h"
#include "md/domain/progress.h"
#include "md/domain/sums.h"

enum { ROW = 2 * HY_FIT_REACH, COLUMNS = HY_ON_HOST ? 1 : 16 };

/* The factor of the forces. In dynamics they act every so many steps, that many times as strongly.
 */
HY_INLINE int impulse(int interval, int offset, int dynamics, HY_GLOBAL const hy_progress *progress)
{
    if (!dynamics)
        return 1;
    return hy_step_at(progress, offset) % interval == 0 ? interval : 0;
}

/* The voxels of one axis that an atom is spread over. */
typedef struct {
    int first, count;
    float start; /* The first of them, less the atom's place. */
} stretch;

/* Fills in the Gaussian. As in GROMACS, it ends a voxel earlier above the atom than below. */
HY_INLINE stretch spread_along(hy_fit_axis axis, hy_vec3 from_centre, HY_LOCAL float *gaussian)
{
    const float outside = (float)(axis.size + ROW);
    const float exact = axis.centre_place + hy_dot(axis.per_nm, from_centre);
    const float place = hy_abs(exact) < outside ? exact : outside;
    const int nearest = hy_round_to_int(place);
    stretch s;

    s.first = hy_imax(nearest - axis.reach, 0);
    s.count = hy_imin(nearest + axis.reach, axis.size) - s.first;
    s.start = (float)s.first - place;
    for (int i = hy_local_id(); i < s.count; i += hy_local_size()) {
        const float widths = (s.start + (float)i) / axis.width;

        gaussian[i] = hy_exp(-0.5f * widths * widths) / (hy_sqrt((float)(2 * HY_PI)) * axis.width);
    }
    return s;
}

/* The work-items share each plane of an atom's voxels. */
#define FOR_EACH_ROW(k, j, along_z, along_y)                                                       \
    for (int k = 0; k < (along_z).count; k++)                                                      \
        for (int j = hy_local_id() / COLUMNS; j < (along_y).count; j += hy_local_size() / COLUMNS)
#define FOR_EACH_COLUMN(i, along_x)                                                                \
    for (int i = hy_local_id() % COLUMNS; i < (along_x).count; i += COLUMNS)

HY_INLINE int row_start(hy_fit fit, int z, int y, int x)
{
    return (z * fit.axis[1].size + y) * fit.axis[0].size + x;
}

HY_KERNEL void hy_density_spread(hy_fit fit, int offset, int dynamics, int energies,
                                 HY_GLOBAL const hy_progress *progress,
                                 HY_GLOBAL const hy_fitted_atom *atoms, HY_GLOBAL const hy_box *box,
                                 HY_GLOBAL const hy_float4 *x, HY_GLOBAL int64_t *fixed)
{
    HY_SHARED float gaussian[3 * ROW];

    if (!energies && impulse(fit.interval, offset, dynamics, progress) == 0)
        return;

    const hy_fitted_atom own = atoms[hy_group_id()];
    const hy_vec3 d = hy_separation(*box, hy_xyz(x[own.atom]), fit.centre);
    const stretch sx = spread_along(fit.axis[0], d, gaussian);
    const stretch sy = spread_along(fit.axis[1], d, gaussian + ROW);
    const stretch sz = spread_along(fit.axis[2], d, gaussian + 2 * ROW);

    hy_barrier();
    FOR_EACH_ROW(k, j, sz, sy)
    {
        HY_GLOBAL int64_t *row = fixed + row_start(fit, sz.first + k, sy.first + j, sx.first);
        const float height =
            fit.fixed_scale * own.weight * gaussian[2 * ROW + k] * gaussian[ROW + j];

        FOR_EACH_COLUMN(i, sx)
        hy_atomic_add_long(row + i, (int64_t)(height * gaussian[i]));
    }
}

/* For the relative entropy, `model` gets m / d, and otherwise d. */
HY_KERNEL void hy_density_compare(hy_fit fit, int offset, int dynamics, int energies,
                                  HY_GLOBAL const hy_progress *progress,
                                  HY_GLOBAL const float *HY_RESTRICT map,
                                  HY_GLOBAL int64_t *HY_RESTRICT fixed,
                                  HY_GLOBAL float *HY_RESTRICT model, HY_GLOBAL double *parts)
{
    HY_SUBGROUP(sg);
    const bool idle = !energies && impulse(fit.interval, offset, dynamics, progress) == 0;
    const float unit = 1 / fit.fixed_scale;
    double sum[HY_FIT_SUMS] = {0, 0, 0};

    HY_FOR_EACH(voxel, idle ? 0 : row_start(fit, fit.axis[2].size, 0, 0)) {
        const float d = unit * (float)fixed[voxel];

        model[voxel] = d;
        if (d == 0)
            continue;

        const float m = map[voxel];

        fixed[voxel] = 0;
        if (fit.measure == HY_FIT_RELATIVE_ENTROPY) {
            const bool counts = m > 0 && d > 0;

            model[voxel] = counts ? m / d : 0;
            sum[0] += counts ? (double)m * (hy_log(d) - hy_log(m)) : 0;
        } else {
            sum[0] += (double)m * d;
            sum[1] += d;
            sum[2] += (double)d * d;
        }
    }
    HY_UNROLL
    for (int i = 0; i < HY_FIT_SUMS; i++)
        sum[i] = hy_subgroup_sum_double(sg, sum[i]);
    if (hy_lane() == 0) {
        HY_UNROLL
        for (int i = 0; i < HY_FIT_SUMS; i++)
            parts[HY_FIT_SUMS * hy_group_id() + i] = sum[i];
    }
}

/* A similarity, and its derivative as in hy_fit_slope. */
typedef struct {
    double value, of_map, of_model, of_one;
} similarity;

HY_INLINE similarity measure(hy_fit fit, double products, double total, double squares)
{
    const double voxels = row_start(fit, fit.axis[2].size, 0, 0);
    const double deviations = squares - total * total / voxels;
    similarity s = {0, 0, 0, 0};

    if (fit.measure == HY_FIT_INNER_PRODUCT) {
        s.value = products / voxels;
        s.of_map = 1 / voxels;
    } else if (fit.measure == HY_FIT_RELATIVE_ENTROPY) {
        s.value = products;
        s.of_model = 1;
    } else if (deviations > 0) {
        s.of_map = 1 / (fit.spread * sqrt(deviations));
        s.value = s.of_map * (products - fit.mean * total);
        s.of_model = -s.value / deviations;
        s.of_one = -s.of_map * fit.mean - s.of_model * total / voxels;
    }
    return s;
}

/* The force constant falls while the similarity is above its moving average, and otherwise grows
 * twice as fast. */
HY_INLINE hy_fit_scaling adapt(hy_fit_scaling s, float rate, float value)
{
    s.weighted_sum = value + (1 - rate) * s.weighted_sum;
    s.weighted_count = 1 + (1 - rate) * s.weighted_count;
    s.scale =
        value * s.weighted_count > s.weighted_sum ? s.scale / (1 + rate) : s.scale * (1 + 2 * rate);
    return s;
}

HY_KERNEL void hy_density_add_up(hy_fit fit, int offset, int dynamics, int energies,
                                 HY_GLOBAL const hy_progress *progress, int part_count, int term,
                                 HY_GLOBAL const double *parts, HY_GLOBAL hy_fit_scaling *scaling,
                                 HY_GLOBAL hy_fit_slope *slope, HY_GLOBAL int64_t *sums)
{
    HY_SUBGROUP(sg);
    const int factor = impulse(fit.interval, offset, dynamics, progress);
    double sum[HY_FIT_SUMS] = {0, 0, 0};

    for (int part = hy_lane(); part < part_count; part += HY_LANES) {
        HY_UNROLL
        for (int i = 0; i < HY_FIT_SUMS; i++)
            sum[i] += parts[HY_FIT_SUMS * part + i];
    }
    HY_UNROLL
    for (int i = 0; i < HY_FIT_SUMS; i++)
        sum[i] = hy_subgroup_sum_double(sg, sum[i]);
    if (hy_lane() != 0)
        return;

    const similarity s = measure(fit, sum[0], sum[1], sum[2]);
    const double k = fit.force_constant * scaling->scale;

    slope->of_map = (float)(factor * k * s.of_map);
    slope->of_model = (float)(factor * k * s.of_model);
    slope->of_one = (float)(factor * k * s.of_one);
    if (energies)
        hy_sum_add(sums, term, -k * s.value);
    if (dynamics && factor > 0 && fit.adaptation > 0)
        *scaling = adapt(*scaling, fit.adaptation, (float)s.value);
}

HY_INLINE hy_vec3 force_along(hy_fit_axis axis, float moment)
{
    return hy_scale(moment / (axis.width * axis.width), axis.per_nm);
}

HY_KERNEL void hy_density_gather(hy_fit fit, int offset, int dynamics, hy_layout layout,
                                 HY_GLOBAL const hy_progress *progress,
                                 HY_GLOBAL const hy_fitted_atom *atoms, HY_GLOBAL const hy_box *box,
                                 HY_GLOBAL const hy_float4 *x, HY_GLOBAL const hy_fit_slope *slopes,
                                 HY_GLOBAL const float *HY_RESTRICT map,
                                 HY_GLOBAL const float *HY_RESTRICT model, HY_GLOBAL int64_t *wide)
{
    HY_SUBGROUP(sg);
    HY_SHARED float gaussian[3 * ROW];

    if (impulse(fit.interval, offset, dynamics, progress) == 0)
        return;

    const hy_fitted_atom own = atoms[hy_group_id()];
    const hy_fit_slope slope = *slopes;
    const hy_vec3 d = hy_separation(*box, hy_xyz(x[own.atom]), fit.centre);
    const stretch sx = spread_along(fit.axis[0], d, gaussian);
    const stretch sy = spread_along(fit.axis[1], d, gaussian + ROW);
    const stretch sz = spread_along(fit.axis[2], d, gaussian + 2 * ROW);
    hy_partial moment[3] = {0, 0, 0};

    hy_barrier();
    FOR_EACH_ROW(k, j, sz, sy)
    {
        const int row = row_start(fit, sz.first + k, sy.first + j, sx.first);
        const float height = own.weight * gaussian[2 * ROW + k] * gaussian[ROW + j];
        float pull = 0;
        float lever = 0;

        FOR_EACH_COLUMN(i, sx)
        {
            const float term = height * gaussian[i] * model[row + i] * slope.of_model +
                               height * gaussian[i] * (slope.of_map * map[row + i] + slope.of_one);

            pull += term;
            lever += term * (sx.start + (float)i);
        }
        moment[0] += lever;
        moment[1] += pull * (sy.start + (float)j);
        moment[2] += pull * (sz.start + (float)k);
    }

    const hy_vec3 f =
        hy_add(hy_add(force_along(fit.axis[0], hy_subgroup_sum(sg, (float)moment[0])),
                      force_along(fit.axis[1], hy_subgroup_sum(sg, (float)moment[1]))),
               force_along(fit.axis[2], hy_subgroup_sum(sg, (float)moment[2])));

    if (hy_lane() == 0)
        hy_add_wide_force(layout, wide, own.atom, hy_scale(own.weight, f));
}

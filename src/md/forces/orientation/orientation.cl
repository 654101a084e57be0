/* Orientation restraints (Hess and Scheek, J. Magn. Reson. 164, 19). For the vector r between two
 * atoms, and the order tensor S of their experiment, which is symmetric and has no trace,
 *     value = 2 c r.S.r / r^(2 + power),     V = k w (value - observed)^2 / 2.
 * At every step, S is the one that makes the sum of V least. Forces therefore need no derivative of
 * S, and the fit gives the same values in any frame.
 *
 * With orire-tau, values are averaged over time in the frame of the reference structure, and k
 * grows with the weight of the history. The force takes the geometric mean of the averaged and the
 * present deviation, if they agree in sign.
 *
 * Over several simulations, a row is the mean of theirs, in the frame of the first one's reference.
 * Each counts the whole energy, and has the force of the sum of those energies.
 *
 * Layout: own and others are as in domain/ensemble_sums.h, with the components of each row.
 *         restraints are sorted by experiment, and those of experiment e start at start[e].
 *         rows is [restraints][HY_ORIENTATION_ROW], moments [experiments][HY_ORIENTATION_MOMENTS].
 *         past and next are as in domain/history.h.
 *         output is absent, or has in the input's order each averaged value, each present one, and
 *         then each S, as [3][3].
 * Launch: in the order below; the first in one group of HY_LANES, the rest in whole subgroups.
 */
#include "md/domain/forces.h"
#include "md/domain/progress.h"
#include "md/domain/sums.h"
#include "md/forces/bonded/geometry.h"
#include "md/forces/orientation/rotation.h"
#include "md/forces/orientation/tables.h"

HY_INLINE hy_vec3 vector_of(hy_orientation_restraint restraint, hy_box box,
                            HY_GLOBAL const hy_float4 *x)
{
    return hy_separation(box, hy_xyz(x[restraint.first]), hy_xyz(x[restraint.second]));
}

HY_INLINE float scale_of(hy_orientation_restraint restraint, hy_vec3 r)
{
    return 2 * restraint.factor * hy_pow(hy_norm2(r), -1 - 0.5f * restraint.power);
}

HY_KERNEL void hy_orientation_frame(hy_orientation_settings s, HY_GLOBAL const hy_frame_link *links,
                                    HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_float4 *x,
                                    HY_GLOBAL hy_float4 *rotation)
{
    HY_SUBGROUP(sg);
    hy_tensor own = {{0}};
    double covariance[9];

    HY_FOR_EACH(n, s.links) {
        const hy_frame_link link = links[n];

        hy_tensor_add_outer(&own, hy_separation(*box, hy_xyz(x[link.atom]), hy_xyz(x[link.parent])),
                            link.moment);
    }
    HY_UNROLL
    for (int i = 0; i < 9; i++)
        covariance[i] = hy_subgroup_sum_double(sg, own.m[i]);
    /* Every lane has the same sums, and writes the same bits. */
    *rotation = hy_best_rotation(covariance);
}

/* A checkpoint's averages are 3/2 of a row's, and lack the weight of the time before the run. */
HY_INLINE void average_row(float memory, float missing, HY_GLOBAL const float *past,
                           HY_GLOBAL float *next, HY_GLOBAL float *row)
{
    for (int i = 0; i < HY_ORDER_COMPONENTS; i++) {
        next[i] = memory * past[i] + (1 - memory) * 1.5f * row[i];
        row[i] = next[i] / (1.5f * (1 - missing));
    }
}

/* A row's components, times Sxx, Sxy, Sxz, Syy and Syz, add up to the value. */
HY_INLINE void fill_row(hy_orientation_restraint restraint, hy_vec3 r, HY_GLOBAL float *row)
{
    const float scale = scale_of(restraint, r);

    row[0] = scale * (r.x * r.x - r.z * r.z);
    row[1] = scale * 2 * r.x * r.y;
    row[2] = scale * 2 * r.x * r.z;
    row[3] = scale * (r.y * r.y - r.z * r.z);
    row[4] = scale * 2 * r.y * r.z;
}

/* Where a restraint's row is in `others`. */
HY_INLINE int others_row(hy_orientation_settings s, int64_t step, int n)
{
    return (hy_place_in_batch(step) * s.restraints + n) * HY_ORDER_COMPONENTS;
}

HY_KERNEL void hy_orientation_own_rows(hy_orientation_settings s,
                                       HY_GLOBAL const hy_orientation_restraint *restraints,
                                       HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_float4 *x,
                                       HY_GLOBAL const hy_float4 *rotation, HY_GLOBAL float *own)
{
    HY_FOR_EACH(n, s.restraints) {
        fill_row(restraints[n], hy_rotated(*rotation, 1, vector_of(restraints[n], *box, x)),
                 own + n * HY_ORDER_COMPONENTS);
    }
}

HY_KERNEL void hy_orientation_rows(hy_orientation_settings s,
                                   HY_GLOBAL const hy_orientation_restraint *restraints,
                                   HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_float4 *x,
                                   HY_GLOBAL const hy_float4 *rotation, HY_GLOBAL const float *past,
                                   HY_GLOBAL float *next, HY_GLOBAL float *rows, int offset,
                                   HY_GLOBAL const hy_progress *progress,
                                   HY_GLOBAL const float *others)
{
    const float missing = past[0] * s.memory;

    if (hy_global_id() == 0)
        next[0] = missing;
    HY_FOR_EACH(n, s.restraints) {
        const hy_orientation_restraint restraint = restraints[n];
        const hy_vec3 r = hy_rotated(*rotation, 1, vector_of(restraint, *box, x));
        const int kept_at = 1 + HY_ORDER_COMPONENTS * restraint.place;
        HY_GLOBAL float *row = rows + n * HY_ORIENTATION_ROW;

        fill_row(restraint, r, row);
        for (int i = 0; i < HY_ORDER_COMPONENTS && others; i++)
            row[i] = (row[i] + others[others_row(s, hy_step_at(progress, offset), n) + i]) /
                     (float)s.simulations;
        row[HY_ORDER_COMPONENTS] = restraint.observed;
        if (s.averaging)
            average_row(s.memory, missing, past + kept_at, next + kept_at, row);
    }
}

/* The weighted sum of the product of any two columns: the fit's normal equations. */
HY_KERNEL void hy_orientation_moments(hy_orientation_settings s, HY_GLOBAL const int32_t *start,
                                      HY_GLOBAL const hy_orientation_restraint *restraints,
                                      HY_GLOBAL const float *rows, HY_GLOBAL double *moments)
{
    HY_FOR_EACH(item, s.experiments * HY_ORIENTATION_MOMENTS) {
        const int experiment = item / HY_ORIENTATION_MOMENTS;
        const int i = item / HY_ORIENTATION_ROW % HY_ORIENTATION_ROW;
        const int j = item % HY_ORIENTATION_ROW;
        const int end = start[experiment + 1];
        double sum = 0;

        for (int n = start[experiment]; n < end; n++)
            sum += (double)rows[n * HY_ORIENTATION_ROW + i] * rows[n * HY_ORIENTATION_ROW + j] *
                   restraints[n].weight;
        moments[item] = sum;
    }
}

/* Finds S by Gauss-Jordan elimination, and returns the weighted sum of the squared deviations. A
 * component that the restraints leave open is zero. */
HY_INLINE double fit_order(HY_GLOBAL const double *moments, double *order)
{
    double m[HY_ORIENTATION_ROW][HY_ORIENTATION_ROW];
    double inverse[HY_ORDER_COMPONENTS];
    double trace = 0;

    HY_UNROLL
    for (int i = 0; i < HY_ORIENTATION_MOMENTS; i++)
        m[i / HY_ORIENTATION_ROW][i % HY_ORIENTATION_ROW] = moments[i];
    HY_UNROLL
    for (int k = 0; k < HY_ORDER_COMPONENTS; k++)
        trace += m[k][k];
    HY_UNROLL
    for (int k = 0; k < HY_ORDER_COMPONENTS; k++) {
        inverse[k] = m[k][k] > 1e-10 * trace ? 1 / m[k][k] : 0;
        HY_UNROLL
        for (int i = 0; i < HY_ORIENTATION_ROW; i++) {
            const double multiple = i == k ? 0 : m[i][k] * inverse[k];

            HY_UNROLL
            for (int j = k; j < HY_ORIENTATION_ROW; j++)
                m[i][j] -= multiple * m[k][j];
        }
    }
    HY_UNROLL
    for (int k = 0; k < HY_ORDER_COMPONENTS; k++)
        order[k] = m[k][HY_ORDER_COMPONENTS] * inverse[k];
    return m[HY_ORDER_COMPONENTS][HY_ORDER_COMPONENTS];
}

HY_INLINE void add_energy(hy_orientation_settings s, float k, HY_GLOBAL const double *moments,
                          HY_GLOBAL int64_t *sums)
{
    double order[HY_ORDER_COMPONENTS];
    double squares = 0;

    HY_NO_UNROLL
    for (int e = 0; e < s.experiments; e++)
        squares += fit_order(moments + e * HY_ORIENTATION_MOMENTS, order);
    squares = squares < 0 ? 0 : squares;
    hy_sum_add(sums, s.energy_term, 0.5 * k * squares);
    hy_sum_add(sums, s.deviation_term, s.total_weight > 0 ? sqrt(squares / s.total_weight) : 0);
}

HY_INLINE double value_of(HY_GLOBAL const float *row, const double *order)
{
    double value = 0;

    HY_UNROLL
    for (int i = 0; i < HY_ORDER_COMPONENTS; i++)
        value += row[i] * order[i];
    return value;
}

HY_INLINE float mixed_deviation(float present, float averaged)
{
    const float size = hy_sqrt(hy_max(present * averaged, 0.0f));

    return present < 0 ? -size : size;
}

HY_INLINE hy_vec3 order_times(const double *o, hy_vec3 r)
{
    return hy_v3((float)(o[0] * r.x + o[1] * r.y + o[2] * r.z),
                 (float)(o[1] * r.x + o[3] * r.y + o[4] * r.z),
                 (float)(o[2] * r.x + o[4] * r.y - (o[0] + o[3]) * r.z));
}

HY_INLINE void put_order(const double *order, HY_GLOBAL float *to)
{
    for (int d = 0; d < 3; d++) {
        const hy_vec3 row = order_times(order, hy_v3(d == 0, d == 1, d == 2));

        to[3 * d] = row.x;
        to[3 * d + 1] = row.y;
        to[3 * d + 2] = row.z;
    }
}

/* Each restraint solves its experiment's equations itself, which costs less than a launch. */
HY_KERNEL void hy_orientation_forces(hy_orientation_settings s, int add_sums, hy_layout layout,
                                     HY_GLOBAL const hy_orientation_restraint *restraints,
                                     HY_GLOBAL const float *rows, HY_GLOBAL const double *moments,
                                     HY_GLOBAL const hy_float4 *rotation,
                                     HY_GLOBAL const float *next, HY_GLOBAL const hy_box *box,
                                     HY_GLOBAL const hy_float4 *x, HY_GLOBAL int64_t *wide,
                                     HY_GLOBAL int64_t *sums, HY_GLOBAL float *output, int offset,
                                     HY_GLOBAL const hy_progress *progress,
                                     HY_GLOBAL const float *others)
{
    HY_SUBGROUP(sg);
    const float k = s.force_constant * (1 - next[0]);
    hy_tensor r_f = {{0}};

    if (add_sums && hy_global_id() == 0)
        add_energy(s, k, moments, sums);
    HY_FOR_EACH(n, s.restraints) {
        const hy_orientation_restraint restraint = restraints[n];
        const hy_vec3 unturned = vector_of(restraint, *box, x);
        const hy_vec3 r = hy_rotated(*rotation, 1, unturned);
        double o[HY_ORDER_COMPONENTS];

        fit_order(moments + restraint.experiment * HY_ORIENTATION_MOMENTS, o);

        const hy_vec3 s_r = hy_scale(scale_of(restraint, r), order_times(o, r));
        const float value = hy_dot(s_r, r);
        const hy_vec3 gradient =
            hy_add_scaled(hy_scale(2, s_r), -(2 + restraint.power) * value / hy_norm2(r), r);
        const float of_others =
            others ? (float)value_of(others + others_row(s, hy_step_at(progress, offset), n), o)
                   : 0;
        const float mean = (value + of_others) / (float)s.simulations;
        const float present = mean - restraint.observed;
        const float averaged =
            (float)(value_of(rows + n * HY_ORIENTATION_ROW, o) - restraint.observed);
        const float deviation = s.averaging ? mixed_deviation(present, averaged) : present;
        const hy_vec3 f =
            hy_scale(-k * restraint.weight * deviation, hy_rotated(*rotation, -1, gradient));

        hy_add_wide_force(layout, wide, restraint.first, f);
        hy_add_wide_force(layout, wide, restraint.second, hy_scale(-1, f));
        if (add_sums)
            hy_tensor_add_outer(&r_f, unturned, f);
        if (!add_sums || !output)
            continue;
        output[restraint.place] = restraint.observed + averaged;
        output[s.restraints + restraint.place] = mean;
        if (n == 0 || restraints[n - 1].experiment != restraint.experiment)
            put_order(o, output + 2 * s.restraints + 9 * restraint.experiment);
    }
    hy_virial_add_lanes(sg, sums, &r_f);
}

/* Coordinates between the centres of groups, in four passes: sums over slices of each group,
 * centres, coordinates, and later the forces on the atoms. A group of one slice needs no second
 * pass. Cylinders need the centres of the pulled groups, so the first two passes then run again for
 * them.
 *
 * An atom at a distance r from a cylinder's axis, and at `height` along it, has the weight
 * w = share (1 - r^2 / radius^2)^2. The sums are of grad w, height grad w, w and w height.
 *
 * Cosine weighting (Engin et al., J. Phys. Chem. B 114, 11093) winds an axis of the box into a
 * circle. The sums are of share times cos, sin, cos^2, cos sin and sin^2 of each atom's angle.
 *
 * Units:  nm, rad, kJ/mol.
 * Layout: tables.h; partial is [slices][HY_SLICE_SUMS]; gradients is [coordinates][2
 * HY_PULL_PAIRS]; samples is [steps of a batch][coordinates]. Launch: groups of HY_LANES; one for
 * each slice or group, or any number for the coordinates.
 */
#include "md/bias/variables/coordinate.h"
#include "md/domain/forces.h"
#include "md/domain/progress.h"
#include "md/domain/sums.h"

#define FOR_EACH_LANE(i, first, end) for (int i = (first) + hy_lane(); i < (end); i += HY_LANES)

typedef struct {
    float weight, height;
    hy_vec3 slope; /* grad w */
} cylinder_place;

HY_INLINE cylinder_place place_in_cylinder(hy_vec3 d, hy_vec3 axis, float radius, float share)
{
    const float height = hy_dot(d, axis);
    const hy_vec3 radial = hy_add_scaled(d, -height, axis);
    const float inside = hy_max(1 - hy_norm2(radial) / (radius * radius), 0.0f);
    const cylinder_place place = {share * inside * inside, height,
                                  hy_scale(-4 * share * inside / (radius * radius), radial)};

    return place;
}

HY_INLINE float edge_along(hy_box box, int axis)
{
    return axis == 0 ? box.ax : axis == 1 ? box.by : box.cz;
}

/* The cosine and the sine of a position's angle around that axis of the box. */
HY_INLINE hy_float2 wound(hy_box box, int axis, hy_vec3 x)
{
    const float along = axis == 0 ? x.x : axis == 1 ? x.y : x.z;
    const float angle = 2 * (float)HY_PI * along / edge_along(box, axis);

    return hy_make_float2(hy_cos(angle), hy_sin(angle));
}

/* The point around which a group's atoms are gathered. */
HY_INLINE hy_vec3 gathering_point(int g, HY_GLOBAL const hy_group *groups, int follow, int64_t step,
                                  HY_GLOBAL const hy_coordinate *coordinates,
                                  HY_GLOBAL const hy_vec3 *centres, HY_GLOBAL const hy_float4 *x)
{
    if (groups[g].coordinate >= 0) {
        HY_GLOBAL const hy_coordinate *c = coordinates + groups[g].coordinate;

        return hy_add_scaled(centres[c->group[1]], -hy_pull_reference(c, step), c->axis);
    }
    if (groups[g].cosine_axis >= 0)
        return hy_v3(0, 0, 0);
    return follow ? centres[g] : hy_xyz(x[groups[g].anchor]);
}

/* The parameters that the two kernels of the centres share. `found` may be `centres`. */
#define CENTRE_PARAMETERS                                                                          \
    hy_centre_job job, HY_GLOBAL const hy_group *groups,                                           \
        HY_GLOBAL const hy_coordinate *coordinates, HY_GLOBAL const hy_progress *progress,         \
        HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_float4 *x, HY_GLOBAL double *partial,      \
        HY_GLOBAL const hy_vec3 *centres, HY_GLOBAL hy_vec3 *found, HY_GLOBAL hy_vec3 *remainders, \
        HY_GLOBAL hy_cylinder *cylinders, HY_GLOBAL hy_float2 *waves

/* Returns the centre, and sets the weights of the cosine and the sine in an atom's force. As in
 * GROMACS, that is the gradient of the centre times `spread`: the mean of cos^2 over that of cos,
 * with angles from the centre. GROMACS halves the mixed term, so its factor varies with the slab's
 * place. */
HY_INLINE hy_vec3 cosine_centre(hy_box box, int axis, const double *sum, HY_GLOBAL hy_float2 *wave)
{
    const double c = sum[0];
    const double s = sum[1];
    const double size2 = c * c + s * s;
    const double angle = atan2(s, c);
    const float along = (float)((angle / (2 * HY_PI) + (angle < 0)) * edge_along(box, axis));
    const double spread =
        (sum[2] * c * c + 2 * sum[3] * c * s + sum[4] * s * s) / (size2 * sqrt(size2));
    const double scale = size2 > 0 ? spread / size2 : 0;

    *wave = hy_make_float2((float)(scale * c), (float)(scale * s));
    return hy_v3(axis == 0 ? along : 0, axis == 1 ? along : 0, axis == 2 ? along : 0);
}

HY_INLINE void set_centre(CENTRE_PARAMETERS, int g, const double *sum)
{
    const hy_group group = groups[g];
    const hy_vec3 point = gathering_point(g, groups, job.follow, hy_step_at(progress, job.offset),
                                          coordinates, centres, x);
    hy_vec3 shift = hy_v3((float)sum[0], (float)sum[1], (float)sum[2]);

    (void)partial;
    if (group.cosine_axis >= 0)
        shift = cosine_centre(*box, group.cosine_axis, sum, waves + g);
    if (group.coordinate >= 0) {
        const float inverse = sum[6] > 0 ? (float)(1 / sum[6]) : 0;
        const float height = (float)sum[7] * inverse;
        const hy_vec3 moment = hy_v3((float)sum[3], (float)sum[4], (float)sum[5]);
        const hy_cylinder cylinder = {point, (float)sum[6], height,
                                      hy_scale(inverse, hy_add_scaled(moment, -height, shift))};

        cylinders[group.coordinate] = cylinder;
        shift = hy_scale(height, coordinates[group.coordinate].axis);
    }
    found[g] = hy_add(point, shift);
    /* A constraint's force magnifies even the rounding of that sum. */
    remainders[g] = hy_add(hy_sub(point, hy_add(point, shift)), shift);
}

#define SET_CENTRE(g, sum)                                                                         \
    set_centre(job, groups, coordinates, progress, box, x, partial, centres, found, remainders,    \
               cylinders, waves, g, sum)

HY_KERNEL void hy_pull_sum(CENTRE_PARAMETERS, int first_slice, HY_GLOBAL const hy_slice *slices,
                           HY_GLOBAL const hy_member_share *members, HY_GLOBAL const hy_float4 *v)
{
    hy_await_later();

    HY_SUBGROUP(sg);
    const int index = first_slice + hy_group_id();
    const hy_slice slice = slices[index];
    const hy_group group = groups[slice.group];

    hy_await_previous();
    hy_admit_next();
    const hy_vec3 point = gathering_point(
        slice.group, groups, job.follow, hy_step_at(progress, job.offset), coordinates, centres, x);
    hy_partial sum[HY_SLICE_SUMS] = {0};
    double total[HY_SLICE_SUMS];

    FOR_EACH_LANE(m, slice.first, slice.end) {
        const hy_vec3 at = hy_xyz(x[members[m].atom]);
        hy_vec3 d = hy_separation(*box, at, point);

        if (job.ahead != 0)
            d = hy_add_scaled(d, job.ahead, hy_xyz(v[members[m].atom]));
        hy_vec3 first = hy_scale(members[m].share, d);

        if (group.cosine_axis >= 0) {
            const hy_float2 turn = wound(*box, group.cosine_axis, at);

            first = hy_scale(members[m].share, hy_v3(turn.x, turn.y, turn.x * turn.x));
            sum[3] += members[m].share * turn.x * turn.y;
            sum[4] += members[m].share * turn.y * turn.y;
        } else if (group.coordinate >= 0) {
            const cylinder_place place = place_in_cylinder(d, coordinates[group.coordinate].axis,
                                                           job.radius, members[m].share);

            first = place.slope;
            sum[3] += place.height * first.x;
            sum[4] += place.height * first.y;
            sum[5] += place.height * first.z;
            sum[6] += place.weight;
            sum[7] += place.weight * place.height;
        }
        sum[0] += first.x;
        sum[1] += first.y;
        sum[2] += first.z;
    }
    HY_UNROLL
    for (int i = 0; i < HY_SLICE_SUMS; i++)
        total[i] = hy_subgroup_sum(sg, sum[i]);
    hy_barrier(); /* Every lane has read the centre that lane 0 may now replace. */
    if (hy_lane() != 0)
        return;
    HY_UNROLL
    for (int i = 0; i < HY_SLICE_SUMS; i++)
        partial[index * HY_SLICE_SUMS + i] = total[i];
    if (group.end_slice - group.first_slice == 1)
        SET_CENTRE(slice.group, total);
}

HY_KERNEL void hy_pull_centres(CENTRE_PARAMETERS, int first_group)
{
    hy_await_previous();
    hy_admit_next();

    HY_SUBGROUP(sg);
    const int g = first_group + hy_group_id();
    const hy_group group = groups[g];
    double sum[HY_SLICE_SUMS] = {0};

    FOR_EACH_LANE(slice, group.first_slice, group.end_slice) {
        HY_UNROLL
        for (int i = 0; i < HY_SLICE_SUMS; i++)
            sum[i] += partial[slice * HY_SLICE_SUMS + i];
    }
    HY_UNROLL
    for (int i = 0; i < HY_SLICE_SUMS; i++)
        sum[i] = hy_subgroup_sum_double(sg, sum[i]);
    if (hy_lane() == 0 && group.end_slice - group.first_slice > 1)
        SET_CENTRE(g, sum);
}

/* Starts each coordinate's sample, without a force. */
HY_KERNEL void hy_pull_coordinates(int count, int offset, int module,
                                   HY_GLOBAL const hy_coordinate *coordinates,
                                   HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_vec3 *centres,
                                   HY_GLOBAL const hy_cylinder *cylinders,
                                   HY_GLOBAL hy_progress *progress, HY_GLOBAL hy_vec3 *gradients,
                                   HY_GLOBAL hy_pull_sample *samples)
{
    hy_await_previous();
    hy_admit_next();

    HY_FOR_EACH(n, count) {
        HY_GLOBAL const hy_coordinate *c = coordinates + n;
        HY_GLOBAL hy_vec3 *by_centres = gradients + n * 2 * HY_PULL_PAIRS;
        hy_pull_sample s;

        s.reference = hy_pull_reference(c, hy_step_at(progress, offset));
        s.fault = !c->has_reference || hy_reference_in_range(c->measure, s.reference)
                      ? HY_PULL_SOUND
                      : HY_PULL_OUT_OF_RANGE;
        for (int i = 0; i < 2 * HY_PULL_PAIRS; i++)
            s.centre[i] = centres[c->group[i]];
        hy_separate_groups(c, *box, &s);

        const hy_gradient measured = hy_measure_coordinate(c->measure, c->axis, s.separation);
        const hy_vec3 by_pairs[HY_PULL_PAIRS] = {measured.g0, measured.g1, measured.g2};

        s.value = measured.energy;
        s.force = 0;
        for (int pair = 0; pair < HY_PULL_PAIRS; pair++) {
            by_centres[2 * pair] = hy_scale(-1, by_pairs[pair]);
            by_centres[2 * pair + 1] = by_pairs[pair];
        }
        if (c->measure == HY_MEASURE_CYLINDER) {
            by_centres[1] = hy_add(by_pairs[0], cylinders[n].drag);
            s.fault = cylinders[n].weight > 0 ? s.fault : HY_PULL_EMPTY_CYLINDER;
        }
        samples[(progress->elapsed + offset) * count + n] = s;
        if (s.fault != HY_PULL_SOUND)
            hy_report_failure(progress, offset, module, n);
    }
}

/* As in GROMACS, the virial leaves out what turns or moves an axis, and the whole of a periodic
 * direction; it is f (x) r, which need not be symmetric here. */
HY_INLINE void add_virial(HY_GLOBAL const hy_coordinate *c, HY_GLOBAL const hy_pull_sample *s,
                          HY_GLOBAL const hy_vec3 *by_centres, HY_GLOBAL int64_t *sums)
{
    const int pairs = c->measure == HY_MEASURE_PERIODIC   ? 0
                      : c->measure == HY_MEASURE_RELATIVE ? 1
                                                          : c->pairs;
    hy_tensor f_r = {{0}};

    for (int pair = 0; pair < pairs; pair++)
        hy_tensor_add_outer(&f_r, hy_scale(-s->force, by_centres[2 * pair]), s->separation[pair]);
    for (int i = 0; i < 9; i++)
        hy_sum_add(sums, HY_SUM_VIRIAL + i, -0.5 * f_r.m[i]);
}

HY_KERNEL void
hy_pull_forces(int count, int offset, int virial, hy_layout layout, float radius,
               HY_GLOBAL const hy_slice *slices, HY_GLOBAL const hy_group *groups,
               HY_GLOBAL const hy_member_share *members, HY_GLOBAL const int32_t *uses,
               HY_GLOBAL const hy_coordinate *coordinates, HY_GLOBAL const hy_cylinder *cylinders,
               HY_GLOBAL const hy_float2 *waves, HY_GLOBAL const hy_vec3 *gradients,
               HY_GLOBAL const hy_pull_sample *samples, HY_GLOBAL const hy_progress *progress,
               HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_float4 *x, HY_GLOBAL int64_t *wide,
               HY_GLOBAL int64_t *sums)
{
    hy_await_later();

    const hy_slice slice = slices[hy_group_id()];
    const hy_group group = groups[slice.group];
    hy_vec3 total = hy_v3(0, 0, 0);

    hy_await_previous();
    hy_admit_next();
    samples += (progress->elapsed + offset) * count;
    HY_FOR_EACH(n, virial ? count : 0) {
        add_virial(coordinates + n, samples + n, gradients + n * 2 * HY_PULL_PAIRS, sums);
    }
    for (int use = group.first_use; use < group.end_use; use++)
        total = hy_add_scaled(total, samples[uses[use] / (2 * HY_PULL_PAIRS)].force,
                              gradients[uses[use]]);
    FOR_EACH_LANE(m, slice.first, slice.end) {
        const hy_member_share member = members[m];
        hy_vec3 f = hy_scale(member.share, total);

        if (group.cosine_axis >= 0) {
            const hy_float2 turn = wound(*box, group.cosine_axis, hy_xyz(x[member.atom]));

            f = hy_scale(waves[slice.group].x * turn.x + waves[slice.group].y * turn.y, f);
        } else if (group.coordinate >= 0) {
            const hy_cylinder cylinder = cylinders[group.coordinate];
            const hy_vec3 axis = coordinates[group.coordinate].axis;
            const hy_vec3 d = hy_separation(*box, hy_xyz(x[member.atom]), cylinder.apex);
            const cylinder_place place = place_in_cylinder(d, axis, radius, member.share);
            const float per_weight =
                cylinder.weight > 0 ? hy_dot(total, axis) / cylinder.weight : 0;

            f = hy_scale(per_weight, hy_add_scaled(hy_scale(place.weight, axis),
                                                   place.height - cylinder.height, place.slope));
        }
        if (hy_norm2(f) != 0)
            hy_add_wide_force(layout, wide, member.atom, f);
    }
}

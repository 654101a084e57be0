/* Potentials on the centres of mass of groups, in four passes: sums over slices of each group,
 * centres, coordinates, and forces on the atoms. Cylinders need the centres of the pulled groups,
 * so the first two passes then run again for them.
 *
 * An atom at a distance r from a cylinder's axis, and at `height` along it, has the weight
 * w = share (1 - r^2 / radius^2)^2. The sums are of w, w height, grad w and height grad w.
 *
 * Units:  nm, rad, kJ/mol.
 * Layout: tables.h; partial is [slices][HY_SLICE_SUMS]; forces is [coordinates][2 HY_PULL_PAIRS];
 *         samples is [steps of a batch][coordinates].
 * Launch: groups of HY_LANES; one for each slice or group, or any number for the coordinates.
 */
#include "md/bias/pull/coordinate.h"
#include "md/domain/forces.h"
#include "md/domain/progress.h"
#include "md/domain/sums.h"
#include "system/lambda.h"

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

HY_INLINE int64_t step_now(HY_GLOBAL const hy_progress *progress, int offset)
{
    return progress->first_step + progress->elapsed + offset;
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
    return follow ? centres[g] : hy_xyz(x[groups[g].anchor]);
}

/* Atoms count where their velocity would take them in the time `ahead`. */
HY_KERNEL void hy_pull_sum(int first_slice, int follow, int offset, float radius, float ahead,
                           HY_GLOBAL const hy_slice *slices, HY_GLOBAL const hy_group *groups,
                           HY_GLOBAL const hy_member_share *members,
                           HY_GLOBAL const hy_coordinate *coordinates,
                           HY_GLOBAL const hy_progress *progress, HY_GLOBAL const hy_box *box,
                           HY_GLOBAL const hy_float4 *v, HY_GLOBAL const hy_float4 *x,
                           HY_GLOBAL const hy_vec3 *centres, HY_GLOBAL double *partial)
{
    hy_await_previous();
    hy_admit_next();

    HY_SUBGROUP(sg);
    const int index = first_slice + hy_group_id();
    const hy_slice slice = slices[index];
    const int cylinder = groups[slice.group].coordinate;
    const hy_vec3 point = gathering_point(slice.group, groups, follow, step_now(progress, offset),
                                          coordinates, centres, x);
    hy_partial sum[HY_SLICE_SUMS] = {0};

    FOR_EACH_LANE(m, slice.first, slice.end) {
        hy_vec3 d = hy_separation(*box, hy_xyz(x[members[m].atom]), point);

        if (ahead != 0)
            d = hy_add_scaled(d, ahead, hy_xyz(v[members[m].atom]));
        hy_vec3 first = hy_scale(members[m].share, d);

        if (cylinder >= 0) {
            const cylinder_place place =
                place_in_cylinder(d, coordinates[cylinder].axis, radius, members[m].share);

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
        sum[i] = hy_subgroup_sum(sg, sum[i]);
    if (hy_lane() == 0) {
        HY_UNROLL
        for (int i = 0; i < HY_SLICE_SUMS; i++)
            partial[index * HY_SLICE_SUMS + i] = sum[i];
    }
}

HY_KERNEL void hy_pull_centres(int first_group, int follow, int offset,
                               HY_GLOBAL const hy_group *groups,
                               HY_GLOBAL const hy_coordinate *coordinates,
                               HY_GLOBAL const hy_progress *progress, HY_GLOBAL const hy_float4 *x,
                               HY_GLOBAL const double *partial, HY_GLOBAL const hy_vec3 *centres,
                               HY_GLOBAL hy_vec3 *found, HY_GLOBAL hy_vec3 *remainders,
                               HY_GLOBAL hy_cylinder *cylinders)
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
    if (hy_lane() != 0 || group.first_slice == group.end_slice)
        return;

    const hy_vec3 point =
        gathering_point(g, groups, follow, step_now(progress, offset), coordinates, centres, x);
    hy_vec3 shift = hy_v3((float)sum[0], (float)sum[1], (float)sum[2]);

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

/* Sets the sample's force, and returns the energy and its derivative by lambda. */
HY_INLINE hy_float2 apply_potential(HY_GLOBAL const hy_coordinate *c, float lambda,
                                    hy_pull_sample *s)
{
    const float slope = c->slope + lambda * c->slope_change;
    const float k = c->k + lambda * c->k_change;
    float deviation = s->value - s->reference;

    if (c->measure == HY_MEASURE_DIHEDRAL)
        deviation = hy_principal_angle(deviation);
    if ((deviation < 0 ? c->flat_below : c->flat_above) ||
        (c->measure == HY_MEASURE_DISTANCE && s->value == 0))
        deviation = 0;
    s->force = -slope - k * deviation;
    return hy_make_float2(slope * s->value + 0.5f * k * deviation * deviation,
                          c->slope_change * s->value + 0.5f * c->k_change * deviation * deviation);
}

HY_KERNEL void hy_pull_coordinates(int count, int offset, int add_sums, int term, int module,
                                   hy_lambda_path path, HY_GLOBAL const double *lambdas,
                                   HY_GLOBAL const hy_coordinate *coordinates,
                                   HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_vec3 *centres,
                                   HY_GLOBAL const hy_cylinder *cylinders,
                                   HY_GLOBAL hy_progress *progress, HY_GLOBAL hy_vec3 *forces,
                                   HY_GLOBAL hy_pull_sample *samples, HY_GLOBAL int64_t *sums)
{
    hy_await_previous();
    hy_admit_next();

    const int age = progress->elapsed + offset;
    const float lambda = (float)hy_lambda_along(path, lambdas, step_now(progress, offset));

    HY_FOR_EACH(n, count) {
        HY_GLOBAL const hy_coordinate *c = coordinates + n;
        HY_GLOBAL hy_vec3 *on_groups = forces + n * 2 * HY_PULL_PAIRS;
        hy_tensor f_r = {{0}};
        hy_pull_sample s;

        s.reference = hy_pull_reference(c, step_now(progress, offset));
        s.fault =
            hy_reference_in_range(c->measure, s.reference) ? HY_PULL_SOUND : HY_PULL_OUT_OF_RANGE;
        for (int i = 0; i < 2 * HY_PULL_PAIRS; i++)
            s.centre[i] = centres[c->group[i]];
        hy_separate_groups(c, *box, &s);

        const hy_gradient measured = hy_measure_coordinate(c->measure, c->axis, s.separation);
        const hy_vec3 gradients[HY_PULL_PAIRS] = {measured.g0, measured.g1, measured.g2};
        s.value = measured.energy;
        const hy_float2 energy = apply_potential(c, lambda, &s);

        /* As in GROMACS, the virial leaves out what turns or moves an axis, and the whole of a
         * periodic direction; it is f (x) r, which need not be symmetric here. */
        const int virial_pairs = c->measure == HY_MEASURE_PERIODIC   ? 0
                                 : c->measure == HY_MEASURE_RELATIVE ? 1
                                                                     : c->pairs;
        for (int pair = 0; pair < HY_PULL_PAIRS; pair++) {
            const hy_vec3 f = hy_scale(s.force, gradients[pair]);

            on_groups[2 * pair] = hy_scale(-1, f);
            on_groups[2 * pair + 1] = f;
            if (pair < virial_pairs)
                hy_tensor_add_outer(&f_r, f, s.separation[pair]);
        }
        if (c->measure == HY_MEASURE_CYLINDER) {
            on_groups[1] = hy_add_scaled(on_groups[1], s.force, cylinders[n].drag);
            s.fault = cylinders[n].weight > 0 ? s.fault : HY_PULL_EMPTY_CYLINDER;
        }
        samples[age * count + n] = s;
        if (s.fault != HY_PULL_SOUND)
            hy_report_failure(progress, offset, module, n);
        for (int i = 0; i < 9 && add_sums; i++)
            hy_sum_add(sums, HY_SUM_VIRIAL + i, -0.5 * f_r.m[i]);
        if (add_sums) {
            hy_sum_add(sums, term, energy.x);
            hy_sum_add(sums, HY_SUM_PULL_SLOPE, energy.y);
        }
    }
}

HY_KERNEL void
hy_pull_forces(hy_layout layout, float radius, HY_GLOBAL const hy_slice *slices,
               HY_GLOBAL const hy_group *groups, HY_GLOBAL const hy_member_share *members,
               HY_GLOBAL const int32_t *uses, HY_GLOBAL const hy_coordinate *coordinates,
               HY_GLOBAL const hy_cylinder *cylinders, HY_GLOBAL const hy_vec3 *forces,
               HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_float4 *x, HY_GLOBAL int64_t *wide)
{
    hy_await_previous();

    const hy_slice slice = slices[hy_group_id()];
    const hy_group group = groups[slice.group];
    hy_vec3 total = hy_v3(0, 0, 0);

    for (int use = group.first_use; use < group.end_use; use++)
        total = hy_add(total, forces[uses[use]]);
    FOR_EACH_LANE(m, slice.first, slice.end) {
        const hy_member_share member = members[m];
        hy_vec3 f = hy_scale(member.share, total);

        if (group.coordinate >= 0) {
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

/* The potentials of enforced rotation, which all have the form
 *
 *     V = sum over slabs n and atoms i of  w_i g_n(x_i) U(x_i - c_n, R(t) (y_i - b_n)).
 *
 * y is the reference, R its turn, w an atom's weight and g a slab's Gaussian along the axis, or 1
 * for a whole group. c and b are the pivot, or else the centres of x and y, weighted by w g.
 *
 * Layout: tables.h; samples is [places][slabs], and scans is [places][job.scans].
 * Launch: hy_rotation_slabs with a summing group for each slab; the forces with any grid.
 */
#include "md/bias/rotation/tables.h"
#include "md/bias/whole/image.h"
#include "md/domain/forces.h"
#include "md/domain/group_sums.h"
#include "md/domain/progress.h"

#define ON_AXIS 1e-14f /* nm^2. Nearer than this, an atom has no direction from the axis. */

/* U(d, r), and its gradient by d. */
typedef struct {
    float energy;
    hy_vec3 gradient;
} spring;

HY_INLINE spring spring_of(const hy_rotor *rotor, hy_vec3 d, hy_vec3 r)
{
    spring u = {0, {0, 0, 0}};

    if (rotor->form == HY_ROTOR_ISOTROPIC || rotor->form == HY_ROTOR_PARALLEL) {
        const hy_vec3 stretch = rotor->form == HY_ROTOR_ISOTROPIC
                                    ? hy_sub(d, r)
                                    : hy_across_axis(rotor->axis, hy_sub(d, r));

        u.energy = 0.5f * rotor->k * hy_norm2(stretch);
        u.gradient = hy_scale(rotor->k, stretch);
        return u;
    }
    /* U = k/2 (d . (axis x r))^2 over the square of r's distance from the axis, or of d's. */
    const bool second = rotor->form == HY_ROTOR_RADIAL_2;
    const hy_vec3 tangent = hy_cross(rotor->axis, r);
    const hy_vec3 radial = hy_across_axis(rotor->axis, d);
    const float square = second ? hy_norm2(radial) + rotor->epsilon : hy_norm2(tangent);
    const float area = hy_dot(tangent, d);
    const float ratio = square > ON_AXIS ? area / square : 0.0f;

    u.energy = 0.5f * rotor->k * area * ratio;
    u.gradient = hy_scale(rotor->k * ratio, hy_add_scaled(tangent, second ? -ratio : 0.0f, radial));
    return u;
}

/* An atom as one slab sees it. */
typedef struct {
    float share, gaussian;
    float log_slope; /* Of the Gaussian, along the axis. */
    bool in_reach;
    hy_vec3 d, y; /* From the centres; y is not turned yet. */
} slab_atom;

HY_INLINE slab_atom view_atom(const hy_rotor *rotor, hy_slab slab, hy_slab_state state,
                              hy_rotor_member member, hy_vec3 x)
{
    const float negligible = 8; /* In widths. */
    const float sigma = HY_SLAB_SIGMA * rotor->slab_distance;
    const hy_vec3 from_origin = hy_sub(x, state.origin);
    const float height = hy_dot(from_origin, rotor->axis) - slab.plane;
    slab_atom a = {member.share,
                   1,
                   0,
                   true,
                   hy_sub(from_origin, state.centre),
                   hy_sub(member.reference, slab.reference_centre)};

    if (!slab.is_whole) {
        a.log_slope = -height / (sigma * sigma);
        a.in_reach = hy_abs(height) <= rotor->reach;
        a.gaussian = a.in_reach || hy_abs(height) < negligible * sigma
                         ? HY_SLAB_PEAK * hy_exp(0.5f * height * a.log_slope)
                         : 0.0f;
    }
    return a;
}

/* What one slab contributes, both directly and through the atom's part in the slab's centre. */
HY_INLINE hy_vec3 force_on(const hy_rotor *rotor, hy_slab_state state, slab_atom a, spring u)
{
    const hy_vec3 direct = hy_add_scaled(u.gradient, a.log_slope * u.energy, rotor->axis);
    const hy_vec3 by_centre =
        hy_add_scaled(state.gradient, a.log_slope * hy_dot(state.gradient, a.d), rotor->axis);
    const float centre_moves = rotor->has_pivot ? 0.0f : 1 / state.share;

    return hy_scale(a.share * a.gaussian, hy_add_scaled(hy_scale(centre_moves, by_centre),
                                                        -rotor->weight_per_share, direct));
}

/* All that is needed to look at the atoms of a group. */
typedef struct {
    hy_rotor rotor;
    double angle;
    hy_turn turn;
    hy_box box;
    HY_GLOBAL const hy_rotor_member *members;
    HY_GLOBAL const hy_vec3 *x;
} scene;

HY_INLINE scene make_scene(hy_rotor rotor, double time, hy_box box,
                           HY_GLOBAL const hy_rotor_member *members, HY_GLOBAL const hy_vec3 *x)
{
    const scene s = {rotor, rotor.rate * time, hy_turn_by(rotor.rate * time), box, members, x};

    return s;
}

HY_INLINE double time_of(hy_rotation_job job, HY_GLOBAL const hy_progress *progress)
{
    return job.time_of_step_0 + job.dt * (double)hy_step_at(progress, job.offset);
}

/* With a pivot, an atom counts at its image nearest to its reference. */
HY_INLINE hy_vec3 position_of(const scene *s, int m)
{
    if (!s->rotor.has_pivot)
        return s->x[m];

    const hy_vec3 r = hy_turned(s->rotor.axis, s->turn, s->members[m].reference);

    return hy_image_near(s->box, s->x[m], hy_add(s->rotor.pivot, r));
}

HY_INLINE slab_atom look_at(const scene *s, hy_slab slab, hy_slab_state state, int m)
{
    return view_atom(&s->rotor, slab, state, s->members[m], position_of(s, m));
}

HY_INLINE spring spring_at(const scene *s, hy_turn turn, slab_atom a)
{
    return spring_of(&s->rotor, a.d, hy_turned(s->rotor.axis, turn, a.y));
}

HY_INLINE float weight_of(const scene *s, slab_atom a)
{
    return a.in_reach ? s->rotor.weight_per_share * a.share * a.gaussian : 0.0f;
}

/* The cosine and the sine of the angle from r to d around the axis, times both their radii. */
HY_INLINE hy_turn turn_between(hy_vec3 axis, hy_vec3 r, hy_vec3 d)
{
    const hy_turn turn = {hy_dot(hy_across_axis(axis, r), d), hy_dot(hy_cross(axis, r), d)};

    return turn;
}

/* The turn around the axis that best lays the reference on the atoms. */
HY_INLINE float fit_angle(HY_LOCAL hy_group_sums *room, const scene *s, hy_slab slab,
                          hy_slab_state state)
{
    hy_partial means[7] = {0}, products[2] = {0};

    HY_FOR_EACH_IN_GROUP(m, s->rotor.first, s->rotor.end) {
        const slab_atom a = look_at(s, slab, state, m);

        hy_accumulate(means, weight_of(s, a), a.d);
        hy_accumulate(means + 3, weight_of(s, a), a.y);
        means[6] += weight_of(s, a);
    }
    hy_sum_over_group(room, means, 7);
    HY_FOR_EACH_IN_GROUP(m, s->rotor.first, s->rotor.end) {
        const slab_atom a = look_at(s, slab, state, m);
        const hy_vec3 d = hy_sub(a.d, hy_accumulated(means, 1 / means[6]));
        const hy_vec3 y = hy_sub(a.y, hy_accumulated(means + 3, 1 / means[6]));
        const hy_turn turn = turn_between(s->rotor.axis, y, d);
        const float scale =
            s->rotor.fits_unit ? hy_sqrt(hy_norm2(y) / hy_max(hy_norm2(d), ON_AXIS)) : 1.0f;

        products[0] += scale * weight_of(s, a) * turn.cosine;
        products[1] += scale * weight_of(s, a) * turn.sine;
    }
    hy_sum_over_group(room, products, 2);
    return hy_atan2((float)products[1], (float)products[0]);
}

/* The torque, and the mean of the atoms' angles from the reference, weighted by their radii. */
HY_INLINE void measure(HY_LOCAL hy_group_sums *room, const scene *s, hy_slab slab,
                       hy_slab_state state, hy_slab_sample *sample)
{
    const hy_vec3 axis = s->rotor.axis;
    hy_partial sums[3] = {0};

    HY_FOR_EACH_IN_GROUP(m, s->rotor.first, s->rotor.end) {
        const slab_atom a = look_at(s, slab, state, m);
        const hy_vec3 f = force_on(&s->rotor, state, a, spring_at(s, s->turn, a));
        const hy_turn turn =
            turn_between(axis, s->rotor.measures_total ? a.y : hy_turned(axis, s->turn, a.y), a.d);
        const float radius = hy_sqrt(hy_norm2(hy_across_axis(axis, a.d)));

        sums[0] += a.in_reach ? hy_dot(axis, hy_cross(a.d, f)) : 0.0f;
        sums[1] += radius * hy_atan2(turn.sine, turn.cosine);
        sums[2] += radius;
    }
    hy_sum_over_group(room, sums, 3);
    sample->torque = (float)sums[0];
    sample->angle = sums[2] > 0 ? (float)(sums[1] / sums[2]) : 0.0f;
}

HY_INLINE void scan_energy(HY_LOCAL hy_group_sums *room, const scene *s, hy_slab slab,
                           hy_slab_state state, HY_GLOBAL float *energies)
{
    for (int i = 0; i < s->rotor.scan_count; i++) {
        const float beside =
            s->rotor.scan_step * ((float)i - 0.5f * (float)(s->rotor.scan_count - 1));
        const hy_turn turn = hy_turn_by(s->angle + beside);
        hy_partial energy = 0;

        HY_FOR_EACH_IN_GROUP(m, s->rotor.first, s->rotor.end) {
            const slab_atom a = look_at(s, slab, state, m);

            energy += weight_of(s, a) * spring_at(s, turn, a).energy;
        }
        hy_sum_over_group(room, &energy, 1);
        if (hy_local_id() == 0)
            energies[i] = (float)energy;
        hy_barrier();
    }
}

/* Sets the state but for its gradient, and returns how many atoms are within reach. */
HY_INLINE int find_centre(HY_LOCAL hy_group_sums *room, const scene *s, hy_slab slab,
                          hy_slab_state *state)
{
    hy_partial origin[3] = {0}, sums[5] = {0};

    if (s->rotor.is_centred) {
        HY_FOR_EACH_IN_GROUP(m, s->rotor.first, s->rotor.end)
            hy_accumulate(origin, s->members[m].share, s->x[m]);
        hy_sum_over_group(room, origin, 3);
    }
    state->origin = hy_accumulated(origin, 1);
    HY_FOR_EACH_IN_GROUP(m, s->rotor.first, s->rotor.end) {
        const slab_atom a = view_atom(&s->rotor, slab, *state, s->members[m], s->x[m]);

        hy_accumulate(sums, a.share * a.gaussian, a.d);
        sums[3] += a.share * a.gaussian;
        sums[4] += a.in_reach ? 1.0f : 0.0f;
    }
    hy_sum_over_group(room, sums, 5);
    state->share = (float)sums[3];
    state->centre =
        s->rotor.has_pivot ? s->rotor.pivot : hy_accumulated(sums, sums[3] > 0 ? 1 / sums[3] : 0);
    return sums[3] > 0 ? (int)sums[4] : 0;
}

HY_KERNEL void hy_rotation_slabs(hy_rotation_job job, HY_GLOBAL const hy_rotor *rotors,
                                 HY_GLOBAL const hy_slab *slabs,
                                 HY_GLOBAL const hy_rotor_member *members,
                                 HY_GLOBAL const hy_vec3 *x, HY_GLOBAL const hy_box *box,
                                 HY_GLOBAL const hy_progress *progress,
                                 HY_GLOBAL hy_slab_state *states, HY_GLOBAL hy_slab_sample *samples,
                                 HY_GLOBAL float *scans, HY_GLOBAL int64_t *sums)
{
    hy_await_previous();

    HY_SHARED hy_group_sums room;
    const hy_slab slab = slabs[hy_group_id()];
    const scene s = make_scene(rotors[slab.rotor], time_of(job, progress), *box, members, x);
    const int age = progress->elapsed + job.offset;
    const int place = hy_rotation_sample_place(job.interval, age);
    const bool has_output =
        job.interval > 0 && (age == 0 || hy_step_at(progress, job.offset) % job.interval == 0);
    hy_slab_state state = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, 0};
    const int atoms = find_centre(&room, &s, slab, &state);
    const bool acts = atoms > 0 && (!slab.is_whole || s.rotor.slab_count == 0);
    hy_partial totals[4] = {0};

    HY_FOR_EACH_IN_GROUP(m, s.rotor.first, acts ? s.rotor.end : 0) {
        const slab_atom a = look_at(&s, slab, state, m);
        const spring u = spring_at(&s, s.turn, a);

        hy_accumulate(totals, weight_of(&s, a), u.gradient);
        totals[3] += weight_of(&s, a) * u.energy;
    }
    hy_sum_over_group(&room, totals, 4);
    state.gradient = hy_accumulated(totals, 1);

    hy_slab_sample sample = {state.centre, (float)totals[3], 0, 0, atoms};

    if (has_output && acts)
        measure(&room, &s, slab, state, &sample);
    hy_barrier();
    if (has_output && acts)
        scan_energy(&room, &s, slab, state, scans + place * job.scans + slab.first_scan);
    hy_barrier();
    if (has_output && atoms > 0 && s.rotor.slab_count > 0) {
        sample.angle = fit_angle(&room, &s, slab, state);
        hy_barrier();
    }
    hy_barrier();
    if (hy_local_id() == 0) {
        states[hy_group_id()] = state;
        if (has_output)
            samples[place * job.slabs + hy_group_id()] = sample;
        if (job.term >= 0)
            hy_sum_add(sums, job.term, totals[3]);
    }
}

HY_KERNEL void hy_rotation_forces(hy_rotation_job job, hy_layout layout, int count,
                                  HY_GLOBAL const hy_rotor *rotors, HY_GLOBAL const hy_slab *slabs,
                                  HY_GLOBAL const hy_rotor_member *members,
                                  HY_GLOBAL const int32_t *atom, HY_GLOBAL const hy_vec3 *x,
                                  HY_GLOBAL const hy_box *box,
                                  HY_GLOBAL const hy_slab_state *states,
                                  HY_GLOBAL hy_progress *progress, HY_GLOBAL int64_t *wide)
{
    hy_await_previous();

    HY_FOR_EACH(m, count) {
        const scene s =
            make_scene(rotors[members[m].rotor], time_of(job, progress), *box, members, x);
        int first = s.rotor.whole, last = s.rotor.whole;
        hy_vec3 f = hy_v3(0, 0, 0);

        if (s.rotor.slab_count > 0) {
            const float height = hy_dot(hy_sub(x[m], states[first].origin), s.rotor.axis);
            const float place = height / s.rotor.slab_distance - (float)s.rotor.first_number;
            const float reach = s.rotor.reach / s.rotor.slab_distance;

            if (!(place - reach > -1 && place + reach < (float)s.rotor.slab_count)) {
                hy_report_failure(progress, job.offset, job.module, members[m].rotor);
                continue;
            }
            first += 1 + hy_imax((int)(place - reach), 0);
            last += 1 + hy_imin((int)(place + reach) + 1, s.rotor.slab_count - 1);
        }
        for (int n = first; n <= last; n++) {
            const slab_atom a = look_at(&s, slabs[n], states[n], m);

            if (a.in_reach && states[n].share > 0)
                f = hy_add(f, force_on(&s.rotor, states[n], a, spring_at(&s, s.turn, a)));
        }
        hy_add_wide_force(layout, wide, atom[m], f);
    }
}

/* The flooding forces and the constraints of one group of essential dynamics.
 *
 * As in GROMACS, masses weigh the centre of the fit but not its turn, and neither forces nor
 * corrections allow for how they change the fit.
 *
 * Layout: tables.h. `whole`, `atom` and `displacements` go with the sites; `along` has a number for
 *         each vector; samples is [places][sample_size].
 * Launch: one summing group.
 */
#include "md/bias/essential/tables.h"
#include "md/domain/forces.h"
#include "md/domain/group_sums.h"
#include "md/domain/progress.h"

enum { AT_A_TIME = 6 }; /* Vectors that one pass over the atoms projects on. */

typedef struct {
    hy_subspace g;
    int64_t step;
    HY_GLOBAL const hy_site *sites;
    HY_GLOBAL const hy_vec3 *components, *whole;
    HY_GLOBAL const hy_vector_setting *settings;
    HY_GLOBAL hy_vec3 *displacements;
    /* The projections, and then the force or the correction along each vector. */
    HY_GLOBAL float *along;
    HY_GLOBAL double *memory;
    HY_GLOBAL float *sample; /* It is written only in a step with output. */
    bool has_output;
} view;

HY_INLINE view make_view(hy_subspace g, int offset, HY_GLOBAL const hy_progress *progress,
                         HY_GLOBAL const hy_site *sites, HY_GLOBAL const hy_vec3 *components,
                         HY_GLOBAL const hy_vec3 *whole,
                         HY_GLOBAL const hy_vector_setting *settings,
                         HY_GLOBAL hy_vec3 *displacements, HY_GLOBAL float *along,
                         HY_GLOBAL double *memory, HY_GLOBAL float *samples)
{
    const int64_t step = hy_step_at(progress, offset);
    const int place = g.interval > 0 ? (progress->elapsed + offset) / g.interval : 0;
    const view v = {g,
                    step,
                    sites,
                    components + g.first_component,
                    whole,
                    settings,
                    displacements + g.first_average,
                    along,
                    memory + g.memory,
                    samples + place * g.sample_size + g.sample,
                    g.interval > 0 && step % g.interval == 0};

    return v;
}

HY_INLINE hy_vec3 component(const view *v, int vector, int i)
{
    return v->components[(int64_t)(vector - v->g.first_vector[0]) * v->g.averages + i];
}

HY_INLINE HY_GLOBAL double *centre_of(const view *v, int vector)
{
    return v->memory + HY_MEMORY_HEAD + vector - v->g.first_vector[0];
}

HY_INLINE HY_GLOBAL float *sample_of(const view *v, int vector)
{
    return v->sample + HY_SAMPLE_HEAD + (vector - v->g.first_vector[0]) * HY_SAMPLE_OF_VECTOR;
}

/* Positions are taken from the first, which keeps the sums small. `turn` is room for 4 floats. */
HY_INLINE hy_fit find_fit(HY_LOCAL hy_group_sums *room, HY_LOCAL float *turn, const view *v)
{
    const hy_vec3 anchor = v->whole[v->g.first_fitted];
    hy_partial sums[12] = {0}, reference[3] = {0};
    hy_fit fit;

    HY_FOR_EACH_IN_GROUP(i, 0, v->g.references) {
        const hy_site site = v->sites[v->g.first_reference + i];
        const hy_vec3 d = hy_sub(v->whole[v->g.first_fitted + i], anchor);

        hy_accumulate(sums, d.x, site.x);
        hy_accumulate(sums + 3, d.y, site.x);
        hy_accumulate(sums + 6, d.z, site.x);
        hy_accumulate(sums + 9, site.weight, d);
        hy_accumulate(reference, 1, site.x);
    }
    hy_sum_over_group(room, sums, 12);
    hy_sum_over_group(room, reference, 3);
    if (hy_local_id() == 0) {
        double products[9];

        HY_UNROLL
        for (int i = 0; i < 9; i++)
            products[i] = sums[i] - (double)sums[9 + i / 3] * reference[i % 3];

        const hy_float4 q = hy_best_rotation(products);

        turn[0] = q.x;
        turn[1] = q.y;
        turn[2] = q.z;
        turn[3] = q.w;
    }
    hy_barrier();
    fit.centre = hy_add(anchor, hy_accumulated(sums + 9, 1));
    fit.turn = hy_make_float4(turn[0], turn[1], turn[2], turn[3]);
    return fit;
}

/* Also writes the distance from the reference to that place in the sample. */
HY_INLINE void find_displacements(HY_LOCAL hy_group_sums *room, const view *v, hy_fit fit, int rmsd)
{
    hy_partial squares = 0;

    HY_FOR_EACH_IN_GROUP(i, 0, v->g.averages)
        v->displacements[i] = hy_displacement(fit, v->sites[v->g.first_average + i],
                                              v->whole[v->g.first_average + i]);
    if (v->has_output) {
        HY_FOR_EACH_IN_GROUP(i, 0, v->g.references)
            squares += hy_norm2(hy_sub(hy_fitted(fit, v->whole[v->g.first_fitted + i]),
                                       v->sites[v->g.first_reference + i].x));
        hy_sum_over_group(room, &squares, 1);
        if (hy_local_id() == 0)
            v->sample[rmsd] = hy_sqrt((float)squares / (float)v->g.references);
        hy_barrier();
    }
}

/* Sets `along` for those vectors. The first work-item writes it, and may go on to use it. */
HY_INLINE void project(HY_LOCAL hy_group_sums *room, const view *v, int first, int end)
{
    for (; first < end; first += AT_A_TIME) {
        hy_partial sums[AT_A_TIME] = {0};

        HY_FOR_EACH_IN_GROUP(i, 0, v->g.averages) {
            HY_UNROLL
            for (int k = 0; k < AT_A_TIME; k++)
                sums[k] +=
                    hy_dot(component(v, hy_imin(first + k, end - 1), i), v->displacements[i]);
        }
        hy_sum_over_group(room, sums, AT_A_TIME);
        HY_UNROLL
        for (int k = 0; k < AT_A_TIME; k++)
            if (hy_local_id() == 0 && first + k < end)
                v->along[first + k] = (float)sums[k];
        hy_barrier();
    }
}

/* An atom's part of the sum of those vectors, each times its number in `along`. */
HY_INLINE hy_vec3 combine(const view *v, int first, int end, int i)
{
    hy_vec3 sum = hy_v3(0, 0, 0);

    for (int k = first; k < end; k++)
        sum = hy_add_scaled(sum, v->along[k], component(v, k, i));
    return sum;
}

/* Flooding */

HY_INLINE double flooding_centre(const view *v, int k)
{
    return *centre_of(v, k) + (double)v->step * v->settings[k].centre_step;
}

/* Returns the new strength. */
HY_INLINE double adapt(const view *v, double potential)
{
    const double rate = fabs(v->g.tau) > 1e-8 ? v->g.dt / v->g.tau : 0;
    HY_GLOBAL double *m = v->memory;

    m[HY_STRENGTH] = m[HY_STRENGTH_BEFORE] + rate * (v->g.wanted_depth - m[HY_DEPTH_BEFORE]);
    if (rate != 0 && v->g.width_squared < 0 && m[HY_STRENGTH] > -1e-8)
        m[HY_STRENGTH] = 0; /* An inverted Gaussian must not become a hill. */
    m[HY_DEPTH] = m[HY_DEPTH_BEFORE] + rate * (potential - m[HY_DEPTH_BEFORE]);
    return m[HY_STRENGTH];
}

/* Turns the projections into forces. With s the sum of size (p - centre)^2, the potential is
 * E exp(-kT s / (2 E alpha^2)), or -E s / 2 if it is harmonic. */
HY_INLINE void flood(const view *v)
{
    const int first = v->g.first_vector[HY_FLOOD], end = v->g.first_vector[HY_USES];
    HY_GLOBAL double *m = v->memory;
    double squares = 0, potential = 0, stiffness = 0;

    if (m[HY_ADAPTED_STEP] != (double)v->step) {
        m[HY_STRENGTH_BEFORE] = m[HY_STRENGTH];
        m[HY_DEPTH_BEFORE] = m[HY_DEPTH];
        m[HY_ADAPTED_STEP] = (double)v->step;
    }
    for (int k = first; k < end; k++) {
        const double stretch = v->along[k] - flooding_centre(v, k);

        squares += v->settings[k].size * stretch * stretch;
    }
    if (v->g.harmonic && !v->g.constant_force) {
        potential = -0.5 * m[HY_STRENGTH_BEFORE] * squares;
        stiffness = adapt(v, potential);
    } else if (!v->g.constant_force) {
        const double height = m[HY_STRENGTH_BEFORE], decay = v->g.kt / v->g.width_squared;

        potential = height != 0 ? height * exp(-0.5 * decay * squares / height) : 0;
        const double strength = adapt(v, potential);

        stiffness = strength != 0 ? decay * potential / strength : 0;
    }
    for (int k = first; k < end; k++) {
        const double stretch = v->along[k] - flooding_centre(v, k);
        const double force = v->settings[k].size * (v->g.constant_force ? 1 : stiffness * stretch);

        if (v->has_output) {
            sample_of(v, k)[HY_SAMPLE_PROJECTION] = v->along[k];
            sample_of(v, k)[HY_SAMPLE_CENTRE] = (float)flooding_centre(v, k);
            sample_of(v, k)[HY_SAMPLE_FORCE] = (float)force;
        }
        v->along[k] = (float)force;
    }
    if (v->has_output) {
        v->sample[HY_SAMPLE_POTENTIAL] = (float)potential;
        v->sample[HY_SAMPLE_STRENGTH] = (float)m[HY_STRENGTH];
        v->sample[HY_SAMPLE_DEPTH] = (float)m[HY_DEPTH];
    }
}

HY_KERNEL void
hy_essential_flood(hy_subspace g, int offset, HY_GLOBAL const hy_progress *progress,
                   HY_GLOBAL const hy_site *sites, HY_GLOBAL const hy_vec3 *components,
                   HY_GLOBAL const hy_vec3 *whole, HY_GLOBAL const hy_vector_setting *settings,
                   HY_GLOBAL hy_vec3 *displacements, HY_GLOBAL float *along,
                   HY_GLOBAL double *memory, HY_GLOBAL float *samples,
                   HY_GLOBAL const int32_t *atom, hy_layout layout, HY_GLOBAL int64_t *wide)
{
    hy_await_previous();

    HY_SHARED hy_group_sums room;
    HY_SHARED float turn[4];
    const view v = make_view(g, offset, progress, sites, components, whole, settings, displacements,
                             along, memory, samples);
    const int first = g.first_vector[HY_FLOOD], end = g.first_vector[HY_USES];
    const hy_fit fit = find_fit(&room, turn, &v);

    find_displacements(&room, &v, fit, HY_SAMPLE_FLOODING_RMSD);
    project(&room, &v, first, end);
    if (hy_local_id() == 0)
        flood(&v);
    hy_barrier();
    HY_FOR_EACH_IN_GROUP(i, 0, g.averages) {
        const hy_vec3 f = hy_scale(sites[g.first_average + i].weight, combine(&v, first, end, i));

        hy_add_wide_force(layout, wide, atom[g.first_average + i], hy_rotated(fit.turn, -1, f));
    }
}

/* Constraints. Each turns the projections into the corrections that they need. */

HY_INLINE void hold_linearly(const view *v, int use, int first, int end)
{
    for (int k = first; k < end; k++) {
        const double size = v->settings[k].size, projection = v->along[k];
        HY_GLOBAL double *centre = centre_of(v, k);

        if (use == HY_LINACC && !((projection - *centre) * size < 0))
            *centre = projection;
        v->along[k] =
            (float)(*centre + (use == HY_LINFIX ? (double)(v->step + 1) * size : 0) - projection);
    }
}

/* Whether an expansion starts again, from where the atoms now are. */
HY_INLINE bool begins_cycle(const view *v, int use)
{
    const bool is_due = v->g.cycle_steps > 0 && v->step % v->g.cycle_steps == 0;
    HY_GLOBAL double *earlier = v->memory + HY_EARLIER_RADIUS;

    if (use != HY_RADACC)
        return use == HY_RADFIX && is_due;
    if (v->step % HY_RADACC_CYCLE != 0) {
        *earlier = is_due ? -1e5 : *earlier; /* A new cycle is spared at its first look. */
        return is_due;
    }

    const bool begins = is_due || v->memory[HY_RADIUS_OF_RADACC] - *earlier < v->g.least_growth;

    *earlier = begins ? 0 : v->memory[HY_RADIUS_OF_RADACC];
    return begins;
}

HY_INLINE void hold_radius(const view *v, int use, int first, int end)
{
    const bool begins = begins_cycle(v, use);
    HY_GLOBAL double *radius = v->memory + HY_RADIUS_OF_RADFIX + use - HY_RADFIX;
    double squares = 0;

    for (int k = first; k < end; k++) {
        if (begins)
            *centre_of(v, k) = v->along[k];
        squares += (v->along[k] - *centre_of(v, k)) * (v->along[k] - *centre_of(v, k));
    }

    const double distance = sqrt(squares), before = begins ? 0 : *radius;

    *radius = use == HY_RADFIX   ? before + v->settings[first].size
              : use == HY_RADACC ? fmax(before, distance)
                                 : fmin(before, distance);
    for (int k = first; k < end; k++)
        v->along[k] =
            distance > 0 ? (float)((*radius / distance - 1) * (v->along[k] - *centre_of(v, k))) : 0;
}

HY_KERNEL void hy_essential_constrain(
    hy_subspace g, int offset, HY_GLOBAL const hy_progress *progress,
    HY_GLOBAL const hy_site *sites, HY_GLOBAL const hy_vec3 *components,
    HY_GLOBAL const hy_vec3 *whole, HY_GLOBAL const hy_vector_setting *settings,
    HY_GLOBAL hy_vec3 *displacements, HY_GLOBAL float *along, HY_GLOBAL double *memory,
    HY_GLOBAL float *samples, HY_GLOBAL const int32_t *atom, HY_GLOBAL const int32_t *slot_of,
    HY_GLOBAL hy_float4 *x, HY_GLOBAL hy_float4 *sorted_x, HY_GLOBAL hy_float4 *velocity)
{
    hy_await_previous();

    HY_SHARED hy_group_sums room;
    HY_SHARED float turn[4];
    const view v = make_view(g, offset, progress, sites, components, whole, settings, displacements,
                             along, memory, samples);
    const int first_held = g.first_vector[HY_LINFIX], end_held = g.first_vector[HY_FLOOD];
    const bool holds = first_held < end_held && v.step >= g.free_steps;

    if (!holds && !v.has_output)
        return;

    const hy_fit fit = find_fit(&room, turn, &v);

    find_displacements(&room, &v, fit, HY_SAMPLE_RMSD);
    for (int use = HY_LINFIX; use < (holds ? HY_FLOOD : HY_LINFIX); use++) {
        const int first = g.first_vector[use], end = g.first_vector[use + 1];

        project(&room, &v, first, end);
        if (hy_local_id() == 0 && first < end && use < HY_RADFIX)
            hold_linearly(&v, use, first, end);
        else if (hy_local_id() == 0 && first < end)
            hold_radius(&v, use, first, end);
        hy_barrier();
        HY_FOR_EACH_IN_GROUP(i, 0, first < end ? g.averages : 0)
            v.displacements[i] = hy_add(v.displacements[i], combine(&v, first, end, i));
        hy_barrier();
    }
    HY_FOR_EACH_IN_GROUP(i, 0, holds ? g.averages : 0) {
        const int a = atom[g.first_average + i];
        const hy_vec3 move = hy_rotated(
            fit.turn, -1,
            hy_scale(1 / sites[g.first_average + i].weight, combine(&v, first_held, end_held, i)));

        x[a] = hy_with_w(hy_add(hy_xyz(x[a]), move), x[a].w);
        sorted_x[slot_of[a]] = x[a];
        if (velocity[a].w != 0)
            velocity[a] = hy_with_w(hy_add_scaled(hy_xyz(velocity[a]), (float)(1 / g.dt), move),
                                    velocity[a].w);
    }
    hy_barrier();

    const int end_reported = v.has_output ? end_held : g.first_vector[0];

    project(&room, &v, g.first_vector[0], end_reported);
    HY_FOR_EACH_IN_GROUP(k, g.first_vector[0], end_reported) {
        sample_of(&v, k)[HY_SAMPLE_PROJECTION] = along[k];
        sample_of(&v, k)[HY_SAMPLE_CENTRE] = (float)*centre_of(&v, k);
    }
    hy_barrier();
}

/* A restraint acts on R = (sum of r^-6 over its pairs)^(-1/6), with the potential of
 * hy_restrain_distance.
 *
 * With disre-tau, each r^-3 is an average over the past with exponentially falling weights, and the
 * restraint is weaker by the weight of the time before the run. With disre-mixed, the force follows
 * the geometric mean of the averaged and the present violation.
 *
 * With disre = ensemble, the sum is over all copies of the molecule. As in GROMACS, each copy then
 * counts the energy and the violation.
 *
 * Over several simulations, the sum is the mean of theirs. Each counts the whole energy, and has
 * the force of the sum of those energies. hy_distance_sums runs before each step for that.
 *
 * Layout: own and others are as in domain/ensemble_sums.h, with the present and the averaged sum of
 *         each restraint.
 *         history and next are as in domain/history.h; without averaging they have one element.
 *         output is absent, or [distance, averaged r^-3][pair_count].
 * Launch: any grid; groups of a multiple of HY_LANES.
 */
#include "md/domain/forces.h"
#include "md/domain/progress.h"
#include "md/domain/sums.h"
#include "md/forces/bonded/bonds.h"
#include "md/forces/distances/distance_restraint.h"

HY_INLINE float sixth_power(float a)
{
    return (a * a) * (a * a) * (a * a);
}

HY_INLINE hy_vec3 pair_vector(hy_box box, HY_GLOBAL const hy_float4 *x, hy_int2 pair)
{
    return hy_separation(box, hy_xyz(x[pair.x]), hy_xyz(x[pair.y]));
}

/* The derivative of R by a pair's distance, of which `inverse` is the reciprocal. */
HY_INLINE float leverage(float distance, float inverse)
{
    return distance * inverse * sixth_power(distance * inverse);
}

HY_INLINE int pair_of(hy_distance_restraint r, int i)
{
    return r.first + i / (r.end - r.first) * r.stride + i % (r.end - r.first);
}

/* The sums of r^-6: the present one, and that of the averages, which it puts in `next`. */
HY_INLINE hy_float2 sum_pairs(hy_distance_restraint r, hy_distance_averaging time,
                              HY_GLOBAL const hy_int2 *pairs, HY_GLOBAL const float *history,
                              HY_GLOBAL float *next, hy_box box, HY_GLOBAL const hy_float4 *x,
                              int pair_count, HY_GLOBAL float *output)
{
    const float missing = history[0] * time.memory;
    hy_float2 sum = hy_make_float2(0, 0);

    for (int i = 0; i < r.copies * (r.end - r.first); i++) {
        const int p = pair_of(r, i);
        const float inverse = hy_rsqrt(hy_norm2(pair_vector(box, x, pairs[p])));

        sum.x += sixth_power(inverse);
        if (time.averaging) {
            const float average = ((time.memory - missing) * history[1 + p] +
                                   (1 - time.memory) * inverse * inverse * inverse) /
                                  (1 - missing);

            next[1 + p] = average;
            sum.y += average * average;
        }
        if (pair_count > 0) {
            output[p] = 1 / inverse;
            output[pair_count + p] = time.averaging ? next[1 + p] : inverse * inverse * inverse;
        }
    }
    return sum;
}

HY_KERNEL void hy_distance_sums(int count, hy_distance_averaging time,
                                HY_GLOBAL const hy_distance_restraint *restraints,
                                HY_GLOBAL const hy_int2 *pairs, HY_GLOBAL const float *history,
                                HY_GLOBAL float *next, HY_GLOBAL const hy_box *box,
                                HY_GLOBAL const hy_float4 *x, HY_GLOBAL float *own)
{
    HY_FOR_EACH(n, count) {
        const hy_float2 sum = sum_pairs(restraints[n], time, pairs, history, next, *box, x, 0, own);

        own[2 * n] = sum.x;
        own[2 * n + 1] = sum.y;
    }
}

HY_KERNEL void hy_distance_forces(int count, int add_sums, int energy_term, int violation_term,
                                  hy_layout layout, hy_distance_averaging time,
                                  HY_GLOBAL const hy_distance_restraint *restraints,
                                  HY_GLOBAL const hy_int2 *pairs, HY_GLOBAL const float *history,
                                  HY_GLOBAL float *next, HY_GLOBAL const hy_box *box,
                                  HY_GLOBAL const hy_float4 *x, HY_GLOBAL int64_t *wide,
                                  HY_GLOBAL int64_t *sums, int pair_count, HY_GLOBAL float *output,
                                  int offset, HY_GLOBAL const hy_progress *progress,
                                  HY_GLOBAL const float *others)
{
    HY_SUBGROUP(sg);
    const float missing = history[0] * time.memory;
    hy_tensor r_f = {{0}};
    hy_partial energy = 0;
    hy_partial violation = 0;

    if (hy_global_id() == 0)
        next[0] = missing;
    HY_FOR_EACH(n, count) {
        const hy_distance_restraint r = restraints[n];
        const float k = r.k * (1 - missing);
        const float span = r.up2 - r.up1;
        const int members = r.copies * (r.end - r.first);
        hy_float2 sum = sum_pairs(r, time, pairs, history, next, *box, x,
                                  output && add_sums ? pair_count : 0, output);

        if (r.shared) {
            const int at = 2 * (hy_place_in_batch(hy_step_at(progress, offset)) * count + n);

            sum.x = (sum.x + others[at]) / (float)time.simulations;
            sum.y = (sum.y + others[at + 1]) / (float)time.simulations;
        }
        const float present = hy_pow(sum.x, -1.0f / 6);
        const float distance = r.averaged ? hy_pow(sum.y, -1.0f / 6) : present;
        const hy_restrained v = hy_restrain_distance(distance, r.low, r.up1, r.up2, k);
        const bool mixed = r.averaged && time.mixed;
        const float excess_now = hy_restrain_distance(present, r.low, r.up1, r.up2, k).excess;
        const float size = mixed ? hy_sqrt(hy_max(v.excess * excess_now, 0.0f)) : hy_abs(v.excess);

        energy += (float)r.copies * v.energy;
        violation += (float)r.copies * size;
        for (int i = 0; i < members && size != 0; i++) {
            const int p = pair_of(r, i);
            const hy_vec3 d = pair_vector(*box, x, pairs[p]);
            const float inverse = hy_rsqrt(hy_norm2(d));
            const float share =
                leverage(distance, r.averaged ? hy_pow(next[1 + p], 1.0f / 3) : inverse);
            float tension = v.tension * share;

            /* GROMACS caps an equal share after dividing it, not before. */
            if (!r.conservative)
                tension =
                    k * hy_min((v.excess < 0 ? -size : size) / (float)(r.end - r.first), span);
            else if (mixed)
                tension = k * hy_min(size, span) / (2 * size) *
                          (v.excess * share + excess_now * leverage(present, inverse));

            const hy_vec3 f = hy_scale(-tension * inverse, d);

            hy_add_wide_force(layout, wide, pairs[p].x, f);
            hy_add_wide_force(layout, wide, pairs[p].y, hy_scale(-1, f));
            hy_tensor_add_outer(&r_f, d, f);
        }
    }
    const hy_tensor none = {{0}};

    if (!add_sums)
        r_f = none;
    hy_virial_add_lanes(sg, sums, &r_f);
    hy_sum_add_lanes(sg, sums, energy_term, add_sums ? energy : 0);
    hy_sum_add_lanes(sg, sums, violation_term, add_sums ? violation : 0);
}

/* A restraint acts on R = (sum of r^-6 over its pairs)^(-1/6), with the potential of
 * hy_restrain_distance.
 *
 * Launch: any grid; groups of a multiple of HY_LANES.
 */
#include "md/bonded/bonds.h"
#include "md/bonded/distance_restraint.h"
#include "md/state/forces.h"
#include "md/state/sums.h"

HY_INLINE float sixth_power(float a)
{
    return (a * a) * (a * a) * (a * a);
}

HY_KERNEL void hy_distance_forces(int count, int add_sums, hy_layout layout,
                                  HY_GLOBAL const hy_distance_restraint *restraints,
                                  HY_GLOBAL const hy_int2 *pairs, HY_GLOBAL const hy_box *box,
                                  HY_GLOBAL const hy_float4 *x, HY_GLOBAL int64_t *wide,
                                  HY_GLOBAL int64_t *sums)
{
    HY_SUBGROUP(sg);
    hy_tensor r_f = {{0}};
    hy_partial energy = 0;
    hy_partial violation = 0;

    HY_FOR_EACH(n, count) {
        const hy_distance_restraint r = restraints[n];
        float sum = 0;

        for (int p = r.first; p < r.end; p++) {
            const hy_vec3 d = hy_far_separation(*box, hy_xyz(x[pairs[p].x]), hy_xyz(x[pairs[p].y]));

            sum += sixth_power(hy_rsqrt(hy_norm2(d)));
        }
        const float distance = hy_pow(sum, -1.0f / 6);
        const hy_restrained v = hy_restrain_distance(distance, r.low, r.up1, r.up2, r.k);

        energy += v.energy;
        violation += hy_abs(v.excess);
        for (int p = r.first; p < r.end && v.excess != 0; p++) {
            const hy_vec3 d = hy_far_separation(*box, hy_xyz(x[pairs[p].x]), hy_xyz(x[pairs[p].y]));
            const float inverse = hy_rsqrt(hy_norm2(d));
            const float ratio = distance * inverse;
            /* GROMACS caps an equal share after dividing it, not before. */
            const float tension =
                r.conservative ? v.tension * ratio * sixth_power(ratio)
                               : r.k * hy_min(v.excess / (float)(r.end - r.first), r.up2 - r.up1);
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
    hy_sum_add_lanes(sg, sums, HY_TERM_DISTANCE_RESTRAINTS, add_sums ? energy : 0);
    hy_sum_add_lanes(sg, sums, HY_TERM_DISTANCE_VIOLATIONS, add_sums ? violation : 0);
}

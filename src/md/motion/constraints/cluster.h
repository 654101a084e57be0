/* LINCS in registers, for an atom with up to three others constrained to it and to nothing else: a
 * heavy atom and its hydrogens. It truncates as lincs.h does.
 *
 * Atom 0 is the centre. arm[k] is the vector from it to atom k + 1 before the move. An arm that is
 * absent has a length of zero.
 */
#ifndef HY_MD_CLUSTER_H
#define HY_MD_CLUSTER_H

#include "md/domain/vec3.h"

enum { HY_ARMS = 3 };

/* x + A x + ... + A^order x, for the symmetric A with a zero diagonal and yz, xz, xy in `a`. */
HY_INLINE void hy_cluster_expand(hy_vec3 a, int order, float *x)
{
    hy_vec3 term = hy_v3(x[0], x[1], x[2]);

    for (int i = 0; i < order; i++) {
        term = hy_v3(a.z * term.y + a.y * term.z, a.z * term.x + a.x * term.z,
                     a.y * term.x + a.x * term.y);
        x[0] += term.x;
        x[1] += term.y;
        x[2] += term.z;
    }
}

/* Adds to the tensions and sets the outer atoms' corrections from them; returns the centre's. */
HY_INLINE hy_vec3 hy_cluster_pull(const float *inv_mass, const hy_vec3 *along, const float *more,
                                  float *tension, hy_vec3 *fix)
{
    hy_vec3 centre = hy_v3(0, 0, 0);

    HY_UNROLL
    for (int k = 0; k < HY_ARMS; k++) {
        tension[k] += more[k];
        fix[k] = hy_scale(-inv_mass[k + 1] * tension[k], along[k]);
        centre = hy_add_scaled(centre, inv_mass[0] * tension[k], along[k]);
    }
    return centre;
}

/* Sets the corrections to the outer atoms' moves. */
HY_INLINE void hy_constrain_cluster(hy_float4 lengths, const float *inv_mass, const hy_vec3 *arm,
                                    const hy_vec3 *move, int order, int iterations, hy_vec3 *fix)
{
    const float length[HY_ARMS] = {lengths.x, lengths.y, lengths.z};
    hy_vec3 along[HY_ARMS]; /* Unit vectors, times the root of the reduced mass. */
    hy_vec3 moved[HY_ARMS];
    float root_mass[HY_ARMS];
    float excess[HY_ARMS];
    float tension[HY_ARMS] = {0, 0, 0};

    HY_UNROLL
    for (int k = 0; k < HY_ARMS; k++) {
        const bool present = length[k] > 0;

        root_mass[k] = present ? hy_rsqrt(inv_mass[0] + inv_mass[k + 1]) : 0.0f;
        along[k] = hy_scale(present ? root_mass[k] * hy_rsqrt(hy_norm2(arm[k])) : 0.0f, arm[k]);
        moved[k] = hy_add(arm[k], hy_sub(move[k + 1], move[0]));
        excess[k] = hy_dot(along[k], moved[k]) - root_mass[k] * length[k];
    }
    const hy_vec3 coupling =
        hy_scale(-inv_mass[0], hy_v3(hy_dot(along[1], along[2]), hy_dot(along[0], along[2]),
                                     hy_dot(along[0], along[1])));

    hy_cluster_expand(coupling, order, excess);
    hy_vec3 centre = hy_cluster_pull(inv_mass, along, excess, tension, fix);

    for (int pass = 0; pass < iterations; pass++) {
        /* A bond that turned is too long: aim short by as much. */
        HY_UNROLL
        for (int k = 0; k < HY_ARMS; k++) {
            const float now2 = hy_norm2(hy_add(moved[k], hy_sub(fix[k], centre)));
            const float aim = hy_sqrt(hy_max(2.0f * length[k] * length[k] - now2, 0.0f));

            excess[k] = root_mass[k] * (length[k] - aim);
        }
        hy_cluster_expand(coupling, order, excess);
        centre = hy_cluster_pull(inv_mass, along, excess, tension, fix);
    }
}

#endif

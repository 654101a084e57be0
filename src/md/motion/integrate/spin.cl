/* A group with the angular momentum L and the inertia tensor I about its centre c turns at
 * w = I^-1 L. Taking w x (x - c) from each velocity stops that.
 *
 * Units:  nm, ps, u.
 * Layout: rotations holds c and w of each group, and then zeros for atoms in none.
 * Launch: any grid, in whole subgroups.
 */
#include "md/motion/integrate/motion_sums.h"
#include "md/motion/integrate/spin_sums.h"

HY_KERNEL void hy_measure_spin(int atoms, int group, HY_GLOBAL const hy_atom_groups *groups,
                               HY_GLOBAL const hy_float4 *x, HY_GLOBAL const hy_float4 *v,
                               HY_GLOBAL int64_t *sums)
{
    HY_SUBGROUP(sg);
    double sum[HY_SPIN_SUMS] = {0};

    HY_FOR_EACH(atom, atoms) {
        const double r[3] = {x[atom].x, x[atom].y, x[atom].z};
        const double u[3] = {v[atom].x, v[atom].y, v[atom].z};
        const double mass =
            HY_DRIFT_GROUP(groups[atom]) == group && v[atom].w > 0 ? 1.0f / v[atom].w : 0.0f;

        sum[HY_SPIN_MASS] += mass;
        HY_UNROLL
        for (int d = 0; d < 3; d++) {
            const int e = (d + 1) % 3;
            const int f = (d + 2) % 3;

            sum[HY_SPIN_MOMENT + d] += mass * r[d];
            sum[HY_SPIN_MOMENTUM + d] += mass * (r[e] * u[f] - r[f] * u[e]);
            sum[HY_SPIN_SQUARES + d] += mass * r[d] * r[d];
            sum[HY_SPIN_SQUARES + 2 + d + e] += mass * r[d] * r[e];
        }
    }
    HY_UNROLL
    for (int i = 0; i < HY_SPIN_SUMS; i++)
        hy_sum_add_lanes(sg, sums, hy_first_spin_sum(group) + i, sum[i]);
}

HY_KERNEL void hy_solve_spin(int count, HY_GLOBAL int64_t *sums, HY_GLOBAL hy_float4 *rotations)
{
    HY_FOR_EACH(group, count) {
        double sum[HY_SPIN_SUMS];
        double centre[3];
        double spread[3][3]; /* The sum of m (x - c) (x - c). */
        double inertia[3][3];
        double rate[3] = {0, 0, 0};
        double determinant = 0;

        for (int i = 0; i < HY_SPIN_SUMS; i++)
            sum[i] = hy_sum_take(sums, hy_first_spin_sum(group) + i);
        for (int d = 0; d < 3; d++)
            centre[d] = sum[HY_SPIN_MASS] > 0 ? sum[HY_SPIN_MOMENT + d] / sum[HY_SPIN_MASS] : 0;
        for (int i = 0; i < 9; i++)
            spread[i / 3][i % 3] = sum[HY_SPIN_SQUARES + hy_symmetric_index(i)] -
                                   sum[HY_SPIN_MOMENT + i / 3] * centre[i % 3];

        /* A little is added, so that atoms on a line, or a single one, have an inverse too. */
        const double trace = (spread[0][0] + spread[1][1] + spread[2][2]) * (1 + 1e-6) + 1e-5;

        for (int i = 0; i < 9; i++)
            inertia[i / 3][i % 3] = (i % 4 == 0 ? trace : 0) - spread[i / 3][i % 3];
        for (int i = 0; i < 9; i++) {
            const int r = i / 3;
            const int c = i % 3;
            const double cofactor =
                inertia[(r + 1) % 3][(c + 1) % 3] * inertia[(r + 2) % 3][(c + 2) % 3] -
                inertia[(r + 1) % 3][(c + 2) % 3] * inertia[(r + 2) % 3][(c + 1) % 3];

            rate[r] += cofactor * sum[HY_SPIN_MOMENTUM + c];
            determinant += r == 0 ? inertia[0][c] * cofactor : 0;
        }
        const double scale = determinant > 0 ? 1 / determinant : 0;

        rotations[2 * group] =
            hy_make_float4((float)centre[0], (float)centre[1], (float)centre[2], 0);
        rotations[2 * group + 1] = hy_make_float4(
            (float)(scale * rate[0]), (float)(scale * rate[1]), (float)(scale * rate[2]), 0);
    }
}

HY_KERNEL void hy_stop_spin(int atoms, HY_GLOBAL const hy_atom_groups *groups,
                            HY_GLOBAL const hy_float4 *rotations, HY_GLOBAL const hy_float4 *x,
                            HY_GLOBAL hy_float4 *v)
{
    HY_FOR_EACH(atom, atoms) {
        HY_GLOBAL const hy_float4 *rotation = rotations + 2 * HY_DRIFT_GROUP(groups[atom]);
        const hy_vec3 turning =
            hy_cross(hy_xyz(rotation[1]), hy_sub(hy_xyz(x[atom]), hy_xyz(rotation[0])));
        const hy_float4 old = v[atom];

        if (old.w > 0)
            v[atom] = hy_with_w(hy_sub(hy_xyz(old), hy_unfrozen(groups[atom], turning)), old.w);
    }
}

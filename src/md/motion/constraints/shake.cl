/* SHAKE: corrects one constraint after another along its old bond r, until every new bond p has
 * |length^2 - p^2| <= 2 tolerance length^2. Atom i moves by lambda r / mass, and atom j the other
 * way, with lambda = (length^2 - p^2) / (2 r . p (1 / mass_i + 1 / mass_j)).
 *
 * Units:  nm, ps, u.
 * Layout: work holds each constraint's r and the sum of its lambdas.
 * Launch: a group for each piece (shake_piece.h), of a multiple of HY_LANES.
 */
#include "md/domain/box.h"
#include "md/domain/progress.h"
#include "md/domain/sums.h"
#include "md/motion/constraints/frozen.h"
#include "md/motion/constraints/shake_piece.h"

enum { MOST_SWEEPS = 1000 };

#define FOR_EACH_BOND(b, piece)                                                                    \
    for (int b = (piece).first + hy_local_id(); b < (piece).end; b += hy_local_size())

HY_INLINE void add_to(HY_GLOBAL hy_float4 *a, float scale, hy_vec3 r)
{
    const hy_float4 old = *a;

    *a = hy_with_w(hy_add_scaled(hy_xyz(old), scale, r), old.w);
}

/* The next lambda: zero within the tolerance, and not finite if the bond has turned too far. */
HY_INLINE float next_lambda(hy_shake_bond c, hy_vec3 r, bool linear, float tolerance,
                            HY_GLOBAL const hy_float4 *move)
{
    const hy_vec3 change = hy_sub(hy_xyz(move[c.i]), hy_xyz(move[c.j]));
    const hy_vec3 p = hy_add(r, change);
    const float length2 = c.length * c.length;
    const float lack = linear ? -2.0f * hy_dot(r, change) : length2 - hy_norm2(p);
    const float along = linear ? hy_norm2(r) : hy_max(hy_dot(r, p), 0.0f);

    if (hy_abs(lack) <= 2.0f * tolerance * length2)
        return 0;
    return 0.5f * lack / along / (c.inv_mass_i + c.inv_mass_j);
}

HY_KERNEL void hy_shake_solve(int linear, float inv_dt, float virial_factor, float tolerance,
                              int offset, HY_GLOBAL const hy_shake_piece *pieces,
                              HY_GLOBAL const hy_shake_bond *bonds, HY_GLOBAL const hy_box *box,
                              HY_GLOBAL const hy_float4 *x, HY_GLOBAL hy_float4 *work,
                              HY_GLOBAL hy_float4 *move, HY_GLOBAL hy_float4 *v,
                              HY_GLOBAL int64_t *sums, HY_GLOBAL hy_progress *progress)
{
    HY_SUBGROUP(sg);
    HY_SHARED int last_change; /* A phase. Whoever writes it in one writes the same. */
    const hy_shake_piece piece = pieces[hy_group_id()];
    hy_tensor r_f = {{0}};
    int end = piece.colours; /* It is done after a phase of each colour without a change. */

    if (hy_local_id() == 0)
        last_change = -1;
    FOR_EACH_BOND(b, piece)
        work[b] = hy_with_w(hy_separation(*box, hy_xyz(x[bonds[b].i]), hy_xyz(x[bonds[b].j])), 0);
    hy_barrier();
    for (int phase = 0; phase < end; phase++) {
        FOR_EACH_BOND(b, piece) {
            const hy_shake_bond c = bonds[b];

            if (c.colour != phase % piece.colours)
                continue;
            const hy_vec3 r = hy_xyz(work[b]);
            const float lambda = next_lambda(c, r, linear, tolerance, move);

            if (lambda == 0)
                continue;
            if (!hy_is_finite(lambda) || phase >= MOST_SWEEPS * piece.colours) {
                report_blow_up(progress, offset, c.i);
                continue;
            }
            add_to(move + c.i, lambda * c.inv_mass_i, r);
            add_to(move + c.j, -lambda * c.inv_mass_j, r);
            if (inv_dt != 0) {
                add_to(v + c.i, lambda * c.inv_mass_i * inv_dt, r);
                add_to(v + c.j, -lambda * c.inv_mass_j * inv_dt, r);
            }
            work[b].w += lambda;
            last_change = phase;
        }
        hy_barrier();
        end = last_change + 1 + piece.colours;
        hy_barrier();
    }
    FOR_EACH_BOND(b, piece) {
        const hy_vec3 r = hy_xyz(work[b]);

        if (virial_factor != 0 && hy_can_move(bonds[b].inv_mass_i + bonds[b].inv_mass_j))
            hy_tensor_add_outer(&r_f, r, hy_scale(virial_factor * work[b].w, r));
        if (virial_factor != 0 && bonds[b].growth != 0)
            hy_sum_add(sums, HY_SUM_CONSTRAINT_SLOPE,
                       virial_factor * work[b].w * bonds[b].length * bonds[b].growth);
    }
    hy_virial_add_lanes(sg, sums, &r_f);
}

/* LINCS, in terms of the multipliers. With unit vectors B along the old bonds, reduced masses m and
 * couplings w (lincs_network.h), atom i of a constraint moves by -lambda B / mass and atom j by the
 * opposite. A residual r gives lambda += (1 + A + A^2 + ...) m r, where A_bn = m_b w_bn B_b . B_n.
 * The first residual is B . p - length for the new bond p; later ones allow for its rotation:
 * length - sqrt(2 length^2 - p^2). The series has `order` terms; when `terms` is twice that, the
 * further ones run over triangles only, whose series converges slowly.
 *
 * Units:  nm, ps, u.
 * Layout: direction and bond are [count]; series and lambda are [2][count], used in turn so that no
 *         phase writes what another work-item reads; matrix is like couplings.
 * Launch: a group for each piece, of a multiple of HY_LANES. If a network spans pieces, one phase
 *         for each launch.
 */
#include "md/constraints/lincs_network.h"
#include "md/state/box.h"
#include "md/state/sums.h"

/* The sum of w lambda B over some couplings. */
HY_INLINE hy_vec3 coupled_move(HY_GLOBAL const hy_lincs_coupling *couplings, int first, int end,
                               HY_GLOBAL const hy_float4 *direction, HY_GLOBAL const float *lambda)
{
    hy_vec3 sum = hy_v3(0, 0, 0);

    for (int n = first; n < end; n++) {
        const int other = couplings[n].other >> 1;

        sum = hy_add_scaled(sum, couplings[n].weight * lambda[other], hy_xyz(direction[other]));
    }
    return sum;
}

HY_INLINE void correct_atom(int atom, hy_vec3 correction, float inv_dt, HY_GLOBAL hy_float4 *move,
                            HY_GLOBAL hy_float4 *v)
{
    move[atom] = hy_with_w(hy_add(hy_xyz(move[atom]), correction), move[atom].w);
    if (inv_dt != 0)
        v[atom] = hy_with_w(hy_add_scaled(hy_xyz(v[atom]), inv_dt, correction), v[atom].w);
}

#define FOR_EACH_BOND(b)                                                                           \
    for (int b = piece.first + hy_local_id(); b < piece.end; b += hy_local_size())

HY_KERNEL void hy_lincs_solve(hy_lincs_job job, HY_GLOBAL const hy_lincs_piece *pieces,
                              HY_GLOBAL const hy_lincs_bond *bonds,
                              HY_GLOBAL const hy_lincs_coupling *couplings,
                              HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_float4 *x,
                              HY_GLOBAL hy_float4 *direction, HY_GLOBAL hy_float4 *bond,
                              HY_GLOBAL float *matrix, HY_GLOBAL float *series,
                              HY_GLOBAL float *lambdas, HY_GLOBAL hy_float4 *move,
                              HY_GLOBAL hy_float4 *v, HY_GLOBAL int64_t *sums)
{
    HY_SUBGROUP(sg);
    const hy_lincs_piece piece = pieces[job.first_piece + hy_group_id()];
    hy_tensor r_f = {{0}};

    for (int phase = job.first_phase; phase < job.end_phase; phase++) {
        const int round = phase / (1 + job.terms);
        const int power = phase % (1 + job.terms);
        HY_GLOBAL float *term = series + (phase & 1) * job.count;
        HY_GLOBAL const float *last_term = series + (~phase & 1) * job.count;
        HY_GLOBAL float *lambda = lambdas + (round & 1) * job.count;
        HY_GLOBAL const float *last_lambda = lambdas + (~round & 1) * job.count;

        if (phase == 0) {
            FOR_EACH_BOND(b)
            {
                const hy_lincs_bond c = bonds[b];
                const hy_vec3 old = hy_separation(*box, hy_xyz(x[c.i]), hy_xyz(x[c.j]));
                const hy_vec3 change = hy_sub(hy_xyz(move[c.i]), hy_xyz(move[c.j]));
                const hy_vec3 unit = hy_unit(old);
                const float error = job.linear ? 0 : hy_sqrt(hy_norm2(old)) - c.length;

                direction[b] = hy_with_w(unit, 0);
                bond[b] = hy_with_w(hy_add(old, change), 0);
                lambda[b] = term[b] = c.reduced_mass * (hy_dot(unit, change) + error);
            }
        } else if (power > 0) {
            FOR_EACH_BOND(b)
            {
                const hy_lincs_bond c = bonds[b];
                float sum = 0;

                for (int n = c.first; n < c.end; n++) {
                    const int other = couplings[n].other;

                    if (phase == 1)
                        matrix[n] = c.reduced_mass * couplings[n].weight *
                                    hy_dot(hy_xyz(direction[b]), hy_xyz(direction[other >> 1]));
                    if (power <= job.order || (other & 1))
                        sum += matrix[n] * last_term[other >> 1];
                }
                term[b] = sum;
                lambda[b] += sum;
            }
        } else if (round <= job.iterations) {
            FOR_EACH_BOND(b)
            {
                const hy_lincs_bond c = bonds[b];
                const hy_vec3 p = hy_add(
                    hy_add_scaled(hy_xyz(bond[b]), -(c.inv_mass_i + c.inv_mass_j) * last_lambda[b],
                                  hy_xyz(direction[b])),
                    coupled_move(couplings, c.first, c.end, direction, last_lambda));
                const float projection2 = 2 * c.length * c.length - hy_norm2(p);

                term[b] = c.reduced_mass * (c.length - hy_sqrt(hy_max(projection2, 0.0f)));
                lambda[b] = last_lambda[b] + term[b];
            }
        } else {
            FOR_EACH_BOND(b)
            {
                const hy_lincs_bond c = bonds[b];
                const hy_vec3 pull = hy_scale(last_lambda[b], hy_xyz(direction[b]));

                if (c.moves & HY_LINCS_MOVES_I) {
                    const hy_vec3 others =
                        coupled_move(couplings, c.first, c.middle, direction, last_lambda);

                    correct_atom(c.i, hy_add_scaled(others, -c.inv_mass_i, pull), job.inv_dt, move,
                                 v);
                }
                if (c.moves & HY_LINCS_MOVES_J) {
                    const hy_vec3 others =
                        coupled_move(couplings, c.middle, c.end, direction, last_lambda);

                    correct_atom(c.j, hy_sub(hy_scale(c.inv_mass_j, pull), others), job.inv_dt,
                                 move, v);
                }
                if (job.virial_factor != 0)
                    hy_tensor_add_outer(&r_f, hy_scale(c.length, hy_xyz(direction[b])),
                                        hy_scale(-job.virial_factor, pull));
            }
        }
        hy_barrier();
    }
    /* PoCL miscompiles a reduction under a condition; adding zeros is harmless. */
    if (job.virial_factor != 0 || !HY_NATIVE_SUBGROUPS)
        hy_virial_add_lanes(sg, sums, &r_f);
}

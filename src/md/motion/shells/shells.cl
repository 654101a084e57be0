/* The passes over shell particles. `forces` has the total force on every atom.
 *
 * Launch: any grid, in groups of whole subgroups.
 */
#include "md/domain/forces.h"
#include "md/domain/progress.h"
#include "md/domain/sums.h"
#include "md/motion/shells/shell.h"

#define LONGEST_MOVE 0.02f /* nm, in one trial. Shells lie within about that of their nuclei. */

HY_INLINE void place(int atom, hy_vec3 at, HY_GLOBAL const int32_t *slot_of, HY_GLOBAL hy_float4 *x,
                     HY_GLOBAL hy_float4 *sorted_x)
{
    x[atom] = hy_with_w(at, x[atom].w);
    sorted_x[slot_of[atom]] = x[atom];
}

HY_KERNEL void hy_shells_measure(int count, int offset, HY_GLOBAL const hy_shell *shells,
                                 HY_GLOBAL const hy_shell_trial *trials,
                                 HY_GLOBAL const hy_float4 *forces,
                                 HY_GLOBAL const hy_progress *progress, HY_GLOBAL int64_t *sums)
{
    HY_SUBGROUP(sg);
    const double finer = 1e6; /* The last moves do less work than sums.h resolves. */
    double squares = 0, strain = 0, work = 0;

    HY_FOR_EACH(s, count) {
        const hy_vec3 f = hy_xyz(forces[shells[s].atom]);

        squares += hy_norm2_double(f);
        strain += shells[s].stiffness * hy_norm2(trials[s].move);
        work += hy_dot(trials[s].move, hy_sub(trials[s].force, f));
    }
    hy_sum_add_lanes(sg, sums, HY_SHELL_FORCES, squares);
    hy_sum_add_lanes(sg, sums, HY_SHELL_STRAIN, finer * strain);
    hy_sum_add_lanes(sg, sums, HY_SHELL_WORK, finer * work);
    if (hy_global_id() == 0)
        hy_sum_add(sums, HY_SHELL_AGE, progress->elapsed + offset);
}

/* Moves each shell by `scale` times its force over its stiffness; or with a scale of zero, to where
 * it was best. */
HY_KERNEL void hy_shells_move(int count, float scale, int is_best, HY_GLOBAL const hy_shell *shells,
                              HY_GLOBAL const hy_float4 *forces, HY_GLOBAL hy_shell_trial *trials,
                              HY_GLOBAL const int32_t *slot_of, HY_GLOBAL hy_float4 *x,
                              HY_GLOBAL hy_float4 *sorted_x)
{
    HY_FOR_EACH(s, count) {
        const hy_vec3 from = hy_xyz(x[shells[s].atom]), f = hy_xyz(forces[shells[s].atom]);
        const float compliance =
            hy_min(scale / shells[s].stiffness, LONGEST_MOVE * hy_rsqrt(hy_norm2(f) + 1e-20f));
        const hy_vec3 best = is_best ? from : trials[s].best;
        const hy_vec3 to = scale > 0 ? hy_add_scaled(from, compliance, f) : best;
        const hy_shell_trial trial = {hy_sub(to, from), f, best};

        trials[s] = trial;
        place(shells[s].atom, to, slot_of, x, sorted_x);
    }
}

/* After a step: takes each shell along as a first guess, and clears its force, as the integrator
 * does for the atoms that it moves. */
HY_KERNEL void hy_shells_carry(hy_layout layout, int count, float dt,
                               HY_GLOBAL const hy_shell *shells, HY_GLOBAL const hy_float4 *v,
                               HY_GLOBAL const int32_t *slot_of, HY_GLOBAL hy_float4 *x,
                               HY_GLOBAL hy_float4 *sorted_x, HY_GLOBAL int32_t *narrow,
                               HY_GLOBAL int64_t *wide)
{
    HY_FOR_EACH(s, count) {
        const int atom = shells[s].atom;

        place(atom, hy_add_scaled(hy_xyz(x[atom]), dt, hy_xyz(v[shells[s].carrier])), slot_of, x,
              sorted_x);
        hy_clear_force(layout, narrow, wide, atom, slot_of[atom]);
    }
}

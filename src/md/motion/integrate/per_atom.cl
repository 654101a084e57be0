/* Small passes over the atoms that only some steps need: measuring, scaling and copying.
 *
 * Layout: as in domain/atoms.h and shared.h.
 * Launch: any grid, in whole subgroups.
 */
#include "md/domain/box.h"
#include "md/domain/forces.h"
#include "md/domain/sums.h"
#include "md/motion/integrate/motion_sums.h"

/* Relative. LINCS leaves 1e-5 to 1e-3 in sound runs, and up to 1e-2 in coarse-grained rings. */
#define LARGEST_CONSTRAINT_ERROR 0.03f

/* Sums the kinetic energy tensor of each of the first temperature_groups, and the momentum of each
 * of the first drift_groups. */
HY_KERNEL void hy_measure_motion(int atoms, int temperature_groups, int drift_groups,
                                 HY_GLOBAL const hy_float4 *v,
                                 HY_GLOBAL const hy_atom_groups *groups, HY_GLOBAL int64_t *sums)
{
    hy_await_previous();
    hy_admit_next();

    HY_SUBGROUP(sg);

    for (int g = 0; g < hy_imax(temperature_groups, drift_groups); g++) {
        hy_partial sum[9] = {0};

        HY_FOR_EACH(atom, atoms) {
            const hy_float4 u = v[atom];
            const float mass = u.w > 0 ? 1.0f / u.w : 0.0f;
            const float half_mass = HY_TEMPERATURE_GROUP(groups[atom]) == g ? 0.5f * mass : 0.0f;
            const float drift_mass = HY_DRIFT_GROUP(groups[atom]) == g ? mass : 0.0f;

            sum[0] += half_mass * u.x * u.x;
            sum[1] += half_mass * u.y * u.y;
            sum[2] += half_mass * u.z * u.z;
            sum[3] += half_mass * u.x * u.y;
            sum[4] += half_mass * u.x * u.z;
            sum[5] += half_mass * u.y * u.z;
            sum[6] += drift_mass * u.x;
            sum[7] += drift_mass * u.y;
            sum[8] += drift_mass * u.z;
        }
        const float total = HY_LANES > 1 ? hy_sum_nine(sg, sum) : 0;

        HY_NO_UNROLL
        for (int i = hy_lane(); i < 9; i += HY_LANES) {
            if (g < (i < 6 ? temperature_groups : drift_groups))
                hy_sum_add(sums,
                           i < 6 ? HY_SUM_KINETIC + 6 * g + i : HY_SUM_MOMENTUM + 3 * g + i - 6,
                           HY_LANES > 1 ? total : sum[i]);
        }
        hy_subgroup_barrier(sg);
    }
}

/* Sums the squares of the constraints' errors, in parts per million, and reports those that are
 * far beyond what a solver that converges leaves. An entry holds the two atoms, the bits of the
 * length, and whether either atom is frozen. */
HY_KERNEL void hy_measure_constraints(int count, int offset, HY_GLOBAL const hy_int4 *constraints,
                                      HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_float4 *x,
                                      HY_GLOBAL int64_t *sums, HY_GLOBAL hy_progress *progress)
{
    hy_await_previous();
    hy_admit_next();

    HY_SUBGROUP(sg);
    hy_partial squares = 0;

    HY_FOR_EACH(i, count) {
        const hy_int4 c = constraints[i];
        const float length = hy_sqrt(hy_norm2(hy_separation(*box, hy_xyz(x[c.x]), hy_xyz(x[c.y]))));
        const float ratio = length / hy_bits_float(c.z);
        const float error = 1e6f * (ratio - 1.0f);

        if (hy_abs(ratio - 1.0f) > LARGEST_CONSTRAINT_ERROR && !c.w)
            hy_raise_notice(progress, offset, HY_NOTICE_UNMET, c.x, c.y, ratio, hy_v3(0, 0, 0));
        squares += error * error;
    }
    hy_sum_add_lanes(sg, sums, HY_SUM_CONSTRAINT_ERRORS, squares);
}

HY_INLINE hy_vec3 displacement(hy_vec3 x, HY_GLOBAL const hy_coupling_factors *f)
{
    return hy_v3(x.x * f->strain[0][0] + x.y * f->strain[1][0] + x.z * f->strain[2][0],
                 x.y * f->strain[1][1] + x.z * f->strain[2][1], x.z * f->strain[2][2]);
}

/* Removes centre-of-mass motion, and scales with the box. */
HY_KERNEL void hy_apply_coupling(int atoms, int flags, float drift_time,
                                 HY_GLOBAL const hy_coupling_factors *factors,
                                 HY_GLOBAL const hy_atom_groups *groups,
                                 HY_GLOBAL const int32_t *slot_of, HY_GLOBAL hy_float4 *x,
                                 HY_GLOBAL hy_float4 *v, HY_GLOBAL hy_float4 *sorted_x)
{
    hy_await_previous();

    HY_FOR_EACH(atom, atoms) {
        const hy_atom_groups group = groups[atom];
        const hy_float4 old = v[atom];
        hy_vec3 u = hy_xyz(old);

        if ((flags & HY_STEP_STOP_DRIFT) && old.w > 0)
            u = hy_sub(u, hy_drift_of(factors, group));
        if (flags & (HY_STEP_BAROSTAT | HY_STEP_UNDO_DRIFT)) {
            const hy_float4 before = x[atom];
            hy_vec3 at = hy_xyz(before);

            if (flags & HY_STEP_UNDO_DRIFT)
                at = hy_add_scaled(at, -drift_time, hy_drift_of(factors, group));
            if (flags & HY_STEP_BAROSTAT) {
                at = hy_add(at, hy_unfrozen(group, displacement(at, factors)));
                u = hy_add(u, hy_each_times(factors->velocity_strain, u));
            }
            x[atom] = hy_with_w(at, before.w);
            sorted_x[slot_of[atom]] = hy_with_w(at, before.w);
        }
        v[atom] = hy_with_w(u, old.w);
    }
}

/* to = keep to + scale from, but for w; where a factor is zero, its term is not read. */
HY_KERNEL void hy_combine(int atoms, float keep, HY_GLOBAL hy_float4 *to, float scale,
                          HY_GLOBAL const hy_float4 *from)
{
    HY_FOR_EACH(atom, atoms) {
        const hy_float4 old = to[atom];
        const hy_vec3 kept = keep != 0 ? hy_scale(keep, hy_xyz(old)) : hy_v3(0, 0, 0);

        to[atom] =
            hy_with_w(scale != 0 ? hy_add_scaled(kept, scale, hy_xyz(from[atom])) : kept, old.w);
    }
}

HY_KERNEL void hy_copy_forces(hy_layout layout, int clear, HY_GLOBAL const int32_t *slot_of,
                              HY_GLOBAL int32_t *narrow, HY_GLOBAL int64_t *wide,
                              HY_GLOBAL hy_float4 *forces)
{
    HY_FOR_EACH(atom, layout.atoms) {
        forces[atom] = hy_with_w(hy_total_force(layout, narrow, wide, atom, slot_of[atom]), 0);
        if (clear)
            hy_clear_force(layout, narrow, wide, atom, slot_of[atom]);
    }
}

HY_KERNEL void hy_report_large_forces(hy_layout layout, int offset, float threshold,
                                      HY_GLOBAL const int32_t *slot_of,
                                      HY_GLOBAL const int32_t *narrow,
                                      HY_GLOBAL const int64_t *wide, HY_GLOBAL const hy_float4 *x,
                                      HY_GLOBAL hy_progress *progress)
{
    HY_FOR_EACH(atom, layout.atoms) {
        const hy_vec3 f = hy_total_force(layout, narrow, wide, atom, slot_of[atom]);
        const float size = (float)sqrt(hy_norm2_double(f));

        if (!(size < threshold))
            hy_raise_notice(progress, offset, HY_NOTICE_LARGE_FORCE, atom, atom, size,
                            hy_xyz(x[atom]));
    }
}

/* In pass 0, finds the largest force; in pass 1, its atom, and the sum of all squares in
 * thousandths of it. Frozen axes do not count. */
HY_KERNEL void hy_measure_forces(int atoms, int pass, HY_GLOBAL const hy_float4 *forces,
                                 HY_GLOBAL const hy_atom_groups *groups,
                                 HY_GLOBAL hy_progress *progress, HY_GLOBAL int64_t *sums)
{
    HY_SUBGROUP(sg);
    const int largest = pass == 0 ? 0 : progress->largest_force;
    int mine = 0;
    double squares = 0;

    HY_FOR_EACH(atom, atoms) {
        const double square = hy_norm2_double(hy_unfrozen(groups[atom], hy_xyz(forces[atom])));
        const int bits = hy_float_bits(hy_is_finite(square) ? (float)sqrt(square) : INFINITY);

        mine = hy_imax(mine, bits);
        squares += square;
        if (pass == 1 && bits == largest)
            hy_atomic_max_int(&progress->largest_force_atom, atom);
    }
    if (pass == 0)
        hy_atomic_max_int(&progress->largest_force, mine);
    const double unit = 1e-3 * hy_bits_float(largest);

    hy_sum_add_lanes(sg, sums, HY_SUM_SQUARES, largest > 0 ? squares / (unit * unit) : 0);
}

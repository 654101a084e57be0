/* The profile of the velocities along x is A cos(k z), with A = sum of 2 m v cos(k z) / sum of m.
 * Each step takes the A of its start. As in GROMACS, that is zero at the first step of a run.
 *
 * Units:  nm, ps, u.
 * Layout: parts is [HY_PROFILE_PARTS]: those two sums.
 * Launch: hy_cosine_measure in HY_PROFILE_PARTS groups of HY_LANES; the others in whole subgroups.
 */
#include "base/units.h"
#include "md/domain/own_force.h"
#include "md/domain/stretch.h"
#include "md/domain/sums.h"
#include "md/motion/flow/profile.h"
#include "md/motion/integrate/shared.h"

HY_INLINE float cosine_at(hy_profile_settings s, HY_GLOBAL const hy_box *box, hy_float4 x)
{
    const float turns = hy_unstretched_z(x.z, box->cz, s.stretch) * s.stretch * box->inv_cz;

    return hy_cos((float)(2 * HY_PI) * (turns - hy_rint(turns)));
}

HY_INLINE float mass_of(hy_float4 v)
{
    return v.w > 0 ? 1 / v.w : 0.0f;
}

HY_KERNEL void hy_cosine_measure(hy_profile_settings s, int offset,
                                 HY_GLOBAL const hy_progress *progress, HY_GLOBAL const hy_box *box,
                                 HY_GLOBAL const hy_float4 *x, HY_GLOBAL const hy_float4 *v,
                                 HY_GLOBAL hy_double2 *parts)
{
    HY_SUBGROUP(sg);
    double momentum = 0;
    double mass = 0;

    HY_FOR_EACH(atom, s.atoms) {
        momentum += 2 * mass_of(v[atom]) * v[atom].x * cosine_at(s, box, x[atom]);
        mass += mass_of(v[atom]);
    }
    momentum = hy_subgroup_sum_double(sg, momentum);
    mass = hy_subgroup_sum_double(sg, mass);
    if (hy_lane() == 0)
        parts[hy_group_id()] =
            hy_make_double2(hy_step_at(progress, offset) == s.first_step ? 0 : momentum, mass);
}

HY_INLINE float amplitude_of(hy_subgroup sg, HY_GLOBAL const hy_double2 *parts)
{
    double momentum = 0;
    double mass = 0;

    for (int part = hy_lane(); part < HY_PROFILE_PARTS; part += HY_LANES) {
        momentum += parts[part].x;
        mass += parts[part].y;
    }
    momentum = hy_subgroup_sum_double(sg, momentum);
    mass = hy_subgroup_sum_double(sg, mass);
    return mass > 0 ? (float)(momentum / mass) : 0.0f;
}

/* Adds the force that gives the acceleration, and what a thermostat will take from the profile. */
HY_KERNEL void hy_cosine_push(hy_profile_settings s, int scaled, hy_layout layout,
                              HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_float4 *x,
                              HY_GLOBAL const hy_float4 *v, HY_GLOBAL const hy_double2 *parts,
                              HY_GLOBAL const hy_atom_groups *groups,
                              HY_GLOBAL const hy_coupling_factors *factors, HY_GLOBAL int64_t *wide)
{
    HY_SUBGROUP(sg);
    /* PoCL mistranslates barriers under a condition, so there it is always summed. */
    const float amplitude = scaled || !HY_NATIVE_SUBGROUPS ? amplitude_of(sg, parts) : 0.0f;

    HY_FOR_EACH(atom, s.atoms) {
        const int bath = HY_TEMPERATURE_GROUP(groups[atom]);
        const float peak = scaled
                               ? (s.acceleration + (1 - factors->keep[bath]) * amplitude / s.dt) /
                                     factors->gain[bath]
                               : s.acceleration;

        hy_add_own_wide_force(layout, wide, atom,
                              hy_v3(mass_of(v[atom]) * peak * cosine_at(s, box, x[atom]), 0, 0));
    }
}

/* Takes the profile out of the kinetic energy tensors that the engine is about to sum. */
HY_KERNEL void hy_cosine_discount(hy_profile_settings s, int reports, HY_GLOBAL const hy_box *box,
                                  HY_GLOBAL const hy_float4 *x, HY_GLOBAL const hy_float4 *v,
                                  HY_GLOBAL const hy_double2 *parts,
                                  HY_GLOBAL const hy_atom_groups *groups, HY_GLOBAL int64_t *sums)
{
    HY_SUBGROUP(sg);
    const float amplitude = amplitude_of(sg, parts);

    for (int bath = 0; bath < s.baths; bath++) {
        hy_partial xx = 0;
        hy_partial xy = 0;
        hy_partial xz = 0;
        hy_partial momentum = 0;

        HY_FOR_EACH(atom, s.atoms) {
            if (HY_TEMPERATURE_GROUP(groups[atom]) != bath)
                continue;

            const hy_float4 u = v[atom];
            const float cosine = cosine_at(s, box, x[atom]);
            const float share = 0.5f * mass_of(u) * amplitude * cosine;

            xx += share * (amplitude * cosine - 2 * u.x);
            xy -= share * u.y;
            xz -= share * u.z;
            momentum += 2 * mass_of(u) * u.x * cosine;
        }
        hy_sum_add_lanes(sg, sums, HY_SUM_KINETIC + 6 * bath, xx);
        hy_sum_add_lanes(sg, sums, HY_SUM_KINETIC + 6 * bath + 3, xy);
        hy_sum_add_lanes(sg, sums, HY_SUM_KINETIC + 6 * bath + 4, xz);
        hy_sum_add_lanes(sg, sums, s.term, reports ? momentum : 0);
    }
}

/* The system's dipole M, and the Ewald sum's term for what surrounds the periodic images:
 * V = (factor.x M.x^2 + factor.y M.y^2 + factor.z M.z^2) / volume. As in GROMACS, it has no virial.
 *
 * For a slab with a net charge Q, M.z^2 becomes M.z^2 - Q (sum of q z^2 + Q L^2 / 12). The whole
 * energy then depends neither on the origin nor on L, the period along z (Ballenegger et al.,
 * J. Chem. Phys. 131, 094107).
 * With free energy, V goes linearly from state A's to state B's.
 *
 * Layout: links is [state][atoms], parts [state][HY_DIPOLE_GROUPS].
 * Launch: hy_dipole_parts in HY_DIPOLE_GROUPS by `states` groups of HY_LANES; hy_dipole_forces in
 *         whole subgroups.
 */
#include "base/units.h"
#include "md/domain/box.h"
#include "md/domain/own_force.h"
#include "md/domain/progress.h"
#include "md/domain/sums.h"
#include "md/forces/dipole/link.h"
#include "system/lambda.h"

HY_INLINE hy_moments summed(hy_subgroup sg, hy_moments m)
{
    m.x = hy_subgroup_sum_double(sg, m.x);
    m.y = hy_subgroup_sum_double(sg, m.y);
    m.z = hy_subgroup_sum_double(sg, m.z);
    m.zz = hy_subgroup_sum_double(sg, m.zz);
    return m;
}

HY_INLINE hy_vec3 in_slab(hy_dipole_settings s, hy_box box, hy_float4 x)
{
    return hy_add(hy_xyz(x), hy_lattice_vector(box, 0, 0, -hy_floor(x.z * box.inv_cz + 1 - s.top)));
}

HY_KERNEL void hy_dipole_parts(int atoms, hy_dipole_settings s,
                               HY_GLOBAL const hy_dipole_link *links, HY_GLOBAL const hy_box *box,
                               HY_GLOBAL const hy_float4 *x, HY_GLOBAL hy_moments *parts)
{
    HY_SUBGROUP(sg);
    hy_moments m = {0, 0, 0, 0};

    HY_FOR_EACH(atom, atoms) {
        const hy_dipole_link link = links[hy_group_id_y() * atoms + atom];
        const hy_vec3 own = in_slab(s, *box, x[atom]);
        const hy_vec3 r = link.parent == atom
                              ? own
                              : hy_separation(*box, hy_xyz(x[atom]), hy_xyz(x[link.parent]));

        m.x += (double)link.charge * r.x;
        m.y += (double)link.charge * r.y;
        m.z += (double)link.charge * r.z;
        m.zz += (double)link.own_charge * own.z * own.z;
    }
    m = summed(sg, m);
    if (hy_lane() == 0)
        parts[hy_group_id_y() * HY_DIPOLE_GROUPS + hy_group_id()] = m;
}

HY_INLINE hy_moments total_of(hy_subgroup sg, HY_GLOBAL const hy_moments *parts)
{
    hy_moments m = {0, 0, 0, 0};

    for (int part = hy_lane(); part < HY_DIPOLE_GROUPS; part += HY_LANES) {
        m.x += parts[part].x;
        m.y += parts[part].y;
        m.z += parts[part].z;
        m.zz += parts[part].zz;
    }
    return summed(sg, m);
}

/* These two are times the volume. */

HY_INLINE double energy_of(hy_dipole_settings s, hy_moments m, double charge, double height)
{
    return s.factor.x * m.x * m.x + s.factor.y * m.y * m.y +
           s.factor.z * (m.z * m.z - charge * (m.zz + charge * height * height / 12));
}

HY_INLINE hy_vec3 field_at(hy_dipole_settings s, hy_moments m, double charge, float z)
{
    return hy_scale(-2, hy_v3(s.factor.x * (float)m.x, s.factor.y * (float)m.y,
                              s.factor.z * (float)(m.z - charge * z)));
}

/* It adds forces to the first `atoms` atoms. */
HY_KERNEL void hy_dipole_forces(int atoms, hy_dipole_settings s, int add_sums, hy_layout layout,
                                int offset, HY_GLOBAL const hy_progress *progress,
                                hy_lambda_path path, HY_GLOBAL const double *lambdas,
                                HY_GLOBAL const hy_dipole_link *links, HY_GLOBAL const hy_box *box,
                                HY_GLOBAL const hy_float4 *x, HY_GLOBAL const hy_moments *parts,
                                HY_GLOBAL int64_t *wide, HY_GLOBAL int64_t *sums)
{
    HY_SUBGROUP(sg);
    const double lambda =
        lambdas ? hy_lambda_now(path, lambdas, HY_OF_COULOMB, hy_step_at(progress, offset)) : 0;
    const int last = s.states - 1;
    const double inv_volume = 1 / hy_box_volume(*box);
    const hy_moments a = total_of(sg, parts);
    const hy_moments b = total_of(sg, parts + last * HY_DIPOLE_GROUPS);

    HY_FOR_EACH(atom, atoms) {
        const float z = in_slab(s, *box, x[atom]).z;
        const float in_a = (float)((1 - lambda) * inv_volume) * links[atom].own_charge;
        const float in_b = (float)(lambda * inv_volume) * links[last * atoms + atom].own_charge;

        hy_add_own_wide_force(layout, wide, atom,
                              hy_add_scaled(hy_scale(in_a, field_at(s, a, s.net_charge[0], z)),
                                            in_b, field_at(s, b, s.net_charge[1], z)));
    }
    if (add_sums && hy_global_id() == 0) {
        const double of_a = inv_volume * energy_of(s, a, s.net_charge[0], box->cz);
        const double of_b = inv_volume * energy_of(s, b, s.net_charge[1], box->cz);

        hy_sum_add(sums, HY_TERM_COULOMB_RECIPROCAL, of_a + lambda * (of_b - of_a));
        if (lambdas)
            hy_sum_add(sums, HY_SUM_FURTHER_SLAB, hy_further_end(lambda) ? of_b : of_a);
        hy_sum_add(sums, s.terms[0], (a.x + lambda * (b.x - a.x)) * HY_DEBYE);
        hy_sum_add(sums, s.terms[1], (a.y + lambda * (b.y - a.y)) * HY_DEBYE);
        hy_sum_add(sums, s.terms[2], (a.z + lambda * (b.z - a.z)) * HY_DEBYE);
    }
}

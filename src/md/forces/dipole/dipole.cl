/* The system's dipole M, and the Ewald sum's term for what surrounds the periodic images:
 * V = (factor.x M.x^2 + factor.y M.y^2 + factor.z M.z^2) / volume. As in GROMACS, it has no virial.
 *
 * Layout: links is [atoms], parts [HY_DIPOLE_GROUPS][3].
 * Launch: hy_dipole_parts in HY_DIPOLE_GROUPS groups of HY_LANES; hy_dipole_forces in whole
 *         subgroups.
 */
#include "base/units.h"
#include "md/domain/box.h"
#include "md/domain/own_force.h"
#include "md/domain/sums.h"
#include "md/forces/dipole/link.h"

HY_KERNEL void hy_dipole_parts(int atoms, hy_dipole_settings s,
                               HY_GLOBAL const hy_dipole_link *links, HY_GLOBAL const hy_box *box,
                               HY_GLOBAL const hy_float4 *x, HY_GLOBAL double *parts)
{
    HY_SUBGROUP(sg);
    double m[3] = {0, 0, 0};

    HY_FOR_EACH(atom, atoms) {
        const hy_dipole_link link = links[atom];
        const hy_vec3 own = hy_xyz(x[atom]);
        const hy_vec3 r =
            link.parent == atom
                ? hy_add(own,
                         hy_lattice_vector(*box, 0, 0, -hy_floor(own.z * box->inv_cz + 1 - s.top)))
                : hy_separation(*box, own, hy_xyz(x[link.parent]));

        m[0] += (double)link.charge * r.x;
        m[1] += (double)link.charge * r.y;
        m[2] += (double)link.charge * r.z;
    }
    m[0] = hy_subgroup_sum_double(sg, m[0]);
    m[1] = hy_subgroup_sum_double(sg, m[1]);
    m[2] = hy_subgroup_sum_double(sg, m[2]);
    if (hy_lane() == 0) {
        parts[3 * hy_group_id()] = m[0];
        parts[3 * hy_group_id() + 1] = m[1];
        parts[3 * hy_group_id() + 2] = m[2];
    }
}

/* It adds forces to the first `atoms` atoms. */
HY_KERNEL void hy_dipole_forces(int atoms, hy_dipole_settings s, int add_sums, hy_layout layout,
                                HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_float4 *x,
                                HY_GLOBAL const double *parts, HY_GLOBAL int64_t *wide,
                                HY_GLOBAL int64_t *sums)
{
    HY_SUBGROUP(sg);
    const double inv_volume = 1 / hy_box_volume(*box);
    double m[3] = {0, 0, 0};

    for (int part = hy_lane(); part < HY_DIPOLE_GROUPS; part += HY_LANES) {
        m[0] += parts[3 * part];
        m[1] += parts[3 * part + 1];
        m[2] += parts[3 * part + 2];
    }
    m[0] = hy_subgroup_sum_double(sg, m[0]);
    m[1] = hy_subgroup_sum_double(sg, m[1]);
    m[2] = hy_subgroup_sum_double(sg, m[2]);

    const double slope[3] = {s.factor.x * inv_volume * m[0], s.factor.y * inv_volume * m[1],
                             s.factor.z * inv_volume * m[2]};
    const hy_vec3 field = hy_scale(-2, hy_v3((float)slope[0], (float)slope[1], (float)slope[2]));

    HY_FOR_EACH(atom, atoms)
        hy_add_own_wide_force(layout, wide, atom, hy_scale(x[atom].w, field));
    if (add_sums && hy_global_id() == 0) {
        hy_sum_add(sums, HY_TERM_COULOMB_RECIPROCAL,
                   slope[0] * m[0] + slope[1] * m[1] + slope[2] * m[2]);
        hy_sum_add(sums, s.terms[0], m[0] * HY_DEBYE);
        hy_sum_add(sums, s.terms[1], m[1] * HY_DEBYE);
        hy_sum_add(sums, s.terms[2], m[2] * HY_DEBYE);
    }
}

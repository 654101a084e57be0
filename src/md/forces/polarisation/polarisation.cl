/* Polarisation terms of one kind.
 *
 * Units:  nm, kJ/mol.
 * Launch: any grid, in groups of whole subgroups. `term` is negative if no sums are wanted.
 */
#include "md/domain/box.h"
#include "md/domain/forces.h"
#include "md/domain/sums.h"
#include "md/forces/polarisation/entry.h"

/* What acts between two atoms: its energy, and its force on the first. */
typedef struct {
    float energy;
    hy_vec3 force;
} pull;

/* k r^2 / 2 + k4 (r - r0)^4, where the second term acts only beyond r0. */
HY_INLINE pull spring(hy_polar_entry e, hy_vec3 d)
{
    const float r = hy_sqrt(hy_norm2(d));
    const float beyond = hy_max(r - e.p[1], 0.0f), cube = beyond * beyond * beyond;
    const pull u = {0.5f * e.p[0] * r * r + e.p[2] * cube * beyond,
                    hy_scale(-e.p[0] - (beyond > 0 ? 4 * e.p[2] * cube / r : 0.0f), d)};

    return u;
}

/* A spring with a constant for each axis of the molecule. As in GROMACS, the force leaves out that
 * those axes turn with the atoms. */
HY_INLINE pull water(hy_polar_entry e, hy_vec3 d, hy_box box, HY_GLOBAL const hy_float4 *x)
{
    const hy_vec3 oxygen = hy_xyz(x[e.atom[0]]);
    const hy_vec3 first = hy_separation(box, hy_xyz(x[e.atom[1]]), oxygen);
    const hy_vec3 second = hy_separation(box, hy_xyz(x[e.atom[2]]), oxygen);
    const hy_vec3 bisector = hy_unit(hy_separation(box, hy_xyz(x[e.atom[3]]), oxygen));
    const hy_vec3 normal = hy_unit(hy_cross(first, second));
    const hy_vec3 across = hy_scale(e.p[3], hy_sub(second, first));
    const float dz = hy_dot(d, bisector);
    const hy_vec3 rest = hy_add_scaled(d, -dz, bisector);
    const float dx = hy_dot(rest, normal);
    const float dy = hy_dot(hy_add_scaled(rest, -dx, normal), across);
    const pull u = {
        0.5f * (e.p[0] * dx * dx + e.p[1] * dy * dy + e.p[2] * dz * dz),
        hy_add_scaled(hy_add_scaled(hy_scale(-e.p[0] * dx, normal), -e.p[1] * dy, across),
                      -e.p[2] * dz, bisector)};

    return u;
}

/* qq (1 - (1 + s / 2) exp(-s)) / r, where s is r over the screening length. */
HY_INLINE pull screened(float qq, float screening, hy_vec3 d)
{
    const float inverse = hy_rsqrt(hy_norm2(d));
    const float s = screening / inverse, decay = hy_exp(-s);
    const float energy = qq * inverse * (1 - (1 + 0.5f * s) * decay);
    const pull u = {
        energy,
        hy_scale((energy - 0.5f * qq * screening * (1 + s) * decay) * inverse * inverse, d)};

    return u;
}

HY_KERNEL void hy_polarisation_forces(hy_layout layout, int count, int term,
                                      HY_GLOBAL const hy_polar_entry *entries,
                                      HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_float4 *x,
                                      HY_GLOBAL int64_t *wide, HY_GLOBAL int64_t *sums)
{
    HY_SUBGROUP(sg);
    hy_tensor r_f = {{0}};
    hy_partial energy = 0;

    HY_FOR_EACH(i, count) {
        const hy_polar_entry e = entries[i];

        for (int pair = 0; pair < (e.form == HY_POLAR_THOLE ? 4 : 1); pair++) {
            const int a = entries[i].atom[e.form == HY_POLAR_WATER ? 4 : pair % 2];
            const int b = entries[i].atom[e.form == HY_POLAR_WATER   ? 3
                                          : e.form == HY_POLAR_THOLE ? 2 + pair / 2
                                                                     : 1];
            const hy_vec3 d = hy_separation(*box, hy_xyz(x[a]), hy_xyz(x[b]));
            const pull u = e.form == HY_POLAR_SPRING ? spring(e, d)
                           : e.form == HY_POLAR_WATER
                               ? water(e, d, *box, x)
                               : screened(pair % 2 == pair / 2 ? e.p[0] : -e.p[0], e.p[1], d);

            hy_add_wide_force(layout, wide, a, u.force);
            hy_add_wide_force(layout, wide, b, hy_scale(-1, u.force));
            hy_tensor_add_outer(&r_f, d, u.force);
            energy += u.energy;
        }
    }
    if (term >= 0) {
        hy_virial_add_lanes(sg, sums, &r_f);
        hy_sum_add_lanes(sg, sums, term, energy);
    }
}

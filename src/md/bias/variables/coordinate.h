/* The geometry of one pull coordinate: its value, and derivatives with respect to the separations
 * of its pairs of groups. */
#ifndef HY_MD_VARIABLES_COORDINATE_H
#define HY_MD_VARIABLES_COORDINATE_H

#include "md/bias/variables/tables.h"
#include "md/forces/bonded/restraints.h"

HY_INLINE float hy_pull_reference(HY_GLOBAL const hy_coordinate *c, int64_t step)
{
    const double reference = c->start + c->rate * (double)step;

    if (c->measure == HY_MEASURE_DIHEDRAL)
        return (float)(reference - 2 * HY_PI * rint(reference / (2 * HY_PI)));
    return (float)reference;
}

HY_INLINE bool hy_reference_in_range(int measure, float reference)
{
    if (measure == HY_MEASURE_ANGLE || measure == HY_MEASURE_AXIS_ANGLE)
        return reference >= 0 && reference <= (float)HY_PI;
    return measure != HY_MEASURE_DISTANCE || reference >= 0;
}

/* Whether a separation is over 0.49 of the box, where it could jump to another image. Along an
 * axis, only the dimensions of that axis count. The widths are those that GROMACS allows. */
HY_INLINE bool hy_nearly_half_a_box(hy_box box, hy_vec3 d, hy_vec3 mask, hy_vec3 axis, bool along)
{
    const hy_vec3 used =
        along ? hy_v3((float)(axis.x != 0), (float)(axis.y != 0), (float)(axis.z != 0)) : mask;
    const hy_vec3 skew2 = along ? hy_v3(-box.bx * box.bx - box.cx * box.cx, -box.cy * box.cy, 0)
                                : hy_v3(0, mask.x * box.bx * box.bx,
                                        mask.x * box.cx * box.cx + mask.y * box.cy * box.cy);
    const float reach2 = hy_norm2(hy_product(used, d)) / (0.49f * 0.49f);
    const float width2 = hy_min(used.x != 0 ? box.ax * box.ax + skew2.x : FLT_MAX,
                                hy_min(used.y != 0 ? box.by * box.by + skew2.y : FLT_MAX,
                                       used.z != 0 ? box.cz * box.cz + skew2.z : FLT_MAX));

    return width2 > 0 && reach2 > width2;
}

/* Sets the separations from the centres, and finds whether they can be trusted. */
HY_INLINE void hy_separate_groups(HY_GLOBAL const hy_coordinate *c, hy_box box, hy_pull_sample *s)
{
    const int measure = c->measure;
    const bool along = measure >= HY_MEASURE_DIRECTION && measure <= HY_MEASURE_CYLINDER;
    /* A periodic direction takes the image nearest to where the group should be. */
    const hy_vec3 lead = hy_scale(measure == HY_MEASURE_PERIODIC ? s->reference : 0, c->axis);

    for (int pair = 0; pair < HY_PULL_PAIRS; pair++) {
        const hy_vec3 from = pair == 0 && c->group[0] == 0 ? c->origin : s->centre[2 * pair];
        const hy_vec3 d = hy_separation(box, s->centre[2 * pair + 1], hy_add(from, lead));

        s->separation[pair] =
            pair < c->pairs ? hy_add(hy_product(c->mask, d), lead) : hy_v3(0, 0, 0);
    }
    const hy_vec3 axis = measure == HY_MEASURE_RELATIVE ? s->separation[1] : c->axis;
    for (int pair = 0; pair < HY_PULL_PAIRS && measure != HY_MEASURE_PERIODIC; pair++)
        if (hy_nearly_half_a_box(box, s->separation[pair], c->mask, axis, along))
            s->fault = HY_PULL_TOO_FAR;
}

/* Returns the value as `energy`, and its derivatives as g0 to g2. */
HY_INLINE hy_gradient hy_measure_coordinate(int measure, hy_vec3 axis, const hy_vec3 *d)
{
    hy_gradient out = hy_no_gradient();

    if (measure == HY_MEASURE_DISTANCE) {
        const hy_length length = hy_measure_length(d[0]);

        out.energy = length.r;
        out.g0 = hy_scale(length.inverse, d[0]);
    } else if (measure == HY_MEASURE_DIHEDRAL) {
        const hy_dihedral phi = hy_measure_dihedral(d[0], d[1], d[2]);

        out = hy_twisting(phi, hy_polar_angle(phi.sine, phi.cosine), 1);
    } else if (measure == HY_MEASURE_ANGLE || measure == HY_MEASURE_AXIS_ANGLE) {
        const hy_angle theta = hy_measure_angle(d[0], measure == HY_MEASURE_ANGLE ? d[1] : axis);

        out = hy_bending(theta, hy_polar_angle(theta.sine, theta.cosine), 1);
    } else if (measure == HY_MEASURE_RELATIVE) {
        const float inverse = hy_measure_length(d[1]).inverse;

        out.g0 = hy_scale(inverse, d[1]);
        out.energy = hy_dot(out.g0, d[0]);
        out.g1 = hy_scale(inverse, hy_add_scaled(d[0], -out.energy, out.g0));
    } else {
        out.g0 = axis;
        out.energy = hy_dot(axis, d[0]);
    }
    return out;
}

#endif

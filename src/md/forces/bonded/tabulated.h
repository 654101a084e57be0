/* k times a table of a distance, an angle or a dihedral;  k, then the members of an
 * hy_spline_table. Those are whole numbers as floats, which free energy can blend. */
#ifndef HY_MD_BONDED_TABULATED_H
#define HY_MD_BONDED_TABULATED_H

#include "md/domain/spline_table.h"
#include "md/forces/bonded/dihedrals.h"

HY_INLINE hy_spline_table hy_table_of(const hy_chain *c)
{
    const hy_spline_table table = {(int)hy_parameter(c, 1), (int)hy_parameter(c, 2),
                                   hy_parameter(c, 3)};

    return table;
}

/* Infinite beyond the table, which ends the run. */
HY_INLINE hy_gradient hy_bond_from_table(const hy_chain *c, float k)
{
    const hy_length length = hy_measure_length(c->b0);
    const hy_float2 v = hy_look_up(c->tables, hy_table_of(c), length.r);

    if (!hy_table_covers(hy_table_of(c), length.r))
        return hy_along_bond(c, INFINITY, INFINITY);
    return hy_along_bond(c, k * v.x, k * v.y * length.inverse);
}

HY_INLINE hy_gradient hy_angle_from_table(const hy_chain *c, float k)
{
    const hy_angle theta = hy_bend(c->b0, c->b1);
    const hy_float2 v =
        hy_look_up(c->tables, hy_table_of(c), hy_polar_angle(theta.sine, theta.cosine));

    return hy_bending(theta, k * v.x, k * v.y);
}

HY_INLINE hy_gradient hy_dihedral_from_table(const hy_chain *c, float k)
{
    const hy_dihedral phi = hy_measure_dihedral(c->b0, c->b1, c->b2);
    const hy_float2 v =
        hy_look_up(c->tables, hy_table_of(c), hy_polar_angle(phi.sine, phi.cosine) + (float)HY_PI);

    return hy_twisting(phi, k * v.x, k * v.y);
}

HY_INLINE hy_gradient hy_tabulated_bond(const hy_chain *c)
{
    return hy_bond_from_table(c, hy_parameter(c, 0));
}

HY_INLINE hy_gradient hy_tabulated_angle(const hy_chain *c)
{
    return hy_angle_from_table(c, hy_parameter(c, 0));
}

HY_INLINE hy_gradient hy_tabulated_dihedral(const hy_chain *c)
{
    return hy_dihedral_from_table(c, hy_parameter(c, 0));
}

#endif

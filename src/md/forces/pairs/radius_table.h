/* The radius of a pair list, as a function of the state in which the list is made. */
#ifndef HY_MD_PAIR_RADIUS_TABLE_H
#define HY_MD_PAIR_RADIUS_TABLE_H

#include "md/domain/cells.h"

enum { HY_TABLE_SPEEDS = 9, HY_TABLE_DENSITIES = 8 };
#define HY_SPEED_RATIO 1.5f /* Of the thermal speeds of consecutive rows. */

typedef struct {
    /* Entry [0][0] is for the least temperature and density, and no list is shorter. */
    hy_list_radii radii[HY_TABLE_SPEEDS][HY_TABLE_DENSITIES];
    float least_temperature, least_density; /* K, 1/nm^3 */
    float log_density_ratio;                /* Of consecutive columns. */
    float longest_radius;

    /* A cold start may warm within a list's life. Until `settled_step`, lists are made for at least
     * `early_temperature`. */
    int64_t settled_step;
    float early_temperature;

    float freedom; /* Degrees; 0 if the velocities do not tell the temperature. */
    float life;    /* ps */
    /* The most that the pressure can shrink the box in that time, as a fraction of an edge, beyond
     * what the box's own velocity does. */
    float shrinkage;
} hy_radius_table;

HY_INLINE hy_list_radii hy_blend_radii(hy_list_radii a, hy_list_radii b, float part)
{
    const hy_list_radii blend = {a.coulomb + part * (b.coulomb - a.coulomb),
                                 a.lj + part * (b.lj - a.lj),
                                 a.perturbed + part * (b.perturbed - a.perturbed)};

    return blend;
}

/* Interpolates, and extrapolates above the last row and column. */
HY_INLINE hy_list_radii hy_tabulated_radii(HY_GLOBAL const hy_radius_table *t, float temperature,
                                           float density)
{
    const float across = hy_log(hy_max(density / t->least_density, 1.0f)) / t->log_density_ratio;
    const int column = hy_imin((int)across, HY_TABLE_DENSITIES - 2);
    float speed = hy_sqrt(hy_max(temperature / t->least_temperature, 1.0f));
    int row = 0;

    for (; row < HY_TABLE_SPEEDS - 2 && speed > HY_SPEED_RATIO; row++)
        speed *= 1 / HY_SPEED_RATIO;

    HY_GLOBAL const hy_list_radii *cool = t->radii[row] + column;
    HY_GLOBAL const hy_list_radii *warm = t->radii[row + 1] + column;
    const float down = (speed - 1) / (HY_SPEED_RATIO - 1);

    return hy_blend_radii(hy_blend_radii(cool[0], warm[0], down),
                          hy_blend_radii(cool[1], warm[1], down), across - (float)column);
}

#endif

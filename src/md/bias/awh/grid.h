/* The grid of a bias. Each point is the centre of an umbrella, and points are at most one of its
 * standard deviations apart. The last axis varies fastest. Units are nm, rad, and lambda states. */
#ifndef HY_MD_AWH_GRID_H
#define HY_MD_AWH_GRID_H

#include "device/dialect.h"

enum { HY_AWH_AXES = 4 };

/* A value's neighbours are up to this many points to each side of the nearest, and all lambda
 * states. */
enum { HY_AWH_REACH = 5 };

typedef struct {
    double origin, spacing;
    double period;      /* 0 for none. */
    double stiffness;   /* The force constant over kT; 0 along lambda. */
    int32_t coordinate; /* Of pulling, or -1 for lambda. */
    int32_t points;
    int32_t points_in_period; /* More than `points` if the axis leaves a gap; 0 without a period. */
    int32_t neighbours;
    int32_t cover_radius; /* In points. */
    int32_t stride;
} hy_awh_axis;

typedef struct {
    hy_awh_axis axis[HY_AWH_AXES];
    int32_t axes, points;
    int32_t neighbours;  /* Some of which may be off the grid. */
    int32_t lambda_axis; /* Or -1. */
} hy_awh_grid;

typedef struct {
    double value[HY_AWH_AXES];
    int32_t nearest; /* Point */
    int32_t inside;  /* Whether the value is in that point's own cell. */
} hy_awh_place;

HY_INLINE double hy_awh_wrapped(HY_GLOBAL const hy_awh_axis *axis, double x)
{
    return axis->period > 0 ? x - axis->period * floor(x / axis->period + 0.5) : x;
}

HY_INLINE int hy_awh_index(HY_GLOBAL const hy_awh_axis *axis, int point)
{
    return point / axis->stride % axis->points;
}

HY_INLINE double hy_awh_value_at(HY_GLOBAL const hy_awh_axis *axis, int point)
{
    return axis->origin + hy_awh_index(axis, point) * axis->spacing;
}

HY_INLINE double hy_awh_deviation(HY_GLOBAL const hy_awh_axis *axis, int point, double value)
{
    return hy_awh_wrapped(axis, value - hy_awh_value_at(axis, point));
}

/* Finds the nearest point to place->value, whatever that is. */
HY_INLINE void hy_awh_locate(HY_GLOBAL const hy_awh_grid *grid, hy_awh_place *place)
{
    place->nearest = 0;
    place->inside = true;
    for (int d = 0; d < grid->axes; d++) {
        HY_GLOBAL const hy_awh_axis *axis = grid->axis + d;
        const double steps = hy_awh_wrapped(axis, place->value[d] - axis->origin) / axis->spacing;
        const int last = axis->points - 1;
        int i = (int)rint(fmin(fmax(steps, -1e9), 1e9));

        if (axis->period > 0)
            i = (i + axis->points_in_period) % axis->points_in_period;
        place->inside = place->inside && i >= 0 && i <= last;
        if (i < 0 || (axis->period > 0 && axis->points_in_period - i < i - last))
            i = 0;
        place->nearest += hy_imin(i, last) * axis->stride;
    }
}

HY_INLINE hy_awh_place hy_awh_place_of(HY_GLOBAL const hy_awh_grid *grid, int point)
{
    hy_awh_place place = {{0}, point, true};

    for (int d = 0; d < grid->axes; d++)
        place.value[d] = hy_awh_value_at(grid->axis + d, point);
    return place;
}

/* Neighbour n of a point, or -1 if that is off the grid. */
HY_INLINE int hy_awh_neighbour(HY_GLOBAL const hy_awh_grid *grid, int point, int n)
{
    int neighbour = 0;

    for (int d = grid->axes - 1; d >= 0; d--) {
        HY_GLOBAL const hy_awh_axis *axis = grid->axis + d;
        int i = n % axis->neighbours;

        if (axis->coordinate >= 0)
            i += hy_awh_index(axis, point) - axis->neighbours / 2;
        if (axis->period > 0)
            i = (i + axis->points_in_period) % axis->points_in_period;
        if (i < 0 || i >= axis->points)
            return -1;
        neighbour += i * axis->stride;
        n /= axis->neighbours;
    }
    return neighbour;
}

/* 0 without a lambda axis. */
HY_INLINE int hy_awh_state_of(HY_GLOBAL const hy_awh_grid *grid, int point)
{
    return grid->lambda_axis < 0 ? 0 : hy_awh_index(grid->axis + grid->lambda_axis, point);
}

/* That of the umbrella at a point, in kT. */
HY_INLINE double hy_awh_umbrella_energy(HY_GLOBAL const hy_awh_grid *grid, int point,
                                        const hy_awh_place *place)
{
    double energy = 0;

    for (int d = 0; d < grid->axes; d++) {
        const double deviation = hy_awh_deviation(grid->axis + d, point, place->value[d]);

        energy += 0.5 * grid->axis[d].stiffness * deviation * deviation;
    }
    return energy;
}

/* And its force along one axis. */
HY_INLINE double hy_awh_umbrella_force(HY_GLOBAL const hy_awh_grid *grid, int point,
                                       const hy_awh_place *place, int d)
{
    return -grid->axis[d].stiffness * hy_awh_deviation(grid->axis + d, point, place->value[d]);
}

#endif

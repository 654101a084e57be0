/* A tabulated potential on the device: for each interval between two rows, the coefficients of the
 * cubic that has their values and slopes. */
#ifndef HY_MD_SPLINE_TABLE_H
#define HY_MD_SPLINE_TABLE_H

#include "device/dialect.h"

typedef struct {
    int32_t first, intervals; /* Among the cubics of all tables. */
    float scale;              /* Intervals in a nm, or in a radian. */
} hy_spline_table;

HY_INLINE bool hy_table_covers(hy_spline_table table, float coordinate)
{
    return coordinate * table.scale <= (float)table.intervals;
}

/* The potential and its derivative. The coordinate counts from the first row. */
HY_INLINE hy_float2 hy_look_up(HY_GLOBAL const hy_float4 *cubics, hy_spline_table table,
                               float coordinate)
{
    const float place = coordinate * table.scale;
    const float last = (float)(table.intervals - 1);
    const float interval = place > 0 ? hy_floor(place < last ? place : last) : 0.0f;
    const float t = place - interval;
    const hy_float4 c = cubics[table.first + (int)interval];

    return hy_make_float2(c.x + t * (c.y + t * (c.z + t * c.w)),
                          table.scale * (c.y + t * (2 * c.z + 3 * t * c.w)));
}

#endif

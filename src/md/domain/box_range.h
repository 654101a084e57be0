/* The boxes in which a splitting of the electrostatics (prolate/tuning.h) keeps its accuracy. */
#ifndef HY_MD_BOX_RANGE_H
#define HY_MD_BOX_RANGE_H

#include "md/domain/box.h"

typedef struct {
    hy_box centre;
    double reach2[3]; /* The square of how far the end of each edge may move from there, nm^2. */
} hy_box_range;

/* Products of floats are exact in double precision, so host and device always agree. */
HY_INLINE bool hy_is_within(double reach2, float x, float y, float z)
{
    return (double)x * x + (double)y * y + (double)z * z <= reach2;
}

HY_INLINE bool hy_range_holds(hy_box_range range, hy_box box)
{
    const hy_box c = range.centre;

    return hy_is_within(range.reach2[0], box.ax - c.ax, 0, 0) &&
           hy_is_within(range.reach2[1], box.bx - c.bx, box.by - c.by, 0) &&
           hy_is_within(range.reach2[2], box.cx - c.cx, box.cy - c.cy, box.cz - c.cz);
}

#endif

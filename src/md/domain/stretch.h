/* Between walls, the engine's box is taller than the system's by hy_box_stretch. */
#ifndef HY_MD_STRETCH_H
#define HY_MD_STRETCH_H

#include "md/domain/box.h"

/* The z of an atom that the search has put in a stretched box of height cz: the vacuum's upper half
 * stands for what lies below zero. */
HY_INLINE float hy_unstretched_z(float z, float cz, float stretch)
{
    return stretch > 1 && z > 0.5f * (cz + cz / stretch) ? z - cz : z;
}

/* The input's box for the engine's, and back. A box that has been stretched survives both. */
HY_INLINE hy_box hy_unstretched(hy_box box, double stretch)
{
    if (stretch == 1)
        return box;
    return hy_make_box(box.ax, box.bx, box.by, box.cx, box.cy, (float)(box.cz / stretch));
}

HY_INLINE hy_box hy_stretched(hy_box box, double stretch)
{
    if (stretch == 1)
        return box;
    return hy_make_box(box.ax, box.bx, box.by, box.cx, box.cy, (float)(box.cz * stretch));
}

#endif

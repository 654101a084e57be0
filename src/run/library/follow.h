/* Undoes the jumps of an atom that the engine keeps in the box. For kernels and host code alike. */
#ifndef HY_RUN_LIBRARY_FOLLOW_H
#define HY_RUN_LIBRARY_FOLLOW_H

#include "md/domain/box.h"

/* Moves both x and `followed` to the image of x that is nearest to `followed`. With an
 * inv_cz of zero, the box is not periodic along z. */
HY_INLINE void hy_follow_atom(hy_box box, HY_GLOBAL float *x, HY_GLOBAL float *followed)
{
    const hy_vec3 now = hy_v3(x[0], x[1], x[2]);
    const hy_vec3 away =
        hy_fractions(box, hy_sub(hy_v3(followed[0], followed[1], followed[2]), now));
    hy_vec3 image = now;

    if (hy_abs(away.x) >= 0.5F || hy_abs(away.y) >= 0.5F || hy_abs(away.z) >= 0.5F)
        image =
            hy_add(now, hy_lattice_vector(box, hy_rint(away.x), hy_rint(away.y), hy_rint(away.z)));
    x[0] = followed[0] = image.x;
    x[1] = followed[1] = image.y;
    x[2] = followed[2] = image.z;
}

#endif

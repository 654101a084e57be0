#ifndef HY_MD_WHOLE_IMAGE_H
#define HY_MD_WHOLE_IMAGE_H

#include "md/domain/box.h"

/* The image of x within half of ax, by and cz from `near`. It is x itself if that is so. */
HY_INLINE hy_vec3 hy_image_near(hy_box box, hy_vec3 x, hy_vec3 near)
{
    const hy_vec3 d = hy_sub(near, x);
    const float nc = hy_rint(d.z * box.inv_cz);
    const float nb = hy_rint((d.y - nc * box.cy) * box.inv_by);
    const float na = hy_rint((d.x - nc * box.cx - nb * box.bx) * box.inv_ax);

    return hy_add(x, hy_lattice_vector(box, na, nb, nc));
}

#endif

/* Moves each of `count` followed positions to the nearest image of its atom.
 *
 * Launch: any grid.
 */
#include "md/bias/whole/image.h"

HY_KERNEL void hy_follow_atoms(int count, HY_GLOBAL const int32_t *atom,
                               HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_float4 *x,
                               HY_GLOBAL hy_vec3 *whole)
{
    hy_await_previous();

    HY_FOR_EACH(i, count)
        whole[i] = hy_image_near(*box, hy_xyz(x[atom[i]]), whole[i]);
}

/* Follows the atoms of an outside force that computes on the device. The force gets a copy, so
 * whatever it does to that changes nothing.
 *
 * Layout: all arrays are [count][3].
 * Launch: any grid.
 */
#include "run/library/follow.h"

HY_KERNEL void hy_follow_atoms(int count, hy_box box, HY_GLOBAL float *x, HY_GLOBAL float *followed)
{
    HY_FOR_EACH(i, count) {
        hy_follow_atom(box, x + 3 * i, followed + 3 * i);
    }
}

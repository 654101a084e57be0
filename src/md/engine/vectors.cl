/* Copies a vector of each atom into the input's order, for a program on the same device.
 *
 * Layout: from and id_of are [atoms], by local index; to is [atoms][3], by id.
 * Launch: any grid.
 */
#include "device/dialect.h"

HY_KERNEL void hy_copy_vectors(int atoms, HY_GLOBAL const int32_t *id_of,
                               HY_GLOBAL const hy_float4 *from, HY_GLOBAL float *to)
{
    HY_FOR_EACH(atom, atoms) {
        HY_GLOBAL float *vector = to + 3 * id_of[atom];

        vector[0] = from[atom].x;
        vector[1] = from[atom].y;
        vector[2] = from[atom].z;
    }
}

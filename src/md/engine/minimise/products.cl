/* Partial results of a . b and of the longest of b's vectors, over the axes that are not frozen.
 *
 * Layout: a, b and groups are [atoms]; part p has the sum and the largest square over the atoms p,
 *         p + parts and so on.
 * Launch: any grid.
 */
#include "md/motion/integrate/shared.h"

HY_KERNEL void hy_partial_products(int atoms, int parts, HY_GLOBAL const hy_atom_groups *groups,
                                   HY_GLOBAL const hy_float4 *a, HY_GLOBAL const hy_float4 *b,
                                   HY_GLOBAL hy_double2 *result)
{
    HY_FOR_EACH(part, parts) {
        double sum = 0;
        double largest = 0;

        for (int atom = part; atom < atoms; atom += parts) {
            const hy_vec3 p = hy_xyz(a[atom]);
            const hy_vec3 q = hy_unfrozen(groups[atom], hy_xyz(b[atom]));

            sum += (double)p.x * q.x + (double)p.y * q.y + (double)p.z * q.z;
            largest = fmax(largest, hy_norm2_double(q));
        }
        result[part] = hy_make_double2(sum, largest);
    }
}

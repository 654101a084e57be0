/* Copies the sorted positions, with each atom's weight on one mesh in the place of its charge.
 *
 * Layout: weights is [mesh][types], and first_weight the start of this mesh's.
 * Launch: any grid.
 */
#include "md/domain/sums.h"

HY_KERNEL void hy_weigh_atoms(int slots, int first_weight, double self_energy,
                              HY_GLOBAL const float *weights, HY_GLOBAL const hy_float4 *sorted_x,
                              HY_GLOBAL const int32_t *sorted_type, HY_GLOBAL hy_float4 *weighted,
                              HY_GLOBAL int64_t *sums)
{
    HY_FOR_EACH(slot, slots) {
        const hy_float4 atom = sorted_x[slot];

        weighted[slot] = hy_with_w(hy_xyz(atom), weights[first_weight + sorted_type[slot]]);
    }
    if (hy_global_id() == 0)
        hy_sum_add(sums, HY_TERM_LJ, self_energy);
}

/* Adds `weight` times the slow forces to the wide accumulators. With `take`, it first moves them
 * from their own accumulators to `slow`.
 *
 * Layout: slow is [atoms]; the rest as in domain/forces.h.
 * Launch: any grid.
 */
#include "md/domain/own_force.h"

HY_KERNEL void hy_add_slow_forces(hy_layout layout, int take, float weight,
                                  HY_GLOBAL const int32_t *slot_of, HY_GLOBAL int32_t *slow_narrow,
                                  HY_GLOBAL int64_t *slow_wide, HY_GLOBAL hy_float4 *slow,
                                  HY_GLOBAL int64_t *wide)
{
    HY_FOR_EACH(atom, layout.atoms) {
        if (take) {
            slow[atom] =
                hy_with_w(hy_total_force(layout, slow_narrow, slow_wide, atom, slot_of[atom]), 0);
            hy_clear_force(layout, slow_narrow, slow_wide, atom, slot_of[atom]);
        }
        hy_add_own_wide_force(layout, wide, atom, hy_scale(weight, hy_xyz(slow[atom])));
    }
}

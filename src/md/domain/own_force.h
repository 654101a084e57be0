/* Adding a force without a locked instruction, where nobody else adds to the same atom. */
#ifndef HY_MD_OWN_FORCE_H
#define HY_MD_OWN_FORCE_H

#include "md/domain/forces.h"

HY_INLINE void hy_add_own_wide_force(hy_layout layout, HY_GLOBAL int64_t *wide, int atom, hy_vec3 f)
{
    /* A GPU need not wait for an atomic addition, as it would for a load. */
    if (!HY_ON_HOST || !hy_fits_wide(f)) {
        hy_add_wide_force(layout, wide, atom, f);
        return;
    }
    f = hy_scale(HY_WIDE_SCALE, f);
    wide[atom] += hy_round_to_long(f.x);
    wide[atom + layout.atom_stride] += hy_round_to_long(f.y);
    wide[atom + 2 * layout.atom_stride] += hy_round_to_long(f.z);
}

#endif

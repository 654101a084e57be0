/* The debug switch's check of what the mesh loads. */
#ifndef HY_MD_PME_CHECK_H
#define HY_MD_PME_CHECK_H

#include "md/domain/sums.h"

HY_INLINE void hy_count_if_not_finite(hy_float4 atom, HY_GLOBAL int64_t *sums)
{
    if (!hy_is_finite(atom.x + atom.y + atom.z + atom.w))
        hy_sum_add(sums, HY_TERM_COULOMB_RECIPROCAL, INFINITY);
}

#endif

/* Prefix sums in kernels. */
#ifndef HY_MD_SCAN_H
#define HY_MD_SCAN_H

#include "device/dialect.h"

/* The sum of `value` over the lanes up to and including this one. */
HY_INLINE int hy_running_sum(hy_subgroup sg, int value)
{
    HY_UNROLL
    for (int distance = 1; distance < HY_LANES; distance *= 2) {
        const int below = hy_shuffle_int(sg, value, hy_imax(hy_lane() - distance, 0));

        value += hy_lane() >= distance ? below : 0;
    }
    return value;
}

#endif

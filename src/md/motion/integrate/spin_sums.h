/* The sums of spin.cl. They have a buffer of their own, laid out as in domain/sums.h. */
#ifndef HY_MD_INTEGRATE_SPIN_SUMS_H
#define HY_MD_INTEGRATE_SPIN_SUMS_H

#include "md/domain/sums.h"

/* Of a group: m, m x, m x cross v, and m x x as xx yy zz xy xz yz. */
enum { HY_SPIN_MASS, HY_SPIN_MOMENT, HY_SPIN_MOMENTUM = 4, HY_SPIN_SQUARES = 7, HY_SPIN_SUMS = 13 };

HY_INLINE int hy_first_spin_sum(int group)
{
    return HY_SPIN_SUMS * group;
}

#endif

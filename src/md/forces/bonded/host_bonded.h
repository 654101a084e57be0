/* Listed interactions on a CPU: a thread for each block, a vector lane for each interaction. */
#ifndef HY_MD_HOST_BONDED_H
#define HY_MD_HOST_BONDED_H

#include "base/simd_level.h"
#include "md/domain/atoms.h"
#include "md/forces/bonded/packing.h"

/* Adds one block's forces and sums. Threads may work on different blocks at once. */
typedef void hy_host_bonded_fn(const hy_packing *packing, int block, const hy_float4 *tables,
                               hy_atoms *atoms, hy_quantities quantities);
HY_SIMD_DECLARE(hy_host_bonded_fn, hy_host_bonded);

#endif

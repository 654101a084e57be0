/* From the input to the parameters and kernels of soft_core.h. */
#ifndef HY_MD_ALCHEMY_PAIR_MODEL_H
#define HY_MD_ALCHEMY_PAIR_MODEL_H

#include "device/device.h"
#include "md/alchemy/soft_core.h"
#include "system/system.h"

hy_soft_cores hy_soft_cores_of(const hy_system *system);

/* From c6 and c12. */
static inline hy_float2 hy_force_coefficients(const double *p)
{
    return hy_make_float2((float)(6 * p[0]), (float)(12 * p[1]));
}

/* A kernel of alchemy_pairs.cl. */
hy_status hy_get_pair_kernel(hy_device *dev, const hy_pair_potential *potential, const char *name,
                             hy_kernel **out, hy_error *err);

#endif

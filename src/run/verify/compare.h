/* Comparing a device's forces and energies with the CPU's. */
#ifndef HY_RUN_COMPARE_H
#define HY_RUN_COMPARE_H

#include "md/engine/md.h"

typedef struct {
    bool compared; /* Not if the CPU, too, has no finite forces for the input. */
    /* Of the atoms' total forces, relative to the forces that add up to them. */
    double median_error, largest_error;
} hy_agreement;

/* `md` is fresh from `system`, and is of no further use. Fails with HY_DEVICE, and names the term,
 * if the two disagree by more than rounding explains. */
hy_status hy_compare_with_cpu(hy_md *md, const hy_system *system, hy_agreement *agreement,
                              hy_error *err);

#endif

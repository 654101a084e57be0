/* An input that the program carries, to try a device with: the peptide in water of `make demo`. */
#ifndef HY_RUN_SAMPLE_H
#define HY_RUN_SAMPLE_H

#include "run/verify/compare.h"

/* With `wide_mesh`, a plane of the mesh is too large for a GPU's local memory, as that of a large
 * system is. */
hy_status hy_sample_input(bool wide_mesh, hy_system **out, hy_error *err);
hy_status hy_compare_sample_with_cpu(hy_device *dev, bool wide_mesh, hy_agreement *agreement,
                                     hy_error *err);

#endif

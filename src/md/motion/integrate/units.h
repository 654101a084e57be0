/* Divides the atoms into the units that one work-item moves and constrains (shared.h). */
#ifndef HY_MD_INTEGRATE_UNITS_H
#define HY_MD_INTEGRATE_UNITS_H

#include "md/motion/constraints/lincs.h"
#include "md/motion/integrate/shared.h"
#include "system/system.h"

/* Virtual sites are in no unit. */
typedef struct {
    hy_unit_ranges ranges;
    hy_int4 *atoms;    /* [ranges.end]; -1 where there is none */
    hy_float4 *shapes; /* [ranges.waters_end] lengths of a cluster's arms; a water's shape */
    hy_constraint *constraints; /* All but SETTLE's, with those of the network first. */
    int constraint_count, network_count;
} hy_units;

/* Waters and clusters have arms below longest_arm, in nm. Longer constraints are in the network, as
 * all are without `clusters`. */
hy_status hy_units_init(hy_units *units, const hy_system *system, const float *inv_mass,
                        bool clusters, double longest_arm, hy_error *err);
void hy_units_release(hy_units *units);

#endif

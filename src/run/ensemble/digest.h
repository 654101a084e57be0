/* Hashes by which replicas find out whether their inputs agree. */
#ifndef HY_RUN_DIGEST_H
#define HY_RUN_DIGEST_H

#include "formats/tpr.h"

/* The atoms, and what gives their potential energy. The PME grid, which follows the box, is left
 * out. */
uint64_t hy_digest_energy_function(const hy_tpr *tpr);
/* The integrator and the kinds of coupling. */
uint64_t hy_digest_protocol(const hy_mdp *mdp);

#endif

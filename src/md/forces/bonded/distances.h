/* NMR distance restraints, without ensemble averaging. */
#ifndef HY_MD_BONDED_DISTANCES_H
#define HY_MD_BONDED_DISTANCES_H

#include "md/domain/history.h"
#include "system/system.h"

typedef struct hy_distances hy_distances;

/* Without restraints that act, *out is NULL, which the functions below accept. */
hy_status hy_distances_create(const hy_system *system, hy_atoms *atoms, hy_distances **out,
                              hy_error *err);
void hy_distances_destroy(hy_distances *distances);

void hy_distances_compute(hy_distances *distances, hy_stream *stream, hy_yield yield);

/* Each pair's average of r^-3. */
hy_history *hy_distances_history(hy_distances *distances);

#endif

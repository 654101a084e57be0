/* NMR distance restraints, without ensemble averaging. */
#ifndef HY_MD_BONDED_DISTANCES_H
#define HY_MD_BONDED_DISTANCES_H

#include "formats/tpr.h"
#include "md/state/atoms.h"

typedef struct hy_distances hy_distances;

/* Without restraints that act, *out is NULL, which the functions below accept. */
hy_status hy_distances_create(const hy_tpr *tpr, hy_atoms *atoms, hy_distances **out,
                              hy_error *err);
void hy_distances_destroy(hy_distances *distances);

void hy_distances_compute(hy_distances *distances, hy_stream *stream, hy_yield yield);

/* With disre-tau there is a history: the weight of the time before the run, then the average of
 * r^-3 for each pair. Without it, these functions do nothing. */

/* Makes the latest positions that were computed a part of it. Once in each step of dynamics. */
void hy_distances_advance(hy_distances *distances, hy_stream *stream);
/* Copies it to a snapshot on the device, or back. */
void hy_distances_snapshot(hy_distances *distances, hy_stream *stream, bool back);
/* The copy on the host lasts until the next call. The device must be idle for both. */
hy_status hy_distances_save(hy_distances *distances, const float **history, hy_error *err);
/* NULL starts it afresh. */
hy_status hy_distances_restore(hy_distances *distances, const float *history, hy_error *err);

#endif

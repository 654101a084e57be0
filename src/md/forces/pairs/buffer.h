/* How far beyond the cut-off a pair list must reach, so that the pairs that it misses stay within
 * the input's tolerances of energy drift and pressure. */
#ifndef HY_MD_PAIR_BUFFER_H
#define HY_MD_PAIR_BUFFER_H

#include "md/domain/cells.h"
#include "md/forces/pairs/model.h"

typedef struct hy_buffer hy_buffer;

/* `model` is state A's, with its perturbed atoms. It and `system` must outlive the estimate. Lists
 * pair each atom with a whole `cluster` of four or more, if it is within the radius of one of those
 * atoms. Destroy *out after a failure too. */
hy_status hy_buffer_create(const hy_system *system, const hy_pair_model *model, int cluster,
                           hy_buffer **out, hy_error *err);
void hy_buffer_destroy(hy_buffer *buffer);

/* The radii of a list that serves `steps` force evaluations at any lambda, at a positive
 * temperature (K) and a local density (atoms in 1 nm^3). Further densities at one life and
 * temperature cost little. */
hy_list_radii hy_buffer_radii(hy_buffer *buffer, int steps, double temperature, double density);
/* Atoms in a cubic nanometre around the average atom of the input. */
hy_status hy_local_density(const hy_system *system, double *density, hy_error *err);

#endif

/* How far beyond the cut-off a pair list must reach. */
#ifndef HY_MD_PAIR_BUFFER_H
#define HY_MD_PAIR_BUFFER_H

#include "md/forces/pairs/model.h"

/* The radius, in nm, for a list that serves `steps` force evaluations, so that the pairs it misses
 * stay within the input's tolerances of energy drift and pressure. The list must pair each atom
 * with whole clusters of four or more, if it is within the radius of one of their atoms. Where the
 * input sets rlist by hand, that is the radius. */
hy_status hy_pair_list_radius(const hy_tpr *tpr, const hy_pair_model *model, int steps,
                              double *radius, hy_error *err);

/* Atoms in a cubic nanometre around the average atom of the input. */
hy_status hy_local_density(const hy_tpr *tpr, double *density, hy_error *err);

#endif

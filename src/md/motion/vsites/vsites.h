/* Virtual sites: massless particles whose positions follow from those of other atoms. */
#ifndef HY_MD_VSITES_H
#define HY_MD_VSITES_H

#include "md/domain/atoms.h"
#include "system/system.h"

typedef struct hy_vsites hy_vsites;

bool hy_vsites_handles(int interaction_type);

/* `atoms` must outlive it. Without virtual sites, the other functions queue nothing. */
hy_status hy_vsites_create(const hy_system *system, hy_atoms *atoms, hy_vsites **out,
                           hy_error *err);
void hy_vsites_destroy(hy_vsites *vsites);

/* Places each site in x and sorted_x, at the periodic image nearest to where it was. */
void hy_vsites_construct(hy_vsites *vsites, hy_stream *stream);
/* While `keep` is set, hy_vsites_construct does nothing. */
void hy_vsites_keep_positions(hy_vsites *vsites, bool keep);

/* Moves each site's total force to the wide forces of its atoms, clears its own, and corrects the
 * virial for constructions that are not linear. */
void hy_vsites_spread(hy_vsites *vsites, hy_stream *stream, hy_quantities quantities);

/* Gives each site the velocity that follows from those of its atoms. Only output needs them, so x
 * and v are on the host. */
void hy_vsites_fill_velocities(const hy_vsites *vsites, hy_box box, float (*x)[3], float (*v)[3]);

#endif

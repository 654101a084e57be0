/* Multiple time stepping with two levels: the slow forces act every mts-level2-factor steps, that
 * many times as strongly. They are summed in accumulators of their own, so that they can still be
 * computed beside the fast ones. Energies, the virial and written forces count them once. */
#ifndef HY_MD_MTS_H
#define HY_MD_MTS_H

#include "md/motion/integrate/mover.h"
#include "md/motion/vsites/vsites.h"

typedef struct hy_mts hy_mts;

enum { HY_MTS_ANY = ~0 }; /* As a group: whichever forces are slow. */

/* The first option of the input that cannot be used with it, or NULL. */
const char *hy_mts_unsupported(const hy_system *system);

/* Marks the energy terms that it will add to. Without mts, *out is NULL, which the functions below
 * accept. `system` and `atoms` must outlive it. */
hy_status hy_mts_create(const hy_system *system, hy_atoms *atoms, bool has_term[HY_TERMS],
                        hy_mts **out, hy_error *err);
void hy_mts_destroy(hy_mts *mts);

/* The atoms as those forces must see them that are `group`, a bit of hy_mts_level.forces. */
hy_atoms *hy_mts_atoms(hy_mts *mts, int group, hy_atoms *atoms);
/* The kinds of listed interaction at the slow level, or else at the fast one. */
hy_interaction_set hy_mts_kinds(const hy_mts *mts, bool slow);

/* HY_STEP_SLOW or zero. */
int hy_mts_flags(const hy_mts *mts, int64_t step);
/* Whether a step with these flags needs the group's forces. */
bool hy_mts_needs(const hy_mts *mts, int group, int flags);

void hy_mts_compute_bonded(hy_mts *mts, hy_stream *stream, int flags, hy_yield yield);
/* Once all forces are there, adds the slow to the fast. A step that measures gets them once. */
void hy_mts_join_forces(hy_mts *mts, hy_stream *stream, int flags);
/* In such a step, adds the virial of the constraints for those forces, and then gives the slow ones
 * their weight. Returns the flags for the move. */
int hy_mts_before_move(hy_mts *mts, hy_mover *mover, hy_vsites *vsites, hy_stream *stream,
                       int flags, int offset);

#endif

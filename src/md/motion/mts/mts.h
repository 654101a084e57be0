/* Multiple time stepping, with two levels.
 *
 * The system names groups of forces as slow (hy_mts_level.forces). Those act only every
 * mts-level2-factor steps, and then that many times as strongly. They are summed in accumulators of
 * their own, so that they can be computed beside the fast forces and weighted afterwards. Energies,
 * the virial and written forces count every force once.
 *
 * Without multiple time stepping the hy_mts is NULL. Every function accepts that, and then treats
 * all forces as fast.
 */
#ifndef HY_MD_MTS_H
#define HY_MD_MTS_H

#include "md/motion/integrate/mover.h"
#include "md/motion/vsites/vsites.h"

typedef struct hy_mts hy_mts;

enum { HY_MTS_ANY = ~0 }; /* In place of one group of forces: all those that are slow. */

/* The first option of the system that multiple time stepping cannot be used with, or NULL. */
const char *hy_mts_unsupported(const hy_system *system);

/* `system` and `atoms` must outlive the result. */
hy_status hy_mts_create(const hy_system *system, hy_atoms *atoms, hy_registry *registry,
                        hy_mts **out, hy_error *err);
void hy_mts_destroy(hy_mts *mts);

/* Returns the atoms that forces of `group` add to: the slow level's accumulators if the system
 * makes that group slow, otherwise `atoms` itself. */
hy_atoms *hy_mts_atoms(hy_mts *mts, int group, hy_atoms *atoms);
/* The kinds of listed interaction at the slow level, or else at the fast one. */
hy_interaction_set hy_mts_kinds(const hy_mts *mts, bool slow);

/* HY_STEP_SLOW if the slow forces act in this step, otherwise zero. */
int hy_mts_flags(const hy_mts *mts, int64_t step);
/* Whether a step with these flags computes the forces of `group`. Slow forces are also computed
 * where they do not act, if the step measures the pressure or keeps its forces. */
bool hy_mts_needs(const hy_mts *mts, int group, int flags);

/* Computes the listed interactions of the slow level. */
void hy_mts_compute_bonded(hy_mts *mts, hy_stream *stream, int flags, hy_quantities quantities);
/* Adds the slow forces to the fast ones: with their weight, or just once in a step that measures.
 */
void hy_mts_join_forces(hy_mts *mts, hy_stream *stream, int flags);
/* In a step that measures: adds the virial that the constraints have with the unweighted forces,
 * and then gives the slow forces their weight. Returns the flags for the move. */
int hy_mts_before_move(hy_mts *mts, hy_mover *mover, hy_vsites *vsites, hy_stream *stream,
                       int flags, int offset);

#endif

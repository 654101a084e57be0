/* Moves and constrains the atoms: the host side of update.cl and of the passes of per_atom.cl that
 * change or copy them. */
#ifndef HY_MD_MOVER_H
#define HY_MD_MOVER_H

#include "md/motion/constraints/lincs.h"
#include "md/motion/integrate/stages.h"

typedef struct hy_mover hy_mover;

/* `atoms` and `coupling` must outlive it. */
hy_status hy_mover_create(const hy_system *system, const float *inv_mass, hy_atoms *atoms,
                          hy_coupling *coupling, hy_mover **out, hy_error *err);
void hy_mover_destroy(hy_mover *mover);

/* Of general LINCS, which has every perturbed constraint. */
hy_constraint_tables hy_mover_constraint_tables(const hy_mover *mover);

/* One step of leap-frog, Langevin or Brownian dynamics from the summed forces, which it clears. */
void hy_mover_step(hy_mover *mover, hy_stream *stream, int flags, int offset);

/* Whether there are constraints beyond those of waters and clusters. */
bool hy_mover_has_network(const hy_mover *mover);

/* For a method that takes the step with these flags, or part of it, in stages of its own. */
const hy_stages *hy_mover_lend_stages(hy_mover *mover, int flags);
/* Corrects the moves that a kick left. */
void hy_mover_constrain(hy_mover *mover, hy_stream *stream, hy_correction how, int offset);

/* Adds the virial that the constraints would have in such a step, and moves nothing. */
void hy_mover_add_constraint_virial(hy_mover *mover, hy_stream *stream, int flags, int offset);

/* Adds the squared errors of the constraints to HY_SUM_CONSTRAINT_ERRORS, and reports large ones.
 */
void hy_mover_measure_constraints(hy_mover *mover, hy_stream *stream, int offset);

/* x += scale direction, but along frozen axes, and constrained. With a scale of zero, only the
 * constraints act. */
void hy_mover_displace(hy_mover *mover, hy_stream *stream, float scale, hy_float4_buffer direction);

/* Stops frozen atoms, and corrects the velocities so that the positions one step earlier obey the
 * constraints; for md-vv, so that no length is changing. */
void hy_mover_constrain_velocities(hy_mover *mover, hy_stream *stream);

/* Takes from the forces, and from the virial, what the constraints bear. For minimisation. */
void hy_mover_project_forces(hy_mover *mover, hy_stream *stream, hy_float4_buffer forces);

void hy_mover_copy_forces(hy_mover *mover, hy_stream *stream, hy_float4_buffer forces, bool clear);

#endif

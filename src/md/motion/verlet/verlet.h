/* Velocity Verlet: md-vv and md-vv-avek.
 *
 * Between steps the velocities are half a step behind the positions, as in leap-frog. A step is
 *     half a kick, constrain velocities      which gives those of the full step
 *     measure, close the baths, stop drift   after which they are recorded
 *     open the baths or collide, half a kick, constrain, drift.
 * Where nothing happens between the halves, that is a step of leap-frog, and is taken as one. */
#ifndef HY_MD_VERLET_H
#define HY_MD_VERLET_H

#include "md/motion/integrate/mover.h"
#include "md/motion/verlet/state.h"

typedef struct hy_verlet hy_verlet;

/* The first option of the input that cannot be used with it, or NULL. */
const char *hy_verlet_unsupported(const hy_system *system);

/* For other integrators *out is NULL, which the functions below accept. The arguments must outlive
 * it. With domains, the leader couples, and its `system` must be the whole. */
hy_status hy_verlet_create(const hy_system *system, hy_coupling *coupling, hy_mover *mover,
                           hy_registry *registry, hy_verlet **out, hy_error *err);
void hy_verlet_destroy(hy_verlet *verlet);

/* Turns the flags that leap-frog would have at a step into its own. */
int hy_verlet_flags(const hy_verlet *verlet, int64_t step, int flags);

/* These two take the place of hy_mover_step, so `verlet` must exist. The first ends with the
 * coupling at the full step. The second returns the flags for hy_coupling_after_move. */
void hy_verlet_first_half(hy_verlet *verlet, hy_stream *stream, int flags, int offset);
int hy_verlet_second_half(hy_verlet *verlet, hy_stream *stream, int flags, int offset);

/* Those of the latest full step that kept its forces. It registers the buffer under this name. */
#define HY_FULL_STEP_VELOCITIES "velocities at the full step"
hy_float4_buffer hy_verlet_kept_velocities(const hy_verlet *verlet);

/* For the state that it has registered, as hy_module.save and hy_module.restore. */
hy_status hy_verlet_save(hy_verlet *verlet, int64_t step, hy_box box, hy_error *err);
hy_status hy_verlet_restore(hy_verlet *verlet, int64_t step, hy_box box, hy_error *err);

#endif

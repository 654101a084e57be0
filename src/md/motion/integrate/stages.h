/* A step's parts as separate passes over the atoms, with the constraints between them: the host
 * side of stages.cl. They serve every method that the one-kernel update leaves out. */
#ifndef HY_MD_INTEGRATE_STAGES_H
#define HY_MD_INTEGRATE_STAGES_H

#include "md/motion/integrate/coupling.h"
#include "md/motion/integrate/kick.h"

typedef struct {
    hy_coupling *coupling;
    hy_update_settings settings;
    hy_float4_buffer move;         /* The caller's. */
    hy_float4_buffer acceleration; /* [atoms] nm/ps^2; absent without acc-grps */
    bool freezes, holds_axes;
    hy_kernel *kick, *friction, *drift, *freeze;
} hy_stages;

/* `coupling` and `move` must outlive it. Plain runs need no stages, and compile none. */
hy_status hy_stages_init(hy_stages *stages, const hy_system *system, hy_update_settings settings,
                         hy_coupling *coupling, hy_float4_buffer move, hy_error *err);
void hy_stages_release(hy_stages *stages);

/* Changes the velocities by the forces, and sets the moves. `options` are those of kick.h. */
void hy_stages_kick(const hy_stages *stages, hy_stream *stream, int options, int offset);
/* Langevin's friction and noise, which act for the second half of the moves. */
void hy_stages_add_friction(const hy_stages *stages, hy_stream *stream, int offset);
/* Adds the moves to the positions. If `scaled`, `keep` first scales them and the velocities. */
void hy_stages_drift(const hy_stages *stages, hy_stream *stream, bool scaled, int offset);
/* Clears the parts of a vector for each atom that lie along its frozen axes. */
void hy_stages_freeze(const hy_stages *stages, hy_stream *stream, hy_float4_buffer vectors);

#endif

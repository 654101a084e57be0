/* The directions in which conjugate gradients and L-BFGS search. Vectors stay on the device, and
 * only their scalar products come to the host. */
#ifndef HY_MD_MINIMISE_DIRECTION_H
#define HY_MD_MINIMISE_DIRECTION_H

#include "md/motion/integrate/coupling.h"

typedef struct hy_direction hy_direction;

/* The arguments must outlive it. */
hy_status hy_direction_create(const hy_system *system, hy_coupling *coupling, hy_stream *stream,
                              hy_direction **out, hy_error *err);
void hy_direction_destroy(hy_direction *direction);

hy_float4_buffer hy_direction_vector(const hy_direction *direction);
/* Whether it is that of the forces, with nothing remembered. */
bool hy_direction_is_steepest(const hy_direction *direction);
/* Whether its length is an estimate of the distance to the minimum. */
bool hy_direction_is_newtonian(const hy_direction *direction);

/* The energy's derivative along it, given the forces; and the longest of its atoms' vectors. */
hy_status hy_direction_slope(hy_direction *direction, hy_float4_buffer forces, double *slope,
                             double *longest, hy_error *err);

void hy_direction_restart(hy_direction *direction, hy_float4_buffer forces);
/* Chooses the next, after a move of `step` times this one changed the forces. */
hy_status hy_direction_turn(hy_direction *direction, double step, hy_float4_buffer before,
                            hy_float4_buffer after, hy_error *err);

#endif

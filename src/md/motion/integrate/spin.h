/* comm-mode = angular: stops the rotation of each group about its centre of mass. */
#ifndef HY_MD_INTEGRATE_SPIN_H
#define HY_MD_INTEGRATE_SPIN_H

#include "md/domain/sharing.h"

typedef struct {
    hy_atoms *atoms;
    int groups; /* Zero if the input does not ask for it. */
    hy_kernel *measure, *solve, *stop;
    hy_long_buffer sums;
    hy_sharing of_domains;
    hy_float4_buffer rotations;
} hy_spin;

/* `atoms` must outlive it. */
hy_status hy_spin_init(hy_spin *spin, hy_atoms *atoms, int groups, hy_error *err);
void hy_spin_release(hy_spin *spin);

/* The centres of mass must be at rest already. `groups` holds each atom's hy_atom_groups. */
void hy_spin_stop(hy_spin *spin, hy_stream *stream, hy_mem *groups);

#endif

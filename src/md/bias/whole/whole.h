/* A list of atoms that is followed across the periodic boundary, so that it stays in one piece
 * however large it is and however far it drifts. Each atom takes the image nearest to where it last
 * was. Those positions are state, which a checkpoint holds. */
#ifndef HY_MD_WHOLE_H
#define HY_MD_WHOLE_H

#include "md/domain/module.h"

typedef HY_BUFFER(hy_vec3) hy_vec3_buffer;

typedef struct {
    const hy_system *system;
    const hy_atoms *atoms;
    int count;
    int *list; /* On the host. */
    hy_int_buffer atom;
    hy_vec3_buffer x;
    const hy_state_info *state;
    hy_kernel *follow;
} hy_whole;

/* Adds atoms to the list, which starts as zeros. An atom may be in it more than once. */
hy_status hy_whole_append(hy_whole *whole, const int *atoms, int count, hy_error *err);
/* Once the list is complete. `name` is that of its state. */
hy_status hy_whole_init(hy_whole *whole, const hy_setup *setup, const char *name, hy_error *err);
void hy_whole_release(hy_whole *whole);

/* Brings whole->x up to date. */
void hy_whole_follow(const hy_whole *whole, hy_stream *stream);

/* For hy_module.restore: the list's present positions, in a new array for free(). If the state did
 * not have them, they are those of whole molecules, and become the state. */
hy_status hy_whole_restore(hy_whole *whole, const hy_restored *state, hy_vec3 **x, hy_error *err);

/* The same for the system's first positions, without a device. */
hy_status hy_whole_at_start(const hy_system *system, const int *atoms, int count, hy_vec3 *x,
                            hy_error *err);

/* The launch of kernels that use group_sums.h. */
hy_grid hy_summing_groups(int count);

#endif

/* The short-ranged forces between perturbed atoms and whatever is near them. */
#ifndef HY_MD_ALCHEMY_NEIGHBOURS_H
#define HY_MD_ALCHEMY_NEIGHBOURS_H

#include "md/forces/alchemy/context.h"
#include "md/forces/alchemy/pair_tables.h"

typedef struct {
    const hy_alchemy_context *context;
    hy_soft_cores cores;
    hy_row_shape shape;
    hy_grid grid;
    hy_kernel *find, *forces;
    HY_BUFFER(hy_row) rows;
    hy_int_buffer is_perturbed, excluded;
    hy_float2_buffer lj;
    hy_float_buffer lj_grid; /* Absent without LJ-PME. */
    hy_uint_buffer entries;
    hy_int_buffer counts;
    hy_int_buffer needed;  /* [1] The longest list that had no room, or less. */
    int32_t *fetched_need; /* Pinned. */
} hy_neighbours;

/* Starts from zeros. Release after a failure too. `radius` is the pair list's, as planned. */
hy_status hy_neighbours_init(hy_neighbours *n, const hy_alchemy_context *context, double radius,
                             hy_error *err);
void hy_neighbours_release(hy_neighbours *n);

void hy_neighbours_search(hy_neighbours *n, hy_stream *stream);
void hy_neighbours_compute(hy_neighbours *n, hy_stream *stream, hy_alchemy_job job);

/* Fetch, wait for the stream, then fit: it makes more room if a list overflowed, and then sets
 * *void_work. */
void hy_neighbours_fetch(hy_neighbours *n, hy_stream *stream);
hy_status hy_neighbours_fit(hy_neighbours *n, bool *void_work, hy_error *err);

#endif

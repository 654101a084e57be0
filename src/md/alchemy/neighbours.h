/* The short-ranged forces between perturbed atoms and whatever is near them. */
#ifndef HY_MD_ALCHEMY_NEIGHBOURS_H
#define HY_MD_ALCHEMY_NEIGHBOURS_H

#include "md/alchemy/context.h"
#include "md/alchemy/pair_tables.h"

typedef struct {
    const hy_alchemy_context *context;
    hy_soft_cores cores;
    hy_row_shape shape;
    hy_grid grid;
    hy_kernel *find, *forces;
    HY_BUFFER(hy_perturbed_row) rows;
    hy_int_buffer is_perturbed, excluded;
    hy_float2_buffer lj;
    hy_float_buffer lj_grid; /* Absent without LJ-PME. */
    hy_uint_buffer entries;
    hy_int_buffer counts;
    hy_int_buffer needed;  /* [1] The longest list that had no room, or less. */
    int32_t *fetched_need; /* Pinned. */
} hy_perturbed_list;

/* Starts from zeros. Release after a failure too. `radius` is the pair list's, as planned. */
hy_status hy_perturbed_list_init(hy_perturbed_list *n, const hy_alchemy_context *context,
                                 double radius, hy_error *err);
void hy_perturbed_list_release(hy_perturbed_list *n);

void hy_perturbed_list_search(hy_perturbed_list *n, hy_stream *stream);
void hy_perturbed_list_compute(hy_perturbed_list *n, hy_stream *stream, hy_alchemy_job job);

/* Fetch, wait for the stream, then fit: it makes more room if a list overflowed, and then sets
 * *overflowed. */
void hy_perturbed_list_fetch(hy_perturbed_list *n, hy_stream *stream);
hy_status hy_perturbed_list_fit(hy_perturbed_list *n, bool *overflowed, hy_error *err);

#endif

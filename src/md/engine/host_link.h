/* What the engine keeps for one host force, for the files that implement host_forces.h. */
#ifndef HY_MD_HOST_LINK_H
#define HY_MD_HOST_LINK_H

#include "md/engine/host_transfer.h"
#include "md/engine/md.h"

/* An array that both sides use. Kernels reach pinned memory directly, which saves the latency of a
 * copy; under OpenCL `mem` is a copy on the device. */
typedef struct {
    void *host; /* NULL if the array stays on the device. */
    hy_mem *mem;
    bool is_copy;
} shared_array;

typedef struct hy_host_link {
    hy_host_force force;
    int term;
    hy_event *sent;
    shared_array header, x;
    shared_array device_f; /* With on_device: what the force fills. */

    /* Since the snapshot. A list of atoms is kept only if it differs from the one before. */
    shared_array ring;  /* [HY_HOST_SLOTS] hy_host_exchange */
    shared_array atoms; /* Their local indices. */
    shared_array forces;
    struct {
        bool needs_potential;
        double scale;
    } also[HY_HOST_SLOTS];
    int atom_count, force_count;
    int most_forces;                /* There is room for one step beyond that. */
    int latest_first, latest_count; /* Of the latest list of atoms. */
    hy_int_buffer device_atoms;     /* A copy, which is quicker for many. */
    int uploaded_atoms;
} host_link;

static inline hy_host_exchange *exchange_at(const host_link *link, int64_t step)
{
    return (hy_host_exchange *)link->ring.host + hy_host_slot(step);
}

/* Has the force answer for the present step, whose positions have arrived. */
hy_status hy_host_call_force(hy_md *md, host_link *link, hy_stream *stream, hy_error *err);

#endif

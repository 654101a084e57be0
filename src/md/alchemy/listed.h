/* Perturbed bonded interactions and restraints: the host side of alchemy_listed.cl. */
#ifndef HY_MD_ALCHEMY_LISTED_H
#define HY_MD_ALCHEMY_LISTED_H

#include "md/alchemy/context.h"
#include "md/forces/bonded/listing.h"

typedef struct {
    const hy_alchemy_context *context;
    int batch_count, rows;
    HY_BUFFER(hy_batch) batches;
    hy_int_buffer chains;
    hy_float_buffer starts, rates, blends;
    hy_float4_buffer tables;
    hy_kernel *forces;
} hy_blended;

/* Starts from zeros. Release after a failure too. `listed` has the perturbed interactions in states
 * A and B; it drops the pairs from them. */
hy_status hy_blended_init(hy_blended *b, const hy_alchemy_context *context, hy_listing listed[2],
                          hy_error *err);
void hy_blended_release(hy_blended *b);

void hy_blended_compute(hy_blended *b, hy_stream *stream, hy_alchemy_job job);

#endif

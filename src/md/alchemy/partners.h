/* The perturbed pairs that the topology names: 1-4 pairs, and what Ewald's sum or a reaction field
 * leaves of excluded ones. */
#ifndef HY_MD_ALCHEMY_PARTNERS_H
#define HY_MD_ALCHEMY_PARTNERS_H

#include "md/alchemy/context.h"
#include "md/alchemy/pair_tables.h"
#include "md/forces/bonded/listing.h"

typedef struct {
    const hy_alchemy_context *context;
    hy_soft_cores cores;
    int count;
    HY_BUFFER(hy_partners) pairs;
    hy_kernel *forces;
} hy_partner_list;

/* Starts from zeros. Release after a failure too. Takes the pairs among `listed`, which has the
 * perturbed interactions in states A and B. */
hy_status hy_partners_init(hy_partner_list *list, const hy_alchemy_context *context,
                           const hy_listing listed[2], bool with_excluded, hy_error *err);
void hy_partners_release(hy_partner_list *list);

void hy_partners_compute(hy_partner_list *list, hy_stream *stream, hy_alchemy_job job);

#endif

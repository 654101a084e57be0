/* Each step's messages of the halo, as halo_step.cl has them, shaped for the host's threads. */
#ifndef HY_MD_HALO_HOST_STEP_H
#define HY_MD_HALO_HOST_STEP_H

#include "md/domain/atoms.h"
#include "md/forces/pairs/halo/tables.h"

/* The atoms that go out, or those that come in. */
typedef struct {
    const hy_atoms *atoms;
    const hy_channel *channel;
    const hy_halo_peer *peers; /* [ranks] */
    /* The listed atoms, or the guests' slots. Each peer's are followed by -1 for the rest of its
     * room. */
    const int32_t *list;
} hy_host_side;

void hy_host_post_positions(hy_host_side listed);
void hy_host_take_positions(hy_host_side guests);
void hy_host_post_forces(hy_host_side guests);
void hy_host_take_forces(hy_host_side listed);

#endif

/* Interactions between listed atoms: bonds, angles, dihedrals, CMAP, 1-4 pairs and restraints. */
#ifndef HY_MD_BONDED_H
#define HY_MD_BONDED_H

#include "md/domain/atoms.h"
#include "md/domain/registry.h"
#include "system/system.h"

typedef struct hy_bonded hy_bonded;

/* Whether this module computes an interaction type of the input. */
bool hy_bonded_handles(int interaction_type);

/* Takes the interactions of the chosen kinds, and registers the energy terms that it will add to.
 * `atoms` must outlive it. */
hy_status hy_bonded_create(const hy_system *system, hy_interaction_set kinds, hy_atoms *atoms,
                           hy_registry *registry, hy_bonded **out, hy_error *err);
void hy_bonded_destroy(hy_bonded *bonded);

/* What hy_chain.tables points to: the nodes of the CMAP grids, and then the cubics of the tabulated
 * potentials. */
hy_status hy_upload_bonded_tables(hy_device *dev, const hy_system *system, hy_float4_buffer *tables,
                                  hy_error *err);

/* Says that a pair kernel with a list of that many entries always runs at the same time. The
 * results do not depend on it. */
void hy_bonded_run_beside(hy_bonded *bonded, double pair_entries);

/* Reads x and the box; adds to the wide forces and the sums. Queues nothing if there is none. */
void hy_bonded_compute(hy_bonded *bonded, hy_stream *stream, hy_quantities quantities);

#endif

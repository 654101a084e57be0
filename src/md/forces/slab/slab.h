/* Systems that are not periodic in z: two walls.
 *
 * The rest of the engine knows only periodic boxes. Between walls it gets one that is stretched in
 * z, with vacuum above the input's box. That is also the box that the mesh needs (wall-ewald-zfac).
 */
#ifndef HY_MD_SLAB_H
#define HY_MD_SLAB_H

#include "md/domain/atoms.h"
#include "md/forces/slab/settings.h"
#include "system/system.h"

typedef struct hy_slab hy_slab;

/* The first option of these methods that is not implemented, or NULL. */
const char *hy_slab_unsupported(const hy_system *system);

/* Without walls, *out is NULL, which the functions below accept. */
hy_status hy_slab_create(const hy_system *system, hy_atoms *atoms, hy_slab **out, hy_error *err);
void hy_slab_destroy(hy_slab *slab);

/* Reads x and the box; adds to the wide forces and the sums. */
void hy_slab_compute(hy_slab *slab, hy_stream *stream, hy_yield yield);

/* Each atom's energy with the lower and the upper wall, as hy_float2, at the latest step that
 * yielded energies. NULL without walls. */
const hy_mem *hy_slab_wall_energies(const hy_slab *slab);

#endif

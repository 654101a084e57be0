/* Listed interactions packed into batches (batch.h), in host memory.
 *
 * For a CPU they are also cut into blocks, each of which a thread works through on a private copy
 * of the atoms that it touches. Chains then count atoms within their block.
 */
#ifndef HY_MD_BONDED_PACKING_H
#define HY_MD_BONDED_PACKING_H

#include "md/forces/bonded/listing.h"

enum { HY_BLOCK_INTERACTIONS = 512, HY_BLOCK_ATOMS = HY_MAX_CHAIN * HY_BLOCK_INTERACTIONS };

typedef struct {
    int first_batch;
    size_t first_atom;
} hy_block;

typedef struct {
    int batch_count, row_count, block_count;
    uint32_t potentials; /* A bit for each that occurs. */
    hy_batch *batches;
    int32_t *chains;
    float *parameters;
    hy_block *blocks; /* [block_count + 1] */
    int *block_atoms;
    bool *shared; /* [atoms] Whether several blocks touch the atom. */
} hy_packing;

/* Empty batches pad the count to a multiple of batch_multiple. Release on failure too. */
hy_status hy_pack(const hy_listing *listing, int atom_count, bool in_blocks, int batch_multiple,
                  hy_packing *packing, hy_error *err);
void hy_packing_release(hy_packing *packing);

#endif

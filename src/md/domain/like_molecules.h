/* Finds the molecules that can trade places without changing any table of the topology (order.h).
 */
#ifndef HY_MD_LIKE_MOLECULES_H
#define HY_MD_LIKE_MOLECULES_H

#include "system/topology.h"

#include <stdbool.h>
#include <stdint.h>

/* Two or more molecules that nothing tells apart. */
typedef struct {
    int first, count; /* Their range in hy_like_molecules.first_atom. */
    int atoms;        /* In each. */
} hy_species;

enum { HY_MAX_SPECIES = 64 }; /* Molecules of any further ones are left out. */

typedef struct {
    int species_count;
    hy_species species[HY_MAX_SPECIES];
    int count;           /* Of molecules. */
    int32_t *first_atom; /* [count]; rising within a species */
} hy_like_molecules;

/* `singled_out` is [atoms], or NULL: a molecule with such an atom is like no other. Release the
 * result after a failure too. */
hy_status hy_find_like_molecules(const hy_topology *top, const bool *singled_out,
                                 hy_like_molecules *like, hy_error *err);
void hy_like_molecules_release(hy_like_molecules *like);

#endif

/* A topology's listed interactions, restated as chains with the potentials of batch.h. */
#ifndef HY_MD_BONDED_LISTING_H
#define HY_MD_BONDED_LISTING_H

#include "md/domain/registry.h"
#include "md/forces/bonded/batch.h"
#include "system/system.h"

typedef struct {
    int16_t potential, term;
    int32_t atom[HY_MAX_CHAIN];
    float parameter[HY_MAX_ROWS];
} hy_listed;

typedef struct {
    hy_listed *entries; /* Release with free(). */
    int count;
} hy_listing;

typedef struct {
    int atoms, rows;
} hy_potential_shape;

extern const hy_potential_shape hy_potential_shapes[HY_POTENTIALS];

static inline size_t hy_cmap_nodes(const hy_force_field *ff)
{
    return (size_t)ff->cmap_count * ff->cmap_size * ff->cmap_size;
}

/* Whether an interaction type has a potential here. */
bool hy_is_listed(hy_interaction type);
/* Registers the energy term of such a type, and returns its sum. */
int hy_register_listed(hy_registry *registry, hy_interaction type);

/* Lists the interactions of the chosen kinds, with the parameters of state A, but for what free
 * energy perturbs. */
hy_status hy_listing_make(const hy_system *system, hy_interaction_set kinds, hy_registry *registry,
                          hy_listing *listing, hy_error *err);

/* Lists what that leaves out, in states A and B, entry for entry. Each parameter is linear in
 * lambda: a periodic potential has its phase in place of the cosine. Release both after a failure
 * too. */
hy_status hy_listing_make_perturbed(const hy_system *system, hy_interaction_set kinds,
                                    hy_registry *registry, hy_listing listings[2], hy_error *err);

#endif

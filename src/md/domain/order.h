/* The order of the atoms on the device.
 *
 * An atom has an id, its number in the input, and a local index, its place in the arrays of
 * atoms.h. Files, messages and random numbers use ids. Kernels use local indices.
 *
 * Solvent diffuses, so neighbours in the input end up far apart in space, and in a large system
 * each access to their forces then misses the cache. To mend that, like molecules trade places from
 * time to time, until they follow a curve through the box. Molecules are alike if they are of one
 * type, are in the same groups, and nothing else singles them out: no position restraint, no
 * interaction between molecules, and no method (hy_register_atoms). All others stay where the input
 * has them, and their atoms' local indices are their ids.
 *
 * Since only like molecules trade places, every table that was made from the topology stays right.
 * Only the per-atom state moves (hy_register_vectors).
 *
 * The order decides how sums over atoms round, so it is part of the state, and of checkpoints.
 */
#ifndef HY_MD_ORDER_H
#define HY_MD_ORDER_H

#include "md/domain/atoms.h"
#include "md/domain/like_molecules.h"
#include "md/domain/registry.h"

/* A smaller system fits in a core's cache, in any order. */
enum { HY_FEWEST_ORDERED_ATOMS = 8192 };

/* It starts from zeros, which stand for the input's order. */
typedef struct {
    hy_atoms *atoms;
    const hy_registry *registry;
    hy_like_molecules like;
    bool sorted;
    int32_t *id_of;    /* [atoms] as hy_atoms.id_of; NULL if no molecule can move */
    int32_t *local_of; /* [atoms] its inverse */
    int32_t *saved;    /* [like.count] id_of at like.first_atom; zeros if it was not sorted */
} hy_order;

/* Finds the molecules that can move, once every method has registered what it owns. */
hy_status hy_order_init(hy_order *order, const hy_topology *top, hy_atoms *atoms,
                        hy_registry *registry, hy_error *err);
void hy_order_release(hy_order *order);

static inline int hy_id_of(const hy_order *order, int local)
{
    return order->id_of ? order->id_of[local] : local;
}

static inline int hy_local_of(const hy_order *order, int id)
{
    return order->local_of ? order->local_of[id] : id;
}

/* Whether some molecules can move, and have not been sorted since the state was set. */
static inline bool hy_order_is_pending(const hy_order *order)
{
    return order->like.count > 0 && !order->sorted;
}

/* How far along Morton's curve through the box a point is, in 30 bits. Points near each other on
 * the curve stay near in space for longer, as they diffuse, than those of a row or a plane. */
uint64_t hy_distance_along_curve(hy_box box, hy_vec3 x);
/* Into rising order. `room` is for as many. */
void hy_sort_keys(uint64_t *keys, int count, uint64_t *room);

/* Brings the registered state up to date. */
void hy_order_save(hy_order *order);

/* For the last two, the next step must search for pairs. */

/* Sorts the molecules by their present positions. */
hy_status hy_order_sort(hy_order *order, hy_error *err);
/* Takes up the order that the registry restored, if that suits this system. */
hy_status hy_order_restore(hy_order *order, hy_error *err);

#endif

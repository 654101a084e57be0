#include "md/domain/order.h"

#include "base/alloc.h"

#include <string.h>

enum { CURVE_BITS = 10 }; /* Along each edge of the box. */

hy_status hy_order_init(hy_order *order, const hy_topology *top, hy_atoms *atoms,
                        hy_registry *registry, hy_error *err)
{
    *order = (hy_order){.atoms = atoms, .registry = registry};
    HY_TRY(hy_find_like_molecules(top, registry->singled_out, &order->like, err));
    if (order->like.count == 0)
        return HY_OK;
    HY_TRY(HY_NEW(&order->saved, order->like.count, err));
    HY_TRY(HY_NEW(&order->id_of, top->atom_count, err));
    HY_TRY(HY_NEW(&order->local_of, top->atom_count, err));
    for (int atom = 0; atom < top->atom_count; atom++)
        order->id_of[atom] = order->local_of[atom] = atom;
    hy_register_state(registry,
                      (hy_array){"order of molecules", HY_INTS, order->like.count, order->saved},
                      NULL, HY_STATE_OF_ENSEMBLE | HY_STATE_DISPENSABLE);
    return HY_OK;
}

void hy_order_release(hy_order *order)
{
    hy_like_molecules_release(&order->like);
    free(order->saved);
    free(order->id_of);
    free(order->local_of);
}

void hy_order_save(hy_order *order)
{
    for (int m = 0; m < order->like.count; m++)
        order->saved[m] = order->sorted ? order->id_of[order->like.first_atom[m]] : 0;
}

/* Moves each element from its place under the present ids to its place under `id_of`. `before` is
 * room for all. */
static hy_status move_vectors(const hy_order *order, hy_float4_buffer vectors, const int32_t *id_of,
                              hy_float4 *before, hy_error *err)
{
    const hy_atoms *a = order->atoms;
    const int atoms = a->layout.atoms;

    HY_TRY(HY_DOWNLOAD_ON(a->stream, &vectors, a->staging, atoms, err));
    memcpy(before, a->staging, atoms * sizeof *before);
    for (int i = 0; i < atoms; i++)
        a->staging[i] = before[order->local_of[id_of[i]]];
    return HY_UPLOAD_ON(a->stream, &vectors, a->staging, atoms, err);
}

static hy_status take_ids(hy_order *order, const int32_t *id_of, hy_error *err)
{
    const hy_registry *registry = order->registry;
    const hy_atoms *a = order->atoms;
    hy_float4 *room = NULL;

    HY_TRY(HY_NEW(&room, a->layout.atoms, err));

    hy_status status = HY_UPLOAD_ON(a->stream, &a->id_of, id_of, a->layout.atoms, err);

    for (int i = 0; i < registry->vectors_count && status == HY_OK; i++)
        status = move_vectors(order, (hy_float4_buffer){registry->vectors[i]}, id_of, room, err);
    for (int i = 0; i < a->layout.atoms; i++) {
        order->id_of[i] = id_of[i];
        order->local_of[id_of[i]] = i;
    }
    free(room);
    return status;
}

/* Molecules are sorted by keys, whose low halves are the ids of their first atoms. */
static int32_t id_in(uint64_t key)
{
    return (int32_t)(key & INT32_MAX);
}

/* Puts the molecule of keys[m] at like.first_atom[m]. */
static hy_status arrange(hy_order *order, const uint64_t *keys, hy_error *err)
{
    const hy_like_molecules *like = &order->like;
    const int atoms = order->atoms->layout.atoms;
    hy_status status = HY_OK;
    int32_t *id_of = NULL;

    HY_TRY(HY_NEW(&id_of, atoms, err));
    memcpy(id_of, order->id_of, atoms * sizeof *id_of);
    for (const hy_species *s = like->species; s < like->species + like->species_count; s++)
        for (int m = s->first; m < s->first + s->count; m++)
            for (int k = 0; k < s->atoms; k++)
                id_of[like->first_atom[m] + k] = id_in(keys[m]) + k;
    if (memcmp(id_of, order->id_of, atoms * sizeof *id_of) != 0)
        status = take_ids(order, id_of, err);
    free(id_of);
    return status;
}

/* Moves each of CURVE_BITS bits to three times its place. */
static uint32_t spread_bits(uint32_t bits)
{
    bits = (bits | bits << 16) & 0x030000ff;
    bits = (bits | bits << 8) & 0x0300f00f;
    bits = (bits | bits << 4) & 0x030c30c3;
    return (bits | bits << 2) & 0x09249249;
}

uint64_t hy_distance_along_curve(hy_box box, hy_vec3 x)
{
    const float c = x.z * box.inv_cz;
    const float b = (x.y - c * box.cy) * box.inv_by;
    const float a = (x.x - b * box.bx - c * box.cx) * box.inv_ax;
    const float fraction[3] = {a, b, c};
    uint64_t distance = 0;

    for (int d = 0; d < 3; d++) {
        const int cell = hy_cell_of(fraction[d] - floorf(fraction[d]), 1 << CURVE_BITS);

        distance |= spread_bits((uint32_t)cell) << (2 - d);
    }
    return distance;
}

/* By one digit after another, from the lowest. */
void hy_sort_keys(uint64_t *keys, int count, uint64_t *room)
{
    enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

    for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
        const uint64_t *from = shift / DIGIT_BITS % 2 ? room : keys;
        uint64_t *to = from == keys ? room : keys;
        int next[DIGITS + 1] = {0};

        for (int i = 0; i < count; i++)
            next[(from[i] >> shift) % DIGITS + 1]++;
        for (int digit = 1; digit < DIGITS; digit++)
            next[digit] += next[digit - 1];
        for (int i = 0; i < count; i++)
            to[next[(from[i] >> shift) % DIGITS]++] = from[i];
    }
}

/* `keys` has room for as many again. */
static void sort_keys(const hy_like_molecules *like, uint64_t *keys)
{
    for (const hy_species *s = like->species; s < like->species + like->species_count; s++)
        hy_sort_keys(keys + s->first, s->count, keys + like->count);
}

hy_status hy_order_sort(hy_order *order, hy_error *err)
{
    const hy_like_molecules *like = &order->like;
    const hy_atoms *atoms = order->atoms;
    uint64_t *keys = NULL;
    hy_box box;

    if (like->count == 0)
        return HY_OK;

    hy_float4 *x = atoms->staging;

    HY_TRY(HY_DOWNLOAD_ON(atoms->stream, &atoms->box, &box, 1, err));
    HY_TRY(HY_DOWNLOAD_ON(atoms->stream, &atoms->x, x, atoms->layout.atoms, err));
    HY_TRY(HY_NEW(&keys, 2 * (size_t)like->count, err));
    for (int m = 0; m < like->count; m++)
        keys[m] = hy_distance_along_curve(box, hy_xyz(x[like->first_atom[m]])) << 32 |
                  (uint64_t)order->id_of[like->first_atom[m]];
    sort_keys(like, keys);

    const hy_status status = arrange(order, keys, err);

    order->sorted = true;
    free(keys);
    return status;
}

/* Whether the saved order has each molecule once, in a place of its own species. */
static bool saved_order_suits(const hy_order *order, uint64_t *keys)
{
    const hy_like_molecules *like = &order->like;
    bool suits = true;

    if (order->saved[0] == order->saved[1])
        return false;
    for (int m = 0; m < like->count; m++)
        keys[m] = (uint32_t)order->saved[m];
    sort_keys(like, keys);
    for (int m = 0; m < like->count; m++)
        suits &= keys[m] == (uint64_t)like->first_atom[m];
    return suits;
}

hy_status hy_order_restore(hy_order *order, hy_error *err)
{
    const hy_like_molecules *like = &order->like;
    bool unchanged = true;
    uint64_t *keys = NULL;

    for (int m = 0; m < like->count && unchanged; m++)
        unchanged = order->saved[m] == (order->sorted ? order->id_of[like->first_atom[m]] : 0);
    if (unchanged)
        return HY_OK;
    HY_TRY(HY_NEW(&keys, 2 * (size_t)like->count, err));
    order->sorted = saved_order_suits(order, keys);
    for (int m = 0; m < like->count; m++)
        keys[m] = (uint64_t)(order->sorted ? order->saved[m] : like->first_atom[m]);

    const hy_status status = arrange(order, keys, err);

    free(keys);
    return status;
}

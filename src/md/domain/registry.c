#include "md/domain/registry.h"

#include "base/alloc.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

void hy_registry_release(hy_registry *r)
{
    for (int i = 0; i < r->state_count; i++)
        if (r->state_info[i].mem)
            free(r->state[i].values);
    for (int i = 0; i < r->snapshot_count; i++)
        hy_mem_free(r->snapshot[i].copy);
    free(r->terms);
    free(r->singled_out);
}

/* Whether another one may be registered. */
static bool has_room(hy_registry *r, int count, int room, const char *what)
{
    if (r->err.status == HY_OK && count >= room)
        hy_error_set(&r->err, HY_UNSUPPORTED, "the methods have more than %d %s in all", room,
                     what);
    return r->err.status == HY_OK;
}

static void append_term(hy_registry *r, const hy_term *term)
{
    hy_term *more = NULL;

    if (r->term_count == r->term_room) {
        if (r->err.status != HY_OK || HY_NEW(&more, 2 * r->term_room + 32, &r->err) != HY_OK)
            return;
        if (r->terms)
            memcpy(more, r->terms, r->term_count * sizeof *more);
        free(r->terms);
        r->terms = more;
        r->term_room = 2 * r->term_room + 32;
    }
    r->terms[r->term_count++] = *term;
}

int hy_register_term(hy_registry *r, hy_term term)
{
    if (!term.value && has_room(r, HY_CORE_TERMS + r->sum_count, HY_MAX_TERMS, "energy terms"))
        term.sum = HY_CORE_TERMS + r->sum_count++;
    append_term(r, &term);
    return term.sum;
}

int hy_find_term(const hy_registry *r, const char *name)
{
    for (const hy_term *term = r->terms; term < r->terms + r->term_count; term++)
        if (!term->value && strcmp(term->name, name) == 0)
            return term->sum;
    return -1;
}

double hy_term_value(const hy_registry *r, const char *name, const hy_md_energies *energies)
{
    for (const hy_term *term = r->terms; term < r->terms + r->term_count; term++)
        if (strcmp(term->name, name) == 0)
            return term->value ? *term->value : energies->term[term->sum];
    return NAN;
}

int hy_register_energy(hy_registry *r, hy_interaction kind)
{
    static const hy_interaction core[HY_CORE_TERMS] = {
        [HY_TERM_LJ] = HY_F_LJ,
        [HY_TERM_COULOMB] = HY_F_COULOMB_SR,
        [HY_TERM_LJ_RECIPROCAL] = HY_F_LJ_RECIPROCAL,
        [HY_TERM_COULOMB_RECIPROCAL] = HY_F_COULOMB_RECIPROCAL,
        [HY_TERM_DISPERSION_CORRECTION] = HY_F_DISPERSION_CORRECTION,
        [HY_TERM_LJ_14] = HY_F_LJ14,
        [HY_TERM_COULOMB_14] = HY_F_COULOMB14};
    const int earlier = hy_find_term(r, hy_interactions[kind].energy_name);
    hy_term term = {.unit = "kJ/mol", .place = HY_IN_POTENTIAL, .order = (int)kind};

    if (earlier >= 0)
        return earlier;
    snprintf(term.name, sizeof term.name, "%s", hy_interactions[kind].energy_name);
    while (term.sum < HY_CORE_TERMS && core[term.sum] != kind)
        term.sum++;
    if (term.sum == HY_CORE_TERMS)
        return hy_register_term(r, term);
    append_term(r, &term);
    return term.sum;
}

void hy_register_snapshot(hy_registry *r, hy_mem *mem)
{
    if (!has_room(r, r->snapshot_count, HY_MAX_STATES, "buffers of state"))
        return;
    r->snapshot[r->snapshot_count].mem = mem;
    (void)hy_mem_alloc(r->dev, &r->snapshot[r->snapshot_count++].copy, hy_mem_bytes(mem), 1,
                       &r->err);
}

const hy_state_info *hy_register_state(hy_registry *r, hy_array array, hy_mem *mem, unsigned traits)
{
    if (array.count == 0 || !has_room(r, r->state_count, HY_MAX_STATES, "arrays of state"))
        return NULL;
    if (mem) {
        array.values = hy_allocate(hy_array_bytes(&array), 1, &r->err);
        hy_register_snapshot(r, mem);
    }
    r->state[r->state_count] = array;
    r->state_info[r->state_count] = (hy_state_info){.traits = traits, .mem = mem};
    return &r->state_info[r->state_count++];
}

void hy_register_atoms(hy_registry *r, const int *ids, int count)
{
    if (!r->singled_out && r->err.status == HY_OK)
        (void)HY_NEW(&r->singled_out, r->atom_count, &r->err);
    for (int i = 0; r->singled_out && i < count; i++)
        r->singled_out[ids[i]] = true;
}

void hy_register_vectors(hy_registry *r, hy_mem *mem)
{
    if (has_room(r, r->vectors_count, HY_MAX_VECTORS, "arrays of vectors"))
        r->vectors[r->vectors_count++] = mem;
}

void hy_register_buffer(hy_registry *r, const char *name, hy_mem *mem)
{
    if (!has_room(r, r->buffer_count, HY_MAX_SHARED_BUFFERS, "shared buffers"))
        return;
    r->buffer[r->buffer_count].name = name;
    r->buffer[r->buffer_count++].mem = mem;
}

hy_mem *hy_find_buffer(const hy_registry *r, const char *name)
{
    for (int i = 0; i < r->buffer_count; i++)
        if (strcmp(r->buffer[i].name, name) == 0)
            return r->buffer[i].mem;
    return NULL;
}

void hy_register_part(hy_registry *r, const char *name, void *self)
{
    if (!has_room(r, r->part_count, HY_MAX_SHARED_BUFFERS, "shared parts"))
        return;
    r->part[r->part_count].name = name;
    r->part[r->part_count++].self = self;
}

void *hy_find_part(const hy_registry *r, const char *name)
{
    for (int i = 0; i < r->part_count; i++)
        if (strcmp(r->part[i].name, name) == 0)
            return r->part[i].self;
    return NULL;
}

void hy_registry_snapshot(hy_registry *r, hy_stream *stream, bool back)
{
    for (int i = 0; i < r->snapshot_count; i++) {
        hy_mem *mem = r->snapshot[i].mem;
        hy_mem *copy = r->snapshot[i].copy;

        hy_mem_copy_async(stream, back ? mem : copy, 0, back ? copy : mem, 0, hy_mem_bytes(mem), 1);
    }
}

hy_status hy_registry_download(hy_registry *r, hy_stream *stream, hy_error *err)
{
    for (int i = 0; i < r->state_count; i++)
        if (r->state_info[i].mem)
            HY_TRY(hy_mem_read_on(stream, r->state_info[i].mem, 0, r->state[i].values,
                                  hy_array_bytes(&r->state[i]), 1, err));
    return HY_OK;
}

hy_status hy_registry_restore(hy_registry *r, hy_stream *stream, const hy_array *arrays, int count,
                              unsigned forgotten, hy_error *err)
{
    for (int i = 0; i < r->state_count; i++) {
        const hy_array *own = &r->state[i];
        const hy_array *given = hy_find_array(arrays, count, own->name);
        hy_state_info *info = &r->state_info[i];

        if (given && given->count != own->count && (info->traits & HY_STATE_DISPENSABLE))
            given = NULL;
        if (given && given->count != own->count)
            return hy_fail(err, HY_INVALID, "the %s has %zu numbers, and the input needs %zu",
                           own->name, given->count, own->count);
        info->known = given && !(info->traits & forgotten);
        if (info->known)
            hy_copy_array(own, given);
        else
            memset(own->values, 0, hy_array_bytes(own));
        if (info->mem)
            HY_TRY(hy_mem_write_on(stream, info->mem, 0, own->values, hy_array_bytes(own), 1, err));
    }
    return HY_OK;
}

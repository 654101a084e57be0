#include "system/part.h"

#include "base/alloc.h"
#include "base/arena.h"
#include "system/packed.h"

#include <string.h>

typedef struct {
    void (*visit)(void *context, int *atom);
    void *context;
} visitor;

static void visit_all(visitor v, int *atoms, int count)
{
    for (int i = 0; i < count; i++)
        v.visit(v.context, &atoms[i]);
}

void hy_visit_named_atoms(const hy_system *system, void (*visit)(void *context, int *atom),
                          void *context)
{
    const hy_hamiltonian *h = &system->hamiltonian;
    const visitor v = {visit, context};

    for (hy_interaction kind = 0; kind < HY_F_COUNT; kind++) {
        const hy_interaction_list *list = &system->topology.intermolecular[kind];
        const int atoms = hy_interactions[kind].atoms;

        for (size_t i = 0; i < (size_t)list->count; i++)
            visit_all(v, list->entries + i * (1 + atoms) + 1, atoms);
    }
    for (int g = 0; g < h->pull.group_count; g++) {
        hy_pull_group *group = &h->pull.groups[g];

        visit_all(v, group->atoms, group->atom_count);
        visit_all(v, &group->pbcatom, group->atom_count > 0 && group->pbcatom >= 0);
    }
    for (int g = 0; g < h->rotation.group_count; g++)
        visit_all(v, h->rotation.groups[g].atoms, h->rotation.groups[g].atom_count);
    for (int g = 0; g < h->essential.group_count; g++) {
        const hy_essential_group *group = &h->essential.groups[g];
        const hy_structure *all[] = {&group->reference, &group->average, &group->target,
                                     &group->origin};

        for (size_t i = 0; i < HY_COUNT(all); i++)
            visit_all(v, all[i]->atoms, all[i]->count);
    }
    visit_all(v, h->density.atoms, h->density.atom_count);
}

/* Replaces *array, unless that is NULL, with its elements at `ids`, which count from `first`. */
static hy_status select_elements(hy_arena **arena, void *pointer_to_array, size_t size,
                                 const int32_t *ids, int count, int first, hy_error *err)
{
    char **array = (char **)pointer_to_array;
    const char *from = *array;

    if (!from)
        return HY_OK;
    *array = hy_arena_allocate(arena, count, size, err);
    for (size_t i = 0; *array && i < (size_t)count; i++)
        memcpy(*array + i * size, from + (ids[i] - first) * size, size);
    return *array ? HY_OK : HY_NO_MEMORY;
}

#define SELECT(part, array, ids, count, first, err)                                                \
    select_elements(&(part)->arena, (void *)&(array), sizeof *(array), ids, count, first, err)

static void *copy_of(hy_system *part, const void *array, size_t count, size_t size, hy_error *err)
{
    void *copy = hy_arena_allocate(&part->arena, count, size, err);

    return copy ? memcpy(copy, array, count * size) : NULL;
}

static hy_status select_blocks(hy_system *part, const int32_t *ids, hy_error *err)
{
    hy_topology *top = &part->topology;
    int end = 0;

    top->blocks = copy_of(part, top->blocks, top->block_count, sizeof *top->blocks, err);
    if (!top->blocks)
        return HY_NO_MEMORY;
    for (hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const int size = top->molecule_types[b->type].atom_count;
        const int first = end;

        while (end < top->atom_count && ids[end] < b->first_atom + b->molecule_count * size)
            end += size;
        HY_TRY(SELECT(part, b->restraint_x, ids + first, end - first, b->first_atom, err));
        HY_TRY(SELECT(part, b->restraint_x_b, ids + first, end - first, b->first_atom, err));
        b->first_atom = first;
        b->molecule_count = size > 0 ? (end - first) / size : 0;
    }
    return HY_OK;
}

/* A type of which there is no molecule keeps only its atoms. */
static hy_status empty_unused_types(hy_system *part, hy_error *err)
{
    hy_topology *top = &part->topology;
    const int types = top->molecule_type_count;
    bool *used = hy_arena_allocate(&part->arena, types, sizeof *used, err);

    top->molecule_types =
        copy_of(part, top->molecule_types, types, sizeof *top->molecule_types, err);
    if (!used || !top->molecule_types)
        return HY_NO_MEMORY;
    for (int b = 0; b < top->block_count; b++)
        used[top->blocks[b].type] |= top->blocks[b].molecule_count > 0;
    for (int t = 0; t < types; t++) {
        hy_molecule_type *type = &top->molecule_types[t];

        if (used[t])
            continue;
        memset(type->lists, 0, sizeof type->lists);
        type->exclusion_start =
            hy_arena_allocate(&part->arena, type->atom_count + 1, sizeof(int), err);
        if (!type->exclusion_start)
            return HY_NO_MEMORY;
    }
    return HY_OK;
}

static hy_status select_atoms(hy_system *part, const int32_t *ids, hy_error *err)
{
    hy_topology *top = &part->topology;

    HY_TRY(select_blocks(part, ids, err));
    HY_TRY(empty_unused_types(part, err));
    for (hy_groups *groups = top->groups; groups < top->groups + HY_GROUP_KINDS; groups++)
        HY_TRY(SELECT(part, groups->of_atom, ids, top->atom_count, 0, err));
    return SELECT(part, part->start.x, ids, top->atom_count, 0, err);
}

hy_status hy_pack_part(const hy_system *whole, const int32_t *ids, int count, bool has_named,
                       char **bytes, size_t *size, hy_error *err)
{
    hy_system part = *whole;

    part.arena = NULL;
    part.topology.atom_count = count;
    part.start.v = NULL;
    part.origin.parameters = NULL;
    if (!has_named)
        memset(part.topology.intermolecular, 0, sizeof part.topology.intermolecular);

    hy_status status = select_atoms(&part, ids, err);

    if (status == HY_OK)
        status = hy_system_pack(&part, bytes, size, err);
    hy_arena_free(part.arena);
    return status;
}

#include "md/domain/like_molecules.h"

#include "base/alloc.h"

#include <string.h>

/* A larger molecule's own atoms fill the lines of a cache, wherever it is in the order. */
enum { MOST_ATOMS = 64 };

/* The first molecule of a species, and how many it has. */
typedef struct {
    int type, first_atom, count;
} specimen;

typedef struct {
    const hy_topology *top;
    bool *singled_out; /* [atoms] */
    int count;
    specimen specimens[HY_MAX_SPECIES];
} census;

static void single_out_by_topology(const hy_topology *top, bool *singled_out)
{
    for (hy_interaction kind = 0; kind < HY_F_COUNT; kind++) {
        const hy_interaction_list *list = &top->intermolecular[kind];
        const size_t width = 1 + (size_t)hy_interactions[kind].atoms;

        for (size_t i = 0; i < width * list->count; i++)
            if (i % width != 0)
                singled_out[list->entries[i]] = true;
    }
    for (int i = 0; i < top->excluded_group_size; i++)
        singled_out[top->excluded_group[i]] = true;
}

static bool in_same_groups(const hy_topology *top, int a, int b, int atoms)
{
    for (const hy_groups *groups = top->groups; groups < top->groups + HY_GROUP_KINDS; groups++)
        if (groups->of_atom && memcmp(groups->of_atom + a, groups->of_atom + b, atoms) != 0)
            return false;
    return true;
}

/* The specimen that a molecule is like, which may be a new one; -1 for none. */
static int identify(census *c, int type, int first_atom)
{
    const int atoms = c->top->molecule_types[type].atom_count;

    if (memchr(c->singled_out + first_atom, true, atoms))
        return -1;
    for (int s = 0; s < c->count; s++)
        if (c->specimens[s].type == type &&
            in_same_groups(c->top, c->specimens[s].first_atom, first_atom, atoms))
            return s;
    if (c->count == HY_MAX_SPECIES)
        return -1;
    c->specimens[c->count] = (specimen){type, first_atom, 0};
    return c->count++;
}

/* Counts the molecules like each specimen. With `next`, instead lists them there, if it is not
 * NULL for that specimen. */
static void visit_molecules(census *c, int32_t **next)
{
    const hy_topology *top = c->top;

    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const int atoms = top->molecule_types[b->type].atom_count;
        const bool can_move = atoms > 0 && atoms <= MOST_ATOMS && !b->restraint_x;

        for (int m = 0; can_move && m < b->molecule_count; m++) {
            const int first_atom = b->first_atom + m * atoms;
            const int s = identify(c, b->type, first_atom);

            if (s >= 0 && !next)
                c->specimens[s].count++;
            else if (s >= 0 && next[s])
                *next[s]++ = first_atom;
        }
    }
}

static hy_status list_species(census *c, hy_like_molecules *like, hy_error *err)
{
    int32_t *next[HY_MAX_SPECIES] = {0};
    int molecules = 0;

    visit_molecules(c, NULL);
    for (int s = 0; s < c->count; s++)
        molecules += c->specimens[s].count;
    HY_TRY(HY_NEW(&like->first_atom, molecules, err));
    for (int s = 0; s < c->count; s++) {
        const specimen *one = &c->specimens[s];

        if (one->count < 2)
            continue;
        like->species[like->species_count++] =
            (hy_species){like->count, one->count, c->top->molecule_types[one->type].atom_count};
        next[s] = like->first_atom + like->count;
        like->count += one->count;
    }
    visit_molecules(c, next);
    return HY_OK;
}

hy_status hy_find_like_molecules(const hy_topology *top, const bool *singled_out,
                                 hy_like_molecules *like, hy_error *err)
{
    census c = {.top = top};

    *like = (hy_like_molecules){0};
    HY_TRY(HY_NEW(&c.singled_out, top->atom_count, err));
    if (singled_out)
        memcpy(c.singled_out, singled_out, top->atom_count * sizeof *singled_out);
    single_out_by_topology(top, c.singled_out);

    const hy_status status = list_species(&c, like, err);

    free(c.singled_out);
    return status;
}

void hy_like_molecules_release(hy_like_molecules *like)
{
    free(like->first_atom);
}

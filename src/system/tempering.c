#include "system/tempering.h"

#include "base/alloc.h"
#include "base/arena.h"

#include <math.h>
#include <string.h>

/* An interaction has none of its two ends in the solute, one, or both. */
enum { ENDS = 3 };

typedef struct {
    hy_system *system;
    const bool *in_solute;
    double weight;
    hy_force_field old;
    int *solute_type; /* [old types] what an atom of the solute has in place of each */
    int shift;        /* Of the parameters that follow the matrix of pairs. */
    /* [old parameters] the index of a scaled copy of each, or 0 until one is needed. */
    int (*scaled)[ENDS];
} tempering;

#define ALLOCATE(t, pointer, count, err)                                                           \
    ((*(pointer) = hy_arena_allocate(&(t)->system->arena, count, sizeof **(pointer), err))         \
         ? HY_OK                                                                                   \
         : HY_NO_MEMORY)

/* A bit for each of its parameters that the energy is in proportion to; 0 if it is not tempered. */
static unsigned strengths_of(hy_interaction kind)
{
    switch (kind) {
    case HY_F_PROPER_DIHEDRALS:
    case HY_F_RESTRICTED_DIHEDRALS:
        return 1 << 1 | 1 << 3;
    case HY_F_RB_DIHEDRALS:
    case HY_F_FOURIER_DIHEDRALS:
        return (1 << 12) - 1;
    case HY_F_CBT_DIHEDRALS:
        return 1 << 0 | 1 << 6;
    case HY_F_TAB_DIHEDRALS:
        return 1 << 0 | 1 << 2;
    case HY_F_LJ14: /* Its charges are the atoms'. */
        return 1 << 0 | 1 << 1 | 1 << 2 | 1 << 3;
    case HY_F_LJC14_Q: /* One of its own two charges takes both weights. */
        return 1 << 1 | 1 << 3 | 1 << 4;
    case HY_F_LJC_PAIRS_NB:
        return 1 << 0 | 1 << 2 | 1 << 3;
    default:
        return 0;
    }
}

static bool is_tempered(hy_interaction kind)
{
    return kind == HY_F_CMAP || strengths_of(kind) != 0;
}

/* The CMAP grids are there three times: for no end in the solute, for one, and for both. */
static hy_parameters scale(const tempering *t, hy_parameters parameters, int solute_ends)
{
    for (int i = 0; i < HY_MAX_PARAMETERS; i++)
        if (strengths_of(parameters.kind) >> i & 1)
            parameters.p[i] *= pow(t->weight, solute_ends);
    for (int state = 0; state < 2 && parameters.kind == HY_F_CMAP; state++)
        parameters.p[state] += solute_ends * t->old.cmap_count;
    return parameters;
}

static hy_status temper_cmap(tempering *t, hy_error *err)
{
    hy_force_field *ff = &t->system->topology.force_field;
    const size_t size = (size_t)4 * ff->cmap_count * ff->cmap_size * ff->cmap_size;

    HY_TRY(ALLOCATE(t, &ff->cmap, ENDS * size, err));
    ff->cmap_count *= ENDS;
    for (int ends = 0; ends < ENDS; ends++)
        for (size_t i = 0; i < size; i++)
            ff->cmap[ends * size + i] = pow(t->weight, ends) * t->old.cmap[i];
    return HY_OK;
}

enum { BY_SOLUTE = 1, BY_OTHERS = 2 };

static void find_users(const tempering *t, int *users)
{
    const hy_topology *top = &t->system->topology;
    const hy_wall_options *walls = &t->system->hamiltonian.walls;

    for (int i = 0; i < top->atom_count; i++) {
        const hy_atom *atom = hy_topology_atom(top, i).atom;

        users[atom->type] |= t->in_solute[i] ? BY_SOLUTE : BY_OTHERS;
        users[atom->type_b] |= t->in_solute[i] ? BY_SOLUTE : BY_OTHERS;
    }
    for (int i = 0; i < walls->count; i++)
        users[walls->atom_type[i]] |= BY_OTHERS;
}

/* A type that the solute shares with other atoms gets a copy. `origin` and `users` have room for
 * twice the old types. */
static hy_status temper_types(tempering *t, int *origin, int *users, hy_error *err)
{
    hy_force_field *ff = &t->system->topology.force_field;
    const int old_pairs = t->old.type_count * t->old.type_count;
    const int listed = t->old.parameter_count - old_pairs;

    find_users(t, users);
    for (int type = 0; type < t->old.type_count; type++) {
        const int own = users[type] == (BY_SOLUTE | BY_OTHERS) ? ff->type_count++ : type;

        origin[type] = origin[own] = type;
        t->solute_type[type] = own;
        if (own != type)
            users[own] = BY_SOLUTE;
    }
    const int pairs = ff->type_count * ff->type_count;

    t->shift = pairs - old_pairs;
    ff->parameter_count = pairs + listed;
    HY_TRY(ALLOCATE(t, &ff->parameters, pairs + (size_t)ENDS * listed, err));
    memcpy(ff->parameters + pairs, t->old.parameters + old_pairs, listed * sizeof *ff->parameters);
    for (int i = 0; i < pairs; i++) {
        const int a = i / ff->type_count, b = i % ff->type_count;
        const double weight = pow(t->weight, (users[a] == BY_SOLUTE) + (users[b] == BY_SOLUTE));
        hy_parameters *pair = &ff->parameters[i];

        *pair = *hy_pair_parameters(&t->old, origin[a], origin[b]);
        pair->p[0] *= weight;
        pair->p[pair->kind == HY_F_BUCKINGHAM ? 2 : 1] *= weight;
    }
    return HY_OK;
}

/* Makes new lists. `in_solute` is indexed as their atoms are. */
static hy_status temper_lists(tempering *t, hy_interaction_list *lists, const bool *in_solute,
                              hy_error *err)
{
    hy_force_field *ff = &t->system->topology.force_field;

    for (hy_interaction kind = 0; kind < HY_F_COUNT; kind++) {
        const size_t size = 1 + hy_interactions[kind].atoms, total = size * lists[kind].count;
        const int *old = lists[kind].entries;

        if (total == 0)
            continue;
        HY_TRY(ALLOCATE(t, &lists[kind].entries, total, err));
        memcpy(lists[kind].entries, old, total * sizeof *old);
        for (int *entry = lists[kind].entries; entry < lists[kind].entries + total; entry += size) {
            const int ends =
                is_tempered(kind) ? in_solute[entry[1]] + in_solute[entry[size - 1]] : 0;
            int *scaled = &t->scaled[entry[0]][ends];

            if (ends > 0 && *scaled == 0) {
                *scaled = ff->parameter_count++;
                ff->parameters[*scaled] = scale(t, t->old.parameters[entry[0]], ends);
            }
            entry[0] = ends > 0 ? *scaled : entry[0] + t->shift;
        }
    }
    return HY_OK;
}

/* `molecule` starts as a copy of the old type. */
static hy_status temper_molecule(tempering *t, hy_molecule_type *molecule, const bool *in_solute,
                                 hy_error *err)
{
    const hy_atom *old = molecule->atoms;

    HY_TRY(ALLOCATE(t, &molecule->atoms, molecule->atom_count, err));
    for (int i = 0; i < molecule->atom_count; i++) {
        hy_atom *atom = &molecule->atoms[i];

        *atom = old[i];
        if (!in_solute[i])
            continue;
        atom->charge *= t->weight;
        atom->charge_b *= t->weight;
        atom->type = t->solute_type[atom->type];
        atom->type_b = t->solute_type[atom->type_b];
    }
    return temper_lists(t, molecule->lists, in_solute, err);
}

/* How many molecules of a block, from `first` on, have the same atoms in the solute. */
static int count_alike(const tempering *t, const hy_molecule_block *block, size_t size, int first)
{
    const bool *mask = t->in_solute + block->first_atom + first * size;
    int count = 1;

    while (first + count < block->molecule_count && memcmp(mask, mask + count * size, size) == 0)
        count++;
    return count;
}

/* Each run of such molecules becomes a block. `blocks` may be NULL, to count them. */
static int split_blocks(const tempering *t, hy_molecule_block *blocks)
{
    const hy_topology *top = &t->system->topology;
    int count = 0;

    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const int size = top->molecule_types[b->type].atom_count;

        for (int first = 0; first < b->molecule_count; count++) {
            const int skipped = first * size;
            hy_molecule_block part = *b;

            part.molecule_count = count_alike(t, b, size, first);
            part.first_atom += skipped;
            part.first_residue_number += first;
            part.restraint_x = b->restraint_x ? b->restraint_x + skipped : NULL;
            part.restraint_x_b = b->restraint_x_b ? b->restraint_x_b + skipped : NULL;
            first += part.molecule_count;
            if (blocks)
                blocks[count] = part;
        }
    }
    return count;
}

/* Blocks of one old type share a new type if they have the same atoms in the solute. */
static int find_like_block(const tempering *t, const hy_molecule_block *blocks, const int *old_type,
                           int b)
{
    const size_t size = t->system->topology.molecule_types[old_type[b]].atom_count;
    int like = 0;

    while (old_type[like] != old_type[b] || memcmp(t->in_solute + blocks[like].first_atom,
                                                   t->in_solute + blocks[b].first_atom, size) != 0)
        like++;
    return like;
}

static hy_status temper_molecules(tempering *t, hy_error *err)
{
    hy_topology *top = &t->system->topology;
    const int count = split_blocks(t, NULL);
    hy_molecule_block *blocks;
    hy_molecule_type *types;
    int *old_type;
    int type_count = 0;

    HY_TRY(ALLOCATE(t, &blocks, count, err));
    HY_TRY(ALLOCATE(t, &old_type, count, err));
    split_blocks(t, blocks);
    for (int b = 0; b < count; b++) {
        old_type[b] = blocks[b].type;
        const int like = find_like_block(t, blocks, old_type, b);

        blocks[b].type = like < b ? blocks[like].type : type_count++;
    }
    HY_TRY(ALLOCATE(t, &types, type_count, err));
    for (int b = 0, next = 0; b < count; b++) {
        if (blocks[b].type != next)
            continue;
        types[next] = top->molecule_types[old_type[b]];
        HY_TRY(temper_molecule(t, &types[next++], t->in_solute + blocks[b].first_atom, err));
    }
    top->blocks = blocks;
    top->block_count = count;
    top->molecule_types = types;
    top->molecule_type_count = type_count;
    return HY_OK;
}

hy_status hy_temper_solute(hy_system *system, const bool *in_solute, double factor, hy_error *err)
{
    tempering t = {.system = system,
                   .in_solute = in_solute,
                   .weight = sqrt(factor),
                   .old = system->topology.force_field};
    int *origin, *users;

    if (factor == 1)
        return HY_OK;
    HY_TRY(ALLOCATE(&t, &t.solute_type, t.old.type_count, err));
    HY_TRY(ALLOCATE(&t, &t.scaled, t.old.parameter_count, err));
    HY_TRY(ALLOCATE(&t, &origin, (size_t)2 * t.old.type_count, err));
    HY_TRY(ALLOCATE(&t, &users, (size_t)2 * t.old.type_count, err));
    HY_TRY(temper_types(&t, origin, users, err));
    HY_TRY(temper_cmap(&t, err));
    HY_TRY(temper_molecules(&t, err));
    return temper_lists(&t, system->topology.intermolecular, in_solute, err);
}

/* Cuts the row of atoms into molecules, wherever no interaction or exclusion reaches across, and
 * makes a block of each run of equal ones. */
#include "base/alloc.h"
#include "import/builder/builder.h"

#include <string.h>

/* Arrays for the whole system, which the molecule types point into. */
typedef struct {
    const hy_builder *builder;
    hy_system *system;
    hy_built_atom *given; /* The system's own copy, for the names. */
    hy_atom *atoms;
    hy_residue *residues;
    int *exclusion_starts; /* Each molecule has one more than it has atoms. */
    int *exclusions;
    float (*references)[3];

    /* Working space. */
    int molecule_count;
    int *molecule_of;             /* [atoms] */
    int *first_atom;              /* [molecules + 1] */
    int *first_entry[HY_F_COUNT]; /* [molecules + 1], or NULL for a kind without entries. */
    int *entries[HY_F_COUNT];     /* In the order of the molecules. They are the system's. */
    uint64_t *excluded; /* Sorted, with an atom in the upper half and its partner below. */
    size_t excluded_count, next_excluded;
    hy_bytes types; /* Of hy_molecule_type. */
} cutter;

static void note_reach(int *reach, const int *atoms, int count)
{
    int low = atoms[0], high = atoms[0];

    for (int a = 1; a < count; a++) {
        low = HY_MIN(low, atoms[a]);
        high = HY_MAX(high, atoms[a]);
    }
    reach[low] = HY_MAX(reach[low], high);
}

static void cut(cutter *c)
{
    const hy_builder *b = c->builder;
    int *reach = c->molecule_of; /* At first: the last atom that each is tied to. */
    int end = -1;

    for (hy_listed_kind kind = 0; (int)kind < HY_LISTED_KINDS; kind++)
        for (int i = 0; i < b->lists[kind].count; i++)
            note_reach(reach, hy_built_atoms(b, kind, i), hy_listed_forms[kind].atoms);
    for (int atom = 0; atom < b->atom_count; atom++) {
        if (atom > end)
            c->first_atom[c->molecule_count++] = atom;
        end = HY_MAX(end, reach[atom]);
        c->molecule_of[atom] = c->molecule_count - 1;
    }
    c->first_atom[c->molecule_count] = b->atom_count;
}

/* A counting sort by molecule, which also makes the atom indices the molecule's own. */
static hy_status sort_entries(cutter *c, hy_interaction kind, hy_interaction_list list,
                              hy_error *err)
{
    const size_t width = 1 + (size_t)hy_interactions[kind].atoms;

    HY_TRY(HY_NEW(&c->first_entry[kind], c->molecule_count + 1, err));
    HY_TRY(HY_NEW_IN(c->system, &c->entries[kind], list.count * width, err));
    int *first = c->first_entry[kind];

    for (int i = 0; i < list.count; i++)
        first[c->molecule_of[list.entries[i * width + 1]]]++;
    for (int m = 0; m < c->molecule_count; m++)
        first[m + 1] += first[m];
    for (int i = list.count - 1; i >= 0; i--) {
        const int *from = list.entries + i * width;
        const int m = c->molecule_of[from[1]];
        int *to = c->entries[kind] + --first[m] * width;

        to[0] = from[0];
        for (size_t a = 1; a < width; a++)
            to[a] = from[a] - c->first_atom[m];
    }
    return HY_OK;
}

static int compare_pairs(const void *a, const void *b)
{
    const uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;

    return (first > second) - (first < second);
}

/* A pair is listed under both of its atoms, and each atom under itself. */
static hy_status sort_exclusions(cutter *c, hy_error *err)
{
    const hy_builder *b = c->builder;
    const int given = b->lists[HY_LISTED_EXCLUSION].count;
    size_t count = 0;

    HY_TRY(HY_NEW(&c->excluded, b->atom_count + 2 * (size_t)given, err));
    for (uint64_t atom = 0; atom < (uint64_t)b->atom_count; atom++)
        c->excluded[count++] = atom << 32 | atom;
    for (int i = 0; i < given; i++) {
        const int32_t *pair = hy_built_atoms(b, HY_LISTED_EXCLUSION, i);

        for (int end = 0; end < 2; end++)
            c->excluded[count++] = (uint64_t)pair[end] << 32 | (uint64_t)pair[!end];
    }
    qsort(c->excluded, count, sizeof *c->excluded, compare_pairs);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || c->excluded[i] != c->excluded[i - 1])
            c->excluded[c->excluded_count++] = c->excluded[i];
    return HY_NEW_IN(c->system, &c->exclusions, c->excluded_count, err);
}

static hy_status set_references(cutter *c, hy_error *err)
{
    const hy_builder *b = c->builder;
    bool *restrained;
    int twice = -1;

    if (b->lists[HY_LISTED_RESTRAINT].count == 0)
        return HY_OK;
    HY_TRY(HY_NEW_IN(c->system, &c->references, b->atom_count, err));
    HY_TRY(HY_NEW(&restrained, b->atom_count, err));
    for (int i = 0; i < b->lists[HY_LISTED_RESTRAINT].count; i++) {
        const int atom = *hy_built_atoms(b, HY_LISTED_RESTRAINT, i);

        twice = restrained[atom] ? atom : twice;
        restrained[atom] = true;
        for (int d = 0; d < 3; d++)
            c->references[atom][d] = (float)hy_built_parameters(b, HY_LISTED_RESTRAINT, i)[d];
    }
    free(restrained);
    if (twice >= 0)
        return hy_fail(err, HY_UNSUPPORTED, "not implemented: two position restraints on atom %d",
                       twice);
    return HY_OK;
}

static hy_status mark_sites(cutter *c, hy_error *err)
{
    const hy_builder *b = c->builder;

    for (hy_listed_kind kind = HY_LISTED_SITE_2; kind <= HY_LISTED_SITE_3FD; kind++) {
        for (int i = 0; i < b->lists[kind].count; i++) {
            const int atom = *hy_built_atoms(b, kind, i);

            if (c->atoms[atom].particle == HY_PARTICLE_VSITE)
                return hy_fail(err, HY_INVALID, "atom %d is made a virtual site twice", atom);
            c->atoms[atom].particle = HY_PARTICLE_VSITE;
        }
    }
    return HY_OK;
}

static void fill_atoms(hy_molecule_type *type, const hy_built_atom *given)
{
    for (int a = 0; a < type->atom_count; a++) {
        const hy_built_atom *g = &given[a];

        if (a == 0 || g->residue_number != g[-1].residue_number ||
            strcmp(g->residue_name, g[-1].residue_name) != 0)
            type->residues[type->residue_count++] =
                (hy_residue){g->residue_name, g->residue_number, ' '};
        type->atoms[a] = (hy_atom){.mass = g->mass,
                                   .charge = g->charge,
                                   .mass_b = g->mass,
                                   .charge_b = g->charge,
                                   .type = g->type,
                                   .type_b = g->type,
                                   .particle = type->atoms[a].particle,
                                   .residue = type->residue_count - 1,
                                   .atomic_number = g->atomic_number,
                                   .name = g->name,
                                   .type_name = g->name,
                                   .type_name_b = g->name};
    }
}

/* For each molecule in turn. */
static hy_molecule_type describe(cutter *c, int m)
{
    const int first = c->first_atom[m];
    hy_molecule_type type = {.name = c->given[first].residue_name,
                             .atom_count = c->first_atom[m + 1] - first,
                             .atoms = c->atoms + first,
                             .residues = c->residues + first,
                             .exclusion_start = c->exclusion_starts + first + m,
                             .exclusions = c->exclusions + c->next_excluded};
    int count = 0;

    fill_atoms(&type, c->given + first);
    for (int a = 0; a < type.atom_count; a++) {
        while (c->next_excluded < c->excluded_count &&
               (int)(c->excluded[c->next_excluded] >> 32) == first + a)
            type.exclusions[count++] = (int)(uint32_t)c->excluded[c->next_excluded++] - first;
        type.exclusion_start[a + 1] = count;
    }
    for (hy_interaction kind = 0; kind < HY_F_COUNT; kind++) {
        const int *entry = c->first_entry[kind];

        if (entry)
            type.lists[kind] = (hy_interaction_list){
                entry[m + 1] - entry[m],
                c->entries[kind] + (size_t)entry[m] * (1 + hy_interactions[kind].atoms)};
    }
    return type;
}

static bool same_numbers(const int *a, const int *b, size_t count)
{
    return count == 0 || memcmp(a, b, count * sizeof *a) == 0;
}

/* Molecules of one residue may differ in its number, as they are numbered anew in output. */
static bool same_molecule(const hy_molecule_type *a, const hy_molecule_type *b)
{
    bool same = a->atom_count == b->atom_count && a->residue_count == b->residue_count &&
                same_numbers(a->exclusion_start, b->exclusion_start, a->atom_count + 1) &&
                same_numbers(a->exclusions, b->exclusions, a->exclusion_start[a->atom_count]);

    for (int i = 0; same && i < a->atom_count; i++) {
        const hy_atom *x = &a->atoms[i], *y = &b->atoms[i];

        same = x->mass == y->mass && x->charge == y->charge && x->type == y->type &&
               x->residue == y->residue && x->atomic_number == y->atomic_number &&
               strcmp(x->name, y->name) == 0;
    }
    for (int r = 0; same && r < a->residue_count; r++)
        same = strcmp(a->residues[r].name, b->residues[r].name) == 0 &&
               (a->residue_count == 1 || a->residues[r].number == b->residues[r].number);
    for (hy_interaction kind = 0; same && kind < HY_F_COUNT; kind++)
        same = a->lists[kind].count == b->lists[kind].count &&
               same_numbers(a->lists[kind].entries, b->lists[kind].entries,
                            (size_t)a->lists[kind].count * (1 + hy_interactions[kind].atoms));
    return same;
}

static hy_status make_blocks(cutter *c, hy_error *err)
{
    hy_topology *top = &c->system->topology;

    HY_TRY(HY_NEW_IN(c->system, &top->blocks, c->molecule_count, err));
    for (int m = 0; m < c->molecule_count; m++) {
        const hy_molecule_type type = describe(c, m);
        const int block = top->block_count;
        float(*references)[3] = c->references ? c->references + c->first_atom[m] : NULL;

        if (block > 0 && same_molecule(&type, (hy_molecule_type *)c->types.data + block - 1)) {
            top->blocks[block - 1].molecule_count++;
            continue;
        }
        HY_TRY(hy_bytes_reserve(&c->types, sizeof type, err));
        memcpy(c->types.data + c->types.size, &type, sizeof type);
        c->types.size += sizeof type;
        top->blocks[top->block_count++] = (hy_molecule_block){.type = block,
                                                              .molecule_count = 1,
                                                              .first_atom = c->first_atom[m],
                                                              .restraint_x = references,
                                                              .restraint_x_b = references};
    }
    top->molecule_type_count = top->block_count;
    HY_TRY(HY_NEW_IN(c->system, &top->molecule_types, top->block_count, err));
    if (c->types.data)
        memcpy(top->molecule_types, c->types.data, c->types.size);
    hy_topology_number_residues(top);
    return HY_OK;
}

static hy_status find(cutter *c, const hy_interaction_list *lists, hy_error *err)
{
    const size_t atoms = (size_t)c->builder->atom_count;

    HY_TRY(HY_NEW(&c->molecule_of, atoms, err));
    HY_TRY(HY_NEW(&c->first_atom, atoms + 1, err));
    cut(c);
    for (hy_interaction kind = 0; kind < HY_F_COUNT; kind++)
        if (lists[kind].count > 0)
            HY_TRY(sort_entries(c, kind, lists[kind], err));
    HY_TRY(sort_exclusions(c, err));
    HY_TRY(set_references(c, err));

    HY_TRY(HY_NEW_IN(c->system, &c->given, atoms, err));
    HY_TRY(HY_NEW_IN(c->system, &c->atoms, atoms, err));
    HY_TRY(HY_NEW_IN(c->system, &c->residues, atoms, err));
    HY_TRY(HY_NEW_IN(c->system, &c->exclusion_starts, atoms + c->molecule_count, err));
    memcpy(c->given, c->builder->atoms, atoms * sizeof *c->given);
    HY_TRY(mark_sites(c, err));
    return make_blocks(c, err);
}

hy_status hy_find_molecules(const hy_builder *builder, const hy_interaction_list *lists,
                            hy_system *system, hy_error *err)
{
    cutter c = {.builder = builder, .system = system};
    const hy_status status = find(&c, lists, err);

    for (hy_interaction kind = 0; kind < HY_F_COUNT; kind++)
        free(c.first_entry[kind]);
    free(c.molecule_of);
    free(c.first_atom);
    free(c.excluded);
    free(c.types.data);
    return status;
}

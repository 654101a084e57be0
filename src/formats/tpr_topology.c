/* The molecules and groups of a .tpr. */
#include "base/alloc.h"
#include "formats/tpr_parts.h"

#include <limits.h>

/* Names are stored once, and referred to by number. */
typedef struct symbols {
    int count;
    const char **names;
} symbols;

static symbols get_symbols(hy_decoder *in)
{
    symbols table = {.count = hy_get_count(in, 8)};

    if (HY_MAKE(in, &table.names, (size_t)table.count))
        for (int i = 0; i < table.count; i++)
            table.names[i] = hy_get_long_string(in);
    return table;
}

static const char *get_name(hy_decoder *in, const symbols *table)
{
    const int index = hy_get_index(in, table->count, "the number of a name");

    return hy_decoding(in) ? table->names[index] : "";
}

static void get_atom(hy_decoder *in, int type_count, int residue_count, hy_atom *atom)
{
    atom->mass = hy_get_real(in);
    atom->charge = hy_get_real(in);
    atom->mass_b = hy_get_real(in);
    atom->charge_b = hy_get_real(in);
    atom->type = hy_get_ushort(in);
    atom->type_b = hy_get_ushort(in);
    atom->particle = hy_get_index(in, HY_PARTICLE_VSITE + 1, "a kind of particle");
    atom->residue = hy_get_index(in, residue_count, "an atom's residue");
    atom->atomic_number = hy_get_int(in);
    if (atom->type >= type_count || atom->type_b >= type_count)
        hy_damaged(in, "an atom has type %d, of %d", HY_MAX(atom->type, atom->type_b), type_count);
    if (atom->mass < 0 || atom->mass_b < 0)
        hy_damaged(in, "an atom has a negative mass");
}

static void get_atoms(hy_decoder *in, const symbols *table, int type_count, hy_molecule_type *mol)
{
    mol->atom_count = hy_get_count(in, 44);
    mol->residue_count = hy_get_count(in, 9);
    if (!HY_MAKE(in, &mol->atoms, (size_t)mol->atom_count) ||
        !HY_MAKE(in, &mol->residues, (size_t)mol->residue_count))
        return;
    for (int i = 0; i < mol->atom_count; i++)
        get_atom(in, type_count, mol->residue_count, &mol->atoms[i]);
    for (int i = 0; i < mol->atom_count; i++)
        mol->atoms[i].name = get_name(in, table);
    for (int i = 0; i < mol->atom_count; i++)
        mol->atoms[i].type_name = get_name(in, table);
    for (int i = 0; i < mol->atom_count; i++)
        mol->atoms[i].type_name_b = get_name(in, table);
    for (int i = 0; i < mol->residue_count; i++) {
        mol->residues[i].name = get_name(in, table);
        mol->residues[i].number = hy_get_int(in);
        mol->residues[i].insertion_code = (char)hy_get_byte(in);
    }
}

/* A site built from n atoms takes n entries in a row. */
static void check_vsiten(hy_decoder *in, const hy_force_field *ff, const hy_interaction_list *list)
{
    const int(*entries)[3] = (const int(*)[3])list->entries;

    for (int first = 0; first < list->count && hy_decoding(in);) {
        const int count = (int)ff->parameters[entries[first][0]].p[0];

        if (count < 1 || count > list->count - first) {
            hy_damaged(in, "a virtual site is built from %d atoms", count);
            return;
        }
        for (int i = first; i < first + count; i++)
            if (entries[i][1] != entries[first][1] || ff->parameters[entries[i][0]].p[0] != count)
                hy_damaged(in, "the entries of a virtual site disagree");
        first += count;
    }
}

static void get_list(hy_decoder *in, const hy_force_field *ff, hy_interaction kind, int atom_count,
                     hy_interaction_list *list)
{
    const hy_interaction_info *info = &hy_interactions[kind];
    const int length = hy_get_count(in, 4);
    const int stride = 1 + info->atoms;

    if (length == 0)
        return;
    if (info->atoms == 0 || length % stride != 0)
        hy_damaged(in, "the list of %s has %d numbers", info->name, length);
    if (!HY_MAKE(in, &list->entries, (size_t)length))
        return;
    list->count = length / stride;
    for (int *entry = list->entries; entry < list->entries + length; entry += stride) {
        if (kind == HY_F_CONNECTIONS) {
            hy_skip(in, 1, 4);
            entry[0] = ff->parameter_count - 1;
        } else {
            entry[0] = hy_get_index(in, ff->parameter_count, "the number of a parameter set");
        }
        for (int i = 1; i < stride; i++)
            entry[i] = hy_get_index(in, atom_count, "an atom of an interaction");
        if (ff->parameters[entry[0]].kind != kind)
            hy_damaged(in, "one of the %s has the parameters of %s", info->name,
                       hy_interactions[ff->parameters[entry[0]].kind].name);
    }
    if (kind == HY_F_VSITEN)
        check_vsiten(in, ff, list);
}

static void get_lists(hy_decoder *in, int version, const hy_force_field *ff, int atom_count,
                      hy_interaction_list lists[HY_F_COUNT])
{
    for (int kind = 0; kind < HY_F_COUNT; kind++)
        if (hy_tpr_has_interaction(version, kind))
            get_list(in, ff, kind, atom_count, &lists[kind]);
}

static void get_exclusions(hy_decoder *in, hy_molecule_type *mol)
{
    const int rows = hy_get_count(in, 4);
    const int total = hy_get_count(in, 4);

    if (rows != mol->atom_count)
        hy_damaged(in, "%d atoms have exclusions, of %d", rows, mol->atom_count);
    mol->exclusion_start =
        hy_get_new_indices(in, (size_t)rows + 1, total + 1, "the start of an atom's exclusions");
    mol->exclusions = hy_get_new_indices(in, (size_t)total, rows, "an excluded atom");
    if (!hy_decoding(in))
        return;
    bool ordered = mol->exclusion_start[0] == 0 && mol->exclusion_start[rows] == total;

    for (int i = 0; i < rows; i++)
        ordered = ordered && mol->exclusion_start[i] <= mol->exclusion_start[i + 1];
    if (!ordered)
        hy_damaged(in, "the exclusions are out of order");
}

static void get_molecule_types(hy_decoder *in, int version, const symbols *table, hy_topology *top)
{
    in->part = "the molecule types";
    top->molecule_type_count = hy_get_count(in, 340);
    if (!HY_MAKE(in, &top->molecule_types, (size_t)top->molecule_type_count))
        return;
    for (int i = 0; i < top->molecule_type_count && hy_decoding(in); i++) {
        hy_molecule_type *mol = &top->molecule_types[i];

        mol->name = get_name(in, table);
        get_atoms(in, table, top->force_field.type_count, mol);
        get_lists(in, version, &top->force_field, mol->atom_count, mol->lists);
        hy_skip(in, (size_t)hy_get_count(in, 4) + 1, 4); /* Charge groups */
        get_exclusions(in, mol);
    }
}

static void get_restraint_positions(hy_decoder *in, int64_t atom_count, float (**x)[3])
{
    const int count = hy_get_count(in, 12);

    if (count == 0)
        return;
    if (count != atom_count)
        hy_damaged(in, "%d restraint positions are given for %lld atoms", count,
                   (long long)atom_count);
    hy_get_new_vectors(in, x, (size_t)count);
}

/* Returns how many atoms the block has. */
static int64_t get_block(hy_decoder *in, const hy_topology *top, hy_molecule_block *block)
{
    block->type = hy_get_index(in, top->molecule_type_count, "a molecule type");
    block->molecule_count = hy_get_index(in, INT_MAX, "a count of molecules");
    hy_skip(in, 1, 4); /* Atoms in a molecule */
    if (!hy_decoding(in))
        return 0;
    const hy_molecule_type *mol = &top->molecule_types[block->type];
    const int64_t atom_count = (int64_t)block->molecule_count * mol->atom_count;

    if (mol->atom_count == 0)
        hy_damaged(in, "molecule %.60s has no atoms", mol->name);
    get_restraint_positions(in, atom_count, &block->restraint_x);
    get_restraint_positions(in, atom_count, &block->restraint_x_b);
    if (!block->restraint_x_b)
        block->restraint_x_b = block->restraint_x;
    if (!block->restraint_x && atom_count > 0 &&
        (mol->lists[HY_F_POSITION_RESTRAINTS].count > 0 ||
         mol->lists[HY_F_FLAT_BOTTOM_RESTRAINTS].count > 0))
        hy_damaged(in, "molecule %.60s is restrained, but not to any positions", mol->name);
    return atom_count;
}

static void get_blocks(hy_decoder *in, hy_topology *top)
{
    int64_t atom_count = 0;

    in->part = "the molecule blocks";
    top->block_count = hy_get_count(in, 20);
    if (!HY_MAKE(in, &top->blocks, (size_t)top->block_count))
        return;
    for (int i = 0; i < top->block_count && atom_count <= INT_MAX; i++) {
        top->blocks[i].first_atom = (int)atom_count;
        atom_count += get_block(in, top, &top->blocks[i]);
    }
    top->atom_count = hy_get_count(in, 12);
    if (atom_count != top->atom_count || atom_count == 0)
        hy_damaged(in, "the molecules have %lld atoms and the system %d", (long long)atom_count,
                   top->atom_count);
}

static void get_groups(hy_decoder *in, const symbols *table, hy_topology *top)
{
    int *name_indices[HY_GROUP_KINDS];
    const char **names;

    in->part = "the groups";
    for (int kind = 0; kind < HY_GROUP_KINDS; kind++) {
        top->groups[kind].count = hy_get_count(in, 4);
        name_indices[kind] =
            hy_get_new_indices(in, (size_t)top->groups[kind].count, INT_MAX, "a group's name");
    }
    const int name_count = hy_get_count(in, 4);

    if (!HY_MAKE(in, &names, (size_t)name_count))
        return;
    for (int i = 0; i < name_count; i++)
        names[i] = get_name(in, table);
    for (int kind = 0; kind < HY_GROUP_KINDS; kind++) {
        hy_groups *groups = &top->groups[kind];

        if (!HY_MAKE(in, &groups->names, (size_t)groups->count))
            return;
        for (int i = 0; i < groups->count; i++)
            if (name_indices[kind][i] < name_count)
                groups->names[i] = names[name_indices[kind][i]];
            else
                hy_damaged(in, "a group has no name");
    }
}

static void get_group_members(hy_decoder *in, hy_group_kind kind, int atom_count, hy_groups *groups)
{
    const int count = hy_get_count(in, hy_byte_size(in));
    const int highest = kind <= HY_GROUPS_FREEZE ? groups->count - 1 : groups->count;

    if (highest < 0 || (count != 0 && count != atom_count))
        hy_damaged(in, "%d groups cover %d atoms, of %d", groups->count, count, atom_count);
    if (count == 0 || !HY_MAKE(in, &groups->of_atom, (size_t)count))
        return;
    for (int i = 0; i < count; i++) {
        groups->of_atom[i] = (unsigned char)hy_get_byte(in);
        if (groups->of_atom[i] > highest)
            hy_damaged(in, "an atom is in group %d, of %d", groups->of_atom[i], groups->count);
    }
}

static void get_excluded_group(hy_decoder *in, hy_topology *top)
{
    const int64_t size = hy_get_int64(in);

    if (size < 0 || size > top->atom_count)
        hy_damaged(in, "the excluded group has %lld atoms", (long long)size);
    top->excluded_group = hy_get_new_indices(in, (size_t)size, top->atom_count, "an excluded atom");
    top->excluded_group_size = (int)size;
}

void hy_tpr_get_topology(hy_decoder *in, int version, hy_topology *top)
{
    in->part = "the names";
    const symbols table = get_symbols(in);

    top->name = get_name(in, &table);
    hy_tpr_get_parameters(in, version, &top->force_field);
    get_molecule_types(in, version, &table, top);
    get_blocks(in, top);
    in->part = "the intermolecular interactions";
    if (version >= HY_TPR_INTERMOLECULAR && hy_get_bool(in))
        get_lists(in, version, &top->force_field, top->atom_count, top->intermolecular);
    if (version < HY_TPR_NO_ATOM_TYPE_BLOCK) {
        /* An atomic number for each type, and once five numbers for implicit solvent. */
        const size_t each = 4 + (version < HY_TPR_NO_IMPLICIT_SOLVENT ? 5 * hy_real_size(in) : 0);

        hy_skip(in, (size_t)hy_get_count(in, each), each);
    }
    hy_tpr_get_cmap(in, &top->force_field);
    get_groups(in, &table, top);
    for (int kind = 0; kind < HY_GROUP_KINDS; kind++)
        get_group_members(in, kind, top->atom_count, &top->groups[kind]);
    if (version >= HY_TPR_EXCLUDED_GROUP)
        get_excluded_group(in, top);
    if (hy_decoding(in))
        hy_topology_number_residues(top);
}

#include "system/topology.h"

#include "base/alloc.h"

#include <limits.h>

/* GROMACS numbers molecules of one residue, such as water, in a row after all other residues. */
static bool is_renumbered(const hy_topology *top, const hy_molecule_type *mol)
{
    const bool only_molecule = top->block_count == 1 && top->blocks[0].molecule_count == 1;

    return mol->residue_count == 1 && !only_molecule;
}

void hy_topology_number_residues(hy_topology *top)
{
    int highest = 0;

    for (int t = 0; t < top->molecule_type_count; t++) {
        const hy_molecule_type *mol = &top->molecule_types[t];

        for (int r = 0; r < mol->residue_count && !is_renumbered(top, mol); r++)
            highest = HY_MAX(highest, mol->residues[r].number);
    }
    int next = HY_MIN(highest, INT_MAX - 1 - top->atom_count) + 1;

    for (int b = 0; b < top->block_count; b++) {
        hy_molecule_block *block = &top->blocks[b];

        block->first_residue_number = next;
        if (is_renumbered(top, &top->molecule_types[block->type]))
            next += block->molecule_count;
    }
}

/* The last block that starts at or before the atom, which passes over empty ones. */
static const hy_molecule_block *block_of(const hy_topology *top, int atom)
{
    int low = 0;
    int high = top->block_count;

    while (high - low > 1) {
        const int middle = low + (high - low) / 2;

        if (top->blocks[middle].first_atom <= atom)
            low = middle;
        else
            high = middle;
    }
    return &top->blocks[low];
}

hy_atom_info hy_topology_atom(const hy_topology *top, int atom)
{
    const hy_molecule_block *block = block_of(top, atom);
    const hy_molecule_type *mol = &top->molecule_types[block->type];
    const int molecule = (atom - block->first_atom) / mol->atom_count;
    const int within = (atom - block->first_atom) % mol->atom_count;
    const hy_residue *residue = &mol->residues[mol->atoms[within].residue];

    return (hy_atom_info){
        .atom = &mol->atoms[within],
        .residue_name = residue->name,
        .residue_number =
            is_renumbered(top, mol) ? block->first_residue_number + molecule : residue->number,
        .block = block,
        .molecule_type = mol,
        .molecule_first_atom = atom - within,
    };
}

size_t hy_topology_count(const hy_topology *top, hy_interaction kind)
{
    size_t count = (size_t)top->intermolecular[kind].count;

    for (int b = 0; b < top->block_count; b++)
        count += (size_t)top->blocks[b].molecule_count *
                 (size_t)top->molecule_types[top->blocks[b].type].lists[kind].count;
    return count;
}

bool hy_topology_restrains_positions(const hy_topology *top)
{
    return hy_topology_count(top, HY_F_POSITION_RESTRAINTS) > 0 ||
           hy_topology_count(top, HY_F_FLAT_BOTTOM_RESTRAINTS) > 0;
}

/* Returns the end of what it wrote. */
static int *copy_entries(const hy_interaction_list *list, int atoms, int first_atom, int *out)
{
    const int *in = list->entries;

    for (int i = 0; i < list->count; i++) {
        *out++ = *in++;
        for (int a = 0; a < atoms; a++)
            *out++ = first_atom + *in++;
    }
    return out;
}

hy_status hy_topology_flatten(const hy_topology *top, hy_interaction kind,
                              hy_interaction_list *list, hy_error *err)
{
    const int atoms = hy_interactions[kind].atoms;
    const size_t count = hy_topology_count(top, kind);
    const int limit = INT_MAX / (1 + atoms);

    *list = (hy_interaction_list){0};
    if (count > (size_t)limit)
        return hy_fail(err, HY_UNSUPPORTED, "the system has %zu %s, and the limit is %d", count,
                       hy_interactions[kind].name, limit);
    HY_TRY(HY_NEW(&list->entries, count * (size_t)(1 + atoms), err));
    list->count = (int)count;
    int *out = list->entries;

    for (int b = 0; b < top->block_count; b++) {
        const hy_molecule_block *block = &top->blocks[b];
        const hy_molecule_type *mol = &top->molecule_types[block->type];

        for (int m = 0; m < block->molecule_count && mol->lists[kind].count > 0; m++)
            out = copy_entries(&mol->lists[kind], atoms, block->first_atom + m * mol->atom_count,
                               out);
    }
    copy_entries(&top->intermolecular[kind], atoms, 0, out);
    return HY_OK;
}

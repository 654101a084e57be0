#include "md/forces/dipole/links.h"

#include "base/alloc.h"

#include <math.h>

#define NEUTRAL 1e-3 /* e */

static float charge_in(const hy_atom *atom, int state)
{
    return (float)(state == 0 ? atom->charge : atom->charge_b);
}

/* Fills in the links of the block's first molecule. `order` and `parent` are working memory. */
static hy_status link_molecule(const hy_molecule_type *molecule, int state, bool takes_ions,
                               int *order, int *parent, hy_dipole_link *links, hy_error *err)
{
    HY_TRY(hy_molecule_tree(molecule, order, parent, err));
    for (int i = molecule->atom_count - 1; i >= 0; i--) {
        const int atom = order[i];

        links[atom].parent = parent[atom];
        links[atom].own_charge = charge_in(&molecule->atoms[atom], state);
        links[atom].charge += links[atom].own_charge;
        if (parent[atom] != atom)
            links[parent[atom]].charge += links[atom].charge;
        else if (fabsf(links[atom].charge) < NEUTRAL)
            links[atom].charge = 0;
        else if (!takes_ions) /* The energy would jump whenever it crossed the box's boundary. */
            return hy_fail(err, HY_UNSUPPORTED,
                           "not implemented: epsilon-surface with a charged molecule, such as %s",
                           molecule->name);
    }
    return HY_OK;
}

hy_status hy_link_molecules(const hy_topology *top, int state, bool takes_ions,
                            hy_dipole_link *links, hy_error *err)
{
    int *work = NULL;
    hy_status status = HY_NEW(&work, (size_t)2 * top->atom_count, err);

    for (int b = 0; b < top->block_count && status == HY_OK; b++) {
        const hy_molecule_block *block = &top->blocks[b];
        const hy_molecule_type *molecule = &top->molecule_types[block->type];
        const int size = molecule->atom_count;
        hy_dipole_link *first = links + block->first_atom;

        if (block->molecule_count > 0)
            status = link_molecule(molecule, state, takes_ions, work, work + size, first, err);
        for (int i = block->molecule_count * size - 1; i >= 0; i--)
            first[i] = (hy_dipole_link){block->first_atom + i - i % size + first[i % size].parent,
                                        first[i % size].charge, first[i % size].own_charge};
    }
    free(work);
    return status;
}

float hy_charge_of_ions(const hy_topology *top, int state)
{
    double total = 0;

    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const hy_molecule_type *molecule = &top->molecule_types[b->type];
        double charge = 0;

        for (int a = 0; a < molecule->atom_count; a++)
            charge += charge_in(&molecule->atoms[a], state);
        total += fabs(charge) < NEUTRAL ? 0 : b->molecule_count * charge;
    }
    return (float)total;
}

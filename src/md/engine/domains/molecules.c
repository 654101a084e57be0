#include "md/engine/domains/molecules.h"

#include "base/alloc.h"
#include "md/engine/modules.h"
#include "system/part.h"

#include <string.h>

static int molecules_in(const hy_topology *top, const hy_molecule_block *block)
{
    return top->molecule_types[block->type].atom_count > 0 ? block->molecule_count : 0;
}

hy_molecule hy_find_molecule(const hy_divider *d, int number)
{
    const hy_topology *top = &d->system->topology;
    int block = 0;

    number &= HY_NAMED - 1;
    for (int count = top->block_count; count > 1; count -= count / 2)
        block += d->first_of_block[block + count / 2] <= number ? count / 2 : 0;

    const hy_molecule_type *type = &top->molecule_types[top->blocks[block].type];

    return (hy_molecule){block, type,
                         top->blocks[block].first_atom +
                             (number - d->first_of_block[block]) * type->atom_count};
}

int hy_molecule_of(const hy_divider *d, int atom)
{
    const hy_topology *top = &d->system->topology;
    const hy_atom_info info = hy_topology_atom(top, atom);

    return d->first_of_block[info.block - top->blocks] +
           (atom - info.block->first_atom) / info.molecule_type->atom_count;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type of a visitor. */
static void name_atom(void *context, int *atom)
{
    hy_divider *d = context;

    d->named[hy_molecule_of(d, *atom)] = true;
}

/* Whether it has a perturbed atom, or an interaction that only the leader computes. */
static bool belongs_to_leader(const hy_system *system, const hy_molecule_type *type)
{
    bool found = false;

    for (int a = 0; a < type->atom_count; a++)
        found |= hy_is_perturbed(system, &type->atoms[a]);
    for (hy_interaction kind = 0; kind < HY_F_COUNT; kind++)
        found |= type->lists[kind].count > 0 && hy_modules_compute(kind, HY_ON_LEADER);
    return found;
}

hy_status hy_divider_init(hy_divider *d, const hy_system *system, hy_cells cells, int domains,
                          bool on_host, hy_error *err)
{
    const hy_topology *top = &system->topology;

    *d = (hy_divider){.system = system, .cells = cells, .domains = domains, .on_host = on_host};
    HY_TRY(HY_NEW(&d->first_of_block, top->block_count + 1, err));
    for (int b = 0; b < top->block_count; b++)
        d->first_of_block[b + 1] = d->molecule_count += molecules_in(top, &top->blocks[b]);
    HY_TRY(HY_NEW(&d->named, d->molecule_count, err));
    for (int b = 0; b < top->block_count; b++)
        if (belongs_to_leader(system, &top->molecule_types[top->blocks[b].type]))
            memset(d->named + d->first_of_block[b], true, molecules_in(top, &top->blocks[b]));
    hy_visit_named_atoms(system, name_atom, d);
    return HY_OK;
}

void hy_divider_release(hy_divider *d)
{
    free(d->first_of_block);
    free(d->named);
}

void hy_list_atoms(const hy_divider *d, const hy_division *division, int32_t *ids)
{
    for (int m = 0; m < d->molecule_count; m++) {
        const hy_molecule molecule = hy_find_molecule(d, division->molecules[m]);

        for (int a = 0; a < molecule.type->atom_count; a++)
            *ids++ = molecule.first_atom + a;
    }
}

static bool within(int value, int least, int most)
{
    return value >= least && value <= most;
}

/* Each molecule must come once, and in the order of the blocks. */
static bool homes_suit(const hy_divider *d, const hy_division *division, bool *seen)
{
    const int32_t *first = division->first_molecule;

    for (int rank = 0; rank < d->domains; rank++) {
        int atoms = 0, block = 0;

        if (!within(first[rank + 1], first[rank], d->molecule_count))
            return false;
        for (int m = first[rank]; m < first[rank + 1]; m++) {
            const int number = division->molecules[m] & ~HY_NAMED;

            if (!within(number, 0, d->molecule_count - 1) || seen[number])
                return false;

            const hy_molecule molecule = hy_find_molecule(d, number);

            if (molecule.block < block ||
                (rank > 0 && (d->named[number] || number != division->molecules[m])))
                return false;
            seen[number] = true;
            block = molecule.block;
            atoms += molecule.type->atom_count;
        }
        if (atoms != division->regions.region[rank].atoms)
            return false;
    }
    return first[d->domains] == d->molecule_count;
}

static bool regions_suit(const hy_divider *d, const hy_regions *regions, int columns)
{
    const int atoms = d->system->topology.atom_count;
    bool suits = regions->reach > 0 && regions->reach < 1e4F;

    for (int rank = 0, column = 0; rank < d->domains; column = regions->region[rank++].end_column) {
        const hy_region r = regions->region[rank];

        suits &= r.first_column == column &&
                 within(r.end_column, rank + 1 < d->domains ? column : columns, columns) &&
                 within(r.slots, 1, 2 * atoms + d->cells.cluster * columns + 4096) &&
                 r.slots % HY_GUEST_RUN == 0 && r.lowest > -1e4F && r.lowest <= r.highest &&
                 r.highest < 1e4F;
        for (int host = 0; host < d->domains; host++) {
            const hy_guest_room room = regions->room[rank][host];

            suits &= room.atoms % HY_GUEST_RUN == 0 && room.exclusions >= 0 &&
                     room.exclusions / 1024 <= room.atoms &&
                     (host == rank ? room.atoms == 0 : within(room.atoms, 1, atoms + HY_GUEST_RUN));
        }
    }
    return suits;
}

bool hy_division_suits(const hy_divider *d, const hy_division *division)
{
    const int columns = d->cells.columns_x * d->cells.columns_y;
    bool *seen;

    if (division->domains != d->domains || division->columns != columns ||
        division->on_host != d->on_host || division->molecule_count != d->molecule_count ||
        division->first_molecule[0] != 0 || !(division->margin > 0 && division->margin < 1e4F) ||
        division->moves < 0 || !regions_suit(d, &division->regions, columns) ||
        HY_NEW(&seen, d->molecule_count, NULL) != HY_OK)
        return false;

    const bool suits = homes_suit(d, division, seen);

    free(seen);
    return suits;
}

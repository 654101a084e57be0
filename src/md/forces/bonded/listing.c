#include "md/forces/bonded/listing.h"

#include "base/alloc.h"
#include "md/domain/tables.h"
#include "md/forces/bonded/restraints.h"
#include "md/forces/pairs/dielectric.h"
#include "system/perturbation.h"

#include <math.h>
#include <string.h>

#define DEGREE (HY_PI / 180)

/* The most interactions in a system; 32-bit indices then reach every lane. */
#define MAX_LISTED 1000000000

#define SHAPE(name, function, atoms, rows) {atoms, rows},
const hy_potential_shape hy_potential_shapes[HY_POTENTIALS] = {HY_FOR_EACH_POTENTIAL(SHAPE)};

#define RULE(type, potential) [HY_F_##type] = {true, HY_POTENTIAL_##potential}
static const struct {
    bool known;
    hy_potential potential;
} rules[HY_F_COUNT] = {
    RULE(BONDS, BOND),
    RULE(G96_BONDS, QUARTIC_BOND),
    RULE(MORSE, MORSE),
    RULE(CUBIC_BONDS, CUBIC_BOND),
    RULE(HARMONIC, BOND),
    RULE(FENE_BONDS, FENE),
    RULE(RESTRAINT_BONDS, BOND_RESTRAINT),
    RULE(ANGLES, ANGLE),
    RULE(G96_ANGLES, COSINE_ANGLE),
    RULE(RESTRICTED_ANGLES, RESTRICTED_ANGLE),
    RULE(LINEAR_ANGLES, LINEAR_ANGLE),
    RULE(CROSS_BOND_BOND, BOND_BOND),
    RULE(CROSS_BOND_ANGLE, BOND_ANGLE),
    RULE(UREY_BRADLEY, UREY_BRADLEY),
    RULE(QUARTIC_ANGLES, QUARTIC_ANGLE),
    RULE(PROPER_DIHEDRALS, PERIODIC),
    RULE(RB_DIHEDRALS, TORSION),
    RULE(RESTRICTED_DIHEDRALS, RESTRICTED_DIHEDRAL),
    RULE(CBT_DIHEDRALS, BENDING_TORSION),
    RULE(FOURIER_DIHEDRALS, TORSION),
    RULE(IMPROPERS, IMPROPER),
    RULE(PERIODIC_IMPROPERS, PERIODIC),
    RULE(CMAP, CMAP),
    RULE(TAB_BONDS, TABULATED_BOND),
    RULE(TAB_BONDS_NC, TABULATED_BOND),
    RULE(TAB_ANGLES, TABULATED_ANGLE),
    RULE(TAB_DIHEDRALS, TABULATED_DIHEDRAL),
    RULE(LJ14, PAIR),
    RULE(LJC14_Q, PAIR),
    RULE(LJC_PAIRS_NB, PAIR),
    RULE(POSITION_RESTRAINTS, POSITION),
    RULE(FLAT_BOTTOM_RESTRAINTS, FLAT_BOTTOM),
    RULE(ANGLE_RESTRAINTS, ANGLE_RESTRAINT),
    RULE(ANGLE_RESTRAINTS_Z, ANGLE_Z_RESTRAINT),
    RULE(DIHEDRAL_RESTRAINTS, IMPROPER),
};

bool hy_is_listed(hy_interaction type)
{
    return rules[type].known;
}

int hy_register_listed(hy_registry *registry, hy_interaction type)
{
    if (type == HY_F_LJ14 || type == HY_F_LJC14_Q) {
        (void)hy_register_energy(registry, HY_F_COULOMB14);
        return hy_register_energy(registry, HY_F_LJ14);
    }
    return hy_register_energy(registry, type == HY_F_LJC_PAIRS_NB ? HY_F_LJ : type);
}

static void set_parameters(hy_listed *entry, int first, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        entry->parameter[first + i] = (float)values[i];
}

#define SET(entry, first, ...)                                                                     \
    set_parameters(entry, first, (const double[]){__VA_ARGS__},                                    \
                   HY_COUNT(((const double[]){__VA_ARGS__})))

/* Which interactions to list, and with which parameters. */
typedef enum { UNPERTURBED, STATE_A, STATE_B } selection;

/* k (1 + cos(n a - phase)), phase in degrees. */
static void set_periodic(selection which, hy_listed *entry, double phase, double k, double n)
{
    const double angle = (n < 0 ? -phase : phase) * DEGREE;

    SET(entry, 0, which == UNPERTURBED ? cos(angle) : angle, sin(angle), k, fabs(n));
}

static void set_periodic_dihedral(selection which, hy_listed *entry, double phase, double k,
                                  double n)
{
    /* cos(n phi) as a polynomial in cos phi. */
    static const double chebyshev[HY_TORSION_DEGREE + 1][HY_TORSION_DEGREE + 1] = {
        {1},
        {0, 1},
        {-1, 0, 2},
        {0, -3, 0, 4},
        {1, 0, -8, 0, 8},
        {0, 5, 0, -20, 0, 16},
        {-1, 0, 18, 0, -48, 0, 32}};

    if (which != UNPERTURBED || fabs(n) > HY_TORSION_DEGREE || (k != 0 && fmod(phase, 180) != 0)) {
        set_periodic(which, entry, phase, k, n);
        return;
    }
    const double amplitude = fmod(phase, 360) == 0 ? k : -k;
    entry->potential = HY_POTENTIAL_TORSION;
    for (int power = 0; power <= HY_TORSION_DEGREE; power++)
        SET(entry, power, amplitude * chebyshev[(int)fabs(n)][power] + (power == 0 ? k : 0));
}

static void set_flat_bottom(hy_listed *entry, const double *p)
{
    static const double masks[][3] = {
        [HY_FLAT_BOTTOM_SPHERE] = {1, 1, 1},     [HY_FLAT_BOTTOM_CYLINDER] = {1, 1, 0},
        [HY_FLAT_BOTTOM_X] = {1, 0, 0},          [HY_FLAT_BOTTOM_Y] = {0, 1, 0},
        [HY_FLAT_BOTTOM_Z] = {0, 0, 1},          [HY_FLAT_BOTTOM_CYLINDER_X] = {0, 1, 1},
        [HY_FLAT_BOTTOM_CYLINDER_Y] = {1, 0, 1}, [HY_FLAT_BOTTOM_CYLINDER_Z] = {1, 1, 0}};
    const double *mask = masks[(int)p[0]];

    SET(entry, HY_REFERENCE_ROWS, mask[0], mask[1], mask[2], p[4], p[5]);
}

/* One set of lists: a molecule type's, or the intermolecular ones if `atoms` is NULL. */
typedef struct {
    const hy_system *system;
    hy_interaction_set kinds;
    hy_registry *registry;
    const hy_interaction_list *lists;
    const hy_atom *atoms;
    selection which;
    bool references_move; /* Whether position restraints have other ones in state B. */
} source;

static const hy_atom *atom_of(const source *from, int atom)
{
    return from->atoms ? &from->atoms[atom] : hy_topology_atom(&from->system->topology, atom).atom;
}

static double charge_of(const source *from, int atom)
{
    return from->which == STATE_B ? atom_of(from, atom)->charge_b : atom_of(from, atom)->charge;
}

static bool is_perturbed(const source *from, const hy_parameters *parameters, const int *atoms)
{
    const hy_system *system = from->system;

    if (!hy_has_free_energy(system))
        return false;
    if (parameters->kind == HY_F_LJ14)
        return hy_is_perturbed_pair(system, parameters, atom_of(from, atoms[0]),
                                    atom_of(from, atoms[1]));
    return hy_parameters_differ(parameters) ||
           (parameters->kind == HY_F_POSITION_RESTRAINTS && from->references_move);
}

static void convert_parameters(const source *from, hy_interaction type, const double *p,
                               hy_listed *entry)
{
    const hy_force_field *ff = &from->system->topology.force_field;
    const double coulomb = hy_coulomb_factor(from->system);

    switch (type) {
    case HY_F_ANGLES:
    case HY_F_UREY_BRADLEY:
    case HY_F_QUARTIC_ANGLES:
        SET(entry, 0, p[0] * DEGREE, p[1], p[2], p[3], p[4], p[5]);
        break;
    case HY_F_RESTRICTED_ANGLES:
    case HY_F_RESTRICTED_DIHEDRALS:
        SET(entry, 0, cos(p[0] * DEGREE), p[1]);
        break;
    case HY_F_PROPER_DIHEDRALS:
    case HY_F_PERIODIC_IMPROPERS:
        set_periodic_dihedral(from->which, entry, p[0], p[1], p[4]);
        break;
    case HY_F_RB_DIHEDRALS:
    case HY_F_FOURIER_DIHEDRALS: /* In powers of cos(phi - pi). */
        SET(entry, 0, p[0], -p[1], p[2], -p[3], p[4], -p[5]);
        break;
    case HY_F_CBT_DIHEDRALS:
        SET(entry, 0, p[0] * p[1], p[0] * p[2], p[0] * p[3], p[0] * p[4], p[0] * p[5]);
        break;
    case HY_F_IMPROPERS:
        SET(entry, 0, p[0] * DEGREE, p[1], 0);
        break;
    case HY_F_DIHEDRAL_RESTRAINTS:
        SET(entry, 0, p[0] * DEGREE, p[2], p[1] * DEGREE);
        break;
    case HY_F_CMAP:
        entry->parameter[1] = hy_bits_float((int)p[0] * ff->cmap_size * ff->cmap_size);
        entry->parameter[2] = hy_bits_float(ff->cmap_size);
        break;
    case HY_F_LJ14:
        SET(entry, 0, p[0], p[1],
            coulomb * ff->fudge_qq * charge_of(from, entry->atom[0]) *
                charge_of(from, entry->atom[1]));
        break;
    case HY_F_LJC14_Q:
        SET(entry, 0, p[3], p[4], coulomb * p[0] * p[1] * p[2]);
        break;
    case HY_F_LJC_PAIRS_NB:
        SET(entry, 0, p[2], p[3], coulomb * p[0] * p[1]);
        break;
    case HY_F_POSITION_RESTRAINTS:
        SET(entry, HY_REFERENCE_ROWS, p[3], p[4], p[5]);
        break;
    case HY_F_FLAT_BOTTOM_RESTRAINTS:
        set_flat_bottom(entry, p);
        break;
    case HY_F_ANGLE_RESTRAINTS:
    case HY_F_ANGLE_RESTRAINTS_Z: /* k (1 - cos(n (theta - theta0))) */
        set_periodic(from->which, entry, p[4] * p[0] + 180, p[1], p[4]);
        break;
    default:
        set_parameters(entry, 0, p, hy_potential_shapes[entry->potential].rows);
    }
}

static hy_status set_table(const hy_system *system, const hy_parameters *own, hy_listed *entry,
                           hy_error *err)
{
    enum { MOST_NODES = 1 << 24 }; /* A float holds whole numbers up to this. */
    hy_spline_table table;

    HY_TRY(hy_find_spline_table(system, hy_table_use_of(own->kind), (int)own->p[1], &table, err));
    const size_t first = hy_cmap_nodes(&system->topology.force_field) + table.first;

    if (first + table.intervals > MOST_NODES)
        return hy_fail(err, HY_UNSUPPORTED, "the tables have more than %d rows in all", MOST_NODES);
    SET(entry, 1, (double)first, table.intervals, table.scale);
    return HY_OK;
}

/* Torsions are found again by their end atoms, through an open-addressed table of their indices. */
typedef struct {
    hy_listing *listing;
    int *torsions; /* Index + 1, or 0. */
    size_t size;
} merger;

/* Turns a torsion or a pair so that its first atom is below its last, which it returns. */
static int orient(hy_listed *entry)
{
    const int last = entry->potential == HY_POTENTIAL_PAIR ? 1 : 3;

    if (entry->atom[0] > entry->atom[last]) {
        for (int i = 0; 2 * i < last; i++) {
            const int32_t atom = entry->atom[i];

            entry->atom[i] = entry->atom[last - i];
            entry->atom[last - i] = atom;
        }
    }
    return entry->atom[last];
}

/* Adds a torsion to one on the same atoms, or a 1-4 pair to a torsion between its atoms, if there
 * is one. Otherwise appends it. */
static void merge_or_append(merger *m, hy_listed *entry)
{
    hy_listing *listing = m->listing;
    const bool is_pair = entry->potential == HY_POTENTIAL_PAIR && entry->term == HY_TERM_LJ_14;

    if (is_pair || entry->potential == HY_POTENTIAL_TORSION) {
        const int end = orient(entry);
        const uint64_t key = (uint64_t)entry->atom[0] << 32 | (uint32_t)end;
        size_t place = (key * 0x9E3779B97F4A7C15U >> 24) % m->size;

        for (; m->torsions[place]; place = (place + 1) % m->size) {
            hy_listed *other = &listing->entries[m->torsions[place] - 1];
            const bool same_torsion = other->term == entry->term &&
                                      other->atom[1] == entry->atom[1] &&
                                      other->atom[2] == entry->atom[2];

            if (other->atom[0] != entry->atom[0] || other->atom[3] != end ||
                !(is_pair || same_torsion))
                continue;
            for (int row = 0; row < hy_potential_shapes[entry->potential].rows; row++)
                other->parameter[is_pair ? HY_TORSION_PAIR_ROW + row : row] +=
                    entry->parameter[row];
            return;
        }
        if (!is_pair)
            m->torsions[place] = listing->count + 1;
    }
    listing->entries[listing->count++] = *entry;
}

static hy_status check_parameters(const source *from, hy_interaction type, const double *p,
                                  hy_error *err)
{
    enum { MAX_MULTIPLICITY = 1000 };
    const hy_potential potential = rules[type].potential;

    if (hy_is_periodic(potential) && fabs(p[4]) > MAX_MULTIPLICITY)
        return hy_fail(err, HY_UNSUPPORTED, "%s: multiplicity %g is above the limit of %d",
                       hy_interactions[type].name, p[4], MAX_MULTIPLICITY);
    if (hy_potential_shapes[potential].atoms == 1 && !from->atoms)
        return hy_fail(err, HY_UNSUPPORTED, "intermolecular %s are not supported",
                       hy_interactions[type].name);
    if (type == HY_F_FLAT_BOTTOM_RESTRAINTS &&
        (p[0] < HY_FLAT_BOTTOM_SPHERE || p[0] > HY_FLAT_BOTTOM_CYLINDER_Z))
        return hy_fail(err, HY_UNSUPPORTED, "flat-bottomed restraints of geometry %g are unknown",
                       p[0]);
    return HY_OK;
}

static hy_status convert_list(const source *from, hy_interaction type, merger *m, hy_error *err)
{
    const int atoms = hy_interactions[type].atoms;
    const int term = hy_register_listed(from->registry, type);

    for (int i = 0; i < from->lists[type].count; i++) {
        const int *input = from->lists[type].entries + (size_t)i * (1 + atoms);
        const hy_parameters *both = &from->system->topology.force_field.parameters[input[0]];
        const hy_parameters own = from->which == STATE_B ? hy_parameters_of_b(both) : *both;
        hy_listed entry = {.potential = (int16_t)rules[type].potential, .term = (int16_t)term};

        if (is_perturbed(from, both, input + 1) == (from->which == UNPERTURBED))
            continue;
        HY_TRY(check_parameters(from, type, own.p, err));
        memcpy(entry.atom, input + 1, atoms * sizeof *input);
        convert_parameters(from, type, own.p, &entry);
        if (hy_is_tabulated(type))
            HY_TRY(set_table(from->system, &own, &entry, err));
        if (from->which == UNPERTURBED)
            merge_or_append(m, &entry);
        else
            m->listing->entries[m->listing->count++] = entry;
    }
    return HY_OK;
}

static hy_status convert_lists(const source *from, hy_listing *listing, hy_error *err)
{
    size_t most = 0;

    for (hy_interaction type = 0; type < HY_F_COUNT; type++)
        most += rules[type].known ? from->lists[type].count : 0;
    if (most > MAX_LISTED)
        return hy_fail(err, HY_UNSUPPORTED, "more than %d bonded interactions", MAX_LISTED);
    HY_TRY(HY_NEW(&listing->entries, most, err));

    merger m = {.listing = listing, .size = 2 * most + 1};
    hy_status status = HY_NEW(&m.torsions, m.size, err);
    /* Dihedrals precede pairs in this order. */
    for (hy_interaction type = 0; type < HY_F_COUNT && status == HY_OK; type++)
        if (rules[type].known && from->kinds.has[type] && from->lists[type].count > 0 &&
            hy_topology_count(&from->system->topology, type) > 0)
            status = convert_list(from, type, &m, err);
    free(m.torsions);
    return status;
}

/* grompp stores box fractions for refcoord-scaling = all, and offsets from a centre for com. */
static void set_reference(const hy_system *system, selection which, const hy_molecule_block *block,
                          hy_listed *entry)
{
    const int atom = entry->atom[0] - block->first_atom;
    const float *stored = which == STATE_B ? block->restraint_x_b[atom] : block->restraint_x[atom];
    double(*centres)[3] = which == STATE_B ? system->hamiltonian.references.centres_b
                                           : system->hamiltonian.references.centres;
    const int group = system->hamiltonian.references.centre_count > 1
                          ? hy_atom_group(&system->topology, HY_GROUPS_COM_REMOVAL, entry->atom[0])
                          : 0;

    for (int d = 0; d < 3; d++) {
        entry->parameter[(system->hamiltonian.references.scaling == HY_REFCOORD_ALL ? 0 : 3) + d] =
            stored[d];
        if (system->hamiltonian.references.scaling == HY_REFCOORD_COM &&
            group < system->hamiltonian.references.centre_count)
            entry->parameter[d] = (float)centres[group][d];
    }
    /* Between walls z is stored as it is, and is no lever of the virial. The height is fixed. */
    if (system->hamiltonian.pbc == HY_PBC_XY) {
        entry->parameter[2] = (float)(stored[2] / hy_first_edges(system).edge[2][2]);
        entry->parameter[5] = 0;
    }
}

static void append_block(const hy_system *system, selection which, const hy_molecule_block *block,
                         const hy_listing *molecule, hy_listing *listing)
{
    const int size = system->topology.molecule_types[block->type].atom_count;

    for (int copy = 0; copy < block->molecule_count && molecule->count > 0; copy++) {
        for (int i = 0; i < molecule->count; i++) {
            hy_listed *entry = &listing->entries[listing->count++];

            *entry = molecule->entries[i];
            for (int a = 0; a < HY_MAX_CHAIN; a++)
                entry->atom[a] += block->first_atom + copy * size;
            if (hy_potential_shapes[entry->potential].atoms == 1)
                set_reference(system, which, block, entry);
        }
    }
}

static bool references_move(const hy_system *system)
{
    const hy_topology *top = &system->topology;
    bool differ = false;

    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const int atoms = b->molecule_count * top->molecule_types[b->type].atom_count;

        for (int i = 0; i < atoms && b->restraint_x; i++)
            for (int d = 0; d < 3; d++)
                differ |= b->restraint_x[i][d] != b->restraint_x_b[i][d];
    }
    for (int g = 0; g < system->hamiltonian.references.centre_count &&
                    system->hamiltonian.references.scaling == HY_REFCOORD_COM;
         g++)
        for (int d = 0; d < 3; d++)
            differ |= system->hamiltonian.references.centres[g][d] !=
                      system->hamiltonian.references.centres_b[g][d];
    return differ;
}

/* parts has a listing for each molecule type, and then the intermolecular one. */
static hy_status list_system(const hy_system *system, hy_interaction_set kinds,
                             hy_registry *registry, selection which, hy_listing *parts,
                             hy_listing *listing, hy_error *err)
{
    const hy_topology *top = &system->topology;
    const bool moving = hy_has_free_energy(system) && references_move(system);
    hy_listing *between = &parts[top->molecule_type_count];

    for (int t = 0; t < top->molecule_type_count; t++) {
        const source from = {
            system, kinds, registry, top->molecule_types[t].lists, top->molecule_types[t].atoms,
            which,  moving};

        HY_TRY(convert_lists(&from, &parts[t], err));
    }
    HY_TRY(
        convert_lists(&(source){system, kinds, registry, top->intermolecular, NULL, which, moving},
                      between, err));

    size_t count = between->count;
    for (int b = 0; b < top->block_count; b++)
        count += (size_t)top->blocks[b].molecule_count * parts[top->blocks[b].type].count;
    if (count > MAX_LISTED)
        return hy_fail(err, HY_UNSUPPORTED, "more than %d bonded interactions", MAX_LISTED);
    HY_TRY(HY_NEW(&listing->entries, count, err));
    for (int b = 0; b < top->block_count; b++)
        append_block(system, which, &top->blocks[b], &parts[top->blocks[b].type], listing);
    for (int i = 0; i < between->count; i++)
        listing->entries[listing->count++] = between->entries[i];
    return HY_OK;
}

static hy_status make(const hy_system *system, hy_interaction_set kinds, hy_registry *registry,
                      selection which, hy_listing *listing, hy_error *err)
{
    const int part_count = system->topology.molecule_type_count + 1;
    hy_listing *parts = NULL;

    *listing = (hy_listing){0};
    HY_TRY(HY_NEW(&parts, part_count, err));
    const hy_status status = list_system(system, kinds, registry, which, parts, listing, err);
    for (int i = 0; i < part_count; i++)
        free(parts[i].entries);
    free(parts);
    return status;
}

hy_status hy_listing_make(const hy_system *system, hy_interaction_set kinds, hy_registry *registry,
                          hy_listing *listing, hy_error *err)
{
    return make(system, kinds, registry, UNPERTURBED, listing, err);
}

hy_status hy_listing_make_perturbed(const hy_system *system, hy_interaction_set kinds,
                                    hy_registry *registry, hy_listing listings[2], hy_error *err)
{
    listings[1] = (hy_listing){0};
    HY_TRY(make(system, kinds, registry, STATE_A, &listings[0], err));
    return make(system, kinds, registry, STATE_B, &listings[1], err);
}

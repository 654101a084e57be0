/* Restates a builder's interactions as a topology's: lists of atoms that share parameter records.
 */
#include "base/alloc.h"
#include "base/hash.h"
#include "base/units.h"
#include "import/builder/builder.h"

#include <math.h>

const hy_listed_form hy_listed_forms[HY_LISTED_KINDS] = {
    [HY_LISTED_BOND] = {"bond", 2, 2, HY_F_BONDS},
    [HY_LISTED_ANGLE] = {"angle", 3, 2, HY_F_ANGLES},
    [HY_LISTED_DIHEDRAL] = {"dihedral", 4, 3, HY_F_PROPER_DIHEDRALS},
    [HY_LISTED_RB_DIHEDRAL] = {"Ryckaert-Bellemans dihedral", 4, 6, HY_F_RB_DIHEDRALS},
    [HY_LISTED_IMPROPER] = {"improper dihedral", 4, 2, HY_F_IMPROPERS},
    [HY_LISTED_CMAP] = {"CMAP term", 5, 1, HY_F_CMAP},
    [HY_LISTED_PAIR] = {"pair", 2, 3, HY_F_LJC14_Q},
    [HY_LISTED_EXCLUSION] = {"exclusion", 2, 0, HY_F_COUNT},
    [HY_LISTED_CONNECTION] = {"connection", 2, 0, HY_F_CONNECTIONS},
    [HY_LISTED_CONSTRAINT] = {"constraint", 2, 1, HY_F_CONSTRAINTS},
    [HY_LISTED_RESTRAINT] = {"position restraint", 1, 6, HY_F_POSITION_RESTRAINTS},
    [HY_LISTED_SITE_2] = {"virtual site (2)", 3, 1, HY_F_VSITE2},
    [HY_LISTED_SITE_3] = {"virtual site (3)", 4, 2, HY_F_VSITE3},
    [HY_LISTED_SITE_3OUT] = {"virtual site (3out)", 4, 3, HY_F_VSITE3OUT},
    [HY_LISTED_SITE_2FD] = {"virtual site (2fd)", 3, 1, HY_F_VSITE2FD},
    [HY_LISTED_SITE_3FD] = {"virtual site (3fd)", 4, 2, HY_F_VSITE3FD},
};

/* Longer triangles are left to LINCS, as SETTLE needs its atoms well within half a cut-off. */
static const double longest_water_side = 0.2;

static double degrees(double radians)
{
    return radians / HY_PI * 180;
}

/* State B repeats state A. */
static hy_parameters convert(hy_listed_kind kind, const double *p)
{
    const hy_interaction to = hy_listed_forms[kind].interaction;
    hy_parameters plain = {.kind = to};

    switch (kind) {
    case HY_LISTED_BOND:
        return (hy_parameters){to, {p[0], p[1], p[0], p[1]}};
    case HY_LISTED_ANGLE:
    case HY_LISTED_IMPROPER:
        return (hy_parameters){to, {degrees(p[0]), p[1], degrees(p[0]), p[1]}};
    case HY_LISTED_DIHEDRAL:
        return (hy_parameters){to, {degrees(p[1]), p[2], degrees(p[1]), p[2], p[0]}};
    case HY_LISTED_RB_DIHEDRAL:
        return (hy_parameters){
            to, {p[0], p[1], p[2], p[3], p[4], p[5], p[0], p[1], p[2], p[3], p[4], p[5]}};
    case HY_LISTED_CMAP:
    case HY_LISTED_CONSTRAINT:
        return (hy_parameters){to, {p[0], p[0]}};
    case HY_LISTED_PAIR:
        return (hy_parameters){to, {1, p[0], 1, p[1], p[2]}};
    case HY_LISTED_RESTRAINT:
        return (hy_parameters){to, {0, 0, 0, p[3], p[4], p[5], 0, 0, 0, p[3], p[4], p[5]}};
    default:
        for (int i = 0; i < hy_listed_forms[kind].parameters; i++)
            plain.p[i] = p[i];
        return plain;
    }
}

/* The constraints of an atom, if it has no more than two. */
typedef struct {
    int count;
    int partner[2];
    double length[2];
    bool in_water;
} atom_ties;

typedef struct {
    const hy_builder *builder;
    hy_interaction_list *lists;
    atom_ties *ties;
    hy_bytes records; /* Of hy_parameters. */
    int *places;      /* An open-addressed table of their indices + 1, or 0. */
    size_t place_count;
} lister;

static hy_status append_record(lister *l, const hy_parameters *record, hy_error *err)
{
    HY_TRY(hy_bytes_reserve(&l->records, sizeof *record, err));
    memcpy(l->records.data + l->records.size, record, sizeof *record);
    l->records.size += sizeof *record;
    return HY_OK;
}

static bool same_record(const hy_parameters *a, const hy_parameters *b)
{
    bool same = a->kind == b->kind;

    for (int i = 0; i < HY_MAX_PARAMETERS; i++)
        same &= a->p[i] == b->p[i];
    return same;
}

/* Equal parameters share a record, so that equal molecules have equal lists. */
static hy_status add_entry(lister *l, hy_parameters record, const int32_t *atoms, hy_error *err)
{
    const hy_parameters *known = (const hy_parameters *)l->records.data;
    const int width = hy_interactions[record.kind].atoms;
    hy_interaction_list *list = &l->lists[record.kind];
    int *entry = list->entries + (size_t)list->count++ * (1 + width);
    size_t place = hy_hash_bytes(record.kind, record.p, sizeof record.p) % l->place_count;

    while (l->places[place] && !same_record(&known[l->places[place] - 1], &record))
        place = (place + 1) % l->place_count;
    if (!l->places[place]) {
        HY_TRY(append_record(l, &record, err));
        l->places[place] = (int)(l->records.size / sizeof record);
    }
    entry[0] = l->places[place] - 1;
    memcpy(entry + 1, atoms, width * sizeof *atoms);
    return HY_OK;
}

static hy_status find_ties(lister *l, hy_error *err)
{
    for (int i = 0; i < l->builder->lists[HY_LISTED_CONSTRAINT].count; i++) {
        const int32_t *atoms = hy_built_atoms(l->builder, HY_LISTED_CONSTRAINT, i);

        for (int end = 0; end < 2; end++) {
            atom_ties *t = &l->ties[atoms[end]];

            if (t->count == 1 && t->partner[0] == atoms[!end])
                return hy_fail(err, HY_INVALID, "atoms %d and %d are constrained twice", atoms[0],
                               atoms[1]);
            if (t->count < 2) {
                t->partner[t->count] = atoms[!end];
                t->length[t->count] = *hy_built_parameters(l->builder, HY_LISTED_CONSTRAINT, i);
            }
            t->count++;
        }
    }
    return HY_OK;
}

/* A water is a lone triangle of constraints, with two equal sides that end in equal masses. */
static hy_status add_if_water(lister *l, int apex, hy_error *err)
{
    atom_ties *top = &l->ties[apex];
    const int32_t atoms[] = {apex, top->partner[0], top->partner[1]};
    atom_ties *left = &l->ties[atoms[1]], *right = &l->ties[atoms[2]];
    const int base = left->partner[0] == apex;

    if (top->in_water || top->count != 2 || left->count != 2 || right->count != 2 ||
        left->partner[base] != atoms[2] || top->length[0] != top->length[1] ||
        top->length[0] > longest_water_side ||
        l->builder->atoms[atoms[1]].mass != l->builder->atoms[atoms[2]].mass)
        return HY_OK;
    top->in_water = left->in_water = right->in_water = true;
    return add_entry(l, (hy_parameters){HY_F_SETTLE, {top->length[0], left->length[base]}}, atoms,
                     err);
}

static hy_status add_kind(lister *l, hy_listed_kind kind, hy_system *system, hy_error *err)
{
    const hy_listed_form *form = &hy_listed_forms[kind];
    const int count = l->builder->lists[kind].count;

    HY_TRY(HY_NEW_IN(system, &l->lists[form->interaction].entries,
                     (size_t)count * (1 + form->atoms), err));
    for (int i = 0; i < count; i++) {
        const int32_t *atoms = hy_built_atoms(l->builder, kind, i);

        if (kind != HY_LISTED_CONSTRAINT || !l->ties[atoms[0]].in_water)
            HY_TRY(
                add_entry(l, convert(kind, hy_built_parameters(l->builder, kind, i)), atoms, err));
    }
    return HY_OK;
}

static hy_status set_force_field(const lister *l, hy_system *system, hy_error *err)
{
    const hy_builder *b = l->builder;
    const size_t map_values = (size_t)4 * b->map_count * b->map_size * b->map_size;
    hy_force_field *ff = &system->topology.force_field;

    *ff = (hy_force_field){.type_count = b->type_count,
                           .parameter_count = (int)(l->records.size / sizeof *ff->parameters),
                           .repulsion_power = 12,
                           .fudge_qq = 1,
                           .cmap_count = b->map_count,
                           .cmap_size = b->map_size};
    HY_TRY(HY_NEW_IN(system, &ff->parameters, ff->parameter_count, err));
    HY_TRY(HY_NEW_IN(system, &ff->cmap, map_values, err));
    if (l->records.data)
        memcpy(ff->parameters, l->records.data, l->records.size);
    if (b->maps)
        memcpy(ff->cmap, b->maps, map_values * sizeof *b->maps);
    return HY_OK;
}

static hy_status list_all(lister *l, hy_system *system, hy_error *err)
{
    const hy_builder *b = l->builder;

    for (int kind = 0; kind < HY_LISTED_KINDS; kind++)
        l->place_count += 2 * (size_t)b->lists[kind].count + 1;
    HY_TRY(HY_NEW(&l->places, l->place_count, err));
    HY_TRY(HY_NEW(&l->ties, b->atom_count, err));
    for (int i = 0; i < b->type_count * b->type_count; i++)
        HY_TRY(append_record(
            l, &(hy_parameters){HY_F_LJ, {b->lennard_jones[i][0], b->lennard_jones[i][1]}}, err));

    HY_TRY(find_ties(l, err));
    HY_TRY(HY_NEW_IN(system, &l->lists[HY_F_SETTLE].entries, (size_t)b->atom_count / 3 * 4, err));
    for (int atom = 0; atom < b->atom_count; atom++)
        HY_TRY(add_if_water(l, atom, err));
    for (hy_listed_kind kind = 0; (int)kind < HY_LISTED_KINDS; kind++)
        if (kind != HY_LISTED_EXCLUSION)
            HY_TRY(add_kind(l, kind, system, err));
    return set_force_field(l, system, err);
}

hy_status hy_list_interactions(const hy_builder *builder, hy_system *system,
                               hy_interaction_list *lists, hy_error *err)
{
    lister l = {.builder = builder, .lists = lists};
    const hy_status status = list_all(&l, system, err);

    free(l.ties);
    free(l.places);
    free(l.records.data);
    return status;
}

/* Checks and keeps what a program says of its atoms and their interactions. */
#include "import/builder/builder.h"

#include "base/alloc.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_TYPES = 1000, MOST_LISTED = 100000000 };

hy_status hy_check_all_finite(const double *values, size_t count, const char *what, hy_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return hy_fail(err, HY_INVALID, "%s[%zu] is not finite", what, i);
    return HY_OK;
}

hy_status hy_builder_create(int atoms, const double *masses, const double *charges,
                            hy_builder **out, hy_error *err)
{
    hy_builder *builder;

    *out = NULL;
    if (atoms < 1)
        return hy_fail(err, HY_INVALID, "a system cannot have %d atoms", atoms);
    HY_TRY(hy_check_all_finite(masses, atoms, "masses", err));
    HY_TRY(hy_check_all_finite(charges, atoms, "charges", err));
    HY_TRY(HY_NEW(&builder, 1, err));
    *builder = (hy_builder){.atom_count = atoms, .type_count = 1, .options = hy_default_options()};
    if (HY_NEW(&builder->atoms, atoms, err) || HY_NEW(&builder->lennard_jones, 1, err)) {
        hy_builder_destroy(builder);
        return HY_NO_MEMORY;
    }
    for (int i = 0; i < atoms; i++)
        builder->atoms[i] = (hy_built_atom){.mass = masses[i],
                                            .charge = charges[i],
                                            .residue_number = 1,
                                            .name = "X",
                                            .residue_name = "MOL"};
    *out = builder;
    return HY_OK;
}

void hy_builder_destroy(hy_builder *builder)
{
    if (!builder)
        return;
    for (int kind = 0; kind < HY_LISTED_KINDS; kind++) {
        free(builder->lists[kind].atoms.data);
        free(builder->lists[kind].parameters.data);
    }
    free(builder->atoms);
    free(builder->lennard_jones);
    free(builder->maps);
    free(builder);
}

static hy_status check_matrix(const double *matrix, int size, const char *name, hy_error *err)
{
    HY_TRY(hy_check_all_finite(matrix, (size_t)size * size, name, err));
    for (int a = 0; a < size; a++)
        for (int b = 0; b < a; b++)
            if (fabs(matrix[a * size + b] - matrix[b * size + a]) >
                1e-9 * fabs(matrix[a * size + b]))
                return hy_fail(err, HY_INVALID, "%s is not symmetric in types %d and %d", name, b,
                               a);
    return HY_OK;
}

hy_status hy_builder_set_lennard_jones(hy_builder *builder, int types, const int32_t *type_of_atom,
                                       const double *c6, const double *c12, hy_error *err)
{
    double(*table)[2];

    if (types < 1 || types > MOST_TYPES)
        return hy_fail(err, HY_UNSUPPORTED, "%d Lennard-Jones types; there must be 1 to %d", types,
                       MOST_TYPES);
    HY_TRY(check_matrix(c6, types, "c6", err));
    HY_TRY(check_matrix(c12, types, "c12", err));
    for (int i = 0; i < builder->atom_count; i++)
        if (type_of_atom[i] < 0 || type_of_atom[i] >= types)
            return hy_fail(err, HY_INVALID, "atom %d has the type %d, and there are %d types", i,
                           type_of_atom[i], types);
    HY_TRY(HY_NEW(&table, (size_t)types * types, err));
    for (int i = 0; i < types * types; i++) {
        const int upper = HY_MIN(i, i % types * types + i / types);

        table[i][0] = c6[upper];
        table[i][1] = c12[upper];
    }
    for (int i = 0; i < builder->atom_count; i++)
        builder->atoms[i].type = type_of_atom[i];
    free(builder->lennard_jones);
    builder->lennard_jones = table;
    builder->type_count = types;
    return HY_OK;
}

static hy_status check_listed(const hy_builder *builder, hy_listed_kind kind, int index,
                              const int32_t *all_atoms, const double *parameters, hy_error *err)
{
    const hy_listed_form *form = &hy_listed_forms[kind];
    const int32_t *atoms = all_atoms + (size_t)index * form->atoms;

    for (int a = 0; a < form->atoms; a++) {
        if (atoms[a] < 0 || atoms[a] >= builder->atom_count)
            return hy_fail(err, HY_INVALID, "%s %d has atom %d, and there are %d atoms", form->name,
                           index, atoms[a], builder->atom_count);
        for (int b = 0; b < a; b++)
            if (atoms[a] == atoms[b])
                return hy_fail(err, HY_INVALID, "%s %d has atom %d twice", form->name, index,
                               atoms[a]);
    }
    for (int i = 0; i < form->parameters; i++) {
        const double value = parameters[(size_t)index * form->parameters + i];
        const bool whole = i == 0 && (kind == HY_LISTED_DIHEDRAL || kind == HY_LISTED_CMAP);

        if (!isfinite(value) || (whole && value != rint(value)))
            return hy_fail(err, HY_INVALID, "%s %d has the parameter %g", form->name, index, value);
    }
    if (hy_is_virtual_site(form->interaction) && builder->atoms[atoms[0]].mass != 0)
        return hy_fail(err, HY_INVALID, "atom %d is a virtual site, but has a mass", atoms[0]);
    return HY_OK;
}

/* There is room. */
static void append(hy_bytes *bytes, const void *data, size_t size)
{
    if (size > 0)
        memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
}

hy_status hy_builder_add(hy_builder *builder, hy_listed_kind kind, int count, const int32_t *atoms,
                         const double *parameters, hy_error *err)
{
    if ((unsigned)kind >= HY_LISTED_KINDS)
        return hy_fail(err, HY_INVALID, "%d is no kind of listed interaction", (int)kind);

    const hy_listed_form *form = &hy_listed_forms[kind];
    hy_built_list *list = &builder->lists[kind];

    if (count < 0 || count > MOST_LISTED - list->count)
        return hy_fail(err, HY_INVALID, "cannot add %d of the kind '%s'; the limit is %d in all",
                       count, form->name, MOST_LISTED);
    for (int i = 0; i < count; i++)
        HY_TRY(check_listed(builder, kind, i, atoms, parameters, err));

    const size_t atom_bytes = (size_t)count * form->atoms * sizeof *atoms;
    const size_t parameter_bytes = (size_t)count * form->parameters * sizeof *parameters;

    HY_TRY(hy_bytes_reserve(&list->atoms, atom_bytes, err));
    HY_TRY(hy_bytes_reserve(&list->parameters, parameter_bytes, err));
    append(&list->atoms, atoms, atom_bytes);
    append(&list->parameters, parameters, parameter_bytes);
    list->count += count;
    return HY_OK;
}

static bool is_name(const char *text)
{
    for (const char *c = text; *c; c++)
        if ((unsigned char)*c < ' ')
            return false;
    return *text && strlen(text) <= HY_LONGEST_NAME;
}

hy_status hy_builder_name_atom(hy_builder *builder, int atom, const char *name, int atomic_number,
                               const char *residue, int residue_number, hy_error *err)
{
    if (atom < 0 || atom >= builder->atom_count)
        return hy_fail(err, HY_INVALID, "there is no atom %d among %d", atom, builder->atom_count);
    if (!is_name(name) || !is_name(residue))
        return hy_fail(
            err, HY_INVALID,
            "the names of atom %d and its residue must have 1 to %d printable characters", atom,
            HY_LONGEST_NAME);

    hy_built_atom *a = &builder->atoms[atom];

    snprintf(a->name, sizeof a->name, "%s", name);
    snprintf(a->residue_name, sizeof a->residue_name, "%s", residue);
    a->atomic_number = atomic_number;
    a->residue_number = residue_number;
    return HY_OK;
}

static hy_status set_start(hy_system *system, const float *positions, const float *velocities,
                           const float *box, hy_error *err)
{
    const size_t atoms = (size_t)system->topology.atom_count;
    hy_start *start = &system->start;

    HY_TRY(HY_NEW_IN(system, &start->x, atoms, err));
    HY_TRY(HY_NEW_IN(system, &start->v, atoms, err));
    memcpy(start->x, positions, atoms * sizeof *start->x);
    if (velocities)
        memcpy(start->v, velocities, atoms * sizeof *start->v);
    for (int i = 0; i < 9; i++)
        start->box[i / 3][i % 3] = box[i];
    return HY_OK;
}

static hy_status fill_system(const hy_builder *builder, const float *positions,
                             const float *velocities, const float *box, hy_system *system,
                             hy_error *err)
{
    hy_interaction_list lists[HY_F_COUNT] = {0};

    system->origin.program = "Halyard " HY_VERSION;
    system->topology.name = "System";
    system->topology.atom_count = builder->atom_count;
    HY_TRY(set_start(system, positions, velocities, box, err));
    HY_TRY(hy_list_interactions(builder, system, lists, err));
    HY_TRY(hy_find_molecules(builder, lists, system, err));
    return hy_apply_options(&builder->options, system, err);
}

hy_status hy_builder_finish(const hy_builder *builder, const float *positions,
                            const float *velocities, const float *box, hy_system **out,
                            hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    const hy_status status = fill_system(builder, positions, velocities, box, *out, err);

    if (status != HY_OK) {
        hy_system_free(*out);
        *out = NULL;
    }
    return status;
}

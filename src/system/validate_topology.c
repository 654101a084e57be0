/* Whether a topology can be walked safely. */
#include "base/alloc.h"
#include "system/verdict.h"

#include <math.h>

static void check_force_field(hy_verdict *v, const hy_force_field *ff)
{
    hy_require(
        v, ff->type_count >= 0 && (double)ff->type_count * ff->type_count <= ff->parameter_count,
        "the number of atom types", ff->type_count);
    for (const hy_parameters *r = ff->parameters; r < ff->parameters + ff->parameter_count; r++) {
        for (int i = 0; i < HY_MAX_PARAMETERS; i++)
            hy_require(v, isfinite(r->p[i]), "a force-field parameter", r->p[i]);
        if (r->kind == HY_F_FLAT_BOTTOM_RESTRAINTS)
            hy_require(v, r->p[0] >= HY_FLAT_BOTTOM_SPHERE && r->p[0] <= HY_FLAT_BOTTOM_CYLINDER_Z,
                       "the geometry of a flat-bottomed restraint", r->p[0]);
        if (r->kind == HY_F_CMAP)
            hy_require(v, r->p[0] >= 0 && r->p[0] < ff->cmap_count && ff->cmap_size > 0,
                       "the index of a CMAP grid", r->p[0]);
    }
    for (size_t i = 0; i < (size_t)4 * ff->cmap_count * ff->cmap_size * ff->cmap_size; i++)
        hy_require(v, isfinite(ff->cmap[i]), "a value of a CMAP grid", ff->cmap[i]);
}

static void check_lists(hy_verdict *v, const hy_force_field *ff, const hy_interaction_list *lists,
                        int atom_count)
{
    for (hy_interaction kind = 0; kind < HY_F_COUNT; kind++) {
        const int atoms = hy_interactions[kind].atoms;
        const int *entry = lists[kind].entries;

        for (int i = 0; i < lists[kind].count && v->status == HY_OK; i++, entry += 1 + atoms) {
            if (hy_require_index(v, entry[0], ff->parameter_count, "the index of a parameter set"))
                hy_require(v, ff->parameters[entry[0]].kind == kind,
                           "the kind of an interaction's parameter set", entry[0]);
            for (int a = 1; a <= atoms; a++)
                hy_require_index(v, entry[a], atom_count, "an atom of an interaction");
        }
    }
}

static void check_molecule(hy_verdict *v, const hy_force_field *ff, const hy_molecule_type *m)
{
    for (int i = 0; i < m->atom_count && v->status == HY_OK; i++) {
        const hy_atom *a = &m->atoms[i];

        hy_require(v, isfinite(a->mass + a->mass_b), "an atom's mass", a->mass + a->mass_b);
        hy_require(v, isfinite(a->charge + a->charge_b), "an atom's charge",
                   a->charge + a->charge_b);
        hy_require_index(v, a->type, ff->type_count, "an atom's type");
        hy_require_index(v, a->type_b, ff->type_count, "an atom's type in state B");
        hy_require_index(v, a->residue, m->residue_count, "an atom's residue");
        hy_require(v,
                   m->exclusion_start[i] >= 0 && m->exclusion_start[i] <= m->exclusion_start[i + 1],
                   "the start of an atom's exclusions", m->exclusion_start[i]);
    }
    for (int i = 0;
         m->atom_count > 0 && v->status == HY_OK && i < m->exclusion_start[m->atom_count]; i++)
        hy_require_index(v, m->exclusions[i], m->atom_count, "an excluded atom");
    check_lists(v, ff, m->lists, m->atom_count);
}

static bool restrains_positions(const hy_interaction_list *lists)
{
    return lists[HY_F_POSITION_RESTRAINTS].count > 0 ||
           lists[HY_F_FLAT_BOTTOM_RESTRAINTS].count > 0;
}

static void check_blocks(hy_verdict *v, const hy_topology *top)
{
    double atoms = 0;

    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        if (!hy_require_index(v, b->type, top->molecule_type_count, "a molecule's type"))
            return;

        const hy_molecule_type *m = &top->molecule_types[b->type];

        hy_require(v, b->molecule_count >= 0, "a number of molecules", b->molecule_count);
        hy_require(v, b->first_atom == atoms, "the first atom of a block of molecules",
                   b->first_atom);
        hy_require(v,
                   b->molecule_count == 0 || !restrains_positions(m->lists) ||
                       (b->restraint_x && b->restraint_x_b),
                   "the number of reference positions of restrained molecules", 0);
        atoms += (double)b->molecule_count * m->atom_count;
    }
    hy_require(v, atoms == top->atom_count, "the number of atoms", top->atom_count);
}

static void check_groups(hy_verdict *v, const hy_topology *top)
{
    for (hy_group_kind kind = 0; kind < HY_GROUP_KINDS; kind++) {
        const hy_groups *groups = &top->groups[kind];
        const bool has_rest = kind > HY_GROUPS_FREEZE; /* See hy_groups. */

        hy_require(v, kind != HY_GROUPS_ENERGY || groups->count <= 1 || groups->names,
                   "the number of unnamed energy groups", groups->count);
        for (int i = 0; groups->of_atom && i < top->atom_count; i++)
            hy_require_index(v, groups->of_atom[i], groups->count + has_rest, "an atom's group");
    }
}

void hy_validate_topology(hy_verdict *v, const hy_topology *top)
{
    check_force_field(v, &top->force_field);
    for (int t = 0; t < top->molecule_type_count; t++)
        check_molecule(v, &top->force_field, &top->molecule_types[t]);
    check_blocks(v, top);
    check_lists(v, &top->force_field, top->intermolecular, top->atom_count);
    if (v->status == HY_OK && restrains_positions(top->intermolecular))
        v->status = hy_fail(v->err, HY_INVALID, "a position restraint is listed as intermolecular");
    check_groups(v, top);
}

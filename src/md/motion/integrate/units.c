#include "md/motion/integrate/units.h"

#include "base/alloc.h"
#include "md/motion/constraints/cluster.h"
#include "system/perturbation.h"

#include <math.h>

typedef struct {
    int constraints;
    bool branches; /* Whether it is tied to an atom that has others, or by a long or perturbed
                      constraint. */
    bool taken;
    int unit; /* Of the cluster that it is the centre of, plus one. */
} atom_ties;

static hy_status read_constraints(hy_units *units, const hy_system *system, hy_error *err)
{
    const hy_topology *top = &system->topology;
    const size_t count =
        hy_topology_count(top, HY_F_CONSTRAINTS) + hy_topology_count(top, HY_F_CONSTRAINTS_NC);

    HY_TRY(HY_NEW(&units->constraints, count, err));
    for (hy_interaction kind = HY_F_CONSTRAINTS; kind <= HY_F_CONSTRAINTS_NC; kind++) {
        hy_interaction_list list;

        HY_TRY(hy_topology_flatten(top, kind, &list, err));
        for (const int *e = list.entries; e < list.entries + (size_t)3 * list.count; e += 3) {
            const hy_parameters *c = &top->force_field.parameters[e[0]];

            units->constraints[units->constraint_count++] = (hy_constraint){
                {e[1], e[2]}, (float)hy_first_length(system, c), (float)(c->p[1] - c->p[0])};
        }
        free(list.entries);
    }
    return HY_OK;
}

/* Adds the constraint to its cluster, if it is an arm of one. */
static bool add_arm(hy_units *units, atom_ties *ties, hy_constraint c)
{
    const int side = ties[c.atom[1]].constraints > 1;
    const int outer = c.atom[!side];
    atom_ties *centre = &ties[c.atom[side]];

    if (centre->branches || centre->constraints > HY_ARMS)
        return false;
    if (!centre->taken) {
        units->atoms[units->ranges.end] = (hy_int4){c.atom[side], -1, -1, -1};
        centre->unit = ++units->ranges.end;
    }
    hy_int4 *atoms = &units->atoms[centre->unit - 1];
    hy_float4 *lengths = &units->shapes[centre->unit - 1];

    *(atoms->y < 0 ? &lengths->x : atoms->z < 0 ? &lengths->y : &lengths->z) = c.length;
    *(atoms->y < 0 ? &atoms->y : atoms->z < 0 ? &atoms->z : &atoms->w) = outer;
    centre->taken = ties[outer].taken = true;
    return true;
}

static void add_clusters(hy_units *units, atom_ties *ties, bool clusters, double longest_arm)
{
    hy_constraint *all = units->constraints;

    for (int i = 0; i < units->constraint_count; i++)
        for (int side = 0; side < 2; side++)
            ties[all[i].atom[side]].constraints++;
    for (int i = 0; i < units->constraint_count; i++)
        for (int side = 0; side < 2; side++)
            ties[all[i].atom[side]].branches |= ties[all[i].atom[!side]].constraints > 1 ||
                                                all[i].growth != 0 || all[i].length >= longest_arm;
    for (int i = 0; i < units->constraint_count; i++) {
        const hy_constraint c = all[i];

        if (!clusters || !add_arm(units, ties, c)) {
            all[i] = all[units->network_count];
            all[units->network_count++] = c;
        }
    }
}

static hy_status add_water(hy_units *units, atom_ties *ties, const hy_topology *top,
                           const float *inv_mass, const int *entry, double longest_arm,
                           hy_error *err)
{
    const double *p = top->force_field.parameters[entry[0]].p;
    const double share = inv_mass[entry[1]] / (2.0 * inv_mass[entry[1]] + inv_mass[entry[2]]);
    const double height = sqrt(p[0] * p[0] - p[1] * p[1] / 4);

    if (inv_mass[entry[2]] != inv_mass[entry[3]] ||
        !(share > 0 && share < 0.5 && height > 0 && p[1] > 0))
        return hy_fail(err, HY_INVALID,
                       "SETTLE at atom %d needs a triangle with two outer atoms of equal mass",
                       entry[1] + 1);
    if (p[0] >= longest_arm)
        return hy_fail(err, HY_UNSUPPORTED,
                       "not implemented: SETTLE at atom %d, whose sides of %g nm are nearly half "
                       "the cut-off or more. Use constraints",
                       entry[1] + 1, p[0]);
    for (int k = 1; k <= 3; k++) {
        if (ties[entry[k]].taken || ties[entry[k]].constraints > 0)
            return hy_fail(err, HY_UNSUPPORTED, "atom %d is in a SETTLE and in another constraint",
                           entry[k] + 1);
        ties[entry[k]].taken = true;
    }
    units->shapes[units->ranges.end] =
        (hy_float4){(float)(2 * share * height), (float)((1 - 2 * share) * height),
                    (float)(p[1] / 2), (float)share};
    units->atoms[units->ranges.end++] = (hy_int4){entry[1], entry[2], entry[3], -1};
    return HY_OK;
}

static void add_singles(hy_units *units, const atom_ties *ties, const float *inv_mass, int atoms,
                        bool constrained)
{
    for (int i = 0; i < atoms; i++)
        if (!ties[i].taken && inv_mass[i] > 0 && (ties[i].constraints > 0) == constrained)
            units->atoms[units->ranges.end++] = (hy_int4){i, -1, -1, -1};
}

static hy_status check_constraints(const hy_units *units, const float *inv_mass, hy_error *err)
{
    for (int i = 0; i < units->constraint_count; i++) {
        const hy_constraint c = units->constraints[i];

        if (!(c.length > 0))
            return hy_fail(err, HY_UNSUPPORTED,
                           "flexible constraints (length 0, atoms %d and %d) are not implemented",
                           c.atom[0] + 1, c.atom[1] + 1);
        if (c.atom[0] == c.atom[1] || inv_mass[c.atom[0]] == 0 || inv_mass[c.atom[1]] == 0)
            return hy_fail(err, HY_INVALID,
                           "the constraint between atoms %d and %d needs two masses", c.atom[0] + 1,
                           c.atom[1] + 1);
    }
    return HY_OK;
}

hy_status hy_units_init(hy_units *units, const hy_system *system, const float *inv_mass,
                        bool clusters, double longest_arm, hy_error *err)
{
    const hy_topology *top = &system->topology;
    hy_interaction_list waters = {0};
    atom_ties *ties = NULL;

    *units = (hy_units){0};
    HY_TRY(read_constraints(units, system, err));
    HY_TRY(check_constraints(units, inv_mass, err));
    HY_TRY(HY_NEW(&units->atoms, top->atom_count, err));
    HY_TRY(HY_NEW(&units->shapes, top->atom_count / 2, err));
    HY_TRY(HY_NEW(&ties, top->atom_count, err));

    hy_status status = hy_topology_flatten(top, HY_F_SETTLE, &waters, err);

    add_clusters(units, ties, clusters, longest_arm);
    units->ranges.clusters_end = units->ranges.end;
    for (int i = 0; status == HY_OK && i < waters.count; i++)
        status =
            add_water(units, ties, top, inv_mass, waters.entries + (size_t)4 * i, longest_arm, err);
    units->ranges.waters_end = units->ranges.end;
    add_singles(units, ties, inv_mass, top->atom_count, false);
    units->ranges.free_end = units->ranges.end;
    add_singles(units, ties, inv_mass, top->atom_count, true);
    free(waters.entries);
    free(ties);
    return status;
}

void hy_units_release(hy_units *units)
{
    free(units->atoms);
    free(units->shapes);
    free(units->constraints);
}

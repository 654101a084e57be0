#include "md/bias/variables/plan.h"

#include "base/alloc.h"
#include "base/units.h"
#include "md/bias/variables/expression.h"
#include "system/perturbation.h"

#include <string.h>

enum { SLICE_SIZE = 128, MAX_MEMBERS = 1000000000, SLOTS = 2 * HY_PULL_PAIRS };

static const struct {
    hy_pull_measure measure;
    int pairs;
} geometries[] = {
    [HY_PULL_DISTANCE] = {HY_MEASURE_DISTANCE, 1},
    [HY_PULL_DIRECTION] = {HY_MEASURE_DIRECTION, 1},
    [HY_PULL_CYLINDER] = {HY_MEASURE_CYLINDER, 1},
    [HY_PULL_DIRECTION_PERIODIC] = {HY_MEASURE_PERIODIC, 1},
    [HY_PULL_DIRECTION_RELATIVE] = {HY_MEASURE_RELATIVE, 2},
    [HY_PULL_ANGLE] = {HY_MEASURE_ANGLE, 2},
    [HY_PULL_DIHEDRAL] = {HY_MEASURE_DIHEDRAL, 3},
    [HY_PULL_ANGLE_AXIS] = {HY_MEASURE_AXIS_ANGLE, 1},
    [HY_PULL_TRANSFORMATION] = {HY_MEASURE_EXPRESSION, 0},
};

static hy_vec3 vector_of(const double v[3])
{
    return hy_v3((float)v[0], (float)v[1], (float)v[2]);
}

double hy_pull_unit(const hy_pull_coord *coord)
{
    return hy_pull_is_angle(coord->geometry) ? HY_PI / 180 : 1;
}

double hy_pull_reference_at(const hy_pull_coord *coord, double time)
{
    return hy_pull_unit(coord) * (coord->init + coord->rate * time);
}

static hy_status describe_coordinate(const hy_system *system, int index, hy_coordinate *c,
                                     hy_error *err)
{
    const hy_pull_coord *in = &system->hamiltonian.pull.coords[index];

    *c = (hy_coordinate){.start = hy_pull_reference_at(in, system->protocol.start_time),
                         .rate = hy_pull_unit(in) * in->rate * system->protocol.dt,
                         .has_reference = in->type != HY_PULL_EXTERNAL_POTENTIAL,
                         .measure = geometries[in->geometry].measure,
                         .pairs = geometries[in->geometry].pairs,
                         .mask = hy_v3(in->dim[0], in->dim[1], in->dim[2]),
                         .axis = vector_of(in->vec),
                         .origin = vector_of(in->origin)};
    if (in->group_count != 2 * c->pairs)
        return hy_fail(err, HY_INVALID, "pull coordinate %d has %d groups; its geometry needs %d",
                       index + 1, in->group_count, 2 * c->pairs);
    if (c->measure == HY_MEASURE_CYLINDER &&
        (in->groups[0] == 0 || !(system->hamiltonian.pull.cylinder_r > 0)))
        return hy_fail(err, HY_INVALID,
                       "pull coordinate %d: a cylinder needs a reference group and a radius",
                       index + 1);
    for (int slot = 0; slot < in->group_count; slot++)
        c->group[slot] = in->groups[slot];
    return HY_OK;
}

static hy_status compile_expressions(const hy_pull_options *options, hy_pull_plan *plan,
                                     hy_error *err)
{
    size_t room = 0;

    for (int n = 0; n < options->coord_count; n++)
        if (plan->coordinates[n].measure == HY_MEASURE_EXPRESSION)
            room += strlen(options->coords[n].expression);
    HY_TRY(HY_NEW(&plan->operations, room, err));
    for (int n = 0; n < options->coord_count; n++) {
        hy_coordinate *c = &plan->coordinates[n];

        if (c->measure != HY_MEASURE_EXPRESSION)
            continue;
        c->first_operation = plan->operation_count;
        hy_status status = hy_compile_expression(options->coords[n].expression, n, plan->operations,
                                                 &plan->operation_count, err);

        c->end_operation = plan->operation_count;
        for (int i = c->first_operation; i < c->end_operation && status == HY_OK; i++)
            if (plan->operations[i].code == HY_OP_COORDINATE &&
                options->coords[plan->operations[i].operand[0]].type == HY_PULL_CONSTRAINT)
                status = hy_fail(err, HY_INVALID, "x%d is a constraint",
                                 plan->operations[i].operand[0] + 1);
        if (status != HY_OK) {
            hy_error_prefix(err, "pull-coord%d-expression", n + 1);
            return status;
        }
    }
    return HY_OK;
}

int hy_pull_cosine_axis(const hy_pull_options *options, int group)
{
    unsigned axes = 0;

    for (const hy_pull_coord *c = options->coords; c < options->coords + options->coord_count; c++)
        for (int slot = c->geometry == HY_PULL_CYLINDER; slot < c->group_count; slot++)
            if (c->groups[slot] == group)
                axes |= c->dim[0] | c->dim[1] << 1 | c->dim[2] << 2;
    return axes == 1 ? 0 : axes == 2 ? 1 : axes == 4 ? 2 : -1;
}

/* The input's group behind one of ours. */
static int source_of(const hy_pull_options *options, const hy_pull_plan *plan, int g)
{
    return g < options->group_count ? g : options->coords[plan->groups[g].coordinate].groups[0];
}

static void list_uses(hy_pull_plan *plan, int coordinate_count)
{
    for (int pass = 0; pass < 2; pass++) {
        for (int n = 0; n < coordinate_count; n++) {
            for (int slot = 0; slot < 2 * plan->coordinates[n].pairs; slot++) {
                const int place = plan->groups[plan->coordinates[n].group[slot]].end_use++;

                if (pass == 1)
                    plan->uses[place] = n * SLOTS + slot;
            }
        }
        for (hy_group *g = plan->groups; pass == 0 && g < plan->groups + plan->group_count; g++) {
            g->first_use = plan->use_count;
            plan->use_count += g->end_use;
            g->end_use = g->first_use;
        }
    }
}

static hy_status append_members(const hy_system *system, hy_pull_plan *plan, int g, hy_error *err)
{
    const int source = source_of(&system->hamiltonian.pull, plan, g);
    const hy_pull_group *in = &system->hamiltonian.pull.groups[source];
    hy_group *group = &plan->groups[g];
    hy_member_share *members = plan->members + plan->member_count;
    const int count = g > 0 && group->end_use > group->first_use ? in->atom_count : 0;
    double total = 0;

    for (int i = 0; i < count; i++) {
        /* A lone atom may be a virtual site. Cylinders have weights of their own. */
        const double mass =
            count == 1
                ? 1
                : hy_first_mass(system, hy_topology_atom(&system->topology, in->atoms[i]).atom);
        const double weight = in->weights && group->coordinate < 0 ? in->weights[i] : 1;

        members[i] = (hy_member_share){in->atoms[i], (float)(mass * weight)};
        total += members[i].share;
    }
    if (g > 0 && group->end_use > group->first_use && total == 0)
        return hy_fail(err, HY_INVALID, "pull group %d has no mass", source);
    for (int i = 0; i < count; i++)
        members[i].share = (float)(members[i].share / total);

    group->anchor = count == 1 ? in->atoms[0] : in->pbcatom;
    group->cosine_axis = count > 1 && in->pbcatom < 0 && group->coordinate < 0
                             ? hy_pull_cosine_axis(&system->hamiltonian.pull, g)
                             : -1;
    plan->has_large_groups |= count > SLICE_SIZE;
    group->first_slice = plan->slice_count;
    for (int first = 0; first < count; first += SLICE_SIZE)
        plan->slices[plan->slice_count++] = (hy_slice){
            g, plan->member_count + first, plan->member_count + HY_MIN(first + SLICE_SIZE, count)};
    group->end_slice = plan->slice_count;
    plan->member_count += count;
    return HY_OK;
}

hy_status hy_pull_plan_make(const hy_system *system, hy_pull_plan *plan, hy_error *err)
{
    const hy_pull_options *options = &system->hamiltonian.pull;
    size_t members = 0;

    *plan = (hy_pull_plan){.group_count = options->group_count};
    HY_TRY(HY_NEW(&plan->coordinates, options->coord_count, err));
    HY_TRY(HY_NEW(&plan->groups, (size_t)options->group_count + options->coord_count, err));
    HY_TRY(HY_NEW(&plan->uses, (size_t)SLOTS * options->coord_count, err));
    for (int g = 0; g < options->group_count; g++)
        plan->groups[g].coordinate = -1;
    for (int n = 0; n < options->coord_count; n++) {
        HY_TRY(describe_coordinate(system, n, &plan->coordinates[n], err));
        if (plan->coordinates[n].measure == HY_MEASURE_CYLINDER) {
            plan->coordinates[n].group[0] = plan->group_count;
            plan->groups[plan->group_count++].coordinate = n;
        }
    }
    list_uses(plan, options->coord_count);

    for (int g = 0; g < plan->group_count; g++)
        members += options->groups[source_of(options, plan, g)].atom_count;
    if (members > MAX_MEMBERS)
        return hy_fail(err, HY_UNSUPPORTED, "more than %d atoms in pull groups", MAX_MEMBERS);
    HY_TRY(HY_NEW(&plan->members, members, err));
    HY_TRY(HY_NEW(&plan->slices, members / SLICE_SIZE + plan->group_count, err));
    for (int g = 0; g < plan->group_count; g++) {
        HY_TRY(append_members(system, plan, g, err));
        if (g < options->group_count)
            plan->first_cylinder_slice = plan->slice_count;
    }
    return compile_expressions(options, plan, err);
}

void hy_pull_plan_release(hy_pull_plan *plan)
{
    free(plan->coordinates);
    free(plan->groups);
    free(plan->slices);
    free(plan->members);
    free(plan->uses);
    free(plan->operations);
}

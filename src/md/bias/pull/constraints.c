#include "md/bias/pull/constraints.h"

#include "base/alloc.h"
#include "md/bias/variables/coordinate.h"
#include "md/motion/integrate/methods.h"
#include "system/perturbation.h"

HY_SOURCE(pull_constraints);

static bool has_friction(const hy_system *system)
{
    return system->protocol.integrator == HY_INTEGRATOR_SD;
}

const char *hy_pull_constraints_unsupported(const hy_system *system)
{
    const hy_pull_options *options = &system->hamiltonian.pull;

    for (const hy_pull_coord *c = options->coords; c < options->coords + options->coord_count;
         c++) {
        if (c->type != HY_PULL_CONSTRAINT)
            continue;
        if (c->geometry != HY_PULL_DISTANCE && c->geometry != HY_PULL_DIRECTION &&
            c->geometry != HY_PULL_DIRECTION_PERIODIC)
            return "pull-coord-type = constraint with this geometry";
        if (system->protocol.integrator != HY_INTEGRATOR_MD && !has_friction(system) &&
            system->protocol.integrator != HY_INTEGRATOR_MD_VV)
            return "pull-coord-type = constraint with an integrator other than md, sd and md-vv";
        if (system->protocol.barostat.type == HY_PCOUPL_MTTK ||
            (has_friction(system) && hy_deforms(system)))
            return "pull-coord-type = constraint with pcoupl = mttk, or with both sd and deform";
    }
    return NULL;
}

/* `taken` marks the atoms that constraints move. */
static hy_status free_to_move(const hy_variables *v, int g, bool *taken, hy_mobility *mobilities,
                              hy_error *err)
{
    const hy_pull_plan *plan = &v->plan;
    const hy_group *group = &plan->groups[g];
    double inv_mass[3] = {0};

    if (g == 0 || mobilities[g].constrained)
        return HY_OK;
    for (int m = plan->slices[group->first_slice].first; m < plan->slices[group->end_slice - 1].end;
         m++) {
        const hy_member_share member = plan->members[m];
        const double mass =
            hy_first_mass(v->system, hy_topology_atom(&v->system->topology, member.atom).atom);

        if (taken[member.atom])
            return hy_fail(
                err, HY_UNSUPPORTED,
                "not implemented: pull constraints on groups that overlap, as at atom %d",
                member.atom + 1);
        taken[member.atom] = true;
        for (int d = 0; d < 3 && mass > 0; d++)
            if (!(hy_frozen_axes(v->system, member.atom) >> d & 1))
                inv_mass[d] += member.share * member.share / mass;
    }
    mobilities[g] =
        (hy_mobility){{(float)inv_mass[0], (float)inv_mass[1], (float)inv_mass[2]}, true};
    return HY_OK;
}

static hy_status check_movable(const hy_coordinate *c, int n, const hy_mobility *mobilities,
                               hy_error *err)
{
    const hy_vec3 axes = c->measure == HY_MEASURE_DISTANCE ? c->mask : hy_product(c->axis, c->axis);

    if (hy_dot(axes, hy_add(mobilities[c->group[0]].inv_mass, mobilities[c->group[1]].inv_mass)) >
        0)
        return HY_OK;
    return hy_fail(err, HY_INVALID,
                   "pull coordinate %d is a constraint on groups that are frozen or have no mass",
                   n + 1);
}

static hy_status upload(hy_pull_constraints *c, const hy_tie *ties, int count,
                        const hy_mobility *mobilities, hy_error *err)
{
    hy_device *dev = c->variables->atoms->dev;
    const int groups = c->variables->plan.group_count;

    HY_TRY(HY_ALLOC_FROM(dev, &c->ties, ties, count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &c->mobilities, mobilities, groups, err));
    HY_TRY(HY_ALLOC(dev, &c->moved, groups, err));
    HY_TRY(HY_ALLOC(dev, &c->moved_rest, groups, err));
    HY_TRY(HY_ALLOC(dev, &c->behind, groups, err));
    HY_TRY(HY_ALLOC(dev, &c->behind_rest, groups, err));
    HY_TRY(HY_ALLOC(dev, &c->impulses, groups, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_pull_constraints, "hy_pull_solve", NULL, &c->solve, err));
    return hy_kernel_get(dev, &hy_source_pull_constraints, "hy_pull_move", NULL, &c->move, err);
}

hy_status hy_pull_constraints_init(hy_pull_constraints *c, hy_variables *v, hy_mem *atom_groups,
                                   hy_error *err)
{
    bool *taken = NULL;
    hy_mobility *mobilities = NULL;
    hy_tie *ties = NULL;
    int count = 0;
    hy_status status = HY_OK;

    c->variables = v;
    c->atom_groups = atom_groups;
    if (HY_NEW(&taken, v->system->topology.atom_count, err) ||
        HY_NEW(&mobilities, v->plan.group_count, err) || HY_NEW(&ties, v->count, err))
        status = HY_NO_MEMORY;
    for (int n = 0; n < v->count && status == HY_OK; n++) {
        if (v->system->hamiltonian.pull.coords[n].type != HY_PULL_CONSTRAINT)
            continue;
        ties[count++].coordinate = n;
        for (int slot = 0; slot < 2 && status == HY_OK; slot++)
            status = free_to_move(v, v->plan.coordinates[n].group[slot], taken, mobilities, err);
        if (status == HY_OK)
            status = check_movable(&v->plan.coordinates[n], n, mobilities, err);
    }
    if (status == HY_OK && count > 0)
        status = upload(c, ties, count, mobilities, err);
    free(taken);
    free(mobilities);
    free(ties);
    return status;
}

void hy_pull_constraints_release(hy_pull_constraints *c)
{
    HY_FREE(&c->mobilities);
    HY_FREE(&c->moved);
    HY_FREE(&c->moved_rest);
    HY_FREE(&c->behind);
    HY_FREE(&c->behind_rest);
    HY_FREE(&c->impulses);
    HY_FREE(&c->ties);
}

static hy_pull_job job_of(const hy_pull_constraints *c, int steps_ahead)
{
    const hy_variables *v = c->variables;
    const float inv_dt = (float)steps_ahead / (float)v->system->protocol.dt;

    return (hy_pull_job){.count = v->count,
                         .ties = (int)HY_LENGTH(&c->ties),
                         .groups = v->plan.group_count,
                         .module = v->module,
                         .steps_ahead = steps_ahead,
                         .inv_dt = inv_dt,
                         .tolerance = (float)v->system->hamiltonian.pull.constr_tol,
                         .velocity_per_move = inv_dt};
}

static void constrain(hy_pull_constraints *c, hy_stream *stream, hy_pull_job job)
{
    const hy_variables *v = c->variables;
    const hy_atoms *a = v->atoms;

    HY_LAUNCH(stream, c->solve, (hy_grid){.groups = {1}}, HY_VAL(job), HY_BUF(v->coordinates),
              HY_BUF(c->mobilities), HY_BUF(a->box), HY_BUF(v->centres), HY_BUF(v->remainders),
              HY_BUF(c->moved), HY_BUF(c->moved_rest), HY_BUF(c->behind), HY_BUF(c->behind_rest),
              HY_BUF(c->ties), HY_BUF(c->impulses), HY_BUF(a->progress), HY_BUF(v->samples),
              HY_BUF(a->sums));
    HY_LAUNCH(stream, c->move, hy_subgroup_each(v->plan.first_cylinder_slice), HY_VAL(job),
              HY_BUF(v->slices), HY_BUF(c->mobilities), HY_BUF(v->members), HY_BUF(c->impulses),
              HY_MEM(c->atom_groups), HY_BUF(a->slot_of), HY_BUF(a->x), HY_BUF(a->sorted_x),
              HY_BUF(a->v));
}

/* sd moves by dt (u + v) / 2, where u is the velocity after the kick and v that after the friction.
 * So v changes by twice the move's correction less that of u. Only the latter has a virial. */
void hy_pull_constrain_move(hy_pull_constraints *c, const hy_step *step)
{
    if (!c->solve)
        return;

    hy_variables *v = c->variables;
    hy_pull_job job = job_of(c, 1);

    job.offset = step->offset;
    job.virial = (step->flags & HY_STEP_PRESSURE) != 0;
    hy_variables_find_centres(v, step->stream, 0, c->moved, c->moved_rest);
    if (has_friction(v->system)) {
        hy_pull_job kick = job;

        kick.before_friction = true;
        kick.velocity_per_move = -job.inv_dt;
        hy_variables_find_centres(v, step->stream, -(float)v->system->protocol.dt, c->behind,
                                  c->behind_rest);
        constrain(c, step->stream, kick);
        job.after_friction = true;
        job.virial = false;
        job.velocity_per_move *= 2;
    }
    constrain(c, step->stream, job);
}

void hy_pull_constrain_start(hy_pull_constraints *c, hy_stream *stream, bool positions)
{
    if (!c->solve)
        return;

    hy_variables *v = c->variables;

    hy_variables_find_centres(v, stream, 0, v->centres, v->remainders);
    hy_variables_find_centres(v, stream, positions ? 0 : -(float)v->system->protocol.dt, c->moved,
                              c->moved_rest);
    constrain(c, stream, job_of(c, positions ? 0 : -1));
}

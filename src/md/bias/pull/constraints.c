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
        if (hy_is_minimiser(system))
            return "pull-coord-type = constraint in a minimisation";
        if (system->protocol.barostat.type == HY_PCOUPL_MTTK ||
            (has_friction(system) && hy_deforms(system)))
            return "pull-coord-type = constraint with pcoupl = mttk, or with both sd and deform";
    }
    return NULL;
}

/* What is needed to solve the constraints, as it is gathered on the host. */
typedef struct {
    const hy_variables *variables;
    float *share_of;         /* [atoms] in the group at hand; zeros between groups. */
    hy_mobility *mobilities; /* [groups] */
    int overlap_count, passes;
    hy_overlap *overlaps;
} constraint_plan;

enum { MOST_OVERLAPS = 1 << 16 };

#define FOR_EACH_MEMBER(member, plan, g)                                                           \
    for (const hy_member_share *member =                                                           \
             (plan)->members + (plan)->slices[(plan)->groups[g].first_slice].first;                \
         member < (plan)->members + (plan)->slices[(plan)->groups[g].end_slice - 1].end; member++)

/* How far the centre of group g moves for a unit impulse on the group at hand. */
static hy_vec3 response(const constraint_plan *p, int g, bool *overlaps)
{
    const hy_system *system = p->variables->system;
    double sum[3] = {0};

    *overlaps = false;
    FOR_EACH_MEMBER(member, &p->variables->plan, g)
    {
        const int atom = member->atom;
        const double mass = hy_first_mass(system, hy_topology_atom(&system->topology, atom).atom);
        const double shares = (double)member->share * p->share_of[atom];

        *overlaps |= shares != 0;
        for (int d = 0; d < 3 && mass > 0; d++)
            if (!(hy_frozen_axes(system, atom) >> d & 1))
                sum[d] += shares * hy_inertial_inv_mass(system, atom, mass);
    }
    return hy_v3((float)sum[0], (float)sum[1], (float)sum[2]);
}

static hy_status add_group(constraint_plan *p, int g, hy_error *err)
{
    const hy_pull_plan *plan = &p->variables->plan;
    bool overlaps;
    int pass = 1;

    if (g == 0 || p->mobilities[g].pass > 0)
        return HY_OK;
    FOR_EACH_MEMBER(member, plan, g)
    {
        if (p->share_of[member->atom] != 0)
            return hy_fail(err, HY_INVALID, "pull group %d lists atom %d twice", g,
                           member->atom + 1);
        p->share_of[member->atom] = member->share;
    }
    for (int other = 1; other < plan->group_count; other++) {
        if (p->mobilities[other].pass == 0)
            continue;
        const hy_overlap overlap = {response(p, other, &overlaps), {g, other}};

        if (!overlaps)
            continue;
        if (p->overlap_count == MOST_OVERLAPS)
            return hy_fail(err, HY_UNSUPPORTED,
                           "more than %d pairs of constrained pull groups overlap", MOST_OVERLAPS);
        p->overlaps[p->overlap_count++] = overlap;
        pass = HY_MAX(pass, p->mobilities[other].pass + 1);
    }
    p->mobilities[g] = (hy_mobility){response(p, g, &overlaps), pass};
    p->passes = HY_MAX(p->passes, pass);
    FOR_EACH_MEMBER(member, plan, g)
    p->share_of[member->atom] = 0;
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
                        const constraint_plan *p, hy_error *err)
{
    hy_device *dev = c->variables->atoms->dev;
    const int groups = c->variables->plan.group_count;

    HY_TRY(HY_ALLOC_FROM(dev, &c->ties, ties, count, err));
    c->passes = p->passes;
    c->overlap_count = p->overlap_count;
    HY_TRY(HY_ALLOC_FROM(dev, &c->mobilities, p->mobilities, groups, err));
    HY_TRY(HY_ALLOC_FROM(dev, &c->overlaps, p->overlaps, p->overlap_count, err));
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
    constraint_plan p = {.variables = v};
    hy_tie *ties = NULL;
    int count = 0;
    hy_status status = HY_OK;

    c->variables = v;
    c->atom_groups = atom_groups;
    if (HY_NEW(&p.overlaps, MOST_OVERLAPS, err) ||
        HY_NEW(&p.share_of, v->system->topology.atom_count, err) ||
        HY_NEW(&p.mobilities, v->plan.group_count, err) || HY_NEW(&ties, v->count, err))
        status = HY_NO_MEMORY;
    for (int n = 0; n < v->count && status == HY_OK; n++) {
        if (v->system->hamiltonian.pull.coords[n].type != HY_PULL_CONSTRAINT)
            continue;
        ties[count++].coordinate = n;
        for (int slot = 0; slot < 2 && status == HY_OK; slot++)
            status = add_group(&p, v->plan.coordinates[n].group[slot], err);
        if (status == HY_OK)
            status = check_movable(&v->plan.coordinates[n], n, p.mobilities, err);
    }
    if (status == HY_OK && count > 0)
        status = upload(c, ties, count, &p, err);
    free(p.share_of);
    free(p.mobilities);
    free(p.overlaps);
    free(ties);
    return status;
}

void hy_pull_constraints_release(hy_pull_constraints *c)
{
    HY_FREE(&c->mobilities);
    HY_FREE(&c->overlaps);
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
                         .overlaps = c->overlap_count,
                         .module = v->module,
                         .steps_ahead = steps_ahead,
                         .inv_dt = inv_dt,
                         .tolerance = (float)v->system->hamiltonian.pull.constr_tol,
                         .velocity_per_move = inv_dt,
                         .force_scale = v->system->protocol.integrator == HY_INTEGRATOR_BD ? 2 : 1};
}

static void constrain(hy_pull_constraints *c, hy_stream *stream, hy_pull_job job)
{
    const hy_variables *v = c->variables;
    const hy_atoms *a = v->atoms;

    HY_LAUNCH(stream, c->solve, (hy_grid){.groups = {1}}, HY_VAL(job), HY_BUF(v->coordinates),
              HY_BUF(c->mobilities), HY_BUF(c->overlaps), HY_BUF(a->box), HY_BUF(v->centres),
              HY_BUF(v->remainders), HY_BUF(c->moved), HY_BUF(c->moved_rest), HY_BUF(c->behind),
              HY_BUF(c->behind_rest), HY_BUF(c->ties), HY_BUF(c->impulses), HY_BUF(a->progress),
              HY_BUF(v->samples), HY_BUF(a->sums));
    for (job.pass = 1; job.pass <= c->passes; job.pass++)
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

#include "md/bias/pull/pull.h"

#include "base/alloc.h"
#include "formats/cpt_arrays.h"
#include "md/bias/pull/plan.h"
#include "md/bias/pull/series.h"
#include "system/perturbation.h"

HY_SOURCE(pull);
HY_SOURCE(pull_constraints);

enum { MAX_COORDINATES = 4096, GROUP_SIZE = 32 };

typedef HY_BUFFER(hy_vec3) vec3_buffer;

typedef struct {
    const hy_pull_options *options;
    hy_atoms *atoms;
    int index, term;               /* Of the module, and of its energy. */
    double time_of_step_0;         /* For which the references are set, ps. */
    const hy_state_info *followed; /* The centres, with pull-pbc-ref-prev-step-com. */
    int group_count, slice_count, first_cylinder_slice;
    hy_kernel *sum, *find_centres, *measure, *apply;
    hy_kernel *solve, *move; /* NULL without constraints. */
    float dt;
    hy_lambda_path path;
    hy_double_buffer lambdas; /* Of restraints, in each state. */

    HY_BUFFER(hy_coordinate) coordinates;
    HY_BUFFER(hy_group) groups;
    HY_BUFFER(hy_slice) slices;
    HY_BUFFER(hy_member_share) members;
    hy_int_buffer uses;

    hy_double_buffer partial;
    vec3_buffer centres, forces, moved, remainders, impulses;
    HY_BUFFER(hy_tie) ties;
    HY_BUFFER(hy_cylinder) cylinders;
    HY_BUFFER(hy_pull_sample) samples;
    hy_pull_sample *fetched; /* Pinned. */
} hy_pull;

static const char *unsupported_in_coordinate(const hy_system *system, const hy_pull_coord *c)
{
    const bool linear = c->geometry == HY_PULL_DISTANCE || c->geometry == HY_PULL_DIRECTION ||
                        c->geometry == HY_PULL_DIRECTION_PERIODIC;

    if (c->type == HY_PULL_CONSTRAINT &&
        (!linear || system->protocol.integrator != HY_INTEGRATOR_MD))
        return linear ? "pull-coord-type = constraint with an integrator other than md"
                      : "pull-coord-type = constraint with this geometry";
    if (c->type == HY_PULL_EXTERNAL_POTENTIAL)
        return "pull-coord-type = external-potential";
    if (c->geometry == HY_PULL_TRANSFORMATION)
        return "pull-coord-geometry = transformation";
    for (int slot = 0; slot < c->group_count; slot++) {
        const hy_pull_group *group = &system->hamiltonian.pull.groups[c->groups[slot]];
        const bool is_cylinder = c->geometry == HY_PULL_CYLINDER && slot == 0;

        if (group->atom_count > 1 && group->pbcatom < 0 && !is_cylinder)
            return "pull-group-pbcatom = -1 (cosine weighting)";
        if (c->groups[slot] == 0 && c->group_count > 2)
            return "pull group 0 in a geometry of four or six groups";
    }
    return NULL;
}

static const char *unsupported(const hy_system *system)
{
    const hy_pull_options *options = &system->hamiltonian.pull;
    const char *found = NULL;

    if (system->hamiltonian.pull.coord_count == 0)
        return NULL;
    if (options->coord_count > MAX_COORDINATES)
        return "pull-ncoords above 4096";
    if (options->xout_average || options->fout_average)
        return "pull-xout-average or pull-fout-average";
    for (int n = 0; n < options->coord_count && !found; n++)
        found = unsupported_in_coordinate(system, &options->coords[n]);
    return found;
}

static hy_status prepare_constraints(hy_pull *pull, hy_error *err)
{
    hy_device *dev = pull->atoms->dev;

    HY_TRY(HY_ALLOC(dev, &pull->moved, pull->group_count, err));
    HY_TRY(HY_ALLOC(dev, &pull->impulses, pull->group_count, err));
    HY_TRY(HY_ALLOC(dev, &pull->ties, pull->options->coord_count, err));
    HY_TRY(
        hy_kernel_get(dev, &hy_source_pull_constraints, "hy_pull_solve", NULL, &pull->solve, err));
    return hy_kernel_get(dev, &hy_source_pull_constraints, "hy_pull_move", NULL, &pull->move, err);
}

static hy_status upload(hy_pull *pull, const hy_pull_plan *plan, hy_error *err)
{
    hy_device *dev = pull->atoms->dev;
    const size_t count = pull->options->coord_count;

    pull->group_count = plan->group_count;
    pull->slice_count = plan->slice_count;
    pull->first_cylinder_slice = plan->first_cylinder_slice;
    HY_TRY(HY_ALLOC_FROM(dev, &pull->coordinates, plan->coordinates, count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &pull->groups, plan->groups, plan->group_count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &pull->slices, plan->slices, plan->slice_count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &pull->members, plan->members, plan->member_count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &pull->uses, plan->uses, plan->use_count, err));
    HY_TRY(HY_ALLOC(dev, &pull->partial, (size_t)plan->slice_count * HY_SLICE_SUMS, err));
    HY_TRY(HY_ALLOC(dev, &pull->centres, plan->group_count, err));
    HY_TRY(HY_ALLOC(dev, &pull->remainders, plan->group_count, err));
    HY_TRY(HY_ALLOC(dev, &pull->forces, count * 2 * HY_PULL_PAIRS, err));
    HY_TRY(HY_ALLOC(dev, &pull->cylinders, count, err));
    HY_TRY(HY_ALLOC(dev, &pull->samples, count * HY_MAX_RECORDS, err));
    HY_TRY(HY_NEW_PINNED(dev, &pull->fetched, count * HY_MAX_RECORDS, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_pull, "hy_pull_sum", NULL, &pull->sum, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_pull, "hy_pull_centres", NULL, &pull->find_centres, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_pull, "hy_pull_coordinates", NULL, &pull->measure, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_pull, "hy_pull_forces", NULL, &pull->apply, err));
    return plan->has_constraints ? prepare_constraints(pull, err) : HY_OK;
}

static hy_status upload_lambdas(hy_pull *pull, const hy_system *system, hy_error *err)
{
    pull->path = hy_has_free_energy(system) ? hy_lambda_path_of(&system->hamiltonian.fep)
                                            : (hy_lambda_path){.state = -1};
    if (pull->path.states == 0)
        return HY_OK;
    return HY_ALLOC_FROM(pull->atoms->dev, &pull->lambdas,
                         system->hamiltonian.fep.lambdas[HY_LAMBDA_RESTRAINT], pull->path.states,
                         err);
}

static bool is_used(const hy_system *system)
{
    return system->hamiltonian.pull.coord_count > 0;
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    const hy_system *system = setup->system;
    const hy_pull_options *options = &system->hamiltonian.pull;
    hy_pull *pull = self;
    hy_pull_plan plan;

    *pull = (hy_pull){.options = options,
                      .atoms = setup->atoms,
                      .index = setup->index,
                      .time_of_step_0 = system->protocol.start_time,
                      .dt = (float)system->protocol.dt};
    for (int n = 0; n < options->coord_count; n++)
        if (options->coords[n].type != HY_PULL_CONSTRAINT)
            pull->term = hy_register_energy(setup->registry, HY_F_COM_PULL);
    for (const hy_pull_group *g = options->groups; g < options->groups + options->group_count;
         g++) {
        hy_register_atoms(setup->registry, g->atoms, g->atom_count);
        hy_register_atoms(setup->registry, &g->pbcatom, g->atom_count > 0 && g->pbcatom >= 0);
    }

    hy_status status = hy_pull_plan_make(system, &plan, err);

    if (status == HY_OK)
        status = upload(pull, &plan, err);
    hy_pull_plan_release(&plan);
    HY_TRY(status);
    if (options->pbc_ref_prev_step_com)
        pull->followed = hy_register_state(
            setup->registry,
            (hy_array){HY_STATE_PULL_CENTRES, HY_FLOATS, (size_t)3 * options->group_count, NULL},
            pull->centres.mem, HY_STATE_OF_POSITIONS);
    return upload_lambdas(pull, system, err);
}

static void release(void *self)
{
    hy_pull *pull = self;

    HY_FREE(&pull->lambdas);
    HY_FREE(&pull->coordinates);
    HY_FREE(&pull->groups);
    HY_FREE(&pull->slices);
    HY_FREE(&pull->members);
    HY_FREE(&pull->uses);
    HY_FREE(&pull->partial);
    HY_FREE(&pull->centres);
    HY_FREE(&pull->forces);
    HY_FREE(&pull->moved);
    HY_FREE(&pull->remainders);
    HY_FREE(&pull->impulses);
    HY_FREE(&pull->ties);
    HY_FREE(&pull->cylinders);
    HY_FREE(&pull->samples);
    hy_pinned_free(pull->atoms->dev, pull->fetched);
}

static hy_grid one_group_each(int count)
{
    return (hy_grid){.groups = {count}, .group_size = {GROUP_SIZE}};
}

typedef struct {
    bool cylinders; /* Else the input's groups. */
    bool afresh;    /* Gather atoms around the anchors, whatever the input says. */
    bool moved;     /* Keep the result apart, for constraints. */
    float ahead;    /* ps */
    int offset;
} centre_search;

static void find_centres(hy_pull *pull, hy_stream *stream, centre_search search)
{
    const hy_atoms *a = pull->atoms;
    const bool follow = pull->options->pbc_ref_prev_step_com && !search.afresh;
    const int first_slice = search.cylinders ? pull->first_cylinder_slice : 0;
    const int end_slice = search.cylinders ? pull->slice_count : pull->first_cylinder_slice;
    const int first_group = search.cylinders ? pull->options->group_count : 0;
    const int end_group = search.cylinders ? pull->group_count : pull->options->group_count;

    HY_LAUNCH(stream, pull->sum, one_group_each(end_slice - first_slice), HY_INT(first_slice),
              HY_INT(follow), HY_INT(search.offset), HY_FLOAT((float)pull->options->cylinder_r),
              HY_FLOAT(search.ahead), HY_BUF(pull->slices), HY_BUF(pull->groups),
              HY_BUF(pull->members), HY_BUF(pull->coordinates), HY_BUF(a->progress), HY_BUF(a->box),
              HY_BUF(a->v), HY_BUF(a->x), HY_BUF(pull->centres), HY_BUF(pull->partial));
    HY_LAUNCH(stream, pull->find_centres, one_group_each(end_group - first_group),
              HY_INT(first_group), HY_INT(follow), HY_INT(search.offset), HY_BUF(pull->groups),
              HY_BUF(pull->coordinates), HY_BUF(a->progress), HY_BUF(a->x), HY_BUF(pull->partial),
              HY_BUF(pull->centres), HY_BUF(search.moved ? pull->moved : pull->centres),
              HY_BUF(pull->remainders), HY_BUF(pull->cylinders));
}

static void add_forces(void *self, const hy_step *step)
{
    hy_pull *pull = self;
    hy_stream *stream = step->stream;
    const int offset = step->offset;
    const hy_atoms *a = pull->atoms;
    const int count = pull->options->coord_count;

    find_centres(pull, stream, (centre_search){.offset = offset});
    find_centres(pull, stream, (centre_search){.cylinders = true, .offset = offset});
    HY_LAUNCH(stream, pull->measure, hy_grid_for(a->dev, count, GROUP_SIZE), HY_INT(count),
              HY_INT(offset), HY_INT(step->yield != HY_YIELD_FORCES), HY_INT(pull->term),
              HY_INT(pull->index), HY_VAL(pull->path), HY_BUF(pull->lambdas),
              HY_BUF(pull->coordinates), HY_BUF(a->box), HY_BUF(pull->centres),
              HY_BUF(pull->cylinders), HY_BUF(a->progress), HY_BUF(pull->forces),
              HY_BUF(pull->samples), HY_BUF(a->sums));
    HY_LAUNCH(stream, pull->apply, one_group_each(pull->slice_count), HY_VAL(a->layout),
              HY_FLOAT((float)pull->options->cylinder_r), HY_BUF(pull->slices),
              HY_BUF(pull->groups), HY_BUF(pull->members), HY_BUF(pull->uses),
              HY_BUF(pull->coordinates), HY_BUF(pull->cylinders), HY_BUF(pull->forces),
              HY_BUF(a->box), HY_BUF(a->x), HY_BUF(a->wide_force));
}

static void constrain(hy_pull *pull, hy_stream *stream, int steps_ahead, bool virial, int offset)
{
    const hy_atoms *a = pull->atoms;
    const hy_pull_job job = {.count = pull->options->coord_count,
                             .groups = pull->group_count,
                             .offset = offset,
                             .module = pull->index,
                             .steps_ahead = steps_ahead,
                             .virial = virial,
                             .inv_dt = (float)steps_ahead / pull->dt,
                             .tolerance = (float)pull->options->constr_tol};

    find_centres(pull, stream,
                 (centre_search){.moved = true, .ahead = steps_ahead < 0 ? -pull->dt : 0});
    HY_LAUNCH(stream, pull->solve, (hy_grid){.groups = {1}}, HY_VAL(job), HY_BUF(pull->coordinates),
              HY_BUF(pull->groups), HY_BUF(a->box), HY_BUF(pull->centres), HY_BUF(pull->moved),
              HY_BUF(pull->remainders), HY_BUF(pull->ties), HY_BUF(pull->impulses),
              HY_BUF(a->progress), HY_BUF(pull->samples), HY_BUF(a->sums));
    HY_LAUNCH(stream, pull->move, one_group_each(pull->first_cylinder_slice), HY_VAL(job),
              HY_BUF(pull->slices), HY_BUF(pull->groups), HY_BUF(pull->members),
              HY_BUF(pull->impulses), HY_BUF(a->slot_of), HY_BUF(a->x), HY_BUF(a->sorted_x),
              HY_BUF(a->v));
}

static void constrain_move(void *self, const hy_step *step)
{
    hy_pull *pull = self;

    if (pull->solve)
        constrain(pull, step->stream, 1, step->flags & HY_STEP_PRESSURE, step->offset);
}

static void constrain_start(hy_pull *pull, hy_stream *stream, int steps_ahead)
{
    if (!pull->solve)
        return;
    find_centres(pull, stream, (centre_search){0});
    constrain(pull, stream, steps_ahead, false, 0);
}

static void constrain_positions(void *self, const hy_step *step)
{
    constrain_start(self, step->stream, 0);
}

static void constrain_velocities(void *self, const hy_step *step)
{
    constrain_start(self, step->stream, -1);
}

static void fetch(void *self, hy_stream *stream, int steps, int records)
{
    hy_pull *pull = self;

    (void)records;
    if (steps > 0)
        HY_DOWNLOAD_ASYNC(stream, &pull->samples, 0, pull->fetched,
                          (size_t)steps * pull->options->coord_count);
}

const hy_pull_sample *hy_pull_samples(const void *module, int age)
{
    const hy_pull *pull = module;

    return pull->fetched + (size_t)age * pull->options->coord_count;
}

static hy_status explain_failure(const void *self, int coordinate, int age, hy_error *err)
{
    static const char *const causes[] = {
        [HY_PULL_SOUND] = "failed",
        [HY_PULL_TOO_FAR] = "has groups more than 0.49 of the box apart. Use a larger box, or "
                            "pull-coord-geometry = direction-periodic",
        [HY_PULL_OUT_OF_RANGE] =
            "has a reference that is a negative distance, or an angle outside 0 "
            "to 180 degrees. Look at pull-coord-init and pull-coord-rate",
        [HY_PULL_EMPTY_CYLINDER] = "has no atom in its cylinder. Its first group must be the one "
                                   "that spans the box",
        [HY_PULL_UNMET] = "is a constraint that could not be met"};

    return hy_fail(err, HY_UNSTABLE, "pull coordinate %d %s", coordinate + 1,
                   causes[hy_pull_samples(self, age)[coordinate].fault]);
}

static hy_status set_clock(hy_pull *pull, double time_of_step_0, hy_error *err)
{
    const int count = pull->options->coord_count;
    hy_coordinate *coordinates;

    pull->time_of_step_0 = time_of_step_0;
    HY_TRY(HY_NEW(&coordinates, count, err));
    hy_status status = HY_DOWNLOAD(&pull->coordinates, coordinates, count, err);

    for (int n = 0; n < count; n++)
        coordinates[n].start = hy_pull_reference_at(&pull->options->coords[n], time_of_step_0);
    if (status == HY_OK)
        status = HY_UPLOAD(&pull->coordinates, coordinates, count, err);
    free(coordinates);
    return status;
}

static hy_status restore(void *self, const hy_restored *state, hy_error *err)
{
    hy_pull *pull = self;

    if (state->time_of_step_0 != pull->time_of_step_0)
        HY_TRY(set_clock(pull, state->time_of_step_0, err));
    if (pull->followed && !pull->followed->known)
        find_centres(pull, state->stream, (centre_search){.afresh = true});
    return HY_OK;
}

const hy_module hy_pull_module = {
    .name = "pulling",
    .size = sizeof(hy_pull),
    .follows_ids = true,
    .mts_group = HY_MTS_PULL,
    .series = {&hy_pull_position_series, &hy_pull_force_series},
    .unsupported = unsupported,
    .is_used = is_used,
    .init = init,
    .release = release,
    .queue = {[HY_PHASE_FIRST_POSITIONS] = constrain_positions,
              [HY_PHASE_FIRST_VELOCITIES] = constrain_velocities,
              [HY_PHASE_FORCES] = add_forces,
              [HY_PHASE_AFTER_MOVE] = constrain_move},
    .fetch = fetch,
    .explain_failure = explain_failure,
    .restore = restore,
};

#include "md/bias/variables/variables.h"

#include "base/alloc.h"
#include "formats/cpt_arrays.h"
#include "md/motion/mts/mts.h"

HY_SOURCE(transformations);
HY_SOURCE(variables);

enum { MAX_COORDINATES = 4096 };

static const char *unsupported_in_cosines(const hy_system *system, const hy_pull_coord *c,
                                          int group)
{
    const hy_pull_options *options = &system->hamiltonian.pull;
    const int axis = hy_pull_cosine_axis(options, group);

    if (axis < 0 || (axis == 2 && system->hamiltonian.pbc == HY_PBC_XY))
        return "pull-group-pbcatom = -1 (cosine weighting) other than along one periodic axis";
    if (c->type == HY_PULL_CONSTRAINT || options->groups[group].weights)
        return "pull-group-pbcatom = -1 (cosine weighting) with a constraint or pull-group-weights";
    return NULL;
}

const char *hy_variables_unsupported(const hy_system *system)
{
    const hy_pull_options *options = &system->hamiltonian.pull;

    if (options->coord_count > MAX_COORDINATES)
        return "pull-ncoords above 4096";
    for (const hy_pull_coord *c = options->coords; c < options->coords + options->coord_count;
         c++) {
        for (int slot = 0; slot < c->group_count; slot++) {
            const hy_pull_group *group = &options->groups[c->groups[slot]];
            const bool is_cylinder = c->geometry == HY_PULL_CYLINDER && slot == 0;

            if (group->atom_count > 1 && group->pbcatom < 0 && !is_cylinder &&
                unsupported_in_cosines(system, c, c->groups[slot]))
                return unsupported_in_cosines(system, c, c->groups[slot]);
            if (c->groups[slot] == 0 && c->group_count > 2)
                return "pull group 0 in a geometry of four or six groups";
        }
    }
    return NULL;
}

static hy_status upload_expressions(hy_variables *v, hy_error *err)
{
    hy_device *dev = v->atoms->dev;
    const hy_source *source = &hy_source_transformations;

    HY_TRY(HY_ALLOC_FROM(dev, &v->operations, v->plan.operations, v->plan.operation_count, err));
    HY_TRY(HY_ALLOC(dev, &v->results, v->plan.operation_count, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_transform_values", NULL, &v->transform_values, err));
    return hy_kernel_get(dev, source, "hy_transform_forces", NULL, &v->transform_forces, err);
}

static hy_status upload(hy_variables *v, hy_error *err)
{
    hy_device *dev = v->atoms->dev;
    const hy_source *source = &hy_source_variables;
    const hy_pull_plan *plan = &v->plan;
    const size_t count = v->count;

    HY_TRY(HY_ALLOC_FROM(dev, &v->coordinates, plan->coordinates, count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &v->groups, plan->groups, plan->group_count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &v->slices, plan->slices, plan->slice_count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &v->members, plan->members, plan->member_count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &v->uses, plan->uses, plan->use_count, err));
    HY_TRY(HY_ALLOC(dev, &v->partial, (size_t)plan->slice_count * HY_SLICE_SUMS, err));
    HY_TRY(HY_ALLOC(dev, &v->centres, plan->group_count, err));
    HY_TRY(HY_ALLOC(dev, &v->remainders, plan->group_count, err));
    HY_TRY(HY_ALLOC(dev, &v->waves, plan->group_count, err));
    HY_TRY(HY_ALLOC(dev, &v->gradients, count * 2 * HY_PULL_PAIRS, err));
    HY_TRY(HY_ALLOC(dev, &v->cylinders, count, err));
    HY_TRY(HY_ALLOC(dev, &v->samples, count * HY_MAX_RECORDS, err));
    HY_TRY(HY_NEW_PINNED(dev, &v->fetched, count * HY_MAX_RECORDS, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_pull_sum", NULL, &v->sum, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_pull_centres", NULL, &v->find_centres, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_pull_coordinates", NULL, &v->measure, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_pull_forces", NULL, &v->apply, err));
    return plan->operation_count > 0 ? upload_expressions(v, err) : HY_OK;
}

hy_status hy_variables_init(hy_variables *v, const hy_setup *setup, hy_error *err)
{
    const hy_pull_options *options = &setup->system->hamiltonian.pull;

    *v = (hy_variables){.system = setup->system,
                        .atoms = setup->atoms,
                        .module = setup->index,
                        .mts = setup->mts,
                        .count = options->coord_count,
                        .time_of_step_0 = setup->system->protocol.start_time};
    for (const hy_pull_group *g = options->groups; g < options->groups + options->group_count;
         g++) {
        hy_register_atoms(setup->registry, g->atoms, g->atom_count);
        hy_register_atoms(setup->registry, &g->pbcatom, g->atom_count > 0 && g->pbcatom >= 0);
    }
    HY_TRY(hy_pull_plan_make(setup->system, &v->plan, err));
    HY_TRY(upload(v, err));
    HY_TRY(hy_branch_init(&v->branch, v->atoms->dev, err));
    if (options->pbc_ref_prev_step_com)
        v->followed = hy_register_state(
            setup->registry,
            (hy_array){HY_STATE_PULL_CENTRES, HY_FLOATS, (size_t)3 * options->group_count, NULL},
            v->centres.mem, HY_STATE_OF_POSITIONS);
    hy_register_part(setup->registry, HY_VARIABLES, v);
    return HY_OK;
}

void hy_variables_release(hy_variables *v)
{
    hy_pull_plan_release(&v->plan);
    hy_branch_release(&v->branch);
    HY_FREE(&v->coordinates);
    HY_FREE(&v->groups);
    HY_FREE(&v->slices);
    HY_FREE(&v->members);
    HY_FREE(&v->uses);
    HY_FREE(&v->operations);
    HY_FREE(&v->partial);
    HY_FREE(&v->centres);
    HY_FREE(&v->gradients);
    HY_FREE(&v->remainders);
    HY_FREE(&v->cylinders);
    HY_FREE(&v->waves);
    HY_FREE(&v->results);
    HY_FREE(&v->samples);
    hy_pinned_free(v->atoms->dev, v->fetched);
}

static hy_centre_job centre_job(const hy_variables *v, int offset, float ahead)
{
    const hy_pull_options *options = &v->system->hamiltonian.pull;

    return (hy_centre_job){options->pbc_ref_prev_step_com, offset, (float)options->cylinder_r,
                           ahead};
}

/* Those of the cylinders, or else of the input's groups. */
static void find_centres(hy_variables *v, hy_stream *stream, hy_centre_job job, bool cylinders,
                         hy_centre_buffer found, hy_centre_buffer remainders)
{
    const hy_atoms *a = v->atoms;
    const hy_pull_plan *plan = &v->plan;
    const int input_groups = v->system->hamiltonian.pull.group_count;
    const int first_slice = cylinders ? plan->first_cylinder_slice : 0;
    const int end_slice = cylinders ? plan->slice_count : plan->first_cylinder_slice;
    const int first_group = cylinders ? input_groups : 0;
    const int end_group = cylinders ? plan->group_count : input_groups;

#define CENTRE_ARGS                                                                                \
    HY_VAL(job), HY_BUF(v->groups), HY_BUF(v->coordinates), HY_BUF(a->progress), HY_BUF(a->box),   \
        HY_BUF(a->x), HY_BUF(v->partial), HY_BUF(v->centres), HY_BUF(found), HY_BUF(remainders),   \
        HY_BUF(v->cylinders), HY_BUF(v->waves)
    HY_LAUNCH(stream, v->sum, hy_subgroup_each(end_slice - first_slice), CENTRE_ARGS,
              HY_INT(first_slice), HY_BUF(v->slices), HY_BUF(v->members), HY_BUF(a->v));
    if (plan->has_large_groups)
        HY_LAUNCH(stream, v->find_centres, hy_subgroup_each(end_group - first_group), CENTRE_ARGS,
                  HY_INT(first_group));
}

void hy_variables_find_centres(hy_variables *v, hy_stream *stream, float ahead,
                               hy_centre_buffer found, hy_centre_buffer remainders)
{
    find_centres(v, stream, centre_job(v, 0, ahead), false, found, remainders);
}

void hy_variables_measure(hy_variables *v, const hy_step *step)
{
    const hy_atoms *a = v->atoms;
    const hy_double2 clock = {v->time_of_step_0, v->system->protocol.dt};
    hy_stream *stream = hy_branch_fork(&v->branch, step);

    find_centres(v, stream, centre_job(v, step->offset, 0), false, v->centres, v->remainders);
    find_centres(v, stream, centre_job(v, step->offset, 0), true, v->centres, v->remainders);
    HY_LAUNCH(stream, v->measure, hy_grid_for(a->dev, v->count, HY_GPU_LANES), HY_INT(v->count),
              HY_INT(step->offset), HY_INT(v->module), HY_BUF(v->coordinates), HY_BUF(a->box),
              HY_BUF(v->centres), HY_BUF(v->cylinders), HY_BUF(a->progress), HY_BUF(v->gradients),
              HY_BUF(v->samples));
    if (v->transform_values)
        HY_LAUNCH(stream, v->transform_values, (hy_grid){.groups = {1}}, HY_INT(v->count),
                  HY_INT(step->offset), HY_INT(v->module), HY_VAL(clock), HY_BUF(v->coordinates),
                  HY_BUF(v->operations), HY_BUF(v->results), HY_BUF(a->progress),
                  HY_BUF(v->samples));
}

void hy_variables_join(hy_variables *v, const hy_step *step)
{
    if (hy_mts_needs(v->mts, HY_MTS_PULL, step->flags))
        hy_branch_join(&v->branch, step);
}

void hy_variables_apply(hy_variables *v, hy_stream *stream, const hy_step *step)
{
    const hy_atoms *a = v->atoms;

    if (v->transform_forces)
        HY_LAUNCH(stream, v->transform_forces, (hy_grid){.groups = {1}}, HY_INT(v->count),
                  HY_INT(step->offset), HY_INT(v->module), HY_BUF(v->coordinates),
                  HY_BUF(v->operations), HY_BUF(v->results), HY_BUF(a->progress),
                  HY_BUF(v->samples));
    HY_LAUNCH(stream, v->apply, hy_subgroup_each(v->plan.slice_count), HY_INT(v->count),
              HY_INT(step->offset), HY_INT(step->quantities != HY_COMPUTE_FORCES),
              HY_VAL(a->layout), HY_FLOAT((float)v->system->hamiltonian.pull.cylinder_r),
              HY_BUF(v->slices), HY_BUF(v->groups), HY_BUF(v->members), HY_BUF(v->uses),
              HY_BUF(v->coordinates), HY_BUF(v->cylinders), HY_BUF(v->waves), HY_BUF(v->gradients),
              HY_BUF(v->samples), HY_BUF(a->progress), HY_BUF(a->box), HY_BUF(a->x),
              HY_BUF(a->wide_force), HY_BUF(a->sums));
}

void hy_variables_fetch(hy_variables *v, hy_stream *stream, int steps)
{
    if (steps > 0)
        HY_DOWNLOAD_ASYNC(stream, &v->samples, 0, v->fetched, (size_t)steps * v->count);
}

hy_status hy_variables_explain_failure(const hy_variables *v, int coordinate, int age,
                                       hy_error *err)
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
        [HY_PULL_UNMET] = "is a constraint that could not be met",
        [HY_PULL_UNDEFINED] = "has an expression whose value or derivative is not finite"};

    return hy_fail(err, HY_UNSTABLE, "pull coordinate %d %s", coordinate + 1,
                   causes[v->fetched[(size_t)age * v->count + coordinate].fault]);
}

static hy_status set_clock(hy_variables *v, double time_of_step_0, hy_error *err)
{
    v->time_of_step_0 = time_of_step_0;
    for (int n = 0; n < v->count; n++)
        v->plan.coordinates[n].start =
            hy_pull_reference_at(&v->system->hamiltonian.pull.coords[n], time_of_step_0);
    return HY_UPLOAD(&v->coordinates, v->plan.coordinates, v->count, err);
}

hy_status hy_variables_restore(hy_variables *v, const hy_restored *state, hy_error *err)
{
    if (state->time_of_step_0 != v->time_of_step_0)
        HY_TRY(set_clock(v, state->time_of_step_0, err));
    if (v->followed && !v->followed->known)
        find_centres(v, state->stream, (hy_centre_job){.follow = false}, false, v->centres,
                     v->remainders);
    return HY_OK;
}

#include "md/bias/rotation/rotation.h"

#include "base/alloc.h"
#include "md/bias/rotation/gather.h"
#include "md/bias/rotation/series.h"
#include "md/bias/whole/whole.h"
#include "md/domain/branch.h"

HY_SOURCE(enforced_rotation);

enum { GROUP_SIZE = 128 };

typedef struct {
    const hy_system *system;
    hy_atoms *atoms;
    hy_rotation_plan plan;
    hy_rotation_job job;
    hy_whole whole;
    hy_branch branch;
    hy_kernel *sum_slabs, *apply;

    HY_BUFFER(hy_rotor) rotors;
    HY_BUFFER(hy_slab) slabs;
    HY_BUFFER(hy_rotor_member) members;
    HY_BUFFER(hy_slab_state) states;
    HY_BUFFER(hy_slab_sample) samples;
    hy_float_buffer scans;
    hy_slab_sample *fetched_samples; /* Pinned, as is the next. */
    float *fetched_scans;
} hy_rotation;

static const char *unsupported(const hy_system *system)
{
    const hy_rotation_options *options = &system->hamiltonian.rotation;
    int64_t slabs = 0, scans = 0;

    for (const hy_rotation_group *g = options->groups; g < options->groups + options->group_count;
         g++) {
        if (!(hy_rotation_mass(system, g) > 0))
            return "rot-massw for a group without mass";

        const int64_t entries = 1 + hy_slabs_of(system, g).count;

        slabs += entries;
        scans += g->fit == HY_ROTATION_FIT_POTENTIAL ? entries * g->scan_count : 0;
        if (slabs > HY_MOST_SLABS)
            return "rot-slab-dist and rot-ngroups that make more than 2000 slabs";
        if (scans > HY_MOST_SCANNED_ENERGIES)
            return "rot-potfit-nsteps that makes more than 20000 energies, over all slabs";
    }
    return NULL;
}

static bool is_used(const hy_system *system)
{
    return system->hamiltonian.rotation.group_count > 0;
}

static int greatest_common_divisor(int a, int b)
{
    return b == 0 ? a : greatest_common_divisor(b, a % b);
}

static size_t sample_places(const hy_rotation *rotation, int steps)
{
    return (size_t)hy_rotation_sample_place(rotation->job.interval, steps - 1) + 1;
}

static hy_status upload(hy_rotation *rotation, hy_error *err)
{
    const hy_rotation_plan *plan = &rotation->plan;
    const size_t places = sample_places(rotation, HY_MAX_RECORDS);
    hy_device *dev = rotation->atoms->dev;

    HY_TRY(HY_ALLOC_FROM(dev, &rotation->rotors, plan->rotors, plan->rotor_count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &rotation->slabs, plan->slabs, plan->slab_count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &rotation->members, plan->members, plan->member_count, err));
    HY_TRY(HY_ALLOC(dev, &rotation->states, plan->slab_count, err));
    HY_TRY(HY_ALLOC(dev, &rotation->samples, places * plan->slab_count, err));
    HY_TRY(HY_ALLOC(dev, &rotation->scans, places * plan->scan_count + 1, err));
    HY_TRY(HY_NEW_PINNED(dev, &rotation->fetched_samples, places * plan->slab_count, err));
    HY_TRY(HY_NEW_PINNED(dev, &rotation->fetched_scans, places * plan->scan_count + 1, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_enforced_rotation, "hy_rotation_slabs", NULL,
                         &rotation->sum_slabs, err));
    return hy_kernel_get(dev, &hy_source_enforced_rotation, "hy_rotation_forces", NULL,
                         &rotation->apply, err);
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    const hy_system *system = setup->system;
    const hy_rotation_options *options = &system->hamiltonian.rotation;
    hy_rotation *rotation = self;

    rotation->system = system;
    rotation->atoms = setup->atoms;
    HY_TRY(hy_rotation_plan_make(system, &rotation->plan, err));
    rotation->job = (hy_rotation_job){
        .dt = system->protocol.dt,
        .interval = greatest_common_divisor(hy_rotation_series.interval(system),
                                            hy_rotation_angle_series.interval(system)),
        .slabs = rotation->plan.slab_count,
        .scans = rotation->plan.scan_count,
        .term = hy_register_energy(setup->registry, HY_F_COM_PULL),
        .module = setup->index};
    for (int g = 0; g < options->group_count; g++)
        HY_TRY(hy_whole_append(&rotation->whole, options->groups[g].atoms,
                               options->groups[g].atom_count, err));
    HY_TRY(hy_whole_init(&rotation->whole, setup, "positions of rotation groups", err));
    HY_TRY(hy_branch_init(&rotation->branch, setup->atoms->dev, err));
    return upload(rotation, err);
}

static void release(void *self)
{
    hy_rotation *rotation = self;

    hy_branch_release(&rotation->branch);
    hy_whole_release(&rotation->whole);
    hy_arena_free(rotation->plan.arena);
    HY_FREE(&rotation->rotors);
    HY_FREE(&rotation->slabs);
    HY_FREE(&rotation->members);
    HY_FREE(&rotation->states);
    HY_FREE(&rotation->samples);
    HY_FREE(&rotation->scans);
    hy_pinned_free(rotation->atoms->dev, rotation->fetched_samples);
    hy_pinned_free(rotation->atoms->dev, rotation->fetched_scans);
}

static void add_forces(void *self, const hy_step *step)
{
    hy_rotation *r = self;
    const hy_atoms *a = r->atoms;
    hy_stream *stream = hy_branch_fork(&r->branch, step);
    hy_rotation_job job = r->job;

    job.offset = step->offset;
    job.term = step->quantities == HY_COMPUTE_ENERGIES ? job.term : -1;
    hy_whole_follow(&r->whole, stream);
    HY_LAUNCH(stream, r->sum_slabs, hy_summing_groups(job.slabs), HY_VAL(job), HY_BUF(r->rotors),
              HY_BUF(r->slabs), HY_BUF(r->members), HY_BUF(r->whole.x), HY_BUF(a->box),
              HY_BUF(a->progress), HY_BUF(r->states), HY_BUF(r->samples), HY_BUF(r->scans),
              HY_BUF(a->sums));
    HY_LAUNCH(stream, r->apply, hy_grid_for(a->dev, r->whole.count, GROUP_SIZE), HY_VAL(job),
              HY_VAL(a->layout), HY_INT(r->whole.count), HY_BUF(r->rotors), HY_BUF(r->slabs),
              HY_BUF(r->members), HY_BUF(r->whole.atom), HY_BUF(r->whole.x), HY_BUF(a->box),
              HY_BUF(r->states), HY_BUF(a->progress), HY_BUF(a->wide_force));
}

static void join(void *self, const hy_step *step)
{
    hy_branch_join(&((hy_rotation *)self)->branch, step);
}

static void fetch(void *self, hy_stream *stream, int steps, int records)
{
    hy_rotation *r = self;

    (void)records;
    if (steps == 0 || r->job.interval == 0)
        return;
    HY_DOWNLOAD_ASYNC(stream, &r->samples, 0, r->fetched_samples,
                      sample_places(r, steps) * r->job.slabs);
    if (r->job.scans > 0)
        HY_DOWNLOAD_ASYNC(stream, &r->scans, 0, r->fetched_scans,
                          sample_places(r, steps) * r->job.scans);
}

hy_rotation_samples hy_rotation_samples_at(const void *module, const hy_row *row)
{
    const hy_rotation *r = module;
    const size_t place = (size_t)hy_rotation_sample_place(r->job.interval, row->age);

    return (hy_rotation_samples){&r->plan, r->job.time_of_step_0 + r->job.dt * (double)row->step,
                                 r->fetched_samples + place * r->job.slabs,
                                 r->fetched_scans + place * r->job.scans};
}

static hy_status explain_failure(const void *self, int group, int age, hy_error *err)
{
    (void)self, (void)age;
    return hy_fail(err, HY_UNSTABLE,
                   "rotation group %d has moved so far along its axis that its reference has no "
                   "slab there. With rot-type = flex-t or flex2-t the slabs move with it",
                   group);
}

static hy_status restore(void *self, const hy_restored *state, hy_error *err)
{
    hy_rotation *r = self;
    const double time = state->time_of_step_0 + r->job.dt * (double)state->step;
    hy_vec3 *x;

    r->job.time_of_step_0 = state->time_of_step_0;
    if (r->whole.state->known)
        return HY_OK;

    hy_status status = hy_whole_restore(&r->whole, state, &x, err);

    for (int g = 0; g < r->plan.rotor_count && status == HY_OK; g++)
        status = hy_rotation_gather(r->system, &r->plan, g, state->box, time, x, err);
    if (status == HY_OK)
        status = HY_UPLOAD(&r->whole.x, x, r->whole.count, err);
    free(x);
    return status;
}

const hy_module hy_rotation_module = {
    .name = "enforced rotation",
    .size = sizeof(hy_rotation),
    .follows_ids = true,
    .series = {&hy_rotation_series, &hy_rotation_angle_series, &hy_rotation_slab_series,
               &hy_rotation_torque_series},
    .unsupported = unsupported,
    .with_domains = HY_ON_LEADER,
    .is_used = is_used,
    .init = init,
    .release = release,
    .queue = {[HY_PHASE_FORCES] = add_forces, [HY_PHASE_JOIN] = join},
    .fetch = fetch,
    .explain_failure = explain_failure,
    .restore = restore,
};

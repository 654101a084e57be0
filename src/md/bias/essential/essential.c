#include "md/bias/essential/essential.h"

#include "base/alloc.h"
#include "formats/cpt_arrays.h"
#include "md/bias/essential/plan.h"
#include "md/bias/essential/series.h"
#include "md/bias/whole/whole.h"
#include "md/domain/branch.h"
#include "md/motion/integrate/methods.h"

HY_SOURCE(essential_dynamics);

enum { MOST_GROUPS = 100, MOST_VECTORS = 30000 };

typedef struct {
    const hy_system *system;
    hy_atoms *atoms;
    int group_count;
    hy_essential_plan plan;
    hy_whole whole;
    hy_branch branch;
    hy_kernel *flood, *constrain; /* Each is NULL if no group needs it. */
    /* A hash of the settings, and of those that the memory is for. With other settings a run starts
     * afresh from where its atoms are, as it does from a checkpoint of GROMACS's. */
    int64_t settings_hash, remembered_hash;

    HY_BUFFER(hy_site) sites;
    HY_BUFFER(hy_vector_setting) settings;
    hy_vec3_buffer components, displacements;
    hy_float_buffer along, samples;
    hy_double_buffer memory;
    float *fetched; /* Pinned. */
} hy_essential;

static bool is_used(const hy_system *system)
{
    return system->hamiltonian.essential.group_count > 0;
}

static bool constrains_frozen_atoms(const hy_system *system, const hy_essential_group *group)
{
    for (int i = 0; i < group->average.count; i++)
        if (hy_frozen_axes(system, group->average.atoms[i]) != 0)
            return hy_count_vectors(group, HY_ESSENTIAL_LINFIX, HY_ESSENTIAL_RADCON) > 0;
    return false;
}

static const char *unsupported(const hy_system *system)
{
    const hy_essential_options *options = &system->hamiltonian.essential;
    int64_t vectors = 0;

    if (is_used(system) && hy_is_minimiser(system))
        return "-ei in a minimisation";
    for (int g = 0; g < options->group_count; g++) {
        vectors += options->groups[g].vector_count;
        if (g >= MOST_GROUPS || vectors > MOST_VECTORS)
            return "-ei with more than 100 groups or 30000 eigenvectors";
        if (constrains_frozen_atoms(system, &options->groups[g]))
            return "constraints of -ei on atoms of freezegrps";
    }
    return NULL;
}

static const char *unsupported_with(const hy_system *system, hy_special_use use)
{
    (void)system, (void)use;
    return "essential dynamics (-ei)";
}

static bool floods(const hy_subspace *g)
{
    return g->first_vector[HY_FLOOD] < g->first_vector[HY_USES];
}

static bool samples(const hy_subspace *g)
{
    return g->first_vector[HY_MONITOR] < g->first_vector[HY_FLOOD];
}

static size_t sample_floats(const hy_essential *e, int steps)
{
    const int interval = e->system->hamiltonian.essential.interval;

    return (size_t)(interval > 0 ? (steps - 1) / interval + 1 : 1) * (size_t)e->plan.sample_size;
}

static hy_status upload(hy_essential *e, hy_error *err)
{
    const hy_essential_plan *plan = &e->plan;
    hy_device *dev = e->atoms->dev;

    HY_TRY(HY_ALLOC_FROM(dev, &e->sites, plan->sites, plan->site_count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &e->settings, plan->settings, plan->vector_count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &e->components, plan->components, plan->component_count, err));
    HY_TRY(HY_ALLOC(dev, &e->displacements, plan->site_count, err));
    HY_TRY(HY_ALLOC(dev, &e->along, plan->vector_count, err));
    HY_TRY(HY_ALLOC(dev, &e->memory, plan->memory_size, err));
    HY_TRY(HY_ALLOC(dev, &e->samples, sample_floats(e, HY_MAX_RECORDS), err));
    HY_TRY(HY_NEW_PINNED(dev, &e->fetched, sample_floats(e, HY_MAX_RECORDS), err));
    for (const hy_subspace *g = plan->groups; g < plan->groups + e->group_count; g++) {
        if (floods(g))
            HY_TRY(hy_kernel_get(dev, &hy_source_essential_dynamics, "hy_essential_flood", NULL,
                                 &e->flood, err));
        if (samples(g))
            HY_TRY(hy_kernel_get(dev, &hy_source_essential_dynamics, "hy_essential_constrain", NULL,
                                 &e->constrain, err));
    }
    return HY_OK;
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    const hy_essential_options *options = &setup->system->hamiltonian.essential;
    const hy_selection settings = {
        .with = {"the atoms or eigenvectors of -ei", "the settings of -ei"}};
    hy_essential *e = self;
    hy_digest digest;

    e->system = setup->system;
    e->atoms = setup->atoms;
    e->group_count = options->group_count;
    hy_digest_input(e->system, &digest);
    e->settings_hash = (int64_t)(hy_digest_hash(&digest, &settings) >> 1 | 1);
    HY_TRY(hy_essential_plan_make(e->system, &e->plan, err));
    for (const hy_essential_group *g = options->groups; g < options->groups + e->group_count; g++) {
        HY_TRY(hy_whole_append(&e->whole, g->reference.atoms, g->reference.count, err));
        HY_TRY(hy_whole_append(&e->whole, g->average.atoms, g->average.count, err));
    }
    HY_TRY(hy_whole_init(&e->whole, setup, HY_STATE_ESSENTIAL_POSITIONS, err));
    HY_TRY(hy_branch_init(&e->branch, e->atoms->dev, err));
    HY_TRY(upload(e, err));
    hy_register_state(
        setup->registry,
        (hy_array){"memory of essential dynamics", HY_DOUBLES, (size_t)e->plan.memory_size, NULL},
        e->memory.mem, HY_STATE_OF_POSITIONS);
    hy_register_state(setup->registry,
                      (hy_array){"hash of essential dynamics", HY_LONGS, 1, &e->remembered_hash},
                      NULL, HY_STATE_OF_POSITIONS);
    return HY_OK;
}

static void release(void *self)
{
    hy_essential *e = self;

    hy_branch_release(&e->branch);
    hy_whole_release(&e->whole);
    hy_arena_free(e->plan.arena);
    HY_FREE(&e->sites);
    HY_FREE(&e->settings);
    HY_FREE(&e->components);
    HY_FREE(&e->displacements);
    HY_FREE(&e->along);
    HY_FREE(&e->samples);
    HY_FREE(&e->memory);
    hy_pinned_free(e->atoms->dev, e->fetched);
}

/* The arguments that both kernels start with. */
#define GROUP_ARGUMENTS(e, g, step)                                                                \
    HY_VAL(*(g)), HY_INT((step)->offset), HY_BUF((e)->atoms->progress), HY_BUF((e)->sites),        \
        HY_BUF((e)->components), HY_BUF((e)->whole.x), HY_BUF((e)->settings),                      \
        HY_BUF((e)->displacements), HY_BUF((e)->along), HY_BUF((e)->memory), HY_BUF((e)->samples), \
        HY_BUF((e)->whole.atom)

static void add_forces(void *self, const hy_step *step)
{
    hy_essential *e = self;

    if (!e->flood)
        return;

    hy_stream *stream = hy_branch_fork(&e->branch, step);

    hy_whole_follow(&e->whole, stream);
    for (const hy_subspace *g = e->plan.groups; g < e->plan.groups + e->group_count; g++)
        if (floods(g))
            HY_LAUNCH(stream, e->flood, hy_summing_groups(1), GROUP_ARGUMENTS(e, g, step),
                      HY_VAL(e->atoms->layout), HY_BUF(e->atoms->wide_force));
}

static void join(void *self, const hy_step *step)
{
    hy_essential *e = self;

    if (e->flood)
        hy_branch_join(&e->branch, step);
}

/* Each group sees the atoms as the groups before it left them. */
static void constrain(void *self, const hy_step *step)
{
    hy_essential *e = self;
    const hy_atoms *a = e->atoms;

    for (const hy_subspace *g = e->plan.groups; g < e->plan.groups + e->group_count; g++) {
        if (!samples(g))
            continue;
        hy_whole_follow(&e->whole, step->stream);
        HY_LAUNCH(step->stream, e->constrain, hy_summing_groups(1), GROUP_ARGUMENTS(e, g, step),
                  HY_BUF(a->slot_of), HY_BUF(a->x), HY_BUF(a->sorted_x), HY_BUF(a->v));
    }
}

static void fetch(void *self, hy_stream *stream, int steps, int records)
{
    hy_essential *e = self;

    (void)records;
    if (steps > 0)
        HY_DOWNLOAD_ASYNC(stream, &e->samples, 0, e->fetched, sample_floats(e, steps));
}

const float *hy_essential_sample(const void *module, const hy_row *row)
{
    const hy_essential *e = module;

    return e->fetched + sample_floats(e, row->age + 1) - e->plan.sample_size;
}

static hy_status restore(void *self, const hy_restored *state, hy_error *err)
{
    hy_essential *e = self;
    hy_vec3 *x = NULL;
    double *memory = NULL;

    if (e->remembered_hash == e->settings_hash)
        return HY_OK;
    e->remembered_hash = e->settings_hash;

    hy_status status = hy_whole_restore(&e->whole, state, &x, err);

    if (status == HY_OK)
        status = HY_NEW(&memory, e->plan.memory_size, err);
    for (int g = 0; g < e->group_count && status == HY_OK; g++)
        hy_essential_begin(e->system, &e->plan, g, state->step, x, memory);
    if (status == HY_OK)
        status = HY_UPLOAD(&e->memory, memory, e->plan.memory_size, err);
    free(memory);
    free(x);
    return status;
}

const hy_module hy_essential_module = {
    .name = "essential dynamics",
    .size = sizeof(hy_essential),
    .follows_ids = true,
    .series = {&hy_essential_series},
    .unsupported = unsupported,
    .unsupported_with = unsupported_with,
    .with_domains = HY_ON_LEADER,
    .is_used = is_used,
    .init = init,
    .release = release,
    .queue =
        {[HY_PHASE_FORCES] = add_forces, [HY_PHASE_JOIN] = join, [HY_PHASE_AFTER_MOVE] = constrain},
    .fetch = fetch,
    .restore = restore,
};

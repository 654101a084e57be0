/* A swap needs a pair search in the next step, and which steps search is decided before a batch is
 * queued. Swaps are rare, though they come in bursts. So a step only counts, until one finds that
 * it has to swap. The batch is then taken again, and for a while from that step on, each count is
 * followed by a search. */
#include "md/bias/swap/swap.h"

#include "base/alloc.h"
#include "formats/cpt_arrays.h"
#include "md/bias/swap/plan.h"
#include "md/bias/swap/series.h"
#include "md/bias/whole/whole.h"

HY_SOURCE(ion_swap);

enum {
    /* That while. It is no shorter than a batch, so no batch meets more than two. */
    ALERT_STEPS = HY_MAX_RECORDS,
    MOST_AVERAGED = 100000,
    MOST_KINDS = 100,
    MOST_ATOMS = 1 << 24 /* Floats count them exactly. */
};

typedef struct {
    const hy_system *system;
    const hy_registry *registry;
    hy_atoms *atoms;
    hy_swap_plan plan;
    hy_whole split;
    hy_kernel *kernel;
    int64_t alerts[2]; /* The first steps of the latest two whiles; 0 for none. */
    const hy_state_info *counted;
    bool is_rerun;

    HY_BUFFER(hy_species) species;
    hy_int_buffer atom;
    hy_float_buffer share, split_share;
    HY_BUFFER(hy_whereabouts) whereabouts;
    hy_int_buffer counts, paths;
    hy_float_buffer samples;
    hy_long_buffer request;
    float *fetched_samples; /* Pinned, as is the next. */
    int64_t *fetched_request;

    /* Each frame of a rerun replaces the state, so these carry it on to the next. */
    struct {
        hy_mem *state, *copy;
    } carried[3];
} hy_swap;

static bool is_used(const hy_system *system)
{
    return hy_swap_series.interval(system) > 0;
}

static const char *unsupported(const hy_system *system)
{
    const hy_swap_options *options = &system->protocol.swap;

    if (!is_used(system))
        return NULL;
    if (options->averaged > MOST_AVERAGED)
        return "coupl-steps above 100000";
    if (options->group_count - HY_SWAP_FIRST_ION > MOST_KINDS)
        return "iontypes above 100";
    for (int g = 0; g < options->group_count; g++)
        if (options->groups[g].atom_count > MOST_ATOMS)
            return "a group of more than 16 million atoms for swapcoords";
    return NULL;
}

static size_t sample_floats(const hy_swap *swap, int steps)
{
    const hy_swap_settings s = swap->plan.settings;

    return (size_t)((steps - 1) / s.interval + 1) * (size_t)hy_swap_sample_size(s);
}

static hy_status upload(hy_swap *swap, hy_error *err)
{
    const hy_swap_plan *plan = &swap->plan;
    const hy_swap_settings s = plan->settings;
    hy_device *dev = swap->atoms->dev;

    HY_TRY(HY_ALLOC_FROM(dev, &swap->species, plan->species, s.kinds + 1, err));
    HY_TRY(HY_ALLOC_FROM(dev, &swap->atom, plan->atom, plan->atom_count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &swap->share, plan->share, plan->atom_count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &swap->split_share, plan->split_share, s.split_end[1], err));
    HY_TRY(HY_ALLOC(dev, &swap->whereabouts, plan->molecule_count, err));
    HY_TRY(HY_ALLOC(dev, &swap->counts, hy_leaks_at(s) + 1, err));
    HY_TRY(HY_ALLOC(dev, &swap->paths, (size_t)2 * s.ions, err));
    HY_TRY(HY_ALLOC(dev, &swap->samples, sample_floats(swap, HY_MAX_RECORDS), err));
    HY_TRY(HY_ALLOC(dev, &swap->request, 1, err));
    HY_TRY(HY_NEW_PINNED(dev, &swap->fetched_samples, sample_floats(swap, HY_MAX_RECORDS), err));
    HY_TRY(HY_NEW_PINNED(dev, &swap->fetched_request, 1, err));

    hy_mem *const state[] = {swap->counts.mem, swap->paths.mem, swap->split.x.mem};

    for (size_t i = 0; i < HY_COUNT(state); i++) {
        swap->carried[i].state = state[i];
        HY_TRY(hy_mem_alloc(dev, &swap->carried[i].copy, hy_mem_bytes(state[i]), 1, err));
    }
    return hy_kernel_get(dev, &hy_source_ion_swap, "hy_swap_ions", NULL, &swap->kernel, err);
}

/* If so, it does not matter which of those molecules is in which place. */
static bool has_all_of_one_type(const hy_topology *top, const hy_swap_group *group)
{
    const int type = hy_topology_atom(top, group->atoms[0]).block->type;
    int others = 0;

    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++)
        others += b->type == type ? b->molecule_count * top->molecule_types[type].atom_count : 0;
    for (int i = 0; i < group->atom_count; i++)
        if (hy_topology_atom(top, group->atoms[i]).block->type != type)
            return false;
    return others == group->atom_count;
}

static void register_state(hy_swap *swap, hy_registry *registry)
{
    const hy_swap_group *solvent = hy_swap_group_of(swap->system, swap->plan.settings.kinds);
    const bool any_solvent = has_all_of_one_type(&swap->system->topology, solvent);

    hy_register_atoms(registry, swap->plan.atom,
                      swap->plan.atom_count - (any_solvent ? solvent->atom_count : 0));
    swap->counted = hy_register_state(
        registry, (hy_array){HY_STATE_ION_COUNTS, HY_INTS, HY_LENGTH(&swap->counts), NULL},
        swap->counts.mem, 0);
    hy_register_state(registry,
                      (hy_array){HY_STATE_ION_PATHS, HY_INTS, HY_LENGTH(&swap->paths), NULL},
                      swap->paths.mem, 0);
    hy_register_state(registry, (hy_array){"steps of ion swaps", HY_LONGS, 2, swap->alerts}, NULL,
                      HY_STATE_OF_ENSEMBLE);
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    hy_swap *swap = self;

    swap->system = setup->system;
    swap->registry = setup->registry;
    swap->atoms = setup->atoms;
    HY_TRY(hy_swap_plan_make(setup->system, &swap->plan, err));
    swap->plan.settings.module = setup->index;
    HY_TRY(hy_whole_append(&swap->split, swap->plan.split_atom, swap->plan.settings.split_end[1],
                           err));
    HY_TRY(hy_whole_init(&swap->split, setup, HY_STATE_SPLIT_GROUPS, err));
    HY_TRY(upload(swap, err));
    register_state(swap, setup->registry);
    return HY_OK;
}

static void release(void *self)
{
    hy_swap *swap = self;

    hy_arena_free(swap->plan.arena);
    hy_whole_release(&swap->split);
    HY_FREE(&swap->species);
    HY_FREE(&swap->atom);
    HY_FREE(&swap->share);
    HY_FREE(&swap->split_share);
    HY_FREE(&swap->whereabouts);
    HY_FREE(&swap->counts);
    HY_FREE(&swap->paths);
    HY_FREE(&swap->samples);
    HY_FREE(&swap->request);
    for (size_t i = 0; i < HY_COUNT(swap->carried); i++)
        hy_mem_free(swap->carried[i].copy);
    hy_pinned_free(swap->atoms->dev, swap->fetched_samples);
    hy_pinned_free(swap->atoms->dev, swap->fetched_request);
}

static bool counts_at(const hy_swap *swap, int64_t step)
{
    return step > 0 && step % swap->plan.settings.interval == 0;
}

/* Steps that a host force has seen cannot be taken in another way. */
static bool may_swap_at(const hy_swap *swap, int64_t step)
{
    bool alert = swap->registry->has_host_forces;

    for (int i = 0; i < 2; i++)
        alert |=
            swap->alerts[i] > 0 && step >= swap->alerts[i] && step - swap->alerts[i] < ALERT_STEPS;
    return alert && counts_at(swap, step);
}

static int add_flags(const void *self, int64_t step, int flags)
{
    return flags | (counts_at(self, step) ? HY_STEP_COUNT_IONS : 0) |
           (may_swap_at(self, step) ? HY_STEP_SWAP_IONS : 0) |
           (may_swap_at(self, step - 1) ? HY_STEP_SEARCH : 0);
}

static void count_ions(hy_swap *swap, const hy_step *step)
{
    const hy_atoms *a = swap->atoms;

    hy_whole_follow(&swap->split, step->stream);
    HY_LAUNCH(step->stream, swap->kernel, hy_summing_groups(1), HY_VAL(swap->plan.settings),
              HY_INT(step->offset), HY_INT((step->flags & HY_STEP_SWAP_IONS) != 0),
              HY_INT(swap->is_rerun), HY_BUF(swap->species), HY_BUF(swap->atom),
              HY_BUF(swap->share), HY_BUF(swap->split.x), HY_BUF(swap->split_share), HY_BUF(a->box),
              HY_BUF(a->slot_of), HY_BUF(a->x), HY_BUF(a->sorted_x), HY_BUF(swap->whereabouts),
              HY_BUF(swap->counts), HY_BUF(swap->paths), HY_BUF(swap->samples),
              HY_BUF(swap->request), HY_BUF(a->progress));
}

static void count_after_move(void *self, const hy_step *step)
{
    if (step->flags & HY_STEP_COUNT_IONS)
        count_ions(self, step);
}

static void carry(const hy_swap *swap, hy_stream *stream, bool back)
{
    for (size_t i = 0; i < HY_COUNT(swap->carried); i++) {
        hy_mem *state = swap->carried[i].state, *copy = swap->carried[i].copy;

        hy_mem_copy_async(stream, back ? state : copy, 0, back ? copy : state, 0,
                          hy_mem_bytes(state), 1);
    }
}

static void count_in_frame(void *self, const hy_step *step)
{
    hy_swap *swap = self;

    if (!swap->is_rerun)
        return;
    count_ions(swap, step);
    carry(swap, step->stream, false);
}

static void fetch(void *self, hy_stream *stream, int steps, int records)
{
    hy_swap *swap = self;

    (void)records;
    HY_DOWNLOAD_ASYNC(stream, &swap->request, 0, swap->fetched_request, 1);
    if (steps > 0)
        HY_DOWNLOAD_ASYNC(stream, &swap->samples, 0, swap->fetched_samples,
                          sample_floats(swap, steps));
}

static hy_status heed_request(void *self, bool *overflowed, hy_error *err)
{
    hy_swap *swap = self;
    const int64_t none = 0;

    if (*swap->fetched_request == none)
        return HY_OK;
    if (!*overflowed) { /* Otherwise the positions were void, and so is the request. */
        swap->alerts[0] = swap->alerts[1];
        swap->alerts[1] = *swap->fetched_request;
    }
    *overflowed = true;
    return HY_UPLOAD(&swap->request, &none, 1, err);
}

const float *hy_swap_sample(const void *module, const hy_row *row)
{
    const hy_swap *swap = module;
    const hy_swap_settings s = swap->plan.settings;

    if (!swap->is_rerun && !counts_at(swap, row->step))
        return NULL;
    return swap->fetched_samples + (size_t)(row->age / s.interval) * hy_swap_sample_size(s);
}

static hy_status explain_failure(const void *self, int item, int age, hy_error *err)
{
    const hy_swap *swap = self;

    (void)age;
    return hy_fail(err, HY_UNSTABLE,
                   "compartment %c has no molecule of '%s' left to swap. Look at the split groups, "
                   "and at iontype-in-A and -in-B",
                   "AB"[item % 2], hy_swap_group_of(swap->system, item / 2) -> name);
}

static hy_status restore(void *self, const hy_restored *state, hy_error *err)
{
    hy_swap *swap = self;
    hy_vec3 *x = NULL;

    if (swap->is_rerun) {
        carry(swap, state->stream, true);
        return HY_OK;
    }
    swap->is_rerun = state->is_frame;
    if (!swap->counted->known)
        HY_TRY(HY_UPLOAD(&swap->counts, swap->plan.first_counts, HY_LENGTH(&swap->counts), err));

    const hy_status status = hy_whole_restore(&swap->split, state, &x, err);

    free(x);
    return status;
}

const hy_module hy_swap_module = {
    .name = "ion swapping",
    .size = sizeof(hy_swap),
    .follows_ids = true,
    .series = {&hy_swap_series},
    .unsupported = unsupported,
    .is_used = is_used,
    .init = init,
    .release = release,
    .add_flags = add_flags,
    .queue = {[HY_PHASE_AFTER_MOVE] = count_after_move, [HY_PHASE_RECORD] = count_in_frame},
    .fetch = fetch,
    .make_room = heed_request,
    .explain_failure = explain_failure,
    .restore = restore,
};

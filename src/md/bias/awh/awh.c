#include "md/bias/awh/awh.h"

#include "base/alloc.h"
#include "formats/cpt_arrays.h"
#include "md/alchemy/lambdas.h"
#include "md/bias/awh/output.h"
#include "md/bias/awh/start.h"
#include "md/bias/variables/variables.h"

#include <inttypes.h>
#include <strings.h>

HY_SOURCE(awh_step);
HY_SOURCE(awh_update);

enum { SAMPLE_GROUP = 64, UPDATE_GROUP = 256, MOST_WARNINGS = 10 };

typedef struct {
    const hy_awh_options *options;
    hy_atoms *atoms;
    hy_awh_plan plan;
    hy_variables *variables; /* NULL unless a bias has a pull coordinate. */
    hy_lambdas *lambdas;     /* NULL unless one has lambda. */
    int term;
    bool has_walkers; /* Then the host ends each update, in a pause. */
    hy_kernel *forces, *sample, *collect, *update;

    /* Samples and updates run here, as the step's forces do not wait for them. */
    hy_stream *stream;
    hy_event *weighed, *done;

    HY_BUFFER(hy_bias) biases;
    hy_double_buffer user_weights, state, odds, sums;
    HY_BUFFER(hy_awh_latest) latest;
    hy_int_buffer marks;
    hy_long_buffer event_steps; /* [biases][HY_AWH_EVENTS] */
    const hy_state_info *saved;

    /* Copies on the host. The first two are current in a step with output. */
    double *host_state, *friction, *host_sums, *host_weights;
    int64_t *host_event_steps;
    int warnings;
} hy_awh;

static bool is_used(const hy_system *system)
{
    return system->hamiltonian.awh.bias_count > 0;
}

/* How many dimensions of the biases are this pull coordinate, or lambda for -1. */
static int uses_of(const hy_awh_options *options, int coordinate)
{
    int uses = 0;

    for (const hy_awh_bias *b = options->biases; b < options->biases + options->bias_count; b++)
        for (const hy_awh_dimension *d = b->dimensions; d < b->dimensions + b->dimension_count; d++)
            uses += (d->provider == HY_AWH_PULL ? d->coordinate : -1) == coordinate;
    return uses;
}

static const char *unsupported_in_pulling(const hy_system *system)
{
    const hy_pull_options *pull = &system->hamiltonian.pull;

    for (int n = 0; n < pull->coord_count; n++) {
        const hy_pull_coord *coord = &pull->coords[n];
        const bool external = coord->type == HY_PULL_EXTERNAL_POTENTIAL;
        const bool biased = uses_of(&system->hamiltonian.awh, n) > 0;

        if (external && (!biased || !coord->potential_provider ||
                         strcasecmp(coord->potential_provider, "awh") != 0))
            return "pull-coord-type = external-potential without a bias of AWH on it";
        if (biased && (!external || coord->geometry == HY_PULL_DIRECTION_PERIODIC))
            return "AWH on a coordinate that is direction-periodic, or no external-potential";
    }
    return NULL;
}

static const char *unsupported(const hy_system *system)
{
    const hy_awh_options *options = &system->hamiltonian.awh;
    const hy_mts_options *mts = &system->protocol.mts;
    const int energy_interval = system->protocol.output.energy_interval;

    if (unsupported_in_pulling(system) || !is_used(system))
        return unsupported_in_pulling(system);
    if (hy_is_minimiser(system) || system->protocol.first_step < 0)
        return "AWH in a minimisation, or with a negative init-step";
    if (uses_of(options, -1) > (options->potential == HY_AWH_UMBRELLA))
        return "AWH along lambda in several dimensions, or with awh-potential = convolved";
    if (mts->level_count > 1 && (mts->levels[1].forces & (HY_MTS_PULL | HY_MTS_AWH)) &&
        options->sample_interval % mts->levels[1].factor != 0)
        return "awh-nstsample between the slow steps of mts";
    if (options->output_interval > 0 &&
        (energy_interval == 0 || options->output_interval % energy_interval != 0))
        return "an awh-nstout that is no multiple of nstenergy";
    return NULL;
}

static const char *unsupported_with(const hy_system *system, hy_special_use use)
{
    (void)system, (void)use;
    return "AWH";
}

static hy_status allocate(hy_awh *awh, hy_error *err)
{
    const hy_awh_plan *plan = &awh->plan;
    hy_device *dev = awh->atoms->dev;
    size_t friction = 0;

    for (const hy_bias *b = plan->biases; b < plan->biases + plan->count; b++)
        friction += b->grid.points * hy_awh_friction_width(b);
    HY_TRY(HY_NEW(&awh->host_state, plan->state_length, err));
    HY_TRY(HY_NEW(&awh->friction, friction, err));
    HY_TRY(HY_NEW(&awh->host_sums, plan->sum_count, err));
    HY_TRY(HY_NEW(&awh->host_weights, plan->point_count, err));
    HY_TRY(HY_NEW(&awh->host_event_steps, (size_t)plan->count * HY_AWH_EVENTS, err));
    HY_TRY(hy_awh_first_state(plan, awh->host_state, awh->host_weights, err));
    HY_TRY(HY_ALLOC_FROM(dev, &awh->biases, plan->biases, plan->count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &awh->user_weights, awh->host_weights, plan->point_count, err));
    HY_TRY(HY_ALLOC(dev, &awh->state, plan->state_length, err));
    HY_TRY(HY_ALLOC(dev, &awh->odds, plan->neighbour_count, err));
    HY_TRY(HY_ALLOC(dev, &awh->sums, plan->sum_count, err));
    HY_TRY(HY_ALLOC(dev, &awh->latest, plan->count, err));
    HY_TRY(HY_ALLOC(dev, &awh->marks, 2 * plan->mark_count, err));
    return HY_ALLOC(dev, &awh->event_steps, (size_t)plan->count * HY_AWH_EVENTS, err);
}

static hy_status prepare_launches(hy_awh *awh, hy_error *err)
{
    hy_device *dev = awh->atoms->dev;

    HY_TRY(hy_stream_create(dev, true, &awh->stream, err));
    HY_TRY(hy_event_create(dev, false, &awh->weighed, err));
    HY_TRY(hy_event_create(dev, false, &awh->done, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_awh_step, "hy_awh_forces", NULL, &awh->forces, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_awh_step, "hy_awh_sample", NULL, &awh->sample, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_awh_update, "hy_awh_collect", NULL, &awh->collect, err));
    return hy_kernel_get(dev, &hy_source_awh_update, "hy_awh_update", NULL, &awh->update, err);
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    const hy_system *system = setup->system;
    hy_registry *registry = setup->registry;
    hy_awh *awh = self;

    *awh = (hy_awh){.options = &system->hamiltonian.awh, .atoms = setup->atoms, .term = -1};
    for (int n = 0; n < system->hamiltonian.pull.coord_count; n++) {
        if (uses_of(awh->options, n) > 0) {
            awh->variables = hy_find_part(registry, HY_VARIABLES);
            awh->term = hy_register_energy(registry, HY_F_COM_PULL);
        }
    }
    if (hy_awh_moves_lambda(system))
        awh->lambdas = hy_find_part(registry, HY_LAMBDAS);
    for (int n = 0; n < awh->options->bias_count; n++)
        awh->has_walkers |= awh->options->biases[n].other_walkers > 0;
    HY_TRY(hy_awh_plan_make(system, &awh->plan, err));
    awh->plan.job.module = setup->index;
    HY_TRY(allocate(awh, err));
    awh->saved = hy_register_state(
        registry, (hy_array){HY_STATE_AWH, HY_DOUBLES, (size_t)awh->plan.state_length, NULL},
        awh->state.mem, HY_STATE_OF_ENSEMBLE);
    hy_register_snapshot(registry, awh->event_steps.mem);
    return prepare_launches(awh, err);
}

static void release(void *self)
{
    hy_awh *awh = self;

    hy_event_destroy(awh->weighed);
    hy_event_destroy(awh->done);
    hy_stream_destroy(awh->stream);
    HY_FREE(&awh->biases);
    HY_FREE(&awh->user_weights);
    HY_FREE(&awh->state);
    HY_FREE(&awh->odds);
    HY_FREE(&awh->sums);
    HY_FREE(&awh->latest);
    HY_FREE(&awh->marks);
    HY_FREE(&awh->event_steps);
    free(awh->host_state);
    free(awh->friction);
    free(awh->host_sums);
    free(awh->host_weights);
    free(awh->host_event_steps);
    hy_awh_plan_release(&awh->plan);
}

static int64_t next_update(const hy_awh *awh, int64_t step)
{
    return hy_next_multiple(HY_MAX(step, 1), (int64_t)awh->options->sample_interval *
                                                 awh->options->samples_per_update);
}

static int64_t next_output(const hy_awh *awh, int64_t step)
{
    return hy_next_multiple(step, awh->options->output_interval);
}

static int add_flags(const void *self, int64_t step, int flags)
{
    const int moves = HY_STEP_MOVE_LAMBDA | HY_STEP_ENERGIES | HY_STEP_PRESSURE | HY_STEP_KINETIC;
    const hy_awh *awh = self;

    if (step % awh->options->sample_interval == 0)
        flags |= HY_STEP_SAMPLE_BIAS | (awh->lambdas ? moves : 0);
    if (next_update(awh, step) == step)
        flags |= HY_STEP_UPDATE_BIAS;
    if (awh->has_walkers &&
        (next_update(awh, step - 1) == step - 1 || step % HY_STEPS_BETWEEN_WALKERS_STOPS == 0))
        flags |= HY_STEP_SEARCH;
    return flags;
}

static hy_awh_job job_of(const hy_awh *awh, int offset)
{
    hy_awh_job job = awh->plan.job;

    job.offset = offset;
    return job;
}

static hy_grid one_large_group(void)
{
    return (hy_grid){.groups = {1}, .group_size = {UPDATE_GROUP}, .may_shrink = true};
}

static void queue_update(hy_awh *awh, hy_stream *stream, int offset)
{
    const hy_awh_job job = job_of(awh, offset);

    HY_LAUNCH(stream, awh->update, one_large_group(), HY_VAL(job), HY_BUF(awh->biases),
              HY_BUF(awh->atoms->progress), HY_BUF(awh->user_weights), HY_BUF(awh->sums),
              HY_BUF(awh->latest), HY_BUF(awh->state), HY_BUF(awh->event_steps));
}

static void queue_learning(hy_awh *awh, hy_stream *stream, const hy_step *step)
{
    const hy_awh_job job = job_of(awh, step->offset);
    const size_t items = (size_t)awh->plan.neighbour_count * awh->plan.biases[0].tensor_elements;

    hy_event_record(awh->weighed, stream);
    hy_stream_await(awh->stream, awh->weighed);
    HY_LAUNCH(awh->stream, awh->sample, hy_grid_for(awh->atoms->dev, items, SAMPLE_GROUP),
              HY_VAL(job), HY_BUF(awh->biases), HY_BUF(awh->atoms->progress),
              HY_MEM(awh->lambdas ? awh->lambdas->comparison.mem : NULL), HY_BUF(awh->state),
              HY_BUF(awh->odds), HY_BUF(awh->latest));
    if (step->flags & HY_STEP_UPDATE_BIAS) {
        HY_LAUNCH(awh->stream, awh->collect, one_large_group(), HY_VAL(job), HY_BUF(awh->biases),
                  HY_BUF(awh->state), HY_BUF(awh->marks), HY_BUF(awh->sums));
        if (!awh->has_walkers)
            queue_update(awh, awh->stream, step->offset);
    }
    hy_event_record(awh->done, awh->stream);
}

static void queue_biases(hy_awh *awh, hy_stream *stream, const hy_step *step)
{
    hy_awh_job job = job_of(awh, step->offset);

    job.term = step->quantities == HY_COMPUTE_FORCES ? -1 : awh->term;
    job.draws = !job.convolved && (step->flags & HY_STEP_SAMPLE_BIAS);
    HY_LAUNCH(
        stream, awh->forces, hy_subgroup_each(1), HY_VAL(job), HY_BUF(awh->biases),
        HY_BUF(awh->atoms->progress), HY_MEM(awh->lambdas ? awh->lambdas->comparison.mem : NULL),
        HY_BUF(awh->state), HY_BUF(awh->odds), HY_BUF(awh->latest),
        HY_MEM(awh->lambdas ? awh->lambdas->table.mem : NULL),
        HY_MEM(awh->variables ? awh->variables->samples.mem : NULL), HY_BUF(awh->atoms->sums));
    if (step->flags & HY_STEP_SAMPLE_BIAS)
        queue_learning(awh, stream, step);
    if (awh->variables)
        hy_variables_apply(awh->variables, stream, step);
}

/* A draw of lambda must wait for the energies of the other states. */
static bool draws_lambda(const hy_awh *awh, int flags)
{
    return awh->lambdas && (flags & HY_STEP_SAMPLE_BIAS);
}

static void add_forces(void *self, const hy_step *step)
{
    hy_awh *awh = self;

    if (awh->variables && !draws_lambda(awh, step->flags))
        queue_biases(awh, awh->variables->branch.stream, step);
}

static void join(void *self, const hy_step *step)
{
    hy_awh *awh = self;

    if (draws_lambda(awh, step->flags))
        queue_biases(awh, step->stream, step);
}

/* As late as can be: only the next step needs what was learned. */
static void await_learning(void *self, const hy_step *step)
{
    hy_awh *awh = self;

    if (step->flags & HY_STEP_SAMPLE_BIAS)
        hy_stream_await(step->stream, awh->done);
}

static int64_t next_pause(const void *self, int64_t step)
{
    const hy_awh *awh = self;

    return HY_MIN(next_output(awh, step), awh->has_walkers ? next_update(awh, step) : INT64_MAX);
}

static hy_status explain_failure(const void *self, int item, int age, hy_error *err)
{
    (void)self, (void)age;
    if (item % HY_AWH_FAULTS == HY_AWH_OFF_TARGET)
        return hy_fail(err, HY_UNSTABLE,
                       "awh%d is where no point nearby has a weight in the target",
                       item / HY_AWH_FAULTS + 1);
    return hy_fail(err, HY_UNSTABLE,
                   "the coordinate of awh%d-dim%d is more than 10 standard deviations of its "
                   "umbrella outside its interval. Start inside it, or raise the force constant",
                   item / HY_AWH_FAULTS + 1, item % HY_AWH_FAULTS + 1);
}

static hy_status share(const hy_awh *awh, const hy_walkers *walkers, int bias, double *values,
                       size_t count, hy_error *err)
{
    if (!awh->has_walkers || !walkers->sum)
        return HY_OK;
    return walkers->sum(walkers->context, awh->options->biases[bias].share_group, values, count,
                        err);
}

static hy_status update_together(hy_awh *awh, const hy_commit *steps, hy_error *err)
{
    const hy_awh_plan *plan = &awh->plan;

    HY_TRY(HY_DOWNLOAD(&awh->sums, awh->host_sums, plan->sum_count, err));
    for (int n = 0; n < plan->count; n++)
        HY_TRY(share(awh, &steps->walkers, n, awh->host_sums + plan->biases[n].first_sum,
                     hy_awh_sum_count(&plan->biases[n]), err));
    HY_TRY(HY_UPLOAD(&awh->sums, awh->host_sums, plan->sum_count, err));
    queue_update(awh, steps->stream, -1); /* The device has counted that step as done. */
    return hy_stream_wait(steps->stream, err);
}

/* The words are GROMACS's, which scripts look for. */
static hy_status report_events(hy_awh *awh, const hy_commit *steps, hy_error *err)
{
    static const char *const words[] = {[HY_AWH_COVERED] = "covering",
                                        [HY_AWH_EQUILIBRATED] = "equilibrated histogram",
                                        [HY_AWH_SETTLED] = "out of the initial stage"};
    const int count = awh->plan.count * HY_AWH_EVENTS;

    HY_TRY(HY_DOWNLOAD(&awh->event_steps, awh->host_event_steps, count, err));
    for (int i = 0; i < count; i++) {
        const int64_t step = awh->host_event_steps[i];

        if (step == 0 || step < steps->first)
            continue;
        if (i % HY_AWH_EVENTS == HY_AWH_OVERFLOWED)
            return hy_fail(err, HY_UNSTABLE,
                           "by step %" PRId64 ", the free energies of awh%d span more than 700 kT. "
                           "Sample a smaller region, or lower awh-error-init or awh-dim-diffusion",
                           step, i / HY_AWH_EVENTS + 1);
        if (steps->log)
            fprintf(steps->log, "\nawh%d: %s at t = %g ps.\n", i / HY_AWH_EVENTS + 1,
                    words[i % HY_AWH_EVENTS], hy_time_of_step(awh->plan.system, step));
    }
    return HY_OK;
}

static hy_status prepare_output(hy_awh *awh, const hy_commit *steps, hy_error *err)
{
    const hy_awh_plan *plan = &awh->plan;
    const double time = hy_time_of_step(plan->system, steps->end - 1);
    double *friction = awh->friction;

    HY_TRY(HY_DOWNLOAD(&awh->state, awh->host_state, plan->state_length, err));
    for (int n = 0; n < plan->count; n++) {
        const size_t count = plan->biases[n].grid.points * hy_awh_friction_width(&plan->biases[n]);

        hy_awh_weigh_friction(plan, n, awh->host_state, friction);
        HY_TRY(share(awh, &steps->walkers, n, friction, count, err));
        friction += count;
        if (steps->log && awh->warnings < MOST_WARNINGS)
            awh->warnings += hy_awh_warn_of_gap(plan, n, awh->host_state, time, steps->log);
    }
    return HY_OK;
}

static hy_status commit(void *self, const hy_commit *steps, hy_error *err)
{
    hy_awh *awh = self;

    if (next_update(awh, steps->first) < steps->end) {
        if (awh->has_walkers)
            HY_TRY(update_together(awh, steps, err));
        HY_TRY(report_events(awh, steps, err));
    }
    return next_output(awh, steps->first) < steps->end ? prepare_output(awh, steps, err) : HY_OK;
}

static hy_status add_energy_blocks(const void *self, hy_energy_blocks *frame, hy_error *err)
{
    const hy_awh *awh = self;

    if (next_output(awh, frame->step) != frame->step)
        return HY_OK;
    return hy_awh_add_block(&awh->plan, awh->host_state, awh->friction, frame, err);
}

static hy_status restore(void *self, const hy_restored *restored, hy_error *err)
{
    hy_awh *awh = self;
    const hy_awh_plan *plan = &awh->plan;

    HY_CLEAR_ASYNC(restored->stream, &awh->event_steps, 0, HY_LENGTH(&awh->event_steps));
    if (awh->saved->known) {
        HY_TRY(HY_DOWNLOAD(&awh->state, awh->host_state, plan->state_length, err));
        HY_TRY(hy_awh_resume_state(plan, awh->host_state, err));
    } else {
        HY_TRY(hy_awh_first_state(plan, awh->host_state, awh->host_weights, err));
    }
    return HY_UPLOAD(&awh->state, awh->host_state, plan->state_length, err);
}

const hy_module hy_awh_module = {
    .name = "AWH",
    .size = sizeof(hy_awh),
    .follows_ids = true,
    .mts_group = HY_MTS_PULL,
    .unsupported = unsupported,
    .unsupported_with = unsupported_with,
    .with_domains = HY_ON_LEADER,
    .is_used = is_used,
    .init = init,
    .release = release,
    .add_flags = add_flags,
    .queue = {[HY_PHASE_FORCES] = add_forces,
              [HY_PHASE_JOIN] = join,
              [HY_PHASE_AFTER_MOVE] = await_learning},
    .next_pause = next_pause,
    .explain_failure = explain_failure,
    .commit = commit,
    .add_energy_blocks = add_energy_blocks,
    .restore = restore,
};

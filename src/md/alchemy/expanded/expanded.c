#include "md/alchemy/expanded/expanded.h"

#include "base/alloc.h"
#include "formats/cpt_arrays.h"
#include "md/alchemy/expanded/ensemble.h"
#include "md/alchemy/expanded/log.h"
#include "md/alchemy/lambdas.h"
#include "md/forces/field/energy.h"
#include "md/motion/integrate/coupling.h"

#include <inttypes.h>
#include <string.h>

HY_SOURCE(expanded);

_Static_assert(HY_METROPOLIZED_GIBBS == (int)HY_MOVE_METROPOLIZED_GIBBS &&
                   HY_BY_WEIGHTED_WL == (int)HY_WEIGHTS_WEIGHTED_WANG_LANDAU &&
                   HY_AT_RATIO == (int)HY_END_BY_RATIO,
               "the kernel numbers the choices as the input does");

typedef struct {
    const hy_system *system;
    const hy_expanded_options *options;
    hy_lambdas *lambdas;
    hy_coupling *coupling;
    hy_ensemble_settings settings;
    hy_kernel *move, *set_temperature, *record;
    hy_double_buffer temperatures, work;

    hy_double_buffer state;
    const hy_state_info *saved;
    double *copy; /* On the host; current after a step with the transition matrices. */
    hy_long_buffer equilibrated_at;
    int64_t *fetched_step; /* Pinned, as are the records. */

    int width; /* Of a record: the state without its matrices. */
    hy_double_buffer records;
    double *fetched;
    const double *selected;
} hy_expanded;

static bool is_used(const hy_system *system)
{
    return system->hamiltonian.expanded.active;
}

static const char *unsupported_in_tempering(const hy_system *system)
{
    const hy_thermostat_options *thermostat = &system->protocol.thermostat;
    const hy_barostat_options *barostat = &system->protocol.barostat;

    if (system->protocol.integrator != HY_INTEGRATOR_MD_VV || thermostat->type == HY_TCOUPL_NO ||
        barostat->type == HY_PCOUPL_MTTK)
        return "simulated-tempering without md-vv and a thermostat, or with pcoupl = mttk";
    for (int g = 0; g < thermostat->group_count; g++)
        if (thermostat->groups[g].annealing != HY_ANNEALING_NO)
            return "simulated-tempering with annealing";
    for (int i = 0; i < 9 && barostat->type != HY_PCOUPL_NO; i++)
        if (barostat->geometry == HY_PCOUPLTYPE_SURFACE_TENSION ||
            barostat->pressure[i / 3][i % 3] != (i % 4 == 0 ? barostat->pressure[2][2] : 0))
            return "simulated-tempering without one ref-p for all axes";
    return NULL;
}

static const char *unsupported(const hy_system *system)
{
    const hy_expanded_options *o = &system->hamiltonian.expanded;
    const bool by_ratios = o->scheme != HY_WEIGHTS_FIXED && !hy_is_wang_landau(o->scheme);

    if (!is_used(system))
        return NULL;
    if (!hy_is_verlet(system) || !hy_has_lambdas(system))
        return "an expanded ensemble without velocity Verlet, or without lambda states";
    if (hy_awh_moves_lambda(system))
        return "an expanded ensemble with AWH along lambda";
    if (by_ratios && o->c_range > (system->hamiltonian.fep.lambda_count - 1) / 2)
        return "a weight-c-range of half the number of states or more";
    return hy_is_tempered(system) ? unsupported_in_tempering(system) : NULL;
}

static const char *unsupported_with(const hy_system *system, hy_special_use use)
{
    (void)use;
    return hy_is_tempered(system) ? "simulated-tempering" : "free-energy = expanded";
}

static hy_ensemble_settings settings_of(const hy_system *system)
{
    const hy_expanded_options *o = &system->hamiltonian.expanded;
    const double limits[] = {[HY_END_BY_DELTA] = o->end_delta,
                             [HY_END_BY_VISITS] = o->end_visits,
                             [HY_END_BY_STEPS] = o->end_steps,
                             [HY_END_BY_SAMPLES] = o->end_samples,
                             [HY_END_BY_RATIO] = o->end_ratio};

    return (hy_ensemble_settings){.seed = o->seed,
                                  .temperature = o->temperature,
                                  .wl_delta = o->wl_delta,
                                  .wl_scale = o->wl_scale,
                                  .wl_ratio = o->wl_ratio,
                                  .end_limit = limits[o->end],
                                  .states = system->hamiltonian.fep.lambda_count,
                                  .tempered = hy_is_tempered(system),
                                  .move = o->move,
                                  .repeats = o->repeats,
                                  .gibbs_range = o->gibbs_range,
                                  .forced_samples = o->forced_samples,
                                  .scheme = o->scheme,
                                  .wl_one_over_t = o->wl_one_over_t,
                                  .c_range = o->c_range,
                                  .minvar_samples = o->minvar_samples,
                                  .end = o->end};
}

static hy_status allocate(hy_expanded *e, hy_device *dev, hy_error *err)
{
    const int states = e->settings.states;
    const size_t length = (size_t)hy_expanded_start(HY_EXPANDED_PARTS, states);

    e->width = hy_expanded_start(HY_UP_SUMS, states);
    if (e->settings.tempered)
        HY_TRY(HY_ALLOC_FROM(dev, &e->temperatures, e->options->temperatures, states, err));
    HY_TRY(HY_ALLOC(dev, &e->work, 2 * (size_t)states, err));
    HY_TRY(HY_ALLOC(dev, &e->state, length, err));
    HY_TRY(HY_NEW(&e->copy, length, err));
    HY_TRY(HY_ALLOC(dev, &e->equilibrated_at, 1, err));
    HY_TRY(HY_NEW_PINNED(dev, &e->fetched_step, 1, err));
    HY_TRY(HY_ALLOC(dev, &e->records, (size_t)HY_MAX_RECORDS * e->width, err));
    return HY_NEW_PINNED(dev, &e->fetched, (size_t)HY_MAX_RECORDS * e->width, err);
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    hy_registry *registry = setup->registry;
    hy_device *dev = setup->atoms->dev;
    const hy_source *source = &hy_source_expanded;
    hy_expanded *e = self;

    *e = (hy_expanded){.system = setup->system,
                       .options = &setup->system->hamiltonian.expanded,
                       .lambdas = hy_find_part(registry, HY_LAMBDAS),
                       .coupling = setup->coupling,
                       .settings = settings_of(setup->system)};
    e->settings.field_term = hy_find_term(registry, HY_FIELD_ENERGY);
    HY_TRY(allocate(e, dev, err));
    e->saved = hy_register_state(
        registry, (hy_array){HY_STATE_EXPANDED, HY_DOUBLES, HY_LENGTH(&e->state), NULL},
        e->state.mem, HY_STATE_OF_ENSEMBLE);
    hy_register_snapshot(registry, e->equilibrated_at.mem);
    if (e->settings.tempered)
        hy_register_snapshot(registry, e->coupling->device_settings.mem);
    HY_TRY(hy_kernel_get(dev, source, "hy_move_state", NULL, &e->move, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_set_temperature", NULL, &e->set_temperature, err));
    return hy_kernel_get(dev, source, "hy_record_weights", NULL, &e->record, err);
}

static void release(void *self)
{
    hy_expanded *e = self;

    HY_FREE(&e->temperatures);
    HY_FREE(&e->work);
    HY_FREE(&e->state);
    HY_FREE(&e->equilibrated_at);
    HY_FREE(&e->records);
    hy_pinned_free(e->coupling->atoms->dev, e->fetched_step);
    hy_pinned_free(e->coupling->atoms->dev, e->fetched);
    free(e->copy);
}

static int add_flags(const void *self, int64_t step, int flags)
{
    const hy_expanded *e = self;

    if (step % e->options->interval != 0 || step == e->system->protocol.first_step)
        return flags;
    return flags | HY_STEP_MOVE_LAMBDA | HY_STEP_ENERGIES | HY_STEP_PRESSURE | HY_STEP_KINETIC;
}

static void queue_move(void *self, const hy_step *step)
{
    const hy_expanded *e = self;
    const hy_coupling *c = e->coupling;

    if (step->flags & HY_STEP_MOVE_LAMBDA)
        HY_LAUNCH(step->stream, e->move, hy_grid_for(c->atoms->dev, 1, HY_GPU_LANES),
                  HY_VAL(e->settings), HY_INT(step->offset), HY_BUF(c->atoms->progress),
                  HY_BUF(c->atoms->box), HY_BUF(c->atoms->sums), HY_BUF(e->temperatures),
                  HY_BUF(e->lambdas->comparison), HY_BUF(e->work), HY_BUF(e->state),
                  HY_BUF(e->lambdas->table), HY_BUF(e->equilibrated_at), HY_BUF(c->device_settings),
                  HY_BUF(c->state), HY_BUF(c->factors));
}

static void queue_record(void *self, const hy_step *step)
{
    const hy_expanded *e = self;
    const hy_atoms *a = e->coupling->atoms;

    HY_LAUNCH(step->stream, e->record, hy_grid_for(a->dev, e->width, HY_GPU_LANES),
              HY_INT(e->width), HY_BUF(a->progress), HY_BUF(e->state), HY_BUF(e->records));
}

/* The matrices are too large to record. */
static int64_t next_pause(const void *self, int64_t step)
{
    const hy_expanded *e = self;

    return hy_next_multiple(HY_MAX(step, 1), e->options->matrix_interval);
}

static void fetch(void *self, hy_stream *stream, int steps, int records)
{
    hy_expanded *e = self;

    (void)steps;
    HY_DOWNLOAD_ASYNC(stream, &e->equilibrated_at, 0, e->fetched_step, 1);
    if (records > 0)
        HY_DOWNLOAD_ASYNC(stream, &e->records, 0, e->fetched, (size_t)records * e->width);
}

static hy_status commit(void *self, const hy_commit *steps, hy_error *err)
{
    hy_expanded *e = self;

    if (steps->log && *e->fetched_step >= steps->first)
        fprintf(steps->log, "\nStep %" PRId64 ": Weights have equilibrated, using criteria: %s\n",
                *e->fetched_step, hy_weights_end_name(e->options->end));
    if (next_pause(e, steps->first) < steps->end)
        return HY_DOWNLOAD(&e->state, e->copy, HY_LENGTH(&e->state), err);
    return HY_OK;
}

static void select_record(void *self, int record, const hy_md_energies *energies)
{
    hy_expanded *e = self;

    (void)energies;
    e->selected = e->fetched + (size_t)record * e->width;
}

static void write_log(const void *self, int64_t step, FILE *to)
{
    const hy_expanded *e = self;

    hy_log_weights(e->system, e->selected, e->lambdas->sample.state, to);
    if (next_pause(e, step) == step)
        hy_log_transitions(e->system, e->copy, to);
}

static hy_status start_afresh(hy_expanded *e, hy_error *err)
{
    const hy_expanded_options *o = e->options;
    const int states = e->settings.states;
    const double *given[HY_EXPANDED_PARTS] = {[HY_VISITS] = o->counts,
                                              [HY_WL_HISTOGRAM] = o->histogram,
                                              [HY_WEIGHTS] = o->weights,
                                              [HY_FREE_ENERGIES] = o->weights};

    memset(e->copy, 0, e->width * sizeof *e->copy);
    for (int part = 0; part < HY_EXPANDED_PARTS; part++)
        if (given[part])
            memcpy(e->copy + hy_expanded_start(part, states), given[part],
                   states * sizeof *e->copy);
    e->copy[hy_expanded_start(HY_WL_DELTA, states)] = o->wl_delta;
    return HY_UPLOAD(&e->state, e->copy, e->width, err);
}

static hy_status restore(void *self, const hy_restored *restored, hy_error *err)
{
    hy_expanded *e = self;
    const int64_t never = INT64_MIN;

    if (!e->saved->known)
        HY_TRY(start_afresh(e, err));
    if (e->settings.tempered)
        HY_LAUNCH(restored->stream, e->set_temperature, (hy_grid){.groups = {1}},
                  HY_BUF(e->temperatures), HY_BUF(e->lambdas->table),
                  HY_BUF(e->coupling->device_settings));
    return HY_UPLOAD(&e->equilibrated_at, &never, 1, err);
}

const hy_module hy_expanded_module = {
    .name = "expanded ensemble",
    .size = sizeof(hy_expanded),
    .follows_ids = true,
    .unsupported = unsupported,
    .unsupported_with = unsupported_with,
    .with_domains = HY_ON_LEADER,
    .is_used = is_used,
    .init = init,
    .release = release,
    .add_flags = add_flags,
    .queue = {[HY_PHASE_FULL_STEP] = queue_move, [HY_PHASE_RECORD] = queue_record},
    .next_pause = next_pause,
    .fetch = fetch,
    .commit = commit,
    .select = select_record,
    .write_log = write_log,
    .restore = restore,
};

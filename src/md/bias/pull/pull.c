#include "md/bias/pull/pull.h"

#include "base/alloc.h"
#include "md/alchemy/lambdas.h"
#include "md/bias/pull/averages.h"
#include "md/bias/pull/constraints.h"
#include "md/bias/pull/series.h"
#include "md/motion/integrate/coupling.h"

HY_SOURCE(pull);

typedef struct {
    hy_variables variables;
    hy_pull_constraints constraints;
    hy_pull_averages averages;
    bool has_external_potential; /* Whose method then applies the forces. */
    int term;
    hy_kernel *add_potentials; /* NULL if there are none. */
    HY_BUFFER(hy_pull_potential) potentials;
    hy_lambda_path path;
    hy_double_buffer lambdas; /* The table of hy_lambdas, or none. */
} hy_pull;

static bool has_type(const hy_system *system, hy_pull_type type)
{
    for (int n = 0; n < system->hamiltonian.pull.coord_count; n++)
        if (system->hamiltonian.pull.coords[n].type == type)
            return true;
    return false;
}

static const char *unsupported(const hy_system *system)
{
    const char *found = hy_variables_unsupported(system);

    return found ? found : hy_pull_constraints_unsupported(system);
}

static const char *unsupported_with(const hy_system *system, hy_special_use use)
{
    const hy_pull_options *options = &system->hamiltonian.pull;

    return use == HY_WITH_RERUN && (options->xout_average || options->fout_average)
               ? "pull-xout-average or pull-fout-average"
               : NULL;
}

static bool is_used(const hy_system *system)
{
    return system->hamiltonian.pull.coord_count > 0;
}

static bool has_potential(const hy_pull_coord *in)
{
    return in->type != HY_PULL_CONSTRAINT && in->type != HY_PULL_EXTERNAL_POTENTIAL;
}

static hy_pull_potential potential_of(const hy_system *system, const hy_pull_coord *in)
{
    const float change = hy_has_free_energy(system) ? (float)(in->k_b - in->k) : 0;

    if (!has_potential(in))
        return (hy_pull_potential){0};
    if (in->type == HY_PULL_CONSTANT_FORCE)
        return (hy_pull_potential){.slope = (float)in->k, .slope_change = change};
    return (hy_pull_potential){.k = (float)in->k,
                               .k_change = change,
                               .flat_below = in->type == HY_PULL_FLAT_BOTTOM,
                               .flat_above = in->type == HY_PULL_FLAT_BOTTOM_HIGH};
}

static hy_status upload_potentials(hy_pull *pull, const hy_setup *setup, hy_error *err)
{
    const hy_pull_options *options = &setup->system->hamiltonian.pull;
    hy_device *dev = setup->atoms->dev;
    hy_pull_potential *potentials;
    bool any = false;

    HY_TRY(HY_NEW(&potentials, options->coord_count, err));
    for (int n = 0; n < options->coord_count; n++) {
        potentials[n] = potential_of(setup->system, &options->coords[n]);
        any |= has_potential(&options->coords[n]);
    }

    const hy_status status =
        HY_ALLOC_FROM(dev, &pull->potentials, potentials, options->coord_count, err);

    free(potentials);
    if (status != HY_OK || !any)
        return status;
    pull->term = hy_register_energy(setup->registry, HY_F_COM_PULL);
    return hy_kernel_get(dev, &hy_source_pull, "hy_pull_potentials", NULL, &pull->add_potentials,
                         err);
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    const hy_lambdas *lambdas = hy_find_part(setup->registry, HY_LAMBDAS);
    hy_pull *pull = self;

    pull->path = lambdas ? lambdas->path : (hy_lambda_path){.state = -1};
    pull->lambdas.mem = lambdas ? lambdas->table.mem : NULL;
    pull->has_external_potential = has_type(setup->system, HY_PULL_EXTERNAL_POTENTIAL);
    HY_TRY(hy_variables_init(&pull->variables, setup, err));
    HY_TRY(hy_pull_constraints_init(&pull->constraints, &pull->variables,
                                    setup->coupling->groups.mem, err));
    HY_TRY(hy_pull_averages_init(&pull->averages, setup, err));
    return upload_potentials(pull, setup, err);
}

static void release(void *self)
{
    hy_pull *pull = self;

    HY_FREE(&pull->potentials);
    hy_pull_averages_release(&pull->averages);
    hy_pull_constraints_release(&pull->constraints);
    hy_variables_release(&pull->variables);
}

static void add_forces(void *self, const hy_step *step)
{
    hy_pull *pull = self;
    hy_variables *v = &pull->variables;
    const hy_atoms *a = v->atoms;

    hy_variables_measure(v, step);
    if (!pull->add_potentials)
        return;
    HY_LAUNCH(v->branch.stream, pull->add_potentials, hy_grid_for(a->dev, v->count, HY_GPU_LANES),
              HY_INT(v->count), HY_INT(step->offset), HY_INT(step->quantities != HY_COMPUTE_FORCES),
              HY_INT(pull->term), HY_VAL(pull->path), HY_BUF(pull->lambdas), HY_BUF(v->coordinates),
              HY_BUF(pull->potentials), HY_BUF(a->progress), HY_BUF(v->samples), HY_BUF(a->sums));
    if (!pull->has_external_potential)
        hy_variables_apply(v, v->branch.stream, step);
}

static void join(void *self, const hy_step *step)
{
    hy_pull *pull = self;

    hy_variables_join(&pull->variables, step);
}

static void constrain_move(void *self, const hy_step *step)
{
    hy_pull *pull = self;

    hy_pull_constrain_move(&pull->constraints, step);
}

static void constrain_positions(void *self, const hy_step *step)
{
    hy_pull *pull = self;

    hy_pull_constrain_start(&pull->constraints, step->stream, true);
}

static void constrain_velocities(void *self, const hy_step *step)
{
    hy_pull *pull = self;

    hy_pull_constrain_start(&pull->constraints, step->stream, false);
}

static void fetch(void *self, hy_stream *stream, int steps, int records)
{
    hy_pull *pull = self;

    (void)records;
    hy_variables_fetch(&pull->variables, stream, steps);
}

static hy_status explain_failure(const void *self, int coordinate, int age, hy_error *err)
{
    const hy_pull *pull = self;

    return hy_variables_explain_failure(&pull->variables, coordinate, age, err);
}

static hy_status commit(void *self, const hy_commit *steps, hy_error *err)
{
    hy_pull *pull = self;

    (void)err;
    hy_pull_average(&pull->averages, &pull->variables, steps);
    return HY_OK;
}

const hy_pull_sample *hy_pull_samples(const void *module, int age)
{
    const hy_pull *pull = module;

    return pull->variables.fetched + (size_t)age * pull->variables.count;
}

static hy_status restore(void *self, const hy_restored *state, hy_error *err)
{
    hy_pull *pull = self;

    return hy_variables_restore(&pull->variables, state, err);
}

const hy_module hy_pull_module = {
    .name = "pulling",
    .size = sizeof(hy_pull),
    .follows_ids = true,
    .mts_group = HY_MTS_PULL,
    .series = {&hy_pull_position_series, &hy_pull_force_series},
    .unsupported = unsupported,
    .unsupported_with = unsupported_with,
    .with_domains = HY_ON_LEADER,
    .is_used = is_used,
    .init = init,
    .release = release,
    .queue = {[HY_PHASE_FIRST_POSITIONS] = constrain_positions,
              [HY_PHASE_FIRST_VELOCITIES] = constrain_velocities,
              [HY_PHASE_FORCES] = add_forces,
              [HY_PHASE_JOIN] = join,
              [HY_PHASE_AFTER_MOVE] = constrain_move},
    .fetch = fetch,
    .explain_failure = explain_failure,
    .commit = commit,
    .restore = restore,
};

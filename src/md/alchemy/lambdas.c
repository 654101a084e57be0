#include "md/alchemy/lambdas.h"

#include "base/alloc.h"
#include "formats/cpt_arrays.h"

HY_SOURCE(alchemy);

static bool varies(const hy_fep_options *fep, hy_lambda_kind kind)
{
    for (int state = 1; state < fep->lambda_count; state++)
        if (fep->lambdas[kind][state] != fep->lambdas[kind][0])
            return true;
    return false;
}

static const char *unsupported(const hy_system *system)
{
    const hy_fep_options *fep = &system->hamiltonian.fep;
    const bool dynamics = !hy_is_minimiser(system);
    const int sample_interval = system->protocol.output.sample_interval;

    if (!hy_has_lambdas(system))
        return NULL;
    if (dynamics && fep->nstdhdl > 0 &&
        (sample_interval <= 0 || fep->nstdhdl % sample_interval != 0))
        return "an nstdhdl that is no multiple of nstcalcenergy";
    if (fep->lambda_count > HY_MOST_LAMBDA_STATES)
        return "more than 1000 lambda states";
    if (!hy_lambda_moves(system))
        return NULL;

    const hy_perturbations found = hy_find_perturbations(system);

    if (fep->delta_lambda != 0)
        return "delta-lambda with AWH along lambda or an expanded ensemble";
    if (found.masses && varies(fep, HY_LAMBDA_MASS))
        return "moves among states whose masses differ; set all mass-lambdas to 0";
    if (found.constraints && varies(fep, HY_LAMBDA_BONDED))
        return "moves among states whose constraints differ in length";
    return NULL;
}

static hy_status prepare_moves(hy_lambdas *l, hy_registry *registry, hy_error *err)
{
    hy_device *dev = l->atoms->dev;

    l->path.state = HY_MOVING_STATE;
    l->saved = hy_register_state(registry, (hy_array){HY_STATE_LAMBDA, HY_DOUBLES, 1, NULL},
                                 l->table.mem, HY_STATE_OF_ENSEMBLE);
    HY_TRY(HY_ALLOC(dev, &l->comparison, l->path.states, err));
    HY_TRY(HY_ALLOC(dev, &l->states, HY_MAX_RECORDS, err));
    if (hy_leads(l->atoms->domain))
        HY_TRY(HY_NEW_PINNED(dev, &l->fetched, HY_MAX_RECORDS, err));
    HY_TRY(hy_sharing_init(
        &l->of_leader, l->atoms, HY_ANNOUNCE,
        (hy_span[HY_MAX_SPANS]){{l->table.mem, 0, HY_LISTED_LAMBDAS * sizeof(double)}}, err));
    return hy_kernel_get(dev, &hy_source_alchemy, "hy_advance_state", NULL, &l->advance, err);
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    const hy_fep_options *fep = &setup->system->hamiltonian.fep;
    const size_t states = (size_t)fep->lambda_count;
    hy_lambdas *l = self;

    *l = (hy_lambdas){
        .system = setup->system, .atoms = setup->atoms, .path = hy_lambda_path_of(setup->system)};
    l->sample.state = l->path.state;
    HY_TRY(HY_NEW(&l->sample.difference, states, err));
    HY_TRY(HY_ALLOC(l->atoms->dev, &l->table, HY_LISTED_LAMBDAS + HY_LAMBDA_KINDS * states, err));
    for (size_t kind = 0; kind < HY_LAMBDA_KINDS && states > 0; kind++)
        HY_TRY(hy_mem_write(l->table.mem, HY_LISTED_LAMBDAS + kind * states, fep->lambdas[kind],
                            states, sizeof(double), err));
    hy_register_part(setup->registry, HY_LAMBDAS, l);
    if (hy_lambda_moves(l->system))
        HY_TRY(prepare_moves(l, setup->registry, err));
    l->source = (hy_lambda_source){l->path, l->table};
    hy_register_part(setup->registry, HY_LAMBDA_SOURCE, &l->source);
    return HY_OK;
}

static void release(void *self)
{
    hy_lambdas *l = self;

    HY_FREE(&l->table);
    HY_FREE(&l->comparison);
    HY_FREE(&l->states);
    hy_pinned_free(l->atoms->dev, l->fetched);
    free(l->sample.difference);
}

/* Steps that move have energies, so this follows every move. */
static void queue_record(void *self, const hy_step *step)
{
    const hy_lambdas *l = self;

    if (l->advance)
        HY_LAUNCH(step->stream, l->advance, (hy_grid){.groups = {1}}, HY_BUF(l->atoms->progress),
                  HY_BUF(l->table), HY_BUF(l->states));
    hy_share(&l->of_leader, step->stream);
}

/* Only the leader's state is restored, and a search follows that. */
static void announce(void *self, const hy_step *step)
{
    const hy_lambdas *l = self;

    hy_share(&l->of_leader, step->stream);
}

static void fetch(void *self, hy_stream *stream, int steps, int records)
{
    hy_lambdas *l = self;

    (void)steps;
    if (l->advance && records > 0)
        HY_DOWNLOAD_ASYNC(stream, &l->states, 0, l->fetched, records);
}

static void select_record(void *self, int record, const hy_md_energies *energies)
{
    hy_lambdas *l = self;

    (void)energies;
    if (l->advance)
        l->sample.state = l->fetched[record];
}

static hy_status restore(void *self, const hy_restored *restored, hy_error *err)
{
    const hy_lambdas *l = self;
    double state = l->system->hamiltonian.fep.init_lambda_state;

    (void)restored;
    if (!l->saved)
        return HY_OK;
    if (l->saved->known)
        HY_TRY(HY_DOWNLOAD(&l->table, &state, 1, err));
    if (!(state >= 0 && state < l->path.states))
        return hy_fail(err, HY_INVALID, "the lambda state is %g, and the input has %d states",
                       state, l->path.states);

    const double both[] = {[HY_THIS_STATE] = state, [HY_NEXT_STATE] = state};

    return HY_UPLOAD(&l->table, both, HY_COUNT(both), err);
}

const hy_module hy_lambdas_module = {
    .name = "lambdas",
    .size = sizeof(hy_lambdas),
    .follows_ids = true,
    .unsupported = unsupported,
    .with_domains = HY_ON_EACH_DOMAIN,
    .is_used = hy_has_lambdas,
    .init = init,
    .release = release,
    .queue = {[HY_PHASE_BEFORE_SEARCH] = announce, [HY_PHASE_RECORD] = queue_record},
    .fetch = fetch,
    .select = select_record,
    .restore = restore,
};

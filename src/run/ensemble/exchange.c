#include "run/ensemble/exchange.h"

#include "base/alloc.h"
#include "md/forces/alchemy/input.h"
#include "run/checkpoint/state.h"
#include "run/ensemble/digest.h"
#include "run/ensemble/swaps.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A state in one piece. Its pointers mean nothing to the receiver. */
typedef struct {
    hy_md_state state;
    float x_then_v[][3];
} packet;

struct hy_exchange {
    hy_run *run;
    hy_swaps swaps;
    packet *outgoing, *incoming;
    size_t packet_size;
};

static hy_status check_input(const hy_mdp *mdp, hy_error *err)
{
    if (hy_has_free_energy(mdp) && mdp->fep.delta_lambda != 0)
        return hy_fail(err, HY_INVALID, "replica exchange needs delta-lambda = 0");
    if (hy_is_minimiser(mdp) || mdp->tc_group_count == 0 ||
        (mdp->tcoupl == HY_TCOUPL_NO && mdp->integrator != HY_INTEGRATOR_SD))
        return hy_fail(err, HY_INVALID, "replica exchange needs dynamics with a thermostat");
    if (mdp->tcoupl == HY_TCOUPL_BERENDSEN || mdp->tcoupl == HY_TCOUPL_YES)
        return hy_fail(err, HY_INVALID,
                       "replica exchange needs the right distribution of energies, which tcoupl = "
                       "berendsen does not give; use v-rescale");
    for (int g = 0; g < mdp->tc_group_count; g++) {
        const hy_temperature_group *group = &mdp->tc_groups[g];

        if (group->annealing != HY_ANNEALING_NO || group->ref_t != mdp->tc_groups[0].ref_t ||
            group->ref_t <= 0)
            return hy_fail(err, HY_INVALID,
                           "replica exchange needs one constant, positive ref-t for all groups");
    }
    return HY_OK;
}

/* The mean over the axes that can move. */
static double reference_pressure(const hy_mdp *mdp)
{
    double sum = 0;
    int axes = 0;

    if (mdp->pcoupltype == HY_PCOUPLTYPE_SURFACE_TENSION)
        return mdp->ref_p[2][2];
    for (int i = 0; i < 3; i++)
        if (mdp->compressibility[i][i] != 0) {
            sum += mdp->ref_p[i][i];
            axes++;
        }
    return sum / HY_MAX(axes, 1);
}

/* -1 if the input names none. */
static int lambda_state_of(const hy_mdp *mdp)
{
    return hy_has_free_energy(mdp) ? hy_lambda_path_of(&mdp->fep).state : -1;
}

static hy_status check_lambda_states(const hy_run *run, const hy_team_report *all, hy_error *err)
{
    const double *bonded = run->tpr->mdp.fep.lambdas[HY_LAMBDA_BONDED];
    const bool constraints = hy_find_perturbations(run->tpr).constraints;

    if (run->options->directory_count > HY_MAX_LAMBDA_REPLICAS)
        return hy_fail(err, HY_UNSUPPORTED, "at most %d replicas can exchange lambda states",
                       HY_MAX_LAMBDA_REPLICAS);
    for (int i = 1; i < run->options->directory_count; i++)
        if (constraints && bonded[all[i].lambda_state] != bonded[all[0].lambda_state])
            return hy_fail(err, HY_UNSUPPORTED,
                           "replicas whose constraints differ in length cannot exchange: no "
                           "configuration fits both");
    return HY_OK;
}

/* Every replica reaches the same verdict, so none touches its files if any is unfit. */
static hy_status check_replicas(const hy_run_options *options, const hy_team_report *all,
                                bool in_lambda, hy_error *err)
{
    for (int i = 1; i < options->directory_count; i++) {
        const char *a = options->directories[i - 1], *b = options->directories[i];

        /* A swap is judged by the energies that each replica computes for itself. */
        if (all[i].system != all[0].system)
            return hy_fail(err, HY_UNSUPPORTED,
                           "%s and %s differ in their atoms, force field, cut-offs, restraints, "
                           "pulling or lambdas; only ref-t, ref-p and init-lambda-state may differ",
                           a, b);
        if (all[i].protocol != all[0].protocol)
            return hy_fail(err, HY_INVALID,
                           "%s and %s differ in their integrator, tcoupl, tc-grps or pcoupl", a, b);
        if (all[i].step != all[0].step || all[i].last_step != all[0].last_step)
            return hy_fail(err, HY_INVALID,
                           "%s runs from step %" PRId64 " to %" PRId64 ", but %s from %" PRId64
                           " to %" PRId64,
                           a, all[0].step, all[0].last_step, b, all[i].step, all[i].last_step);
        if (!in_lambda && all[i].temperature <= all[i - 1].temperature)
            return hy_fail(err, HY_INVALID,
                           "list the replicas by rising temperature: %s is at %g K, and %s at %g K",
                           a, all[i - 1].temperature, b, all[i].temperature);
    }
    return HY_OK;
}

static hy_status introduce(hy_exchange *exchange, hy_error *err)
{
    const hy_run *run = exchange->run;
    const hy_run_options *options = run->options;
    const hy_mdp *mdp = &run->tpr->mdp;
    const hy_team_report mine = {.step = run->first_step,
                                 .last_step = run->last_step,
                                 .seed = mdp->ld_seed,
                                 .system = hy_digest_energy_function(run->tpr),
                                 .protocol = hy_digest_protocol(mdp),
                                 .lambda_state = lambda_state_of(mdp),
                                 .temperature = mdp->tc_groups[0].ref_t,
                                 .pressure = reference_pressure(mdp)};
    const hy_team_report *all;
    hy_swaps *swaps = &exchange->swaps;

    HY_TRY(hy_team_meet(run->member.team, run->member.index, &mine, &all, err));
    for (int i = 0; i < options->directory_count; i++)
        swaps->in_lambda |= all[i].lambda_state != all[0].lambda_state;
    HY_TRY(check_replicas(options, all, swaps->in_lambda, err));
    if (swaps->in_lambda)
        HY_TRY(check_lambda_states(run, all, err));
    swaps->count = options->directory_count;
    swaps->own = run->member.index;
    swaps->interval = options->exchange_interval;
    swaps->seed = options->exchange_seed == -1 ? all[0].seed : options->exchange_seed;
    swaps->random_trials = options->random_exchanges;
    swaps->constant_pressure = mdp->pcoupl != HY_PCOUPL_NO;
    for (int i = 0; i < swaps->count; i++) {
        swaps->temperature[i] = all[i].temperature;
        swaps->pressure[i] = all[i].pressure;
        swaps->lambda_state[i] = all[i].lambda_state;
    }
    return HY_OK;
}

hy_status hy_exchange_create(hy_run *run, hy_exchange **out, hy_error *err)
{
    HY_TRY(check_input(&run->tpr->mdp, err));
    HY_TRY(HY_NEW(out, 1, err));
    hy_exchange *exchange = *out;

    exchange->run = run;
    exchange->packet_size =
        sizeof(packet) + 2 * (size_t)run->tpr->topology.atom_count * sizeof(float[3]);
    exchange->outgoing = hy_allocate(1, exchange->packet_size, err);
    exchange->incoming = hy_allocate(1, exchange->packet_size, err);
    if (!exchange->outgoing || !exchange->incoming)
        return HY_NO_MEMORY;
    return introduce(exchange, err);
}

void hy_exchange_destroy(hy_exchange *exchange)
{
    if (!exchange)
        return;
    free(exchange->outgoing);
    free(exchange->incoming);
    free(exchange);
}

bool hy_exchange_meets(const hy_exchange *exchange, int64_t step)
{
    return hy_is_multiple(step, exchange->swaps.interval) ||
           hy_is_multiple(step, HY_STEPS_BETWEEN_MEETINGS);
}

hy_status hy_exchange_agree(hy_exchange *exchange, hy_wishes *wishes, hy_error *err)
{
    const hy_member *member = &exchange->run->member;
    const hy_team_report *all;

    HY_TRY(
        hy_team_meet(member->team, member->index, &(hy_team_report){.wishes = *wishes}, &all, err));
    for (int i = 0; i < exchange->swaps.count; i++) {
        wishes->stop |= all[i].wishes.stop;
        wishes->checkpoint |= all[i].wishes.checkpoint;
    }
    return HY_OK;
}

static void pack(const hy_run *run, packet *to)
{
    const size_t atoms = (size_t)run->tpr->topology.atom_count;

    to->state = run->state;
    memcpy(to->x_then_v, run->state.x, atoms * sizeof *run->state.x);
    memcpy(to->x_then_v + atoms, run->state.v, atoms * sizeof *run->state.v);
}

/* Scales what moves from the sender's temperature to this one's. */
static void unpack(const packet *from, double temperature_ratio, hy_run *run)
{
    const size_t atoms = (size_t)run->tpr->topology.atom_count;
    const float scale = (float)sqrt(temperature_ratio);
    hy_md_state state = from->state;

    state.x = run->state.x;
    state.v = run->state.v;
    memcpy(state.x, from->x_then_v, atoms * sizeof *state.x);
    for (size_t atom = 0; atom < atoms; atom++)
        for (int d = 0; d < 3; d++)
            state.v[atom][d] = scale * from->x_then_v[atoms + atom][d];
    state.has_kinetic = false;
    run->state = state;
}

/* dEkin/dlambda, at the velocities that would move. */
static double kinetic_slope(const hy_run *run)
{
    const hy_topology *top = &run->tpr->topology;
    double slope = 0;

    for (int i = 0; i < top->atom_count; i++) {
        const hy_atom *atom = hy_topology_atom(top, i).atom;
        const float *v = run->state.v[i];

        slope += 0.5 * (atom->mass_b - atom->mass) * (v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    }
    return slope;
}

/* Velocities are scaled to the new temperature but not to new masses, so those change the energy.
 */
static void measure_foreign(const hy_exchange *exchange, double *foreign)
{
    const hy_run *run = exchange->run;
    const hy_swaps *swaps = &exchange->swaps;
    const double *difference = hy_md_describe(run->md)->lambda_sample->difference;
    const double *mass_lambda = run->tpr->mdp.fep.lambdas[HY_LAMBDA_MASS];
    const double slope = hy_find_perturbations(run->tpr).masses ? kinetic_slope(run) : 0;
    const int own = swaps->lambda_state[swaps->own];

    for (int i = 0; i < swaps->count; i++) {
        const int state = swaps->lambda_state[i];
        const double heating = swaps->temperature[i] / swaps->temperature[swaps->own];

        foreign[i] = difference[state] + (mass_lambda[state] - mass_lambda[own]) * slope * heating;
    }
}

/* The energy is that of the very positions that move. */
static hy_status attempt(hy_exchange *exchange, bool *swapped, hy_error *err)
{
    hy_run *run = exchange->run;
    hy_swaps *swaps = &exchange->swaps;
    const int64_t step = run->state.step;
    hy_md_energies energies;
    const hy_team_report *all;

    HY_TRY(hy_md_evaluate(run->md, &energies, err));
    hy_team_report mine = {.potential = energies.potential,
                           .volume = energies.box[0][0] * energies.box[1][1] * energies.box[2][2]};

    if (swaps->in_lambda)
        measure_foreign(exchange, mine.foreign);
    HY_TRY(hy_team_meet(run->member.team, swaps->own, &mine, &all, err));
    for (int i = 0; i < swaps->count; i++) {
        swaps->potential[i] = all[i].potential;
        swaps->volume[i] = all[i].volume;
        swaps->foreign[i] = all[i].foreign;
    }
    hy_swaps_attempt(swaps, step, hy_time_of_step(&run->tpr->mdp, step),
                     run->output[HY_FILE_LOG].stream);
    const int source = swaps->source[swaps->own];

    *swapped = source != swaps->own;
    if (*swapped)
        pack(run, exchange->outgoing);
    hy_team_pass(run->member.team, swaps->own, swaps->source, exchange->outgoing,
                 exchange->incoming, exchange->packet_size);
    if (*swapped)
        unpack(exchange->incoming, swaps->temperature[swaps->own] / swaps->temperature[source],
               run);
    return HY_OK;
}

hy_status hy_exchange_step(hy_exchange *exchange, hy_error *err)
{
    hy_run *run = exchange->run;
    const int64_t step = run->state.step;
    bool swapped = false;

    if (step > 0 && hy_is_multiple(step, exchange->swaps.interval))
        HY_TRY(attempt(exchange, &swapped, err));
    /* Between pair searches, going on must be made the same as restarting from here. */
    if (swapped || !hy_is_multiple(step, hy_md_describe(run->md)->search_interval))
        return hy_md_restore(run->md, &run->state, err);
    return HY_OK;
}

void hy_exchange_log_start(hy_exchange *exchange)
{
    hy_swaps_begin(&exchange->swaps, exchange->run->output[HY_FILE_LOG].stream);
}

void hy_exchange_log_statistics(const hy_exchange *exchange)
{
    hy_swaps_log_statistics(&exchange->swaps, exchange->run->output[HY_FILE_LOG].stream);
}

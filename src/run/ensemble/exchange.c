#include "run/ensemble/exchange.h"

#include "base/alloc.h"
#include "base/hash.h"
#include "base/units.h"
#include "md/forces/field/energy.h"
#include "md/motion/integrate/methods.h"
#include "run/checkpoint/state.h"
#include "run/ensemble/replicas.h"
#include "run/ensemble/swaps.h"
#include "run/plumed/plumed.h"
#include "system/perturbation.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A state in one piece, which the methods' state follows. Its pointers mean nothing to the
 * receiver. */
typedef struct {
    hy_md_state state;
    float x_then_v[][3];
} packet;

struct hy_exchange {
    hy_run *run;
    hy_swaps swaps;
    packet *outgoing, *incoming;
    size_t packet_size;
    bool has_new_seed;
    double foreign[HY_MAX_UNLIKE_REPLICAS][HY_MAX_UNLIKE_REPLICAS]; /* For swaps.foreign. */
};

/* Replicas that draw the same random numbers move in step, which biases the swaps. One that shares
 * its seed with an earlier replica takes a seed that follows from that and from its own index. */
static int64_t own_seed(const hy_team_report *all, int own)
{
    const int64_t seed = all[own].introduction.seed;

    for (int i = 0; i < own; i++)
        if (all[i].introduction.seed == seed)
            return (int64_t)(hy_hash_word(hy_hash_word(0, (uint64_t)seed), (uint64_t)own) >> 1);
    return seed;
}

static void set_up_swaps(const hy_run *run, const hy_team_report *all, hy_swaps *swaps)
{
    const hy_run_options *options = run->options;

    swaps->count = options->directory_count;
    swaps->own = run->member.index;
    swaps->interval = options->exchange_interval;
    swaps->seed = options->exchange_seed == -1 ? all[0].introduction.seed : options->exchange_seed;
    swaps->random_trials = options->random_exchanges;
    swaps->constant_pressure = run->system->protocol.barostat.type != HY_PCOUPL_NO;
    swaps->in_hamiltonian = hy_replicas_differ_in_hamiltonian(run, all);
    swaps->in_lambda = !swaps->in_hamiltonian && hy_replicas_differ_in_lambda(all, swaps->count);
    for (int i = 0; i < swaps->count; i++) {
        const hy_introduction *replica = &all[i].introduction;

        swaps->temperature[i] = replica->temperature;
        swaps->pressure[i] = replica->pressure;
        swaps->tension[i] = replica->tension;
        swaps->lambda_state[i] = replica->lambda_state;
    }
}

hy_status hy_exchange_create(hy_run *run, const hy_team_report *all, hy_exchange **out,
                             hy_error *err)
{
    const int64_t seed = own_seed(all, run->member.index);

    HY_TRY(HY_NEW(out, 1, err));
    hy_exchange *exchange = *out;

    exchange->run = run;
    exchange->has_new_seed = seed != run->system->protocol.seed;
    run->system->protocol.seed = seed;
    set_up_swaps(run, all, &exchange->swaps);
    return HY_OK;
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

/* Copies the methods' state that goes with a configuration to or from `bytes`, and returns its
 * size. With NULL it copies nothing. */
static size_t copy_methods(const hy_run *run, void *bytes, bool to_bytes)
{
    const hy_registry *registry = hy_md_describe(run->md)->registry;
    size_t size = 0;

    for (int i = 0; i < registry->state_count; i++) {
        const hy_array *array = &registry->state[i];

        if (registry->state_info[i].traits & HY_STATE_OF_ENSEMBLE)
            continue;
        if (bytes && to_bytes)
            memcpy((char *)bytes + size, array->values, hy_array_bytes(array));
        else if (bytes)
            memcpy(array->values, (char *)bytes + size, hy_array_bytes(array));
        size += hy_array_bytes(array);
    }
    return size;
}

static uint64_t hash_packet_layout(const hy_run *run)
{
    const hy_registry *registry = hy_md_describe(run->md)->registry;
    uint64_t hash = 0;

    for (int i = 0; i < registry->state_count; i++) {
        const hy_array *array = &registry->state[i];

        if (!(registry->state_info[i].traits & HY_STATE_OF_ENSEMBLE))
            hash = hy_hash_bytes(hash + array->count, array->name, strlen(array->name));
    }
    return hash;
}

static hy_status make_packets(hy_exchange *exchange, hy_error *err)
{
    const hy_run *run = exchange->run;

    exchange->packet_size = sizeof(packet) +
                            2 * (size_t)run->system->topology.atom_count * sizeof(float[3]) +
                            copy_methods(run, NULL, true);
    exchange->outgoing = hy_allocate(1, exchange->packet_size, err);
    exchange->incoming = hy_allocate(1, exchange->packet_size, err);
    return exchange->outgoing && exchange->incoming ? HY_OK : HY_NO_MEMORY;
}

static void pack(const hy_run *run, packet *to)
{
    const size_t atoms = (size_t)run->system->topology.atom_count;

    to->state = run->state;
    memcpy(to->x_then_v, run->state.x, atoms * sizeof *run->state.x);
    memcpy(to->x_then_v + atoms, run->state.v, atoms * sizeof *run->state.v);
    copy_methods(run, to->x_then_v + 2 * atoms, true);
}

/* Scales what moves from the sender's temperature to this one's. */
static void unpack(packet *from, double temperature_ratio, hy_run *run)
{
    const size_t atoms = (size_t)run->system->topology.atom_count;
    const float scale = (float)sqrt(temperature_ratio);
    hy_md_state state = from->state;

    state.x = run->state.x;
    state.v = run->state.v;
    state.methods = run->state.methods;
    copy_methods(run, from->x_then_v + 2 * atoms, false);
    memcpy(state.x, from->x_then_v, atoms * sizeof *state.x);
    for (size_t atom = 0; atom < atoms; atom++)
        for (int d = 0; d < 3; d++)
            state.v[atom][d] = scale * from->x_then_v[atoms + atom][d];
    for (int i = 0; i < 3; i++) /* The mass of Parrinello and Rahman's box is the same in all. */
        for (int j = 0; j < 3; j++)
            state.box_velocity[i][j] *= scale;
    run->state = state;
}

/* dEkin/dlambda, at the velocities that would move. */
static double kinetic_slope(const hy_run *run)
{
    const hy_topology *top = &run->system->topology;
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
static void measure_lambda_states(const hy_exchange *exchange, double *foreign)
{
    const hy_run *run = exchange->run;
    const hy_swaps *swaps = &exchange->swaps;
    const double *difference = hy_md_describe(run->md)->registry->lambda_energies;
    const double *mass_lambda = run->system->hamiltonian.fep.lambdas[HY_LAMBDA_MASS];
    const double slope = hy_find_perturbations(run->system).masses ? kinetic_slope(run) : 0;
    const int own = swaps->lambda_state[swaps->own];

    for (int i = 0; i < swaps->count; i++) {
        const int state = swaps->lambda_state[i];
        const double heating = swaps->temperature[i] / swaps->temperature[swaps->own];

        foreign[i] = difference[state] + (mass_lambda[state] - mass_lambda[own]) * slope * heating;
    }
}

/* Of run->state, which the engine has too: so of the very positions that move. */
static hy_status measure_potential(hy_exchange *exchange, double *potential, hy_error *err)
{
    const hy_run *run = exchange->run;
    hy_md_energies energies;

    HY_TRY(hy_md_evaluate(run->md, &energies, err));
    const double in_field =
        hy_term_value(hy_md_describe(run->md)->registry, HY_FIELD_ENERGY, &energies);

    *potential =
        energies.potential + hy_plumed_bias(run->plumed) + (isnan(in_field) ? 0 : in_field);
    return HY_OK;
}

/* Each replica r gets the packet of source[r]. */
static hy_status pass_around(hy_exchange *exchange, const int *source, hy_error *err)
{
    const hy_run *run = exchange->run;
    const hy_team_report mine = {.packet_layout = hash_packet_layout(run)};
    const hy_team_report *all;

    HY_TRY(hy_team_meet(run->member.team, exchange->swaps.own, &mine, &all, err));
    for (int i = 0; i < exchange->swaps.count; i++)
        if (all[i].packet_layout != mine.packet_layout)
            return hy_fail(err, HY_UNSUPPORTED,
                           "cannot exchange with %s: its methods keep other state with a "
                           "configuration",
                           run->options->directories[i]);
    hy_team_pass(run->member.team, exchange->swaps.own, source, exchange->outgoing,
                 exchange->incoming, exchange->packet_size);
    return HY_OK;
}

enum { POSITIONS = 1, VELOCITIES = 2, REST = 4 };

/* Gives run->state to the engine, without those of its large parts that the engine has. */
static hy_status restore(const hy_run *run, unsigned parts, hy_error *err)
{
    hy_md_state state = run->state;

    state.x = parts & POSITIONS ? state.x : NULL;
    state.v = parts & VELOCITIES ? state.v : NULL;
    return hy_md_restore(run->md, &state, err);
}

/* The energy is infinite if a method could not go on from the configuration. */
static hy_status measure_incoming(hy_exchange *exchange, double *potential, hy_error *err)
{
    hy_run *run = exchange->run;

    unpack(exchange->incoming, 1, run);
    HY_TRY(restore(run, POSITIONS, err));
    const hy_status status = measure_potential(exchange, potential, err);

    if (status == HY_UNSTABLE || !isfinite(*potential))
        *potential = INFINITY;
    return status == HY_UNSTABLE ? HY_OK : status;
}

/* Evaluates, in this replica's system, each configuration that it might take: its neighbour's, or
 * for random pairs all. That leaves another's in run->state, and its positions in the engine. */
static hy_status measure_others(hy_exchange *exchange, double *potentials, hy_error *err)
{
    const hy_swaps *swaps = &exchange->swaps;
    const bool random = swaps->random_trials > 1;
    const int64_t step = exchange->run->state.step;
    int source[HY_MAX_UNLIKE_REPLICAS] = {0};

    for (int round = 1; round < (random ? swaps->count : 2); round++) {
        for (int i = 0; i < swaps->count; i++)
            source[i] = random ? (i + round) % swaps->count : hy_swaps_neighbour(swaps, step, i);
        HY_TRY(pass_around(exchange, source, err));
        if (source[swaps->own] != swaps->own)
            HY_TRY(measure_incoming(exchange, &potentials[source[swaps->own]], err));
    }
    return HY_OK;
}

static void take_offers(hy_exchange *exchange, const hy_team_report *all)
{
    hy_swaps *swaps = &exchange->swaps;

    for (int i = 0; i < swaps->count; i++) {
        swaps->potential[i] = all[i].offer.potential;
        swaps->volume[i] = all[i].offer.volume;
        swaps->area[i] = all[i].offer.area;
        swaps->foreign[i] = swaps->in_hamiltonian ? exchange->foreign[i] : all[i].offer.foreign;
        for (int j = 0; j < swaps->count && swaps->in_hamiltonian; j++)
            exchange->foreign[i][j] = j == i ? 0 : all[j].offer.foreign[i] - all[i].offer.potential;
    }
}

/* Sets *stale to the parts of run->state that the engine no longer has. */
static hy_status attempt(hy_exchange *exchange, unsigned *stale, hy_error *err)
{
    hy_run *run = exchange->run;
    hy_swaps *swaps = &exchange->swaps;
    const int64_t step = run->state.step;
    const double area = (double)run->state.box[0][0] * run->state.box[1][1];
    hy_team_report mine = {.offer = {.volume = area * run->state.box[2][2], .area = area}};
    const hy_team_report *all;

    if (!exchange->outgoing)
        HY_TRY(make_packets(exchange, err));
    pack(run, exchange->outgoing);
    HY_TRY(measure_potential(exchange, &mine.offer.potential, err));
    if (swaps->in_lambda)
        measure_lambda_states(exchange, mine.offer.foreign);
    if (swaps->in_hamiltonian)
        HY_TRY(measure_others(exchange, mine.offer.foreign, err));
    HY_TRY(hy_team_meet(run->member.team, swaps->own, &mine, &all, err));
    take_offers(exchange, all);
    hy_swaps_attempt(swaps, step, hy_time_of_step(run->system, step),
                     run->output[HY_FILE_LOG].stream);
    const int source = swaps->source[swaps->own];
    const bool swapped = source != swaps->own;

    /* Otherwise each has its neighbour's packet already, and the engine its positions. */
    const bool passes = !swaps->in_hamiltonian || swaps->random_trials > 1;

    if (passes)
        hy_team_pass(run->member.team, swaps->own, swaps->source, exchange->outgoing,
                     exchange->incoming, exchange->packet_size);
    if (swapped)
        *stale = REST | VELOCITIES | (passes ? POSITIONS : 0);
    else if (swaps->in_hamiltonian)
        *stale = REST | POSITIONS;
    if (*stale)
        unpack(swapped ? exchange->incoming : exchange->outgoing,
               swaps->temperature[swaps->own] / swaps->temperature[source], run);
    run->state.has_kinetic &= !swapped;
    return HY_OK;
}

hy_status hy_exchange_step(hy_exchange *exchange, hy_error *err)
{
    hy_run *run = exchange->run;
    const int64_t step = run->state.step;
    unsigned stale = 0;

    if (step > 0 && hy_is_multiple(step, exchange->swaps.interval))
        HY_TRY(attempt(exchange, &stale, err));
    /* Between pair searches, going on must be made the same as restarting from here. */
    if (!hy_is_multiple(step, hy_md_describe(run->md)->search_interval) && !stale)
        stale = REST | POSITIONS | VELOCITIES;
    return stale ? restore(run, stale, err) : HY_OK;
}

void hy_exchange_log_start(hy_exchange *exchange)
{
    hy_run *run = exchange->run;

    if (exchange->has_new_seed)
        hy_run_say(run, HY_SAY_NEWS,
                   "Another replica has this ld-seed, so this one draws its random numbers from "
                   "%" PRId64,
                   run->system->protocol.seed);
    if (hy_accelerates(run->system) || hy_field_drives(run->system))
        hy_run_say(
            run, HY_SAY_WARNING,
            "A field or an acceleration drives this system, so it has no equilibrium for the "
            "exchanges to keep. They leave the work of that force out.");
    hy_swaps_begin(&exchange->swaps, run->output[HY_FILE_LOG].stream);
}

void hy_exchange_log_statistics(const hy_exchange *exchange)
{
    hy_swaps_log_statistics(&exchange->swaps, exchange->run->output[HY_FILE_LOG].stream);
}

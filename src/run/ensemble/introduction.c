#include "run/ensemble/introduction.h"

#include "base/alloc.h"
#include "base/hash.h"
#include "md/forces/prolate/tuning.h"
#include "md/motion/integrate/methods.h"
#include "run/ensemble/exchange.h"
#include "run/ensemble/replicas.h"
#include "run/ensemble/walkers.h"
#include "run/outputs/clashes.h"

#include <string.h>

static bool draws_random_numbers(const hy_system *system)
{
    return system->protocol.integrator == HY_INTEGRATOR_SD ||
           system->protocol.integrator == HY_INTEGRATOR_BD ||
           system->protocol.thermostat.type == HY_TCOUPL_V_RESCALE || hy_has_collisions(system) ||
           system->protocol.barostat.type == HY_PCOUPL_C_RESCALE;
}

static uint64_t hash_trajectory(const hy_run *run)
{
    const hy_system *system = run->system;
    const hy_cpt *restart = run->restart;
    const size_t vector_bytes = (size_t)run->system->topology.atom_count * sizeof(float[3]);
    const hy_selection deciding = {
        .topics = HY_TOPICS_DYNAMICS | (restart ? 0 : HY_TOPIC_START),
        .without = {"nsteps", draws_random_numbers(system) ? NULL : "ld-seed"}};
    const uint64_t hash = hy_digest_hash(&run->digest, &deciding);

    if (!restart)
        return hash;
    return hy_hash_bytes(hy_hash_bytes(hash, restart->x, vector_bytes), restart->v, vector_bytes);
}

/* Replicas must split the electrostatics alike, so all match the finest grid in the first box. If
 * one input keeps its own splitting, all do. A replica that has gone over to its own has no box,
 * and the others follow it as they would have without a restart (run/tuning.h). */
static void share_tuning(hy_run *run, const hy_team_report *all)
{
    hy_ewald_tuning *tuning = &run->system->hamiltonian.ewald.tuning;
    bool keeps_own = tuning->box[0][0] == 0;

    *tuning = all[0].introduction.input_pme;
    for (int i = 0; i < run->options->directory_count; i++) {
        const hy_ewald_tuning *theirs = &all[i].introduction.input_pme;

        for (int d = 0; d < 3; d++)
            tuning->grid[d] = HY_MAX(tuning->grid[d], theirs->grid[d]);
        if (tuning->box[0][0] == 0)
            memcpy(tuning->box, theirs->box, sizeof tuning->box);
        keeps_own |= theirs->grid[0] == 0;
    }
    if (keeps_own)
        memset(tuning->box, 0, sizeof tuning->box);
}

hy_status hy_introduce(hy_run *run, hy_error *err)
{
    const hy_run_options *options = run->options;
    const int own = run->member.index;
    const bool exchanges = options->exchange_interval > 0;
    hy_team_report report = {
        .introduction = {.first_step = run->first_step, .last_step = run->last_step}};
    hy_introduction *mine = &report.introduction;
    const hy_team_report *all;

    if (!hy_reason_not_to_tune(run->system))
        mine->input_pme = run->system->hamiltonian.ewald.tuning;
    hy_clashes_list_places(run, mine->places);
    if (exchanges)
        HY_TRY(hy_replica_describe(run, mine, err));
    else if (hy_run_is_dynamics(run) && !run->plumed)
        mine->trajectory = hash_trajectory(run);
    HY_TRY(hy_team_meet(run->member.team, own, &report, &all, err));
    for (int i = 0; i < options->directory_count; i++) {
        const hy_introduction *other = &all[i].introduction;

        if (i == own || all[i].failed)
            continue;
        HY_TRY(
            hy_clashes_check_other(run, mine->places, other->places, options->directories[i], err));
        if (i < own && !run->twin && mine->trajectory && other->trajectory == mine->trajectory)
            run->twin = options->directories[i];
    }
    if (!exchanges)
        return run->is_walker ? hy_walkers_check_steps(run, all, err) : HY_OK;
    HY_TRY(hy_replicas_check(run, all, err));
    share_tuning(run, all);
    return hy_exchange_create(run, all, &run->exchange, err);
}

void hy_introduction_say_notes(hy_run *run)
{
    if (run->twin)
        hy_run_say(run, HY_SAY_WARNING,
                   "%s and %s will give the same trajectory: their inputs and starting states are "
                   "identical. For independent runs, give each its own %s.",
                   run->twin, run->options->directories[run->member.index],
                   draws_random_numbers(run->system) ? "ld-seed or gen-seed" : "gen-seed");
}

#include "run/ensemble/walkers.h"

#include "run/ensemble/restraints.h"

#include <inttypes.h>

/* All that decides the grids, and how and when they change. */
static const hy_selection must_agree = {
    .with = {"awh-nbias", "awh-dim", "awh-target", "awh-growth", "awh-error-init",
             "awh-equilibrate-histogram", "awh-user-data", "awh-potential",
             "awh-nstsample or awh-nsamples-update", "awh-nstout", "ensemble-temperature", "dt"}};

/* And so which sums they take, and how long those are. */
static const hy_selection must_agree_in_restraints = {
    .topics = HY_TOPIC_ATOMS, .with = {"restraints over simulations", "disre", "awh-nbias", "dt"}};

static bool wants_to_share(const hy_system *system)
{
    const hy_awh_options *awh = &system->hamiltonian.awh;

    for (int b = 0; b < awh->bias_count && awh->share; b++)
        if (awh->biases[b].share_group > 0)
            return true;
    return false;
}

static hy_status sum(void *context, int group, double *values, size_t count, hy_error *err)
{
    const hy_run *run = context;

    return hy_team_sum(run->member.team, run->member.index, group, values, count, err);
}

static hy_status check_inputs(const hy_run *run, const hy_team_report *all, hy_error *err)
{
    const char *const *directories = run->options->directories;
    char names[400];

    for (int i = 1; i < run->options->directory_count; i++) {
        if (all[i].is_walker != all[0].is_walker)
            return hy_fail(
                err, HY_UNSUPPORTED,
                "only one of %s and %s shares a bias of AWH or restraints. Run walkers apart from "
                "other simulations",
                directories[0], directories[i]);
        if (hy_restraints_are_shared(run->system) &&
            hy_digests_differ(&all[0].digest, &all[i].digest, &must_agree_in_restraints, names,
                              sizeof names))
            return hy_fail(err, HY_INVALID, "%s and %s share restraints, but differ in their %s",
                           directories[0], directories[i], names);
        if (wants_to_share(run->system) &&
            hy_digests_differ(&all[0].digest, &all[i].digest, &must_agree, names, sizeof names))
            return hy_fail(err, HY_INVALID, "%s and %s share a bias of AWH, but differ in their %s",
                           directories[0], directories[i], names);
    }
    return HY_OK;
}

static hy_status count_walkers(hy_run *run, hy_error *err)
{
    const hy_awh_options *awh = &run->system->hamiltonian.awh;
    bool has_company = false;

    for (hy_awh_bias *b = awh->biases; b < awh->biases + awh->bias_count; b++) {
        double walkers = 1;

        HY_TRY(sum(run, b->share_group, &walkers, 1, err));
        b->other_walkers = (int)walkers - 1;
        has_company |= b->other_walkers > 0;
    }
    if (has_company)
        return HY_OK;
    return hy_fail(err, HY_INVALID,
                   "no other simulation has its awh-share-group for the same bias");
}

hy_status hy_walkers_find(hy_run *run, hy_error *err)
{
    const bool shares = (wants_to_share(run->system) || hy_restraints_are_shared(run->system)) &&
                        run->options->directory_count > 1;
    const hy_team_report mine = {.is_walker = shares, .digest = run->digest};
    const hy_team_report *all;

    HY_TRY(hy_team_meet(run->member.team, run->member.index, &mine, &all, err));
    for (int i = 0; i < run->options->directory_count; i++)
        run->is_walker |= all[i].is_walker;
    if (!run->is_walker)
        return HY_OK;
    HY_TRY(check_inputs(run, all, err));
    HY_TRY(hy_restraints_join(run, err));
    return wants_to_share(run->system) ? count_walkers(run, err) : HY_OK;
}

hy_status hy_walkers_check_steps(const hy_run *run, const hy_team_report *all, hy_error *err)
{
    const hy_introduction *first = &all[0].introduction;

    if (run->first_step == first->first_step && run->last_step == first->last_step)
        return HY_OK;
    return hy_fail(err, HY_INVALID,
                   "walkers take the same steps, but this one runs from step %" PRId64
                   " to %" PRId64 ", and %s from %" PRId64 " to %" PRId64,
                   run->first_step, run->last_step, run->options->directories[0], first->first_step,
                   first->last_step);
}

hy_walkers hy_walkers_of(hy_run *run)
{
    return (hy_walkers){run->is_walker ? sum : NULL, run};
}

void hy_walkers_say(hy_run *run)
{
    const hy_awh_options *awh = &run->system->hamiltonian.awh;

    for (int b = 0; b < awh->bias_count && awh->share; b++)
        if (awh->biases[b].share_group > 0)
            hy_run_say(run, HY_SAY_NEWS,
                       "awh%d: bias with share group %d is shared between %d simulations", b + 1,
                       awh->biases[b].share_group, awh->biases[b].other_walkers + 1);
}

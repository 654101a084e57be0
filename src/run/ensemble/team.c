#include "run/ensemble/team.h"

#include "base/alloc.h"

#include <pthread.h>
#include <string.h>

_Static_assert(2 * HY_MAX_SIMULATIONS <= HY_MAX_TRANSFERS, "each simulation sends and receives");

struct hy_team {
    const hy_ranks *ranks;
    bool in_step;
    int meetings_at_start;
    pthread_barrier_t barrier;
    /* Each member writes its own element of these. */
    hy_team_report posted[HY_MAX_SIMULATIONS];
    int meetings[HY_MAX_SIMULATIONS]; /* Up to meetings_at_start. */
    void *outgoing[HY_MAX_SIMULATIONS], *incoming[HY_MAX_SIMULATIONS];
    /* One thread writes these, between two barriers. */
    hy_team_report all[HY_MAX_SIMULATIONS];
    int first_failure; /* Or -1. */
    hy_transfer transfers[2 * HY_MAX_SIMULATIONS];
};

hy_status hy_team_create(const hy_ranks *ranks, const hy_run_options *options, hy_team **out,
                         hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    (*out)->ranks = ranks;
    (*out)->in_step = options->exchange_interval > 0;
    (*out)->meetings_at_start = options->file[HY_FILE_PLUMED] ? 3 : 2;
    (*out)->first_failure = -1;
    pthread_barrier_init(&(*out)->barrier, NULL, (unsigned)ranks->count);
    return HY_OK;
}

void hy_team_destroy(hy_team *team)
{
    if (team)
        pthread_barrier_destroy(&team->barrier);
    free(team);
}

static void gather_reports(hy_team *team)
{
    const hy_ranks *ranks = team->ranks;
    const size_t size = (size_t)ranks->total * sizeof *team->all;

    memcpy(team->all, team->posted, size); /* Those of other ranks are zero. */
    if (ranks->mpi)
        ranks->mpi->merge(team->all, size);
    for (int member = 0; member < ranks->total; member++)
        team->in_step |= team->all[member].is_walker;
    for (int member = ranks->total - 1; member >= 0; member--)
        if (team->in_step && team->all[member].failed)
            team->first_failure = member;
}

hy_status hy_team_meet(hy_team *team, int member, const hy_team_report *mine,
                       const hy_team_report **all, hy_error *err)
{
    team->posted[member] = *mine;
    team->meetings[member] += team->meetings[member] < team->meetings_at_start;
    pthread_barrier_wait(&team->barrier);
    if (member == team->ranks->first)
        gather_reports(team);
    pthread_barrier_wait(&team->barrier);
    *all = team->all;
    if (team->first_failure >= 0)
        return hy_fail(err, HY_INVALID, "stopped, as replica %d failed", team->first_failure);
    return HY_OK;
}

static bool is_here(const hy_ranks *ranks, int member)
{
    return member >= ranks->first && member < ranks->first + ranks->count;
}

static void pass_between_ranks(hy_team *team, const int *source, size_t size)
{
    const hy_ranks *ranks = team->ranks;
    int count = 0;

    for (int to = 0; to < ranks->total; to++) {
        const int from = source[to];
        const bool sends = is_here(ranks, from);

        if (sends != is_here(ranks, to))
            team->transfers[count++] =
                (hy_transfer){.data = sends ? team->outgoing[from] : team->incoming[to],
                              .rank = hy_ranks_owner(ranks, sends ? to : from),
                              .tag = to,
                              .sends = sends};
    }
    if (count > 0)
        ranks->mpi->transfer(team->transfers, count, size);
}

void hy_team_pass(hy_team *team, int member, const int *source, void *outgoing, void *incoming,
                  size_t size)
{
    team->outgoing[member] = outgoing;
    team->incoming[member] = incoming;
    pthread_barrier_wait(&team->barrier);
    if (source[member] != member && is_here(team->ranks, source[member]))
        memcpy(incoming, team->outgoing[source[member]], size);
    if (member == team->ranks->first)
        pass_between_ranks(team, source, size);
    pthread_barrier_wait(&team->barrier);
}

hy_status hy_team_sum(hy_team *team, int member, int group, double *values, size_t count,
                      hy_error *err)
{
    const hy_ranks *ranks = team->ranks;
    const bool gathers = member == ranks->first;
    const hy_team_report *all;
    double *rows = NULL; /* [members][count] */

    HY_TRY(HY_NEW(&rows, gathers ? ranks->total * count : 0, err));
    team->outgoing[member] = values;
    team->incoming[member] = rows;

    hy_status status =
        hy_team_meet(team, member, &(hy_team_report){.sum = {group, count}}, &all, err);

    for (int m = 0; m < ranks->total && status == HY_OK; m++)
        if (all[m].sum.count != count)
            status = hy_fail(err, HY_INVALID,
                             "simulation %d has other restraints or biases to share", m);
    if (status != HY_OK) {
        free(rows);
        return status;
    }
    for (int m = ranks->first; gathers && is_here(ranks, m); m++)
        memcpy(rows + m * count, team->outgoing[m], count * sizeof *rows);
    if (gathers && ranks->mpi)
        ranks->mpi->merge(rows, ranks->total * count * sizeof *rows);
    pthread_barrier_wait(&team->barrier);

    const double *gathered = team->incoming[ranks->first];

    for (size_t i = 0; i < count && group != 0; i++) {
        values[i] = 0;
        for (int m = 0; m < ranks->total; m++)
            values[i] += all[m].sum.group == group ? gathered[m * count + i] : 0;
    }
    pthread_barrier_wait(&team->barrier);
    free(rows);
    return HY_OK;
}

hy_status hy_team_agree(hy_team *team, int member, hy_wishes *wishes, hy_error *err)
{
    const hy_team_report *all;

    HY_TRY(hy_team_meet(team, member, &(hy_team_report){.wishes = *wishes}, &all, err));
    for (int i = 0; i < team->ranks->total; i++) {
        wishes->stop |= all[i].wishes.stop;
        wishes->checkpoint |= all[i].wishes.checkpoint;
        wishes->own_splitting |= all[i].wishes.own_splitting;
    }
    return HY_OK;
}

void hy_team_leave(hy_team *team, int member, bool failed)
{
    const hy_team_report last = {.failed = failed};
    const hy_team_report *all;

    while (!team->in_step && team->meetings[member] < team->meetings_at_start)
        hy_team_meet(team, member, &last, &all, NULL);
    if (team->in_step && team->first_failure < 0)
        hy_team_meet(team, member, &last, &all, NULL);
}

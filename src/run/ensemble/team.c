#include "run/ensemble/team.h"

#include "base/alloc.h"

#include <pthread.h>
#include <string.h>

_Static_assert(2 * HY_MAX_SIMULATIONS <= HY_MAX_TRANSFERS, "each simulation sends and receives");

struct hy_team {
    const hy_ranks *ranks;
    bool of_replicas;
    pthread_barrier_t barrier;
    /* Each member writes its own element of these. */
    hy_team_report posted[HY_MAX_SIMULATIONS];
    bool has_met[HY_MAX_SIMULATIONS];
    void *outgoing[HY_MAX_SIMULATIONS], *incoming[HY_MAX_SIMULATIONS];
    /* One thread writes these, between two barriers. */
    hy_team_report all[HY_MAX_SIMULATIONS];
    int first_failure; /* Or -1. */
    hy_transfer transfers[2 * HY_MAX_SIMULATIONS];
};

hy_status hy_team_create(const hy_ranks *ranks, bool of_replicas, hy_team **out, hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    (*out)->ranks = ranks;
    (*out)->of_replicas = of_replicas;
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
    for (int member = ranks->total - 1; member >= 0; member--)
        if (team->of_replicas && team->all[member].failed)
            team->first_failure = member;
}

hy_status hy_team_meet(hy_team *team, int member, const hy_team_report *mine,
                       const hy_team_report **all, hy_error *err)
{
    team->posted[member] = *mine;
    team->has_met[member] = true;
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

void hy_team_leave(hy_team *team, int member, bool failed)
{
    const hy_team_report *all;

    if (team->of_replicas ? team->first_failure < 0 : !team->has_met[member])
        hy_team_meet(team, member, &(hy_team_report){.failed = failed}, &all, NULL);
}

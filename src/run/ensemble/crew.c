#include "run/ensemble/crew.h"

#include "base/alloc.h"
#include "comm/threads.h"

#include <pthread.h>

typedef struct {
    hy_run_crew *crew;
    int rank;
    pthread_t thread;
} hand;

struct hy_run_crew {
    hy_crew leader;
    hy_placement *placement;
    int simulation;
    hy_thread_ranks *threads; /* NULL with MPI. */
    pthread_mutex_t gate;     /* Holds the threads back until it is known that all exist. */
    int started;              /* Ranks, the leader included. */
    hand hands[HY_MAX_RANKS];
};

static void serve(hy_comm comm, hy_placement *placement, int simulation, int thread)
{
    hy_crew crew = {.comm = comm};
    hy_device *dev = NULL;
    hy_error err;

    if (hy_placement_device(placement, simulation, thread, &dev, &err) != HY_OK)
        dev = NULL;
    hy_crew_serve(&crew, dev, &err);
}

void hy_serve_leader(const hy_ranks *ranks, hy_placement *placement)
{
    serve(ranks->split, placement, ranks->first, 0);
}

static bool is_complete(const hy_run_crew *crew)
{
    return crew->started == crew->leader.comm.count;
}

static void *work(void *context)
{
    const hand *self = context;
    hy_run_crew *crew = self->crew;

    pthread_mutex_lock(&crew->gate);
    pthread_mutex_unlock(&crew->gate);
    if (is_complete(crew))
        serve(hy_thread_comm(crew->threads, self->rank), crew->placement, crew->simulation,
              self->rank);
    return NULL;
}

static hy_status start_threads(hy_run_crew *crew, int count, hy_error *err)
{
    crew->leader.comm.count = count;
    HY_TRY(hy_thread_ranks_create(count, &crew->threads, err));
    crew->leader.comm = hy_thread_comm(crew->threads, 0);
    pthread_mutex_lock(&crew->gate);
    for (crew->started = 1; crew->started < count; crew->started++) {
        hand *next = &crew->hands[crew->started];

        *next = (hand){.crew = crew, .rank = crew->started};
        if (pthread_create(&next->thread, NULL, work, next) != 0)
            break;
    }
    pthread_mutex_unlock(&crew->gate);
    if (!is_complete(crew))
        return hy_fail(err, HY_NO_MEMORY, "cannot start a thread for each of %d domains", count);
    return HY_OK;
}

hy_status hy_run_crew_start(const hy_ranks *ranks, hy_placement *placement, int simulation,
                            hy_run_crew **out, hy_error *err)
{
    *out = NULL;
    if (hy_ranks_domains(ranks) == 1)
        return HY_OK;
    HY_TRY(HY_NEW(out, 1, err));
    **out = (hy_run_crew){.leader.comm = ranks->split,
                          .placement = placement,
                          .simulation = simulation,
                          .gate = PTHREAD_MUTEX_INITIALIZER,
                          .started = ranks->split.count};

    const hy_status status = ranks->threads > 1 ? start_threads(*out, ranks->threads, err) : HY_OK;

    if (status != HY_OK) {
        hy_run_crew_end(*out);
        *out = NULL;
    }
    return status;
}

hy_crew *hy_run_crew_ranks(hy_run_crew *crew)
{
    return crew ? &crew->leader : NULL;
}

void hy_run_crew_end(hy_run_crew *crew)
{
    if (!crew)
        return;
    if (is_complete(crew))
        hy_crew_dismiss(&crew->leader);
    for (int rank = 1; crew->threads && rank < crew->started; rank++)
        pthread_join(crew->hands[rank].thread, NULL);
    hy_thread_ranks_destroy(crew->threads);
    free(crew);
}

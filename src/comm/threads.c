#include "comm/threads.h"

#include "base/alloc.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

/* Some 0.5 ms, which outlasts most waits within a step. Waking a thread takes a tenth of that. */
enum { YIELDS_BEFORE_SLEEP = 1000 };

struct hy_thread_ranks {
    int count;
    atomic_int arrived;
    atomic_uint meetings;
    pthread_mutex_t mutex;
    pthread_cond_t all_arrived;
    const hy_message *out[HY_MAX_RANKS];
};

hy_status hy_thread_ranks_create(int count, hy_thread_ranks **out, hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    (*out)->count = count;
    pthread_mutex_init(&(*out)->mutex, NULL);
    pthread_cond_init(&(*out)->all_arrived, NULL);
    return HY_OK;
}

void hy_thread_ranks_destroy(hy_thread_ranks *ranks)
{
    if (!ranks)
        return;
    pthread_mutex_destroy(&ranks->mutex);
    pthread_cond_destroy(&ranks->all_arrived);
    free(ranks);
}

static void meet(const hy_comm *comm)
{
    hy_thread_ranks *ranks = comm->context;
    const unsigned meeting = ranks->meetings;

    if (++ranks->arrived == ranks->count) {
        ranks->arrived = 0;
        pthread_mutex_lock(&ranks->mutex);
        ranks->meetings++;
        pthread_cond_broadcast(&ranks->all_arrived);
        pthread_mutex_unlock(&ranks->mutex);
        return;
    }
    for (int yields = 0; yields < YIELDS_BEFORE_SLEEP / ranks->count; yields++) {
        if (ranks->meetings != meeting)
            return;
        sched_yield();
    }
    pthread_mutex_lock(&ranks->mutex);
    while (ranks->meetings == meeting)
        pthread_cond_wait(&ranks->all_arrived, &ranks->mutex);
    pthread_mutex_unlock(&ranks->mutex);
}

static void exchange(const hy_comm *comm, const hy_message *out, const hy_message *in)
{
    hy_thread_ranks *ranks = comm->context;

    ranks->out[comm->rank] = out;
    meet(comm);
    for (int rank = 0; rank < comm->count; rank++)
        if (in[rank].bytes > 0)
            memcpy(in[rank].data, ranks->out[rank][comm->rank].data,
                   ranks->out[rank][comm->rank].bytes);
    meet(comm);
}

hy_comm hy_thread_comm(hy_thread_ranks *ranks, int rank)
{
    return (hy_comm){rank, ranks->count, exchange, meet, true, ranks};
}

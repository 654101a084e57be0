/* Answers a batch of steps that another thread queues; see host_forces.h. */
#include "md/engine/host_link.h"
#include "md/engine/simulation.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MOST_SERVED_ATOMS = 1024 }; /* One group moves them all, and more would keep it busy. */

typedef struct {
    hy_md *md;
    hy_step_queuer *queue;
    int64_t end;
    int records;
    hy_status status;
    hy_error err;
    atomic_bool done;
} batch;

static void *run_batch(void *context)
{
    batch *b = context;

    b->status = b->queue(b->md, b->end, &b->records, &b->err);
    (void)hy_stream_wait(b->md->streams.main, NULL); /* The stream keeps any error. */
    atomic_store(&b->done, true);
    return NULL;
}

/* False if the batch has ended without them. Where cores are few, the other thread needs this one.
 */
static bool await_positions(const batch *b, const hy_host_header *header, int64_t step)
{
    enum { LOOKS_BETWEEN_YIELDS = 1 << 15 };

    for (unsigned look = 1; !atomic_load(&b->done); look++) {
        if (__atomic_load_n(&header->sent, __ATOMIC_ACQUIRE) == hy_host_slot(step) + 1)
            return true;
        if (look % LOOKS_BETWEEN_YIELDS == 0)
            sched_yield();
    }
    return false;
}

/* Returns the step at which the batch must end. */
static int64_t answer_steps(const batch *b, int64_t first, int age)
{
    hy_md *md = b->md;
    hy_host_forces *host = &md->host;
    host_link *link = host->link[0];

    for (int64_t step = first; step < b->end; step++) {
        (void)hy_host_prepare(md, step, age++, true);
        if (host->failure.status == HY_OK && exchange_at(link, step)->stage != HY_HOST_ANSWERED) {
            if (!await_positions(b, link->header.host, step))
                break;
            if (hy_pairs_overflowed(md->pairs))
                return step;
            host->failure.status = hy_host_call_force(md, link, NULL, &host->failure);
        }
        if (hy_host_interrupts(host, false))
            return step + 1;
    }
    return b->end;
}

/* A module's own lists tell of an overflow only at the end of a batch. */
bool hy_host_can_serve(const hy_md *md)
{
    const hy_host_forces *host = &md->host;
    const host_link *link = host->link[0];

    for (int i = 0; i < md->modules.count; i++)
        if (md->modules.instance[i].module->make_room)
            return false;
    return host->count == 1 && host->patience > 0 && !host->was_slow && link->force.is_detached &&
           !link->force.on_device && link->latest_count <= MOST_SERVED_ATOMS;
}

hy_status hy_host_serve(hy_md *md, hy_step_queuer *queue, int64_t end, int *records, bool *is_void,
                        hy_error *err)
{
    hy_host_forces *host = &md->host;
    hy_host_header *header = host->link[0]->header.host;
    const int64_t first = md->step;
    const int age = (int)(first - md->snapshot_step);
    batch b = {.md = md, .queue = queue, .end = end};
    pthread_t thread;

    if (header->gave_up)
        HY_CLEAR_ASYNC(md->streams.main, &host->gave_up, 0, 1);
    header->sent = header->gave_up = header->quit = 0;
    host->is_serving = true;
    if (pthread_create(&thread, NULL, run_batch, &b) != 0) {
        host->is_serving = false;
        return hy_fail(err, HY_NO_MEMORY, "cannot start a thread for an outside force");
    }
    const int64_t reached = answer_steps(&b, first, age);
    const bool quits = reached < end || host->failure.status != HY_OK;

    __atomic_store_n(&header->quit, quits, __ATOMIC_RELEASE);
    pthread_join(thread, NULL);
    host->is_serving = false;
    host->was_slow = header->gave_up && !quits;
    md->step = reached;
    *records = b.records;
    *is_void = header->gave_up || quits;
    return b.status == HY_OK ? HY_OK : hy_fail(err, b.status, "%s", b.err.message);
}

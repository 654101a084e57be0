/* Delivers the messages of a link's channels, and orders the ranks' streams. */
#include "base/alloc.h"
#include "base/clock.h"
#include "comm/link_state.h"

static void meet(hy_link *link)
{
    if (link->has_turn)
        pthread_mutex_unlock(&link->of_rank[0]->turn);
    link->comm->meet(link->comm);
    if (link->has_turn)
        pthread_mutex_lock(&link->of_rank[0]->turn);
}

/* If `waits`, the stream goes on only when those of the first `awaited` ranks have come this far.
 */
static void order_streams(hy_link *link, hy_stream *stream, int awaited, bool waits)
{
    if (link->comm->rank < awaited)
        hy_event_record(link->ready, stream);
    meet(link);
    for (int rank = 0; rank < awaited && waits; rank++)
        if (rank != link->comm->rank)
            hy_stream_await(stream, link->of_rank[rank]->ready);
    meet(link);
}

void hy_link_begin_joint_work(hy_link *link, hy_stream *stream, bool takes_turns)
{
    if (!link->uses_events)
        return;
    link->has_turn = takes_turns && link->transport == HY_SHARED_MEMORY;
    if (link->has_turn)
        pthread_mutex_lock(&link->of_rank[0]->turn);
    order_streams(link, stream, 1, true);
}

void hy_link_end_joint_work(hy_link *link, hy_stream *stream)
{
    if (!link->uses_events)
        return;
    order_streams(link, stream, link->comm->count, link->comm->rank == 0);
    if (link->has_turn)
        pthread_mutex_unlock(&link->of_rank[0]->turn);
    link->has_turn = false;
}

static void pass_among_threads(hy_full_channel *c, hy_stream *stream)
{
    hy_link *link = c->link;
    const hy_comm *comm = link->comm;
    const bool copies = link->transport == HY_PEER_COPIES;

    if (copies)
        hy_event_record(c->reached, stream);
    if (link->uses_events)
        order_streams(link, stream, comm->count, true);
    else
        meet(link);
    if (!copies)
        return;
    for (int from = 0; from < comm->count; from++)
        hy_mem_copy_async(stream, c->public.mail, c->route[from].y, c->mail_of[from],
                          c->sent_at[from], hy_message_size(c, from, comm->rank), HY_MAIL_UNIT);
    hy_event_record(c->left, stream);
    c->passes++;
}

/* A stream that has failed keeps its error, and its rank takes part all the same. */
static void pass_by_exchange(hy_full_channel *c, hy_stream *stream)
{
    const hy_comm *comm = c->link->comm;
    char *mail = c->pinned ? c->pinned : hy_mem_native(c->public.mail);
    hy_message out[HY_MAX_RANKS], in[HY_MAX_RANKS];

    for (int rank = 0; rank < comm->count; rank++) {
        out[rank] = (hy_message){mail + (size_t)c->route[rank].x * HY_MAIL_UNIT,
                                 c->used[rank] * HY_MAIL_UNIT};
        in[rank] = (hy_message){mail + (size_t)c->route[rank].y * HY_MAIL_UNIT,
                                hy_message_size(c, rank, comm->rank) * HY_MAIL_UNIT};
    }
    if (c->pinned)
        hy_mem_read_async(stream, c->public.mail, 0, mail, c->outgoing, HY_MAIL_UNIT);
    (void)hy_stream_wait(stream, NULL);

    const double start = hy_seconds();

    comm->exchange(comm, out, in);
    c->link->waited += hy_seconds() - start;
    if (c->pinned)
        hy_mem_write_async(stream, c->public.mail, c->outgoing, mail + c->outgoing * HY_MAIL_UNIT,
                           c->incoming, HY_MAIL_UNIT);
}

static void await_rings(hy_full_channel *c)
{
    const hy_comm *comm = c->link->comm;
    const double start = hy_seconds();

    hy_doorbell_await(&c->bells[comm->rank], comm->count - 1);
    c->link->waited += hy_seconds() - start;
}

void hy_channel_shorten(const hy_channel *channel, int to, size_t units)
{
    hy_full_channel *c = (hy_full_channel *)channel;

    /* The other side awaits something. */
    c->used[to] = HY_MIN(HY_MAX(units, 1), hy_message_size(c, c->link->comm->rank, to));
}

void hy_channel_send(const hy_channel *channel)
{
    const hy_full_channel *c = (const hy_full_channel *)channel;

    for (int to = 0; c->bells && to < c->link->comm->count; to++)
        if (to != c->link->comm->rank)
            hy_doorbell_ring(&c->bells[to]);
}

void hy_channel_receive(const hy_channel *channel, hy_stream *stream)
{
    hy_full_channel *c = (hy_full_channel *)channel;

    if (c->bells)
        await_rings(c);
    else if (hy_is_among_threads(c->link))
        pass_among_threads(c, stream);
    else
        pass_by_exchange(c, stream);
}

double hy_link_take_waiting_time(hy_link *link)
{
    double total = link->waited;

    for (hy_full_channel *c = link->first; c; c = c->next) {
        double seconds;

        if (c->passes > 0 && hy_event_seconds(c->reached, c->left, &seconds, NULL) == HY_OK)
            total += c->passes * seconds;
        c->passes = 0;
    }
    link->waited = 0;
    return total;
}

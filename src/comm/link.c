#include "comm/link.h"

#include "base/alloc.h"
#include "base/clock.h"

#include <pthread.h>
#include <string.h>

/* Offsets and sizes are in HY_MAIL_UNIT. */
typedef struct full_channel {
    hy_channel public;
    hy_link *link;
    struct full_channel *next;
    size_t *size;                  /* [from][to] */
    hy_mem *mail_of[HY_MAX_RANKS]; /* Of each rank, among threads. */
    size_t sent_at[HY_MAX_RANKS];  /* Where each rank has its message to this one. */
    hy_int2 route[HY_MAX_RANKS];   /* As on the device. */
    size_t outgoing, incoming;     /* Unless the memory is shared, it has these, in turn. */
    char *pinned;                  /* A copy of that memory, for a GPU's way through the host. */
    hy_event *reached, *left;      /* For the time of a pass with peer copies. */
    int passes;                    /* Since that time was taken. */
} full_channel;

struct hy_link {
    const hy_comm *comm;
    hy_device *dev;
    hy_transport transport;
    bool uses_events; /* Whether the ranks' streams wait for each other, and not their hosts. */
    hy_link *of_rank[HY_MAX_RANKS]; /* Among threads. */
    hy_event *ready;
    pthread_mutex_t turn; /* The leader's serves all. */
    bool has_turn;
    full_channel *first, *last;
    double waited;
};

/* What a rank tells the others. Pointers mean something only among threads. */
typedef struct {
    hy_link *link;
    hy_device *dev;
    hy_backend backend;
    hy_transport wanted;
} seat;

static hy_status read_wanted_transport(const hy_comm *comm, hy_backend backend,
                                       hy_transport *wanted, hy_error *err)
{
    const char *name = getenv("HALYARD_TRANSPORT");

    if (!name || !*name)
        *wanted = HY_SHARED_MEMORY;
    else if (strcmp(name, "peer") == 0)
        *wanted = HY_PEER_COPIES;
    else if (strcmp(name, "host") == 0)
        *wanted = HY_THROUGH_HOST;
    else if (strcmp(name, "direct") == 0)
        *wanted = HY_DIRECT_MPI;
    else
        return hy_fail(err, HY_INVALID, "HALYARD_TRANSPORT is '%s', not peer, host or direct",
                       name);
    if (*wanted == HY_DIRECT_MPI && (comm->meet || backend != HY_BACKEND_CUDA))
        return hy_fail(err, HY_INVALID, "HALYARD_TRANSPORT=direct needs MPI ranks on CUDA devices");
    return HY_OK;
}

static hy_transport choose_transport(const hy_comm *comm, const seat *seats)
{
    hy_transport transport =
        HY_MAX(seats[0].wanted, comm->meet ? HY_SHARED_MEMORY : HY_THROUGH_HOST);

    for (const seat *s = seats + 1; s < seats + comm->count; s++) {
        const bool alike = s->backend == seats[0].backend;

        if (s->dev != seats[0].dev && !(alike && s->backend == HY_BACKEND_HOST))
            transport = HY_MAX(transport, alike && s->backend == HY_BACKEND_CUDA ? HY_PEER_COPIES
                                                                                 : HY_THROUGH_HOST);
    }
    return transport;
}

static bool is_among_threads(const hy_link *link)
{
    return link->transport == HY_SHARED_MEMORY || link->transport == HY_PEER_COPIES;
}

hy_status hy_link_create(const hy_comm *comm, hy_device *dev, hy_link **out, hy_error *err)
{
    const hy_backend backend = hy_device_describe(dev)->backend;
    seat seats[HY_MAX_RANKS] = {{0}};
    seat *own = &seats[comm->rank];
    hy_status status = HY_NEW(out, 1, err);

    if (status == HY_OK) {
        **out = (hy_link){.comm = comm, .dev = dev, .turn = PTHREAD_MUTEX_INITIALIZER};
        status = hy_event_create(dev, false, &(*out)->ready, err);
    }
    *own = (seat){*out, dev, backend, HY_SHARED_MEMORY};
    if (status == HY_OK)
        status = read_wanted_transport(comm, backend, &own->wanted, err);
    HY_TRY(hy_comm_agree(comm, status, err));
    hy_comm_gather_everywhere(comm, seats, sizeof *seats);

    hy_link *link = own->link;

    link->transport = choose_transport(comm, seats);
    link->uses_events = is_among_threads(link) && backend != HY_BACKEND_HOST;
    hy_device_make_current(dev);
    for (int rank = 0; rank < comm->count; rank++) {
        link->of_rank[rank] = seats[rank].link;
        if (link->transport == HY_PEER_COPIES)
            hy_device_reach_peer(dev, seats[rank].dev);
    }
    return HY_OK;
}

static bool owns_mail(const hy_link *link)
{
    return link->transport != HY_SHARED_MEMORY || link->comm->rank == 0;
}

void hy_link_destroy(hy_link *link)
{
    if (!link)
        return;
    for (full_channel *c = link->first, *next; c; c = next) {
        next = c->next;
        if (owns_mail(link))
            hy_mem_free(c->public.mail);
        HY_FREE(&c->public.routes);
        hy_pinned_free(link->dev, c->pinned);
        hy_event_destroy(c->reached);
        hy_event_destroy(c->left);
        free(c->size);
        free(c);
    }
    hy_event_destroy(link->ready);
    free(link);
}

hy_transport hy_link_transport(const hy_link *link)
{
    return link->transport;
}

static size_t size_of(const full_channel *c, int from, int to)
{
    return c->size[from * c->link->comm->count + to];
}

/* Returns the size of the memory. If that is shared, it has every message, sender by sender. */
static size_t lay_out(full_channel *c)
{
    const hy_comm *comm = c->link->comm;
    const bool shared = c->link->transport == HY_SHARED_MEMORY;
    size_t total = 0;

    for (int from = 0; from < comm->count; from++) {
        total = shared ? total : 0;
        for (int to = 0; to < comm->count; total += size_of(c, from, to++)) {
            if (from == comm->rank)
                c->route[to].x = (int32_t)total;
            if (to == comm->rank)
                c->sent_at[from] = total;
        }
        if (from == comm->rank)
            c->outgoing = total;
    }
    for (int from = 0; from < comm->count; c->incoming += size_of(c, from++, comm->rank))
        c->route[from].y = (int32_t)(shared ? c->sent_at[from] : c->outgoing + c->incoming);
    return shared ? total : c->outgoing + c->incoming;
}

hy_status hy_link_add_channel(hy_link *link, const size_t *bytes, const hy_channel **out,
                              hy_error *err)
{
    const int ranks = link->comm->count;
    const bool on_gpu = hy_device_describe(link->dev)->backend != HY_BACKEND_HOST;
    full_channel *c;

    HY_TRY(HY_NEW(&c, 1, err));
    *(link->last ? &link->last->next : &link->first) = c;
    link->last = c;
    c->link = link;
    *out = &c->public;
    HY_TRY(HY_NEW(&c->size, (size_t)ranks * ranks, err));
    for (int i = 0; i < ranks * ranks; i++)
        c->size[i] = i / ranks == i % ranks ? 0 : HY_CEIL_DIV(bytes[i], HY_MAIL_UNIT);

    const size_t total = lay_out(c);

    /* Kernels count them in 32-bit words. */
    if (total > INT32_MAX / (HY_MAIL_UNIT / sizeof(int32_t)))
        return hy_fail(err, HY_UNSUPPORTED, "the messages between domains exceed 8 GB");
    if (owns_mail(link))
        HY_TRY(hy_mem_alloc(link->dev, &c->public.mail, total, HY_MAIL_UNIT, err));
    if (link->transport == HY_THROUGH_HOST && on_gpu)
        HY_TRY(HY_NEW_PINNED(link->dev, &c->pinned, total * HY_MAIL_UNIT, err));
    HY_TRY(hy_event_create(link->dev, true, &c->reached, err));
    HY_TRY(hy_event_create(link->dev, true, &c->left, err));
    return HY_ALLOC_FROM(link->dev, &c->public.routes, c->route, ranks, err);
}

hy_status hy_link_connect(hy_link *link, hy_error *err)
{
    const hy_comm *comm = link->comm;
    int counts[HY_MAX_RANKS] = {0};

    for (const full_channel *c = link->first; c; c = c->next)
        counts[comm->rank]++;
    hy_comm_gather_everywhere(comm, counts, sizeof *counts);
    for (int rank = 1; rank < comm->count; rank++)
        if (counts[rank] != counts[0])
            return hy_fail(err, HY_INVALID, "the domains disagree on what to tell each other");
    for (full_channel *c = link->first; c && is_among_threads(link); c = c->next) {
        c->mail_of[comm->rank] = c->public.mail;
        hy_comm_gather_everywhere(comm, (void *)c->mail_of, sizeof(hy_mem *));
        if (!owns_mail(link))
            c->public.mail = c->mail_of[0];
    }
    return HY_OK;
}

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

static void pass_among_threads(full_channel *c, hy_stream *stream)
{
    hy_link *link = c->link;
    const hy_comm *comm = link->comm;
    const bool copies = link->transport == HY_PEER_COPIES;
    const double start = hy_seconds();

    if (copies)
        hy_event_record(c->reached, stream);
    if (link->uses_events) {
        order_streams(link, stream, comm->count, true);
    } else {
        meet(link);
        link->waited += copies ? 0 : hy_seconds() - start;
    }
    if (!copies)
        return;
    for (int from = 0; from < comm->count; from++)
        hy_mem_copy_async(stream, c->public.mail, c->route[from].y, c->mail_of[from],
                          c->sent_at[from], size_of(c, from, comm->rank), HY_MAIL_UNIT);
    hy_event_record(c->left, stream);
    c->passes++;
}

/* A stream that has failed keeps its error, and its rank takes part all the same. */
static void pass_by_exchange(full_channel *c, hy_stream *stream)
{
    const hy_comm *comm = c->link->comm;
    char *mail = c->pinned ? c->pinned : hy_mem_native(c->public.mail);
    hy_message out[HY_MAX_RANKS], in[HY_MAX_RANKS];

    for (int rank = 0; rank < comm->count; rank++) {
        out[rank] = (hy_message){mail + (size_t)c->route[rank].x * HY_MAIL_UNIT,
                                 size_of(c, comm->rank, rank) * HY_MAIL_UNIT};
        in[rank] = (hy_message){mail + (size_t)c->route[rank].y * HY_MAIL_UNIT,
                                size_of(c, rank, comm->rank) * HY_MAIL_UNIT};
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

void hy_channel_pass(const hy_channel *channel, hy_stream *stream)
{
    full_channel *c = (full_channel *)channel;

    if (is_among_threads(c->link))
        pass_among_threads(c, stream);
    else
        pass_by_exchange(c, stream);
}

double hy_link_take_waiting_time(hy_link *link)
{
    double total = link->waited;

    for (full_channel *c = link->first; c; c = c->next) {
        double seconds;

        if (c->passes > 0 && hy_event_seconds(c->reached, c->left, &seconds, NULL) == HY_OK)
            total += c->passes * seconds;
        c->passes = 0;
    }
    link->waited = 0;
    return total;
}

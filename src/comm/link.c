/* Sets up links and their channels. */
#include "base/alloc.h"
#include "comm/common_memory.h"
#include "comm/link_state.h"

#include <string.h>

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
    const bool may_share = comm->on_one_machine && seats[0].backend == HY_BACKEND_HOST &&
                           seats[0].wanted == HY_SHARED_MEMORY;
    hy_transport transport =
        HY_MAX(seats[0].wanted, comm->meet || may_share ? HY_SHARED_MEMORY : HY_THROUGH_HOST);

    for (const seat *s = seats + 1; s < seats + comm->count; s++) {
        const bool alike = s->backend == seats[0].backend;

        if (s->dev != seats[0].dev && !(alike && s->backend == HY_BACKEND_HOST))
            transport = HY_MAX(transport, alike && s->backend == HY_BACKEND_CUDA ? HY_PEER_COPIES
                                                                                 : HY_THROUGH_HOST);
    }
    return transport;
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
    link->is_common = link->transport == HY_SHARED_MEMORY && backend == HY_BACKEND_HOST;
    link->uses_events = hy_is_among_threads(link) && backend != HY_BACKEND_HOST;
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
    return link->transport != HY_SHARED_MEMORY || link->is_common || link->comm->rank == 0;
}

void hy_link_destroy(hy_link *link)
{
    if (!link)
        return;
    for (hy_full_channel *c = link->first, *next; c; c = next) {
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
    hy_common_memory_release(link->common);
    hy_event_destroy(link->ready);
    free(link);
}

hy_transport hy_link_transport(const hy_link *link)
{
    return link->transport;
}

/* Returns the size of the memory. If that is shared, it has every message, sender by sender. */
static size_t lay_out(hy_full_channel *c)
{
    const hy_comm *comm = c->link->comm;
    const bool shared = c->link->transport == HY_SHARED_MEMORY;
    size_t total = 0;

    for (int from = 0; from < comm->count; from++) {
        total = shared ? total : 0;
        for (int to = 0; to < comm->count; total += hy_message_size(c, from, to++)) {
            if (from == comm->rank)
                c->route[to].x = (int32_t)total;
            if (to == comm->rank)
                c->sent_at[from] = total;
        }
        if (from == comm->rank)
            c->outgoing = total;
    }
    for (int from = 0; from < comm->count; c->incoming += hy_message_size(c, from++, comm->rank))
        c->route[from].y = (int32_t)(shared ? c->sent_at[from] : c->outgoing + c->incoming);
    return shared ? total : c->outgoing + c->incoming;
}

hy_status hy_link_add_channel(hy_link *link, const size_t *bytes, const hy_channel **out,
                              hy_error *err)
{
    const int ranks = link->comm->count;
    const bool on_gpu = hy_device_describe(link->dev)->backend != HY_BACKEND_HOST;
    hy_full_channel *c;

    HY_TRY(HY_NEW(&c, 1, err));
    *(link->last ? &link->last->next : &link->first) = c;
    link->last = c;
    c->link = link;
    *out = &c->public;
    HY_TRY(HY_NEW(&c->size, (size_t)ranks * ranks, err));
    for (int i = 0; i < ranks * ranks; i++)
        c->size[i] = i / ranks == i % ranks ? 0 : HY_CEIL_DIV(bytes[i], HY_MAIL_UNIT);
    for (int to = 0; to < ranks; to++)
        c->used[to] = hy_message_size(c, link->comm->rank, to);
    c->total = lay_out(c);
    /* Kernels count them in 32-bit words. */
    if (c->total > INT32_MAX / (HY_MAIL_UNIT / sizeof(int32_t)))
        return hy_fail(err, HY_UNSUPPORTED, "the messages between domains exceed 8 GB");
    if (owns_mail(link) && !link->is_common)
        HY_TRY(hy_mem_alloc(link->dev, &c->public.mail, c->total, HY_MAIL_UNIT, err));
    if (link->transport == HY_THROUGH_HOST && on_gpu)
        HY_TRY(HY_NEW_PINNED(link->dev, &c->pinned, c->total * HY_MAIL_UNIT, err));
    HY_TRY(hy_event_create(link->dev, true, &c->reached, err));
    HY_TRY(hy_event_create(link->dev, true, &c->left, err));
    return HY_ALLOC_FROM(link->dev, &c->public.routes, c->route, ranks, err);
}

static size_t common_bytes(const hy_full_channel *c)
{
    return c->link->comm->count * sizeof(hy_doorbell) +
           HY_ROUND_UP(c->total * HY_MAIL_UNIT, sizeof(hy_doorbell));
}

static hy_status place_in_common_memory(hy_link *link, hy_error *err)
{
    const hy_comm *comm = link->comm;
    size_t bytes = 0;

    for (const hy_full_channel *c = link->first; c; c = c->next)
        bytes += common_bytes(c);
    HY_TRY(hy_common_memory_create(comm, bytes, &link->common, err));
    bytes = 0;
    for (hy_full_channel *c = link->first; c; bytes += common_bytes(c), c = c->next) {
        c->bells = (hy_doorbell *)(link->common + bytes);
        hy_doorbell_init(&c->bells[comm->rank]);
        HY_TRY(hy_mem_adopt(link->dev, c->bells + comm->count, &c->public.mail, err));
    }
    return HY_OK;
}

hy_status hy_link_connect(hy_link *link, hy_error *err)
{
    const hy_comm *comm = link->comm;
    int counts[HY_MAX_RANKS] = {0};

    for (const hy_full_channel *c = link->first; c; c = c->next)
        counts[comm->rank]++;
    hy_comm_gather_everywhere(comm, counts, sizeof *counts);
    for (int rank = 1; rank < comm->count; rank++)
        if (counts[rank] != counts[0])
            return hy_fail(err, HY_INVALID, "the domains disagree on what to tell each other");
    if (link->is_common)
        return hy_comm_agree(comm, place_in_common_memory(link, err), err);
    for (hy_full_channel *c = link->first; c && hy_is_among_threads(link); c = c->next) {
        c->mail_of[comm->rank] = c->public.mail;
        hy_comm_gather_everywhere(comm, (void *)c->mail_of, sizeof(hy_mem *));
        if (!owns_mail(link))
            c->public.mail = c->mail_of[0];
    }
    return HY_OK;
}

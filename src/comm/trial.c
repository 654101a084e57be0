#include "comm/trial.h"

#include "base/alloc.h"

/* MPI libraries send short and long messages in different ways. The long ones go around a ring. */
enum { SHORT_WORDS = 64, LONG_WORDS = 1 << 18, ROUNDS = 2 };
enum { UNIT_WORDS = HY_MAIL_UNIT / sizeof(uint32_t) };

typedef struct {
    const hy_comm *comm;
    hy_link *link;
    const hy_channel *channel;
    hy_stream *stream;
    hy_int2 routes[HY_MAX_RANKS];
    uint32_t *words; /* Pinned: [2][ranks * SHORT_WORDS + LONG_WORDS], sent and received. */
} trial;

static size_t length_of(const hy_comm *comm, int from, int to)
{
    return from == to ? 0 : to == (from + 1) % comm->count ? LONG_WORDS : SHORT_WORDS;
}

static uint32_t pattern(int round, int from, int to, size_t word)
{
    return (uint32_t)(((word * ROUNDS + round) * HY_MAX_RANKS + from) * HY_MAX_RANKS + to) *
           2654435761U;
}

static size_t most_words(const hy_comm *comm)
{
    return (size_t)comm->count * SHORT_WORDS + LONG_WORDS;
}

static hy_status set_up(trial *t, hy_device *dev, hy_error *err)
{
    const int ranks = t->comm->count;
    size_t bytes[HY_MAX_RANKS * HY_MAX_RANKS];

    for (int i = 0; i < ranks * ranks; i++)
        bytes[i] = length_of(t->comm, i / ranks, i % ranks) * sizeof(uint32_t);
    HY_TRY(hy_link_add_channel(t->link, bytes, &t->channel, err));
    HY_TRY(HY_DOWNLOAD(&t->channel->routes, t->routes, ranks, err));
    HY_TRY(HY_NEW_PINNED(dev, &t->words, 2 * most_words(t->comm), err));
    return hy_stream_create(dev, false, &t->stream, err);
}

static hy_status run_round(trial *t, int round, hy_error *err)
{
    const int own = t->comm->rank;
    uint32_t *sent = t->words, *received = t->words + most_words(t->comm), *next = received;

    for (int to = 0; to < t->comm->count; sent += length_of(t->comm, own, to++)) {
        for (size_t i = 0; i < length_of(t->comm, own, to); i++)
            sent[i] = pattern(round, own, to, i);
        hy_mem_write_async(t->stream, t->channel->mail, (size_t)t->routes[to].x * UNIT_WORDS, sent,
                           length_of(t->comm, own, to), sizeof *sent);
    }
    hy_channel_pass(t->channel, t->stream);
    for (int from = 0; from < t->comm->count; next += length_of(t->comm, from++, own))
        hy_mem_read_async(t->stream, t->channel->mail, (size_t)t->routes[from].y * UNIT_WORDS, next,
                          length_of(t->comm, from, own), sizeof *next);
    HY_TRY(hy_stream_wait(t->stream, err));
    for (int from = 0; from < t->comm->count; from++)
        for (size_t i = 0; i < length_of(t->comm, from, own); i++)
            if (*received++ != pattern(round, from, own, i))
                return hy_fail(err, HY_DEVICE,
                               "a test message from domain %d to domain %d arrived "
                               "with wrong data, so no result could be trusted. %s",
                               from, own,
                               hy_link_transport(t->link) == HY_THROUGH_HOST
                                   ? "Check the MPI library, the network and the driver"
                                   : "Set HALYARD_TRANSPORT=host to copy through the host");
    return HY_OK;
}

hy_status hy_try_transport(const hy_comm *comm, hy_device *dev, hy_error *err)
{
    trial t = {.comm = comm};
    hy_status status = hy_link_create(comm, dev, &t.link, err);

    if (status == HY_OK)
        status = hy_comm_agree(comm, set_up(&t, dev, err), err);
    if (status == HY_OK)
        status = hy_link_connect(t.link, err);
    for (int round = 0; round < ROUNDS && status == HY_OK; round++)
        status = hy_comm_agree(comm, run_round(&t, round, err), err);
    hy_stream_destroy(t.stream);
    hy_pinned_free(dev, t.words);
    hy_link_destroy(t.link);
    return status;
}

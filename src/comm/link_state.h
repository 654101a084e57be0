/* What link.c and pass.c share. */
#ifndef HY_COMM_LINK_STATE_H
#define HY_COMM_LINK_STATE_H

#include "comm/doorbell.h"
#include "comm/link.h"

#include <pthread.h>

/* Offsets and sizes are in HY_MAIL_UNIT. */
typedef struct hy_full_channel {
    hy_channel public;
    hy_link *link;
    struct hy_full_channel *next;
    size_t *size;                  /* [from][to] */
    hy_mem *mail_of[HY_MAX_RANKS]; /* Of each rank, among threads. */
    size_t sent_at[HY_MAX_RANKS];  /* Where each rank has its message to this one. */
    hy_int2 route[HY_MAX_RANKS];   /* As on the device. */
    size_t outgoing, incoming;     /* Unless the memory is shared, it has these, in turn. */
    char *pinned;                  /* A copy of that memory, for a GPU's way through the host. */
    size_t total;                  /* Of the memory. */
    size_t used[HY_MAX_RANKS];     /* Of each message from this rank. */
    hy_doorbell *bells;            /* [ranks] With common memory; otherwise NULL. */
    hy_event *reached, *left;      /* For the time of a pass with peer copies. */
    int passes;                    /* Since that time was taken. */
} hy_full_channel;

struct hy_link {
    const hy_comm *comm;
    hy_device *dev;
    hy_transport transport;
    bool uses_events; /* Whether the ranks' streams wait for each other, and not their hosts. */
    bool is_common;   /* Whether they share the CPU's memory. */
    char *common;     /* Then it has each channel's doorbells and messages. */
    hy_link *of_rank[HY_MAX_RANKS]; /* Among threads. */
    hy_event *ready;
    pthread_mutex_t turn; /* The leader's serves all. */
    bool has_turn;
    hy_full_channel *first, *last;
    double waited;
};

/* Whether ranks reach into each other's links. */
static inline bool hy_is_among_threads(const hy_link *link)
{
    return link->transport == HY_PEER_COPIES ||
           (link->transport == HY_SHARED_MEMORY && !link->is_common);
}

static inline size_t hy_message_size(const hy_full_channel *c, int from, int to)
{
    return c->size[from * c->link->comm->count + to];
}

#endif

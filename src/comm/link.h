/* Messages between the devices of one simulation's ranks, ordered on streams.
 *
 * A channel carries one message of a fixed size from each rank to each other. A kernel writes the
 * outgoing ones to the channel's memory, hy_channel_pass delivers them, and a kernel reads the
 * incoming ones. How they travel depends on where the ranks are:
 *
 *     shared    threads on one device, or any ranks on one machine's CPU. Nothing is copied.
 *     peer      threads on several CUDA devices, which copy from each other.
 *     host      other MPI ranks, and all else. Messages go through the host, which waits.
 *     direct    MPI ranks on CUDA. MPI is given the devices' memory, and the host waits.
 *
 * No rank's stream goes beyond a pass before every rank's has reached it. Between two uses of one
 * channel there must be a pass of another, or the end of the joint work, so that no message is
 * overwritten while it is read. */
#ifndef HY_COMM_LINK_H
#define HY_COMM_LINK_H

#include "comm/comm.h"
#include "device/device.h"
#include "device/dialect.h"

typedef enum { HY_SHARED_MEMORY, HY_PEER_COPIES, HY_THROUGH_HOST, HY_DIRECT_MPI } hy_transport;

typedef struct hy_link hy_link;

enum { HY_MAIL_UNIT = 16 }; /* Bytes. Messages start at multiples of it. */

typedef struct {
    hy_mem *mail;
    /* [ranks] Where the message to that rank (x) and the one from it (y) start, in HY_MAIL_UNIT. */
    HY_BUFFER(hy_int2) routes;
} hy_channel;

/* All ranks call the functions of a link together, unless stated. HALYARD_TRANSPORT names a
 * slower transport than the ranks' places allow; or the last, since no MPI library tells reliably
 * whether it can do that. `comm` and `dev` must outlive the link.
 * Destroy *out after a failure too; each rank does that by itself, once all are idle. */
hy_status hy_link_create(const hy_comm *comm, hy_device *dev, hy_link **out, hy_error *err);
void hy_link_destroy(hy_link *link);
hy_transport hy_link_transport(const hy_link *link);

/* Each rank by itself, but all in the same order, and with the same `bytes`: [from][to], the sizes
 * of the messages. The link owns the channel, which can be used once it is connected. */
hy_status hy_link_add_channel(hy_link *link, const size_t *bytes, const hy_channel **out,
                              hy_error *err);
hy_status hy_link_connect(hy_link *link, hy_error *err);

/* Work that all ranks queue on their `stream` between these two follows the leader's earlier work
 * there, and precedes its later work. With shared memory, the leader may record it as a sequence,
 * and replay that alone. If `takes_turns`, which that needs, one rank at a time queues. */
void hy_link_begin_joint_work(hy_link *link, hy_stream *stream, bool takes_turns);
void hy_link_end_joint_work(hy_link *link, hy_stream *stream);

/* On the CPU, where a message starts. */
static inline void *hy_outgoing_on_host(const hy_channel *channel, int to)
{
    return (char *)hy_mem_native(channel->mail) +
           (size_t)HY_HOST(&channel->routes)[to].x * HY_MAIL_UNIT;
}

static inline void *hy_incoming_on_host(const hy_channel *channel, int from)
{
    return (char *)hy_mem_native(channel->mail) +
           (size_t)HY_HOST(&channel->routes)[from].y * HY_MAIL_UNIT;
}

/* Says that from now on only so many HY_MAIL_UNIT of a message matter. */
void hy_channel_shorten(const hy_channel *channel, int to, size_t units);

/* A pass has two halves. Ranks that share the CPU's memory can do other work between them, and so
 * need not wait for one that is late. For all others, the second half is the whole. */
void hy_channel_send(const hy_channel *channel);
void hy_channel_receive(const hy_channel *channel, hy_stream *stream);

static inline void hy_channel_pass(const hy_channel *channel, hy_stream *stream)
{
    hy_channel_send(channel);
    hy_channel_receive(channel, stream);
}

/* By itself, while its device is idle: the seconds that this rank has spent in passes since it last
 * asked. With peer copies that is an estimate, from each channel's latest pass. Ranks that share a
 * GPU give 0, as the others use it meanwhile. */
double hy_link_take_waiting_time(hy_link *link);

#endif

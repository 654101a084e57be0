#include "comm/comm.h"

typedef struct {
    hy_message out[HY_MAX_RANKS], in[HY_MAX_RANKS];
} mail;

void hy_comm_broadcast(const hy_comm *comm, void *data, size_t bytes)
{
    mail m = {.in[0] = {data, comm->rank > 0 ? bytes : 0}};

    for (int rank = 1; rank < comm->count && comm->rank == 0; rank++)
        m.out[rank] = (hy_message){data, bytes};
    comm->exchange(comm, m.out, m.in);
}

static void send(const hy_comm *comm, int from, int to, hy_message message)
{
    mail m = {0};

    if (from == to)
        return;
    if (comm->rank == from)
        m.out[to] = message;
    if (comm->rank == to)
        m.in[from] = message;
    comm->exchange(comm, m.out, m.in);
}

void hy_comm_send_to(const hy_comm *comm, int rank, void *data, size_t bytes)
{
    send(comm, 0, rank, (hy_message){data, bytes});
}

void hy_comm_fetch_from(const hy_comm *comm, int rank, void *data, size_t bytes)
{
    send(comm, rank, 0, (hy_message){data, bytes});
}

void hy_comm_gather(const hy_comm *comm, void *all, size_t bytes)
{
    mail m = {.out[0] = {(char *)all + comm->rank * bytes, comm->rank > 0 ? bytes : 0}};

    for (int rank = 1; rank < comm->count && comm->rank == 0; rank++)
        m.in[rank] = (hy_message){(char *)all + rank * bytes, bytes};
    comm->exchange(comm, m.out, m.in);
}

void hy_comm_gather_everywhere(const hy_comm *comm, void *all, size_t bytes)
{
    hy_comm_gather(comm, all, bytes);
    hy_comm_broadcast(comm, all, comm->count * bytes);
}

hy_status hy_comm_first_failure(const hy_comm *comm, hy_status status, hy_error *err)
{
    hy_status all[HY_MAX_RANKS];
    hy_error first = {status, ""};
    int rank = 0;

    all[comm->rank] = status;
    hy_comm_gather_everywhere(comm, all, sizeof *all);
    while (rank < comm->count && all[rank] == HY_OK)
        rank++;
    if (rank == comm->count)
        return HY_OK;
    if (rank == comm->rank && err)
        first = *err;
    hy_comm_fetch_from(comm, rank, &first, sizeof first);
    hy_comm_broadcast(comm, &first, sizeof first);
    return hy_fail(err, all[rank], "%s", first.message);
}

/* Messages in host memory between the ranks of one simulation: threads of a process (threads.h), or
 * MPI ranks (ranks.h). Rank 0 leads. Every rank makes the same calls in the same order. */
#ifndef HY_COMM_COMM_H
#define HY_COMM_COMM_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

enum { HY_MAX_RANKS = 64 };

typedef struct {
    void *data;
    size_t bytes; /* Zero for no message. */
} hy_message;

typedef struct hy_comm {
    int rank, count;
    /* Sends out[r] to each other rank r, receives in[r] from it, and returns when both are done.
     * The two sides of a message know whether there is one, and it may be shorter than its room. */
    void (*exchange)(const struct hy_comm *comm, const hy_message *out, const hy_message *in);
    /* Returns when all ranks have called it. NULL unless they are threads. */
    void (*meet)(const struct hy_comm *comm);
    bool on_one_machine;
    void *context;
} hy_comm;

/* The leader's bytes replace those of the others. */
void hy_comm_broadcast(const hy_comm *comm, void *data, size_t bytes);
/* Between the leader and one rank, which may be the leader itself; the others pass nothing. */
void hy_comm_send_to(const hy_comm *comm, int rank, void *data, size_t bytes);
void hy_comm_fetch_from(const hy_comm *comm, int rank, void *data, size_t bytes);
/* `all` has an element of `bytes` for each rank, and each rank has filled in its own. Afterwards
 * the leader has them all; or, with the second function, everyone has. */
void hy_comm_gather(const hy_comm *comm, void *all, size_t bytes);
void hy_comm_gather_everywhere(const hy_comm *comm, void *all, size_t bytes);

/* Returns on every rank the failure of the lowest one that had any, with its message. */
hy_status hy_comm_first_failure(const hy_comm *comm, hy_status status, hy_error *err);

/* The same, but a rank that failed keeps its own status. */
static inline hy_status hy_comm_agree(const hy_comm *comm, hy_status status, hy_error *err)
{
    const hy_status first = hy_comm_first_failure(comm, status, err);

    return status != HY_OK ? status : first;
}

#endif

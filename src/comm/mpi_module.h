/* What Halyard needs of MPI. It lives in a module that is loaded only under a launcher, so that
 * nothing else needs an MPI library. A failure inside MPI ends the job, with MPI's message. */
#ifndef HY_COMM_MPI_MODULE_H
#define HY_COMM_MPI_MODULE_H

#include "comm/comm.h"

enum { HY_MAX_TRANSFERS = 2 * 1024 };

typedef struct {
    void *data;
    int rank; /* The other side. */
    int tag;
    bool sends;
} hy_transfer;

/* Every rank makes the same calls in the same order; from any thread, but one at a time. */
typedef struct {
    /* False if the library does not allow that use of threads. */
    bool (*start)(int *rank, int *rank_count);
    void (*finish)(void);
    /* Sums `count` over the lower ranks of this machine, and over all of its ranks. */
    void (*count_on_machine)(int count, int *before, int *total);
    /* Returns the ranks that name the same simulation. From then on the two calls below are among
     * the simulations' leaders alone, who are numbered in their order. */
    hy_comm (*split)(int simulation);
    /* Replaces the bytes with their bitwise or over all ranks. */
    void (*merge)(void *data, size_t size);
    /* Returns when these, all of one size, are done. At most HY_MAX_TRANSFERS. */
    void (*transfer)(const hy_transfer *transfers, int count, size_t size);
} hy_mpi_calls;

#endif

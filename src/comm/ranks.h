/* Which simulations of an ensemble, or which domain of one simulation, fall to this process. */
#ifndef HY_COMM_RANKS_H
#define HY_COMM_RANKS_H

#include "comm/mpi_module.h"

#include <stdint.h>

typedef struct {
    const hy_mpi_calls *mpi; /* NULL if this process is the only one. */
    int rank, rank_count;    /* Among the processes that lead simulations. */
    int total;               /* Simulations in the ensemble. */
    int first, count;        /* Those of this process. */
    /* A simulation's domains are so many threads of each process, or else the ranks of `split`. */
    int threads;
    hy_comm split;
    int most_domains;                  /* Of any simulation. */
    int before_on_machine, on_machine; /* Domains of all simulations. */
} hy_ranks;

/* Uses MPI if a launcher started several processes. `threads` is 0 unless it was asked for.
 * Processes that share a simulation must have the same `purpose`, a hash of what they were asked to
 * run. */
hy_status hy_ranks_start(hy_ranks *ranks, int simulations, int threads, uint64_t purpose,
                         hy_error *err);
/* Waits for the other ranks. */
void hy_ranks_finish(const hy_ranks *ranks);
int hy_ranks_owner(const hy_ranks *ranks, int simulation);

/* Of each simulation of this process. */
static inline int hy_ranks_domains(const hy_ranks *ranks)
{
    return ranks->threads * ranks->split.count;
}

/* The domains in this process, of all its simulations. */
static inline int hy_ranks_seats(const hy_ranks *ranks)
{
    return ranks->count * ranks->threads;
}

#endif

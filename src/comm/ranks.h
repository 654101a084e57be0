/* Which simulations of an ensemble fall to this process. */
#ifndef HY_COMM_RANKS_H
#define HY_COMM_RANKS_H

#include "base/error.h"
#include "comm/mpi_module.h"

typedef struct {
    const hy_mpi_calls *mpi; /* NULL if this process is the only one. */
    int rank, rank_count;
    int total;        /* Simulations in the ensemble. */
    int first, count; /* Those of this process. */
    int before_on_machine, on_machine;
} hy_ranks;

/* Uses MPI if `may_spread`, and a launcher started several processes. */
hy_status hy_ranks_start(hy_ranks *ranks, int simulations, bool may_spread, hy_error *err);
/* Waits for the other ranks. */
void hy_ranks_finish(const hy_ranks *ranks);
int hy_ranks_owner(const hy_ranks *ranks, int simulation);

#endif

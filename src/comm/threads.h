/* Ranks that are threads of one process. */
#ifndef HY_COMM_THREADS_H
#define HY_COMM_THREADS_H

#include "comm/comm.h"

typedef struct hy_thread_ranks hy_thread_ranks;

hy_status hy_thread_ranks_create(int count, hy_thread_ranks **out, hy_error *err);
void hy_thread_ranks_destroy(hy_thread_ranks *ranks);
/* For the thread of that rank. */
hy_comm hy_thread_comm(hy_thread_ranks *ranks, int rank);

#endif

/* Host memory that all ranks of one machine see, be they threads or processes. */
#ifndef HY_COMM_COMMON_MEMORY_H
#define HY_COMM_COMMON_MEMORY_H

#include "comm/comm.h"

/* All ranks together, and it fails on all or none. Pages take memory only once they are used. Each
 * rank releases its *out, after a failure too. */
hy_status hy_common_memory_create(const hy_comm *comm, size_t bytes, char **out, hy_error *err);
void hy_common_memory_release(char *memory);

#endif

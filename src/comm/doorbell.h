/* How a rank learns that others have left it messages in memory that they share, be they threads or
 * processes. A doorbell lies in that memory. */
#ifndef HY_COMM_DOORBELL_H
#define HY_COMM_DOORBELL_H

#include "base/alloc.h"

#include <semaphore.h>

typedef struct {
    _Alignas(HY_CACHE_LINE) sem_t rings; /* No two share a cache line. */
} hy_doorbell;

/* By one rank, before any uses it. It needs no release. */
void hy_doorbell_init(hy_doorbell *bell);
/* What the ringer wrote before is seen by whoever has awaited the ring. */
void hy_doorbell_ring(hy_doorbell *bell);
void hy_doorbell_await(hy_doorbell *bell, int rings);

#endif

/* Launching the element-wise kernel. */
#ifndef HY_BLAS_MAP_H
#define HY_BLAS_MAP_H

#include "blas/call.h"
#include "blas/level1/map_op.h"

enum { HY_PACKET_BYTES = 16 };

/* Operands that the operation does not use stay zeroed. */
typedef struct {
    int op;
    int64_t n;
    hy_scalar alpha, beta;
    hy_view x, y, z;
    int64_t batch_count;
    bool batch_unaligned; /* Some entry's offset is not a whole number of packets. */
} hy_map;

void hy_map_run(hy_call *call, const hy_map *map);

/* Whether a kernel may read the vector, if there is one, a packet at a time. */
bool hy_vector_has_packets(const hy_call *call, hy_view vector);

#endif

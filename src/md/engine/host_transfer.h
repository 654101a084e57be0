/* What host_forces.c and its kernels pass to each other, beside positions and forces. */
#ifndef HY_MD_HOST_TRANSFER_H
#define HY_MD_HOST_TRANSFER_H

#include "md/domain/box.h"

typedef struct {
    double potential; /* kJ/mol */
    hy_box box;
    int32_t failed_after; /* As in hy_progress. */
    int32_t unused;
} hy_host_header;

/* kJ/mol; zeros in a step that does not sum them. */
typedef struct {
    double energy;
    double virial[9];
} hy_host_totals;

#endif

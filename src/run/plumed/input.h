/* Prepares PLUMED's input for one simulation of an ensemble.
 *
 * PLUMED learns of other replicas only through MPI, which Halyard's threads do not have. So what
 * depends on the replica is settled here, and what needs the other replicas is refused. All else
 * is left for PLUMED to judge.
 */
#ifndef HY_RUN_PLUMED_INPUT_H
#define HY_RUN_PLUMED_INPUT_H

#include "formats/bytes.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *directory; /* That names are relative to, or NULL. */
    int replica, replicas;
    int64_t exchange_interval; /* 0 for none. */
} hy_plumed_place;

typedef struct {
    hy_bytes text;    /* Ends with a zero, which its size does not count. */
    long walkers;     /* The largest WALKERS_N, or 0. */
    bool is_attached; /* It may need the potential, or use the GPU itself. */
} hy_plumed_input;

/* Reads the file without its comments, with the files that it includes, and with this replica's
 * element of each @replicas: list. Release text.data with free(), after a failure too. */
hy_status hy_plumed_read_input(const char *name, const hy_plumed_place *place,
                               hy_plumed_input *input, hy_error *err);

#endif

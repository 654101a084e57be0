/* The Metropolis trials of replica exchange, and their lines in the log. These have
 * GROMACS's form, which its demux.pl reads. */
#ifndef HY_RUN_SWAPS_H
#define HY_RUN_SWAPS_H

#include "run/options.h"

#include <stdio.h>

/* The log has a matrix of transitions for at most this many replicas. */
enum { HY_MAX_TABULATED_REPLICAS = 128 };

typedef struct {
    /* Set these, and call hy_swaps_begin. */
    int count, own;
    int64_t interval, seed;
    int random_trials; /* Below 2, the odd and the even pairs of neighbours take turns. */
    bool constant_pressure;
    double temperature[HY_MAX_SIMULATIONS], pressure[HY_MAX_SIMULATIONS]; /* K, bar */
    double tension[HY_MAX_SIMULATIONS]; /* bar nm; of all surfaces together. */
    bool in_lambda;                     /* Whether the replicas are in different lambda states. */
    bool in_hamiltonian;                /* Or differ in other ways that change the energy. */
    int lambda_state[HY_MAX_SIMULATIONS];
    /* Set these before each attempt: those of the configuration that each replica holds. */
    double potential[HY_MAX_SIMULATIONS], volume[HY_MAX_SIMULATIONS]; /* kJ/mol, nm^3 */
    double area[HY_MAX_SIMULATIONS];                                  /* Of the xy plane, nm^2 */
    /* With either of those: [j] is the energy that it would have in replica j, less its own. */
    const double *foreign[HY_MAX_SIMULATIONS];
    /* Its result: replica i takes the configuration of replica source[i]. */
    int source[HY_MAX_SIMULATIONS];

    int origin[HY_MAX_SIMULATIONS]; /* Where each configuration was at hy_swaps_begin. */
    int64_t attempts[2];            /* In even and odd turns. */
    /* For the pair i - 1, i. */
    double probability_sum[HY_MAX_SIMULATIONS];
    int64_t accepted[HY_MAX_SIMULATIONS];
    int64_t moves[HY_MAX_TABULATED_REPLICAS][HY_MAX_TABULATED_REPLICAS]; /* [to][from] */
} hy_swaps;

void hy_swaps_begin(hy_swaps *swaps, FILE *log);
/* The neighbour that a replica is tried with at this step, or else the replica itself. */
int hy_swaps_neighbour(const hy_swaps *swaps, int64_t step, int replica);
/* The random numbers follow from the seed and the step, so every replica reaches the same result.
 */
void hy_swaps_attempt(hy_swaps *swaps, int64_t step, double time, FILE *log);
void hy_swaps_log_statistics(const hy_swaps *swaps, FILE *log);

#endif

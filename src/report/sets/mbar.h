/* The multistate Bennett acceptance ratio. With two states it is BAR, and with a histogram's bins
 * as weighted samples it is WHAM.
 *
 * Each run is cut into blocks of time, and the equations are solved for several subsets of them.
 * The same block is left out of all runs at once, so errors also hold for runs that exchange. */
#ifndef HY_REPORT_SETS_MBAR_H
#define HY_REPORT_SETS_MBAR_H

#include "report/pool.h"

enum { HY_BLOCKS = 10 };

/* Subsets, each but the first followed by those for n = 1 to HY_BLOCKS - 1. */
enum {
    HY_ALL_BLOCKS,
    HY_WITHOUT_BLOCK,                               /* + n: all but block n */
    HY_FIRST_BLOCKS = HY_WITHOUT_BLOCK + HY_BLOCKS, /* + n: the first n + 1 */
    HY_LAST_BLOCKS = HY_FIRST_BLOCKS + HY_BLOCKS,   /* + n: the last n + 1 */
    HY_SUBSETS = HY_LAST_BLOCKS + HY_BLOCKS,
    HY_FIRST_HALF = HY_FIRST_BLOCKS + HY_BLOCKS / 2 - 1,
    HY_SECOND_HALF = HY_LAST_BLOCKS + HY_BLOCKS / 2 - 1
};

bool hy_subset_has(int subset, int block);

static inline int hy_first_row_of_block(int rows, int block)
{
    return (int)((long long)rows * block / HY_BLOCKS);
}

/* One quantity, from each subset. */
typedef struct hy_estimates {
    double of[HY_SUBSETS];
} hy_estimates;

/* The standard error of the estimate from all blocks, by the jackknife. */
double hy_jackknife_error(const hy_estimates *estimates);

/* The samples of one block of one run. */
typedef struct hy_mbar_block {
    int state, block;
    int rows;
    const double *weights; /* [rows], or NULL for one sample in each row. */
    const void *source;    /* The caller's. */
} hy_mbar_block;

typedef struct hy_mbar_problem {
    int state_count, block_count;
    const hy_mbar_block *blocks; /* Each state has some, for each block of time. */
    /* A row's energy in each state, in kT, give or take a constant. A row with a NaN is left out.
     */
    void (*energies)(const void *context, const hy_mbar_block *block, int row, double *of_state);
    const void *context;
} hy_mbar_problem;

typedef struct hy_mbar_result {
    hy_estimates
        *free_energy;      /* [state], in kT, from that of state 0. NaN if there is no solution. */
    hy_estimates *samples; /* [state] */
    /* [state][state]: the chance that a sample of the first is taken for one of the second. */
    double *overlap;
} hy_mbar_result;

/* Returns false only if the pool has failed. */
bool hy_mbar_solve(hy_pool *pool, const hy_mbar_problem *problem, hy_mbar_result *result);

#endif

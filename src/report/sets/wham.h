/* The free-energy profile of a set of umbrella windows, by the weighted histogram analysis method.
 * As in gmx wham, an umbrella's energy is taken at the middle of each bin. */
#ifndef HY_REPORT_SETS_WHAM_H
#define HY_REPORT_SETS_WHAM_H

#include "report/sets/mbar.h"
#include "report/sets/windows.h"

typedef struct {
    hy_pool *pool;
    hy_windows windows;
    int coordinate; /* In which they differ. */

    int bins;
    double from, width;
    double *x;                   /* [bins] */
    double (*counts)[HY_BLOCKS]; /* [states][bins] */
    double *density;             /* [states][bins], with a sum of 1 for each state. */
    double *mean;                /* [states] */
    double *overlap;             /* [states - 1], from 0 to 1. */
    hy_mbar_result solution;
    hy_estimates *profile;       /* [bins], in kJ/mol. */
    double *energy, *error;      /* [bins], where the error is known. */
    int first_shown, last_shown; /* Bins; those outside have only stray samples. */
} hy_wham;

/* Fills in all from `bins` on, which starts as zeros. Returns false if there is no profile. */
bool hy_wham_estimate(hy_wham *wham);

static inline const hy_outline_coordinate *hy_umbrella_of(const hy_wham *wham, int state)
{
    return &wham->windows.first_run[state]->input->coordinates[wham->coordinate];
}

/* The thermal spread of the coordinate in an umbrella on a flat profile. */
double hy_umbrella_spread(const hy_outline *input, int coordinate);

#endif

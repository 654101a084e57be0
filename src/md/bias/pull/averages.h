/* pull-xout-average and pull-fout-average: a row is the mean of the steps since the row before. */
#ifndef HY_MD_PULL_AVERAGES_H
#define HY_MD_PULL_AVERAGES_H

#include "md/bias/variables/variables.h"

/* Starts from zeros. The sums are laid out as hy_cpt_pull_sums says. */
typedef struct {
    int32_t samples[2]; /* Of positions, and of forces. */
    double *sums;
    bool *is_summed; /* [groups] Working space. */
} hy_pull_averages;

hy_status hy_pull_averages_init(hy_pull_averages *a, const hy_setup *setup, hy_error *err);
void hy_pull_averages_release(hy_pull_averages *a);

/* Adds the fetched samples of these steps, and replaces those of steps with rows by the means. */
void hy_pull_average(hy_pull_averages *a, hy_variables *variables, const hy_commit *steps);

#endif

/* Finds where a series stops relaxing, by the marginal standard error rule: leave out as much of
 * the start as makes the mean of the rest most precise. On a series that only fluctuates, that rule
 * picks some point at random, so the start must also differ from the rest by more than chance. */
#include "report/runs/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_POINTS = 20 };

/* In standard errors. They are themselves estimates, and a campaign has hundreds of series. */
static const double significance = 5;

static double mean_of(const double *y, int count)
{
    double sum = 0;

    for (int i = 0; i < count; i++)
        sum += y[i];
    return sum / count;
}

static int in_rising_order(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_of(const double *y, int count)
{
    double sorted[HY_SUMMARY_BINS];

    memcpy(sorted, y, (size_t)count * sizeof *y);
    qsort(sorted, (size_t)count, sizeof *sorted, in_rising_order);
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

static double covariance(const double *y, int count, double mean, int lag)
{
    double sum = 0;

    for (int i = lag; i < count; i++)
        sum += (y[i] - mean) * (y[i - lag] - mean);
    return sum / count;
}

/* The count of points to leave out: up to three quarters, past which the rule is erratic. */
static int best_start(const double *y, int count)
{
    double sum = 0, squares = 0, least = INFINITY;
    int best = 0;

    for (int first = count - 1; first >= 0; first--) {
        const double rest = count - first, deviation = y[first] - y[count - 1];

        sum += deviation;
        squares += deviation * deviation;
        const double marginal_error = (squares - sum * sum / rest) / (rest * rest);

        if (first <= 3 * count / 4 && marginal_error <= least) {
            least = marginal_error;
            best = first;
        }
    }
    return best;
}

/* By medians, as the rule also leaves out a start that merely has rare spikes, such as dH/dlambda
 * has. */
static bool start_differs(const double *y, int count, int start)
{
    const int rest = count - start;
    const double mean = mean_of(y + start, rest);
    const double variance = covariance(y + start, rest, mean, 0);
    double inefficiency = 1; /* How many points hold one independent sample. */

    for (int lag = 1; lag < rest && variance > 0; lag++) {
        const double correlation = covariance(y + start, rest, mean, lag) / variance;

        if (correlation <= 0)
            break;
        inefficiency += 2 * correlation;
    }
    const double error = sqrt(variance * (fmin(inefficiency / start, 1) + inefficiency / rest));

    /* The second term is the precision of the files' numbers. */
    return fabs(median_of(y, start) - median_of(y + start, rest)) >
           significance * error + 1e-5 * fabs(mean);
}

double hy_settling_time(const hy_summary *summary, int term)
{
    double y[HY_SUMMARY_BINS], time[HY_SUMMARY_BINS];
    int count = 0;

    for (int b = 0; b < summary->bin_count; b++) {
        const hy_bin *bin = &summary->bins[b][term];

        /* The last bin may be nearly empty, and would then scatter more than the others. */
        if (2 * bin->frames <= (double)summary->frames_per_bin)
            continue;
        time[count] = bin->time_sum / bin->frames;
        y[count++] = bin->sample_sum / bin->samples;
    }
    if (count < FEWEST_POINTS)
        return NAN;
    const int start = best_start(y, count);

    if (start == 0 || !start_differs(y, count, start))
        return summary->earliest;
    return start > count / 2 ? INFINITY : time[start];
}

#include "report/sets/wham.h"

#include "base/alloc.h"
#include "base/units.h"

#include <math.h>

enum {
    USUAL_BINS = 200, /* As gmx wham has. */
    MOST_BINS = 4000,
    BINS_PER_WIDTH = 4, /* Of the narrowest umbrella; the slope is then right to 0.5%. */
    NEAR_WINDOWS = 4,   /* On each side, among which overlap is looked for. */
    FEWEST_BLOCKS = 3   /* That have samples in a bin, for its error to mean something. */
};

double hy_umbrella_spread(const hy_outline *input, int coordinate)
{
    return sqrt(HY_BOLTZMANN * input->temperature / input->coordinates[coordinate].stiffness);
}

static double offset_from(const hy_wham *w, double centre, double x)
{
    return hy_umbrella_of(w, 0)->periodic ? remainder(x - centre, 360) : x - centre;
}

/* In kT. */
static double bias_of(const hy_wham *w, int state, double x)
{
    const double offset = offset_from(w, hy_umbrella_of(w, state)->centre, x);

    return hy_umbrella_of(w, state)->stiffness * offset * offset / 2 / w->windows.thermal_energy;
}

static bool choose_bins(hy_wham *w)
{
    double lowest = INFINITY, highest = -INFINITY, spread = INFINITY;

    for (int r = 0; r < w->windows.run_count; r++) {
        const hy_report_run *run = w->windows.runs[r];

        spread = fmin(spread, hy_umbrella_spread(run->input, w->coordinate));
        for (int row = 0; row < run->positions.rows; row++) {
            const double x = hy_samples_row(&run->positions, row)[w->coordinate];

            lowest = isfinite(x) ? HY_MIN(lowest, x) : lowest;
            highest = isfinite(x) ? HY_MAX(highest, x) : highest;
        }
    }
    w->bins =
        (int)fmax(USUAL_BINS, fmin(ceil(BINS_PER_WIDTH * (highest - lowest) / spread), MOST_BINS));
    w->from = lowest;
    w->width = (highest - lowest) / w->bins;
    return w->width > 0;
}

static bool fill_histograms(hy_wham *w)
{
    const size_t bins = (size_t)w->bins, states = (size_t)w->windows.state_count;

    if (!HY_TAKE(w->pool, &w->x, bins) || !HY_TAKE(w->pool, &w->counts, states * bins) ||
        !HY_TAKE(w->pool, &w->density, states * bins) || !HY_TAKE(w->pool, &w->mean, states))
        return false;
    for (int bin = 0; bin < w->bins; bin++)
        w->x[bin] = w->from + (bin + 0.5) * w->width;
    for (int r = 0; r < w->windows.run_count; r++) {
        const hy_samples *samples = &w->windows.runs[r]->positions;

        for (int block = 0, row = 0; block < HY_BLOCKS; block++)
            for (; row < hy_first_row_of_block(samples->rows, block + 1); row++) {
                const double x = hy_samples_row(samples, row)[w->coordinate];

                if (isfinite(x))
                    w->counts[(size_t)w->windows.state_of_run[r] * bins +
                              HY_MIN((size_t)((x - w->from) / w->width), bins - 1)][block]++;
            }
    }
    for (size_t k = 0; k < states; k++) {
        double *density = w->density + k * bins, total = 0;

        for (size_t i = 0; i < bins * HY_BLOCKS; i++) {
            density[i / HY_BLOCKS] += w->counts[k * bins + i / HY_BLOCKS][i % HY_BLOCKS];
            total += w->counts[k * bins + i / HY_BLOCKS][i % HY_BLOCKS];
        }
        w->mean[k] = hy_umbrella_of(w, (int)k)->centre;
        for (size_t bin = 0; bin < bins; bin++) {
            density[bin] /= fmax(total, 1);
            w->mean[k] +=
                density[bin] * offset_from(w, hy_umbrella_of(w, (int)k)->centre, w->x[bin]);
        }
    }
    return true;
}

/* After each state: the most area that a histogram up to it shares with one past it. */
static void measure_overlaps(hy_wham *w)
{
    const int states = w->windows.state_count;

    for (int i = 0; i < states; i++)
        for (int j = i + 1; j < HY_MIN(i + 1 + NEAR_WINDOWS, states); j++) {
            double shared = 0;

            for (int bin = 0; bin < w->bins; bin++)
                shared += fmin(w->density[i * w->bins + bin], w->density[j * w->bins + bin]);
            for (int k = i; k < j; k++)
                w->overlap[k] = fmax(w->overlap[k], shared);
        }
}

/* A block's rows are its occupied bins, whose middles are its source. */
static void energies_of_bin(const void *context, const hy_mbar_block *block, int row,
                            double *of_state)
{
    const hy_wham *w = context;

    for (int k = 0; k < w->windows.state_count; k++)
        of_state[k] = bias_of(w, k, ((const double *)block->source)[row]);
}

static bool solve(hy_wham *w)
{
    hy_mbar_problem problem = {w->windows.state_count, w->windows.state_count * HY_BLOCKS, NULL,
                               energies_of_bin, w};
    hy_mbar_block *blocks;

    if (!HY_TAKE(w->pool, &blocks, problem.block_count))
        return false;
    for (int i = 0; i < problem.block_count; i++) {
        double(*counts)[HY_BLOCKS] = w->counts + (ptrdiff_t)(i / HY_BLOCKS) * w->bins;
        double *weights, *middles;
        int rows = 0;

        for (int bin = 0; bin < w->bins; bin++)
            rows += counts[bin][i % HY_BLOCKS] > 0;
        if (!HY_TAKE(w->pool, &weights, rows) || !HY_TAKE(w->pool, &middles, rows))
            return false;
        blocks[i] = (hy_mbar_block){i / HY_BLOCKS, i % HY_BLOCKS, rows, weights, middles};
        for (int bin = 0; bin < w->bins; bin++)
            if (counts[bin][i % HY_BLOCKS] > 0) {
                *weights++ = counts[bin][i % HY_BLOCKS];
                *middles++ = w->x[bin];
            }
    }
    problem.blocks = blocks;
    return hy_mbar_solve(w->pool, &problem, &w->solution);
}

static double samples_in(const hy_wham *w, int bin, int subset)
{
    double samples = 0;

    for (int block = 0; block < HY_BLOCKS; block++)
        for (int k = 0; k < w->windows.state_count && hy_subset_has(subset, block); k++)
            samples += w->counts[k * w->bins + bin][block];
    return samples;
}

/* -ln of the bin's unbiased weight, or NaN if it is empty. */
static double unbiased(const hy_wham *w, int bin, int subset)
{
    const double samples = samples_in(w, bin, subset);
    double highest = -INFINITY, sum = 0;

    for (int k = 0; k < w->windows.state_count && samples > 0; k++) {
        const double exponent = w->solution.free_energy[k].of[subset] - bias_of(w, k, w->x[bin]);

        if (exponent > highest) {
            sum *= exp(highest - exponent);
            highest = exponent;
        }
        sum += w->solution.samples[k].of[subset] * exp(exponent - highest);
    }
    return samples > 0 ? highest + log(sum / samples) : NAN;
}

static int blocks_with_samples(const hy_wham *w, int bin)
{
    int count = 0;

    for (int block = 0; block < HY_BLOCKS; block++) {
        int state = 0;

        while (state < w->windows.state_count && w->counts[state * w->bins + bin][block] == 0)
            state++;
        count += state < w->windows.state_count;
    }
    return count;
}

/* A profile is known up to a constant. One bin would be too noisy a reference, and a stray sample
 * far from its umbrella has a huge weight. So each subset gives a probability of 1 to the anchors
 * together: the bins that are sampled in the most blocks. Then all move, to put the lowest anchor
 * at zero. */
static bool make_profile(hy_wham *w)
{
    double zero = INFINITY;
    int *blocks, most_blocks = 0;

    if (!HY_TAKE(w->pool, &w->profile, w->bins) || !HY_TAKE(w->pool, &w->energy, w->bins) ||
        !HY_TAKE(w->pool, &w->error, w->bins) || !HY_TAKE(w->pool, &blocks, w->bins))
        return false;
    for (int bin = 0; bin < w->bins; bin++) {
        blocks[bin] = blocks_with_samples(w, bin);
        most_blocks = HY_MAX(most_blocks, blocks[bin]);
    }
    for (int subset = 0; subset < HY_SUBSETS; subset++) {
        double lowest = INFINITY, total = 0;

        for (int bin = 0; bin < w->bins; bin++) {
            w->profile[bin].of[subset] = unbiased(w, bin, subset);
            lowest = blocks[bin] == most_blocks ? fmin(lowest, w->profile[bin].of[subset]) : lowest;
        }
        for (int bin = 0; bin < w->bins; bin++)
            total +=
                blocks[bin] == most_blocks ? fmax(exp(lowest - w->profile[bin].of[subset]), 0) : 0;
        for (int bin = 0; bin < w->bins; bin++)
            w->profile[bin].of[subset] =
                w->windows.thermal_energy * (w->profile[bin].of[subset] - lowest + log(total));
        if (subset == HY_ALL_BLOCKS)
            zero = w->windows.thermal_energy * log(total);
    }
    w->first_shown = w->bins - 1;
    for (int bin = 0; bin < w->bins; bin++) {
        for (int subset = 0; subset < HY_SUBSETS; subset++)
            w->profile[bin].of[subset] -= zero;
        w->error[bin] = hy_jackknife_error(&w->profile[bin]);
        w->energy[bin] = blocks[bin] >= FEWEST_BLOCKS ? w->profile[bin].of[HY_ALL_BLOCKS] : NAN;
        if (blocks[bin] >= HY_MIN(FEWEST_BLOCKS, most_blocks)) {
            w->first_shown = HY_MIN(w->first_shown, bin);
            w->last_shown = bin;
        }
    }
    return true;
}

bool hy_wham_estimate(hy_wham *w)
{
    if (!choose_bins(w) || !fill_histograms(w) ||
        !HY_TAKE(w->pool, &w->overlap, w->windows.state_count))
        return false;
    measure_overlaps(w);
    return solve(w) && make_profile(w);
}

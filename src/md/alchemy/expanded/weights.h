/* How the weights of an expanded ensemble adapt to a sample in the state `here`. */
#ifndef HY_MD_EXPANDED_WEIGHTS_H
#define HY_MD_EXPANDED_WEIGHTS_H

#include "md/alchemy/expanded/ensemble.h"

/* Whether every count, less `base`, is within that ratio of their mean. */
HY_INLINE bool hy_is_flat(const hy_ensemble *e, int part, double base, double ratio)
{
    const double mean = hy_total(e, part) / e->s.states - base;
    bool flat = mean > 0;

    for (int i = 0; i < e->s.states; i++) {
        const double count = hy_part(e, part)[i] - base;

        flat = flat && count > ratio * mean && ratio * count < mean;
    }
    return flat;
}

HY_INLINE bool hy_weights_are_final(const hy_ensemble *e, int64_t step)
{
    const double limit = e->s.end_limit;

    if (hy_least(e, HY_VISITS) < e->s.forced_samples)
        return false;
    switch (e->s.end) {
    case HY_AT_DELTA:
        return *hy_part(e, HY_WL_DELTA) <= limit;
    case HY_AT_VISITS:
        return hy_least(e, HY_VISITS) >= limit;
    case HY_AT_STEPS:
        return (double)step >= limit;
    case HY_AT_SAMPLES:
        return hy_total(e, HY_VISITS) >= limit;
    case HY_AT_RATIO:
        return hy_is_flat(e, HY_VISITS, e->s.forced_samples, limit);
    default:
        return e->s.end == HY_AT_ONCE;
    }
}

/* Wang and Landau, Phys. Rev. Lett. 86, 2050. The weighted form counts every state by its odds, and
 * lowers most the weights of those that have been counted most. */
HY_INLINE void hy_wang_landau(const hy_ensemble *e, int here)
{
    HY_GLOBAL double *weights = hy_part(e, HY_WEIGHTS);
    HY_GLOBAL double *histogram = hy_part(e, HY_WL_HISTOGRAM);
    const double delta = *hy_part(e, HY_WL_DELTA);

    if (e->s.scheme == HY_BY_WL) {
        histogram[here] += 1;
        weights[here] -= delta;
    } else {
        double odds = 0;
        double counted_odds = 0;

        for (int i = 0; i < e->s.states; i++)
            odds += e->odds[i];
        for (int i = 0; i < e->s.states; i++) {
            histogram[i] += e->odds[i] / odds;
            counted_odds += histogram[i] * e->odds[i];
        }
        for (int i = 0; i < e->s.states; i++)
            weights[i] -= delta * histogram[i] * e->odds[i] / counted_odds;
    }
    for (int i = e->s.states - 1; i >= 0; i--)
        weights[i] -= weights[0];
}

/* The increment shrinks when the histogram is flat, or once it has fallen that far, as 1/t
 * (Belardinelli and Pereyra, Phys. Rev. E 75, 046701). */
HY_INLINE void hy_shrink_increment(const hy_ensemble *e)
{
    HY_GLOBAL double *delta = hy_part(e, HY_WL_DELTA);
    const double samples = hy_total(e, HY_VISITS);

    /* The margin is for a delta that was rounded to single precision. */
    if (e->s.wl_one_over_t && *delta < e->s.wl_delta &&
        *delta * (samples - 1) <= e->s.states * (1 + 1e-6)) {
        *delta = e->s.states / samples;
    } else if (hy_is_flat(e, HY_WL_HISTOGRAM, 0, e->s.wl_ratio)) {
        *delta *= e->s.wl_scale;
        for (int i = 0; i < e->s.states; i++)
            hy_part(e, HY_WL_HISTOGRAM)[i] = 0;
    }
}

/* Of a move that raises the reduced energy by `rise`. */
HY_INLINE double hy_acceptance(bool metropolis, double rise)
{
    return metropolis ? exp(-fmax(rise, 0.0)) : 1 / (1 + exp(fmin(rise, 700.0)));
}

/* The rest is Bennett's acceptance ratio (J. Comput. Phys. 22, 245) between neighbouring states. */

typedef struct {
    double samples, mean;
    double spread; /* The variance over the square of the mean. */
} hy_acceptances;

HY_INLINE hy_acceptances hy_acceptances_of(const hy_ensemble *e, int state, bool up, int offset)
{
    const int i = state * e->s.states + offset;
    const double sum = hy_part(e, up ? HY_UP_SUMS : HY_DOWN_SUMS)[i];
    const double squares = hy_part(e, up ? HY_UP_SQUARES : HY_DOWN_SQUARES)[i];
    hy_acceptances a = {hy_part(e, HY_SAMPLES)[state], 0, 0};

    if (sum * sum > 0 && a.samples > 0) {
        a.mean = sum / a.samples;
        a.spread = fmax(a.samples * squares / (sum * sum) - 1, 0.0);
    }
    return a;
}

HY_INLINE void hy_add_acceptances(const hy_ensemble *e, int here, bool up)
{
    const double rise = e->reduced_energy[up ? here + 1 : here - 1] - e->reduced_energy[here];

    for (int offset = 0; offset <= 2 * e->s.c_range; offset++) {
        const double c = offset - e->s.c_range;
        const double accepted =
            hy_acceptance(e->s.scheme == HY_BY_METROPOLIS, rise + (up ? -c : c));

        hy_part(e, up ? HY_UP_SUMS : HY_DOWN_SUMS)[here * e->s.states + offset] += accepted;
        hy_part(e, up ? HY_UP_SQUARES : HY_DOWN_SQUARES)[here * e->s.states + offset] +=
            accepted * accepted;
    }
}

/* Estimates anew the step in free energy from `low` to the next state, and its error. Returns the
 * offset that was used: that nearest to Bennett's best. */
HY_INLINE int hy_estimate_step(const hy_ensemble *e, int low)
{
    HY_GLOBAL double *free_energies = hy_part(e, HY_FREE_ENERGIES);
    HY_GLOBAL double *errors = hy_part(e, HY_FREE_ENERGY_ERRORS);
    HY_GLOBAL const double *samples = hy_part(e, HY_SAMPLES);
    const bool sampled = samples[low] > 0 && samples[low + 1] > 0;
    const double old_step = free_energies[low + 1] - free_energies[low];
    const double best = old_step - (sampled ? log(samples[low + 1] / samples[low]) : 0);
    const double c = fmin(fmax(rint(best), (double)-e->s.c_range), (double)e->s.c_range);
    const int offset = (int)c + e->s.c_range;
    const hy_acceptances up = hy_acceptances_of(e, low, true, offset);
    const hy_acceptances down = hy_acceptances_of(e, low + 1, false, offset);

    if (!sampled)
        return offset;

    const double step = up.mean > 0 && down.mean > 0
                            ? log(down.mean) - log(up.mean) + c
                            : e->reduced_energy[low + 1] - e->reduced_energy[low];
    const double old_variance = errors[low + 1] * errors[low + 1] - errors[low] * errors[low];
    const double variance = up.spread / up.samples + down.spread / down.samples;

    for (int i = low + 1; i < e->s.states; i++) {
        free_energies[i] += step - old_step;
        errors[i] = sqrt(fmax(errors[i] * errors[i] + variance - old_variance, 0.0));
    }
    return offset;
}

/* minvar also samples each state in proportion to the noise that it adds to the total. */
HY_INLINE void hy_acceptance_ratios(const hy_ensemble *e, int here)
{
    HY_GLOBAL double *minvar = hy_part(e, HY_MINVAR_WEIGHTS);
    double spread = 0;

    for (int low = hy_imax(here - 1, 0); low <= hy_imin(here, e->s.states - 2); low++) {
        hy_add_acceptances(e, here, low == here);
        spread += hy_acceptances_of(e, here, low == here, hy_estimate_step(e, low)).spread;
    }
    if (e->s.scheme == HY_BY_MINVAR && hy_least(e, HY_SAMPLES) >= e->s.minvar_samples)
        minvar[here] = spread > 0 ? 0.5 * log(spread) : 0;
    for (int i = 0; i < e->s.states; i++)
        hy_part(e, HY_WEIGHTS)[i] = hy_part(e, HY_FREE_ENERGIES)[i] + minvar[i] - minvar[0];
}

/* Counts the sample, and returns whether the weights have just become final. */
HY_INLINE bool hy_adapt_weights(const hy_ensemble *e, int here, int64_t step)
{
    hy_part(e, HY_SAMPLES)[here] += 1;
    hy_part(e, HY_VISITS)[here] += 1;
    if (*hy_part(e, HY_EQUILIBRATED) != 0)
        return false;
    if (hy_weights_are_final(e, step)) {
        *hy_part(e, HY_EQUILIBRATED) = 1;
        for (int i = 0; i < e->s.states; i++)
            hy_part(e, HY_SAMPLES)[i] = hy_part(e, HY_VISITS)[i] = 0;
        return true;
    }
    if (hy_is_wang_landau(e->s.scheme)) {
        hy_wang_landau(e, here);
        hy_shrink_increment(e);
    } else if (e->s.scheme != HY_NO_SCHEME) {
        hy_acceptance_ratios(e, here);
    }
    return false;
}

#endif

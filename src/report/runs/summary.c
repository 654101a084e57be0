#include "report/runs/summary.h"

#include "base/alloc.h"

#include <float.h>
#include <math.h>

hy_bin hy_merge_bins(hy_bin a, hy_bin b)
{
    if (a.frames == 0 || b.frames == 0)
        return a.frames == 0 ? b : a;
    return (hy_bin){a.frames + b.frames,          a.time_sum + b.time_sum,
                    a.value_sum + b.value_sum,    HY_MIN(a.lowest, b.lowest),
                    HY_MAX(a.highest, b.highest), a.samples + b.samples,
                    a.sample_sum + b.sample_sum};
}

static hy_status open_bin(hy_summary *s, hy_error *err)
{
    if (s->bin_count == HY_SUMMARY_BINS) {
        s->bin_count /= 2;
        s->frames_per_bin *= 2;
        for (int b = 0; b < s->bin_count; b++)
            for (int t = 0; t < s->term_count; t++)
                s->bins[b][t] = hy_merge_bins(s->bins[2 * b][t], s->bins[2 * b + 1][t]);
    }
    hy_bin **bin = &s->bins[s->bin_count];

    free(*bin);
    HY_TRY(HY_NEW(bin, (size_t)s->term_count, err));
    s->bin_count++;
    return HY_OK;
}

/* Returns whether the term's numbers are finite; if not, they are left out. */
static inline bool add_term(hy_summary *s, const hy_edr_frame *frame, int term, double per_sample)
{
    const double value = frame->values[term], samples = frame->samples;
    /* GROMACS leaves the sums of a few terms at zero. */
    const bool summed =
        frame->samples > 1 && (frame->sum[term] != 0 || frame->squared_deviation[term] != 0);
    const double mean = summed ? frame->sum[term] * per_sample : value;
    const double squares = summed ? frame->squared_deviation[term] : 0;
    const double time = frame->time - s->first_time;
    hy_moments *m = &s->moments[term];
    hy_bin *bin = &s->bins[s->bin_count - 1][term];

    if (!(fabs(value) <= FLT_MAX && fabs(mean) <= FLT_MAX && squares >= 0 && squares <= FLT_MAX))
        return false;
    if (m->frames == 0)
        m->origin = value;
    m->last = value;
    m->samples += samples;
    m->sample_sum += samples * (mean - m->origin);
    m->squares += squares + samples * (mean - m->origin) * (mean - m->origin);
    m->frames++;
    m->time_sum += time;
    m->value_sum += value - m->origin;
    m->time_squares += time * time;
    m->products += time * (value - m->origin);
    *bin =
        hy_merge_bins(*bin, (hy_bin){1, frame->time, value, value, value, samples, samples * mean});
    return true;
}

hy_status hy_summary_add(hy_summary *s, const hy_edr_frame *frame, hy_error *err)
{
    hy_edr_frame taken = *frame;
    bool sound = true;

    if (s->frames == 0) {
        HY_TRY(HY_NEW(&s->moments, (size_t)s->term_count, err));
        s->frames_per_bin = 1;
        s->first_step = frame->step;
        s->first_time = s->earliest = s->latest = frame->time;
        taken.samples = 1; /* The first frame's sums reach back before the chosen time. */
    }
    if (s->frames % s->frames_per_bin == 0)
        HY_TRY(open_bin(s, err));
    const double per_sample = 1.0 / taken.samples;

    for (int term = 0; term < s->term_count; term++)
        sound &= add_term(s, &taken, term, per_sample);
    if (!sound && s->bad_frames++ == 0)
        s->first_bad_time = frame->time;
    s->last_step = frame->step;
    s->time_goes_back = s->time_goes_back || frame->time < s->latest;
    s->earliest = fmin(s->earliest, frame->time);
    s->latest = fmax(s->latest, frame->time);
    s->frames++;
    return HY_OK;
}

hy_status hy_summary_add_values(hy_summary *summary, double time, const double *values,
                                hy_error *err)
{
    const hy_edr_frame frame = {.time = time, .samples = 1, .values = (double *)values};

    return hy_summary_add(summary, &frame, err);
}

void hy_summary_release(hy_summary *summary)
{
    for (int b = 0; b < HY_SUMMARY_BINS; b++)
        free(summary->bins[b]);
    free(summary->moments);
}

double hy_summary_mean_from(const hy_summary *s, int term, int first_bin, double *error)
{
    const int count = s->bin_count - first_bin;
    hy_bin blocks[HY_SUMMARY_BLOCKS] = {{0}}, all = {0};
    double squares = 0;

    for (int k = 0; k < HY_SUMMARY_BLOCKS; k++) {
        for (int b = k * count / HY_SUMMARY_BLOCKS; b < (k + 1) * count / HY_SUMMARY_BLOCKS; b++)
            blocks[k] = hy_merge_bins(blocks[k], s->bins[first_bin + b][term]);
        all = hy_merge_bins(all, blocks[k]);
    }
    const double mean = all.sample_sum / all.samples;

    for (int k = 0; k < HY_SUMMARY_BLOCKS; k++) {
        const double deviation = blocks[k].sample_sum / blocks[k].samples - mean;

        squares += blocks[k].samples / all.samples * deviation * deviation;
    }
    *error = count < 2 * HY_SUMMARY_BLOCKS ? NAN : sqrt(squares / (HY_SUMMARY_BLOCKS - 1));
    return mean;
}

hy_statistics hy_summary_statistics(const hy_summary *summary, int term)
{
    const hy_moments *m = &summary->moments[term];
    const double shift = m->sample_sum / m->samples, mean_time = m->time_sum / m->frames;
    const double time_squares = m->time_squares - mean_time * m->time_sum;
    hy_statistics result = {
        .mean = m->origin + shift,
        .deviation = m->samples > 1 ? sqrt(fmax(m->squares / m->samples - shift * shift, 0)) : NAN,
        .slope = time_squares > 0 ? (m->products - mean_time * m->value_sum) / time_squares : NAN};

    result.start = m->origin + m->value_sum / m->frames +
                   result.slope * (summary->earliest - summary->first_time - mean_time);
    hy_summary_mean_from(summary, term, 0, &result.error);
    if (result.deviation == 0)
        result.error *= 0; /* What is left is rounding. */
    return result;
}

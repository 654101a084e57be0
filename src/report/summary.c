#include "report/summary.h"

#include "base/alloc.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* What one frame says of one term. */
typedef struct reading {
    double time, value;
    double samples, sum, squares;
} reading;

static reading reading_of(const hy_edr_frame *frame, int term, bool is_first)
{
    const double value = frame->values[term];
    /* GROMACS leaves the sums of a few terms at zero. */
    const bool unsummed = frame->sum[term] == 0 && frame->squared_deviation[term] == 0;

    /* The first frame's sums reach back before the chosen time. */
    if (is_first)
        return (reading){frame->time, value, 1, value, 0};
    return (reading){frame->time, value, frame->samples,
                     unsummed ? value * frame->samples : frame->sum[term],
                     frame->squared_deviation[term]};
}

static bool is_sound(reading r)
{
    return fabs(r.value) <= FLT_MAX && fabs(r.sum) <= FLT_MAX && r.squares >= 0 &&
           r.squares <= FLT_MAX;
}

/* Updates by deviations, as sums of squares would cancel for a large, steady energy. */
static void add_to_moments(hy_moments *m, reading r)
{
    const double shift = r.sum / r.samples - m->mean;
    const double share = r.samples / (m->samples + r.samples);
    const double time_shift = r.time - m->mean_time;

    m->squares += r.squares + shift * shift * m->samples * share;
    m->mean += shift * share;
    m->samples += r.samples;
    m->frames++;
    m->mean_time += time_shift / m->frames;
    m->mean_value += (r.value - m->mean_value) / m->frames;
    m->time_squares += time_shift * (r.time - m->mean_time);
    m->products += time_shift * (r.value - m->mean_value);
}

static hy_bin merged(hy_bin a, hy_bin b)
{
    if (a.frames == 0 || b.frames == 0)
        return a.frames == 0 ? b : a;
    return (hy_bin){a.frames + b.frames,        a.time_sum + b.time_sum,
                    a.value_sum + b.value_sum,  fmin(a.lowest, b.lowest),
                    fmax(a.highest, b.highest), a.samples + b.samples,
                    a.sample_sum + b.sample_sum};
}

static hy_status open_bin(hy_summary *s, hy_error *err)
{
    if (s->bin_count == HY_SUMMARY_BINS) {
        s->bin_count /= 2;
        s->frames_per_bin *= 2;
        for (int b = 0; b < s->bin_count; b++)
            for (int t = 0; t < s->term_count; t++)
                s->bins[b][t] = merged(s->bins[2 * b][t], s->bins[2 * b + 1][t]);
    }
    hy_bin **bin = &s->bins[s->bin_count];

    free(*bin);
    HY_TRY(HY_NEW(bin, (size_t)s->term_count, err));
    s->bin_count++;
    return HY_OK;
}

static hy_status add_frame(hy_summary *s, const hy_edr_frame *frame, hy_error *err)
{
    const bool is_first = s->frames == 0;
    bool sound = true;

    if (s->frames % s->frames_per_bin == 0)
        HY_TRY(open_bin(s, err));
    for (int t = 0; t < s->term_count; t++) {
        const reading r = reading_of(frame, t, is_first);
        hy_bin *bin = &s->bins[s->bin_count - 1][t];

        sound = sound && is_sound(r);
        if (!is_sound(r))
            continue;
        add_to_moments(&s->moments[t], r);
        *bin = merged(*bin, (hy_bin){1, r.time, r.value, r.value, r.value, r.samples, r.sum});
    }
    if (!sound && s->bad_frames++ == 0)
        s->first_bad_step = frame->step;
    if (is_first)
        s->first_step = frame->step;
    s->last_step = frame->step;
    s->time_is_step = s->time_is_step && frame->time == (double)frame->step;
    s->time_goes_back = s->time_goes_back || frame->time < s->latest;
    s->earliest = fmin(s->earliest, frame->time);
    s->latest = fmax(s->latest, frame->time);
    s->frames++;
    return HY_OK;
}

hy_status hy_summary_read(const char *path, double begin, double end, hy_summary *summary,
                          hy_error *err)
{
    const double slack = 1e-12; /* A time is a step times dt, so it is seldom a round number. */
    const hy_edr_frame *frame;
    bool has_frames = false;

    *summary = (hy_summary){.frames_per_bin = 1, .earliest = INFINITY, .latest = -INFINITY};
    HY_TRY(hy_edr_open(path, &summary->file, err));
    summary->terms = hy_edr_terms(summary->file, &summary->term_count);
    summary->time_is_step = hy_summary_find(summary, "Kinetic En.") < 0;
    HY_TRY(HY_NEW(&summary->moments, (size_t)summary->term_count, err));
    for (;;) {
        HY_TRY(hy_edr_next(summary->file, &frame, err));
        if (!frame)
            break;
        has_frames = true;
        if (frame->time + slack * fabs(frame->time) >= begin &&
            frame->time - slack * fabs(frame->time) <= end)
            HY_TRY(add_frame(summary, frame, err));
    }
    if (summary->frames == 0)
        return hy_fail(err, HY_INVALID, "%s: %s", path,
                       has_frames ? "no frame lies in the chosen span of time"
                                  : "the file has no whole frame yet");
    return HY_OK;
}

void hy_summary_release(hy_summary *summary)
{
    for (int b = 0; b < HY_SUMMARY_BINS; b++)
        free(summary->bins[b]);
    free(summary->moments);
    hy_edr_close(summary->file);
}

int hy_summary_find(const hy_summary *summary, const char *name)
{
    for (int t = 0; t < summary->term_count; t++)
        if (strcmp(summary->terms[t].name, name) == 0)
            return t;
    return -1;
}

static double block_error(const hy_summary *s, int term)
{
    const hy_moments *m = &s->moments[term];
    double squares = 0;

    if (s->bin_count < 2 * HY_SUMMARY_BLOCKS)
        return NAN;
    for (int k = 0; k < HY_SUMMARY_BLOCKS; k++) {
        hy_bin block = {0};

        for (int b = k * s->bin_count / HY_SUMMARY_BLOCKS;
             b < (k + 1) * s->bin_count / HY_SUMMARY_BLOCKS; b++)
            block = merged(block, s->bins[b][term]);
        const double deviation = block.sample_sum / block.samples - m->mean;

        squares += block.samples / m->samples * deviation * deviation;
    }
    return sqrt(squares / (HY_SUMMARY_BLOCKS - 1));
}

hy_statistics hy_summary_statistics(const hy_summary *summary, int term)
{
    const hy_moments *m = &summary->moments[term];

    return (hy_statistics){.mean = m->samples > 0 ? m->mean : NAN,
                           .deviation = m->samples > 1 ? sqrt(m->squares / m->samples) : NAN,
                           .error = block_error(summary, term),
                           .slope = m->time_squares > 0 ? m->products / m->time_squares : NAN};
}

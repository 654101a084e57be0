#include "blas/tuning/search.h"

#include "base/clock.h"
#include "blas/tuning/file.h"
#include "blas/tuning/neighbours.h"

#include <omp.h>
#include <string.h>

enum { MOST_IN_A_TURN = 16, LEAST_IN_A_TURN = 4 };

typedef struct {
    hy_device *dev;
    const hy_device_info *info;
    const hy_search_options *options;
    double start;
    hy_tuning tuning;
    hy_sample a_values[HY_PRECISIONS], b_values[HY_PRECISIONS];
} search;

/* One precision and shape. */
typedef struct {
    int index;
    hy_gemm_shape shape;
} entry;

typedef struct {
    hy_gemm_variant variant;
    bool prepared;
    hy_status status;
    hy_error error;
} candidate;

static bool is_wanted(const search *s, entry e)
{
    const hy_search_options *options = s->options;

    return (options->precision_index < 0 || options->precision_index == e.index) &&
           (options->shape < 0 || options->shape == (int)e.shape) &&
           (s->info->is_gpu || e.shape == HY_SHAPE_LARGE) &&
           (s->info->has_double || !hy_is_double(hy_precision_at(e.index)));
}

/* The large shape in every precision comes first. */
static entry entry_at(int number)
{
    return (entry){number % HY_PRECISIONS, (hy_gemm_shape)(number / HY_PRECISIONS)};
}

static int count_entries(const search *s, bool finished)
{
    int count = 0;

    for (int number = 0; number < HY_PRECISIONS * HY_SHAPES; number++) {
        const entry e = entry_at(number);

        count += is_wanted(s, e) && s->tuning.search[e.index][e.shape].finished == finished;
    }
    return count;
}

static bool has_time(const search *s)
{
    const hy_search_options *options = s->options;

    return hy_seconds() - s->start < options->seconds && !(options->stop && *options->stop);
}

static void report(const search *s, entry e, hy_search_report what)
{
    what.precision_index = e.index;
    what.shape = e.shape;
    what.finished = count_entries(s, true);
    what.entries = what.finished + count_entries(s, false);
    what.seconds = hy_seconds() - s->start;
    if (s->options->report)
        s->options->report(&what, s->options->context);
}

/* The product that stands for a shape; smaller on a small device. */
static hy_trial_size size_for(const search *s, entry e)
{
    const int64_t divisor = s->info->compute_units >= (s->info->is_gpu ? 48 : 8) ? 1 : 2;
    const int64_t large = (s->info->is_gpu ? 4096 : 2048) / divisor /
                          (hy_is_complex(hy_precision_at(e.index)) ? 2 : 1);
    const int64_t medium = 1024 / divisor, side = 8192 / divisor;
    const hy_trial_size sizes[HY_SHAPES] = {
        [HY_SHAPE_LARGE] = {large, large, large, 1},
        [HY_SHAPE_MEDIUM] = {medium, medium, medium, 1},
        [HY_SHAPE_SMALL] = {384 / divisor, 384 / divisor, 384, 1},
        [HY_SHAPE_DEEP] = {64, 64, 262144 / divisor, 1},
        [HY_SHAPE_TALL] = {side, 32, side, 1},
        [HY_SHAPE_WIDE] = {32, side, side, 1},
        [HY_SHAPE_TINY] = {32, 32, 32, 4096 / divisor}};

    return sizes[e.shape];
}

/* Compiles the candidate, and checks it on a product with ragged edges. */
static void prepare(const search *s, entry e, candidate *c)
{
    const hy_trial_size ragged = {267, 139, 301, 2};
    hy_trial trial;

    c->status = hy_trial_create(s->dev, ragged, &s->a_values[e.index], &s->b_values[e.index],
                                &trial, &c->error);
    if (c->status == HY_OK)
        c->status = hy_trial_run(&trial, &c->variant, NULL, &c->error);
    hy_trial_destroy(&trial);
    c->prepared = true;
}

/* 0 if it fails. */
static double measure(const search *s, entry e, const hy_trial *trial, candidate *c)
{
    double gflops = 0;

    if (c->status == HY_OK)
        c->status = hy_trial_run(trial, &c->variant, &gflops, &c->error);
    report(s, e,
           (hy_search_report){.event = c->status == HY_OK ? HY_SEARCH_TIMED : HY_SEARCH_REJECTED,
                              .variant = &c->variant,
                              .gflops = gflops,
                              .reason = c->error.message});
    return gflops;
}

/* Returns how many of the candidates there was time for. The fastest replaces *best if it is
 * clearly faster twice over. */
static int compare(const search *s, entry e, const hy_trial *trial, candidate *candidates,
                   int count, candidate *best, double *best_gflops)
{
    const double margin = s->info->is_gpu ? 1.01 : 1.03;
    candidate *fastest = NULL;
    double fastest_gflops = *best_gflops * margin;
    int done = 0;

#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < count; i++) {
        if (has_time(s))
            prepare(s, e, &candidates[i]);
    }
    for (; done < count && candidates[done].prepared; done++) {
        const double gflops = measure(s, e, trial, &candidates[done]);

        if (gflops > fastest_gflops) {
            fastest = &candidates[done];
            fastest_gflops = gflops;
        }
    }
    if (fastest) {
        const double again = measure(s, e, trial, best);

        fastest_gflops = measure(s, e, trial, fastest);
        if (fastest_gflops > again * margin) {
            *best = *fastest;
            *best_gflops = fastest_gflops;
        }
    }
    return done;
}

static hy_status save(const search *s, hy_error *err)
{
    return hy_tuning_write(s->options->path, s->info, &s->tuning, err);
}

static hy_status take_turn(search *s, entry e, const hy_trial *trial, hy_error *err)
{
    hy_gemm_variant *variant = &s->tuning.gemm[e.index][e.shape];
    hy_search_state *state = &s->tuning.search[e.index][e.shape];
    const hy_neighbours list =
        hy_neighbours_of(variant, hy_precision_at(e.index), s->info, trial->size);
    const int first = HY_MIN(state->tried, list.count);
    const int share = HY_MAX(LEAST_IN_A_TURN, HY_MIN(MOST_IN_A_TURN, omp_get_max_threads()));
    const int count = HY_MIN(share, list.count - first);
    candidate best = {.variant = *variant}, candidates[MOST_IN_A_TURN];
    const double before = measure(s, e, trial, &best);
    double gflops = before;

    for (int i = 0; i < count; i++)
        candidates[i] = (candidate){.variant = list.variant[first + i]};

    /* Noted first, so that a candidate that kills the process is passed over next time. */
    *state = (hy_search_state){HY_MAX(before, 1), first + count, false};
    HY_TRY(save(s, err));

    const int done = compare(s, e, trial, candidates, count, &best, &gflops);

    if (gflops == 0 && first + done == list.count)
        return hy_fail(err, HY_DEVICE, "no variant works for %s %s: %s", hy_precision_name(e.index),
                       hy_shape_name(e.shape), best.error.message);
    if (memcmp(variant, &best.variant, sizeof *variant) != 0)
        *state = (hy_search_state){gflops, 0, false};
    else
        *state = (hy_search_state){state->gflops, first + done, first + done == list.count};
    *variant = best.variant;
    report(s, e,
           (hy_search_report){.event = HY_SEARCH_TURN,
                              .variant = variant,
                              .gflops = gflops,
                              .gflops_before = before});
    return save(s, err);
}

static hy_status visit(search *s, entry e, hy_error *err)
{
    hy_sample *a_values = &s->a_values[e.index], *b_values = &s->b_values[e.index];
    hy_trial trial;

    if (!a_values->period) {
        HY_TRY(hy_sample_create(hy_precision_at(e.index), 1, a_values, err));
        HY_TRY(hy_sample_create(hy_precision_at(e.index), 2, b_values, err));
    }
    hy_status status = hy_trial_create(s->dev, size_for(s, e), a_values, b_values, &trial, err);

    if (status == HY_OK)
        status = take_turn(s, e, &trial, err);
    hy_trial_destroy(&trial);
    return status;
}

hy_status hy_tuning_search(hy_device *dev, const hy_search_options *options, int *unfinished,
                           hy_error *err)
{
    search s = {dev, hy_device_describe(dev), options, .start = hy_seconds()};
    hy_status status = HY_OK;

    hy_tuning_defaults(s.info, &s.tuning);
    if (!options->restart)
        HY_TRY(hy_tuning_read(options->path, s.info, &s.tuning, err));
    if (count_entries(&s, true) + count_entries(&s, false) == 0)
        return hy_fail(err, HY_UNSUPPORTED, "%s has no such precision or shape to tune",
                       s.info->name);
    HY_TRY(save(&s, err));

    /* Entries that were never measured go first, so that many short searches get round them all. */
    for (int turn = 0; status == HY_OK && has_time(&s) && count_entries(&s, false) > 0; turn++) {
        const entry e = entry_at(turn % (HY_PRECISIONS * HY_SHAPES));
        const hy_search_state *state = &s.tuning.search[e.index][e.shape];
        const bool first_round = turn < HY_PRECISIONS * HY_SHAPES;

        if (is_wanted(&s, e) && !state->finished && (!first_round || state->gflops == 0))
            status = visit(&s, e, err);
    }
    *unfinished = count_entries(&s, false);
    for (int index = 0; index < HY_PRECISIONS; index++) {
        hy_sample_destroy(&s.a_values[index]);
        hy_sample_destroy(&s.b_values[index]);
    }
    return status;
}

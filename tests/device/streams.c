/* Events between streams, recorded sequences, and the profile. */
#include "affine.h"
#include "device/source.h"

enum { N = 1 << 16 };

typedef struct {
    hy_stream *main, *side;
    hy_event *fork, *join;
    hy_uint_buffer x, copy;
    uint32_t *pinned;
    size_t copied;
} pipeline;

static pipeline make_pipeline(const hy_test_device *t)
{
    pipeline p = {.main = t->stream, .copied = N};

    HY_EXPECT_OK(hy_stream_create(t->dev, true, &p.side, &err));
    HY_EXPECT_OK(hy_event_create(t->dev, false, &p.fork, &err));
    HY_EXPECT_OK(hy_event_create(t->dev, false, &p.join, &err));
    HY_EXPECT_OK(HY_ALLOC(t->dev, &p.x, N, &err));
    HY_EXPECT_OK(HY_ALLOC(t->dev, &p.copy, N, &err));
    HY_EXPECT_OK(HY_NEW_PINNED(t->dev, &p.pinned, 2, &err));
    return p;
}

static void free_pipeline(const hy_test_device *t, pipeline *p)
{
    hy_stream_wait(p->side, NULL);
    hy_pinned_free(t->dev, p->pinned);
    HY_FREE(&p->x);
    HY_FREE(&p->copy);
    hy_event_destroy(p->fork);
    hy_event_destroy(p->join);
    hy_stream_destroy(p->side);
}

/* x = 3 (2 x + 1) + 5, across two streams. pinned gets the values between, and a zero. */
static void queue_pipeline(void *context)
{
    pipeline *p = context;

    affine(p->main, p->x.mem, N, 2, 1);
    hy_event_record(p->fork, p->main);
    hy_stream_await(p->side, p->fork);
    HY_COPY_ASYNC(p->side, &p->copy, &p->x, p->copied);
    affine(p->side, p->x.mem, N, 3, 0);
    hy_event_record(p->join, p->side);
    hy_stream_await(p->main, p->join);
    affine(p->main, p->x.mem, N, 1, 5);
    HY_CLEAR_ASYNC(p->main, &p->copy, N - 1, 1);
    HY_DOWNLOAD_ASYNC(p->main, &p->copy, N - 2, p->pinned, 2);
}

static void check_pipeline(const pipeline *p, int rounds)
{
    uint32_t x = 0, between = 0;

    for (int i = 0; i < rounds; i++) {
        between = 2 * x + 1;
        x = 3 * between + 5;
    }
    assert_int_equal(element(p->main, p->x.mem, N - 1), x);
    assert_int_equal(p->pinned[0], between);
    assert_int_equal(p->pinned[1], 0);
}

static void test_events_order_streams(void **state)
{
    pipeline p = make_pipeline(*state);

    hy_stream_await(p.main, p.join); /* Never recorded: nothing to wait for. */
    HY_EXPECT_OK(hy_event_wait(p.join, &err));
    for (int i = 0; i < 10; i++)
        queue_pipeline(&p);
    check_pipeline(&p, 10);
    free_pipeline(*state, &p);
}

static void test_sequences_run_only_when_replayed(void **state)
{
    pipeline p = make_pipeline(*state);
    hy_sequence *sequence = NULL;

    HY_EXPECT_OK(hy_sequence_create(p.main, queue_pipeline, &p, &sequence, &err));
    check_pipeline(&p, 0);
    for (int i = 0; i < 5; i++) {
        hy_sequence_replay(sequence, p.main);
        queue_pipeline(&p);
    }
    check_pipeline(&p, 10);
    hy_sequence_destroy(sequence);
    free_pipeline(*state, &p);
}

/* CUDA meets the fault when it records, and the others when they replay. */
static void test_an_error_reaches_the_joining_stream(void **state)
{
    hy_test_device *t = *state;
    pipeline p = make_pipeline(t);
    hy_sequence *sequence = NULL;

    p.copied = N + 1;
    if (hy_sequence_create(p.main, queue_pipeline, &p, &sequence, NULL) == HY_OK)
        hy_sequence_replay(sequence, p.main);
    HY_EXPECT_ERROR(hy_event_wait(p.join, &err), "a copy of 65537 elements");
    expect_stream_error(t, "a copy of 65537 elements");
    hy_sequence_destroy(sequence);
    free_pipeline(t, &p);
}

static void test_timed_events(void **state)
{
    const hy_test_device *t = *state;
    pipeline p = make_pipeline(t);
    hy_event *start = NULL, *end = NULL;
    double seconds = 0;

    HY_EXPECT_OK(hy_event_create(t->dev, true, &start, &err));
    HY_EXPECT_OK(hy_event_create(t->dev, true, &end, &err));
    hy_event_record(start, p.main);
    queue_pipeline(&p);
    HY_EXPECT_ERROR(hy_event_seconds(start, end, &seconds, &err), "both recorded");
    hy_event_record(end, p.main);
    HY_EXPECT_OK(hy_event_seconds(start, end, &seconds, &err));
    assert_true(seconds > 0);
    check_pipeline(&p, 1);
    HY_EXPECT_ERROR(hy_event_seconds(p.fork, end, &seconds, &err), "timed");
    hy_event_destroy(start);
    hy_event_destroy(end);
    free_pipeline(t, &p);
}

static void test_profile_counts_launches_in_sequences(void **state)
{
    const hy_test_device *t = *state;
    pipeline p = make_pipeline(t);
    hy_sequence *sequence = NULL;
    hy_profile_entry entries[4];

    hy_profile_enable(t->dev, true);
    HY_EXPECT_OK(hy_sequence_create(p.main, queue_pipeline, &p, &sequence, &err));
    hy_sequence_replay(sequence, p.main);
    hy_sequence_replay(sequence, p.main);
    hy_profile_add(t->dev, "search", 0.25);
    hy_profile_add(t->dev, "search", 0.5);
    hy_profile_enable(t->dev, false);
    hy_sequence_replay(sequence, p.main);
    check_pipeline(&p, 3);

    assert_int_equal(hy_profile_read(t->dev, entries, 4), 2);
    assert_string_equal(entries[0].name, "affine");
    assert_int_equal(entries[0].calls, 6);
    assert_true(entries[0].seconds > 0);
    assert_string_equal(entries[1].name, "search");
    HY_EXPECT_NEAR("search", entries[1].seconds, 0.75, 0);
    hy_sequence_destroy(sequence);
    free_pipeline(t, &p);
}

/* A kernel that started early without waiting would race with the one before. */
static void test_only_kernels_that_wait_start_early(void **state)
{
    static const char text[] = "/* Like late(). */\n"
                               "HY_KERNEL void\nlater(int n)\n{\n    hy_await_previous();\n}\n"
                               "HY_KERNEL void reads(int *x)\n{\n    hy_await_later();\n}\n"
                               "HY_KERNEL void late(int *x)\n{\n    *x = 1;\n"
                               "    hy_await_previous();\n}\n";

    (void)state;
    assert_true(hy_source_awaits_previous(text, "later"));
    assert_true(hy_source_awaits_previous(text, "reads"));
    assert_false(hy_source_awaits_previous(text, "late"));
    assert_false(hy_source_awaits_previous(text, "absent"));
    assert_true(hy_source_awaits_previous(hy_source_affine.text, "affine"));
    assert_false(hy_source_awaits_previous(hy_source_affine.text, "report_options"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_events_order_streams),
        cmocka_unit_test(test_sequences_run_only_when_replayed),
        cmocka_unit_test(test_an_error_reaches_the_joining_stream),
        cmocka_unit_test(test_only_kernels_that_wait_start_early),
        cmocka_unit_test(test_timed_events),
        cmocka_unit_test(test_profile_counts_launches_in_sequences),
    };

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}

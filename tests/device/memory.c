/* Buffers, pinned memory and copies. */
#include "affine.h"

static void test_allocation_is_zeroed_and_counted(void **state)
{
    const hy_test_device *t = *state;
    hy_uint_buffer x = {0};

    for (int round = 0; round < 2; round++) {
        HY_EXPECT_OK(HY_ALLOC(t->dev, &x, 1000, &err));
        assert_int_equal(HY_LENGTH(&x), 1000);
        assert_int_equal(hy_device_bytes_in_use(t->dev), 4000);
        affine(t->stream, x.mem, 1000, 1, 7);
        assert_int_equal(element(t->stream, x.mem, 999), 7);
    }
    HY_EXPECT_OK(HY_ALLOC(t->dev, &x, 0, &err));
    assert_int_equal(HY_LENGTH(&x), 0);
    HY_FREE(&x);
    assert_int_equal(hy_device_bytes_in_use(t->dev), 0);
}

static void test_reserve_grows_with_slack(void **state)
{
    const hy_test_device *t = *state;
    hy_float_buffer x = {0};

    HY_EXPECT_OK(HY_RESERVE(t->dev, &x, 1000, &err));
    const size_t length = HY_LENGTH(&x);
    assert_true(length > 1000);
    HY_EXPECT_OK(HY_RESERVE(t->dev, &x, length, &err));
    assert_int_equal(HY_LENGTH(&x), length);
    HY_EXPECT_OK(HY_RESERVE(t->dev, &x, length + 1, &err));
    assert_true(HY_LENGTH(&x) > length + 1);
    HY_FREE(&x);
}

static void test_out_of_memory_says_how_much(void **state)
{
    const hy_test_device *t = *state;
    hy_double_buffer x = {0};
    double *host = NULL;

    HY_EXPECT_ERROR(HY_ALLOC(t->dev, &x, 1000000000000, &err), "8000000.0 MB more needed");
    HY_EXPECT_ERROR(HY_RESERVE(t->dev, &x, SIZE_MAX / 4, &err), "out of memory");
    HY_EXPECT_ERROR(HY_NEW_PINNED(t->dev, &host, SIZE_MAX / 4, &err), "out of pinned");
    assert_null(x.mem);
}

static void test_copies_with_offsets(void **state)
{
    const hy_test_device *t = *state;
    const uint8_t start[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    const uint8_t expected[12] = {0, 2, 0, 0, 0, 6, 20, 21, 30, 10, 0, 0};
    HY_BUFFER(uint8_t) a = {0}, b = {0};
    uint8_t *pinned = NULL, got[3];

    HY_EXPECT_OK(HY_ALLOC_FROM(t->dev, &a, start, 12, &err));
    HY_EXPECT_OK(HY_ALLOC(t->dev, &b, 13, &err));
    HY_EXPECT_OK(HY_NEW_PINNED(t->dev, &pinned, 16, &err));
    HY_EXPECT_OK(hy_mem_write(a.mem, 8, &(uint8_t){30}, 1, 1, &err));
    pinned[1] = 20;
    pinned[2] = 21;
    HY_UPLOAD_ASYNC(t->stream, &a, 6, pinned + 1, 2);
    HY_CLEAR_ASYNC(t->stream, &a, 2, 3);
    hy_mem_copy_async(t->stream, b.mem, 2, a.mem, 1, 9, 1);
    HY_DOWNLOAD_ASYNC(t->stream, &b, 1, pinned + 4, 12);
    HY_EXPECT_OK(hy_stream_wait(t->stream, &err));
    assert_memory_equal(pinned + 4, expected, sizeof expected);
    HY_EXPECT_OK(hy_mem_read(b.mem, 7, got, 3, 1, &err));
    assert_memory_equal(got, expected + 6, sizeof got);
    hy_pinned_free(t->dev, pinned);
    HY_FREE(&a);
    HY_FREE(&b);
}

static void test_bad_copies_are_refused(void **state)
{
    hy_test_device *t = *state;
    hy_uint_buffer x = {0}, empty = {0};
    uint32_t plain[9] = {0}, *pinned = NULL;

    HY_EXPECT_OK(HY_ALLOC(t->dev, &x, 8, &err));
    HY_EXPECT_OK(HY_NEW_PINNED(t->dev, &pinned, 4, &err));
    HY_EXPECT_ERROR(HY_UPLOAD(&x, plain, 9, &err), "overruns a buffer of 8");
    HY_EXPECT_ERROR(hy_mem_read(x.mem, SIZE_MAX, plain, 2, 4, &err), "overruns");
    HY_EXPECT_ERROR(HY_DOWNLOAD(&empty, plain, 1, &err), "overruns a buffer of 0");
    HY_UPLOAD_ASYNC(t->stream, &x, 0, plain, 1);
    expect_stream_error(t, "not within pinned memory");
    HY_DOWNLOAD_ASYNC(t->stream, &x, 0, pinned + 1, 4);
    expect_stream_error(t, "not within pinned memory");
    hy_mem_copy_async(t->stream, x.mem, 1, x.mem, 3, 3, 4);
    expect_stream_error(t, "overlaps");

    /* The first error stays, and later work does not run. */
    HY_CLEAR_ASYNC(t->stream, &x, 8, 1);
    affine(t->stream, x.mem, 8, 1, 1);
    HY_UPLOAD_ASYNC(t->stream, &x, 0, plain, 1);
    expect_stream_error(t, "a clear of 1 elements at 8");
    assert_int_equal(element(t->stream, x.mem, 0), 0);
    hy_pinned_free(t->dev, pinned);
    HY_FREE(&x);
}

/* Each round's temporary is freed while its work is still queued, and so is the host's array. */
static void test_temporaries_are_ordered_and_used_again(void **state)
{
    enum { ROUNDS = 200, N = 1000 };
    const hy_test_device *t = *state;
    hy_uint_buffer results = {0};
    void *first = NULL;
    int others = 0;

    HY_EXPECT_OK(HY_ALLOC(t->dev, &results, ROUNDS, &err));
    for (int round = 0; round < ROUNDS; round++) {
        const uint32_t values[N] = {[N - 1] = round};
        hy_mem *temporary = NULL;

        HY_EXPECT_OK(hy_mem_from_async(t->stream, &temporary, values, sizeof values, &err));
        first = first ? first : hy_mem_native(temporary);
        others += hy_mem_native(temporary) != first;
        affine(t->stream, temporary, N, 3, 1);
        hy_mem_copy_async(t->stream, results.mem, round, temporary, N - 1, 1, sizeof(uint32_t));
        hy_mem_free_async(t->stream, temporary);
    }
    for (int round = 0; round < ROUNDS; round++)
        assert_int_equal(element(t->stream, results.mem, round), 3 * round + 1);
    if (t->info->backend != HY_BACKEND_HOST)
        assert_int_equal(others, 0);
    HY_FREE(&results);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_allocation_is_zeroed_and_counted),
        cmocka_unit_test(test_reserve_grows_with_slack),
        cmocka_unit_test(test_out_of_memory_says_how_much),
        cmocka_unit_test(test_copies_with_offsets),
        cmocka_unit_test(test_bad_copies_are_refused),
        cmocka_unit_test(test_temporaries_are_ordered_and_used_again),
    };

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}

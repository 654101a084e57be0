/* Runs a group of tests on each device. */
#ifndef HY_TESTS_EACH_DEVICE_H
#define HY_TESTS_EACH_DEVICE_H

#include "device/device.h"
#include "testing.h"

/* What a test's *state points to. The stream is new for each test. */
typedef struct {
    const char *spec;
    hy_device *dev;
    const hy_device_info *info;
    hy_stream *stream;
} hy_test_device;

static inline int hy_test_open_stream(void **state)
{
    hy_test_device *t = *state;

    return hy_stream_create(t->dev, false, &t->stream, NULL) != HY_OK;
}

static inline int hy_test_close_stream(void **state)
{
    hy_test_device *t = *state;

    hy_stream_wait(t->stream, NULL);
    hy_stream_destroy(t->stream);
    return 0;
}

/* Returns the number of failures. The CPU gets two threads. */
static inline int hy_test_on_device(const char *spec, const struct CMUnitTest *tests, size_t count)
{
    hy_test_device t = {.spec = spec};
    hy_error err;
    struct CMUnitTest *bound = NULL;

    if (HY_NEW(&bound, count, &err) != HY_OK || hy_device_open(spec, 2, &t.dev, &err) != HY_OK) {
        print_error("%s\n", err.message);
        free(bound);
        return 1;
    }
    t.info = hy_device_describe(t.dev);
    for (size_t i = 0; i < count; i++)
        bound[i] = (struct CMUnitTest){tests[i].name, tests[i].test_func, hy_test_open_stream,
                                       hy_test_close_stream, &t};
    print_message("On %s: %s\n", t.info->spec, t.info->name);
    const int failures = _cmocka_run_group_tests(spec, bound, count, NULL, NULL);
    hy_device_close(t.dev);
    free(bound);
    return failures;
}

/* On the device that HY_TEST_DEVICE names, or else on all. HY_TEST_CASES is a pattern for the names
 * of the tests to run. Returns main's exit status. */
static inline int hy_test_on_each_device(const struct CMUnitTest *tests, size_t count)
{
    const char *only = getenv("HY_TEST_DEVICE");
    hy_device_list list;
    int failures = 0;

    cmocka_set_test_filter(getenv("HY_TEST_CASES"));
    if (only && *only)
        return hy_test_on_device(only, tests, count) != 0;
    hy_device_enumerate(&list);
    for (int i = 0; i < list.count; i++)
        failures += hy_test_on_device(list.device[i].spec, tests, count);
    return failures != 0;
}

#endif

#include "blas3/fixture.h"

#include <stdio.h>

enum { MAX_TESTS = 256 };

typedef struct {
    fixture f; /* First, for the tests' *state. */
    hy_device *dev;
    char name[64];
} test_slot;

bool is_thorough(const fixture *f)
{
    return hy_test_full() || hy_device_describe(f->device.dev)->is_gpu;
}

void pose_as_gpu(fixture *f)
{
    f->device.info.is_gpu = true;
    f->device.info.compute_units = HY_MAX(f->device.info.compute_units, 64);
}

hy_tuning *tuning_of(fixture *f)
{
    assert_non_null(hy_tuning_of(&(hy_call){.blas = &f->blas}));
    return f->device.tuning;
}

static int set_up(void **state)
{
    test_slot *slot = *state;

    hy_blas_device_init(&slot->f.device, slot->dev);
    slot->f.blas = (hy_blas){.device = &slot->f.device};
    return hy_stream_create(slot->dev, false, &slot->f.blas.stream, NULL) != HY_OK;
}

static int tear_down(void **state)
{
    fixture *f = *state;

    hy_stream_wait(f->blas.stream, NULL);
    hy_stream_destroy(f->blas.stream);
    hy_blas_device_release(&f->device);
    return 0;
}

static int run_on(const char *spec, const level3_test *tests, size_t count)
{
    test_slot slots[MAX_TESTS];
    struct CMUnitTest bound[MAX_TESTS];
    size_t used = 0;
    hy_device *dev;
    hy_error err;

    if (hy_device_open(spec, 0, &dev, &err) != HY_OK) {
        print_error("%s\n", err.message);
        return 1;
    }
    for (size_t t = 0; t < count; t++) {
        for (int i = 0; i < tests[t].repeats && used < MAX_TESTS; i++, used++) {
            test_slot *slot = &slots[used];

            *slot = (test_slot){.f = {.seed = 1000 * t + (uint64_t)i, .index = i}, .dev = dev};
            snprintf(slot->name, sizeof slot->name, "%s/%d", tests[t].name, i);
            bound[used] = (struct CMUnitTest){slot->name, tests[t].run, set_up, tear_down, slot};
        }
    }
    print_message("On %s: %s\n", spec, hy_device_describe(dev)->name);

    const int failures = _cmocka_run_group_tests(spec, bound, used, NULL, NULL);

    hy_device_close(dev);
    return failures + (used == MAX_TESTS);
}

int run_level3_tests(const level3_test *tests, size_t count, int argc, char **argv)
{
    const char *only = getenv("HY_TEST_DEVICE");
    hy_device_list list;
    int failures = 0, devices = 0;

    /* The user's own tuning must not change what is tested. */
    setenv("HALYARD_TUNING_DIR", "/nonexistent", 1);
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    if (only && *only)
        return run_on(only, tests, count) != 0;
    hy_device_enumerate(&list);
    for (int i = 0; i < list.count; i++) {
        if (list.device[i].backend != HY_BACKEND_HOST) {
            failures += run_on(list.device[i].spec, tests, count);
            devices++;
        }
    }
    if (devices == 0)
        print_error("These tests need a CUDA or OpenCL device.\n");
    return failures != 0 || devices == 0;
}

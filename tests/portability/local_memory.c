/* Local memory beyond what NVIDIA's OpenCL reports is used only once a kernel has proved it. The
 * last OpenCL device, a CPU, plays the H100, through disguise.c. */
#include "device/device.h"
#include "scratch_folder.h"
#include "testing.h"

#include <stdio.h>

enum { REPORTED = 48 << 10 };

static char spec[sizeof((hy_device_info *)0)->spec];

/* Each driver has a verdict of its own. */
static size_t usable_bytes(const char *driver, const char *granted)
{
    hy_device *dev = NULL;

    setenv("HY_AS_HOPPER", driver, 1);
    setenv("HY_AS_LOCAL", "49152", 1);
    setenv("HY_AS_GRANTED", granted, 1);
    HY_EXPECT_OK(hy_device_open(spec, 1, &dev, &err));
    const hy_device_info info = *hy_device_describe(dev);

    hy_device_close(dev);
    assert_int_equal(info.nvidia_arch, 90);
    return info.local_bytes + info.bonus_local_bytes;
}

static void test_what_is_granted_is_used_and_remembered(void **state)
{
    (void)state;
    assert_int_equal(usable_bytes("580.1", "232448"), 227 << 10);
    assert_int_equal(usable_bytes("580.1", "49152"), 227 << 10);
}

static void test_what_is_refused_is_not_used(void **state)
{
    (void)state;
    assert_int_equal(usable_bytes("590.1", "49152"), REPORTED);
    assert_int_equal(usable_bytes("590.2", "200000"), 192 << 10);
    assert_int_equal(usable_bytes("570.1", "232448"), REPORTED);
}

static void test_memory_that_loses_writes_is_not_used(void **state)
{
    (void)state;
    setenv("HY_AS_MISREADING", "words[i] =|words[i % 12288] =", 1);
    assert_int_equal(usable_bytes("600.1", "232448"), REPORTED);
    unsetenv("HY_AS_MISREADING");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_what_is_granted_is_used_and_remembered),
        cmocka_unit_test(test_what_is_refused_is_not_used),
        cmocka_unit_test(test_memory_that_loses_writes_is_not_used),
    };
    char cache[] = "cache-XXXXXX";
    hy_device_list list;

    setenv("HY_AS_LOCAL", "49152", 1);
    hy_device_enumerate(&list);
    const hy_device_info *last = &list.device[list.count - 1];

    if (last->backend != HY_BACKEND_OPENCL || last->local_bytes > REPORTED) {
        puts("SKIPPED: this needs an OpenCL CPU, and a loader that takes layers");
        return 0;
    }
    memcpy(spec, last->spec, sizeof spec);
    if (!mkdtemp(cache) || setenv("HALYARD_CACHE_DIR", cache, 1) != 0)
        return EXIT_FAILURE;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);

    return !remove_folder(cache) || failures;
}

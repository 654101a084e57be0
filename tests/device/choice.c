/* Listing and choosing devices. */
#include "device/device.h"
#include "testing.h"

static void test_listed_devices_open_and_the_first_is_the_default(void **state)
{
    hy_device_list list;
    hy_device *dev = NULL;
    int hosts = 0;

    (void)state;
    hy_device_enumerate(&list);
    for (int i = 0; i < list.count; i++) {
        HY_EXPECT_OK(hy_device_open(list.device[i].spec, 0, &dev, &err));
        assert_string_equal(hy_device_describe(dev)->name, list.device[i].name);
        hy_device_close(dev);
        hosts += list.device[i].backend == HY_BACKEND_HOST;
        assert_true(list.device[i].is_gpu ? hosts == 0 : hosts == 1);
    }
    HY_EXPECT_OK(hy_device_open(NULL, 0, &dev, &err));
    assert_string_equal(hy_device_describe(dev)->spec, list.device[0].spec);
    hy_device_close(dev);
}

static void test_names(void **state)
{
    static const char *const unknown[] = {
        "", "gpu", "cpu:0", "cuda:", "cuda0", "opencl:-1", "opencl:1x", "cuda:99999999999"};
    hy_device *dev = NULL;

    (void)state;
    for (size_t i = 0; i < HY_COUNT(unknown); i++)
        HY_EXPECT_ERROR(hy_device_open(unknown[i], 0, &dev, &err), "unknown device");
    HY_EXPECT_ERROR(hy_device_open("cuda:999", 0, &dev, &err), "cannot use the device cuda:999: ");
    HY_EXPECT_ERROR(hy_device_open("OpenCL:999", 0, &dev, &err), "OpenCL finds");
    HY_EXPECT_ERROR(hy_device_open("cpu", 1 << 20, &dev, &err), "number of threads");
    assert_null(dev);
    HY_EXPECT_OK(hy_device_open("CPU", 3, &dev, &err));
    assert_int_equal(hy_device_describe(dev)->compute_units, 3);
    hy_device_close(dev);
}

static void test_a_bad_setting_is_named(void **state)
{
    hy_device *dev = NULL;

    (void)state;
    setenv("HALYARD_DEBUG", "yes", 1);
    HY_EXPECT_ERROR(hy_device_open(NULL, 0, &dev, &err), "HALYARD_DEBUG is 'yes'");
    unsetenv("HALYARD_DEBUG");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_listed_devices_open_and_the_first_is_the_default),
        cmocka_unit_test(test_names),
        cmocka_unit_test(test_a_bad_setting_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

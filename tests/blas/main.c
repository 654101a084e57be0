/* test_blas PRECISIONS [gpu|small]
 *
 * PRECISIONS is some of the letters hsdcz. With `gpu`, a CPU runs the kernels meant for GPUs. With
 * `small`, the problems are small enough for Oclgrind. The device is the one that HY_TEST_DEVICE
 * names, or else the first OpenCL device.
 */
#include "harness.h"

static int run_suites(fixture *f, const char *name)
{
    const suite *const suites[] = {&level1_suite, &level2_suite, &extras_suite, &edges_suite};
    struct CMUnitTest tests[64];
    size_t count = 0;

    for (size_t s = 0; s < HY_COUNT(suites); s++) {
        for (size_t t = 0; t < suites[s]->count; t++) {
            tests[count] = suites[s]->tests[t];
            tests[count++].initial_state = f;
        }
    }
    print_message("Precision %s\n", name);
    return _cmocka_run_group_tests(name, tests, count, NULL, NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *letter;
        hy_precision precision;
    } precisions[] = {{"h", HY_HALF},
                      {"s", HY_SINGLE},
                      {"d", HY_DOUBLE},
                      {"c", HY_COMPLEX_SINGLE},
                      {"z", HY_COMPLEX_DOUBLE}};
    const char *spec = getenv("HY_TEST_DEVICE");
    const bool small = argc > 2 && strcmp(argv[2], "small") == 0;
    hy_device *dev = NULL;
    hy_blas_device device;
    hy_blas blas = {.device = &device};
    int failures = 0;

    HY_EXPECT_OK(hy_device_open(spec && *spec ? spec : "opencl", 0, &dev, &err));
    HY_EXPECT_OK(hy_stream_create(dev, false, &blas.stream, &err));
    hy_blas_device_init(&device, dev);
    if (argc > 2 && strcmp(argv[2], "gpu") == 0)
        device.info.is_gpu = true;
    print_message("On %s: %s\n", device.info.spec, device.info.name);
    for (size_t p = 0; p < HY_COUNT(precisions); p++) {
        fixture f = {&blas, precisions[p].precision, p + 1, small, ""};

        if (argc < 2 || strstr(argv[1], precisions[p].letter))
            failures += run_suites(&f, precisions[p].letter);
    }
    hy_blas_device_release(&device);
    hy_stream_destroy(blas.stream);
    hy_device_close(dev);
    return failures != 0;
}

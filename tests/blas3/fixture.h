/* A BLAS handle for each test, on each device that has kernels. */
#ifndef HY_TESTS_BLAS3_FIXTURE_H
#define HY_TESTS_BLAS3_FIXTURE_H

#include "blas/tuning/tuning.h"
#include "testing.h"

/* What a test's *state points to. A test may change device.info before its first call. */
typedef struct {
    hy_blas_device device;
    hy_blas blas;
    uint64_t seed;
    int index; /* Which of the test's repeats this is. */
} fixture;

typedef struct {
    const char *name;
    CMUnitTestFunction run;
    int repeats;
} level3_test;

/* Repeat i of a test is called "name/i". A first argument is a pattern for the names to run, which
 * lets processes share the work. Returns main's exit status. */
int run_level3_tests(const level3_test *tests, size_t count, int argc, char **argv);

/* Whether to try every combination, which compiles hundreds of kernels: with HY_TEST_FULL=1, and on
 * a GPU. */
bool is_thorough(const fixture *f);

/* Makes a CPU run the kernels meant for GPUs. */
void pose_as_gpu(fixture *f);
/* The handle's tuning, to change before a call. */
hy_tuning *tuning_of(fixture *f);

#endif

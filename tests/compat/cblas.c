/* libhalyard-cblas.so: what netlib's testers leave out. The header is the system's. */
#include "testing.h"

#include <cblas.h>

#include <dlfcn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    int position;
    char routine[32];
} reported;

/* Takes the place of the library's. Its type is spelled differently by each cblas.h. */
HY_API void report(int position, const char *routine, const char *format,
                   ...) __asm__("cblas_xerbla");

void report(int position, const char *routine, const char *format, ...)
{
    (void)format;
    reported.position = position;
    (void)snprintf(reported.routine, sizeof reported.routine, "%s", routine);
}

static void test_errors_name_the_argument(void **state)
{
    float x[4] = {1, 2, 3, 4};

    (void)state;
    cblas_sgemv(CblasRowMajor, CblasNoTrans, 1, 2, 1, x, 1, x, 1, 0, x, 1);
    assert_string_equal(reported.routine, "cblas_sgemv");
    assert_int_equal(reported.position, 7);
    cblas_saxpy(2, 1, x, 1, x, 0);
    assert_int_equal(reported.position, 6);
    assert_memory_equal(x, ((float[]){1, 2, 3, 4}), sizeof x);
}

static void test_increments(void **state)
{
    float y[5] = {1, 9, 2, 9, 3};

    (void)state;
    cblas_saxpy(3, 2, (const float[]){1, 2, 3}, 1, y, -2);
    cblas_saxpy(2, 1, (const float[]){1}, 0, y + 1, 2);
    assert_memory_equal(y, ((float[]){7, 10, 6, 10, 5}), sizeof y);
    assert_int_equal(cblas_isamax(5, y, 1), 1);
}

static void test_sums_in_double(void **state)
{
    const float x[] = {0x1p25F, 1, -0x1p25F}, y[] = {1, 2, 1};

    (void)state;
    assert_true(cblas_dsdot(2, x, 1, y + 1, -1) == 0x1p25 + 2);
    assert_true(cblas_sdsdot(3, 0.5F, x, 1, y, 1) == 2.5F);
}

/* A 2 by 2 matrix whose columns end and begin at a page that cannot be touched. */
static void test_gaps_are_not_touched(void **state)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), floats = page / sizeof(float);
    float *pages = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    float *a = pages + floats - 2;
    const int lda = (int)floats + 2;

    (void)state;
    assert_int_equal(mprotect(pages + floats, page, PROT_NONE), 0);
    cblas_sger(CblasColMajor, 2, 2, 1, (const float[]){1, 2}, 1, (const float[]){3, 4}, 1, a, lda);
    assert_true(a[0] == 3 && a[1] == 6 && a[lda] == 4 && a[lda + 1] == 8);
    munmap(pages, 3 * page);
}

static void test_complex_scal(void **state)
{
    float x[2] = {1, 2};

    (void)state;
    cblas_cscal(1, (const float[]){3, 4}, x, 1);
    assert_true(x[0] == -5 && x[1] == 10);
}

static bool has_opened_device(void)
{
    return dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD) ||
           dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
}

/* All ones, times a matrix whose column j is all j + shift. */
static bool large_product_is_right(int shift)
{
    enum { N = 512 };
    static float a[N * N], b[N * N], c[N * N];
    bool right = true;

    for (int i = 0; i < N * N; i++) {
        const int column = i / N;

        a[i] = 1;
        b[i] = (float)(column + shift);
    }
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, a, N, b, N, 0, c, N);
    for (int i = 0; i < N * N; i++)
        right &= c[i] == N * b[i];
    return right;
}

/* Follows the tests that make small calls. */
static void test_only_large_products_take_the_device(void **state)
{
    (void)state;
    assert_int_equal(has_opened_device(), getenv("HALYARD_CBLAS_ALL") != NULL);
    assert_true(large_product_is_right(0));
    assert_true(has_opened_device());
}

static void test_forked_child(void **state)
{
    int status = -1;

    (void)state;
    assert_true(large_product_is_right(1));

    const pid_t child = fork();

    if (child == 0) {
        alarm(60);
        _exit(!large_product_is_right(2) || cblas_sasum(2, (const float[]){1, -2}, 1) != 3);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_true(large_product_is_right(3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_errors_name_the_argument),
        cmocka_unit_test(test_increments),
        cmocka_unit_test(test_sums_in_double),
        cmocka_unit_test(test_gaps_are_not_touched),
        cmocka_unit_test(test_complex_scal),
        cmocka_unit_test(test_only_large_products_take_the_device),
        cmocka_unit_test(test_forked_child),
    };

    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}

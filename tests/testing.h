/* What every test includes: cmocka, and assertions that say what went wrong. */
#ifndef HY_TESTS_TESTING_H
#define HY_TESTS_TESTING_H

#include "base/alloc.h"
#include "base/error.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* cmocka's failures do not return, but do not say so to compilers and analysers. */
#define HY_TEST_FAIL(...)                                                                          \
    do {                                                                                           \
        fail_msg(__VA_ARGS__);                                                                     \
        abort();                                                                                   \
    } while (0)

/* `call` passes &err, which this declares. */
#define HY_EXPECT_OK(call)                                                                         \
    do {                                                                                           \
        hy_error err = {0};                                                                        \
        if ((call) != HY_OK)                                                                       \
            HY_TEST_FAIL("%s: %s", #call, err.message);                                            \
    } while (0)

/* The same, for a call that must fail with `words` in its message. */
#define HY_EXPECT_ERROR(call, words)                                                               \
    do {                                                                                           \
        hy_error err = {0};                                                                        \
        if ((call) == HY_OK || !strstr(err.message, words))                                        \
            HY_TEST_FAIL("%s: expected an error with '%s', got '%s'", #call, words, err.message);  \
    } while (0)

/* Fails on a NaN too. */
#define HY_EXPECT_NEAR(name, got, expected, tolerance)                                             \
    do {                                                                                           \
        const double hy_got = (got), hy_expected = (expected), hy_tolerance = (tolerance);         \
        if (!(fabs(hy_got - hy_expected) <= hy_tolerance))                                         \
            HY_TEST_FAIL("%s: got %.10g, expected %.10g within %.3g", name, hy_got, hy_expected,   \
                         hy_tolerance);                                                            \
    } while (0)

/* HY_TEST_FULL=1 asks for the long sweeps. */
static inline bool hy_test_full(void)
{
    const char *value = getenv("HY_TEST_FULL");

    return value && strcmp(value, "1") == 0;
}

/* SplitMix64: seeded, and the same everywhere. */
static inline uint64_t hy_test_random(uint64_t *seed)
{
    uint64_t z = *seed += 0x9e3779b97f4a7c15U;

    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

static inline double hy_test_uniform(uint64_t *seed, double low, double high)
{
    return low + (high - low) * 0x1p-53 * (double)(hy_test_random(seed) >> 11);
}

#endif

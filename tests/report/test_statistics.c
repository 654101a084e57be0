/* The estimators, on series whose distributions are known exactly. */
#include "base/units.h"
#include "report/runs/samples.h"
#include "report/runs/summary.h"
#include "report/sets/mbar.h"
#include "testing.h"

enum { STATES = 5, ROWS = 100 /* Of a block. */ };

static double gaussian(uint64_t *seed)
{
    const double radius = sqrt(-2 * log(1 - hy_test_uniform(seed, 0, 1)));

    return radius * cos(hy_test_uniform(seed, 0, 2 * HY_PI));
}

/* The next value of a series of unit variance, whose correlation falls by `memory` at each step. */
static double correlated(double before, double memory, uint64_t *seed)
{
    return memory * before + sqrt(1 - memory * memory) * gaussian(seed);
}

/* State k is a spring of stiffness 1 + k at k / 2, raised by 300 k: more than a float's exponent
 * spans. Its free energy is 300 k + ln(1 + k) / 2. */
static void springs(const void *context, const hy_mbar_block *block, int row, double *of_state)
{
    const double x = ((const double *)block->source)[row];

    (void)context;
    for (int k = 0; k < STATES; k++)
        of_state[k] = (1 + k) * (x - k / 2.0) * (x - k / 2.0) / 2 + 300 * k;
}

static hy_mbar_result solve_springs(hy_pool *pool, double memory, uint64_t *seed)
{
    static double x[STATES][HY_BLOCKS][ROWS];
    hy_mbar_block blocks[STATES * HY_BLOCKS];
    hy_mbar_result result;

    for (int k = 0; k < STATES; k++) {
        double noise = gaussian(seed);

        for (int b = 0; b < HY_BLOCKS; b++) {
            for (int row = 0; row < ROWS; row++)
                x[k][b][row] = k / 2.0 + (noise = correlated(noise, memory, seed)) / sqrt(1 + k);
            blocks[k * HY_BLOCKS + b] = (hy_mbar_block){k, b, ROWS, NULL, x[k][b]};
        }
    }
    assert_true(hy_mbar_solve(
        pool, &(hy_mbar_problem){STATES, STATES * HY_BLOCKS, blocks, springs, NULL}, &result));
    return result;
}

/* With correlated samples the scatter is about four times that of independent ones. Of 60 trials,
 * it is itself known to 9%. */
static void test_mbar_is_unbiased_and_its_errors_are_true(void **state)
{
    enum { TRIALS = 60 };
    const double exact = 300 * (STATES - 1) + log(STATES) / 2;
    uint64_t seed = 1;

    (void)state;
    for (int c = 0; c < 2; c++) {
        double bias = 0, scatter = 0, stated = 0;

        for (int trial = 0; trial < TRIALS; trial++) {
            hy_pool pool = {0};
            const hy_mbar_result result = solve_springs(&pool, c ? 0.9 : 0, &seed);
            const hy_estimates *last = &result.free_energy[STATES - 1];
            double row_sum = 0;

            bias += (last->of[HY_ALL_BLOCKS] - exact) / TRIALS;
            scatter += pow(last->of[HY_ALL_BLOCKS] - exact, 2) / TRIALS;
            stated += pow(hy_jackknife_error(last), 2) / TRIALS;
            for (int k = 0; k < STATES; k++)
                row_sum += result.overlap[2 * STATES + k];
            HY_EXPECT_NEAR("a row of the overlap matrix", row_sum, 1, 1e-3);
            HY_EXPECT_NEAR("all tenths", last->of[HY_SUBSETS - 1], last->of[HY_ALL_BLOCKS], 1e-6);
            hy_arena_free(pool.arena);
        }
        HY_EXPECT_NEAR("bias", bias, 0, 3 * sqrt(scatter / TRIALS));
        HY_EXPECT_NEAR("stated error over scatter", sqrt(stated / scatter), 1, 0.3);
    }
}

/* Noise of unit size, plus a start of that height which decays in 20 ps, plus a ramp to that
 * height. */
static double settling_time(double memory, double start, double ramp, uint64_t *seed)
{
    enum { FRAMES = 2000 };
    hy_summary summary = {.term_count = 1};
    double noise = gaussian(seed);

    for (int t = 0; t < FRAMES; t++) {
        noise = correlated(noise, memory, seed);
        HY_EXPECT_OK(hy_summary_add_values(
            &summary, t, &(double){-1e3 + noise + start * exp(-t / 20.0) + ramp * t / FRAMES},
            &err));
    }
    const double time = hy_settling_time(&summary, 0);

    hy_summary_release(&summary);
    return time;
}

static void test_equilibration_is_found_and_not_imagined(void **state)
{
    uint64_t seed = 2;
    int imagined = 0;

    (void)state;
    for (int trial = 0; trial < 200; trial++)
        imagined += settling_time(trial % 2 ? 0.95 : 0, 0, 0, &seed) != 0;
    assert_in_range(imagined, 0, 2);
    for (int trial = 0; trial < 20; trial++) {
        /* The start falls below the noise at 20 ln(50) = 78 ps. */
        assert_in_range((int)settling_time(0.5, 50, 0, &seed), 50, 600);
        assert_true(isinf(settling_time(0.5, 0, 20, &seed)));
    }
}

static void test_rare_spikes_are_no_relaxation(void **state)
{
    uint64_t seed = 3;

    (void)state;
    for (int trial = 0; trial < 20; trial++) {
        hy_summary summary = {.term_count = 1};

        for (int t = 0; t < 500; t++) {
            const double spike = hy_test_random(&seed) % 150 == 0 ? 1000 : 0;

            HY_EXPECT_OK(
                hy_summary_add_values(&summary, t, &(double){gaussian(&seed) + spike}, &err));
        }
        assert_true(hy_settling_time(&summary, 0) < 5);
        hy_summary_release(&summary);
    }
}

static void test_long_tables_are_thinned_evenly(void **state)
{
    hy_samples samples = {.columns = 1, .most_rows = 10};

    (void)state;
    for (int i = 0; i < 50; i++)
        HY_EXPECT_OK(hy_samples_add(&samples, &(double){i}, &err));
    assert_int_equal(samples.rows, 7);
    for (int row = 0; row < samples.rows; row++)
        assert_true(hy_samples_row(&samples, row)[0] == 8 * row);
    free(samples.values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_mbar_is_unbiased_and_its_errors_are_true),
        cmocka_unit_test(test_equilibration_is_found_and_not_imagined),
        cmocka_unit_test(test_rare_spikes_are_no_relaxation),
        cmocka_unit_test(test_long_tables_are_thinned_evenly),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

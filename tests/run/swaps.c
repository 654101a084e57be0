/* Swaps must leave each assignment of configurations to replicas with its Boltzmann weight. */
#include "run/ensemble/swaps.h"
#include "base/units.h"
#include "testing.h"

enum { REPLICAS = 3, ATTEMPTS = 100000 };

static const double kelvin[REPLICAS] = {300, 320, 345}, bar[REPLICAS] = {1, 300, 900};
static const double potential[REPLICAS] = {-500, -480, -470}, volume[REPLICAS] = {30, 30.2, 29.95};

/* [configuration][replica]: what the replica's lambda state adds to the potential. */
static const double alchemical[REPLICAS][REPLICAS] = {{0, 3, 1}, {2, -1, 4}, {-3, 2, 0}};

static double weight(const int held[REPLICAS], bool constant_pressure, bool in_lambda)
{
    double sum = 0;

    for (int i = 0; i < REPLICAS; i++)
        sum += (potential[held[i]] + in_lambda * alchemical[held[i]][i] +
                constant_pressure * bar[i] * (volume[held[i]] - 30) / HY_BAR) /
               (HY_BOLTZMANN * kelvin[i]);
    return exp(-sum - 540);
}

static void count_visits(hy_swaps *swaps, int visits[REPLICAS][REPLICAS])
{
    FILE *log = fopen("/dev/null", "w");
    int held[REPLICAS] = {0, 1, 2};
    double foreign[REPLICAS][REPLICAS];

    assert_non_null(log);
    hy_swaps_begin(swaps, log);
    for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
        const int before[REPLICAS] = {held[0], held[1], held[2]};

        for (int i = 0; i < REPLICAS; i++) {
            swaps->potential[i] = potential[held[i]] + swaps->in_lambda * alchemical[held[i]][i];
            swaps->volume[i] = volume[held[i]];
            swaps->foreign[i] = foreign[i];
            for (int j = 0; j < REPLICAS; j++)
                foreign[i][j] = alchemical[held[i]][j] - alchemical[held[i]][i];
        }
        hy_swaps_attempt(swaps, attempt * swaps->interval, 0, log);
        for (int i = 0; i < REPLICAS; i++)
            held[i] = before[swaps->source[i]];
        visits[held[0]][held[1]]++;
    }
    fclose(log);
}

static void check_distribution(int random_trials, bool constant_pressure, bool in_lambda)
{
    static const int orders[6][REPLICAS] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                            {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    hy_swaps swaps = {.count = REPLICAS,
                      .interval = 100,
                      .seed = 1,
                      .random_trials = random_trials,
                      .constant_pressure = constant_pressure,
                      .in_lambda = in_lambda};
    int visits[REPLICAS][REPLICAS] = {{0}};
    double total = 0;

    memcpy(swaps.temperature, kelvin, sizeof kelvin);
    memcpy(swaps.pressure, bar, sizeof bar);
    count_visits(&swaps, visits);
    for (int i = 0; i < 6; i++)
        total += weight(orders[i], constant_pressure, in_lambda);
    /* Four standard errors, if about every third attempt is independent. */
    for (int i = 0; i < 6; i++)
        HY_EXPECT_NEAR("share", (double)visits[orders[i][0]][orders[i][1]] / ATTEMPTS,
                       weight(orders[i], constant_pressure, in_lambda) / total, 0.01);
}

static void test_neighbours(void **state)
{
    (void)state;
    check_distribution(0, false, false);
    check_distribution(0, true, false);
    check_distribution(0, true, true);
}

static void test_random_pairs(void **state)
{
    (void)state;
    check_distribution(5, false, false);
    check_distribution(5, true, false);
    check_distribution(5, true, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_neighbours),
                                       cmocka_unit_test(test_random_pairs)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}

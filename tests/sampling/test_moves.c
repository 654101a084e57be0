/* The moves and the weights of an expanded ensemble, on a spring that is sampled exactly. */
#include "md/alchemy/expanded/moves.h"
#include "md/alchemy/expanded/weights.h"
#include "testing.h"

enum { STATES = 5, LENGTH = 2 + 7 * STATES + 6 * STATES * STATES };

typedef struct {
    double state[LENGTH], energy[STATES], odds[STATES];
    hy_ensemble e;
} rig;

static hy_ensemble *set_up(rig *r, hy_ensemble_settings settings)
{
    assert_int_equal(hy_expanded_start(HY_EXPANDED_PARTS, STATES), LENGTH);
    settings.states = STATES;
    settings.repeats = 1;
    *r = (rig){.e = {settings, r->state, r->energy, r->odds}};
    *hy_part(&r->e, HY_WL_DELTA) = settings.wl_delta;
    return &r->e;
}

/* The flow from each state to each other equals the flow back, and the draws follow the chances. */
static void test_detailed_balance(void **state)
{
    enum { DRAWS = 1000 };
    uint64_t seed = 1;
    rig r;

    (void)state;
    for (int trial = 0; trial < 60; trial++) {
        const int move = HY_METROPOLIS + trial % 4;
        hy_ensemble *e = set_up(
            &r, (hy_ensemble_settings){.move = move, .gibbs_range = trial % 3 ? trial % 3 : -1});
        const double *chances = hy_part(e, HY_TRANSITION_CHANCES);
        int counts[STATES * STATES] = {0};

        for (int i = 0; i < STATES; i++)
            r.odds[i] = trial < 4 ? 1 : exp(hy_test_uniform(&seed, -3, 3));
        for (int i = 0; i < STATES * DRAWS; i++)
            counts[i % STATES * STATES +
                   hy_move_once(e, i % STATES, (floor((double)i / STATES) + 0.5) / DRAWS)]++;
        for (int i = 0; i < STATES * STATES; i++) {
            const int from = i / STATES, to = i % STATES;
            const double flow = r.odds[from] * chances[i];

            HY_EXPECT_NEAR("flow", r.odds[to] * chances[to * STATES + from], flow, 1e-9 * flow);
            HY_EXPECT_NEAR("draws", counts[i], chances[i], 1.001);
            assert_true(abs(from - to) != 1 || flow > 0);
        }
    }
}

/* State i has the stiffness 2^i, and so the free energy i ln(2) / 2. Returns the last state. */
static int sample(rig *r, int samples)
{
    const double *weights = hy_part(&r->e, HY_WEIGHTS);
    int here = 0;

    for (int step = 1; step <= samples; step++) {
        const double normal = hy_normals(hy_draw(1, step, HY_FOR_LANGEVIN, 0, 0)).x;

        for (int i = 0; i < STATES; i++) {
            r->energy[i] = 0.5 * normal * normal * (ldexp(1, i - here) - 1);
            r->odds[i] = exp(weights[i] - weights[here] - r->energy[i]);
        }
        hy_adapt_weights(&r->e, here, step);
        here = hy_next_state(&r->e, here, step);
    }
    return here;
}

static void test_every_scheme_finds_the_free_energy(void **state)
{
    rig r;

    (void)state;
    for (int scheme = HY_BY_METROPOLIS; scheme <= HY_BY_WEIGHTED_WL; scheme++) {
        hy_ensemble *e = set_up(&r, (hy_ensemble_settings){.move = HY_METROPOLIZED_GIBBS,
                                                           .gibbs_range = -1,
                                                           .scheme = scheme,
                                                           .c_range = 2,
                                                           .minvar_samples = 10,
                                                           .wl_delta = 1,
                                                           .wl_scale = 0.5,
                                                           .wl_ratio = 0.8,
                                                           .wl_one_over_t = true});

        sample(&r, 30000);
        for (int i = 1; i < STATES; i++)
            HY_EXPECT_NEAR("free energy",
                           hy_part(e, scheme == HY_BY_MINVAR ? HY_FREE_ENERGIES : HY_WEIGHTS)[i],
                           i * log(2) / 2, 0.08);
        /* The last state has one neighbour, and so less noise than the middle one. */
        assert_true(scheme != HY_BY_MINVAR ||
                    hy_part(e, HY_VISITS)[4] < 0.85 * hy_part(e, HY_VISITS)[2]);
    }
}

static void test_weights_become_final(void **state)
{
    const struct {
        int end;
        double limit;
    } cases[] = {{HY_AT_ONCE, 0},    {HY_AT_DELTA, 0.1},   {HY_AT_VISITS, 20},
                 {HY_AT_STEPS, 100}, {HY_AT_SAMPLES, 100}, {HY_AT_RATIO, 0.7}};
    rig r;

    (void)state;
    for (size_t i = 0; i < HY_COUNT(cases); i++) {
        hy_ensemble *e = set_up(&r, (hy_ensemble_settings){.move = HY_BARKER,
                                                           .scheme = HY_BY_WL,
                                                           .wl_delta = 1,
                                                           .wl_scale = 0.5,
                                                           .wl_ratio = 0.8,
                                                           .end = cases[i].end,
                                                           .end_limit = cases[i].limit});

        sample(&r, 2000);

        const double weight = hy_part(e, HY_WEIGHTS)[1];

        assert_true(*hy_part(e, HY_EQUILIBRATED) == 1 &&
                    (weight != 0 || cases[i].end != HY_AT_DELTA));
        assert_true(cases[i].limit != 100 || hy_total(e, HY_VISITS) == 1900);
        sample(&r, 100);
        assert_true(hy_part(e, HY_WEIGHTS)[1] == weight);
    }
}

static void test_forced_start(void **state)
{
    rig r;
    hy_ensemble *e = set_up(
        &r, (hy_ensemble_settings){.move = HY_STAY, .scheme = HY_BY_BARKER, .forced_samples = 7});

    (void)state;
    assert_int_equal(sample(&r, 7 * STATES), STATES - 1);
    assert_true(hy_least(e, HY_VISITS) == 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_detailed_balance),
                                       cmocka_unit_test(test_every_scheme_finds_the_free_energy),
                                       cmocka_unit_test(test_weights_become_final),
                                       cmocka_unit_test(test_forced_start)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}

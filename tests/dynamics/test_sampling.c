/* Brownian dynamics and the stochastic thermostats of velocity Verlet, on an ideal gas, for which
 * the answers are known exactly. Each tolerance is four standard errors. */
#include "../md/fluid.h"
#include "base/units.h"
#include "each_device.h"

enum { ATOMS = 1000, COMPONENTS = 3 * ATOMS, STEPS = 20 };

static const double heat = HY_BOLTZMANN * 300;
static const double mass = 10, edge = 12;

/* Means over atoms and axes. */
typedef struct {
    double squared_travel, squared_speed;
    double unchanged; /* The share of velocities that are as they were. */
} outcome;

static fluid *gas(hy_integrator integrator, hy_tcoupl thermostat, double tau)
{
    fluid *f = fluid_new(ATOMS, 1, edge);

    fluid_scatter(f, 3, 1e-3);
    f->system.protocol.integrator = integrator;
    f->system.protocol.thermostat.type = thermostat;
    f->bath.tau_t = tau;
    return f;
}

static outcome simulate(const hy_test_device *t, fluid *f, int steps)
{
    float x[ATOMS][3], v[ATOMS][3];
    hy_md_state state = {.x = x, .v = v};
    outcome o = {0};
    hy_md *md = NULL;

    HY_EXPECT_OK(hy_md_create(t->dev, &f->system, &md, &err));
    HY_EXPECT_OK(hy_md_advance(md, steps, 0, NULL, NULL, &err));
    HY_EXPECT_OK(hy_md_save(md, &state, &err));
    for (int i = 0; i < ATOMS; i++) {
        for (int d = 0; d < 3; d++) {
            o.squared_travel += pow(remainder(x[i][d] - f->x[i][d], edge), 2) / COMPONENTS;
            o.squared_speed += pow(v[i][d], 2) / COMPONENTS;
            o.unchanged += (double)(v[i][d] == f->v[i][d]) / COMPONENTS;
        }
    }
    hy_md_destroy(md);
    free(f);
    return o;
}

static void expect_variance(const char *name, double got, double variance, double samples)
{
    HY_EXPECT_NEAR(name, got, variance, 4 * variance * sqrt(2 / samples));
}

/* Einstein: the variance along an axis is 2 k T t / friction. */
static void test_brownian_diffusion(void **state)
{
    const double friction = 2000, tau = 0.02, time = STEPS * 0.002;
    fluid *f = gas(HY_INTEGRATOR_BD, HY_TCOUPL_NO, tau);

    f->system.protocol.brownian_friction = friction;
    expect_variance("bd-fric", simulate(*state, f, STEPS).squared_travel,
                    2 * heat * time / friction, COMPONENTS);
    f = gas(HY_INTEGRATOR_BD, HY_TCOUPL_NO, tau);
    expect_variance("tau-t", simulate(*state, f, STEPS).squared_travel,
                    2 * heat * time * tau / mass, COMPONENTS);
}

/* An atom escapes each step's collision with the chance 1 - dt / tau. */
static void test_andersen(void **state)
{
    const double escapes = pow(1 - 1.0 / STEPS, STEPS);
    const outcome o =
        simulate(*state, gas(HY_INTEGRATOR_MD_VV, HY_TCOUPL_ANDERSEN, STEPS * 0.002), STEPS);

    HY_EXPECT_NEAR("escapes", o.unchanged, escapes, 4 * sqrt(escapes * (1 - escapes) / ATOMS));
    expect_variance("speed", o.squared_speed / (1 - o.unchanged), heat / mass,
                    COMPONENTS * (1 - escapes));
}

/* The path is four straight flights of length tau, in independent directions. */
static void test_andersen_massive(void **state)
{
    const double tau = STEPS * 0.002 / 4;
    const outcome o =
        simulate(*state, gas(HY_INTEGRATOR_MD_VV, HY_TCOUPL_ANDERSEN_MASSIVE, tau), STEPS);

    expect_variance("speed", o.squared_speed, heat / mass, COMPONENTS);
    expect_variance("travel", o.squared_travel, 4 * tau * tau * heat / mass, COMPONENTS);
}

/* From rest, the mean kinetic energy relaxes as 1 - exp(-t / tau). */
static void test_v_rescale(void **state)
{
    fluid *f = gas(HY_INTEGRATOR_MD_VV, HY_TCOUPL_V_RESCALE, STEPS * 0.002);

    f->system.protocol.thermostat.interval = 5;
    expect_variance("speed", simulate(*state, f, STEPS).squared_speed, (1 - exp(-1)) * heat / mass,
                    COMPONENTS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_brownian_diffusion),
        cmocka_unit_test(test_andersen),
        cmocka_unit_test(test_andersen_massive),
        cmocka_unit_test(test_v_rescale),
    };

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}

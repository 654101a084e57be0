/* The stochastic thermostats and barostat sample the right ensemble, shown on an ideal gas, where
 * it is known exactly: the kinetic energy and the volume both have gamma distributions. Each
 * tolerance is four standard errors. */
#include "base/units.h"
#include "each_device.h"
#include "fluid.h"

enum { ATOMS = 16, SETTLING_STEPS = 1000 };

static const double heat = HY_BOLTZMANN * 300;

typedef struct {
    double count, kinetic[2], volume[2]; /* Sums of the values, and of their squares. */
} samples;

static hy_status collect(void *context, const hy_md_energies *e, hy_error *err)
{
    const double volume = e->box[0][0] * e->box[1][1] * e->box[2][2];
    samples *s = context;

    (void)err;
    s->count++;
    s->kinetic[0] += e->kinetic;
    s->kinetic[1] += e->kinetic * e->kinetic;
    s->volume[0] += volume;
    s->volume[1] += volume * volume;
    return HY_OK;
}

static fluid *gas(void)
{
    fluid *f = fluid_new(ATOMS, 1, 9);

    fluid_scatter(f, 8, 1);
    f->system.protocol.output.sample_interval = 10;
    f->system.protocol.thermostat.type = HY_TCOUPL_V_RESCALE;
    f->bath.tau_t = 5 * f->system.protocol.dt;
    return f;
}

static samples simulate(const hy_test_device *t, fluid *f, int steps)
{
    samples s = {0};
    hy_device *dev = NULL;
    hy_md *md = NULL;

    if (t->info->backend == HY_BACKEND_OPENCL && !t->info->is_gpu) {
        free(f);
        skip(); /* A step there takes milliseconds. */
        abort();
    }
    HY_EXPECT_OK(hy_device_open(t->spec, 1, &dev, &err)); /* Too few atoms for a second thread. */
    HY_EXPECT_OK(hy_md_create(dev, &f->system, &md, &err));
    HY_EXPECT_OK(hy_md_advance(md, SETTLING_STEPS, 0, NULL, NULL, &err));
    HY_EXPECT_OK(hy_md_advance(md, steps, 0, collect, &s, &err));
    hy_md_destroy(md);
    hy_device_close(dev);
    free(f);
    return s;
}

/* `correlation` is that of one sample with the next. `smoothing` scales the variance. */
static void expect_gamma(const char *name, const samples *s, const double sums[2], double shape,
                         double scale, double correlation, double smoothing)
{
    const double independent = s->count * (1 - correlation) / (1 + correlation);
    const double mean = sums[0] / s->count;
    const double variance = shape * scale * scale * smoothing;

    HY_EXPECT_NEAR(name, mean, shape * scale, 4 * sqrt(variance / independent));
    HY_EXPECT_NEAR(name, sums[1] / s->count - mean * mean, variance,
                   4 * variance * sqrt((2 + 6 / shape) / independent));
}

/* The reported energy is the mean of two half steps, whose correlation is `memory`. */
static void expect_canonical(const samples *s, double memory)
{
    expect_gamma("kinetic energy", s, s->kinetic, 1.5 * ATOMS, heat, pow(memory, 10),
                 (1 + memory) / 2);
}

static void test_v_rescale(void **state)
{
    const samples s = simulate(*state, gas(), 30000);

    expect_canonical(&s, exp(-1.0 / 5));
}

static void test_langevin(void **state)
{
    fluid *f = gas();

    f->system.protocol.integrator = HY_INTEGRATOR_SD;
    f->system.protocol.thermostat.type = HY_TCOUPL_NO;

    const samples s = simulate(*state, f, 30000);

    expect_canonical(&s, exp(-2.0 / 5));
}

/* The volume has the density V^N exp(-P V / kT). With one atom more or fewer its mean would be 6%
 * off, which is well over the tolerance. */
static void test_c_rescale(void **state)
{
    const double pressure = 1;
    const int tau = 100; /* Steps. */
    fluid *f = gas();
    hy_system *system = &f->system;

    system->protocol.barostat.type = HY_PCOUPL_C_RESCALE;
    system->protocol.barostat.tau = tau * system->protocol.dt;
    system->protocol.thermostat.ensemble_mode = HY_ENSEMBLE_TEMPERATURE_CONSTANT;
    system->protocol.thermostat.ensemble_temperature = 300;
    for (int d = 0; d < 3; d++) {
        system->protocol.barostat.pressure[d][d] = pressure;
        system->protocol.barostat.compressibility[d][d] = 1 / pressure;
    }
    const samples s = simulate(*state, f, 150000);

    expect_gamma("volume", &s, s.volume, ATOMS + 1, heat * HY_BAR / pressure, exp(-10.0 / tau), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_v_rescale),
        cmocka_unit_test(test_langevin),
        cmocka_unit_test(test_c_rescale),
    };

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}

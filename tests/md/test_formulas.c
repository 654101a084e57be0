/* The engine's formulas, each against mathematics or published values. */
#include "base/units.h"
#include "fluid.h"
#include "md/forces/pairs/dispersion.h"
#include "md/forces/pairs/screening.h"
#include "md/motion/constraints/cluster.h"
#include "md/motion/constraints/settle.h"
#include "md/motion/integrate/random.h"
#include "testing.h"

/* The known answers published with Random123. */
static void test_philox(void **state)
{
    const uint32_t zeros[] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
    const uint32_t ones[] = {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd};
    const hy_random_bits low = hy_philox(0, (hy_random_bits){{0}});
    const hy_random_bits high = hy_philox(UINT64_MAX, (hy_random_bits){{~0U, ~0U, ~0U, ~0U}});

    (void)state;
    assert_memory_equal(low.word, zeros, sizeof zeros);
    assert_memory_equal(high.word, ones, sizeof ones);
}

/* Every tolerance is four standard errors. */
static void test_deviates(void **state)
{
    const double freedoms[] = {0.5, 2, 7.3, 3000};
    const int n = 50000;
    double moments[4] = {0};

    (void)state;
    for (int i = 0; i < n; i++) {
        const hy_vec3 z = hy_normals(hy_draw(1, i, HY_FOR_LANGEVIN, 0, 0));

        moments[0] += (z.x + z.y + z.z) / (3.0 * n);
        moments[1] += hy_norm2(z) / (3.0 * n);
        moments[2] += (pow(z.x, 4) + pow(z.y, 4) + pow(z.z, 4)) / (3.0 * n);
        moments[3] += (z.x * z.y + z.y * z.z + z.z * z.x) / (3.0 * n);
    }
    HY_EXPECT_NEAR("mean", moments[0], 0, 4 * sqrt(1 / (3.0 * n)));
    HY_EXPECT_NEAR("variance", moments[1], 1, 4 * sqrt(2 / (3.0 * n)));
    HY_EXPECT_NEAR("fourth moment", moments[2], 3, 4 * sqrt(96 / (3.0 * n)));
    HY_EXPECT_NEAR("covariance", moments[3], 0, 4 * sqrt(1 / (3.0 * n)));
    for (size_t f = 0; f < HY_COUNT(freedoms); f++) {
        const double k = freedoms[f];
        double mean = 0;
        double variance = 0;

        for (int i = 0; i < n; i++) {
            const double chi2 = hy_chi_squared(k, 2, i, HY_FOR_THERMOSTAT, 0);

            mean += chi2 / n;
            variance += (chi2 - k) * (chi2 - k) / n;
        }
        HY_EXPECT_NEAR("chi-squared mean", mean, k, 4 * sqrt(2 * k / n));
        HY_EXPECT_NEAR("chi-squared variance", variance, 2 * k, 4 * sqrt(8 * k * (k + 6) / n));
    }
}

static hy_vec3 random_vector(uint64_t *seed, double size)
{
    hy_vec3 v;

    v.x = (float)hy_test_uniform(seed, -size, size);
    v.y = (float)hy_test_uniform(seed, -size, size);
    v.z = (float)hy_test_uniform(seed, -size, size);
    return v;
}

static double length(hy_vec3 v)
{
    return sqrtf(hy_norm2(v));
}

/* The three distances hold, and the constraint forces have no torque. */
static void test_settle(void **state)
{
    const float share = 1.0F / 18;
    const hy_float4 shape = {2 * share * 0.06F, (1 - 2 * share) * 0.06F, 0.08F, share};
    uint64_t seed = 3;

    (void)state;
    for (int trial = 0; trial < 1000; trial++) {
        const hy_vec3 up = hy_unit(random_vector(&seed, 1));
        const hy_vec3 side = hy_scale(0.08F, hy_unit(hy_cross(up, random_vector(&seed, 1))));
        const hy_vec3 arm[2] = {hy_add_scaled(side, 0.06F, up), hy_sub(hy_scale(0.06F, up), side)};
        hy_vec3 move[3];
        hy_vec3 fix[2];
        hy_vec3 after[2];

        for (int k = 0; k < 3; k++)
            move[k] = random_vector(&seed, 0.01);
        hy_settle(shape, arm, move, fix);
        for (int k = 0; k < 2; k++) {
            after[k] = hy_add(hy_add(arm[k], fix[k]), hy_sub(move[k + 1], move[0]));
            after[k] = hy_add_scaled(after[k], 1.0F / 16, hy_add(fix[0], fix[1]));
            HY_EXPECT_NEAR("O-H", length(after[k]), 0.1, 2e-7);
        }
        HY_EXPECT_NEAR("H-H", length(hy_sub(after[0], after[1])), 0.16, 2e-7);
        HY_EXPECT_NEAR("torque", length(hy_add(hy_cross(arm[0], fix[0]), hy_cross(arm[1], fix[1]))),
                       0, 2e-8);
    }
}

/* With enough terms and iterations, the lengths hold, for one to three arms. */
static void test_cluster(void **state)
{
    const float inv_mass[4] = {1.0F / 12, 1, 1, 0.5F};
    const hy_vec3 arm[3] = {
        {0.06F, 0.06F, 0.06F}, {0.06F, -0.06F, -0.06F}, {-0.07F, 0.07F, -0.07F}};
    uint64_t seed = 4;

    (void)state;
    for (int trial = 0; trial < 300; trial++) {
        const int arms = 1 + trial % 3;
        const hy_float4 lengths = {(float)length(arm[0]), arms > 1 ? (float)length(arm[1]) : 0,
                                   arms > 2 ? (float)length(arm[2]) : 0, 0};
        hy_vec3 move[4];
        hy_vec3 fix[3];

        for (int k = 0; k < 4; k++)
            move[k] = random_vector(&seed, 0.005);
        hy_constrain_cluster(lengths, inv_mass, arm, move, 8, 4, fix);
        for (int k = 0; k < 3; k++)
            move[0] = hy_add_scaled(move[0], -inv_mass[0] / inv_mass[k + 1], fix[k]);
        for (int k = 0; k < arms; k++)
            HY_EXPECT_NEAR("arm",
                           length(hy_add(hy_add(arm[k], fix[k]), hy_sub(move[k + 1], move[0]))),
                           length(arm[k]), 1e-7);
    }
}

static void test_ewald_polynomials(void **state)
{
    const double tolerances[] = {1e-3, 1e-5, 1e-8};
    const double cutoff = 1.1;

    (void)state;
    for (size_t i = 0; i < HY_COUNT(tolerances); i++) {
        const double beta = hy_ewald_beta(cutoff, tolerances[i]);
        hy_pair_potential p = {.coulomb_cutoff2 = (float)(cutoff * cutoff)};

        HY_EXPECT_NEAR("beta", erfc(beta * cutoff), tolerances[i], 1e-9 * tolerances[i]);
        HY_EXPECT_OK(hy_screen_ewald(&p, beta, &err));
        for (int n = 20; n < 110; n++) {
            const double r = 0.01 * n;
            const double energy = erfc(beta * r) / r;
            const double force =
                (energy + 2 * beta / sqrt(HY_PI) * exp(-beta * beta * r * r)) / (r * r);

            HY_EXPECT_NEAR("energy",
                           hy_coulomb_energy(&p, p.energy_terms, (float)(r * r), (float)(1 / r), 1),
                           energy, 4e-7 * (beta + 1 / r));
            HY_EXPECT_NEAR("force",
                           hy_coulomb_force(&p, p.force_terms, (float)(r * r), (float)(1 / r)),
                           force, 6e-7 * (pow(beta, 3) + pow(r, -3)));
        }
    }
}

/* The textbook tail corrections: E = -2 pi N rho c6 / (3 rc^3), and a pressure of 2 E / V. */
static void test_dispersion_correction(void **state)
{
    fluid *f = fluid_new(500, 1, 3);
    const double energy_volume = -2 * HY_PI * 500 * 500 * FLUID_C6 / (3 * pow(0.9, 3));
    hy_pair_model model;
    hy_dispersion dispersion;

    (void)state;
    f->atoms[0].type = 1;
    f->system.hamiltonian.vdw.modifier = HY_MODIFIER_NONE;
    f->system.hamiltonian.vdw.correction = HY_DISPCORR_ENER_PRES;
    HY_EXPECT_OK(hy_pair_model_init(&model, &f->system, &err));
    HY_EXPECT_OK(hy_dispersion_correction(&f->system, &model, &dispersion, &err));
    HY_EXPECT_NEAR("energy", dispersion.energy_volume, energy_volume, -1e-6 * energy_volume);
    HY_EXPECT_NEAR("virial", dispersion.virial_volume, -energy_volume, -1e-6 * energy_volume);
    hy_pair_model_release(&model);
    free(f);
}

static void test_refusals_are_named_together(void **state)
{
    fluid *f = fluid_new(1, 1, 3);

    (void)state;
    HY_EXPECT_OK(hy_md_check(&f->system, (hy_refusals){""}, &err));
    f->system.protocol.dt = 0;
    HY_EXPECT_ERROR(hy_md_check(&f->system, (hy_refusals){""}, &err), "dt is 0");
    f->system.protocol.integrator = HY_INTEGRATOR_NM;
    HY_EXPECT_ERROR(hy_md_check(&f->system, (hy_refusals){"deform"}, &err),
                    "deform; integrator = nm");
    free(f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_philox),
        cmocka_unit_test(test_deviates),
        cmocka_unit_test(test_settle),
        cmocka_unit_test(test_cluster),
        cmocka_unit_test(test_ewald_polynomials),
        cmocka_unit_test(test_dispersion_correction),
        cmocka_unit_test(test_refusals_are_named_together),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

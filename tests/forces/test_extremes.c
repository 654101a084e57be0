/* Forces and energies far beyond those of dynamics, against the Lennard-Jones formula. */
#include "each_device.h"
#include "md/fluid.h"

/* Two atoms that nearly coincide along x, with no exclusions. */
static fluid *overlap(double distance)
{
    fluid *f = fluid_new(2, 1, 3);

    f->atoms[0].type = 1;
    f->x[1][0] = (float)distance;
    return f;
}

static double repulsion(double r)
{
    return 12 * FLUID_C12 / pow(r, 13) - 6 * FLUID_C6 / pow(r, 7);
}

static void test_huge_values_are_results(void **state)
{
    const hy_test_device *t = *state;
    const double distances[] = {0.07, 0.05, 0.01, 0.003, 0.001};

    for (size_t i = 0; i < HY_COUNT(distances); i++) {
        const double r = (float)distances[i];
        const double energy = FLUID_C12 / pow(r, 12) - FLUID_C6 / pow(r, 6);
        fluid *f = overlap(r);
        hy_md_energies e;
        float force[2][3];
        hy_md *md = NULL;

        HY_EXPECT_OK(hy_md_create(t->dev, &f->system, &md, &err));
        /* The second evaluation shows that the first left nothing behind. */
        for (int again = 0; again < 2; again++) {
            HY_EXPECT_OK(hy_md_evaluate(md, &e, &err));
            HY_EXPECT_OK(hy_md_forces(md, force, &err));
            HY_EXPECT_NEAR("energy", e.potential / energy, 1, 2e-5);
            HY_EXPECT_NEAR("virial", e.virial[0][0] / (-0.5 * r * repulsion(r)), 1, 2e-5);
            HY_EXPECT_NEAR("force", force[1][0] / repulsion(r), 1, 2e-5);
            HY_EXPECT_NEAR("reaction", force[0][0] / repulsion(r), -1, 2e-5);
            HY_EXPECT_NEAR("largest force", e.largest_force / repulsion(r), 1, 2e-5);
        }
        hy_md_destroy(md);
        free(f);
    }
}

/* Atoms this heavy survive the force, and must get all of its impulse. */
static void test_huge_force_acts_in_full(void **state)
{
    const hy_test_device *t = *state;
    const double r = 0.03125;
    const double mass = 1e14;
    fluid *f = overlap(r);
    float v[2][3];
    hy_md_state after = {.v = v};
    hy_md *md = NULL;

    f->atoms[0].mass = mass;
    HY_EXPECT_OK(hy_md_create(t->dev, &f->system, &md, &err));
    HY_EXPECT_OK(hy_md_advance(md, 1, 0, NULL, NULL, &err));
    HY_EXPECT_OK(hy_md_save(md, &after, &err));
    HY_EXPECT_NEAR("velocity", v[1][0] / (f->system.protocol.dt * repulsion(r) / mass), 1, 2e-5);
    hy_md_destroy(md);
    free(f);
}

static void test_minimisers_part_overlapping_atoms(void **state)
{
    const hy_test_device *t = *state;
    const hy_integrator minimisers[] = {HY_INTEGRATOR_STEEP, HY_INTEGRATOR_CG, HY_INTEGRATOR_LBFGS};

    for (size_t i = 0; i < HY_COUNT(minimisers); i++) {
        fluid *f = overlap(0.002);
        hy_minimise_outcome outcome = HY_MINIMISE_ACCEPTED;
        hy_md_energies e = {0};
        hy_md *md = NULL;

        f->system.protocol.integrator = minimisers[i];
        f->system.protocol.minimiser.first_step = 0.01;
        f->system.protocol.minimiser.tolerance = 10;
        f->system.protocol.minimiser.corrections = 5;
        HY_EXPECT_OK(hy_md_create(t->dev, &f->system, &md, &err));
        for (int step = 0; step < 200 && outcome < HY_MINIMISE_CONVERGED; step++)
            HY_EXPECT_OK(hy_md_minimise(md, &e, &outcome, &err));
        assert_int_equal(outcome, HY_MINIMISE_CONVERGED);
        assert_true(e.potential < 1);
        hy_md_destroy(md);
        free(f);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_huge_values_are_results),
        cmocka_unit_test(test_huge_force_acts_in_full),
        cmocka_unit_test(test_minimisers_part_overlapping_atoms),
    };

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}

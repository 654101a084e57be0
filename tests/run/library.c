/* The public interface, through libhalyard.so. */
#include <halyard/md.h>

#include "testing.h"

#include <stdio.h>
#include <unistd.h>

enum { ATOMS = 125, VALUES = 3 * ATOMS };

/* From inputs/argon.top and argon.mdp. */
static const double sigma = 0.3405, epsilon = 0.996, mass = 39.948, cutoff = 0.75;

static hy_simulation *open_input(const char *path)
{
    const char *device = getenv("HY_TEST_DEVICE");
    hy_simulation *simulation;

    HY_EXPECT_OK(hy_simulation_open(path, device ? device : "cpu", 1, &simulation, &err));
    return simulation;
}

static double energy(hy_simulation *simulation, const char *term)
{
    double value;

    HY_EXPECT_OK(hy_simulation_energy(simulation, term, &value, &err));
    return value;
}

static double lennard_jones(double r)
{
    return 4 * epsilon * (pow(sigma / r, 12) - pow(sigma / r, 6));
}

/* A lattice wider than the cut-off, with the second atom moved to within reach of the first. */
static void test_one_pair(void **state)
{
    const float box[9] = {5, 0, 0, 0, 5, 0, 0, 0, 5};
    const double r = 0.24, h = 1e-6;
    const double slope = (lennard_jones(r + h) - lennard_jones(r - h)) / (2 * h);
    float x[ATOMS][3], v[ATOMS][3] = {{0}}, f[ATOMS][3], box_back[9];
    hy_simulation *simulation = open_input(INPUTS "/argon-120.tpr");

    (void)state;
    assert_int_equal(hy_simulation_atoms(simulation), ATOMS);
    for (int i = 0; i < ATOMS; i++)
        for (int axis = 0, place = i; axis < 3; axis++, place /= 5)
            x[i][axis] = (float)(place % 5);
    x[1][0] = (float)r;
    HY_EXPECT_OK(hy_simulation_set_state(simulation, x[0], v[0], box, &err));
    HY_EXPECT_NEAR("potential", energy(simulation, "Potential"),
                   lennard_jones(r) - lennard_jones(cutoff), 1e-4 * lennard_jones(r));

    /* The mean over the half steps before (at rest) and after, as the thermostat leaves it. */
    const double kinetic = energy(simulation, "kinetic en.");

    HY_EXPECT_OK(hy_simulation_forces(simulation, f[0], &err));
    HY_EXPECT_NEAR("force", f[1][0], -slope, 1e-4 * fabs(slope));
    HY_EXPECT_NEAR("reaction", f[0][0], slope, 1e-4 * fabs(slope));
    HY_EXPECT_NEAR("bystander", f[2][0], 0, 1e-6);
    HY_EXPECT_NEAR("kinetic", kinetic, pow(slope * 0.01, 2) / mass / 2, 1e-3 * kinetic);
    assert_int_equal(hy_simulation_step(simulation), 0);
    HY_EXPECT_OK(hy_simulation_get_state(simulation, NULL, NULL, box_back, &err));
    assert_memory_equal(box, box_back, sizeof box);
    hy_simulation_close(simulation);
}

static void test_checkpoint_continues_exactly(void **state)
{
    char path[] = "/tmp/halyard-test-XXXXXX";
    hy_simulation *first = open_input(INPUTS "/argon-120.tpr");
    hy_simulation *second = open_input(INPUTS "/argon-120.tpr");
    hy_simulation *other = open_input(INPUTS "/peptide.tpr");
    float x[2][VALUES], v[2][VALUES];

    (void)state;
    assert_int_equal(close(mkstemp(path)), 0);
    HY_EXPECT_OK(hy_simulation_advance(first, 400, &err));
    HY_EXPECT_OK(hy_simulation_save(first, path, &err));
    HY_EXPECT_OK(hy_simulation_restore(second, path, &err));
    HY_EXPECT_ERROR(hy_simulation_restore(other, path, &err), "125");
    unlink(path);
    assert_int_equal(hy_simulation_step(second), 400);
    HY_EXPECT_OK(hy_simulation_advance(first, 55, &err));
    HY_EXPECT_OK(hy_simulation_advance(second, 55, &err));
    HY_EXPECT_OK(hy_simulation_get_state(first, x[0], v[0], NULL, &err));
    HY_EXPECT_OK(hy_simulation_get_state(second, x[1], v[1], NULL, &err));
    assert_memory_equal(x[0], x[1], sizeof x[0]);
    assert_memory_equal(v[0], v[1], sizeof v[0]);
    hy_simulation_close(first);
    hy_simulation_close(second);
    hy_simulation_close(other);
}

static void test_saving_spares_the_input(void **state)
{
    char path[] = "/tmp/halyard-test-XXXXXX", bytes[1 << 16];
    FILE *from = fopen(INPUTS "/argon-120.tpr", "rb"), *to = fdopen(mkstemp(path), "wb");
    hy_simulation *simulation;

    (void)state;
    assert_true(from && to);
    fwrite(bytes, 1, fread(bytes, 1, sizeof bytes, from), to);
    fclose(from);
    fclose(to);
    HY_EXPECT_OK(hy_simulation_open(path, "cpu", 1, &simulation, &err));
    HY_EXPECT_ERROR(hy_simulation_save(simulation, path, &err), "is a run input");
    hy_simulation_close(simulation);
    HY_EXPECT_OK(hy_simulation_open(path, "cpu", 1, &simulation, &err));
    hy_simulation_close(simulation);
    unlink(path);
}

static void test_errors(void **state)
{
    const float tilted[9] = {2, 1, 0, 0, 2, 0, 0, 0, 2}, tiny[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    const float broken[VALUES] = {[7] = NAN};
    hy_simulation *simulation;
    double value;

    (void)state;
    HY_EXPECT_ERROR(hy_simulation_open("missing.tpr", "cpu", 1, &simulation, &err), "missing.tpr");
    assert_null(simulation);
    simulation = open_input(INPUTS "/argon-120.tpr");
    const double before = energy(simulation, "Potential");

    HY_EXPECT_ERROR(hy_simulation_energy(simulation, "Bond", &value, &err), "LJ (SR), ");
    HY_EXPECT_ERROR(hy_simulation_advance(simulation, -1, &err), "-1");
    HY_EXPECT_ERROR(hy_simulation_set_state(simulation, broken, NULL, NULL, &err), "positions[7]");
    HY_EXPECT_ERROR(hy_simulation_set_state(simulation, NULL, NULL, tilted, &err), "along x");
    HY_EXPECT_ERROR(hy_simulation_set_state(simulation, NULL, NULL, tiny, &err), "box");
    HY_EXPECT_ERROR(hy_simulation_save(simulation, "nowhere/a.cpt", &err), "nowhere/a.cpt");
    HY_EXPECT_NEAR("unchanged", energy(simulation, "Potential"), before, 1e-3);
    hy_simulation_close(simulation);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_one_pair), cmocka_unit_test(test_checkpoint_continues_exactly),
        cmocka_unit_test(test_saving_spares_the_input), cmocka_unit_test(test_errors)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}

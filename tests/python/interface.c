/* The parts of halyard/md.h that the Python package is built on, from C and with the sanitizers. */
#include <halyard/md.h>

#include "testing.h"

#include <stdio.h>
#include <unistd.h>

static const float cube[9] = {3, 0, 0, 0, 3, 0, 0, 0, 3};

static const char *device(void)
{
    return getenv("HY_TEST_DEVICE") ? getenv("HY_TEST_DEVICE") : "cpu";
}

/* Uncharged atoms of 10 u, without Lennard-Jones. */
static hy_builder *new_builder(int atoms)
{
    const double masses[] = {10, 10, 10, 10, 10}, charges[5] = {0};
    hy_builder *builder;

    HY_EXPECT_OK(hy_builder_create(atoms, masses, charges, &builder, &err));
    HY_EXPECT_OK(hy_builder_choose(builder, "coulombtype", "cut-off", &err));
    HY_EXPECT_OK(hy_builder_choose(builder, "comm-mode", "none", &err));
    return builder;
}

static hy_simulation *finish(hy_builder *builder, const float *positions)
{
    hy_simulation *simulation;

    HY_EXPECT_OK(
        hy_simulation_create(builder, positions, NULL, cube, device(), 1, &simulation, &err));
    hy_builder_destroy(builder);
    return simulation;
}

static double energy(hy_simulation *simulation, const char *term)
{
    double value;

    HY_EXPECT_OK(hy_simulation_energy(simulation, term, &value, &err));
    return value;
}

static void test_built_system(void **state)
{
    const float x[3][3] = {{1, 1, 1}, {1.25F, 1, 1}, {1, 1.5F, 1}};
    const double c6 = 0.002, c12 = 1e-5;
    hy_builder *builder = new_builder(3);
    double largest_force;

    (void)state;
    HY_EXPECT_OK(hy_builder_choose(builder, "vdw-modifier", "None", &err));
    HY_EXPECT_OK(hy_builder_set_lennard_jones(builder, 1, (int32_t[3]){0}, &c6, &c12, &err));
    HY_EXPECT_OK(
        hy_builder_add(builder, HY_LISTED_BOND, 1, (int32_t[]){0, 1}, (double[]){0.2, 1000}, &err));
    HY_EXPECT_OK(
        hy_builder_add(builder, HY_LISTED_EXCLUSION, 3, (int32_t[]){0, 1, 2, 1, 1, 0}, NULL, &err));
    assert_int_equal(hy_builder_add(builder, HY_LISTED_EXCLUSION, 1, (int32_t[]){0, 3}, NULL, NULL),
                     HY_INVALID);
    hy_simulation *simulation = finish(builder, x[0]);

    HY_EXPECT_NEAR("bond", energy(simulation, "Bond"), 500 * 0.05 * 0.05, 1e-5);
    HY_EXPECT_NEAR("pair", energy(simulation, "LJ (SR)"), c12 * 4096 - c6 * 64, 1e-6);
    HY_EXPECT_OK(hy_simulation_minimise(simulation, 0.001, 1000, &largest_force, &err));
    assert_true(largest_force < 0.01);
    HY_EXPECT_NEAR("minimum", energy(simulation, "Potential"), -c6 * c6 / (4 * c12), 1e-5);
    hy_simulation_close(simulation);
}

typedef struct {
    int64_t next_step, failing_step;
} push;

/* 100 kJ/mol/nm along x. */
static int push_along_x(void *context, hy_force_call *call)
{
    push *p = context;

    if (call->is_step && call->step == p->failing_step)
        return 1;
    if (call->is_step)
        assert_int_equal(call->step, p->next_step++);
    call->forces[0] = 100;
    call->energy = -100 * call->positions[0];
    return 0;
}

/* From rest, leap-frog gives x = (f / m) dt^2 n (n + 1) / 2, which is past the box's face. */
static void check_outside_force(unsigned flags)
{
    const float start[2][3] = {{1, 1, 1}, {2.5F, 2, 2}};
    const double end = 2.5 + 10 * 1e-6 * 600 * 601 / 2;
    hy_simulation *simulation = finish(new_builder(2), start[0]);
    push p = {.failing_step = 600};
    char folder[] = "/tmp/halyard-XXXXXX", path[64];
    hy_error failure;

    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/a.edr", folder);
    HY_EXPECT_OK(hy_simulation_add_force(simulation, "Push", 1, (int32_t[]){1}, flags, push_along_x,
                                         &p, &err));
    HY_EXPECT_OK(hy_simulation_record(simulation, path, 50, &err));
    HY_EXPECT_OK(hy_simulation_advance(simulation, 250, &err));
    assert_int_equal(hy_simulation_advance(simulation, 1000, &failure), HY_INVALID);
    assert_string_equal(failure.message, "at step 600, the force 'Push' failed");
    assert_int_equal(hy_simulation_step(simulation), 600);
    HY_EXPECT_NEAR("energy", energy(simulation, "Push"), -100 * end, 0.01);
    hy_simulation_close(simulation);
    assert_int_equal(unlink(path), 0);
    assert_int_equal(rmdir(folder), 0);
}

static void test_outside_force(void **state)
{
    (void)state;
    check_outside_force(0);
    check_outside_force(HY_FORCE_USES_NO_GPU);
}

/* A second engine takes the steps, and is made anew for an outside force. */
static void test_tuned(void **state)
{
    hy_simulation *simulation;
    push p = {.next_step = 2, .failing_step = -1};

    (void)state;
    HY_EXPECT_OK(hy_simulation_open(INPUTS "/peptide.tpr", device(), 1, &simulation, &err));
    const double start = energy(simulation, "Total Energy");

    HY_EXPECT_OK(hy_simulation_tune(simulation, &err));
    HY_EXPECT_OK(hy_simulation_advance(simulation, 2, &err));
    HY_EXPECT_OK(hy_simulation_add_force(simulation, "Push", 1, NULL, 0, push_along_x, &p, &err));
    const double added = energy(simulation, "Push");

    HY_EXPECT_OK(hy_simulation_advance(simulation, 2, &err));
    assert_int_equal(p.next_step, 4);
    HY_EXPECT_NEAR("total", energy(simulation, "Total Energy") - added, start, 5e-3 * fabs(start));
    hy_simulation_close(simulation);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_built_system),
                                       cmocka_unit_test(test_outside_force),
                                       cmocka_unit_test(test_tuned)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}

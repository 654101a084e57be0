/* Trouble that a run survives must be reported, and a thermostat must act. */
#include "base/units.h"
#include "each_device.h"
#include "fluid.h"

#include <stdio.h>

typedef struct {
    int count;
    char first[512];
} lines;

static void collect(void *context, const char *line)
{
    lines *l = context;

    if (l->count++ == 0)
        snprintf(l->first, sizeof l->first, "%s", line);
}

static hy_status run(void **state, const fluid *f, int steps, double large_force, lines *l,
                     hy_error *failure)
{
    const hy_test_device *t = *state;
    hy_status status = HY_OK;
    hy_md *md = NULL;

    HY_EXPECT_OK(hy_md_create(t->dev, &f->system, &md, &err));
    HY_EXPECT_OK(hy_md_set_warnings(
        md, (hy_md_warnings){collect, l, large_force, HY_MD_MOST_WARNED_STEPS}, &err));
    for (int half = 0; half < 2 && status == HY_OK; half++)
        status = hy_md_advance(md, steps / 2, 0, NULL, NULL, failure);
    hy_md_destroy(md);
    return status;
}

/* A dumbbell of 0.1 nm that turns by `degrees` in each step. */
static fluid *rotor(double degrees, double warning_angle)
{
    fluid *f = fluid_new(1, 2, 3);

    f->x[1][0] = 0.1f;
    f->v[1][1] = (float)(0.05 * sin(degrees * HY_PI / 180) / f->system.protocol.dt);
    f->v[0][1] = -f->v[1][1];
    f->system.protocol.constraints.lincs_order = 4;
    f->system.protocol.constraints.lincs_iterations = 1;
    f->system.protocol.constraints.warning_angle = warning_angle;
    fluid_list(f, (hy_parameters){HY_F_CONSTRAINTS, {0.1, 0.1}}, (int[]){0, 1});
    return f;
}

static void test_rotation(void **state)
{
    enum { IN_UPDATE, IN_STAGES, IN_NETWORK, SOLVERS };
    bool nothing_frozen[2][3] = {{false}, {true, true, true}};

    for (int solver = 0; solver < SOLVERS; solver++) {
        for (int angle = 30; angle <= 40; angle += 10) {
            fluid *f = rotor(35, angle);
            lines l = {0};

            if (solver == IN_STAGES)
                f->system.protocol.integrator = HY_INTEGRATOR_MD_VV;
            f->system.protocol.frozen.axes = nothing_frozen;
            f->system.protocol.frozen.group_count =
                f->system.topology.groups[HY_GROUPS_FREEZE].count = solver == IN_NETWORK ? 2 : 0;
            f->system.protocol.continuation = solver != IN_STAGES;
            HY_EXPECT_OK(run(state, f, 10, -1, &l, &err));
            assert_int_equal(l.count, angle == 30 ? 10 : 0);
            if (angle == 30 && solver != IN_STAGES)
                assert_string_equal(l.first,
                                    "Step 0  LINCS WARNING: the constraint between atoms 1 "
                                    "(A in residue MOL 1) and 2 (A) rotated 35.0 degrees, "
                                    "more than lincs-warnangle");
            free(f);
        }
    }
}

/* Without a correction for rotation, the length grows to the hypotenuse. */
static void test_constraint_not_met(void **state)
{
    fluid *f = rotor(25, 30);
    lines l = {0};

    f->system.protocol.constraints.lincs_iterations = 0;
    HY_EXPECT_OK(run(state, f, 2, -1, &l, &err));
    assert_non_null(strstr(l.first, "did not converge: it has 1.086 times its length"));
    free(f);
}

static void test_too_many_warnings_end_the_run(void **state)
{
    fluid *f = rotor(35, 30);
    lines l = {0};

    f->system.protocol.output.sample_interval = 100;
    HY_EXPECT_ERROR(run(state, f, 3000, -1, &l, &err), "were not met in 1000 steps");
    free(f);
}

/* The step that blows up is reported too, and once. */
static void test_large_forces(void **state)
{
    fluid *f = fluid_new(1, 3, 3);
    lines l = {0};

    f->x[1][0] = 0.5f;
    fluid_list(f, (hy_parameters){HY_F_BONDS, {0.25, 4e7}}, (int[]){0, 1});
    HY_EXPECT_ERROR(run(state, f, 10, 1e6, &l, &err), "blew up at step 0");
    assert_int_equal(l.count, 2);
    assert_string_equal(l.first,
                        "step 0 atom      1  x    0.000    0.000    0.000  force  1.00000e+07");
    free(f);
}

static hy_status add_temperature(void *sum, const hy_md_energies *e, hy_error *err)
{
    (void)err;
    *(double *)sum += e->temperature;
    return HY_OK;
}

/* Over a long time, Nose-Hoover's mean temperature is its target. */
static void test_nose_hoover_annealed_from_zero(void **state)
{
    const hy_test_device *t = *state;
    const hy_integrator integrators[] = {HY_INTEGRATOR_MD, HY_INTEGRATOR_MD_VV};
    const int steps = 1500;

    for (size_t i = 0; i < HY_COUNT(integrators); i++) {
        fluid *f = fluid_new(20, 1, 3);
        double sum = 0;
        hy_md *md = NULL;

        fluid_scatter(f, 1, 0.6);
        f->system.protocol.integrator = integrators[i];
        f->system.protocol.thermostat.type = HY_TCOUPL_NOSE_HOOVER;
        f->system.protocol.thermostat.chain_length = 1;
        f->bath = (hy_temperature_group){
            60, 300, 0.1, HY_ANNEALING_SINGLE, 2, (double[]){0, 0.02}, (double[]){0, 300}};
        HY_EXPECT_OK(hy_md_create(t->dev, &f->system, &md, &err));
        HY_EXPECT_OK(hy_md_advance(md, steps, 0, add_temperature, &sum, &err));
        HY_EXPECT_NEAR("mean temperature", sum / steps, 300, 5);
        hy_md_destroy(md);
        f->bath.annealing_temp[1] = 0;
        HY_EXPECT_ERROR(hy_md_create(t->dev, &f->system, &md, &err), "always at 0 K");
        free(f);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rotation),
        cmocka_unit_test(test_constraint_not_met),
        cmocka_unit_test(test_too_many_warnings_end_the_run),
        cmocka_unit_test(test_large_forces),
        cmocka_unit_test(test_nose_hoover_annealed_from_zero),
    };

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}

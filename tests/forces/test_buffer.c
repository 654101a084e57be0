/* The pair lists hold the input's tolerance in states that differ from its start, against a sum
 * over all pairs. */
#include "base/units.h"
#include "each_device.h"
#include "md/fluid.h"
#include "md/forces/pairs/search_plan.h"

enum { SIDE = 9, ATOMS = SIDE * SIDE * SIDE, AGES = 5, LATE_STEP = 1000 };
#define LIQUID_EDGE 3.1
#define TOLERANCE 0.5 /* bar */

/* A lattice as dense as a liquid, in a corner of the box. */
static void condense(fluid *f, double temperature)
{
    const double speed = sqrt(3 * HY_BOLTZMANN * temperature / f->atoms[0].mass);
    uint64_t seed = 11;

    for (int i = 0; i < ATOMS; i++) {
        const int site[3] = {i % SIDE, i / SIDE % SIDE, i / (SIDE * SIDE)};

        for (int d = 0; d < 3; d++) {
            f->x[i][d] = (float)(LIQUID_EDGE / SIDE * (site[d] + hy_test_uniform(&seed, 0, 0.1)));
            f->v[i][d] = (float)hy_test_uniform(&seed, -speed, speed);
        }
    }
}

static fluid *liquid(double edge, double temperature)
{
    fluid *f = fluid_new(ATOMS, 1, edge);

    f->atoms[0].type = f->atoms[0].type_b = 1;
    f->atoms[0].mass_b = f->atoms[0].mass;
    f->system.protocol.dt = 0.008;
    f->system.protocol.search.pressure_tolerance = TOLERANCE;
    condense(f, temperature);
    return f;
}

static double virial_of_all_pairs(const fluid *f, double edge)
{
    double trace = 0;

    for (int i = 0; i < ATOMS; i++) {
        for (int j = 0; j < i; j++) {
            double r2 = 0;

            for (int d = 0; d < 3; d++) {
                const double apart = (double)f->x[i][d] - f->x[j][d];

                r2 += pow(apart - edge * rint(apart / edge), 2);
            }
            const double r6 = 1 / (r2 * r2 * r2);

            if (r2 < pow(f->system.hamiltonian.vdw.cutoff, 2))
                trace -= (6 * FLUID_C12 * r6 - 3 * FLUID_C6) * r6;
        }
    }
    return trace;
}

static hy_status keep_virial(void *trace, const hy_md_energies *e, hy_error *err)
{
    (void)err;
    *(double *)trace = e->virial[0][0] + e->virial[1][1] + e->virial[2][2];
    return HY_OK;
}

/* The simulation of the fluid's input is put in a late state with the fluid's present positions and
 * velocities. Checks the mean error of the liquid's pressure over the life of the next list. */
static void expect_tolerance_holds(hy_md *md, fluid *f)
{
    const int interval = hy_md_describe(md)->search_interval;
    hy_md_state s = {0};
    double error = 0;

    assert_true(interval >= 2 * AGES);
    HY_EXPECT_OK(hy_md_save(md, &s, &err));
    s.step = LATE_STEP;
    s.x = f->x;
    s.v = f->v;
    s.has_kinetic = false;
    HY_EXPECT_OK(hy_md_restore(md, &s, &err));
    for (int age = 0; age < AGES; age++) {
        const int64_t step = LATE_STEP + (2 * age + 1) * interval / (2 * AGES);
        double found = 0;

        HY_EXPECT_OK(hy_md_advance(md, step - hy_md_step(md), 0, NULL, NULL, &err));
        HY_EXPECT_OK(hy_md_save(md, &s, &err));
        HY_EXPECT_OK(hy_md_advance(md, 1, HY_MD_WANT_ENERGIES, keep_virial, &found, &err));
        error += (virial_of_all_pairs(f, s.box[0][0]) - found) / AGES;
    }
    HY_EXPECT_NEAR("pressure", 2 * HY_BAR / 3 * error / pow(LIQUID_EDGE, 3), 0, TOLERANCE);
    hy_md_destroy(md);
    free(f);
}

static hy_md *start(void **state, const fluid *f)
{
    const hy_test_device *t = *state;
    hy_md *md = NULL;

    HY_EXPECT_OK(hy_md_create(t->dev, &f->system, &md, &err));
    return md;
}

/* As after a run without a thermostat has warmed, or an exchange. */
static void test_a_hotter_state(void **state)
{
    fluid *f = liquid(LIQUID_EDGE, 5);
    hy_md *md = start(state, f);

    condense(f, 500);
    expect_tolerance_holds(md, f);
}

static void test_a_gas_that_has_condensed(void **state)
{
    fluid *f = liquid(25, 100);

    f->system.protocol.dt = 0.004;
    f->atoms[0].mass = f->atoms[0].mass_b = 2;
    fluid_scatter(f, 3, 1.2);

    hy_md *md = start(state, f);

    condense(f, 100);
    expect_tolerance_holds(md, f);
}

static void test_a_box_that_shrinks(void **state)
{
    fluid *f = liquid(1.2 * LIQUID_EDGE, 5);
    hy_system *system = &f->system;

    for (int i = 0; i < 3 * ATOMS; i++)
        f->x[i / 3][i % 3] *= 1.2f;
    system->protocol.dt = 0.0005;
    system->protocol.barostat.type = HY_PCOUPL_BERENDSEN;
    system->protocol.barostat.tau = 0.1;
    for (int d = 0; d < 3; d++) {
        system->protocol.barostat.compressibility[d][d] = 4e-5;
        system->protocol.barostat.pressure[d][d] = 1e4;
    }
    expect_tolerance_holds(start(state, f), f);
}

/* The atoms have no interactions at the start, and are heavy; slow growth ends before the test. */
static void test_growth_into_state_b(void **state)
{
    fluid *f = liquid(LIQUID_EDGE, 300);
    hy_system *system = &f->system;

    f->atoms[0].type = 0;
    f->atoms[0].mass = 200;
    system->protocol.thermostat.type = HY_TCOUPL_BERENDSEN;
    f->bath.tau_t = 100;
    system->hamiltonian.free_energy = HY_FREE_ENERGY_YES;
    system->hamiltonian.fep =
        (hy_fep_options){.init_lambda_state = -1, .delta_lambda = 0.002, .sc_r_power = 6};
    expect_tolerance_holds(start(state, f), f);
}

/* The radius changes from search to search, and nothing but the state may decide it. */
static void test_a_warming_run_continues_exactly(void **state)
{
    static float x[2][ATOMS][3], v[2][ATOMS][3];
    fluid *f = liquid(0.9 * LIQUID_EDGE, 1);

    for (int i = 0; i < 3 * ATOMS; i++)
        f->x[i / 3][i % 3] *= 0.9f;
    f->system.protocol.dt = 0.004;

    hy_md *md[2] = {start(state, f), start(state, f)};
    hy_md_state s = {.x = x[0], .v = v[0]};

    HY_EXPECT_OK(hy_md_advance(md[0], 100, 0, NULL, NULL, &err));
    HY_EXPECT_OK(hy_md_save(md[0], &s, &err));
    HY_EXPECT_OK(hy_md_restore(md[1], &s, &err));
    for (int i = 0; i < 2; i++) {
        s = (hy_md_state){.x = x[i], .v = v[i]};
        HY_EXPECT_OK(hy_md_advance(md[i], 110, 0, NULL, NULL, &err));
        HY_EXPECT_OK(hy_md_save(md[i], &s, &err));
        hy_md_destroy(md[i]);
    }
    assert_memory_equal(x[0], x[1], sizeof x[0]);
    assert_memory_equal(v[0], v[1], sizeof v[0]);
    free(f);
}

static void test_a_run_too_hot_for_any_list_stops(void **state)
{
    fluid *f = liquid(LIQUID_EDGE, 100);
    hy_md *md = start(state, f);
    hy_md_state s = {0};

    HY_EXPECT_OK(hy_md_save(md, &s, &err));
    condense(f, 1e6);
    s.v = f->v;
    HY_EXPECT_OK(hy_md_restore(md, &s, &err));
    HY_EXPECT_ERROR(hy_md_advance(md, 5, 0, NULL, NULL, &err), "blew up at step 0");
    hy_md_destroy(md);
    free(f);
}

static hy_search_plan plan_for(void **state, const fluid *f)
{
    const hy_test_device *t = *state;
    hy_pair_model model;
    hy_search_plan plan;

    HY_EXPECT_OK(hy_pair_model_init(&model, &f->system, &err));
    HY_EXPECT_OK(hy_plan_search(t->dev, &f->system, &model, &plan, &err));
    hy_pair_model_release(&model);
    return plan;
}

static void test_the_input_sets_the_buffer(void **state)
{
    fluid *f = liquid(LIQUID_EDGE, 300);
    hy_system *system = &f->system;
    const hy_search_plan usual = plan_for(state, f);

    system->protocol.search.drift_tolerance = 1e-9;
    const hy_search_plan tight = plan_for(state, f);

    assert_true(0.9 < usual.radii.lj);
    assert_true(tight.radii.lj > usual.radii.lj || tight.interval < usual.interval);

    /* The mesh goes on beyond the cut-off, so a pair that the list misses costs less. */
    system->protocol.search.drift_tolerance = 0.005;
    system->hamiltonian.vdw.type = HY_VDW_PME;
    system->hamiltonian.ewald.lj_tolerance = 1e-3;
    const hy_search_plan meshed = plan_for(state, f);

    assert_true(meshed.radii.lj < usual.radii.lj || meshed.interval > usual.interval);

    system->protocol.search.drift_tolerance = -1;
    HY_EXPECT_NEAR("a list set by hand", plan_for(state, f).radii.lj,
                   system->protocol.search.radius, 1e-6);
    free(f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_hotter_state),
        cmocka_unit_test(test_a_gas_that_has_condensed),
        cmocka_unit_test(test_a_box_that_shrinks),
        cmocka_unit_test(test_growth_into_state_b),
        cmocka_unit_test(test_a_warming_run_continues_exactly),
        cmocka_unit_test(test_a_run_too_hot_for_any_list_stops),
        cmocka_unit_test(test_the_input_sets_the_buffer),
    };

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}

/* Physics does not depend on how atoms are numbered, so a run that sorts its molecules must agree
 * with one that keeps the input's order, atom by atom. */
#include "each_device.h"
#include "gas.h"

#define ORDER "order of molecules"

static const hy_array *order_of(const run *r)
{
    return hy_find_array(r->state.methods, r->state.method_count, ORDER);
}

/* Of molecules that follow one another on the device, the share that lie within three sites. */
static double share_of_neighbours(const run *r)
{
    const int32_t *id = order_of(r)->values;
    int near = 0;

    for (size_t m = 1; m < order_of(r)->count; m++) {
        const float *a = r->x[id[m - 1]];
        const float *b = r->x[id[m]];

        near += hypotf(hypotf(a[0] - b[0], a[1] - b[1]), a[2] - b[2]) < 3 * SPACING;
    }
    return near / (double)order_of(r)->count;
}

/* Each run sorts at its first step, and again at step 0. */
static void test_sorting_changes_nothing(void **state)
{
    static const struct {
        hy_integrator integrator;
        hy_tcoupl thermostat;
    } cases[] = {{HY_INTEGRATOR_MD, HY_TCOUPL_V_RESCALE},
                 {HY_INTEGRATOR_SD, HY_TCOUPL_NO},
                 {HY_INTEGRATOR_BD, HY_TCOUPL_NO},
                 {HY_INTEGRATOR_MD_VV, HY_TCOUPL_ANDERSEN_MASSIVE}};

    for (size_t i = 0; i < HY_COUNT(cases); i++) {
        gas *g = gas_new();
        hy_protocol *protocol = &g->f->system.protocol;
        run *runs[2];

        add_pull(g, 20, 60);
        protocol->first_step = -10;
        protocol->integrator = cases[i].integrator;
        protocol->thermostat.type = cases[i].thermostat;
        for (int keeps = 0; keeps < 2; keeps++) {
            protocol->keeps_input_order = keeps;
            runs[keeps] = run_new(state, NULL, g);
            if (cases[i].integrator == HY_INTEGRATOR_SD)
                HY_EXPECT_OK(
                    hy_md_add_host_force(runs[keeps]->md, &(hy_host_force){.compute = push}, &err));
            run_for(runs[keeps], 12);
        }
        assert_int_equal(order_of(runs[0])->count, MOLECULES - 2);
        assert_true(share_of_neighbours(runs[0]) > 0.8);
        assert_null(order_of(runs[1]));
        expect_alike(runs[0], runs[1]);
        run_free(runs[0]);
        run_free(runs[1]);
        gas_free(g);
    }
}

static void test_continuing_keeps_the_order(void **state)
{
    gas *g = gas_new();

    g->f->system.protocol.first_step = -20;
    g->f->system.protocol.search.drift_tolerance = -1; /* So that every tenth step searches. */
    g->f->system.protocol.thermostat.type = HY_TCOUPL_V_RESCALE;

    run *whole = run_new(state, NULL, g);
    run *continued = run_new(state, NULL, g);

    run_for(whole, 10);
    HY_EXPECT_OK(hy_md_restore(continued->md, &whole->state, &err));
    for (int stop = 0; stop < 2; stop++) {
        run_for(whole, 10);
        run_for(continued, 10);
        assert_memory_equal(order_of(whole)->values, order_of(continued)->values,
                            hy_array_bytes(order_of(whole)));
        assert_memory_equal(whole->x, continued->x, sizeof whole->x);
        assert_memory_equal(whole->v, continued->v, sizeof whole->v);
    }
    run_free(whole);
    run_free(continued);
    gas_free(g);
}

/* As when a run goes on with an input that pulls on other molecules, or on none. */
static void test_the_order_of_another_input_is_dropped(void **state)
{
    gas *g = gas_new();

    add_pull(g, 20, 60);

    run *first = run_new(state, NULL, g);

    run_for(first, 10);
    for (int pulls = 0; pulls < 2; pulls++) {
        gas *other = gas_new();
        run *runs[2];

        if (pulls)
            add_pull(other, 22, 62);
        for (int keeps = 0; keeps < 2; keeps++) {
            other->f->system.protocol.keeps_input_order = keeps;
            runs[keeps] = run_new(state, NULL, other);
            HY_EXPECT_OK(hy_md_restore(runs[keeps]->md, &first->state, &err));
            run_for(runs[keeps], 2);
        }
        assert_true(share_of_neighbours(runs[0]) > 0.8);
        expect_alike(runs[0], runs[1]);
        run_free(runs[0]);
        run_free(runs[1]);
        gas_free(other);
    }
    run_free(first);
    gas_free(g);
}

static void test_messages_name_atoms_by_id(void **state)
{
    char warning[256] = "";
    gas *g = gas_new();

    g->f->system.protocol.constraints.warning_angle = 30;
    g->v[1234][0] = g->v[1234][1] = g->v[1234][2] = 25;

    run *r = run_new(state, NULL, g);

    HY_EXPECT_OK(hy_md_set_warnings(r->md, (hy_md_warnings){keep_line, warning, -1, -1}, &err));
    run_for(r, 1);
    assert_non_null(strstr(warning, "atoms 1235 "));
    for (int atom = 4320; atom < 4322; atom++)
        r->v[atom][0] = 1000;
    HY_EXPECT_OK(hy_md_restore(r->md, &r->state, &err));
    HY_EXPECT_ERROR(hy_md_advance(r->md, 1, 0, NULL, NULL, &err), "atom 4322 ");
    run_free(r);
    gas_free(g);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_sorting_changes_nothing),
        cmocka_unit_test(test_continuing_keeps_the_order),
        cmocka_unit_test(test_the_order_of_another_input_is_dropped),
        cmocka_unit_test(test_messages_name_atoms_by_id),
    };

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}

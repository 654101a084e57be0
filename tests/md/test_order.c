/* Physics does not depend on how atoms are numbered, so a run that sorts its molecules must agree
 * with one that keeps the input's order, atom by atom. */
#include "each_device.h"
#include "fluid.h"
#include "md/domain/order.h"

enum { SIDE = 17, MOLECULES = HY_FEWEST_ORDERED_ATOMS / 2, ATOMS = 2 * MOLECULES };
#define SPACING 0.7
#define ORDER "order of molecules"

typedef struct {
    fluid *f;
    float x[ATOMS][3], v[ATOMS][3];
    unsigned char group_of[ATOMS];
    hy_temperature_group baths[2];
    int pulled[2];
    hy_pull_group pull_groups[3];
    hy_pull_coord pull_coord;
} gas;

/* Polar dumbbells on a lattice in a triclinic box, in no spatial order. Every third is colder. */
static gas *gas_new(void)
{
    uint64_t seed = 3;
    gas *g = NULL;

    HY_EXPECT_OK(HY_NEW(&g, 1, &err));
    g->f = fluid_new(1, 2, SIDE * SPACING);

    hy_system *system = &g->f->system;

    fluid_list(g->f, (hy_parameters){HY_F_CONSTRAINTS, {0.1, 0.1}}, (int[]){0, 1});
    g->f->atoms[0] = (hy_atom){.mass = 16, .charge = -0.3, .type = 1, .name = "A"};
    g->f->atoms[1].charge = 0.3;
    g->f->block.molecule_count = MOLECULES;
    for (int atom = 0; atom < ATOMS; atom++) {
        const int site = atom / 2 * 1999 % (SIDE * SIDE * SIDE);
        const int cell[3] = {site % SIDE, site / SIDE % SIDE, site / SIDE / SIDE};

        for (int d = 0; d < 3; d++) {
            const double jitter = hy_test_uniform(&seed, 0, 0.01);

            g->x[atom][d] =
                (float)(SPACING * cell[d] + (atom % 2 && d == site % 3 ? 0.1 : 0) + jitter);
            g->v[atom][d] = (float)hy_test_uniform(&seed, -0.5, 0.5);
        }
        g->group_of[atom] = atom / 2 % 3 == 0;
    }
    g->baths[0] = (hy_temperature_group){5.0 * MOLECULES * 2 / 3, .ref_t = 300, .tau_t = 0.1};
    g->baths[1] = (hy_temperature_group){5.0 * MOLECULES / 3, .ref_t = 100, .tau_t = 0.1};
    system->topology.atom_count = ATOMS;
    system->topology.groups[HY_GROUPS_TEMPERATURE] = (hy_groups){2, .of_atom = g->group_of};
    system->start.x = g->x;
    system->start.v = g->v;
    system->start.box[2][0] = system->start.box[1][0] = 4 * SPACING;
    system->protocol.thermostat.group_count = 2;
    system->protocol.thermostat.groups = g->baths;
    system->protocol.constraints.lincs_order = 4;
    system->protocol.constraints.lincs_iterations = 1;
    system->protocol.output.sample_interval = 10;
    return g;
}

static void gas_free(gas *g)
{
    free(g->f);
    free(g);
}

/* A spring between atoms of two molecules. */
static void add_pull(gas *g, int first, int second)
{
    g->pulled[0] = first;
    g->pulled[1] = second;
    for (int k = 0; k < 2; k++)
        g->pull_groups[1 + k] = (hy_pull_group){1, &g->pulled[k], .pbcatom = -1};
    g->pull_groups[0].pbcatom = -1;
    g->pull_coord = (hy_pull_coord){.potential_provider = "",
                                    .expression = "",
                                    .group_count = 2,
                                    .groups = {1, 2},
                                    .dim = {true, true, true},
                                    .k = 100};
    g->f->system.hamiltonian.pull = (hy_pull_options){
        .group_count = 3, .coord_count = 1, .groups = g->pull_groups, .coords = &g->pull_coord};
}

typedef struct {
    hy_md *md;
    hy_md_state state;
    float x[ATOMS][3], v[ATOMS][3], force[ATOMS][3];
} run;

static run *run_new(void **state, const gas *g)
{
    run *r = NULL;

    HY_EXPECT_OK(HY_NEW(&r, 1, &err));
    HY_EXPECT_OK(hy_md_create(((hy_test_device *)*state)->dev, &g->f->system, &r->md, &err));
    r->state = (hy_md_state){.x = r->x, .v = r->v};
    return r;
}

/* The forces are those of the first of these steps. */
static void run_for(run *r, int steps)
{
    HY_EXPECT_OK(hy_md_advance(r->md, steps, HY_MD_WANT_FORCES, NULL, NULL, &err));
    HY_EXPECT_OK(hy_md_save(r->md, &r->state, &err));
    HY_EXPECT_OK(hy_md_forces(r->md, r->force, &err));
}

static void run_free(run *r)
{
    hy_md_destroy(r->md);
    free(r);
}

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

static void expect_alike(const run *a, const run *b)
{
    for (int atom = 0; atom < ATOMS; atom++) {
        for (int d = 0; d < 3; d++) {
            HY_EXPECT_NEAR("position", remainder(a->x[atom][d] - b->x[atom][d], SPACING), 0, 1e-5);
            HY_EXPECT_NEAR("velocity", a->v[atom][d], b->v[atom][d], 1e-3);
            HY_EXPECT_NEAR("force", a->force[atom][d], b->force[atom][d], 1e-2);
        }
    }
}

/* Pushes each atom along x, by as much as tells its id and its height. */
static hy_status push(void *context, hy_host_frame *frame, hy_error *failure)
{
    (void)context, (void)failure;
    for (int atom = 0; atom < frame->count; atom++)
        frame->f[atom][0] = (float)(atom % 100) + frame->x[atom][2];
    return HY_OK;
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
            runs[keeps] = run_new(state, g);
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

    run *whole = run_new(state, g);
    run *continued = run_new(state, g);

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

    run *first = run_new(state, g);

    run_for(first, 10);
    for (int pulls = 0; pulls < 2; pulls++) {
        gas *other = gas_new();
        run *runs[2];

        if (pulls)
            add_pull(other, 22, 62);
        for (int keeps = 0; keeps < 2; keeps++) {
            other->f->system.protocol.keeps_input_order = keeps;
            runs[keeps] = run_new(state, other);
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

static void keep_line(void *first, const char *line)
{
    snprintf(first, 256, "%s", line);
}

static void test_messages_name_atoms_by_id(void **state)
{
    char warning[256] = "";
    gas *g = gas_new();

    g->f->system.protocol.constraints.warning_angle = 30;
    g->v[1234][0] = g->v[1234][1] = g->v[1234][2] = 25;

    run *r = run_new(state, g);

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

#include "each_device.h"
#include "md/units.h"
#include "pme/fixture.h"

#include <stdio.h>

static const double beta = 3.2;
static const double column_width = 0.43;
static const double mesh_tolerance = 1e-5;

typedef struct {
    int grid[3];
    int order;
    bool skewed;
} shape;

/* About 0.12 nm between points, and at most 100 atoms in 1 nm^3. */
static charges charges_for(shape s, double spacing, int most_atoms)
{
    const float a = (float)fmax(spacing * s.grid[0], 0.5);
    const float b = (float)fmax(spacing * s.grid[1], 0.5);
    const float c = (float)fmax(spacing * s.grid[2], 0.5);
    const float skew = s.skewed ? 0.45f : 0;
    const hy_box box =
        hy_make_box(a, -skew * fminf(a, b), b, skew * fminf(a, c), 0.8f * skew * fminf(b, c), c);
    const hy_pme_settings settings = {
        {s.grid[0], s.grid[1], s.grid[2]}, s.order, beta, HY_COULOMB_CONSTANT, 0, 0};

    return random_charges(settings, box, (int)fmin(100 * hy_box_volume(box), most_atoms), 7);
}

/* Frees both outcomes. */
static void expect_close(const charges *system, outcome got, outcome expected, double tolerance)
{
    const int *n = system->settings.grid;
    double error2 = 0;
    double force2 = 0;
    char name[64];

    for (int i = 0; i < system->count; i++) {
        for (int c = 0; c < 3; c++) {
            error2 += pow(got.force[i][c] - expected.force[i][c], 2);
            force2 += pow(expected.force[i][c], 2);
        }
    }
    free(got.force);
    free(expected.force);
    snprintf(name, sizeof name, "force, %dx%dx%d, order %d", n[0], n[1], n[2],
             system->settings.order);
    HY_EXPECT_NEAR(name, sqrt(error2 / force2), 0, tolerance);
    HY_EXPECT_NEAR("energy", got.energy, expected.energy, tolerance * fabs(expected.energy));
    for (int i = 0; i < 9; i++)
        HY_EXPECT_NEAR("virial", got.virial[i], expected.virial[i],
                       tolerance * fabs(expected.energy));
}

typedef struct {
    hy_stream *stream;
    hy_atoms atoms;
    hy_pme *pme;
} rig;

static void open_rig(rig *r, const hy_test_device *t, const charges *system)
{
    r->stream = t->stream;
    load_atoms(&r->atoms, t->dev, system, column_width);
    HY_EXPECT_OK(hy_pme_create(&system->settings, &r->atoms, &r->pme, &err));
}

static void close_rig(rig *r)
{
    HY_EXPECT_OK(hy_stream_wait(r->stream, &err));
    hy_pme_destroy(r->pme);
    hy_atoms_release(&r->atoms);
}

static outcome compute(rig *r, hy_yield yield)
{
    hy_pme_compute(r->pme, r->stream, yield);
    return take_outcome(&r->atoms, r->stream);
}

static void check_shape(const hy_test_device *t, shape s)
{
    charges system = charges_for(s, 0.12, 3000);
    rig r;

    open_rig(&r, t, &system);
    expect_close(&system, compute(&r, HY_YIELD_ENERGIES), reference_mesh(&system), mesh_tolerance);
    close_rig(&r);
    free(system.x);
}

/* The shape of the tests that are not about shapes, so that they share their kernels. */
static const shape usual = {{28, 24, 26}, 4, true};

static void test_shapes(void **state)
{
    static const shape shapes[] = {
        {{17, 19, 23}, 5, true},   /* Primes. */
        {{6, 125, 108}, 6, false}, /* A plane that local memory does not hold. */
    };

    check_shape(*state, usual);
    for (size_t i = 0; i < HY_COUNT(shapes); i++)
        check_shape(*state, shapes[i]);
}

/* Each shape costs a compilation, except on the host. */
static void test_more_shapes(void **state)
{
    static const shape shapes[] = {
        {{1, 2, 3}, 4, false},    {{5, 4, 7}, 3, true},     {{9, 11, 10}, 12, false},
        {{52, 52, 52}, 4, false}, {{48, 44, 42}, 5, true},  {{45, 75, 15}, 8, false},
        {{343, 6, 13}, 4, false}, {{5, 512, 14}, 4, true},  {{4, 49, 375}, 4, false},
        {{34, 58, 37}, 7, true},  {{3, 257, 46}, 4, false}, {{169, 121, 16}, 4, false},
    };
    const hy_test_device *t = *state;

    if (t->info->backend != HY_BACKEND_HOST && !hy_test_full())
        skip();
    for (size_t i = 0; i < HY_COUNT(shapes); i++)
        check_shape(t, shapes[i]);
}

/* Checks the reference's conventions too: a fine mesh of a high order converges on Ewald's sum. */
static void test_converges_on_ewald(void **state)
{
    charges system = charges_for((shape){{6, 125, 108}, 6, false}, 0.012, 40);
    rig r;

    system.box = hy_make_box(0.15f, 0.05f, 1.5f, -0.04f, 0.6f, 1.3f);
    open_rig(&r, *state, &system);
    expect_close(&system, compute(&r, HY_YIELD_ENERGIES), reference_ewald(&system, 9), 1e-5);
    close_rig(&r);
    free(system.x);
}

static void record_step(void *context)
{
    rig *r = context;

    hy_pme_compute(r->pme, r->stream, HY_YIELD_ENERGIES);
}

/* Between searches the box changes, and atoms leave their columns, and the box. */
static void test_replay_follows_box_and_atoms(void **state)
{
    static const double strays[] = {0.05, 0.3, 5};
    charges system = charges_for(usual, 0.12, 3000);
    uint64_t seed = 3;
    hy_sequence *sequence;
    rig r;

    open_rig(&r, *state, &system);
    HY_EXPECT_OK(hy_sequence_create(r.stream, record_step, &r, &sequence, &err));
    for (size_t step = 0; step < HY_COUNT(strays); step++) {
        const hy_box b = system.box;

        system.box = hy_make_box(1.04f * b.ax, -b.bx, 0.95f * b.by, 0.7f * b.cx, b.cy, 1.1f * b.cz);
        for (int i = 0; i < system.count; i++) {
            system.x[i].x += (float)hy_test_uniform(&seed, -strays[step], strays[step]);
            system.x[i].y += (float)hy_test_uniform(&seed, -strays[step], strays[step]);
            system.x[i].z += (float)hy_test_uniform(&seed, -strays[step], strays[step]);
        }
        move_atoms(&r.atoms, &system);
        hy_sequence_replay(sequence, r.stream);
        expect_close(&system, take_outcome(&r.atoms, r.stream), reference_mesh(&system),
                     mesh_tolerance);
    }
    hy_sequence_destroy(sequence);
    close_rig(&r);
    free(system.x);
}

static void test_repeats_exactly(void **state)
{
    charges system = charges_for(usual, 0.12, 3000);
    rig r;

    open_rig(&r, *state, &system);
    const outcome first = compute(&r, HY_YIELD_ENERGIES);
    for (hy_yield yield = 0; yield < HY_YIELDS; yield++) {
        const outcome again = compute(&r, yield);

        assert_memory_equal(again.force, first.force, system.count * sizeof *first.force);
        if (yield == HY_YIELD_FORCES)
            assert_true(again.energy == 0);
        else
            expect_close(&system, again, compute(&r, yield), 0);
        if (yield == HY_YIELD_FORCES)
            free(again.force);
    }
    free(first.force);
    close_rig(&r);
    free(system.x);
}

/* The forces are too large for the narrow sums, and many like charges meet at one point. */
static void test_large_charges(void **state)
{
    charges system = charges_for(usual, 0.12, 200);
    const float charge = 40;
    rig r;

    for (int i = 0; i < 12; i++) {
        system.settings.net_charge += charge - system.x[i].w;
        system.x[i] = hy_with_w(hy_xyz(system.x[0]), charge);
    }
    system.settings.largest_charge = charge;
    system.x[12] = hy_with_w(hy_add(hy_xyz(system.x[0]), hy_v3(0.2f, 0, 0)), system.x[12].w);
    system.settings.net_charge -= charge + system.x[12].w;
    system.x[12].w = -charge;
    open_rig(&r, *state, &system);
    expect_close(&system, compute(&r, HY_YIELD_ENERGIES), reference_mesh(&system), mesh_tolerance);
    close_rig(&r);
    free(system.x);
}

/* A run that blows up must not write out of bounds, nor spoil later steps. */
static void test_survives_wild_positions(void **state)
{
    charges system = charges_for(usual, 0.12, 3000);
    const hy_float4 wild[] = {{NAN, 0, 0, 1}, {0, INFINITY, 0, 1}, {-3e30f, 1e12f, 4e8f, 1}};
    hy_float4 tame[HY_COUNT(wild)];
    rig r;

    open_rig(&r, *state, &system);
    memcpy(tame, system.x, sizeof tame);
    memcpy(system.x, wild, sizeof wild);
    move_atoms(&r.atoms, &system);
    free(compute(&r, HY_YIELD_ENERGIES).force);
    memcpy(system.x, tame, sizeof tame);
    move_atoms(&r.atoms, &system);
    expect_close(&system, compute(&r, HY_YIELD_ENERGIES), reference_mesh(&system), mesh_tolerance);
    close_rig(&r);
    free(system.x);
}

static void test_refuses_bad_settings(void **state)
{
    static const struct {
        hy_pme_settings settings;
        const char *words;
    } cases[] = {
        {{{8, 8, 8}, 2, 3, 1, 0, 1}, "pme-order"},
        {{{8, 8, 8}, 13, 3, 1, 0, 1}, "pme-order"},
        {{{8, 0, 8}, 4, 3, 1, 0, 1}, "empty"},
        {{{8, 8, 1025}, 4, 3, 1, 0, 1}, "limits"},
        {{{1024, 1024, 1024}, 4, 3, 1, 0, 1}, "limits"},
        {{{8, 8, 8}, 4, NAN, 1, 0, 1}, "Ewald coefficient"},
        {{{8, 8, 8}, 4, 3, 1, INFINITY, 1}, "not finite"},
    };
    const hy_test_device *t = *state;
    hy_atoms atoms = {.dev = t->dev};

    for (size_t i = 0; i < HY_COUNT(cases); i++) {
        hy_pme *pme;

        HY_EXPECT_ERROR(hy_pme_create(&cases[i].settings, &atoms, &pme, &err), cases[i].words);
        assert_null(pme);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_shapes),
        cmocka_unit_test(test_more_shapes),
        cmocka_unit_test(test_converges_on_ewald),
        cmocka_unit_test(test_replay_follows_box_and_atoms),
        cmocka_unit_test(test_repeats_exactly),
        cmocka_unit_test(test_large_charges),
        cmocka_unit_test(test_survives_wild_positions),
        cmocka_unit_test(test_refuses_bad_settings),
    };

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}

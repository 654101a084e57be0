#include "base/units.h"
#include "device/backend.h"
#include "each_device.h"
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
static charges charges_for(shape s, int most_atoms)
{
    const double spacing = 0.12;
    const float a = (float)fmax(spacing * s.grid[0], 0.5);
    const float b = (float)fmax(spacing * s.grid[1], 0.5);
    const float c = (float)fmax(spacing * s.grid[2], 0.5);
    const float skew = s.skewed ? 0.45f : 0;
    const hy_box box =
        hy_make_box(a, -skew * fminf(a, b), b, skew * fminf(a, c), 0.8f * skew * fminf(b, c), c);
    const hy_pme_settings settings = {.grid = {s.grid[0], s.grid[1], s.grid[2]},
                                      .order = s.order,
                                      .beta = beta,
                                      .coulomb_factor = HY_COULOMB_CONSTANT};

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

static outcome compute(rig *r, hy_quantities quantities)
{
    hy_pme_compute(r->pme, r->stream, quantities);
    return take_outcome(&r->atoms, r->stream);
}

static void check_shape(const hy_test_device *t, shape s)
{
    charges system = charges_for(s, 3000);
    rig r;

    open_rig(&r, t, &system);
    expect_close(&system, compute(&r, HY_COMPUTE_ENERGIES), reference_mesh(&system),
                 mesh_tolerance);
    close_rig(&r);
    free(system.x);
}

/* Most tests use these two, so that they share their kernels. */
static const shape usual = {{28, 24, 26}, 4, true};
static const shape in_strips = {{7, 125, 108}, 6, false}; /* Too large a plane for local memory. */

static void test_shapes(void **state)
{
    const shape primes = {{17, 19, 23}, 5, true};

    check_shape(*state, usual);
    check_shape(*state, in_strips);
    check_shape(*state, primes);
}

/* Each shape costs a compilation, except on the host. */
static void test_more_shapes(void **state)
{
    static const shape shapes[] = {
        {{1, 2, 3}, 4, false},    {{5, 4, 7}, 3, true},       {{9, 11, 10}, 12, false},
        {{52, 52, 52}, 4, false}, {{48, 44, 42}, 5, true},    {{45, 75, 15}, 8, false},
        {{343, 6, 13}, 4, false}, {{5, 512, 14}, 4, true},    {{4, 49, 375}, 4, false},
        {{34, 58, 37}, 7, true},  {{3, 257, 46}, 4, false},   {{3, 1024, 13}, 12, false},
        {{3, 200, 97}, 5, true},  {{169, 121, 16}, 4, false},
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
    charges system = charges_for(in_strips, 40);
    rig r;

    system.box = hy_make_box(0.15f, 0.05f, 1.5f, -0.04f, 0.6f, 1.3f);
    for (int i = 0; i < system.count; i++)
        system.x[i] = hy_with_w(hy_wrap(system.box, hy_xyz(system.x[i])), system.x[i].w);
    open_rig(&r, *state, &system);
    expect_close(&system, compute(&r, HY_COMPUTE_ENERGIES), reference_ewald(&system, 9), 1e-5);
    close_rig(&r);
    free(system.x);
}

static void record_step(void *context)
{
    rig *r = context;

    hy_pme_compute(r->pme, r->stream, HY_COMPUTE_ENERGIES);
}

/* Between searches the box changes, and atoms leave their columns, and the box. */
static void test_replay_follows_box_and_atoms(void **state)
{
    static const double strays[] = {0.05, 0.3, 5};
    charges system = charges_for(usual, 3000);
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
    charges system = charges_for(usual, 3000);
    rig r;

    open_rig(&r, *state, &system);
    const outcome first = compute(&r, HY_COMPUTE_ENERGIES);
    for (int quantities = 0; quantities < HY_QUANTITY_LEVELS; quantities++) {
        const outcome again = compute(&r, (hy_quantities)quantities);

        assert_memory_equal(again.force, first.force, system.count * sizeof *first.force);
        free(again.force);
        if (quantities >= HY_COMPUTE_VIRIAL)
            assert_memory_equal(again.virial, first.virial, sizeof first.virial);
        if (quantities >= HY_COMPUTE_ENERGIES)
            assert_memory_equal(&again.energy, &first.energy, sizeof first.energy);
    }
    free(first.force);
    close_rig(&r);
    free(system.x);
}

static outcome compute_as_if(int compute_units, const hy_test_device *t, const charges *system)
{
    const hy_device_info real = t->dev->info;
    rig r;

    t->dev->info.compute_units = compute_units;
    open_rig(&r, t, system);
    t->dev->info.early_starts = true; /* Only now, so that the kernels are launched as ever. */
    const outcome result = compute(&r, HY_COMPUTE_ENERGIES);
    close_rig(&r);
    t->dev->info = real;
    return result;
}

/* The smaller a device is, the fewer planes it takes at a time. The last slab is thinner. */
static void test_slabs_change_nothing(void **state)
{
    const hy_test_device *t = *state;

    if (t->info->backend == HY_BACKEND_HOST)
        skip();
    charges system = charges_for(in_strips, 3000);
    const outcome whole = compute_as_if(1000, t, &system);

    for (int units = 1; units <= 6; units++) {
        const outcome sliced = compute_as_if(units, t, &system);

        assert_memory_equal(sliced.force, whole.force, system.count * sizeof *whole.force);
        assert_memory_equal(sliced.virial, whole.virial, sizeof whole.virial);
        assert_memory_equal(&sliced.energy, &whole.energy, sizeof whole.energy);
        free(sliced.force);
    }
    expect_close(&system, whole, reference_mesh(&system), mesh_tolerance);
    free(system.x);
}

/* The forces are too large for the narrow sums, and many like charges meet at one point. */
static void test_large_charges(void **state)
{
    enum { HEAP = 12 };
    charges system = charges_for(usual, 3000);
    const hy_vec3 spot = hy_xyz(system.x[0]);
    const float charge = 40;
    rig r;

    for (int i = 0; i <= HEAP; i++) {
        system.settings.net_charge -= system.x[i].w;
        system.x[i] = i < HEAP ? hy_with_w(spot, charge)
                               : hy_with_w(hy_add(spot, hy_v3(0.2f, 0, 0)), -charge);
        system.settings.net_charge += system.x[i].w;
    }
    system.settings.largest_charge = charge;
    open_rig(&r, *state, &system);
    expect_close(&system, compute(&r, HY_COMPUTE_ENERGIES), reference_mesh(&system),
                 mesh_tolerance);
    close_rig(&r);
    free(system.x);
}

/* Most atoms lie in a few planes, and in one strip of them: a GPU's bins overflow. */
static void test_crowded_planes(void **state)
{
    const shape shapes[] = {usual, in_strips};

    for (size_t s = 0; s < HY_COUNT(shapes); s++) {
        charges system = charges_for(shapes[s], 3000);
        rig r;

        open_rig(&r, *state, &system);
        for (int i = system.count / 10; i < system.count; i++) {
            system.x[i].x *= 0.3f / (float)shapes[s].grid[0];
            system.x[i].z *= -0.1f;
        }
        move_atoms(&r.atoms, &system);
        for (int step = 0; step < 2; step++)
            expect_close(&system, compute(&r, HY_COMPUTE_ENERGIES), reference_mesh(&system),
                         mesh_tolerance);
        close_rig(&r);
        free(system.x);
    }
}

/* A run that blows up must not write out of bounds, nor spoil later steps. */
static void test_survives_wild_positions(void **state)
{
    charges system = charges_for(usual, 3000);
    const hy_float4 wild[] = {{NAN, 0, 0, 1}, {0, INFINITY, 0, 1}, {-3e30f, 1e12f, 4e8f, 1}};
    hy_float4 tame[HY_COUNT(wild)];
    rig r;

    open_rig(&r, *state, &system);
    memcpy(tame, system.x, sizeof tame);
    memcpy(system.x, wild, sizeof wild);
    move_atoms(&r.atoms, &system);
    free(compute(&r, HY_COMPUTE_ENERGIES).force);
    memcpy(system.x, tame, sizeof tame);
    move_atoms(&r.atoms, &system);
    expect_close(&system, compute(&r, HY_COMPUTE_ENERGIES), reference_mesh(&system),
                 mesh_tolerance);
    close_rig(&r);
    free(system.x);
}

/* An atom without charge has no effect on the mesh, so only the check can notice it. */
static void test_debug_switch_finds_bad_atoms(void **state)
{
    hy_test_device t = *(hy_test_device *)*state;
    rig r;

    if (t.info->backend != HY_BACKEND_HOST && !hy_test_full())
        skip();
    charges system = charges_for(usual, 3000);
    setenv("HALYARD_DEBUG", "1", 1);
    HY_EXPECT_OK(hy_device_open(t.spec, 1, &t.dev, &err));
    unsetenv("HALYARD_DEBUG");
    HY_EXPECT_OK(hy_stream_create(t.dev, false, &t.stream, &err));
    open_rig(&r, &t, &system);
    expect_close(&system, compute(&r, HY_COMPUTE_ENERGIES), reference_mesh(&system),
                 mesh_tolerance);

    system.x[0] = hy_make_float4(0, NAN, 0, 0);
    move_atoms(&r.atoms, &system);
    const outcome flagged = compute(&r, HY_COMPUTE_FORCES);
    free(flagged.force);
    assert_true(isinf(flagged.energy));
    close_rig(&r);
    hy_stream_destroy(t.stream);
    hy_device_close(t.dev);
    free(system.x);
}

static void test_refuses_bad_settings(void **state)
{
    static const struct {
        hy_pme_settings settings;
        const char *words;
    } cases[] = {
        {{{8, 8, 8}, 2, 3, 1, 0, .largest_charge = 1}, "pme-order"},
        {{{8, 8, 8}, 13, 3, 1, 0, .largest_charge = 1}, "pme-order"},
        {{{8, 0, 8}, 4, 3, 1, 0, .largest_charge = 1}, "empty"},
        {{{8, 8, 1025}, 4, 3, 1, 0, .largest_charge = 1}, "limits"},
        {{{1024, 1024, 1024}, 4, 3, 1, 0, .largest_charge = 1}, "limits"},
        {{{8, 8, 8}, 4, NAN, 1, 0, .largest_charge = 1}, "Ewald coefficient"},
        {{{8, 8, 8}, 4, 3, 1, INFINITY, .largest_charge = 1}, "not finite"},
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
        cmocka_unit_test(test_slabs_change_nothing),
        cmocka_unit_test(test_large_charges),
        cmocka_unit_test(test_crowded_planes),
        cmocka_unit_test(test_survives_wild_positions),
        cmocka_unit_test(test_debug_switch_finds_bad_atoms),
        cmocka_unit_test(test_refuses_bad_settings),
    };

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}

/* The host's pair search and pair loop, at every vector level that this CPU has. */
#include "systems.h"
#include "testing.h"

#include "base/simd_level.h"
#include "md/forces/pairs/host_pairs.h"
#include "md/forces/pairs/sort.h"

#define BUFFER 0.2f /* nm */
#define NARROW_SCALE 4096.0f
#define CUBE(edge)                                                                                 \
    {                                                                                              \
        edge, 0, edge, 0, 0, edge                                                                  \
    }

static const recipe recipes[] = {
    {"water", CUBE(2.6f), 1, 0.31f, THREE_SITES, 0, 0.9, 0.9, 1e-5, HY_LJ_SHIFT},
    {"dodecahedron",
     {3, 0, 3, 1.5f, 1.5f, 2.121f},
     1,
     0.31f,
     THREE_SITES,
     12,
     0.9,
     0.9,
     0,
     HY_LJ_SHIFT},
    {"octahedron",
     {2.7f, 0.9f, 2.546f, -0.9f, 1.273f, 2.205f},
     1,
     0.31f,
     FOUR_SITES,
     25,
     1,
     1,
     1e-5,
     HY_LJ_FORCE_SWITCH},
    {"four sites", CUBE(2.2f), 1, 0.31f, FOUR_SITES, 5, 0.9, 0.8, 1e-5, HY_LJ_SHIFT},
    {"unequal cut-offs", CUBE(2.5f), 1, 0.31f, THREE_SITES, 40, 1.2, 0.7, 1e-5, HY_LJ_FORCE_SWITCH},
    {"many types", CUBE(2.2f), 1, 0.31f, THREE_SITES, 120, 1, 1, 1e-6, HY_LJ_POTENTIAL_SWITCH},
    {"tight tolerance", CUBE(2.0f), 1, 0.31f, THREE_SITES, 3, 0.9, 0.9, 1e-11, HY_LJ_SHIFT},
    {"radius over half the box", CUBE(1.81f), 1, 0.3f, THREE_SITES, 4, 0.9, 0.9, 0, HY_LJ_SHIFT},
    {"tiny skewed box",
     {0.7f, 0.35f, 0.65f, -0.35f, 0.32f, 0.62f},
     1,
     0.3f,
     FOUR_SITES,
     2,
     0.3,
     0.3,
     0,
     HY_LJ_SHIFT},
    {"needle", {1.3f, 0, 1.3f, 0, 0, 12}, 1, 0.31f, THREE_SITES, 2, 0.6, 0.6, 0, HY_LJ_SHIFT},
    {"droplet", CUBE(12), 0.17f, 0.31f, THREE_SITES, 6, 1.2, 1.2, 0, HY_LJ_POTENTIAL_SWITCH},
    {"long cut-off", CUBE(9), 0.25f, 0.31f, THREE_SITES, 6, 4, 4, 0, HY_LJ_SHIFT},
    {"gas", CUBE(9), 1, 1.1f, NOBLE_GAS, 0, 1.4, 1.4, 0, HY_LJ_SHIFT},
    {"no Lennard-Jones", CUBE(2.2f), 1, 0.31f, POINT_CHARGES, 0, 1, 1, 1e-5, HY_LJ_SHIFT},
    {"one atom", CUBE(3), 0.01f, 0.31f, NOBLE_GAS, 0, 1, 1, 0, HY_LJ_SHIFT},
};

typedef struct {
    hy_device *dev;
    hy_stream *stream;
    hy_atoms atoms;
    hy_sort *sort;
    hy_exclusions exclusions;
    hy_host_pairs *pairs;
} engine;

/* `cube_atoms` sets the width of the columns, on which no result may depend. */
static void start(engine *e, const test_system *s, int threads, double cube_atoms)
{
    const int count = s->model.atoms;
    const hy_cells cells =
        hy_choose_cells(s->box, count, 100, hy_host_pairs_shape().cluster, cube_atoms);
    const hy_list_radii radii = {.coulomb = sqrtf(s->model.potential.coulomb_cutoff2) + BUFFER,
                                 .lj = sqrtf(s->model.potential.lj_cutoff2) + BUFFER};

    HY_EXPECT_OK(hy_device_open("cpu", threads, &e->dev, &err));
    HY_EXPECT_OK(hy_stream_create(e->dev, false, &e->stream, &err));
    HY_EXPECT_OK(hy_atoms_init(&e->atoms, e->dev, NULL, count, cells, NARROW_SCALE, &err));
    HY_EXPECT_OK(hy_atoms_set_box(&e->atoms, s->box, &err));
    HY_EXPECT_OK(hy_sort_create(&s->model, &e->atoms, &e->sort, &err));
    HY_EXPECT_OK(HY_UPLOAD(&e->atoms.list_radii, &radii, 1, &err));
    e->exclusions = (hy_exclusions){0};
    HY_EXPECT_OK(hy_exclusions_init(&e->exclusions, &s->model, &e->atoms, &err));
    HY_EXPECT_OK(hy_host_pairs_create(&s->model, &e->atoms, &e->exclusions, &e->pairs, &err));
}

static void stop(engine *e)
{
    hy_host_pairs_destroy(e->pairs);
    hy_exclusions_release(&e->exclusions);
    hy_sort_destroy(e->sort);
    hy_atoms_release(&e->atoms);
    hy_stream_destroy(e->stream);
    hy_device_close(e->dev);
}

static hy_status search(engine *e, const test_system *s, hy_error *err)
{
    HY_TRY(HY_UPLOAD(&e->atoms.x, s->x, s->model.atoms, err));
    hy_sort_run(e->sort, e->stream);
    HY_TRY(hy_stream_wait(e->stream, err));
    return hy_host_pairs_search(e->pairs, err);
}

/* Moves every atom by nearly half the buffer, along a smooth field, so that none collide. */
static void drift(engine *e)
{
    hy_float4 *x = HY_HOST(&e->atoms.x);
    const hy_box box = *HY_HOST(&e->atoms.box);

    for (int atom = 0; atom < e->atoms.layout.atoms; atom++) {
        const hy_vec3 f = hy_scale(6.2831853f, hy_fractions(box, hy_xyz(x[atom])));
        const hy_vec3 step = hy_v3(sinf(f.x), sinf(f.y), sinf(f.z));

        x[atom] = hy_with_w(hy_add_scaled(hy_xyz(x[atom]), 0.28f * BUFFER, step), x[atom].w);
        HY_HOST(&e->atoms.sorted_x)[HY_HOST(&e->atoms.slot_of)[atom]] = x[atom];
    }
}

static hy_vec3 take_force(engine *e, int atom)
{
    const hy_atoms *a = &e->atoms;
    const int slot = HY_HOST(&a->slot_of)[atom];
    const hy_vec3 f =
        hy_total_force(a->layout, HY_HOST(&a->narrow_force), HY_HOST(&a->wide_force), atom, slot);

    hy_clear_force(a->layout, HY_HOST(&a->narrow_force), HY_HOST(&a->wide_force), atom, slot);
    return f;
}

static void expect(const char *what, int index, double got, expected want, double resolution)
{
    if (!(fabs(got - want.value) <= want.tolerance + resolution))
        HY_TEST_FAIL("%s %d at level %s is %.9g, not %.9g +- %.2g", what, index,
                     getenv("HALYARD_SIMD"), got, want.value, want.tolerance);
}

static void compare(engine *e, const reference *ref, hy_quantities quantities)
{
    int64_t *sums = HY_HOST(&e->atoms.sums);

    hy_host_pairs_compute(e->pairs, quantities);
    for (int atom = 0; atom < e->atoms.layout.atoms; atom++) {
        const hy_vec3 f = take_force(e, atom);

        expect("x force", atom, f.x, ref->force[atom][0], 1 / NARROW_SCALE);
        expect("y force", atom, f.y, ref->force[atom][1], 1 / NARROW_SCALE);
        expect("z force", atom, f.z, ref->force[atom][2], 1 / NARROW_SCALE);
    }
    for (int i = 0; quantities >= HY_COMPUTE_VIRIAL && i < 9; i++)
        expect("virial", i, hy_sum_take(sums, HY_SUM_VIRIAL + i), ref->virial[i], 1e-3);
    if (quantities >= HY_COMPUTE_ENERGIES) {
        expect("LJ", 0, hy_sum_take(sums, HY_TERM_LJ), ref->lj, 1e-3);
        expect("Coulomb", 0, hy_sum_take(sums, HY_TERM_COULOMB), ref->coulomb, 1e-3);
    }
}

static bool use_level(int level)
{
    hy_simd_level chosen;

    setenv("HALYARD_SIMD", hy_simd_level_name((hy_simd_level)level), 1);
    return hy_simd_select(&chosen, NULL) == HY_OK;
}

static void test_against_all_pairs(void **state)
{
    static const struct {
        int threads;
        double cube_atoms;
    } setups[] = {{1, 4}, {3, 0.5}, {7, 100}};
    reference ref = {0};
    test_system s;

    make_system(*state, &s);
    for (int level = 0; level < HY_SIMD_LEVELS; level++) {
        for (size_t i = 0; i < HY_COUNT(setups) && use_level(level); i++) {
            engine e = {0};

            start(&e, &s, setups[i].threads, setups[i].cube_atoms);
            HY_EXPECT_OK(search(&e, &s, &err));
            drift(&e);
            if (!ref.force)
                ref = sum_all_pairs(&s, HY_HOST(&e.atoms.x));
            for (int quantities = 0; quantities < HY_QUANTITY_LEVELS; quantities++)
                compare(&e, &ref, (hy_quantities)quantities);
            stop(&e);
        }
    }
    free(ref.force);
    free_system(&s);
}

/* Forces depend on the positions at the latest search, and on nothing before it. */
static void test_repeats_exactly(void **state)
{
    engine used = {0};
    engine fresh = {0};
    test_system s;

    (void)state;
    unsetenv("HALYARD_SIMD");
    make_system(&recipes[1], &s);
    start(&used, &s, 3, 4);
    start(&fresh, &s, 3, 4);
    HY_EXPECT_OK(search(&used, &s, &err));
    for (int atom = 0; atom < s.model.atoms; atom++)
        s.x[atom].x += 0.77f;
    HY_EXPECT_OK(search(&used, &s, &err));
    HY_EXPECT_OK(search(&fresh, &s, &err));
    hy_host_pairs_compute(used.pairs, HY_COMPUTE_FORCES);
    hy_host_pairs_compute(fresh.pairs, HY_COMPUTE_FORCES);
    for (int atom = 0; atom < s.model.atoms; atom++) {
        const hy_vec3 a = take_force(&used, atom);
        const hy_vec3 b = take_force(&fresh, atom);

        assert_true(a.x == b.x && a.y == b.y && a.z == b.z);
        assert_true(hy_norm2(a) > 0 || s.model.charge[atom] == 0);
    }
    stop(&used);
    stop(&fresh);
    free_system(&s);
}

static void test_refuses_a_collapsed_box(void **state)
{
    engine e = {0};
    test_system s;

    (void)state;
    unsetenv("HALYARD_SIMD");
    make_system(&recipes[0], &s);
    start(&e, &s, 1, 4);
    HY_EXPECT_OK(hy_atoms_set_box(&e.atoms, hy_make_box(2.6f, 0, 2.6f, 0, 0, 1), &err));
    assert_int_equal(search(&e, &s, NULL), HY_UNSTABLE);
    stop(&e);
    free_system(&s);
}

static void test_names_an_unknown_level(void **state)
{
    hy_simd_level level;
    hy_error err;

    (void)state;
    setenv("HALYARD_SIMD", "sse9", 1);
    assert_int_equal(hy_simd_select(&level, &err), HY_INVALID);
    assert_non_null(strstr(err.message, "sse9"));
}

int main(void)
{
    enum { OTHERS = 3 };
    struct CMUnitTest tests[OTHERS + HY_COUNT(recipes)] = {
        cmocka_unit_test(test_repeats_exactly), cmocka_unit_test(test_refuses_a_collapsed_box),
        cmocka_unit_test(test_names_an_unknown_level)};

    for (size_t i = 0; i < HY_COUNT(recipes); i++)
        tests[OTHERS + i] = (struct CMUnitTest){recipes[i].name, test_against_all_pairs,
                                                .initial_state = (void *)&recipes[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

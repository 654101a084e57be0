/* Positions against the GROMACS reference manual's constructions; forces against the work that
 * they do when an atom moves. */
#include "bonded/rig.h"
#include "md/motion/vsites/vsites.h"

enum { REAL = 4, SIZE = 16, MOLECULES = 50, ATOMS = SIZE * MOLECULES };

typedef struct {
    hy_parameters parameters;
    int atoms[5];
} sample;

/* In an order in which they can be built. */
static const sample samples[] = {
    {{HY_F_VSITE3, {0.15, 0.2}}, {4, 0, 1, 2}},
    {{HY_F_VSITE1, {0}}, {5, 3}},
    {{HY_F_VSITE2, {1.3}}, {6, 1, 2}},
    {{HY_F_VSITE2FD, {-0.1}}, {7, 2, 3}},
    {{HY_F_VSITE3FD, {0.4, 0.11}}, {8, 0, 1, 3}},
    {{HY_F_VSITE3FAD, {-0.05, 0.09}}, {9, 1, 0, 2}},
    {{HY_F_VSITE3OUT, {-0.3, 0.6, 4}}, {10, 0, 2, 3}},
    {{HY_F_VSITE4FD, {0.3, 0.25, -0.1}}, {11, 0, 1, 2, 3}},
    {{HY_F_VSITE4FDN, {0.9, 1.1, 0.1}}, {12, 0, 1, 2, 3}},
    {{HY_F_VSITEN, {3, 0.2}}, {13, 1}},
    {{HY_F_VSITEN, {3, 0.5}}, {13, 7}},
    {{HY_F_VSITEN, {3, 0.3}}, {13, 3}},
    {{HY_F_VSITE3OUT, {0.5, 0.2, -3}}, {14, 13, 0, 9}},
    {{HY_F_VSITE2, {0.5}}, {15, 14, 4}},
};

static vec textbook_site(const sample *s, const vec *x)
{
    const double *p = s->parameters.p;
    const vec i = x[s->atoms[1]];
    const vec ij = minus(x[s->atoms[2]], i);
    const vec ik = minus(x[s->atoms[3]], i);
    const vec il = minus(x[s->atoms[4]], i);
    const vec jk = minus(ik, ij);

    switch (s->parameters.kind) {
    case HY_F_VSITE2FD:
        return plus(i, times(p[0], unit(ij)));
    case HY_F_VSITE3FD:
        return plus(i, times(p[1], unit(plus(times(1 - p[0], ij), times(p[0], ik)))));
    case HY_F_VSITE3FAD:
        return plus(i, plus(times(p[0], unit(ij)), times(p[1], unit(cross(cross(ij, jk), ij)))));
    case HY_F_VSITE4FD:
        return plus(i,
                    times(p[2], unit(plus(plus(ij, times(p[0], jk)), times(p[1], minus(il, ij))))));
    case HY_F_VSITE4FDN:
        return plus(
            i, times(p[2], unit(cross(minus(times(p[0], ik), ij), minus(times(p[1], il), ij)))));
    case HY_F_VSITEN:
        return plus(x[s->atoms[0]], times(p[1], i));
    default:
        return plus(plus(i, times(p[0], ij)), plus(times(p[1], ik), times(p[2], cross(ij, ik))));
    }
}

static void build(vec *x, size_t count)
{
    memset(x + REAL, 0, (SIZE - REAL) * sizeof *x);
    for (size_t n = 0; n < count; n++)
        x[samples[n].atoms[0]] = textbook_site(&samples[n], x);
}

static double work(const vec *molecule, size_t count, const vec *f, int atom, int d, double step)
{
    vec x[SIZE];
    double sum = 0;

    memcpy(x, molecule, sizeof x);
    *component(&x[atom], d) += step;
    build(x, count);
    for (int n = 0; n < SIZE; n++)
        sum += dot(f[n], minus(x[n], molecule[n]));
    return sum;
}

/* Half of each force is wide and half narrow. */
static void load_forces(rig *r, vec *f, size_t count, uint64_t *seed)
{
    const hy_layout layout = r->atoms.layout;
    static int64_t wide[3 * (ATOMS + 64)];
    int32_t narrow[3 * (ATOMS + 64)] = {0};

    for (int n = 0; n < ATOMS; n++) {
        const bool loaded = n % SIZE <= samples[count - 1].atoms[0];

        for (int d = 0; d < 3; d++) {
            const double half = loaded ? rint(50 * random_real(seed)) : 0;

            *component(&f[n], d) = 2 * half;
            wide[n + d * layout.atom_stride] = (int64_t)(half * HY_WIDE_SCALE);
            narrow[n + d * layout.slots] = (int32_t)(half * layout.narrow_scale);
        }
    }
    convert_narrow(&r->atoms, narrow, false);
    HY_EXPECT_OK(HY_UPLOAD(&r->atoms.wide_force, wide, (size_t)3 * layout.atom_stride, &err));
    HY_EXPECT_OK(
        HY_UPLOAD(&r->atoms.narrow_force, narrow, HY_LENGTH(&r->atoms.narrow_force), &err));
}

static sketch input;

static void check(const hy_test_device *t, size_t count)
{
    static const vec corners[REAL] = {
        {0, 0, 0}, {0.15, 0, 0}, {-0.05, 0.14, 0}, {-0.05, -0.07, 0.12}};
    static vec x[ATOMS];
    static vec stored[ATOMS];
    static vec got[ATOMS];
    static vec f[ATOMS];
    hy_vsites *vsites = NULL;
    uint64_t seed = 2;
    double virial[9] = {0};

    sketch_init(&input, SIZE, MOLECULES);
    for (size_t n = 0; n < count; n++)
        sketch_add(&input, samples[n].parameters, samples[n].atoms, false);
    for (int n = 0; n < ATOMS; n += SIZE) {
        const vec origin = times(3, random_vec(&seed));

        for (int a = 0; a < SIZE; a++)
            x[n + a] = plus(plus(origin, corners[a % REAL]), times(0.02, random_vec(&seed)));
    }
    rig state = rig_place(t, x, ATOMS);
    rig *r = &state;
    rig_read_vectors(r, r->atoms.x, stored);
    HY_EXPECT_OK(hy_vsites_create(&input.system, &r->atoms, &vsites, &err));
    hy_vsites_construct(vsites, r->stream);
    rig_read_vectors(r, r->atoms.x, got);
    hy_vsites_construct(vsites, r->stream); /* A restart does this, and must change no bit. */
    rig_read_vectors(r, r->atoms.sorted_x, f);
    for (int n = 0; n < ATOMS; n += SIZE) {
        vec before[SIZE];

        memcpy(before, x + n, sizeof before);
        build(x + n, count);
        for (size_t s = 0; s < count; s++) {
            const int a = samples[s].atoms[0];
            const char *name = hy_interactions[samples[s].parameters.kind].name;

            expect_vec_near("move", name, minus(got[n + a], stored[n + a]),
                            minus(x[n + a], before[a]), 1e-6);
            expect_vec_near("sorted position", name, f[n + a], got[n + a], 0);
        }
    }

    load_forces(r, f, count, &seed);
    hy_vsites_spread(vsites, r->stream, HY_COMPUTE_VIRIAL);
    rig_read_forces(r, got);
    for (int n = 0; n < ATOMS; n++) {
        const int first = n - n % SIZE;
        vec arm = minus(x[n], x[first]);
        vec expected = {0, 0, 0};

        for (int d = 0; d < 3 && n % SIZE < REAL; d++)
            *component(&expected, d) = (work(x + first, count, f + first, n % SIZE, d, 1e-6) -
                                        work(x + first, count, f + first, n % SIZE, d, -1e-6)) /
                                       2e-6;
        expect_vec_near("force", "an atom or a site", got[n], expected, n % SIZE < REAL ? 2e-3 : 0);
        expected = minus(expected, f[n]);
        for (int i = 0; i < 9; i++)
            virial[i] -= 0.5 * *component(&arm, i / 3) * *component(&expected, i % 3);
    }
    for (int i = 0; i < 9; i++)
        expect_near("virial", "the sites", rig_sum(r, HY_SUM_VIRIAL + i), virial[i], 1e-3);
    hy_vsites_destroy(vsites);
    hy_atoms_release(&r->atoms);
}

static void test_water_sites(void **state)
{
    check(*state, 1);
}

static void test_every_type(void **state)
{
    check(*state, HY_COUNT(samples));
}

static void test_circle_is_refused(void **state)
{
    vec x[3] = {{0, 0, 0}};
    hy_vsites *vsites = NULL;

    sketch_init(&input, 3, 1);
    sketch_add(&input, (hy_parameters){HY_F_VSITE2, {0.5}}, (int[]){1, 0, 2}, false);
    sketch_add(&input, (hy_parameters){HY_F_VSITE2, {0.5}}, (int[]){2, 0, 1}, false);
    rig r = rig_place(*state, x, 3);
    HY_EXPECT_ERROR(hy_vsites_create(&input.system, &r.atoms, &vsites, &err), "built from itself");
    hy_atoms_release(&r.atoms);
    assert_null(vsites);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_water_sites),
                                       cmocka_unit_test(test_every_type),
                                       cmocka_unit_test(test_circle_is_refused)};

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}

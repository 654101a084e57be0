/* LINCS against SHAKE, converged in double precision, and against a truncation worked by hand. */
#include "bonded/rig.h"
#include "md/motion/constraints/lincs.h"

enum { MOST = 8000 };

static struct {
    int atoms, count;
    vec x[MOST], move[MOST], corrected[MOST], v[MOST];
    double virial[9];
    float inv_mass[MOST];
    hy_constraint constraints[2 * MOST];
} net;

static int add_atom(vec x, float mass)
{
    net.x[net.atoms] = x;
    net.inv_mass[net.atoms] = 1 / mass;
    return net.atoms++;
}

static void constrain(int a, int b)
{
    const bool turned = net.count % 3 == 0;

    net.constraints[net.count++] = (hy_constraint){
        {turned ? b : a, turned ? a : b}, (float)length(minus(net.x[a], net.x[b])), 0};
}

/* A zigzag of carbon, with a hydrogen on every other atom. */
static void add_polymer(int carbons, uint64_t *seed)
{
    const vec origin = times(3, random_vec(seed));

    for (int n = 0, last = 0; n < carbons; n++) {
        const vec place = plus(origin, (vec){0.125 * n, 0.09 * (n % 2), 0.01 * random_real(seed)});
        const int carbon = add_atom(place, 12);

        if (n > 0)
            constrain(last, carbon);
        if (n % 2)
            constrain(carbon, add_atom(plus(place, (vec){0, 0.06, 0.09}), 1));
        last = carbon;
    }
}

static void add_triangle(vec origin)
{
    const int first = add_atom(origin, 1);

    add_atom(plus(origin, (vec){0.25, 0, 0}), 1);
    add_atom(plus(origin, (vec){0.125, 0.125 * sqrt(3), 0}), 1);
    for (int n = 0; n < 3; n++)
        constrain(first + n, first + (n + 1) % 3);
}

/* inv_dt is zero for a projection. */
static void solve(const hy_test_device *t, int order, int iterations, float inv_dt)
{
    static hy_float4 values[MOST];
    const hy_lincs_settings settings = {net.constraints, net.count, net.inv_mass, order,
                                        iterations,      0,         NULL};
    hy_float4_buffer move = {0};
    hy_lincs *lincs = NULL;

    rig state = rig_place(t, net.x, net.atoms);
    rig *r = &state;

    for (int n = 0; n < net.atoms; n++)
        values[n] =
            hy_make_float4((float)net.move[n].x, (float)net.move[n].y, (float)net.move[n].z, 7);
    HY_EXPECT_OK(HY_ALLOC_FROM(r->dev, &move, values, net.atoms, &err));
    HY_EXPECT_OK(hy_lincs_create(&settings, &r->atoms, &lincs, &err));
    hy_lincs_correct(lincs, r->stream, move,
                     (hy_correction){inv_dt == 0, inv_dt, inv_dt != 0 ? inv_dt * inv_dt : 1}, 0);
    rig_read_vectors(r, move, net.corrected);
    rig_read_vectors(r, r->atoms.v, net.v);
    HY_EXPECT_OK(HY_DOWNLOAD(&move, values, net.atoms, &err));
    assert_true(values[0].w == 7);
    for (int k = 0; k < 9; k++)
        net.virial[k] = rig_sum(r, HY_SUM_VIRIAL + k);
    hy_lincs_destroy(lincs);
    HY_FREE(&move);
    hy_atoms_release(&r->atoms);
}

static void shake(vec *move, bool linear, double inv_dt, double virial[9])
{
    for (int sweep = 0; sweep < 80; sweep++) {
        for (const hy_constraint *c = net.constraints; c < net.constraints + net.count; c++) {
            const int i = c->atom[0];
            const int j = c->atom[1];
            vec old = minus(net.x[i], net.x[j]);
            const vec change = minus(move[i], move[j]);
            const vec now = plus(old, change);
            const double error =
                linear ? dot(old, change) : (dot(now, now) - (double)c->length * c->length) / 2;
            const double g = error / dot(old, old) / (net.inv_mass[i] + net.inv_mass[j]);

            move[i] = minus(move[i], times(g * net.inv_mass[i], old));
            move[j] = plus(move[j], times(g * net.inv_mass[j], old));
            for (int k = 0; k < 9; k++)
                virial[k] +=
                    0.5 * g * inv_dt * inv_dt * *component(&old, k / 3) * *component(&old, k % 3);
        }
    }
}

static void check_converged(const hy_test_device *t, float inv_dt)
{
    static vec expected[MOST];
    uint64_t seed = 3;
    double virial[9] = {0};

    net.atoms = net.count = 0;
    for (int n = 0; n < 60; n++) {
        add_polymer(2 + n % 7, &seed);
        add_triangle(times(3, random_vec(&seed)));
        add_atom(random_vec(&seed), 40);
    }
    add_polymer(200, &seed);  /* A piece to itself. */
    add_polymer(2000, &seed); /* Many pieces. */
    for (int n = 0; n < net.atoms; n++)
        expected[n] = net.move[n] = times(0.004, random_vec(&seed));
    solve(t, 24, 4, inv_dt);
    shake(expected, inv_dt == 0, inv_dt == 0 ? 1 : inv_dt, virial);
    for (int n = 0; n < net.atoms; n++) {
        expect_vec_near("move", "an atom", net.corrected[n], expected[n], 1e-7);
        expect_vec_near("velocity", "an atom", net.v[n],
                        times(inv_dt, minus(expected[n], net.move[n])), 1e-7 * fabsf(inv_dt));
    }
    for (int k = 0; k < 9; k++)
        expect_near("virial", "the constraints", net.virial[k], virial[k],
                    2e-5 * fmax(inv_dt * inv_dt, 1));
}

static void test_converges_to_shake(void **state)
{
    check_converged(*state, -500);
}

static void test_projection(void **state)
{
    check_converged(*state, 0);
}

/* With equal masses, an equilateral triangle that swells is a mode of A with the eigenvalue -1/2.
 * After n terms the part of the move that is left is A^(n + 1); triangles get twice the order. */
static void test_truncation_in_a_triangle(void **state)
{
    for (int order = 0; order < 4; order++) {
        net.atoms = net.count = 0;
        add_triangle((vec){1, 1, 1});
        for (int n = 0; n < 3; n++)
            net.move[n] = times(0.1, minus(net.x[n], (vec){1.125, 1 + 0.125 / sqrt(3), 1}));
        solve(*state, order, 0, 1);
        for (int n = 0; n < 3; n++)
            expect_vec_near("move", "a triangle", net.corrected[n],
                            times(pow(-0.5, 2 * order + 1), net.move[n]), 1e-6);
    }
}

/* A standing wave of wave number k along a line has the eigenvalue cos k. The line is cut into
 * pieces, and at the highest order takes several launches. */
static void test_truncation_in_a_line(void **state)
{
    enum { LENGTH = 1200 };
    static const int orders[] = {0, 1, 4, 300};
    const double k = 25 * M_PI / LENGTH;

    for (size_t o = 0; o < HY_COUNT(orders); o++) {
        net.atoms = net.count = 0;
        for (int n = 0; n < LENGTH; n++) {
            net.move[add_atom((vec){0.25 * n, 1, 1}, 1)] = (vec){0.01 * cos(k * (n + 0.5)), 0, 0};
            if (n > 0)
                constrain(n - 1, n);
        }
        solve(*state, orders[o], 0, 1);
        for (int n = 0; n < LENGTH; n++)
            expect_vec_near("move", "a line", net.corrected[n],
                            times(pow(cos(k), orders[o] + 1), net.move[n]), 1e-7);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_converges_to_shake),
                                       cmocka_unit_test(test_projection),
                                       cmocka_unit_test(test_truncation_in_a_triangle),
                                       cmocka_unit_test(test_truncation_in_a_line)};

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}

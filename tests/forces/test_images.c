/* Periodic images of links that are long beside the box, and of molecules that straddle it. */
#include "base/units.h"
#include "each_device.h"
#include "md/domain/atoms.h"
#include "md/fluid.h"

#define EDGE 7.0

static void make_dodecahedron(fluid *f)
{
    f->system.start.box[2][0] = f->system.start.box[2][1] = EDGE / 2;
    f->system.start.box[2][2] = EDGE / sqrt(2);
}

static double distance_by_trying_all(hy_box box, hy_vec3 d)
{
    enum { REACH = 9, SIDE = 2 * REACH + 1 };
    double shortest2 = INFINITY;

    for (int n = 0; n < SIDE * SIDE * SIDE; n++) {
        const int steps[3] = {n % SIDE - REACH, n / SIDE % SIDE - REACH, n / SIDE / SIDE - REACH};
        const hy_vec3 shift =
            hy_lattice_vector(box, (float)steps[0], (float)steps[1], (float)steps[2]);

        shortest2 = fmin(shortest2, hy_norm2_double(hy_add(d, shift)));
    }
    return sqrt(shortest2);
}

static void test_separation_is_the_shortest(void **state)
{
    uint64_t seed = 1;

    (void)state;
    for (int trial = 0; trial < 300; trial++) {
        float r[9];

        for (int i = 0; i < 9; i++)
            r[i] =
                (float)(i < 3 ? hy_test_uniform(&seed, 2, 9) : hy_test_uniform(&seed, -0.5, 0.5));

        const hy_box box = hy_make_box(r[0], r[3] * r[0], r[1], r[4] * r[0], r[5] * r[1], r[2]);
        const hy_vec3 d = hy_v3(10 * r[6], 10 * r[7], 10 * r[8]);

        HY_EXPECT_NEAR("distance", sqrt(hy_norm2_double(hy_separation(box, d, hy_v3(0, 0, 0)))),
                       distance_by_trying_all(box, d), 1e-5);
    }
}

/* Three atoms, 3 nm apart along z and x. That is over half the dodecahedron's height, and under
 * half the distance between its images. */
static fluid *long_elbow(void)
{
    fluid *f = fluid_new(1, 3, EDGE);

    make_dodecahedron(f);
    memcpy(f->x, (float[][3]){{1, 1, 4}, {1, 1, 1}, {4, 1, 1}}, 3 * sizeof *f->x);
    return f;
}

static hy_md_energies evaluate(void **state, const fluid *f, hy_md_state *after)
{
    const hy_test_device *t = *state;
    hy_md_energies e;
    hy_md *md = NULL;

    HY_EXPECT_OK(hy_md_create(t->dev, &f->system, &md, &err));
    HY_EXPECT_OK(hy_md_evaluate(md, &e, &err));
    if (after) {
        HY_EXPECT_OK(hy_md_advance(md, 20, 0, NULL, NULL, &err));
        HY_EXPECT_OK(hy_md_save(md, after, &err));
    }
    hy_md_destroy(md);
    return e;
}

static void test_long_interactions(void **state)
{
    const struct {
        hy_parameters parameters;
        double energy;
    } cases[] = {
        {{HY_F_BONDS, {2.5, 100, 2.5, 100}}, 12.5},
        {{HY_F_MORSE, {2, 10, 1}}, 10 * (1 - exp(-1)) * (1 - exp(-1))},
        {{HY_F_ANGLES, {60, 100}}, 50 * (HY_PI / 6) * (HY_PI / 6)},
        {{HY_F_LJC14_Q, {1, 1, 1}}, HY_COULOMB_CONSTANT / 3},
    };

    for (size_t i = 0; i < HY_COUNT(cases); i++) {
        fluid *f = long_elbow();

        fluid_list(f, cases[i].parameters, (int[]){0, 1, 2});
        HY_EXPECT_NEAR(hy_interactions[cases[i].parameters.kind].name,
                       evaluate(state, f, NULL).potential, cases[i].energy, 1e-4);
        free(f);
    }
}

static void test_long_constraint_and_site(void **state)
{
    fluid *f = long_elbow();
    float x[3][3];
    hy_md_state after = {.x = x};

    f->atoms[2] = (hy_atom){.particle = HY_PARTICLE_VSITE, .name = "V"};
    f->v[0][0] = 1;
    f->system.protocol.constraints.lincs_order = 4;
    f->system.protocol.constraints.lincs_iterations = 1;
    fluid_list(f, (hy_parameters){HY_F_CONSTRAINTS, {3, 3}}, (int[]){0, 1});
    fluid_list(f, (hy_parameters){HY_F_VSITE2, {0.25}}, (int[]){2, 0, 1});
    (void)evaluate(state, f, &after);

    const hy_box box = hy_first_box(&f->system);
    const hy_vec3 site = hy_v3(x[2][0] - x[0][0], x[2][1] - x[0][1], x[2][2] - x[0][2]);

    HY_EXPECT_NEAR("constraint", hypot(x[0][0] - x[1][0], x[0][2] - x[1][2]), 3, 1e-5);
    HY_EXPECT_NEAR("site", distance_by_trying_all(box, site), 0.75, 1e-5);
    free(f);
}

static void test_long_bond_is_made_whole(void **state)
{
    fluid *f = long_elbow();

    (void)state;
    fluid_list(f, (hy_parameters){HY_F_BONDS, {3, 1, 3, 1}}, (int[]){0, 1});
    f->x[1][0] += (float)EDGE;
    HY_EXPECT_OK(hy_make_molecules_whole(&f->system.topology, f->system.start.box, 3, f->x, &err));
    for (int d = 0; d < 3; d++)
        HY_EXPECT_NEAR("position", f->x[1][d], 1, 1e-6);
    free(f);
}

/* Seven atoms on a line along x, in a 5 nm box. */
static fluid *chain(double spacing, double stiffness)
{
    fluid *f = fluid_new(1, 7, 5);

    for (int i = 1; i < 7; i++) {
        f->x[i][0] = (float)(i * spacing);
        fluid_list(f, (hy_parameters){HY_F_BONDS, {0.5, stiffness, 0.5, stiffness}},
                   (int[]){i - 1, i});
    }
    return f;
}

static void test_molecule_too_long_is_refused(void **state)
{
    const hy_test_device *t = *state;
    const hy_parameters between_ends[] = {{HY_F_LJC_PAIRS_NB, {1, -1}},
                                          {HY_F_LJ14, {1, 1, 1, 1}},
                                          {HY_F_RESTRAINT_BONDS, {0, 1, 2, 1, 0, 1, 2, 1}},
                                          {HY_F_DISTANCE_RESTRAINTS, {0, 1, 0, 1, 2, 1}},
                                          {HY_F_HARMONIC, {1, 1, 1, 1}}};
    hy_md *md = NULL;

    for (size_t i = 0; i < HY_COUNT(between_ends); i++) {
        fluid *f = chain(0.5, 5000);

        fluid_list(f, between_ends[i], (int[]){0, 6});
        HY_EXPECT_ERROR(hy_md_create(t->dev, &f->system, &md, &err), "and 7 (A in residue MOL 1)");
        free(f);
    }

    /* Its nearest image is 2 nm long, and could never be 3. */
    fluid *f = fluid_new(1, 2, 5);

    f->x[1][0] = 3;
    fluid_list(f, (hy_parameters){HY_F_CONSTRAINTS, {3, 3}}, (int[]){0, 1});
    HY_EXPECT_ERROR(hy_md_create(t->dev, &f->system, &md, &err), "half the box");
    free(f);
}

static void test_molecule_that_grows_too_long_is_stopped(void **state)
{
    const hy_test_device *t = *state;
    fluid *f = chain(0.3, 100);
    float x[7][3];
    hy_md_state last = {.x = x};
    hy_md *md = NULL;

    fluid_list(f, (hy_parameters){HY_F_LJC_PAIRS_NB, {0.1, -0.1}}, (int[]){0, 6});
    f->system.protocol.output.sample_interval = 100;
    HY_EXPECT_OK(hy_md_create(t->dev, &f->system, &md, &err));
    HY_EXPECT_ERROR(hy_md_advance(md, 2000, 0, NULL, NULL, &err), "couple-intramol = yes");
    HY_EXPECT_OK(hy_md_save(md, &last, &err));
    HY_EXPECT_NEAR("length at the stop", fabs(remainder(x[6][0] - x[0][0], 5)), 2.5 / 1.02, 0.005);
    hy_md_destroy(md);
    free(f);
}

/* Moving a slab through the faces of its box changes neither its dipole nor its energy. */
static void test_slab_anywhere_in_its_box(void **state)
{
    const float shifts[] = {0, -1.05f, -1.3f, 2.9f};
    hy_md_energies first = {0};

    for (size_t i = 0; i < HY_COUNT(shifts); i++) {
        /* A dipole of 0.1 e nm along x and z, and two ions that are 0.4 nm apart along z. */
        fluid *f = fluid_new(1, 4, 4);
        const float x[4][3] = {{1, 1, 1}, {1.1f, 1, 1.1f}, {3.5f, 2, 1.2f}, {3.5f, 2, 1.6f}};

        for (int a = 0; a < 4; a++) {
            f->atoms[a].charge = a % 2 ? 1 : -1;
            memcpy(f->x[a], (float[]){x[a][0] + shifts[i], x[a][1], x[a][2] + shifts[i]},
                   sizeof *x);
        }
        fluid_list(f, (hy_parameters){HY_F_CONNECTIONS, {0}}, (int[]){0, 1});
        f->system.hamiltonian.coulomb.type = HY_COULOMB_EWALD;
        f->system.hamiltonian.ewald.geometry = HY_EWALD_3DC;
        f->system.hamiltonian.ewald.tolerance = 1e-3;
        memcpy(f->system.hamiltonian.ewald.grid, (int[]){12, 12, 12},
               sizeof f->system.hamiltonian.ewald.grid);

        const hy_test_device *t = *state;
        hy_md_energies e;
        hy_md *md = NULL;

        HY_EXPECT_OK(hy_md_create(t->dev, &f->system, &md, &err));
        HY_EXPECT_OK(hy_md_evaluate(md, &e, &err));
        first = i == 0 ? e : first;
        HY_EXPECT_NEAR("Mu-X", hy_term_value(hy_md_describe(md)->registry, "Mu-X", &e),
                       0.1 * HY_DEBYE, 1e-4);
        HY_EXPECT_NEAR("Mu-Z", hy_term_value(hy_md_describe(md)->registry, "Mu-Z", &e),
                       0.5 * HY_DEBYE, 1e-4);
        hy_md_destroy(md);
        HY_EXPECT_NEAR("energy", e.potential, first.potential, 0.02);
        free(f);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_separation_is_the_shortest),
        cmocka_unit_test(test_long_interactions),
        cmocka_unit_test(test_long_constraint_and_site),
        cmocka_unit_test(test_long_bond_is_made_whole),
        cmocka_unit_test(test_molecule_too_long_is_refused),
        cmocka_unit_test(test_molecule_that_grows_too_long_is_stopped),
        cmocka_unit_test(test_slab_anywhere_in_its_box),
    };

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}

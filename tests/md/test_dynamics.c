/* Whole simulations on each device, against a plain double loop and against free flight. */
#include "base/units.h"
#include "device/backend.h"
#include "each_device.h"
#include "fluid.h"

typedef struct {
    double energy, virial, force[FLUID_MAX_ATOMS][3];
} reference;

/* A reaction field of infinite permittivity, and shifted Lennard-Jones. d is xi - xj. */
static void add_pair(const fluid *f, int i, int j, const double d[3], reference *ref)
{
    const int size = f->molecule.atom_count;
    const hy_atom *a = &f->atoms[i % size];
    const hy_atom *b = &f->atoms[j % size];
    const double cutoff = f->system.hamiltonian.coulomb.cutoff;
    const double r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
    const double qq = HY_COULOMB_CONSTANT * a->charge * b->charge;

    if (r2 >= cutoff * cutoff)
        return;
    double energy = qq * (0.5 * r2 / pow(cutoff, 3) - 1.5 / cutoff);
    double force = -qq / pow(cutoff, 3);

    if (i / size != j / size) {
        const double lj = a->type * b->type;

        energy += qq / sqrt(r2) + lj * (FLUID_C12 * (pow(r2, -6) - pow(cutoff, -12)) -
                                        FLUID_C6 * (pow(r2, -3) - pow(cutoff, -6)));
        force +=
            qq * pow(r2, -1.5) + lj * (12 * FLUID_C12 * pow(r2, -7) - 6 * FLUID_C6 * pow(r2, -4));
    }
    ref->energy += 0.5 * energy;
    ref->virial -= 0.25 * force * r2;
    for (int k = 0; k < 3; k++)
        ref->force[i][k] += force * d[k];
}

/* The cut-off is under half the height of the box in each direction, so rounding finds the image.
 */
static void double_loop(const fluid *f, reference *ref)
{
    for (int i = 0; i < f->system.topology.atom_count; i++) {
        for (int j = 0; j < f->system.topology.atom_count; j++) {
            double d[3];

            for (int k = 0; k < 3; k++)
                d[k] = (double)f->x[i][k] - f->x[j][k];
            for (int edge = 2; edge >= 0; edge--) {
                const double n = rint(d[edge] / f->system.start.box[edge][edge]);

                for (int k = 0; k < 3; k++)
                    d[k] -= n * f->system.start.box[edge][k];
            }
            add_pair(f, i, j, d, ref);
        }
    }
}

/* On a shaken lattice of 0.3 nm, in a random order, so that excluded atoms lie anywhere. */
static void place_on_lattice(fluid *f, int side, uint64_t seed)
{
    for (int i = 0; i < f->system.topology.atom_count; i++) {
        const int other = (int)(hy_test_random(&seed) % (uint64_t)(i + 1));
        const int at[3] = {i % side, i / side % side, i / (side * side)};

        for (int d = 0; d < 3; d++) {
            f->x[i][d] = f->x[other][d];
            f->x[other][d] = (float)(0.3 * at[d] + hy_test_uniform(&seed, -0.03, 0.03) - 0.5);
        }
    }
}

static void compare(const char *name, hy_device *dev, const fluid *f)
{
    static float force[FLUID_MAX_ATOMS][3];
    reference *ref = NULL;
    hy_md *md = NULL;
    hy_md_energies e;
    double error = 0;
    double size = 0;

    HY_EXPECT_OK(HY_NEW(&ref, 1, &err));
    double_loop(f, ref);
    HY_EXPECT_OK(hy_md_create(dev, &f->system, &md, &err));
    HY_EXPECT_OK(hy_md_evaluate(md, &e, &err));
    HY_EXPECT_OK(hy_md_forces(md, force, &err));
    for (int i = 0; i < f->system.topology.atom_count; i++) {
        for (int d = 0; d < 3; d++) {
            error += pow(force[i][d] - ref->force[i][d], 2);
            size += pow(ref->force[i][d], 2);
        }
    }
    /* Positions round by 1e-6 nm at 20 nm, and forces change by their own size in 0.02 nm. */
    const double relative = 5e-6 * f->system.start.box[0][0];

    HY_EXPECT_NEAR(name, sqrt(error / size), 0, relative);
    HY_EXPECT_NEAR(name, e.potential, ref->energy, relative * sqrt(size));
    HY_EXPECT_NEAR(name, e.virial[0][0] + e.virial[1][1] + e.virial[2][2], ref->virial,
                   3 * relative * sqrt(size));
    hy_md_destroy(md);
    free(ref);
}

static void test_pair_forces(void **state)
{
    static const struct {
        const char *name;
        int molecules, size, side;
        double edge, skew;
    } cases[] = {
        {"barely twice the cut-off", 72, 3, 6, 1.81, 0},
        {"triclinic", 243, 3, 9, 2.7, 1.2},
        {"many exclusions", 25, 40, 10, 3, 0},
        {"a droplet across the corner", 171, 3, 8, 20, 0},
        {"fewer atoms than a cluster", 2, 2, 2, 3, 0},
    };
    const hy_test_device *t = *state;

    for (size_t c = 0; c < HY_COUNT(cases); c++) {
        fluid *f = fluid_new(cases[c].molecules, cases[c].size, cases[c].edge);

        f->system.start.box[1][0] = f->system.start.box[2][1] = cases[c].skew;
        f->system.start.box[2][0] = -cases[c].skew;
        for (int a = 0; a < cases[c].size; a++) {
            f->atoms[a].type = a % 3 == 0;
            f->atoms[a].charge = a % 3 == 0 ? -0.8 : 0.4;
        }
        place_on_lattice(f, cases[c].side, c + 1);
        compare(cases[c].name, t->dev, f);
        free(f);
    }
}

static hy_status expect_next_step(void *context, const hy_md_energies *energies, hy_error *err)
{
    int64_t *next = context;

    (void)err;
    assert_int_equal(energies->step, (*next)++);
    return HY_OK;
}

/* A gas flies to the middle of its box, so its pair lists outgrow their room again and again. Each
 * step is still reported once, and each atom is where free flight takes it. */
static void test_lists_grow(void **state)
{
    const hy_test_device *t = *state;
    const int steps = 40;
    fluid *f = fluid_new(600, 1, 8);
    static float x[FLUID_MAX_ATOMS][3];
    hy_md_state end = {.x = x};
    hy_md *md = NULL;
    int64_t next = 0;

    fluid_scatter(f, 6, 0);
    f->system.protocol.search.drift_tolerance = -1;
    for (int i = 0; i < 600; i++)
        for (int d = 0; d < 3; d++)
            f->v[i][d] = (float)(0.95 * (4 - f->x[i][d]) / (steps * f->system.protocol.dt));
    HY_EXPECT_OK(hy_md_create(t->dev, &f->system, &md, &err));
    HY_EXPECT_OK(hy_md_advance(md, 23, 0, expect_next_step, &next, &err));
    HY_EXPECT_OK(hy_md_advance(md, steps - 23, 0, expect_next_step, &next, &err));
    HY_EXPECT_OK(hy_md_save(md, &end, &err));
    assert_int_equal(next, steps);
    for (int i = 0; i < 600; i++)
        for (int d = 0; d < 3; d++)
            HY_EXPECT_NEAR("position", x[i][d], 4 + 0.05 * (f->x[i][d] - 4), steps * 5e-7);
    hy_md_destroy(md);
    free(f);
}

/* Two atoms close in by 0.4 nm a step, and are 0.05 nm apart at step 3. */
static void test_blow_up_keeps_the_last_good_state(void **state)
{
    const hy_test_device *t = *state;
    fluid *f = fluid_new(2, 1, 5);
    float x[2][3];
    hy_md_state last = {.x = x};
    hy_md *md = NULL;

    f->atoms[0].type = 1;
    f->system.protocol.search.drift_tolerance = -1;
    f->system.protocol.search.interval = 1;
    f->x[0][0] = 1;
    f->x[1][0] = 2.25F;
    f->v[0][0] = 200;
    HY_EXPECT_OK(hy_md_create(t->dev, &f->system, &md, &err));
    HY_EXPECT_ERROR(hy_md_advance(md, 10, 0, NULL, NULL, &err), "step 3: atom 2 (A in residue MOL");
    HY_EXPECT_OK(hy_md_save(md, &last, &err));
    assert_int_equal(last.step, 3);
    HY_EXPECT_NEAR("separation", x[1][0] - x[0][0], 0.05, 1e-4);
    hy_md_destroy(md);
    free(f);
}

static void run_as_if(int compute_units, hy_device *dev, const fluid *f, float (*x)[3])
{
    const int real_units = dev->info.compute_units;
    hy_md_state end = {.x = x};
    hy_md *md = NULL;

    dev->info.compute_units = compute_units;
    HY_EXPECT_OK(hy_md_create(dev, &f->system, &md, &err));
    HY_EXPECT_OK(hy_md_advance(md, 35, 0, NULL, NULL, &err));
    HY_EXPECT_OK(hy_md_save(md, &end, &err));
    hy_md_destroy(md);
    dev->info.compute_units = real_units;
}

/* A system that is large for its device has another schedule, order of clusters and way of
 * clearing forces than a small one. None of these may change a bit. */
static void test_size_of_the_device_changes_nothing(void **state)
{
    const hy_test_device *t = *state;
    static float small[FLUID_MAX_ATOMS][3], large[FLUID_MAX_ATOMS][3];

    if (hy_device_describe(t->dev)->backend == HY_BACKEND_HOST)
        skip();
    fluid *f = fluid_new(FLUID_MAX_ATOMS, 1, 3.4);
    hy_system *system = &f->system;

    f->atoms[0].type = 1;
    f->atoms[0].charge = 0.2;
    system->protocol.search.drift_tolerance = -1;
    system->protocol.output.sample_interval = 10;
    system->hamiltonian.coulomb.type = HY_COULOMB_PME;
    system->hamiltonian.ewald.tolerance = 1e-5;
    system->hamiltonian.ewald.order = 4;
    system->hamiltonian.ewald.grid[0] = system->hamiltonian.ewald.grid[1] =
        system->hamiltonian.ewald.grid[2] = 16;
    place_on_lattice(f, 11, 1);
    run_as_if(1, t->dev, f, small);
    run_as_if(1000, t->dev, f, large);
    assert_memory_equal(small, large, sizeof small);
    assert_memory_not_equal(small, f->x, sizeof small);
    free(f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_pair_forces),
        cmocka_unit_test(test_lists_grow),
        cmocka_unit_test(test_size_of_the_device_changes_nothing),
        cmocka_unit_test(test_blow_up_keeps_the_last_good_state),
    };

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}

/* Energies against textbook.c; forces and the virial against its central differences. */
#include "bonded/textbook.h"
#include "device/backend.h"
#include "md/forces/bonded/bonded.h"
#include "md/motion/mts/mts.h"

enum { CHAIN = 5, MOLECULES = 150, ATOMS = CHAIN * MOLECULES, CMAP_SIZE = 96, STIFF = 15 };

typedef struct {
    hy_parameters parameters;
    int atoms[CHAIN];
} sample;

static const sample samples[] = {
    {{HY_F_BONDS, {0.14, 2e5}}, {0, 1}},
    {{HY_F_G96_BONDS, {0.02, 7e6}}, {2, 1}},
    {{HY_F_MORSE, {0.14, 400, 20}}, {2, 3}},
    {{HY_F_CUBIC_BONDS, {0.14, 1e5, -10}}, {3, 4}},
    {{HY_F_HARMONIC, {0.3, 500}}, {0, 4}},
    {{HY_F_FENE_BONDS, {0.2, 800}}, {0, 1}},
    {{HY_F_RESTRAINT_BONDS, {0.33, 0.38, 0.44, 900}}, {0, 4}},
    {{HY_F_ANGLES, {109.5, 400}}, {0, 1, 2}},
    {{HY_F_G96_ANGLES, {-0.4, 500}}, {1, 2, 3}},
    {{HY_F_RESTRICTED_ANGLES, {130, 25}}, {2, 3, 4}},
    {{HY_F_LINEAR_ANGLES, {3000, 0.3}}, {0, 1, 2}},
    {{HY_F_CROSS_BOND_BOND, {0.13, 0.16, 9000}}, {0, 1, 2}},
    {{HY_F_CROSS_BOND_ANGLE, {0.13, 0.14, 0.22, 9000}}, {1, 2, 3}},
    {{HY_F_UREY_BRADLEY, {112, 350, 0.24, 9000}}, {4, 3, 2}},
    {{HY_F_QUARTIC_ANGLES, {105, 1, -20, 300, -90, 70}}, {0, 1, 2}},
    {{HY_F_PROPER_DIHEDRALS, {180, 4, 0, 0, 6}}, {0, 1, 2, 3}},
    {{HY_F_PROPER_DIHEDRALS, {0, 3, 0, 0, 5}}, {3, 2, 1, 0}},
    {{HY_F_PROPER_DIHEDRALS, {-180, 2, 0, 0, -3}}, {0, 1, 2, 3}},
    {{HY_F_PROPER_DIHEDRALS, {360, 7, 0, 0, 4}}, {0, 2, 1, 3}},
    {{HY_F_PROPER_DIHEDRALS, {37, 5, 0, 0, -2}}, {0, 1, 2, 3}},
    {{HY_F_PROPER_DIHEDRALS, {0, 1, 0, 0, 9}}, {1, 2, 3, 4}},
    {{HY_F_RB_DIHEDRALS, {9, 12, -13, -3, 26, -31}}, {0, 1, 2, 3}},
    {{HY_F_RESTRICTED_DIHEDRALS, {70, 20}}, {0, 1, 2, 3}},
    {{HY_F_CBT_DIHEDRALS, {2, 3, -4, 5, 1.5, -2}}, {1, 2, 3, 4}},
    {{HY_F_FOURIER_DIHEDRALS, {3, 1, -2, 4}}, {1, 2, 3, 4}},
    {{HY_F_IMPROPERS, {170, 60}}, {0, 1, 2, 3}},
    {{HY_F_PERIODIC_IMPROPERS, {180, 9, 0, 0, 2}}, {0, 1, 2, 3}},
    {{HY_F_CMAP, {1, 1}}, {0, 1, 2, 3, 4}},
    {{HY_F_LJ14, {2e-3, 2e-6}}, {3, 0}},
    {{HY_F_LJC14_Q, {0.8, 0.4, -0.7, 1e-4, 1e-8}}, {0, 2}},
    {{HY_F_LJC_PAIRS_NB, {0.3, 0.5, 1e-3, 1e-6}}, {1, 4}},
    {{HY_F_ANGLE_RESTRAINTS, {40, 30, 0, 0, 2}}, {0, 1, 4, 3}},
    {{HY_F_ANGLE_RESTRAINTS_Z, {75, 30, 0, 0, 3}}, {1, 3}},
    {{HY_F_DIHEDRAL_RESTRAINTS, {-120, 35, 80}}, {1, 2, 3, 4}},
};

static const double charges[CHAIN] = {0.4, -0.3, 0.2, -0.6, 0.3};

/* Bonds of 0.13 to 0.17 nm, angles of 96 to 131 degrees, dihedrals not within 17 of a plane. */
static void grow_chain(vec *x, uint64_t *seed)
{
    x[0] = times(3, random_vec(seed));
    for (int n = 1; n < CHAIN;) {
        const vec step = unit(random_vec(seed));
        const vec last = n > 1 ? unit(minus(x[n - 1], x[n - 2])) : step;

        if (n > 1 && (dot(step, last) < 0.1 || dot(step, last) > 0.65))
            continue;
        if (n > 2 && fabs(dot(step, unit(cross(last, minus(x[n - 2], x[n - 3]))))) < 0.3)
            continue;
        x[n] = plus(x[n - 1], times(0.15 + 0.02 * random_real(seed), step));
        n++;
    }
}

static double molecule_energy(const sample *list, size_t count, const vec *x)
{
    double energy = 0;

    for (const sample *s = list; s < list + count; s++) {
        vec own[CHAIN];

        for (int a = 0; a < CHAIN; a++)
            own[a] = x[s->atoms[a]];
        energy +=
            textbook_energy(&s->parameters, own, 0.5 * charges[s->atoms[0]] * charges[s->atoms[1]]);
    }
    return energy;
}

static vec textbook_force(const sample *list, size_t count, vec *x, int atom)
{
    const double h = 0x1p-24;
    vec f;

    for (int d = 0; d < 3; d++) {
        *component(&x[atom], d) -= h;
        const double before = molecule_energy(list, count, x);
        *component(&x[atom], d) += 2 * h;
        *component(&f, d) = (before - molecule_energy(list, count, x)) / (2 * h);
        *component(&x[atom], d) -= h;
    }
    return f;
}

static sketch input;

static void sketch_chains(const sample *list, size_t count)
{
    static double cmap[2][CMAP_SIZE][CMAP_SIZE][4];
    hy_force_field *ff = &input.system.topology.force_field;

    sketch_init(&input, CHAIN, MOLECULES);
    for (int a = 0; a < CHAIN; a++)
        input.atoms[a].charge = charges[a];
    for (size_t n = 0; n < count; n++)
        sketch_add(&input, list[n].parameters, list[n].atoms, false);
    for (int i = 0; i < CMAP_SIZE; i++)
        for (int j = 0; j < CMAP_SIZE; j++)
            textbook_cmap(360.0 * i / CMAP_SIZE - 180, 360.0 * j / CMAP_SIZE - 180, cmap[1][i][j]);
    ff->cmap_count = 2;
    ff->cmap_size = CMAP_SIZE;
    ff->cmap = &cmap[0][0][0][0];
}

static hy_registry registry;
static double sums[HY_SUMS];

static void compute_beside(const hy_test_device *t, double pair_entries, vec *x,
                           hy_quantities quantities, vec *f)
{
    const bool early_starts = t->info->early_starts;
    rig state = rig_place(t, x, input.system.topology.atom_count);
    rig *r = &state;
    hy_bonded *bonded = NULL;

    hy_registry_release(&registry);
    registry = (hy_registry){0};
    HY_EXPECT_OK(hy_bonded_create(&input.system, hy_mts_kinds(NULL, false), &r->atoms, &registry,
                                  &bonded, &err));
    hy_bonded_run_beside(bonded, pair_entries);
    t->dev->info.early_starts = true; /* So that every device takes rounds. */
    hy_bonded_compute(bonded, r->stream, quantities);
    t->dev->info.early_starts = early_starts;
    rig_read_forces(r, f);
    for (int sum = 0; sum < HY_SUMS; sum++)
        sums[sum] = rig_sum(r, sum);
    hy_bonded_destroy(bonded);
    hy_atoms_release(&r->atoms);
}

/* The sum that the latest computation registered for a kind of interaction. */
static int term_of(hy_interaction kind)
{
    const hy_interaction listed = kind == HY_F_LJC14_Q        ? HY_F_LJ14
                                  : kind == HY_F_LJC_PAIRS_NB ? HY_F_LJ
                                                              : kind;
    const int term = hy_find_term(&registry, hy_interactions[listed].energy_name);

    assert_true(term >= 0);
    return term;
}

static void compute(const hy_test_device *t, vec *x, hy_quantities quantities, vec *f)
{
    compute_beside(t, 0, x, quantities, f);
}

static void check(const hy_test_device *t, const sample *list, size_t count,
                  hy_quantities quantities)
{
    const char *name = count > 1 ? "a mixture" : hy_interactions[list->parameters.kind].name;
    static vec x[ATOMS];
    static vec f[ATOMS];
    static vec expected[ATOMS];
    uint64_t seed = 1;
    double largest = 0;
    double virial[9] = {0};

    sketch_chains(list, count);
    for (int n = 0; n < ATOMS; n += CHAIN)
        grow_chain(x + n, &seed);
    compute(t, x, quantities, f);
    for (int n = 0; n < ATOMS; n++) {
        vec arm = minus(x[n], x[n - n % CHAIN]);

        expected[n] = textbook_force(list, count, x + n - n % CHAIN, n % CHAIN);
        largest = fmax(largest, length(expected[n]));
        for (int i = 0; i < 9; i++)
            virial[i] -= 0.5 * *component(&arm, i / 3) * *component(&expected[n], i % 3);
    }
    /* CMAP adds the error of interpolation. */
    const double tolerance = largest * (list->parameters.kind == HY_F_CMAP ? 3e-5 : 1e-5);
    assert_true(largest > 1);
    for (int n = 0; n < ATOMS; n++)
        expect_vec_near("force", name, f[n], expected[n], tolerance);
    if (quantities == HY_COMPUTE_FORCES)
        return;

    double energy[HY_MAX_TERMS] = {0};
    double got[HY_MAX_TERMS] = {0};
    for (size_t s = 0; s < count; s++)
        for (int n = 0; n < ATOMS; n += CHAIN)
            energy[term_of(list[s].parameters.kind)] += molecule_energy(list + s, 1, x + n);
    for (int term = 0; term < HY_MAX_TERMS; term++) {
        got[term == HY_TERM_COULOMB_14 ? HY_TERM_LJ_14
            : term == HY_TERM_COULOMB  ? HY_TERM_LJ
                                       : term] += sums[term];
    }
    for (int term = 0; term < HY_MAX_TERMS; term++)
        expect_near("energy", name, got[term], energy[term], 1e-3 + 3e-6 * fabs(energy[term]));
    for (int i = 0; i < 9; i++)
        expect_near("virial", name, sums[HY_SUM_VIRIAL + i], virial[i], tolerance);
}

static void test_each_potential(void **state)
{
    const hy_test_device *t = *state;
    /* Elsewhere each would be a kernel to compile; the mixtures cover them all. */
    const bool all = t->info->backend == HY_BACKEND_HOST || hy_test_full();

    for (size_t n = 0; n < (all ? HY_COUNT(samples) : 0); n++)
        check(*state, samples + n, 1, HY_COMPUTE_ENERGIES);
    if (!all)
        skip();
}

/* Stiff terms apart from soft ones, whose errors they would hide. The soft ones have torsions and a
 * pair on the same atoms, which are merged. */
static void test_mixtures(void **state)
{
    check(*state, samples, STIFF, HY_COMPUTE_ENERGIES);
    check(*state, samples + STIFF, HY_COUNT(samples) - STIFF, HY_COMPUTE_ENERGIES);
    check(*state, samples + STIFF, HY_COUNT(samples) - STIFF, HY_COMPUTE_FORCES);
}

/* The longer the pair list beside it, the fewer groups share the work, down to one. */
static void test_rounds_change_nothing(void **state)
{
    static const double entries_a_unit[] = {1e4, 3.3e4, 1e9};
    const hy_test_device *t = *state;
    static vec x[ATOMS], at_once[ATOMS], f[ATOMS];
    double sums_at_once[HY_SUMS];
    uint64_t seed = 1;

    sketch_chains(samples + STIFF, HY_COUNT(samples) - STIFF);
    for (int n = 0; n < ATOMS; n += CHAIN)
        grow_chain(x + n, &seed);
    compute(t, x, HY_COMPUTE_ENERGIES, at_once);
    memcpy(sums_at_once, sums, sizeof sums);
    for (size_t n = 0; n < HY_COUNT(entries_a_unit); n++) {
        const double entries = entries_a_unit[n] * t->info->compute_units;

        compute_beside(t, entries, x, HY_COMPUTE_ENERGIES, f);
        assert_memory_equal(f, at_once, sizeof f);
        assert_memory_equal(sums, sums_at_once, sizeof sums);
    }
}

/* Atoms in line, at an angle's minimum: no direction is special, so there is no force. The pair is
 * between molecules: LJ = 2 / 1^12 - 3 / 1^6, Coulomb = 138.935 * 0.5 * 0.4 * -0.5 / 1. */
static void test_straight_chain_and_intermolecular_pair(void **state)
{
    vec x[8];
    vec f[8];

    for (int n = 0; n < 8; n++)
        x[n] = (vec){2.5 + 0.25 * (n % 4) + (n < 4 ? 0 : 0.75), 0, 0};
    sketch_init(&input, 4, 2);
    input.atoms[0].charge = 0.4;
    input.atoms[1].charge = -0.5;
    sketch_add(&input, (hy_parameters){HY_F_ANGLES, {180, 400}}, (int[]){0, 1, 2}, false);
    sketch_add(&input, (hy_parameters){HY_F_RB_DIHEDRALS, {0, 5}}, (int[]){0, 1, 2, 3}, false);
    sketch_add(&input, (hy_parameters){HY_F_LJ14, {3, 2}}, (int[]){0, 5}, true);
    compute(*state, x, HY_COMPUTE_ENERGIES, f);
    for (int n = 0; n < 8; n++) {
        const double repulsion = 24 - 18 - 13.8935458;

        expect_vec_near("force", "a line", f[n], (vec){repulsion * ((n == 5) - (n == 0)), 0, 0},
                        2e-5);
    }
    expect_near("energy", "angles", sums[term_of(HY_F_ANGLES)], 0, 1e-6);
    expect_near("energy", "LJ", sums[HY_TERM_LJ_14], -1, 1e-5);
    expect_near("energy", "Coulomb", sums[HY_TERM_COULOMB_14], -13.8935458, 1e-5);
    assert_true(term_of(HY_F_COULOMB14) == HY_TERM_COULOMB_14);
}

/* Each mode puts the reference at (0.75, 0.3125, 0.5625), which is a/3 + c/4. */
static void test_position_restraints(void **state)
{
    static const struct {
        hy_refcoord_scaling scaling;
        float stored[3];
        vec lever; /* From the point that scales to the reference. */
    } modes[] = {
        {HY_REFCOORD_NO, {0.75f, 0.3125f, 0.5625f}, {0.75, 0.3125, 0.5625}},
        {HY_REFCOORD_ALL, {1.0f / 3, 0, 0.25f}, {0, 0, 0}},
        {HY_REFCOORD_COM, {-0.75f, 0.3125f, 0.5625f}, {-0.75, 0.3125, 0.5625}},
    };
    /* The displacement is (0.3, -0.4, 0.1). */
    static const struct {
        hy_parameters parameters;
        double energy;
        vec force;
    } cases[] = {
        {{HY_F_POSITION_RESTRAINTS, {0, 0, 0, 100, 200, 400}}, 22.5, {-30, 80, -40}},
        {{HY_F_FLAT_BOTTOM_RESTRAINTS, {HY_FLAT_BOTTOM_CYLINDER_Z, 0, 0, 0, 0.3, 100}},
         2,
         {-12, 16, 0}},
        {{HY_F_FLAT_BOTTOM_RESTRAINTS, {HY_FLAT_BOTTOM_Y, 0, 0, 0, -0.5, 100}}, 0.5, {0, -10, 0}},
        {{HY_F_FLAT_BOTTOM_RESTRAINTS, {HY_FLAT_BOTTOM_SPHERE, 0, 0, 0, 0.52, 100}}, 0, {0, 0, 0}},
        {{HY_F_FLAT_BOTTOM_RESTRAINTS, {HY_FLAT_BOTTOM_X, 0, 0, 0, -0.2, 100}}, 0, {0, 0, 0}},
    };

    for (size_t n = 0; n < HY_COUNT(modes) * HY_COUNT(cases); n++) {
        const size_t mode = n / HY_COUNT(cases);
        const hy_parameters parameters = cases[n % HY_COUNT(cases)].parameters;
        const char *name = hy_interactions[parameters.kind].name;
        vec expected = cases[n % HY_COUNT(cases)].force;
        vec lever = plus(modes[mode].lever, (vec){0.3, -0.4, 0.1});
        vec x = {1.05, -0.0875, 0.6625};
        vec f;
        float stored[1][3];

        memcpy(stored, modes[mode].stored, sizeof stored);
        sketch_init(&input, 1, 1);
        sketch_add(&input, parameters, (int[]){0}, false);
        input.block.restraint_x = stored;
        input.system.hamiltonian.references.scaling = modes[mode].scaling;
        input.system.hamiltonian.references.centre_count = modes[mode].scaling == HY_REFCOORD_COM;
        input.system.hamiltonian.references.centres = (double[][3]){{0.5, 0, 0}};
        compute(*state, &x, HY_COMPUTE_ENERGIES, &f);
        expect_vec_near("force", name, f, expected, 3e-4);
        expect_near("energy", name, sums[term_of(parameters.kind)],
                    cases[n % HY_COUNT(cases)].energy, 1e-4);
        for (int i = 0; i < 9; i++)
            expect_near("virial", name, sums[HY_SUM_VIRIAL + i],
                        i % 4 ? 0 : -0.5 * *component(&lever, i / 3) * *component(&expected, i / 3),
                        3e-4);
    }
}

/* 1.25 nm along z is past half the box's height, and yet the shortest image. */
static void test_long_restraint(void **state)
{
    vec x[2] = {{1, 1, 0.25}, {1, 1, 1.5}};
    vec f[2];

    sketch_init(&input, 2, 1);
    sketch_add(&input, (hy_parameters){HY_F_RESTRAINT_BONDS, {0, 1, 2, 100}}, (int[]){0, 1}, false);
    compute(*state, x, HY_COMPUTE_FORCES, f);
    expect_vec_near("force", "a long restraint", f[0], (vec){0, 0, 25}, 1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_potential),
        cmocka_unit_test(test_mixtures),
        cmocka_unit_test(test_rounds_change_nothing),
        cmocka_unit_test(test_straight_chain_and_intermolecular_pair),
        cmocka_unit_test(test_position_restraints),
        cmocka_unit_test(test_long_restraint),
    };

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}

/* The Ewald sums, energy groups and orientation restraints, against lattice sums and plain loops.
 */
#include "base/units.h"
#include "each_device.h"
#include "md/fluid.h"
#include "md/forces/pairs/group_energies.h"
#include "md/forces/pairs/screening.h"

#define SPACING 0.3
enum { SIDE = 8, SITES = SIDE * SIDE * SIDE };

typedef struct {
    hy_md_energies energies;
    float force[FLUID_MAX_ATOMS][3];
    double share[HY_MAX_GROUP_ENERGIES];
    double orientation_deviation;
} results;

/* Release them with free(). */
static results *evaluate(void **state, const fluid *f)
{
    const hy_test_device *t = *state;
    const hy_groups *groups = &f->system.topology.groups[HY_GROUPS_ENERGY];
    results *r = NULL;
    hy_md *md = NULL;

    HY_EXPECT_OK(HY_NEW(&r, 1, &err));
    HY_EXPECT_OK(hy_md_create(t->dev, &f->system, &md, &err));
    HY_EXPECT_OK(hy_md_evaluate(md, &r->energies, &err));
    HY_EXPECT_OK(hy_md_forces(md, r->force, &err));

    const hy_registry *registry = hy_md_describe(md)->registry;

    for (int i = 0; i < groups->count; i++)
        for (int j = i; j < groups->count; j++)
            for (int kind = 0; kind < HY_GROUP_ENERGY_KINDS; kind++) {
                char name[64];

                snprintf(name, sizeof name, "%s:%s-%s",
                         (const char *[]){"Coul-SR", "LJ-SR", "Coul-14", "LJ-14"}[kind],
                         groups->names[i], groups->names[j]);
                r->share[hy_group_energy_index(i, j, kind)] =
                    hy_term_value(registry, name, &r->energies);
            }
    r->orientation_deviation = hy_term_value(registry, "Ori. R. RMSD", &r->energies);
    hy_md_destroy(md);
    return r;
}

static double trace(const double m[3][3])
{
    return m[0][0] + m[1][1] + m[2][2];
}

/* Two kinds of atom on the lattice of rock salt, with no exclusions and no shifts. The box is
 * sheared by whole cells, which leaves the crystal as it is. */
static fluid *rock_salt(void)
{
    fluid *f = fluid_new(SITES / 2, 2, SIDE * SPACING);
    int next[2] = {0, 1};

    memset(f->exclusion_start, 0, sizeof f->exclusion_start);
    for (int site = 0; site < SITES; site++) {
        const int at[3] = {site % SIDE, site / SIDE % SIDE, site / (SIDE * SIDE)};
        const int kind = (at[0] + at[1] + at[2]) % 2;

        for (int d = 0; d < 3; d++)
            f->x[next[kind]][d] = (float)(SPACING * (at[d] + 0.37));
        next[kind] += 2;
    }
    f->system.start.box[1][0] = f->system.start.box[2][0] = 2 * SPACING;
    f->system.hamiltonian.coulomb.cutoff = f->system.hamiltonian.vdw.cutoff = 1.02;
    f->system.hamiltonian.coulomb.modifier = f->system.hamiltonian.vdw.modifier = HY_MODIFIER_NONE;
    return f;
}

static void set_grid(fluid *f, int x, int y, int z)
{
    memcpy(f->system.hamiltonian.ewald.grid, (int[]){x, y, z},
           sizeof f->system.hamiltonian.ewald.grid);
}

static void test_madelung_constant(void **state)
{
    const double expected = -1.747564594633 * SITES / 2 * HY_COULOMB_CONSTANT / SPACING;
    fluid *f = rock_salt();

    f->atoms[0].charge = 1;
    f->atoms[1].charge = -1;
    f->system.hamiltonian.coulomb.type = HY_COULOMB_EWALD;
    f->system.hamiltonian.ewald.tolerance = 1e-6;
    set_grid(f, 14, 14, 14);

    results *r = evaluate(state, f);

    HY_EXPECT_NEAR("energy", r->energies.potential, expected, -5e-6 * expected);
    HY_EXPECT_NEAR("virial", trace(r->energies.virial), -expected / 2, -5e-5 * expected);
    free(r);
    free(f);
}

/* The energy of the wave n, which is half of what it has together with its opposite. */
static double wave_energy(const fluid *f, double beta, const int n[3])
{
    const double(*b)[3] = f->system.start.box;
    double m[3];
    double re = 0;
    double im = 0;

    m[0] = n[0] / b[0][0];
    m[1] = (n[1] - m[0] * b[1][0]) / b[1][1];
    m[2] = (n[2] - m[0] * b[2][0] - m[1] * b[2][1]) / b[2][2];
    for (int i = 0; i < f->system.topology.atom_count; i++) {
        const double phase =
            2 * HY_PI * (m[0] * f->x[i][0] + m[1] * f->x[i][1] + m[2] * f->x[i][2]);

        re += f->atoms[i % 2].charge * cos(phase);
        im += f->atoms[i % 2].charge * sin(phase);
    }
    const double m2 = m[0] * m[0] + m[1] * m[1] + m[2] * m[2];

    return m2 == 0 ? 0
                   : HY_COULOMB_CONSTANT * exp(-HY_PI * HY_PI * m2 / (beta * beta)) / m2 *
                         (re * re + im * im) / (2 * HY_PI * b[0][0] * b[1][1] * b[2][2]);
}

/* Far too few waves for the sum to converge, so each one that is added or left out shows. The net
 * charge gets a uniform background. */
static void test_ewald_takes_the_waves_asked_for(void **state)
{
    fluid *f = rock_salt();
    const double beta = hy_ewald_beta(f->system.hamiltonian.coulomb.cutoff, 1e-5);
    double expected = -HY_PI * HY_COULOMB_CONSTANT * pow(0.001 * SITES / 2, 2) /
                      (2 * beta * beta * pow(SIDE * SPACING, 3));

    fluid_scatter(f, 3, 0);
    f->atoms[0].charge = 0.1;
    f->atoms[1].charge = -0.099;
    f->system.hamiltonian.coulomb.type = HY_COULOMB_EWALD;
    f->system.hamiltonian.ewald.tolerance = 1e-5;
    set_grid(f, 2, 4, 3);
    for (int i = 0; i < 5 * 9 * 7; i++)
        expected += wave_energy(f, beta, (int[]){i % 5 - 2, i / 5 % 9 - 4, i / 45 - 3});

    results *r = evaluate(state, f);

    HY_EXPECT_NEAR("energy", r->energies.term[HY_TERM_COULOMB_RECIPROCAL], expected,
                   3e-6 * expected);
    free(r);
    free(f);
}

/* The sums of r^-6 and r^-12 over the simple and the face-centred cubic lattice are those of
 * Lennard-Jones and Ingham. Like atoms lie on the second, at sqrt(2) times the spacing. */
static void test_lattice_sums_of_dispersion(void **state)
{
    static const double sigma[2] = {0.12, 0.24};
    static const double epsilon[2] = {900, 300};
    const double like[2] = {14.45392104 / 8, 12.13188020 / 64};
    const double unlike[2] = {8.40192397 - like[0], 6.20214905 - like[1]};

    for (int geometric = 0; geometric < 2; geometric++) {
        fluid *f = rock_salt();
        double attraction = 0;
        double repulsion = 0;

        f->atoms[1].type = 1;
        f->system.hamiltonian.vdw.type = HY_VDW_PME;
        f->system.hamiltonian.ewald.lj_rule =
            geometric ? HY_LJ_PME_GEOMETRIC : HY_LJ_PME_LORENTZ_BERTHELOT;
        f->system.hamiltonian.ewald.lj_tolerance = 1e-4;
        f->system.hamiltonian.ewald.order = 6;
        f->system.hamiltonian.vdw.correction = HY_DISPCORR_ENER_PRES; /* Nothing is left for it. */
        set_grid(f, 36, 36, 36);
        for (int pair = 0; pair < 4; pair++) {
            const int a = pair / 2;
            const int b = pair % 2;
            const double size = geometric ? sqrt(sigma[a] * sigma[b]) : (sigma[a] + sigma[b]) / 2;
            const double *sums = a == b ? like : unlike;
            double *c = f->parameters[pair].p;

            c[0] = 4 * sqrt(epsilon[a] * epsilon[b]) * pow(size, 6);
            c[1] = c[0] * pow(size, 6);
            attraction -= SITES / 4.0 * c[0] * sums[0] / pow(SPACING, 6);
            repulsion += SITES / 4.0 * c[1] * sums[1] / pow(SPACING, 12);
        }
        results *r = evaluate(state, f);

        HY_EXPECT_NEAR("energy", r->energies.potential, attraction + repulsion, -1e-5 * attraction);
        HY_EXPECT_NEAR("virial", trace(r->energies.virial), -3 * attraction - 6 * repulsion,
                       -1e-4 * attraction);
        free(r);
        free(f);
    }
}

/* A reaction field of infinite permittivity, and plain Lennard-Jones between atoms of type 1. With
 * i equal to j, that is twice the self energy. */
static void add_half_pair(const fluid *f, int i, int j, double *share)
{
    const double cutoff = f->system.hamiltonian.coulomb.cutoff;
    const double qq = HY_COULOMB_CONSTANT * f->atoms[i % 2].charge * f->atoms[j % 2].charge;
    double r2 = 0;

    for (int d = 0; d < 3; d++)
        r2 += pow(remainder((double)f->x[i][d] - f->x[j][d], f->system.start.box[d][d]), 2);
    if (r2 >= cutoff * cutoff)
        return;
    share[HY_GROUP_COULOMB] += qq * (0.25 * r2 / pow(cutoff, 3) - 0.75 / cutoff);
    if (i / 2 == j / 2)
        return;
    share[HY_GROUP_COULOMB] += 0.5 * qq / sqrt(r2);
    share[HY_GROUP_LJ] +=
        0.5 * (i % 2) * (j % 2) * (FLUID_C12 * pow(r2, -6) - FLUID_C6 * pow(r2, -3));
}

static void test_the_most_energy_groups(void **state)
{
    static double expected[HY_MAX_GROUP_ENERGIES];
    unsigned char group_of[SITES];
    char numbers[HY_MAX_ENERGY_GROUPS][12];
    const char *names[HY_MAX_ENERGY_GROUPS];
    uint64_t seed = 4;
    fluid *f = rock_salt();
    hy_groups *groups = &f->system.topology.groups[HY_GROUPS_ENERGY];

    f->system.start.box[1][0] = f->system.start.box[2][0] = 0;
    f->exclusion_start[1] = 2;
    f->exclusion_start[2] = 4;
    f->atoms[0].charge = 0.5;
    f->atoms[1].charge = -0.3;
    f->atoms[1].type = 1;
    for (int i = 0; i < SITES; i++)
        group_of[i] = (unsigned char)(hy_test_random(&seed) % HY_MAX_ENERGY_GROUPS);
    for (int g = 0; g < HY_MAX_ENERGY_GROUPS; g++) {
        snprintf(numbers[g], sizeof numbers[g], "%d", g);
        names[g] = numbers[g];
    }
    *groups = (hy_groups){.count = HY_MAX_ENERGY_GROUPS, .names = names, .of_atom = group_of};
    memset(expected, 0, sizeof expected);
    for (int i = 0; i < SITES; i++)
        for (int j = 0; j < SITES; j++)
            add_half_pair(f, i, j, expected + hy_group_energy_index(group_of[i], group_of[j], 0));

    results *r = evaluate(state, f);

    for (int i = 0; i < hy_group_energy_count(groups->count); i++) {
        if (i % HY_GROUP_ENERGY_KINDS < HY_GROUP_COULOMB_14)
            HY_EXPECT_NEAR("share", r->share[i], expected[i], i % 2 ? 2e-5 : 1e-3);
        else
            assert_true(isnan(r->share[i])); /* Without 1-4 pairs there are no such terms. */
    }
    groups->count++;
    HY_EXPECT_ERROR(hy_md_check(&f->system, (hy_refusals){""}, &err), "more than 64 energygrps");
    free(r);
    free(f);
}

/* Each vector is observed twice, at 2 (i + 1) - 0.3 and + 0.3. Up to five vectors in general
 * directions can take any values, so each takes the mean, and the two forces on it cancel. */
static void test_orientations_fit_the_mean(void **state)
{
    enum { RESTRAINTS = 16 };
    hy_parameters parameters[4 + RESTRAINTS] = {{HY_F_LJ, {0}}};
    int entries[RESTRAINTS][3];
    fluid *f = fluid_new(1, RESTRAINTS, 2);

    fluid_scatter(f, 8, 0);
    for (int n = 0; n < RESTRAINTS; n++) {
        const int i = n / 2;
        const double experiment = i % 3 == 0 ? 7 : 2; /* Of three vectors, and of five. */

        parameters[4 + n] =
            (hy_parameters){HY_F_ORIENTATION_RESTRAINTS,
                            {experiment, n, 3, 6, 2 * (i + 1) + (n % 2 - 0.5) * 0.6, 1.5}};
        memcpy(entries[n], (int[]){4 + n, 2 * i, 2 * i + 1}, sizeof entries[n]);
    }
    f->system.topology.force_field.parameters = parameters;
    f->system.topology.force_field.parameter_count = HY_COUNT(parameters);
    f->molecule.lists[HY_F_ORIENTATION_RESTRAINTS] = (hy_interaction_list){RESTRAINTS, entries[0]};
    f->system.hamiltonian.orientations.force_constant = 10;

    results *r = evaluate(state, f);

    HY_EXPECT_NEAR("energy", r->energies.potential, 0.5 * 10 * 1.5 * RESTRAINTS * 0.09, 1e-4);
    HY_EXPECT_NEAR("deviation", r->orientation_deviation, 0.3, 1e-5);
    for (int i = 0; i < 3 * RESTRAINTS; i++)
        HY_EXPECT_NEAR("force", r->force[i / 3][i % 3], 0, 0.5);
    free(r);
    free(f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_madelung_constant),
        cmocka_unit_test(test_ewald_takes_the_waves_asked_for),
        cmocka_unit_test(test_lattice_sums_of_dispersion),
        cmocka_unit_test(test_the_most_energy_groups),
        cmocka_unit_test(test_orientations_fit_the_mean),
    };

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}

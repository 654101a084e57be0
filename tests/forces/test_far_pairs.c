/* An excluded pair keeps its correction for a mesh at any distance. So excluding a pair takes away
 * its direct interaction and nothing else, which is known in closed form. */
#include "base/units.h"
#include "each_device.h"
#include "md/fluid.h"
#include "md/forces/pairs/group_energies.h"

enum { MOLECULES = 24, ATOMS = 2 * MOLECULES };
#define EDGE 4.0
#define CHARGE 0.7

typedef struct {
    hy_md_energies energies;
    float force[ATOMS][3];
    double between_groups;
} results;

/* Molecules of two opposite charges, from 0.5 nm long to well beyond the cut-off of 0.9 nm. Some
 * lie across the box's boundary. */
static fluid *dumbbells(void)
{
    static unsigned char group_of[ATOMS];
    fluid *f = fluid_new(MOLECULES, 2, EDGE);
    hy_system *system = &f->system;

    f->atoms[0].charge = CHARGE;
    f->atoms[1].charge = -CHARGE;
    f->system.start.box[1][0] = 0.8;
    system->hamiltonian.coulomb.type = HY_COULOMB_PME;
    system->hamiltonian.coulomb.modifier = system->hamiltonian.vdw.modifier = HY_MODIFIER_NONE;
    system->hamiltonian.ewald.tolerance = 1e-3;
    system->hamiltonian.ewald.order = 4;
    system->hamiltonian.ewald.grid[0] = system->hamiltonian.ewald.grid[1] =
        system->hamiltonian.ewald.grid[2] = 20;
    static const char *names[] = {"A", "B"};

    for (int i = 0; i < ATOMS; i++) {
        const int m = i / 2, row = m / 5;

        f->x[i][0] = (float)(0.3 * m + i % 2 * (0.5 + 0.047 * m));
        f->x[i][1] = (float)(0.8 * (m % 5));
        f->x[i][2] = (float)(0.8 * row);
        group_of[i] = i % 2;
    }
    f->system.topology.groups[HY_GROUPS_ENERGY] =
        (hy_groups){.count = 2, .names = names, .of_atom = group_of};
    return f;
}

static void keep(hy_md *md, results *r)
{
    const hy_registry *registry = hy_md_describe(md)->registry;

    r->between_groups = hy_term_value(registry, "Coul-SR:A-B", &r->energies) +
                        hy_term_value(registry, "LJ-SR:A-B", &r->energies);
    HY_EXPECT_OK(hy_md_forces(md, r->force, &err));
    hy_md_destroy(md);
}

static results evaluate(void **state, const fluid *f)
{
    const hy_test_device *t = *state;
    hy_md *md = NULL;
    results r;

    HY_EXPECT_OK(hy_md_create(t->dev, &f->system, &md, &err));
    HY_EXPECT_OK(hy_md_evaluate(md, &r.energies, &err));
    keep(md, &r);
    return r;
}

/* What a pair at r has without its exclusion, beyond what it has with it: its direct interaction
 * within the cut-off, and its part of the meshes beyond. */
static double pair_energy(const fluid *f, double r)
{
    const hy_system *system = &f->system;
    const double qq = -HY_COULOMB_CONSTANT * CHARGE * CHARGE;
    const double beta =
        2.3267538 / system->hamiltonian.coulomb.cutoff; /* erfc(2.3267538) is 1e-3, */
    const double x = 11.228872 * pow(r / system->hamiltonian.vdw.cutoff,
                                     2); /* and so is exp(-x) (1 + x + x^2 / 2). */
    const double lj = f->atoms[0].type * pow(r, -6);

    if (fabs(r) < system->hamiltonian.coulomb.cutoff)
        return qq / r + lj * (FLUID_C12 * pow(r, -6) - FLUID_C6);
    return qq * erf(beta * r) / r - lj * FLUID_C6 * (1 - exp(-x) * (1 + x + x * x / 2));
}

static void expect_only_the_pairs_are_missing(void **state, fluid *f, const results *with)
{
    double energy = 0, virial = 0;

    memset(f->exclusion_start, 0, sizeof f->exclusion_start);

    const results without = evaluate(state, f);

    for (int i = 0; i < ATOMS; i += 2) {
        const double r = fabs(remainder((double)f->x[i + 1][0] - f->x[i][0], EDGE));
        const double slope = (pair_energy(f, r + 1e-6) - pair_energy(f, r - 1e-6)) / 2e-6;

        energy += pair_energy(f, r);
        virial += 0.5 * r * slope;
        HY_EXPECT_NEAR("force", without.force[i][0] - with->force[i][0], slope, 3e-3);
        HY_EXPECT_NEAR("force", without.force[i + 1][0] - with->force[i + 1][0], -slope, 3e-3);
    }
    HY_EXPECT_NEAR("energy", without.energies.potential - with->energies.potential, energy, 3e-3);
    HY_EXPECT_NEAR("share", without.between_groups - with->between_groups, energy, 3e-3);
    HY_EXPECT_NEAR("virial", without.energies.virial[0][0] - with->energies.virial[0][0], virial,
                   5e-3);
    free(f);
}

static void test_with_each_mesh(void **state)
{
    for (int kind = 0; kind < 3; kind++) {
        fluid *f = dumbbells();

        if (kind == 1) {
            f->system.hamiltonian.coulomb.type = HY_COULOMB_EWALD;
            f->system.hamiltonian.ewald.grid[0] = f->system.hamiltonian.ewald.grid[1] =
                f->system.hamiltonian.ewald.grid[2] = 3;
        } else if (kind == 2) {
            f->atoms[0].type = f->atoms[1].type = 1;
            f->system.hamiltonian.vdw.type = HY_VDW_PME;
            f->system.hamiltonian.ewald.lj_tolerance = 1e-3;
        }
        const results with = evaluate(state, f);

        expect_only_the_pairs_are_missing(state, f, &with);
    }
}

/* A stiff bond should hold the pair close, but the positions say otherwise. */
static void test_positions_that_break_a_bond(void **state)
{
    fluid *f = dumbbells();
    const results unbonded = evaluate(state, f);

    fluid_list(f, (hy_parameters){HY_F_BONDS, {0.7, 1e5, 0.7, 1e5}}, (const int[]){0, 1});

    const results bonded = evaluate(state, f);

    HY_EXPECT_NEAR("energy", bonded.energies.term[HY_TERM_COULOMB],
                   unbonded.energies.term[HY_TERM_COULOMB], 1e-3);
    free(f);
}

static hy_status keep_energies(void *energies, const hy_md_energies *e, hy_error *err)
{
    (void)err;
    *(hy_md_energies *)energies = *e;
    return HY_OK;
}

/* Heavy atoms fly apart by 0.3 nm while one list lasts. */
static void test_pairs_that_cross_the_cutoff(void **state)
{
    const hy_test_device *t = *state;
    fluid *f = dumbbells();
    hy_md_state end = {.x = f->x};
    hy_md *md = NULL;
    results with;

    f->atoms[0].mass = f->atoms[1].mass = 1e9;
    f->system.protocol.search.drift_tolerance = -1;
    f->system.protocol.search.radius = 1.25;
    for (int i = 1; i < ATOMS; i += 2)
        f->v[i][0] = 0.3f / (9 * 0.002f);
    HY_EXPECT_OK(hy_md_create(t->dev, &f->system, &md, &err));
    HY_EXPECT_OK(hy_md_advance(md, 9, 0, NULL, NULL, &err));
    HY_EXPECT_OK(hy_md_save(md, &end, &err));
    HY_EXPECT_OK(hy_md_advance(md, 1, HY_MD_WANT_FORCES, keep_energies, &with.energies, &err));
    keep(md, &with);
    expect_only_the_pairs_are_missing(state, f, &with);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_with_each_mesh),
        cmocka_unit_test(test_positions_that_break_a_bond),
        cmocka_unit_test(test_pairs_that_cross_the_cutoff),
    };

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}

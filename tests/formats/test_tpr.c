/* Expected values are those of data/run.mdp, special.mdp, system.top and start.gro. */
#include "formats/encoder.h"
#include "formats/tpr_listing.h"
#include "frames.h"
#include "import/tpr.h"

static const char *const runs[] = {FIXTURE("2019.tpr"), FIXTURE("2022-double.tpr"),
                                   FIXTURE("2026.tpr")};

#define EXPECT_REAL(got, expected)                                                                 \
    HY_EXPECT_NEAR(#got, got, expected, 2e-7 * fabs((double)(expected)))

static void check_dynamics(const hy_mdp *mdp)
{
    assert_int_equal(mdp->integrator, HY_INTEGRATOR_MD);
    assert_int_equal(mdp->nsteps, 13);
    assert_int_equal(mdp->init_step, 4);
    assert_int_equal(mdp->nstfout, 10);
    assert_int_equal(mdp->ld_seed, 1234);
    EXPECT_REAL(mdp->dt, 0.001);
    assert_string_equal(hy_coulomb_type_name(mdp->coulombtype), "PME");
    assert_memory_equal(mdp->fourier_n, ((int[]){20, 24, 25}), sizeof mdp->fourier_n);
    assert_int_equal(mdp->pme_order, 5);
    assert_int_equal(mdp->vdw_modifier, HY_MODIFIER_FORCE_SWITCH);
    EXPECT_REAL(mdp->rvdw_switch, 0.75);
    assert_int_equal(mdp->tcoupl, HY_TCOUPL_NOSE_HOOVER);
    assert_int_equal(mdp->tc_group_count, 2);
    EXPECT_REAL(mdp->tc_groups[0].tau_t, 0.5);
    assert_int_equal(mdp->tc_groups[1].annealing, HY_ANNEALING_SINGLE);
    EXPECT_REAL(mdp->tc_groups[1].annealing_time[1], 8);
    EXPECT_REAL(mdp->tc_groups[1].annealing_temp[1], 320);
    assert_int_not_equal(mdp->ensemble_temperature_setting, HY_ENSEMBLE_TEMPERATURE_CONSTANT);
    assert_int_equal(mdp->pcoupltype, HY_PCOUPLTYPE_SEMIISOTROPIC);
    EXPECT_REAL(mdp->ref_p[2][2], 2);
    EXPECT_REAL(mdp->compressibility[1][1], 4e-5);
    assert_int_equal(mdp->posres_com_count, 1);
    HY_EXPECT_NEAR("restraint centre", mdp->posres_com[0][2], 1.03 / 3.5, 0.03);
}

static void check_methods(const hy_mdp *mdp)
{
    const hy_pull_options *pull = &mdp->pulling;

    assert_int_equal(mdp->fep.init_lambda_state, 1);
    assert_int_equal(mdp->fep.lambda_count, 3);
    EXPECT_REAL(mdp->fep.lambdas[HY_LAMBDA_BONDED][1], 0.25);
    assert_true(mdp->fep.separate_dvdl[HY_LAMBDA_COULOMB]);
    assert_false(mdp->fep.separate_dvdl[HY_LAMBDA_VDW]);
    assert_true(mdp->pull && pull->pbc_ref_prev_step_com && pull->xout_average);
    assert_int_equal(pull->group_count, 3);
    assert_int_equal(pull->groups[1].pbcatom, 2);
    assert_int_equal(pull->groups[2].atoms[0], 16);
    assert_true(pull->coords[0].dim[0] && !pull->coords[0].dim[1]);
    EXPECT_REAL(pull->coords[0].k, 100);
    EXPECT_REAL(mdp->electric_field[0].e0, 0);
    EXPECT_REAL(mdp->electric_field[1].e0, 0.125);
    EXPECT_REAL(mdp->electric_field[1].sigma, 4);
    assert_int_equal(mdp->other_method_count, 0);
}

static void test_run_parameters(void **state)
{
    (void)state;
    for (size_t i = 0; i < HY_COUNT(runs); i++) {
        hy_tpr *tpr = load_tpr(runs[i]);

        assert_int_equal(tpr->double_precision, i == 1);
        check_dynamics(&tpr->mdp);
        check_methods(&tpr->mdp);
        EXPECT_REAL(tpr->box[2][0], -0.75);
        EXPECT_REAL(tpr->x[16][2], 1.5);
        assert_true(tpr->has_velocities);
        hy_tpr_free(tpr);
    }
}

static void check_last_entry(const hy_topology *top, hy_interaction kind, int count,
                             const int *atoms, const double *parameters)
{
    const hy_interaction_info *info = &hy_interactions[kind];
    hy_interaction_list list;

    HY_EXPECT_OK(hy_topology_flatten(top, kind, &list, &err));
    assert_int_equal(list.count, count);
    const int *entry = list.entries + (ptrdiff_t)(count - 1) * (1 + info->atoms);

    assert_memory_equal(entry + 1, atoms, (size_t)info->atoms * sizeof *atoms);
    for (int i = 0; i < info->parameters; i++)
        HY_EXPECT_NEAR(info->name, top->force_field.parameters[entry[0]].p[i], parameters[i],
                       2e-7 * fabs(parameters[i]));
    free(list.entries);
}

static void test_interactions(void **state)
{
    static const struct {
        hy_interaction kind;
        int count;
        int atoms[HY_MAX_INTERACTION_ATOMS];
        double parameters[HY_MAX_PARAMETERS];
    } cases[] = {
        {HY_F_BONDS, 2, {1, 2}, {0.15, 20000, 0.15, 20000}},
        {HY_F_MORSE, 1, {2, 3}, {0.15, 400, 10, 0.15, 400, 10}},
        {HY_F_HARMONIC, 1, {0, 16}, {0.5, 10, 0.5, 10}},
        {HY_F_UREY_BRADLEY, 1, {1, 2, 3}, {110, 400, 0.25, 1000, 110, 400, 0.25, 1000}},
        {HY_F_PROPER_DIHEDRALS, 1, {0, 1, 2, 3}, {60, 2, 60, 2, 3}},
        {HY_F_RB_DIHEDRALS, 1, {1, 2, 3, 4}, {1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6}},
        {HY_F_CMAP, 1, {0, 1, 2, 3, 4}, {0, 0}},
        {HY_F_POSITION_RESTRAINTS, 1, {1}, {0, 0, 0, 100, 200, 300, 0, 0, 0, 100, 200, 300}},
        {HY_F_CONSTRAINTS, 1, {3, 4}, {0.15, 0.15}},
        {HY_F_SETTLE, 3, {13, 14, 15}, {0.1, 0.16}},
        {HY_F_VSITE2, 1, {5, 3, 4}, {0.25}},
        {HY_F_VSITEN, 4, {6, 3}, {4, 0.25}},
    };

    (void)state;
    for (size_t i = 0; i < HY_COUNT(runs); i++) {
        hy_tpr *tpr = load_tpr(runs[i]);
        const hy_force_field *ff = &tpr->topology.force_field;
        const hy_atom *first = hy_topology_atom(&tpr->topology, 0).atom;

        for (size_t c = 0; c < HY_COUNT(cases); c++)
            check_last_entry(&tpr->topology, cases[c].kind, cases[c].count, cases[c].atoms,
                             cases[c].parameters);
        /* Carbon with oxygen, by the Lorentz-Berthelot rule. */
        HY_EXPECT_NEAR("c6", hy_pair_parameters(ff, first->type, first->type_b)->p[0],
                       4 * sqrt(0.5 * 0.25) * pow(0.275, 6), 1e-9);
        EXPECT_REAL(ff->fudge_qq, 0.75);
        assert_int_equal(ff->cmap_size, 4);
        HY_EXPECT_NEAR("CMAP", ff->cmap[(ptrdiff_t)4 * (2 * 4 + 1)], 9, 1e-5);
        hy_tpr_free(tpr);
    }
}

static void test_atoms_and_groups(void **state)
{
    (void)state;
    for (size_t i = 0; i < HY_COUNT(runs); i++) {
        hy_tpr *tpr = load_tpr(runs[i]);
        const hy_topology *top = &tpr->topology;
        const hy_atom_info first = hy_topology_atom(top, 0);
        const hy_atom_info water = hy_topology_atom(top, 11);

        EXPECT_REAL(first.atom->charge_b, 0.5);
        EXPECT_REAL(first.atom->mass_b, 16);
        assert_int_equal(first.residue_number, 7);
        assert_int_equal(first.molecule_type->exclusion_start[1], 4); /* Itself and three bonds. */
        assert_non_null(first.block->restraint_x_b);
        assert_int_equal(hy_topology_atom(top, 5).atom->particle, HY_PARTICLE_VSITE);
        assert_string_equal(water.atom->name, "HW1");
        assert_string_equal(water.residue_name, "SOL");
        assert_int_equal(water.residue_number, 10);
        assert_int_equal(water.molecule_first_atom, 10);
        assert_string_equal(top->groups[HY_GROUPS_TEMPERATURE].names[1], "Others");
        assert_int_equal(hy_atom_group(top, HY_GROUPS_TEMPERATURE, 6), 0);
        assert_int_equal(hy_atom_group(top, HY_GROUPS_TEMPERATURE, 7), 1);
        assert_int_equal(hy_atom_group(top, HY_GROUPS_ENERGY, 7), 0);
        hy_tpr_free(tpr);
    }
}

static void test_special_methods_are_named(void **state)
{
    const char *const paths[] = {FIXTURE("special-2019.tpr"), FIXTURE("special-2026.tpr")};

    (void)state;
    for (size_t i = 0; i < HY_COUNT(paths); i++) {
        hy_tpr *tpr = load_tpr(paths[i]);
        const hy_mdp *mdp = &tpr->mdp;

        assert_int_equal(mdp->other_method_count, 1);
        assert_string_equal(mdp->other_methods[0], "IMD-group");
        assert_int_equal(mdp->rotation.group_count, 1);
        assert_int_equal(mdp->awh.bias_count, 1);
        EXPECT_REAL(mdp->awh.biases[0].dimensions[0].diffusion, 0.001);
        assert_string_equal(mdp->pulling.coords[0].potential_provider, "awh");
        assert_true(!mdp->freezedim[0][0] && mdp->freezedim[0][1] && !mdp->freezedim[1][1]);
        assert_int_equal(hy_atom_group(&tpr->topology, HY_GROUPS_COMPRESSED, 0), 1);
        assert_int_equal(hy_atom_group(&tpr->topology, HY_GROUPS_COMPRESSED, 7), 0);
        EXPECT_REAL(tpr->v[16][2], 0);
        /* Older files store state A alone. */
        check_last_entry(&tpr->topology, HY_F_RESTRICTED_ANGLES, 1, (int[]){2, 3, 4},
                         (double[HY_MAX_PARAMETERS]){110, 50, 110, 50});
        hy_tpr_free(tpr);
    }
}

/* grompp cuts the bonds of a QM region in ways that no other input has. */
static void test_quantum_inputs_are_named(void **state)
{
    hy_tpr *cp2k = load_tpr(FIXTURE("cp2k.tpr"));
    hy_tpr *mimic = load_tpr(FIXTURE("mimic.tpr"));

    (void)state;
    assert_int_equal(cp2k->mdp.other_method_count, 1);
    assert_string_equal(cp2k->mdp.other_methods[0], "qmmm-cp2k-active");
    check_last_entry(&cp2k->topology, HY_F_CONNECTIONS, 6, (int[]){13, 15},
                     (double[HY_MAX_PARAMETERS]){0});
    assert_string_equal(hy_integrator_name(mimic->mdp.integrator), "mimic");
    check_last_entry(&mimic->topology, HY_F_CONNECTIONS, 3, (int[]){2, 3},
                     (double[HY_MAX_PARAMETERS]){0});
    hy_tpr_free(cp2k);
    hy_tpr_free(mimic);
}

static void check_old_pull(const hy_pull_options *pull)
{
    const hy_pull_coord *coord = &pull->coords[0];

    assert_int_equal(pull->coord_count, 1);
    assert_int_equal(pull->nstfout, 7);
    assert_int_equal(coord->type, HY_PULL_CONSTANT_FORCE);
    assert_int_equal(coord->geometry, HY_PULL_DIRECTION_PERIODIC);
    assert_int_equal(coord->group_count, 2);
    assert_int_equal(pull->groups[coord->groups[0]].atom_count, 7);
    assert_int_equal(pull->groups[coord->groups[1]].atoms[0], 16);
    assert_true(coord->dim[0] && !coord->dim[1] && coord->dim[2]);
    EXPECT_REAL(coord->vec[2], 1);
    EXPECT_REAL(coord->init, 0.5);
    EXPECT_REAL(coord->k, 100);
}

/* Expected values are those of data/old.mdp and make-fixtures. */
static void test_old_releases(void **state)
{
    static const char *const paths[] = {FIXTURE("4.6.tpr"), FIXTURE("5.0.tpr"), FIXTURE("5.1.tpr"),
                                        FIXTURE("2016.tpr")};
    static const hy_electric_field pulse = {0.125, 2, 3, 4}, wave = {0.125, 2, 0, 0};

    (void)state;
    for (size_t i = 0; i < HY_COUNT(paths); i++) {
        hy_tpr *tpr = load_tpr(paths[i]);
        const hy_mdp *mdp = &tpr->mdp;

        assert_int_equal(mdp->cutoff_scheme, HY_SCHEME_VERLET);
        assert_int_equal(mdp->other_method_count, 0);
        assert_int_equal(mdp->pme_order, 5);
        assert_int_equal(mdp->ld_seed, 1234);
        assert_int_equal(mdp->lincs_order, 6);
        EXPECT_REAL(mdp->tc_groups[1].ref_t, 310);
        EXPECT_REAL(mdp->wall_ewald_zfac, 2.5);
        assert_memory_equal(&mdp->electric_field[1], i < 3 ? &pulse : &wave, sizeof pulse);
        check_old_pull(&mdp->pulling);
        check_last_entry(&tpr->topology, HY_F_RB_DIHEDRALS, 1, (int[]){1, 2, 3, 4},
                         (double[]){1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6});
        check_last_entry(&tpr->topology, HY_F_SETTLE, 3, (int[]){13, 14, 15},
                         (double[HY_MAX_PARAMETERS]){0.1, 0.16});
        EXPECT_REAL(tpr->x[16][2], 1.5);
        hy_tpr_free(tpr);
    }
}

static void test_listing_is_that_of_gromacs(void **state)
{
    hy_tpr *tpr = load_tpr(FIXTURE("2026.tpr"));
    hy_bytes listing = {0};

    (void)state;
    HY_EXPECT_OK(hy_tpr_list_parameters(tpr, &listing, &err));
    expect_same_bytes(&listing, FIXTURE("2026-parameters.txt"));
    free(listing.data);
    hy_tpr_free(tpr);
}

static void test_modules_in_use_are_named(void **state)
{
    /* `text` is the first of its kind in the file; the byte that far into it is changed. */
    static const struct {
        const char *text;
        size_t offset;
        unsigned char byte;
        const char *method;
    } cases[] = {
        {"activeb", 0, 'x', "density-guided-simulation"}, /* No longer says that it is off. */
        {"nnpotO", 25, 1, "nnpot-active"},
        {"inactive", 0, 'x', "fmm-backend"},
        {"omega", 0, 'x', "electric-field"},
    };

    (void)state;
    for (size_t i = 0; i < HY_COUNT(cases); i++) {
        hy_bytes file = load_bytes(FIXTURE("2026.tpr"));
        hy_tpr *tpr;

        find_bytes(&file, cases[i].text, strlen(cases[i].text))[cases[i].offset] = cases[i].byte;
        HY_EXPECT_OK(hy_tpr_decode(file.data, file.size, &tpr, &err));
        assert_int_equal(tpr->mdp.other_method_count, 1);
        assert_string_equal(tpr->mdp.other_methods[0], cases[i].method);
        hy_tpr_free(tpr);
        free(file.data);
    }
}

static hy_status decode_and_validate(const hy_bytes *file, hy_error *err)
{
    hy_tpr *tpr;

    HY_TRY(hy_tpr_decode(file->data, file->size, &tpr, err));

    const hy_system system = hy_system_of_tpr(tpr);
    const hy_status status = hy_system_validate(&system, err);

    hy_tpr_free(tpr);
    return status;
}

static void test_bad_values_are_refused(void **state)
{
    /* The word that far into the first run of these four words is replaced. */
    static const struct {
        uint32_t words[4];
        size_t word;
        uint32_t value;
        const char *message;
    } cases[] = {
        {{4, 138, 29, 8}, 1, 139, "too new: it has format version 139 (VERSION 2026"},
        {{4, 138, 29, 8}, 1, 73, "too old"},
        {{4, 138, 29, 8}, 0, 6, "6 bytes"},
        {{20, 24, 25, 5}, 3, 0, "pme-order is 0"},
        {{20, 24, 25, 5}, 1, -1U, "PME grid"},
        {{1, 2, 3, 4}, 3, 7, "an atom of an interaction is 7, but must be from 0 to 6"},
        {{0x40400000, 0, 0, 0x3f000000}, 0, 0x7fc00000, "in the box is nan"},
        {{0x40400000, 0, 0, 0x3f000000}, 0, 0, "a side of the box is 0"},
    };

    (void)state;
    for (size_t i = 0; i < HY_COUNT(cases); i++) {
        hy_bytes file = load_bytes(FIXTURE("2026.tpr"));
        unsigned char wanted[16];

        for (size_t w = 0; w < 4; w++)
            hy_store_big_endian(wanted + 4 * w, cases[i].words[w]);
        hy_store_big_endian(find_bytes(&file, wanted, sizeof wanted) + 4 * cases[i].word,
                            cases[i].value);
        HY_EXPECT_ERROR(decode_and_validate(&file, &err), cases[i].message);
        free(file.data);
    }
}

static void test_wrong_and_cut_off_files(void **state)
{
    hy_tpr *tpr;

    (void)state;
    HY_EXPECT_ERROR(hy_tpr_read(FIXTURE("none.tpr"), &tpr, &err), "none.tpr: cannot open");
    HY_EXPECT_ERROR(hy_tpr_read(HY_FIXTURES, &tpr, &err), "data: cannot read");
    HY_EXPECT_ERROR(hy_tpr_read(FIXTURE("start.gro"), &tpr, &err), "not a GROMACS run input");
    HY_EXPECT_ERROR(hy_tpr_read("/dev/zero", &tpr, &err), "not a GROMACS run input");
    HY_EXPECT_ERROR(hy_tpr_read("/dev/null", &tpr, &err), "empty");
    for (size_t i = 0; i < HY_COUNT(runs); i++) {
        hy_bytes file = load_bytes(runs[i]);

        for (size_t size = 1; size < file.size - 3; size += 3)
            HY_EXPECT_ERROR(hy_tpr_decode(file.data, size, &tpr, &err), "cut off");
        free(file.data);
    }
}

/* Atoms scattered over periodic images return to their places, around each molecule's first. */
static void test_molecules_become_whole(void **state)
{
    hy_tpr *tpr = load_tpr(FIXTURE("2026.tpr"));
    uint64_t seed = 1;

    (void)state;
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        float x[FIXTURE_ATOMS][3];

        memcpy(x, tpr->x, sizeof x);
        for (int i = 0; i < FIXTURE_ATOMS; i++) {
            if (hy_topology_atom(&tpr->topology, i).molecule_first_atom == i)
                continue;
            for (int vector = 0; vector < dimensions; vector++) {
                const int images = (int)(hy_test_random(&seed) % 5) - 2;

                for (int d = 0; d < 3; d++)
                    x[i][d] += (float)(images * tpr->box[vector][d]);
            }
        }
        HY_EXPECT_OK(hy_make_molecules_whole(&tpr->topology, tpr->box, dimensions, x, &err));
        for (int i = 0; i < FIXTURE_ATOMS; i++)
            for (int d = 0; d < 3; d++)
                HY_EXPECT_NEAR("position", x[i][d], tpr->x[i][d], 2e-6);
    }
    hy_tpr_free(tpr);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_run_parameters),
        cmocka_unit_test(test_interactions),
        cmocka_unit_test(test_atoms_and_groups),
        cmocka_unit_test(test_special_methods_are_named),
        cmocka_unit_test(test_quantum_inputs_are_named),
        cmocka_unit_test(test_old_releases),
        cmocka_unit_test(test_listing_is_that_of_gromacs),
        cmocka_unit_test(test_modules_in_use_are_named),
        cmocka_unit_test(test_bad_values_are_refused),
        cmocka_unit_test(test_wrong_and_cut_off_files),
        cmocka_unit_test(test_molecules_become_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Expected values are from `gmx dump -cp`, or from the run's other files. */
#include "fixtures.h"
#include "formats/cpt_arrays.h"
#include "formats/encoder.h"
#include "formats/trajectory.h"
#include "import/tpr.h"

#include <fcntl.h>

static hy_system *load_system(const char *path)
{
    hy_refusals ignored = {""};
    hy_system *system = NULL;

    HY_EXPECT_OK(hy_import_tpr(path, &system, &ignored, &err));
    return system;
}

static hy_cpt *load_cpt(const char *path)
{
    hy_cpt *cpt;

    HY_EXPECT_OK(hy_cpt_read(path, &cpt, &err));
    return cpt;
}

static void check_state(const hy_cpt *cpt, const hy_frame *last)
{
    assert_true(cpt->step == 17 && cpt->kinetic.present);
    assert_true(cpt->energy.total_samples == 13 && cpt->energy.steps == 1);
    assert_true(cpt->lambda_state == 1 && cpt->lambda[HY_LAMBDA_BONDED] == 0.25F);
    /* The three versions' runs agree to about this. */
    HY_EXPECT_NEAR("xi", cpt->nose_hoover_xi[1], -4.76584e-4, 1e-6);
    HY_EXPECT_NEAR("kinetic energy", cpt->kinetic.half_step[1][2][2], 10.7020, 0.01);
    HY_EXPECT_NEAR("pull centre", cpt->pull_previous_com[8], 1.49620, 1e-4);
    for (int i = 0; i < FIXTURE_ATOMS; i++)
        for (int d = 0; d < 3; d++)
            HY_EXPECT_NEAR("position", cpt->x[i][d], last->x[i][d], 0.0006);
    HY_EXPECT_NEAR("velocity", cpt->v[16][1], last->v[16][1], 1e-4);
    assert_int_equal(cpt->file_count, 7);
    assert_non_null(strstr(cpt->files[0].name, ".log"));
}

static void test_gromacs_checkpoints(void **state)
{
    static const char *const paths[][2] = {{FIXTURE("2019.cpt"), FIXTURE("2019.tpr")},
                                           {FIXTURE("2022-double.cpt"), FIXTURE("2022-double.tpr")},
                                           {FIXTURE("2026.cpt"), FIXTURE("2026.tpr")}};
    static const double box_velocity[] = {2.45391e-5, 2.45375e-5, 2.43040e-5};
    hy_trajectory *gro;
    const hy_frame *last;

    (void)state;
    HY_EXPECT_OK(hy_trajectory_open(FIXTURE("2026.gro"), &gro, &err));
    HY_EXPECT_OK(hy_trajectory_next(gro, &last, &err));
    for (size_t i = 0; i < HY_COUNT(paths); i++) {
        hy_cpt *theirs = load_cpt(paths[i][0]);
        hy_system *system = load_system(paths[i][1]);
        hy_cpt *ours;

        check_state(theirs, last);
        HY_EXPECT_NEAR("box velocity", theirs->box_v[2][2], box_velocity[i], 1e-10);
        HY_EXPECT_OK(hy_cpt_check_match(theirs, system, &err));
        HY_EXPECT_OK(hy_cpt_create(system, &ours, &err));
        assert_int_equal(ours->entries, theirs->entries);
        assert_int_equal(ours->version, HY_MIN(theirs->version, 22));
        assert_memory_equal(ours->lambda, theirs->lambda, sizeof ours->lambda);
        hy_cpt_free(ours);
        hy_cpt_free(theirs);
        hy_system_free(system);
    }
    hy_trajectory_close(gro);
}

static void test_encoding_is_as_gromacs_writes_it(void **state)
{
    static const char counts[] = {0, 0, 0, FIXTURE_ATOMS, 0, 0, 0, 2}; /* After the host's name. */
    static const char undefined[] = "\xf8\0\0\0\0\0\0";
    hy_cpt *cpt = load_cpt(FIXTURE("2026.cpt"));
    hy_bytes theirs = load_bytes(FIXTURE("2026.cpt"));
    hy_bytes ours = {0};

    (void)state;
    for (int d = 0; d < 3; d++) /* The centre of the empty pull group, for which we write 0. */
        memset(find_bytes(&theirs, undefined, sizeof undefined - 1) - 1, 0, 8);
    HY_EXPECT_OK(hy_cpt_encode(cpt, &ours, &err));
    const unsigned char *got = find_bytes(&ours, counts, sizeof counts);
    const unsigned char *expected = find_bytes(&theirs, counts, sizeof counts);

    assert_int_equal(ours.data + ours.size - got, theirs.data + theirs.size - expected);
    assert_memory_equal(got, expected, (size_t)(ours.data + ours.size - got));
    free(ours.data);
    free(theirs.data);
    hy_cpt_free(cpt);
}

static void test_round_trip_in_every_version(void **state)
{
    hy_system *system = load_system(FIXTURE("2026.tpr"));
    hy_cpt_file log = {.name = "run.log", .size = INT64_C(5) << 32, .checksum_size = -1};
    hy_bytes file = {0};
    hy_cpt *cpt;

    (void)state;
    HY_EXPECT_OK(hy_cpt_create(system, &cpt, &err));
    cpt->step = (INT64_C(3) << 40) + 50;
    HY_EXPECT_OK(hy_energy_sums_init(&cpt->energy, 1, cpt->step - 50, &err));
    hy_energy_sums_add(&cpt->energy, cpt->step - 50, (double[]){0.1});
    cpt->x[16][2] = 0.3F;
    cpt->files = &log;
    cpt->file_count = 1;
    for (cpt->version = 17; cpt->version <= 23; cpt->version++, file.size = 0) {
        hy_cpt *got;

        HY_EXPECT_OK(hy_cpt_encode(cpt, &file, &err));
        HY_EXPECT_OK(hy_cpt_decode(file.data, file.size, &got, &err));
        HY_EXPECT_OK(hy_cpt_check_match(got, system, &err));
        assert_true(got->step == cpt->step && got->x[16][2] == 0.3F && !got->kinetic.present);
        assert_true(got->energy.steps == 50 && got->energy.sum[0] == 0.1);
        assert_int_equal(got->files[0].size, log.size);
        hy_cpt_free(got);
    }
    cpt->v[3][0] = NAN;
    HY_EXPECT_ERROR(hy_cpt_encode(cpt, &file, &err), "velocities is not finite");
    assert_int_equal(file.size, 0);
    hy_energy_sums_release(&cpt->energy);
    hy_cpt_free(cpt);
    hy_system_free(system);
    free(file.data);
}

/* They need the tree of modules, which the format of 2019 lacks. */
static void test_arrays_without_a_place(void **state)
{
    float floats[] = {0.1F, -3e30F};
    double doubles[] = {0.1};
    int32_t ints[] = {INT32_MIN, 7, INT32_MAX};
    int64_t longs[] = {INT64_MAX - 1, -1};
    const hy_array given[] = {{"some floats", HY_FLOATS, HY_COUNT(floats), floats},
                              {"a double", HY_DOUBLES, HY_COUNT(doubles), doubles},
                              {"ints", HY_INTS, HY_COUNT(ints), ints},
                              {"longs", HY_LONGS, HY_COUNT(longs), longs}};
    hy_cpt *cpt = load_cpt(FIXTURE("2019.cpt"));
    hy_array found[HY_CPT_MAX_ARRAYS];
    hy_bytes bytes = {0};
    hy_cpt *again;

    (void)state;
    HY_EXPECT_OK(hy_cpt_put_arrays(cpt, given, HY_COUNT(given), &err));
    HY_EXPECT_OK(hy_cpt_encode(cpt, &bytes, &err));
    HY_EXPECT_OK(hy_cpt_decode(bytes.data, bytes.size, &again, &err));
    assert_int_equal(again->version, 21);

    const int count = hy_cpt_get_arrays(again, found);

    for (const hy_array *a = given; a < given + HY_COUNT(given); a++) {
        const hy_array *read = hy_find_array(found, count, a->name);
        int64_t values[3];

        assert_true(read && read->count == a->count);
        hy_copy_array(&(hy_array){a->name, a->type, a->count, values}, read);
        assert_memory_equal(values, a->values, hy_array_bytes(a));
    }
    free(bytes.data);
    hy_cpt_free(again);
    hy_cpt_free(cpt);
}

static void test_checksums_match_gromacs(void **state)
{
    hy_cpt *cpt = load_cpt(FIXTURE("2026.cpt"));
    const hy_cpt_file *theirs = &cpt->files[5];
    hy_cpt_file ours = {.name = theirs->name, .size = theirs->size};
    const int descriptor = open(FIXTURE("2026.edr"), O_RDONLY | O_CLOEXEC);

    (void)state;
    HY_EXPECT_OK(hy_cpt_checksum_file(descriptor, &ours, &err));
    assert_int_equal(ours.checksum_size, theirs->checksum_size);
    assert_memory_equal(ours.checksum, theirs->checksum, sizeof ours.checksum);
    ours.size = 1 << 30;
    HY_EXPECT_ERROR(hy_cpt_checksum_file(descriptor, &ours, &err), "2026.edr is shorter");
    close(descriptor);
    hy_cpt_free(cpt);
}

static void test_mismatches_are_named(void **state)
{
    hy_cpt *cpt = load_cpt(FIXTURE("2026.cpt"));
    hy_system *system = load_system(FIXTURE("2026.tpr"));

    (void)state;
    /* Each change is found before those above it. */
    system->hamiltonian.pull.group_count = 4;
    HY_EXPECT_ERROR(hy_cpt_check_match(cpt, system, &err), "3 pull groups, and the run input 4");
    system->protocol.thermostat.type = HY_TCOUPL_V_RESCALE;
    HY_EXPECT_ERROR(hy_cpt_check_match(cpt, system, &err), "has the Nose-Hoover variables");
    system->protocol.integrator = HY_INTEGRATOR_SD;
    HY_EXPECT_ERROR(hy_cpt_check_match(cpt, system, &err), "integrator md, and the run input sd");
    system->protocol.thermostat.group_count = 1;
    HY_EXPECT_ERROR(hy_cpt_check_match(cpt, system, &err), "2 temperature groups");
    system->topology.atom_count = 18;
    HY_EXPECT_ERROR(hy_cpt_check_match(cpt, system, &err), "17 atoms, and the run input 18");
    hy_cpt_free(cpt);
    hy_system_free(system);
}

static void test_bad_checkpoints(void **state)
{
    /* The word that far after the state's flags is replaced. */
    static const struct {
        size_t word;
        uint32_t value;
        const char *message;
    } cases[] = {{0, 0x510401bf, "modified GROMACS"},
                 {2, 0x10ff, "unknown energy flags"},
                 {6, 1, "flags are 0x1"},
                 {8, 1, "modular simulator"},
                 {11, 0x7fc00000, "in the state is nan"}};
    hy_cpt *cpt;

    (void)state;
    for (size_t i = 0; i < HY_COUNT(cases); i++) {
        hy_bytes file = load_bytes(FIXTURE("2026.cpt"));

        hy_store_big_endian(find_bytes(&file, "\x11\x04\x01\xbf", 4) + 4 * cases[i].word,
                            cases[i].value);
        HY_EXPECT_ERROR(hy_cpt_decode(file.data, file.size, &cpt, &err), cases[i].message);
        free(file.data);
    }
    hy_bytes file = load_bytes(FIXTURE("2026.cpt"));

    for (size_t size = 1; size < file.size; size++)
        HY_EXPECT_ERROR(hy_cpt_decode(file.data, size, &cpt, &err), "cut off");
    find_bytes(&file, "\0\0\0\x17\0\0\0\0", 8)[3] = 24;
    HY_EXPECT_ERROR(hy_cpt_decode(file.data, file.size, &cpt, &err), "too new");
    HY_EXPECT_ERROR(hy_cpt_read(FIXTURE("2026.tpr"), &cpt, &err), "2026.tpr: not a GROMACS check");
    free(file.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_gromacs_checkpoints),
        cmocka_unit_test(test_encoding_is_as_gromacs_writes_it),
        cmocka_unit_test(test_round_trip_in_every_version),
        cmocka_unit_test(test_arrays_without_a_place),
        cmocka_unit_test(test_checksums_match_gromacs),
        cmocka_unit_test(test_mismatches_are_named),
        cmocka_unit_test(test_bad_checkpoints),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

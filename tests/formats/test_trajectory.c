/* The decoders are checked against GROMACS's files, and the encoders against those or the decoders.
 */
#include "frames.h"

/* One run, in three encodings. */
static void test_gromacs_trajectories_agree(void **state)
{
    hy_trajectory *single = open_trajectory(FIXTURE("2026.trr"));
    hy_trajectory *twice = open_trajectory(FIXTURE("2022-double.trr"));
    hy_trajectory *compressed = open_trajectory(FIXTURE("2026.xtc"));
    hy_bytes again = {0};

    (void)state;
    for (int step = 5; step <= 15; step += 5) {
        const hy_frame *frame = expect_frame(single);
        const hy_frame *precise = expect_frame(twice);
        const hy_frame *rounded = expect_frame(compressed);

        assert_true(frame->step == step && precise->step == step && rounded->step == step);
        assert_true(frame->v && (frame->f != NULL) == (step == 10) && !rounded->v);
        HY_EXPECT_NEAR("time", rounded->time, 0.001 * step, 1e-9);
        HY_EXPECT_NEAR("box", rounded->box[2][0], -0.75, 1e-5);
        HY_EXPECT_NEAR("the ion's height", frame->x[16][2], 1.5, 0.005);
        expect_vectors(precise->x, frame->x, FIXTURE_ATOMS, 1e-4);
        expect_vectors(rounded->x, frame->x, FIXTURE_ATOMS, 0.0005);
        HY_EXPECT_OK(hy_trr_encode(frame, &again, &err));
    }
    assert_true(!next_frame(single) && !next_frame(twice) && !next_frame(compressed));
    assert_false(hy_trajectory_is_cut_off(compressed));
    expect_same_bytes(&again, FIXTURE("2026.trr"));
    free(again.data);
    hy_trajectory_close(single);
    hy_trajectory_close(twice);
    hy_trajectory_close(compressed);
}

/* Chains of random length, with bonds and a box of the given sizes. */
static void scatter(float (*x)[3], int count, double bond, double box, uint64_t *seed)
{
    for (int i = 0; i < count; i++) {
        const bool starts_chain = i == 0 || hy_test_random(seed) % 6 == 0;
        const double length = i / 3000 % 2 ? 4 * bond : bond; /* So that the step size must move. */

        for (int d = 0; d < 3; d++)
            x[i][d] = (float)(starts_chain ? hy_test_uniform(seed, -box, box)
                                           : x[i - 1][d] + hy_test_uniform(seed, -length, length));
    }
}

static void test_xtc_round_trip(void **state)
{
    static const struct {
        int count;
        double bond, box, precision;
    } cases[] = {{0, 0.1, 3, 1000},     {9, 0.1, 3, 1000},      {10, 0.1, 3, 1000},
                 {11, 0, 0, 1000},      {500, 0, 3, 1000},      {40000, 0.1, 5, 1000},
                 {7000, 0.1, 5, 10},    {7000, 0.1, 5, 1e6},    {700, 0.1, 8000, 1000},
                 {700, 0.1, 5e5, 1000}, {700, 5000, 4e5, 1000}, {700, 3, 3, 1000}};
    uint64_t seed = 2;

    (void)state;
    for (size_t c = 0; c < HY_COUNT(cases); c++) {
        hy_frame frame = {
            .atom_count = cases[c].count, .step = (INT64_C(1) << 32) + 7, .time = 2.5};
        hy_bytes file = {0};

        HY_EXPECT_OK(HY_NEW(&frame.x, (size_t)frame.atom_count, &err));
        scatter(frame.x, frame.atom_count, cases[c].bond, cases[c].box, &seed);
        for (int copy = 0; copy < 3; copy++)
            HY_EXPECT_OK(hy_xtc_encode(&frame, cases[c].precision, &file, &err));
        hy_trajectory *trajectory = open_bytes(".xtc", file.data, file.size - 1);

        for (int copy = 0; copy < 2; copy++) {
            const hy_frame *got = expect_frame(trajectory);

            assert_int_equal(got->atom_count, frame.atom_count);
            assert_int_equal(got->step, 7);
            expect_vectors(got->x, frame.x, frame.atom_count, 0.5 / cases[c].precision);
        }
        assert_null(next_frame(trajectory));
        assert_true(hy_trajectory_is_cut_off(trajectory));
        hy_trajectory_close(trajectory);
        free(file.data);
        free(frame.x);
    }
}

static void test_values_that_do_not_fit(void **state)
{
    hy_tpr *tpr = load_tpr(FIXTURE("2026.tpr"));
    const hy_frame frame = {.atom_count = FIXTURE_ATOMS, .x = tpr->x, .v = tpr->v};
    const float values[] = {NAN, -INFINITY, 2e9F};
    hy_bytes out = {0};

    (void)state;
    HY_EXPECT_ERROR(hy_xtc_encode(&frame, 0, &out, &err), "compressed-x-precision is 0");
    tpr->v[3][0] = NAN;
    HY_EXPECT_ERROR(hy_gro_encode(&frame, &tpr->topology, "", &out, &err), "velocity of atom 4");
    for (size_t i = 0; i < HY_COUNT(values); i++) {
        tpr->x[2][1] = values[i];
        HY_EXPECT_ERROR(hy_xtc_encode(&frame, 1000, &out, &err), "atom 3 ");
        HY_EXPECT_ERROR(hy_gro_encode(&frame, &tpr->topology, "", &out, &err),
                        "position of atom 3");
        assert_int_equal(out.size, 0);
    }
    free(out.data);
    hy_tpr_free(tpr);
}

static void test_wide_velocities_keep_their_columns(void **state)
{
    hy_tpr *tpr = load_tpr(FIXTURE("2026.tpr"));
    const hy_frame frame = {.atom_count = FIXTURE_ATOMS, .x = tpr->x, .v = tpr->v};
    const float wide[2][3] = {{-125.96412F, 1000.0001F, -99.99997F},
                              {-4321987, 87654320.0F, -3.2e12F}};
    const float shown[2][3] = {{-125.964F, 1000, -100}, {-4321987, 87654320.0F, -3e12F}};
    hy_bytes file = {0};

    (void)state;
    memcpy(tpr->v, wide, sizeof wide);
    HY_EXPECT_OK(hy_gro_encode(&frame, &tpr->topology, "", &file, &err));
    hy_trajectory *gro = open_bytes(".gro", file.data, file.size);

    assert_memory_equal(expect_frame(gro)->v, shown, sizeof shown);
    hy_trajectory_close(gro);
    free(file.data);
    hy_tpr_free(tpr);
}

static void test_gro_is_as_gromacs_writes_it(void **state)
{
    hy_tpr *tpr = load_tpr(FIXTURE("2026.tpr"));
    hy_trajectory *gro = open_trajectory(FIXTURE("2026.gro"));
    hy_bytes again = {0};

    (void)state;
    HY_EXPECT_OK(hy_gro_encode(expect_frame(gro), &tpr->topology, "Fixture", &again, &err));
    expect_same_bytes(&again, FIXTURE("2026.gro"));
    free(again.data);
    hy_trajectory_close(gro);
    hy_tpr_free(tpr);
}

/* Many ions: the numbers wrap, and printf gives the expected digits, ties included. */
static void test_gro_of_a_large_system(void **state)
{
    enum { COUNT = 100010 };
    hy_tpr *tpr = load_tpr(FIXTURE("2026.tpr"));
    hy_topology top = tpr->topology;
    hy_molecule_block ions = {.type = top.blocks[2].type, .molecule_count = COUNT};
    hy_frame frame = {.atom_count = COUNT};
    hy_bytes file = {0};
    uint64_t seed = 3;

    (void)state;
    top.blocks = &ions;
    top.block_count = 1;
    top.atom_count = COUNT;
    hy_topology_number_residues(&top);
    HY_EXPECT_OK(HY_NEW(&frame.x, COUNT, &err));
    for (int i = 0; i < COUNT; i++) {
        frame.x[i][0] = (float)hy_test_uniform(&seed, -999, 9999);
        frame.x[i][1] = (float)hy_test_uniform(&seed, -0.002, 0.002);
        frame.x[i][2] = (float)(i % 4096) / 16;
    }
    HY_EXPECT_OK(hy_gro_encode(&frame, &top, "two\nlines", &file, &err));
    const char *text = (const char *)file.data;

    assert_memory_equal(text, "two lines\n100010\n", 17);
    for (int i = 0; i < COUNT; i++) {
        char line[128];

        (void)snprintf(line, sizeof line, "%5dION    ION%5d%8.3f%8.3f%8.3f\n", (i + 9) % 100000,
                       (i + 1) % 100000, frame.x[i][0], frame.x[i][1], frame.x[i][2]);
        assert_memory_equal(text + 17 + 45 * (size_t)i, line, 45);
    }
    hy_trajectory *trajectory = open_bytes(".gro", file.data, file.size);

    expect_vectors(expect_frame(trajectory)->x, frame.x, COUNT, 0.00051);
    hy_trajectory_close(trajectory);
    free(file.data);
    free(frame.x);
    hy_tpr_free(tpr);
}

static void test_gro_as_users_save_it(void **state)
{
    static const char *const files[] = {
        "a t= 2.5\n1\n    1A        B    1   1.000-222.000   3.000\n4 5 6\n",
        "a t= 2.5\r\n 1 \r\n    1A        B    1   1.000-222.000   3.000  \r\n4 5 6\r\n\r\n \r\n",
        "t=2.5\r1\r    1A        B    1   1.000-222.000   3.000\r\t4.0\t5e0 6",
        "a t= 2.5\n1\n    1A        B    1   1.00000-222.00000   3.00000\n4 5 6 0 0 0 0 0 0\n",
    };

    (void)state;
    for (size_t i = 0; i < HY_COUNT(files); i++) {
        hy_trajectory *gro = open_bytes(".GRO", files[i], strlen(files[i]));
        const hy_frame *frame = expect_frame(gro);

        expect_vectors(frame->x, (float[][3]){{1, -222, 3}}, 1, 0);
        assert_true(!frame->v && frame->time == 2.5 && frame->box[1][1] == 5);
        assert_null(next_frame(gro));
        assert_false(hy_trajectory_is_cut_off(gro));
        hy_trajectory_close(gro);
    }
}

static void test_bad_trajectories(void **state)
{
    static const char *const files[][2] = {
        {"a\nmany\n", "atom count"},
        {"a\n2\n    1A        B    1   1.000   2.000   3.000\n4 5 6\n", "atom 2 of 2"},
        {"a\n1\n    1A        B    1   1.000   2.000     nan\n4 5 6\n", "atom 1 of 1"},
        {"a\n1\n    1A        B    1   1.000   2.000   3.000\n4 5\n", "the box"},
    };
    hy_trajectory *trajectory;
    const hy_frame *frame;

    (void)state;
    for (size_t i = 0; i < HY_COUNT(files); i++) {
        trajectory = open_bytes(".gro", files[i][0], strlen(files[i][0]));
        HY_EXPECT_ERROR(hy_trajectory_next(trajectory, &frame, &err), files[i][1]);
        hy_trajectory_close(trajectory);
    }
    HY_EXPECT_ERROR(hy_trajectory_open("a.tng", &trajectory, &err), "a.tng: only .xtc");
    HY_EXPECT_ERROR(hy_trajectory_open(FIXTURE("none.xtc"), &trajectory, &err),
                    "none.xtc: cannot open");
    hy_bytes xtc = load_bytes(FIXTURE("2026.xtc"));

    memset(xtc.data + xtc.size / 2, 0, xtc.size - xtc.size / 2); /* As after a crash. */
    trajectory = open_bytes(".xtc", xtc.data, xtc.size);
    expect_frame(trajectory);
    HY_EXPECT_ERROR(hy_trajectory_next(trajectory, &frame, &err), ".xtc: the file is damaged");
    hy_trajectory_close(trajectory);
    free(xtc.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_gromacs_trajectories_agree),
        cmocka_unit_test(test_xtc_round_trip),
        cmocka_unit_test(test_values_that_do_not_fit),
        cmocka_unit_test(test_wide_velocities_keep_their_columns),
        cmocka_unit_test(test_gro_is_as_gromacs_writes_it),
        cmocka_unit_test(test_gro_of_a_large_system),
        cmocka_unit_test(test_gro_as_users_save_it),
        cmocka_unit_test(test_bad_trajectories),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

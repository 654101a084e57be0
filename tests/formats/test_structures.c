/* .pdb and .g96 files: against those that GROMACS made of the same frames, and as other programs
 * and people save them. */
#include "frames.h"

#define ATOM_LINE "ATOM      1  C1  ONE     7      10.000-222.000  30.000  1.00  0.00           C"
#define CELL_LINE "CRYST1   40.000   50.000   60.000  90.00  90.00  90.00 P 1           1"

static void test_written_as_by_gromacs(void **state)
{
    static const char *const paths[] = {FIXTURE("start.pdb"), FIXTURE("start.g96")};
    hy_tpr *tpr = load_tpr(FIXTURE("2026.tpr"));
    hy_frame frame = {.atom_count = FIXTURE_ATOMS, .x = tpr->x, .v = tpr->v};
    hy_bytes file = {0};

    (void)state;
    for (int i = 0; i < 9; i++)
        frame.box[i / 3][i % 3] = (float)tpr->box[i / 3][i % 3];
    for (size_t i = 0; i < HY_COUNT(paths); i++) {
        HY_EXPECT_OK(hy_structure_encode(paths[i], &frame, &tpr->topology, &file, &err));
        expect_same_bytes(&file, paths[i]);
        file.size = 0;
    }
    tpr->x[2][1] = -1e6F;
    HY_EXPECT_ERROR(hy_structure_encode("a.PDB", &frame, &tpr->topology, &file, &err),
                    "position of atom 3");
    HY_EXPECT_ERROR(hy_structure_encode("a.esp", &frame, &tpr->topology, &file, &err), "only .gro");
    assert_int_equal(file.size, 0);
    free(file.data);
    hy_tpr_free(tpr);
}

static void test_gromacs_frames_agree_with_the_trr(void **state)
{
    static const struct {
        const char *path;
        double position, box; /* Tolerances in nm. A cell's angles are rounded to 0.01 degrees. */
    } cases[] = {{FIXTURE("2026.pdb"), 5.1e-5, 4e-4}, {FIXTURE("2026.g96"), 1e-9, 1e-9}};

    (void)state;
    for (size_t c = 0; c < HY_COUNT(cases); c++) {
        hy_trajectory *trr = open_trajectory(FIXTURE("2026.trr"));
        hy_trajectory *text = open_trajectory(cases[c].path);

        for (const hy_frame *exact; (exact = next_frame(trr));) {
            const hy_frame *frame = expect_frame(text);

            assert_int_equal(frame->atom_count, FIXTURE_ATOMS);
            assert_int_equal(frame->step, exact->step);
            HY_EXPECT_NEAR("time", frame->time, exact->time, 1e-8);
            expect_vectors(frame->x, exact->x, FIXTURE_ATOMS, cases[c].position);
            expect_vectors((float(*)[3])frame->box, (float(*)[3])exact->box, 3, cases[c].box);
            assert_int_equal(frame->v != NULL, c == 1);
            if (frame->v)
                expect_vectors(frame->v, exact->v, FIXTURE_ATOMS, 1e-9);
        }
        assert_null(next_frame(text));
        assert_false(hy_trajectory_is_cut_off(text));
        hy_trajectory_close(text);
        hy_trajectory_close(trr);
    }
}

static void test_as_others_save_them(void **state)
{
    static const struct {
        const char *extension;
        int frames;
        bool cut_off;
        const char *text;
    } files[] = {
        {".pdb", 1, false, CELL_LINE "\n" ATOM_LINE},
        {".PDB", 1, false, "\xef\xbb\xbf" CELL_LINE "\r\n\r\n  " ATOM_LINE "\r\nend\r\n\r\n"},
        {".pdb", 2, false, CELL_LINE "\r" ATOM_LINE "\rEND\r" ATOM_LINE "\rEND\r"},
        {".pdb", 2, false, CELL_LINE "\nMODEL 1\n" ATOM_LINE "\nMODEL 2\n" ATOM_LINE "\n"},
        {".pdb", 1, false, CELL_LINE "\nMODEL 1\n" ATOM_LINE "\nENDMDL\nCONECT    1\nEND\n"},
        {".pdb", 1, false,
         CELL_LINE "\nHETATMA0000  C1  ONE A   7      10.000-222.000  30.000\nANISOU    1\n"},
        {".pdb", 1, true, CELL_LINE "\n" ATOM_LINE "\nENDMDL\nATOM      1  C1  ONE     7      10."},
        {".g96", 1, false, "POSITIONRED\n1 -22.2 3 # one\nEND\nBOX\n4 5 6\nEND"},
        {".g96", 1, false,
         "\xef\xbb\xbfTITLE\r\nPOSITION\r\n\r\nEND\r\nposition \r\n# note\r\n7 ONE C1 1\t1e0 -22.2 "
         "3\r\n"
         "end\r\nLATTICESHIFTS\r\n0 0 0\r\nEND\r\nBOX\r\n4 5 6 0 0 0 0 0 0\r\nEND\r\n# end\r\n"},
        {".g96", 1, true, "BOX\n4 5 6\nEND\nPOSITIONRED\n1 -22.2 3\nEND\nPOSITIONRED\n1 -2"},
    };

    (void)state;
    for (size_t i = 0; i < HY_COUNT(files); i++) {
        hy_trajectory *file = open_bytes(files[i].extension, files[i].text, strlen(files[i].text));

        for (int f = 0; f < files[i].frames; f++) {
            const hy_frame *frame = expect_frame(file);

            assert_int_equal(frame->atom_count, 1);
            expect_vectors(frame->x, (float[][3]){{1, -22.2F, 3}}, 1, 0);
            expect_vectors((float(*)[3])frame->box, (float[][3]){{4}, {0, 5}, {0, 0, 6}}, 3, 0);
        }
        assert_null(next_frame(file));
        assert_int_equal(hy_trajectory_is_cut_off(file), files[i].cut_off);
        hy_trajectory_close(file);
    }
}

static void test_ambiguous_files_are_refused(void **state)
{
    static const char *const files[][3] = {
        {".pdb", "ATOM 1 C1 ONE 7 10.000 20.000 30.000 1.00 0.00 C\n", "atom 1 lacks a position"},
        {".pdb", "ATOM       1  C1  ONE     7      10.001  20.002  30.003\n", "columns 31 to 54"},
        {".pdb", "ATOM      1  C1  ONE     7      10,000  20,000  30,000\n", "columns 31 to 54"},
        {".pdb", "CRYST1 40.0 50.0 60.0 90 90 90\n" ATOM_LINE, "CRYST1 should have"},
        {".pdb", "CRYST1   40.000   50.000   60.000  10.00  90.00  40.00\n" ATOM_LINE, "CRYST1"},
        {".g96", "POSITION\n7 ONE C1 1 1.0 2.0\nEND\n", "atom 1 lacks the three numbers"},
        {".g96", "POSITIONRED\n1 2 3\nEND\nVELOCITYRED\nEND\n", "0 velocities follow 1 positions"},
        {".g96", "POSITIONRED\n1 2 3\nEND\nBOX\n4 5\nEND\n", "3 or 9 numbers"},
        {".g96", "TIMESTEP\n5\nEND\n", "a step and a time"},
        {".g96", "1.0 2.0 3.0\nEND\n", "should start with a keyword"},
    };
    const hy_frame *frame;

    (void)state;
    for (size_t i = 0; i < HY_COUNT(files); i++) {
        hy_trajectory *file = open_bytes(files[i][0], files[i][1], strlen(files[i][1]));

        HY_EXPECT_ERROR(hy_trajectory_next(file, &frame, &err), files[i][2]);
        hy_trajectory_close(file);
    }
    hy_trajectory *wide = open_bytes(".pdb", "A\0T\0O\0M\0\n\0", 10);

    HY_EXPECT_ERROR(hy_trajectory_next(wide, &frame, &err), "UTF-16");
    hy_trajectory_close(wide);
}

/* Frames that straddle the reader's buffer, which starts at 64 kB. */
static void test_long_files(void **state)
{
    enum { COPIES = 100 };
    static const char *const extensions[] = {".pdb", ".g96"};
    static const char *const paths[] = {FIXTURE("start.pdb"), FIXTURE("start.g96")};

    (void)state;
    for (size_t i = 0; i < HY_COUNT(paths); i++) {
        hy_bytes one = load_bytes(paths[i]), all = {0};

        HY_EXPECT_OK(hy_bytes_reserve(&all, COPIES * one.size, &err));
        for (; all.size < COPIES * one.size; all.size += one.size)
            memcpy(all.data + all.size, one.data, one.size);
        hy_trajectory *file = open_bytes(extensions[i], all.data, all.size);

        for (int copy = 0; copy < COPIES; copy++) {
            const hy_frame *frame = expect_frame(file);

            assert_true(frame->atom_count == FIXTURE_ATOMS && frame->box[0][0] == 3);
        }
        assert_null(next_frame(file));
        hy_trajectory_close(file);
        free(one.data);
        free(all.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_written_as_by_gromacs),
        cmocka_unit_test(test_gromacs_frames_agree_with_the_trr),
        cmocka_unit_test(test_as_others_save_them),
        cmocka_unit_test(test_ambiguous_files_are_refused),
        cmocka_unit_test(test_long_files),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

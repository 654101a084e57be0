#include "fixtures.h"
#include "formats/edr.h"

static hy_edr *open_edr(const char *path)
{
    hy_edr *edr;

    HY_EXPECT_OK(hy_edr_open(path, &edr, &err));
    return edr;
}

static hy_edr *open_bytes(const void *data, size_t size)
{
    const scratch_file file = save_scratch(".edr", data, size);
    hy_edr *edr = open_edr(file.path);

    unlink(file.path);
    return edr;
}

static const hy_edr_frame *next_frame(hy_edr *edr)
{
    const hy_edr_frame *frame;

    HY_EXPECT_OK(hy_edr_next(edr, &frame, &err));
    return frame;
}

static int find_term(const hy_edr *edr, const char *name)
{
    int count;
    const hy_edr_term *terms = hy_edr_terms(edr, &count);

    for (int i = 0; i < count; i++)
        if (strcmp(terms[i].name, name) == 0)
            return i;
    HY_TEST_FAIL("no term %s", name);
}

static void test_averages_match_gmx_energy(void **state)
{
    static const struct {
        const char *path;
        double potential;
    } cases[] = {{FIXTURE("2019.edr"), 8.80069},
                 {FIXTURE("2022-double.edr"), 8.80133},
                 {FIXTURE("2026.edr"), 8.80003}};

    (void)state;
    for (size_t c = 0; c < HY_COUNT(cases); c++) {
        hy_edr *edr = open_edr(cases[c].path);
        const int term = find_term(edr, "Potential");
        double sum = 0;
        int samples = 0;

        /* gmx energy counts the first frame as a single sample. */
        for (const hy_edr_frame *frame; (frame = next_frame(edr));) {
            sum += samples == 0 ? frame->values[term] : frame->sum[term];
            samples += samples == 0 ? 1 : frame->samples;
        }
        assert_int_equal(samples, 13);
        HY_EXPECT_NEAR("mean", sum / samples, cases[c].potential, 1e-5);
        assert_false(hy_edr_is_cut_off(edr));
        hy_edr_close(edr);
    }
}

/* Encodes a run's samples with a frame every five steps, restarting on the way. */
static hy_bytes encode_every_fifth_step(void)
{
    hy_edr *samples = open_edr(FIXTURE("every-step.edr"));
    hy_energy_sums sums;
    hy_bytes out = {0};
    int count;
    const hy_edr_term *terms = hy_edr_terms(samples, &count);

    HY_EXPECT_OK(hy_edr_encode_header(terms, count, &out, &err));
    HY_EXPECT_OK(hy_energy_sums_init(&sums, count, 4, &err));
    for (const hy_edr_frame *frame; (frame = next_frame(samples));) {
        if (frame->step == 13) {
            hy_energy_sums saved = sums;

            HY_EXPECT_OK(hy_energy_sums_init(&sums, count, 0, &err));
            assert_true(hy_energy_sums_restore(&sums, &saved));
            hy_energy_sums_release(&saved);
        }
        hy_energy_sums_add(&sums, frame->step, frame->values);
        if (frame->step % 5 == 0 || frame->step == 17)
            HY_EXPECT_OK(hy_edr_encode_frame(&sums, frame->step, frame->time, 0.001, frame->values,
                                             &out, &err));
    }
    assert_true(sums.total_samples == 14 && sums.total_steps == 14);
    hy_energy_sums_release(&sums);
    hy_edr_close(samples);
    return out;
}

static void test_encoding_is_as_gromacs_writes_it(void **state)
{
    hy_bytes ours = encode_every_fifth_step();
    hy_bytes theirs = load_bytes(FIXTURE("2026.edr"));
    hy_edr *got = open_bytes(ours.data, ours.size);
    hy_edr *expected = open_edr(FIXTURE("2026.edr"));
    int count;

    (void)state;
    hy_edr_terms(expected, &count);
    assert_int_equal(ours.size, theirs.size);
    /* Up to the end of the first frame's header, which is 72 bytes. */
    assert_memory_equal(ours.data, theirs.data,
                        (size_t)(find_bytes(&theirs, "\xd0\x95\x02\xf9", 4) - theirs.data) + 72);
    for (const hy_edr_frame *a, *b; (a = next_frame(got)) && (b = next_frame(expected));) {
        assert_true(a->step == b->step && a->steps == b->steps && a->samples == b->samples);
        for (int i = 0; i < count; i++) {
            /* GROMACS rounds each sample's distance from the sum to single precision. */
            const double blur = 1e-6 * fabs(b->sum[i]);

            HY_EXPECT_NEAR("value", a->values[i], b->values[i], 0);
            if (i == find_term(expected, "Constr. rmsd")) /* GROMACS does not sum this one. */
                continue;
            HY_EXPECT_NEAR("sum", a->sum[i], b->sum[i], blur);
            HY_EXPECT_NEAR("deviation", sqrt(a->squared_deviation[i]),
                           sqrt(b->squared_deviation[i]),
                           blur + 1e-6 * sqrt(b->squared_deviation[i]));
        }
    }
    hy_edr_close(got);
    hy_edr_close(expected);
    free(ours.data);
    free(theirs.data);
}

static void test_sums_of_other_terms_are_dropped(void **state)
{
    hy_energy_sums sums;
    hy_energy_sums other;

    (void)state;
    HY_EXPECT_OK(hy_energy_sums_init(&sums, 1, 0, &err));
    HY_EXPECT_OK(hy_energy_sums_init(&other, 2, 0, &err));
    hy_energy_sums_add(&other, 100, (double[]){1, 2});
    assert_false(hy_energy_sums_restore(&sums, &other));
    assert_true(sums.next_step == 101 && sums.total_samples == 0 && sums.sum[0] == 0);
    hy_energy_sums_release(&sums);
    hy_energy_sums_release(&other);
}

static void test_file_still_being_written(void **state)
{
    hy_bytes file = load_bytes(FIXTURE("every-step.edr"));
    const size_t header = (size_t)(find_bytes(&file, "\xd0\x95\x02\xf9", 4) - file.data);
    int most = 0;
    int whole = 0;

    (void)state;
    for (size_t size = header; size <= file.size; size += 4) {
        hy_edr *edr = open_bytes(file.data, size);
        int frames = 0;

        while (next_frame(edr))
            frames++;
        /* It is whole just when a frame has been completed. */
        assert_int_equal(hy_edr_is_cut_off(edr), size > header && frames == most);
        whole += !hy_edr_is_cut_off(edr);
        most = frames;
        hy_edr_close(edr);
    }
    assert_true(most == 14 && whole == 15);
    const scratch_file start = save_scratch(".edr", file.data, header - 1);
    hy_edr *edr;

    HY_EXPECT_ERROR(hy_edr_open(start.path, &edr, &err), "cut off in the list of terms");
    HY_EXPECT_ERROR(hy_edr_open(FIXTURE("2026.trr"), &edr, &err), "2026.trr: not a GROMACS energy");
    unlink(start.path);
    free(file.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_averages_match_gmx_energy),
        cmocka_unit_test(test_encoding_is_as_gromacs_writes_it),
        cmocka_unit_test(test_sums_of_other_terms_are_dropped),
        cmocka_unit_test(test_file_still_being_written),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

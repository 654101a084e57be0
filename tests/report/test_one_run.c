/* Runs are made up here, with statistics that can be worked by hand. */
#include "formats/edr.h"
#include "formats/fixtures.h"
#include "report/report.h"

enum { TERMS = 3, SAMPLES_PER_FRAME = 4 };

typedef void sampler(int64_t step, double values[TERMS]);

static const hy_edr_term usual[TERMS] = {
    {"Temperature", "K"}, {"Kinetic En.", "kJ/mol"}, {"Conserved En.", "kJ/mol"}};

/* A step is 0.5 ps. The last `missing` bytes are left off. */
static scratch_file make_run(const hy_edr_term *terms, sampler *sample, int frames, size_t missing)
{
    hy_energy_sums sums;
    hy_bytes out = {0};

    HY_EXPECT_OK(hy_energy_sums_init(&sums, TERMS, 0, &err));
    HY_EXPECT_OK(hy_edr_encode_header(terms, TERMS, &out, &err));
    for (int64_t step = 0; step <= (int64_t)(frames - 1) * SAMPLES_PER_FRAME; step++) {
        double values[TERMS];

        sample(step, values);
        hy_energy_sums_add(&sums, step, values);
        if (step % SAMPLES_PER_FRAME == 0)
            HY_EXPECT_OK(
                hy_edr_encode_frame(&sums, step, 0.5 * (double)step, 0.5, values, &out, &err));
    }
    const scratch_file file = save_scratch(".edr", out.data, out.size - missing);

    hy_energy_sums_release(&sums);
    free(out.data);
    return file;
}

static hy_status write_report(const char *path, double begin, double end, hy_report_format format,
                              hy_bytes *out, hy_error *err)
{
    hy_report *report;

    HY_TRY(hy_report_create(&(hy_report_request){&path, 1, begin, end}, &report, err));
    const hy_status status = hy_report_write(report, format, out, err);

    hy_report_free(report);
    return status;
}

/* The page as a string. Removes the file. */
static char *report_on(const scratch_file *file)
{
    hy_bytes page = {0};

    HY_EXPECT_OK(write_report(file->path, -INFINITY, INFINITY, HY_REPORT_HTML, &page, &err));
    unlink(file->path);
    return (char *)page.data;
}

/* The value of a term's row in the CSV form, and its error. */
static double value_of(const char *path, double begin, double end, const char *term,
                       const char *series, double *error)
{
    hy_bytes table = {0};
    char labels[80], *rest;

    HY_EXPECT_OK(write_report(path, begin, end, HY_REPORT_CSV, &table, &err));
    (void)snprintf(labels, sizeof labels, "\"%s\",\"%s\",,", term, series);
    const char *row = strstr((const char *)table.data, labels);

    if (!row)
        HY_TEST_FAIL("the table lacks %s", labels);
    const double value = strtod(row + strlen(labels), &rest);

    *error = rest[1] == ',' ? NAN : strtod(rest + 1, NULL);
    free(table.data);
    return value;
}

static void expect_words(const char *page, const char *words)
{
    if (!strstr(page, words))
        HY_TEST_FAIL("the page lacks '%s'", words);
}

/* The temperature is 302 in every frame, but 298 at every other step; 100 degrees of freedom. */
static void alternating(int64_t step, double values[TERMS])
{
    values[0] = step % 2 ? 298 : 302;
    values[1] = 50 * 8.314462618e-3 * values[0];
    values[2] = -1e5 + 0.125 * (double)step;
}

static void test_statistics(void **state)
{
    const scratch_file file = make_run(usual, alternating, 5001, 0);
    const char *path = file.path;
    hy_bytes nothing = {0};
    double error;

    (void)state;
    HY_EXPECT_NEAR("mean", value_of(path, 0, 1e9, "Temperature", "mean", &error), 300 + 2.0 / 20001,
                   1e-6);
    HY_EXPECT_NEAR("deviation", value_of(path, 0, 1e9, "Temperature", "standard deviation", &error),
                   2, 1e-6);
    HY_EXPECT_NEAR("drift", value_of(path, 0, 1e9, "Temperature", "drift", &error), 0, 1e-8);
    HY_EXPECT_NEAR("ramp's drift", value_of(path, 0, 1e9, "Conserved En.", "drift", &error), 2500,
                   1e-5);
    HY_EXPECT_NEAR("ramp's mean", value_of(path, 0, 1e9, "Conserved En.", "mean", &error),
                   -1e5 + 1250, 1e-6);
    /* Five block means, 500 apart: the variance of their mean is 500^2 * 10 / (5 * 4). */
    HY_EXPECT_NEAR("ramp's error", error, 500 * sqrt(0.5), 0.1);
    HY_EXPECT_NEAR("mean of a part", value_of(path, 100, 200, "Conserved En.", "mean", &error),
                   -1e5 + 37.5, 1e-6);
    HY_EXPECT_ERROR(write_report(path, 1e6, INFINITY, HY_REPORT_HTML, &nothing, &err),
                    "no frame lies");

    char *page = report_on(&file);

    expect_words(page, "5001 frames, steps 0 to 20000, 0 to 10 ns");
    expect_words(page, "0.25 kJ/mol/ps<small>0.0025 for each of 100 degrees of freedom");
    expect_words(page, "<td>Conserved En.<td>-98750<td>354<td>722<td>2500<td>");
    free(page);
}

static void test_agrees_with_gmx_energy(void **state)
{
    const char *path = FIXTURE("2026.edr");
    double error;

    (void)state;
    HY_EXPECT_NEAR("deviation", value_of(path, 0, 1, "Potential", "standard deviation", &error),
                   0.439388, 1e-6);
    HY_EXPECT_NEAR("mean", value_of(path, 0, 1, "Potential", "mean", &error), 8.80003, 1e-5);
    assert_true(isnan(error));
}

static void test_names_stay_text(void **state)
{
    static const hy_edr_term terms[TERMS] = {{"Temperature", "</small><i>K"},
                                             {"<b id=\"a\">'&%s", "\xc3\x85"},
                                             {"\x1b\xff\xc0\xbc\xe2\x82", ""}};
    const scratch_file file = make_run(terms, alternating, 3, 0);
    char *page = report_on(&file);

    (void)state;
    expect_words(page, "<small>&#60;/small&#62;&#60;i&#62;K</small>");
    expect_words(page, "<td>&#60;b id=&#34;a&#34;&#62;&#39;&#38;%s<td>");
    expect_words(page, "<td>\xc3\x85\n");
    expect_words(page, "<td>&#xfffd;&#xfffd;&#xfffd;&#xfffd;&#xfffd;&#xfffd;<td>");
    assert_null(strstr(page, "<i>K"));
    free(page);
}

static void blowing_up(int64_t step, double values[TERMS])
{
    values[0] = step > 40 ? NAN : 300;
    values[1] = 0;
    values[2] = pow(10, (double)step);
}

static void test_awkward_runs(void **state)
{
    static const struct {
        sampler *sample;
        int frames;
        size_t missing;
        const char *words;
    } cases[] = {{alternating, 1, 0, "1 frame, steps 0 to 0"},
                 {alternating, 20, 5, "ends in an incomplete frame"},
                 {blowing_up, 30, 0, "not finite are left out"}};

    (void)state;
    for (size_t i = 0; i < HY_COUNT(cases); i++) {
        const scratch_file file =
            make_run(usual, cases[i].sample, cases[i].frames, cases[i].missing);
        char *page = report_on(&file);

        expect_words(page, cases[i].words);
        expect_words(page, "class=\"line\" d=\"M");
        assert_true(!strstr(page, "nan") && !strstr(page, "inf"));
        free(page);
    }
    const scratch_file unstarted = make_run(usual, alternating, 1, 1);
    hy_bytes page = {0};

    HY_EXPECT_ERROR(write_report(unstarted.path, 0, 1, HY_REPORT_HTML, &page, &err),
                    "no whole frame yet");
    unlink(unstarted.path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_statistics),
        cmocka_unit_test(test_agrees_with_gmx_energy),
        cmocka_unit_test(test_names_stay_text),
        cmocka_unit_test(test_awkward_runs),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

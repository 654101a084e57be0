/* A quick, seeded stand-in for the fuzzers: damages each fixture in many small ways. */
#include "exercise.h"
#include "fixtures.h"
#include "formats/encoder.h"

static void mutate(unsigned char *data, size_t size, uint64_t *seed)
{
    static const uint32_t words[] = {0,          1,          2,          9,          255,
                                     0x7f800000, 0x7fc00000, 0x7fffffff, 0x80000000, 0xffffffff};
    const size_t at = hy_test_random(seed) % (size - 4);
    const uint64_t choice = hy_test_random(seed);

    if (choice % 3 == 0)
        data[at] ^= (unsigned char)(1U << (choice >> 8) % 8);
    else if (choice % 3 == 1)
        data[at] = (unsigned char)(choice >> 8);
    else
        hy_store_big_endian(data + at - (choice >> 32 & 1 ? at % 4 : 0),
                            words[(choice >> 8) % HY_COUNT(words)]);
}

static void test_mutations(void **state)
{
    static const struct {
        const char *path;
        exercise *run;
    } cases[] = {
        {FIXTURE("2019.tpr"), exercise_tpr},         {FIXTURE("2026.tpr"), exercise_tpr},
        {FIXTURE("special-2026.tpr"), exercise_tpr}, {FIXTURE("2022-double.cpt"), exercise_cpt},
        {FIXTURE("2026.cpt"), exercise_cpt},         {FIXTURE("2026.xtc"), exercise_xtc},
        {FIXTURE("2026.trr"), exercise_trr},         {FIXTURE("2026.gro"), exercise_gro},
        {FIXTURE("2026.g96"), exercise_g96},         {FIXTURE("2026.pdb"), exercise_pdb},
        {FIXTURE("4.6.tpr"), exercise_tpr},          {FIXTURE("every-step.edr"), exercise_edr},
        {FIXTURE("exchange.log"), exercise_log},     {FIXTURE("table.xvg"), exercise_xvg},
        {FIXTURE("commented.ndx"), exercise_ndx},    {FIXTURE("map.mrc"), exercise_mrc},
        {FIXTURE("table_d0.xvg"), exercise_table},   {FIXTURE("two-groups.edi"), exercise_edi},
        {FIXTURE("awhinit.xvg"), exercise_awh},      {FIXTURE("awh.cpt"), exercise_cpt},
        {FIXTURE("expanded.cpt"), exercise_cpt},
    };
    const int trials = hy_test_full() ? 200000 : 1500;
    uint64_t seed = 1;

    (void)state;
    for (size_t c = 0; c < HY_COUNT(cases); c++) {
        hy_bytes file = load_bytes(cases[c].path);
        unsigned char *copy; /* Of exactly that size, so that a sanitizer sees any overrun. */
        int accepted = 0;

        assert_true(cases[c].run(file.data, file.size));
        HY_EXPECT_OK(HY_NEW(&copy, file.size, &err));
        for (int trial = 0; trial < trials; trial++) {
            memcpy(copy, file.data, file.size);
            for (int changes = 1 + trial % 3; changes > 0; changes--)
                mutate(copy, file.size, &seed);
            accepted += cases[c].run(copy, file.size);
        }
        assert_in_range(accepted, 1, trials - 1);
        free(copy);
        free(file.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_mutations)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}

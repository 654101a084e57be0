/* What `halyard check` states, against what simulations really hold on each device with GPU
 * kernels. */
#include "each_device.h"
#include "run/checkpoint/state.h"

static hy_status ignore(void *context, const hy_md_energies *energies, hy_error *err)
{
    (void)context, (void)energies, (void)err;
    return HY_OK;
}

static size_t bytes_after_some_steps(hy_device *dev, const hy_system *system, bool minimises)
{
    hy_md_energies energies;
    hy_minimise_outcome outcome;
    hy_md *md;

    HY_EXPECT_OK(hy_md_create(dev, system, &md, &err));
    for (int step = 0; step < 2; step++)
        HY_EXPECT_OK(minimises ? hy_md_minimise(md, &energies, &outcome, &err)
                               : hy_md_advance(md, 1, HY_MD_WANT_ENERGIES, ignore, NULL, &err));
    const size_t bytes = hy_device_bytes_in_use(dev);

    hy_md_destroy(md);
    return bytes;
}

/* Too little would let a job fail, so the figure may only err upwards, and not by much. */
static void test_the_stated_memory_is_what_a_run_takes(void **state)
{
    static const struct {
        const char *path;
        bool minimises;
    } cases[] = {{SOURCE "/examples/demo/peptide.tpr", false},
                 {SOURCE "/tests/run/inputs/minimisation.tpr", true}};
    const hy_test_device *t = *state;

    if (t->info->backend == HY_BACKEND_HOST)
        skip(); /* The CPU has lists of its own, in the host's memory. */
    for (size_t i = 0; i < HY_COUNT(cases); i++) {
        hy_system *system;
        size_t stated;

        HY_EXPECT_OK(hy_read_run_input(cases[i].path, NULL, &system, &err));
        HY_EXPECT_OK(hy_md_device_bytes(system, &stated, &err));
        const size_t taken = bytes_after_some_steps(t->dev, system, cases[i].minimises);

        assert_in_range(stated, taken, taken + taken / 4);
        hy_system_free(system);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_stated_memory_is_what_a_run_takes)};

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}

/* Fitted windows and splittings have the properties that the kernels rely on. */
#include "base/units.h"
#include "md/forces/prolate/fit.h"
#include "testing.h"

enum { POINTS = 2000, SIDE = 24 };

static const double cutoff = 0.7;

static hy_prolate fitted(int order)
{
    const hy_input_pme input = {.box = {{4, 0, 0}, {1, 4, 0}, {-1, 1, 4}},
                                .box_range = 1.06,
                                .filled_volume = 64,
                                .cutoff = 1,
                                .beta = 3.12,
                                .grid = {36, 36, 36},
                                .order = 4};
    hy_prolate_fitter *fitter = NULL;

    HY_EXPECT_OK(hy_prolate_fitter_create(&input, &fitter, &err));

    const hy_prolate fit = hy_fit_prolate(fitter, cutoff, order, (int[]){SIDE, SIDE, SIDE});

    free(fitter);
    assert_true(fit.window.terms > 0 && isfinite(fit.excess));
    return fit;
}

static double polynomial(const double *powers, int count, double x)
{
    double sum = 0;

    while (count-- > 0)
        sum = sum * x + powers[count];
    return sum;
}

/* The weights add up to one, join without a jump, and have the stated Fourier transform. */
static void test_windows(void **state)
{
    (void)state;
    for (int order = 4; order <= HY_MOST_FITTED_ORDER; order++) {
        const hy_window window = fitted(order).window;
        const double phase = 2.2;
        double powers[HY_MOST_FITTED_ORDER * HY_MOST_FITTED_ORDER];
        double transform = 0, end = 0;

        hy_window_polynomials(&window, powers);
        for (int point = 0; point < POINTS; point++) {
            const double t = (point + 0.5) / POINTS - 0.5;
            double sum = 0;

            for (int i = 0; i < order; i++) {
                const double weight = polynomial(powers + (size_t)i * order, order, t);

                sum += weight;
                transform += weight * cos(phase * (t + 0.5 * (order - 1) - i)) / POINTS;
            }
            HY_EXPECT_NEAR("the sum of the weights", sum, 1, 1e-12);
        }
        HY_EXPECT_NEAR("the transform", hy_window_transform(&window, phase), transform, 1e-7);
        for (int i = 0; i < order; i++) {
            HY_EXPECT_NEAR("a joint", polynomial(powers + (size_t)i * order, order, 0.5), end,
                           1e-12);
            end = polynomial(powers + (size_t)i * order, order, -0.5);
        }
        HY_EXPECT_NEAR("the last weight", end, 0, 1e-12);
    }
}

/* With u = 1 - r (the mesh's potential), which ends at the cut-off, the mesh's transform is
 * 1 - k (the integral of u sin(k r)), and a net charge's energy goes with the integral of u r. */
static void test_pairs_and_mesh_add_up_to_coulomb(void **state)
{
    (void)state;
    for (int order = 4; order <= HY_MOST_FITTED_ORDER; order++) {
        const hy_splitting s = fitted(order).splitting;
        const double k = 7, step = 1e-4, dr = cutoff / POINTS, inside = (1 - step) * cutoff;
        const double rise = hy_splitting_transform(&s, k * (1 + step)).value -
                            hy_splitting_transform(&s, k * (1 - step)).value;
        double powers[HY_MOST_SPLITTING_TERMS + 1];
        double transform = 1, moment = 0;

        hy_splitting_potential(&s, powers);
        for (int point = 0; point < POINTS; point++) {
            const double r = (point + 0.5) * dr;
            const double u = 1 - r * polynomial(powers, s.terms + 1, r * r);

            transform -= k * u * sin(k * r) * dr;
            moment += u * r * dr;
        }
        /* Both the potential and its force reach zero. */
        HY_EXPECT_NEAR("u", inside * polynomial(powers, s.terms + 1, inside * inside), 1, 2e-9);
        HY_EXPECT_NEAR("the transform", hy_splitting_transform(&s, k).value, transform, 1e-6);
        HY_EXPECT_NEAR("its slope", hy_splitting_transform(&s, k).slope, rise / (2 * step), 1e-6);
        HY_EXPECT_NEAR("beta", hy_splitting_beta(&s), 0.5 / sqrt(moment), 1e-5);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_windows),
                                       cmocka_unit_test(test_pairs_and_mesh_add_up_to_coulomb)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}

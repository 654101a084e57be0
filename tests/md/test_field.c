/* A lone charge in an electric field. docs/adding-a-method.md shows this test. */
#include "base/units.h"
#include "each_device.h"
#include "fluid.h"

/* Leap-frog sums the kicks a dt cos(n w dt) for n < N, which gives
 *     v = a dt sin(N w dt / 2) cos((N - 1) w dt / 2) / sin(w dt / 2),   a = q E / m. */
static void test_oscillating_field(void **state)
{
    const hy_test_device *t = *state;
    const int steps = 700;
    fluid *f = fluid_new(1, 1, 3);
    float v[1][3];
    hy_md *md = NULL;

    f->atoms[0].charge = -0.5;
    f->system.hamiltonian.field[1] = (hy_electric_field){.e0 = 0.2, .omega = 3};
    HY_EXPECT_OK(hy_md_create(t->dev, &f->system, &md, &err));
    HY_EXPECT_OK(hy_md_advance(md, steps, 0, NULL, NULL, &err));
    HY_EXPECT_OK(hy_md_save(md, &(hy_md_state){.v = v}, &err));

    const double dt = f->system.protocol.dt;
    const double kick = dt * -0.5 * 0.2 * HY_FARADAY / f->atoms[0].mass;
    const double half = 3 * dt / 2;
    const double exact = kick * sin(steps * half) * cos((steps - 1) * half) / sin(half);

    HY_EXPECT_NEAR("velocity along the field", v[0][1], exact, 1e-5);
    HY_EXPECT_NEAR("velocity across it", v[0][0], 0, 1e-6);
    hy_md_destroy(md);
    free(f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_oscillating_field)};

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}

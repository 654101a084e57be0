#include "md/forces/field/field.h"

#include "md/forces/field/wave.h"

#include "base/units.h"

HY_SOURCE(field);

enum { GROUP_SIZE = 256 };

typedef struct {
    hy_atoms *atoms;
    hy_waves waves;
    hy_kernel *kernel;
} hy_field;

static hy_wave wave_of(hy_electric_field in)
{
    const bool pulsed = in.sigma > 0;

    return (hy_wave){.amplitude = HY_FARADAY * in.e0,
                     .omega = in.omega,
                     .peak = pulsed ? in.t0 : 0,
                     .decay = pulsed ? 0.5 / (in.sigma * in.sigma) : 0};
}

static bool is_used(const hy_system *system)
{
    const hy_electric_field *in = system->hamiltonian.field;

    return in[0].e0 != 0 || in[1].e0 != 0 || in[2].e0 != 0;
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    const hy_electric_field *in = setup->system->hamiltonian.field;
    hy_field *field = self;

    field->atoms = setup->atoms;
    field->waves = (hy_waves){wave_of(in[0]), wave_of(in[1]), wave_of(in[2]),
                              .dt = setup->system->protocol.dt};
    return hy_kernel_get(field->atoms->dev, &hy_source_field, "hy_field_forces", NULL,
                         &field->kernel, err);
}

static hy_status restore(void *self, const hy_restored *state, hy_error *err)
{
    hy_field *field = self;

    (void)err;
    field->waves.first_time = state->time_of_step_0;
    return HY_OK;
}

static void add_forces(void *self, const hy_step *step)
{
    const hy_field *field = self;
    const hy_atoms *a = field->atoms;

    HY_LAUNCH(step->stream, field->kernel, hy_grid_for(a->dev, a->layout.atoms, GROUP_SIZE),
              HY_VAL(field->waves), HY_VAL(a->layout), HY_INT(step->offset), HY_BUF(a->progress),
              HY_BUF(a->x), HY_BUF(a->wide_force));
}

const hy_module hy_field_module = {
    .name = "electric field",
    .size = sizeof(hy_field),
    .follows_ids = true,
    .is_used = is_used,
    .init = init,
    .queue[HY_PHASE_FORCES] = add_forces,
    .restore = restore,
};

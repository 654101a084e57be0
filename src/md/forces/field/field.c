#include "md/forces/field/field.h"

#include "base/units.h"

HY_SOURCE(field);

enum { GROUP_SIZE = 256 };

static hy_wave wave_of(hy_electric_field in)
{
    const bool pulsed = in.sigma > 0;

    return (hy_wave){.amplitude = HY_FARADAY * in.e0,
                     .omega = in.omega,
                     .peak = pulsed ? in.t0 : 0,
                     .decay = pulsed ? 0.5 / (in.sigma * in.sigma) : 0};
}

hy_status hy_field_init(hy_field *field, const hy_system *system, hy_atoms *atoms, hy_mem *progress,
                        hy_error *err)
{
    const hy_electric_field *in = system->hamiltonian.field;

    *field = (hy_field){.atoms = atoms,
                        .progress = progress,
                        .waves = {wave_of(in[0]), wave_of(in[1]), wave_of(in[2]),
                                  system->protocol.start_time, system->protocol.dt}};
    if (in[0].e0 == 0 && in[1].e0 == 0 && in[2].e0 == 0)
        return HY_OK;
    return hy_kernel_get(atoms->dev, &hy_source_field, "hy_field_forces", NULL, &field->kernel,
                         err);
}

void hy_field_compute(const hy_field *field, hy_stream *stream, int offset)
{
    const hy_atoms *a = field->atoms;

    if (field->kernel)
        HY_LAUNCH(stream, field->kernel, hy_grid_for(a->dev, a->layout.atoms, GROUP_SIZE),
                  HY_VAL(field->waves), HY_VAL(a->layout), HY_INT(offset), HY_MEM(field->progress),
                  HY_BUF(a->x), HY_BUF(a->wide_force));
}

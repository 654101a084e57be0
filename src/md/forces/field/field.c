#include "md/forces/field/field.h"

#include "base/alloc.h"
#include "base/units.h"
#include "md/domain/lambda_source.h"

HY_SOURCE(field);

enum { GROUP_SIZE = 256 };

typedef struct {
    hy_atoms *atoms;
    hy_waves waves;
    hy_lambda_source lambdas; /* These two are empty unless perturbed atoms have charges. */
    hy_float2_buffer charges;
    hy_kernel *kernel;
} hy_field;

hy_wave hy_wave_of(hy_electric_field in)
{
    const bool pulsed = in.sigma > 0;

    return (hy_wave){.amplitude = HY_FARADAY * in.e0,
                     .omega = in.omega,
                     .peak = pulsed ? in.t0 : 0,
                     .decay = pulsed ? 0.5 / (in.sigma * in.sigma) : 0};
}

static hy_status upload_charges(hy_field *field, const hy_topology *top, hy_error *err)
{
    hy_float2 *charges = NULL;

    HY_TRY(HY_NEW(&charges, top->atom_count, err));
    for (int i = 0; i < top->atom_count; i++) {
        const hy_atom *atom = hy_topology_atom(top, i).atom;

        charges[i] = hy_make_float2((float)atom->charge, (float)(atom->charge_b - atom->charge));
    }

    const hy_status status =
        HY_ALLOC_FROM(field->atoms->dev, &field->charges, charges, top->atom_count, err);

    free(charges);
    return status;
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
    field->waves = (hy_waves){hy_wave_of(in[0]), hy_wave_of(in[1]), hy_wave_of(in[2]),
                              .dt = setup->system->protocol.dt};
    field->lambdas = hy_find_lambdas(setup, hy_find_perturbations(setup->system).charged);
    if (field->lambdas.table.mem)
        HY_TRY(upload_charges(field, &setup->system->topology, err));
    return hy_kernel_get(field->atoms->dev, &hy_source_field, "hy_field_forces", NULL,
                         &field->kernel, err);
}

static void release(void *self)
{
    hy_field *field = self;

    HY_FREE(&field->charges);
}

static hy_status restore(void *self, const hy_restored *state, hy_error *err)
{
    hy_field *field = self;

    (void)err;
    field->waves.first_time = state->time_of_step_0;
    return HY_OK;
}

static int table_interval(const hy_system *system)
{
    return system->protocol.output.field_table && is_used(system);
}

static bool write_heading(const hy_system *system, FILE *to)
{
    (void)system;
    hy_write_labels(to, "Applied electric field", "E (V/nm)");
    return true;
}

static void list_columns(const hy_system *system, const void *module, const hy_row *row,
                         hy_columns *columns)
{
    const hy_field *field = module;
    const double time = row ? field->waves.first_time + field->waves.dt * (double)row->step : 0;

    for (int d = 0; d < 3; d++)
        hy_add_column(columns,
                      hy_strength(hy_wave_of(system->hamiltonian.field[d]), time) / HY_FARADAY,
                      "%c", "xyz"[d]);
}

static const hy_series table = {
    .name = "field",
    .flag = "field",
    .contents = "the electric field, if this is given",
    .in_every_frame = true,
    .format = "  %10g",
    .depends_on = "the integrator",
    .fields = {.with = {"integrator"}},
    .interval = table_interval,
    .write_heading = write_heading,
    .list_columns = list_columns,
};

static void add_forces(void *self, const hy_step *step)
{
    const hy_field *field = self;
    const hy_atoms *a = field->atoms;

    HY_LAUNCH(step->stream, field->kernel, hy_grid_for(a->dev, a->layout.atoms, GROUP_SIZE),
              HY_VAL(field->waves), HY_VAL(a->layout), HY_INT(step->offset), HY_BUF(a->progress),
              HY_VAL(field->lambdas.path), HY_BUF(field->lambdas.table), HY_BUF(field->charges),
              HY_BUF(a->x), HY_BUF(a->wide_force));
}

const hy_module hy_field_module = {
    .name = "electric field",
    .size = sizeof(hy_field),
    .follows_ids = true,
    .series = {&table},
    .with_domains = HY_ON_EACH_DOMAIN,
    .is_used = is_used,
    .init = init,
    .release = release,
    .queue[HY_PHASE_FORCES] = add_forces,
    .restore = restore,
};

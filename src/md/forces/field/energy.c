#include "md/forces/field/energy.h"

#include "base/alloc.h"
#include "md/domain/lambda_source.h"
#include "md/forces/dipole/links.h"
#include "md/forces/field/field.h"

#include <math.h>

HY_SOURCE(field);

enum { GROUP_SIZE = 256 };

typedef struct {
    hy_atoms *atoms;
    hy_waves waves;
    hy_lambda_source lambdas; /* Empty unless charges change. */
    HY_BUFFER(hy_dipole_link) links;
    int term; /* Or -1. */
    hy_kernel *kernel;
} field_energy;

/* Empty blocks count, so that every domain has the answer for the whole system. */
static bool has_ions(const hy_system *system)
{
    const double neutral = 1e-4; /* e; far above the rounding of a topology's charges. */
    const hy_topology *top = &system->topology;

    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const hy_molecule_type *molecule = &top->molecule_types[b->type];
        double charge = 0, charge_b = 0;

        for (int i = 0; i < molecule->atom_count; i++) {
            charge += molecule->atoms[i].charge;
            charge_b += hy_has_free_energy(system) ? molecule->atoms[i].charge_b : 0;
        }
        if (fmax(fabs(charge), fabs(charge_b)) > neutral)
            return true;
    }
    return false;
}

bool hy_field_drives(const hy_system *system)
{
    const hy_electric_field *field = system->hamiltonian.field;

    for (int d = 0; d < 3; d++)
        if (field[d].e0 != 0 && (field[d].omega != 0 || field[d].sigma > 0))
            return true;
    return hy_field_module.is_used(system) &&
           (system->hamiltonian.periodic_molecules || has_ions(system));
}

static bool is_used(const hy_system *system)
{
    return hy_field_module.is_used(system) &&
           (!hy_field_drives(system) || hy_find_perturbations(system).charges);
}

static hy_status upload_links(field_energy *f, const hy_topology *top, int states, hy_error *err)
{
    const size_t atoms = (size_t)top->atom_count;
    hy_dipole_link *links = NULL;
    hy_status status = HY_NEW(&links, states * atoms, err);

    for (int state = 0; state < states && status == HY_OK; state++)
        status = hy_link_molecules(top, state, true, links + state * atoms, err);
    if (status == HY_OK)
        status = HY_ALLOC_FROM(f->atoms->dev, &f->links, links, states * atoms, err);
    free(links);
    return status;
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    const hy_system *system = setup->system;
    const hy_electric_field *in = system->hamiltonian.field;
    const bool changes = hy_find_perturbations(system).charges;
    const hy_term term = {HY_FIELD_ENERGY, "kJ/mol", .place = HY_UNLISTED};
    field_energy *f = self;

    *f = (field_energy){.atoms = setup->atoms,
                        .waves = {hy_wave_of(in[0]), hy_wave_of(in[1]), hy_wave_of(in[2]),
                                  .dt = system->protocol.dt},
                        .lambdas = hy_find_lambdas(setup, changes),
                        .term =
                            hy_field_drives(system) ? -1 : hy_register_term(setup->registry, term)};
    HY_TRY(upload_links(f, &system->topology, changes ? 2 : 1, err));
    return hy_kernel_get(f->atoms->dev, &hy_source_field, "hy_field_energy", NULL, &f->kernel, err);
}

static void release(void *self)
{
    field_energy *f = self;

    HY_FREE(&f->links);
}

static hy_status restore(void *self, const hy_restored *state, hy_error *err)
{
    field_energy *f = self;

    (void)err;
    f->waves.first_time = state->time_of_step_0;
    return HY_OK;
}

static void add_energy(void *self, const hy_step *step)
{
    const field_energy *f = self;
    const hy_atoms *a = f->atoms;

    if (step->quantities == HY_COMPUTE_ENERGIES)
        HY_LAUNCH(step->stream, f->kernel, hy_grid_for(a->dev, a->layout.atoms, GROUP_SIZE),
                  HY_VAL(f->waves), HY_INT(a->layout.atoms), HY_INT(f->term), HY_INT(step->offset),
                  HY_BUF(a->progress), HY_VAL(f->lambdas.path), HY_BUF(f->lambdas.table),
                  HY_BUF(f->links), HY_BUF(a->box), HY_BUF(a->x), HY_BUF(a->sums));
}

const hy_module hy_field_energy_module = {
    .name = "energy in an electric field",
    .size = sizeof(field_energy),
    .follows_ids = true,
    .with_domains = HY_ON_EACH_DOMAIN,
    .is_used = is_used,
    .init = init,
    .release = release,
    .queue[HY_PHASE_FORCES] = add_energy,
    .restore = restore,
};

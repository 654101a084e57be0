#include "md/alchemy/meshes.h"

#include "base/alloc.h"
#include "md/forces/lj_pme/lj_pme.h"

#include <math.h>

HY_SOURCE(alchemy);

enum { GROUP = 256 };

static hy_status init_part(hy_meshes *m, int which, const hy_pme_settings *settings, hy_error *err)
{
    const hy_atoms *shared = m->context->atoms;
    hy_device *dev = shared->dev;
    hy_mesh_part *part = &m->part[which];
    hy_atoms *atoms = &part->atoms;

    *atoms = *shared;
    atoms->sorted_x.mem = NULL;
    if (which == HY_MESH_END) {
        atoms->narrow_force.mem = atoms->wide_force.mem = NULL;
        atoms->sums = m->context->lambda_sums;
        HY_TRY(HY_ALLOC(dev, &atoms->narrow_force, HY_LENGTH(&shared->narrow_force), err));
        HY_TRY(HY_ALLOC(dev, &atoms->wide_force, HY_LENGTH(&shared->wide_force), err));
    }
    HY_TRY(HY_ALLOC(dev, &atoms->sorted_x, shared->layout.slots, err));
    HY_TRY(hy_stream_create(dev, true, &part->stream, err));
    HY_TRY(hy_event_create(dev, false, &part->done, err));
    return hy_pme_create(settings, atoms, &part->pme, err);
}

/* Whether that kind of lambda is ever between 0 and 1. */
static bool lies_between_ends(const hy_system *system, hy_lambda_kind kind)
{
    const hy_fep_options *fep = &system->hamiltonian.fep;

    for (int state = 0; state < HY_MAX(fep->lambda_count, 1); state++) {
        const double lambda = hy_lambda_in(system, kind, 0, state);

        if (lambda > 0 && lambda < 1)
            return true;
    }
    return fep->delta_lambda != 0;
}

/* `largest` is of any domain's charges, and `changes` is whether the sum depends on lambda. */
static hy_status init(hy_meshes *m, hy_pme_settings settings, const hy_float2 *charges,
                      float largest, bool changes, hy_error *err)
{
    const hy_system *system = m->context->system;
    const hy_atoms *atoms = m->context->atoms;
    const double bound = hy_lambda_bound(system, m->kind);

    if (largest == 0)
        return HY_OK;
    settings.largest_charge = largest * (2 * bound - 1);
    HY_TRY(hy_atoms_add_trait(atoms, &m->charges.mem, charges, sizeof *charges, err));
    HY_TRY(init_part(m, HY_MESH_MEAN, &settings, err));
    if (changes && lies_between_ends(system, m->kind))
        HY_TRY(init_part(m, HY_MESH_CHANGE, &settings, err));
    if (changes)
        HY_TRY(init_part(m, HY_MESH_END, &settings, err));
    settings.coulomb_factor *= -1;
    if (changes && bound > 1)
        HY_TRY(init_part(m, HY_MESH_BEYOND, &settings, err));
    return hy_kernel_get(atoms->dev, &hy_source_alchemy, "hy_charge_mesh", NULL, &m->charge, err);
}

hy_status hy_meshes_init_coulomb(hy_meshes *m, const hy_alchemy_context *context, hy_error *err)
{
    const hy_system *system = context->system;
    const hy_pair_model *model = context->model;
    const hy_pme_settings settings = hy_coulomb_mesh_settings(model, system);
    hy_float2 *charges = NULL;

    *m = (hy_meshes){.context = context, .kind = HY_LAMBDA_COULOMB};
    HY_TRY(HY_NEW(&charges, model->atoms, err));
    for (int i = 0; i < model->atoms; i++)
        charges[i] = hy_make_float2(model[0].charge[i], model[1].charge[i]);

    const hy_status status =
        init(m, settings, charges, (float)context->largest_charge, context->perturbed.charges, err);

    free(charges);
    return status;
}

hy_status hy_meshes_init_lj(hy_meshes *m, const hy_alchemy_context *context, int mesh,
                            double length, hy_error *err)
{
    const hy_system *system = context->system;
    const hy_pair_model *model = context->model;
    hy_float2 *weights = NULL;
    float largest = 0;

    *m = (hy_meshes){.context = context, .kind = HY_LAMBDA_VDW};
    HY_TRY(HY_NEW(&weights, model->atoms, err));
    for (int i = 0; i < model->atoms; i++)
        weights[i] =
            hy_make_float2(hy_lj_pme_weight(&model[0], system, mesh, length, model[0].type[i]),
                           hy_lj_pme_weight(&model[1], system, mesh, length, model[1].type[i]));
    for (const hy_pair_model *end = model; end < model + 2; end++)
        for (int type = 0; type < end->types; type++)
            largest = fmaxf(largest, fabsf(hy_lj_pme_weight(end, system, mesh, length, type)));

    const hy_status status = init(m, hy_lj_pme_settings(model, system, mesh), weights, largest,
                                  context->perturbed.types, err);

    free(weights);
    return status;
}

void hy_meshes_release(hy_meshes *m)
{
    for (hy_mesh_part *part = m->part; part < m->part + HY_MESH_PARTS; part++) {
        hy_pme_destroy(part->pme);
        hy_event_destroy(part->done);
        hy_stream_destroy(part->stream);
        HY_FREE(&part->atoms.sorted_x);
    }
    HY_FREE(&m->charges);
    HY_FREE(&m->part[HY_MESH_END].atoms.narrow_force);
    HY_FREE(&m->part[HY_MESH_END].atoms.wide_force);
}

static bool is_due(const hy_meshes *m, int which, hy_quantities quantities)
{
    return m->part[which].pme && (which != HY_MESH_END || quantities == HY_COMPUTE_ENERGIES);
}

void hy_meshes_start(hy_meshes *m, hy_event *fork, hy_quantities quantities, hy_alchemy_job job)
{
    for (int which = 0; which < HY_MESH_PARTS; which++) {
        hy_mesh_part *part = &m->part[which];
        hy_atoms *own = &part->atoms;

        if (!is_due(m, which, quantities))
            continue;
        hy_stream_fork(part->stream, fork);
        HY_LAUNCH(part->stream, m->charge, hy_grid_for(own->dev, own->layout.slots, GROUP),
                  HY_JOB_ARGS(m->context, job), HY_INT(m->kind), HY_INT(which),
                  HY_INT(own->layout.slots), HY_BUF(m->charges), HY_BUF(own->atom_of),
                  HY_BUF(m->context->atoms->sorted_x), HY_BUF(own->sorted_x));
        if (which == HY_MESH_END) /* Nobody reads its forces, but they must not overflow. */
            HY_CLEAR_ASYNC(part->stream, &own->narrow_force, 0, HY_LENGTH(&own->narrow_force));
        hy_pme_compute(part->pme, part->stream, quantities);
        hy_event_record(part->done, part->stream);
    }
}

void hy_meshes_join(hy_meshes *m, hy_stream *stream, hy_quantities quantities)
{
    for (int which = 0; which < HY_MESH_PARTS; which++)
        if (is_due(m, which, quantities))
            hy_stream_await(stream, m->part[which].done);
}

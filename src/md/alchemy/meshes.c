#include "md/alchemy/meshes.h"

#include <math.h>

HY_SOURCE(alchemy);

enum { GROUP = 256 };

static hy_pme_settings settings_for(const hy_alchemy_context *c)
{
    const hy_mdp *mdp = &c->tpr->mdp;
    hy_pme_settings settings = {
        .grid = {mdp->fourier_n[0], mdp->fourier_n[1], mdp->fourier_n[2]},
        .order = mdp->pme_order,
        .beta = c->model[0].ewald_beta,
        .coulomb_factor = c->model[0].potential.coulomb_factor,
    };

    for (int s = 0; s < 2; s++)
        for (int i = 0; i < c->model[s].atoms; i++)
            settings.largest_charge = fmax(settings.largest_charge, fabsf(c->model[s].charge[i]));
    return settings;
}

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
        atoms->sums = m->context->tallies;
        HY_TRY(HY_ALLOC(dev, &atoms->narrow_force, HY_LENGTH(&shared->narrow_force), err));
        HY_TRY(HY_ALLOC(dev, &atoms->wide_force, HY_LENGTH(&shared->wide_force), err));
    }
    HY_TRY(HY_ALLOC(dev, &atoms->sorted_x, shared->layout.slots, err));
    HY_TRY(hy_stream_create(dev, true, &part->stream, err));
    HY_TRY(hy_event_create(dev, false, &part->done, err));
    return hy_pme_create(settings, atoms, &part->pme, err);
}

hy_status hy_meshes_init(hy_meshes *m, const hy_alchemy_context *context, hy_error *err)
{
    const hy_mdp *mdp = &context->tpr->mdp;
    const hy_pme_settings settings = settings_for(context);
    const double lambda = hy_lambda_at(mdp, HY_LAMBDA_COULOMB, 0);

    m->context = context;
    HY_TRY(init_part(m, HY_MESH_MEAN, &settings, err));
    if (context->perturbed.charges && (mdp->fep.delta_lambda != 0 || (lambda > 0 && lambda < 1)))
        HY_TRY(init_part(m, HY_MESH_CHANGE, &settings, err));
    if (context->perturbed.charges)
        HY_TRY(init_part(m, HY_MESH_END, &settings, err));
    return hy_kernel_get(context->atoms->dev, &hy_source_alchemy, "hy_charge_mesh", NULL,
                         &m->charge, err);
}

void hy_meshes_release(hy_meshes *m)
{
    for (hy_mesh_part *part = m->part; part < m->part + HY_MESH_PARTS; part++) {
        hy_pme_destroy(part->pme);
        hy_event_destroy(part->done);
        hy_stream_destroy(part->stream);
        HY_FREE(&part->atoms.sorted_x);
    }
    HY_FREE(&m->part[HY_MESH_END].atoms.narrow_force);
    HY_FREE(&m->part[HY_MESH_END].atoms.wide_force);
}

static bool is_due(const hy_meshes *m, int which, hy_yield yield)
{
    return m->part[which].pme && (which != HY_MESH_END || yield == HY_YIELD_ENERGIES);
}

void hy_meshes_start(hy_meshes *m, hy_event *fork, hy_yield yield, hy_alchemy_job job)
{
    for (int which = 0; which < HY_MESH_PARTS; which++) {
        hy_mesh_part *part = &m->part[which];
        hy_atoms *own = &part->atoms;

        if (!is_due(m, which, yield))
            continue;
        hy_stream_await(part->stream, fork);
        HY_LAUNCH(part->stream, m->charge, hy_grid_for(own->dev, own->layout.slots, GROUP),
                  HY_JOB_ARGS(m->context, job), HY_INT(which), HY_INT(own->layout.slots),
                  HY_BUF(m->context->ends), HY_BUF(own->atom_of),
                  HY_BUF(m->context->atoms->sorted_x), HY_BUF(own->sorted_x));
        if (which == HY_MESH_END) /* Nobody reads its forces, but they must not overflow. */
            HY_CLEAR_ASYNC(part->stream, &own->narrow_force, 0, HY_LENGTH(&own->narrow_force));
        hy_pme_compute(part->pme, part->stream, yield);
        hy_event_record(part->done, part->stream);
    }
}

void hy_meshes_join(hy_meshes *m, hy_stream *stream, hy_yield yield)
{
    for (int which = 0; which < HY_MESH_PARTS; which++)
        if (is_due(m, which, yield))
            hy_stream_await(stream, m->part[which].done);
}

#include "md/alchemy/growth.h"

#include "base/alloc.h"

HY_SOURCE(alchemy_growth);

enum { GROUP = 128 };

static hy_status upload_masses(hy_growth *g, hy_error *err)
{
    const hy_topology *top = &g->context->system->topology;
    const hy_coupling_settings *settings = &g->coupling->settings;
    hy_device *dev = g->context->atoms->dev;
    hy_double2 drift[HY_MD_MAX_GROUPS] = {{0}};
    hy_float2 *masses = NULL;
    int32_t *changing = NULL;
    int count = 0;
    hy_status status = HY_NO_MEMORY;

    if (HY_NEW(&masses, top->atom_count, err) || HY_NEW(&changing, top->atom_count, err))
        goto done;
    for (int i = 0; i < top->atom_count; i++) {
        const hy_atom *atom = hy_topology_atom(top, i).atom;
        const double change = atom->particle <= HY_PARTICLE_NUCLEUS ? atom->mass_b - atom->mass : 0;
        const int group = hy_atom_group(top, HY_GROUPS_COM_REMOVAL, i);

        masses[i] = hy_make_float2((float)hy_first_mass(g->context->system, atom), (float)change);
        if (change != 0)
            changing[count++] = i;
        if (group < settings->drift_groups)
            drift[group].y += change;
    }
    for (int group = 0; group < settings->drift_groups; group++)
        drift[group].x = settings->drift_mass[group];
    status = HY_ALLOC_FROM(dev, &g->masses, masses, top->atom_count, err);
    if (status == HY_OK)
        status = HY_ALLOC_FROM(dev, &g->changing, changing, count, err);
    if (status == HY_OK)
        status = HY_ALLOC_FROM(dev, &g->drift_masses, drift, HY_MD_MAX_GROUPS, err);
done:
    free(masses);
    free(changing);
    return status;
}

static hy_status copy_bonds(hy_growth *g, hy_error *err)
{
    const size_t bytes = hy_mem_bytes(g->tables.bonds);
    char *bonds = NULL;

    HY_TRY(HY_NEW(&bonds, bytes, err));
    hy_status status = hy_mem_read(g->tables.bonds, 0, bonds, bytes, 1, err);

    if (status == HY_OK)
        status = hy_mem_from(g->context->atoms->dev, &g->first_bonds, bonds, bytes, 1, err);
    free(bonds);
    return status;
}

hy_status hy_growth_init(hy_growth *g, const hy_alchemy_context *context, hy_coupling *coupling,
                         hy_mover *mover, hy_error *err)
{
    if (!hy_has_growth(context->system))
        return HY_OK;
    g->context = context;
    g->coupling = coupling;
    g->tables = hy_mover_constraint_tables(mover);
    HY_TRY(upload_masses(g, err));
    if (g->tables.piece_count > 0)
        HY_TRY(copy_bonds(g, err));
    return hy_kernel_get(context->atoms->dev, &hy_source_alchemy_growth, "hy_grow", NULL, &g->grow,
                         err);
}

void hy_growth_release(hy_growth *g)
{
    hy_mem_free(g->first_bonds);
    HY_FREE(&g->masses);
    HY_FREE(&g->changing);
    HY_FREE(&g->drift_masses);
}

void hy_growth_apply(hy_growth *g, hy_stream *stream, hy_alchemy_job job)
{
    if (!g->grow)
        return;

    const hy_constraint_tables *t = &g->tables;
    const int changing = (int)HY_LENGTH(&g->changing);

    HY_LAUNCH(stream, g->grow,
              hy_grid_for(g->context->atoms->dev, HY_MAX(t->piece_count * GROUP, changing), GROUP),
              HY_JOB_ARGS(g->context, job), HY_LONG(g->context->system->protocol.first_step),
              HY_INT(changing), HY_INT(t->piece_count), HY_BUF(g->masses), HY_BUF(g->changing),
              HY_BUF(g->drift_masses), HY_MEM(t->pieces), HY_MEM(g->first_bonds), HY_MEM(t->bonds),
              HY_MEM(t->couplings), HY_MEM(t->measured), HY_BUF(g->context->atoms->v),
              HY_BUF(g->coupling->device_settings));
}

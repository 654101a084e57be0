#include "md/motion/integrate/stages.h"

#include "base/alloc.h"
#include "md/motion/integrate/methods.h"
#include "system/perturbation.h"

HY_SOURCE(stages);

enum { GROUP = 128 };

static hy_status upload_accelerations(hy_stages *s, const hy_system *system, hy_error *err)
{
    const int atoms = system->topology.atom_count;
    hy_float4 *all = NULL;

    HY_TRY(HY_NEW(&all, atoms, err));
    for (int i = 0; i < atoms; i++) {
        const double *a = system->protocol.accelerated
                              .by[hy_atom_group(&system->topology, HY_GROUPS_ACCELERATION, i)];
        const double mass = hy_first_mass(system, hy_topology_atom(&system->topology, i).atom);
        /* Brownian dynamics divides the force m a by the friction. */
        const double scale = s->coupling->settings.brownian && mass > 0
                                 ? mass * hy_inertial_inv_mass(system, i, mass)
                                 : 1;

        all[i] =
            (hy_float4){(float)(scale * a[0]), (float)(scale * a[1]), (float)(scale * a[2]), 0};
    }
    const hy_status status =
        HY_ALLOC_FROM(s->coupling->atoms->dev, &s->acceleration, all, atoms, err);

    free(all);
    return status;
}

hy_status hy_stages_init(hy_stages *s, const hy_system *system, hy_update_settings settings,
                         hy_coupling *coupling, hy_float4_buffer move, hy_error *err)
{
    hy_device *dev = coupling->atoms->dev;

    *s = (hy_stages){
        .coupling = coupling, .settings = settings, .move = move, .freezes = hy_freezes(system)};
    if (!hy_needs_stages(system) && !hy_is_verlet(system) && system->protocol.mts.level_count == 0)
        return HY_OK;
    for (int i = 0; s->freezes && i < system->topology.atom_count; i++)
        s->holds_axes |= hy_frozen_axes(system, i) != 0 && hy_frozen_axes(system, i) != HY_ALL_AXES;
    if (hy_accelerates(system))
        HY_TRY(upload_accelerations(s, system, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_stages, "hy_kick", NULL, &s->kick, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_stages, "hy_add_friction", NULL, &s->friction, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_stages, "hy_drift", NULL, &s->drift, err));
    return hy_kernel_get(dev, &hy_source_stages, "hy_freeze", NULL, &s->freeze, err);
}

void hy_stages_release(hy_stages *s)
{
    HY_FREE(&s->acceleration);
}

static hy_grid by_atom(const hy_atoms *a)
{
    return hy_grid_for(a->dev, a->layout.atoms, GROUP);
}

/* The arguments that the kernels of a step start with. */
#define COMMON(s, offset)                                                                          \
    HY_VAL((s)->settings), HY_VAL((s)->coupling->atoms->layout), HY_INT(offset),                   \
        HY_BUF((s)->coupling->atoms->progress), HY_BUF((s)->coupling->groups),                     \
        HY_BUF((s)->coupling->factors), HY_BUF((s)->coupling->atoms->v), HY_BUF((s)->move)

void hy_stages_kick(const hy_stages *s, hy_stream *stream, int options, int offset)
{
    const hy_atoms *a = s->coupling->atoms;
    const bool accelerated = s->acceleration.mem && !(options & HY_KICK_TRIAL);

    HY_LAUNCH(stream, s->kick, by_atom(a), COMMON(s, offset), HY_BUF(a->id_of), HY_INT(options),
              HY_INT(accelerated), HY_BUF(s->acceleration), HY_BUF(a->slot_of),
              HY_BUF(a->narrow_force), HY_BUF(a->wide_force));
}

void hy_stages_add_friction(const hy_stages *s, hy_stream *stream, int offset)
{
    const hy_atoms *a = s->coupling->atoms;

    HY_LAUNCH(stream, s->friction, by_atom(a), COMMON(s, offset), HY_BUF(a->id_of));
}

void hy_stages_drift(const hy_stages *s, hy_stream *stream, bool scaled, int offset)
{
    const hy_atoms *a = s->coupling->atoms;

    HY_LAUNCH(stream, s->drift, by_atom(a), COMMON(s, offset), HY_INT(scaled),
              HY_INT(s->holds_axes), HY_BUF(a->slot_of), HY_BUF(a->x), HY_BUF(a->sorted_x));
}

void hy_stages_freeze(const hy_stages *s, hy_stream *stream, hy_float4_buffer vectors)
{
    const hy_atoms *a = s->coupling->atoms;

    if (s->freezes)
        HY_LAUNCH(stream, s->freeze, by_atom(a), HY_INT(a->layout.atoms),
                  HY_BUF(s->coupling->groups), HY_BUF(vectors));
}

#include "md/forces/polarisation/polarisation.h"

#include "base/alloc.h"
#include "base/units.h"
#include "md/forces/polarisation/entry.h"
#include "system/perturbation.h"

#include <math.h>

HY_SOURCE(polarisation);

enum { KINDS = HY_F_ANHARMONIC_POLARIZATION - HY_F_POLARIZATION + 1, GROUP_SIZE = 128 };

typedef struct {
    hy_atoms *atoms;
    hy_kernel *kernel;
    struct {
        int count, term;
        HY_BUFFER(hy_polar_entry) entries;
    } of_kind[KINDS];
} hy_polarisation;

double hy_shell_stiffness(double charge, double polarisability)
{
    return HY_COULOMB_CONSTANT * charge * charge / polarisability;
}

static bool is_used(const hy_system *system)
{
    for (int k = 0; k < KINDS; k++)
        if (hy_topology_count(&system->topology, HY_F_POLARIZATION + k) > 0)
            return true;
    return false;
}

/* `listed` is the entry in the topology: its parameters, and then its atoms. */
static hy_status make_entry(const hy_setup *setup, hy_interaction kind, const int *listed,
                            hy_polar_entry *e, hy_error *err)
{
    const hy_system *system = setup->system;
    const hy_topology *top = &system->topology;
    const double *p = top->force_field.parameters[listed[0]].p;
    const int count = hy_interactions[kind].atoms;
    const hy_atom *shell = hy_topology_atom(top, listed[count]).atom;
    const hy_atom *other =
        kind == HY_F_THOLE_POLARIZATION ? hy_topology_atom(top, listed[2]).atom : shell;
    const double q = shell->charge;

    if (kind == HY_F_WATER_POLARIZATION)
        *e = (hy_polar_entry){HY_POLAR_WATER,
                              .p = {(float)hy_shell_stiffness(q, p[0]),
                                    (float)hy_shell_stiffness(q, p[1]),
                                    (float)hy_shell_stiffness(q, p[2]), (float)(1 / p[4])}};
    else if (kind == HY_F_THOLE_POLARIZATION)
        *e =
            (hy_polar_entry){HY_POLAR_THOLE, .p = {(float)(HY_COULOMB_CONSTANT * q * other->charge),
                                                   (float)(p[0] * pow(p[1] * p[2], -1.0 / 6))}};
    else if (kind == HY_F_ANHARMONIC_POLARIZATION)
        *e = (hy_polar_entry){HY_POLAR_SPRING,
                              .p = {(float)hy_shell_stiffness(q, p[0]), (float)p[1], (float)p[2]}};
    else
        *e = (hy_polar_entry){HY_POLAR_SPRING, .p = {(float)hy_shell_stiffness(q, p[0])}};
    for (int i = 0; i < count; i++)
        e->atom[i] = listed[1 + i];

    if (hy_has_free_energy(system) && (q != shell->charge_b || other->charge != other->charge_b))
        return hy_fail(err, HY_UNSUPPORTED, "not implemented: %s of a perturbed charge, at atom %d",
                       hy_interactions[kind].name, hy_atom_number(setup->id_of, listed[count]));
    if (!isfinite(e->p[0] + e->p[1] + e->p[2] + e->p[3]))
        return hy_fail(err, HY_INVALID, "the %s of atom %d needs parameters that are positive",
                       hy_interactions[kind].name, hy_atom_number(setup->id_of, listed[count]));
    return HY_OK;
}

static hy_status upload_kind(hy_polarisation *polar, const hy_setup *setup, int k, hy_error *err)
{
    const hy_interaction kind = HY_F_POLARIZATION + k;
    const size_t width = 1 + (size_t)hy_interactions[kind].atoms;
    hy_interaction_list list;
    hy_polar_entry *entries = NULL;

    HY_TRY(hy_topology_flatten(&setup->system->topology, kind, &list, err));
    hy_status status = HY_NEW(&entries, list.count, err);

    for (int i = 0; i < list.count && status == HY_OK; i++)
        status = make_entry(setup, kind, list.entries + i * width, &entries[i], err);
    if (status == HY_OK)
        status =
            HY_ALLOC_FROM(polar->atoms->dev, &polar->of_kind[k].entries, entries, list.count, err);
    polar->of_kind[k].count = list.count;
    free(entries);
    free(list.entries);
    return status;
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    hy_polarisation *polar = self;

    polar->atoms = setup->atoms;
    for (int k = 0; k < KINDS; k++) {
        HY_TRY(upload_kind(polar, setup, k, err));
        if (polar->of_kind[k].count > 0)
            polar->of_kind[k].term = hy_register_energy(setup->registry, HY_F_POLARIZATION + k);
    }
    return hy_kernel_get(polar->atoms->dev, &hy_source_polarisation, "hy_polarisation_forces", NULL,
                         &polar->kernel, err);
}

static void release(void *self)
{
    hy_polarisation *polar = self;

    for (int k = 0; k < KINDS; k++)
        HY_FREE(&polar->of_kind[k].entries);
}

static void add_forces(void *self, const hy_step *step)
{
    const hy_polarisation *polar = self;
    const hy_atoms *a = polar->atoms;

    for (int k = 0; k < KINDS; k++) {
        const int count = polar->of_kind[k].count;

        if (count > 0)
            HY_LAUNCH(step->stream, polar->kernel, hy_grid_for(a->dev, count, GROUP_SIZE),
                      HY_VAL(a->layout), HY_INT(count),
                      HY_INT(step->quantities == HY_COMPUTE_FORCES ? -1 : polar->of_kind[k].term),
                      HY_BUF(polar->of_kind[k].entries), HY_BUF(a->box), HY_BUF(a->x),
                      HY_BUF(a->wide_force), HY_BUF(a->sums));
    }
}

const hy_module hy_polarisation_module = {
    .name = "polarisation",
    .size = sizeof(hy_polarisation),
    .follows_ids = true,
    .with_domains = HY_ON_EACH_DOMAIN,
    .interactions.has = {[HY_F_POLARIZATION] = true,
                         [HY_F_WATER_POLARIZATION] = true,
                         [HY_F_THOLE_POLARIZATION] = true,
                         [HY_F_ANHARMONIC_POLARIZATION] = true},
    .is_used = is_used,
    .init = init,
    .release = release,
    .queue[HY_PHASE_FORCES] = add_forces,
};

#include "md/motion/flow/cosine.h"

#include "base/alloc.h"
#include "base/units.h"
#include "md/motion/flow/profile.h"
#include "md/motion/integrate/coupling.h"
#include "system/perturbation.h"

HY_SOURCE(cosine);

enum { GROUP_SIZE = 256, ATOMS_PER_ITEM = 4 };

typedef struct {
    hy_atoms *atoms;
    const hy_coupling *coupling;
    const hy_registry *registry;
    hy_profile_settings settings;
    HY_BUFFER(hy_double2) parts;
    hy_sharing of_domains;
    double first_mass;          /* u */
    double amplitude, fluidity; /* Of the selected record: nm/ps, and m s/kg. */
    hy_kernel *measure, *push, *discount;
} hy_cosine;

static bool is_used(const hy_system *system)
{
    return system->protocol.flow.cosine_acceleration != 0 && !hy_is_minimiser(system);
}

static const char *unsupported(const hy_system *system)
{
    return is_used(system) && system->protocol.integrator != HY_INTEGRATOR_MD
               ? "cos-acceleration with an integrator other than md"
               : NULL;
}

static const char *unsupported_with(const hy_system *system, hy_special_use use)
{
    (void)system;
    return use == HY_WITH_EXCHANGE ? "cos-acceleration" : NULL;
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    const hy_system *system = setup->system, *whole = setup->whole;
    const hy_source *source = &hy_source_cosine;
    hy_device *dev = setup->atoms->dev;
    hy_cosine *c = self;

    c->atoms = setup->atoms;
    c->coupling = setup->coupling;
    c->registry = setup->registry;
    c->settings = (hy_profile_settings){
        .first_step = system->protocol.first_step,
        .acceleration = (float)system->protocol.flow.cosine_acceleration,
        .dt = (float)system->protocol.dt,
        .stretch = hy_box_stretch(system),
        .atoms = system->topology.atom_count,
        .baths = setup->coupling->settings.baths,
        .term = hy_register_term(setup->registry,
                                 (hy_term){"Momentum of the profile", .place = HY_UNLISTED})};
    hy_register_term(setup->registry,
                     (hy_term){"2CosZ*Vel-X", "nm/ps", HY_AFTER_TENSORS, .value = &c->amplitude});
    hy_register_term(setup->registry,
                     (hy_term){"1/Viscosity", "m s/kg", HY_AFTER_TENSORS, .value = &c->fluidity});
    for (int atom = 0; whole && atom < whole->topology.atom_count; atom++)
        c->first_mass += hy_first_mass(whole, hy_topology_atom(&whole->topology, atom).atom);
    HY_TRY(HY_ALLOC(dev, &c->parts, HY_PROFILE_PARTS, err));
    HY_TRY(hy_sharing_init(&c->of_domains, c->atoms, HY_ADD_DOUBLES,
                           (hy_span[HY_MAX_SPANS]){hy_span_of(c->parts.mem)}, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_cosine_measure", NULL, &c->measure, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_cosine_push", NULL, &c->push, err));
    return hy_kernel_get(dev, source, "hy_cosine_discount", NULL, &c->discount, err);
}

static void release(void *self)
{
    hy_cosine *c = self;

    HY_FREE(&c->parts);
}

static void discount(const hy_cosine *c, hy_stream *stream, bool reports)
{
    const hy_atoms *a = c->atoms;

    HY_LAUNCH(stream, c->discount,
              hy_grid_for(a->dev, HY_CEIL_DIV(a->layout.atoms, ATOMS_PER_ITEM), GROUP_SIZE),
              HY_VAL(c->settings), HY_INT(reports), HY_BUF(a->box), HY_BUF(a->x), HY_BUF(a->v),
              HY_BUF(c->parts), HY_BUF(c->coupling->groups), HY_BUF(a->sums));
}

/* Coupling measures the kinetic energy before the move later on the same stream. */
static void beside_forces(void *self, const hy_step *step)
{
    const hy_grid parts = {.groups = {HY_PROFILE_PARTS}, .group_size = {HY_GPU_LANES}};
    const hy_cosine *c = self;
    const hy_atoms *a = c->atoms;

    if (!(step->flags & (HY_STEP_OLD_KINETIC | HY_STEP_THERMOSTAT | HY_STEP_KINETIC)))
        return;
    HY_LAUNCH(step->stream, c->measure, parts, HY_VAL(c->settings), HY_INT(step->offset),
              HY_BUF(a->progress), HY_BUF(a->box), HY_BUF(a->x), HY_BUF(a->v), HY_BUF(c->parts));
    hy_share(&c->of_domains, step->stream);
    if (step->flags & HY_STEP_OLD_KINETIC)
        discount(c, step->stream, false);
}

static void before_move(void *self, const hy_step *step)
{
    const hy_cosine *c = self;
    const hy_atoms *a = c->atoms;

    HY_LAUNCH(step->stream, c->push, hy_grid_for(a->dev, a->layout.atoms, GROUP_SIZE),
              HY_VAL(c->settings), HY_INT(step->flags & HY_STEP_THERMOSTAT), HY_VAL(a->layout),
              HY_BUF(a->box), HY_BUF(a->x), HY_BUF(a->v), HY_BUF(c->parts),
              HY_BUF(c->coupling->groups), HY_BUF(c->coupling->factors), HY_BUF(a->wide_force));
}

static void after_move(void *self, const hy_step *step)
{
    if (step->flags & HY_STEP_KINETIC)
        discount(self, step->stream, step->flags & HY_STEP_ENERGIES);
}

/* 1 / viscosity = amplitude k^2 / (acceleration density) */
static void select_record(void *self, int record, const hy_md_energies *energies)
{
    const double ps_per_nm2 = 1e6; /* In s/m^2. */
    hy_cosine *c = self;
    const double mass = c->first_mass + c->registry->added_mass;
    const double density = HY_KG_PER_M3 * mass / hy_volume_of(energies);
    const double k = 2 * HY_PI / energies->box[2][2];

    (void)record;
    c->amplitude = energies->term[c->settings.term] / mass;
    c->fluidity = ps_per_nm2 * c->amplitude * k * k / (c->settings.acceleration * density);
}

const hy_module hy_cosine_module = {
    .name = "cos-acceleration",
    .size = sizeof(hy_cosine),
    .follows_ids = true,
    .unsupported = unsupported,
    .unsupported_with = unsupported_with,
    .with_domains = HY_ON_EACH_DOMAIN,
    .is_used = is_used,
    .init = init,
    .release = release,
    .queue = {[HY_PHASE_FORCES] = beside_forces,
              [HY_PHASE_BEFORE_MOVE] = before_move,
              [HY_PHASE_AFTER_MOVE] = after_move},
    .select = select_record,
};

#include "md/motion/verlet/verlet.h"

#include "base/alloc.h"
#include "base/units.h"
#include "formats/cpt_arrays.h"
#include "md/motion/integrate/methods.h"

#include <limits.h>
#include <math.h>

HY_SOURCE(andersen);
HY_SOURCE(verlet);

enum { GROUP = 128, ONE_GROUP = 32, STATE_WORDS = sizeof(hy_verlet_state) / sizeof(double) };

/* The state on the host, as it is registered. */
typedef struct {
    hy_verlet_state copy;
    int32_t timing;
    double *links; /* See state.h. */
    /* Only for GROMACS to go on from. */
    double piston_energy; /* Kinetic, plus P V. */
    double open_time;     /* How far the chains are into a coupling interval, ps. */
} saved_state;

struct hy_verlet {
    const hy_system *system;
    hy_coupling *coupling;
    hy_mover *mover;
    bool averages;          /* md-vv-avek */
    bool synchronous_input; /* Whether the input's velocities are at its first step. */
    bool records_scaling, chains, piston;
    int collision_interval; /* Steps; zero without Andersen's thermostat. */
    float collision_chance;
    int start; /* An hy_velocity_timing, at start_step. */
    int64_t start_step;
    hy_kernel *begin, *couple, *average, *close, *collide;
    hy_double_buffer state; /* An hy_verlet_state, and its links. */
    saved_state saved;
    hy_float4_buffer kept_velocities;
    hy_sharing sums, factors; /* With domains. They pass in turn. */
};

static bool anneals(const hy_system *system)
{
    for (int g = 0; g < system->protocol.thermostat.group_count; g++)
        if (system->protocol.thermostat.groups[g].annealing != HY_ANNEALING_NO)
            return true;
    return false;
}

static bool has_constraints(const hy_system *system)
{
    for (hy_interaction kind = HY_F_CONSTRAINTS; kind <= HY_F_SETTLE; kind++)
        if (hy_topology_count(&system->topology, kind) > 0)
            return true;
    return false;
}

static const char *unsupported_in_collisions(const hy_system *system)
{
    if (!hy_is_verlet(system))
        return "tcoupl = andersen without integrator = md-vv or md-vv-avek";
    for (int g = 0; g < system->protocol.thermostat.group_count; g++)
        if (system->protocol.thermostat.groups[g].tau_t !=
                system->protocol.thermostat.groups[0].tau_t ||
            !(system->protocol.thermostat.groups[g].tau_t > 0))
            return "tcoupl = andersen without one positive tau-t for all groups";
    if (system->protocol.thermostat.type == HY_TCOUPL_ANDERSEN && has_constraints(system))
        return "tcoupl = andersen with constraints; use andersen-massive";
    return NULL;
}

static const char *unsupported_in_piston(const hy_system *system)
{
    if (system->protocol.integrator != HY_INTEGRATOR_MD_VV ||
        system->protocol.thermostat.type != HY_TCOUPL_NOSE_HOOVER)
        return "pcoupl = mttk without integrator = md-vv and tcoupl = nose-hoover";
    if (system->protocol.barostat.geometry != HY_PCOUPLTYPE_ISOTROPIC ||
        system->hamiltonian.walls.count > 0)
        return "pcoupl = mttk with walls, or without pcoupltype = isotropic";
    if (system->protocol.barostat.interval != system->protocol.thermostat.interval)
        return "pcoupl = mttk with nstpcouple other than nsttcouple";
    if (system->protocol.thermostat.group_count < 1 ||
        !(system->protocol.thermostat.groups[0].degrees_of_freedom > 0) || anneals(system))
        return "pcoupl = mttk with annealing, or a first tc-grp that cannot move";
    return has_constraints(system) ? "pcoupl = mttk with constraints" : NULL;
}

const char *hy_verlet_unsupported(const hy_system *system)
{
    const bool piston =
        system->protocol.barostat.type == HY_PCOUPL_MTTK && !hy_is_minimiser(system);

    if (piston && unsupported_in_piston(system))
        return unsupported_in_piston(system);
    if (hy_has_collisions(system) && unsupported_in_collisions(system))
        return unsupported_in_collisions(system);
    if (!hy_is_verlet(system))
        return NULL;
    if (system->protocol.thermostat.type == HY_TCOUPL_NOSE_HOOVER &&
        system->protocol.output.chain_variables &&
        system->protocol.thermostat.group_count * system->protocol.thermostat.chain_length >
            HY_MD_MAX_GROUPS)
        return "print-nose-hoover-chain-variables for more than 256 links in all";
    if (system->protocol.integrator != HY_INTEGRATOR_MD_VV_AVEK)
        return NULL;
    if (system->protocol.barostat.type == HY_PCOUPL_PARRINELLO_RAHMAN)
        return "pcoupl = parrinello-rahman with integrator = md-vv-avek";
    if (system->protocol.thermostat.type != HY_TCOUPL_NO &&
        system->protocol.thermostat.interval != 1)
        return "nsttcouple other than 1 with integrator = md-vv-avek";
    return NULL;
}

/* GROMACS has two implementations of md-vv, and falls back on the older for these methods. The
 * newer takes the velocities of a continuation to be half a step behind, and writes Lamb as 1. */
static bool follows_older_gromacs(const hy_system *system)
{
    size_t listed = hy_topology_count(&system->topology, HY_F_DISTANCE_RESTRAINTS) +
                    hy_topology_count(&system->topology, HY_F_ORIENTATION_RESTRAINTS);

    for (hy_interaction kind = HY_F_VSITE1; kind <= HY_F_VSITEN; kind++)
        listed += hy_topology_count(&system->topology, kind);
    return listed > 0 || hy_freezes(system) || hy_accelerates(system) || anneals(system);
}

/* Either all atoms collide once in tau-t, or each does at that rate. */
static hy_status set_up_collisions(hy_verlet *v, hy_error *err)
{
    const double steps = v->coupling->settings.bath[0].tau / v->system->protocol.dt;
    const bool massive = v->system->protocol.thermostat.type == HY_TCOUPL_ANDERSEN_MASSIVE;

    v->collision_interval = massive ? (int)fmax(1, fmin(round(steps), INT_MAX)) : 1;
    v->collision_chance = massive ? 1 : (float)(1 / steps);
    return hy_kernel_get(v->coupling->atoms->dev, &hy_source_andersen, "hy_collide", NULL,
                         &v->collide, err);
}

static size_t chain_length(const hy_verlet *v)
{
    return v->chains ? (size_t)v->system->protocol.thermostat.chain_length : 0;
}

/* In each array of links. */
static size_t link_count(const hy_verlet *v)
{
    return (size_t)(v->coupling->settings.baths + 1) * chain_length(v);
}

static void register_state(hy_verlet *v, hy_registry *registry)
{
    const size_t groups = (size_t)v->coupling->settings.baths;
    const size_t links = chain_length(v);
    const size_t piston = v->piston;
    saved_state *s = &v->saved;
    double *xi = s->links + HY_LINK_POSITIONS * link_count(v);
    double *velocity = s->links + HY_LINK_VELOCITIES * link_count(v);
    const hy_array arrays[] = {
        {HY_STATE_VELOCITY_TIMING, HY_INTS, 1, &s->timing},
        {HY_STATE_KINETIC_SCALES, HY_DOUBLES, groups, s->copy.kinetic_scale},
        {HY_STATE_CHAIN_POSITIONS, HY_DOUBLES, groups * links, xi},
        {HY_STATE_CHAIN_VELOCITIES, HY_DOUBLES, groups * links, velocity},
        {HY_STATE_CHAIN_TIME, HY_DOUBLES, 1, &s->open_time},
        {HY_STATE_PISTON_POSITIONS, HY_DOUBLES, piston * links, xi + groups * links},
        {HY_STATE_PISTON_VELOCITIES, HY_DOUBLES, piston * links, velocity + groups * links},
        {HY_STATE_STRAIN_RATE, HY_FLOATS, piston, &s->copy.strain_rate},
        {HY_STATE_FIRST_VOLUME, HY_FLOATS, piston, &s->copy.first_volume},
        {HY_STATE_PISTON_INV_MASS, HY_FLOATS, piston, &s->copy.piston_inv_mass},
        {HY_STATE_PISTON_ENERGY, HY_DOUBLES, piston, &s->piston_energy},
    };

    for (size_t i = 0; i < HY_COUNT(arrays); i++)
        hy_register_state(registry, arrays[i], NULL, 0);
    hy_register_snapshot(registry, v->state.mem);
    hy_register_vectors(registry, v->kept_velocities.mem);
    hy_register_buffer(registry, HY_FULL_STEP_VELOCITIES, v->kept_velocities.mem);
}

/* Collisions need the baths' temperatures, which tempering changes. */
static hy_status join_domains(hy_verlet *v, hy_error *err)
{
    const hy_coupling *c = v->coupling;
    const hy_span factors[HY_MAX_SPANS] = {hy_span_of(c->factors.mem),
                                           {c->device_settings.mem,
                                            offsetof(hy_coupling_settings, bath),
                                            v->collide ? c->settings.baths * sizeof(hy_bath) : 0}};

    HY_TRY(hy_sharing_init(&v->sums, c->atoms, HY_COLLECT, c->all_sums.span, err));
    return hy_sharing_init(&v->factors, c->atoms, HY_ANNOUNCE, factors, err);
}

static hy_status set_up(hy_verlet *v, hy_registry *registry, hy_error *err)
{
    const hy_atoms *a = v->coupling->atoms;

    if (hy_has_collisions(v->system))
        HY_TRY(set_up_collisions(v, err));
    HY_TRY(HY_NEW(&v->saved.links, HY_LINK_ARRAYS * link_count(v), err));
    HY_TRY(HY_ALLOC(a->dev, &v->state, STATE_WORDS + HY_LINK_ARRAYS * link_count(v), err));
    HY_TRY(HY_ALLOC(a->dev, &v->kept_velocities, a->layout.atoms, err));
    register_state(v, registry);
    HY_TRY(join_domains(v, err));
    HY_TRY(hy_kernel_get(a->dev, &hy_source_verlet, "hy_verlet_begin", NULL, &v->begin, err));
    HY_TRY(hy_kernel_get(a->dev, &hy_source_verlet, "hy_verlet_couple", NULL, &v->couple, err));
    HY_TRY(hy_kernel_get(a->dev, &hy_source_verlet, "hy_verlet_average", NULL, &v->average, err));
    return hy_kernel_get(a->dev, &hy_source_verlet, "hy_close_velocities", NULL, &v->close, err);
}

hy_status hy_verlet_create(const hy_system *system, hy_coupling *coupling, hy_mover *mover,
                           hy_registry *registry, hy_verlet **out, hy_error *err)
{
    const bool averages = system->protocol.integrator == HY_INTEGRATOR_MD_VV_AVEK;
    const bool older = follows_older_gromacs(system);

    *out = NULL;
    if (!hy_is_verlet(system))
        return HY_OK;
    HY_TRY(HY_NEW(out, 1, err));
    **out = (hy_verlet){.system = system,
                        .coupling = coupling,
                        .mover = mover,
                        .averages = averages,
                        .synchronous_input = !averages && (older || !system->protocol.continuation),
                        .records_scaling = averages || older,
                        .chains = system->protocol.thermostat.type == HY_TCOUPL_NOSE_HOOVER,
                        .piston = system->protocol.barostat.type == HY_PCOUPL_MTTK};

    const hy_status status = set_up(*out, registry, err);

    if (status != HY_OK) {
        hy_verlet_destroy(*out);
        *out = NULL;
    }
    return status;
}

void hy_verlet_destroy(hy_verlet *v)
{
    if (!v)
        return;
    HY_FREE(&v->state);
    HY_FREE(&v->kept_velocities);
    free(v->saved.links);
    free(v);
}

static int start_at(const hy_verlet *v, int64_t step)
{
    return step == v->start_step ? v->start : HY_VELOCITIES_BEHIND;
}

static bool couples_at(const hy_verlet *v, int64_t step)
{
    return v->coupling->settings.thermostat != HY_NO_THERMOSTAT &&
           v->system->protocol.thermostat.interval > 0 &&
           step % v->system->protocol.thermostat.interval == 0;
}

int hy_verlet_flags(const hy_verlet *v, int64_t step, int flags)
{
    if (!v)
        return flags;

    const int start = start_at(v, step);
    /* Leap-frog's thermostat acts in the step after a multiple of nsttcouple. */
    const bool after_coupling = flags & HY_STEP_THERMOSTAT;
    const bool couples = couples_at(v, step);

    flags &= ~HY_STEP_THERMOSTAT;
    if (v->collision_interval > 0 && step % v->collision_interval == 0)
        flags |= HY_STEP_COLLIDE;
    if (start == HY_VELOCITIES_AT_STEP || (start == HY_VELOCITIES_AS_INPUT && v->synchronous_input))
        flags = (flags | HY_STEP_SYNCHRONOUS) & ~(HY_STEP_STOP_DRIFT | HY_STEP_UNDO_DRIFT);
    if (v->averages)
        return flags | (couples && !v->chains ? HY_STEP_OPEN_BATHS : 0);
    flags &= ~HY_STEP_OLD_KINETIC;
    if (couples)
        flags |= HY_STEP_OPEN_BATHS;
    if (v->chains && after_coupling && start == HY_VELOCITIES_BEHIND)
        flags |= HY_STEP_CLOSE_BATHS | HY_STEP_KINETIC | (v->piston ? HY_STEP_PRESSURE : 0);
    return flags | (v->piston ? HY_STEP_BAROSTAT : 0);
}

static hy_grid one_group(const hy_verlet *v)
{
    return hy_grid_for(v->coupling->atoms->dev, 1, ONE_GROUP);
}

/* The arguments that the kernels of the coupling start with. */
#define VIEW(v, offset)                                                                            \
    HY_INT(offset), HY_INT((v)->chains ? (v)->system->protocol.thermostat.chain_length : 0),       \
        HY_BUF((v)->coupling->device_settings), HY_BUF((v)->coupling->annealing),                  \
        HY_BUF((v)->coupling->atoms->progress), HY_BUF((v)->coupling->atoms->box),                 \
        HY_BUF((v)->coupling->state), HY_BUF((v)->coupling->factors), HY_BUF((v)->state)

static bool leads(const hy_verlet *v)
{
    return hy_leads(v->coupling->atoms->domain);
}

/* Whether nothing happens between the halves of a step. */
static bool is_plain(const hy_verlet *v, int flags)
{
    const int interruptions =
        HY_STEP_KINETIC | HY_STEP_SYNCHRONOUS | HY_STEP_KEEP_FORCES | HY_STEP_COLLIDE;

    return !(flags & interruptions) && !v->piston;
}

/* Given the moves dt v. */
static void constrain_velocities(hy_verlet *v, const hy_stages *stages, hy_stream *stream,
                                 int offset)
{
    hy_mover_constrain(v->mover, stream, (hy_correction){true, 1 / stages->settings.dt, 0}, offset);
    hy_stages_freeze(stages, stream, v->coupling->atoms->v);
}

static void reach_full_step(hy_verlet *v, const hy_stages *stages, hy_stream *stream, int flags,
                            int offset)
{
    const bool scaled = v->piston || (v->averages && v->chains);
    const bool dragged = (flags & HY_STEP_BAROSTAT) &&
                         v->system->protocol.barostat.type == HY_PCOUPL_PARRINELLO_RAHMAN;

    if (scaled && leads(v))
        HY_LAUNCH(stream, v->begin, one_group(v), VIEW(v, offset), HY_INT(v->averages));
    if (scaled)
        hy_share(&v->factors, stream);
    hy_stages_kick(stages, stream,
                   HY_KICK_HALF | (scaled ? HY_KICK_SCALED : 0) | (dragged ? HY_KICK_DRAG : 0),
                   offset);
    constrain_velocities(v, stages, stream, offset);
}

/* In a plain step all factors become 1, for which no domain needs another. */
static void couple(hy_verlet *v, hy_stream *stream, int flags, int offset)
{
    const int measures = flags & (HY_STEP_STOP_DRIFT | (v->averages ? 0 : HY_STEP_KINETIC));
    const bool together = !is_plain(v, flags);

    if (measures)
        hy_coupling_measure(v->coupling, stream, measures);
    if (together)
        hy_share(&v->sums, stream);
    if (leads(v) || !together)
        HY_LAUNCH(stream, v->couple, one_group(v), VIEW(v, offset), HY_INT(v->averages),
                  HY_INT(flags), HY_INT(v->records_scaling), HY_BUF(v->coupling->atoms->sums),
                  HY_BUF(v->coupling->records));
    if (together)
        hy_share(&v->factors, stream);
}

static void act_at_full_step(hy_verlet *v, hy_stream *stream, int flags, int offset)
{
    const hy_atoms *a = v->coupling->atoms;

    couple(v, stream, flags, offset);
    if (flags & (HY_STEP_STOP_DRIFT | HY_STEP_CLOSE_BATHS))
        HY_LAUNCH(stream, v->close, hy_grid_for(a->dev, a->layout.atoms, GROUP),
                  HY_INT(a->layout.atoms), HY_INT(flags), HY_BUF(v->coupling->groups),
                  HY_BUF(v->coupling->factors), HY_BUF(a->v), HY_FLOAT(v->coupling->drift_time),
                  HY_BUF(a->slot_of), HY_BUF(a->x), HY_BUF(a->sorted_x));
    if (flags & HY_STEP_STOP_DRIFT)
        hy_spin_stop(&v->coupling->spin, stream, v->coupling->groups.mem);
    if (flags & HY_STEP_KEEP_FORCES)
        HY_COPY_ASYNC(stream, &v->kept_velocities, &a->v, a->layout.atoms);
}

static void collide(hy_verlet *v, const hy_stages *stages, hy_stream *stream, int offset)
{
    const hy_coupling *c = v->coupling;
    const int atoms = c->atoms->layout.atoms;

    HY_LAUNCH(stream, v->collide, hy_grid_for(c->atoms->dev, atoms, GROUP), HY_INT(atoms),
              HY_INT(offset), HY_FLOAT(v->collision_chance), HY_BUF(c->device_settings),
              HY_BUF(c->annealing), HY_BUF(c->atoms->progress), HY_BUF(c->atoms->id_of),
              HY_BUF(c->groups), HY_BUF(c->atoms->v), HY_BUF(stages->move));
    constrain_velocities(v, stages, stream, offset);
}

static void average(hy_verlet *v, hy_stream *stream, int offset)
{
    hy_coupling_measure(v->coupling, stream, HY_STEP_KINETIC);
    hy_share(&v->sums, stream);
    if (leads(v))
        HY_LAUNCH(stream, v->average, one_group(v), VIEW(v, offset),
                  HY_BUF(v->coupling->atoms->sums), HY_BUF(v->coupling->records));
    hy_share(&v->factors, stream);
}

/* The constraints answer half a kick here, so their forces are twice what the correction implies.
 */
static void leave_full_step(hy_verlet *v, const hy_stages *stages, hy_stream *stream, int flags,
                            int offset)
{
    const float inv_dt = 1 / stages->settings.dt;
    const float virial_factor = flags & HY_STEP_PRESSURE ? 2 * inv_dt * inv_dt : 0;
    const bool averaged = v->averages && (flags & HY_STEP_KINETIC);

    hy_stages_kick(stages, stream,
                   HY_KICK_HALF | HY_KICK_SCALED | HY_KICK_CLEAR | (v->piston ? HY_KICK_STRIDE : 0),
                   offset);
    hy_mover_constrain(v->mover, stream, (hy_correction){false, inv_dt, virial_factor}, offset);
    if (averaged) {
        hy_stages_freeze(stages, stream, v->coupling->atoms->v);
        average(v, stream, offset);
    }
    hy_stages_drift(stages, stream, averaged, offset);
}

/* In a network, what the constraints leave uncorrected would differ, and bias the virial. */
static bool is_leap(const hy_verlet *v, int flags)
{
    return is_plain(v, flags) && !hy_mover_has_network(v->mover);
}

void hy_verlet_first_half(hy_verlet *v, hy_stream *stream, int flags, int offset)
{
    if (is_leap(v, flags))
        return;

    const hy_stages *stages = hy_mover_lend_stages(v->mover, flags);

    if (!(flags & HY_STEP_SYNCHRONOUS))
        reach_full_step(v, stages, stream, flags, offset);
    act_at_full_step(v, stream, flags, offset);
    if (flags & HY_STEP_COLLIDE)
        collide(v, stages, stream, offset);
}

int hy_verlet_second_half(hy_verlet *v, hy_stream *stream, int flags, int offset)
{
    if (is_leap(v, flags)) {
        hy_mover_step(v->mover, stream, flags, offset);
        return flags;
    }
    /* A move to another temperature has changed the leader's factors and the box's velocity. */
    if (flags & HY_STEP_MOVE_LAMBDA)
        hy_share(&v->coupling->last_factors, stream);
    leave_full_step(v, hy_mover_lend_stages(v->mover, flags), stream, flags, offset);
    return (flags & ~(HY_STEP_KINETIC | HY_STEP_STOP_DRIFT | HY_STEP_UNDO_DRIFT)) |
           (flags & HY_STEP_KINETIC ? HY_STEP_KINETIC_KNOWN : 0);
}

hy_float4_buffer hy_verlet_kept_velocities(const hy_verlet *v)
{
    return v ? v->kept_velocities : (hy_float4_buffer){0};
}

hy_status hy_verlet_save(hy_verlet *v, int64_t step, hy_box box, hy_error *err)
{
    if (!v)
        return HY_OK;

    const hy_coupling_settings *s = &v->coupling->settings;
    saved_state *saved = &v->saved;

    HY_TRY(hy_mem_read(v->state.mem, 0, &saved->copy, 1, sizeof saved->copy, err));
    HY_TRY(hy_mem_read(v->state.mem, STATE_WORDS, saved->links, HY_LINK_ARRAYS * link_count(v),
                       sizeof(double), err));
    saved->timing = start_at(v, step);
    saved->open_time = couples_at(v, step - 1) ? 0.5 * s->thermostat_dt : 0;
    saved->piston_energy = hy_piston_kinetic(saved->copy.strain_rate, saved->copy.piston_inv_mass) +
                           s->pressure[0][0] * hy_box_volume(box) / HY_BAR;
    return HY_OK;
}

/* The piston's inverse mass is this over the first volume. */
static double piston_mobility(const hy_coupling_settings *s)
{
    const double tau = s->tau_p / (2 * HY_PI);

    return HY_BAR * s->compressibility[0][0] * HY_BOLTZMANN *
           hy_ensemble_temperature(s, s->bath[0].temperature) / (tau * tau);
}

hy_status hy_verlet_restore(hy_verlet *v, int64_t step, hy_box box, hy_error *err)
{
    if (!v)
        return HY_OK;

    const double mobility = v->piston ? piston_mobility(&v->coupling->settings) : 0;
    hy_verlet_state filled = v->saved.copy;

    if (!(filled.first_volume > 0) && filled.piston_inv_mass > 0)
        filled.first_volume = (float)(mobility / filled.piston_inv_mass);
    if (!(filled.first_volume > 0))
        filled.first_volume = (float)hy_box_volume(box);
    filled.piston_inv_mass = (float)(mobility / filled.first_volume);
    for (int g = 0; g < HY_MD_MAX_GROUPS; g++)
        if (!(filled.kinetic_scale[g] > 0))
            filled.kinetic_scale[g] = 1;
    v->start = v->saved.timing;
    v->start_step = step;
    HY_TRY(hy_mem_write(v->state.mem, 0, &filled, 1, sizeof filled, err));
    return hy_mem_write(v->state.mem, STATE_WORDS, v->saved.links, HY_LINK_ARRAYS * link_count(v),
                        sizeof(double), err);
}

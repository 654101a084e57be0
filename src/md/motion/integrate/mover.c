#include "md/motion/integrate/mover.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/units.h"
#include "md/motion/constraints/frozen.h"
#include "md/motion/constraints/shake.h"
#include "md/motion/integrate/host_update.h"
#include "md/motion/integrate/methods.h"
#include "md/motion/integrate/units.h"

#include <math.h>
#include <stdio.h>

HY_SOURCE(update);
HY_SOURCE(per_atom);

enum { ATOM_GROUP = 256, MANY_ATOMS_A_UNIT = 1000 };

struct hy_mover {
    hy_atoms *atoms;
    hy_coupling *coupling;
    hy_update_settings settings;
    hy_lincs *lincs; /* One of these two, if there is a network. */
    hy_shake *shake;
    hy_stages stages;
    bool staged;            /* Whether every step is taken in stages. */
    bool full_step_input;   /* Whether the velocities of a new run are at its first step. */
    bool may_follow_itself; /* With no force kernel between, by multiple time stepping. */
    bool missed_search;     /* By host_step, in a step that it did not take. */
    hy_kernel *update, *update_network, *constrain_moves;
    hy_kernel *combine, *copy_forces, *measure_constraints;
    hy_int4_buffer unit_atoms, constraints;
    hy_float4_buffer shapes, move;
    int constraint_count;
    hy_host_update host;
    hy_host_update_fn *host_step; /* Takes the place of `update`, unless it is NULL. */
};

static hy_status upload_constraints(hy_mover *m, const hy_system *system, const hy_units *units,
                                    hy_error *err)
{
    hy_int4 *entries = NULL;

    m->constraint_count = units->constraint_count;
    HY_TRY(HY_NEW(&entries, units->constraint_count, err));
    for (int i = 0; i < units->constraint_count; i++) {
        const hy_constraint c = units->constraints[i];

        const bool frozen = hy_frozen_axes(system, c.atom[0]) || hy_frozen_axes(system, c.atom[1]);

        entries[i] = (hy_int4){c.atom[0], c.atom[1], hy_float_bits(c.length), frozen};
    }
    const hy_status status =
        HY_ALLOC_FROM(m->atoms->dev, &m->constraints, entries, units->constraint_count, err);

    free(entries);
    return status;
}

static hy_status get_kernels(hy_mover *m, hy_error *err)
{
    hy_device *dev = m->atoms->dev;
    char defines[80];

    snprintf(defines, sizeof defines, "LANGEVIN=%d LINCS_ORDER=%d LINCS_ITERATIONS=%d",
             m->settings.langevin, m->settings.lincs_order, m->settings.lincs_iterations);
    HY_TRY(hy_kernel_get(dev, &hy_source_update, "hy_update", defines, &m->update, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_update, "hy_update_network", defines, &m->update_network,
                         err));
    HY_TRY(hy_kernel_get(dev, &hy_source_update, "hy_constrain_moves", defines, &m->constrain_moves,
                         err));
    HY_TRY(hy_kernel_get(dev, &hy_source_per_atom, "hy_combine", NULL, &m->combine, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_per_atom, "hy_copy_forces", NULL, &m->copy_forces, err));
    return hy_kernel_get(dev, &hy_source_per_atom, "hy_measure_constraints", NULL,
                         &m->measure_constraints, err);
}

static hy_status set_up_host(hy_mover *m, const hy_units *units, hy_error *err)
{
    const hy_device_info *info = hy_device_describe(m->atoms->dev);
    const hy_layout layout = m->atoms->layout;
    hy_host_update *host = &m->host;
    hy_simd_level level;

    if (info->backend != HY_BACKEND_HOST || !hy_host_update_serves(m->settings))
        return HY_OK;
    *host = (hy_host_update){.settings = m->settings,
                             .atoms = m->atoms,
                             .unit_atoms = HY_HOST(&m->unit_atoms),
                             .shapes = HY_HOST(&m->shapes),
                             .groups = HY_HOST(&m->coupling->groups),
                             .factors = HY_HOST(&m->coupling->factors),
                             .progress = HY_HOST(&m->coupling->atoms->progress),
                             .parts = info->compute_units};
    HY_TRY(hy_simd_select(&level, err));
    HY_TRY(HY_NEW(&host->unit_of, layout.atoms, err));
    HY_TRY(HY_NEW(&host->order, layout.slots, err));
    HY_TRY(HY_NEW(&host->part, host->parts, err));
    for (int atom = 0; atom < layout.atoms; atom++)
        host->unit_of[atom] = -1;
    for (int index = 0; index < units->ranges.end; index++)
        host->unit_of[units->atoms[index].x] = index;
    m->host_step = HY_SIMD_PICK(level, hy_host_update_step);
    return HY_OK;
}

static float warning_cosine(const hy_system *system)
{
    return system->protocol.constraints.warning_angle > 0
               ? (float)cos(fmin(system->protocol.constraints.warning_angle, 90) * HY_PI / 180)
               : 0;
}

static hy_status set_up_network(hy_mover *m, const hy_system *system, const hy_units *units,
                                const float *inv_mass, hy_error *err)
{
    float *mobility = NULL;

    HY_TRY(HY_NEW(&mobility, system->topology.atom_count, err));
    for (int i = 0; i < system->topology.atom_count; i++)
        mobility[i] = hy_frozen_axes(system, i) == HY_ALL_AXES ? HY_FROZEN_INV_MASS : inv_mass[i];

    const hy_lincs_settings lincs = {units->constraints,
                                     units->network_count,
                                     mobility,
                                     system->protocol.constraints.lincs_order,
                                     system->protocol.constraints.lincs_iterations,
                                     m->settings.warning_cosine,
                                     m->coupling->atoms->progress.mem};
    const hy_shake_settings shake = {units->constraints, units->network_count, mobility,
                                     system->protocol.constraints.shake_tolerance,
                                     m->coupling->atoms->progress.mem};
    const hy_status status = hy_uses_shake(system)
                                 ? hy_shake_create(&shake, m->atoms, &m->shake, err)
                                 : hy_lincs_create(&lincs, m->atoms, &m->lincs, err);

    free(mobility);
    return status;
}

static hy_status set_up(hy_mover *m, const hy_system *system, const hy_units *units,
                        const float *inv_mass, hy_error *err)
{
    hy_device *dev = m->atoms->dev;

    m->settings = (hy_update_settings){
        .seed = system->protocol.seed,
        .units = units->ranges,
        .dt = (float)system->protocol.dt,
        .longest_move = (float)(0.5 * hy_cutoff(system)),
        .warning_cosine = warning_cosine(system),
        .lincs_order = system->protocol.constraints.lincs_order,
        .lincs_iterations = system->protocol.constraints.lincs_iterations,
        .langevin = system->protocol.integrator == HY_INTEGRATOR_SD,
        .parrinello_rahman = system->protocol.barostat.type == HY_PCOUPL_PARRINELLO_RAHMAN,
        .clears_apart =
            m->atoms->layout.atoms > MANY_ATOMS_A_UNIT * hy_device_describe(dev)->compute_units,
    };
    HY_TRY(HY_ALLOC_FROM(dev, &m->unit_atoms, units->atoms, units->ranges.end, err));
    HY_TRY(HY_ALLOC_FROM(dev, &m->shapes, units->shapes, units->ranges.waters_end, err));
    HY_TRY(HY_ALLOC(dev, &m->move, m->atoms->layout.atoms, err));
    HY_TRY(upload_constraints(m, system, units, err));
    if (units->network_count > 0)
        HY_TRY(set_up_network(m, system, units, inv_mass, err));
    m->full_step_input = system->protocol.integrator == HY_INTEGRATOR_MD_VV;
    m->may_follow_itself = system->protocol.mts.level_count > 0;
    m->staged = hy_needs_stages(system);
    HY_TRY(hy_stages_init(&m->stages, system, m->settings, m->coupling, m->move, err));
    HY_TRY(set_up_host(m, units, err));
    return get_kernels(m, err);
}

hy_status hy_mover_create(const hy_system *system, const float *inv_mass, hy_atoms *atoms,
                          hy_coupling *coupling, hy_mover **out, hy_error *err)
{
    const bool clusters = !hy_is_minimiser(system) && !hy_freezes(system) && !hy_uses_shake(system);
    /* In any box that has room for the cut-off, hy_short_image is right up to half of that. */
    const double longest_arm = 0.45 * hy_cutoff(system);
    hy_units units;

    HY_TRY(HY_NEW(out, 1, err));
    **out = (hy_mover){.atoms = atoms, .coupling = coupling};

    hy_status status = hy_units_init(&units, system, inv_mass, clusters, longest_arm, err);

    if (status == HY_OK)
        status = set_up(*out, system, &units, inv_mass, err);
    hy_units_release(&units);
    if (status != HY_OK) {
        hy_mover_destroy(*out);
        *out = NULL;
    }
    return status;
}

void hy_mover_destroy(hy_mover *m)
{
    if (!m)
        return;
    hy_lincs_destroy(m->lincs);
    hy_shake_destroy(m->shake);
    hy_stages_release(&m->stages);
    HY_FREE(&m->unit_atoms);
    HY_FREE(&m->constraints);
    HY_FREE(&m->shapes);
    HY_FREE(&m->move);
    free(m->host.unit_of);
    free(m->host.order);
    free(m->host.part);
    free(m);
}

hy_constraint_tables hy_mover_constraint_tables(const hy_mover *m)
{
    hy_constraint_tables tables = m->lincs ? hy_lincs_tables(m->lincs) : (hy_constraint_tables){0};

    tables.measured = m->constraints.mem;
    return tables;
}

/* The arguments that every kernel of update.cl starts with. */
#define SYSTEM_VIEW(m, flags, offset, move)                                                        \
    HY_VAL(((hy_update_step){(m)->settings, (m)->atoms->layout, flags, offset})),                  \
        HY_BUF((m)->atoms->box), HY_BUF((m)->unit_atoms), HY_BUF((m)->shapes),                     \
        HY_BUF((m)->atoms->slot_of), HY_BUF((m)->atoms->id_of), HY_BUF((m)->coupling->groups),     \
        HY_BUF((m)->coupling->factors), HY_BUF((m)->atoms->x), HY_BUF((m)->atoms->v),              \
        HY_BUF((m)->atoms->sorted_x), HY_BUF(move), HY_BUF((m)->atoms->narrow_force),              \
        HY_BUF((m)->atoms->wide_force), HY_BUF((m)->coupling->atoms->progress)

static hy_grid by_unit(const hy_mover *m, int units)
{
    return hy_grid_for(m->atoms->dev, units, HY_UNIT_GROUP);
}

static hy_grid by_atom(const hy_mover *m)
{
    return hy_grid_for(m->atoms->dev, m->atoms->layout.atoms, ATOM_GROUP);
}

static void correct(hy_mover *m, hy_stream *stream, hy_float4_buffer move, hy_correction how,
                    int offset)
{
    if (m->settings.units.waters_end > 0)
        HY_LAUNCH(stream, m->constrain_moves, by_unit(m, m->settings.units.waters_end),
                  SYSTEM_VIEW(m, 0, offset, move), HY_BUF(m->atoms->sums), HY_INT(how.linear),
                  HY_FLOAT(how.inv_dt), HY_FLOAT(how.virial_factor));
    if (m->lincs)
        hy_lincs_correct(m->lincs, stream, move, how, offset);
    if (m->shake)
        hy_shake_correct(m->shake, stream, move, how, offset);
}

void hy_mover_constrain(hy_mover *m, hy_stream *stream, hy_correction how, int offset)
{
    correct(m, stream, m->move, how, offset);
}

bool hy_mover_has_network(const hy_mover *m)
{
    return m->lincs || m->shake;
}

const hy_stages *hy_mover_lend_stages(hy_mover *m, int flags)
{
    m->missed_search |= (flags & HY_STEP_SEARCH) != 0;
    return &m->stages;
}

/* What hy_update does, for the inputs that it leaves out. */
static void step_in_stages(hy_mover *m, hy_stream *stream, int flags, int offset)
{
    const float inv_dt = 1 / m->settings.dt;
    const float virial_factor = flags & HY_STEP_PRESSURE ? inv_dt * inv_dt : 0;
    int options = HY_KICK_CLEAR;

    if (m->coupling->settings.brownian)
        options |= HY_KICK_HALF | HY_KICK_BROWNIAN;
    else if ((flags & HY_STEP_THERMOSTAT) && !m->settings.langevin)
        options |= HY_KICK_SCALED;
    if ((flags & HY_STEP_BAROSTAT) && m->settings.parrinello_rahman)
        options |= HY_KICK_DRAG;
    hy_stages_kick(&m->stages, stream, options, offset);
    correct(m, stream, m->move, (hy_correction){false, inv_dt, virial_factor}, offset);
    if (m->settings.langevin) {
        hy_stages_add_friction(&m->stages, stream, offset);
        correct(m, stream, m->move, (hy_correction){false, 2 * inv_dt, 0}, offset);
    }
    hy_stages_drift(&m->stages, stream, false, offset);
}

void hy_mover_step(hy_mover *m, hy_stream *stream, int flags, int offset)
{
    const hy_unit_ranges *units = &m->settings.units;
    const hy_grid network = by_unit(m, units->end - units->free_end);
    const float inv_dt = 1 / m->settings.dt;
    hy_grid by_tile = {.groups = {(size_t)hy_tile_count(*units)},
                       .group_size = {HY_TILE_PLACES},
                       .may_shrink = true};

    by_tile.starts_late = m->may_follow_itself;
    if (m->staged) {
        step_in_stages(m, stream, flags, offset);
        return;
    }
    if (m->host_step) {
        const double start = hy_seconds();

        m->host_step(&m->host, flags | (m->missed_search ? HY_STEP_SEARCH : 0), offset);
        m->missed_search = false;
        hy_profile_add(m->atoms->dev, "update", hy_seconds() - start);
        return;
    }
    HY_LAUNCH(stream, m->update, by_tile, SYSTEM_VIEW(m, flags, offset, m->move),
              HY_BUF(m->atoms->sums));
    if (m->settings.clears_apart)
        HY_CLEAR_ASYNC(stream, &m->atoms->narrow_force, 0, HY_LENGTH(&m->atoms->narrow_force));
    if (!m->lincs)
        return;
    hy_lincs_correct(m->lincs, stream, m->move,
                     (hy_correction){false, inv_dt, flags & HY_STEP_PRESSURE ? inv_dt * inv_dt : 0},
                     offset);
    if (m->settings.langevin) {
        HY_LAUNCH(stream, m->update_network, network, SYSTEM_VIEW(m, flags, offset, m->move),
                  HY_INT(true));
        hy_lincs_correct(m->lincs, stream, m->move, (hy_correction){false, 2 * inv_dt, 0}, offset);
    }
    HY_LAUNCH(stream, m->update_network, network, SYSTEM_VIEW(m, flags, offset, m->move),
              HY_INT(false));
}

void hy_mover_add_constraint_virial(hy_mover *m, hy_stream *stream, int flags, int offset)
{
    const float inv_dt = 1 / m->settings.dt;
    const bool scaled =
        (flags & HY_STEP_THERMOSTAT) && m->coupling->settings.thermostat != HY_NOSE_HOOVER;

    hy_stages_kick(&m->stages, stream, HY_KICK_TRIAL | (scaled ? HY_KICK_SCALED : 0), offset);
    correct(m, stream, m->move, (hy_correction){false, 0, inv_dt * inv_dt}, offset);
}

void hy_mover_measure_constraints(hy_mover *m, hy_stream *stream, int offset)
{
    const hy_atoms *a = m->atoms;

    if (m->constraint_count > 0)
        HY_LAUNCH(stream, m->measure_constraints,
                  hy_grid_for(a->dev, m->constraint_count, ATOM_GROUP), HY_INT(m->constraint_count),
                  HY_INT(offset), HY_BUF(m->constraints), HY_BUF(a->box), HY_BUF(a->x),
                  HY_BUF(a->sums), HY_BUF(m->coupling->atoms->progress));
}

static void combine(hy_mover *m, hy_stream *stream, float keep, hy_float4_buffer to, float scale,
                    hy_float4_buffer from)
{
    HY_LAUNCH(stream, m->combine, by_atom(m), HY_INT(m->atoms->layout.atoms), HY_FLOAT(keep),
              HY_BUF(to), HY_FLOAT(scale), HY_BUF(from));
}

void hy_mover_displace(hy_mover *m, hy_stream *stream, float scale, hy_float4_buffer direction)
{
    combine(m, stream, 0, m->move, scale, direction);
    hy_stages_freeze(&m->stages, stream, m->move);
    correct(m, stream, m->move, (hy_correction){0}, 0);
    combine(m, stream, 1, m->atoms->x, 1, m->move);
}

static void correct_velocities(hy_mover *m, hy_stream *stream, bool linear)
{
    combine(m, stream, 0, m->move, -m->settings.dt, m->atoms->v);
    correct(m, stream, m->move, (hy_correction){linear, -1 / m->settings.dt, 0}, 0);
    hy_stages_freeze(&m->stages, stream, m->atoms->v);
}

void hy_mover_constrain_velocities(hy_mover *m, hy_stream *stream)
{
    hy_stages_freeze(&m->stages, stream, m->atoms->v);
    if (m->coupling->settings.verlet)
        correct_velocities(m, stream, true);
    if (!m->full_step_input && !m->coupling->settings.brownian)
        correct_velocities(m, stream, false);
}

void hy_mover_project_forces(hy_mover *m, hy_stream *stream, hy_float4_buffer forces)
{
    correct(m, stream, forces, (hy_correction){true, 0, 1}, 0);
}

void hy_mover_copy_forces(hy_mover *m, hy_stream *stream, hy_float4_buffer forces, bool clear)
{
    const hy_atoms *a = m->atoms;

    HY_LAUNCH(stream, m->copy_forces, by_atom(m), HY_VAL(a->layout), HY_INT(clear),
              HY_BUF(a->slot_of), HY_BUF(a->narrow_force), HY_BUF(a->wide_force), HY_BUF(forces));
}

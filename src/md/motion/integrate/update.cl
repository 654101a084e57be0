/* Moves the atoms by one step: sums and clears the forces, kicks, constrains and drifts.
 *
 *     v(t + dt/2) = v(t - dt/2) + dt f(t) / m, with the coupling of shared.h
 *     x(t + dt)   = x(t) + dt v(t + dt/2)
 *
 * A constraint's correction to a move, over dt, is added to the velocity. Langevin dynamics
 * (Goga et al., J. Chem. Theory Comput. 8, 3637) applies friction and noise halfway through the
 * drift, and constrains again.
 *
 * Units:   x nm, v nm/ps, f kJ/mol/nm, dt ps.
 * Layout:  unit_atoms and shapes as in units.h; move is [atoms]; the rest as in domain/atoms.h.
 * Defines: LANGEVIN, LINCS_ORDER and LINCS_ITERATIONS.
 * Launch:  any grid, in whole subgroups. hy_update takes a group for each tile, and reads the
 *          positions and the box before it waits.
 */
#include "md/domain/forces.h"
#include "md/domain/sums.h"
#include "md/motion/integrate/motion.h"
#include "md/motion/integrate/random.h"

typedef struct {
    hy_update_settings settings;
    hy_layout layout;
    int flags, offset;
    HY_GLOBAL const hy_box *box;
    HY_GLOBAL const hy_int4 *unit_atoms;
    HY_GLOBAL const hy_float4 *shapes;
    HY_GLOBAL const int32_t *slot_of, *id_of;
    HY_GLOBAL const hy_atom_groups *groups;
    HY_GLOBAL const hy_coupling_factors *factors;
    HY_GLOBAL hy_float4 *x, *v, *sorted_x, *move;
    HY_GLOBAL int32_t *narrow;
    HY_GLOBAL int64_t *wide;
    HY_GLOBAL hy_progress *progress;
} system_view;

HY_INLINE void load(const system_view *s, int index, int kind, unit *u)
{
    const hy_int4 listed = s->unit_atoms[index];
    const int atoms[CLUSTER] = {listed.x, listed.y, listed.z, listed.w};

    if (kind != SINGLE)
        u->shape = s->shapes[index];
    HY_UNROLL
    for (int k = 0; k < kind; k++) {
        const int atom = kind == CLUSTER && atoms[k] < 0 ? atoms[0] : atoms[k];
        const hy_float4 x = s->x[atom];
        const hy_float4 v = s->v[atom];

        u->atom[k] = atom;
        u->slot[k] = s->slot_of[atom];
        u->group[k] = HY_TEMPERATURE_GROUP(s->groups[atom]);
        u->x[k] = hy_xyz(x);
        u->charge[k] = x.w;
        u->v[k] = hy_xyz(v);
        u->inv_mass[k] = v.w;
    }
    find_arms(*s->box, kind, u);
}

HY_INLINE void add_friction_and_noise(const system_view *s, int kind, unit *u)
{
    const int64_t step = hy_step_at(s->progress, s->offset);

    HY_UNROLL
    for (int k = 0; k < kind; k++) {
        const hy_vec3 v = hy_langevin_velocity(u->v[k], s->factors->keep[u->group[k]],
                                               s->factors->gain[u->group[k]], u->inv_mass[k],
                                               s->settings.seed, step, s->id_of[u->atom[k]]);

        redirect_atom(u, k, s->settings.dt, v);
    }
}

/* An atom that blew up stays where it is, so that the steps already queued do no harm. */
HY_INLINE void drift(const system_view *s, int kind, const unit *u)
{
    HY_UNROLL
    for (int k = 0; k < kind; k++) {
        const hy_float4 x = hy_with_w(hy_add(u->x[k], u->move[k]), u->charge[k]);

        if (!is_present(u, kind, k))
            continue;
        if (hy_norm2(u->move[k]) < s->settings.longest_move * s->settings.longest_move) {
            s->x[u->atom[k]] = x;
            s->sorted_x[u->slot[k]] = x;
            s->v[u->atom[k]] = hy_with_w(u->v[k], u->inv_mass[k]);
        } else {
            report_blow_up(s->progress, s->offset, u->atom[k]);
        }
    }
}

HY_INLINE void store_moves(const system_view *s, int kind, const unit *u)
{
    HY_UNROLL
    for (int k = 0; k < kind; k++) {
        if (is_present(u, kind, k)) {
            s->move[u->atom[k]] = hy_with_w(u->move[k], 0);
            s->v[u->atom[k]] = hy_with_w(u->v[k], u->inv_mass[k]);
        }
    }
}

HY_INLINE void report_turns(const system_view *s, const unit *u)
{
    HY_UNROLL
    for (int k = 1; k < CLUSTER; k++) {
        const float cosine = cosine_of_turn(u, k);

        if (cosine < s->settings.warning_cosine)
            hy_report_turn(s->progress, s->offset, u->atom[0], u->atom[k], cosine);
    }
}

/* A group takes a tile of units of one kind. Scattered loads and stores are most of the cost, so
 * consecutive work-items make those for consecutive atoms, and pass them on in local memory. */
typedef struct {
    int kind, first, units;
} tile;

/* One of a unit's places in a tile. */
typedef struct {
    int atom; /* -1 if it is empty. */
    int slot, group;
    float charge, inv_mass;
    float keep;    /* These two are for Langevin dynamics: v' = keep v + noise. */
    hy_vec3 noise; /* Plain normal deviates, until the kick. */
    hy_vec3 x, arm, v, move;
} place;

HY_INLINE tile find_tile(hy_unit_ranges units, int index)
{
    const int clusters = hy_tiles_for(units.clusters_end, HY_TILE_UNITS);
    const int waters = hy_tiles_for(units.waters_end - units.clusters_end, HY_TILE_UNITS);
    tile t = {CLUSTER, index * HY_TILE_UNITS, 0};

    if (index < clusters) {
        t.units = hy_imin(units.clusters_end - t.first, HY_TILE_UNITS);
    } else if (index < clusters + waters) {
        t.kind = WATER;
        t.first = units.clusters_end + (index - clusters) * HY_TILE_UNITS;
        t.units = hy_imin(units.waters_end - t.first, HY_TILE_UNITS);
    } else {
        t.kind = SINGLE;
        t.first = units.waters_end + (index - clusters - waters) * HY_TILE_PLACES;
        t.units = hy_imin(units.end - t.first, HY_TILE_PLACES);
    }
    return t;
}

HY_INLINE bool is_langevin(const system_view *s)
{
    return HY_FIXED(LANGEVIN, s->settings.langevin);
}

/* Reads what stays as it is while the forces are computed. */
HY_INLINE void fill_place(const system_view *s, tile t, int index, HY_LOCAL place *p)
{
    const int unit_index = t.kind == SINGLE  ? index
                           : t.kind == WATER ? index / WATER
                                             : index / CLUSTER;
    HY_GLOBAL const int32_t *atoms =
        (HY_GLOBAL const int32_t *)(s->unit_atoms + t.first + unit_index);
    const int atom = atoms[index - unit_index * t.kind];
    const int centre = atoms[0];

    p->atom = atom;
    if (atom < 0)
        return;

    const hy_float4 x = s->x[atom];
    const int id = is_langevin(s) ? s->id_of[atom] : 0;

    p->slot = s->slot_of[atom];
    p->group = HY_TEMPERATURE_GROUP(s->groups[atom]);
    p->x = hy_xyz(x);
    p->charge = x.w;
    p->arm = hy_short_image(*s->box, hy_sub(hy_xyz(x), hy_xyz(s->x[centre])));
    if (is_langevin(s))
        p->noise = hy_langevin_normals(s->settings.seed, hy_step_at(s->progress, s->offset), id);
}

/* Sums an atom's forces, and clears them. */
HY_INLINE hy_vec3 take_force(const system_view *s, int atom, int slot)
{
    const int stride = s->layout.atom_stride;
    const bool huge = hy_has_huge_forces(s->layout, s->wide);
    /* A water's wide sums are nearly always zero already, and stores are what this costs. */
    const bool wide = (s->wide[atom] | s->wide[atom + stride] | s->wide[atom + 2 * stride]) != 0;
    hy_vec3 force = hy_ordinary_force(s->layout, s->narrow, s->wide, atom, slot);

    if (huge) {
        force = hy_with_huge_force(s->layout, s->wide, atom, force);
        hy_clear_huge_force(s->layout, s->wide, atom);
    }
    HY_UNROLL
    for (int d = 0; d < 3 && wide; d++)
        s->wide[atom + d * stride] = 0;
    if (!s->settings.clears_apart)
        hy_clear_narrow_force(s->layout, s->narrow, slot);
    return force;
}

HY_INLINE void kick_place(const system_view *s, HY_LOCAL place *p)
{
    const bool scaled = !is_langevin(s) && (s->flags & HY_STEP_THERMOSTAT);
    const float keep = scaled || is_langevin(s) ? s->factors->keep[p->group] : 1.0f;
    const float gain = scaled || is_langevin(s) ? s->factors->gain[p->group] : 1.0f;
    const hy_vec3 drag = box_drag(s->settings, s->flags, s->factors);
    const hy_float4 v = s->v[p->atom];
    unit u;

    u.v[0] = hy_xyz(v);
    u.inv_mass[0] = v.w;
    kick_atom(&u, 0, s->settings.dt, take_force(s, p->atom, p->slot), drag, scaled ? keep : 1.0f,
              scaled ? gain : 1.0f);
    p->inv_mass = v.w;
    p->v = u.v[0];
    p->move = u.move[0];
    if (is_langevin(s)) {
        p->keep = keep;
        p->noise = hy_agitated(hy_v3(0, 0, 0), keep, gain, v.w, p->noise);
    }
}

HY_INLINE void agitate(const system_view *s, HY_LOCAL place *p)
{
    unit u;

    u.v[0] = p->v;
    u.move[0] = p->move;
    redirect_atom(&u, 0, s->settings.dt, hy_add_scaled(p->noise, p->keep, p->v));
    p->v = u.v[0];
    p->move = u.move[0];
}

HY_INLINE bool is_filled(int kind, HY_LOCAL const place *p, int k)
{
    return kind != CLUSTER || k < 2 || p[k].atom >= 0;
}

/* The unit whose places start at `p`, with velocities of zero. */
HY_INLINE void gather_unit(int kind, hy_float4 shape, HY_LOCAL const place *p, unit *u)
{
    u->shape = shape;
    HY_UNROLL
    for (int k = 0; k < kind; k++) {
        HY_LOCAL const place *from = is_filled(kind, p, k) ? p + k : p;

        u->atom[k] = from->atom;
        u->inv_mass[k] = from->inv_mass;
        u->v[k] = hy_v3(0, 0, 0);
        u->move[k] = from->move;
        if (k > 0)
            u->arm[k - 1] = from->arm;
    }
}

/* r_f is that of a step of 1 ps. */
HY_INLINE void constrain_places(const system_view *s, int kind, hy_float4 shape, float inv_dt,
                                bool virial, HY_LOCAL place *p, hy_tensor *r_f)
{
    unit u;

    gather_unit(kind, shape, p, &u);
    constrain(HY_FIXED(LINCS_ORDER, s->settings.lincs_order),
              HY_FIXED(LINCS_ITERATIONS, s->settings.lincs_iterations), kind, false, 1.0f, virial,
              &u, r_f);
    HY_UNROLL
    for (int k = 0; k < kind; k++) { /* u.v has collected the correction. */
        if (!is_filled(kind, p, k))
            continue;
        p[k].v = hy_add_scaled(p[k].v, inv_dt, u.v[k]);
        p[k].move = hy_add(p[k].move, u.v[k]);
    }
}

/* From the kick to the final move. */
HY_INLINE void steer_unit(const system_view *s, int kind, hy_float4 shape, HY_LOCAL place *p,
                          hy_tensor *r_f)
{
    const float inv_dt = 1.0f / s->settings.dt;

    constrain_places(s, kind, shape, inv_dt, s->flags & HY_STEP_PRESSURE, p, r_f);
    if (is_langevin(s)) {
        HY_NO_UNROLL
        for (int k = 0; k < kind && is_filled(kind, p, k); k++)
            agitate(s, p + k);
        constrain_places(s, kind, shape, 2.0f * inv_dt, false, p, r_f);
    }
}

HY_INLINE void store_place(const system_view *s, tile t, int index, HY_LOCAL place *p)
{
    const bool in_network = t.kind == SINGLE && t.first + index >= s->settings.units.free_end;
    unit u;

    if (is_langevin(s) && t.kind == SINGLE && !in_network)
        agitate(s, p);
    u.atom[0] = p->atom;
    u.slot[0] = p->slot;
    u.charge[0] = p->charge;
    u.inv_mass[0] = p->inv_mass;
    u.x[0] = p->x;
    u.v[0] = p->v;
    u.move[0] = p->move;
    if (in_network)
        store_moves(s, SINGLE, &u);
    else
        drift(s, SINGLE, &u);
}

/* Of the arm to place k of the cluster that starts at `p`. */
HY_INLINE void report_turn(const system_view *s, hy_float4 shape, HY_LOCAL const place *p, int k)
{
    const float cosine = cosine_of_move(shape, k, hy_sub(p[k].move, p[0].move));

    if (cosine < s->settings.warning_cosine)
        hy_report_turn(s->progress, s->offset, p[0].atom, p[k].atom, cosine);
}

#define FOR_EACH_IN_GROUP(i, count)                                                                \
    HY_NO_UNROLL                                                                                   \
    for (int i = hy_local_id(); i < (count); i += hy_local_size())

HY_INLINE void step_tile(const system_view *s, tile t, HY_LOCAL place *places,
                         HY_LOCAL hy_float4 *shapes, hy_tensor *r_f)
{
    FOR_EACH_IN_GROUP(i, t.kind * t.units)
    fill_place(s, t, i, places + i);
    FOR_EACH_IN_GROUP(i, t.kind == SINGLE ? 0 : t.units)
    shapes[i] = s->shapes[t.first + i];
    hy_await_previous();
    hy_admit_next();
    FOR_EACH_IN_GROUP(i, t.kind * t.units)
    {
        if (places[i].atom >= 0)
            kick_place(s, places + i);
    }
    hy_barrier();
    /* The first subgroup, in one round: a loop that could take more would need more registers. */
    for (int first = 0; first < HY_TILE_UNITS; first += HY_LANES) {
        const int i = first + hy_local_id();

        if (t.kind == CLUSTER && i < t.units)
            steer_unit(s, CLUSTER, shapes[i], places + CLUSTER * i, r_f);
        else if (t.kind == WATER && i < t.units)
            steer_unit(s, WATER, shapes[i], places + WATER * i, r_f);
    }
    hy_barrier();
    FOR_EACH_IN_GROUP(i, t.kind * t.units)
    {
        if (places[i].atom < 0)
            continue;
        store_place(s, t, i, places + i);
        if (t.kind == CLUSTER && i % CLUSTER > 0)
            report_turn(s, shapes[i / CLUSTER], places + i - i % CLUSTER, i % CLUSTER);
    }
}

/* Every kernel here starts with these parameters, and gathers them in a system_view. Buffers cannot
 * arrive in a struct, since in OpenCL the host does not know their addresses. */
#define VIEW_PARAMETERS                                                                            \
    hy_update_step step, HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_int4 *unit_atoms,         \
        HY_GLOBAL const hy_float4 *shapes, HY_GLOBAL const int32_t *slot_of,                       \
        HY_GLOBAL const int32_t *id_of, HY_GLOBAL const hy_atom_groups *groups,                    \
        HY_GLOBAL const hy_coupling_factors *factors, HY_GLOBAL hy_float4 *x,                      \
        HY_GLOBAL hy_float4 *v, HY_GLOBAL hy_float4 *sorted_x, HY_GLOBAL hy_float4 *move,          \
        HY_GLOBAL int32_t *narrow, HY_GLOBAL int64_t *wide, HY_GLOBAL hy_progress *progress
#define SYSTEM_VIEW                                                                                \
    {                                                                                              \
        step.settings, step.layout, step.flags, step.offset, box, unit_atoms, shapes, slot_of,     \
            id_of, groups, factors, x, v, sorted_x, move, narrow, wide, progress                   \
    }

/* The whole step for most atoms; for those in a network, only the kick. */
HY_KERNEL HY_OCCUPANCY(HY_TILE_PLACES, LANGEVIN ? 6 : 8) void hy_update(VIEW_PARAMETERS,
                                                                        HY_GLOBAL int64_t *sums)
{
    hy_await_later();

    HY_SUBGROUP(sg);
#ifdef __clang_analyzer__ /* It cannot tell that the tile fills all of these that it reads. */
    place places[HY_TILE_PLACES] = {0};
    hy_float4 tile_shapes[HY_TILE_UNITS] = {0};
#else
    HY_SHARED place places[HY_TILE_PLACES];
    HY_SHARED hy_float4 tile_shapes[HY_TILE_UNITS];
#endif
    const system_view s = SYSTEM_VIEW;
    const float inv_dt = 1.0f / step.settings.dt;
    hy_tensor r_f = {{0}};

    step_tile(&s, find_tile(step.settings.units, hy_group_id()), places, tile_shapes, &r_f);
    HY_UNROLL
    for (int i = 0; i < 9; i++)
        r_f.m[i] *= inv_dt * inv_dt;
    /* PoCL mistranslates barriers under a condition, so there the zeros are summed as well. */
    if ((step.flags & HY_STEP_PRESSURE) || !HY_NATIVE_SUBGROUPS)
        hy_virial_add_lanes(sg, sums, &r_f);
}

/* The rest of the step for atoms in a network, after LINCS: friction and noise, or the drift. */
HY_KERNEL void hy_update_network(VIEW_PARAMETERS, int friction)
{
    hy_await_previous();
    hy_admit_next();

    const system_view s = SYSTEM_VIEW;

    HY_FOR_EACH(i, step.settings.units.end - step.settings.units.free_end) {
        unit u;

        load(&s, step.settings.units.free_end + i, SINGLE, &u);
        u.move[0] = hy_xyz(move[u.atom[0]]);
        if (HY_FIXED(LANGEVIN, step.settings.langevin) && friction) {
            add_friction_and_noise(&s, SINGLE, &u);
            store_moves(&s, SINGLE, &u);
        } else {
            drift(&s, SINGLE, &u);
        }
    }
}

HY_INLINE void constrain_unit(const system_view *s, int index, int kind, bool linear, float inv_dt,
                              hy_tensor *r_f)
{
    hy_vec3 v[CLUSTER];
    unit u;

    load(s, index, kind, &u);
    HY_UNROLL
    for (int k = 0; k < kind; k++) {
        u.move[k] = hy_xyz(s->move[u.atom[k]]);
        v[k] = u.v[k];
        u.v[k] = hy_v3(0, 0, 0); /* To collect the correction. */
    }
    /* LINCS is linear when it aims at the present lengths, and does not iterate. */
    if (kind == CLUSTER && linear)
        u.shape = hy_make_float4(hy_sqrt(hy_norm2(u.arm[0])), hy_sqrt(hy_norm2(u.arm[1])),
                                 hy_sqrt(hy_norm2(u.arm[2])), 0);
    constrain(s->settings.lincs_order, linear ? 0 : s->settings.lincs_iterations, kind, linear,
              1.0f, true, &u, r_f);
    HY_UNROLL
    for (int k = 0; k < kind; k++)
        u.v[k] = inv_dt != 0 ? hy_add_scaled(v[k], inv_dt, u.v[k]) : v[k];
    store_moves(s, kind, &u);
    if (kind == CLUSTER && !linear && inv_dt > 0)
        report_turns(s, &u);
}

/* Constrains given moves of waters and clusters. The last three parameters are an hy_correction
 * (constraints/lincs.h). */
HY_KERNEL void hy_constrain_moves(VIEW_PARAMETERS, HY_GLOBAL int64_t *sums, int linear,
                                  float inv_dt, float virial_factor)
{
    HY_SUBGROUP(sg);
    const system_view s = SYSTEM_VIEW;
    hy_tensor r_f = {{0}};

    HY_FOR_EACH(index, step.settings.units.waters_end) {
        if (index < step.settings.units.clusters_end)
            constrain_unit(&s, index, CLUSTER, linear, inv_dt, &r_f);
        else
            constrain_unit(&s, index, WATER, linear, inv_dt, &r_f);
    }
    HY_UNROLL
    for (int i = 0; i < 9; i++)
        r_f.m[i] = virial_factor != 0 ? virial_factor * r_f.m[i] : 0;
    if (virial_factor != 0 || !HY_NATIVE_SUBGROUPS)
        hy_virial_add_lanes(sg, sums, &r_f);
}

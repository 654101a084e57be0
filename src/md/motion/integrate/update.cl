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
 * Defines: LANGEVIN.
 * Launch:  any grid, in whole subgroups.
 */
#include "md/domain/forces.h"
#include "md/domain/sums.h"
#include "md/motion/integrate/motion.h"
#include "md/motion/integrate/random.h"

typedef struct {
    hy_update_settings settings;
    hy_layout layout;
    hy_box box;
    int flags, offset;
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
    find_arms(s->box, kind, u);
}

HY_INLINE void kick(const system_view *s, int kind, bool langevin, unit *u)
{
    const bool scaled = !langevin && (s->flags & HY_STEP_THERMOSTAT);
    const hy_vec3 drag = box_drag(s->settings, s->flags, s->factors);
    const int stride = s->layout.atom_stride;
    const bool huge = hy_has_huge_forces(s->layout, s->wide);
    hy_vec3 force[CLUSTER];
    bool wide[CLUSTER];

    HY_UNROLL
    for (int k = 0; k < kind; k++) {
        const int atom = u->atom[k];

        force[k] = hy_ordinary_force(s->layout, s->narrow, s->wide, atom, u->slot[k]);
        wide[k] = (s->wide[atom] | s->wide[atom + stride] | s->wide[atom + 2 * stride]) != 0;
    }
    if (huge) {
        HY_UNROLL
        for (int k = 0; k < kind; k++) {
            force[k] = hy_with_huge_force(s->layout, s->wide, u->atom[k], force[k]);
            hy_clear_huge_force(s->layout, s->wide, u->atom[k]);
        }
    }
    HY_UNROLL
    for (int k = 0; k < kind; k++) {
        /* A water's wide sums are nearly always zero already, and stores are what this costs. */
        HY_UNROLL
        for (int d = 0; d < 3; d++) {
            if (wide[k])
                s->wide[u->atom[k] + d * stride] = 0;
        }
        kick_atom(u, k, s->settings.dt, force[k], drag,
                  scaled ? s->factors->keep[u->group[k]] : 1.0f,
                  scaled ? s->factors->gain[u->group[k]] : 1.0f);
    }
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

HY_INLINE void clear_narrow(const system_view *s, int kind, const unit *u)
{
    if (s->settings.clears_apart)
        return;
    HY_UNROLL
    for (int k = 0; k < kind; k++) {
        HY_UNROLL
        for (int d = 0; d < 3; d++)
            s->narrow[u->slot[k] + d * s->layout.slots] = 0;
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

HY_INLINE void step_unit(const system_view *s, int index, int kind, hy_tensor *r_f)
{
    const bool langevin = HY_FIXED(LANGEVIN, s->settings.langevin);
    const float inv_dt = 1.0f / s->settings.dt;
    unit u;

    load(s, index, kind, &u);
    kick(s, kind, langevin, &u);
    if (kind == SINGLE && index >= s->settings.units.free_end) {
        store_moves(s, kind, &u);
        clear_narrow(s, kind, &u);
        return;
    }
    constrain(s->settings.lincs_order, s->settings.lincs_iterations, kind, false, inv_dt,
              s->flags & HY_STEP_PRESSURE, &u, r_f);
    if (langevin) {
        add_friction_and_noise(s, kind, &u);
        constrain(s->settings.lincs_order, s->settings.lincs_iterations, kind, false, 2.0f * inv_dt,
                  false, &u, r_f);
    }
    drift(s, kind, &u);
    clear_narrow(s, kind, &u);
    if (kind == CLUSTER)
        report_turns(s, &u);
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
        step.settings, step.layout, *box, step.flags, step.offset, unit_atoms, shapes, slot_of,    \
            id_of, groups, factors, x, v, sorted_x, move, narrow, wide, progress                   \
    }

/* The whole step for most atoms; for those in a network, only the kick. */
HY_KERNEL HY_OCCUPANCY(HY_UNIT_GROUP, 8) void hy_update(VIEW_PARAMETERS, HY_GLOBAL int64_t *sums)
{
    hy_await_previous();
    hy_admit_next();

    HY_SUBGROUP(sg);
    const system_view s = SYSTEM_VIEW;
    hy_tensor r_f = {{0}};

    HY_FOR_EACH(index, step.settings.units.end) {
        if (index < step.settings.units.clusters_end)
            step_unit(&s, index, CLUSTER, &r_f);
        else if (index < step.settings.units.waters_end)
            step_unit(&s, index, WATER, &r_f);
        else
            step_unit(&s, index, SINGLE, &r_f);
    }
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

/* The kick, Langevin's friction and the drift of update.cl, an atom at a time, with frozen and
 * accelerated groups and a box that shears. Virtual sites are passed over.
 *
 * Brownian dynamics is half a kick from a thermal velocity: with the mass g dt / 2 for a friction
 * g, that is v = f / g + sqrt(2 k T / (g dt)) N(0, 1).
 *
 * Units:  x nm, v nm/ps, f kJ/mol/nm, dt ps.
 * Layout: move and acceleration are [atoms]; the rest as in domain/atoms.h and shared.h.
 * Launch: any grid.
 */
#include "md/domain/forces.h"
#include "md/motion/integrate/kick.h"
#include "md/motion/integrate/random.h"
#include "md/motion/integrate/shared.h"

HY_INLINE hy_vec3 drag_on(hy_vec3 v, HY_GLOBAL const hy_coupling_factors *f)
{
    return hy_v3(f->box_drag[0][0] * v.x, f->box_drag[1][0] * v.x + f->box_drag[1][1] * v.y,
                 f->box_drag[2][0] * v.x + f->box_drag[2][1] * v.y + f->box_drag[2][2] * v.z);
}

/* The kernels of a step start with these parameters. */
#define COMMON_PARAMETERS                                                                          \
    hy_update_settings settings, hy_layout layout, int offset, HY_GLOBAL hy_progress *progress,    \
        HY_GLOBAL const hy_atom_groups *groups, HY_GLOBAL const hy_coupling_factors *factors,      \
        HY_GLOBAL hy_float4 *v, HY_GLOBAL hy_float4 *move

HY_KERNEL void hy_kick(COMMON_PARAMETERS, HY_GLOBAL const int32_t *id_of, int options,
                       int accelerated, HY_GLOBAL const hy_float4 *acceleration,
                       HY_GLOBAL const int32_t *slot_of, HY_GLOBAL int32_t *narrow,
                       HY_GLOBAL int64_t *wide)
{
    const int64_t step = hy_step_at(progress, offset);
    const float dt = options & HY_KICK_HALF ? 0.5f * settings.dt : settings.dt;
    const float stride = options & HY_KICK_STRIDE ? factors->stride * settings.dt : settings.dt;

    HY_FOR_EACH(atom, layout.atoms) {
        const float inv_mass = v[atom].w;
        const int bath = HY_TEMPERATURE_GROUP(groups[atom]);
        const float keep = factors->keep[bath];
        const float gain = factors->gain[bath];
        hy_vec3 u = hy_xyz(v[atom]);
        hy_vec3 change =
            hy_scale(dt * inv_mass, hy_total_force(layout, narrow, wide, atom, slot_of[atom]));

        if (inv_mass == 0)
            continue;
        if (options & HY_KICK_CLEAR)
            hy_clear_force(layout, narrow, wide, atom, slot_of[atom]);
        if (options & HY_KICK_BROWNIAN)
            u = hy_langevin_velocity(u, keep, gain, inv_mass, settings.seed, step, id_of[atom]);
        else if (options & HY_KICK_DRAG)
            change = hy_sub(change, drag_on(u, factors));
        u = options & HY_KICK_SCALED ? hy_add_scaled(hy_scale(keep, u), gain, change)
                                     : hy_add(u, change);
        if (accelerated)
            u = hy_add_scaled(u, dt, hy_xyz(acceleration[atom]));
        u = hy_unfrozen(groups[atom], u);
        move[atom] = hy_with_w(hy_scale(stride, u), 0);
        if (!(options & HY_KICK_TRIAL))
            v[atom] = hy_with_w(u, inv_mass);
    }
}

HY_KERNEL void hy_add_friction(COMMON_PARAMETERS, HY_GLOBAL const int32_t *id_of)
{
    const int64_t step = hy_step_at(progress, offset);

    HY_FOR_EACH(atom, layout.atoms) {
        const hy_float4 old = v[atom];
        const int bath = HY_TEMPERATURE_GROUP(groups[atom]);
        const hy_vec3 u =
            hy_langevin_velocity(hy_xyz(old), factors->keep[bath], factors->gain[bath], old.w,
                                 settings.seed, step, id_of[atom]);
        const hy_vec3 change = hy_unfrozen(groups[atom], hy_sub(u, hy_xyz(old)));

        move[atom] = hy_with_w(hy_add_scaled(hy_xyz(move[atom]), 0.5f * settings.dt, change), 0);
        v[atom] = hy_with_w(hy_unfrozen(groups[atom], u), old.w);
    }
}

/* As in GROMACS, constraints may move an atom along a frozen axis, unless holds_axes says that some
 * atom is frozen along only one or two. An atom that blew up stays where it is. */
HY_KERNEL void hy_drift(COMMON_PARAMETERS, int scaled, int holds_axes,
                        HY_GLOBAL const int32_t *slot_of, HY_GLOBAL hy_float4 *x,
                        HY_GLOBAL hy_float4 *sorted_x)
{
    HY_FOR_EACH(atom, layout.atoms) {
        const hy_atom_groups group = groups[atom];
        const hy_float4 u = v[atom];
        const hy_float4 old = x[atom];
        const float scale = scaled ? factors->keep[HY_TEMPERATURE_GROUP(group)] : 1.0f;
        const hy_vec3 wanted = hy_scale(scale, hy_xyz(move[atom]));
        const hy_vec3 made = holds_axes ? hy_unfrozen(group, wanted) : wanted;
        const hy_float4 moved = hy_with_w(hy_add(hy_xyz(old), made), old.w);

        if (u.w == 0)
            continue;
        if (hy_norm2(wanted) < settings.longest_move * settings.longest_move) {
            x[atom] = moved;
            sorted_x[slot_of[atom]] = moved;
            v[atom] = hy_with_w(hy_unfrozen(group, hy_scale(scale, hy_xyz(u))), u.w);
        } else {
            report_blow_up(progress, offset, atom);
        }
    }
}

HY_KERNEL void hy_freeze(int atoms, HY_GLOBAL const hy_atom_groups *groups,
                         HY_GLOBAL hy_float4 *vectors)
{
    HY_FOR_EACH(atom, atoms) {
        const hy_float4 old = vectors[atom];

        vectors[atom] = hy_with_w(hy_unfrozen(groups[atom], hy_xyz(old)), old.w);
    }
}

/* The arithmetic of one unit's step, for update.cl and host_update.c, which load and store it. */
#ifndef HY_MD_INTEGRATE_MOTION_H
#define HY_MD_INTEGRATE_MOTION_H

#include "md/domain/box.h"
#include "md/domain/sums.h"
#include "md/motion/constraints/cluster.h"
#include "md/motion/constraints/settle.h"
#include "md/motion/integrate/shared.h"

/* A unit's kind is its number of places. */
enum { SINGLE = 1, WATER = 3, CLUSTER = 4 };

typedef struct {
    int atom[CLUSTER]; /* An empty place repeats the first. */
    int slot[CLUSTER], group[CLUSTER];
    float charge[CLUSTER], inv_mass[CLUSTER];
    hy_vec3 x[CLUSTER], v[CLUSTER], move[CLUSTER];
    hy_vec3 arm[HY_ARMS];
    hy_float4 shape;
} unit;

HY_INLINE bool is_present(const unit *u, int kind, int k)
{
    return kind != CLUSTER || k < 2 || u->atom[k] != u->atom[0];
}

/* Arms are short: see hy_units_init. */
HY_INLINE void find_arms(hy_box box, int kind, unit *u)
{
    HY_UNROLL
    for (int k = 1; k < kind; k++)
        u->arm[k - 1] = hy_short_image(box, hy_sub(u->x[k], u->x[0]));
}

HY_INLINE hy_vec3 box_drag(hy_update_settings settings, int flags,
                           HY_GLOBAL const hy_coupling_factors *factors)
{
    if (settings.parrinello_rahman && (flags & HY_STEP_BAROSTAT))
        return hy_v3(factors->box_drag[0][0], factors->box_drag[1][1], factors->box_drag[2][2]);
    return hy_v3(0, 0, 0);
}

/* See hy_coupling_factors. */
HY_INLINE void kick_atom(unit *u, int k, float dt, hy_vec3 force, hy_vec3 drag, float keep,
                         float gain)
{
    const hy_vec3 v = u->v[k];
    const hy_vec3 change = hy_sub(hy_scale(dt * u->inv_mass[k], force),
                                  hy_v3(drag.x * v.x, drag.y * v.y, drag.z * v.z));

    u->v[k] = hy_add_scaled(hy_scale(keep, v), gain, change);
    u->move[k] = hy_scale(dt, u->v[k]);
}

/* The second half of the move is made with the velocity v. */
HY_INLINE void redirect_atom(unit *u, int k, float dt, hy_vec3 v)
{
    u->move[k] = hy_add_scaled(u->move[k], 0.5f * dt, hy_sub(v, u->v[k]));
    u->v[k] = v;
}

/* Corrects the moves, and the velocities by inv_dt times as much. With `virial`, adds r (x) f for
 * the forces that would do that. */
HY_INLINE void constrain(int order, int iterations, int kind, bool project, float inv_dt,
                         bool virial, unit *u, hy_tensor *r_f)
{
    hy_vec3 fix[HY_ARMS];
    hy_vec3 centre = hy_v3(0, 0, 0);

    if (kind == SINGLE)
        return;
    if (kind == CLUSTER)
        hy_constrain_cluster(u->shape, u->inv_mass, u->arm, u->move, order, iterations, fix);
    else if (project)
        hy_settle_project(u->shape, u->arm, u->move, fix);
    else
        hy_settle(u->shape, u->arm, u->move, fix);
    HY_UNROLL
    for (int k = 1; k < kind; k++) {
        const hy_vec3 impulse = hy_scale(hy_fast_recip(u->inv_mass[k]), fix[k - 1]);

        centre = hy_add_scaled(centre, -u->inv_mass[0], impulse);
        u->move[k] = hy_add(u->move[k], fix[k - 1]);
        u->v[k] = hy_add_scaled(u->v[k], inv_dt, fix[k - 1]);
        if (virial)
            hy_tensor_add_outer(r_f, u->arm[k - 1], hy_scale(inv_dt * inv_dt, impulse));
    }
    u->move[0] = hy_add(u->move[0], centre);
    u->v[0] = hy_add_scaled(u->v[0], inv_dt, centre);
}

/* The cosine of the angle by which a constrained move of place k of a cluster, relative to the
 * centre's, turns its arm. */
HY_INLINE float cosine_of_move(hy_float4 shape, int k, hy_vec3 move)
{
    const float length = k == 1 ? shape.x : k == 2 ? shape.y : shape.z;

    return length > 0 ? 1.0f - 0.5f * hy_norm2(move) * hy_fast_recip(length * length) : 1.0f;
}

HY_INLINE float cosine_of_turn(const unit *u, int k)
{
    return cosine_of_move(u->shape, k, hy_sub(u->move[k], u->move[0]));
}

#endif

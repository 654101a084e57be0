/* Leap-frog in a deformed box. With the flow U(x) = x G + offset, the peculiar velocity is
 * u = v - U(x). The engine kicks u and moves the atoms by dt u. What is left of the step is
 *     x += dt U(x before the move),    u -= dt u G',    offset -= dt offset G',
 * with G' for the next box. That is the same as a plain step of v.
 *
 * Units:  nm, ps.
 * Launch: hy_deform_plan in one group; the others in any grid.
 */
#include "md/domain/progress.h"
#include "md/motion/flow/deformation.h"

/* Returns an hy_deform_failure, or -1. */
HY_INLINE int find_fault(const hy_deformation *d, hy_box box, hy_box on_path, hy_box next)
{
    const hy_vec3 diagonal = hy_v3(box.ax - on_path.ax, box.by - on_path.by, box.cz - on_path.cz);
    const hy_vec3 tilts = hy_v3(box.bx - on_path.bx, box.cx - on_path.cx, box.cy - on_path.cy);

    if (!(hy_norm2(diagonal) + hy_norm2(tilts) < 1e-6f))
        return HY_DEFORMED_OFF_PATH;
    if (!(hy_box_width(next) >= 2 * d->cutoff))
        return HY_DEFORMED_TOO_SMALL;
    return hy_images_suffice(next, d->list_radius) ? -1 : HY_DEFORMED_TOO_THIN;
}

HY_KERNEL void hy_deform_plan(hy_deformation settings, int offset, int dynamics,
                              HY_GLOBAL hy_progress *progress, HY_GLOBAL const hy_box *box_now,
                              HY_GLOBAL const double *flow_offset, HY_GLOBAL hy_flow_step *plan)
{
    if (hy_local_id() != 0)
        return;

    const hy_deformation d = settings;
    const hy_box box = *box_now;
    const hy_moving_box m = hy_box_on_path(&d, box, hy_step_at(progress, offset));
    const hy_box wanted = hy_box_after(&m, d.dt);
    const int fault = find_fault(&d, box, hy_box_after(&m, 0), wanted);
    hy_flow_step s;

    if (fault >= 0 && dynamics)
        hy_report_failure(progress, offset, d.module, fault);
    s.next_box = fault >= 0 ? box : wanted;
    s.now = hy_flow_of(&m, box);
    s.now.offset = hy_v3((float)flow_offset[0], (float)flow_offset[1], (float)flow_offset[2]);
    s.next = hy_flow_of(&m, s.next_box);

    const hy_vec3 drag = hy_flow_across(&s.next, s.now.offset);

    s.next_offset[0] = flow_offset[0] - d.dt * drag.x;
    s.next_offset[1] = flow_offset[1] - d.dt * drag.y;
    s.next_offset[2] = flow_offset[2] - d.dt * drag.z;
    s.next.offset =
        hy_v3((float)s.next_offset[0], (float)s.next_offset[1], (float)s.next_offset[2]);
    *plan = s;
}

/* Adds `sign` times the present flow to the velocities. */
HY_KERNEL void hy_deform_add_flow(int atoms, float sign, HY_GLOBAL const hy_flow_step *plan,
                                  HY_GLOBAL const hy_float4 *x, HY_GLOBAL hy_float4 *v)
{
    const hy_flow flow = plan->now;

    HY_FOR_EACH(atom, atoms) {
        const hy_float4 u = v[atom];

        if (u.w > 0)
            v[atom] =
                hy_with_w(hy_add_scaled(hy_xyz(u), sign, hy_flow_at(&flow, hy_xyz(x[atom]))), u.w);
    }
}

HY_INLINE hy_vec3 dragged(const hy_flow *next, float dt, hy_vec3 u)
{
    return hy_add_scaled(u, -dt, hy_flow_across(next, u));
}

/* Only for steps that measure the velocities before hy_deform_stream. */
HY_KERNEL void hy_deform_drag(int atoms, float dt, HY_GLOBAL const hy_flow_step *plan,
                              HY_GLOBAL hy_float4 *v)
{
    const hy_flow next = plan->next;

    HY_FOR_EACH(atom, atoms)
        v[atom] = hy_with_w(dragged(&next, dt, hy_xyz(v[atom])), v[atom].w);
}

HY_KERNEL void hy_deform_stream(int atoms, float dt, int drags, int with_flow,
                                HY_GLOBAL const hy_flow_step *plan,
                                HY_GLOBAL const int32_t *slot_of, HY_GLOBAL hy_float4 *x,
                                HY_GLOBAL hy_float4 *sorted_x, HY_GLOBAL hy_float4 *v,
                                HY_GLOBAL hy_box *box, HY_GLOBAL hy_float4 *images,
                                HY_GLOBAL double *flow_offset)
{
    hy_await_previous();

    const hy_flow now = plan->now;
    const hy_flow next = plan->next;

    HY_FOR_EACH(atom, atoms) {
        const hy_float4 moved = x[atom];
        const hy_float4 kicked = v[atom];
        const hy_vec3 u = drags ? dragged(&next, dt, hy_xyz(kicked)) : hy_xyz(kicked);
        /* The move is made again as a whole, as a slow flow alone would be rounded away. */
        const hy_vec3 before = hy_add_scaled(hy_xyz(moved), -dt, hy_xyz(kicked));
        const hy_vec3 after =
            hy_add_scaled(before, dt, hy_add(hy_xyz(kicked), hy_flow_at(&now, before)));

        if (kicked.w == 0)
            continue;
        x[atom] = hy_with_w(after, moved.w);
        sorted_x[slot_of[atom]] = hy_with_w(after, moved.w);
        v[atom] = hy_with_w(with_flow ? hy_add(u, hy_flow_at(&next, after)) : u, kicked.w);
    }
    HY_FOR_EACH(i, HY_IMAGES)
        images[i] = hy_with_w(hy_image_shift(plan->next_box, i), 0);
    HY_FOR_EACH(d, 3)
        flow_offset[d] = plan->next_offset[d];
    if (hy_global_id() == 0)
        *box = plan->next_box;
}

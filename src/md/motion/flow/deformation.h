/* The path of a deformed box H, whose rows are its edges, and the flow x G + offset that carries
 * each point along with it: G = H^-1 dH/dt. */
#ifndef HY_MD_DEFORMATION_H
#define HY_MD_DEFORMATION_H

#include "md/domain/box.h"

typedef struct {
    double start[3][3], rate[3][3]; /* At first_step, nm; and nm/ps. */
    int64_t first_step;
    double dt;
    int32_t driven[3]; /* For each column: whether it follows those, or else is the barostat's. */
    int32_t with_flow; /* Whether velocities between steps include the flow. */
    float cutoff, list_radius;
    int32_t module, unused;
} hy_deformation;

typedef enum {
    HY_DEFORMED_TOO_SMALL,
    HY_DEFORMED_TOO_THIN,
    HY_DEFORMED_OFF_PATH
} hy_deform_failure;

typedef struct {
    hy_vec3 gradient[3]; /* The rows of G. */
    hy_vec3 offset;
} hy_flow;

/* What one step needs. */
typedef struct {
    hy_flow now, next;
    hy_box next_box;
    double next_offset[3];
} hy_flow_step;

HY_INLINE hy_vec3 hy_flow_across(const hy_flow *flow, hy_vec3 d)
{
    return hy_add_scaled(hy_add_scaled(hy_scale(d.x, flow->gradient[0]), d.y, flow->gradient[1]),
                         d.z, flow->gradient[2]);
}

HY_INLINE hy_vec3 hy_flow_at(const hy_flow *flow, hy_vec3 x)
{
    return hy_add(hy_flow_across(flow, x), flow->offset);
}

typedef struct {
    double edge[3][3], rate[3][3];
} hy_moving_box;

/* Where the input has the box at a step, with the edges that are nearest to those of `box`: one
 * that has sheared far has taken others. */
HY_INLINE hy_moving_box hy_box_on_path(const hy_deformation *d, hy_box box, int64_t step)
{
    const double time = d->dt * (double)(step - d->first_step);
    const double actual[3][3] = {{box.ax, 0, 0}, {box.bx, box.by, 0}, {box.cx, box.cy, box.cz}};
    hy_moving_box m;

    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            m.rate[i][j] = d->rate[i][j];
            m.edge[i][j] = d->driven[j] ? d->start[i][j] + time * d->rate[i][j] : actual[i][j];
        }
        for (int k = i - 1; k >= 0; k--) {
            const double turns = rint((m.edge[i][k] - actual[i][k]) / m.edge[k][k]);

            for (int j = 0; j <= k; j++) {
                m.rate[i][j] -= turns * m.rate[k][j];
                m.edge[i][j] -= d->driven[j] ? turns * m.edge[k][j] : 0;
            }
        }
    }
    return m;
}

HY_INLINE hy_box hy_box_after(const hy_moving_box *m, double time)
{
    return hy_make_box((float)(m->edge[0][0] + time * m->rate[0][0]),
                       (float)(m->edge[1][0] + time * m->rate[1][0]),
                       (float)(m->edge[1][1] + time * m->rate[1][1]),
                       (float)(m->edge[2][0] + time * m->rate[2][0]),
                       (float)(m->edge[2][1] + time * m->rate[2][1]),
                       (float)(m->edge[2][2] + time * m->rate[2][2]));
}

/* Without an offset. */
HY_INLINE hy_flow hy_flow_of(const hy_moving_box *m, hy_box box)
{
    const hy_vec3 a = hy_v3((float)m->rate[0][0], 0, 0);
    const hy_vec3 b = hy_v3((float)m->rate[1][0], (float)m->rate[1][1], 0);
    const hy_vec3 c = hy_v3((float)m->rate[2][0], (float)m->rate[2][1], (float)m->rate[2][2]);
    hy_flow flow;

    flow.gradient[0] = hy_scale(box.inv_ax, a);
    flow.gradient[1] = hy_add_scaled(hy_scale(box.inv_bx, a), box.inv_by, b);
    flow.gradient[2] =
        hy_add_scaled(hy_add_scaled(hy_scale(box.inv_cx, a), box.inv_cy, b), box.inv_cz, c);
    flow.offset = hy_v3(0, 0, 0);
    return flow;
}

#endif

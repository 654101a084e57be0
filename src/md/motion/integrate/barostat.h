/* Pressure coupling. Each scheme acts once in barostat_dt, and strains the box and the positions by
 * a lower triangular matrix, which is diagonal unless the compressibility is not. */
#ifndef HY_MD_BAROSTAT_H
#define HY_MD_BAROSTAT_H

#include "base/units.h"
#include "md/domain/box.h"
#include "md/motion/integrate/coupling_settings.h"
#include "md/motion/integrate/random.h"
#include "md/motion/integrate/shared.h"

typedef struct {
    double m[3][3];
} hy_matrix;

HY_INLINE hy_matrix hy_box_edges(hy_box box)
{
    const hy_matrix edges = {{{box.ax, 0, 0}, {box.bx, box.by, 0}, {box.cx, box.cy, box.cz}}};

    return edges;
}

/* Restores the proportions that the geometry fixes, which rounding would otherwise wear away. */
HY_INLINE void hy_keep_shape(HY_GLOBAL const hy_coupling_settings *s,
                             HY_GLOBAL const hy_coupling_state *state, hy_matrix *edges)
{
    for (int row = 1; row < 3; row++)
        for (int d = 0; d < s->tied_axes; d++)
            edges->m[row][d] = edges->m[0][0] * state->box_relative[row][d];
}

/* How far the pressure along an axis, or its mean over the axes that move together, is above the
 * one wanted. With a surface tension, the pressure wanted in x and y follows from z_pressure. */
HY_INLINE double hy_excess_pressure(HY_GLOBAL const hy_coupling_settings *s, const hy_matrix *p,
                                    int axis, double height, double z_pressure)
{
    const double lateral = (p->m[0][0] + p->m[1][1]) / 2;
    const double wanted = s->pressure[axis][axis];

    if (s->geometry == HY_ISOTROPIC)
        return (2 * lateral + p->m[2][2]) / 3 - wanted;
    if (s->geometry == HY_ANISOTROPIC || axis == 2)
        return p->m[axis][axis] - wanted;
    return s->geometry == HY_SURFACE_TENSION ? lateral - (z_pressure - wanted / height)
                                             : lateral - wanted;
}

/* Berendsen et al., J. Chem. Phys. 81, 3684. */
HY_INLINE void hy_berendsen_strain(HY_GLOBAL const hy_coupling_settings *s, hy_box box,
                                   const hy_matrix *p, hy_matrix *strain)
{
    const double rate = s->barostat_dt / s->tau_p;
    const double z_excess = s->compressibility[2][2] != 0 ? p->m[2][2] - s->pressure[2][2] : 0;

    for (int d = 0; d < 3; d++) {
        const double excess = hy_excess_pressure(
            s, p, d, box.cz + box.cz * s->compressibility[2][2] * rate * z_excess,
            p->m[2][2] - rate * z_excess);
        const int shared_by = s->geometry != HY_SURFACE_TENSION ? 3 : d < 2 ? 2 : 1;

        strain->m[d][d] = s->compressibility[d][d] * rate * excess / shared_by;
        for (int n = 0; n < d && s->shears; n++)
            strain->m[d][n] = s->compressibility[d][n] * rate / 3 *
                              (p->m[d][n] - s->pressure[d][n] + p->m[n][d] - s->pressure[n][d]);
    }
}

/* Stochastic cell rescaling: Bernetti and Bussi, J. Chem. Phys. 153, 114107. */
HY_INLINE void hy_c_rescale_strain(HY_GLOBAL const hy_coupling_settings *s, hy_box box,
                                   const hy_matrix *p, int64_t step, double temperature,
                                   hy_matrix *strain)
{
    const hy_vec3 normal = hy_normals(hy_draw(s->seed, step, HY_FOR_BAROSTAT, 0, 0));
    const double heat = 2 * HY_BOLTZMANN * temperature * HY_BAR / hy_box_volume(box);

    for (int d = 0; d < 3; d++) {
        const double mobility = s->compressibility[d][d] * s->barostat_dt / (3 * s->tau_p);
        const int together = s->geometry == HY_ISOTROPIC ? 3 : d < 2 ? 2 : 1;
        const double noise =
            sqrt(heat * mobility / together) * (together > 1 ? normal.x : normal.y);

        strain->m[d][d] =
            expm1(mobility * hy_excess_pressure(s, p, d, box.cz, s->pressure[2][2]) + noise);
    }
}

/* The inverse of the mass of one of the box's elements. */
HY_INLINE double hy_box_inv_mass(HY_GLOBAL const hy_coupling_settings *s, hy_box box, int row,
                                 int column)
{
    return 4 * HY_PI * HY_PI * s->compressibility[row][column] /
           (3 * s->tau_p * s->tau_p * hy_max(box.ax, hy_max(box.by, box.cz)));
}

HY_INLINE hy_matrix hy_box_inverse(hy_box box)
{
    const hy_matrix inverse = {
        {{box.inv_ax, 0, 0}, {box.inv_bx, box.inv_by, 0}, {box.inv_cx, box.inv_cy, box.inv_cz}}};

    return inverse;
}

/* An element of the transposed inverse of the box, times the excess pressure tensor. */
HY_INLINE double hy_box_push(HY_GLOBAL const hy_coupling_settings *s, hy_box box,
                             const hy_matrix *p, int row, int column)
{
    const hy_matrix inverse = hy_box_inverse(box);
    double push = 0;

    for (int k = row; k < 3; k++) {
        const bool tension = s->geometry == HY_SURFACE_TENSION && k == column && k < 2;

        push += inverse.m[k][row] *
                (tension ? hy_excess_pressure(s, p, k, k == 0 ? box.ax : box.by, p->m[2][2])
                         : p->m[k][column] - s->pressure[k][column]);
    }
    return push;
}

/* Parrinello and Rahman, J. Appl. Phys. 52, 7182: accelerates the box by the latest pressure. */
HY_INLINE void hy_accelerate_box(HY_GLOBAL const hy_coupling_settings *s, hy_box box,
                                 HY_GLOBAL hy_coupling_state *state)
{
    const hy_matrix edges = hy_box_edges(box);
    const int together = s->geometry == HY_ISOTROPIC ? 3 : s->geometry == HY_ANISOTROPIC ? 1 : 2;
    const double impulse = s->barostat_dt * hy_box_volume(box);
    hy_matrix p;
    hy_matrix velocity;
    double push[3]; /* On each diagonal element. */
    double relative = 0;

    for (int i = 0; i < 9; i++) {
        p.m[i / 3][i % 3] = state->previous_pressure[i / 3][i % 3];
        velocity.m[i / 3][i % 3] = state->box_velocity[i / 3][i % 3];
    }
    for (int d = 0; d < 3; d++) {
        push[d] = hy_box_push(s, box, &p, d, d);
        relative += d < together ? push[d] / (edges.m[d][d] * together) : 0;
    }
    for (int d = 0; d < 3; d++) {
        velocity.m[d][d] += impulse * hy_box_inv_mass(s, box, d, d) *
                            (d < together ? relative * edges.m[d][d] : push[d]);
        for (int n = 0; n < d && s->shears; n++)
            velocity.m[d][n] += impulse * hy_box_inv_mass(s, box, d, n) *
                                (hy_box_push(s, box, &p, d, n) + hy_box_push(s, box, &p, n, d));
    }
    hy_keep_shape(s, state, &velocity);
    for (int i = 0; i < 9; i++)
        state->box_velocity[i / 3][i % 3] = (float)velocity.m[i / 3][i % 3];
}

/* The drag that the motion of the box has on the atoms, which is also its strain. */
HY_INLINE void hy_set_box_drag(HY_GLOBAL const hy_coupling_settings *s, hy_box box,
                               HY_GLOBAL const hy_coupling_state *state,
                               HY_GLOBAL hy_coupling_factors *factors)
{
    const hy_matrix inverse = hy_box_inverse(box);

    for (int d = 0; d < 3; d++) {
        for (int n = s->shears ? 0 : d; n <= d; n++) {
            double rate = 0;

            for (int k = n; k <= d; k++)
                rate += inverse.m[d][k] * state->box_velocity[k][n];
            factors->box_drag[d][n] = (float)(s->barostat_dt * rate);
        }
    }
}

/* The same lattice, with no edge leaning by much more than half of an earlier one. */
HY_INLINE hy_box hy_unskewed(hy_box box)
{
    const float limit = 0.5005f; /* As in GROMACS, which would change any box beyond it. */
    const float cb = hy_abs(box.cy) > limit * box.by ? hy_rint(box.cy / box.by) : 0.0f;
    const float cx = box.cx - cb * box.bx;
    const float ca = hy_abs(cx) > limit * box.ax ? hy_rint(cx / box.ax) : 0.0f;
    const float ba = hy_abs(box.bx) > limit * box.ax ? hy_rint(box.bx / box.ax) : 0.0f;

    return hy_make_box(box.ax, box.bx - ba * box.ax, box.by, cx - ca * box.ax, box.cy - cb * box.by,
                       box.cz);
}

/* The energy that the system has given to its barostat. */
HY_INLINE double hy_barostat_energy(HY_GLOBAL const hy_coupling_settings *s, hy_box box,
                                    HY_GLOBAL const hy_coupling_state *state)
{
    double energy = 0;

    if (s->barostat != HY_PARRINELLO_RAHMAN)
        return state->barostat_integral;
    for (int d = 0; d < 3; d++) {
        energy += hy_box_volume(box) * s->pressure[d][d] / 3;
        for (int n = s->shears ? 0 : d; n <= d; n++) {
            const double inv_mass = hy_box_inv_mass(s, box, d, n);
            const double velocity = state->box_velocity[d][n];

            energy += inv_mass > 0 ? 0.5 * velocity * velocity / inv_mass : 0;
        }
    }
    return energy / HY_BAR;
}

#endif

/* Walls at z = 0 and at the top of the input's box: V = a / r^m - b / r^n for each atom; or
 * with tables V = a h(r) + b g(r), where each ends at zero.
 *
 * Layout: strengths is [state][atoms]: a and b for the lower wall, then for the upper. State B is
 *         absent if lambdas is. group_of is [atoms], and tables [energy group][wall][g, h].
 * Launch: any grid, in whole subgroups.
 */
#include "md/domain/box.h"
#include "md/domain/own_force.h"
#include "md/domain/progress.h"
#include "md/domain/spline_table.h"
#include "md/domain/sums.h"
#include "md/forces/walls/settings.h"
#include "system/lambda.h"

HY_INLINE float power_of(float base, int power)
{
    const float square = base * base;
    const float fourth = square * square;

    return (power & 1 ? base : 1) * (power & 2 ? square : 1) * (power & 4 ? fourth : 1) *
           (power & 8 ? fourth * fourth : 1);
}

typedef struct {
    hy_wall_settings settings;
    HY_GLOBAL const hy_spline_table *tables;
    HY_GLOBAL const hy_float4 *cubics;
} wall_model;

/* These return the energy, and the force away from the wall. */

HY_INLINE hy_float2 from_powers(hy_wall_settings s, float r, float a, float b)
{
    const float repulsion = a * power_of(1 / r, s.repulsion_power);
    const float attraction = b * power_of(1 / r, s.attraction_power);

    return hy_make_float2(
        repulsion - attraction,
        ((float)s.repulsion_power * repulsion - (float)s.attraction_power * attraction) * (1 / r));
}

HY_INLINE hy_float2 from_tables(const wall_model *w, int first, float r, float a, float b)
{
    const hy_float2 g = hy_look_up(w->cubics, w->tables[first], r);
    const hy_float2 h = hy_look_up(w->cubics, w->tables[first + 1], r);

    if (!hy_table_covers(w->tables[first], r))
        return hy_make_float2(0, 0);
    return hy_make_float2(a * h.x + b * g.x, -a * h.y - b * g.y);
}

/* Returns the force away from the wall. An atom behind a wall gets one that ends the run. */
HY_INLINE float wall_force(const wall_model *w, int first_table, float distance, float a, float b,
                           float *energy, hy_partial *r_f)
{
    if (a == 0 && b == 0)
        return 0;

    const float r = hy_max(distance, w->settings.linear_below);
    const hy_float2 v = !(r > 0)                ? hy_make_float2(INFINITY, INFINITY)
                        : w->settings.tabulated ? from_tables(w, first_table, r, a, b)
                                                : from_powers(w->settings, r, a, b);

    *energy += v.x + (r - distance) * v.y;
    *r_f += r * v.y;
    return v.y;
}

/* The energy is linear in the strengths, so their change gives its derivative by lambda. */
HY_INLINE float wall_slope(const wall_model *w, int first_table, float z, float height,
                           hy_float4 change)
{
    float slope = 0;
    hy_partial r_f = 0;

    wall_force(w, first_table, z, change.x, change.y, &slope, &r_f);
    wall_force(w, first_table + 2, height - z, change.z, change.w, &slope, &r_f);
    return slope;
}

HY_INLINE hy_float4 plus_times(hy_float4 a, float factor, hy_float4 b)
{
    return hy_with_w(hy_add_scaled(hy_xyz(a), factor, hy_xyz(b)), a.w + factor * b.w);
}

HY_KERNEL void hy_wall_forces(hy_wall_settings s, hy_layout layout, int add_sums, int add_slope,
                              int offset, HY_GLOBAL const hy_progress *progress,
                              hy_lambda_path path, HY_GLOBAL const double *lambdas,
                              HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_float4 *x,
                              HY_GLOBAL const hy_float4 *strengths,
                              HY_GLOBAL const int32_t *group_of,
                              HY_GLOBAL const hy_spline_table *tables,
                              HY_GLOBAL const hy_float4 *cubics, HY_GLOBAL hy_float2 *wall_energies,
                              HY_GLOBAL int64_t *wide, HY_GLOBAL int64_t *sums)
{
    HY_SUBGROUP(sg);
    const wall_model w = {s, tables, cubics};
    const float lambda =
        lambdas ? (float)hy_lambda_now(path, lambdas, HY_OF_VDW, hy_step_at(progress, offset)) : 0;
    hy_partial slope = 0;
    hy_partial lower = 0;
    hy_partial upper = 0;
    hy_partial r_f = 0;

    HY_FOR_EACH(atom, layout.atoms) {
        const float z = hy_unstretched_z(x[atom].z, box->cz, s.stretch);
        const hy_float4 change =
            plus_times(strengths[lambdas ? layout.atoms + atom : atom], -1, strengths[atom]);
        const hy_float4 own = plus_times(strengths[atom], lambda, change);
        float below = 0;
        float above = 0;
        const int first = s.tabulated ? HY_TABLES_A_GROUP * group_of[atom] : 0;
        const float up = wall_force(&w, first, z, own.x, own.y, &below, &r_f);
        const float force =
            up - wall_force(&w, first + 2, box->cz / s.stretch - z, own.z, own.w, &above, &r_f);

        lower += below;
        upper += above;
        if (add_sums)
            wall_energies[atom] = hy_make_float2(below, above);
        if (add_slope && lambdas)
            slope += wall_slope(&w, first, z, box->cz / s.stretch, change);
        if (force != 0)
            hy_add_own_wide_force(layout, wide, atom, hy_v3(0, 0, force));
    }
    const double kept_lower = hy_subgroup_sum_double(sg, lower);
    const double kept_upper = hy_subgroup_sum_double(sg, upper);
    const double kept_slope = hy_subgroup_sum_double(sg, slope);
    const double virial = -0.5 * hy_subgroup_sum_double(sg, r_f);

    if (hy_lane() == 0 && add_sums) {
        hy_sum_add(sums, s.lower_term, kept_lower);
        hy_sum_add(sums, s.upper_term, kept_upper);
        hy_sum_add(sums, HY_TERM_LJ, kept_lower + kept_upper);
        hy_sum_add(sums, HY_SUM_VIRIAL + 8, virial);
        hy_sum_add(sums, HY_SUM_WALL_SLOPE, kept_slope);
    }
}

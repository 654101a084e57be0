/* Constraints between the centres of groups, solved as SHAKE does, after all other constraints.
 *
 * A group takes an impulse P, in u nm: each of its atoms moves by share P / mass, unless it is
 * frozen.
 *
 * Layout: tables.h and variables/variables.cl. `centres` are from before the move, `moved` from
 * after it, and `behind` are those less dt v. Each comes with what it lost in rounding.
 * Launch: one work-item to solve; then a group of HY_LANES for each slice.
 */
#include "md/bias/pull/tables.h"
#include "md/bias/variables/coordinate.h"
#include "md/domain/progress.h"
#include "md/domain/sums.h"
#include "md/motion/integrate/shared.h"

enum { MOST_SWEEPS = 100 };

HY_INLINE hy_vec3 separation_of(HY_GLOBAL const hy_coordinate *c, hy_box box, float reference,
                                HY_GLOBAL const hy_vec3 *centres)
{
    hy_pull_sample s;

    s.reference = reference;
    for (int i = 0; i < 2 * HY_PULL_PAIRS; i++)
        s.centre[i] = centres[c->group[i]];
    hy_separate_groups(c, box, &s);
    return s.separation[0];
}

HY_INLINE hy_vec3 rest_of(HY_GLOBAL const hy_coordinate *c, HY_GLOBAL const hy_vec3 *rests)
{
    return hy_product(c->mask, hy_sub(rests[c->group[1]], rests[c->group[0]]));
}

/* How far d must go along the unit vector `line` for the coordinate to equal the reference. */
HY_INLINE float shortfall(int measure, hy_vec3 d, hy_vec3 line, float reference)
{
    const float along = hy_dot(d, line);

    if (measure != HY_MEASURE_DISTANCE)
        return reference - along;
    return hy_sqrt(reference * reference - hy_norm2(hy_add_scaled(d, -along, line))) - along;
}

/* 1 for the group that a coordinate goes to, and -1 for the one that it comes from. */
HY_INLINE float sign_in(HY_GLOBAL const hy_coordinate *c, int group)
{
    return (float)((group == c->group[1]) - (group == c->group[0]));
}

/* Returns a coordinate that is not yet met, or -1. */
HY_INLINE int sweep(hy_pull_job job, HY_GLOBAL const hy_coordinate *coordinates,
                    HY_GLOBAL const hy_mobility *mobilities, HY_GLOBAL const hy_overlap *overlaps,
                    HY_GLOBAL hy_tie *ties, HY_GLOBAL hy_vec3 *impulses)
{
    int unmet = -1;

    for (int i = 0; i < job.ties; i++) {
        const hy_tie tie = ties[i];
        const int n = tie.coordinate;
        HY_GLOBAL const hy_coordinate *c = coordinates + n;
        const int from = c->group[0];
        const int to = c->group[1];
        hy_vec3 change = hy_sub(hy_product(mobilities[to].inv_mass, impulses[to]),
                                hy_product(mobilities[from].inv_mass, impulses[from]));
        hy_vec3 inv_mass = hy_add(mobilities[from].inv_mass, mobilities[to].inv_mass);

        for (int k = 0; k < job.overlaps; k++) {
            const hy_overlap o = overlaps[k];
            const float first = sign_in(c, o.group[0]);
            const float second = sign_in(c, o.group[1]);
            const hy_vec3 crossed =
                hy_add_scaled(hy_scale(first, impulses[o.group[1]]), second, impulses[o.group[0]]);

            change = hy_add(change, hy_product(o.inv_mass, crossed));
            inv_mass = hy_add_scaled(inv_mass, 2 * first * second, o.inv_mass);
        }
        const hy_vec3 d = hy_add(tie.separation, hy_product(c->mask, change));
        const float gap = shortfall(c->measure, d, tie.line, tie.reference);
        const float impulse = gap / hy_dot(tie.line, hy_product(inv_mass, tie.line));

        if (!hy_is_finite(impulse))
            return n;
        if (hy_abs(gap) > hy_max(job.tolerance, 4 * FLT_EPSILON * hy_abs(tie.reference)))
            unmet = n;
        impulses[from] = hy_add_scaled(impulses[from], -impulse, tie.line);
        impulses[to] = hy_add_scaled(impulses[to], impulse, tie.line);
        ties[i].impulse = tie.impulse + impulse;
    }
    return unmet;
}

HY_KERNEL void hy_pull_solve(hy_pull_job job, HY_GLOBAL const hy_coordinate *coordinates,
                             HY_GLOBAL const hy_mobility *mobilities,
                             HY_GLOBAL const hy_overlap *overlaps, HY_GLOBAL const hy_box *box,
                             HY_GLOBAL const hy_vec3 *centres,
                             HY_GLOBAL const hy_vec3 *centres_rest, HY_GLOBAL const hy_vec3 *moved,
                             HY_GLOBAL const hy_vec3 *moved_rest, HY_GLOBAL const hy_vec3 *behind,
                             HY_GLOBAL const hy_vec3 *behind_rest, HY_GLOBAL hy_tie *ties,
                             HY_GLOBAL hy_vec3 *impulses, HY_GLOBAL hy_progress *progress,
                             HY_GLOBAL hy_pull_sample *samples, HY_GLOBAL int64_t *sums)
{
    const int age = progress->elapsed + job.offset;
    int unmet = 0;

    for (int g = 0; g < job.groups; g++)
        impulses[g] = hy_v3(0, 0, 0);
    for (int i = 0; i < job.ties; i++) {
        const int n = ties[i].coordinate;
        HY_GLOBAL const hy_coordinate *c = coordinates + n;
        const float reference = hy_pull_reference(c, progress->first_step + age + job.steps_ahead);
        const hy_vec3 old = separation_of(c, *box, reference, centres);
        hy_vec3 rest = rest_of(c, moved_rest);

        /* dt u = 2 move - dt v. */
        if (job.before_friction)
            rest = hy_add(hy_add(rest, hy_sub(rest_of(c, behind_rest), rest_of(c, centres_rest))),
                          hy_sub(separation_of(c, *box, reference, behind), old));

        const hy_tie tie = {n, c->measure == HY_MEASURE_DISTANCE ? hy_unit(old) : c->axis,
                            hy_add(separation_of(c, *box, reference, moved), rest), reference, 0};

        ties[i] = tie;
    }
    for (int sweeps = 0; sweeps < MOST_SWEEPS && unmet >= 0; sweeps++)
        unmet = sweep(job, coordinates, mobilities, overlaps, ties, impulses);

    for (int t = 0; t < job.ties && job.steps_ahead > 0; t++) {
        const int n = ties[t].coordinate;
        HY_GLOBAL hy_pull_sample *s = samples + age * job.count + n;
        const float momentum = ties[t].impulse * job.inv_dt;
        hy_tensor r_f = {{0}};

        s->reference = ties[t].reference;
        s->force = (job.after_friction ? s->force : 0) +
                   job.force_scale * momentum * job.velocity_per_move;
        if (job.virial && coordinates[n].measure != HY_MEASURE_PERIODIC)
            hy_tensor_add_outer(&r_f, hy_scale(s->value, ties[t].line),
                                hy_scale(momentum * job.inv_dt, ties[t].line));
        for (int i = 0; i < 9; i++)
            hy_sum_add(sums, HY_SUM_VIRIAL + i, -0.5 * r_f.m[i]);
    }
    if (unmet >= 0) {
        samples[age * job.count + unmet].fault = HY_PULL_UNMET;
        hy_report_failure(progress, job.offset, job.module, unmet);
    }
}

HY_KERNEL void hy_pull_move(hy_pull_job job, HY_GLOBAL const hy_slice *slices,
                            HY_GLOBAL const hy_mobility *mobilities,
                            HY_GLOBAL const hy_member_share *members,
                            HY_GLOBAL const hy_vec3 *impulses,
                            HY_GLOBAL const hy_atom_groups *groups,
                            HY_GLOBAL const int32_t *slot_of, HY_GLOBAL hy_float4 *x,
                            HY_GLOBAL hy_float4 *sorted_x, HY_GLOBAL hy_float4 *v)
{
    const hy_slice slice = slices[hy_group_id()];
    const int end = mobilities[slice.group].pass == job.pass ? slice.end : 0;

    for (int m = slice.first + hy_lane(); m < end; m += HY_LANES) {
        const int atom = members[m].atom;
        const hy_vec3 move = hy_unfrozen(
            groups[atom], hy_scale(members[m].share * v[atom].w, impulses[slice.group]));

        v[atom] = hy_with_w(hy_add_scaled(hy_xyz(v[atom]), job.velocity_per_move, move), v[atom].w);
        if (job.before_friction)
            continue;
        if (job.steps_ahead >= 0)
            x[atom] = hy_with_w(hy_add(hy_xyz(x[atom]), move), x[atom].w);
        if (job.steps_ahead > 0)
            sorted_x[slot_of[atom]] = x[atom];
    }
}

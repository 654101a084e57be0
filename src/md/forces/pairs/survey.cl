/* See survey.h. Every group adds to the sums, and the last to end draws the conclusions.
 *
 * Launch: any grid, in groups of whole subgroups and at most HY_SURVEY_GROUP. Only what
 * hy_sort_place writes is read after the wait.
 */
#include "base/units.h"
#include "md/domain/cells.h"
#include "md/domain/forces.h"
#include "md/domain/progress.h"
#include "md/forces/pairs/far_list.h"
#include "md/forces/pairs/radius_table.h"
#include "md/forces/pairs/survey_sums.h"

#define SUM_SCALE 1024.0f
#define LARGEST_ENERGY 1e4f /* Keeps the sum of squares in range. */
/* A few hot atoms raise the temperature of the lists to at most this many times the mean. */
#define HOTTEST_TAIL 4.0f

/* Among one share of the atoms above a slot in its column. */
HY_INLINE int count_neighbours(hy_cells cells, hy_box box, float reach, int slot, int share,
                               HY_GLOBAL const hy_float4 *sorted_x,
                               HY_GLOBAL const int32_t *cell_start)
{
    const hy_vec3 own = hy_xyz(sorted_x[slot]);
    const int end = cell_start[hy_column_of(cells, box, own) * (cells.bins + 1) +
                               hy_cell_of((own.z + reach) * box.inv_cz, cells.bins) + 1];
    int count = 0;

    for (int other = slot + 1 + share; other < end; other += HY_SURVEY_SHARES)
        count += hy_largest_component(hy_sub(hy_xyz(sorted_x[other]), own)) < reach;
    return count;
}

/* The mean length of the part of a column's width that lies within `reach` of a point in it. */
HY_INLINE float overlap(float width, float reach)
{
    return width < reach ? width : reach * (2 - reach / width);
}

/* OpenCL orders only atomic operations between groups, so the sums are also cleared by those. All
 * are read first, to wait once. */
HY_INLINE void take_sums(HY_GLOBAL int64_t *sums, float *value)
{
    int64_t sum[HY_SURVEY_GROUPS_DONE];

    HY_UNROLL
    for (int word = 0; word < HY_SURVEY_GROUPS_DONE; word++)
        sum[word] = hy_atomic_add_long(sums + word, 0);
    HY_UNROLL
    for (int word = 0; word < HY_SURVEY_GROUPS_DONE; word++) {
        hy_atomic_add_long(sums + word, -sum[word]);
        value[word] = (float)sum[word] * (1 / SUM_SCALE);
    }
}

/* By how much the box may shrink while the list lasts, as a fraction of an edge. */
HY_INLINE float shrinkage(HY_GLOBAL const hy_radius_table *table, hy_box box,
                          HY_GLOBAL const float *box_velocity)
{
    const float rate = hy_min(box_velocity[0] * box.inv_ax,
                              hy_min(box_velocity[4] * box.inv_by, box_velocity[8] * box.inv_cz));

    return table->shrinkage - table->life * hy_min(rate, 0.0f);
}

HY_INLINE hy_list_radii choose_radii(hy_survey_settings settings, hy_cells cells, hy_box box,
                                     HY_GLOBAL const hy_radius_table *table,
                                     HY_GLOBAL const float *box_velocity, HY_GLOBAL int64_t *sums,
                                     HY_GLOBAL hy_progress *progress)
{
    float sum[HY_SURVEY_GROUPS_DONE];

    take_sums(sums, sum);

    const float energy = sum[HY_SURVEY_ENERGY];
    const float squares = sum[HY_SURVEY_ENERGY_SQUARED];
    const float sampled = (float)settings.atoms / (float)settings.stride * settings.reach *
                          overlap(box.ax / (float)cells.columns_x, settings.reach) *
                          overlap(box.by / (float)cells.columns_y, settings.reach);
    const float density = hy_max(sum[HY_SURVEY_NEIGHBOURS] / sampled,
                                 (float)settings.atoms * box.inv_ax * box.inv_by * box.inv_cz);
    const bool measured = table->freedom > 0 && energy > 0;
    const float mean = measured ? table->least_temperature * 2 * energy / table->freedom : 0.0f;
    /* Weighted by their energy, free atoms have 5/2 k T. Hot ones among cold count more so. */
    const float tail = measured ? table->least_temperature * 0.4f * squares / energy : 0.0f;
    const float early =
        hy_step_at(progress, 0) < table->settled_step ? table->early_temperature : 0.0f;
    const float growth = 1 + shrinkage(table, box, box_velocity);
    const float widest = hy_min(table->longest_radius, hy_images_reach(box));
    const float needed = growth * hy_tabulated_radii(table, mean, density).perturbed;
    const float wanted = hy_max(hy_max(mean, early), hy_min(tail, HOTTEST_TAIL * mean));
    hy_list_radii radii = hy_tabulated_radii(table, wanted, density);

    radii.coulomb = hy_min(growth * radii.coulomb, widest);
    radii.lj = hy_min(growth * radii.lj, widest);
    radii.perturbed = hy_min(growth * radii.perturbed, widest);
    if (needed <= widest)
        return radii;
    if (hy_atomic_min_int(&progress->failed_after, progress->elapsed) > progress->elapsed)
        progress->failure = HY_FAILED_LIST;
    return table->radii[0][0];
}

HY_KERNEL void hy_survey_atoms(hy_survey_settings settings, hy_far_rule far_rule, hy_layout layout,
                               hy_cells cells, HY_GLOBAL const hy_radius_table *table,
                               HY_GLOBAL const hy_box *box_now, HY_GLOBAL const float *barostat,
                               HY_GLOBAL const hy_float4 *x, HY_GLOBAL const hy_float4 *v,
                               HY_GLOBAL const hy_float4 *sorted_x,
                               HY_GLOBAL const int32_t *atom_of,
                               HY_GLOBAL const int32_t *cell_start,
                               HY_GLOBAL const hy_int2 *candidates, HY_GLOBAL hy_int2 *far_list,
                               HY_GLOBAL hy_far_count *far_count, HY_GLOBAL int64_t *sums,
                               HY_GLOBAL hy_progress *progress, HY_GLOBAL hy_list_radii *list_radii)
{
    hy_await_later();

    HY_SUBGROUP(sg);
    HY_SHARED float of_subgroup[HY_SURVEY_GROUP / HY_LANES][HY_SURVEY_GROUPS_DONE];
    const hy_box box = *box_now;
    const float per_heat = 0.5f / ((float)HY_BOLTZMANN * table->least_temperature);
    const int slots = settings.adapts ? layout.slots : 0;
    double own[HY_SURVEY_GROUPS_DONE] = {0, 0, 0};

    HY_FOR_EACH(atom, settings.adapts ? layout.atoms : 0) {
        const hy_float4 u = v[atom];
        const float energy = u.w > 0 ? per_heat * hy_norm2(hy_xyz(u)) / u.w : 0.0f;
        const float bounded = energy < LARGEST_ENERGY ? energy : LARGEST_ENERGY;

        own[HY_SURVEY_ENERGY] += bounded;
        own[HY_SURVEY_ENERGY_SQUARED] += bounded * bounded;
    }
    HY_FOR_EACH(i, far_rule.candidates) {
        hy_list_if_far(far_rule, candidates[i], box, x, far_list, far_count);
    }
    hy_await_previous();

    const hy_int2 owned =
        settings.halo_reach > 0 ? hy_own_slots(cells, cell_start) : hy_make_int2(0, slots);

    HY_FOR_EACH(item, slots / settings.stride * HY_SURVEY_SHARES) {
        const int i = item / HY_SURVEY_SHARES;
        const int slot = i * settings.stride + i % settings.stride;

        if (atom_of[slot] >= 0 && slot >= owned.x && slot < owned.y)
            own[HY_SURVEY_NEIGHBOURS] += count_neighbours(
                cells, box, settings.reach, slot, item % HY_SURVEY_SHARES, sorted_x, cell_start);
    }
    HY_UNROLL
    for (int word = 0; word < HY_SURVEY_GROUPS_DONE; word++)
        of_subgroup[hy_local_id() / HY_LANES][word] = hy_subgroup_sum(sg, (float)own[word]);
    hy_barrier();
    if (hy_local_id() == 0) {
        for (int word = 0; word < HY_SURVEY_GROUPS_DONE; word++) {
            float sum = 0;

            for (int s = 0; s < hy_local_size() / HY_LANES; s++)
                sum += of_subgroup[s][word];
            hy_atomic_add_long(sums + word, hy_round_to_long(SUM_SCALE * sum));
        }
        hy_fence();
        if (hy_atomic_add_long(sums + HY_SURVEY_GROUPS_DONE, 1) == hy_group_count() - 1) {
            hy_fence();
            hy_atomic_add_long(sums + HY_SURVEY_GROUPS_DONE, -hy_group_count());
            hy_close_far_list(far_rule, far_count);
            if (settings.adapts && settings.halo_reach == 0)
                *list_radii = choose_radii(settings, cells, box, table,
                                           barostat + settings.box_velocity_word, sums, progress);
        }
    }
    hy_barrier();
}

/* With domains, once their sums have been added up.
 * Launch: one work-item. */
HY_KERNEL void hy_choose_radii(hy_survey_settings settings, hy_cells cells,
                               HY_GLOBAL const hy_radius_table *table, HY_GLOBAL const hy_box *box,
                               HY_GLOBAL const float *barostat, HY_GLOBAL int64_t *sums,
                               HY_GLOBAL hy_progress *progress, HY_GLOBAL hy_list_radii *list_radii)
{
    const hy_list_radii radii = choose_radii(settings, cells, *box, table,
                                             barostat + settings.box_velocity_word, sums, progress);

    *list_radii = radii;
    if (radii.perturbed > settings.halo_reach)
        hy_report_outgrown(progress, 0, HY_OUTGREW_REACH, radii.perturbed);
}

/* The pairs of perturbed atoms, which the main pair loops see as having no charge and no
 * Lennard-Jones type. Each work-item keeps a list of its own, so no sum depends on timing.
 *
 * Layout:  see pair_tables.h and lambda_sums.h; lj and grid are [types][types].
 * Defines: FORCE_TERMS, ENERGY_TERMS, GRID_FORCE_TERMS and GRID_ENERGY_TERMS, as in the potential.
 */
#include "md/alchemy/lambda_sums.h"
#include "md/alchemy/pair_tables.h"
#include "md/domain/cells.h"
#include "md/domain/forces.h"
#include "md/forces/bonded/geometry.h"
#include "md/forces/pairs/group_accumulator.h"

HY_INLINE size_t entry_index(hy_row_shape shape, int item, int n)
{
    return ((size_t)(item / shape.parts) * shape.room + n) * shape.parts + item % shape.parts;
}

typedef struct {
    hy_perturbed_row row;
    hy_row_shape shape;
    float radius; /* nm */
    int item, count;
    int columns; /* Passed so far. */
    HY_GLOBAL const hy_float4 *sorted_x;
    HY_GLOBAL const int32_t *atom_of, *is_perturbed, *excluded;
    HY_GLOBAL uint32_t *entries;
} search;

/* A pair of two perturbed atoms belongs to the first. */
HY_INLINE bool is_wanted(const search *s, int atom)
{
    bool wanted = atom > s->row.atom || !s->is_perturbed[atom];

    if (atom >= s->row.lowest && atom <= s->row.highest)
        for (int e = s->row.first; e < s->row.end; e++)
            wanted = wanted && s->excluded[e] != atom;
    return wanted;
}

HY_INLINE void search_slots(search *s, hy_vec3 centre, int image, int begin, int end)
{
    for (int slot = begin + ((s->item - begin) & (HY_LANES - 1)); slot < end; slot += HY_LANES) {
        if (hy_norm2(hy_sub(centre, hy_xyz(s->sorted_x[slot]))) >= s->radius * s->radius)
            continue;
        const int atom = s->atom_of[slot];

        if (!is_wanted(s, atom))
            continue;
        if (s->count < s->shape.room)
            s->entries[entry_index(s->shape, s->item, s->count)] =
                (uint32_t)atom | (uint32_t)image << HY_IMAGE_SHIFT;
        s->count++;
    }
}

HY_INLINE void search_image(search *s, hy_cells cells, hy_box box,
                            HY_GLOBAL const int32_t *cell_start, hy_vec3 centre, int image)
{
    const hy_vec3 reach = hy_v3(s->radius, s->radius, s->radius);
    const hy_vec3 low = hy_sub(centre, reach);
    const hy_vec3 high = hy_add(centre, reach);

    if (high.x < 0 || high.y < 0 || high.z < 0 || low.x > box.ax || low.y > box.by ||
        low.z > box.cz)
        return;

    const int last_x = hy_cell_of(high.x * box.inv_ax, cells.columns_x);
    const int first_y = hy_cell_of(low.y * box.inv_by, cells.columns_y);
    const int last_y = hy_cell_of(high.y * box.inv_by, cells.columns_y);
    const int first_bin = hy_cell_of(low.z * box.inv_cz, cells.bins);
    const int last_bin = hy_cell_of(high.z * box.inv_cz, cells.bins);

    for (int cx = hy_cell_of(low.x * box.inv_ax, cells.columns_x); cx <= last_x; cx++) {
        for (int cy = first_y; cy <= last_y; cy++) {
            HY_GLOBAL const int32_t *start =
                cell_start + (cx * cells.columns_y + cy) * (cells.bins + 1);

            if (((s->columns++ - s->item / HY_LANES) & (s->shape.parts / HY_LANES - 1)) == 0)
                search_slots(s, centre, image, start[first_bin], start[last_bin + 1]);
        }
    }
}

/* For freshly sorted atoms. A list without room stays short, and raises `needed`.
 * Launch: exactly shape.parts work-items for each row. */
HY_KERNEL void
hy_find_neighbours(hy_row_shape shape, hy_cells cells, HY_GLOBAL const hy_list_radii *list_radii,
                   HY_GLOBAL const hy_perturbed_row *rows, HY_GLOBAL const int32_t *is_perturbed,
                   HY_GLOBAL const int32_t *excluded, HY_GLOBAL const hy_box *box_now,
                   HY_GLOBAL const hy_float4 *x, HY_GLOBAL const hy_float4 *sorted_x,
                   HY_GLOBAL const int32_t *atom_of, HY_GLOBAL const int32_t *cell_start,
                   HY_GLOBAL uint32_t *entries, HY_GLOBAL int32_t *counts,
                   HY_GLOBAL int32_t *needed)
{
    const int item = hy_global_id();
    const hy_box box = *box_now;
    search s = {rows[item / shape.parts],
                shape,
                list_radii->perturbed,
                item,
                0,
                0,
                sorted_x,
                atom_of,
                is_perturbed,
                excluded,
                entries};
    const hy_vec3 own = hy_xyz(x[s.row.atom]);

    HY_NO_UNROLL
    for (int image = 0; image < HY_IMAGES; image++)
        search_image(&s, cells, box, cell_start, hy_sub(own, hy_image_shift(box, image)), image);
    counts[item] = hy_imin(s.count, shape.room);
    if (s.count > shape.room)
        hy_atomic_max_int(needed, s.count);
}

/* A work-item's running sums. */
typedef struct {
    hy_tensor r_f;
    hy_partial coulomb, lj, coulomb_slope, lj_slope;
    hy_partial screening, lj_screening; /* Of excluded pairs. */
} totals;

/* Returns the force on the atom that d points to. */
HY_INLINE hy_vec3 add_pair(totals *t, hy_blended_pair v, hy_vec3 d)
{
    const hy_vec3 f = hy_scale(v.coulomb.force + v.lj.force, d);

    t->coulomb += v.coulomb.energy;
    t->lj += v.lj.energy;
    t->coulomb_slope += v.coulomb.slope;
    t->lj_slope += v.lj.slope;
    hy_tensor_add_outer(&t->r_f, d, f);
    return f;
}

/* PoCL mistranslates barriers under a condition, so there the zeros are summed as well. */
HY_INLINE void add_totals(hy_subgroup sg, hy_alchemy_job job, const totals *t, int coulomb_term,
                          int lj_term, HY_GLOBAL int64_t *sums, HY_GLOBAL int64_t *lambda_sums)
{
    const bool sums_up = job.virial && hy_group_id_y() == 0;
    const bool slopes = hy_view_has_slopes(job);
    const int slope_tally = hy_slope_tally(job.path.states, hy_group_id_y(), 0);
    const hy_tensor none = {{0}};
    const hy_tensor r_f = sums_up ? t->r_f : none;

    if (job.virial || !HY_NATIVE_SUBGROUPS) {
        hy_virial_add_lanes(sg, sums, &r_f);
        hy_sum_add_lanes(sg, sums, coulomb_term, sums_up ? t->coulomb : 0);
        hy_sum_add_lanes(sg, sums, lj_term, sums_up ? t->lj : 0);
        hy_sum_add_lanes(sg, sums, HY_TERM_COULOMB, sums_up ? t->screening : 0);
        hy_sum_add_lanes(sg, sums, HY_TERM_LJ, sums_up ? t->lj_screening : 0);
        hy_lambda_sum_add_lanes(sg, lambda_sums, slope_tally + HY_OF_COULOMB,
                                slopes ? t->coulomb_slope : 0);
        hy_lambda_sum_add_lanes(sg, lambda_sums, slope_tally + HY_OF_VDW, slopes ? t->lj_slope : 0);
        hy_lambda_sum_add_lanes(
            sg, lambda_sums, HY_LAMBDA_SUM_ENERGY + hy_group_id_y(),
            job.energies ? (double)t->coulomb + t->lj + t->screening + t->lj_screening : 0);
    }
}

HY_INLINE hy_float2 pair_lambdas(hy_alchemy_job job, HY_GLOBAL const double *lambdas,
                                 HY_GLOBAL const hy_progress *progress)
{
    return hy_make_float2((float)hy_lambda_in_view(job, lambdas, progress, HY_OF_COULOMB),
                          (float)hy_lambda_in_view(job, lambdas, progress, HY_OF_VDW));
}

HY_INLINE hy_screen_terms terms_of(const hy_pair_potential *p)
{
    const hy_screen_terms terms = {HY_FIXED(FORCE_TERMS, p->force_terms),
                                   HY_FIXED(ENERGY_TERMS, p->energy_terms),
                                   HY_FIXED(GRID_FORCE_TERMS, p->grid_force_terms),
                                   HY_FIXED(GRID_ENERGY_TERMS, p->grid_energy_terms)};

    return terms;
}

HY_INLINE hy_pair_ends ends_of(const hy_pair_potential *p, hy_atom_ends a, hy_atom_ends b,
                               int types, HY_GLOBAL const hy_float2 *lj,
                               HY_GLOBAL const float *grid)
{
    hy_pair_ends pair;

    HY_UNROLL
    for (int end = 0; end < 2; end++) {
        const int index = a.type[end] * types + b.type[end];

        pair.qq[end] = p->coulomb_factor * a.charge[end] * b.charge[end];
        pair.lj[end] = lj[index];
        pair.grid[end] = terms_of(p).grid_force > 0 ? grid[index] : 0.0f;
    }
    return pair;
}

/* couple-intramol = no excludes all of a molecule's pairs, so they may lie at any distance. */
HY_INLINE hy_blended_pair excluded_pair(const hy_pair_potential *p, hy_float2 lambda,
                                        const hy_pair_ends *ends, float r2)
{
    const hy_pair_result screen = hy_excluded_coulomb(p, terms_of(p), r2);
    hy_blended_pair v = {{0, 0, 0}, {0, 0, 0}};

    hy_add_end_state(&v.coulomb, 0, 1 - lambda.x, hy_scaled_term(ends->qq[0], screen));
    hy_add_end_state(&v.coulomb, 1, lambda.x, hy_scaled_term(ends->qq[1], screen));
    if (terms_of(p).grid_force > 0) {
        const hy_pair_result grid = hy_excluded_dispersion(p, terms_of(p), r2);

        hy_add_end_state(&v.lj, 0, 1 - lambda.y, hy_scaled_term(ends->grid[0], grid));
        hy_add_end_state(&v.lj, 1, lambda.y, hy_scaled_term(ends->grid[1], grid));
    }
    return v;
}

/* Launch: as hy_find_neighbours, in groups of HY_LANES; and that for each view. */
HY_KERNEL void hy_neighbour_forces(
    hy_alchemy_job job, HY_GLOBAL const double *lambdas, HY_GLOBAL const hy_progress *progress,
    hy_pair_potential potential, hy_soft_cores cores, hy_row_shape shape, hy_layout layout,
    HY_GLOBAL const hy_perturbed_row *HY_RESTRICT rows,
    HY_GLOBAL const uint32_t *HY_RESTRICT entries, HY_GLOBAL const int32_t *HY_RESTRICT counts,
    HY_GLOBAL const hy_atom_ends *HY_RESTRICT ends, HY_GLOBAL const hy_float2 *HY_RESTRICT lj,
    HY_GLOBAL const float *HY_RESTRICT grid, HY_GLOBAL const hy_float4 *HY_RESTRICT images,
    HY_GLOBAL const hy_float4 *HY_RESTRICT x, HY_GLOBAL int64_t *wide, HY_GLOBAL int64_t *sums,
    HY_GLOBAL int64_t *lambda_sums, HY_GLOBAL const int32_t *group_of,
    HY_GLOBAL int64_t *group_energies)
{
    hy_await_previous();

    HY_SUBGROUP(sg);
    const int item = hy_global_id();
    const int count = counts[item];
    const int atom = rows[item / shape.parts].atom;
    const hy_vec3 at = hy_xyz(x[atom]);
    const hy_atom_ends own = ends[atom];
    const hy_float2 lambda = pair_lambdas(job, lambdas, progress);
    const bool pushes = hy_group_id_y() == 0;
    const int group = pushes && job.group_energies ? group_of[atom] : -1;
    hy_vec3 force = hy_v3(0, 0, 0);
    totals t = {{{0}}, 0, 0, 0, 0, 0, 0};
    hy_group_accumulator accumulator = {0, 0, 0};

    for (int n = 0; n < count; n++) {
        const uint32_t entry = entries[entry_index(shape, item, n)];
        const int other = (int)(entry & ((1U << HY_IMAGE_SHIFT) - 1));
        const hy_atom_ends theirs = ends[other];
        const hy_vec3 d =
            hy_sub(hy_sub(at, hy_xyz(images[entry >> HY_IMAGE_SHIFT])), hy_xyz(x[other]));

        if (!(hy_norm2(d) < cores.coulomb_cutoff2))
            continue;
        const hy_pair_ends pair = ends_of(&potential, own, theirs, shape.types, lj, grid);
        const hy_blended_pair v =
            hy_blend_pair(&potential, terms_of(&potential), &cores, lambda, &pair, hy_norm2(d));
        const hy_vec3 f = add_pair(&t, v, d);

        force = hy_add(force, f);
        if (pushes && hy_largest_component(f) != 0)
            hy_add_wide_force(layout, wide, other, hy_scale(-1, f));
        if (group >= 0)
            hy_group_accumulator_add(
                &accumulator, group_energies,
                hy_group_energy_index(group, group_of[other], HY_GROUP_COULOMB), v.coulomb.energy,
                v.lj.energy);
    }
    /* The self energy is in the totals as a constant, but belongs to the atom's group. */
    if (group >= 0 && item % shape.parts == 0) {
        const hy_pair_ends pair = ends_of(&potential, own, own, shape.types, lj, grid);
        const hy_blended_pair v = excluded_pair(&potential, lambda, &pair, 0);

        hy_group_accumulator_add(&accumulator, group_energies,
                                 hy_group_energy_index(group, group, HY_GROUP_COULOMB),
                                 0.5f * v.coulomb.energy, 0.5f * v.lj.energy);
    }
    hy_group_accumulator_flush(&accumulator, group_energies);
    force.x = hy_subgroup_sum(sg, force.x);
    force.y = hy_subgroup_sum(sg, force.y);
    force.z = hy_subgroup_sum(sg, force.z);
    if (pushes && hy_lane() == 0)
        hy_add_wide_force(layout, wide, atom, force);
    hy_subgroup_barrier(sg);
    add_totals(sg, job, &t, HY_TERM_COULOMB, HY_TERM_LJ, sums, lambda_sums);
}

/* Of 1-4 pairs: no cut-off, shift or screening. */
HY_INLINE hy_pair_potential plain_potential(void)
{
    hy_pair_potential p = {0};

    p.coulomb_cutoff2 = p.lj_cutoff2 = 1e30f;
    return p;
}

/* Pairs that the topology names.
 * Launch: any grid in whole subgroups, for each view. */
HY_KERNEL void hy_partner_forces(hy_alchemy_job job, HY_GLOBAL const double *lambdas,
                                 HY_GLOBAL hy_progress *progress, hy_pair_potential potential,
                                 hy_soft_cores cores, int count, hy_layout layout,
                                 HY_GLOBAL const hy_partners *partners, HY_GLOBAL const hy_box *box,
                                 HY_GLOBAL const hy_float4 *x, HY_GLOBAL int64_t *wide,
                                 HY_GLOBAL int64_t *sums, HY_GLOBAL int64_t *lambda_sums,
                                 HY_GLOBAL int64_t *group_energies)
{
    hy_await_previous();

    HY_SUBGROUP(sg);
    const hy_float2 lambda = pair_lambdas(job, lambdas, progress);
    const hy_screen_terms no_terms = {1, 2, 0, 0};
    const hy_pair_potential bare = plain_potential();
    totals t = {{{0}}, 0, 0, 0, 0, 0, 0};

    HY_FOR_EACH(i, count) {
        const hy_partners pair = partners[i];
        const hy_vec3 d = hy_separation(*box, hy_xyz(x[pair.atom[0]]), hy_xyz(x[pair.atom[1]]));
        const float r2 = hy_norm2(d);
        hy_blended_pair v = pair.excluded
                                ? excluded_pair(&potential, lambda, &pair.ends, r2)
                                : hy_blend_pair(&bare, no_terms, &cores, lambda, &pair.ends, r2);

        if (job.group_energies && hy_group_id_y() == 0) {
            hy_group_energy_add(group_energies, pair.group_index, v.coulomb.energy);
            hy_group_energy_add(group_energies, pair.group_index + 1, v.lj.energy);
        }
        if (pair.excluded) {
            const bool unscreened = r2 >= potential.coulomb_cutoff2 && potential.ewald_beta == 0 &&
                                    (pair.ends.qq[0] != 0 || pair.ends.qq[1] != 0);

            t.screening += v.coulomb.energy;
            t.lj_screening += v.lj.energy;
            v.coulomb.energy = v.lj.energy = 0;
            if (unscreened)
                hy_report_failure(progress, job.offset, job.module, 0);
        }
        const hy_vec3 f = add_pair(&t, v, d);

        if (hy_group_id_y() == 0) {
            hy_add_wide_force(layout, wide, pair.atom[0], f);
            hy_add_wide_force(layout, wide, pair.atom[1], hy_scale(-1, f));
        }
    }
    add_totals(sg, job, &t, HY_TERM_COULOMB_14, HY_TERM_LJ_14, sums, lambda_sums);
}

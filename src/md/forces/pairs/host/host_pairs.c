/* Sets up the host's pair lists, and runs their phases on the threads. */
#include "base/alloc.h"
#include "base/clock.h"
#include "base/parts.h"
#include "md/forces/pairs/group_accumulator.h"
#include "md/forces/pairs/host/lists.h"

/* Parts outnumber the threads where they would hold more than this. */
enum { PART_ATOMS = HY_MOST_LOCAL / 16 };

hy_pair_shape hy_host_pairs_shape(void)
{
    return (hy_pair_shape){.cluster = HY_CLUSTER, .cube_atoms = HY_CLUSTER, .search_interval = 10};
}

static hy_status prepare_types(hy_host_pairs *pairs, hy_error *err)
{
    const hy_pair_model *model = pairs->model;
    int *population; /* [types] */

    if (model->types > HY_DETAIL_EXCLUDED)
        return hy_fail(err, HY_UNSUPPORTED, "more than %d atom types", HY_DETAIL_EXCLUDED);
    pairs->lj_stride = HY_ROUND_UP(model->types, HY_SIMD_WIDEST);
    HY_TRY(HY_NEW(&pairs->lj, (size_t)model->types * pairs->lj_stride, err));
    if (model->lj_grid)
        HY_TRY(HY_NEW(&pairs->lj_grid, (size_t)model->types * pairs->lj_stride, err));
    for (size_t i = 0; i < (size_t)model->types; i++) {
        for (int j = 0; j < model->types; j++) {
            pairs->lj[i * pairs->lj_stride + j] = model->lj[i * model->types + j];
            if (model->lj_grid)
                pairs->lj_grid[i * pairs->lj_stride + j].x = model->lj_grid[i * model->types + j];
        }
    }
    if (model->types < 2)
        return HY_OK;

    HY_TRY(HY_NEW(&population, model->types, err));
    for (int atom = 0; atom < model->atoms; atom++)
        population[model->type[atom]]++;
    pairs->common_type = 1;
    for (int type = 2; type < model->types; type++)
        if (population[type] > population[pairs->common_type])
            pairs->common_type = type;
    free(population);
    return HY_OK;
}

static hy_status allocate(hy_host_pairs *pairs, hy_error *err)
{
    const size_t slots = (size_t)pairs->atoms->layout.slots + HY_SIMD_WIDEST;

    for (int d = 0; d < 3; d++)
        HY_TRY(HY_NEW(&pairs->coordinate[d], slots, err));
    HY_TRY(HY_NEW(&pairs->kind, slots, err));
    HY_TRY(HY_NEW(&pairs->column_cost, pairs->columns, err));
    HY_TRY(HY_NEW(&pairs->part, pairs->parts, err));
    for (int p = 0; p < pairs->parts; p++) {
        HY_TRY(HY_NEW(&pairs->part[p].first_strip, pairs->columns, err));
        /* From calloc, only the pages that the part marks take memory. */
        pairs->part[p].marks = calloc(slots, 1);
        if (!pairs->part[p].marks)
            return hy_fail(err, HY_NO_MEMORY, "no host memory for the pair search");
    }
    return HY_OK;
}

hy_status hy_host_pairs_create(const hy_pair_model *model, hy_atoms *atoms,
                               const hy_exclusions *exclusions, hy_host_pairs **out, hy_error *err)
{
    const int threads = hy_device_describe(atoms->dev)->compute_units;
    hy_host_pairs *pairs;

    *out = NULL;
    HY_TRY(HY_NEW(&pairs, 1, err));
    *pairs = (hy_host_pairs){
        .model = model,
        .atoms = atoms,
        .first_excluded = HY_HOST(&exclusions->first_excluded),
        .excluded = HY_HOST(&exclusions->excluded),
        .threads = threads,
        .columns = atoms->cells.columns_x * atoms->cells.columns_y,
        .parts = threads * (1 + atoms->layout.atoms / threads / PART_ATOMS),
    };
    hy_status status = hy_simd_select(&pairs->level, err);
    if (status == HY_OK)
        status = prepare_types(pairs, err);
    if (status == HY_OK)
        status = allocate(pairs, err);
    if (status == HY_OK)
        *out = pairs;
    else
        hy_host_pairs_destroy(pairs);
    return status;
}

void hy_host_pairs_destroy(hy_host_pairs *pairs)
{
    if (!pairs)
        return;
    for (int p = 0; pairs->part && p < pairs->parts; p++) {
        hy_pair_part *part = &pairs->part[p];

        free(part->clusters.at);
        free(part->lists.at);
        free(part->details.at);
        free(part->strips.at);
        free(part->first_strip);
        free(part->type.at);
        free(part->x.at);
        free(part->f.at);
        free(part->neighbours.at);
        free(part->marks);
        free(part->marked.at);
        free(part->scratch.at);
    }
    free(pairs->part);
    free(pairs->column_cost);
    free(pairs->kind);
    for (int d = 0; d < 3; d++)
        free(pairs->coordinate[d]);
    free(pairs->lj);
    free(pairs->lj_grid);
    free(pairs->group_energies);
    free(pairs);
}

/* Takes what the search reads of the p-th share of the columns. */
static void survey_columns(hy_host_pairs *pairs, int p)
{
    const hy_atoms *atoms = pairs->atoms;
    const hy_float4 *x = HY_HOST(&atoms->sorted_x);
    const int32_t *type = HY_HOST(&atoms->sorted_type);
    const int32_t *cell_start = HY_HOST(&atoms->cell_start);
    const int common_type = pairs->common_type;
    const int end = hy_part_start(pairs->columns, p + 1, pairs->parts);
    float *restrict to_x = pairs->coordinate[0];
    float *restrict to_y = pairs->coordinate[1];
    float *restrict to_z = pairs->coordinate[2];
    uint8_t *restrict kind = pairs->kind;

    for (int column = hy_part_start(pairs->columns, p, pairs->parts); column < end; column++) {
        const hy_slot_range slots = hy_column_slots(atoms, cell_start, column);

        for (int slot = slots.first; slot < slots.end; slot++) {
            const bool common = type[slot] == common_type;

            to_x[slot] = x[slot].x;
            to_y[slot] = x[slot].y;
            to_z[slot] = x[slot].z;
            kind[slot] = (uint8_t)((type[slot] != 0) * (HY_KIND_GENERAL >> common) |
                                   (x[slot].w != 0) * HY_KIND_CHARGED);
        }
        if (pairs->parts > 1)
            pairs->column_cost[column] = hy_column_cost(pairs, column, &pairs->part[p].neighbours);
    }
}

hy_status hy_host_pairs_search(hy_host_pairs *pairs, hy_error *err)
{
    const double start = hy_seconds();
    hy_search_part_fn *search = HY_SIMD_PICK(pairs->level, hy_search_part);

    pairs->box = *HY_HOST(&pairs->atoms->box);
    pairs->radii = *HY_HOST(&pairs->atoms->list_radii);
    pairs->radius = fmaxf(pairs->radii.coulomb, pairs->radii.lj);
    if (!hy_images_suffice(pairs->box, pairs->radius))
        return hy_fail(err, HY_UNSTABLE,
                       "the box is too small or too skewed for pair lists that reach %g nm",
                       pairs->radius);
#pragma omp parallel num_threads(pairs->threads)
    {
#pragma omp for schedule(static)
        for (int p = 0; p < pairs->parts; p++)
            survey_columns(pairs, p);
#pragma omp single
        hy_divide_columns(pairs);
#pragma omp for schedule(static) nowait
        for (int p = 0; p < pairs->parts; p++)
            pairs->part[p].status = search(pairs, &pairs->part[p]);
    }
    hy_profile_add(pairs->atoms->dev, "pair search", hy_seconds() - start);

    for (int p = 0; p < pairs->parts; p++) {
        if (pairs->part[p].status == HY_NO_MEMORY)
            return hy_fail(err, HY_NO_MEMORY, "no host memory for the pair lists");
        if (pairs->part[p].status != HY_OK)
            return hy_fail(err, HY_UNSUPPORTED,
                           "one thread's pair lists touch more than %d atoms; use more threads",
                           HY_MOST_LOCAL);
    }
    return HY_OK;
}

static void add_sums(const hy_host_pairs *pairs, hy_quantities quantities)
{
    int64_t *sums = HY_HOST(&pairs->atoms->sums);

    for (const hy_pair_part *part = pairs->part; part < pairs->part + pairs->parts; part++) {
        for (int i = 0; i < 9; i++)
            hy_sum_add(sums, HY_SUM_VIRIAL + i, part->virial[i]);
        if (quantities >= HY_COMPUTE_ENERGIES) {
            hy_sum_add(sums, HY_TERM_LJ, part->lj_energy);
            hy_sum_add(sums, HY_TERM_COULOMB, part->coulomb_energy);
        }
    }
}

static void begin_part(const hy_host_pairs *pairs, hy_pair_part *part)
{
    HY_SIMD_PICK(pairs->level, hy_import_positions)(pairs, part);
    part->next.cluster = part->next.list = part->next.detail = 0;
    part->lj_energy = part->coulomb_energy = 0;
}

static hy_slot_range even_part(hy_slot_range all, int p, int parts)
{
    const int count = all.end - all.first;

    return (hy_slot_range){all.first + hy_part_start(count, p, parts),
                           all.first + hy_part_start(count, p + 1, parts)};
}

/* A part takes the slots of its clusters, and its share of a domain's halo on either side. */
static void export_part(const hy_host_pairs *pairs, int p)
{
    const hy_atoms *atoms = pairs->atoms;
    const int32_t *cell_start = HY_HOST(&atoms->cell_start);
    const hy_pair_part *part = &pairs->part[p];
    hy_export_forces_fn *export = HY_SIMD_PICK(pairs->level, hy_export_forces);

    if (!atoms->domain) {
        export(pairs, (hy_slot_range){part->first_slot, part->end_slot});
        return;
    }

    const hy_int2 own = hy_own_slots(atoms->cells, cell_start);
    const int end = hy_column_slots(atoms, cell_start, pairs->columns - 1).end;

    export(pairs, (hy_slot_range){HY_MAX(part->first_slot, own.x), HY_MIN(part->end_slot, own.y)});
    export(pairs, even_part((hy_slot_range){0, own.x}, p, pairs->parts));
    export(pairs, even_part((hy_slot_range){own.y, end}, p, pairs->parts));
}

void hy_host_pairs_begin(hy_host_pairs *pairs, hy_quantities quantities)
{
    enum { SHARE = 8 };
    const double start = hy_seconds();
    hy_pair_loop_fn *loop = HY_SIMD_PICK(pairs->level, hy_pair_loop);

#pragma omp parallel for schedule(static) num_threads(pairs->threads)
    for (int p = 0; p < pairs->parts; p++) {
        hy_pair_part *part = &pairs->part[p];

        begin_part(pairs, part);
        loop(pairs, part, part->lists.count / SHARE, quantities >= HY_COMPUTE_ENERGIES);
    }
    pairs->has_begun = true;
    hy_profile_add(pairs->atoms->dev, "pair loop's beginning", hy_seconds() - start);
}

void hy_host_pairs_compute(hy_host_pairs *pairs, hy_quantities quantities)
{
    const double start = hy_seconds();
    const hy_simd_level level = pairs->level;
    hy_pair_loop_fn *loop = HY_SIMD_PICK(level, hy_pair_loop);
    double computed = 0;

#pragma omp parallel num_threads(pairs->threads)
    {
#pragma omp for schedule(static)
        for (int p = 0; p < pairs->parts; p++) {
            hy_pair_part *part = &pairs->part[p];

            if (!pairs->has_begun)
                begin_part(pairs, part);
            loop(pairs, part, part->lists.count + 1, quantities >= HY_COMPUTE_ENERGIES);
            if (quantities >= HY_COMPUTE_VIRIAL)
                HY_SIMD_PICK(level, hy_sum_virial)(part);
        }
#pragma omp master
        computed = hy_seconds();
#pragma omp for schedule(static) nowait
        for (int p = 0; p < pairs->parts; p++)
            export_part(pairs, p);
    }
    pairs->has_begun = false;
    if (quantities >= HY_COMPUTE_VIRIAL)
        add_sums(pairs, quantities);
    hy_profile_add(pairs->atoms->dev, "pair loop", computed - start);
    hy_profile_add(pairs->atoms->dev, "pair force sum", hy_seconds() - computed);
}

void hy_host_pairs_count_work(const hy_host_pairs *pairs, float *of_cluster)
{
    const hy_int2 own = hy_own_slots(pairs->atoms->cells, HY_HOST(&pairs->atoms->cell_start));

    for (const hy_pair_part *part = pairs->part; part < pairs->part + pairs->parts; part++) {
        float *work = of_cluster + HY_MAX(part->first_slot, own.x) / HY_CLUSTER;

        for (const hy_cluster *c = part->clusters.at; c < part->clusters.at + part->clusters.count;
             c++)
            *work++ =
                (float)(part->width *
                        ((c->common + c->general + c->plain) * HY_CLUSTER +
                         (c->outer_general + c->outer_common) * (1 + c->lj_atoms) +
                         (c->common + 2 * c->general + c->outer_general) * c->lj_atoms / 2.0));
    }
}

hy_status hy_host_pairs_prepare_group_energies(hy_host_pairs *pairs, hy_error *err)
{
    return HY_NEW(&pairs->group_energies, (size_t)pairs->parts * HY_MAX_GROUP_ENERGIES, err);
}

void hy_host_pairs_add_group_energies(hy_host_pairs *pairs, const int32_t *group_of,
                                      int64_t *group_energies)
{
    const double start = hy_seconds();
    hy_group_energies_of_part_fn *group_energy =
        HY_SIMD_PICK(pairs->level, hy_group_energies_of_part);

#pragma omp parallel for schedule(static) num_threads(pairs->threads)
    for (int p = 0; p < pairs->parts; p++)
        group_energy(pairs, &pairs->part[p], group_of,
                     pairs->group_energies + (size_t)p * HY_MAX_GROUP_ENERGIES);
    for (size_t i = 0; i < (size_t)pairs->parts * HY_MAX_GROUP_ENERGIES; i++) {
        hy_group_energy_add(group_energies, (int)(i % HY_MAX_GROUP_ENERGIES),
                            pairs->group_energies[i]);
        pairs->group_energies[i] = 0;
    }
    hy_profile_add(pairs->atoms->dev, "pair energies by group", hy_seconds() - start);
}
